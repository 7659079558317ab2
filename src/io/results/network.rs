//! Writes the force network: the loaded contacts as a table at the end, and as lines in each frame.

use std::io::Write;
use std::path::Path;

use super::log::{number, text_cell};
use super::vtk::{self, Array};
use crate::Result;
use crate::io::files::write_whole;
use crate::model::{Model, State};
use crate::simulation::{End, LoadedContact, loaded_contacts};

pub const FILE: &str = "contacts.csv";

pub fn write_contacts(folder: &Path, state: &State, model: &Model) -> Result<()> {
    let name = |end: End| match end {
        End::Grain(id) => id.to_string(),
        End::Body(body) => text_cell(&model.bodies[body].name),
        End::Wall(wall) => text_cell(&model.wall_names[wall]),
    };
    write_whole(&folder.join(FILE), |file| {
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record([
            "first",
            "second",
            "normal_force",
            "friction_x",
            "friction_y",
            "friction_z",
        ])?;
        for LoadedContact { first, second, load, friction: [x, y, z] } in
            loaded_contacts(state, model)
        {
            writer.write_record(
                [name(first), name(second)].into_iter().chain([load, x, y, z].map(number)),
            )?;
        }
        writer.flush()
    })
}

/// A contact between two grains, from centre to centre.
pub struct Line {
    ends: [[f64; 3]; 2],
    link: LoadedContact,
}

pub fn lines(state: &State, model: &Model) -> Vec<Line> {
    let centre = |end: End| {
        let End::Grain(id) = end else { return None };
        let id = id as u32;
        Some(state.grains[state.grains.binary_search_by_key(&id, |grain| grain.id).ok()?].position)
    };
    let line = |link: LoadedContact| {
        let (from, to) = (centre(link.first)?, centre(link.second)?);
        let to = model.period.map_or(to, |period| period.nearest_image(to, from));
        Some(Line { ends: [from, to].map(|end| model.units.point_in_metres(end)), link })
    };
    loaded_contacts(state, model).into_iter().filter_map(line).collect()
}

pub fn write_lines(file: &mut impl Write, lines: &[Line]) -> std::io::Result<()> {
    let count = lines.len();
    let data = vec![
        Array::singles("normal_force", count, 1, lines.iter().map(|line| line.link.load)),
        Array::singles("friction", count, 3, lines.iter().flat_map(|line| line.link.friction)),
    ];
    let [points, cells] =
        vtk::separate_cells("Lines", count, 2, lines.iter().flat_map(|line| line.ends));
    let piece = format!(r#"NumberOfPoints="{}" NumberOfLines="{count}""#, 2 * count);
    vtk::write(
        file,
        "PolyData",
        "",
        &piece,
        vec![("CellData", r#" Scalars="normal_force""#, data), points, cells],
    )
}
