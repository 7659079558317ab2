//! The adaptive controller: chooses the time step, sweeps and length of each epoch, and accepts or
//! rejects the result.
//!
//! Every choice depends on the back end's statuses alone, never on wall-clock time, so that runs
//! repeat exactly. The controller responds to three errors: overlap, in units of the scene's
//! tolerance; energy added by contacts; and energy lost in unpredicted impacts.

mod plan;
mod review;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::effort::SupportedMass;
use super::rebounds::Rebounds;
use super::scales::Scales;
use super::structure::Structure;
use crate::backend::{Heat, Statistics, Status};
use crate::model::{Body, Model};
use crate::physics::contact::TUNNELLING;
use crate::scene::Settings;

/// The furthest a grain may move along a hollow wall in one step, in diameters. Any further, it
/// could end the step on the other side.
const LONGEST_WALL_TRAVEL: f64 = 0.75;
/// An overlap of this many tolerances marks a nip, since no other step with so much is accepted.
const NIPPED: f64 = 2.5;
/// The largest rotation per step, in radians. A step assumes that box corners move in straight
/// lines.
const LONGEST_TURN: f64 = 0.1;
/// The largest rotation per step under ReLCP, which follows the rotation.
const LONGEST_REFINED_TURN: f64 = 0.3;
/// The smallest broadphase skin, in radii.
const LEAST_SKIN: f64 = 0.125;
/// The smallest speculative margin of a step, in radii.
const LEAST_MARGIN: f64 = 0.01;
/// The cap on [`Controller::excused_overlap`], in tolerances.
const MOST_EXCUSED: f64 = 3.0;
/// The run is stuck once `StallDetector::tunnellings` exceeds this.
const MOST_TUNNELLINGS: f64 = 100.0;

/// The springs are sized anew once they suit a time step this much shorter.
const STIFFENING: f64 = 0.7;

/// Whether an attempt at an epoch is kept or repeated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Accept,
    Redo,
}

#[derive(Clone, Debug)]
pub struct Controller {
    settings: Settings,
    model: Arc<Model>,
    scales: Scales,
    structure: Structure,
    longest_turn: f64,
    state: ControllerState,
}

/// What the controller has learnt so far. Checkpoints store it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ControllerState {
    next_id: u32,
    step: f64,
    /// A multiplier on the sweeps. It decays after a failure, but persists if the time step is
    /// fixed.
    boost: f64,
    /// A slow running mean of the bed's depth. Sweeps that tracked the load of a bouncing bed would
    /// amplify the bounce.
    usual_depth: f64,
    epoch_steps: f64,
    skin: f64,
    /// The widest skin that keeps the listed pairs within their budget, in radii.
    #[serde(default)]
    affordable_skin: f64,
    margin: f64,
    /// The overlap error left in the last accepted state, in tolerances.
    standing_error: f64,
    /// The number of attempts at this epoch whose error was too large.
    failures: u32,
    /// Whether every solve of the last epoch met a `solver.tolerance` well below the overlap
    /// tolerance.
    converged: bool,
    /// The position of each joint.
    #[serde(default)]
    joints: Vec<f64>,
    /// Where each press was when its last stage ended.
    #[serde(default)]
    held: Vec<f64>,
    /// The highest load that a contact of a Hertzian bed brought from a checkpoint.
    #[serde(default)]
    preload: f64,
    /// The height of the tallest stack of boxes, in box widths.
    #[serde(default)]
    storeys: f64,
    /// The longest time step that the tension in the joints allows, once it has been measured.
    #[serde(default)]
    taut_step: Option<f64>,
    /// How many times the sweeps, even fixed ones, have been doubled to prevent tunnelling.
    #[serde(default)]
    rescues: i32,
    /// The time step that the default springs were sized for. Changing it would change the forces
    /// in a resumed bed.
    #[serde(default)]
    spring_time: Option<f64>,
    /// The highest speed of a body.
    #[serde(default)]
    body_speed: f64,
    /// The highest recent speed along a hollow wall, in diameters a second.
    #[serde(default)]
    #[serde(rename = "skim")]
    wall_speed: f64,
    /// How much the bed vibrates: above zero while contacts return energy, and one or more when
    /// that calls for the full number of sweeps.
    #[serde(default)]
    ringing: f64,
    /// The highest recent supported mass ratios.
    #[serde(default)]
    burden: SupportedMass,
    #[serde(default)]
    is_nipping: bool,
    #[serde(default)]
    rebounds: Rebounds,
    /// The number of epochs in a row in which even the shortest step left too much error.
    #[serde(default)]
    futile_epochs: u32,
    /// The error, in tolerances, that is accepted because the shortest step could not reduce it.
    #[serde(default)]
    tolerated: f64,
    #[serde(default)]
    brink: StallDetector,
    /// Whether an edit has left overlaps, which the next epoch is to ease out.
    #[serde(default)]
    inherits: bool,
}

/// Tells a run that is stuck at a moment when every step tunnels from one that is only slow.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
struct StallDetector {
    /// The number of attempts that tunnelled, less the time gained since, in units of `step`.
    #[serde(rename = "breaches")]
    tunnellings: f64,
    /// The time step of the latest attempt that tunnelled.
    step: f64,
}

