//! Fills, size distributions, sources, sinks by region, and recirculation.

use coulee::{BackendKind, Grain, Scene};

use crate::support::*;

const BOX: &str = "region = { type = 'box', min = [0, 0, 0], max = [0.3, 0.3, 0.3] }";

fn filled(keys: &str) -> Scene {
    scene(1.0, 0.3, &format!("[[grains]]\nmaterial = 'grain'\n{BOX}\n{keys}\n"))
}

fn grains_of(scene: &Scene) -> Vec<Grain> {
    on(BackendKind::Cpu, scene).grains().unwrap()
}

/// The share of grains below a diameter, each counted with this power of its size.
fn passing(grains: &[Grain], diameter: f64, power: i32) -> f64 {
    let total = |most: f64| {
        grains
            .iter()
            .filter(|it| 2.0 * it.radius < most)
            .map(|it| it.radius.powi(power))
            .sum::<f64>()
    };
    total(diameter) / total(f64::MAX)
}

fn source(keys: &str) -> String {
    format!(
        "[[sources]]\nname = 'chute'\nregion = {{ type = 'box', min = [0, 0, 0.1], max = [0.1, 0.1, 0.16] }}\n{keys}\n"
    )
}

#[test]
fn each_distribution_is_followed_by_number_or_by_mass() {
    let cases = [
        ("type = 'uniform', min = 0.004, max = 0.008", 0, [(0.005, 0.25), (0.007, 0.75)]),
        (
            "type = 'uniform', min = 0.004, max = 0.008, by = 'mass'",
            3,
            [(0.005, 0.25), (0.007, 0.75)],
        ),
        ("type = 'normal', mean = 0.006, deviation = 0.001", 0, [(0.006, 0.5), (0.007, 0.842)]),
        (
            "type = 'log-normal', median = 0.005, factor = 1.3, by = 'mass'",
            3,
            [(0.005, 0.5), (0.0065, 0.842)],
        ),
        (
            "type = 'sieve', openings = [0.008, 0.006, 0.004, 0.003, 0.001], passing = [100, 70, 15, 0, 0]",
            3,
            [(0.004, 0.15), (0.006, 0.7)],
        ),
    ];
    for (sizes, power, points) in cases {
        let grains = grains_of(&filled(&format!("mass = 1.0\nsizes = {{ {sizes} }}")));
        assert_near(weight(&grains) / G, 1.0, 0.002);
        points.into_iter().for_each(|(diameter, share)| {
            assert_near(passing(&grains, diameter, power), share, 0.003)
        });
    }
    let retained = "count = 9\nsizes = { type = 'sieve', openings = [0.001, 0.002, 0.003], passing = [0, 60, 40] }";
    assert_refused(&filled(retained), &["sizes.passing", "not what each sieve retains"]);
}

#[test]
fn a_fill_to_a_level_settles_there() {
    let domain = "[domain]\nmin = [0, 0, -1]\nmax = [0.08, 0.08, 1]\nperiodic = ['x', 'y']\n";
    let rest =
        fill(1, 0.005, [0.08, 0.08, 0.4]).replace("count = 1", "level = 0.15") + FLOOR + domain;
    let grains = finish(&mut on(BackendKind::Cpu, &scene(0.7, 0.2, &rest)));
    let middle = grains.iter().map(|grain| grain.position[2]).sum::<f64>() / grains.len() as f64;
    assert_near(2.0 * middle, 0.15, 0.006);
}

#[test]
fn fills_of_one_region_mix_even_when_dense() {
    let part = |group: &str| {
        fill(1100, 0.01, [0.27; 3]).replace("spread = 0.05", &format!("group = '{group}'"))
    };
    let mut simulation = on(BackendKind::Cpu, &scene(1.0, 0.3, &(part("red") + &part("blue"))));
    let sample = simulation.sample();
    assert_near(reading(&sample, "red_mass"), 1100.0 * mass(0.01), 1e-5);
    assert_near(reading(&sample, "red_z"), reading(&sample, "blue_z"), 0.01);
    assert!(overlap(&simulation.grains().unwrap()) <= 0.0);
}

