//! The narrowphase among shapes: a constraint wherever the step could close a gap, and wherever
//! one carried a load.

use super::rows::{Draft, add_rows};
use crate::backend::cpu::colliders::Colliders;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::manifolds::{Chains, Constraint, NONE};
use crate::backend::cpu::data::records::{Fields, Memory, splat_step};
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::kernels::screen::Screening;
use crate::backend::cpu::lanes::{BLOCK, OneLane};
use crate::backend::plan::Plan;
use crate::backend::status::Extremes;
use crate::model::{Ball, History, Kind, Touch};
use crate::physics::Real;
use crate::physics::collision::query::{Found, Meeting};
use crate::physics::contact::{self, Row, Step, spring};
use crate::physics::dynamics::collider::{Mover, leeway};

/// A constraint in the making.
struct Place<R> {
    found: Found<R>,
    history: History<R>,
    approach: R,
}

impl<R: Real> Place<R> {
    fn new(found: Found<R>) -> Self {
        Self { found, history: History::default(), approach: R::ZERO }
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
        let (step, chains) = (splat_step(OneLane::default(), &plan.step), &mut tile.chains);
        let earlier = chains.constraints.clone();
        chains.constraints.clear();
        chains.levers.clear();
        chains.parts.clear();
        tile.rows.clear();
        tile.sources.clear();
        (tile.latest, tile.extremes) = (0, Extremes::default());
        let (mut places, mut drafts) = (Vec::new(), Vec::new());
        let owners = &self.layout.owners[tile.slots.clone()];
        let screening = Screening { seconds: 0.5 * plan.step.seconds, slack: 0.0 };
        self.context.kernels.screen(tile, owners, &self.colliders.outlines, screening);
        for colour in 0..tile.colours.len() {
            for pair in tile.pairs_of(colour) {
                let is_far = tile.chains.screened[pair / BLOCK].far >> (pair % BLOCK) & 1 == 1;
                if is_far && !Memory::from_fields(tile.memories[pair].0).history.matters() {
                    tile.chains.firsts[pair] = NONE;
                    continue;
                }
                let mut moving = None;
                let ends = [0, 1].map(|side| self.layout.end_of(tile, pair, side));
                let (meeting, ends @ [a, b]) =
                    self.colliders.meet(self.context, ends, &mut moving, step.seconds);
                let velocity =
                    a.velocity_at(a.lead, step.seconds) - b.velocity_at(b.lead, step.seconds);
                let ahead = if self.context.model.refines() { step.foresight } else { R::ZERO };
                let meeting = meeting.moving(velocity * ahead);
                self.find_places(
                    (&mut tile.chains, &earlier),
                    pair,
                    (&meeting, ends),
                    step.seconds,
                    &mut places,
                );
                draft_rows(
                    tile,
                    pair,
                    (&meeting, ends),
                    (&step, self.context.model.refines()),
                    &mut places,
                    &mut drafts,
                );
            }
            add_rows(self.context, self.slots, tile, colour, &mut drafts);
        }
    }

    #[inline]
    fn find_places(
        &self,
        (chains, earlier): (&mut Chains<R>, &[Constraint<R>]),
        pair: usize,
        (meeting, [a, b]): (&Meeting<R>, [&Mover<R>; 2]),
        seconds: R,
        places: &mut Vec<Place<R>>,
    ) {
        let (screened, lane) = (&mut chains.screened[pair / BLOCK], pair % BLOCK);
        let (half_path, strays) =
            ((a.velocity - b.velocity) * (R::of(0.5) * seconds), a.stray + b.stray);
        let limit = strays + half_path.length();
        let mut keep = |found: Found<R>| match self.known_place(found.ball, meeting, places) {
            Some(at) if found.gap < places[at].found.gap => places[at].found = found,
            Some(_) => {}
            None => places.push(Place::new(found)),
        };
        // Dozens of a clump's spheres may lie within a blow of closing. Of those that are not closing
        // as the two move now, only the nearest gets a row.
        let is_clump = meeting.searched.kind == Kind::Clump;
        let (mut seed, mut nearest) = (screened.seed(lane), None::<Found<R>>);
        // Boxes that only graze each other offer nothing, however near they are.
        let mut least = if meeting.is_patch() { R::ZERO } else { limit };
        let mut offer = |found: Found<R>| {
            least = least.at_most(found.gap);
            let opening = half_path.dot(meeting.normal(&found));
            if found.gap + opening >= strays {
                return;
            }
            if !is_clump || found.gap + opening + opening < a.sway + b.sway {
                keep(found);
            } else if nearest.is_none_or(|known| found.gap < known.gap) {
                nearest = Some(found);
            }
        };
        if screened.settled >> lane & 1 == 1 {
            offer(meeting.facing(seed, screened.gaps[lane]));
        } else {
            meeting.search(&mut seed, limit, offer);
            screened.set_seed(lane, seed);
        }
        nearest.into_iter().for_each(keep);
        screened.gaps[lane] = least;
        let earlier = Chains::chain(earlier, std::mem::replace(&mut chains.firsts[pair], NONE));
        for old in earlier.map(|old| old.touch).filter(|old| old.load > R::ZERO) {
            let Some(at) = self.place_for(old.ball, meeting, places) else { continue };
            places[at].approach = places[at].approach.at_least(old.approach);
            let history = &mut places[at].history;
            history.friction_force = history.friction_force + old.friction_force;
            history.load = history.load + old.load;
        }
    }

