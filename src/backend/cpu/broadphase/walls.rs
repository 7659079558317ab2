//! Pairs grains with the walls near them. Each wall is first tested against a sphere round many
//! grains, so that distant walls cost next to nothing.

use crate::backend::cpu::colliders::Colliders;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Pair;
use crate::backend::cpu::data::world::World;
use crate::backend::plan::Plan;
use crate::model::{ColliderId, SurfaceShape, Wall, WallMotionBound};
use crate::physics::Real;
use crate::physics::dynamics::motion::{SweptSphere, offset};

/// The walls near a task's grains are narrowed down again for each cluster of this many.
const CLUSTER: usize = 32;
/// Rounding must never hide a wall from a cluster.
const SLACK: f64 = 1.001;

/// A wall that is present in the epoch.
pub struct Standing<'a, R> {
    /// Its surfaces. Among spheres, a mesh has several.
    surfaces: std::ops::Range<usize>,
    wall: &'a Wall<R>,
    motion_bound: WallMotionBound,
}

pub fn standing<'a, R: Real>(
    context: &Context<R>,
    plan: &Plan,
    colliders: &'a Colliders<R>,
) -> Vec<Standing<'a, R>> {
    let mut standing: Vec<Standing<R>> = Vec::new();
    let surfaces = context.model.surfaces[..context.model.surface_of(0)].iter().enumerate();
    for (index, surface) in surfaces.filter(|(_, surface)| plan.time < surface.until) {
        match (standing.last_mut(), surface.shape) {
            (Some(mesh), SurfaceShape::Mesh { facet: 1.., .. }) => mesh.surfaces.end += 1,
            _ => standing.push(Standing {
                surfaces: index..index + 1,
                wall: &colliders.walls[index],
                motion_bound: plan.motion_bound(surface),
            }),
        }
    }
    standing
}

/// Adds the pairs of `grains`, which should lie close together.
pub fn list_pairs<R: Real>(
    context: &Context<R>,
    world: &World<R>,
    standing: &[Standing<R>],
    grains: &[u32],
    pairs: &mut Vec<Pair>,
) {
    let is_near = |it: &Standing<R>, sphere: &SweptSphere<R>| {
        let apart = offset(sphere.centre, it.wall.anchor);
        let limit = sphere.radius + it.motion_bound.near(apart, sphere.radius);
        it.wall.is_within(&context.bvh, apart, limit)
    };
    if standing.is_empty() {
        return;
    }
    let all = enclosing(world, grains);
    let near_all: Vec<_> = standing.iter().filter(|it| is_near(it, &all)).collect();
    let mut near = Vec::new();
    for cluster in grains.chunks(CLUSTER).take_while(|_| !near_all.is_empty()) {
        let sphere = enclosing(world, cluster);
        near.clear();
        near.extend(near_all.iter().copied().filter(|it| is_near(it, &sphere)));
        for &grain in cluster {
            for it in near.iter().filter(|it| is_near(it, &world.swept_spheres[grain as usize])) {
                pairs.extend(it.surfaces.clone().map(|at| (grain, ColliderId::from_surface(at))));
            }
        }
    }
}

/// A sphere that holds the swept spheres of `grains`.
fn enclosing<R: Real>(world: &World<R>, grains: &[u32]) -> SweptSphere<R> {
    let mut low = [i64::MAX; 3];
    let mut high = [i64::MIN; 3];
    let mut largest = R::ZERO;
    for sphere in grains.iter().map(|&grain| &world.swept_spheres[grain as usize]) {
        low = std::array::from_fn(|axis| low[axis].min(sphere.centre[axis]));
        high = std::array::from_fn(|axis| high[axis].max(sphere.centre[axis]));
        largest = largest.max(sphere.radius);
    }
    let centre = std::array::from_fn(|axis| low[axis].midpoint(high[axis]));
    SweptSphere { centre, radius: (offset::<R>(high, centre).length() + largest) * R::of(SLACK) }
}
