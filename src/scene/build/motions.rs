//! Turns the motions that a scene gives a wall into the model's wall motions.

use glam::DVec3;

use crate::model::{MotionKind, Units, WallMotion};
use crate::scene::description::numbers::RPM;
use crate::scene::description::{Motion, Numbers, Vector, Wall};

impl Motion {
    pub fn window(&self) -> (Option<f64>, Option<f64>) {
        let (Self::Translate { from, until, .. }
        | Self::Rotate { from, until, .. }
        | Self::Vibrate { from, until, .. }
        | Self::Belt { from, until, .. }
        | Self::Press { from, until, .. }) = *self;
        (from, until)
    }

    /// Its `ramp` and its `table`.
    pub fn scaling(&self) -> (Option<f64>, Option<&[Numbers<2>]>) {
        match self {
            Self::Translate { ramp, table, .. }
            | Self::Rotate { ramp, table, .. }
            | Self::Vibrate { ramp, table, .. }
            | Self::Belt { ramp, table, .. } => (*ramp, table.as_deref()),
            Self::Press { ramp, .. } => (*ramp, None),
        }
    }

    /// Its table, or the one that its ramp stands for.
    fn factors(&self) -> Option<Vec<Numbers<2>>> {
        let (ramp, table) = self.scaling();
        let from = self.window().0.unwrap_or(0.0);
        table
            .map(Vec::from)
            .or(ramp.map(|ramp| vec![Numbers([from, 0.0]), Numbers([from + ramp, 1.0])]))
    }

    /// The same motion in another window. A ramp keeps its times, and so does a press.
    pub fn within(&self, window: (Option<f64>, Option<f64>)) -> Self {
        let mut motion = self.clone();
        if let Self::Translate { from, until, ramp, table, .. }
        | Self::Rotate { from, until, ramp, table, .. }
        | Self::Vibrate { from, until, ramp, table, .. }
        | Self::Belt { from, until, ramp, table, .. } = &mut motion
        {
            (*from, *until) = window;
            *ramp = None;
            *table = self.factors();
        }
        motion
    }

    /// The part of the motion that lies after `now`.
    pub fn after(&self, now: f64) -> Self {
        let (from, until) = self.window();
        self.within((Some(from.unwrap_or(0.0).max(now)), until.map(|until| until.max(now))))
    }

    pub fn press_direction(&self) -> Option<DVec3> {
        let Self::Press { direction, .. } = self else { return None };
        Some(DVec3::from(direction.0).normalize())
    }

    /// The motion in solver units, for a surface with this anchor. A press is not prescribed.
    pub fn drive(&self, anchor: DVec3, units: Units) -> Option<WallMotion> {
        let scaled = |vector: Vector| DVec3::from(vector.0) / units.metres;
        let way = match *self {
            Self::Translate { velocity, .. } => MotionKind::Translate(scaled(velocity)),
            Self::Rotate { point, axis, speed, rpm, .. } => MotionKind::Rotate {
                pivot: (DVec3::from(point.0) - anchor) / units.metres,
                spin: DVec3::from(axis.0).normalize() * speed.or(rpm.map(|rpm| rpm * RPM))?,
            },
            Self::Vibrate { amplitude, frequency, rpm, phase, .. } => MotionKind::Vibrate {
                amplitude: scaled(amplitude),
                frequency: frequency.or(rpm.map(|rpm| rpm / 60.0))?,
                phase: phase.unwrap_or(0.0),
            },
            Self::Belt { velocity, .. } => MotionKind::Belt(scaled(velocity)),
            Self::Press { .. } => return None,
        };
        let (from, until) = self.window();
        Some(WallMotion {
            way,
            window: [from.unwrap_or(0.0), until.unwrap_or(f64::INFINITY)],
            table: self.factors().into_iter().flatten().map(|row| row.0).collect(),
        })
    }
}

impl Wall {
    /// The direction in which the wall presses, if it does.
    pub fn press_direction(&self) -> Option<DVec3> {
        self.motions.iter().find_map(Motion::press_direction)
    }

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
