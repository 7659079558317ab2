// The distance from a point to the surface of a wall or a body.

import package::host::constants::{BALL, BLOCK, MESH, PLANE, REVOLVED};
import package::host::variant::HAS_BODIES;
import package::physics::number::across;

struct Surface {
    anchor_low: vec3<u32>,
    kind: u32,
    anchor_high: vec3<i32>,
    material: u32,
    // A plane's normal, a block's lower corner, or the axis of a revolved segment.
    vector: vec3<f32>,
    // The number of its wall's name, or `NO_ROW` for a body that is no press.
    wall: u32,
    // A block's upper corner; a revolved segment's two ends, each as (radius, height); a ball's
    // radius; or a mesh's root, facet and flatness.
    segment: vec4<f32>,
    turn: vec4<f32>,
    // `velocity`, `spin` and `belt` are the motion in the step. `path` and `angle` are the wall
    // motion bound: the most that the anchor moves and that the wall turns in the epoch.
    velocity: vec3<f32>,
    path: f32,
    spin: vec3<f32>,
    angle: f32,
    belt: vec3<f32>,
    // A bit for each group of grains that passes through it.
    ignored: u32,
    // The vector to the anchor from the point about which the torque is taken.
    from_pivot: vec3<f32>,
    // It is zero if the surface insulates.
    temperature: f32,
}

const DIRECTIONLESS = 1e-6;

// The outward normal of `point`, with the signed distance in `w`. `point` is measured from the
// anchor.
fn surface_distance(surface: Surface, point: vec3<f32>) -> vec4<f32> {
    if surface.kind == PLANE {
        return vec4(surface.vector, dot(point, surface.vector));
    }
    if surface.kind == BLOCK {
        return block_distance(surface.vector, surface.segment.xyz, point);
    }
    if HAS_BODIES && surface.kind == BALL {
        return block_distance(vec3(0.0), vec3(0.0), point) - vec4(0.0, 0.0, 0.0, surface.segment.x);
    }
    return revolved_distance(surface.vector, surface.segment, point);
}

// Whether the surface can be concave along a grain's path, so that no tangent plane is safe.
fn can_be_hollow(surface: Surface) -> bool {
    return surface.kind == REVOLVED || surface.kind == MESH;
}

// The rim's tangent, if the nearest point of a revolved segment is on a rim. `w` is one if that
// point is on the face.
fn surface_feature(surface: Surface, point: vec3<f32>) -> vec4<f32> {
    let radial = across(point, surface.vector);
    let edge = surface.segment.zw - surface.segment.xy;
    let progress = dot(vec2(length(radial), dot(point, surface.vector)) - surface.segment.xy, edge);
    let is_face = 0.0 <= progress && progress <= dot(edge, edge);
    let is_rim = !is_face && select(surface.segment.z, surface.segment.x, progress < 0.0) > 0.0;
    return vec4(cross(surface.vector, radial) * f32(is_rim), f32(is_face));
}

fn block_distance(lower: vec3<f32>, upper: vec3<f32>, point: vec3<f32>) -> vec4<f32> {
    let side = select(vec3(1.0), vec3(-1.0), point - upper < lower - point);
    let beyond = max(lower - point, point - upper);
    let outside = max(beyond, vec3(0.0));
    let apart = length(outside);
    if apart > DIRECTIONLESS {
        return vec4(outside * side / apart, apart);
    }
    if beyond.z >= beyond.x && beyond.z >= beyond.y {
        return vec4(0.0, 0.0, side.z, beyond.z);
    }
    if beyond.y >= beyond.x {
        return vec4(0.0, side.y, 0.0, beyond.y);
    }
    return vec4(side.x, 0.0, 0.0, beyond.x);
}

fn revolved_distance(axis: vec3<f32>, segment: vec4<f32>, point: vec3<f32>) -> vec4<f32> {
    let radial = across(across(point, axis), axis);
    let radius = length(radial);
    var outward = perpendicular(axis);
    if radius > DIRECTIONLESS {
        outward = radial / radius;
    }
    let from_start = vec2(radius, dot(point, axis)) - segment.xy;
    let edge = segment.zw - segment.xy;
    let along = normalize(edge);
    var normal = vec2(-along.y, along.x);
    let progress = dot(from_start, along);
    let past_rim = progress - clamp(progress, 0.0, length(edge));
    let away = normal * dot(from_start, normal) + along * past_rim;
    let apart = length(away);
    if apart > DIRECTIONLESS {
        normal = away / apart;
    }
    return vec4(outward * normal.x + axis * normal.y, apart);
}

// How the direction in `away`, which was measured for `point`, changes as the point moves by
// `shift`.
fn normal_derivative(surface: Surface, point: vec3<f32>, away: vec4<f32>, shift: vec3<f32>) -> vec3<f32> {
    if surface.kind == PLANE {
        return vec3(0.0);
    }
    if surface.kind == BLOCK {
        return block_normal_derivative(away, shift);
    }
    let radial = across(point, surface.vector);
    let radius = max(length(radial), DIRECTIONLESS);
    let around = cross(surface.vector, radial / radius);
    let edge = surface.segment.zw - surface.segment.xy;
    let progress = dot(vec2(radius, dot(point, surface.vector)) - surface.segment.xy, edge);
    let over_rim = across(across(shift, away.xyz), around) / max(away.w, DIRECTIONLESS);
    let on_face = 0.0 <= progress && progress <= dot(edge, edge);
    return select(over_rim, vec3(0.0), on_face) + around * (dot(shift, around) * dot(away.xyz, radial / radius) / radius);
}

fn block_normal_derivative(away: vec4<f32>, shift: vec3<f32>) -> vec3<f32> {
    return across(select(vec3(0.0), shift, away.xyz != vec3(0.0)), away.xyz) / max(away.w, DIRECTIONLESS);
}

fn perpendicular(unit: vec3<f32>) -> vec3<f32> {
    let other = select(vec3(0.0, 1.0, 0.0), vec3(1.0, 0.0, 0.0), unit.x * unit.x < 0.5);
    return normalize(across(other, unit));
}
