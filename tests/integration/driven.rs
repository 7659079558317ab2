//! Drag, forces, fields, growth and motion in a plane, on every back end.

use coulee::{BackendKind, Grain, Scene, Shape};
use glam::DVec3;

use crate::support::{
    FLOOR, G, assert_near, everywhere, finish, mass, on, scene, turn_of, with_table,
};

fn weightless(scene: Scene) -> Scene {
    scene.with("run.gravity", "[0, 0, 0]")
}

fn overdamped(scene: Scene, drag: f64) -> Scene {
    weightless(scene).with("run.dynamics", "overdamped").with("run.drag", drag)
}

#[test]
fn a_force_accelerates_a_group_and_a_body() {
    let rest = "force = [2, 0, 0]\n[[bodies]]\nname = 'b'\nmaterial = 'grain'\nmass = 4\nforce = [0, 0, -6]\n\
                position = [0, 5, 0]\nshape = { type = 'sphere', radius = 0.2 }\n";
    let (_folder, scene) = with_table(1.0, 0.0, rest, "x,y,z,radius\n0,0,0,0.1");
    for mut simulation in everywhere(&weightless(scene)) {
        assert_near(finish(&mut simulation)[0].velocity[0], 2.0 / mass(0.1), 1e-5);
        assert_near(simulation.sample().bodies[0].velocity[2], -1.5, 1e-4);
    }
}

#[test]
fn under_drag_one_grain_pushes_another_at_their_joint_mobility() {
    let rest = "force = [3, 0, 0]\n[[bodies]]\nname = 'b'\nmaterial = 'grain'\nposition = [4.75, 0, 0]\n\
                shape = { type = 'sphere', radius = 2 }\n";
    let (_folder, scene) = with_table(4.0, 0.0, rest, "x,y,z,radius,vy\n0,0,0,0.5,7");
    for mut simulation in everywhere(&overdamped(scene, 2.0)) {
        simulation.advance_to(1.0).unwrap();
        let alone = simulation.grains().unwrap()[0];
        assert!(DVec3::from(alone.position).distance(DVec3::X * 1.5) < 1e-5, "{alone:?}");
        assert_near(
            finish(&mut simulation)[0].position[0],
            2.25 + 2.5 * 3.0 / (2.0 * (1.0 + 4.0)),
            1e-3,
        );
    }
}

/// A rod pressed on a floor at its tip turns as the drag on a thin rod says.
#[test]
fn under_drag_a_leaning_rod_falls_over_at_the_rate_of_its_mobility() {
    let (sine, cosine) = 0.5_f64.sin_cos();
    let table = format!(
        "x,y,z,radius,length,qw,qx,qy,qz\n0,0,{},0.1,1.8,{},0,{},0",
        0.1 + 0.9 * cosine,
        0.25_f64.cos(),
        0.25_f64.sin()
    );
    let (_folder, scene) = with_table(0.001, 0.0, &format!("force = [0, 0, -5]\n{FLOOR}"), &table);
    let arm = 0.9 * sine;
    let sliding = 1.0 / (3.0 * 2.0);
    let turning = 12.0 / (3.0 * 8.0);
    let load = 5.0 * sliding / (sliding + turning * arm * arm);
    for mut simulation in everywhere(&overdamped(scene, 3.0).with("run.time_step", 0.001)) {
        assert_near(finish(&mut simulation)[0].angular_velocity[1], turning * load * arm, 2e-3);
        assert_near(simulation.sample().walls[0].force[2], -load, 5e-3);
    }
}

#[test]
fn fields_draw_a_grain_in_and_stretch_it_away() {
    let fields = "[[fields]]\ntype = 'radial'\ncenter = [1, 0, 0]\nstrength = -1\n\
                  [[fields]]\ntype = 'extensile'\naxis = [0, 2, 0]\nstrength = 1.5\n";
    let (_folder, scene) = with_table(1.0, 0.0, fields, "x,y,z,radius\n3,1,-1,0.5");
    let want = DVec3::new(1.0 + 2.0 * (-1.0_f64).exp(), 0.5_f64.exp(), -(-1.0_f64).exp());
    for mut simulation in everywhere(&overdamped(scene, 1.0).with("run.time_step", 0.002)) {
        assert!(DVec3::from(finish(&mut simulation)[0].position).distance(want) < 2e-3);
    }
}

