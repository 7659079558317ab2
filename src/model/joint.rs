//! Joints, their motors, and the order in which each island of them is factored.

use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;
use std::fmt::Debug;
use std::ops::Range;

use glam::{DQuat, DVec3};

use super::units::{Point, Units};

/// A joint between two bodies, or a body and the world. Lengths and forces are in solver units, and
/// angles in radians.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Joint {
    pub name: String,
    pub kind: JointKind,
    pub ends: [JointEnd; 2],
    /// The position of an end that is fixed to the world.
    pub anchor: Point,
    /// The joint's position (its angle or length) at the start.
    pub start: f64,
    /// The lower and upper limits of the position. A missing limit is infinite.
    pub limits: [f64; 2],
    pub spring: Spring,
    /// A fixed joint is a revolute joint with a motor that stands still. A rod is a span with such
    /// a motor.
    pub motor: Option<Motor>,
    /// Whether the scene itself gave the joint its motor.
    pub is_driven: bool,
    /// The least width of the thinner body, and the outer radius of the larger.
    pub width: f64,
    pub length: f64,
}

/// The type of a joint, which decides what its position measures.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum JointKind {
    Spherical,
    Revolute,
    Prismatic,
    /// The distance between two points.
    Span,
}

/// A joint's frame on one body, in that body's principal axes or else in world axes. Its z is the
/// joint's axis.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct JointEnd {
    pub body: Option<usize>,
    pub arm: DVec3,
    pub turn: DQuat,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Spring {
    pub stiffness: f64,
    pub damping: f64,
    pub rest: f64,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Motor {
    pub course: Trajectory,
    /// The start and end times. Outside them, the motor holds its target still.
    pub window: [f64; 2],
    /// The greatest force or torque. It is infinite for a motor that cannot stall.
    pub strength: f64,
}

/// A motor's target position over time, relative to the joint's starting position.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Trajectory {
    Speed(f64),
    Sine {
        amplitude: f64,
        frequency: f64,
        phase: f64,
    },
    /// Pairs of time and position, starting at (0, 0). Each repeat continues from the end of the
    /// last.
    Table {
        points: Vec<[f64; 2]>,
        repeats: bool,
    },
}

impl JointKind {
    pub fn is_angular(self) -> bool {
        matches!(self, Self::Spherical | Self::Revolute)
    }

    /// The factors to SI for the joint's position, and for the force or torque along it.
    pub fn units(self, units: Units) -> [f64; 2] {
        if self.is_angular() {
            [1.0, units.joules()]
        } else {
            [units.metres, units.kilograms * units.metres]
        }
    }
}

impl Motor {
    pub const STILL: Self =
        Self { course: Trajectory::Speed(0.0), window: [0.0; 2], strength: f64::INFINITY };

    pub fn position(&self, time: f64) -> f64 {
        let time = time.clamp(self.window[0], self.window[1]) - self.window[0];
        match self.course {
            Trajectory::Speed(speed) => speed * time,
            Trajectory::Sine { amplitude, frequency, phase } => {
                amplitude * ((TAU * frequency * time + phase).sin() - phase.sin())
            }
            Trajectory::Table { ref points, repeats } => {
                let [period, gain] = points[points.len() - 1];
                let rounds = if repeats { (time / period).floor() } else { 0.0 };
                let time = (time - rounds * period).clamp(0.0, period);
                let next = points.partition_point(|it| it[0] < time).max(1);
                let [early, from] = points[next - 1];
                let [late, to] = points[next];
                rounds * gain + from + (to - from) * (time - early) / (late - early)
            }
        }
    }

    /// The highest speed of the target, in units of the joint's position per second.
    pub fn top_speed(&self) -> f64 {
        match self.course {
            Trajectory::Speed(speed) => speed.abs(),
            Trajectory::Sine { amplitude, frequency, .. } => TAU * frequency * amplitude.abs(),
            Trajectory::Table { ref points, .. } => {
                let slope = |it: &[[f64; 2]]| ((it[1][1] - it[0][1]) / (it[1][0] - it[0][0])).abs();
                points.windows(2).map(slope).fold(0.0, f64::max)
            }
        }
    }

    /// The motor's time scale: the time in which the velocities that it drives change by their own
    /// magnitude.
    pub fn turning_time(&self, kind: JointKind) -> f64 {
        let cycling = match self.course {
            Trajectory::Speed(_) => 0.0,
            Trajectory::Sine { frequency, .. } => TAU * frequency,
            Trajectory::Table { ref points, .. } => TAU / points[points.len() - 1][0],
        };
        cycling.max(if kind.is_angular() { self.top_speed() } else { 0.0 }).recip()
    }

    /// The fraction of its lag that a motor of limited strength makes up per second. A higher rate
    /// would overshoot. A motor that is given a speed makes up no lag.
    pub fn catch_up(&self) -> f64 {
        match self.course {
            Trajectory::Speed(_) => 0.0,
            Trajectory::Sine { frequency, .. } => 2.0 * TAU * frequency,
            Trajectory::Table { ref points, .. } => 20.0 / points[points.len() - 1][0],
        }
    }
}

/// A motor's target position at the start of a step, and the target's speed during the step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Aim {
    pub position: f64,
    pub speed: f64,
}

impl Joint {
    pub fn aim(&self, time: f64, seconds: f64) -> Aim {
        let Some(motor) = &self.motor else { return Aim::default() };
        let now = motor.position(time);
        Aim { position: self.start + now, speed: (motor.position(time + seconds) - now) / seconds }
    }

    pub fn cannot_stall(&self) -> bool {
        self.is_driven && self.motor.as_ref().is_some_and(|motor| motor.strength.is_infinite())
    }
}

/// The sparsity pattern of the joint solver. An island is a set of joints connected through bodies.
/// Its matrix has a block for each pair of joints, and this lists the non-zero blocks of the
/// Cholesky factor, column by column.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Islands {
    pub all: Vec<Island>,
    pub columns: Vec<FactorColumn>,
    pub blocks: Vec<Entry>,
    /// Pairs of blocks from an earlier column, whose product is subtracted from a later block.
    pub terms: Vec<[usize; 2]>,
    /// How many fewer bodies there are if those that joints hold together count as one.
    pub links: usize,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Island {
    pub columns: Range<usize>,
    /// Whether the island has a closed loop, in which some rows may be redundant.
    pub is_redundant: bool,
}

/// One block column of the Cholesky factor, which belongs to one joint.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct FactorColumn {
    pub joint: usize,
    pub island: usize,
    /// The column's range in `Islands::blocks`. The diagonal block comes first.
    pub blocks: Range<usize>,
}

/// One non-zero block of the Cholesky factor.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Entry {
    /// The block's row, numbered as the columns are.
    pub row: usize,
    pub terms: Range<usize>,
}
