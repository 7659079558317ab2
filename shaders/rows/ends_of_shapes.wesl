// The size, mass and contact arm of one end of a pair, in a scene with shapes.

import package::base::ids::is_body;
import package::base::params::params;
import package::broadphase::pairs::Pair;
import package::host::constants::BOX;
import package::physics::collision::solid::{Ball, arm_to, is_carried_mesh};
import package::rows::shapes::{ball_of, manifold_points};
import package::rows::slots::{ContactArm, row_normals};
import package::state::grains::form_numbers;
import package::state::shapes::{collider_at, colliders};

fn inner_at(end: u32) -> f32 {
    return colliders[collider_at(end)].solid.inner;
}

// The inverse mass that the contact laws use. For a body it allows for the mass joined to it.
fn inverse_backing_at(end: u32) -> f32 {
    return colliders[collider_at(end)].inverse_mass;
}

fn is_box_at(end: u32) -> bool {
    return colliders[collider_at(end)].solid.kind == BOX;
}

fn form_at(grain: u32) -> u32 {
    return form_numbers[grain];
}

fn contact_arm(pair: Pair, row: u32) -> ContactArm {
    let own = colliders[collider_at(pair.grain)].solid;
    var ball = ball_of(manifold_points[row]);
    // If the query searched the body, the stored ball is the body's. The first end's inner sphere
    // then stands in for it.
    if is_body(pair.partner) && colliders[collider_at(pair.partner)].solid.kind > own.kind && !is_carried_mesh(colliders[collider_at(pair.partner)].solid) {
        ball = Ball(vec3(0.0), own.inner, 0u);
    }
    return ContactArm(own.position, arm_to(own, ball.at) - row_normals[row].xyz * ball.radius);
}

// The velocity of an end at `arm` from its centre, before the step.
fn start_velocity(end: u32, arm: vec3<f32>) -> vec3<f32> {
    let at = collider_at(end);
    return colliders[at].velocity + cross(colliders[at].turn, arm + colliders[at].lead) / params.seconds - params.gravity * params.seconds;
}
