//! The inputs that every stage reads as it records an epoch.

use super::capacity::Capacity;
use super::shaders::kernel::Kernel;
use super::shaders::variant::Variant;
use crate::backend::plan::Plan;
use crate::model::Model;

#[derive(Clone, Copy)]
pub struct Epoch<'a> {
    pub model: &'a Model,
    pub variant: Variant,
    pub plan: &'a Plan,
    pub capacity: &'a Capacity,
    /// The size of the state that the epoch starts from.
    pub accepted: Extent,
    /// A colour with more pairs than this gets a dispatch of its own.
    pub sparse_pairs: u32,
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
    /// Chooses between a kernel for spheres and its counterpart for shapes.
    pub fn kernel(&self, spheres: Kernel, shapes: Kernel) -> Kernel {
        if self.model.has_shapes() { shapes } else { spheres }
    }
}
