//! Turns `[[joints]]` tables into joints.

use glam::{DQuat, DVec3};

use super::bodies::GivenBody;
use crate::model::{BodyProperties, Joint, JointEnd, JointKind, Motor, Spring, Trajectory, Units};
use crate::physics::dynamics::rotation::quaternion;
use crate::scene::description::numbers::RPM;
use crate::scene::description::{self, Description, JointType};

pub const WORLD: &str = "world";
pub const MOST_JOINTS: usize = 1024;

impl Description {
    pub fn joint_name(&self, index: usize) -> String {
        self.joints[index].name.clone().unwrap_or_else(|| format!("joint_{index}"))
    }

    pub fn body_named(&self, name: &str) -> Option<usize> {
        self.bodies.iter().position(|body| body.name == name)
    }
}

impl JointType {
    /// The required keys and the optional keys of this type of joint.
    pub fn keys(self) -> [&'static [&'static str]; 2] {
        match self {
            Self::Spherical => [&["point"], &[]],
            Self::Revolute => {
                [&["point", "axis"], &["limits", "stiffness", "damping", "rest", "motor"]]
            }
            Self::Prismatic => {
                [&["axis"], &["point", "limits", "stiffness", "damping", "rest", "motor"]]
            }
            Self::Fixed => [&[], &["point"]],
            Self::Distance => [&["points"], &[]],
            Self::Rope => [&["points"], &["length"]],
            Self::Spring => [&["points"], &["limits", "stiffness", "damping", "rest"]],
        }
    }
}

impl description::Joint {
    /// The joint's position in the scene's pose.
    pub fn start(&self) -> f64 {
        self.points
            .as_ref()
            .map_or(0.0, |points| DVec3::from(points[0].0).distance(points[1].0.into()))
    }
}

impl Description {
    /// `builds` are the bodies in the scene's own pose, not a checkpoint's.
    pub fn joint(
        &self,
        index: usize,
        builds: &[GivenBody],
        rigids: &[BodyProperties],
        units: Units,
    ) -> Joint {
        let given = &self.joints[index];
        let bodies = [0, 1].map(|side| self.body_named(&given.bodies[side]));
        let own = || bodies.into_iter().flatten();
        let point =
            given.point.map(|it| it.0.into()).or(own().next().map(|body| builds[body].seed.centre));
        let points = [0, 1].map(|side| {
            given.points.as_ref().map_or(point.unwrap_or_default(), |it| it[side].0.into())
        });
        let frame =
            given.axis.map_or(DQuat::IDENTITY, |axis| frame_along(DVec3::from(axis.0).normalize()));
        let end = |side: usize| {
            let (centre, back) = bodies[side].map_or((points[side], DQuat::IDENTITY), |body| {
                (builds[body].seed.centre, quaternion(builds[body].seed.orientation).inverse())
            });
            JointEnd {
                body: bodies[side],
                arm: back * (points[side] - centre) / units.metres,
                turn: back * frame,
            }
        };
        let kind = match given.kind {
            JointType::Spherical => JointKind::Spherical,
            JointType::Revolute | JointType::Fixed => JointKind::Revolute,
            JointType::Prismatic => JointKind::Prismatic,
            JointType::Distance | JointType::Rope | JointType::Spring => JointKind::Span,
        };
        let [length, force] = kind.units(units);
        let start = given.start();
        let limits = match given.kind {
            JointType::Rope => [f64::NEG_INFINITY, given.length.unwrap_or(start).max(start)],
            _ => given.limits.map_or([f64::NEG_INFINITY, f64::INFINITY], |it| it.0),
        };
        let [stiffness, damping] =
            [given.stiffness, given.damping].map(|it| it.unwrap_or(0.0) * length / force);
        let is_rigid = matches!(given.kind, JointType::Fixed | JointType::Distance);
        Joint {
            name: self.joint_name(index),
            kind,
            ends: [end(0), end(1)],
            anchor: units.point(points[usize::from(bodies[0].is_some())].to_array()),
            start: start / length,
            limits: limits.map(|limit| limit / length),
            spring: Spring { stiffness, damping, rest: given.rest.unwrap_or(start) / length },
            motor: given
                .motor
                .as_ref()
                .map(|it| motor(it, [length, force]))
                .or(is_rigid.then_some(Motor::STILL)),
            is_driven: given.motor.is_some(),
            width: own().map(|body| 2.0 * rigids[body].inner_radius).fold(f64::MAX, f64::min),
            length: own().map(|body| rigids[body].outer_radius).fold(0.0, f64::max),
        }
    }
}

/// A frame with z along `axis`. Unlike the shortest rotation, it is exact however near `axis` is to
/// z.
pub fn frame_along(axis: DVec3) -> DQuat {
    let across = axis.any_orthonormal_vector();
    DQuat::from_mat3(&glam::DMat3::from_cols(across, axis.cross(across), axis))
}

pub fn motor(given: &description::Motor, [length, force]: [f64; 2]) -> Motor {
    let course = match (given.sine, &given.table) {
        (Some(sine), _) => Trajectory::Sine {
            amplitude: sine.amplitude / length,
            frequency: sine.frequency,
            phase: sine.phase,
        },
        (_, Some(table)) => Trajectory::Table {
            points: table.iter().map(|row| [row.0[0], row.0[1] / length]).collect(),
            repeats: given.repeat,
        },
        _ => Trajectory::Speed(
            given.speed.or(given.rpm.map(|rpm| rpm * RPM)).unwrap_or(0.0) / length,
        ),
    };
    Motor {
        course,
        window: [given.from.unwrap_or(0.0), given.until.unwrap_or(f64::INFINITY)],
        strength: given.max_force.or(given.max_torque).unwrap_or(f64::INFINITY) / force,
    }
}
