//! The prescribed motion of walls.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use super::units::{Point, QUANTA_PER_UNIT};
use super::vector::V3;
use super::{Surface, SurfaceShape};

/// One motion of a wall. Outside its window it holds the wall where it has it.
#[derive(Clone, Copy, Debug)]
pub struct Drive {
    pub way: Way,
    pub window: [f64; 2],
}

#[derive(Clone, Copy, Debug)]
pub enum Way {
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

/// A surface as it stands at the start of a step, with its motion through that step.
#[derive(Clone, Copy, Debug)]
pub struct Wall<R> {
    pub shape: SurfaceShape<R>,
    pub anchor: Point,
    /// Whether any of the rest can differ from standing still.
    pub moves: bool,
    pub turn: [R; 4],
    /// Of the anchor.
    pub velocity: V3<R>,
    pub spin: V3<R>,
    /// Its surface runs at the part of this that lies along it.
    pub belt: V3<R>,
}

/// The most that a wall's anchor moves in an epoch, and the most that it turns.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roam {
    pub path: f64,
    pub angle: f64,
}

impl<R: Copy + Default> Wall<R> {
    pub fn still(anchor: Point, shape: SurfaceShape<R>) -> Self {
        let zero = V3::default();
        let turn = [R::default(); 4];
        Self { shape, anchor, moves: false, turn, velocity: zero, spin: zero, belt: zero }
    }
}

impl Drive {
    /// One that ended before the start only sets the wall's pose.
    pub fn runs(&self) -> bool {
        self.window[1] > 0.0
    }

    /// `arm` gives the distance that matters from the axis through a pivot.
    pub fn top_speed(&self, arm: impl Fn(DVec3, DVec3) -> f64) -> f64 {
        match self.way {
            Way::Translate(velocity) | Way::Belt(velocity) => velocity.length(),
            Way::Vibrate { amplitude, frequency } => TAU * frequency * amplitude.length(),
            Way::Rotate { pivot, spin } => spin.length() * arm(pivot, spin.normalize_or_zero()),
        }
    }

    /// The time in which it changes its velocity by as much as that velocity itself.
    pub fn turning_time(&self) -> f64 {
        match self.way {
            _ if !self.runs() => f64::INFINITY,
            Way::Rotate { spin, .. } => spin.length().recip(),
            Way::Vibrate { frequency, .. } => (TAU * frequency).recip(),
            Way::Translate(_) | Way::Belt(_) => f64::INFINITY,
        }
    }
}

/// Where some drives have put a wall, and how it moves there.
pub struct Pose {
    pub shift: DVec3,
    pub turn: DQuat,
    velocity: DVec3,
    spin: DVec3,
    belt: DVec3,
}

impl Pose {
    /// Each drive moves what the earlier ones have made of the wall.
    pub fn of(drives: &[Drive], time: f64, seconds: f64) -> Self {
        let [mut shift, mut velocity, mut spin, mut belt] = [DVec3::ZERO; 4];
        let mut turn = DQuat::IDENTITY;
        for &Drive { way, window: [from, until] } in drives {
            let [now, next] = [time, time + seconds].map(|time| time.clamp(from, until) - from);
            let running = (next - now) / seconds;
            match way {
                Way::Translate(speed) => {
                    (shift, velocity) = (shift + speed * now, velocity + speed * running);
                }
                Way::Vibrate { amplitude, frequency } => {
                    let [now, next] =
                        [now, next].map(|time| amplitude * (TAU * frequency * time).sin());
                    (shift, velocity) = (shift + now, velocity + (next - now) / seconds);
                }
                Way::Belt(speed) => belt += speed * running,
                Way::Rotate { pivot, spin: rate } => {
                    let by = DQuat::from_scaled_axis(rate * now);
                    (shift, turn, belt) = (pivot + by * (shift - pivot), by * turn, by * belt);
                    velocity = by * velocity + (rate * running).cross(shift - pivot);
                    spin = by * spin + rate * running;
                }
            }
        }
        Self { shift, turn, velocity, spin, belt }
    }
}

impl Surface {
    pub fn at(&self, time: f64, seconds: f64) -> Wall<f64> {
        if self.drives.is_empty() {
            return Wall::still(self.anchor, self.shape);
        }
        let Pose { shift, turn, velocity, spin, belt } = Pose::of(&self.drives, time, seconds);
        let quanta = (shift * QUANTA_PER_UNIT).round().as_i64vec3();
        let [velocity, spin, belt] = [velocity, spin, belt].map(|it| V3::from(it.to_array()));
        Wall {
            shape: self.shape,
            anchor: std::array::from_fn(|axis| self.anchor[axis].saturating_add(quanta[axis])),
            moves: true,
            turn: [turn.w, turn.x, turn.y, turn.z],
            velocity,
            spin,
            belt,
        }
    }
}
