//! `coulee calibrate` fits a material's friction and rolling resistance to measured values.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::str::FromStr;

use glam::DVec2;

use super::arguments::{MachineArguments, key_and_value};
use super::progress::Progress;
use super::terminal::{Exit, print};
use crate::io::results::series_columns;
use crate::report::short;
use crate::scene::description::Description;
use crate::scene::{Scene, suggestion};
use crate::simulation::{Options, Simulation};
use crate::study::fit::{Fit, Trial, fit, scatter};
use crate::{Error, Result};

pub const EXAMPLES: &str = "\
Examples:
  coulee calibrate repose.toml:heap_angle=31 bulk-density.toml:bed_bulk_density=1440
  coulee calibrate repose.toml:heap_angle=31 shear-cell.toml:frame_fx/lid_fz=0.6 --seeds 5";
/// A column is read as its mean over this last share of a run.
const READ: f64 = 0.2;

#[derive(clap::Args)]
pub struct Arguments {
    /// A column of a scene's series, or the ratio of two, and the value that was measured for it
    #[arg(value_name = "SCENE:COLUMN=VALUE", required = true)]
    targets: Vec<Target>,
    /// The material to fit, whose values in the first scene are the first guess [default: the only one with a density]
    #[arg(long, value_name = "NAME")]
    material: Option<String>,
    /// The runs of each scene in a trial, each with a seed of its own
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(2..=1000))]
    seeds: u16,
    /// The most pairs of values to try
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(3..=1000))]
    trials: u16,
    /// Override one value of every scene, such as materials.grain.density=1400
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = key_and_value)]
    overrides: Vec<(String, String)>,
    #[command(flatten)]
    machine: MachineArguments,
}

#[derive(Clone)]
struct Target {
    scene: PathBuf,
    column: String,
    value: f64,
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let parts = || {
            let (place, value) = text.rsplit_once('=')?;
            let (scene, column) = place.rsplit_once(':')?;
            let value = value.trim().parse().ok().filter(|it: &f64| it.is_finite())?;
            Some(Self { scene: scene.into(), column: column.trim().into(), value })
        };
        parts().ok_or("write SCENE:COLUMN=VALUE, such as repose.toml:heap_angle=31")
    }
}

/// A row of the series.
type Row = BTreeMap<String, f64>;

fn row_of(simulation: &mut Simulation) -> Row {
    let cells = series_columns(&simulation.sample()).into_iter();
    cells.map(|(name, cell)| (name, cell.parse().unwrap_or(f64::NAN))).collect()
}

impl Target {
    fn read(&self, row: &Row) -> Result<f64> {
        let cell = |name: &str| {
            row.get(name).copied().ok_or_else(|| {
                let cure = suggestion(name, &row.keys().map(String::as_str).collect::<Vec<_>>());
                Error::input(format!(
                    "the series of {} has no column `{name}`; {cure}",
                    self.scene.display()
                ))
            })
        };
        match self.column.split_once('/') {
            Some((above, below)) => Ok(cell(above)? / cell(below)?),
            None => cell(&self.column),
        }
    }
}

struct Bench<'a> {
    arguments: &'a Arguments,
    scenes: BTreeMap<&'a PathBuf, Scene>,
    material: String,
    options: Options,
    /// The scenes whose warnings have been shown.
    warned: BTreeSet<&'a PathBuf>,
    log: Progress,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let options = arguments.machine.options();
    let mut scenes = BTreeMap::new();
    for target in &arguments.targets {
        let scene = arguments
            .overrides
            .iter()
            .fold(Scene::open(&target.scene)?, |it, (key, value)| it.with(key, value));
        // A mistaken column must not wait for the first run to end.
        target.read(&row_of(&mut Simulation::new(&scene, &options)?))?;
        scenes.insert(&target.scene, scene);
    }
    let first = &scenes[&arguments.targets[0].scene];
    let keys = first.keys()?;
    let material = choose_material(&keys, arguments.material.as_deref(), first.name())?;
    for scene in scenes.values() {
        choose_material(&scene.keys()?, Some(&material), scene.name())?;
    }
    let guess = DVec2::new(
        keys.materials[&material].friction,
        keys.materials[&material].rolling_resistance,
    );
    let measured: Vec<_> = arguments.targets.iter().map(|target| target.value).collect();
    let mut bench = Bench {
        arguments,
        scenes,
        material,
        options,
        warned: BTreeSet::new(),
        log: Progress::new(1.0, true),
    };
    let found = fit(guess, &measured, arguments.trials.into(), |values| bench.trial(values))?;
    bench.conclude(&found)
}

