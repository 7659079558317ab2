//! Runs the `cpu` and `reference` back ends one stage at a time, for comparison with others.

use std::sync::Arc;

use super::data::records::Fields;
use super::data::tile::Tile;
use super::host::Host;
use super::lanes::{BLOCK, OneLane, Record};
use super::measure::{gauges, statistics};
use super::solver::{self, warm_start};
use crate::Result;
use crate::backend::inspect::{Inspect, Key, Listed, Snapshot, Solved};
use crate::backend::plan::{Plan, Watch};
use crate::backend::stage::Stage;
use crate::backend::status::Solves;
use crate::model::{Body, Grain, V3};
use crate::physics::Real;
use crate::physics::collision::surface::perpendicular;
use crate::physics::contact::jacobian::Jacobian;
use crate::physics::contact::laws::LawParameters;
use crate::physics::dynamics::motion::Motion;

impl<R: Real> Host<R> {
    fn key(&self, tile: &Tile<R>, pair: usize) -> Key {
        let id = |side: usize| {
            self.layout.end_of(tile, pair, side).renumbered(|place| self.world.grains[place].id)
        };
        (id(0).0, id(1))
    }

    /// The key of each row, with its tile, block and lane.
    fn row_places(&self) -> Vec<((Key, u32), usize, usize, usize)> {
        let mut places = Vec::new();
        for (index, tile) in self.tiles.iter().enumerate() {
            for (block, source) in tile.sources.iter().enumerate() {
                for (lane, &pair) in source.pairs[..source.count as usize].iter().enumerate() {
                    let rank = tile
                        .manifolds
                        .rows_of(pair as usize)
                        .position(|row| row == block * BLOCK + lane);
                    places.push((
                        (self.key(tile, pair as usize), rank.unwrap_or(0) as u32),
                        index,
                        block,
                        lane,
                    ));
                }
            }
        }
        places
    }
}

impl<R: Real> Inspect for Host<R> {
    fn run_poisoned(&mut self, stage: Stage, plan: &Plan) -> Result<()> {
        let poison = Record([R::of(f64::NAN); 8]);
        Arc::clone(&self.pools)[1].install(|| match stage {
            Stage::Broadphase => {
                self.tiles.clear();
                self.broadphase(plan);
                [&mut self.slots.spare, &mut self.slots.motions]
                    .into_iter()
                    .for_each(|records| records.fill(poison));
            }
            Stage::Narrowphase => drop(self.narrowphase(plan)),
            Stage::WarmStart => warm_start::apply(&mut self.system(), plan, Watch::Nothing),
            Stage::Sweeps => {
                solver::solve(&mut self.system(), plan, Watch::Nothing, &mut Solves::default())
            }
            Stage::Refine if !self.context.model.refines() => {}
            Stage::Refine => drop(self.refine(plan, 1, &mut Solves::default())),
            Stage::Integrate => drop(self.integrate(plan)),
            Stage::Measure => drop(self.measure(plan)),
        });
        Ok(())
    }

