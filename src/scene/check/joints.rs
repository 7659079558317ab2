//! Checks the `[[joints]]` tables.

use crate::scene::build::joints::{MOST_JOINTS, WORLD};
use crate::scene::description::{self, Description, JointType, Numbers};
use crate::scene::parse::document::Document;
use crate::scene::parse::spelling::suggestion;
use crate::{Error, Result};

impl Document<'_> {
    pub fn check_joints(&self, keys: &Description) -> Result<()> {
        self.at_most("joints", keys.joints.len(), MOST_JOINTS)?;
        if let Some(index) = keys.body_named(WORLD).filter(|_| !keys.joints.is_empty()) {
            return Err(self.error(
                &format!("bodies.{index}.name"),
                "is what joints call the ground; choose another",
            ));
        }
        for (index, joint) in keys.joints.iter().enumerate() {
            let path = format!("joints.{index}");
            let name = keys.joint_name(index);
            self.name(&format!("{path}.name"), &name)?;
            let is_taken = keys.walls.iter().any(|wall| wall.name == name)
                || (0..index).any(|at| keys.joint_name(at) == name);
            self.require(
                !is_taken,
                &format!("{path}.name"),
                "is taken by a wall or an earlier joint; choose another",
            )?;
            let checked =
                self.check_ends(keys, &path, joint).and_then(|()| self.check_joint(&path, joint));
            // Every message begins with a path in backticks.
            let named = |error: Error| {
                error.to_string().replacen(
                    &format!(": `{path}"),
                    &format!(": in the joint `{name}`, `{path}"),
                    1,
                )
            };
            checked.map_err(|error| Error::input(named(error)))?;
        }
        Ok(())
    }

    fn check_ends(&self, keys: &Description, path: &str, joint: &description::Joint) -> Result<()> {
        let path = format!("{path}.bodies");
        let names = &joint.bodies;
        self.require(names.len() == 2, &path, "must name two bodies, or one and \"world\"")?;
        let known: Vec<_> =
            keys.bodies.iter().map(|body| body.name.as_str()).chain([WORLD]).collect();
        if let Some(side) = names.iter().position(|name| !known.contains(&name.as_str())) {
            let problem = format!(
                "names the unknown body `{}`; {}",
                names[side],
                suggestion(&names[side], &known)
            );
            return Err(self.error(&format!("{path}.{side}"), problem));
        }
        self.require(
            names[0] != names[1],
            &path,
            format!("joins `{}` to itself; name two different bodies", names[0]),
        )
    }

    fn check_joint(&self, path: &str, joint: &description::Joint) -> Result<()> {
        let at = |key: &str| format!("{path}.{key}");
        let given = [
            ("point", joint.point.is_some()),
            ("points", joint.points.is_some()),
            ("axis", joint.axis.is_some()),
            ("length", joint.length.is_some()),
            ("limits", joint.limits.is_some()),
            ("stiffness", joint.stiffness.is_some()),
            ("damping", joint.damping.is_some()),
            ("rest", joint.rest.is_some()),
            ("motor", joint.motor.is_some()),
        ];
        let [needed, optional] = joint.kind.keys();
        for (key, is_given) in given {
            let problem = format!(
                "does not go with this type, which takes `{}`; remove it",
                [needed, optional].concat().join("`, `")
            );
            self.require(
                !is_given || needed.contains(&key) || optional.contains(&key),
                &at(key),
                problem,
            )?;
        }
        for (key, is_given) in given {
            self.require(is_given || !needed.contains(&key), &at(key), "is missing; add it")?;
        }
        joint.point.map_or(Ok(()), |point| self.finite(&at("point"), &point.0))?;
        joint.axis.map_or(Ok(()), |axis| self.direction(&at("axis"), axis))?;
        if let Some(points) = &joint.points {
            self.require(
                points.len() == 2,
                &at("points"),
                "must hold two points, one on each body",
            )?;
            points.iter().try_for_each(|point| self.finite(&at("points"), &point.0))?;
            let is_apart = joint.start() > 0.0 || joint.kind != JointType::Distance;
            self.require(
                is_apart,
                &at("points"),
                "holds one point twice; use a spherical joint for that",
            )?;
        }
        let start = joint.start();
        if joint.kind == JointType::Rope {
            let length = joint.length.unwrap_or(start);
            self.positive(&at("length"), length)?;
            self.require(
                length >= start * (1.0 - 1e-4),
                &at("length"),
                format!("is short of the {start} m between its points; lengthen it"),
            )?;
        }
        let has_room = joint
            .limits
            .is_none_or(|Numbers([low, high])| low <= start && start <= high && low < high);
        self.require(
            has_room,
            &at("limits"),
            format!("must be [low, high], on either side of {start}, where the joint starts"),
        )?;
        for (key, value) in [("stiffness", joint.stiffness), ("damping", joint.damping)] {
            value
                .filter(|&value| value != 0.0)
                .map_or(Ok(()), |value| self.positive(&at(key), value))?;
        }
        let acts = joint.kind != JointType::Spring || joint.stiffness.or(joint.damping).is_some();
        self.require(acts, &at("stiffness"), "is missing; add it, or a `damping`")?;
        joint.rest.map_or(Ok(()), |rest| self.finite(&at("rest"), &[rest]))?;
        joint
            .motor
            .as_ref()
            .map_or(Ok(()), |motor| self.check_motor(&at("motor"), motor, joint.kind))
    }

    fn check_motor(&self, path: &str, motor: &description::Motor, kind: JointType) -> Result<()> {
        let at = |key: &str| format!("{path}.{key}");
        let courses = [
            motor.speed.is_some(),
            motor.rpm.is_some(),
            motor.sine.is_some(),
            motor.table.is_some(),
        ];
        self.require(
            courses.iter().filter(|&&it| it).count() == 1,
            path,
            "needs exactly one of `speed`, `rpm`, `sine` and `table`",
        )?;
        motor.speed.map_or(Ok(()), |speed| self.finite(&at("speed"), &[speed]))?;
        if let Some(rpm) = motor.rpm {
            self.finite(&at("rpm"), &[rpm])?;
            self.require(
                kind == JointType::Revolute,
                &at("rpm"),
                "needs a hinge; write `speed`, in m/s",
            )?;
        }
        if let Some(sine) = motor.sine {
            self.finite(&at("sine"), &[sine.amplitude, sine.phase])?;
            self.positive(&at("sine.frequency"), sine.frequency)?;
        }
        if let Some(table) = &motor.table {
            table.iter().try_for_each(|row| self.finite(&at("table"), &row.0))?;
            let rises = table.len() > 1
                && table[0].0 == [0.0; 2]
                && table.is_sorted_by(|a, b| a.0[0] < b.0[0]);
            self.require(
                rises,
                &at("table"),
                "must list two or more [time, position], from [0, 0], with rising times",
            )?;
        }
        self.require(
            !motor.repeat || motor.table.is_some(),
            &at("repeat"),
            "needs a `table`; remove it",
        )?;
        let mut limits = [("max_force", motor.max_force), ("max_torque", motor.max_torque)];
        limits.rotate_left(usize::from(kind == JointType::Revolute));
        let [(own, strength), (other, stray)] = limits;
        self.require(
            stray.is_none(),
            &at(other),
            format!("does not go with this type; write `{own}`"),
        )?;
        strength.map_or(Ok(()), |strength| self.positive(&at(own), strength))?;
        self.check_window(path, (motor.from, motor.until))
    }
}
