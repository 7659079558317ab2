//! Keeps a second run out of a folder of results.
//!
//! The lock is the operating system's, so it ends with its process. The lock file is never removed:
//! a run that had opened it just before would then hold a lock that no other could see.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

const FILE: &str = ".lock";

/// The sole right to write a folder, until this is dropped.
pub struct Claim {
    folder: PathBuf,
    file: Option<File>,
    /// Set where the file system has no locks, as on some clusters.
    pub warning: Option<String>,
}

impl Claim {
    /// Locks a folder that a run has written before. Nothing is created here, because the scene may
    /// still be refused.
    pub fn stake(folder: &Path) -> Result<Self> {
        let mut claim = Self { folder: folder.to_owned(), file: None, warning: None };
        match File::options().write(true).open(folder.join(FILE)) {
            Ok(file) => claim.lock(file)?,
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(cause) => return Err(Error::output(folder, cause)),
        }
        Ok(claim)
    }

    /// Creates and locks a new folder. Fails if another run has done so since [`Self::stake`].
    pub fn secure(&mut self) -> Result<()> {
        if self.file.is_some() {
            return Ok(());
        }
        fs::create_dir_all(&self.folder).map_err(|cause| Error::output(&self.folder, cause))?;
        match File::create_new(self.folder.join(FILE)) {
            Ok(file) => self.lock(file),
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Err(self.refusal()),
            Err(cause) => Err(Error::output(&self.folder, cause)),
        }
    }

    pub fn release(&mut self) {
        self.file = None;
    }

    fn lock(&mut self, file: File) -> Result<()> {
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(self.refusal()),
            Err(TryLockError::Error(cause)) => {
                self.warning = Some(format!(
                    "{} cannot be locked ({cause}), so see to it that no other run writes there",
                    self.folder.display()
                ));
            }
        }
        self.file = Some(file);
        Ok(())
    }

    fn refusal(&self) -> Error {
        Error::input(format!(
            "another run is writing to {}; wait for it to end, stop it, or choose another --out",
            self.folder.display()
        ))
    }
}

#[cfg(test)]
mod tests {
    use crate::io::results::claim::Claim;

    #[test]
    fn of_two_runs_that_start_together_one_gets_the_folder() {
        let parent = tempfile::TempDir::new().unwrap();
        let folder = parent.path().join("out");
        let [mut first, mut second] = [(); 2].map(|()| Claim::stake(&folder).unwrap());
        assert!(!folder.exists());
        first.secure().unwrap();
        assert!(Claim::stake(&folder).is_err());
        // The second run has not seen what the first wrote, so it is refused even now.
        drop(first);
        assert!(second.secure().unwrap_err().to_string().contains("another run"));
    }
}
