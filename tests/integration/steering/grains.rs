//! Single grains are pushed, moved, added and removed.

use coulee::{BackendKind, End, Shape};

use super::*;
use crate::support::{
    FLOOR, G, everywhere, fill, mass, on, sides, weight, with_jacobians, with_property,
};

#[test]
fn a_force_and_a_torque_last_until_they_are_set_again() {
    let scene = weightless(scene_of(&[ball([0.0; 3]), ball([0.0, 1.0, 0.0])], 0.5, ""));
    let inertia = 0.4 * mass(RADIUS) * RADIUS * RADIUS;
    for mut simulation in everywhere(&scene).chain(everywhere(&with_jacobians(&scene))) {
        let force = [[3.0 * mass(RADIUS), 0.0, 0.0]];
        let torque = [[0.0, 0.0, 20.0 * inertia]];
        simulation.set_grains(&[1], &edit(|it| it.force = Some(&force))).unwrap();
        simulation.set_grains(&[1], &edit(|it| it.torque = Some(&torque))).unwrap();
        advance(&mut simulation, 0.5);
        simulation.set_grains(&[1], &edit(|it| it.force = Some(&[[0.0; 3]]))).unwrap();
        advance(&mut simulation, 1.0);
        let grains = simulation.grains().unwrap();
        assert_eq!([grains[0].velocity, grains[0].angular_velocity], [[0.0; 3]; 2]);
        assert_all_near(grains[1].velocity, [1.5, 0.0, 0.0], 1e-4);
        assert_all_near(grains[1].angular_velocity, [0.0, 0.0, 20.0], 1e-3);
        assert_near(grains[1].position[0], 1.125, 0.01);
        let sample = simulation.sample();
        assert_near(sample.energy.fields / sample.kinetic_energy, 1.0, 0.02);
    }
}

#[test]
fn a_torque_rolls_a_ball_along_a_floor() {
    for mut simulation in everywhere(&scene_of(&[ball([0.0, 0.0, RADIUS])], 0.5, FLOOR)) {
        let torque = [[0.0, 1.4 * mass(RADIUS) * RADIUS, 0.0]];
        simulation.set_grains(&[0], &edit(|it| it.torque = Some(&torque))).unwrap();
        advance(&mut simulation, 1.0);
        assert_near(simulation.grains().unwrap()[0].velocity[0], 1.0, 0.005);
    }
}

#[test]
fn forces_follow_their_grains_through_sorting_and_unload_a_floor() {
    let bed = fill(300, RADIUS, [0.12, 0.12, 0.25]) + FLOOR + &sides(0.12);
    for mut simulation in everywhere(&scene(1.0, 0.0, &bed)) {
        let grains = simulation.grains().unwrap();
        let lifted: Vec<_> = grains.iter().rev().step_by(2).copied().collect();
        let ids: Vec<_> = lifted.iter().map(|it| it.id).collect();
        let forces: Vec<_> = lifted.iter().map(|it| [0.0, 0.0, 0.8 * G * it.mass]).collect();
        simulation.set_grains(&ids, &edit(|it| it.force = Some(&forces))).unwrap();
        advance(&mut simulation, 1.2);
        simulation.sample();
        advance(&mut simulation, 1.5);
        let borne = -simulation.sample().walls[0].force[2];
        assert_near(borne / (weight(&grains) - 0.8 * weight(&lifted)), 1.0, 0.02);
    }
}

#[test]
fn a_force_far_above_gravity_pushes_no_grain_through_a_wall() {
    let column: Vec<_> = (0..5).map(|it| ball([0.0, 0.0, 0.05 * f64::from(it + 1)])).collect();
    for mut simulation in everywhere(&scene_of(&column, 0.0, FLOOR)) {
        let force = [[0.0, 0.0, -500.0 * G * mass(RADIUS)]];
        simulation.set_grains(&[0], &edit(|it| it.force = Some(&force))).unwrap();
        advance(&mut simulation, 0.05);
        assert_near(simulation.grains().unwrap()[0].position[2], RADIUS, 0.004 * RADIUS);
    }
}

#[test]
fn the_balances_count_each_edit() {
    let scene = weightless(scene_of(&[ball([0.0; 3]), ball([0.0, 1.0, 0.0])], 0.5, ""));
    let unit = 0.5 * mass(RADIUS);
    for mut simulation in everywhere(&scene) {
        let speeds = [[2.0, 0.0, 0.0], [1.0, 0.0, 0.0]];
        simulation.set_grains(&[1, 0], &edit(|it| it.velocity = Some(&speeds))).unwrap();
        advance(&mut simulation, 0.1);
        let mut new = ball([0.0, 2.0, 0.0]);
        new.velocity = [0.0, 0.0, 3.0];
        assert_eq!(simulation.add_grains("grain", None, &[new]).unwrap(), [2]);
        simulation.remove_grains(&[1]).unwrap();
        assert_eq!(simulation.sample().grains, 2);
        advance(&mut simulation, 0.2);
        let sample = simulation.sample();
        let energy = sample.energy;
        let shares = [sample.kinetic_energy, energy.fed, energy.removed, energy.dissipated];
        assert_all_near(shares.map(|it| it / unit), [10.0, 14.0, 4.0, 0.0], 1e-3);
        assert_near(sample.mass / mass(RADIUS), 2.0, 1e-5);
        let grains = simulation.grains().unwrap();
        assert_all_near(grains[0].position, [0.2, 0.0, 0.0], 1e-5);
        assert_all_near(grains[1].position, [0.0, 2.0, 0.3], 1e-5);
    }
}

