//! Changes a running scene.
//!
//! The model of a steered run follows from the model that it began with and its [`Changes`], however
//! many steps led to those. A resumed run therefore has the same one, to the bit.

mod additions;
mod keys;
mod remodel;

use std::sync::Arc;

use glam::DVec3;

use super::changes::Changes;
use super::description::Description;
use super::parse::document::Document;
use super::source::Scene;
use crate::Result;
use crate::model::Model;

pub use self::keys::Moment;

/// What a run began with.
pub struct Steering {
    scene: Scene,
    model: Arc<Model>,
    extent: [DVec3; 2],
    /// The scene's own keys, and those with the changes so far. Both are read when first needed.
    keys: Option<[Description; 2]>,
}

/// The keys and the changes that a steered run is to have. Nothing has happened yet.
pub struct Proposal {
    pub keys: Description,
    pub changes: Changes,
}

impl Steering {
    pub fn new(scene: &Scene, model: &Arc<Model>, extent: [DVec3; 2]) -> Self {
        // The grains and meshes are in the model by now.
        let scene = Scene { attachments: Arc::default(), ..scene.clone() };
        Self { scene, model: Arc::clone(model), extent, keys: None }
    }

    /// A proposal to leave a run as `changes` have it.
    pub fn propose(&mut self, changes: &Changes) -> Result<Proposal> {
        let [_, keys] = match self.keys.take() {
            Some(known) => self.keys.insert(known),
            None => {
                let read = |scene: &Scene| Document::parse(scene)?.keys();
                let both = [read(&self.scene)?, read(&self.scene_with(changes))?];
                self.keys.insert(both)
            }
        };
        Ok(Proposal { keys: keys.clone(), changes: changes.clone() })
    }

    /// Notes the keys of a proposal that has been carried out.
    pub fn adopt(&mut self, keys: Description) {
        if let Some([_, own]) = &mut self.keys {
            *own = keys;
        }
    }

    fn scene_with(&self, changes: &Changes) -> Scene {
        changes
            .overrides
            .iter()
            .fold(self.scene.clone(), |scene, (key, value)| scene.with(key, value))
    }
}
