// The separation of an ellipsoid from a point and from another ellipsoid.

import package::host::constants::{BOUNDLESS, GAP_NOISE, LAST_STEP, LEVEL, MOST_TRIES};
import package::physics::collision::surface::{DIRECTIONLESS, perpendicular};
import package::physics::contact::jacobian::frame_of;
import package::physics::number::highest_of;

// The outward normal, with the signed distance in `w`, of a point given in the ellipsoid's axes.
fn ellipsoid_distance(size: vec3<f32>, inner: f32, given: vec3<f32>) -> vec4<f32> {
    let point = select(given, vec3(inner * 1e-6), abs(given) < vec3(inner * 1e-6));
    let spread = (size - inner) * (size + inner);
    var shift = highest_of(abs(size * point) - spread);
    for (var tries = 0u; tries < MOST_TRIES; tries++) {
        let parts = size * point / (spread + shift);
        let square = dot(parts, parts);
        let stride = (sqrt(square) - 1.0) * square / dot(parts, parts / (spread + shift));
        shift += stride;
        if stride < shift * LEVEL {
            break;
        }
    }
    let normal = normalize(point * (shift / (spread + shift)));
    return vec4(normal, dot(normal, point) - length(normal * size));
}

// Cramer's rule for `matrix * x = aim`. Returns x times the determinant, with the determinant in
// `w`.
fn solve(matrix: mat3x3<f32>, aim: vec3<f32>) -> vec4<f32> {
    let first = cross(matrix[1], matrix[2]);
    return vec4(aim * mat3x3(first, cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1])), dot(matrix[0], first));
}

// Two ellipsoids, each as its three semi-axis vectors. `apart` leads from the second centre to the
// first.
struct EllipsoidPair {
    first: mat3x3<f32>,
    second: mat3x3<f32>,
    inners: vec2<f32>,
    apart: vec3<f32>,
}

fn pair_gap(it: EllipsoidPair, normal: vec3<f32>) -> f32 {
    return dot(normal, it.apart) - length(normal * it.first) - length(normal * it.second);
}

// A first guess, near the normal at which the ellipsoids would touch if both were scaled alike.
// That problem is convex, so the guess cannot be on the wrong side.
fn first_normal(it: EllipsoidPair) -> vec3<f32> {
    let way = normalize(it.apart + vec3(0.36, 0.48, 0.8) * f32(length(it.apart) < DIRECTIONLESS));
    let first = it.first * transpose(it.first);
    let second = it.second * transpose(it.second);
    var normal = way;
    for (var turn = 0u; turn < 3u; turn++) {
        let sum = first * (1.0 / length(normal * it.first)) + second * (1.0 / length(normal * it.second));
        normal = normalize(solve(sum, way).xyz);
    }
    return normal;
}

// One ellipsoid's contribution to a Newton step on the normal `frame[0]`.
struct Shadow {
    slope: vec2<f32>,
    bend: vec3<f32>,
    roundness: f32,
}

fn shadow(own: mat3x3<f32>, inner: f32, frame: mat3x3<f32>) -> Shadow {
    let parts = frame[0] * own;
    let u = frame[1] * own;
    let v = frame[2] * own;
    let support = length(parts);
    let slope = vec2(dot(u, parts), dot(v, parts)) / support;
    let bend = vec3(dot(u, u), dot(v, v), dot(u, v)) - slope.xyx * slope.xyy;
    return Shadow(slope, bend / support, inner * inner / support);
}

// The normal, with the separation in `w`. The search starts from `seed`, or afresh if that is zero,
// and stops at any normal with a gap of `limit`.
fn separation(it: EllipsoidPair, seed: vec3<f32>, limit: f32) -> vec4<f32> {
    var normal = seed;
    if dot(seed, seed) == 0.0 {
        normal = first_normal(it);
    }
    var best = vec4(normal, -BOUNDLESS);
    var stride = vec3(0.0);
    for (var tries = 0u; tries < MOST_TRIES; tries++) {
        let width = pair_gap(it, normal);
        if width >= limit {
            return vec4(normal, width);
        }
        if width < best.w - GAP_NOISE * min(it.inners.x, it.inners.y) {
            stride *= 0.3;
        } else {
            let frame = frame_of(normal, perpendicular(normal));
            let a = shadow(it.first, it.inners.x, frame);
            let b = shadow(it.second, it.inners.y, frame);
            let roundness = a.roundness + b.roundness;
            let slope = (it.apart * frame).yz - a.slope - b.slope;
            let bend = a.bend + b.bend + vec3(1.0, 1.0, 0.0) * max(width, -0.9 * roundness);
            let turn = (bend.yx * slope - bend.z * slope.yx) / (bend.x * bend.y - bend.z * bend.z);
            best = vec4(normal, width);
            stride = frame * vec3(0.0, turn) * (0.5 / max(length(turn), 0.5));
            if dot(turn, turn) * (bend.x + bend.y) < LAST_STEP * LAST_STEP * roundness {
                return vec4(normalize(normal + stride), width + 0.5 * dot(turn, slope));
            }
        }
        normal = normalize(best.xyz + stride);
    }
    return best;
}
