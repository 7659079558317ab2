//! The narrowphase for shapes. It makes a constraint wherever the step could close a gap, and
//! wherever a constraint carried a load in the previous step.

use super::shape_rows::{PendingRow, add_rows};
use crate::backend::cpu::colliders::Colliders;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::manifolds::{Constraint, Manifolds, NONE};
use crate::backend::cpu::data::records::{Fields, PairRecord, splat_step};
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::kernels::screen::Screening;
use crate::backend::cpu::lanes::{BLOCK, OneLane};
use crate::backend::plan::Plan;
use crate::backend::status::Extremes;
use crate::model::{Ball, History, Kind, ManifoldPoint};
use crate::physics::Real;
use crate::physics::collision::query::{ContactPoint, PairQuery};
use crate::physics::contact::{self, Row, Step, spring};
use crate::physics::dynamics::collider::{Collider, leeway};

/// A contact point that will become a constraint, with the history that it inherits.
struct Candidate<R> {
    contact: ContactPoint<R>,
    history: History<R>,
    approach: R,
}

impl<R: Real> Candidate<R> {
    fn new(contact: ContactPoint<R>) -> Self {
        Self { contact, history: History::default(), approach: R::ZERO }
    }
}

pub struct ManifoldBuilder<'a, R> {
    pub context: &'a Context<R>,
    pub plan: &'a Plan,
    pub layout: &'a Layout,
    pub colliders: &'a Colliders<R>,
    pub slots: &'a Slots<R>,
}

impl<R: Real> ManifoldBuilder<'_, R> {
    pub fn make_rows(&self, tile: &mut Tile<R>) {
        let plan = self.plan;
        let step = splat_step(OneLane::default(), &plan.step);
        let manifolds = &mut tile.manifolds;
        let earlier = manifolds.constraints.clone();
        manifolds.constraints.clear();
        manifolds.jacobians.clear();
        manifolds.parts.clear();
        tile.rows.clear();
        tile.sources.clear();
        tile.latest = 0;
        tile.extremes = Extremes::default();
        let (mut places, mut pending_rows) = (Vec::new(), Vec::new());
        let owners = &self.layout.owners[tile.slots.clone()];
        let screening = Screening { seconds: 0.5 * plan.step.seconds, slack: 0.0 };
        self.context.kernels.screen(tile, owners, &self.colliders.outlines, screening);
        for colour in 0..tile.colours.len() {
            for pair in tile.pairs_of(colour) {
                let is_far = tile.manifolds.screened[pair / BLOCK].far >> (pair % BLOCK) & 1 == 1;
                if is_far && !PairRecord::from_fields(tile.pair_records[pair].0).history.matters() {
                    tile.manifolds.firsts[pair] = NONE;
                    continue;
                }
                let mut moving = None;
                let ends = [0, 1].map(|side| self.layout.end_of(tile, pair, side));
                let (query, ends @ [a, b]) =
                    self.colliders.query(self.context, ends, &mut moving, step.seconds);
                let velocity =
                    a.velocity_at(a.lead, step.seconds) - b.velocity_at(b.lead, step.seconds);
                let ahead = if self.context.model.refines() { step.lookahead } else { R::ZERO };
                let query = query.moving(velocity * ahead);
                self.find_points(
                    (&mut tile.manifolds, &earlier),
                    pair,
                    (&query, ends),
                    step.seconds,
                    &mut places,
                );
                prepare_rows(
                    tile,
                    pair,
                    (&query, ends),
                    (&step, self.context.model.refines()),
                    &mut places,
                    &mut pending_rows,
                );
            }
            add_rows(self.context, self.slots, tile, colour, &mut pending_rows);
        }
    }

    /// Finds a pair's contact points, and transfers the loads of its `earlier` manifold to them.
    #[inline]
    fn find_points(
        &self,
        (manifolds, earlier): (&mut Manifolds<R>, &[Constraint<R>]),
        pair: usize,
        (query, [a, b]): (&PairQuery<R>, [&Collider<R>; 2]),
        seconds: R,
        places: &mut Vec<Candidate<R>>,
    ) {
        let screened = &mut manifolds.screened[pair / BLOCK];
        let lane = pair % BLOCK;
        let half_path = (a.velocity - b.velocity) * (R::of(0.5) * seconds);
        let margins = a.speculative_margin + b.speculative_margin;
        let limit = margins + half_path.length();
        let mut keep =
            |contact: ContactPoint<R>| match self.known_point(contact.ball, query, places) {
                Some(at) if contact.gap < places[at].contact.gap => places[at].contact = contact,
                Some(_) => {}
                None => places.push(Candidate::new(contact)),
            };
        // An impact could close the gaps of dozens of a clump's spheres. Of those that are not
        // closing at the present velocities, only the nearest gets a row.
        let is_clump = query.searched.kind == Kind::Clump;
        let mut seed = screened.seed(lane);
        let mut nearest = None::<ContactPoint<R>>;
        // Boxes that only graze each other give no contact point, however near they are.
        let mut least = if query.is_patch() { R::ZERO } else { limit };
        let mut offer = |contact: ContactPoint<R>| {
            least = least.min(contact.gap);
            let opening = half_path.dot(query.normal(&contact));
            if contact.gap + opening >= margins {
                return;
            }
            if !is_clump || contact.gap + opening + opening < a.rotation_bound + b.rotation_bound {
                keep(contact);
            } else if nearest.is_none_or(|known| contact.gap < known.gap) {
                nearest = Some(contact);
            }
        };
        if screened.settled >> lane & 1 == 1 {
            offer(query.facing(seed, screened.gaps[lane]));
        } else {
            query.search(&mut seed, limit, offer);
            screened.set_seed(lane, seed);
        }
        nearest.into_iter().for_each(keep);
        screened.gaps[lane] = least;
        let earlier =
            Manifolds::manifold(earlier, std::mem::replace(&mut manifolds.firsts[pair], NONE));
        for old in earlier.map(|old| old.manifold_point).filter(|old| old.load > R::ZERO) {
            let Some(at) = self.point_for(old.ball, query, places) else { continue };
            places[at].approach = places[at].approach.max(old.approach);
            let history = &mut places[at].history;
            history.friction_force = history.friction_force + old.friction_force;
            history.load = history.load + old.load;
        }
    }

    /// The index of the contact point that inherits the load on `ball`. One is added if needed.
    #[inline]
    fn point_for(
        &self,
        ball: Ball<R>,
        query: &PairQuery<R>,
        places: &mut Vec<Candidate<R>>,
    ) -> Option<usize> {
        if query.is_patch() {
            let distance = |&at: &usize| query.unlikeness(&places[at].contact.ball, &ball).get();
            return (0..places.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        }
        let followed = query.follow(ball);
        if query.is_mesh() && followed.is_none() {
            return None;
        }
        self.known_point(followed.map_or(ball, |it| it.ball), query, places).or_else(|| {
            places.push(Candidate::new(followed.unwrap_or_else(|| query.measure(ball))));
            Some(places.len() - 1)
        })
    }

    #[inline]
    fn known_point(
        &self,
        ball: Ball<R>,
        query: &PairQuery<R>,
        places: &[Candidate<R>],
    ) -> Option<usize> {
        let single = !self.context.model.refines();
        places.iter().position(|place| single || query.is_same(&place.contact.ball, &ball))
    }
}

