//! Many grains: statics, parity over whole runs, and repeatability.

use coulee::{BackendKind, Grain, Options, Simulation};
use glam::DVec3;

use crate::support::{
    FLOOR, G, assert_near, everywhere, fill, finish, has_gpu, mass, on, overlap, scene, sides,
    wall, weight,
};

fn rms_speed(grains: &[Grain]) -> f64 {
    (grains.iter().map(|grain| DVec3::from(grain.velocity).length_squared()).sum::<f64>()
        / grains.len() as f64)
        .sqrt()
}

#[test]
fn a_deep_bed_comes_to_rest_on_its_floor_whatever_its_scale() {
    for diameter in [0.06_f64, 0.0005] {
        let width = 4.0 * diameter;
        let tick = (diameter / 0.06).sqrt();
        let parts =
            fill(800, diameter / 2.0, [width, width, 85.0 * diameter]) + FLOOR + &sides(width);
        let scene = scene(3.5 * tick, 0.6, &parts).with("materials.wall.friction", 0);
        let mut simulation = on(BackendKind::Cpu, &scene);
        simulation.advance_to(3.0 * tick).unwrap();
        assert!(simulation.sample().max_overlap < 0.004);
        let grains = finish(&mut simulation);
        assert_near(-simulation.sample().walls[0].force[2] / weight(&grains), 1.0, 0.01);
        assert!(overlap(&grains) < 0.002 && rms_speed(&grains) < 0.02 * (G * diameter).sqrt());
    }
}

#[test]
fn a_bed_carries_a_ball_ten_times_the_size_of_its_grains() {
    let ball = "[[grains]]\nmaterial = 'grain'\ncount = 1\nshape = { type = 'sphere', radius = 0.05 }\n\
                region = { type = 'box', min = [0, 0, 0.035], max = [0.105, 0.105, 0.136] }\n";
    let scene =
        scene(0.35, 0.5, &(fill(330, 0.005, [0.105, 0.105, 0.035]) + ball + FLOOR + &sides(0.105)));
    for mut simulation in everywhere(&scene) {
        simulation.advance_to(0.3).unwrap();
        assert!(simulation.sample().max_overlap < 0.004);
        let grains = finish(&mut simulation);
        let load: f64 = simulation.sample().walls.iter().map(|wall| -wall.force[2]).sum();
        assert_near(load / weight(&grains), 1.0, 0.03);
        assert!(overlap(&grains) < 0.002 && grains[330].position[2] > 0.055);
    }
}

/// Rounding grows thirtyfold in each 10 ms of this collapse, so the back ends agree grain by grain
/// only briefly.
#[test]
fn the_back_ends_follow_the_same_paths_through_a_short_collapse() {
    for law in ["coulomb", "relaxed"] {
        let scene = scene(0.06, 0.4, &(fill(240, 0.01, [0.15, 0.15, 0.11]) + FLOOR + &sides(0.15)));
        let scene = scene
            .with("solver.friction", law)
            .with("run.time_step", 0.0005)
            .with("solver.iterations", 30);
        let runs: Vec<_> =
            everywhere(&scene).map(|mut run| (finish(&mut run), run.sample())).collect();
        let (want, want_sample) = &runs[0];
        assert!(want_sample.contacts > 200);
        for (got, sample) in &runs[1..] {
            for (want, got) in want.iter().zip(got) {
                assert_near(
                    DVec3::from(want.position).distance(got.position.into()),
                    0.0,
                    0.001 * 0.02,
                );
            }
            assert_near(sample.walls[0].force[2] / want_sample.walls[0].force[2], 1.0, 1e-3);
            assert_near(sample.kinetic_energy / want_sample.kinetic_energy, 1.0, 1e-2);
        }
    }
}

#[test]
fn the_back_ends_drain_a_hopper_alike_and_lose_nothing() {
    let funnel = wall(
        "funnel",
        "type = 'cone', from = [0.06, 0.06, -0.06], to = [0.06, 0.06, 0], radii = [0.03, 0.09]",
    );
    let parts =
        fill(600, 0.005, [0.12, 0.12, 0.05]) + &funnel + "[[sinks]]\nname = 'out'\nbelow = -0.08\n";
    let mut discharged = Vec::new();
    for mut simulation in everywhere(&scene(0.35, 0.3, &parts)) {
        let start = weight(&simulation.grains().unwrap());
        let left = finish(&mut simulation);
        let sink = simulation.sample().sinks.remove(0);
        assert_eq!(left.len() as u64 + sink.count, 600);
        assert_near((weight(&left) + G * sink.mass) / start, 1.0, 1e-6);
        discharged.push(sink.mass / mass(0.005));
    }
    assert!(discharged[0] > 200.0);
    discharged.iter().for_each(|count| assert_near(count / discharged[0], 1.0, 0.1));
}

#[test]
fn runs_repeat_to_the_bit_at_any_thread_count() {
    let scene = scene(0.04, 0.4, &(fill(5000, 0.01, [0.6, 0.5, 0.13]) + FLOOR));
    let run = |options: Options| {
        let mut simulation = Simulation::new(&scene, &options).unwrap();
        (finish(&mut simulation), simulation.sample())
    };
    let on_threads = |threads| run(Options::default().backend(BackendKind::Cpu).threads(threads));
    assert!(on_threads(1) == on_threads(3));
    if has_gpu() {
        let on_gpu = || run(Options::default().backend(BackendKind::Gpu));
        assert!(on_gpu() == on_gpu());
    }
}
