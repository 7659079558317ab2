//! Helpers that build scenes and run them on every back end.

use std::io::Write;
use std::sync::OnceLock;

use coulee::{BackendKind, ErrorKind, Grain, Options, Scene, Simulation};
use glam::{DQuat, DVec3};
use tempfile::TempDir;

pub const G: f64 = 9.81;
pub const DENSITY: f64 = 2000.0;
pub const METHODS: [&str; 4] = ["gauss-seidel", "jacobi", "block-jacobi", "apgd"];

pub const FLOOR: &str = "[[walls]]\nname = 'floor'\nmaterial = 'wall'\n\
                         shape = { type = 'plane', point = [0, 0, 0], normal = [0, 0, 1] }\n";

/// Whether there is a GPU adapter. If not, a note is printed past the test harness's capture.
pub fn has_gpu() -> bool {
    static FOUND: OnceLock<bool> = OnceLock::new();
    let found = *FOUND.get_or_init(|| {
        let scene = scene(1.0, 0.0, &fill(1, 0.1, [1.0; 3]));
        let error = Simulation::new(&scene, &Options::default().backend(BackendKind::Gpu)).err();
        // Any other failure of the device must fail the tests, not skip them.
        !error.is_some_and(|error| {
            error.kind() == ErrorKind::Device && error.to_string().contains("install a Vulkan")
        })
    });
    if !found {
        assert!(std::env::var_os("COULEE_REQUIRE_GPU").is_none(), "there is no GPU adapter");
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let line = format!("SKIPPED on gpu, as there is no GPU adapter: {test}\n");
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
    found
}

/// The scene on each back end, the reference first.
pub fn everywhere(scene: &Scene) -> impl Iterator<Item = Simulation> {
    let kinds = [BackendKind::Reference, BackendKind::Cpu]
        .into_iter()
        .chain(has_gpu().then_some(BackendKind::Gpu));
    kinds.map(|kind| {
        println!("on {kind}");
        on(kind, scene)
    })
}

pub fn on(kind: BackendKind, scene: &Scene) -> Simulation {
    Simulation::new(scene, &Options::default().backend(kind))
        .unwrap_or_else(|error| panic!("{error}"))
}

/// Runs to the end, which must raise no warning.
pub fn finish(simulation: &mut Simulation) -> Vec<Grain> {
    simulation.advance_to(simulation.duration()).unwrap();
    assert_eq!(simulation.take_warnings(), [""; 0]);
    simulation.grains().unwrap()
}

pub fn scene_text(duration: f64, friction: f64, rest: &str) -> String {
    format!(
        "[run]\nduration = {duration}\n[materials.grain]\ndensity = {DENSITY}\nfriction = {friction}\n\
         [materials.wall]\nfriction = {friction}\n{rest}"
    )
}

pub fn scene(duration: f64, friction: f64, rest: &str) -> Scene {
    Scene::from_toml(&scene_text(duration, friction, rest))
}

/// Grains in a box from the origin to `corner`.
pub fn fill(count: u32, radius: f64, corner: [f64; 3]) -> String {
    format!(
        "[[grains]]\nmaterial = 'grain'\ncount = {count}\nspread = 0.05\nshape = {{ type = 'sphere', radius = {radius} }}\n\
         region = {{ type = 'box', min = [0, 0, 0], max = {corner:?} }}\n"
    )
}

/// Four planes round a square from the origin.
pub fn sides(width: f64) -> String {
    let plane = |(corner, normal): (f64, [i32; 3])| {
        format!(
            "[[walls]]\nname = 'sides'\nmaterial = 'wall'\n\
             shape = {{ type = 'plane', point = [{corner}, {corner}, 0], normal = {normal:?} }}\n"
        )
    };
    [(0.0, [1, 0, 0]), (0.0, [0, 1, 0]), (width, [-1, 0, 0]), (width, [0, -1, 0])]
        .map(plane)
        .concat()
}

pub fn wall(name: &str, shape: &str) -> String {
    format!("[[walls]]\nname = '{name}'\nmaterial = 'wall'\nshape = {{ {shape} }}\n")
}

pub fn body(name: &str, shape: &str, position: [f64; 3], rest: &str) -> String {
    format!(
        "[[bodies]]\nname = '{name}'\nmaterial = 'grain'\nshape = {{ {shape} }}\nposition = {position:?}\n{rest}\n"
    )
}

pub fn joint(name: &str, kind: &str, bodies: [&str; 2], rest: &str) -> String {
    format!("[[joints]]\nname = '{name}'\ntype = '{kind}'\nbodies = {bodies:?}\n{rest}\n")
}

/// A scene in a folder of its own, whose grains come from `table`.
pub fn with_table(duration: f64, friction: f64, rest: &str, table: &str) -> (TempDir, Scene) {
    let folder = TempDir::new().unwrap();
    let text = scene_text(
        duration,
        friction,
        &format!("[[grains]]\nmaterial = 'grain'\nfile = 'grains.csv'\n{rest}"),
    );
    std::fs::write(folder.path().join("grains.csv"), table).unwrap();
    std::fs::write(folder.path().join("scene.toml"), text).unwrap();
    let scene = Scene::open(folder.path().join("scene.toml")).unwrap();
    (folder, scene)
}

pub fn turn_of([w, x, y, z]: [f64; 4]) -> DQuat {
    DQuat::from_xyzw(x, y, z, w)
}

pub fn mass(radius: f64) -> f64 {
    DENSITY * 4.0 * std::f64::consts::FRAC_PI_3 * radius.powi(3)
}

pub fn weight(grains: &[Grain]) -> f64 {
    grains.iter().map(|grain| G * mass(grain.radius)).sum()
}

/// The worst overlap of any two grains, in diameters of the smaller.
pub fn overlap(grains: &[Grain]) -> f64 {
    let between = |a: &Grain, b: &Grain| {
        let depth = a.radius + b.radius - DVec3::from(a.position).distance(b.position.into());
        depth / (2.0 * a.radius.min(b.radius))
    };
    let pairs = grains
        .iter()
        .enumerate()
        .flat_map(|(index, a)| grains[..index].iter().map(move |b| between(a, b)));
    pairs.fold(0.0, f64::max)
}

#[track_caller]
pub fn assert_near(got: f64, want: f64, within: f64) {
    assert!((got - want).abs() <= within, "{got} is not within {within} of {want}");
}

#[track_caller]
pub fn assert_refused(scene: &Scene, words: &[&str]) {
    let error = Simulation::new(scene, &Options::default()).err().expect("it was accepted");
    assert_eq!(error.kind(), ErrorKind::Input);
    assert!(
        words.iter().all(|word| error.to_string().contains(word)),
        "{error}\nlacks one of {words:?}"
    );
}

/// One grain of this shape, placed by a row of `x,y,z,vx,vy,vz,wx,wy,wz`.
pub fn lone(
    duration: f64,
    friction: f64,
    shape: &str,
    row: [f64; 9],
    rest: &str,
) -> (TempDir, Scene) {
    let table = format!("x,y,z,vx,vy,vz,wx,wy,wz\n{}\n", row.map(|it| it.to_string()).join(","));
    with_table(duration, friction, &format!("shape = {{ {shape} }}\n{rest}"), &table)
}

/// Gives both materials a property.
pub fn with_property(scene: Scene, key: &str, value: f64) -> Scene {
    scene
        .with(&format!("materials.grain.{key}"), value)
        .with(&format!("materials.wall.{key}"), value)
}

/// The same scene solved with Jacobian rows, which a field of zero strength forces.
pub fn with_jacobians(scene: &Scene) -> Scene {
    scene.clone().with("fields", "[{ type = 'radial', strength = 0 }]")
}

pub fn reading(sample: &coulee::Sample, name: &str) -> f64 {
    sample.readings.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("no {name}")).value
}

