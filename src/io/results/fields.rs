//! Writes a gauge's measurements on a grid, or on a wall's triangles, as a VTK file.

use std::io::Write;
use std::path::Path;

use super::vtk::{self, Array};
use crate::io::files::write_whole;
use crate::model::{GaugeKind, Model, Wall};
use crate::physics::dynamics::body::beside;
use crate::simulation::{CELL, Field};
use crate::{Error, Result};

pub const FOLDER: &str = "gauges";

pub fn is_field(name: &str) -> bool {
    name.ends_with(".vti") || name.ends_with(".vtp")
}

/// The file is numbered after `frame`, if the run has frames. A wall is drawn in its pose at
/// `time`.
pub fn write_field(
    folder: &Path,
    field: &Field,
    model: &Model,
    frame: Option<usize>,
    time: f64,
) -> Result<()> {
    let folder = folder.join(FOLDER);
    std::fs::create_dir_all(&folder).map_err(|cause| Error::output(&folder, cause))?;
    let stem =
        field.gauge.name.clone() + &frame.map(|frame| format!("_{frame:06}")).unwrap_or_default();
    let mesh = model
        .meshes
        .iter()
        .find(|mesh| mesh.triangles.start == field.gauge.first_triangle as usize);
    match mesh.filter(|_| field.gauge.kind == GaugeKind::Triangles) {
        Some(mesh) => write_whole(&folder.join(stem + ".vtp"), |file| {
            triangles(file, field, model, &model.surfaces[mesh.surface].at(time, 1.0))
        }),
        None => write_whole(&folder.join(stem + ".vti"), |file| grid(file, field, model)),
    }
}

/// Makes one array per quantity. `values` lists all the quantities of each cell or triangle in
/// turn.
fn arrays<'a>(values: &'a [f64], quantities: &[(&'a str, usize)]) -> Vec<Array<'a>> {
    let stride = quantities.iter().map(|it| it.1).sum::<usize>();
    let mut first = 0;
    let array = |&(name, components): &(&'a str, usize)| {
        let own = first..first + components;
        first = own.end;
        // VTK orders the off-diagonal components of a symmetric tensor as xy, yz, xz.
        let order = own.clone().map(move |at| {
            if components == 6 && at + 2 >= own.end { 2 * own.end - 3 - at } else { at }
        });
        let each = values.chunks(stride).flat_map(move |part| order.clone().map(|at| part[at]));
        Array::singles(name, values.len() / stride, components, each)
    };
    quantities.iter().map(array).collect()
}

fn grid(
    file: &mut impl Write,
    Field { gauge, values }: &Field,
    model: &Model,
) -> std::io::Result<()> {
    let [x, y, z] = model.units.point_in_metres(gauge.zone.anchor);
    let [nx, ny, nz] = gauge.counts;
    let [dx, dy, dz] = gauge.direction.to_array().map(|cells| model.units.metres / cells);
    let extent = format!(r#"Extent="0 {nx} 0 {ny} 0 {nz}""#);
    let whole = format!(r#" Whole{extent} Origin="{x} {y} {z}" Spacing="{dx} {dy} {dz}""#);
    let data = ("CellData", r#" Scalars="packing" Vectors="velocity""#, arrays(values, &CELL));
    vtk::write(file, "ImageData", &whole, &extent, vec![data])
}

fn triangles(
    file: &mut impl Write,
    Field { gauge, values }: &Field,
    model: &Model,
    wall: &Wall<f64>,
) -> std::io::Result<()> {
    let count = gauge.counts[0] as usize;
    let own = &model.bvh.triangles[gauge.first_triangle as usize..][..count];
    let place =
        |corner| model.units.point_in_metres(beside(wall.anchor, wall.in_world_axes(corner)));
    let [points, polygons] =
        vtk::separate_cells("Polys", count, 3, own.iter().flat_map(|it| it.corners.map(place)));
    let mut data = arrays(values, &[("pressure", 1), ("shear", 3)]);
    data.push(Array::whole("triangle", count, own.iter().map(|it| it.number.into())));
    let piece = format!(r#"NumberOfPoints="{}" NumberOfPolys="{count}""#, 3 * count);
    vtk::write(
        file,
        "PolyData",
        "",
        &piece,
        vec![("CellData", r#" Scalars="pressure""#, data), points, polygons],
    )
}
