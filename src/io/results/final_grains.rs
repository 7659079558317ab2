//! Writes `final.csv`: the grains at the end of a run, in a form that a scene can read back.

use std::io::Write;
use std::path::Path;

use super::log::text_cell;
use super::mixture::{GrainMaterial, tags};
use crate::Result;
use crate::io::files::write_whole;
use crate::model::{Model, Shape, State};
use crate::simulation::Grain;

pub const FILE: &str = "final.csv";

/// The file has every size column that some grain needs, and each grain leaves blank those that it
/// does not. `grains` must be the grains of `state`.
pub fn write_final(folder: &Path, grains: &[Grain], state: &State, model: &Model) -> Result<()> {
    let tags = tags(state, model);
    let materials = cells(GrainMaterial::all(model).iter().map(|material| &material.name));
    let groups = cells(model.groups.iter());
    let has_axes = grains.iter().any(|grain| matches!(grain.shape, Shape::Ellipsoid { .. }));
    let used =
        |&column: &usize| grains.iter().any(|grain| grain.shape.sizes(has_axes)[column].is_some());
    let columns: Vec<_> =
        if grains.is_empty() { vec![0] } else { (0..Shape::SIZES.len()).filter(used).collect() };
    write_whole(&folder.join(FILE), |file| {
        let names: Vec<_> = columns.iter().map(|&column| Shape::SIZES[column]).collect();
        let mixture = if tags.is_some() { ",material,group" } else { "" };
        write!(file, "id,x,y,z,vx,vy,vz,wx,wy,wz,qw,qx,qy,qz,{}{mixture}", names.join(","))?;
        state.columns.results().try_for_each(|it| write!(file, ",{}", it.declaration().name))?;
        writeln!(file)?;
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
    })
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
