// A row between shapes: its lever arms, and its update.

import package::base::params::params;
import package::host::variant::HAS_MOVING_WALLS;
import package::physics::collision::surface::perpendicular;
import package::physics::contact::bounce::limit_bounce;
import package::physics::contact::cone::project;
import package::physics::dynamics::motion::Ends;
import package::physics::dynamics::rotation::{axes_of, rotated};

// Turns the sweeps' spin into an angular velocity.
struct Turning {
    frame: vec4<f32>,
    inverse: vec3<f32>,
}

struct Lever {
    // For each end, the spin that an impulse along the normal and along each tangent gives.
    first: mat3x3<f32>,
    second: mat3x3<f32>,
    // How much the first end yields along the normal and across it, and then the second.
    yields: vec4<f32>,
}

// A wall's spin is its angular velocity.
fn wall_turning() -> Turning {
    return Turning(vec4(1.0, 0.0, 0.0, 0.0), vec3(f32(HAS_MOVING_WALLS)));
}

fn frame_of(normal: vec3<f32>, tangent: vec3<f32>) -> mat3x3<f32> {
    return mat3x3(normal, tangent, cross(normal, tangent));
}

// A normal gives the same tangent each time, so none is stored.
fn row_frame(normal: vec3<f32>) -> mat3x3<f32> {
    return frame_of(normal, perpendicular(normal));
}

fn angular_velocity_of(turning: Turning, spin: vec3<f32>) -> vec3<f32> {
    return rotated(turning.frame, spin * turning.inverse);
}

fn twists(frame: mat3x3<f32>, arm: vec3<f32>, end: Turning) -> mat3x3<f32> {
    let axes = axes_of(end.frame);
    let swept = mat3x3(cross(axes[0], arm) * end.inverse.x, cross(axes[1], arm) * end.inverse.y, cross(axes[2], arm) * end.inverse.z);
    return transpose(swept) * frame;
}

fn yields_of(twist: mat3x3<f32>, mu: f32) -> vec2<f32> {
    let block = transpose(twist) * twist;
    if params.rules.by_trace != 0u {
        return vec2(1.0 + (block[0].x + block[1].y + block[2].z) / 3.0);
    }
    let softer = 0.5 * (block[1].y + block[2].z) + length(vec2(0.5 * (block[1].y - block[2].z), block[1].z));
    let own = 1.0 + vec2(block[0].x, softer);
    let room = 1.0 + length(block[0].yz) * inverseSqrt(own.x * own.y);
    return own * select(1.0, room, params.rules.relaxed != 0u && mu > 0.0);
}

fn lever_of(normal: vec3<f32>, mu: f32, arms: mat2x3<f32>, a: Turning, b: Turning) -> Lever {
    let first = twists(row_frame(normal), arms[0], a);
    let second = twists(row_frame(normal), -arms[1], b);
    return Lever(first, second, vec4(yields_of(first, mu), yields_of(second, mu)));
}

fn speeds_of(lever: Lever, frame: mat3x3<f32>, ends: Ends) -> vec3<f32> {
    return (ends.a.velocity - ends.b.velocity) * frame + ends.a.spin * lever.first + ends.b.spin * lever.second;
}

// `parts` are those of the impulse along the axes of `frame`.
fn push(lever: Lever, frame: mat3x3<f32>, parts: vec3<f32>, ends: ptr<function, Ends>) {
    let impulse = (frame * parts) * params.medium.freedom;
    (*ends).a.velocity += impulse * (*ends).a.inverse_mass;
    (*ends).b.velocity -= impulse * (*ends).b.inverse_mass;
    (*ends).a.spin += (lever.first * parts) * (*ends).a.inverse_mass;
    (*ends).b.spin += (lever.second * parts) * (*ends).b.inverse_mass;
}

// `row` is the normal and the bias; `damping` is what the safeguard has left of ω.
fn update_levered(lever: Lever, row: vec4<f32>, softness: f32, mu: f32, bounce: vec2<f32>, impulse: vec3<f32>, damping: f32, ends: ptr<function, Ends>) -> vec3<f32> {
    let frame = row_frame(row.xyz);
    let weights = vec2((*ends).a.inverse_mass, (*ends).b.inverse_mass);
    let yields = lever.yields.xy * weights.x + lever.yields.zw * weights.y + vec2(softness, 0.0);
    let rates = -damping * params.rules.rates.x / yields;
    let old = impulse * frame;
    var speeds = speeds_of(lever, frame, *ends);
    let aim = limit_bounce(old.x + (softness * old.x + speeds.x + row.w) * rates.x, rates.x, bounce);
    if params.rules.relaxed == 0u {
        let coupling = (lever.first[0] * lever.first) * weights.x + (lever.second[0] * lever.second) * weights.y;
        speeds += coupling * (max(aim, 0.0) - old.x);
    }
    let parts = project(aim, vec3(0.0, old.yz + speeds.yz * rates.y), mu, params.rules.relaxed != 0u, yields.y / yields.x);
    let change = (parts.wyz - old) * params.rules.rates.w;
    push(lever, frame, change, ends);
    return frame * select(old + change, parts.wyz, params.rules.rates.w == 1.0);
}
