//! The inputs that every stage reads as it records an epoch.

use super::capacity::{Capacity, phases};
use super::shaders::kernel::Kernel;
use super::shaders::variant::Variant;
use crate::backend::plan::Plan;
use crate::model::{Method, Model};

#[derive(Clone, Copy)]
pub struct Epoch<'a> {
    pub model: &'a Model,
    pub variant: Variant,
    pub plan: &'a Plan,
    pub capacity: &'a Capacity,
    /// The size of the state that the epoch starts from.
    pub accepted: Extent,
    pub crowding: Crowding,
}

/// The sizes beyond which one workgroup is not enough.
#[derive(Clone, Copy)]
pub struct Crowding {
    /// The pairs of a colour.
    pub pairs: u32,
    /// The sub-bodies of a body.
    pub sub_bodies: u32,
}

/// How much of a state's buffers is in use.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub grains: u32,
    /// The grains that no sink has removed.
    pub survivors: u32,
    /// The length of the pair list, padding included.
    pub pairs: u32,
    /// The pairs that have a history.
    pub known: u32,
    pub manifold_points: u32,
}

impl Epoch<'_> {
    /// The number of tiles in each phase. It is empty if each colour spans the whole scene.
    pub fn phases(&self) -> Vec<u32> {
        phases(self.model, self.plan)
    }

    pub fn is_tiled(&self) -> bool {
        !self.phases().is_empty()
    }

    /// Whether any sub-bodies are to be merged.
    pub fn merges(&self) -> bool {
        self.capacity.merging_epochs > 0
            || !self.model.bodies.is_empty()
            || self.model.solver.method != Method::GaussSeidel
    }

    /// Chooses between a kernel for spheres and its counterpart for shapes.
    pub fn kernel(&self, spheres: Kernel, shapes: Kernel) -> Kernel {
        if self.model.has_shapes() { shapes } else { spheres }
    }
}
