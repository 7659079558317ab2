//! Drag and buoyancy, against the laws of a lone sphere and of a packed bed.

use coulee::{BackendKind, Scene};

use crate::support::*;

const AIR: &str = "[fluid]\ndensity = 1.2\nviscosity = 1.8e-5\n";

/// The root of a function that rises, between zero and 100.
fn root(function: impl Fn(f64) -> f64) -> f64 {
    let halve = |[low, high]: [f64; 2], _| {
        let middle = 0.5 * (low + high);
        if function(middle) < 0.0 { [middle, high] } else { [low, middle] }
    };
    (0..60).fold([0.0, 100.0], halve)[0]
}

fn terminal_speed(size: f64, density: f64, viscosity: f64) -> f64 {
    let stokes = (DENSITY - density) * G * size * size / (18.0 * viscosity);
    root(|speed| speed * (1.0 + 0.15 * (density * speed * size / viscosity).powf(0.687)) - stokes)
}

#[test]
fn a_sphere_settles_at_its_terminal_speed_and_drifts_with_the_flow() {
    for (size, density, viscosity) in
        [(3e-5, 1.2, 1.8e-5), (4e-4, 1.2, 1.8e-5), (2e-3, 900.0, 0.05)]
    {
        let want = terminal_speed(size, density, viscosity);
        let fluid = format!(
            "[fluid]\ndensity = {density}\nviscosity = {viscosity}\nvelocity = [{want}, 0, 0]\n"
        );
        let shape = format!("type = 'sphere', radius = {}", 0.5 * size);
        let (_folder, scene) =
            lone(8.0 * want / (G - G * density / DENSITY), 0.3, &shape, [0.0; 9], &fluid);
        for mut simulation in everywhere(&scene) {
            let [along, _, up] = finish(&mut simulation)[0].velocity;
            assert_near(-up / want, 1.0, 0.005);
            assert_near(along / want, 1.0, 0.005);
        }
    }
}

#[test]
fn a_fine_grain_gathers_speed_as_stokes_has_it() {
    let lag = DENSITY * 1e-10 / (18.0 * 1.8e-5);
    let (_folder, scene) = lone(lag, 0.3, "type = 'sphere', radius = 5e-6", [0.0; 9], AIR);
    for mut simulation in everywhere(&scene) {
        assert_near(
            -finish(&mut simulation)[0].velocity[2] / (G * lag),
            1.0 - (-1_f64).exp(),
            0.05,
        );
    }
}

/// A shear flow along x, of 1 m/s for each metre of height up to 1 m, and a draught beyond it.
fn sheared(table: &str) -> (tempfile::TempDir, Scene) {
    let fluid = format!("{AIR}velocity = [0, 0.2, 0]\nfile = 'flow.csv'\n");
    let grains = "x,y,z,radius\n0,0,0.25,2e-5\n0,0,0.7,2e-5\n0,0,1.5,2e-5\n";
    let (folder, scene) = with_table(0.12, 0.3, &fluid, grains);
    std::fs::write(folder.path().join("flow.csv"), table).unwrap();
    (folder, scene.with("run.gravity", "[0, 0, 0]"))
}

#[test]
fn grains_follow_a_flow_from_a_grid_file() {
    let (_folder, scene) = sheared("x,y,z,vx,vy,vz\n0,0,1,1,0,0\n0,0,0,0,0,0\n0,0,0.5,0.5,0,0\n");
    for mut simulation in everywhere(&scene) {
        let wanted = [[0.25, 0.0], [0.7, 0.0], [0.0, 0.2]];
        for (grain, [x, y]) in finish(&mut simulation).iter().zip(wanted) {
            assert_near(grain.velocity[0], x, 1e-3);
            assert_near(grain.velocity[1], y, 1e-3);
        }
    }
}

#[test]
fn a_grid_file_that_is_no_even_grid_is_refused() {
    let head = "x,y,z,vx,vy,vz\n0,0,0,0,0,0\n";
    for (table, words) in [
        ("x,y,z,vx,vy\n0,0,0,0,0\n".into(), ["csv:1:", "`vz` is missing"]),
        (format!("{head}0,0,0.3,0,0,0\n0,0,1,0,0,0\n"), ["csv:3:", "resample"]),
        (format!("{head}1,0,1,0,0,0\n"), ["2 by 1 by 2", "add the rest"]),
        (format!("{head}0,0,0,1,0,0\n"), ["csv:3:", "twice"]),
    ] {
        assert_refused(&sheared(&table).1, &["flow.csv", words[0], words[1]]);
    }
}

#[test]
fn air_bears_a_bed_as_ergun_has_it_and_then_lifts_it() {
    const SIZE: f64 = 0.002;
    let rest = "[domain]\nmin = [0, 0, -inf]\nmax = [0.012, 0.012, inf]\nperiodic = ['x', 'y']\n\
                [[gauges]]\nname = 'core'\ntype = 'region'\n\
                region = { type = 'box', min = [0, 0, 0.003], max = [0.012, 0.012, 0.019] }\n";
    let bed = fill(500, 0.5 * SIZE, [0.012, 0.012, 0.035]) + FLOOR + rest + AIR;
    // The share of a bed's weight that the pressure drop bears.
    let borne = |speed: f64, packing: f64| {
        let drop = (150.0 * 1.8e-5 * packing / SIZE + 1.75 * 1.2 * speed) * speed / SIZE;
        drop / ((1.0 - packing).powi(3) * DENSITY * G)
    };
    for kind in [BackendKind::Cpu].into_iter().chain(has_gpu().then_some(BackendKind::Gpu)) {
        let mut simulation = on(kind, &scene(0.15, 0.3, &bed));
        let packing = reading(&sample_from(&mut simulation, 0.14), "core_packing");
        let lifting = root(|speed| borne(speed, packing) - 1.0);
        let weight = weight(&simulation.grains().unwrap());
        let mut on_the_floor = |speed: f64, until: f64| {
            simulation.set("fluid.velocity", format!("[0, 0, {speed}]")).unwrap();
            simulation.set("run.duration", until).unwrap();
            -sample_from(&mut simulation, until - 0.01).walls[0].force[2] / weight
        };
        let want = borne(0.8 * lifting, packing);
        assert_near((1.0 - on_the_floor(0.8 * lifting, 0.18)) / want, 1.0, 0.07);
        // Only a few stray grains stay behind.
        assert!(on_the_floor(1.1 * lifting, 0.2) < 0.03);
    }
}

#[test]
fn what_the_fluid_leaves_out_is_warned_of() {
    let water = "[fluid]\ndensity = 1100\nviscosity = 1e-3\n";
    let ball = body("ball", "type = 'sphere', radius = 0.01", [1.0; 3], "");
    let parts = fill(1, 0.01, [0.1; 3]) + &ball + water;
    let warnings = on(BackendKind::Cpu, &scene(0.1, 0.3, &parts)).take_warnings().join("; ");
    assert!(warnings.contains("added mass") && warnings.contains("neither drag"), "{warnings}");
}

#[test]
fn a_bed_that_is_far_finer_than_the_largest_grain_is_warned_of() {
    let parts = fill(100, 0.002, [0.016, 0.016, 0.04])
        + &fill(1, 0.007, [0.016, 0.016, 0.06])
        + FLOOR
        + &sides(0.016)
        + AIR;
    let mut simulation = on(BackendKind::Cpu, &scene(0.2, 0.3, &parts));
    simulation.advance_to(0.2).unwrap();
    assert!(simulation.take_warnings().join("; ").contains("too little drag"));
}
