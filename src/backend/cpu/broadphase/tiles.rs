//! Orders the pairs of each tile by colour, and gives each pair its law and its history.

use super::colour;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::accepted::Accepted;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::manifolds::NONE;
use crate::backend::cpu::data::records::{Fields, PairRecord};
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::lanes::{BLOCK, Record};
use crate::backend::cpu::storage::renew;
use crate::backend::plan::Plan;
use crate::model::{ColliderId, History, Kind, Method, Order, Readings, Shapes, V3};
use crate::physics::Real;
use crate::physics::collision::tiling::MOST_PHASES;
use crate::physics::contact::laws::LawParameters;
use crate::physics::contact::spring::{Hertz, INHERITED};

pub struct TileFiller<'a, R> {
    pub context: &'a Context<R>,
    pub plan: &'a Plan,
    pub accepted: &'a Accepted<R>,
    pub world: &'a World<R>,
    pub layout: &'a Layout,
}

impl<R: Real> TileFiller<'_, R> {
    pub fn fill(&self, tile: &mut Tile<R>) {
        let owners = &self.layout.owners[tile.slots.clone()];
        let id =
            |slot: u32| owners[slot as usize].renumbered(|grain| self.world.grains[grain].id).0;
        let mut pairs: Vec<_> =
            tile.ends[0].iter().zip(&tile.ends[1]).map(|(&a, &b)| [a, b]).collect();
        let solver = &self.context.model.solver;
        // One slab is coloured as on a GPU, so that the back ends can be compared sweep by sweep.
        let first = self.layout.slabs.first().map(|slab| slab.grains.len());
        let is_as_on_gpu = first == Some(self.world.grains.len()) && !self.layout.is_mixed;
        if solver.order == Order::List {
            pairs.sort_by_key(|&[a, b]| (id(a), id(b)));
            tile.colours = (1..=pairs.len() as u32).collect();
        } else if is_as_on_gpu
            && (self.plan.tiling.is_some() || solver.method == Method::BlockJacobi)
        {
            pairs = self.colour_by_phase(tile, &pairs, |[a, b]| id(a) ^ id(b));
        } else {
            if is_as_on_gpu {
                pairs.sort_by_cached_key(|&[a, b]| !colour::priority(id(a), id(b)));
            }
            pairs = colour::greedily(&pairs, owners.len(), &mut tile.colours);
        }
        tile.set_ends(pairs.iter().copied());
        // Spare lanes repeat a pair, whose ends are known to be ready for the narrowphase.
        let spare = pairs.last().copied().unwrap_or_default();
        tile.ends.iter_mut().zip(spare).for_each(|(ends, slot)| ends.extend([slot; BLOCK]));
        let recall = |&[a, b]: &[u32; 2]| self.recall(owners[a as usize], owners[b as usize]);
        renew(&mut tile.pair_records, pairs.len());
        tile.pair_records.extend(pairs.iter().map(|pair| recall(pair).record()));
        // The previous epoch's row count is the best estimate of this epoch's.
        let blocks = tile.rows.len().max(std::mem::take(&mut tile.released_blocks));
        renew(&mut tile.rows, blocks);
        renew(&mut tile.sources, blocks);
        self.recall_law_parameters(tile);
        tile.period = self.context.model.period.map(|period| period.words());
        if tile.has_shapes {
            self.recall_manifolds(tile);
        } else if self.layout.is_mixed && !self.accepted.is_mixed {
            self.recall_from_manifolds(tile);
        }
        tile.spin_scale = self.layout.spin_scale();
        tile.readings = Readings::default();
        tile.laws = Default::default();
        tile.tolls.clear();
        tile.tolls.resize(self.context.model.wall_names.len(), Default::default());
        tile.wall_impulses.clear();
        tile.wall_impulses.resize(2 * self.context.model.wall_names.len(), V3::default());
    }

    /// Colours the pairs of each phase of the plan's tiling in turn, and returns them by colour.
    fn colour_by_phase(
        &self,
        tile: &mut Tile<R>,
        pairs: &[[u32; 2]],
        key: impl Fn([u32; 2]) -> u32,
    ) -> Vec<[u32; 2]> {
        // An end on a surface or a sub-body shares its slot with no other, and so fits any tile.
        let position = |slot: u32| {
            let slot = tile.slots.start + slot as usize;
            let grain = self.layout.owners[slot].grain()?;
            (self.layout.own_slot(grain) == slot).then(|| self.world.grains[grain].position)
        };
        let phase_of = |[a, b]: [u32; 2]| {
            Some(self.plan.tiling.as_ref()?.phase_of(position(a)?, position(b)?))
        };
        let phases: Vec<_> = pairs.iter().map(|&pair| phase_of(pair).unwrap_or(0)).collect();
        let (mut coloured, mut ends) = (Vec::new(), Vec::new());
        tile.colours.clear();
        for phase in 0..MOST_PHASES {
            let own = pairs.iter().zip(&phases).filter(|it| *it.1 == phase).map(|it| *it.0);
            let ordered = colour::in_order_of_bids(own, tile.slots.len(), &key);
            let start = coloured.len() as u32;
            coloured.extend(colour::greedily(&ordered, tile.slots.len(), &mut ends));
            tile.colours.extend(ends.iter().map(|end| start + end));
        }
        coloured
    }

    /// The material and the inner radius of one end of a pair. A wall's radius is infinite.
    #[inline(always)]
    fn material_and_radius(&self, end: ColliderId) -> (u16, f64) {
        let model = &self.context.model;
        if let Some(grain) = end.grain().map(|place| &self.world.grains[place]) {
            let inner = if self.context.model.has_shapes() {
                self.context.shapes.inner(grain)
            } else {
                grain.radius
            };
            return (grain.material, inner.get());
        }
        let Some(body) = model.body_at(end) else {
            return (model.surfaces[end.surface().unwrap_or_default()].material, f64::INFINITY);
        };
        let part = if self.context.model.has_shapes() { end.part() } else { 0 };
        (model.surfaces[model.surface_of(body)].material, model.bodies[body].parts[part].inner)
    }

    /// The inverse mass that the contact laws use for an end. Joints can lower that of a body.
    #[inline(always)]
    fn inverse_mechanism_mass(&self, end: ColliderId) -> R {
        match end.grain() {
            Some(place) => self.world.grains[place].inverse_mass,
            None => R::of(
                self.context
                    .model
                    .body_at(end)
                    .map_or(0.0, |it| self.context.model.bodies[it].inverse_mechanism_mass),
            ),
        }
    }

    /// Builds a pair's record, with its history from the accepted state.
    #[inline]
    fn recall(&self, first: ColliderId, partner: ColliderId) -> PairRecord<R> {
        let model = &self.context.model;
        let own = self.material_and_radius(first);
        let other = self.material_and_radius(partner);
        let inverse_mass =
            self.inverse_mechanism_mass(first) + self.inverse_mechanism_mass(partner);
        let signed_inverse_mass =
            if partner.grain().is_some() { inverse_mass } else { -inverse_mass };
        let [first, partner] =
            [first, partner].map(|end| end.renumbered(|place| self.world.origins[place]));
        let mut history: History<R> =
            self.accepted.contacts.of(first, partner).next().unwrap_or_default();
        if self.plan.inherit {
            history.allowance = R::of(INHERITED);
        }
        PairRecord {
            history,
            friction: R::of(model.friction[model.pairing(own.0, other.0)]),
            signed_inverse_mass,
            width: R::of(2.0 * own.1.min(other.1)),
        }
    }

    fn recall_law_parameters(&self, tile: &mut Tile<R>) {
        tile.law_parameters.clear();
        tile.moduli.clear();
        let has_moduli = self.context.model.has_moduli();
        for pair in (0..tile.pair_records.len()).take_while(|_| !self.context.model.laws.is_empty())
        {
            let ends = [0, 1].map(|side| self.layout.end_of(tile, pair, side));
            let [own, other] = ends.map(|end| self.material_and_radius(end));
            let [first, partner] =
                ends.map(|end| end.renumbered(|place| self.world.origins[place]));
            let rolling_history =
                self.accepted.rolling_histories.of(first, partner).next().unwrap_or_default();
            let law = &self.context.model.laws[self.context.model.pairing(own.0, other.0)];
            let law_parameters =
                LawParameters::of(law, [own.1, other.1], rolling_history.map(R::get));
            tile.law_parameters.push(Record(law_parameters.fields().map(R::of)));
            if has_moduli {
                let hertz =
                    Hertz::of(law.modulus, law.damping, ends.map(|end| self.curvature_radius(end)));
                tile.moduli.push([hertz.stiffness, hertz.damping].map(R::of));
            }
        }
    }

    /// The radius of curvature for Hertz's law. It is infinite for a box body, as for a wall.
    fn curvature_radius(&self, end: ColliderId) -> f64 {
        let is_box =
            self.context.model.body_at(end).map(|it| &self.context.model.bodies[it]).is_some_and(
                |rigid| {
                    let of_part = |shapes: &Shapes<f64>| {
                        shapes.forms[rigid.parts[end.part()].form as usize].kind
                    };
                    self.context.model.shapes.as_ref().map_or(rigid.kind, of_part) == Kind::Box
                },
            );
        if is_box { f64::INFINITY } else { self.material_and_radius(end).1 }
    }

    /// Completes the histories of plain pairs from a state that keeps them in manifold points.
    fn recall_from_manifolds(&self, tile: &mut Tile<R>) {
        for pair in 0..tile.pair_records.len() {
            let [first, partner] = [0, 1].map(|side| {
                self.layout.end_of(tile, pair, side).renumbered(|place| self.world.origins[place])
            });
            for point in self.accepted.manifold_points.of(first, partner) {
                let mut record = PairRecord::from_fields(tile.pair_records[pair].0);
                record.history.friction_force =
                    record.history.friction_force + point.friction_force;
                tile.pair_records[pair] = record.record();
                if let Some(stored) = tile.law_parameters.get_mut(pair) {
                    let mut parameters = LawParameters::from_fields(stored.0);
                    parameters.rolling_history.approach = point.approach;
                    *stored = parameters.record();
                }
            }
        }
    }

    /// Restores the manifold points that each pair of a tile had in the previous epoch.
    fn recall_manifolds(&self, tile: &mut Tile<R>) {
        let manifolds = &mut tile.manifolds;
        manifolds.freedom = self.context.shapes.medium.freedom.map(R::get);
        manifolds.firsts = vec![NONE; tile.pair_records.len()];
        manifolds.screened = vec![Default::default(); tile.pair_records.len().div_ceil(BLOCK)];
        for pair in 0..tile.pair_records.len() {
            let [first, partner] = [0, 1].map(|side| {
                let end = self.layout.owners[tile.slots.start + tile.ends[side][pair] as usize];
                end.renumbered(|place| self.world.origins[place])
            });
            for manifold_point in self.accepted.manifold_points.of(first, partner) {
                manifolds.append(pair, manifold_point, R::ZERO);
            }
        }
        // Reserve for the rows without load, about a quarter, and for each colour's partial block.
        let loaded = manifolds.constraints.len();
        let spare = manifolds.constraints.len() / 4;
        manifolds.constraints.reserve_exact(spare);
        manifolds.jacobians.reserve_exact((loaded + spare) / BLOCK + tile.colours.len());
        tile.rows.reserve_exact(manifolds.jacobians.capacity());
    }
}
