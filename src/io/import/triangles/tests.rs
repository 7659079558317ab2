//! Tests of the STL and OBJ readers, on generated meshes and on damaged files.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use proptest::array::uniform3;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use super::vertices::{Point, Triangle};
use super::*;
use crate::ErrorKind;

const ONE: Triangle = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

/// Reads a file that is padded with zeros to `size` bytes.
fn read_padded(name: &str, bytes: &[u8], size: u64) -> Result<Vec<Triangle>> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    std::fs::File::options().write(true).open(&path).unwrap().set_len(size).unwrap();
    read(&path)
}

fn read_as(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Triangle>> {
    read_padded(name, bytes.as_ref(), bytes.as_ref().len() as u64)
}

#[track_caller]
fn assert_refused(result: Result<Vec<Triangle>>, words: &[&str]) {
    let error = result.expect_err("it was accepted");
    assert_eq!(error.kind(), ErrorKind::Input);
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}\nlacks {words:?}");
}

fn binary(triangles: &[Triangle]) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid part\n").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        let numbers = [f64::NAN; 3].iter().chain(triangle.as_flattened());
        bytes.extend(numbers.flat_map(|&number| (number as f32).to_le_bytes()).chain([7, 7]));
    }
    bytes
}

fn text(triangles: &[Triangle]) -> String {
    let facets = triangles.iter().map(|triangle| {
        let vertices = triangle.map(|[x, y, z]| format!("\tvertex {x:e} {y} {z}\n")).concat();
        format!("facet normal nan 0 0\n outer loop\n{vertices} endloop\nendfacet\n")
    });
    format!("solid part\n{}endsolid", facets.collect::<String>())
}

fn obj(faces: &[impl AsRef<[Point]>]) -> String {
    let faces = faces.iter().map(AsRef::as_ref).map(|face| {
        let vertices = face.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
        let corners = (1..=face.len()).rev().map(|back| format!(" -{back}/1/1"));
        vertices.chain(["f".into()]).chain(corners).collect::<String>() + "\n"
    });
    faces.collect()
}

fn area([a, b, c]: Triangle) -> DVec3 {
    0.5 * (DVec3::from(b) - DVec3::from(a)).cross(DVec3::from(c) - DVec3::from(a))
}

fn meshes() -> impl Strategy<Value = Vec<Triangle>> {
    vec(uniform3(uniform3((-1e3..1e3_f32).prop_map(f64::from))), 1..6)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_format_gives_the_same_triangles(
        mesh in meshes(), ending in select(&["\n", "\r\n", "\r"][..]), upper: bool, marked: bool,
    ) {
        prop_assert_eq!(&read_as("a.stl", binary(&mesh)).unwrap(), &mesh);
        let solids = format!("{}\n\n{}", text(&mesh[..1]), text(&mesh[1..]));
        for (name, text) in [("a.STL", solids), ("a.Obj", obj(&mesh))] {
            let text = if upper { text.to_uppercase() } else { text }.replace('\n', ending);
            let text = if marked { format!("\u{feff}{text}") } else { text };
            prop_assert_eq!(&read_as(name, text).unwrap(), &mesh);
        }
    }

    #[test]
    fn an_stl_that_is_cut_short_is_refused(mesh in meshes(), cut: Index) {
        for bytes in [binary(&mesh), text(&mesh).into()] {
            assert_refused(read_as("a.stl", &bytes[..cut.index(bytes.len())]), &["a.stl"]);
        }
    }

    #[test]
    fn a_damaged_file_is_refused_or_gives_finite_numbers(
        mesh in meshes(),
        damage in vec((any::<Index>(), prop_oneof![any::<u8>(), select(&b"\\/#-e \n"[..])]), 1..5),
    ) {
        let polygon = obj(&[mesh.as_flattened()]);
        for (name, mut bytes) in
            [("a.stl", binary(&mesh)), ("a.stl", text(&mesh).into()), ("a.obj", polygon.into())]
        {
            damage.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            match read_as(name, bytes) {
                Ok(found) => prop_assert!(found.iter().all(|&triangle| area(triangle).is_finite())),
                refusal => assert_refused(refusal, &[name]),
            }
        }
    }

    #[test]
    fn a_jagged_face_is_covered_once_and_keeps_its_winding(
        radii in vec(0.05..1.0_f64, 4..40), turn in uniform3(-3.0..3.0),
    ) {
        let turn = DQuat::from_scaled_axis(turn.into());
        let corner = |index: usize| -> Point {
            let about = DQuat::from_rotation_z(TAU * index as f64 / radii.len() as f64);
            (turn * about * DVec3::X * radii[index % radii.len()]).into()
        };
        let sectors = (0..radii.len()).map(|index| [[0.0; 3], corner(index), corner(index + 1)]);
        let whole: f64 = sectors.map(|sector| area(sector).length()).sum();
        let face: Vec<_> = (0..radii.len()).map(corner).collect();
        let areas: Vec<_> = read_as("a.obj", obj(&[face])).unwrap().into_iter().map(area).collect();
        prop_assert!(areas.iter().all(|area| area.dot(turn * DVec3::Z) > -1e-12));
        prop_assert!((areas.iter().map(|area| area.length()).sum::<f64>() - whole).abs() < 1e-12);
    }
}

