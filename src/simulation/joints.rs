//! What a simulation reports of its joints.

use serde::{Deserialize, Serialize};

use crate::backend::JointStatus;
use crate::model::{self, JointKind, Model};

/// One joint at one moment, with its mean loads since the last sample.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// The name from the scene, or `joint_` and its number from 0.
    pub name: String,
    /// The angle in radians or the travel in metres of the first body relative to the second,
    /// measured from the scene's pose; for a joint between two points, their distance.
    pub position: f64,
    /// The force on the first body, including that of the motor and the spring, in newtons.
    pub force: [f64; 3],
    /// The torque on the first body about the joint's point, in newton metres.
    pub torque: [f64; 3],
    /// Its motor, if it has one.
    pub motor: Option<Motor>,
}

/// What a motor did, as means since the last sample.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motor {
    /// Its torque about the axis in newton metres or, if it slides, its force in newtons.
    pub effort: f64,
    /// Whether `effort` is a force.
    pub slides: bool,
    /// The power that it delivered, in watts.
    pub power: f64,
}

/// Each joint's sums since the last sample, and the means reported in that sample.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct JointLedger {
    sums: Vec<JointStatus>,
    means: Vec<JointStatus>,
}

impl JointLedger {
    pub fn add(&mut self, statuses: &[JointStatus]) {
        self.sums.resize(statuses.len(), JointStatus::default());
        self.means.resize(statuses.len(), JointStatus::default());
        for ((sum, mean), status) in self.sums.iter_mut().zip(&mut self.means).zip(statuses) {
            *sum = plus(sum, status, 1.0);
            mean.position = status.position;
        }
    }

    pub fn sample(&mut self, model: &Model, seconds: f64) -> Vec<Joint> {
        for (sum, mean) in self.sums.iter_mut().zip(&mut self.means).filter(|_| seconds > 0.0) {
            *mean = plus(&JointStatus::default(), &std::mem::take(sum), seconds.recip());
        }
        let units = model.units;
        let joules = model.units.joules();
        let joint = |(joint, mean): (&model::Joint, &JointStatus)| {
            let [length, force] = joint.kind.units(units);
            Joint {
                name: joint.name.clone(),
                position: mean.position * length,
                force: (mean.impulse * (joules / units.metres)).to_array(),
                torque: (mean.angular_impulse * joules).to_array(),
                motor: joint.is_driven.then_some(Motor {
                    effort: mean.effort * force,
                    slides: joint.kind == JointKind::Prismatic,
                    power: mean.work * joules,
                }),
            }
        };
        model.joints[..model.own_joints()].iter().zip(&self.means).map(joint).collect()
    }
}

fn plus(sum: &JointStatus, more: &JointStatus, factor: f64) -> JointStatus {
    JointStatus {
        impulse: sum.impulse.plus(more.impulse, factor),
        angular_impulse: sum.angular_impulse.plus(more.angular_impulse, factor),
        effort: sum.effort + more.effort * factor,
        work: sum.work + more.work * factor,
        ..*more
    }
}