/// Advances to `start`, and gives the means from there to the end.
pub fn sample_from(simulation: &mut Simulation, start: f64) -> coulee::Sample {
    simulation.advance_to(start).unwrap();
    simulation.sample();
    finish(simulation);
    simulation.sample()
}

pub fn write_obj(folder: &std::path::Path, triangles: &[[[f64; 3]; 3]]) {
    let face = |corners: &[[f64; 3]; 3]| {
        corners.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat() + "f -3 -2 -1\n"
    };
    std::fs::write(folder.join("mesh.obj"), triangles.iter().map(face).collect::<String>())
        .unwrap();
}

/// A parallelogram from `corner`, in tiles of two triangles that wind opposite ways.
pub fn tiles(corner: [f64; 3], sides: [[f64; 3]; 2], counts: [u32; 2]) -> Vec<[[f64; 3]; 3]> {
    let [u, v] = [0, 1].map(|side| DVec3::from(sides[side]) / f64::from(counts[side]));
    let at =
        |i: u32, j: u32| (DVec3::from(corner) + u * f64::from(i) + v * f64::from(j)).to_array();
    let tile = |(i, j)| {
        [[at(i, j), at(i + 1, j), at(i + 1, j + 1)], [at(i, j), at(i, j + 1), at(i + 1, j + 1)]]
    };
    (0..counts[0]).flat_map(|i| (0..counts[1]).map(move |j| (i, j))).flat_map(tile).collect()
}

pub const MESH: &str =
    "[[walls]]\nname = 'mesh'\nmaterial = 'wall'\nshape = { type = 'mesh', file = 'mesh.obj' }\n";
