//! The model and kernels, which every stage may read and none may change.

use std::sync::Arc;

use super::kernels::Kernels;
use super::kinds::Kinds;
use crate::model::{Bvh, Model, Shapes};
use crate::physics::Real;

pub struct Context<R> {
    pub model: Arc<Model>,
    /// The BVH of the model's meshes, in the back end's precision.
    pub bvh: Bvh<R>,
    /// The model's shapes, in the back end's precision. It is empty in a scene of spheres.
    pub shapes: Shapes<R>,
    pub kinds: Kinds,
    pub kernels: Box<dyn Kernels<R>>,
    /// The least number of grains in a slab.
    pub slab_size: usize,
}

impl<R: Real> Context<R> {
    pub fn new(model: Arc<Model>, kernels: Box<dyn Kernels<R>>, slab_size: usize) -> Self {
        let shapes = model.shapes.as_ref().map(|shapes| shapes.map(R::of)).unwrap_or_default();
        Self {
            kinds: Kinds::new(&model),
            bvh: model.bvh.map(R::of),
            shapes,
            model,
            kernels,
            slab_size,
        }
    }

    /// Takes a model with the same meshes.
    pub fn set_model(&mut self, model: Arc<Model>) {
        self.shapes = model.shapes.as_ref().map(|shapes| shapes.map(R::of)).unwrap_or_default();
        self.kinds = Kinds::new(&model);
        self.model = model;
    }
}
