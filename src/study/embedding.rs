//! What the Python package needs beyond the public interface.

use std::path::PathBuf;

use super::recording::Recording;
pub use crate::backend::Interrupt;
use crate::io::results::{Snapshot, series_columns};
use crate::report::{Cast, Colouring, Stage, Style, encode_png};
use crate::scene::Scene;
use crate::simulation::{Sample, Simulation};
use crate::{Error, Result};

/// The flag that, once raised, ends an advance early and leaves the simulation as it was after its
/// last epoch.
pub fn interrupt(simulation: &Simulation) -> Interrupt {
    simulation.interrupt()
}

/// [`Simulation::advance_to`], which also passes on the time after each epoch.
pub fn advance(
    simulation: &mut Simulation,
    time: f64,
    progress: &mut dyn FnMut(f64),
) -> Result<()> {
    simulation.advance_with(time, progress)
}

/// The same for a recording.
pub fn record(recording: &mut Recording, time: f64, progress: &mut dyn FnMut(f64)) -> Result<()> {
    recording.advance_with(time, progress)
}

/// [`Recording::finish`]. After Ctrl-C there is no time for a report.
pub fn finish(recording: &mut Recording, with_report: bool) -> Result<()> {
    if with_report { recording.finish() } else { recording.finish_without_report() }
}

/// The name and the text of each cell of a sample's row in `series.csv`.
pub fn series_row(sample: &Sample) -> Vec<(String, String)> {
    series_columns(sample)
}

/// The names of the walls, as [`End::Wall`](crate::End::Wall) numbers them.
pub fn wall_names(simulation: &Simulation) -> &[String] {
    &simulation.model().wall_names
}

/// A scene's name, folder and text.
pub fn parts_of(scene: &Scene) -> (String, PathBuf, String) {
    (scene.name().into(), scene.folder().into(), scene.text().into())
}

/// The scene that has these parts.
pub fn scene_of(name: String, folder: PathBuf, text: &str) -> Scene {
    Scene::from_toml(text).located(name, folder)
}

/// The simulation as it stands, coloured by speed, as a PNG file.
pub fn picture(simulation: &mut Simulation, size: [u16; 2]) -> Result<Vec<u8>> {
    let state = simulation.state()?;
    let model = simulation.model();
    let now = [Snapshot::of_state(simulation.time(), &simulation.grains_of(&state), state, model)];
    let image =
        Stage::new(&now, Cast::of_model(model), Style::new(size, Colouring::Speed)).draw(&now[0]);
    let mut bytes = Vec::new();
    encode_png(&mut bytes, &image).map_err(|cause| Error::output("a picture".as_ref(), cause))?;
    Ok(bytes)
}
