//! The prescribed motion of walls.

use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;
use std::fmt::Debug;

use glam::{DQuat, DVec3};

/// One prescribed motion of a wall.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct WallMotion {
    pub way: MotionKind,
    /// The start and end times. Outside them, this motion does not move the wall.
    pub window: [f64; 2],
    /// Times, each with a factor on the speed or the amplitude. The first and the last factor hold beyond
    /// them. Without any, the factor is one.
    pub table: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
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
        phase: f64,
    },
    Belt(DVec3),
}

impl WallMotion {
    /// Whether the motion acts during the run. One that ended before the start only sets the pose.
    pub fn runs(&self) -> bool {
        self.window[1] > 0.0
    }

    fn top_factor(&self) -> f64 {
        self.table.iter().map(|row| row[1].abs()).reduce(f64::max).unwrap_or(1.0)
    }

    pub fn factor(&self, time: f64) -> f64 {
        let next = self.table.partition_point(|row| row[0] <= time);
        match (self.table[..next].last(), self.table.get(next)) {
            (Some(&[early, from]), Some(&[late, to])) => {
                from + (to - from) * (time - early) / (late - early)
            }
            (Some(only), None) | (None, Some(only)) => only[1],
            (None, None) => 1.0,
        }
    }

    /// How long the motion would have taken at its full speed to come as far as it has by `time`.
    pub fn progress(&self, time: f64) -> f64 {
        let [from, until] = self.window;
        let end = time.clamp(from, until);
        let rows = self.table.iter().map(|row| row[0]).filter(|&row| from < row && row < end);
        let span = |(total, start): (f64, f64), end: f64| {
            (total + 0.5 * (self.factor(start) + self.factor(end)) * (end - start), end)
        };
        rows.chain([end]).fold((0.0, from), span).0
    }

    /// A vibration's angle at `time`, and the factor on its amplitude.
    pub fn swing(&self, time: f64) -> [f64; 2] {
        let MotionKind::Vibrate { frequency, phase, .. } = self.way else { return [0.0; 2] };
        let time = time.clamp(self.window[0], self.window[1]);
        [TAU * frequency * (time - self.window[0]) + phase, self.factor(time)]
    }

    /// The highest speed of the wall's surface. For a rotation, `arm(pivot, axis)` gives the radius
    /// at which to take it.
    pub fn top_speed(&self, arm: impl Fn(DVec3, DVec3) -> f64) -> f64 {
        self.top_factor()
            * match self.way {
                MotionKind::Translate(velocity) | MotionKind::Belt(velocity) => velocity.length(),
                MotionKind::Vibrate { amplitude, frequency, .. } => {
                    TAU * frequency * amplitude.length()
                }
                MotionKind::Rotate { pivot, spin } => {
                    spin.length() * arm(pivot, spin.normalize_or_zero())
                }
            }
    }

    /// The motion's time scale: the time in which its velocity changes by its own magnitude.
    pub fn turning_time(&self) -> f64 {
        match self.way {
            _ if !self.runs() => f64::INFINITY,
            MotionKind::Rotate { spin, .. } => (spin.length() * self.top_factor()).recip(),
            MotionKind::Vibrate { frequency, .. } => (TAU * frequency).recip(),
            MotionKind::Translate(_) | MotionKind::Belt(_) => f64::INFINITY,
        }
    }
}

/// The displacement and the velocities of a wall under its prescribed motions.
pub struct Pose {
    pub shift: DVec3,
    pub turn: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
    pub belt: DVec3,
}

impl Pose {
    /// The pose at `time`, and the velocities over a step of `seconds`. The motions are composed in
    /// order, each acting on the result of the earlier ones.
    pub fn of(drives: &[WallMotion], time: f64, seconds: f64) -> Self {
        let [mut shift, mut velocity, mut spin, mut belt] = [DVec3::ZERO; 4];
        let mut turn = DQuat::IDENTITY;
        for drive in drives {
            let [now, next] = [time, time + seconds].map(|time| drive.progress(time));
            let running = (next - now) / seconds;
            match drive.way {
                MotionKind::Translate(speed) => {
                    shift += speed * now;
                    velocity += speed * running;
                }
                MotionKind::Vibrate { amplitude, .. } => {
                    let swings = [time, time + seconds].map(|time| drive.swing(time));
                    let [now, next] =
                        swings.map(|[angle, factor]| amplitude * (factor * angle.sin()));
                    shift += now;
                    velocity += (next - now) / seconds;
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