/// Turns a pair's contact points into constraints and pending rows, and updates the tile's
/// extremes.
#[inline]
fn prepare_rows<R: Real>(
    tile: &mut Tile<R>,
    pair: usize,
    (query, [a, b]): (&PairQuery<R>, [&Collider<R>; 2]),
    (step, refines): (&Step<R>, bool),
    places: &mut Vec<Candidate<R>>,
    pending_rows: &mut Vec<PendingRow<R>>,
) {
    let mut pair_record = PairRecord::from_fields(tile.pair_records[pair].0);
    let mut properties = pair_record.properties(tile.hertz_of(pair));
    let width = tile.manifolds.screened[pair / BLOCK].gaps[pair % BLOCK];
    if let Some(hertz) = &mut properties.hertz {
        // Points that land together each stop only their share of the mass.
        let level = step.overlap_limit.mul_add(properties.width, width.max(R::ZERO));
        let together = places.iter().filter(|place| place.contact.gap < level).count().max(1);
        hertz.damping = hertz.damping / R::of(together as f64).sqrt();
    }
    let mut ease = R::ZERO;
    if pair_record.history.allowance > R::ZERO {
        // A slender grain weighs far more than a sphere of its width.
        ease = spring::ease(pair_record.history.load, a.solid.size.length() + a.solid.inner, step);
        pair_record.history.allowance =
            spring::remaining_allowance(&pair_record.history, width, &properties, step);
        tile.pair_records[pair] = pair_record.record();
    }
    let worst = &mut tile.extremes;
    let allowance = pair_record.history.allowance;
    worst.overlap = worst.overlap.max(-(width / properties.width).get());
    worst.allowance = worst.allowance.max((allowance / properties.width).get());
    for Candidate { contact, history, approach } in places.drain(..) {
        let (contact, [first, second]) = query.predicted(contact);
        let normal = query.normal(&contact);
        let arms = [first + a.lead, second + b.lead];
        let theirs = b.velocity_at(arms[1], step.seconds);
        if query.can_be_hollow() {
            worst.wall_speed =
                worst.wall_speed.max(((a.velocity - theirs).length() / properties.width).get());
        }
        let opening = (a.velocity_at(arms[0], step.seconds) - theirs).dot(normal);
        if opening.mul_add(step.seconds, contact.gap) < R::ZERO {
            worst.impact = worst.impact.max(-(opening / properties.width).get());
        }
        let law = spring::spring(
            [contact.gap, opening],
            &History { allowance, ..history },
            ease,
            &properties,
            step,
        );
        worst.excess = worst.excess.max(law.excess.get());
        worst.nip = worst.nip.max(law.nip.get());
        let growth_along =
            a.growth_along(arms[0], normal * R::of(-1.0)) + b.growth_along(arms[1], normal);
        let mut taken = growth_along;
        if refines && history.load == R::ZERO {
            let [first, second] = query.radii(&contact);
            let inward = normal * R::of(-1.0);
            let arcs = [
                a.arc(arms[0].plus(normal, first), inward),
                b.arc(arms[1].plus(inward, second), normal),
            ];
            taken = taken - leeway(contact.gap, arcs);
        }
        let bias = law.bias - taken / step.seconds;
        let manifold_point = ManifoldPoint {
            ball: contact.ball,
            friction_force: history.friction_force,
            load: history.load,
            approach,
        };
        let (constraint, rank) = tile.manifolds.append(pair, manifold_point, contact.gap - taken);
        let row = Row { normal, bias, softness: law.softness, friction: pair_record.friction };
        let impulse = contact::first_guess(&history, normal, step);
        pending_rows.push(PendingRow { pair: pair as u32, constraint, rank, row, arms, impulse });
    }
}
