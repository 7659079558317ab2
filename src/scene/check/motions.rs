//! Checks the motions of a wall.

use crate::Result;
use crate::scene::description::{Description, Motion, Wall, WallShape};
use crate::scene::parse::document::Document;

impl Document<'_> {
    pub fn check_motions(&self, path: &str, wall: &Wall) -> Result<()> {
        wall.pivot.map_or(Ok(()), |pivot| self.finite(&format!("{path}.pivot"), &pivot.0))?;
        for (index, motion) in wall.motions.iter().enumerate() {
            let path = format!("{path}.motions.{index}");
            let at = |key: &str| format!("{path}.{key}");
            self.check_window(&path, motion.window())?;
            self.check_scaling(&path, motion)?;
            match *motion {
                Motion::Translate { velocity, .. } | Motion::Belt { velocity, .. } => {
                    self.finite(&at("velocity"), &velocity.0)?
                }
                Motion::Rotate { point, axis, speed, rpm, .. } => {
                    let (key, speed) = self.one_of(&path, [("speed", speed), ("rpm", rpm)])?;
                    self.finite(&at("point"), &point.0).and(self.finite(&key, &[speed]))?;
                    self.direction(&at("axis"), axis)?;
                }
                Motion::Vibrate { amplitude, frequency, rpm, phase, .. } => {
                    let (key, rate) =
                        self.one_of(&path, [("frequency", frequency), ("rpm", rpm)])?;
                    self.finite(&at("amplitude"), &amplitude.0).and(self.positive(&key, rate))?;
                    let problem =
                        "is over a whole turn; give it in radians, as 1.5708 for 90 degrees";
                    self.require(phase.is_none_or(|it| it.abs() < 6.3), &at("phase"), problem)?;
                }
                Motion::Press { direction, force, stress, max_speed, .. } => {
                    let (key, load) = self.one_of(&path, [("force", force), ("stress", stress)])?;
                    self.direction(&at("direction"), direction).and(self.positive(&key, load))?;
                    max_speed.map_or(Ok(()), |speed| self.positive(&at("max_speed"), speed))?;
                }
            }
        }
        Ok(())
    }

    /// The path and the value of whichever of two keys is given.
    fn one_of(&self, path: &str, keys: [(&str, Option<f64>); 2]) -> Result<(String, f64)> {
        let at = |key: &str| format!("{path}.{key}");
        match keys {
            [(key, Some(value)), (_, None)] | [(_, None), (key, Some(value))] => {
                Ok((at(key), value))
            }
            [(first, None), (second, None)] => {
                Err(self.error(&at(first), format!("is missing; give that, or `{second}`")))
            }
            [(first, _), (second, _)] => {
                Err(self.error(&at(second), format!("does not go with `{first}`; remove one")))
            }
        }
    }

    fn check_scaling(&self, path: &str, motion: &Motion) -> Result<()> {
        let (ramp, table) = motion.scaling();
        ramp.map_or(Ok(()), |ramp| self.positive(&format!("{path}.ramp"), ramp))?;
        let Some(table) = table else { return Ok(()) };
        let path = format!("{path}.table");
        self.require(
            ramp.is_none(),
            &path,
            "does not go with `ramp`; begin it with a factor of 0",
        )?;
        table.iter().try_for_each(|row| self.finite(&path, &row.0))?;
        let rises = !table.is_empty() && table.is_sorted_by(|a, b| a.0[0] < b.0[0]);
        self.require(rises, &path, "must list one or more [time, factor], with rising times")
    }

    /// Checks a wall that presses, whose motions are the stages of its load.
    pub fn check_press(&self, keys: &Description, index: usize) -> Result<()> {
        let wall = &keys.walls[index];
        let Some(direction) = wall.press_direction() else { return Ok(()) };
        let at = |key: &str| format!("walls.{index}.{key}");
        let namesakes = keys.walls.iter().filter(|other| other.name == wall.name).count();
        let problem = "is shared with another wall or a body, and a press needs one of its own";
        self.require(
            namesakes == 1 && keys.body_named(&wall.name).is_none(),
            &at("name"),
            problem,
        )?;
        self.require(
            wall.until.is_none(),
            &at("until"),
            "does not go with a press; end its motion instead",
        )?;
        let is_plain =
            keys.run.drag.is_none() && keys.fields.is_empty() && keys.run.plane.is_none();
        let problem = "has a press, which does not go with `fields`, `run.drag` or `run.plane`; use a body on a prismatic joint";
        self.require(is_plain, &at("motions"), problem)?;
        let mut free_from = 0.0;
        for (stage, motion) in wall.motions.iter().enumerate() {
            let path = at(&format!("motions.{stage}"));
            let is_aligned =
                motion.press_direction().is_some_and(|it| it.distance(direction) < 1e-9);
            let problem = "does not press in the wall's first `direction`, and a press has no other motion; move another wall";
            self.require(is_aligned, &path, problem)?;
            let (from, until) = motion.window();
            let problem = "must be at or after the `until` of the stage before";
            self.require(from.unwrap_or(0.0) >= free_from, &format!("{path}.from"), problem)?;
            free_from = until.unwrap_or(f64::INFINITY);
        }
        let faces = match wall.shape {
            WallShape::Plane { normal, .. } => direction.dot(normal.0.into()) > 0.0,
            _ => true,
        };
        self.require(
            faces,
            &at("motions.0.direction"),
            "leads away from the grains; give the plane's normal",
        )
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
