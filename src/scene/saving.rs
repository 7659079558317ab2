//! Writes a scene back as TOML.

use std::io::Write;
use std::path::Path;

use toml::{Table, Value};

use super::description::Description;
use super::description::numbers::UPRIGHT;
use super::parse::document::Document;
use super::source::Scene;
use crate::io::files::write_whole;
use crate::model::{NewGrain, Shape};
use crate::{Error, Result};

impl Scene {
    /// The scene as TOML, with its overrides written in. Its keys are checked first.
    pub fn to_toml(&self) -> Result<String> {
        Ok(self.table()?.to_string())
    }

    /// Writes a scene file that gives the same results. Grains and meshes that are held in memory go
    /// into files beside it, whose names begin with its own.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let mut table = Value::Table(self.table()?);
        self.relocate(&mut table, path)?;
        let text = toml::to_string(&table).map_err(|cause| Error::output(path, cause))?;
        write_whole(path, |file| file.write_all(text.as_bytes()))
    }

    /// The scene's keys, once they have been checked.
    pub(crate) fn keys(&self) -> Result<Description> {
        let document = Document::parse(self)?;
        let keys = document.keys()?;
        document.check(&keys).and(Ok(keys))
    }

    fn table(&self) -> Result<Table> {
        Table::try_from(&self.keys()?).map_err(|cause| {
            Error::input(format!("{} cannot be written as TOML: {cause}", self.name))
        })
    }

    /// Makes every path within `value` hold for a scene file at `path`.
    fn relocate(&self, value: &mut Value, path: &Path) -> Result<()> {
        match value {
            Value::Array(list) => list.iter_mut().try_for_each(|item| self.relocate(item, path)),
            Value::Table(table) => table.iter_mut().try_for_each(|(key, item)| match item {
                Value::String(name) if key == "file" || key == "checkpoint" => {
                    self.provide(Path::new(name), path).map(|relocated| *name = relocated)
                }
                other => self.relocate(other, path),
            }),
            _ => Ok(()),
        }
    }

    /// The name by which a scene file at `path` finds what this scene calls `name`.
    fn provide(&self, name: &Path, path: &Path) -> Result<String> {
        let stem = |path: &Path| path.file_stem().unwrap_or_default().display().to_string();
        let own = |extension| format!("{}-{}.{extension}", stem(path), stem(name));
        if let Some(grains) = self.attachments.grains.get(name) {
            write_whole(&path.with_file_name(own("csv")), |file| write_grains(file, grains))?;
            return Ok(own("csv"));
        }
        if let Some(triangles) = self.attachments.meshes.get(name) {
            write_whole(&path.with_file_name(own("obj")), |file| write_mesh(file, triangles))?;
            return Ok(own("obj"));
        }
        let whole = |it: &Path| std::path::absolute(it).map_err(|cause| Error::output(path, cause));
        let (file, scene) = (whole(&self.folder.join(name))?, whole(path)?);
        let within = scene.parent().and_then(|folder| file.strip_prefix(folder).ok());
        Ok(within.unwrap_or(&file).display().to_string())
    }
}

fn write_grains(file: &mut impl Write, grains: &[NewGrain]) -> std::io::Result<()> {
    let has_axes = grains.iter().any(|it| matches!(it.shape, Some(Shape::Ellipsoid { .. })));
    let size = |grain: &NewGrain, column: usize| grain.shape?.sizes(has_axes)[column];
    let is_used = |&column: &usize| grains.iter().any(|grain| size(grain, column).is_some());
    let columns: Vec<_> = (0..Shape::SIZES.len()).filter(is_used).collect();
    let mut table = csv::Writer::from_writer(file);
    let motion = ["x", "y", "z", "vx", "vy", "vz", "wx", "wy", "wz", "qw", "qx", "qy", "qz"];
    table.write_record(motion.into_iter().chain(columns.iter().map(|&it| Shape::SIZES[it])))?;
    for grain in grains {
        let motion = [grain.position, grain.velocity, grain.angular_velocity];
        let numbers = motion.into_iter().flatten().chain(grain.orientation.unwrap_or(UPRIGHT));
        let cells = numbers.map(Some).chain(columns.iter().map(|&column| size(grain, column)));
        table
            .write_record(cells.map(|cell| cell.map(|it| format!("{it:?}")).unwrap_or_default()))?;
    }
    table.flush()
}

fn write_mesh(file: &mut impl Write, triangles: &[[[f64; 3]; 3]]) -> std::io::Result<()> {
    for (index, corners) in triangles.iter().enumerate() {
        corners.iter().try_for_each(|[x, y, z]| writeln!(file, "v {x:?} {y:?} {z:?}"))?;
        writeln!(file, "f {} {} {}", 3 * index + 1, 3 * index + 2, 3 * index + 3)?;
    }
    Ok(())
}
