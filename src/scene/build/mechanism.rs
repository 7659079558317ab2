//! Assembles a scene's joints in the starting pose, and refuses motors whose motion is impossible.

use std::f64::consts::TAU;

use super::DRIVE_SLACK;
use super::bodies::GivenBody;
use super::islands::{islands, set_mechanism_masses};
use super::placing::{TOO_FAR, too_far};
use super::presses::slide;
use crate::Result;
use crate::model::{Aim, Body, BodyProperties, Island, Joint, Model, Shapes, round_step};
use crate::physics::joints::block::Scalar;
use crate::physics::joints::island::Mechanism;
use crate::physics::joints::joint::{self, JointBody, JointStep, MOTOR, SPRING};
use crate::scene::description::Description;
use crate::scene::parse::document::Document;

/// The time step resolves a joint spring if 1/ω is at least this fraction of the time that the
/// thinnest body takes to fall its own width. A faster spring acts as a stiff support.
const FASTEST_SPRING: f64 = 2e-3;
/// The small compliance of the trial solve that looks for conflicting motors.
const TRIAL_SOFTNESS: f64 = 1e-7;
/// Motors conflict if that compliance stores this many times the kinetic energy that they impart.
const FIGHT: f64 = 100.0;
/// The number of times at which a motor's trajectory is tested against the joint's limits.
const TRAJECTORY_SAMPLES: u32 = 4096;

impl Document<'_> {
    /// `builds` are in the scene's own pose, and `bodies` in the run's starting pose. Returns
    /// warnings.
    pub fn assemble_joints(
        &self,
        keys: &Description,
        builds: &[GivenBody],
        bodies: &[Body],
        model: &mut Model,
    ) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        let Some(shapes) =
            model.shapes.as_ref().filter(|_| keys.joints.len() + model.presses.len() > 0)
        else {
            return Ok(warnings);
        };
        let duration = keys.run.duration;
        let units = model.units;
        model.joints = (0..keys.joints.len())
            .map(|index| keys.joint(index, builds, &model.bodies, units))
            .chain(model.presses.iter().map(|press| slide(press, model)))
            .collect();
        let fault = |joint: &Joint, path: String, problem: &str| {
            self.error(&path, format!("of the joint `{}` {problem}", joint.name))
        };
        model.islands = islands(&model.joints, bodies.len()).map_err(|index| {
            let problem = "are in too dense a mechanism; put at most 40 joints on one body";
            fault(&model.joints[index], format!("joints.{index}.bodies"), problem)
        })?;

        set_mechanism_masses(&mut model.bodies, &model.joints, &model.islands);

        let members = at_rest(shapes, &model.bodies, bodies);
        let fastest = FASTEST_SPRING * 2.0 * model.least_radius / model.falling_speed();
        for (index, joint) in model.joints.iter_mut().enumerate() {
            if joint.ends.iter().any(|end| too_far(end.arm, 1.0)) {
                return Err(fault(joint, format!("joints.{index}.point"), TOO_FAR));
            }
            if joint.is_driven || joint.motor.is_none() {
                joint.start =
                    joint::rows::<f64>(joint, &joint_step(shapes, &members, Aim::default()))
                        .1
                        .position;
            }
            if overruns(joint, [0.0, duration]) {
                return Err(fault(joint, format!("joints.{index}.motor"), OVERRUNS));
            }
            let swing = swing_time(joint, &model.bodies);
            if swing < fastest && keys.run.time_step.is_none() && warnings.is_empty() {
                warnings.push(format!(
                    "the spring of the joint `{}` rings at {:.3e} Hz, faster than the steps follow, so it \
                     bears its load but its vibration dies; to follow that, set run.time_step to {:.0e}",
                    joint.name,
                    (TAU * swing).recip(),
                    round_step(0.1 * swing)
                ));
            }
            let by_motor =
                joint.motor.as_ref().map_or(f64::INFINITY, |it| it.turning_time(joint.kind));
            model.field_time = model.field_time.min(DRIVE_SLACK * swing.max(fastest).min(by_motor));
        }
        let problem =
            match conflicting_motors(model, shapes, &members, 1e-6 * model.field_time.min(1.0))[..]
            {
                [] => return Ok(warnings),
                [only] => {
                    (only, "cannot move, as the other joints hold it; free one of them".into())
                }
                [first, second, ..] => (
                    first,
                    format!(
                        "fights that of the joint `{}`; remove one, or make them agree",
                        model.joints[second].name
                    ),
                ),
            };
        let cure = format!("{}, or give a motor a `max_force` or a `max_torque`", problem.1);
        Err(fault(&model.joints[problem.0], format!("joints.{}.motor", problem.0), &cure))
    }
}

