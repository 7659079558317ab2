//! Writes a gauge's measurements on a grid, or on a wall's triangles, as a VTK file.

use std::io::{Seek, Write};
use std::path::Path;

use super::vtk::{self, Array, DataSet};
use crate::io::files::write_whole;
use crate::model::{self, GaugeKind, Model, Values, Wall};
use crate::physics::dynamics::body::beside;
use crate::simulation::Field;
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
    match mesh.filter(|_| field.gauge.is_on_triangles()) {
        Some(mesh) => write_whole(&folder.join(stem + ".vtp"), |file| {
            triangles(file, field, model, &model.surfaces[mesh.surface].at(time, 1.0))
        }),
        None => write_whole(&folder.join(stem + ".vti"), |file| grid(file, field, model)),
    }
}

/// An array of reals, for writing.
fn singles(array: &model::Array, count: usize) -> Option<Array<'_>> {
    let Values::Reals(values) = &array.values else { return None };
    Some(Array::singles(&array.name, count, values.len() / count, values.iter().copied()))
}

fn grid(
    file: &mut (impl Write + Seek),
    field @ Field { gauge, .. }: &Field,
    model: &Model,
) -> std::io::Result<()> {
    let [x, y, z] = model.units.point_in_metres(gauge.zone.anchor);
    let [nx, ny, nz] = gauge.counts;
    let [dx, dy, dz] = gauge.direction.to_array().map(|cells| model.units.metres / cells);
    let extent = format!(r#"Extent="0 {nx} 0 {ny} 0 {nz}""#);
    let whole = format!(r#" Whole{extent} Origin="{x} {y} {z}" Spacing="{dx} {dy} {dz}""#);
    let arrays = field.arrays();
    let arrays = arrays.iter().filter_map(|it| singles(it, (nx * ny * nz) as usize)).collect();
    let data = ("CellData", r#" Scalars="packing" Vectors="velocity""#, arrays);
    DataSet::new("ImageData", &whole, &extent).write(file, vec![data])
}

fn triangles(
    file: &mut (impl Write + Seek),
    field @ Field { gauge, .. }: &Field,
    model: &Model,
    wall: &Wall<f64>,
) -> std::io::Result<()> {
    let count = gauge.counts[0] as usize;
    let own = &model.bvh.triangles[gauge.first_triangle as usize..][..count];
    let place =
        |corner| model.units.point_in_metres(beside(wall.anchor, wall.in_world_axes(corner)));
    let [points, polygons] = vtk::separate_cells(
        "Polys",
        count,
        3,
        0..count,
        own.iter().flat_map(|it| it.corners.map(place)),
    );
    let arrays = field.arrays();
    let mut data: Vec<_> = arrays.iter().filter_map(|it| singles(it, count)).collect();
    data.push(Array::whole("triangle", count, own.iter().map(|it| it.number.into())));
    let piece = format!(r#"NumberOfPoints="{}" NumberOfPolys="{count}""#, 3 * count);
    let shown = if gauge.kind == GaugeKind::Wear {
        r#" Scalars="depth""#
    } else {
        r#" Scalars="pressure""#
    };
    DataSet::new("PolyData", "", &piece)
        .write(file, vec![("CellData", shown, data), points, polygons])
}
