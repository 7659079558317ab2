// The size and the mass of an end, among shapes.

import package::base::ids::is_body;
import package::broadphase::pairs::Pair;
import package::host::constants::BOX;
import package::physics::collision::solid::{Ball, arm_to};
import package::rows::shapes::{ball_of, touches};
import package::rows::slots::{ContactPoint, row_normals};
import package::state::grains::form_numbers;
import package::state::shapes::{mover_at, movers};

fn inner_at(end: u32) -> f32 {
    return movers[mover_at(end)].solid.inner;
}

fn inverse_backing_at(end: u32) -> f32 {
    return movers[mover_at(end)].inverse_mass;
}

fn is_box_at(end: u32) -> bool {
    return movers[mover_at(end)].solid.kind == BOX;
}

fn form_at(grain: u32) -> u32 {
    return form_numbers[grain];
}

fn contact_point(pair: Pair, row: u32) -> ContactPoint {
    let own = movers[mover_at(pair.grain)].solid;
    var ball = ball_of(touches[row]);
    // The ball is the body's if that was searched; the inner sphere must then stand in.
    if is_body(pair.partner) && movers[mover_at(pair.partner)].solid.kind > own.kind {
        ball = Ball(vec3(0.0), own.inner, 0u);
    }
    return ContactPoint(own.position, arm_to(own, ball.at) - row_normals[row].xyz * ball.radius);
}
