//! What a back end is asked to do in an epoch.

use super::halo::Halo;
use super::interrupt::Interrupt;
use super::statistics::Statistics;
use crate::physics::collision::tiling::Tiling;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

use crate::model::{
    Body, FrictionLaw, Joint, Model, Motor, Solver, Surface, Wall, WallMotionBound,
};
use crate::physics::collision::grid::Grid;
use crate::physics::contact::Step;
use crate::physics::dynamics::body::top_speed;
use crate::physics::dynamics::motion::offset;
use crate::physics::solver::momentum::{REFRESH_EVERY, momentum};
use crate::physics::solver::monitor::SolveCriteria;

pub const MOST_STEPS_IN_EPOCH: u32 = 16;

/// Everything that decides the outcome of an epoch, besides the state.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Plan {
    /// The time at the start of the epoch.
    pub start: f64,
    /// A time just after `start`, which decides which walls are still present.
    pub time: f64,
    pub steps: u32,
    pub step: Step<f64>,
    /// The iterations per solve, or the cap on them if the solver has a tolerance.
    pub sweeps: u32,
    /// The value of `sweeps` for each ReLCP round after the first.
    pub later_sweeps: u32,
    /// How far a trial pose may overlap beyond what its constraints predicted, in diameters.
    pub slack: f64,
    /// The id that the next new grain will get.
    pub next_id: u32,
    pub criteria: SolveCriteria,
    /// What to measure in the solve of the last step.
    pub watch: Watch,
    pub momentum_cap: f64,
    /// The allowance for unpredicted motion in a grain's swept sphere over the epoch, in radii.
    pub skin: f64,
    /// The allowance for unpredicted motion in one step, in radii.
    pub margin: f64,
    /// The epoch stops once the excess overlap, [`super::Status::final_excess`], exceeds this.
    pub excess_limit: f64,
    /// Whether pairs that overlap at the start get an allowance for it.
    pub inherit: bool,
    pub grid: Grid,
    /// The tiles of Gauss-Seidel, unless it sweeps colour by colour over the whole scene.
    #[serde(skip)]
    pub tiling: Option<Tiling>,
    /// Each joint's position at the start of the epoch, which includes a hinge's whole turns.
    pub joints: Vec<f64>,
    /// The motor of each press.
    pub presses: Vec<Motor>,
    /// The time for which heat flows besides that of the steps, and the parts into which all of it is cut.
    pub heat_seconds: f64,
    pub heat_steps: u32,
    /// The statistics of the accepted state, from which each rank sizes its halo and its grid.
    pub statistics: Statistics,
    /// What this rank shares with the others, if there are any.
    #[serde(skip)]
    pub halo: Option<Arc<Halo>>,
    #[serde(skip)]
    pub interrupt: Interrupt,
}

/// How much of a solve's convergence is measured.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Watch {
    Nothing,
    /// Measure the convergence of the final answer.
    Answer,
    /// Measure the convergence of every iterate.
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
    /// Whether a solve must keep the unconstrained motions, which are those before any impulse.
    pub fn needs_unconstrained(&self, model: &Model, watch: Watch) -> bool {
        watch.needs_monitor(&model.solver) || model.refines() || self.sweeps > REFRESH_EVERY
    }

    /// Whether something holds here or on any other rank. All ranks must ask together.
    pub fn anywhere(&self, holds: bool) -> bool {
        self.halo.as_ref().map_or(holds, |halo| halo.network.any(holds))
    }

    /// Whether all ranks can take another step. They must ask together.
    pub fn goes_on(&self, can_here: bool) -> bool {
        !self.anywhere(!can_here || self.halo.as_ref().is_some_and(|it| it.interrupt.is_raised()))
    }

    /// The plan for a step's ReLCP rounds after the first.
    pub fn later(&self) -> Self {
        Self { sweeps: self.later_sweeps, ..self.clone() }
    }

    /// The momentum to apply after each sweep.
    pub fn momentum(&self, law: FrictionLaw) -> impl Iterator<Item = f64> + use<> {
        momentum(law, self.sweeps, self.momentum_cap)
    }

    /// What to measure in the next step, once `done` steps have been taken.
    pub fn watch_after(&self, done: u32) -> Watch {
        if done + 1 == self.steps { self.watch } else { Watch::Nothing }
    }

    /// How far any point of a body may travel in the epoch.
    pub fn room(&self, model: &Model, index: usize, body: &Body) -> f64 {
        let speed = top_speed(&model.bodies[index], body.velocity, body.angular_velocity);
        speed * self.seconds()
            + model.acceleration * self.fall()
            + 2.0 * self.skin * model.least_radius
    }

    /// The pose and motion of a surface after `steps` steps.
    pub fn wall(&self, surface: &Surface, steps: u32) -> Wall<f64> {
        surface.at(self.start + f64::from(steps) * self.step.seconds, self.step.seconds)
    }

    /// Bounds how far a wall moves and turns from its pose at the start of the epoch.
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

    /// A joint, with the motor that it has in this epoch.
    pub fn joint<'a>(&self, model: &'a Model, index: usize) -> Cow<'a, Joint> {
        let joint = &model.joints[index];
        match index.checked_sub(model.own_joints()) {
            Some(press) => {
                Cow::Owned(Joint { motor: Some(self.presses[press].clone()), ..joint.clone() })
            }
            None => Cow::Borrowed(joint),
        }
    }

    /// The length of each step of the heat, in an epoch that took so many time steps.
    pub fn heat_step(&self, steps: u32) -> f64 {
        (self.heat_seconds + f64::from(steps) * self.step.seconds) / f64::from(self.heat_steps)
    }

    pub fn seconds(&self) -> f64 {
        f64::from(self.steps) * self.step.seconds
    }

    /// How far a grain falls from rest in the epoch, per unit of gravity.
    pub fn fall(&self) -> f64 {
        0.5 * self.seconds() * (self.seconds() + self.step.seconds)
    }
}
