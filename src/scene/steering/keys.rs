//! Sets one key of a running scene.

use crate::scene::build::mechanism::{OVERRUNS, overruns};
use std::f64::consts::TAU;

use super::{Proposal, Steering};
use crate::Result;
use crate::model::{Joint, Model, Motor, Trajectory};
use crate::scene::build::joints::motor;
use crate::scene::build::poses::steered;
use crate::scene::build::provenance::Provenance;
use crate::scene::changes::MotorStart;
use crate::scene::description::{self, Description, Motion};
use crate::scene::parse::document::Document;

const STEERABLE: &str = "cannot change while the scene runs. These can: run.duration, run.gravity, \
    a material but for its density and heat_capacity, pairs, a wall's motions, until and temperature, \
    the fluid's velocity and temperature, a joint's motor, and a \
    source's rate, mass_rate, velocity, temperature, from and until";

/// A run as it stands.
pub struct Moment<'a> {
    pub time: f64,
    pub model: &'a Model,
    pub provenance: &'a Provenance,
    /// The position of each joint.
    pub joints: &'a [f64],
}

impl Steering {
    /// Proposes to set a key, as `--set` would. Returns `None` if that changes nothing.
    pub fn set(&mut self, key: &str, value: &str, now: &Moment) -> Result<Option<Proposal>> {
        let Proposal { keys: old, mut changes } = self.propose(&now.provenance.changes)?;
        let key = key.trim();
        let within = format!("{key}.");
        changes.overrides.retain(|(earlier, _)| earlier != key && !earlier.starts_with(&within));
        changes.overrides.push((key.into(), value.into()));
        let scene = self.scene_with(&changes);
        let document = Document::parse(&scene)?;
        let keys = document.keys()?;
        document.check(&keys)?;
        if keys == old {
            return Ok(None);
        }
        document.require(keys == with_steerable_keys(old.clone(), &keys), key, STEERABLE)?;
        check_kind_of_scene(&document, key, [&old, &keys], now.model)?;
        for (index, (wall, before)) in keys.walls.iter().zip(&old.walls).enumerate() {
            if wall.motions != before.motions && wall.press_direction().is_none() {
                let so_far = now.provenance.latest_motions_of(index);
                changes.motions.insert(index, steered(&so_far, now.time, &wall.motions));
            }
        }
        for (index, (joint, before)) in keys.joints.iter().zip(&old.joints).enumerate() {
            if let (Some(new), Some(old)) = (&joint.motor, &before.motor)
                && new != old
            {
                let (start, started) = motor_start([old, new], index, now);
                let end = keys.run.duration.max(now.time);
                document.require(!overruns(&started, [now.time, end]), key, OVERRUNS)?;
                changes.motors.insert(index, start);
            }
        }
        Ok(Some(Proposal { keys, changes }))
    }
}

/// `old`, with the values of `new` for each key that may change.
fn with_steerable_keys(mut old: Description, new: &Description) -> Description {
    old.run.duration = new.run.duration;
    old.run.gravity = new.run.gravity;
    old.pairs.clone_from(&new.pairs);
    for (name, material) in &new.materials {
        let density = old.materials.get(name).and_then(|it| it.density).or(material.density);
        let heat_capacity =
            old.materials.get(name).and_then(|it| it.heat_capacity).or(material.heat_capacity);
        old.materials.insert(
            name.clone(),
            description::Material { density, heat_capacity, ..material.clone() },
        );
    }
    if let Some((fluid, new)) = old.fluid.as_mut().zip(new.fluid.as_ref()) {
        fluid.velocity = new.velocity;
        fluid.temperature = new.temperature;
    }
    for (wall, new) in old.walls.iter_mut().zip(&new.walls) {
        wall.motions.clone_from(&new.motions);
        wall.until = new.until;
        wall.temperature = new.temperature;
    }
    for (joint, new) in old.joints.iter_mut().zip(&new.joints) {
        joint.motor.clone_from(&new.motor);
    }
    for (source, new) in old.sources.iter_mut().zip(&new.sources) {
        let description::Source { rate, mass_rate, velocity, from, until, temperature, .. } = *new;
        *source = description::Source {
            rate,
            mass_rate,
            velocity,
            from,
            until,
            temperature,
            ..source.clone()
        };
    }
    old
}

