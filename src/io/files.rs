//! Writes files so that no reader ever finds half of one.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::{Error, Result};

/// File systems allow 255 bytes, and the temporary file's `.part` suffix takes five of them.
pub const LONGEST_NAME: usize = 250;
/// Linux allows 4,095 bytes. The rest is room for the folders and files within a results folder.
pub const LONGEST_PATH: usize = 3800;

/// Writes a temporary file and then renames it. A failure leaves any earlier file as it was.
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
        // The temporary file is useless. The write error is the one to report, even if removal
        // fails.
        fs::remove_file(&draft).ok();
        Error::output(path, cause)
    })
}
