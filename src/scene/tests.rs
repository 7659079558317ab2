//! Tests that a scene described in code behaves as the same scene does in files.

use super::description::{Description, Grains, Material, Run, Shape, Wall, WallShape};
use super::parse::document::Document;
use super::source::Scene;
use crate::Result;
use crate::model::{self, NewGrain};
use crate::simulation::{BackendKind, Options, Simulation};

const FLOOR: [[f64; 3]; 3] = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.1]];

fn description() -> Description {
    let grains = Grains {
        material: Some("glass".into()),
        file: Some("grains.csv".into()),
        shape: Some(Shape::Sphere { radius: 0.01 }),
        ..Grains::default()
    };
    let floor = WallShape::Mesh {
        file: "floor.obj".into(),
        scale: None,
        position: None,
        orientation: None,
    };
    let glass = Material { density: Some(2500.0), friction: 0.4, ..Material::default() };
    Description {
        run: Run { duration: 0.1, ..Run::default() },
        materials: [("glass".into(), glass)].into(),
        grains: vec![grains],
        walls: vec![Wall::new("glass", floor)],
        ..Description::default()
    }
}

fn listed() -> Vec<NewGrain> {
    let egg = model::Shape::Ellipsoid { radii: [0.01, 0.02, 0.015] };
    vec![
        NewGrain { position: [0.0, 0.0, 0.07], velocity: [0.1, 0.0, 0.0], ..NewGrain::default() },
        NewGrain { position: [0.0, 0.01, 0.1], shape: Some(egg), ..NewGrain::default() },
    ]
}

fn described(description: Description, grains: Vec<NewGrain>) -> Scene {
    let scene = Scene::from_description(description).unwrap();
    scene.with_grains("grains.csv", grains).with_mesh("floor.obj", vec![FLOOR])
}

fn options() -> Options {
    Options::default().backend(BackendKind::Reference)
}

fn run(scene: &Scene) -> Result<Simulation> {
    let mut simulation = Simulation::new(scene, &options())?;
    simulation.advance_to(simulation.duration())?;
    Ok(simulation)
}

fn error_of(scene: &Scene) -> String {
    run(scene).err().unwrap().to_string()
}

#[test]
fn a_described_scene_runs_as_its_files_do() {
    // A file gives the sizes of all its grains or of none.
    let mut description = description();
    let mut grains = listed();
    description.grains[0].shape = None;
    grains[0].shape = Some(model::Shape::Sphere { radius: 0.01 });
    let scene = described(description, grains);
    let folder = tempfile::TempDir::new().unwrap();
    let table = "x,y,z,vx,vy,vz,rx,ry,rz\n0,0,0.07,0.1,0,0,0.01,0.01,0.01\n0,0.01,0.1,0,0,0,0.01,0.02,0.015\n";
    let mesh = "v -1 -1 0\nv 1 -1 0\nv 0 1 0.1\nf 1 2 3\n";
    for (name, text) in [("scene.toml", scene.text()), ("grains.csv", table), ("floor.obj", mesh)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let written = Scene::open(folder.path().join("scene.toml")).unwrap();
    let [in_memory, in_files] = [scene, written].map(|it| run(&it).unwrap().state().unwrap());
    assert!(!in_memory.contacts.is_empty());
    assert_eq!(in_memory.hash(), in_files.hash());
}

#[test]
fn a_described_scene_names_its_mistakes_by_key_and_by_grain() {
    let mut wrong = description();
    wrong.run.duration = -1.0;
    let error = error_of(&described(wrong, listed()));
    assert!(error.starts_with("scene: `run.duration`") && !error.contains('\n'), "{error}");
    let overridden = described(description(), listed()).with("run.duration", -2);
    assert!(error_of(&overridden).contains("--set run.duration=-2"));

    type Mistake = fn(&mut NewGrain);
    let mistakes: [(Mistake, &str); 5] = [
        (|it| it.velocity[0] = f64::NAN, "must be numbers"),
        (|it| it.orientation = Some([0.0; 4]), "no turn"),
        (|it| it.shape = Some(model::Shape::Sphere { radius: -1.0 }), "`radius`"),
        (|it| it.shape = Some(model::Shape::Clump { scale: 1.0 }), "no clump"),
        (|it| it.position = [0.0, 0.0, 0.07], "grain 0"),
    ];
    for (make, words) in mistakes {
        let mut grains = listed();
        make(&mut grains[1]);
        let error = error_of(&described(description(), grains));
        assert!(error.contains("`grains.0`, grain 1") && error.contains(words), "{error}");
    }
}

#[test]
fn a_described_scene_resumes_only_with_the_grains_that_it_had() {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("saved.checkpoint");
    let scene = described(description(), listed());
    run(&scene).unwrap().save(&path).unwrap();
    assert_eq!(Simulation::resume(&scene, &options(), &path).unwrap().time(), 0.1);
    let fewer = described(description(), listed()[..1].to_vec());
    let error = Simulation::resume(&fewer, &options(), &path).err().unwrap().to_string();
    assert!(error.contains("`grains.0.file` has changed"), "{error}");
}

#[test]
fn every_example_is_written_back_as_the_description_that_it_had() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let read = |scene: &Scene| Document::parse(scene).unwrap().keys().unwrap();
    let mut count = 0;
    for folder in ["", "mechanisms", "papers", "plant"] {
        let files = std::fs::read_dir(root.join(folder)).unwrap().map(|it| it.unwrap().path());
        for file in files.filter(|file| file.extension() == Some("toml".as_ref())) {
            let first = read(&Scene::open(&file).unwrap());
            let written = Scene::from_description(first.clone()).unwrap();
            assert_eq!(read(&Scene::from_toml(written.text())), first, "{}", file.display());
            count += 1;
        }
    }
    assert!(count > 20);
}
