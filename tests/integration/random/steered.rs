//! Random crowds are steered in ways that must change nothing, and in ways that must repeat.

use coulee::{BackendKind, Grain, GrainEdit, Options, Simulation};
use glam::DVec3;

use super::draw::Dice;
use super::world::World;
use super::{Outcome, agree, for_seeds, on_cpu, require, run_steered, seeds};

fn push(simulation: &mut Simulation, force: impl Fn(&Grain) -> DVec3) -> coulee::Result<()> {
    let grains = simulation.grains()?;
    let ids: Vec<_> = grains.iter().map(|grain| grain.id).collect();
    let forces: Vec<_> = grains.iter().map(|grain| force(grain).to_array()).collect();
    let mut edit = GrainEdit::default();
    edit.force = Some(&forces);
    simulation.set_grains(&ids, &edit)
}

#[test]
fn a_force_on_a_grain_lands_it_as_gravity_does() {
    for_seeds(
        seeds(0..30),
        |dice| dice.landing(false),
        |world| {
            let as_force = |simulation: &mut Simulation| {
                simulation.set("run.gravity", "[0, 0, 0]")?;
                push(simulation, |grain| grain.mass * world.gravity)
            };
            let pushed = run_steered(world, BackendKind::Cpu, |scene| scene, as_force)?;
            agree(world, &on_cpu(world)?, &pushed)
        },
    );
}

/// Pushes every grain, takes one away, and changes the laws and gravity.
fn meddle(simulation: &mut Simulation, world: &World, turn: u32) -> coulee::Result<()> {
    let share = f64::from(turn) / 8.0;
    simulation.advance_to(world.duration * share)?;
    let pull = DVec3::new(share, -0.3, 0.2) * world.speed / world.duration;
    push(simulation, |grain| grain.mass * pull)?;
    let first = simulation.grains()?.first().map(|grain| grain.id);
    simulation.remove_grains(first.filter(|_| turn % 3 == 1).as_slice())?;
    simulation.set("materials.stuff.friction", share)?;
    simulation.set("run.gravity", world.gravity * (1.0 - share))
}

#[test]
fn a_steered_crowd_resumes_to_the_bit_and_gives_no_warning() {
    let check = |world: &World| -> coulee::Result<Outcome> {
        let (folder, scene) = world.scene();
        let options = Options::default().backend(BackendKind::Cpu).threads(1);
        let mut whole = Simulation::new(&scene, &options)?;
        whole.take_warnings();
        (0..4).try_for_each(|turn| meddle(&mut whole, world, turn))?;
        let path = folder.path().join("checkpoint");
        whole.save(&path)?;
        let mut resumed = Simulation::resume(&scene, &options, path)?;
        for simulation in [&mut whole, &mut resumed] {
            (4..8).try_for_each(|turn| meddle(simulation, world, turn))?;
        }
        let is_same = whole.grains()? == resumed.grains()? && whole.bodies() == resumed.bodies();
        Ok(require(is_same, || "the resumed run differs".into()).and(super::is_quiet(&mut whole)))
    };
    for_seeds(seeds(0..30), Dice::crowd, |world| check(world).map_err(|it| it.to_string())?);
}
