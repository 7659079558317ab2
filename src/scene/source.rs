//! A scene as its user gave it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::description::{Attachments, Description};
use crate::model::NewGrain;
use crate::{Error, Result};

/// The TOML text of a scene, with any overrides. It is checked when a simulation is made.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The name that messages use for the scene.
    pub(super) name: String,
    /// The folder that relative paths start from.
    pub(super) folder: PathBuf,
    pub(super) text: String,
    pub(super) overrides: Vec<(String, String)>,
    /// The description of a scene made in code. `text` then only records it, and is not read back.
    pub(super) description: Option<Arc<Description>>,
    pub(super) attachments: Arc<Attachments>,
}

impl Scene {
    /// Reads a scene file. Paths in it are relative to the file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let bytes = std::fs::read(path).map_err(|cause| {
            Error::input(format!(
                "cannot read the scene {name}: {cause}; check the path, or start one with `coulee init`"
            ))
        })?;
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let text = text
            .ok_or_else(|| Error::input(format!("{name} is not UTF-8 text; save it as UTF-8")))?;
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        Ok(Self::from_toml(&text).located(name, folder))
    }

    /// A scene from its text. Paths in it are relative to the working directory.
    pub fn from_toml(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').to_owned();
        Self {
            name: "scene".into(),
            folder: PathBuf::new(),
            text,
            overrides: Vec::new(),
            description: None,
            attachments: Arc::default(),
        }
    }

    /// Overrides one value, as `--set KEY=VALUE` does: `scene.with("solver.overlap", 0.001)`.
    ///
    /// An entry of a list is named by its number from 0, or by its `name`: `walls.gate.until`.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl std::fmt::Display) -> Self {
        // Overrides apply to the parsed text, so the scene must be read from that.
        self.description = None;
        self.overrides.push((key.trim().to_owned(), value.to_string().trim().to_owned()));
        self
    }

    /// A scene from its typed description. Paths in it are relative to the working directory.
    pub(crate) fn from_description(description: Description) -> Result<Self> {
        let text = toml::to_string(&description).map_err(|cause| {
            Error::input(format!("the scene cannot be recorded as TOML: {cause}"))
        })?;
        Ok(Self { description: Some(Arc::new(description)), ..Self::from_toml(&text) })
    }

    /// Gives the grains of a `[[grains]]` table whose `file` is `name`, so that no file is read.
    #[must_use]
    pub fn with_grains(mut self, name: &str, grains: Vec<NewGrain>) -> Self {
        Arc::make_mut(&mut self.attachments).grains.insert(name.into(), grains);
        self
    }

    /// Gives the triangles of a mesh whose `file` is `name`, so that no file is read.
    #[must_use]
    pub fn with_mesh(mut self, name: &str, triangles: Vec<[[f64; 3]; 3]>) -> Self {
        Arc::make_mut(&mut self.attachments).meshes.insert(name.into(), triangles);
        self
    }

    /// The scene under the name that messages give it, with paths relative to `folder`.
    pub(crate) fn located(self, name: String, folder: PathBuf) -> Self {
        Self { name, folder, ..self }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn overrides(&self) -> &[(String, String)] {
        &self.overrides
    }
}
