//! Writes `setup.json` and `warnings.txt`, which describe a run before it has a summary.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::mixture::GrainMaterial;
use super::reading::versioned;
use super::summary::FORMAT;
use crate::io::files::write_whole;
use crate::model::{Gauge, GaugeKind};
use crate::scene::Scene;
use crate::scene::settings::Domain;
use crate::simulation::Simulation;
use crate::{Error, Result};

/// The contents of `setup.json`.
#[derive(Debug, Deserialize, Serialize)]
pub struct Preamble {
    pub format: u32,
    pub coulee: String,
    /// The name of the scene's file, without the folder.
    pub scene: String,
    pub text: String,
    pub overrides: Vec<(String, String)>,
    pub backend: String,
    pub device: String,
    pub duration: f64,
    pub overlap: f64,
    pub grows: bool,
    pub walls: Vec<String>,
    pub sinks: Vec<String>,
    pub sources: Vec<String>,
    pub flows: Vec<String>,
    pub groups: Vec<String>,
    pub bands: Vec<Bands>,
    /// Release 1 wrote neither `materials` nor `domain`.
    #[serde(default)]
    pub materials: Vec<GrainMaterial>,
    pub domain: Option<Domain>,
    /// The walls that move, the gauges of triangles and of wear, and the openings of each sink that
    /// sieves. Release 1 wrote none of them.
    #[serde(default)]
    pub moving: Vec<String>,
    #[serde(default)]
    pub triangles: Vec<String>,
    #[serde(default)]
    pub wear: Vec<String>,
    #[serde(default)]
    pub sieves: BTreeMap<String, Vec<f64>>,
}

/// A gauge that divides a wall into bands, with the centre of each band in metres.
#[derive(Debug, Deserialize, Serialize)]
pub struct Bands {
    pub name: String,
    pub centres: Vec<[f64; 3]>,
}

impl Preamble {
    pub const FILE: &str = "setup.json";
    pub const WARNINGS: &str = "warnings.txt";

    pub fn of(scene: &Scene, simulation: &Simulation) -> Self {
        let (model, settings) = (simulation.model(), simulation.settings());
        let gauges = |kind| model.gauges.iter().filter(move |gauge| gauge.kind == kind);
        let names = |kind| gauges(kind).map(|gauge| gauge.name.clone()).collect();
        let sieving = model.sinks.iter().filter(|sink| !sink.sieves.is_empty());
        let bands = |gauge: &Gauge| {
            let start = model.units.point_in_metres(gauge.zone.anchor);
            let per_unit = DVec3::from(gauge.direction);
            let band = per_unit / per_unit.length_squared() * model.units.metres;
            let centre = |at| (DVec3::from(start) + band * (f64::from(at) + 0.5)).to_array();
            Bands { name: gauge.name.clone(), centres: (0..gauge.counts[0]).map(centre).collect() }
        };
        Self {
            format: FORMAT,
            coulee: env!("CARGO_PKG_VERSION").into(),
            scene: Path::new(scene.name()).file_name().unwrap_or_default().display().to_string(),
            text: scene.text().into(),
            overrides: scene.overrides().into(),
            backend: simulation.backend().to_string(),
            device: simulation.device().into(),
            duration: settings.duration.max(simulation.time()),
            overlap: settings.overlap,
            grows: model.fastest_growth() > 0.0,
            walls: model.wall_names.clone(),
            sinks: model.sinks.iter().map(|sink| sink.name.clone()).collect(),
            sources: simulation.source_names(),
            flows: names(GaugeKind::Flow),
            groups: model.groups.clone(),
            bands: gauges(GaugeKind::Bands).map(bands).collect(),
            materials: GrainMaterial::all(model),
            domain: settings.domain,
            moving: model.moving_walls(),
            triangles: names(GaugeKind::Triangles),
            wear: names(GaugeKind::Wear),
            sieves: sieving.map(|sink| (sink.name.clone(), sink.sieves.clone())).collect(),
        }
    }

    /// Takes up what steering may have changed.
    pub fn follow(&mut self, simulation: &Simulation) {
        self.duration = simulation.duration().max(simulation.time());
        self.materials = GrainMaterial::all(simulation.model());
        self.moving = simulation.model().moving_walls();
    }

    pub fn read(folder: &Path) -> Result<Self> {
        versioned(&folder.join(Self::FILE))?.ok_or_else(|| {
            Error::input(format!(
                "{} holds no results, as it has no {}; name the folder that `coulee run` wrote",
                folder.display(),
                Self::FILE
            ))
        })
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        write_whole(&folder.join(Self::FILE), |file| {
            serde_json::to_writer_pretty(&mut *file, self)?;
            writeln!(file)
        })
    }
}

/// Writes one warning per line. A run without warnings gets no file.
pub fn write_warnings(folder: &Path, warnings: &[String]) -> Result<()> {
    if warnings.is_empty() {
        return Ok(());
    }
    write_whole(&folder.join(Preamble::WARNINGS), |file| {
        warnings.iter().try_for_each(|warning| writeln!(file, "{}", warning.replace('\n', " ")))
    })
}
