//! One bed on several ranks, which are threads here.

use coulee::internal::on_ranks;
use coulee::{BackendKind, Grain, Options, Sample, Scene, Simulation};
use glam::DVec3;
use tempfile::TempDir;

use crate::support::*;

fn kinds() -> impl Iterator<Item = BackendKind> {
    [BackendKind::Reference, BackendKind::Cpu]
        .into_iter()
        .chain(has_gpu().then_some(BackendKind::Gpu))
}

fn shared<T>(
    ranks: usize,
    kind: BackendKind,
    scene: &Scene,
    work: impl FnOnce(&mut Simulation) -> T,
) -> T {
    println!("on {ranks} ranks of {kind}");
    on_ranks(ranks, Options::default().backend(kind), |options| {
        work(&mut Simulation::new(scene, options).unwrap_or_else(|error| panic!("{error}")))
    })
}

fn ending(simulation: &mut Simulation) -> (Vec<Grain>, Sample) {
    (finish(simulation), simulation.sample())
}

fn column(count: u32, friction: f64) -> Scene {
    scene(
        0.9,
        friction,
        &(fill(count, 0.01, [0.08, 0.08, 0.0016 * f64::from(count)]) + FLOOR + &sides(0.08)),
    )
}

#[test]
fn a_floor_bears_a_column_that_is_cut_across() {
    let counts = [2, 3, 8].map(|ranks| (ranks, BackendKind::Cpu));
    for (ranks, kind) in kinds().map(|kind| (2, kind)).skip(2).chain(counts) {
        let (sample, grains) = shared(ranks, kind, &column(200, 0.0), |it| {
            (sample_from(it, 0.7), it.grains().unwrap())
        });
        assert_eq!(grains.len(), 200);
        assert_near(-sample.walls[0].force[2] / weight(&grains), 1.0, 0.02);
        assert!(overlap(&grains) < 0.002);
    }
}

/// The relaxed problem has one answer, so a tight solve must find it however the bed is cut.
#[test]
fn a_tight_solve_is_that_of_one_rank() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("bed");
    let mut falling = on(BackendKind::Cpu, &column(120, 0.3));
    falling.advance_to(0.2).unwrap();
    falling.save(&path).unwrap();
    for method in METHODS {
        let keys = format!("[[grains]]\ncheckpoint = {path:?}\n{FLOOR}{}", sides(0.08));
        let step = scene(0.002, 0.3, &keys)
            .with("run.time_step", 0.001)
            .with("solver", format!("{{ method = '{method}', friction = 'relaxed', tolerance = 1e-9, iterations = 100000 }}"));
        let whole = finish(&mut on(BackendKind::Reference, &step));
        let cut = shared(3, BackendKind::Reference, &step, finish);
        let apart = whole
            .iter()
            .zip(&cut)
            .map(|(a, b)| DVec3::from(a.velocity).distance(b.velocity.into()));
        assert_near(apart.fold(0.0, f64::max), 0.0, 1e-4);
    }
}

/// Smooth grains that fly about a periodic box, and cross every cut.
fn gas(shape: &str) -> Scene {
    let cloud = |velocity: [f64; 3]| {
        format!(
            "[[grains]]\nmaterial = 'grain'\ncount = 60\nshape = {{ {shape} }}\nvelocity = {velocity:?}\n\
             region = {{ type = 'box', min = [0, 0, 0], max = [0.2, 0.15, 0.12] }}\n"
        )
    };
    let domain = "[domain]\nmin = [0, 0, 0]\nmax = [0.2, 0.15, 0.12]\nperiodic = ['x', 'y', 'z']\n";
    scene(0.15, 0.0, &(cloud([1.0, 0.2, 0.0]) + &cloud([-0.6, 0.1, 0.3]) + domain))
        .with("run.gravity", "[0, 0, 0]")
        .with("materials.grain.restitution", 1.0)
}

#[test]
fn a_periodic_gas_keeps_its_momentum_and_its_energy() {
    let momentum =
        |grains: &[Grain]| grains.iter().map(|it| DVec3::from(it.velocity)).sum::<DVec3>();
    for kind in kinds() {
        shared(4, kind, &gas("type = 'sphere', radius = 0.008"), |simulation| {
            let (before, energy) =
                (simulation.grains().unwrap(), simulation.sample().kinetic_energy);
            let (after, sample) = ending(simulation);
            assert_near(momentum(&after).distance(momentum(&before)), 0.0, 1e-3);
            assert_near(sample.kinetic_energy / energy, 1.0, 0.02);
            assert!(
                before.iter().zip(&after).filter(|(a, b)| a.velocity != b.velocity).count() > 80
            );
            assert!(overlap(&after) < 0.002);
        });
    }
}