#[test]
fn a_stack_falls_when_its_lowest_grain_is_taken_even_from_sleep() {
    let stack = [1.0, 3.0, 5.0].map(|it| ball([0.0, 0.0, it * RADIUS]));
    for mut simulation in everywhere(&scene_of(&stack, 0.5, FLOOR)) {
        advance(&mut simulation, 3.0);
        let contacts = simulation.contacts().unwrap();
        let on_floor = contacts.iter().find(|it| it.second == End::Wall(0)).unwrap();
        assert_eq!((contacts.len(), on_floor.first), (3, End::Grain(0)));
        assert_near(on_floor.load / (G * mass(RADIUS)), 3.0, 0.01);
        simulation.remove_grains(&[0]).unwrap();
        advance(&mut simulation, 3.5);
        let heights: Vec<_> = simulation.grains().unwrap().iter().map(|it| it.position).collect();
        assert_all_near([heights[0][2], heights[1][2]], [RADIUS, 3.0 * RADIUS], 1e-4);
    }
}

#[test]
fn a_grain_that_is_moved_meets_its_new_neighbours() {
    let scene = scene_of(&[ball([0.0, 0.0, RADIUS]), ball([1.0, 0.0, RADIUS])], 0.5, FLOOR);
    for mut simulation in everywhere(&scene) {
        advance(&mut simulation, 0.1);
        let above = [[0.0, 0.0, 0.05]];
        simulation.set_grains(&[1], &edit(|it| it.position = Some(&above))).unwrap();
        advance(&mut simulation, 0.3);
        assert_all_near(simulation.grains().unwrap()[1].position, [0.0, 0.0, 0.03], 1e-4);
    }
}

#[test]
fn added_grains_may_have_another_size_material_and_shape() {
    let mut egg = ball([0.0, 0.0, RADIUS]);
    egg.shape = Some(Shape::Ellipsoid { radii: [0.02, RADIUS, RADIUS] });
    let lead = format!("[materials.lead]\ndensity = 11000\nfriction = 0.5\n{FLOOR}");
    for mut simulation in everywhere(&scene_of(&[egg], 0.5, &lead)) {
        let [mut small, mut rod] = [0.2, 0.4].map(|x| ball([x, 0.0, 0.03]));
        small.shape = Some(Shape::Sphere { radius: 0.004 });
        rod.shape = Some(Shape::Capsule { radius: 0.008, length: 0.03 });
        rod.orientation = Some([1.0, 1.0, 0.0, 0.0]);
        simulation.add_grains("lead", None, &[small, rod]).unwrap();
        advance(&mut simulation, 0.3);
        simulation.sample();
        advance(&mut simulation, 0.4);
        let grains = simulation.grains().unwrap();
        assert_all_near([grains[1].position[2], grains[2].position[2]], [0.004, 0.008], 4e-5);
        assert_near(grains[1].mass / mass(0.004), 5.5, 1e-5);
        assert_eq!(simulation.kinds()[grains[2].kind].material, "lead");
        let held: f64 = grains.iter().map(|it| G * it.mass).sum();
        assert_near(-simulation.sample().walls[0].force[2] / held, 1.0, 0.01);
    }
}

