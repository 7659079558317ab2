//! Writes `final.csv`: the grains at the end of a run, in a form that a scene can read back.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::mem::discriminant;
use std::path::Path;

use super::log::text_cell;
use super::mixture::{GrainMaterial, tags};
use crate::Result;
use crate::io::files::write_whole;
use crate::model::{Bed, Shape, State};
use crate::simulation::Simulation;

pub const FILE: &str = "final.csv";

/// The file has every size column that some grain needs, and each grain leaves blank those that it
/// does not.
pub fn write_final(folder: &Path, bed: &Bed, simulation: &Simulation) -> Result<()> {
    let model = simulation.model();
    let materials = cells(GrainMaterial::all(model).iter().map(|material| &material.name));
    let groups = cells(model.groups.iter());
    let (columns, has_axes) = size_columns(bed, simulation)?;
    let write_rows = |file: &mut BufWriter<File>, state: &State| {
        let tags = tags(state, model);
        let grains = simulation.grains_of(state);
        for (place, grain) in grains.iter().enumerate() {
            write!(file, "{}", grain.id)?;
            let motion = [grain.position, grain.velocity, grain.angular_velocity];
            for value in motion.as_flattened().iter().chain(&grain.orientation) {
                write!(file, ",{value:?}")?;
            }
            let sizes = grain.shape.sizes(has_axes);
            for &column in &columns {
                match sizes[column] {
                    Some(size) => write!(file, ",{size:?}")?,
                    None => write!(file, ",")?,
                }
            }
            if let Some([material, group]) = tags.as_ref().map(|tags| tags[place].map(usize::from))
            {
                write!(file, ",{},{}", materials[material], groups[group])?;
            }
            for value in state.columns.results().filter_map(|it| state.columns.get(it, place)) {
                write!(file, ",{value:?}")?;
            }
            writeln!(file)?;
        }
        Ok(())
    };
    write_whole(&folder.join(FILE), |file| {
        let names: Vec<_> = columns.iter().map(|&column| Shape::SIZES[column]).collect();
        let mixture = tags(&State::default(), model).map_or("", |_| ",material,group");
        write!(file, "id,x,y,z,vx,vy,vz,wx,wy,wz,qw,qx,qy,qz,{}{mixture}", names.join(","))?;
        for column in bed.columns().iter().map(|it| it.declaration()).filter(|it| it.is_result) {
            write!(file, ",{}", column.name)?;
        }
        writeln!(file)?;
        bed.write(|slice| write_rows(file, &slice.state))
    })
}

/// The size columns that some grain needs, and whether any is an ellipsoid.
fn size_columns(bed: &Bed, simulation: &Simulation) -> Result<(Vec<usize>, bool)> {
    let mut shapes = HashMap::new();
    if simulation.model().has_shapes() {
        bed.look(|state| {
            shapes.extend(
                simulation.grains_of(state).iter().map(|it| (discriminant(&it.shape), it.shape)),
            );
        })?;
    }
    let has_axes = shapes.values().any(|shape| matches!(shape, Shape::Ellipsoid { .. }));
    let used = |&column: &usize| shapes.values().any(|it| it.sizes(has_axes)[column].is_some());
    Ok((
        if shapes.is_empty() { vec![0] } else { (0..Shape::SIZES.len()).filter(used).collect() },
        has_axes,
    ))
}

/// The CSV cell for each tag number: an empty one for 0, and then the names, quoted as needed.
fn cells<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let cell = |name: &String| match text_cell(name) {
        text if text.contains([',', '"', '\n', '\r']) => {
            format!("\"{}\"", text.replace('"', "\"\""))
        }
        text => text,
    };
    std::iter::once(String::new()).chain(names.map(cell)).collect()
}
