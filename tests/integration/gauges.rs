//! Gauges, against a crystal whose every force is known.

use std::f64::consts::FRAC_PI_6;

use crate::support::*;

const R: f64 = 0.01;

/// Four columns of six balls on a floor, a little apart.
fn columns() -> String {
    let ball = |index: u32| {
        let [x, y] = [index % 2, index / 2 % 2].map(|at| R + 0.021 * f64::from(at));
        format!("{x},{y},{},{R}\n", R * f64::from(2 * (index / 4) + 1))
    };
    "x,y,z,radius\n".to_owned() + &(0..24).map(ball).collect::<String>()
}

#[test]
fn a_region_shows_the_packing_coordination_and_stress_of_a_crystal() {
    let gauge = "group = 'all'\n[[gauges]]\nname = 'low'\ntype = 'region'\nregion = { type = 'box', min = [0, 0, 0], max = [0.04, 0.04, 0.04] }\n";
    let (_folder, scene) = with_table(0.3, 0.5, &(gauge.to_owned() + FLOOR), &columns());
    for mut simulation in [&scene, &with_jacobians(&scene)].into_iter().flat_map(everywhere) {
        assert_near(reading(&simulation.sample(), "low_packing"), FRAC_PI_6, 1e-6);
        let sample = sample_from(&mut simulation, 0.2);
        assert_near(reading(&sample, "low_grains"), 8.0, 1e-6);
        assert_near(reading(&sample, "low_coordination"), 2.0, 1e-6);
        // On average, five balls lie above a section of the lowest two.
        let stress = 5.0 * mass(R) * G / (4.0 * R * R);
        assert_near(reading(&sample, "low_szz"), stress, 0.005 * stress);
        assert_near(reading(&sample, "low_sxx"), 0.0, 0.005 * stress);
        assert_near(reading(&sample, "all_z"), 6.0 * R, 1e-4);
        assert_near(reading(&sample, "all_mass"), 24.0 * mass(R), 1e-6);
        let [x, y, _] = sample.walls[0].torque;
        assert_near(y, 24.0 * mass(R) * G * 0.0205, 2e-4);
        assert_near(x, -24.0 * mass(R) * G * 0.0205, 2e-4);
    }
}

#[test]
fn bands_add_up_to_the_force_on_their_wall() {
    let tube = wall(
        "tube",
        "type = 'cylinder', from = [0.04, 0.04, 0], to = [0.04, 0.04, 0.4], radius = 0.057",
    );
    let gauge = "[[gauges]]\nname = 'side'\ntype = 'bands'\nwall = 'tube'\nfrom = [0, 0, 0]\nto = [0, 0, 0.5]\ncount = 10\n";
    // The shear is measured during the fall. Once at rest, a bed may be wedged either way.
    for mut simulation in
        everywhere(&scene(0.25, 0.4, &(fill(150, R, [0.08, 0.08, 0.35]) + &tube + FLOOR + gauge)))
    {
        let sample = sample_from(&mut simulation, 0.05);
        let area = std::f64::consts::TAU * 0.057 * 0.05;
        let shear: f64 =
            (0..10).map(|band| area * reading(&sample, &format!("side_shear_{band}"))).sum();
        assert_near(shear, -sample.walls[0].force[2], 1e-4 * shear);
        assert!(
            shear > 0.0
                && reading(&sample, "side_pressure_0") > reading(&sample, "side_shear_0") / 0.4
        );
        assert_eq!(reading(&sample, "side_pressure_9"), 0.0);
    }
}

#[test]
fn a_flow_counts_net_crossings_in_its_region_and_across_a_seam() {
    let gauges = "[domain]\nmin = [0, -1, -1]\nmax = [0.1, 1, 1]\nperiodic = ['x']\n\
        [[gauges]]\nname = 'all'\ntype = 'flow'\npoint = [0.0001, 0, 0]\nnormal = [1, 0, 0]\n\
        [[gauges]]\nname = 'upper'\ntype = 'flow'\npoint = [0.07, 0, 0]\nnormal = [1, 0, 0]\n\
        region = { type = 'box', min = [-1, -1, 0.05], max = [1, 1, 1] }\n\
        [[gauges]]\nname = 'lane'\ntype = 'region'\nregion = { type = 'box', min = [0, -1, 0.05], max = [0.1, 1, 1] }\n";
    let (_folder, scene) =
        with_table(1.0, 0.3, gauges, "x,y,z,vx,radius\n0.05,0,0,0.5,0.01\n0.05,0,0.1,-0.2,0.01\n");
    for mut simulation in everywhere(&scene.with("run.gravity", "[0, 0, 0]")) {
        let sample = sample_from(&mut simulation, 0.5);
        assert_eq!([reading(&sample, "all_count"), reading(&sample, "upper_count")], [3.0, -2.0]);
        assert_near(reading(&sample, "all_mass"), 3.0 * mass(R), 1e-7);
        assert_near(reading(&sample, "lane_vx"), -0.2, 1e-5);
    }
}

#[test]
fn gauges_that_cannot_work_are_refused() {
    let with = |keys: &str| {
        scene(1.0, 0.3, &format!("{}{FLOOR}[[gauges]]\nname = 'g'\n{keys}", fill(1, R, [0.1; 3])))
    };
    let bands = "type = 'bands'\nfrom = [0, 0, 0]\nto = [0, 0, 1]\ncount = 4\n";
    assert_refused(
        &with(&format!("{bands}wall = 'flor'")),
        &["gauges.0.wall", "did you mean `floor`"],
    );
    assert_refused(&with(&format!("{bands}wall = 'floor'")), &["gauges.0.width"]);
    assert_refused(&with("type = 'triangles'\nwall = 'floor'"), &["must name one mesh"]);
    assert_refused(
        &with("type = 'grid'\nmin = [0, 0, 0]\nmax = [1, 1, 1]\ncells = [200, 200, 200]"),
        &["a million cells"],
    );
}
