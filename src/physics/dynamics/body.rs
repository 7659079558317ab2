//! The geometry and the motion of a free body.
//!
//! In a scene of plain spheres, the sweeps treat each contact on a body as a point mass. It moves
//! with the body there, and is no heavier than the body's effective mass. That changes how fast a
//! solve converges, but not what it converges to.

use super::motion::{moved, offset};
use super::rotation::{rotated, scaled, tumbled, unrotated};
use crate::model::{Body, BodyProperties, Model, Point, SurfaceShape, V3};
use crate::physics::collision::surface;
use crate::physics::contact::cone::TANGENTIAL_MOBILITY;

/// The signed distance from any surface of the model to a point, and the direction it grows in.
pub fn distance(model: &Model, bodies: &[Body], index: usize, point: Point) -> (f64, V3<f64>) {
    let surface = &model.surfaces[index];
    let Some(body) = model.body_of(index).map(|body| &bodies[body]) else {
        return surface::distance(&surface.shape, offset(point, surface.anchor));
    };
    let local = unrotated(body.orientation, offset(point, body.position));
    let (distance, normal) = surface::distance(&surface.shape, local);
    (distance, rotated(body.orientation, normal))
}

/// The vector from a body's centre to one of its colliders, and that collider's radius.
pub fn body_collider(rigid: &BodyProperties, body: &Body, corner: usize) -> (V3<f64>, f64) {
    let SurfaceShape::Block { max, .. } = rigid.shape else {
        return (V3::default(), rigid.inner_radius);
    };
    let end = |axis: usize| if corner >> axis & 1 == 1 { 1.0 } else { -1.0 };
    (rotated(body.orientation, V3::new(max.x * end(0), max.y * end(1), max.z * end(2))), 0.0)
}

/// The point at the offset `arm`. Unlike with `moved`, the offset may be of any length.
pub fn beside(point: Point, arm: V3<f64>) -> Point {
    let quanta = arm.map(|x| (x * crate::model::QUANTA_PER_UNIT).round() as i64).to_array();
    std::array::from_fn(|axis| point[axis] + quanta[axis])
}

/// The change of angular velocity that an angular impulse makes.
pub fn spun_by(rigid: &BodyProperties, body: &Body, angular_impulse: V3<f64>) -> V3<f64> {
    scaled(body.orientation, rigid.inverse_inertia, angular_impulse)
}

/// The inverse mass of a sphere that is at least as mobile as the body is at `arm`.
pub fn inverse_effective_mass_at(
    rigid: &BodyProperties,
    body: &Body,
    arm: V3<f64>,
    normal: V3<f64>,
) -> f64 {
    let angular_part = |direction: V3<f64>| {
        let angular_impulse = arm.cross(direction);
        angular_impulse.dot(spun_by(rigid, body, angular_impulse))
    };
    let tangent = surface::perpendicular(normal);
    let across = angular_part(tangent) + angular_part(normal.cross(tangent));
    rigid.inverse_mass + angular_part(normal) + across / TANGENTIAL_MOBILITY
}

/// An upper bound on the speed of the body's surface.
pub fn top_speed(rigid: &BodyProperties, velocity: V3<f64>, angular_velocity: V3<f64>) -> f64 {
    velocity.length() + angular_velocity.length() * rigid.swing
}

pub fn kinetic_energy(rigid: &BodyProperties, body: &Body) -> f64 {
    let moving = body.velocity.dot(body.velocity) / rigid.inverse_mass;
    0.5 * (moving + body.angular_velocity.dot(angular_momentum(rigid, body)))
}

fn angular_momentum(rigid: &BodyProperties, body: &Body) -> V3<f64> {
    scaled(body.orientation, rigid.inverse_inertia.map(f64::recip), body.angular_velocity)
}

/// The body after a step of free flight.
pub fn advanced(rigid: &BodyProperties, body: &Body, seconds: f64) -> Body {
    let inverse = rigid.inverse_inertia;
    let rate = unrotated(body.orientation, body.angular_velocity);
    let (orientation, rate) =
        tumbled(body.orientation, inverse, rate.times(inverse.map(f64::recip)), seconds);
    let angular_velocity = rotated(orientation, rate);
    let position = moved(body.position, body.velocity * seconds);
    Body { position, orientation, velocity: body.velocity, angular_velocity }
}
