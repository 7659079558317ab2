// The law rows, which hold each row's restitution, cohesion, and rolling and spinning resistance.

import package::base::params::params;
import package::base::threads::call;
import package::host::buffers::LAW_ROWS_BUFFER;
import package::host::constants::TINY;
import package::host::variant::{HAS_LAWS, HAS_RESISTANCE};
import package::physics::contact::laws::{LawRow, mobility_apply, relative_spin};
import package::physics::dynamics::motion::Ends;
import package::physics::number::across;
import package::rows::slots::row_normals;

@group(0) @binding(LAW_ROWS_BUFFER) var<storage, read_write> law_rows: array<LawRow>;

// The impulse to warm-start the next step from. It is zero if the pair has bounced apart.
fn lasting(row: u32, impulse: vec3<f32>) -> vec3<f32> {
    return select(impulse, vec3(0.0), bounce_of(row).x > 0.0);
}

// The speed that restitution adds to a row (x), and the cap on its impulse (y).
fn bounce_of(row: u32) -> vec2<f32> {
    if HAS_LAWS {
        return vec2(law_rows[row].lift, law_rows[row].most);
    }
    return vec2(0.0);
}

// The impulse on a row's first end, cohesion included.
fn net_impulse(row: u32, impulse: vec3<f32>) -> vec3<f32> {
    if HAS_LAWS {
        return impulse - row_normals[row].xyz * law_rows[row].pull;
    }
    return impulse;
}

fn angular_impulse_of(row: u32) -> vec3<f32> {
    if HAS_RESISTANCE {
        return law_rows[row].angular_impulse;
    }
    return vec3(0.0);
}

fn next_rolling_history(row: u32, torque: vec3<f32>, impulse: vec3<f32>, weight: f32) -> vec4<f32> {
    let rolling_history = vec4(torque + (angular_impulse_of(row) / params.seconds - torque) * weight, law_rows[row].approach);
    return select(rolling_history, vec4(0.0), dot(impulse, row_normals[row].xyz) / params.seconds < TINY);
}

// Solves a row's rolling and spinning resistance, after the update that gave it `impulse`.
// `call.flag` marks the backward pass, which continues from the forward pass's result.
fn resist(row: u32, impulse: vec3<f32>, ends: ptr<function, Ends>) {
    let it = law_rows[row];
    let angular_impulse = it.angular_impulse + (it.angular_impulse - it.older) * call.beta;
    if call.flag == 0u {
        law_rows[row].older = it.angular_impulse;
    }
    let normal = row_normals[row].xyz;
    let answer = relative_spin(it.angular_mobility, *ends);
    let aim = angular_impulse - answer.xyz / max(answer.w, TINY);
    let pressure = max(dot(impulse, normal), 0.0);
    let rolling = across(aim, normal);
    let kept = min(it.rolling * pressure / max(length(rolling), TINY), 1.0);
    let solved = rolling * kept + normal * clamp(dot(aim, normal), -it.spinning * pressure, it.spinning * pressure);
    mobility_apply(it.angular_mobility, solved - angular_impulse, ends);
    law_rows[row].angular_impulse = solved;
}
