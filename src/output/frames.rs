//! Frames and their index, written on a thread of their own while the run steps on.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;

use super::{vtp, write_whole};
use crate::{Error, Grain, Result};

pub const INDEX: &str = "frames.pvd";
pub const FOLDER: &str = "frames";

pub fn is_frame(name: &str) -> bool {
    let number = name.strip_prefix("grains_").and_then(|rest| rest.strip_suffix(".vtp"));
    number.is_some_and(|number| number.parse::<u64>().is_ok())
}

pub struct Frames {
    folder: PathBuf,
    /// Started by the first frame.
    writer: Option<(SyncSender<Frame>, JoinHandle<Result<()>>)>,
}

type Frame = (f64, Vec<Grain>);

impl Frames {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), writer: None }
    }

    /// Waits only if the frame before is still being written, which bounds the memory in flight.
    pub fn append(&mut self, time: f64, grains: Vec<Grain>) -> Result<()> {
        let (sender, _) = self.writer.get_or_insert_with(|| {
            let ((sender, receiver), folder) = (sync_channel(0), self.folder.clone());
            (sender, std::thread::spawn(move || write_all(&folder, &receiver)))
        });
        sender.send((time, grains)).or_else(|_| self.finish())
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

fn write_all(folder: &Path, frames: &Receiver<Frame>) -> Result<()> {
    let inner = folder.join(FOLDER);
    std::fs::create_dir_all(&inner).map_err(|cause| Error::output(&inner, cause))?;
    let mut entries = String::new();
    for (number, (time, grains)) in frames.iter().enumerate() {
        let name = format!("{FOLDER}/grains_{number:06}.vtp");
        write_whole(&folder.join(&name), |file| vtp::write(file, &grains))?;
        entries += &format!("<DataSet timestep=\"{time}\" file=\"{name}\"/>\n");
        write_whole(&folder.join(INDEX), |file| {
            writeln!(
                file,
                "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">"
            )?;
            writeln!(file, "<Collection>\n{entries}</Collection>\n</VTKFile>")
        })?;
    }
    Ok(())
}
