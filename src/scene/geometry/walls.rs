//! Turns a wall's keys into a surface in metres.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::catalogue::plain;
use super::meshes::MeshGeometry;
use crate::Result;
use crate::model::{Pose, SurfaceShape, Units, V3};
use crate::physics::collision::mesh::Occluders;
use crate::physics::collision::surface::distance;
use crate::scene::description::{Description, Motion, Numbers, WallShape};
use crate::scene::parse::document::Document;

/// A surface and its anchor, in metres.
#[derive(Clone)]
pub struct Placed {
    pub anchor: DVec3,
    /// The rotation, which is the identity except for a body or a wall that has moved.
    pub turn: DQuat,
    pub shape: SurfaceShape<f64>,
    /// Whether `shape` is the true shape, and not only a bounding box.
    pub is_exact: bool,
    pub sheet: Option<Arc<MeshGeometry>>,
    /// A bit for each group of grains that passes through it.
    pub ignored: u32,
}

impl Placed {
    /// A wall of the scene, with its triangles if it has any.
    pub fn read(document: &Document, index: usize, shape: &WallShape) -> Result<Self> {
        let sheet = MeshGeometry::read(document, &format!("walls.{index}.shape"), shape)?;
        let placed = Self::new(shape);
        Ok(Self {
            anchor: sheet.as_ref().map_or(placed.anchor, |it| it.0),
            sheet: sheet.map(|it| it.1),
            ..placed
        })
    }

    pub fn new(shape: &WallShape) -> Self {
        let point = |numbers: Numbers<3>| DVec3::from(numbers.0);
        let unit = |direction: DVec3| V3::from(direction.normalize().to_array());
        let revolved = |from, to, [near, far]: [f64; 2]| {
            let axis = point(to) - point(from);
            let from = point(from);
            (
                from,
                SurfaceShape::Revolved {
                    axis: unit(axis),
                    from: [near, 0.0],
                    to: [far, axis.length()],
                },
            )
        };
        let (anchor, shape) = match *shape {
            WallShape::Plane { point: anchor, normal } => {
                (point(anchor), SurfaceShape::Plane { normal: unit(point(normal)) })
            }
            WallShape::Box { min, max } => {
                let size = (point(max) - point(min)).to_array().into();
                (point(min), SurfaceShape::Block { min: V3::default(), max: size })
            }
            WallShape::Cylinder { from, to, radius } => revolved(from, to, [radius; 2]),
            WallShape::Cone { from, to, radii } => revolved(from, to, radii.0),
            WallShape::Disc { center, normal, radius } => {
                let axis = unit(point(normal));
                (point(center), SurfaceShape::Revolved { axis, from: [0.0; 2], to: [radius, 0.0] })
            }
            WallShape::Mesh { .. } => {
                (DVec3::ZERO, SurfaceShape::Mesh { root: 0, facet: 0, flat: 0.0 })
            }
        };
        Self { anchor, turn: DQuat::IDENTITY, shape, is_exact: true, sheet: None, ignored: 0 }
    }

    /// The wall as its motions pose it at the start of the run.
    pub fn posed(&self, motions: &[Motion]) -> Self {
        let drives: Vec<_> =
            motions.iter().filter_map(|it| it.drive(self.anchor, Units::SI)).collect();
        let Pose { shift, turn, .. } = Pose::of(&drives, 0.0, 1.0);
        Self { anchor: self.anchor + shift, turn: turn * self.turn, ..self.clone() }
    }

    /// Whether it stops grains whose group has these bits.
    pub fn stops(&self, passes: u32) -> bool {
        self.ignored & passes == 0
    }

    /// The same surface, measured in units of `metres` each.
    pub fn shape_in(&self, metres: f64) -> SurfaceShape<f64> {
        let scale = |x: f64| x / metres;
        match self.shape {
            SurfaceShape::Ball { radius } => SurfaceShape::Ball { radius: scale(radius) },
            same @ (SurfaceShape::Plane { .. } | SurfaceShape::Mesh { .. }) => same,
            SurfaceShape::Block { min, max } => {
                SurfaceShape::Block { min: min.map(scale), max: max.map(scale) }
            }
            SurfaceShape::Revolved { axis, from, to } => {
                SurfaceShape::Revolved { axis, from: from.map(scale), to: to.map(scale) }
            }
        }
    }

