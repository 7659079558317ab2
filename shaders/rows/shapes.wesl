// The solver's rows in a scene with shapes. A pair's manifold is a linked list of points, and each
// point has the row of the same index. Points are stored in arbitrary order; only the order within
// a manifold affects results.

import package::base::status::status;
import package::broadphase::pairs::firsts;
import package::broadphase::tiles::pair_seats;
import package::host::buffers::{EARLIER_BUFFER, JACOBIANS_BUFFER, MANIFOLD_POINTS_BUFFER};
import package::host::constants::NO_ROW;
import package::physics::collision::solid::Ball;
import package::physics::contact::bounce::backlash;
import package::physics::contact::jacobian::{
    Jacobian, jacobian_frame, jacobian_update, push, speeds_of,
};
import package::physics::dynamics::motion::Ends;
import package::rows::laws::{bounce_of, law_rows};
import package::rows::slots::row_normals;

struct ManifoldPoint {
    at: vec3<f32>,
    radius: f32,
    // The friction force (xyz) and the normal load (w).
    history: vec4<f32>,
    feature: u32,
    next: u32,
    // During the pair's query, the present gap. Afterwards, the gap that the row predicts for the
    // end of a step without motion.
    gap: f32,
    // The speed of an impact in the last step that has yet to bounce.
    approach: f32,
}

@group(0) @binding(MANIFOLD_POINTS_BUFFER) var<storage, read_write> manifold_points: array<ManifoldPoint>;
@group(0) @binding(JACOBIANS_BUFFER) var<storage, read_write> jacobians: array<Jacobian>;
// The manifold points as the last step left them.
@group(0) @binding(EARLIER_BUFFER) var<storage, read_write> earlier: array<ManifoldPoint>;

fn is_row(row: u32) -> bool {
    return row < status.refinement.rows;
}

fn first_row(pair: u32) -> u32 {
    return firsts[pair];
}

fn next_row(row: u32) -> u32 {
    return manifold_points[row].next;
}

fn ball_of(manifold_point: ManifoldPoint) -> Ball {
    return Ball(manifold_point.at, manifold_point.radius, manifold_point.feature);
}

// The rate at which a row's gap grows under the motions `ends`.
fn opening_of(row: u32, ends: Ends) -> f32 {
    return speeds_of(jacobians[row], jacobian_frame(row_normals[row].xyz), ends).x;
}

fn row_velocity(row: u32, ends: Ends) -> vec3<f32> {
    let frame = jacobian_frame(row_normals[row].xyz);
    return frame * speeds_of(jacobians[row], frame, ends);
}

fn apply_row(row: u32, impulse: vec3<f32>, ends: ptr<function, Ends>) {
    let frame = jacobian_frame(row_normals[row].xyz);
    push(jacobians[row], frame, impulse * frame, ends);
}

fn update_row(row: u32, stored: vec4<f32>, softness: f32, mu: f32, impulse: vec3<f32>, damping: f32, ends: ptr<function, Ends>) -> vec3<f32> {
    var normal = stored;
    var bounce = bounce_of(row);
    if bounce.x > 0.0 {
        let speed = backlash(normal, impulse, law_rows[row].angular_mobility.slip + row_velocity(row, *ends));
        normal.w += speed;
        bounce.x -= speed;
    }
    return jacobian_update(jacobians[row], normal, softness, mu, bounce, impulse, damping, ends);
}

fn seating_at(place: u32) -> u32 {
    return pair_seats[place];
}

fn mobility_of(row: u32, ends: Ends, inverse_mass: f32) -> f32 {
    return dot(jacobians[row].inverse_effective_masses.xz, vec2(ends.a.inverse_mass, ends.b.inverse_mass));
}

// The pair and the first row for one thread of a dispatch over the pairs.
fn source_of(item: u32) -> vec2<u32> {
    if item < status.padded_pairs {
        return vec2(item, firsts[item]);
    }
    return vec2(0u, NO_ROW);
}
