//! Random crowds with heat, a fluid, fixed grains and a press.

use coulee::{BackendKind, Scene};

use super::draw::Dice;
use super::world::{Vessel, World};
use super::{Outcome, agree, for_seeds, on_cpu, require, run, seeds};
use crate::support::{DENSITY, G};

/// Every other grain starts hot, and a contact evens that out in about the time of the run.
fn heated(world: &World, scene: Scene) -> Scene {
    let blow = DENSITY * (world.speed.powi(2) + 100.0 * world.size);
    let scene = scene
        .with("materials.stuff.youngs_modulus", (1e6 * blow).min(1e13))
        .with("materials.stuff.heat_capacity", 1.0)
        .with(
            "materials.stuff.conductivity",
            300.0 * DENSITY * world.size.powi(2) / world.duration,
        );
    let grains = world.solids.iter().filter(|solid| solid.mass.is_none()).count();
    (0..grains)
        .fold(scene, |it, at| it.with(&format!("grains.{at}.temperature"), [300, 500][at % 2]))
}

fn keeps_its_heat(world: &World) -> Outcome {
    let moments = run(world, BackendKind::Cpu, |scene| heated(world, scene))?;
    let heats: Vec<_> = moments.iter().filter_map(|it| it.sample.heat).collect();
    let holds = |pair: &[coulee::HeatBalance]| {
        (pair[1].stored - heats[0].stored).abs() <= 1e-5 * heats[0].stored
            && pair[1].max_temperature < pair[0].max_temperature + 1e-3
    };
    require(heats.len() == moments.len() && heats.windows(2).all(holds), || format!("{heats:?}"))
}

#[test]
fn a_crowd_keeps_its_heat_and_its_hottest_grain_only_cools() {
    for_seeds(seeds(0..16), Dice::crowd, keeps_its_heat);
    for_seeds(seeds(16..19), |dice| World { ranks: 2, ..dice.crowd() }, keeps_its_heat);
}

#[test]
fn a_landing_in_a_fluid_is_that_of_a_far_shorter_step() {
    let check = |world: &World| {
        // Drag takes about as long as the landing to stop the grain.
        let viscosity = 0.1 * DENSITY * world.size.powi(2) / world.duration;
        let wet = |scene: Scene| {
            scene.with("fluid", format!("{{ density = 100, viscosity = {viscosity} }}"))
        };
        let fine = |scene| wet(scene).with("run.time_step", world.duration / 4000.0);
        agree(
            world,
            &run(world, BackendKind::Cpu, wet)?,
            &run(world, BackendKind::Reference, fine)?,
        )
    };
    for_seeds(seeds(0..20), |dice| dice.landing(false), check);
}

#[test]
fn a_fixed_grain_takes_a_blow_as_a_very_heavy_body_does() {
    let target = |dice: &mut Dice| {
        let mut world = dice.encounter();
        world.duration *= 2.0;
        let first = &mut world.solids[0];
        first.make_grain(world.size);
        [first.velocity, first.spin] = Default::default();
        world
    };
    for_seeds(seeds(0..20), target, |world| {
        let mut twin = world.clone();
        twin.solids[0].mass = Some(1e4 * DENSITY * world.size.powi(3));
        let fixed = run(world, BackendKind::Cpu, |scene| scene.with("grains.0.fixed", true))?;
        agree(world, &fixed, &on_cpu(&twin)?)
    });
}

/// The ram of a squeeze is made a press, which must stop on the crowd.
#[test]
fn a_press_stops_on_a_crowd_with_its_force() {
    let grains_only = |dice: &mut Dice| {
        let mut world = dice.squeeze();
        world.solids.iter_mut().for_each(|solid| solid.make_grain(world.size));
        World { duration: 3.0 * world.duration, vessel: Vessel::Planes, ..world }
    };
    for_seeds(seeds(0..10), grains_only, |world| {
        let force = 1000.0 * DENSITY * G * world.size.powi(3);
        let press = format!(
            "[{{ type = 'press', direction = [0, 0, -1], force = {force}, max_speed = {} }}]",
            world.ram.unwrap()
        );
        let moments =
            run(world, BackendKind::Cpu, |scene| scene.with("walls.ram.motions", &press))?;
        let late = moments[moments.len() - 8..].iter().map(|it| it.sample.walls[1].force[2]);
        let share = late.sum::<f64>() / (8.0 * force);
        require((share - 1.0).abs() < 0.05, || format!("it presses with {share:.3} of its force"))
    });
}