impl Controller {
    pub fn new(model: &Arc<Model>, settings: Settings, statistics: Statistics) -> Self {
        let next_id = (statistics.grains
            + statistics.removed.iter().map(|removed| removed.0).sum::<u64>())
            as u32;
        let scales = Scales::new(model, &settings, statistics);
        let state = ControllerState {
            next_id,
            step: settings.time_step.unwrap_or(scales.natural_step),
            boost: 1.0,
            usual_depth: 1.0,
            epoch_steps: 8.0,
            skin: LEAST_SKIN,
            affordable_skin: LEAST_SKIN,
            margin: 4.0 * LEAST_MARGIN,
            standing_error: 0.0,
            failures: 0,
            converged: false,
            joints: model.joints.iter().map(|joint| joint.start).collect(),
            held: vec![0.0; model.presses.len()],
            preload: 0.0,
            storeys: 0.0,
            taut_step: None,
            rescues: 0,
            spring_time: Some(scales.spring_time),
            body_speed: 0.0,
            wall_speed: 0.0,
            ringing: 0.0,
            burden: SupportedMass::default(),
            is_nipping: false,
            rebounds: Rebounds::default(),
            futile_epochs: 0,
            tolerated: 0.0,
            brink: StallDetector::default(),
            inherits: false,
        };
        Self {
            settings,
            model: Arc::clone(model),
            structure: Structure::new(model),
            longest_turn: if model.refines() { LONGEST_REFINED_TURN } else { LONGEST_TURN },
            scales,
            state,
        }
    }

    /// Records the height of the tallest stack of boxes, and the highest speed of a body.
    pub fn measure_bodies(&mut self, status: &Status) {
        self.state.storeys = self.structure.storeys(&status.bodies);
        let speed = |body: &Body| body.velocity.length();
        self.state.body_speed = status.bodies.iter().map(speed).fold(0.0, f64::max);
    }

    pub fn state(&self) -> &ControllerState {
        &self.state
    }

    pub fn with_state(self, state: ControllerState) -> Self {
        let spring_time = state.spring_time.or(self.state.spring_time);
        Self { state: ControllerState { spring_time, ..state }, ..self }
    }

    /// The position of each joint.
    pub fn joints(&self) -> &[f64] {
        &self.state.joints
    }

    pub fn next_id(&self) -> u32 {
        self.state.next_id
    }

    /// Adds fed grains to the statistics. `new` counts those that need an id, not being recycled.
    pub fn admit(&mut self, fed: &Statistics, new: u32) {
        self.scales.statistics.merge(fed);
        self.state.next_id += new;
    }

    /// Takes grains that an edit has removed or changed out of the statistics.
    pub fn dismiss(&mut self, gone: &Statistics) {
        let statistics = &mut self.scales.statistics;
        statistics.grains -= gone.grains;
        statistics.mass = if statistics.grains == 0 { 0.0 } else { statistics.mass - gone.mass };
        statistics.heat.capacity -= gone.heat.capacity;
        statistics.heat.stored -= gone.heat.stored;
        statistics.kinetic_energy = (statistics.kinetic_energy - gone.kinetic_energy).max(0.0);
        statistics.speed_over_radius_squares =
            (statistics.speed_over_radius_squares - gone.speed_over_radius_squares).max(0.0);
    }

    pub fn preload(&self) -> f64 {
        self.state.preload
    }

    pub fn with_preload(self, preload: f64) -> Self {
        Self { state: ControllerState { preload, ..self.state }, ..self }
    }

    pub fn set_heat(&mut self, heat: Heat) {
        self.scales.statistics.heat = heat;
    }

    pub fn set_inherits(&mut self, inherits: bool) {
        self.state.inherits = inherits;
    }

    /// The controller of a steered model. If gravity has grown or the grains are smaller, the
    /// default springs stiffen to suit, in steps large enough to be worth the jolt.
    pub fn steered(&self, model: &Arc<Model>, settings: Settings) -> Self {
        let fresh = Self::new(model, settings, self.statistics().clone());
        let before = self.state.spring_time.unwrap_or(self.scales.spring_time);
        let is_news =
            model.gravity != self.model.gravity || model.least_radius < self.model.least_radius;
        let stiffens = is_news && fresh.scales.spring_time < STIFFENING * before;
        let spring_time = Some(if stiffens { fresh.scales.spring_time } else { before });
        fresh.with_state(ControllerState { spring_time, ..self.state.clone() })
    }

    /// The overlap that may be true Hertzian compression, in an impact too brief for the contact's
    /// last load to explain it. Counting it as error would shrink the step until it resolved every
    /// impact.
    pub fn excused_overlap(&self) -> f64 {
        let most = (MOST_EXCUSED * self.settings.overlap).min(0.1 * TUNNELLING);
        if self.state.joints.is_empty() { self.scales.impact_overlap().min(most) } else { 0.0 }
    }

    pub fn is_stuck(&self) -> bool {
        self.state.brink.tunnellings > MOST_TUNNELLINGS
    }

    pub fn overload(&self) -> f64 {
        self.state.burden.overload
    }

    pub fn scales(&self) -> &Scales {
        &self.scales
    }

    pub fn statistics(&self) -> &Statistics {
        &self.scales.statistics
    }
}