    /// Whether a solid of this radius has its centre inside the surface, by more than rounding. A
    /// solid that is not `convex` may lie round anything but a plane, so only planes count for it.
    pub fn contains(&self, centre: DVec3, radius: f64, convex: bool) -> bool {
        let is_fault =
            self.is_exact && (convex || matches!(self.shape, SurfaceShape::Plane { .. }));
        is_fault && self.distance(centre, radius) < -1e-9 * radius
    }

    /// The signed distance to `point`. `grain` is the length below which rounding does not matter,
    /// and beyond twice which a mesh is not searched.
    pub fn distance(&self, point: DVec3, grain: f64) -> f64 {
        if let Some(MeshGeometry { tree, metres, .. }) = self.sheet.as_deref() {
            let point = plain(self.turn.inverse() * (point - self.anchor) / *metres);
            let nearest = tree.nearest(0, point, 2.0 * grain / metres, Occluders::NONE);
            return nearest.map_or(2.0 * grain, |facet| facet.distance * metres);
        }
        distance(
            &self.shape_in(grain),
            (self.turn.inverse() * (point - self.anchor) / grain).to_array().into(),
        )
        .0 * grain
    }

    /// Moves the anchor of a flat wall or a mesh next to the grains, where `f32` offsets from it
    /// are most accurate.
    pub fn anchored_near(self, grains: DVec3) -> Self {
        let wide = |v: V3<f64>| DVec3::from(v.to_array());
        let offset = grains - self.anchor;
        match self.shape {
            SurfaceShape::Plane { normal } => {
                Self { anchor: grains - wide(normal) * offset.dot(wide(normal)), ..self }
            }
            SurfaceShape::Block { min, max } => {
                let shift = offset.clamp(wide(min), wide(max));
                let [min, max] = [min, max].map(|corner| corner - shift.to_array().into());
                Self {
                    anchor: self.anchor + shift,
                    shape: SurfaceShape::Block { min, max },
                    ..self
                }
            }
            SurfaceShape::Mesh { .. } => {
                let size = self.sheet.as_ref().map_or(DVec3::ZERO, |sheet| sheet.size);
                Self { anchor: self.anchor + offset.clamp(DVec3::ZERO, size), ..self }
            }
            SurfaceShape::Ball { .. } | SurfaceShape::Revolved { .. } => self,
        }
    }

    /// The opposite side of a round wall, if its throat is so narrow that one grain can touch both
    /// sides.
    pub fn far_side(&self, largest_radius: f64) -> Option<Self> {
        let SurfaceShape::Revolved { axis, from, to } = self.shape else { return None };
        let narrow = from[1] != to[1] && from[0].min(to[0]) < 1.5 * largest_radius;
        let shape = SurfaceShape::Revolved { axis, from: [-from[0], from[1]], to: [-to[0], to[1]] };
        narrow.then(|| Self { shape, ..self.clone() })
    }
}

/// The walls that stop any of some grains. `passes` has the bits of each one's group.
pub fn stopping(walls: &[Placed], passes: impl Iterator<Item = u32> + Clone) -> Vec<Placed> {
    walls.iter().filter(|wall| passes.clone().any(|bits| wall.stops(bits))).cloned().collect()
}

/// The names and placements of what grains must avoid at the start: walls, then the bodies' parts.
pub fn obstacles(
    keys: &Description,
    walls: &[Placed],
    bodies: impl Iterator<Item = Vec<Placed>>,
) -> (Vec<String>, Vec<Placed>) {
    let standing = keys.walls.iter().zip(walls).filter(|(wall, _)| wall.until != Some(0.0));
    let walls = standing.map(|(wall, placed)| (format!("wall `{}`", wall.name), placed.clone()));
    let bodies = keys.bodies.iter().zip(bodies).filter(|(body, _)| !body.ignores_grains());
    let parts = bodies.flat_map(|(body, parts)| {
        parts.into_iter().map(|it| (format!("body `{}`", body.name), it))
    });
    walls.chain(parts).unzip()
}
