//! Dense fills are random packings, and grains may differ widely in size.

use coulee::{BackendKind, Grain};
use glam::DVec3;

use crate::support::*;

/// Steinhardt's Q6 over all the bonds of up to 1.2 diameters: 0.57 in a close-packed crystal, and
/// near zero without order.
fn bond_order(grains: &[Grain]) -> f64 {
    let ways = grains.iter().enumerate().flat_map(|(index, a)| {
        let way = move |b: &Grain| (DVec3::from(a.position) - DVec3::from(b.position)) / a.radius;
        grains[..index].iter().map(way)
    });
    let bonds: Vec<_> = ways.filter(|way| way.length() < 2.4).map(DVec3::normalize).collect();
    let legendre = |x: f64| (((231.0 * x * x - 315.0) * x * x + 105.0) * x * x - 5.0) / 16.0;
    let sum: f64 = bonds.iter().flat_map(|a| bonds.iter().map(|b| legendre(a.dot(*b)))).sum();
    sum.sqrt() / bonds.len() as f64
}

fn filled(count: u32, rest: &str) -> Vec<Grain> {
    let scene = scene(1.0, 0.3, &(fill(count, 0.005, [0.1; 3]) + rest)).with("grains.0.spread", 0);
    on(BackendKind::Cpu, &scene).grains().unwrap()
}

#[test]
fn a_dense_fill_is_random_until_only_a_crystal_would_fit() {
    let [random, crystal] = [1000, 1095].map(|count| filled(count, ""));
    assert!(bond_order(&random) < 0.1, "{}", bond_order(&random));
    assert!(bond_order(&crystal) > 0.4, "{}", bond_order(&crystal));
    assert!(overlap(&random).max(overlap(&crystal)) < 1e-6);
}

#[test]
fn a_dense_fill_keeps_clear_of_walls_and_of_its_region_s_sides() {
    let post = wall("post", "type = 'box', min = [0.03, 0.03, -1], max = [0.07, 0.07, 1]");
    let grains = filled(720, &post);
    assert!(bond_order(&grains) < 0.12 && overlap(&grains) < 1e-6);
    for grain in grains {
        let from_middle = (DVec3::from(grain.position) - 0.05).abs();
        let from_post = (from_middle.truncate() - 0.02).max(glam::DVec2::ZERO).length();
        assert!(from_middle.max_element() < 0.045 + 1e-7 && from_post > 0.005 - 1e-7);
    }
}

/// It leaves at two thirds of the height that it began at above the centre, and keeps its speed sideways.
#[test]
fn a_grain_of_1_mm_slides_off_one_of_125_mm() {
    let table = "x,y,z,radius\n0,0,0.0625,0.0625\n0.0063,0,0.125184209,0.0005\n";
    let (_folder, scene) = with_table(0.3, 0.0, FLOOR, table);
    for mut simulation in everywhere(&scene) {
        let small = finish(&mut simulation).pop().unwrap();
        let top: f64 = 0.125184209 - 0.0625;
        let cosine = 2.0 / 3.0 * top / 0.063;
        let sideways = (G * 0.063 * cosine).sqrt() * cosine;
        assert_near(small.velocity[0] / sideways, 1.0, 0.01);
    }
}

#[test]
fn a_wider_range_of_sizes_is_refused_in_millimetres() {
    let (_folder, scene) = with_table(0.1, 0.0, "", "x,y,z,radius\n0,0,0,0.1\n1,0,0,0.0005\n");
    assert_refused(&scene, &["from 1 to 200 mm", "125 times"]);
}

#[test]
fn a_fill_that_another_crowds_out_of_half_its_region_is_warned_of() {
    let warnings = |height: f64| {
        let fills = fill(400, 0.005, [0.1; 3]) + &fill(300, 0.0049, [0.1, 0.1, height]);
        on(BackendKind::Cpu, &scene(1.0, 0.3, &fills)).take_warnings()
    };
    assert!(warnings(0.2).concat().contains("`grains.1` shares 50% of its region"));
    assert_eq!(warnings(0.1), [""; 0]);
}

#[test]
fn a_sample_that_is_too_small_for_its_sieve_curve_draws_a_warning() {
    let warnings = |mass: f64| {
        let keys = format!(
            "[[grains]]\nmaterial = 'grain'\nmass = {mass}\nregion = {{ type = 'box', min = [0, 0, 0], max = [1, 1, 1] }}\n\
             sizes = {{ type = 'sieve', openings = [0.004, 0.12], passing = [0, 100] }}\n"
        );
        on(coulee::BackendKind::Cpu, &scene(1.0, 0.5, &keys)).take_warnings()
    };
    assert!(warnings(0.3)[0].contains("coarsest"));
    assert_eq!(warnings(30.0), [""; 0]);
}
