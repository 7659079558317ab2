//! Writes frames and their `.pvd` indexes on a separate thread, while the run continues.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use super::facets::{are_alike, facets_of};
use super::mixture::{Tag, tags};
use super::network::{self, Line};
use super::snapshot::Snapshot;
use super::{dump, vtp};
use crate::io::files::write_whole;
use crate::model::{Columns, State};
use crate::scene::Settings;
use crate::simulation::{Grain, Simulation};
use crate::{Error, Result};

pub const FOLDER: &str = "frames";

/// A part of the scene that has its own frame files, and its own index of them.
#[derive(Clone, Copy)]
pub enum Layer {
    Grains,
    Bodies,
    Walls,
}

impl Layer {
    pub const fn index(self) -> &'static str {
        ["frames.pvd", "bodies.pvd", "walls.pvd"][self as usize]
    }

    fn file(self, number: usize) -> String {
        format!("{FOLDER}/{}_{number:06}.vtp", STEMS[self as usize])
    }
}

const STEMS: [&str; 4] = ["grains", "bodies", "walls", "contacts"];

pub fn is_frame(name: &str) -> bool {
    let rest = name.split_once('_').filter(|(stem, _)| STEMS.contains(stem));
    let number =
        rest.and_then(|(_, rest)| rest.strip_suffix(".vtp").or(rest.strip_suffix(".dump")));
    number.is_some_and(|number| number.parse::<u64>().is_ok())
}

/// The queue of frames to the writer thread.
pub struct Frames {
    folder: PathBuf,
    settings: Settings,
    /// The writer thread, which the first frame starts.
    writer: Option<(SyncSender<Frame>, JoinHandle<Result<()>>)>,
}

pub struct Frame {
    /// The times of all frames so far, ending with this one.
    times: Vec<f64>,
    /// For each frame so far, the number of the frame whose wall file it uses. The list is empty if
    /// there are no walls.
    walls: Vec<usize>,
    snapshot: Snapshot,
    dump: Option<(Vec<Grain>, Option<Vec<Tag>>)>,
    lines: Option<Vec<Line>>,
}

impl Frame {
    /// `walls` has the numbers of the earlier frames' wall files, and gains this one's. `is_steered`
    /// says whether the walls may have been changed since the last of them.
    pub fn of(
        simulation: &Simulation,
        state: &State,
        times: &[f64],
        walls: &mut Vec<usize>,
        is_steered: bool,
    ) -> Self {
        let model = simulation.model();
        let settings = simulation.settings();
        let last = times.len() - 1;
        let grains = simulation.grains_of(state);
        let mut snapshot = Snapshot::of_solids(times[last], &grains, state, model);
        if !model.wall_names.is_empty() || !model.meshes.is_empty() {
            for (number, &time) in times.iter().enumerate().skip(walls.len()) {
                let earlier =
                    walls.last().filter(|&&it| !is_steered && are_alike(model, [times[it], time]));
                walls.push(earlier.copied().unwrap_or(number));
            }
        }
        if walls.last() == Some(&last) {
            snapshot.facets = facets_of(&snapshot, state, model);
        }
        let lines = settings.writes_contacts.then(|| network::lines(state, model));
        let dump = settings.writes_dumps.then(|| (grains, tags(state, model)));
        Self { times: times.to_vec(), walls: walls.clone(), snapshot, dump, lines }
    }

    /// The grains' index is written last, so that every frame it lists has all of its files.
    fn write(&self, folder: &Path, settings: &Settings) -> Result<()> {
        let Self { times, walls, snapshot, dump, lines } = self;
        let number = times.len() - 1;
        let inner = folder.join(FOLDER);
        if let Some(lines) = lines {
            write_whole(&inner.join(format!("contacts_{number:06}.vtp")), |file| {
                network::write_lines(file, lines)
            })?;
        }
        if let Some((grains, tags)) = dump {
            write_whole(&inner.join(format!("grains_{number:06}.dump")), |file| {
                dump::write(file, number, snapshot.time, grains, tags.as_deref(), settings.domain)
            })?;
        }
        let path = |layer: Layer| folder.join(layer.file(number));
        if walls.last() == Some(&number) {
            write_whole(&path(Layer::Walls), |file| vtp::write_facets(file, &snapshot.facets))?;
        }
        if !walls.is_empty() {
            self.write_index(folder, Layer::Walls, walls.iter().copied())?;
        }
        if !snapshot.parts.is_empty() {
            write_whole(&path(Layer::Bodies), |file| {
                vtp::write_solids(file, &snapshot.parts, &Columns::default())
            })?;
            self.write_index(folder, Layer::Bodies, 0..)?;
        }
        write_whole(&path(Layer::Grains), |file| {
            vtp::write_solids(file, &snapshot.grains, &snapshot.columns)
        })?;
        self.write_index(folder, Layer::Grains, 0..)
    }

    fn write_index(
        &self,
        folder: &Path,
        layer: Layer,
        numbers: impl Iterator<Item = usize>,
    ) -> Result<()> {
        write_whole(&folder.join(layer.index()), |file| {
            writeln!(file, r#"<?xml version="1.0"?>"#)?;
            writeln!(file, "<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>")?;
            for (time, number) in self.times.iter().zip(numbers) {
                writeln!(file, r#"<DataSet timestep="{time}" file="{}"/>"#, layer.file(number))?;
            }
            writeln!(file, "</Collection>\n</VTKFile>")
        })
    }
}

impl Frames {
    pub fn new(folder: &Path, settings: Settings) -> Self {
        Self { folder: folder.to_owned(), settings, writer: None }
    }

    /// Queues a frame. This blocks only while the previous frame is still being written, which
    /// bounds the memory in use.
    pub fn append(&mut self, frame: Frame) -> Result<()> {
        let (sender, _) = self.writer.get_or_insert_with(|| {
            let (sender, receiver) = sync_channel(0);
            let folder = self.folder.clone();
            let settings = self.settings;
            (sender, std::thread::spawn(move || write_all(&folder, &settings, &receiver)))
        });
        sender.send(frame).or_else(|_| self.finish())
    }

    /// Waits for the last frame, and returns any error that the writer met.
    pub fn finish(&mut self) -> Result<()> {
        let Some((sender, thread)) = self.writer.take() else { return Ok(()) };
        drop(sender);
        thread
            .join()
            .unwrap_or_else(|_| Err(Error::output(&self.folder, "the frame writer stopped")))
    }
}

fn write_all(folder: &Path, settings: &Settings, frames: &Receiver<Frame>) -> Result<()> {
    let inner = folder.join(FOLDER);
    std::fs::create_dir_all(&inner).map_err(|cause| Error::output(&inner, cause))?;
    frames.iter().try_for_each(|frame| frame.write(folder, settings))
}