    fn snapshot(&mut self, stage: Stage, plan: &Plan) -> Result<Snapshot> {
        let wall_impulses = statistics::wall_impulses(&self.context.model, &self.tiles);
        let mut snapshot = Snapshot { wall_impulses, ..Snapshot::default() };
        for (grain, &slot) in self.world.grains.iter().zip(&self.layout.first_slots) {
            let Motion { velocity, spin, .. } =
                Motion::from_fields(self.slots.motions[slot as usize].0);
            let solving = stage.is_solving();
            let grain = if solving { Grain { velocity, spin, ..*grain } } else { *grain };
            snapshot.grains.insert(grain.id, grain.map(R::get));
        }
        for (free, own) in self.world.bodies.iter().zip(&self.layout.bodies) {
            let Motion { velocity, spin, .. } =
                Motion::from_fields(self.slots.motions[own.slot].0.map(R::get));
            let solving = stage.is_solving();
            snapshot.bodies.push(if solving {
                Body { velocity, angular_velocity: spin, ..free.state }
            } else {
                free.state
            });
        }
        for (index, tile) in self.tiles.iter().enumerate() {
            let index = index / self.layout.tiles_per_slab();
            let phase = match self.layout.slabs.get(index) {
                None => 2,
                Some(slab) if slab.grains.is_empty() => 0,
                Some(_) => index % 2,
            };
            snapshot.pairs.extend(tile.listed(&self.layout.owners).enumerate().map(
                |(pair, contact)| {
                    let colour = (64 * phase
                        + tile.colours.partition_point(|&end| end as usize <= pair))
                        as u32;
                    let rolling_history = tile
                        .law_parameters
                        .get(pair)
                        .map(|it| LawParameters::from_fields(it.0).rolling_history.map(R::get));
                    let slots = [0, 1].map(|side| tile.slots.start as u32 + tile.ends[side][pair]);
                    (
                        self.key(tile, pair),
                        Listed {
                            colour,
                            slots,
                            history: contact.history.map(R::get),
                            rolling_history: rolling_history.unwrap_or_default(),
                        },
                    )
                },
            ));
        }
        snapshot.pairs.sort_by_key(|pair| pair.0);
        for (key, tile, block, lane) in self.row_places() {
            let rows = &self.tiles[tile].rows[block];
            let latest = self.tiles[tile].latest;
            let jacobians = self.tiles[tile].manifolds.jacobians.get(block);
            let jacobian =
                jacobians.map(|jacobians| jacobians.load(OneLane::default(), lane).angular_parts);
            let solved = Solved {
                normal: V3::from(rows.normal.map(|axis| axis[lane].get())),
                bias: rows.bias[lane].get(),
                softness: rows.softness[lane].get(),
                friction: rows.friction[lane].get(),
                impulse: V3::from(rows.impulses[latest].map(|axis| axis[lane].get())),
                angular_parts: jacobian
                    .unwrap_or_default()
                    .map(|end| end.map(|part| part.map(R::get))),
            };
            snapshot.rows.insert(key, solved);
        }
        snapshot.readings = gauges::total(self.readings.clone(), &self.tiles);
        snapshot.statistics = (stage == Stage::Measure).then(|| self.statistics(plan));
        Ok(snapshot)
    }

    fn impose(&mut self, stage: Stage, _: &Plan, snapshot: &Snapshot) -> Result<()> {
        for (key, tile, block, lane) in self.row_places() {
            let (Some(solved), tile) = (snapshot.rows.get(&key), &mut self.tiles[tile]) else {
                continue;
            };
            if let Some(jacobians) = tile.manifolds.jacobians.get_mut(block) {
                let jacobian = Jacobian {
                    tangent: perpendicular(solved.normal).map(R::of),
                    angular_parts: solved.angular_parts.map(|end| end.map(|part| part.map(R::of))),
                    ..jacobians.load(OneLane::default(), lane)
                };
                jacobians.store(OneLane::default(), &jacobian, lane);
            }
            let rows = &mut tile.rows[block];
            rows.bias[lane] = R::of(solved.bias);
            rows.softness[lane] = R::of(solved.softness);
            for axis in 0..3 {
                rows.normal[axis][lane] = R::of(solved.normal.to_array()[axis]);
                rows.impulses[tile.latest][axis][lane] = R::of(solved.impulse.to_array()[axis]);
            }
        }
        // Before the warm start, the snapshot holds the grains' velocities, not the solver's.
        for (owner, record) in self
            .layout
            .owners
            .iter()
            .zip(&mut self.slots.motions)
            .filter(|_| stage >= Stage::WarmStart)
        {
            if let Some(grain) =
                owner.grain().and_then(|place| snapshot.grains.get(&self.world.grains[place].id))
            {
                let Grain { velocity, spin, .. } = grain.map(R::of);
                *record = Motion { velocity, spin, ..Motion::from_fields(record.0) }.record();
            }
        }
        Ok(())
    }
}