#[test]
fn a_source_keeps_its_rate_without_overlap_and_the_mass_balances() {
    let keys = "material = 'grain'\nsizes = { type = 'uniform', min = 0.008, max = 0.014 }\nmass_rate = 1.5\nfrom = 0.05\nuntil = 0.35";
    let sink = "[[sinks]]\nname = 'pit'\nregion = { type = 'cylinder', from = [0.05, 0.05, -0.1], to = [0.05, 0.05, 0], radius = 0.2 }\n";
    for mut simulation in everywhere(&scene(0.6, 0.3, &(source(keys) + sink))) {
        for (time, fed) in [(0.05, 0.0), (0.2, 0.225), (0.3, 0.375), (0.6, 0.45)] {
            simulation.advance_to(time).unwrap();
            let sample = simulation.sample();
            assert_near(sample.sources[0].mass, fed, 0.005);
            assert_near(sample.mass + sample.sinks[0].mass, sample.sources[0].mass, 1e-6);
            assert_eq!(sample.grains + sample.sinks[0].count, sample.sources[0].count);
            assert!(sample.max_overlap < 0.004 && sample.sources[0].shortfall == 0.0, "{sample:?}");
        }
        assert!(finish(&mut simulation).is_empty());
    }
}

#[test]
fn a_buried_source_reports_its_shortfall() {
    let keys = "material = 'grain'\nshape = { type = 'ellipsoid', radii = [0.02, 0.015, 0.012] }\nrate = 200";
    let mut simulation =
        on(BackendKind::Cpu, &scene(1.0, 0.3, &(source(keys) + FLOOR + &sides(0.1))));
    simulation.advance_to(1.0).unwrap();
    let (sample, warnings) = (simulation.sample(), simulation.take_warnings());
    let chute = &sample.sources[0];
    assert!(
        chute.count < 100 && warnings.len() == 1 && warnings[0].contains("`chute` finds no room"),
        "{warnings:?}"
    );
    assert_near(chute.shortfall, chute.mass * (200.0 / chute.count as f64 - 1.0), 1e-6);
}

#[test]
fn recycled_grains_keep_their_ids_and_sizes_and_stay_for_a_fall() {
    let rest = fill(12, 0.005, [0.1, 0.1, 0.05])
        + &source("recycle = 'pit'")
        + "[[sinks]]\nname = 'pit'\nbelow = -0.3\n";
    for mut simulation in everywhere(&scene(1.0, 0.3, &rest)) {
        let sizes =
            |grains: Vec<Grain>| grains.iter().map(|it| (it.id, it.radius)).collect::<Vec<_>>();
        let before = sizes(simulation.grains().unwrap());
        assert_eq!(sizes(finish(&mut simulation)), before);
        let sample = simulation.sample();
        assert_eq!((sample.sinks[0].count, sample.sources[0].count), (36, 36));
        let fall = |height: f64| (2.0 * height / G).sqrt();
        assert_near(
            sample.sinks[0].residence.unwrap(),
            (fall(0.325) + 2.0 * fall(0.43)) / 3.0,
            0.006,
        );
    }
}

#[test]
fn sources_that_cannot_work_are_refused() {
    let with = |keys: &str| scene(1.0, 0.3, &(fill(1, 0.01, [0.1; 3]) + &source(keys)));
    assert_refused(
        &with("material = 'grain'\nshape = { type = 'sphere', radius = 0.01 }"),
        &["sources.0.rate", "mass_rate"],
    );
    assert_refused(&with("recycle = 'pit'"), &["sources.0.recycle", "no sink"]);
    assert_refused(
        &filled("count = 5\nmass = 1\nshape = { type = 'sphere', radius = 0.01 }"),
        &["grains.0.mass", "second amount"],
    );
}
