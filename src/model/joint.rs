//! Joints, their motors, and the order in which each island of them is factored.

use std::f64::consts::TAU;
use std::fmt::Debug;
use std::ops::Range;

use glam::{DQuat, DVec3};

use super::units::{Point, Units};

/// Lengths and forces are in solver units, and angles in radians.
#[derive(Clone, Debug)]
pub struct Joint {
    pub name: String,
    pub kind: JointKind,
    pub ends: [JointEnd; 2],
    /// Where an end on the world lies.
    pub anchor: Point,
    /// Its position at the start.
    pub start: f64,
    /// Infinite, where there is none.
    pub limits: [f64; 2],
    pub spring: Spring,
    /// A fixed joint is a revolute one with a motor that stands still, and a rod likewise a span.
    pub motor: Option<Motor>,
    /// Whether the scene gave it that motor.
    pub is_driven: bool,
    /// The least width of the thinner body, and the outer radius of the larger.
    pub width: f64,
    pub length: f64,
}

/// What a joint's position measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JointKind {
    Spherical,
    Revolute,
    Prismatic,
    /// The distance between two points.
    Span,
}

/// A frame whose z is the joint's axis, in the principal axes of a body or else in the world's.
#[derive(Clone, Copy, Debug)]
pub struct JointEnd {
    pub body: Option<usize>,
    pub arm: DVec3,
    pub turn: DQuat,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Spring {
    pub stiffness: f64,
    pub damping: f64,
    pub rest: f64,
}

#[derive(Clone, Debug)]
pub struct Motor {
    pub course: Trajectory,
    /// Outside it, the motor holds the joint where it has it.
    pub window: [f64; 2],
    /// The greatest force or torque; infinite, if nothing can stall it.
    pub strength: f64,
}

/// Where a motor wants its joint, from where that started.
#[derive(Clone, Debug)]
pub enum Trajectory {
    Speed(f64),
    Sine {
        amplitude: f64,
        frequency: f64,
        phase: f64,
    },
    /// Times and positions, from zero and zero. Each repeat goes on from the end of the last.
    Table {
        points: Vec<[f64; 2]>,
        repeats: bool,
    },
}

impl JointKind {
    pub fn is_angular(self) -> bool {
        matches!(self, Self::Spherical | Self::Revolute)
    }

    /// Those of its position and of the force or the torque along that, in SI.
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

    /// In units of the joint's position.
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

    /// The time in which it changes the velocities that it drives by their own size.
    pub fn turning_time(&self, kind: JointKind) -> f64 {
        let cycling = match self.course {
            Trajectory::Speed(_) => 0.0,
            Trajectory::Sine { frequency, .. } => TAU * frequency,
            Trajectory::Table { ref points, .. } => TAU / points[points.len() - 1][0],
        };
        cycling.max(if kind.is_angular() { self.top_speed() } else { 0.0 }).recip()
    }

    /// The fraction of its lag that a motor of limited strength makes up in a second. Faster, it
    /// would overshoot; and one that is given a speed makes up none.
    pub fn catch_up(&self) -> f64 {
        match self.course {
            Trajectory::Speed(_) => 0.0,
            Trajectory::Sine { frequency, .. } => 2.0 * TAU * frequency,
            Trajectory::Table { ref points, .. } => 20.0 / points[points.len() - 1][0],
        }
    }
}

/// Where a motor wants its joint as a step starts, and how fast that moves in the step.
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

/// An island is a set of joints that bodies connect. Its matrix has a block for each two joints,
/// and this lists those of its Cholesky factor that are not zero, column by column.
#[derive(Clone, Debug, Default)]
pub struct Islands {
    pub all: Vec<Island>,
    pub columns: Vec<FactorColumn>,
    pub blocks: Vec<Entry>,
    /// Two blocks of an earlier column, whose product is taken from a later block.
    pub terms: Vec<[usize; 2]>,
    /// How many fewer bodies there are, if those that joints hold together count as one.
    pub links: usize,
}

#[derive(Clone, Debug)]
pub struct Island {
    pub columns: Range<usize>,
    /// Whether it has a loop, in which some rows may follow from the others.
    pub is_redundant: bool,
}

#[derive(Clone, Debug)]
pub struct FactorColumn {
    pub joint: usize,
    pub island: usize,
    /// That on the diagonal comes first.
    pub blocks: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// The column whose joint has its rows.
    pub row: usize,
    pub terms: Range<usize>,
}
