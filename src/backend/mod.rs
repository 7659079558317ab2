//! What the time loop asks of a back end, and what it hears back.
//!
//! Time advances in epochs: one neighbour search, then a few equal steps. An epoch reads the
//! accepted state and writes a second one, so that a bad epoch is undone by not accepting it.

pub mod cpu;
pub mod gpu;
pub mod inspect;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::model::{Body, FrictionLaw, Grain, Model, Roam, Solver, State, Surface, V3, Wall};
use crate::physics::collision::grid::{Bounds, Grid};
use crate::physics::contact::Step;
use crate::physics::contact::laws::Exchange;
use crate::physics::dynamics::body::{kinetic_energy, top_speed};
use crate::physics::dynamics::motion::offset;
use crate::physics::solver::momentum::{REFRESH_EVERY, momentum};
use crate::physics::solver::monitor::{Quality, Rules};

/// A grain with more neighbours than this is a hub, which keeps the colours below 64.
pub const HUB_DEGREE: u32 = 31;

pub const MOST_STEPS_IN_EPOCH: u32 = 16;

/// The size of a copy that measures bandwidth: beyond most caches.
pub const COPIED_BYTES: u64 = 512 << 20;

pub trait Backend: Send {
    /// Makes `state` the accepted state.
    fn load(&mut self, state: &State) -> Result<()>;
    /// Runs an epoch from the accepted state, which it leaves as it is.
    fn attempt(&mut self, plan: &Plan) -> Result<Status>;
    /// Accepts the outcome of the last attempt.
    fn accept(&mut self);
    /// The accepted state, in the order of ids.
    fn state(&mut self) -> Result<State>;
    /// The memory that its states and its working lists take now.
    fn bytes(&self) -> u64;
    /// Times a plain copy, and returns the bytes that it read and wrote in a second.
    fn copy_bandwidth(&mut self) -> Result<f64>;
    /// What each stage has cost so far, indexed by [`Stage`].
    fn costs(&self) -> [Cost; Stage::ALL.len()];
}

/// The stages of an epoch. The middle five repeat for each step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    #[default]
    Neighbours,
    Contacts,
    WarmStart,
    Sweeps,
    /// Among shapes: adds constraints where the trial pose overlaps, for the sweeps to go on with.
    Refine,
    Integrate,
    Measure,
}

impl Stage {
    pub const ALL: [Self; 7] = [
        Self::Neighbours,
        Self::Contacts,
        Self::WarmStart,
        Self::Sweeps,
        Self::Refine,
        Self::Integrate,
        Self::Measure,
    ];

    /// Whether it leaves the velocities in the solver's slots, and not yet in the state.
    pub fn is_solving(self) -> bool {
        (Self::WarmStart..=Self::Refine).contains(&self)
    }

    pub fn name(self) -> &'static str {
        ["neighbours", "contacts", "warm start", "sweeps", "refine", "integrate", "measure"]
            [self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// Zero on a GPU that cannot tell the time.
    pub seconds: f64,
    /// These five are counted only on a GPU.
    pub dispatches: u64,
    pub passes: u64,
    pub submissions: u64,
    pub readbacks: u64,
    pub allocations: u64,
    /// Bytes read and written, counted from the sizes of the records that the stage touches.
    pub bytes: u64,
}

/// Everything that decides the outcome of an epoch, besides the state.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The time at its start, and a sliver later, which tells which walls stand.
    pub start: f64,
    pub time: f64,
    pub steps: u32,
    pub step: Step<f64>,
    /// The iterations of a solve, or their cap if it has a tolerance.
    pub sweeps: u32,
    /// The same for each further round of ReLCP.
    pub later_sweeps: u32,
    /// How far a trial pose may overlap beyond what its constraints foresaw, in diameters.
    pub slack: f64,
    /// The id of the next grain to be born.
    pub next_id: u32,
    pub rules: Rules,
    /// What to find out about the solve of the last step.
    pub watch: Watch,
    pub momentum_cap: f64,
    /// Room for the unforeseen in a grain's reach over the epoch, in radii.
    pub skin: f64,
    /// The same for one step.
    pub margin: f64,
    /// The epoch stops once [`Status::excess`] passes this.
    pub excess_limit: f64,
    /// Whether pairs that overlap at the start get an allowance for it.
    pub inherit: bool,
    pub grid: Grid,
    /// The position of each joint at its start, which tells how often a hinge has gone round.
    pub joints: Vec<f64>,
    pub interrupt: Interrupt,
}

/// Raised from another thread to end an epoch early. What that attempt returns then means nothing.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Watch {
    Nothing,
    /// The quality of its answer.
    Answer,
    /// That of each iterate.
    History,
}

