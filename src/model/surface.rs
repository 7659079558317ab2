//! The surfaces of walls and bodies, and a wall in its pose.

use serde::{Deserialize, Serialize};
use std::fmt::Debug;

use super::drive::{Pose, WallMotion};
use super::units::{Point, QUANTA_PER_UNIT};
use super::vector::V3;

/// A body, or a piece of a wall, that a grain can touch at one point.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Surface {
    /// The point that `shape` is measured from.
    pub anchor: Point,
    pub shape: SurfaceShape<f64>,
    pub material: u16,
    /// The index into [`Model::wall_names`](super::Model::wall_names), or `None` for a body that is no press.
    pub wall: Option<usize>,
    /// The time at which the surface is removed.
    pub until: f64,
    pub drives: Vec<WallMotion>,
    /// The point about which the torque on the surface is taken.
    pub pivot: Point,
    /// A bit for each group of grains that passes through it.
    pub ignored: u32,
    /// In kelvin, or zero if it insulates.
    pub temperature: f64,
}

/// The geometry of a [`Surface`].
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum SurfaceShape<N> {
    Plane {
        normal: V3<N>,
    },
    Block {
        min: V3<N>,
        max: V3<N>,
    },
    Ball {
        radius: N,
    },
    /// A segment revolved about `axis`: a tube, a cone or a disc. Its ends are (radius, height).
    Revolved {
        axis: V3<N>,
        from: [N; 2],
        to: [N; 2],
    },
    /// A mesh, by the root of its BVH. In a scene of plain spheres, a mesh is
    /// [`FACETS`](super::FACETS) surfaces, one for each `facet`. Whatever stands out from a plane
    /// by less than `flat` radii counts as part of that plane.
    Mesh {
        root: u32,
        facet: u32,
        flat: N,
    },
}

impl<N> SurfaceShape<N> {
    /// Whether the surface can be concave along a grain's path, so that no tangent plane is safe.
    pub fn can_be_hollow(&self) -> bool {
        matches!(self, Self::Revolved { .. } | Self::Mesh { .. })
    }
}

/// A surface as it stands at the start of a step, with its motion through that step.
#[derive(Clone, Copy, Debug)]
pub struct Wall<R> {
    pub shape: SurfaceShape<R>,
    pub anchor: Point,
    /// Whether the wall can move. If not, the fields below are zero.
    pub moves: bool,
    pub turn: [R; 4],
    /// The velocity of the anchor.
    pub velocity: V3<R>,
    pub spin: V3<R>,
    /// The belt velocity. The surface runs at the tangential part of it.
    pub belt: V3<R>,
}

/// Upper bounds on the distance that a wall's anchor moves in an epoch, and on the angle that the
/// wall turns.
#[derive(Clone, Copy, Debug, Default)]
pub struct WallMotionBound {
    pub path: f64,
    pub angle: f64,
}

impl<R: Copy + Default> Wall<R> {
    pub fn still(anchor: Point, shape: SurfaceShape<R>) -> Self {
        let zero = V3::default();
        let turn = [R::default(); 4];
        Self { shape, anchor, moves: false, turn, velocity: zero, spin: zero, belt: zero }
    }
}

impl Surface {
    pub fn at(&self, time: f64, seconds: f64) -> Wall<f64> {
        if self.drives.is_empty() {
            return Wall::still(self.anchor, self.shape);
        }
        let Pose { shift, turn, velocity, spin, belt } = Pose::of(&self.drives, time, seconds);
        let quanta = (shift * QUANTA_PER_UNIT).round().as_i64vec3();
        let [velocity, spin, belt] = [velocity, spin, belt].map(|it| V3::from(it.to_array()));
        Wall {
            shape: self.shape,
            anchor: std::array::from_fn(|axis| self.anchor[axis].saturating_add(quanta[axis])),
            moves: true,
            turn: [turn.w, turn.x, turn.y, turn.z],
            velocity,
            spin,
            belt,
        }
    }
}