/// A slab on a slider lies on a bed of ellipsoids with rolling resistance, across every cut.
fn pressed_bed() -> Scene {
    let eggs = fill(64, 0.01, [0.16, 0.12, 0.06]).replace(
        "type = 'sphere', radius = 0.01",
        "type = 'ellipsoid', radii = [0.012, 0.008, 0.008]",
    );
    let slab =
        body("slab", "type = 'box', size = [0.15, 0.15, 0.02]", [0.08, 0.08, 0.09], "mass = 0.5");
    let guide = joint("guide", "prismatic", ["slab", "world"], "axis = [0, 0, 1]");
    with_property(
        scene(0.4, 0.5, &(eggs + &slab + &guide + FLOOR + &sides(0.16))),
        "rolling_resistance",
        0.1,
    )
}

#[test]
fn a_body_that_spans_the_ranks_is_borne_by_all_of_them() {
    let block =
        body("slab", "type = 'box', size = [0.15, 0.15, 0.02]", [0.08, 0.08, 0.08], "mass = 0.5");
    let on_spheres =
        scene(0.6, 0.5, &(fill(100, 0.01, [0.16, 0.16, 0.06]) + &block + FLOOR + &sides(0.16)));
    for (kind, scene) in
        kinds().map(|kind| (kind, on_spheres.clone())).chain([(BackendKind::Cpu, pressed_bed())])
    {
        shared(2, kind, &scene, |simulation| {
            let sample = sample_from(simulation, simulation.duration() - 0.1);
            let borne: f64 = sample.walls.iter().map(|wall| -wall.force[2]).sum();
            assert_near(borne / (G * (sample.mass + 0.5)), 1.0, 0.03);
            assert!(sample.bodies[0].position[2] > 0.025);
        });
    }
}

/// It has a mesh, a moving wall, a source, a sink, gauges and contact laws.
fn plant() -> Scene {
    Scene::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/plant.toml")).unwrap()
}

#[test]
fn a_run_resumes_to_the_bit_on_as_many_ranks_and_goes_on_with_any_number() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("checkpoint");
    let short = pressed_bed().with("run.duration", 0.2);
    for (kind, scene) in
        kinds().skip(1).map(|kind| (kind, plant())).chain([(BackendKind::Cpu, short)])
    {
        let whole = shared(3, kind, &scene, |simulation| {
            simulation.advance_to(0.7 * simulation.duration()).unwrap();
            simulation.save(&path).unwrap();
            ending(simulation)
        });
        let resume =
            |options: &Options| ending(&mut Simulation::resume(&scene, options, &path).unwrap());
        assert!(on_ranks(3, Options::default().backend(kind), resume) == whole);
        let on_cpu = Options::default().backend(BackendKind::Cpu);
        for (grains, _) in [resume(&on_cpu), on_ranks(2, on_cpu.clone(), resume)] {
            assert_near(grains.len() as f64 / whole.0.len() as f64, 1.0, 0.15);
        }
    }
}

#[test]
fn gauges_count_no_ghost() {
    let gauges = "[[gauges]]\nname = 'all'\ntype = 'region'\nregion = { type = 'box', min = [-1, -1, -9], max = [1, 1, 1] }\n\
                  [[gauges]]\nname = 'down'\ntype = 'flow'\npoint = [0, 0, -0.01]\nnormal = [0, 0, -1]\n";
    let falling = scene(0.3, 0.3, &(fill(150, 0.01, [0.2, 0.1, 0.1]) + gauges));
    let drained = falling
        .clone()
        .with("sinks", "[{ name = 'out', below = -0.1 }]")
        .with("output.residence", true);
    for kind in kinds() {
        let sample = shared(3, kind, &falling, ending).1;
        assert_near(reading(&sample, "all_grains"), 150.0, 1e-3);
        assert_eq!(reading(&sample, "down_count"), 150.0);
        let sample = shared(3, kind, &drained, ending).1;
        assert_eq!((sample.grains, sample.sinks[0].count), (0, 150));
    }
}

#[test]
fn a_lone_ball_bounces_through_empty_regions() {
    let (_folder, ball) = lone(
        0.6,
        0.0,
        "type = 'sphere', radius = 0.01",
        [0.0, 0.0, 0.2, 1.0, 0.5, 0.0, 0.0, 0.0, 0.0],
        FLOOR,
    );
    let ball = with_property(ball, "restitution", 0.8);
    for kind in kinds() {
        let [whole, cut] = [finish(&mut on(kind, &ball)), shared(3, kind, &ball, finish)];
        assert_near(DVec3::from(whole[0].position).distance(cut[0].position.into()), 0.0, 1e-6);
    }
}

