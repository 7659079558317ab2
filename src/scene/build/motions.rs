//! Turns the motions that a scene gives a wall into the model's wall motions.

use glam::DVec3;

use crate::model::{MotionKind, Units, WallMotion};
use crate::scene::description::{Motion, Vector, Wall};

impl Motion {
    pub fn window(&self) -> (Option<f64>, Option<f64>) {
        let (Self::Translate { from, until, .. }
        | Self::Rotate { from, until, .. }
        | Self::Vibrate { from, until, .. }
        | Self::Belt { from, until, .. }) = *self;
        (from, until)
    }

    /// The part of the motion that lies after `now`.
    pub fn after(mut self, now: f64) -> Self {
        let (Self::Translate { from, until, .. }
        | Self::Rotate { from, until, .. }
        | Self::Vibrate { from, until, .. }
        | Self::Belt { from, until, .. }) = &mut self;
        *from = Some(from.unwrap_or(0.0).max(now));
        *until = until.map(|until| until.max(now));
        self
    }

    /// The motion in solver units, for a surface with this anchor.
    pub fn drive(&self, anchor: DVec3, units: Units) -> WallMotion {
        let scaled = |vector: Vector| DVec3::from(vector.0) / units.metres;
        let way = match *self {
            Self::Translate { velocity, .. } => MotionKind::Translate(scaled(velocity)),
            Self::Rotate { point, axis, speed, .. } => MotionKind::Rotate {
                pivot: (DVec3::from(point.0) - anchor) / units.metres,
                spin: DVec3::from(axis.0).normalize() * speed,
            },
            Self::Vibrate { amplitude, frequency, .. } => {
                MotionKind::Vibrate { amplitude: scaled(amplitude), frequency }
            }
            Self::Belt { velocity, .. } => MotionKind::Belt(scaled(velocity)),
        };
        let (from, until) = self.window();
        WallMotion { way, window: [from.unwrap_or(0.0), until.unwrap_or(f64::INFINITY)] }
    }
}

impl Wall {
    /// The point that the wall's torque is taken about: its `pivot`, or else the point it rotates
    /// about.
    pub fn pivot(&self) -> Option<Vector> {
        let point = |motion: &Motion| match *motion {
            Motion::Rotate { point, from, .. } if from.is_none_or(|it| it >= 0.0) => Some(point),
            _ => None,
        };
        self.pivot.or_else(|| self.motions.iter().find_map(point))
    }
}