impl Watch {
    pub fn needs_referee(self, solver: &Solver) -> bool {
        self == Self::History || solver.needs_referee()
    }

    pub fn measures(self, solver: &Solver) -> bool {
        self != Self::Nothing || solver.needs_referee()
    }
}

impl Plan {
    /// Whether a solve must keep the motions that it would have without any impulse.
    pub fn needs_unforced(&self, model: &Model, watch: Watch) -> bool {
        watch.needs_referee(&model.solver) || model.refines() || self.sweeps > REFRESH_EVERY
    }

    /// As the further rounds of a step see it.
    pub fn later(&self) -> Self {
        Self { sweeps: self.later_sweeps, ..self.clone() }
    }

    /// The momentum to apply after each sweep.
    pub fn momentum(&self, law: FrictionLaw) -> impl Iterator<Item = f64> + use<> {
        momentum(law, self.sweeps, self.momentum_cap)
    }

    /// What to watch in the step that follows `done` others.
    pub fn watch_after(&self, done: u32) -> Watch {
        if done + 1 == self.steps { self.watch } else { Watch::Nothing }
    }

    /// How far the points of each body may travel in the epoch.
    pub fn room(&self, model: &Model, index: usize, body: &Body) -> f64 {
        let speed = top_speed(&model.bodies[index], body.velocity, body.angular_velocity);
        speed * self.seconds()
            + model.acceleration * self.fall()
            + 2.0 * self.skin * model.least_radius
    }

    /// A surface after so many steps.
    pub fn wall(&self, surface: &Surface, steps: u32) -> Wall<f64> {
        surface.at(self.start + f64::from(steps) * self.step.seconds, self.step.seconds)
    }

    /// How far a wall strays from its first pose.
    pub fn roam(&self, surface: &Surface) -> Roam {
        let (first, mut roam) = (self.wall(surface, 0), Roam::default());
        for steps in (0..=self.steps).filter(|_| first.moves) {
            let wall = self.wall(surface, steps);
            roam.path = roam.path.max(offset::<f64>(wall.anchor, first.anchor).length());
            roam.angle += wall.spin.length() * self.step.seconds;
        }
        roam
    }

    pub fn seconds(&self) -> f64 {
        f64::from(self.steps) * self.step.seconds
    }

    /// How far a grain falls from rest in the epoch, per unit of gravity.
    pub fn fall(&self) -> f64 {
        0.5 * self.seconds() * (self.seconds() + self.step.seconds)
    }
}

/// What happened in an epoch.
#[derive(Clone, Debug)]
pub struct Status {
    /// The steps taken: fewer than planned if a grain neared the end of its reach, or on a fault.
    pub steps: u32,
    pub extremes: Extremes,
    /// The worst overlap at the end, less allowances.
    pub final_excess: f64,
    /// The first whose motion is no longer finite.
    pub non_finite: Option<Culprit>,
    pub solves: Solves,
    pub bodies: Vec<Body>,
    pub joints: Vec<JointStatus>,
    pub census: Census,
    pub pairs: u64,
    /// Contacts solved, summed over the steps.
    pub rows: u64,
    /// The impulse on each named wall, and then the angular impulse, in turn.
    pub wall_impulses: Vec<V3<f64>>,
    pub work: Work,
    /// Of the gauges.
    pub readings: Vec<f64>,
    /// What the sinks took, in any order, if the model lists that. Only what a grain is counts.
    pub caught: Vec<Grain<f64>>,
}

impl Status {
    /// Whether the worst excess is the error of a joint, and no overlap.
    pub fn is_worst_in_a_joint(&self) -> bool {
        self.joints.iter().any(|joint| joint.error >= 0.999 * self.extremes.excess)
    }
}

/// The energies that the rows of an epoch's steps account for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// What moving walls did on the grains and bodies.
    pub walls: f64,
    pub laws: Exchange<f64>,
}

impl Work {
    pub fn add(&mut self, other: &Self) {
        self.walls += other.walls;
        self.laws.cohesion += other.laws.cohesion;
        self.laws.bounced += other.laws.bounced;
        self.laws.missed += other.laws.missed;
    }
}

/// What a joint did in an epoch.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct JointStatus {
    /// At the end.
    pub position: f64,
    /// The worst of any step, as an overlap.
    pub error: f64,
    /// On its first body, and about its point there.
    pub impulse: V3<f64>,
    pub twist: V3<f64>,
    /// Its motor's part of those, and the work that did.
    pub effort: f64,
    pub work: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Culprit {
    Grain(u32),
    Body(usize),
}

