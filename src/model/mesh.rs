//! The triangles of all mesh walls, in BVHs of oriented boxes.

use serde::{Deserialize, Serialize};
use std::fmt::Debug;
use std::ops::Range;

use super::vector::V3;

/// The most planes of one mesh that can constrain a ball at once.
pub const FACETS: usize = 6;

/// The BVHs of all meshes. Each mesh is measured from its own anchor.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Bvh<R> {
    pub nodes: Vec<Node<R>>,
    pub triangles: Vec<Triangle<R>>,
}

/// An oriented box round some triangles. Unlike an axis-aligned box, it stays thin round a tilted
/// sheet.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Node<R> {
    pub centre: V3<R>,
    pub half: V3<R>,
    /// The world axes, expressed in the axes of the box.
    pub frame: [V3<R>; 3],
    /// A leaf's first triangle and triangle count. If `count` is zero, `first` is the first of two
    /// child nodes.
    pub first: u32,
    pub count: u32,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Triangle<R> {
    pub corners: [V3<R>; 3],
    /// The plane is stored as well, since the rounding of distant corners would tilt it.
    pub normal: V3<R>,
    pub level: R,
    /// The triangle's index in its file.
    pub number: u32,
}

/// A mesh wall.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Mesh {
    pub file: String,
    pub surface: usize,
    pub triangles: Range<usize>,
    /// The size of the mesh's bounding box.
    pub size: V3<f64>,
}

impl Bvh<f64> {
    pub fn map<R>(&self, convert: impl Fn(f64) -> R + Copy) -> Bvh<R> {
        let node = |it: &Node<f64>| Node {
            centre: it.centre.map(convert),
            half: it.half.map(convert),
            frame: it.frame.map(|axis| axis.map(convert)),
            first: it.first,
            count: it.count,
        };
        let triangle = |it: &Triangle<f64>| Triangle {
            corners: it.corners.map(|corner| corner.map(convert)),
            normal: it.normal.map(convert),
            level: convert(it.level),
            number: it.number,
        };
        Bvh {
            nodes: self.nodes.iter().map(node).collect(),
            triangles: self.triangles.iter().map(triangle).collect(),
        }
    }
}
