//! Writes frames and their `.pvd` indexes on a separate thread, while the run continues.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use serde::{Deserialize, Serialize};

use super::bounds::Bounds;
use super::dump::{self, Atom};
use super::facets::{are_alike, facets_of};
use super::mixture::tags;
use super::network::{self, Line, Lines};
use super::snapshot::{Facet, Snapshot, Solid};
use super::vtp::{self, Solids};
use crate::io::files::write_whole;
use crate::model::{Bed, Columns};
use crate::scene::Settings;
use crate::simulation::Simulation;
use crate::spool::Spool;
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
    bodies: Vec<Solid>,
    facets: Vec<Facet>,
    parts: Spool<Part>,
    /// The numbers of solids and of lines in all parts.
    counts: [usize; 2],
    dump: dump::Head,
}

/// What a frame shows of one slice of the bed.
#[derive(Clone, Deserialize, Serialize)]
struct Part {
    solids: Vec<Solid>,
    columns: Columns<f64>,
    atoms: Vec<Atom>,
    lines: Vec<Line>,
}

impl Frame {
    /// `walls` has the numbers of the earlier frames' wall files, and gains this one's. `is_steered`
    /// says whether the walls may have been changed since the last of them.
    pub fn of(
        simulation: &Simulation,
        bed: &Bed,
        times: &[f64],
        walls: &mut Vec<usize>,
        is_steered: bool,
    ) -> Result<Self> {
        let model = simulation.model();
        let settings = simulation.settings();
        let last = times.len() - 1;
        if !model.wall_names.is_empty() || !model.meshes.is_empty() {
            for (number, &time) in times.iter().enumerate().skip(walls.len()) {
                let earlier =
                    walls.last().filter(|&&it| !is_steered && are_alike(model, [times[it], time]));
                walls.push(earlier.copied().unwrap_or(number));
            }
        }
        let mut frame = Self {
            times: times.to_vec(),
            walls: walls.clone(),
            bodies: Vec::new(),
            facets: Vec::new(),
            parts: Spool::new(1),
            counts: [0; 2],
            dump: dump::Head::default(),
        };
        let has_walls = walls.last() == Some(&last);
        let mut bounds = Bounds::EMPTY;
        bed.each(|slice| {
            let grains = simulation.grains_of(&slice.state);
            let snapshot = Snapshot::of_solids(times[last], &grains, slice, model);
            bounds = bounds.with(Bounds::of_solids(snapshot.solids().filter(|_| has_walls)));
            let atoms = || frame.dump.add(&grains, tags(&slice.state, model).as_deref());
            let part = Part {
                atoms: settings.writes_dumps.then(atoms).unwrap_or_default(),
                lines: if settings.writes_contacts {
                    network::lines(slice, model)
                } else {
                    Vec::new()
                },
                solids: snapshot.grains,
                columns: snapshot.columns,
            };
            frame.counts =
                [frame.counts[0] + part.solids.len(), frame.counts[1] + part.lines.len()];
            frame.bodies = snapshot.parts;
            frame.parts.push(part);
            Ok(())
        })?;
        if has_walls {
            frame.facets = facets_of(times[last], bounds, bed.bodies(), model);
        }
        Ok(frame)
    }

    /// The grains' index is written last, so that every frame it lists has all of its files.
    fn write(&self, folder: &Path, settings: &Settings) -> Result<()> {
        let Self { times, walls, bodies, facets, parts, counts, dump } = self;
        let number = times.len() - 1;
        let inner = folder.join(FOLDER);
        if settings.writes_contacts {
            let mut lines = Lines::new(counts[1]);
            write_whole(&inner.join(format!("contacts_{number:06}.vtp")), |file| {
                parts.write(|part| lines.write(file, &part.lines))
            })?;
        }
        if settings.writes_dumps {
            write_whole(&inner.join(format!("grains_{number:06}.dump")), |file| {
                dump.write(file, number, times[number], settings.domain)?;
                parts.write(|part| dump.write_atoms(file, &part.atoms))
            })?;
        }
        let path = |layer: Layer| folder.join(layer.file(number));
        if walls.last() == Some(&number) {
            write_whole(&path(Layer::Walls), |file| vtp::write_facets(file, facets))?;
        }
        if !walls.is_empty() {
            self.write_index(folder, Layer::Walls, walls.iter().copied())?;
        }
        if !bodies.is_empty() {
            write_whole(&path(Layer::Bodies), |file| {
                Solids::new(bodies.len()).write(file, bodies, &Columns::default())
            })?;
            self.write_index(folder, Layer::Bodies, 0..)?;
        }
        write_whole(&path(Layer::Grains), |file| {
            let mut solids = Solids::new(counts[0]);
            parts.write(|part| solids.write(file, &part.solids, &part.columns))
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
