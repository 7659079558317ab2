//! Reads a LAMMPS or LIGGGHTS data file of spheres.

use glam::DVec3;

use super::columns::Columns;
use super::numbers;
use super::rows::{MOST_ROWS, Rows, too_many, whole};
use crate::Result;
use crate::insertion::seed::Seed;
use crate::io::import::lines::{Lines, quoted, uncommented};
use crate::scene::description::UnitStyle;
use crate::spool::Spool;

/// The columns of `Atoms`.
const ATOM: [&str; 7] = ["id", "type", "diameter", "density", "x", "y", "z"];
const MOTION: [&str; 6] = ["vx", "vy", "vz", "wx", "wy", "wz"];
const STYLE: &str = "write it with atom_style sphere or granular";
/// Other atom styles can have seven columns too, but their files declare a count of one of these.
const NOT_SPHERES: [&str; 5] = ["bonds", "ellipsoids", "lines", "triangles", "bodies"];

/// The number of atoms, if these are the first lines of a data file.
pub fn declared_atoms(head: &[String]) -> Option<u64> {
    let lines = || head.iter().map(|line| uncommented(line).to_lowercase());
    lines().find(|line| line.ends_with("xhi") || line.ends_with("avec") || line == "atoms")?;
    // The first line is a title, unless someone has removed it.
    let counts = lines().filter_map(|line| line.strip_suffix("atoms")?.trim().parse().ok());
    counts.take(2).last()
}

struct Reader<'a, 'b, 'c> {
    rows: &'a mut Rows<'b, 'c>,
    columns: Columns,
    ids: Vec<u64>,
    /// The id, line, velocity and angular velocity of each row of `Velocities`. That section may
    /// come before `Atoms`.
    motions: Spool<(u64, u64, [DVec3; 2])>,
}

pub fn read(lines: &mut Lines, atoms: u64, rows: &mut Rows) -> Result<()> {
    lines.advance()?;
    if atoms > MOST_ROWS {
        return Err(lines.error(too_many()));
    }
    // `write_data` names the units in the title.
    let title = lines.text.to_lowercase();
    let style = title.split_once("units = ").and_then(|parts| parts.1.split([' ', ',']).next());
    if let Some(style) = style {
        rows.units =
            UnitStyle::agreed(style, rows.units).map_err(|problem| lines.error(problem))?;
    }
    let columns = rows.columns(&ATOM).map_err(|problem| lines.error(problem))?;
    let motions = Spool::new(rows.seeds.batch());
    let mut reader = Reader { rows, columns, ids: Vec::new(), motions };
    let mut section = String::new();
    while lines.advance()? {
        let taken = reader.take(&lines.text, lines.number, &mut section);
        taken.map_err(|problem| lines.error(problem))?;
    }
    reader.finish(lines, atoms)
}

impl Reader<'_, '_, '_> {
    fn take(
        &mut self,
        text: &str,
        line: u64,
        section: &mut String,
    ) -> std::result::Result<(), String> {
        let words: Vec<_> = uncommented(text).split_whitespace().collect();
        let is_name = |word: &&str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
        match (&words[..], section.as_str()) {
            ([], _) => Ok(()),
            _ if words.iter().all(is_name) => {
                *section = words.join(" ").to_lowercase();
                let hint = text.split_once('#').and_then(|parts| parts.1.split_whitespace().next());
                match hint.filter(|_| section == "atoms").map(str::to_lowercase).as_deref() {
                    None | Some("sphere" | "sphere/kk" | "granular") => Ok(()),
                    Some(style) => Err(format!("the atom_style is {}; {STYLE}", quoted(style))),
                }
            }
            (_, "atoms") => self.atom(&words, line),
            (_, "velocities") => self.motion(&words, line),
            (&[count, things], "") if count != "0" && NOT_SPHERES.contains(&things) => {
                Err(format!("the file has {things}; {STYLE}"))
            }
            _ => Ok(()),
        }
    }

    fn atom(&mut self, words: &[&str], line: u64) -> std::result::Result<(), String> {
        // Three extra values are periodic image flags.
        if ![ATOM.len(), ATOM.len() + 3].contains(&words.len()) {
            return Err(format!(
                "this atom has {} values, not `id type diameter density x y z`; {STYLE}",
                words.len()
            ));
        }
        if numbers::finite("density", words[3])? <= 0.0 {
            return Err(format!("the fourth value, {}, is no density; {STYLE}", words[3]));
        }
        self.ids.push(whole("`id`", words[0])?);
        self.rows.add(self.columns.values(words, |_| {})?, words, &self.columns, line)
    }

    fn motion(&mut self, words: &[&str], line: u64) -> std::result::Result<(), String> {
        if ![4, 7].contains(&words.len()) {
            let count = words.len();
            return Err(format!("this row has {count} values; give `id vx vy vz wx wy wz`"));
        }
        let mut values = [0.0; 6];
        for ((value, name), word) in values.iter_mut().zip(MOTION).zip(&words[1..]) {
            *value = numbers::finite(name, word)?;
        }
        let units = self.rows.units.unwrap_or_default();
        let [velocity, spin] =
            [0, 3].map(|first| DVec3::from_slice(&values[first..]) * units.per_second());
        let motion = [velocity / units.per_metre(), spin];
        self.motions.push((whole("`id`", words[0])?, line, motion));
        Ok(())
    }

    fn finish(self, lines: &Lines, atoms: u64) -> Result<()> {
        let Self { rows, mut ids, motions, .. } = self;
        let velocities = (motions.count() > 0).then_some(("Velocities", motions.count()));
        for (section, found) in [("Atoms", ids.len())].into_iter().chain(velocities) {
            if found as u64 != atoms {
                return Err(lines.error(format!(
                    "the file declares {atoms} atoms, and `{section}` has {found}; correct the \
                     count, or if the file was cut short, write it again"
                )));
            }
        }
        rows.sort_by(&mut ids)?;
        if let Some(row) = (1..ids.len()).find(|&row| ids[row - 1] == ids[row]) {
            let id = ids[row];
            let other = rows.lines[row - 1];
            let problem = format!("the id {id} is also on line {other}; give each atom its own");
            return Err(lines.error_at(rows.lines[row], problem));
        }
        let motions = motions.sorted_by(&motions.iter().map(|it| it.0).collect::<Vec<_>>())?;
        if let Some(((id, line, _), own)) = motions.iter().zip(&ids).find(|(it, id)| it.0 != **id) {
            let problem = format!(
                "the velocities have the id {id} where the atoms have {own}; give each atom one"
            );
            return Err(lines.error_at(line, problem));
        }
        let mut each = motions.iter();
        rows.seeds = rows.seeds.mapped(|seed| {
            each.next().map_or(seed, |(_, _, [velocity, angular_velocity])| Seed {
                velocity,
                angular_velocity,
                ..seed
            })
        })?;
        motions.check()
    }
}
