//! Writes files so that no reader ever finds half of one.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::{Error, Result};

/// File systems allow 255 bytes, and a draft takes five more than its file.
pub const LONGEST_NAME: usize = 250;
/// Linux allows 4,095 bytes, and a folder of results has folders and files in it.
pub const LONGEST_PATH: usize = 3800;

/// Writes a file under another name first. A failure leaves any earlier file of its name as it was.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> std::io::Result<()>,
) -> Result<()> {
    let draft = path.with_added_extension("part");
    let written = File::create(&draft).and_then(|file| {
        let mut file = BufWriter::new(file);
        write(&mut file)?;
        file.flush()
    });
    written.and_then(|()| fs::rename(&draft, path)).map_err(|cause| {
        // The draft is of no use, and the error that matters is the first.
        fs::remove_file(&draft).ok();
        Error::output(path, cause)
    })
}
