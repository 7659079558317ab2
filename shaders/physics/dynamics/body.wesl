// The geometry and the motion of a free body.

import package::base::params::params;
import package::base::point::{Point, moved, quanta};
import package::host::constants::{BALL, TANGENTIAL_MOBILITY};
import package::physics::collision::surface::{Surface, perpendicular};
import package::physics::dynamics::rotation::{Tumble, rotated, scaled, tumbled, unrotated};

struct Body {
    low: vec3<u32>,
    // How much further the body's points may travel before they could hit an unlisted grain.
    room: f32,
    high: vec3<i32>,
    inverse_mass: f32,
    orientation: vec4<f32>,
    velocity: vec3<f32>,
    inner_radius: f32,
    angular_velocity: vec3<f32>,
    // The furthest that one radian of rotation can move the surface. It is zero for a ball.
    swing: f32,
    inverse_inertia: vec3<f32>,
    form: u32,
    outer_radius: f32,
    parts: u32,
    ignores_grains: u32,
    // The inverse mass that the body's contact laws use.
    inverse_mechanism_mass: f32,
}

fn position_of(body: Body) -> Point {
    return Point(body.low, body.high);
}

// The vector from a body's centre to one of its colliders, and that collider's radius.
fn body_collider(body: Body, shape: Surface, corner: u32) -> vec4<f32> {
    if shape.kind == BALL {
        return vec4(vec3(0.0), body.inner_radius);
    }
    let ends = select(vec3(-1.0), vec3(1.0), (vec3(corner) & vec3(1u, 2u, 4u)) != vec3(0u));
    return vec4(rotated(body.orientation, shape.segment.xyz * ends), 0.0);
}

fn spun_by(body: Body, angular_impulse: vec3<f32>) -> vec3<f32> {
    return scaled(body.orientation, body.inverse_inertia, angular_impulse);
}

fn angular_part(body: Body, angular_impulse: vec3<f32>) -> f32 {
    return dot(angular_impulse, spun_by(body, angular_impulse));
}

// The inverse mass of a sphere that is at least as mobile as the body is at `arm`.
fn inverse_effective_mass_at(body: Body, arm: vec3<f32>, normal: vec3<f32>) -> f32 {
    let tangent = perpendicular(normal);
    let sideways = angular_part(body, cross(arm, tangent)) + angular_part(body, cross(arm, cross(normal, tangent)));
    return body.inverse_mass + angular_part(body, cross(arm, normal)) + sideways / TANGENTIAL_MOBILITY;
}

// An upper bound on the speed of the body's surface.
fn top_speed(body: Body, velocity: vec3<f32>, angular_velocity: vec3<f32>) -> f32 {
    return length(velocity) + length(angular_velocity) * body.swing;
}

// The body after a step of free flight.
fn advanced(start: Body, velocity: vec3<f32>, angular_velocity: vec3<f32>) -> Body {
    let momentum = unrotated(start.orientation, angular_velocity) / start.inverse_inertia;
    let tumble = tumbled(start.orientation, start.inverse_inertia, momentum);
    return posed(start, moved(position_of(start), quanta(velocity * params.seconds)), velocity, tumble);
}

fn posed(start: Body, position: Point, velocity: vec3<f32>, tumble: Tumble) -> Body {
    var body = start;
    body.low = position.low;
    body.high = position.high;
    body.orientation = tumble.orientation;
    body.velocity = velocity;
    body.angular_velocity = tumble.angular_velocity;
    return body;
}
