//! What one small addition costs a draining bed of 8,000 spheres, on one thread.
//!
//! The runs take turns, so that a noisy machine slows all alike.

use std::time::Instant;

use coulee::{BackendKind, Options, Result, Scene, Simulation};

/// The gate opens on a settled bed, and the half second after that is timed.
const OPENING: f64 = 0.6;
const TURNS: u32 = 10;

const SILO: &str = r#"
    run = { duration = 2 }
    materials.a = { density = 1800, friction = 0.6 }
    sinks = [{ name = "outlet", below = -0.3 }]
    [[walls]]
    material = "a"
    shape = { type = "cylinder", from = [0, 0, 0], to = [0, 0, 4], radius = 0.73 }
    [[walls]]
    material = "a"
    shape = { type = "cone", from = [0, 0, -1e-6], to = [0, 0, 0], radii = [0.256, 0.73] }
    [[walls]]
    material = "a"
    until = 0.6
    shape = { type = "disc", center = [0, 0, 0], normal = [0, 0, 1], radius = 0.26 }
    [[grains]]
    material = "a"
    count = 8000
    spread = 0.04
    shape = { type = "sphere", radius = 0.03 }
    region = { type = "cylinder", from = [0, 0, 0], to = [0, 0, 1.2], radius = 0.73 }
"#;

fn additions() -> Vec<(&'static str, String)> {
    let above =
        "material = 'a'\nregion = { type = 'box', min = [-0.4, -0.4, 1.3], max = [0.4, 0.4, 1.6] }";
    let ball = "shape = { type = 'sphere', radius = 0.03 }";
    let motor = "[[bodies]]\nname = 'arm'\nmaterial = 'a'\nposition = [0, 0, 3]\n\
                 shape = { type = 'box', size = [0.2, 0.05, 0.05] }\n\
                 [[joints]]\ntype = 'revolute'\nbodies = ['arm', 'world']\npoint = [0, 0, 3]\n\
                 axis = [0, 0, 1]\nmotor = { speed = 1 }";
    let ellipsoid = "shape = { type = 'ellipsoid', radii = [0.045, 0.03, 0.03] }";
    let post = |at: u32| {
        let [near, far] = [2 * at, 2 * at + 1];
        format!(
            "[[walls]]\nmaterial = 'a'\nshape = {{ type = 'box', min = [{near}, 3, 0], max = [{far}, 4, 1] }}\n"
        )
    };
    let grid = "[[gauges]]\nname = 'cells'\ntype = 'grid'\nmin = [-0.73, -0.73, 0]\n\
                max = [0.73, 0.73, 1.2]\ncells = [100, 100, 100]";
    vec![
        ("nothing", String::new()),
        ("a motor", motor.into()),
        ("one ellipsoid", format!("[[grains]]\ncount = 1\n{above}\n{ellipsoid}")),
        ("one force", format!("[[grains]]\ncount = 1\nforce = [1, 0, 0]\n{above}\n{ball}")),
        (
            "a source",
            format!("[[sources]]\nname = 'feed'\nrate = 400\nfrom = {OPENING}\n{above}\n{ball}"),
        ),
        ("300 far walls", (0..300).map(post).collect()),
        ("a million cells", grid.into()),
    ]
}

fn main() -> Result<()> {
    let options = Options::default().backend(BackendKind::Cpu).threads(1);
    let mut runs = Vec::new();
    for (name, addition) in additions() {
        let mut simulation =
            Simulation::new(&Scene::from_toml(&format!("{SILO}{addition}")), &options)?;
        simulation.advance_to(OPENING)?;
        runs.push((name, simulation, 0.0));
    }
    for turn in 1..=TURNS {
        for (_, simulation, seconds) in &mut runs {
            let start = Instant::now();
            simulation.advance_to(OPENING + 0.5 * f64::from(turn) / f64::from(TURNS))?;
            *seconds += start.elapsed().as_secs_f64();
        }
    }
    for (name, _, seconds) in &runs {
        println!("{name:16}{seconds:6.2} s{:6.2} times", seconds / runs[0].2);
    }
    Ok(())
}