/// How the solves of an epoch went.
#[derive(Clone, Debug, Default)]
pub struct Solves {
    pub iterations: u64,
    /// The steps that stopped at the cap, short of the tolerance.
    pub unconverged: u32,
    pub diverged: bool,
    /// The solves, the most of them in one step, and the steps that would have needed more.
    pub rounds: u64,
    pub most_rounds: u32,
    pub capped: u32,
    /// Of the last step, over all its rounds.
    pub constraints: u64,
    pub step_iterations: u32,
    /// Of the last solve. Beyond its iterations, it holds what the plan asked to watch.
    pub last: Quality,
    pub history: Vec<Quality>,
}

/// The worst values of any step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extremes {
    /// In diameters of the smaller grain.
    pub overlap: f64,
    /// The same, less allowances, nips, and what Hertz's law explains.
    pub excess: f64,
    /// The overlap of a nipped contact, and the largest allowance, likewise in diameters.
    pub nip: f64,
    pub allowance: f64,
    /// The highest speed along a wall that could be hollow, in diameters a second.
    pub skim: f64,
    /// The fastest approach that ended in touch, in diameters a second.
    pub impact: f64,
    /// The margin that would have covered every blow, in radii.
    pub kick: f64,
    /// How far a grain went beyond its reach, in radii. If it did, contacts may be missing.
    pub outrun: f64,
}

impl Extremes {
    pub fn max(self, other: Self) -> Self {
        Self {
            overlap: self.overlap.max(other.overlap),
            excess: self.excess.max(other.excess),
            nip: self.nip.max(other.nip),
            allowance: self.allowance.max(other.allowance),
            skim: self.skim.max(other.skim),
            impact: self.impact.max(other.impact),
            kick: self.kick.max(other.kick),
            outrun: self.outrun.max(other.outrun),
        }
    }
}

/// Sums over the grains at the end of an epoch.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Census {
    pub grains: u64,
    pub mass: f64,
    /// The grains that divided as the epoch ended. Their daughters are counted in their place.
    pub divisions: u64,
    pub bounds: Bounds,
    pub kinetic_energy: f64,
    /// What Hertz's springs hold.
    #[serde(default)]
    pub elastic_energy: f64,
    /// In this epoch: the kinetic energy that sinks took, and the work of gravity, forces and fields.
    #[serde(default)]
    pub sunk_energy: f64,
    #[serde(default)]
    pub field_work: f64,
    /// The highest speed of a surface, in inner radii a second, and the sum of the squares of all.
    pub top_pace: f64,
    pub pace_squares: f64,
    /// The highest angular velocity of anything but a sphere.
    pub top_turn: f64,
    /// Contacts that carry a load.
    pub contacts: u64,
    /// The sum of their loads, and the same with each weighted by the acceleration it would cause.
    pub load: f64,
    pub weighted_load: f64,
    /// The count and the mass that each sink took in this epoch.
    pub sunk: Vec<(u64, f64)>,
}

impl Census {
    pub fn empty(sinks: usize) -> Self {
        Self {
            grains: 0,
            mass: 0.0,
            divisions: 0,
            bounds: Bounds::EMPTY,
            kinetic_energy: 0.0,
            elastic_energy: 0.0,
            sunk_energy: 0.0,
            field_work: 0.0,
            top_pace: 0.0,
            pace_squares: 0.0,
            top_turn: 0.0,
            contacts: 0,
            load: 0.0,
            weighted_load: 0.0,
            sunk: vec![(0, 0.0); sinks],
        }
    }

    /// Adds the free bodies, which a back end reports one by one.
    pub fn count_bodies(&mut self, model: &Model, bodies: &[Body]) {
        for (rigid, body) in model.bodies.iter().zip(bodies) {
            let speed = top_speed(rigid, body.velocity, body.angular_velocity);
            self.top_pace = self.top_pace.max(speed / model.least_radius);
            self.kinetic_energy += kinetic_energy(rigid, body);
            if rigid.swing > 0.0 {
                self.top_turn = self.top_turn.max(body.angular_velocity.length());
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.grains += other.grains;
        self.mass += other.mass;
        self.bounds = self.bounds.union(other.bounds);
        self.kinetic_energy += other.kinetic_energy;
        self.elastic_energy += other.elastic_energy;
        self.sunk_energy += other.sunk_energy;
        self.field_work += other.field_work;
        self.top_pace = self.top_pace.max(other.top_pace);
        self.top_turn = self.top_turn.max(other.top_turn);
        self.pace_squares += other.pace_squares;
        self.contacts += other.contacts;
        self.load += other.load;
        self.weighted_load += other.weighted_load;
        for (total, part) in self.sunk.iter_mut().zip(&other.sunk) {
            *total = (total.0 + part.0, total.1 + part.1);
        }
    }
}
