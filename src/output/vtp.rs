//! Grains as VTK's PolyData.

use std::io::{Result, Write};

use super::vtk::{self, Array};
use crate::{Grain, Shape};

/// The number of its shape, and half of its extent along each of its own axes.
fn outline(grain: &Grain) -> (u64, [f64; 3]) {
    match grain.shape {
        Shape::Sphere { .. } | Shape::Clump { .. } => (0, [grain.radius; 3]),
        Shape::Ellipsoid { radii } => (1, radii),
        Shape::Capsule { radius, .. } => (2, [radius, radius, grain.radius]),
        Shape::Torus { minor_radius, .. } => (3, [grain.radius, grain.radius, minor_radius]),
    }
}

pub fn write(file: &mut impl Write, grains: &[Grain]) -> Result<()> {
    let (count, each) = (grains.len(), || grains.iter());
    let data = vec![
        Array::whole("id", count, each().map(|grain| grain.id)),
        Array::singles("radius", (count, 1), each().map(|grain| grain.radius)),
        Array::whole("shape", count, each().map(|grain| outline(grain).0)),
        Array::singles("semi_axes", (count, 3), each().flat_map(|grain| outline(grain).1)),
        Array::singles("velocity", (count, 3), each().flat_map(|grain| grain.velocity)),
        Array::singles(
            "angular_velocity",
            (count, 3),
            each().flat_map(|grain| grain.angular_velocity),
        ),
        Array::singles("orientation", (count, 4), each().flat_map(|grain| grain.orientation)),
    ];
    // A vertex for each point, without which viewers draw nothing.
    let [points, vertices] =
        vtk::separate_cells("Verts", (count, 1), each().map(|grain| grain.position));
    let sections =
        vec![("PointData", r#" Scalars="radius" Vectors="velocity""#, data), points, vertices];
    vtk::write(
        file,
        ("PolyData", ""),
        &format!(r#"NumberOfPoints="{count}" NumberOfVerts="{count}""#),
        sections,
    )
}
