//! What a back end is asked to do in an epoch.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::model::{Body, FrictionLaw, Model, Solver, Surface, Wall, WallMotionBound};
use crate::physics::collision::grid::Grid;
use crate::physics::contact::Step;
use crate::physics::dynamics::body::top_speed;
use crate::physics::dynamics::motion::offset;
use crate::physics::solver::momentum::{REFRESH_EVERY, momentum};
use crate::physics::solver::monitor::SolveCriteria;

pub const MOST_STEPS_IN_EPOCH: u32 = 16;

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
    pub rules: SolveCriteria,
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
    pub fn needs_monitor(self, solver: &Solver) -> bool {
        self == Self::History || solver.needs_monitor()
    }

    pub fn measures(self, solver: &Solver) -> bool {
        self != Self::Nothing || solver.needs_monitor()
    }
}

impl Plan {
    /// Whether a solve must keep the motions that it would have without any impulse.
    pub fn needs_unconstrained(&self, model: &Model, watch: Watch) -> bool {
        watch.needs_monitor(&model.solver) || model.refines() || self.sweeps > REFRESH_EVERY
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
    pub fn motion_bound(&self, surface: &Surface) -> WallMotionBound {
        let first = self.wall(surface, 0);
        let mut motion_bound = WallMotionBound::default();
        for steps in (0..=self.steps).filter(|_| first.moves) {
            let wall = self.wall(surface, steps);
            motion_bound.path =
                motion_bound.path.max(offset::<f64>(wall.anchor, first.anchor).length());
            motion_bound.angle += wall.spin.length() * self.step.seconds;
        }
        motion_bound
    }

    pub fn seconds(&self) -> f64 {
        f64::from(self.steps) * self.step.seconds
    }

    /// How far a grain falls from rest in the epoch, per unit of gravity.
    pub fn fall(&self) -> f64 {
        0.5 * self.seconds() * (self.seconds() + self.step.seconds)
    }
}