fn choose_material(keys: &Description, named: Option<&str>, scene: &str) -> Result<String> {
    let of_grains: Vec<_> =
        keys.materials.iter().filter(|it| it.1.density.is_some()).map(|it| it.0.as_str()).collect();
    match (named, &of_grains[..]) {
        (None, [only]) => Ok((*only).into()),
        (None, _) => Err(Error::input(format!(
            "{scene} has the materials {}; name one with --material",
            of_grains.join(", ")
        ))),
        (Some(name), _) if of_grains.contains(&name) => Ok(name.into()),
        (Some(name), _) => Err(Error::input(format!(
            "{scene} has no material `{name}` with a density; {}",
            suggestion(name, &of_grains)
        ))),
    }
}

impl Bench<'_> {
    fn trial(&mut self, values: DVec2) -> Result<Trial> {
        let targets = &self.arguments.targets;
        let mut results = vec![Vec::new(); targets.len()];
        for seed in 1..=self.arguments.seeds {
            for (&path, scene) in &self.scenes {
                let key = |name: &str| format!("materials.{}.{name}", self.material);
                let scene = scene
                    .clone()
                    .with(&key("friction"), values.x)
                    .with(&key("rolling_resistance"), values.y);
                let mut simulation = Simulation::new(&scene.with("run.seed", seed), &self.options)?;
                simulation.advance_to((1.0 - READ) * simulation.duration())?;
                simulation.sample();
                simulation.advance_to(simulation.duration())?;
                let row = row_of(&mut simulation);
                let warnings = simulation.take_warnings();
                if !warnings.is_empty() && self.warned.insert(path) {
                    warnings
                        .iter()
                        .for_each(|it| self.log.warn(&format!("{}: {it}", path.display())));
                }
                for (target, results) in
                    targets.iter().zip(&mut results).filter(|it| it.0.scene == *path)
                {
                    results.push(Some(target.read(&row)?).filter(|it| it.is_finite()).ok_or_else(
                        || {
                            Error::input(format!(
                                "`{}` of {} is no number at the end of the run; choose another",
                                target.column,
                                path.display()
                            ))
                        },
                    )?);
                }
            }
        }
        let outcome = |(target, results): (&Target, &Vec<f64>)| {
            format!("{} {}", target.column, with_scatter(results))
        };
        let outcomes: Vec<_> = targets.iter().zip(&results).map(outcome).collect();
        print(&format!(
            "friction {:.3}, rolling_resistance {:.3}: {}\n",
            values.x,
            values.y,
            outcomes.join(", ")
        ))?;
        Ok(Trial { values, results })
    }

    fn conclude(&self, Fit { best, errors, is_met }: &Fit) -> Result<Exit> {
        let targets = &self.arguments.targets;
        print(&format!("\n[materials.{}]\n", self.material))?;
        for (index, key) in ["friction", "rolling_resistance"].into_iter().enumerate() {
            print(&format!(
                "{key} = {:.3}  # standard error {:.3}\n",
                best.values[index], errors[index]
            ))?;
        }
        for (target, results) in targets.iter().zip(&best.results) {
            let Target { column, value, .. } = target;
            print(&format!(
                "# {column}: {} over {} seeds, for {value} measured\n",
                with_scatter(results),
                results.len()
            ))?;
        }
        if targets.len() < 2 {
            self.log.warn("one measurement cannot settle two values, so these stay near the first guess; add another");
        }
        for (target, _) in targets.iter().zip(is_met).filter(|it| !it.1) {
            self.log.warn(&format!(
                "no trial gave `{}` as measured; allow more --trials, or look to the grains' shape, density and cohesion",
                target.column
            ));
        }
        Ok(if is_met.contains(&false) { Exit::Failed } else { Exit::Done })
    }
}

fn with_scatter(results: &[f64]) -> String {
    let [mean, deviation] = scatter(results);
    format!("{} ± {}", short(mean), short(format!("{deviation:.1e}").parse().unwrap_or(deviation)))
}
