//! Small random scenes, each held to what must be true of any.
//!
//! `COULEE_SEEDS=100..5000` tries other seeds than the usual few, and `COULEE_KEEP=DIR` keeps the
//! files of each scene that fails.

mod draw;
mod process;
mod steered;
mod world;

use std::ops::Range;

use coulee::internal::on_ranks;
use coulee::{BackendKind, Options, Sample, Scene, Simulation};
use glam::DVec3;

use self::draw::Dice;
use self::world::{Vessel, World};
use crate::support::{has_gpu, reading};

const SAMPLES: u32 = 40;
/// Far more than any of these scenes needs, and far fewer than a run that crawls would take.
const MOST_STEPS: f64 = 200_000.0;

/// What is wrong, if anything is.
type Outcome<T = ()> = Result<T, String>;

fn require(holds: bool, problem: impl FnOnce() -> String) -> Outcome {
    if holds { Ok(()) } else { Err(problem()) }
}

fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("COULEE_SEEDS").map_or(usual, |text| {
        let (first, end) = text.split_once("..").expect("COULEE_SEEDS is like 0..1000");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

/// Tries every seed, and then lists all that failed.
fn for_seeds(seeds: Range<u64>, draw: fn(&mut Dice) -> World, check: impl Fn(&World) -> Outcome) {
    let test = std::thread::current().name().unwrap_or_default().replace("::", "-");
    let failure = |seed: u64| {
        let world = draw(&mut Dice::new(seed));
        let problem = check(&world).err()?;
        if let Some(kept) = std::env::var_os("COULEE_KEEP") {
            let folder = std::path::Path::new(&kept).join(format!("{test}-{seed}"));
            std::fs::create_dir_all(&folder).unwrap();
            let (files, _) = world.scene();
            for file in files.path().read_dir().unwrap().map(Result::unwrap) {
                std::fs::copy(file.path(), folder.join(file.file_name())).unwrap();
            }
        }
        Some(format!("seed {seed}: {problem}"))
    };
    let failures: Vec<_> = seeds.filter_map(failure).collect();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

/// A sample, and the mass, the place and the velocity of each solid then.
struct Moment {
    sample: Sample,
    solids: Vec<(f64, DVec3, DVec3)>,
}

/// The start and each sample of a run that must end in good time, with no warning.
fn run(world: &World, kind: BackendKind, change: impl Fn(Scene) -> Scene) -> Outcome<Vec<Moment>> {
    run_steered(world, kind, change, |_| Ok(()))
}

/// The same, with `steer` called before each sample.
fn run_steered(
    world: &World,
    kind: BackendKind,
    change: impl Fn(Scene) -> Scene,
    steer: impl Fn(&mut Simulation) -> coulee::Result<()>,
) -> Outcome<Vec<Moment>> {
    let (_folder, scene) = world.scene();
    let scene = change(scene);
    let options = Options::default().backend(kind).threads(1);
    let watched = |options: &Options| {
        watch(world, Simulation::new(&scene, options).map_err(|it| it.to_string())?, &steer)
    };
    if world.ranks > 1 { on_ranks(world.ranks, options, watched) } else { watched(&options) }
}

fn watch(
    world: &World,
    mut simulation: Simulation,
    steer: impl Fn(&mut Simulation) -> coulee::Result<()>,
) -> Outcome<Vec<Moment>> {
    let mut moments = Vec::new();
    let mut steps = 0.0;
    let span = world.duration / f64::from(SAMPLES);
    for count in 0..=SAMPLES {
        simulation.advance_to(span * f64::from(count)).map_err(|it| it.to_string())?;
        steer(&mut simulation).map_err(|it| it.to_string())?;
        let sample = simulation.sample();
        // A sample may fall in a brief dip of the time step. A crawl lasts from one to the next.
        let earlier = moments.last().map_or(0.0, |it: &Moment| it.sample.time_step);
        steps += span / sample.time_step.max(earlier);
        require(steps < MOST_STEPS, || {
            format!("it crawls, in steps of {:.1e} s", sample.time_step)
        })?;
        let mut grains = simulation.grains().unwrap().into_iter();
        let mut bodies = sample.bodies.iter();
        let solid = |(number, solid): (usize, &world::Solid)| match solid.mass {
            Some(mass) => bodies.next().map(|it| (mass, it.position.into(), it.velocity.into())),
            None => grains.next().map(|it| {
                (
                    reading(&sample, &format!("s{number}_mass")),
                    it.position.into(),
                    it.velocity.into(),
                )
            }),
        };
        let solids = world
            .solids
            .iter()
            .enumerate()
            .map(solid)
            .collect::<Option<_>>()
            .ok_or("a solid is lost")?;
        moments.push(Moment { sample, solids });
    }
    is_quiet(&mut simulation).and(Ok(moments))
}

fn is_quiet(simulation: &mut Simulation) -> Outcome {
    // These warnings are expected: a small scene's mesh is small beside its grains, and a soft
    // grain may indent far.
    let is_meant = |warning: &str| {
        ["units may be wrong", "beyond the small strains"].iter().any(|it| warning.contains(it))
    };
    let warnings: Vec<_> =
        simulation.take_warnings().into_iter().filter(|it| !is_meant(it)).collect();
    require(warnings.is_empty(), || warnings.join("; "))
}

/// The kinetic and potential energy, less the work of walls and of cohesion.
fn free_energy(world: &World, Moment { sample, solids }: &Moment) -> f64 {
    let potential = |&(mass, place, velocity): &(f64, DVec3, DVec3)| {
        // A step's velocity is that of its middle.
        let midway =
            place - 0.5 * velocity * if sample.time > 0.0 { sample.time_step } else { 0.0 };
        0.5 * world.field_strength() * midway.length_squared() - mass * world.gravity.dot(midway)
    };
    sample.kinetic_energy + solids.iter().map(potential).sum::<f64>()
        - sample.energy.walls
        - sample.energy.cohesion
}

fn obeys_the_laws(world: &World, kind: BackendKind) -> Outcome {
    let moments = run(world, kind, |scene| scene)?;
    let mass: f64 = moments[0].solids.iter().map(|solid| solid.0).sum();
    let peak = moments.iter().map(|it| it.sample.kinetic_energy).fold(0.0, f64::max);
    let slack = 0.02 * peak + 0.004 * mass * world.gravity.length() * world.size;
    let momentum = |it: &Moment| it.solids.iter().map(|solid| solid.0 * solid.2).sum::<DVec3>();
    let is_closed = world.vessel == Vessel::None
        && world.pull == 0.0
        && !world.solids.iter().any(|it| it.is_hinged);
    let mut least = f64::MAX;
    for moment in &moments {
        let time = moment.sample.time;
        let energy = free_energy(world, moment);
        require(energy <= least + slack, || {
            format!("by t = {time:.3e} it has gained {:.3} of its energy", (energy - least) / peak)
        })?;
        least = least.min(energy + moment.sample.energy.elastic);
        let drift = (momentum(moment) - momentum(&moments[0])).length() / (mass * world.speed);
        require(!is_closed || drift < 1e-4, || format!("its momentum has changed by {drift:.1e}"))?;
        let is_inside = moment.solids.iter().all(|solid| world.depth_of(solid.1, time) > 0.0);
        require(is_inside, || format!("by t = {time:.3e} a solid has passed through a wall"))?;
    }
    Ok(())
}

fn agree(world: &World, one: &[Moment], other: &[Moment]) -> Outcome {
    agree_within(0.1, world, one, other)
}

/// Two runs must end within a `share` of the size of each other, and pass through like velocities.
fn agree_within(share: f64, world: &World, one: &[Moment], other: &[Moment]) -> Outcome {
    let last = SAMPLES as usize - 2;
    for (number, &(_, place, velocity)) in one[last].solids.iter().enumerate() {
        let apart = place.distance(other[last].solids[number].1) / world.size;
        // An impact may come a little sooner in one run than in the other.
        let misses =
            other[last - 2..].iter().map(|it| it.solids[number].2.distance(velocity) / world.speed);
        let miss = misses.fold(f64::MAX, f64::min);
        require(apart < share && miss < share, || {
            format!("they end {apart:.3} sizes and {miss:.3} speeds apart")
        })?;
    }
    Ok(())
}

fn on_cpu(world: &World) -> Outcome<Vec<Moment>> {
    run(world, BackendKind::Cpu, |scene| scene)
}

/// A sequence of impacts can be chaotic. Short steps then disagree among themselves, and the scene
/// is not judged.
fn agrees_with_a_far_shorter_step(world: &World) -> Outcome {
    let in_steps = |count: f64| {
        run(world, BackendKind::Reference, |scene| {
            scene.with("run.time_step", world.duration / count)
        })
    };
    let fine = in_steps(4000.0)?;
    let Err(problem) = agree(world, &on_cpu(world)?, &fine) else { return Ok(()) };
    let is_determinate = [1600.0, 2600.0, 10_000.0].into_iter().all(|count| {
        in_steps(count).is_ok_and(|other| agree_within(0.03, world, &other, &fine).is_ok())
    });
    require(!is_determinate, || problem)
}

#[test]
fn crowds_gain_no_energy_keep_their_momentum_and_stay_inside() {
    for_seeds(seeds(0..60), Dice::crowd, |world| obeys_the_laws(world, BackendKind::Cpu));
}

#[test]
fn crowds_do_so_on_the_reference() {
    for_seeds(seeds(60..70), Dice::crowd, |world| obeys_the_laws(world, BackendKind::Reference));
}

/// Each scene compiles shaders of its own, so there are few.
#[test]
fn crowds_do_so_on_the_gpu() {
    if has_gpu() {
        for_seeds(seeds(70..72), Dice::crowd, |world| obeys_the_laws(world, BackendKind::Gpu));
    }
}

#[test]
fn crowds_do_so_on_several_ranks() {
    let shared = |dice: &mut Dice| World { ranks: 3, ..dice.crowd() };
    for_seeds(seeds(0..8), shared, |world| obeys_the_laws(world, BackendKind::Cpu));
}

#[test]
fn an_encounter_across_two_ranks_is_that_of_one() {
    for_seeds(seeds(0..30), Dice::encounter, |world| {
        agree(world, &on_cpu(world)?, &on_cpu(&World { ranks: 2, ..world.clone() })?)
    });
}

/// Scenes this small are tiled only when they ask for it.
#[test]
fn crowds_do_so_in_tiles() {
    let tiled = |dice: &mut Dice| {
        let world = dice.crowd();
        World {
            laws: world.laws + "[solver]\norder = 'tiled'\n",
            duration: 0.3 * world.duration,
            ..world
        }
    };
    if has_gpu() {
        for_seeds(seeds(72..73), tiled, |world| obeys_the_laws(world, BackendKind::Gpu));
    }
}

/// The run's own checks of overlap and energy must hold.
#[test]
fn crowds_on_a_bed_of_spheres_run_without_a_warning() {
    for_seeds(seeds(0..6), Dice::bed, |world| {
        let moments = on_cpu(world)?;
        let last = moments.last().unwrap();
        let is_inside = last.solids.iter().all(|it| world.depth_of(it.1, world.duration) > 0.0);
        require(is_inside, || "a solid has passed through a wall".into())
    });
}

fn ends_by_naming_the_ram(world: &World) -> Outcome {
    let problem = on_cpu(world).err().ok_or("it ran to its end")?;
    require(problem.contains("`ram`"), || problem)
}

#[test]
fn a_crowd_under_a_ram_fails_in_good_time_and_names_it() {
    for_seeds(seeds(0..8), Dice::squeeze, ends_by_naming_the_ram);
}

#[test]
fn a_body_lands_as_a_like_grain_does() {
    for_seeds(
        seeds(0..60),
        |dice| dice.landing(false),
        |world| {
            let mut twin = world.clone();
            twin.solids[0].mass = Some(0.0);
            agree(world, &on_cpu(world)?, &on_cpu(&twin)?)
        },
    );
}

#[test]
fn a_mesh_a_block_and_a_disc_take_a_landing_as_a_plane_does() {
    for_seeds(
        seeds(0..60),
        |dice| {
            let is_body = dice.chance(0.5);
            dice.landing(is_body)
        },
        |world| {
            let on_plane = on_cpu(world)?;
            [Vessel::Mesh, Vessel::Blocks, Vessel::Drum].into_iter().try_for_each(|vessel| {
                let twin = on_cpu(&World { vessel, ..world.clone() });
                twin.and_then(|twin| agree(world, &on_plane, &twin))
                    .map_err(|it| format!("{vessel:?}: {it}"))
            })
        },
    );
}

#[test]
fn a_landing_is_that_of_a_far_shorter_step() {
    for_seeds(
        seeds(0..30),
        |dice| {
            let is_body = dice.chance(0.5);
            dice.landing(is_body)
        },
        agrees_with_a_far_shorter_step,
    );
}

#[test]
fn an_encounter_is_that_of_a_far_shorter_step() {
    for_seeds(seeds(0..30), Dice::encounter, agrees_with_a_far_shorter_step);
}
