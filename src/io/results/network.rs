//! Writes the force network: the loaded contacts as a table at the end, and as lines in each frame.

use std::io::{Seek, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::log::{number, text_cell};
use super::vtk::{self, Array, DataSet};
use crate::Result;
use crate::io::files::write_whole;
use crate::model::{Bed, Model, Slice};
use crate::simulation::{End, LoadedContact, loaded_contacts};

pub const FILE: &str = "contacts.csv";

pub fn write_contacts(folder: &Path, bed: &Bed, model: &Model) -> Result<()> {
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
        bed.write(|slice| {
            for LoadedContact { first, second, load, friction: [x, y, z] } in
                loaded_contacts(&slice.state, model)
            {
                writer.write_record(
                    [name(first), name(second)].into_iter().chain([load, x, y, z].map(number)),
                )?;
            }
            Ok(())
        })?;
        writer.flush()
    })
}

/// A contact between two grains, from centre to centre.
#[derive(Clone, Deserialize, Serialize)]
pub struct Line {
    ends: [[f64; 3]; 2],
    load: f64,
    friction: [f64; 3],
}

pub fn lines(slice: &Slice, model: &Model) -> Vec<Line> {
    let centre =
        |end: End| if let End::Grain(id) = end { slice.position_of(id as u32) } else { None };
    let line = |LoadedContact { first, second, load, friction }| {
        let (from, to) = (centre(first)?, centre(second)?);
        let to = model.period.map_or(to, |period| period.nearest_image(to, from));
        Some(Line { ends: [from, to].map(|end| model.units.point_in_metres(end)), load, friction })
    };
    loaded_contacts(&slice.state, model).into_iter().filter_map(line).collect()
}

/// A file of lines, which is written a part at a time.
pub struct Lines {
    data_set: DataSet,
    count: usize,
    written: usize,
}

impl Lines {
    pub fn new(count: usize) -> Self {
        let piece = format!(r#"NumberOfPoints="{}" NumberOfLines="{count}""#, 2 * count);
        Self { data_set: DataSet::new("PolyData", "", &piece), count, written: 0 }
    }

    pub fn write(&mut self, file: &mut (impl Write + Seek), lines: &[Line]) -> std::io::Result<()> {
        let count = self.count;
        let data = vec![
            Array::singles("normal_force", count, 1, lines.iter().map(|line| line.load)),
            Array::singles("friction", count, 3, lines.iter().flat_map(|line| line.friction)),
        ];
        let cells = self.written..self.written + lines.len();
        self.written = cells.end;
        let [points, cells] =
            vtk::separate_cells("Lines", count, 2, cells, lines.iter().flat_map(|line| line.ends));
        self.data_set
            .write(file, vec![("CellData", r#" Scalars="normal_force""#, data), points, cells])
    }
}
