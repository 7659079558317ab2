//! Exports the final grains of a run as a data file for `read_data` of LIGGGHTS and LAMMPS.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use glam::DVec3;
use serde::Deserialize;

use super::bounds::Bounds;
use super::final_grains;
use super::log::text_cell;
use super::preamble::Preamble;
use crate::io::files::write_whole;
use crate::{Error, Result};

/// A row of `final.csv`.
#[derive(Deserialize)]
struct Sphere {
    id: u64,
    x: f64,
    y: f64,
    z: f64,
    vx: f64,
    vy: f64,
    vz: f64,
    wx: f64,
    wy: f64,
    wz: f64,
    radius: f64,
    material: Option<String>,
    group: Option<String>,
}

/// The indices of a material and of a group in the run's lists.
type AtomType = (usize, Option<usize>);

/// The final spheres of a run, each with its atom type.
pub struct DataFile<'a> {
    setup: &'a Preamble,
    spheres: Vec<(Sphere, AtomType)>,
    types: Vec<AtomType>,
}

impl<'a> DataFile<'a> {
    pub const FILE: &'static str = "final.data";

    pub fn read(folder: &Path, setup: &'a Preamble) -> Result<Self> {
        let path = folder.join(final_grains::FILE);
        let refuse = |problem: &str| Error::input(format!("{} {problem}", path.display()));
        if !path.exists() {
            return Err(refuse("is missing; let the run end, or go on with it by --resume"));
        }
        let damaged =
            |cause| refuse(&format!("cannot be read: {cause}; restore it, or run the scene again"));
        let mut reader = csv::Reader::from_path(&path).map_err(damaged)?;
        let is_of_shapes = |name| ["rx", "length", "major_radius", "scale"].contains(&name);
        if reader.headers().map_err(damaged)?.iter().any(is_of_shapes) {
            return Err(refuse(
                "has grains that are no spheres, and a data file holds only spheres; OVITO converts the dumps that `output.dumps` writes",
            ));
        }
        let mut spheres = Vec::new();
        for sphere in reader.deserialize() {
            let sphere: Sphere = sphere.map_err(damaged)?;
            let material = match &sphere.material {
                Some(name) => setup.materials.iter().position(|it| text_cell(&it.name) == *name),
                None => (setup.materials.len() == 1).then_some(0),
            };
            let material = material.ok_or_else(|| {
                refuse("has grains whose density setup.json does not give; start a short run from this file or from a checkpoint, and export that")
            })?;
            let group = setup.groups.iter().position(|name| Some(text_cell(name)) == sphere.group);
            spheres.push((sphere, (material, group)));
        }
        if spheres.is_empty() {
            return Err(refuse("has no grains; end the run before they have all left"));
        }
        let types =
            spheres.iter().map(|sphere| sphere.1).collect::<BTreeSet<_>>().into_iter().collect();
        Ok(Self { setup, spheres, types })
    }

    pub fn count(&self) -> usize {
        self.spheres.len()
    }

    /// A line for each atom type, which says what it stands for.
    pub fn legend(&self) -> Vec<String> {
        let line = |(number, &(material, group)): (usize, &AtomType)| {
            let group = group
                .map(|group| format!(", group {}", self.setup.groups[group]))
                .unwrap_or_default();
            format!("type {number}: {}{group}", self.setup.materials[material].name.escape_debug())
        };
        (1..).zip(&self.types).map(line).collect()
    }

    /// The scene's domain, or else the bounding box of the grains.
    fn corners(&self) -> [[f64; 3]; 2] {
        let extremes = |(it, _): &(Sphere, _)| {
            [-it.radius, it.radius].map(|by| DVec3::new(it.x, it.y, it.z) + by)
        };
        let Bounds { low, high } = Bounds::of(self.spheres.iter().flat_map(extremes));
        let round = [low.into(), high.into()];
        self.setup.domain.as_ref().map_or(round, |domain| domain.corners(round))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        write_whole(path, |file| {
            writeln!(file, "Grains from coulee, for atom_style granular or sphere, units = si\n")?;
            self.legend().iter().try_for_each(|line| writeln!(file, "# {line}"))?;
            writeln!(file, "\n{} atoms\n{} atom types\n", self.count(), self.types.len())?;
            let [low, high] = self.corners();
            for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
                writeln!(file, "{:?} {:?} {name}lo {name}hi", low[axis], high[axis])?;
            }
            // Atom ids start at 1, and grain ids at 0.
            writeln!(file, "\nAtoms\n")?;
            for (Sphere { id, x, y, z, radius, .. }, kind) in &self.spheres {
                let number = self.types.partition_point(|it| it <= kind);
                let density = self.setup.materials[kind.0].density;
                writeln!(
                    file,
                    "{} {number} {:?} {density:?} {x:?} {y:?} {z:?}",
                    id + 1,
                    2.0 * radius
                )?;
            }
            writeln!(file, "\nVelocities\n")?;
            for (Sphere { id, vx, vy, vz, wx, wy, wz, .. }, _) in &self.spheres {
                writeln!(file, "{} {vx:?} {vy:?} {vz:?} {wx:?} {wy:?} {wz:?}", id + 1)?;
            }
            Ok(())
        })
    }
}