#[test]
fn in_a_plane_nothing_leaves_it_or_turns_out_of_it() {
    let table = "x,y,z,rx,ry,rz,qw,qx,qy,qz,vy,wx\n0,0,0.3,0.2,0.1,0.05,9,1,2,1,1,5\n0.05,0.04,0.7,0.1,0.1,0.1,1,0,0,0,0,0";
    let (_folder, scene) = with_table(0.6, 0.5, FLOOR, table);
    for mut simulation in
        everywhere(&scene.with("run.plane", "xz").with("run.gravity", format!("[0, 3, -{G}]")))
    {
        let start = simulation.grains().unwrap();
        for (before, after) in start.iter().zip(finish(&mut simulation)) {
            let turn = turn_of(after.orientation) * turn_of(before.orientation).inverse();
            assert_eq!(before.position[1], after.position[1]);
            assert!(turn.x.hypot(turn.z) < 1e-5 && turn.y.abs() > 0.05, "{turn}");
        }
    }
}

fn colony(doublings: f64) -> Scene {
    let cell = "[[grains]]\nmaterial = 'grain'\ncount = 1\nshape = { type = 'capsule', radius = 0.25, length = 0.5 }\n\
                region = { type = 'box', min = [-1, -1, -1], max = [1, 1, 1] }\n\
                growth = { doubling_time = 1, divide_at = 2, turn = 0.05 }\n";
    overdamped(scene(doublings, 0.0, cell), 1.0)
        .with("run.plane", "xy")
        .with("solver.overlap", 0.01)
}

fn axis(cell: &Grain) -> DVec3 {
    turn_of(cell.orientation) * DVec3::Z
}

#[test]
fn a_cell_grows_exponentially_and_divides_into_a_flat_colony() {
    for mut simulation in everywhere(&colony(5.5)) {
        simulation.advance_to(0.9).unwrap();
        let mother = simulation.grains().unwrap()[0];
        assert_near(2.0 * mother.radius, 0.9_f64.exp2(), 1e-5);
        simulation.advance_to(1.03).unwrap();
        let daughters = simulation.grains().unwrap();
        assert_eq!(daughters.iter().map(|cell| cell.id).collect::<Vec<_>>(), [1, 2]);
        assert!(
            daughters
                .iter()
                .all(|cell| (1e-4..0.06).contains(&axis(cell).angle_between(axis(&mother))))
        );

        let cells = finish(&mut simulation);
        assert_eq!((cells.len(), cells[0].id), (32, 31));
        for cell in &cells {
            let Shape::Capsule { radius, length } = cell.shape else { panic!("{cell:?}") };
            assert_near(length + 2.0 * radius, 0.5_f64.exp2(), 1e-4);
            assert!(cell.position[2].abs() < 1e-4 && axis(cell).z.abs() < 1e-4);
        }
        assert!(
            cells.iter().any(|cell| axis(cell).dot(axis(&mother)).abs() < 0.8),
            "it is still one line"
        );
        assert!(simulation.sample().max_overlap < 0.02);
    }
}

#[test]
fn the_seed_decides_the_turn_of_a_daughter() {
    let turns = [1, 1, 2].map(|seed| {
        let scene = colony(1.1).with("run.seed", seed).with("grains.0.orientation", "[1, 0, 1, 0]");
        axis(&finish(&mut on(BackendKind::Cpu, &scene))[0]).y
    });
    assert!(turns[0] == turns[1] && (turns[0] - turns[2]).abs() > 1e-3, "{turns:?}");
}

#[test]
fn a_grain_that_starts_at_the_bottom_of_a_stiff_well_swings_at_its_frequency() {
    let well = format!("[[fields]]\ntype = 'radial'\nstrength = {}\n", -1e4 * mass(0.01));
    let (_folder, scene) = with_table(30.0, 0.0, &well, "x,y,z,radius,vx\n0,0,0,0.01,0.1");
    for mut simulation in everywhere(&weightless(scene)) {
        simulation.advance_to(0.08).unwrap();
        assert_near(simulation.grains().unwrap()[0].position[0], 1e-3 * 8_f64.sin(), 1e-5);
    }
}
