//! Reads a mesh file, scales and places its triangles, and builds their BVH.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use super::bvh;
use crate::Result;
use crate::io::import::triangles;
use crate::model::Bvh;
use crate::physics::dynamics::rotation::quaternion;
use crate::scene::description::numbers::{HUGE, normalised};
use crate::scene::description::{Numbers, Vector, WallShape};
use crate::scene::parse::document::Document;

/// The BVH's indices must be exact in single precision.
pub const MOST_TRIANGLES: usize = 4_000_000;

/// A mesh's BVH, measured from the lowest corner of its bounding box.
pub struct MeshGeometry {
    pub tree: Bvh<f64>,
    /// The BVH's unit of length, in metres.
    pub metres: f64,
    /// The size of the mesh's bounding box, in metres.
    pub size: DVec3,
}

impl MeshGeometry {
    /// Reads a wall's mesh, and returns it with its lowest corner. Any other shape gives `None`.
    pub fn read(
        document: &Document,
        path: &str,
        shape: &WallShape,
    ) -> Result<Option<(DVec3, Arc<Self>)>> {
        let WallShape::Mesh { file, scale, position, orientation } = shape else { return Ok(None) };
        let corners = Self::corners(document, path, file, *scale, *position, *orientation)?;
        Self::new(document, path, corners).map(Some)
    }

    /// The corners of each triangle in a file, scaled and placed.
    pub fn corners(
        document: &Document,
        path: &str,
        file: &Path,
        scale: Option<f64>,
        position: Option<Vector>,
        orientation: Option<Numbers<4>>,
    ) -> Result<Vec<[DVec3; 3]>> {
        let attached = document.scene.attachments.meshes.get(file).cloned();
        let file = document.scene.folder.join(file);
        let given = attached.map_or_else(
            || {
                document.readable(&format!("{path}.file"), &file, std::fs::File::open(&file))?;
                triangles::read(&file)
            },
            Ok,
        )?;
        let is_sound = given.as_flattened().as_flattened().iter().all(|x| x.abs() < HUGE);
        document.require(is_sound, path, "has a corner that is not a number below 1e15")?;
        let turn = quaternion(normalised(orientation));
        let shift = position.map_or([0.0; 3], |it| it.0);
        let place = |corner: [f64; 3]| {
            turn * (DVec3::from(corner) * scale.unwrap_or(1.0)) + DVec3::from(shift)
        };
        Ok(given.into_iter().map(|it| it.map(place)).collect())
    }

    pub fn new(
        document: &Document,
        path: &str,
        corners: Vec<[DVec3; 3]>,
    ) -> Result<(DVec3, Arc<Self>)> {
        let (min, max) = corners
            .as_flattened()
            .iter()
            .fold((DVec3::MAX, DVec3::MIN), |(min, max), &it| (min.min(it), max.max(it)));
        let problem = "reaches beyond 1e15 m; check the file and its scale";
        document.require(min.abs().max(max.abs()).max_element() < HUGE, path, problem)?;
        let metres = (max - min).length() / 1000.0;
        let tree =
            bvh::grow(corners.into_iter().map(|it| it.map(|corner| (corner - min) / metres)));
        let problem = "has no triangle with any area; export the surface again";
        document.require(!tree.triangles.is_empty(), &format!("{path}.file"), problem)?;
        Ok((min, Arc::new(Self { tree, metres, size: max - min })))
    }
}
