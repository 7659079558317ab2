//! Triangulates the walls, and the meshes that bodies carry, in world coordinates.

use std::f64::consts::TAU;

use glam::DVec3;

use super::bounds::Bounds;
use super::snapshot::{Facet, Snapshot};
use crate::model::{Body, Model, State, SurfaceShape, clipped};
use crate::simulation::Grain;

/// The number of segments round a cylinder, a cone or a disc.
const SEGMENTS: u32 = 96;

#[derive(Clone, Copy)]
pub struct Plane {
    pub point: DVec3,
    pub normal: DVec3,
    pub wall: Option<u32>,
}

impl Plane {
    fn height_of(&self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }
}

/// Whether a wall that is removed at `until` is still present at `time`.
fn stands(until: f64, time: f64) -> bool {
    time < until * (1.0 - 1e-12)
}

pub fn have_motion(model: &Model) -> bool {
    model.has_moving_walls()
        || !model.presses.is_empty()
        || model.meshes.iter().any(|it| model.body_of(it.surface).is_some())
}

/// Whether the facets are the same at both times.
pub fn are_alike(model: &Model, [then, now]: [f64; 2]) -> bool {
    !have_motion(model)
        && model.surfaces.iter().all(|it| stands(it.until, then) == stands(it.until, now))
}

/// The facets of the surfaces present at `time`. Infinite planes are clipped to a box
/// round everything else.
pub fn facets_of(time: f64, solids: Bounds, bodies: &[Body], model: &Model) -> Vec<Facet> {
    let mut facets = Vec::new();
    let mut planes = Vec::new();
    let metres = model.units.metres;
    for (index, surface) in model.surfaces.iter().enumerate() {
        let is_drawn = surface.wall.is_some() || matches!(surface.shape, SurfaceShape::Mesh { .. });
        let pose =
            model.pose_of(index, time, bodies).filter(|_| is_drawn && stands(surface.until, time));
        let Some((anchor, turn)) = pose else { continue };
        let point = DVec3::from(model.units.point_in_metres(anchor));
        let wall = surface.wall.map(|wall| wall as u32);
        if let SurfaceShape::Plane { normal } = surface.shape {
            planes.push(Plane { point, normal: turn * DVec3::from(normal), wall });
        }
        facets.extend(triangles_of(index, model).into_iter().map(|corners| Facet {
            corners: corners.map(|corner| point + turn * corner * metres),
            wall,
            is_plane: false,
        }));
    }
    facets.retain(|facet| facet.normal() != DVec3::ZERO);
    let finite = Bounds::of(facets.iter().flat_map(|facet| facet.corners));
    let all = solids.with(finite).some().unwrap_or(Bounds::UNIT);
    let feet = planes.iter().map(|it| all.centre() - it.normal * it.height_of(all.centre()));
    let all = all.with(Bounds::of(feet));
    facets.extend(cut_planes(&planes, all.grown(0.1 * all.size().max_element())));
    facets
}

/// A surface's triangles, in its own axes and in solver units. If a wall has several surfaces, the
/// first returns all of the wall's triangles.
fn triangles_of(surface: usize, model: &Model) -> Vec<[DVec3; 3]> {
    match model.surfaces[surface].shape {
        SurfaceShape::Block { min, max } => {
            block(Bounds { low: min.into(), high: max.into() }).collect()
        }
        SurfaceShape::Revolved { axis, from, to } if from[0] + to[0] > 0.0 => {
            let axis = DVec3::from(axis);
            let (u, v) = axis.any_orthonormal_pair();
            let point = |[radius, height]: [f64; 2], segment: u32| {
                let angle = TAU * f64::from(segment % SEGMENTS) / f64::from(SEGMENTS);
                axis * height + (u * angle.cos() + v * angle.sin()) * radius
            };
            let strip =
                |at| fan(&[point(from, at), point(from, at + 1), point(to, at + 1), point(to, at)]);
            (0..SEGMENTS).flat_map(strip).collect()
        }
        _ => {
            let own = model.meshes.iter().filter(|mesh| mesh.surface == surface);
            own.flat_map(|mesh| &model.bvh.triangles[mesh.triangles.clone()])
                .map(|triangle| triangle.corners.map(DVec3::from))
                .collect()
        }
    }
}

/// The twelve triangles of a box.
pub fn block(bounds: Bounds) -> impl Iterator<Item = [DVec3; 3]> {
    const SIDES: [[usize; 4]; 6] =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corners = bounds.corners();
    SIDES.into_iter().flat_map(move |side| fan(&side.map(|corner| corners[corner])))
}

fn fan(polygon: &[DVec3]) -> Vec<[DVec3; 3]> {
    polygon.windows(2).skip(1).map(|edge| [polygon[0], edge[0], edge[1]]).collect()
}

/// Triangulates the part of each plane that lies within `bounds` and in front of the other planes.
pub fn cut_planes(planes: &[Plane], bounds: Bounds) -> Vec<Facet> {
    let centre = bounds.centre();
    let reach = bounds.size().length();
    let sides = DVec3::AXES.into_iter().flat_map(|axis| {
        [(bounds.low, axis), (bounds.high, -axis)].map(|(point, normal)| Plane {
            point,
            normal,
            wall: None,
        })
    });
    let cuts: Vec<_> = sides.chain(planes.iter().copied()).collect();
    let mut facets = Vec::new();
    for plane in planes {
        let foot = centre - plane.normal * plane.height_of(centre);
        let u = plane.normal.any_orthonormal_vector();
        let v = plane.normal.cross(u);
        let square = [u + v, v - u, -u - v, u - v].map(|way| foot + way * reach).to_vec();
        let polygon = cuts
            .iter()
            .fold(square, |polygon, cut| clipped(&polygon, |it| cut.height_of(it), 1e-9 * reach));
        let facet = |corners| Facet { corners, wall: plane.wall, is_plane: true };
        facets.extend(fan(&polygon).into_iter().map(facet));
    }
    facets
}

impl Snapshot {
    /// A whole state with its walls, to be drawn. `grains` must be its grains.
    pub fn of_state(time: f64, grains: &[Grain], state: State, model: &Model) -> Self {
        let slice = state.into();
        let solids = Self::of_solids(time, grains, &slice, model);
        let facets =
            facets_of(time, Bounds::of_solids(solids.solids()), &slice.state.bodies, model);
        Self { facets, ..solids }
    }
}
