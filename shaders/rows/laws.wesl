// What each row holds for restitution, cohesion and resistance to rolling.

import package::base::params::params;
import package::base::threads::call;
import package::host::buffers::EXTRAS_BUFFER;
import package::host::constants::TINY;
import package::host::variant::{HAS_LAWS, HAS_RESISTANCE};
import package::physics::contact::laws::{Extra, apply_twist, turning_between};
import package::physics::dynamics::motion::Ends;
import package::physics::number::across;
import package::rows::slots::row_normals;

@group(0) @binding(EXTRAS_BUFFER) var<storage, read_write> extras: array<Extra>;

// What the next step should start from: nothing, if the pair has bounced apart.
fn lasting(row: u32, impulse: vec3<f32>) -> vec3<f32> {
    return select(impulse, vec3(0.0), bounce_of(row).x > 0.0);
}

fn bounce_of(row: u32) -> vec2<f32> {
    if HAS_LAWS {
        return vec2(extras[row].lift, extras[row].most);
    }
    return vec2(0.0);
}

// What a row gives its first end, cohesion included.
fn net_impulse(row: u32, impulse: vec3<f32>) -> vec3<f32> {
    if HAS_LAWS {
        return impulse - row_normals[row].xyz * extras[row].pull;
    }
    return impulse;
}

fn twist_of(row: u32) -> vec3<f32> {
    if HAS_RESISTANCE {
        return extras[row].twist;
    }
    return vec3(0.0);
}

fn held(row: u32, torque: vec3<f32>, impulse: vec3<f32>, weight: f32) -> vec4<f32> {
    let hold = vec4(torque + (twist_of(row) / params.seconds - torque) * weight, extras[row].approach);
    return select(hold, vec4(0.0), dot(impulse, row_normals[row].xyz) / params.seconds < TINY);
}

// Follows the update that gave the row `impulse`. With `call.flag`, it goes on from this sweep's result.
fn resist(row: u32, impulse: vec3<f32>, ends: ptr<function, Ends>) {
    let it = extras[row];
    let twist = it.twist + (it.twist - it.older) * call.beta;
    if call.flag == 0u {
        extras[row].older = it.twist;
    }
    let normal = row_normals[row].xyz;
    let answer = turning_between(it.axles, *ends);
    let aim = twist - answer.xyz / max(answer.w, TINY);
    let pressure = max(dot(impulse, normal), 0.0);
    let rolling = across(aim, normal);
    let kept = min(it.rolling * pressure / max(length(rolling), TINY), 1.0);
    let solved = rolling * kept + normal * clamp(dot(aim, normal), -it.spinning * pressure, it.spinning * pressure);
    apply_twist(it.axles, solved - twist, ends);
    extras[row].twist = solved;
}
