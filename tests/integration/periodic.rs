//! A periodic domain, and one that grains escape from.

use coulee::Grain;
use glam::DVec3;

use crate::support::*;

const R: f64 = 0.01;

#[test]
fn balls_collide_across_each_seam_whatever_the_period() {
    // The second period is exactly where the low words of the positions wrap round.
    for (axis, period) in [(0, 0.1), (1, 256.0 * 1.4 * R), (2, 0.1), (0, 30.0)] {
        let row = |along: f64, speed: f64| {
            let [at, velocity] = [
                DVec3::splat(0.05) + DVec3::AXES[axis] * (along - 0.05),
                DVec3::AXES[axis] * speed,
            ];
            format!("{},{},{},{},{},{},{R}\n", at.x, at.y, at.z, velocity.x, velocity.y, velocity.z)
        };
        let table =
            format!("x,y,z,vx,vy,vz,radius\n{}{}", row(period - 0.015, 1.0), row(0.015, 0.0));
        let domain = format!(
            "[domain]\nmin = [0, 0, 0]\nmax = [{period}, {period}, {period}]\nperiodic = ['x', 'y', 'z']\n"
        );
        let (_folder, scene) = with_table(0.05, 0.3, &domain, &table);
        for mut simulation in everywhere(&scene.with("run.gravity", "[0, 0, 0]")) {
            let grains = finish(&mut simulation);
            assert_near(grains[0].position[axis], 0.015, 1e-4);
            assert_near(grains[1].position[axis], 0.035, 1e-4);
        }
    }
}

#[test]
fn a_bed_without_sides_rests_on_its_floor_and_overlaps_no_image() {
    let domain = "[domain]\nmin = [0, 0, -inf]\nmax = [0.09, 0.1, inf]\nperiodic = ['x', 'y']\n";
    let small = fill(100, 0.4 * R, [0.09, 0.1, 0.3]) + "velocity = [0.5, -0.3, 0]\n";
    for mut simulation in
        everywhere(&scene(0.8, 0.5, &(fill(120, R, [0.09, 0.1, 0.3]) + &small + FLOOR + domain)))
    {
        let force = sample_from(&mut simulation, 0.7).walls[0].force[2];
        let grains = simulation.grains().unwrap();
        assert_near(force, -weight(&grains), 0.02 * weight(&grains));
        assert!(grains.iter().all(
            |it| (0.0..0.09).contains(&it.position[0]) && (0.0..0.1).contains(&it.position[1])
        ));
        let image = |&grain: &Grain, [x, y]: [f64; 2]| {
            let mut image = grain;
            image.position = (DVec3::from(grain.position) + DVec3::new(x, y, 0.0)).to_array();
            image
        };
        let shifts = [[0.0, 0.0], [0.09, 0.0], [0.0, 0.1], [0.09, 0.1]];
        let tiled: Vec<_> =
            grains.iter().flat_map(|grain| shifts.map(|shift| image(grain, shift))).collect();
        assert!(overlap(&tiled) < 0.004);
    }
}

#[test]
fn grains_that_leave_the_domain_are_counted_and_reported() {
    let scene = scene(
        0.4,
        0.3,
        &(fill(20, R, [0.2; 3]) + "[domain]\nmin = [-1, -1, -0.1]\nmax = [1, 1, 1]\n"),
    );
    for mut simulation in everywhere(&scene) {
        let mass = simulation.sample().mass;
        simulation.advance_to(0.4).unwrap();
        let (sample, warnings) = (simulation.sample(), simulation.take_warnings());
        assert_eq!(
            (sample.grains, &*sample.sinks[0].name, sample.sinks[0].count),
            (0, "escaped", 20)
        );
        assert_near(sample.sinks[0].mass, mass, 1e-6 * mass);
        assert!(warnings.len() == 1 && warnings[0].contains("left the domain"), "{warnings:?}");
    }
    assert_refused(
        &scene.with("domain", "{ min = [0, 0, 0], max = [0.05, 1, 1], periodic = ['x'] }"),
        &["domain.max", "at least 0.08"],
    );
}