    /// The place that takes over the load of a ball. It is added if need be.
    #[inline]
    fn place_for(
        &self,
        ball: Ball<R>,
        meeting: &Meeting<R>,
        places: &mut Vec<Place<R>>,
    ) -> Option<usize> {
        if meeting.is_patch() {
            let distance = |&at: &usize| meeting.unlikeness(&places[at].found.ball, &ball).get();
            return (0..places.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        }
        let followed = meeting.follow(ball);
        if meeting.is_mesh() && followed.is_none() {
            return None;
        }
        self.known_place(followed.map_or(ball, |it| it.ball), meeting, places).or_else(|| {
            places.push(Place::new(followed.unwrap_or_else(|| meeting.measure(ball))));
            Some(places.len() - 1)
        })
    }

    #[inline]
    fn known_place(
        &self,
        ball: Ball<R>,
        meeting: &Meeting<R>,
        places: &[Place<R>],
    ) -> Option<usize> {
        let single = !self.context.model.refines();
        places.iter().position(|place| single || meeting.is_same(&place.found.ball, &ball))
    }
}

#[inline]
fn draft_rows<R: Real>(
    tile: &mut Tile<R>,
    pair: usize,
    (meeting, [a, b]): (&Meeting<R>, [&Mover<R>; 2]),
    (step, refines): (&Step<R>, bool),
    places: &mut Vec<Place<R>>,
    drafts: &mut Vec<Draft<R>>,
) {
    let mut memory = Memory::from_fields(tile.memories[pair].0);
    let (mut stuff, width) =
        (memory.stuff(tile.hertz_of(pair)), tile.chains.screened[pair / BLOCK].gaps[pair % BLOCK]);
    if let Some(hertz) = &mut stuff.hertz {
        // Rows that land together each stop only their share of the mass.
        let level = step.give.times_plus(stuff.width, width.at_least(R::ZERO));
        let together = places.iter().filter(|place| place.found.gap < level).count().max(1);
        hertz.damping = hertz.damping / R::of(together as f64).root();
    }
    let mut ease = R::ZERO;
    if memory.history.allowance > R::ZERO {
        // A slender grain weighs far more than a sphere of its width.
        ease = spring::ease(memory.history.load, a.solid.size.length() + a.solid.inner, step);
        memory.history.allowance =
            spring::remaining_allowance(&memory.history, width, &stuff, step);
        tile.memories[pair] = memory.record();
    }
    let (worst, allowance) = (&mut tile.extremes, memory.history.allowance);
    worst.overlap = worst.overlap.max(-(width / stuff.width).get());
    worst.allowance = worst.allowance.max((allowance / stuff.width).get());
    for Place { found, history, approach } in places.drain(..) {
        let (found, [first, second]) = meeting.foreseen(found);
        let (normal, arms) = (meeting.normal(&found), [first + a.lead, second + b.lead]);
        let theirs = b.velocity_at(arms[1], step.seconds);
        if meeting.can_be_hollow() {
            worst.skim = worst.skim.max(((a.velocity - theirs).length() / stuff.width).get());
        }
        let opening = (a.velocity_at(arms[0], step.seconds) - theirs).dot(normal);
        if opening.times_plus(step.seconds, found.gap) < R::ZERO {
            worst.impact = worst.impact.max(-(opening / stuff.width).get());
        }
        let law = spring::spring(
            [found.gap, opening],
            (&History { allowance, ..history }, ease),
            &stuff,
            step,
        );
        worst.excess = worst.excess.max(law.excess.get());
        worst.nip = worst.nip.max(law.nip.get());
        let swell = a.swell(arms[0], normal * R::of(-1.0)) + b.swell(arms[1], normal);
        let mut taken = swell;
        if refines && history.load == R::ZERO {
            let ([first, second], inward) = (meeting.radii(&found), normal * R::of(-1.0));
            let arcs = [
                a.arc(arms[0].plus(normal, first), inward),
                b.arc(arms[1].plus(inward, second), normal),
            ];
            taken = taken - leeway(found.gap, arcs);
        }
        let bias = law.bias - taken / step.seconds;
        let touch = Touch {
            ball: found.ball,
            friction_force: history.friction_force,
            load: history.load,
            approach,
        };
        let (constraint, rank) = tile.chains.append(pair, touch, found.gap - taken);
        let (row, impulse) = (
            Row { normal, bias, softness: law.softness, friction: memory.friction },
            contact::first_guess(&history, normal, step),
        );
        drafts.push(Draft { pair: pair as u32, constraint, rank, row, arms, impulse });
    }
}
