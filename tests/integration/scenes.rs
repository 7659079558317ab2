//! Reading scenes and tables, filling regions, and what is said of mistakes.

use coulee::{BackendKind, Grain, Scene};

use crate::support::{
    FLOOR, assert_refused, fill, on, overlap, scene, scene_text, wall, with_table,
};

fn grains(scene: &Scene) -> Vec<Grain> {
    on(BackendKind::Cpu, scene).grains().unwrap()
}

#[test]
fn mistakes_in_a_scene_get_their_line_and_a_cure() {
    let text = scene_text(1.0, 0.3, &(fill(5, 0.01, [1.0; 3]) + FLOOR));
    let mistakes: &[(&str, &str, &[&str])] = &[
        ("friction", "frction", &["scene:5:1", "did you mean `friction`?", "5 | frction = 0.3"]),
        ("[run]", "[runn]", &["scene:1:2", "did you mean `run`?"]),
        ("normal", "nromal", &["scene:17:46", "did you mean `normal`?"]),
        ("'plane'", "'plain'", &["scene:17:", "did you mean `plane`?"]),
        ("duration = 1", "", &["`duration` is missing"]),
        ("duration = 1", "duration = '1 s'", &["scene:2:12", "a number"]),
        ("duration = 1", "duration = 1 s", &["scene:2:", "not valid TOML"]),
        ("duration = 1", "duration = nan", &["scene:2:12", "finite"]),
        (
            "duration = 1",
            "duration = 1\ngravity = [0, 0, -9, 81]",
            &["scene:3:", "3 numbers, not 4"],
        ),
        ("friction = 0.3", "friction = -1", &["scene:5:12", "materials.grain.friction"]),
        ("friction = 0.3", "friction = 0.3\nrestitution = 1.5", &["scene:6:", "restitution"]),
        ("density = 2000\n", "", &["scene:3:", "materials.grain.density", "missing"]),
        ("material = 'grain'", "material = 'grian'", &["scene:9:12", "did you mean `grain`?"]),
        ("[0, 0, 1]", "[0, 0, 0]", &["scene:17:55", "no direction"]),
        ("count = 5", "count = 5.5", &["scene:10:9", "a whole number"]),
        ("count = 5", "count = 500000", &["scene:10:9", "room for about"]),
        ("count = 5", "count = 900000000000", &["900000000000 grains", "would fit"]),
        ("count = 5", "file = 'bed.csv'", &["grains.0.region", "remove one"]),
        ("max = [1.0, 1.0, 1.0]", "max = [1, -1, 1]", &["scene:13:", "above `min`"]),
        ("[run]", "format = 2\nnovelty = 1\n[run]", &["upgrade coulee"]),
        ("[[walls]]", "[walls]", &["scene:14:", "[[name]]"]),
    ];
    for (right, wrong, words) in mistakes {
        assert_refused(&Scene::from_toml(&text.replacen(right, wrong, 1)), words);
    }
}

#[test]
fn overrides_reach_tables_lists_and_named_entries_and_own_their_mistakes() {
    let base = scene(1.0, 0.3, &(fill(5, 0.01, [1.0; 3]) + FLOOR));
    let raised = base.clone().with("grains[0].count", 40).with("walls.floor.shape.point.2", 0.8);
    let found = grains(&raised.with("solver.friction", "relaxed"));
    assert!(found.len() == 40 && found.iter().all(|grain| grain.position[2] >= 0.8 + grain.radius));
    assert_refused(
        &base.clone().with("solver.overlp", 1),
        &["--set solver.overlp=1", "did you mean `overlap`?"],
    );
    assert_refused(
        &base.clone().with("run.duration", -1),
        &["--set run.duration=-1", "above zero"],
    );
    assert_refused(&base.clone().with("materials.grian.friction", 1), &["did you mean `grain`?"]);
    assert_refused(&base.clone().with("solver.friction", 0.3), &["under [materials.NAME]"]);
    assert_refused(&base.clone().with("walls.flor.until", 1), &["did you mean `floor`?"]);
    assert_refused(&base.with("run.gravity", "[0, 0"), &["not valid TOML"]);
}

#[test]
fn tables_are_read_however_they_were_saved() {
    let read = |table: &str| grains(&with_table(1.0, 0.3, "", table).1);
    let want = read("x,y,z,radius,vx\n1,2,3,0.5,4\n-1,0,0.25,0.25,0\n");
    assert_eq!((want[0].radius, want[1].id, want[1].orientation), (0.5, 1, [1.0, 0.0, 0.0, 0.0]));
    for table in [
        "\u{feff}X, Y, Z, Radius, VX\r\n1, 2, 3, 5e-1, +4\r\n\r\n-1, 0, .25, 0.25, 0\r\n,,,,\r\n",
        "Bed 7, settled\n# x,y,z,radius,vx\n1,2,3,0.5,4\n-1,0,0.25,0.25,0",
        "# a bed\nvx;radius;id;z;y;x\n4;0.5;7;3;2;1\n0;0.25;9;0.25;0;-1",
        "\"x\"\t\"y\"\t\"z\"\trx\try\trz\tvx\n1\t2\t3\t0.5\t0.5\t0.5\t4\n-1\t0\t0.25\t0.25\t0.25\t0.25\t0\n",
    ] {
        assert_eq!(read(table), want, "{table}");
    }
    let (_folder, sized) =
        with_table(1.0, 0.3, "shape = { type = 'sphere', radius = 0.5 }", "x,y,z,speed\n1,2,3,4");
    let mut simulation = on(BackendKind::Cpu, &sized);
    assert_eq!(simulation.grains().unwrap()[0].radius, 0.5);
    assert!(simulation.take_warnings()[0].contains("not used: speed"));
}

