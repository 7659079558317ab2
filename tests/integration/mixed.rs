//! A large bed of spheres keeps its own kernels beside shapes, joints and forces, and its answers.

use coulee::{BackendKind, Sample, Scene};

use crate::support::*;

/// 700 grains, which are enough for a mixed epoch, slide and roll along a belt between periodic
/// sides, with every contact law.
fn conveyor(rest: &str) -> Scene {
    let parts = fill(700, 0.005, [0.14, 0.14, 0.04])
        + FLOOR
        + "motions = [{ type = 'belt', velocity = [0.3, 0, 0] }]\n\
           [domain]\nmin = [0, 0, -1]\nmax = [0.14, 0.14, 1]\nperiodic = ['x', 'y']\n"
        + rest;
    let laws = [("restitution", 0.4), ("rolling_resistance", 0.05), ("cohesion", 0.05)];
    laws.iter().fold(scene(0.15, 0.4, &parts), |scene, law| with_property(scene, law.0, law.1))
}

fn outcome(kind: BackendKind, scene: &Scene) -> Sample {
    let mut simulation = on(kind, scene);
    // The warning that bodies do not repeat with the domain is expected.
    simulation.take_warnings();
    sample_from(&mut simulation, 0.0)
}

#[test]
fn a_far_joint_changes_no_answer_of_a_bed() {
    let arm = body("arm", "type = 'box', size = [0.02, 0.01, 0.01]", [0.07, 0.07, 0.5], "")
        + &joint(
            "pin",
            "revolute",
            ["arm", "world"],
            "point = [0.07, 0.07, 0.5]\naxis = [0, 0, 1]",
        );
    let [alone, mixed] = ["", &arm].map(|rest| outcome(BackendKind::Cpu, &conveyor(rest)));
    assert_near(mixed.kinetic_energy / alone.kinetic_energy, 1.0, 0.04);
    assert_near(mixed.energy.walls / alone.energy.walls, 1.0, 0.04);
    assert_near(mixed.walls[0].force[0] / alone.walls[0].force[0], 1.0, 0.04);
}

#[test]
fn spheres_among_ellipsoids_act_as_they_do_on_the_reference() {
    let ellipsoids = "[[grains]]\nmaterial = 'grain'\ncount = 40\nforce = [0, 0.005, 0]\n\
                      shape = { type = 'ellipsoid', radii = [0.008, 0.005, 0.004] }\n\
                      region = { type = 'box', min = [0.01, 0.01, 0.045], max = [0.13, 0.13, 0.06] }\n";
    let scene = conveyor(ellipsoids).with("grains.0.force", "[0, 0.001, 0]");
    let [mixed, reference] =
        [BackendKind::Cpu, BackendKind::Reference].map(|it| outcome(it, &scene));
    assert_near(mixed.kinetic_energy / reference.kinetic_energy, 1.0, 0.04);
    for axis in 0..3 {
        assert_near(mixed.walls[0].force[axis] / reference.walls[0].force[axis], 1.0, 0.06);
    }
}