#[test]
fn a_bad_edit_is_named_and_changes_nothing() {
    let scene = scene_of(&[ball([0.0, 0.0, 0.1]), ball([0.0, 0.001, 0.2])], 0.5, FLOOR);
    let [mut tried, mut plain] = [0; 2].map(|_| on(BackendKind::Cpu, &scene));
    let still = [[0.0; 3]; 2];
    let mut set = |ids: &[u64], edit: GrainEdit, word| {
        assert_input_error(tried.set_grains(ids, &edit), word);
    };
    set(&[0, 77], edit(|it| it.velocity = Some(&still)), "77");
    set(&[0, 0], edit(|it| it.velocity = Some(&still)), "twice");
    set(&[0], edit(|it| it.force = Some(&still)), "2 entries for 1");
    set(&[0], edit(|it| it.torque = Some(&[[0.0, f64::NAN, 0.0]])), "`torque` of grain 0");
    set(&[0], edit(|it| it.orientation = Some(&[[0.0; 4]])), "no turn");
    set(&[0], edit(|it| it.position = Some(&[[0.0, 0.0, -1.0]])), "floor");
    set(&[0], edit(|it| it.position = Some(&[[0.0, 0.0, 0.2]])), "grain 1");
    let sized = |shape| {
        let mut grain = ball([5.0, 0.0, 5.0]);
        grain.shape = Some(shape);
        [grain]
    };
    let mut add = |material, group, shape, word| {
        assert_input_error(tried.add_grains(material, group, &sized(shape)), word);
    };
    add("grian", None, Shape::Sphere { radius: RADIUS }, "`grain`");
    add("wall", None, Shape::Sphere { radius: RADIUS }, "density");
    add("grain", Some("red"), Shape::Sphere { radius: RADIUS }, "group `red`");
    add("grain", None, Shape::Sphere { radius: 0.1 }, "too large");
    add("grain", None, Shape::Sphere { radius: 1e-6 }, "unit");
    add("grain", None, Shape::Ellipsoid { radii: [0.01, 0.02, 0.01] }, "no sphere");
    assert_input_error(tried.remove_grains(&[1, 2]), "grain 2");
    advance(&mut tried, 0.5);
    advance(&mut plain, 0.5);
    assert_eq!(tried.grains().unwrap(), plain.grains().unwrap());
}

#[test]
fn a_ball_bounces_under_a_force_as_under_gravity() {
    let lively =
        with_property(scene_of(&[ball([0.0, 0.0, 0.1 + RADIUS])], 0.5, FLOOR), "restitution", 0.9);
    let lively = weightless(lively);
    let weight = [[0.0, 0.0, -G * mass(RADIUS)]];
    let as_key = lively.clone().with("grains.0.force", format!("{:?}", weight[0]));
    let pushed = everywhere(&lively).map(|mut simulation| {
        simulation.set_grains(&[0], &edit(|it| it.force = Some(&weight))).unwrap();
        simulation
    });
    for mut simulation in pushed.chain(everywhere(&as_key)) {
        // By then it has bounced thirteen times, and by 2.71 s it is at rest.
        for (time, height) in [(2.0, 0.1 * 0.81_f64.powi(13)), (3.0, 0.0)] {
            advance(&mut simulation, time);
            let grain = simulation.grains().unwrap()[0];
            let reach = grain.position[2] - RADIUS + grain.velocity[2].powi(2) / (2.0 * G);
            assert_near(reach, height, 0.1 * height + 1e-4);
        }
    }
}

#[test]
fn suspended_grains_do_not_fall_asleep() {
    let cloud: Vec<_> =
        (0..216).map(|it| ball([it % 6, it / 6 % 6, it / 36].map(f64::from))).collect();
    let mut simulation = on(BackendKind::Reference, &scene_of(&cloud, 0.5, ""));
    let ids: Vec<_> = (0..216).collect();
    let forces = [[1e-4 * mass(RADIUS), 0.0, G * mass(RADIUS)]; 216];
    simulation.set_grains(&ids, &edit(|it| it.force = Some(&forces))).unwrap();
    advance(&mut simulation, 4.0);
    assert_near(simulation.grains().unwrap()[0].position[0], 8e-4, 2e-5);
}

#[test]
fn a_force_that_rounding_would_lose_draws_a_warning() {
    let mut fast = ball([0.0; 3]);
    fast.velocity = [20.0, 0.0, 0.0];
    let mut simulation = on(BackendKind::Cpu, &weightless(scene_of(&[fast], 0.5, "")));
    for (acceleration, warnings) in [(1.0, 0), (1e-3, 1)] {
        let force = [[acceleration * mass(RADIUS), 0.0, 0.0]];
        simulation.set_grains(&[0], &edit(|it| it.force = Some(&force))).unwrap();
        assert_eq!(simulation.take_warnings().len(), warnings);
    }
}

#[test]
fn an_added_clump_is_that_of_its_group() {
    let table = |group: &str, reach: f64, low: f64| {
        format!(
            "[[grains]]\nmaterial = 'grain'\ngroup = '{group}'\ncount = 1\n\
             shape = {{ type = 'clump', spheres = [[0, 0, 0, 0.01], [{reach}, 0, 0, 0.01]] }}\n\
             region = {{ type = 'box', min = [0, 0, {low}], max = [1, 1, {}] }}\n",
            low + 1.0
        )
    };
    let mut simulation = on(
        BackendKind::Cpu,
        &scene(1.0, 0.5, &(table("short", 0.005, 0.0) + &table("long", 0.02, 2.0))),
    );
    let mut clump = ball([9.0; 3]);
    clump.shape = Some(Shape::Clump { scale: 1.0 });
    assert_input_error(simulation.add_grains("grain", None, &[clump]), "several");
    simulation.add_grains("grain", Some("long"), &[clump]).unwrap();
    let grains = simulation.grains().unwrap();
    assert_near(grains[2].mass / grains[1].mass, 1.0, 1e-5);
}