#[test]
fn an_obj_may_hold_much_besides_its_faces() {
    let file = "# C:\\models\\\nmtllib lost.mtl\no part\nf 1//1 2/1 \\\n 3 # ahead\nv 0 0 0 1\n\
                vt 0 0\nv 1 0 0 0.5 0.5 0.5\nvn 0 0 1\nv 0 1\\\n0\ns off\nl 1 2\nf -3 -3 2";
    assert_eq!(read_as("a.obj", file).unwrap(), [ONE, [ONE[0], ONE[0], ONE[1]]]);
}

#[test]
fn an_stl_may_be_utf_16_or_end_in_spare_bytes() {
    let wide = format!("\u{feff}{}", text(&[ONE]));
    let wide = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [wide, [binary(&[ONE]), b"\r\n".into()].concat()] {
        assert_eq!(read_as("a.stl", bytes).unwrap(), [ONE]);
    }
}

#[test]
fn mistakes_get_their_place() {
    let faces: &[(&str, &[&str])] = &[
        ("", &["no faces"]),
        ("f 1 2", &["a.obj:4", "three vertices"]),
        ("f 1 2 4", &["a.obj:4", "vertex 4", "has 3"]),
        ("f 0 1 2", &["a.obj:4", "count from 1"]),
        ("f -4 1 2", &["a.obj:4", "\"-4\""]),
        ("f 1 2 \\", &["a.obj:4", "does not end"]),
        ("v 1 2", &["a.obj:4", "fewer than three"]),
        ("v 1 2,5 3", &["a.obj:4", "\"2,5\""]),
        ("v1 2 3", &["a.obj:4", "\"v1\""]),
        ("surf 0 1 0 1 1 2 3", &["a.obj:4", "free-form"]),
    ];
    for (line, words) in faces {
        assert_refused(read_as("a.obj", format!("{VERTICES}{line}")), words);
    }
    let changes: &[(&str, &str, &[&str])] = &[
        ("1e0", "inf", &["a.stl:5", "\"inf\""]),
        ("1e0", "1 0", &["a.stl:5", "more than three"]),
        ("\tvertex 1e0 0 0\n", "", &["a.stl:6", "three vertices"]),
        ("endsolid", "", &["a.stl:8", "cut short"]),
        ("solid", "<html>", &["a.stl:1", "`solid`"]),
    ];
    for (right, wrong, words) in changes {
        assert_refused(read_as("a.stl", text(&[ONE]).replacen(right, wrong, 1)), words);
    }
    let broken = binary(&[ONE, [ONE[0], [f64::NAN; 3], ONE[2]]]);
    assert_refused(read_as("a.stl", &broken), &["a.stl, byte 158", "NaN"]);
    assert_refused(read_as("a.stl", &broken[..150]), &["counts 2", "holds 1"]);
    assert_refused(read_as("a.stl", binary(&[])), &["no faces"]);
    assert_refused(read_as("a.step", ""), &["a.step", ".stl or .obj"]);
    assert_refused(read(Path::new("absent.stl")), &["cannot read absent.stl"]);
}

#[test]
fn limits_are_stated() {
    assert_refused(read_padded("a.obj", b"", (2 << 30) + 1), &["2 GiB"]);
    let header = [&[0; 80][..], &4_000_001_u32.to_le_bytes()].concat();
    assert_refused(read_padded("a.stl", &header, 84 + 50 * 4_000_001), &["4000000 triangles"]);
    let face = |corners| format!("f{}\n", " 1".repeat(corners));
    assert_refused(read_as("a.obj", face(10_002)), &["a.obj:1", "10000 vertices"]);
    assert_refused(read_as("a.obj", face(5_002).repeat(801)), &["a.obj:801", "4000000 triangles"]);
}
