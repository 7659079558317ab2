// The Jacobian of a row between shapes, and the row's update in a sweep.

import package::base::params::params;
import package::host::variant::HAS_MOVING_WALLS;
import package::physics::collision::surface::perpendicular;
import package::physics::contact::bounce::bounce_limit;
import package::physics::contact::cone::project;
import package::physics::dynamics::motion::Ends;
import package::physics::dynamics::rotation::{axes_of, rotated};

// A solid's principal axes and inverse radii of gyration, which convert the sweeps' spin into an
// angular velocity.
struct InertiaFrame {
    frame: vec4<f32>,
    inverse: vec3<f32>,
}

struct Jacobian {
    // For each end, the spin that an impulse along the normal and along each tangent gives.
    first: mat3x3<f32>,
    second: mat3x3<f32>,
    // The normal and the tangential inverse effective mass of the first end, and then of the
    // second, each in units of its inverse mass.
    inverse_effective_masses: vec4<f32>,
}

// A wall's spin is its angular velocity.
fn wall_inertia_frame() -> InertiaFrame {
    return InertiaFrame(vec4(1.0, 0.0, 0.0, 0.0), vec3(f32(HAS_MOVING_WALLS)));
}

fn frame_of(normal: vec3<f32>, tangent: vec3<f32>) -> mat3x3<f32> {
    return mat3x3(normal, tangent, cross(normal, tangent));
}

// A normal gives the same tangent each time, so none is stored.
fn jacobian_frame(normal: vec3<f32>) -> mat3x3<f32> {
    return frame_of(normal, perpendicular(normal));
}

fn angular_velocity_of(inertia_frame: InertiaFrame, spin: vec3<f32>) -> vec3<f32> {
    return rotated(inertia_frame.frame, spin * inertia_frame.inverse);
}

fn angular_parts(frame: mat3x3<f32>, arm: vec3<f32>, end: InertiaFrame) -> mat3x3<f32> {
    let axes = axes_of(end.frame);
    let swept = mat3x3(cross(axes[0], arm) * end.inverse.x, cross(axes[1], arm) * end.inverse.y, cross(axes[2], arm) * end.inverse.z);
    return transpose(swept) * frame;
}

fn inverse_effective_masses_of(parts: mat3x3<f32>, mu: f32) -> vec2<f32> {
    let block = transpose(parts) * parts;
    if params.rules.by_trace != 0u {
        return vec2(1.0 + (block[0].x + block[1].y + block[2].z) / 3.0);
    }
    let softer = 0.5 * (block[1].y + block[2].z) + length(vec2(0.5 * (block[1].y - block[2].z), block[1].z));
    let own = 1.0 + vec2(block[0].x, softer);
    let room = 1.0 + length(block[0].yz) * inverseSqrt(own.x * own.y);
    return own * select(1.0, room, params.rules.relaxed != 0u && mu > 0.0);
}

fn jacobian_new(normal: vec3<f32>, mu: f32, arms: mat2x3<f32>, a: InertiaFrame, b: InertiaFrame) -> Jacobian {
    let first = angular_parts(jacobian_frame(normal), arms[0], a);
    let second = angular_parts(jacobian_frame(normal), -arms[1], b);
    return Jacobian(first, second, vec4(inverse_effective_masses_of(first, mu), inverse_effective_masses_of(second, mu)));
}

fn speeds_of(jacobian: Jacobian, frame: mat3x3<f32>, ends: Ends) -> vec3<f32> {
    return (ends.a.velocity - ends.b.velocity) * frame + ends.a.spin * jacobian.first + ends.b.spin * jacobian.second;
}

// Applies an impulse to both ends. `parts` are its components along the axes of `frame`.
fn push(jacobian: Jacobian, frame: mat3x3<f32>, parts: vec3<f32>, ends: ptr<function, Ends>) {
    let impulse = (frame * parts) * params.medium.freedom;
    (*ends).a.velocity += impulse * (*ends).a.inverse_mass;
    (*ends).b.velocity -= impulse * (*ends).b.inverse_mass;
    (*ends).a.spin += (jacobian.first * parts) * (*ends).a.inverse_mass;
    (*ends).b.spin += (jacobian.second * parts) * (*ends).b.inverse_mass;
}

// Updates one row's impulse, and applies the change to its ends. `row` is the normal and the bias,
// and `damping` is the fraction of ω that the safeguard has left.
fn jacobian_update(jacobian: Jacobian, row: vec4<f32>, softness: f32, mu: f32, bounce: vec2<f32>, impulse: vec3<f32>, damping: f32, ends: ptr<function, Ends>) -> vec3<f32> {
    let frame = jacobian_frame(row.xyz);
    let weights = vec2((*ends).a.inverse_mass, (*ends).b.inverse_mass);
    let inverse_effective_masses = jacobian.inverse_effective_masses.xy * weights.x + jacobian.inverse_effective_masses.zw * weights.y + vec2(softness, 0.0);
    let rates = -damping * params.rules.rates.x / inverse_effective_masses;
    let old = impulse * frame;
    var speeds = speeds_of(jacobian, frame, *ends);
    let aim = bounce_limit(old.x + (softness * old.x + speeds.x + row.w) * rates.x, rates.x, bounce);
    if params.rules.relaxed == 0u {
        let coupling = (jacobian.first[0] * jacobian.first) * weights.x + (jacobian.second[0] * jacobian.second) * weights.y;
        speeds += coupling * (max(aim, 0.0) - old.x);
    }
    let parts = project(aim, vec3(0.0, old.yz + speeds.yz * rates.y), mu, params.rules.relaxed != 0u, inverse_effective_masses.y / inverse_effective_masses.x);
    let change = (parts.wyz - old) * params.rules.rates.w;
    push(jacobian, frame, change, ends);
    return frame * select(old + change, parts.wyz, params.rules.rates.w == 1.0);
}