/// Refuses a change to what is settled at the start: the kernels, and the columns of the results.
fn check_kind_of_scene(
    document: &Document,
    key: &str,
    [old, new]: [&Description; 2],
    model: &Model,
) -> Result<()> {
    let motors = |keys: &Description| -> Vec<_> {
        keys.joints.iter().map(|it| it.motor.is_some()).collect()
    };
    let rates = |keys: &Description| -> Vec<_> {
        keys.sources.iter().map(|it| it.mass_rate.is_some()).collect()
    };
    let presses = |keys: &Description| -> Vec<_> {
        let has_stress = |it: &Motion| matches!(it, Motion::Press { stress: Some(_), .. });
        keys.walls
            .iter()
            .map(|it| (it.press_direction(), it.motions.iter().any(has_stress)))
            .collect()
    };
    let needs = [
        (presses(old) == presses(new), "changes which walls press, which way, or in what unit"),
        (old.has_heat() == new.has_heat(), "gives the grains temperatures"),
        (model.has_shapes() || !new.needs_jacobians(), "changes how the scene's bodies touch"),
        (old.resolved_solver().contact == new.resolved_solver().contact, "makes contact elastic"),
        (motors(old) == motors(new), "adds a motor, or takes one away"),
        (rates(old) == rates(new), "changes the unit of a source's rate"),
        (
            !model.is_overdamped() || old.run.gravity == new.run.gravity,
            "changes the drift under drag",
        ),
    ];
    needs.into_iter().try_for_each(|(holds, change)| {
        let problem =
            format!("{change}, which is settled at the start; give the key in the scene itself");
        document.require(holds, key, problem)
    })
}

/// Lets a motor go on from where it is. A sine keeps its phase. A table keeps its place if it has
/// the same `from` and has at most grown longer. Also returns the joint with that motor.
fn motor_start(
    [old, new]: [&description::Motor; 2],
    index: usize,
    now: &Moment,
) -> (MotorStart, Joint) {
    let tables = old.table.as_ref().zip(new.table.as_ref());
    let goes_on = old.from == new.from && tables.is_some_and(|(old, new)| new.starts_with(old));
    let joint: &Joint = &now.model.joints[index];
    let running = joint.motor.as_ref().unwrap_or(&Motor::STILL);
    let next = motor(new, joint.kind.units(now.model.units));
    let elapsed = now.time.clamp(running.window[0], running.window[1]) - running.window[0];
    let elapsed = match (&running.course, &next.course) {
        _ if next.window[0] > now.time => 0.0,
        (Trajectory::Sine { frequency: before, .. }, Trajectory::Sine { frequency, .. }) => {
            (TAU * before * elapsed) % TAU / (TAU * frequency)
        }
        (Trajectory::Table { .. }, Trajectory::Table { .. }) if goes_on => elapsed,
        _ => 0.0,
    };
    let time = next.window[0].max(now.time) - elapsed;
    // A motor that can stall may lag its target, and must not leap to make that up.
    let is_lagging = running.strength.is_finite() && running.catch_up() * next.catch_up() == 0.0
        || running.strength.is_finite() && next.strength.is_infinite();
    let position = if is_lagging { now.joints[index] } else { joint.aim(now.time, 1.0).position };
    let started = Motor { window: [time, next.window[1].max(time)], ..next };
    let position = position - started.position(now.time);
    (
        MotorStart { time, position },
        Joint { motor: Some(started), start: position, ..joint.clone() },
    )
}
