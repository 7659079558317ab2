//! The prescribed motion of walls.

use std::f64::consts::TAU;
use std::fmt::Debug;

use glam::{DQuat, DVec3};

/// One motion of a wall. Outside its window it holds the wall where it has it.
#[derive(Clone, Copy, Debug)]
pub struct WallMotion {
    pub way: MotionKind,
    pub window: [f64; 2],
}

#[derive(Clone, Copy, Debug)]
pub enum MotionKind {
    Translate(DVec3),
    /// `pivot` is measured from the wall's anchor at the start.
    Rotate {
        pivot: DVec3,
        spin: DVec3,
    },
    Vibrate {
        amplitude: DVec3,
        frequency: f64,
    },
    Belt(DVec3),
}

impl WallMotion {
    /// One that ended before the start only sets the wall's pose.
    pub fn runs(&self) -> bool {
        self.window[1] > 0.0
    }

    /// `arm` gives the distance that matters from the axis through a pivot.
    pub fn top_speed(&self, arm: impl Fn(DVec3, DVec3) -> f64) -> f64 {
        match self.way {
            MotionKind::Translate(velocity) | MotionKind::Belt(velocity) => velocity.length(),
            MotionKind::Vibrate { amplitude, frequency } => TAU * frequency * amplitude.length(),
            MotionKind::Rotate { pivot, spin } => {
                spin.length() * arm(pivot, spin.normalize_or_zero())
            }
        }
    }

    /// The time in which it changes its velocity by as much as that velocity itself.
    pub fn turning_time(&self) -> f64 {
        match self.way {
            _ if !self.runs() => f64::INFINITY,
            MotionKind::Rotate { spin, .. } => spin.length().recip(),
            MotionKind::Vibrate { frequency, .. } => (TAU * frequency).recip(),
            MotionKind::Translate(_) | MotionKind::Belt(_) => f64::INFINITY,
        }
    }
}

/// Where some drives have put a wall, and how it moves there.
pub struct Pose {
    pub shift: DVec3,
    pub turn: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
    pub belt: DVec3,
}

impl Pose {
    /// Each drive moves what the earlier ones have made of the wall.
    pub fn of(drives: &[WallMotion], time: f64, seconds: f64) -> Self {
        let [mut shift, mut velocity, mut spin, mut belt] = [DVec3::ZERO; 4];
        let mut turn = DQuat::IDENTITY;
        for &WallMotion { way, window: [from, until] } in drives {
            let [now, next] = [time, time + seconds].map(|time| time.clamp(from, until) - from);
            let running = (next - now) / seconds;
            match way {
                MotionKind::Translate(speed) => {
                    shift = shift + speed * now;
                    velocity = velocity + speed * running;
                }
                MotionKind::Vibrate { amplitude, frequency } => {
                    let [now, next] =
                        [now, next].map(|time| amplitude * (TAU * frequency * time).sin());
                    shift = shift + now;
                    velocity = velocity + (next - now) / seconds;
                }
                MotionKind::Belt(speed) => belt += speed * running,
                MotionKind::Rotate { pivot, spin: rate } => {
                    let by = DQuat::from_scaled_axis(rate * now);
                    shift = pivot + by * (shift - pivot);
                    turn = by * turn;
                    belt = by * belt;
                    velocity = by * velocity + (rate * running).cross(shift - pivot);
                    spin = by * spin + rate * running;
                }
            }
        }
        Self { shift, turn, velocity, spin, belt }
    }
}
