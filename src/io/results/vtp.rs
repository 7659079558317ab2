//! Writes solids and facets as VTK PolyData.

use std::io::{Result, Seek, Write};

use super::snapshot::{Facet, Solid};
use super::vtk::{self, Array, DataSet};
use crate::model::Columns;

/// A missing number is written as -1.
fn numbered(number: Option<u32>) -> u64 {
    number.unwrap_or(u32::MAX).into()
}

fn singles<'a, const N: usize>(
    name: &'a str,
    count: usize,
    solids: &'a [Solid],
    values: fn(&Solid) -> [f32; N],
) -> Array<'a> {
    Array::singles(name, count, N, solids.iter().flat_map(values).map(f64::from))
}

/// A file of solids, which is written a part at a time.
pub struct Solids {
    data_set: DataSet,
    count: usize,
    written: usize,
}

impl Solids {
    pub fn new(count: usize) -> Self {
        let piece = format!(r#"NumberOfPoints="{count}" NumberOfVerts="{count}""#);
        Self { data_set: DataSet::new("PolyData", "", &piece), count, written: 0 }
    }

    /// `columns` has a row for each solid.
    pub fn write(
        &mut self,
        file: &mut (impl Write + Seek),
        solids: &[Solid],
        columns: &Columns<f64>,
    ) -> Result<()> {
        let count = self.count;
        let each = || solids.iter();
        let mut data = vec![
            Array::whole("id", count, each().map(|it| it.id.into())),
            singles("radius", count, solids, |it| [it.radius()]),
            Array::whole("shape", count, each().map(|it| it.figure as u64)),
            singles("semi_axes", count, solids, |it| it.semi_axes),
            singles("velocity", count, solids, |it| it.velocity),
            singles("angular_velocity", count, solids, |it| it.angular_velocity),
            singles("orientation", count, solids, |it| it.orientation),
            Array::whole("group", count, each().map(|it| numbered(it.group.map(u32::from)))),
            singles("contact_force", count, solids, |it| [it.contact_force]),
            singles("pressure", count, solids, |it| [it.pressure]),
        ];
        data.extend(
            columns
                .results()
                .map(|it| Array::singles(it.declaration().name, count, 1, columns.of(it))),
        );
        let cells = self.written..self.written + solids.len();
        self.written = cells.end;
        // Each point gets a vertex cell, without which viewers draw nothing.
        let [points, vertices] =
            vtk::separate_cells("Verts", count, 1, cells, each().map(|it| it.position.into()));
        let data = ("PointData", r#" Scalars="radius" Vectors="velocity""#, data);
        self.data_set.write(file, vec![data, points, vertices])
    }
}

pub fn write_facets(file: &mut (impl Write + Seek), facets: &[Facet]) -> Result<()> {
    let count = facets.len();
    let each = || facets.iter();
    let data = vec![
        Array::whole("wall", count, each().map(|it| numbered(it.wall))),
        Array::whole("plane", count, each().map(|it| it.is_plane.into())),
    ];
    let [points, polygons] = vtk::separate_cells(
        "Polys",
        count,
        3,
        0..count,
        each().flat_map(|it| it.corners.map(Into::into)),
    );
    let piece = format!(r#"NumberOfPoints="{}" NumberOfPolys="{count}""#, 3 * count);
    let sections = vec![("CellData", r#" Scalars="wall""#, data), points, polygons];
    DataSet::new("PolyData", "", &piece).write(file, sections)
}