#[test]
fn threads_do_not_change_the_bits_of_a_rank() {
    let bed = scene(0.1, 0.4, &(fill(6000, 0.01, [0.6, 0.3, 0.26]) + FLOOR));
    let ends = [1, 3].map(|threads| {
        let options = Options::default().backend(BackendKind::Cpu).threads(threads);
        on_ranks(2, options, |options| finish(&mut Simulation::new(&bed, options).unwrap()))
    });
    assert!(ends[0] == ends[1]);
}

#[test]
fn what_ranks_cannot_do_is_refused_by_name() {
    let refusal = |kind, scene: Scene| {
        on_ranks(2, Options::default().backend(kind), |options| {
            Simulation::new(&scene, options).err().unwrap().to_string()
        })
    };
    let colony =
        Scene::open(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/papers/colony.toml")).unwrap();
    assert!(refusal(BackendKind::Cpu, colony).contains("`growth`"));
    assert!(
        refusal(BackendKind::Gpu, column(50, 0.3).with("solver.tolerance", 1e-4))
            .contains("`solver.tolerance`")
    );
}

#[test]
fn a_heavy_slab_does_not_set_a_cut_bed_ringing() {
    let size = "type = 'box', size = [0.22, 0.22, 0.01]";
    let slab =
        body("slab", size, [0.1125, 0.1125, 0.22], &format!("mass = {}", 4000.0 * mass(0.01)));
    let bed =
        scene(1.4, 0.25, &(fill(1000, 0.01, [0.225, 0.225, 0.2]) + &slab + FLOOR + &sides(0.225)));
    let loads = shared(3, BackendKind::Cpu, &bed, |simulation| {
        let load = |count: i32| {
            simulation.advance_to(1.2 + 0.005 * f64::from(count)).unwrap();
            let sample = simulation.sample();
            sample.walls.iter().map(|wall| -wall.force[2]).sum::<f64>()
                / (G * (sample.mass + 4000.0 * mass(0.01)))
        };
        (0..40).map(load).skip(1).collect::<Vec<_>>()
    });
    loads.into_iter().for_each(|load| assert_near(load, 1.0, 0.02));
}

#[test]
fn a_large_fill_is_made_in_bands_that_leave_no_layers_or_gaps() {
    const RADIUS: f64 = 0.01;
    const LENGTH: f64 = 3.0;
    for packing in [0.2, 0.5] {
        let width = (30_000.0 * mass(RADIUS) / DENSITY / packing / LENGTH).sqrt();
        let bar = scene(1e-4, 0.3, &fill(30_000, RADIUS, [LENGTH, width, width]));
        let grains = shared(2, BackendKind::Cpu, &bar, finish);
        assert_eq!(grains.len(), 30_000);
        let mut places: Vec<_> = grains.iter().map(|grain| grain.position[0]).collect();
        assert!(places[..7000].iter().all(|&x| x < 0.3 * LENGTH), "it was not made in bands");
        places.sort_by(f64::total_cmp);
        // Layers would show in some stretch of two diameters. A dense fill cannot quite mesh with the band
        // before it, as it could not with a wall.
        let least = if packing < 0.25 { 0.85 } else { 0.7 };
        let below = |x: f64| places.partition_point(|&it| it < x) as f64;
        for x in (10..290).map(|step| f64::from(step) * RADIUS) {
            let share = (below(x + 4.0 * RADIUS) - below(x)) / 30_000.0;
            assert!((least..1.15).contains(&(share * LENGTH / (4.0 * RADIUS))), "{share} at {x}");
        }
    }
}

/// The first rank writes them a slice at a time.
#[cfg(feature = "cli")]
#[test]
fn a_bed_passes_through_the_ranks_into_the_same_files() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("bed");
    let walls = FLOOR.to_owned() + &sides(0.3);
    let mut falling =
        on(BackendKind::Cpu, &scene(0.2, 0.3, &(fill(2000, 0.01, [0.3, 0.3, 0.2]) + &walls)));
    falling.advance_to(0.2).unwrap();
    falling.save(&path).unwrap();
    let again = scene(1e-3, 0.3, &format!("[[grains]]\ncheckpoint = {path:?}\n{walls}"))
        .with("output", "{ frame_every = 1e-3, dumps = true, contacts = true }");
    let record = |name: &str, options: &Options| {
        let output = coulee::Output::new(folder.path().join(name)).report(false);
        let mut recording = coulee::Recording::open(&again, options, &output).unwrap().unwrap();
        recording.advance_to(1e-3).unwrap();
        recording.finish().unwrap();
        let read =
            |file| std::fs::read(folder.path().join(name).join("frames").join(file)).unwrap();
        ["grains_000000.vtp", "grains_000000.dump", "contacts_000000.vtp"].map(read)
    };
    let options = Options::default().backend(BackendKind::Cpu);
    let whole = record("whole", &options);
    assert!(whole[2].len() > 100_000);
    assert!(whole == on_ranks(3, options, |options| record("cut", options)));
}
