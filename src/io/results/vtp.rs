//! Writes solids and facets as VTK PolyData.

use std::io::{Result, Write};

use super::snapshot::{Facet, Solid};
use super::vtk::{self, Array};
use crate::model::Columns;

/// A missing number is written as -1.
fn numbered(number: Option<u32>) -> u64 {
    number.unwrap_or(u32::MAX).into()
}

fn singles<'a, const N: usize>(
    name: &'a str,
    solids: &'a [Solid],
    values: fn(&Solid) -> [f32; N],
) -> Array<'a> {
    Array::singles(name, solids.len(), N, solids.iter().flat_map(values).map(f64::from))
}

/// `columns` has a row for each solid.
pub fn write_solids(file: &mut impl Write, solids: &[Solid], columns: &Columns<f64>) -> Result<()> {
    let count = solids.len();
    let each = || solids.iter();
    let mut data = vec![
        Array::whole("id", count, each().map(|it| it.id.into())),
        singles("radius", solids, |it| [it.radius()]),
        Array::whole("shape", count, each().map(|it| it.figure as u64)),
        singles("semi_axes", solids, |it| it.semi_axes),
        singles("velocity", solids, |it| it.velocity),
        singles("angular_velocity", solids, |it| it.angular_velocity),
        singles("orientation", solids, |it| it.orientation),
        Array::whole("group", count, each().map(|it| numbered(it.group.map(u32::from)))),
        singles("contact_force", solids, |it| [it.contact_force]),
        singles("pressure", solids, |it| [it.pressure]),
    ];
    data.extend(
        columns.results().map(|it| Array::singles(it.declaration().name, count, 1, columns.of(it))),
    );
    // Each point gets a vertex cell, without which viewers draw nothing.
    let [points, vertices] =
        vtk::separate_cells("Verts", count, 1, each().map(|it| it.position.into()));
    let sections =
        vec![("PointData", r#" Scalars="radius" Vectors="velocity""#, data), points, vertices];
    let piece = format!(r#"NumberOfPoints="{count}" NumberOfVerts="{count}""#);
    vtk::write(file, "PolyData", "", &piece, sections)
}

pub fn write_facets(file: &mut impl Write, facets: &[Facet]) -> Result<()> {
    let count = facets.len();
    let each = || facets.iter();
    let data = vec![
        Array::whole("wall", count, each().map(|it| numbered(it.wall))),
        Array::whole("plane", count, each().map(|it| it.is_plane.into())),
    ];
    let [points, polygons] =
        vtk::separate_cells("Polys", count, 3, each().flat_map(|it| it.corners.map(Into::into)));
    let piece = format!(r#"NumberOfPoints="{}" NumberOfPolys="{count}""#, 3 * count);
    let sections = vec![("CellData", r#" Scalars="wall""#, data), points, polygons];
    vtk::write(file, "PolyData", "", &piece, sections)
}
