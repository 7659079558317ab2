// A wall in its pose. Points are measured from its anchor, in the axes of the world.

import package::base::params::params;
import package::base::point::{Point, offset};
import package::host::constants::{FAR, GONE, MESH, PLANE};
import package::host::variant::{HAS_MESHES, HAS_MOVING_WALLS, HAS_TURNED_WALLS};
import package::physics::collision::lookahead::{along_path, look};
import package::physics::collision::mesh::{Facet, Occluders, mesh_nearest};
import package::physics::collision::surface::{
    DIRECTIONLESS, Surface, normal_derivative, surface_distance,
};
import package::physics::dynamics::rotation::{rotated, unrotated};
import package::physics::number::across;

fn anchor_of(wall: Surface) -> Point {
    return Point(wall.anchor_low, wall.anchor_high);
}

fn is_mesh(wall: Surface) -> bool {
    return HAS_MESHES && wall.kind == MESH;
}

fn in_own_axes(wall: Surface, vector: vec3<f32>) -> vec3<f32> {
    if HAS_TURNED_WALLS {
        return unrotated(wall.turn, vector);
    }
    return vector;
}

fn in_world_axes(wall: Surface, vector: vec3<f32>) -> vec3<f32> {
    if HAS_TURNED_WALLS {
        return rotated(wall.turn, vector);
    }
    return vector;
}

// The nearest facet within `limit`, in the mesh's own axes.
fn wall_nearest(mesh: Surface, point: vec3<f32>, limit: f32) -> Facet {
    return mesh_nearest(u32(mesh.segment.x), in_own_axes(mesh, point), limit, Occluders());
}

// The outward normal of `point`, with the signed distance in `w`. A mesh is searched only up to
// `limit`.
fn wall_distance(wall: Surface, point: vec3<f32>, limit: f32) -> vec4<f32> {
    if is_mesh(wall) {
        let facet = wall_nearest(wall, point, limit);
        return vec4(in_world_axes(wall, facet.normal), facet.distance);
    }
    return plain_distance(wall, point);
}

// Like `wall_distance`, for a wall that is not a mesh.
fn plain_distance(wall: Surface, point: vec3<f32>) -> vec4<f32> {
    let away = surface_distance(wall, in_own_axes(wall, point));
    return vec4(in_world_axes(wall, away.xyz), away.w);
}

// The predicted contact plane, as a normal and a distance, for a sphere at `point` whose
// unconstrained velocity is `velocity`.
fn wall_predicted(wall: Surface, point: vec3<f32>, radius: f32, velocity: vec3<f32>) -> vec4<f32> {
    let path = (velocity - wall.velocity - cross(wall.spin, point)) * select(params.lookahead, 0.0, wall.kind == PLANE);
    var it = along_path(plain_distance(wall, point), radius, path);
    while it.looks > 0u {
        it = look(it, plain_distance(wall, point + path * it.ahead));
    }
    return it.plane;
}

fn wall_normal_derivative(wall: Surface, point: vec3<f32>, away: vec4<f32>, given: vec3<f32>) -> vec3<f32> {
    let normal = in_own_axes(wall, away.xyz);
    let shift = in_own_axes(wall, given);
    if is_mesh(wall) {
        let facet = wall_nearest(wall, point, FAR);
        let bent = across(across(shift, normal), facet.edge) / max(away.w, DIRECTIONLESS);
        return in_world_axes(wall, select(bent, vec3(0.0), facet.is_face));
    }
    return in_world_axes(wall, normal_derivative(wall, in_own_axes(wall, point), vec4(normal, away.w), shift));
}

// The furthest that any point of the wall moves in the epoch, among those within `radius` of the
// offset `apart` from its anchor.
fn bound_near(wall: Surface, apart: vec3<f32>, radius: f32) -> f32 {
    if HAS_MOVING_WALLS {
        return wall.path + wall.angle * (length(apart) + radius + wall.path);
    }
    return 0.0;
}

// Whether the wall could come within `radius` of `point` in the epoch.
fn is_wall_near(wall: Surface, point: Point, radius: f32) -> bool {
    let apart = offset(point, anchor_of(wall));
    let limit = radius + bound_near(wall, apart, radius);
    return wall.kind != GONE && wall_distance(wall, apart, limit).w < limit;
}

fn velocity_at(wall: Surface, point: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    return wall.velocity + cross(wall.spin, point) + across(wall.belt, normal);
}
