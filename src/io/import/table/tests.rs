//! Tests of the table reader, on generated files in many styles and on damaged ones.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use tempfile::NamedTempFile;

use super::*;
use crate::ErrorKind;
use crate::scene::geometry::catalogue::{Catalogue, Traits};

/// A centre and a radius.
type Ball = [f64; 4];

/// Reads a file, and returns each ball with its line number.
fn read(bytes: &[u8]) -> Result<Vec<(Ball, u64)>> {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let catalogue = &mut Catalogue::new();
    let mut assigner = FormAssigner { catalogue, traits: Traits::default(), last: None };
    let count = count_rows(file.path()).unwrap();
    let (table, seeds) = Table::read(file.path(), None, None, &mut assigner, 3, &mut Vec::new())?;
    assert!(count >= seeds.count() as u64);
    let balls = seeds.iter().map(|seed| seed.centre.extend(seed.radius).to_array());
    Ok(balls.zip(table.lines).collect())
}

#[derive(Clone, Debug)]
struct Style {
    delimiter: &'static str,
    mark: &'static str,
    quote: &'static str,
    ending: &'static str,
    title: &'static str,
    /// The name of the fourth column. `None` means that there is no header.
    size: Option<&'static str>,
    /// The text between rows.
    filler: &'static str,
    encoding: &'static str,
}

impl Style {
    fn write(&self, balls: &[Ball]) -> (Vec<u8>, Vec<u64>) {
        let row = |cells: [String; 4]| {
            cells.map(|cell| format!("{0}{cell}{0}", self.quote)).join(self.delimiter) + "\n"
        };
        let mut text = self.title.to_owned();
        let mut lines = Vec::new();
        text.extend(self.size.map(|size| row(["X", "y", "Z", size].map(String::from))));
        let factor = if self.size.is_some_and(|size| size.starts_with('D')) { 2.0 } else { 1.0 };
        for &[x, y, z, radius] in balls {
            lines.push(text.lines().count() as u64 + 1);
            let cells = [x, y, z, factor * radius].map(|number| format!("{number:?}"));
            text += &(row(cells.map(|cell| cell.replace('.', self.mark))) + self.filler);
        }
        let text = text.replace('\n', self.ending);
        let units = || [0xfeff].into_iter().chain(text.encode_utf16());
        let bytes = match self.encoding {
            "little" => units().flat_map(u16::to_le_bytes).collect(),
            "big" => units().flat_map(u16::to_be_bytes).collect(),
            mark => format!("{mark}{text}").into_bytes(),
        };
        (bytes, lines)
    }
}

prop_compose! {
    fn styles()(
        delimiter in select(&[",", ", ", ";", "\t", " ", "   ", "|"][..]),
        mark in select(&[".", ","][..]),
        quote in select(&["", "\""][..]),
        ending in select(&["\n", "\r\n", "\r"][..]),
        title in select(&["", "\n\n", "Bed of 10 x 10 x 20 cm, settled\n\n", "# a 5\" pipe\n"][..]),
        size in proptest::option::of(select(&["radius", "R", "Diameter", "D"][..])),
        filler in select(&["", "\n", "# 1, 2, 3, 4\n", ",,,\n"][..]),
        encoding in select(&["", "\u{feff}", "little", "big"][..]),
    ) -> Style {
        let can_tell = !delimiter.starts_with(',') || (delimiter == "," && !quote.is_empty());
        let mark = if can_tell { mark } else { "." };
        Style { delimiter, mark, quote, ending, title, size, filler, encoding }
    }
}

fn balls() -> impl Strategy<Value = Vec<Ball>> {
    let ball = (proptest::array::uniform3(-1e3..1e3), 1e-6..1.0);
    proptest::collection::vec(ball.prop_map(|([x, y, z], radius)| [x, y, z, radius]), 1..8)
}

/// Writes a dump or a data file, with the atoms in reverse order.
fn lammps(balls: &[Ball], is_dump: bool) -> String {
    let count = balls.len();
    let atoms = balls.iter().enumerate().rev();
    let atoms = atoms.map(|(id, [x, y, z, r])| format!("{id} 1 {} 2500 {x} {y} {z}\n", 2.0 * r));
    let start = if is_dump {
        format!(
            "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS pp pp pp\n0 1\n0 1\n\
             0 1\nITEM: ATOMS id type diameter density x y z\n"
        )
    } else {
        format!("bed\n\n{count} atoms\n0 1 xlo xhi\n\nAtoms # sphere\n\n")
    };
    start + &atoms.collect::<String>()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_style_gives_the_same_grains_and_their_lines(balls in balls(), style in styles()) {
        let (bytes, lines) = style.write(&balls);
        prop_assert_eq!(read(&bytes).unwrap(), balls.into_iter().zip(lines).collect::<Vec<_>>());
    }

    #[test]
    fn lammps_files_give_their_grains_by_id_unless_lines_are_lost(
        balls in balls(), is_dump: bool, cut: Index,
    ) {
        let text = lammps(&balls, is_dump);
        let found = read(text.as_bytes()).unwrap().into_iter().map(|row| row.0);
        prop_assert_eq!(found.collect::<Vec<_>>(), balls);
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        prop_assert!(read(lines[..cut.index(lines.len())].concat().as_bytes()).is_err());
    }

    #[test]
    fn a_damaged_file_is_refused_or_gives_sound_grains(
        balls in balls(),
        style in styles(),
        format in 0..4,
        damage in proptest::collection::vec(
            (any::<Index>(), 0..4_usize, prop_oneof![any::<u8>(), select(&b"\",;# \n-.e[("[..])]),
            1..5,
        ),
    ) {
        let mut bytes =
            if format < 2 { lammps(&balls, format == 0).into() } else { style.write(&balls).0 };
        for (at, length, byte) in damage {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), [byte]);
        }
        match read(&bytes) {
            Ok(rows) => for (ball, _) in rows {
                prop_assert!(ball.iter().all(|number| number.is_finite()) && ball[3] > 0.0);
            },
            Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Input),
        }
    }
}

#[test]
fn a_line_ending_may_straddle_two_buffers() {
    for padding in (1 << 16) - 8..(1 << 16) + 8 {
        let text = format!("{}\r\nx,y,z,r\r\n1,2,3,4\r\n", "a".repeat(padding));
        assert_eq!(read(text.as_bytes()).unwrap(), [([1.0, 2.0, 3.0, 4.0], 3)]);
    }
}

#[test]
fn a_dump_counts_as_its_last_snapshot() {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, lammps(&[[1.0; 4]; 5], true) + &lammps(&[[1.0; 4]; 2], true)).unwrap();
    assert_eq!(count_rows(file.path()).unwrap(), 2);
}