#[test]
fn mistakes_in_a_table_get_their_line() {
    let mistakes: &[(&str, &[&str])] = &[
        ("", &["grains.csv:1", "`x` is missing"]),
        ("x,y,z,radius\n", &["no grains"]),
        ("x,y,z\n0,0,1", &["grains.csv:1", "`radius` is missing"]),
        ("x,y,z,radius,x\n0,0,1,1,0", &["twice"]),
        ("x,y,z,radius\r\n\r\n0,0,1,1\r\n# note\r\n0,nan,5,1\r\n", &["grains.csv:5", "`y`"]),
        ("title\nx,y,z,radius\n0,0,1,1\n#VALUE!,0,5,1", &["grains.csv:4", "#VALUE!"]),
        ("0,0,1,1\nx,y,z,radius\n0,0,5,1", &["grains.csv:2", "`x` is \"x\""]),
        ("x,y,z,radius\n0,0,1,-1", &["grains.csv:2", "`radius` must be above zero"]),
        ("x,y,z,radius\n0,0,1", &["grains.csv:2", "`radius`"]),
        ("x,y,z,radius\n0,0,1,0,5", &["grains.csv:2", "5 cells"]),
        ("x,y,z,radius\n0,0,-1,0.5", &["grains.csv:2", "inside the wall `floor`"]),
        (
            "x,y,z,radius\n0,0,9,5\n0,0.01,9,5",
            &["grains.csv:3", "inside the grain at", "grains.csv:2"],
        ),
        ("x,y,z,radius\n0,0,9,5\n0,0,99,0.01", &["125 times the smallest"]),
        ("x,y,z,radius\n1e12,0,1,1", &["grains.csv:2", "from the origin"]),
    ];
    for (table, words) in mistakes {
        assert_refused(&with_table(1.0, 0.3, FLOOR, table).1, words);
    }
    let (folder, scene) = with_table(1.0, 0.3, "", "");
    std::fs::remove_file(folder.path().join("grains.csv")).unwrap();
    assert_refused(&scene, &["scene.toml:10:8", "grains.csv"]);
}

#[test]
fn fills_are_clear_of_each_other_and_of_walls_and_follow_the_seed() {
    let post =
        wall("post", "type = 'cylinder', from = [0.1, 0.1, -1], to = [0.1, 0.1, 1], radius = 0.03");
    for count in [300, 800] {
        let mixture =
            scene(1.0, 0.3, &(fill(count, 0.01, [0.2; 3]) + &fill(3, 0.025, [0.2; 3]) + &post));
        let found = grains(&mixture);
        assert_eq!(found.len(), count as usize + 3);
        assert!(overlap(&found) < 1e-6 && found[count as usize].radius > 0.02);
        for Grain { position: [x, y, z], radius, .. } in &found {
            assert!([x, y, z].iter().all(|&&at| at > radius - 1e-8 && at < 0.2 - radius + 1e-8));
            assert!(((x - 0.1).hypot(y - 0.1) - 0.03).abs() > radius - 1e-8);
        }
        assert_eq!(found, grains(&mixture));
        assert_ne!(found, grains(&mixture.with("run.seed", 2)));
    }
}

#[test]
fn a_fill_keeps_inside_a_tilted_cone() {
    let cone = "{ type = 'cone', from = [0, 0, 0], to = [0.3, 0, 0.4], radii = [0, 0.25] }";
    for Grain { position: [x, y, z], radius, .. } in
        grains(&scene(1.0, 0.3, &fill(2500, 0.01, [1.0; 3])).with("grains.0.region", cone))
    {
        let along = 0.6 * x + 0.8 * z;
        let across = (0.8 * x - 0.6 * z).hypot(y);
        assert!(
            along < 0.5 - radius + 1e-8 && (0.5 * along - across) / 1.25_f64.sqrt() > radius - 1e-8
        );
    }
}

#[test]
fn every_scene_in_the_manual_is_sound() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    // The tutorial has its mesh beside it.
    let folder = tempfile::TempDir::new().unwrap();
    std::fs::copy(root.join("docs/tutorial/hopper.stl"), folder.path().join("hopper.stl")).unwrap();
    let path = folder.path().join("scene.toml");
    let mut count = 0;
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for page in
        pages.filter(|it| it.extension() == Some("md".as_ref())).chain([root.join("README.md")])
    {
        let page = std::fs::read_to_string(page).unwrap();
        for text in page.split("```toml").skip(1).filter_map(|rest| rest.split("```").next()) {
            std::fs::write(&path, text).unwrap();
            let sample = on(BackendKind::Cpu, &Scene::open(&path).unwrap()).sample();
            assert!(sample.grains > 0 || !sample.bodies.is_empty());
            count += 1;
        }
    }
    assert!(count >= 4);
}
