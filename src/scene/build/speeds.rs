//! Finds the highest speeds that a scene states. Without gravity, they set the solver's time scale.

use glam::DVec3;

use crate::insertion::seed::Seed;
use crate::model::{Body, Grain, Model, StatedSpeeds};
use crate::physics::dynamics::body::top_speed;
use crate::scene::description::Description;

/// The corners of the box round `seeds`.
pub fn extent_of(seeds: impl Iterator<Item = Seed>) -> [DVec3; 2] {
    seeds.fold([DVec3::MAX, DVec3::MIN], |[low, high], seed| {
        [low.min(seed.centre - seed.radius), high.max(seed.centre + seed.radius)]
    })
}

/// The grains and the bodies start or are fed between `low` and `high`.
pub fn stated_speeds(
    keys: &Description,
    model: &Model,
    grains: impl Iterator<Item = Grain<f64>>,
    bodies: &[Body],
    [low, high]: [DVec3; 2],
) -> StatedSpeeds {
    let metres = model.units.metres;
    let middle = 0.5 * (low + high) / metres;
    let spread = 0.5 * (high - low).max_element() / metres;
    let walls = model.surfaces.iter().flat_map(|surface| {
        let way = middle - DVec3::from(model.units.point_in_metres(surface.anchor)) / metres;
        let arm = move |pivot, axis: DVec3| axis.cross(way - pivot).length() + spread;
        surface.drives.iter().filter(|drive| drive.runs()).map(move |drive| drive.top_speed(arm))
    });
    let motors = model.joints.iter().filter(|joint| joint.is_driven).filter_map(|joint| {
        Some(
            joint.motor.as_ref()?.top_speed()
                * if joint.kind.is_angular() { joint.length } else { 1.0 },
        )
    });
    let grains = grains.map(|grain| grain.velocity.length() + grain.spin.length());
    let bodies = model.bodies.iter().zip(bodies);
    let bodies = bodies.map(|(rigid, body)| top_speed(rigid, body.velocity, body.angular_velocity));
    let fed =
        keys.sources.iter().filter_map(|it| Some(model.units.vector(it.velocity?.0).length()));
    let presses = model.presses.iter().flat_map(|press| &press.stages).map(|it| it.max_speed);
    let driven = walls.chain(motors).chain(presses).fold(0.0, f64::max);
    StatedSpeeds { driven, top: grains.chain(bodies).chain(fed).fold(driven, f64::max) }
}
