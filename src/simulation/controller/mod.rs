//! Chooses the step, the sweeps and the length of each epoch, and judges how it went.
//!
//! Every choice follows from the statuses alone, never from timing, so that runs repeat exactly.
//! It answers to three errors: overlap, in units of the scene's tolerance; energy that contacts add;
//! and energy that unforeseen blows lose.

mod plan;
mod review;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::effort::Burden;
use super::rebounds::Rebounds;
use super::scales::Scales;
use super::structure::Structure;
use crate::backend::{Statistics, Status};
use crate::model::{Body, Model};
use crate::physics::contact::TUNNELLING;
use crate::scene::Settings;

/// In diameters. A grain that moves further along a hollow wall could end the step beyond it.
const LONGEST_WALL_SPEED: f64 = 0.75;
/// In tolerances. No step is accepted with so much overlap, unless a nip has made it.
const NIPPED: f64 = 2.5;
/// In radians. A step takes the corners of a box to move in straight lines.
const LONGEST_TURN: f64 = 0.1;
/// The same where ReLCP follows the turn.
const LONGEST_REFINED_TURN: f64 = 0.3;
/// In radii.
const LEAST_SKIN: f64 = 0.125;
const LEAST_MARGIN: f64 = 0.01;
/// In tolerances.
const MOST_EXCUSED: f64 = 3.0;
const MOST_BREACHES: f64 = 100.0;

/// What becomes of an epoch.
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
    course: ControllerState,
}

/// What it has learnt so far.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ControllerState {
    next_id: u32,
    step: f64,
    /// Multiplies the sweeps: for a while after a failure, or for good where the step is fixed.
    boost: f64,
    /// A slow mean of the depth. Sweeps that followed a bouncing bed's load would pump its bounce.
    usual_depth: f64,
    epoch_steps: f64,
    skin: f64,
    margin: f64,
    /// The error that the accepted state has already.
    standing_error: f64,
    /// Attempts at this epoch whose error was too large.
    failures: u32,
    /// Whether every solve of the last epoch reached a tolerance well within the overlap's.
    converged: bool,
    /// The position of each joint.
    #[serde(default)]
    joints: Vec<f64>,
    /// Of the tallest pile of boxes.
    #[serde(default)]
    storeys: f64,
    /// What the joints' pull allows, once they have pulled.
    #[serde(default)]
    taut_step: Option<f64>,
    /// How often the sweeps have been doubled, even fixed ones, to keep things from passing through.
    #[serde(default)]
    rescues: i32,
    /// The step that the springs were made for. Another would change the forces of a resumed bed.
    #[serde(default)]
    spring_time: Option<f64>,
    /// The highest speed of a body.
    #[serde(default)]
    body_speed: f64,
    /// The highest speed along a hollow wall of late, in diameters a second.
    #[serde(default)]
    #[serde(rename = "skim")]
    wall_speed: f64,
    /// Above zero while the bed gives energy back, and one or more if that calls for all the effort.
    #[serde(default)]
    ringing: f64,
    /// The most of late.
    #[serde(default)]
    burden: Burden,
    #[serde(default)]
    is_nipping: bool,
    #[serde(default)]
    rebounds: Rebounds,
    /// The epochs for which the shortest step has not helped, and the error that is put up with.
    #[serde(default)]
    futile_epochs: u32,
    #[serde(default)]
    tolerated: f64,
    #[serde(default)]
    brink: Brink,
}

/// Tells a run that creeps up to a moment that no step can pass from one that is only slow.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
struct Brink {
    /// Steps that let something through, less the time gained since, counted in the last of them.
    breaches: f64,
    step: f64,
}

impl Controller {
    pub fn new(model: &Arc<Model>, settings: Settings, statistics: Statistics) -> Self {
        let next_id = (statistics.grains
            + statistics.removed.iter().map(|removed| removed.0).sum::<u64>())
            as u32;
        let scales = Scales::new(model, &settings, statistics);
        let course = ControllerState {
            next_id,
            step: settings.time_step.unwrap_or(scales.natural_step),
            boost: 1.0,
            usual_depth: 1.0,
            epoch_steps: 8.0,
            skin: LEAST_SKIN,
            margin: 4.0 * LEAST_MARGIN,
            standing_error: 0.0,
            failures: 0,
            converged: false,
            joints: model.joints.iter().map(|joint| joint.start).collect(),
            storeys: 0.0,
            taut_step: None,
            rescues: 0,
            spring_time: Some(scales.spring_time),
            body_speed: 0.0,
            wall_speed: 0.0,
            ringing: 0.0,
            burden: Burden::default(),
            is_nipping: false,
            rebounds: Rebounds::default(),
            futile_epochs: 0,
            tolerated: 0.0,
            brink: Brink::default(),
        };
        Self {
            settings,
            model: Arc::clone(model),
            structure: Structure::new(model),
            longest_turn: if model.refines() { LONGEST_REFINED_TURN } else { LONGEST_TURN },
            scales,
            course,
        }
    }

    /// Notes how the bodies stand.
    pub fn size_up(&mut self, status: &Status) {
        self.course.storeys = self.structure.storeys(&status.bodies);
        let speed = |body: &Body| body.velocity.length();
        self.course.body_speed = status.bodies.iter().map(speed).fold(0.0, f64::max);
    }

    pub fn course(&self) -> &ControllerState {
        &self.course
    }

    pub fn with_course(self, course: ControllerState) -> Self {
        let spring_time = course.spring_time.or(self.course.spring_time);
        Self { course: ControllerState { spring_time, ..course }, ..self }
    }

    /// The position of each joint.
    pub fn joints(&self) -> &[f64] {
        &self.course.joints
    }

    pub fn next_id(&self) -> u32 {
        self.course.next_id
    }

    /// Counts grains that have been fed, of which so many are `new`.
    pub fn admit(&mut self, fed: &Statistics, new: u32) {
        self.scales.statistics.merge(fed);
        self.course.next_id += new;
    }

    /// The overlap that may be Hertz's, in a blow too brief for a contact's last load to explain it.
    /// Steps that were cut for it would shrink until they followed every blow.
    pub fn excused_overlap(&self) -> f64 {
        let most = (MOST_EXCUSED * self.settings.overlap).min(0.1 * TUNNELLING);
        if self.course.joints.is_empty() { self.scales.depth_of_blow().min(most) } else { 0.0 }
    }

    pub fn is_stuck(&self) -> bool {
        self.course.brink.breaches > MOST_BREACHES
    }

    pub fn overload(&self) -> f64 {
        self.course.burden.overload
    }

    pub fn scales(&self) -> &Scales {
        &self.scales
    }

    pub fn statistics(&self) -> &Statistics {
        &self.scales.statistics
    }
}
