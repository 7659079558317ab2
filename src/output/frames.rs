//! Frames and their index, written on a thread of their own while the run steps on.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use super::network::{self, Line};
use super::{dump, vtp, write_whole};
use crate::model::State;
use crate::scene::{FrameFormat, Settings};
use crate::{Error, Grain, Result, Simulation};

pub const INDEX: &str = "frames.pvd";
pub const FOLDER: &str = "frames";

pub fn is_frame(name: &str) -> bool {
    let rest = name.strip_prefix("grains_").or(name.strip_prefix("contacts_"));
    let number = rest.and_then(|rest| rest.strip_suffix(".vtp").or(rest.strip_suffix(".dump")));
    number.is_some_and(|number| number.parse::<u64>().is_ok())
}

pub struct Frames {
    folder: PathBuf,
    settings: Settings,
    /// Started by the first frame.
    writer: Option<(SyncSender<Frame>, JoinHandle<Result<()>>)>,
}

pub struct Frame {
    /// Of all frames so far, this one last.
    times: Vec<f64>,
    grains: Vec<Grain>,
    lines: Option<Vec<Line>>,
}

impl Frame {
    pub fn of(simulation: &Simulation, state: &State, times: &[f64]) -> Self {
        let lines = simulation
            .settings()
            .writes_contacts
            .then(|| network::lines(state, simulation.model()));
        Self { times: times.to_vec(), grains: simulation.drawing(state), lines }
    }
}

impl Frames {
    pub fn new(folder: &Path, settings: Settings) -> Self {
        Self { folder: folder.to_owned(), settings, writer: None }
    }

    /// Waits only if the frame before is still being written, which bounds the memory in flight.
    pub fn append(&mut self, frame: Frame) -> Result<()> {
        let (sender, _) = self.writer.get_or_insert_with(|| {
            let ((sender, receiver), folder, settings) =
                (sync_channel(0), self.folder.clone(), self.settings);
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
    for Frame { times, grains, lines } in frames {
        let number = times.len() - 1;
        if let Some(lines) = lines {
            write_whole(&inner.join(format!("contacts_{number:06}.vtp")), |file| {
                network::write_lines(file, &lines)
            })?;
        }
        if settings.frame_format == FrameFormat::Lammps {
            let path = inner.join(format!("grains_{number:06}.dump"));
            write_whole(&path, |file| {
                dump::write(file, number, times[number], &grains, settings.domain)
            })?;
            continue;
        }
        write_whole(&inner.join(format!("grains_{number:06}.vtp")), |file| {
            vtp::write(file, &grains)
        })?;
        write_whole(&folder.join(INDEX), |file| {
            writeln!(
                file,
                "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>"
            )?;
            for (number, time) in times.iter().enumerate() {
                writeln!(
                    file,
                    "<DataSet timestep=\"{time}\" file=\"{FOLDER}/grains_{number:06}.vtp\"/>"
                )?;
            }
            writeln!(file, "</Collection>\n</VTKFile>")
        })?;
    }
    Ok(())
}
