// Orientations, as unit quaternions with w first, and the rotation of a free body.

import package::base::params::params;

const TAU = 6.283185307;

fn rotated(orientation: vec4<f32>, vector: vec3<f32>) -> vec3<f32> {
    let axis = orientation.yzw;
    return vector + 2.0 * cross(axis, cross(axis, vector) + vector * orientation.x);
}

fn unrotated(orientation: vec4<f32>, vector: vec3<f32>) -> vec3<f32> {
    return rotated(vec4(orientation.x, -orientation.yzw), vector);
}

// `vector` scaled along each of the body's axes.
fn scaled(orientation: vec4<f32>, by: vec3<f32>, vector: vec3<f32>) -> vec3<f32> {
    return rotated(orientation, unrotated(orientation, vector) * by);
}

fn axes_of(orientation: vec4<f32>) -> mat3x3<f32> {
    let vector = orientation.yzw;
    let squares = 2.0 * vector * vector;
    let own = 1.0 - squares.yxx - squares.zzy;
    let mixed = 2.0 * vector.yxx * vector.zzy;
    let skew = 2.0 * orientation.x * vector;
    return mat3x3(
        own.x, mixed.z + skew.z, mixed.y - skew.y,
        mixed.z - skew.z, own.y, mixed.x + skew.x,
        mixed.y + skew.y, mixed.x - skew.x, own.z,
    );
}

// The rotation by the vector `angle`, as a quaternion that is not normalised.
fn turn_by(angle: vec3<f32>) -> vec4<f32> {
    let square = dot(angle, angle);
    if square < 0.25 {
        return vec4(1.0, angle * (0.5 + square * (1.0 / 24.0 + square / 240.0)));
    }
    // Sines are accurate only within half a circle of zero.
    let half = (fract(sqrt(square) / (2.0 * TAU) + 0.5) - 0.5) * TAU;
    return vec4(cos(half), normalize(angle) * sin(half));
}

fn product(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    return vec4(b.x * a.x - dot(a.yzw, b.yzw), b.yzw * a.x + a.yzw * b.x + cross(a.yzw, b.yzw));
}

fn turned(orientation: vec4<f32>, angle: vec3<f32>) -> vec4<f32> {
    return normalize(product(turn_by(angle), orientation));
}

struct Tumble {
    orientation: vec4<f32>,
    angular_velocity: vec3<f32>,
}

// A step of free flight, split into exact rotations about the angular momentum and about the body's
// axes. `start` is that momentum in the body's axes, and `inverse` is the inverse inertia.
fn tumbled(given: vec4<f32>, inverse: vec3<f32>, start: vec3<f32>) -> Tumble {
    let middle = clamp(inverse.z, min(inverse.x, inverse.y), max(inverse.x, inverse.y));
    var momentum = start;
    var orientation = product(given, turn_by(momentum * (middle * params.seconds)));
    let rates = (inverse - middle) * params.seconds;
    let ends = select(2, 0, rates.x * rates.y == 0.0 && (rates.x + rates.y) * rates.z == 0.0);
    for (var part = -ends; part <= ends; part++) {
        let weights = select(vec3(0.0), vec3(0.5, 0.5, 1.0), vec3(abs(part)) == vec3(2, 1, 0));
        let turn = turn_by(momentum * rates * select(weights, vec3(1.0), ends == 0));
        momentum += cross(turn.yzw, cross(turn.yzw, momentum) - momentum * turn.x) * (2.0 / dot(turn, turn));
        orientation = product(orientation, turn);
    }
    orientation = normalize(orientation);
    return Tumble(orientation, rotated(orientation, momentum * inverse));
}
