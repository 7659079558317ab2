//! Checks the motions of a wall.

use crate::Result;
use crate::scene::description::{Motion, Wall};
use crate::scene::parse::document::Document;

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
        let from = from.unwrap_or(0.0);
        let key = format!("{path}.from");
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
