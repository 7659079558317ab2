//! VTK's XML PolyData, with the arrays appended as raw bytes.

use std::io::{Result, Write};

use crate::{Grain, Shape};

struct Array {
    /// The XML elements that it lies in, opened before it and closed after it.
    around: [&'static str; 2],
    name: &'static str,
    kind: &'static str,
    components: usize,
    bytes: fn(usize, &Grain, &mut Vec<u8>),
}

fn singles(values: &[f64], bytes: &mut Vec<u8>) {
    bytes.extend(values.iter().flat_map(|&value| (value as f32).to_le_bytes()));
}

/// The number of its shape, and half of its extent along each of its own axes.
fn outline(grain: &Grain) -> (i32, [f64; 3]) {
    match grain.shape {
        Shape::Sphere { .. } | Shape::Clump { .. } => (0, [grain.radius; 3]),
        Shape::Ellipsoid { radii } => (1, radii),
        Shape::Capsule { radius, .. } => (2, [radius, radius, grain.radius]),
        Shape::Torus { minor_radius, .. } => (3, [grain.radius, grain.radius, minor_radius]),
    }
}

const fn array(
    name: &'static str,
    kind: &'static str,
    components: usize,
    bytes: fn(usize, &Grain, &mut Vec<u8>),
) -> Array {
    Array { around: ["", ""], name, kind, components, bytes }
}

const ARRAYS: [Array; 10] = [
    Array {
        around: ["<PointData Scalars=\"radius\" Vectors=\"velocity\">\n", ""],
        ..array("id", "Int32", 1, |_, grain, out| out.extend((grain.id as i32).to_le_bytes()))
    },
    array("radius", "Float32", 1, |_, grain, out| singles(&[grain.radius], out)),
    array("shape", "Int32", 1, |_, grain, out| out.extend(outline(grain).0.to_le_bytes())),
    array("semi_axes", "Float32", 3, |_, grain, out| singles(&outline(grain).1, out)),
    array("velocity", "Float32", 3, |_, grain, out| singles(&grain.velocity, out)),
    array("angular_velocity", "Float32", 3, |_, grain, out| singles(&grain.angular_velocity, out)),
    Array {
        around: ["", "</PointData>\n"],
        ..array("orientation", "Float32", 4, |_, grain, out| singles(&grain.orientation, out))
    },
    Array {
        around: ["<Points>\n", "</Points>\n"],
        ..array("position", "Float64", 3, |_, grain, out| {
            out.extend(grain.position.map(f64::to_le_bytes).as_flattened())
        })
    },
    // A vertex for each point, without which viewers draw nothing.
    Array {
        around: ["<Verts>\n", ""],
        ..array("connectivity", "Int32", 1, |place, _, out| {
            out.extend((place as i32).to_le_bytes())
        })
    },
    Array {
        around: ["", "</Verts>\n"],
        ..array("offsets", "Int32", 1, |place, _, out| out.extend((place as i32 + 1).to_le_bytes()))
    },
];

impl Array {
    fn size(&self, grains: usize) -> usize {
        grains * self.components * if self.kind == "Float64" { 8 } else { 4 }
    }
}

pub fn write(file: &mut impl Write, grains: &[Grain]) -> Result<()> {
    let count = grains.len();
    writeln!(file, r#"<?xml version="1.0"?>"#)?;
    writeln!(
        file,
        r#"<VTKFile type="PolyData" version="1.0" byte_order="LittleEndian" header_type="UInt64">"#
    )?;
    writeln!(file, "<PolyData>\n<Piece NumberOfPoints=\"{count}\" NumberOfVerts=\"{count}\">")?;
    let mut offset = 0;
    for array @ Array { around: [before, after], name, kind, components, .. } in &ARRAYS {
        write!(
            file,
            r#"{before}<DataArray Name="{name}" type="{kind}" NumberOfComponents="{components}" "#
        )?;
        write!(file, "format=\"appended\" offset=\"{offset}\"/>\n{after}")?;
        offset += size_of::<u64>() + array.size(count);
    }
    write!(file, "</Piece>\n</PolyData>\n<AppendedData encoding=\"raw\">\n_")?;
    let mut bytes = Vec::new();
    for array in &ARRAYS {
        bytes.clear();
        bytes.extend((array.size(count) as u64).to_le_bytes());
        grains
            .iter()
            .enumerate()
            .for_each(|(place, grain)| (array.bytes)(place, grain, &mut bytes));
        file.write_all(&bytes)?;
    }
    writeln!(file, "\n</AppendedData>\n</VTKFile>")
}
