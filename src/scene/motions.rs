//! Checks the motions of a wall, and turns them into drives.

use glam::DVec3;

use super::description::{Motion, Vector, Wall};
use super::document::Document;
use crate::Result;
use crate::model::{Drive, Units, Way};

impl Motion {
    pub fn window(&self) -> (Option<f64>, Option<f64>) {
        let (Self::Translate { from, until, .. }
        | Self::Rotate { from, until, .. }
        | Self::Vibrate { from, until, .. }
        | Self::Belt { from, until, .. }) = *self;
        (from, until)
    }

    /// For a surface with this anchor.
    pub fn drive(&self, anchor: DVec3, units: Units) -> Drive {
        let scaled = |vector: Vector| DVec3::from(vector.0) / units.metres;
        let way = match *self {
            Self::Translate { velocity, .. } => Way::Translate(scaled(velocity)),
            Self::Rotate { point, axis, speed, .. } => Way::Rotate {
                pivot: (DVec3::from(point.0) - anchor) / units.metres,
                spin: DVec3::from(axis.0).normalize() * speed,
            },
            Self::Vibrate { amplitude, frequency, .. } => {
                Way::Vibrate { amplitude: scaled(amplitude), frequency }
            }
            Self::Belt { velocity, .. } => Way::Belt(scaled(velocity)),
        };
        let (from, until) = self.window();
        Drive { way, window: [from.unwrap_or(0.0), until.unwrap_or(f64::INFINITY)] }
    }
}

impl Wall {
    /// The point that its torque is taken about, if it says or turns about one.
    pub fn pivot(&self) -> Option<Vector> {
        let point = |motion: &Motion| match *motion {
            Motion::Rotate { point, from, .. } if from.is_none_or(|it| it >= 0.0) => Some(point),
            _ => None,
        };
        self.pivot.or_else(|| self.motions.iter().find_map(point))
    }
}

impl Document<'_> {
    pub fn check_motions(&self, path: &str, wall: &Wall) -> Result<()> {
        wall.pivot.map_or(Ok(()), |pivot| self.finite(&format!("{path}.pivot"), &pivot.0))?;
        for (index, motion) in wall.motions.iter().enumerate() {
            let path = format!("{path}.motions.{index}");
            let at = |key: &str| format!("{path}.{key}");
            self.check_window(&path, motion.window())?;
            match *motion {
                Motion::Translate { velocity, .. } | Motion::Belt { velocity, .. } => {
                    self.finite(&at("velocity"), &velocity.0)?
                }
                Motion::Rotate { point, axis, speed, .. } => {
                    self.finite(&at("point"), &point.0).and(self.finite(&at("speed"), &[speed]))?;
                    self.direction(&at("axis"), axis)?;
                }
                Motion::Vibrate { amplitude, frequency, .. } => {
                    self.finite(&at("amplitude"), &amplitude.0)?;
                    self.positive(&at("frequency"), frequency)?;
                }
            }
        }
        Ok(())
    }

    pub fn check_window(
        &self,
        path: &str,
        (from, until): (Option<f64>, Option<f64>),
    ) -> Result<()> {
        let (from, key) = (from.unwrap_or(0.0), format!("{path}.from"));
        self.finite(&key, &[from]).and(self.require(
            from >= 0.0,
            &key,
            "must be a time of 0 or more",
        ))?;
        self.require(
            until.is_none_or(|until| until >= from),
            &format!("{path}.until"),
            "must not come before `from`, or 0",
        )
    }
}