/// The bodies at rest, and last the world. All have unit mass, so that only their geometry counts.
fn at_rest(shapes: &Shapes<f64>, rigids: &[BodyProperties], bodies: &[Body]) -> Vec<JointBody> {
    let member = |(rigid, body): (&BodyProperties, &Body)| {
        let still =
            Body { position: body.position, orientation: body.orientation, ..Body::default() };
        JointBody::new(shapes, rigid, &still, 1.0).of_unit_mass()
    };
    rigids.iter().zip(bodies).map(member).chain([JointBody::default()]).collect()
}

/// A trial step that corrects no position error.
fn joint_step<'a>(shapes: &Shapes<f64>, members: &'a [JointBody], aim: Aim) -> JointStep<'a> {
    let freedom = shapes.medium.freedom.into();
    JointStep {
        members,
        seconds: 1.0,
        weight: 0.0,
        freedom,
        softness: TRIAL_SOFTNESS,
        aim,
        last_position: 0.0,
    }
}

pub const OVERRUNS: &str =
    "runs past the joint's `limits`; widen them, or give the motor a `max_force` or a `max_torque`";

/// Whether a motor that cannot stall would pass its joint's limits between two times.
pub fn overruns(joint: &Joint, [start, end]: [f64; 2]) -> bool {
    let Some(motor) = joint.motor.as_ref().filter(|motor| motor.strength.is_infinite()) else {
        return false;
    };
    let allowed = joint.limits[0]..=joint.limits[1];
    let slack = 1.0 - 1e-6;
    let time =
        |sample: u32| start + (end - start) * f64::from(sample) / f64::from(TRAJECTORY_SAMPLES);
    (1..=TRAJECTORY_SAMPLES)
        .any(|sample| !allowed.contains(&(joint.start + slack * motor.position(time(sample)))))
}

/// The time 1/ω in which the vibration of the bodies on a joint's spring advances by one radian.
fn swing_time(joint: &Joint, rigids: &[BodyProperties]) -> f64 {
    let mobility = |rigid: &BodyProperties| match joint.kind.is_angular() {
        true => rigid.inverse_inertia.to_array().into_iter().fold(f64::MAX, f64::min),
        false => rigid.inverse_mass,
    };
    let mobility: f64 =
        joint.ends.iter().filter_map(|end| end.body).map(|body| mobility(&rigids[body])).sum();
    (joint.spring.stiffness * mobility).sqrt().recip()
}

/// The driven joints whose speeds at the start cannot be met, the most strained first.
fn conflicting_motors(
    model: &Model,
    shapes: &Shapes<f64>,
    members: &[JointBody],
    instant: f64,
) -> Vec<usize> {
    let islands = &model.islands;
    let mut mechanism = Mechanism::<f64>::default();
    for joint in islands.columns.iter().map(|column| &model.joints[column.joint]) {
        let mut rows = joint::rows(joint, &joint_step(shapes, members, joint.aim(0.0, instant))).0;
        let can_stall = joint.motor.as_ref().is_some_and(|motor| motor.strength.is_finite());
        for row in MOTOR + usize::from(!can_stall)..=SPRING {
            rows.on[row] = 0.0;
            rows.most[row] = 0.0;
        }
        mechanism.rows.push(rows);
    }
    let mut motions: Vec<_> = members.iter().map(|member| member.guess).collect();
    mechanism.begin(Scalar::default(), islands);
    for index in 0..islands.all.len() {
        mechanism.solve(Scalar::default(), islands, index, &mut motions);
    }
    let strain = |column: usize, row: usize| {
        mechanism.rows[column].compliance[row] * mechanism.rows[column].impulse[row].powi(2)
    };
    let is_strained = |island: &&Island| {
        let ends = island.columns.clone().flat_map(|column| mechanism.rows[column].ends);
        let energy: f64 =
            ends.flat_map(|end| [0, 1, 2, 4, 5, 6].map(|part| motions[end][part].powi(2))).sum();
        island
            .columns
            .clone()
            .flat_map(|column| (0..=MOTOR).map(move |row| strain(column, row)))
            .sum::<f64>()
            > FIGHT * energy
    };
    let Some(island) = islands.all.iter().filter(|island| island.is_redundant).find(is_strained)
    else {
        return Vec::new();
    };
    let mut columns: Vec<_> = island
        .columns
        .clone()
        .filter(|&column| model.joints[islands.columns[column].joint].is_driven)
        .collect();
    columns.sort_by(|&a, &b| strain(b, MOTOR).total_cmp(&strain(a, MOTOR)));
    let worst = columns.first().map_or(0.0, |&column| strain(column, MOTOR));
    columns
        .into_iter()
        .filter(|&column| strain(column, MOTOR) > 1e-6 * worst)
        .map(|column| islands.columns[column].joint)
        .collect()
}
