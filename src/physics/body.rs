//! The geometry and the motion of a free body.
//!
//! The sweeps know only spheres. To them, each contact on a body is a point mass that moves with
//! the body there and yields at least as much as it does. That changes how fast a solve converges,
//! and not what it converges to.

use super::cone::TANGENTIAL_YIELD;
use super::motion::{moved, offset, turned};
use super::surface;
use crate::model::{Body, Model, Point, Rigid, SurfaceShape, V3};

fn rotated([w, x, y, z]: [f64; 4], vector: V3<f64>) -> V3<f64> {
    let axis = V3::new(x, y, z);
    vector.plus(axis.cross(axis.cross(vector).plus(vector, w)), 2.0)
}

fn unrotated([w, x, y, z]: [f64; 4], vector: V3<f64>) -> V3<f64> {
    rotated([w, -x, -y, -z], vector)
}

/// `vector` scaled along each of the body's axes.
fn scaled(orientation: [f64; 4], by: V3<f64>, vector: V3<f64>) -> V3<f64> {
    let local = unrotated(orientation, vector);
    rotated(orientation, V3::new(local.x * by.x, local.y * by.y, local.z * by.z))
}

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

/// The way from a body's centre to one of its markers, and the marker's radius.
pub fn marker(rigid: &Rigid, body: &Body, corner: usize) -> (V3<f64>, f64) {
    let SurfaceShape::Block { max, .. } = rigid.shape else {
        return (V3::default(), rigid.inner_radius);
    };
    let end = |axis: usize| if corner >> axis & 1 == 1 { 1.0 } else { -1.0 };
    (rotated(body.orientation, V3::new(max.x * end(0), max.y * end(1), max.z * end(2))), 0.0)
}

/// A point at any distance from another.
pub fn beside(point: Point, arm: V3<f64>) -> Point {
    let quanta = arm.map(|x| (x * crate::model::QUANTA_PER_UNIT).round() as i64).to_array();
    std::array::from_fn(|axis| point[axis] + quanta[axis])
}

/// The change of angular velocity that an angular impulse makes.
pub fn spun_by(rigid: &Rigid, body: &Body, twist: V3<f64>) -> V3<f64> {
    scaled(body.orientation, rigid.inverse_inertia, twist)
}

/// The inverse mass of a sphere that yields at least as much as the body does at `arm`.
pub fn yield_at(rigid: &Rigid, body: &Body, arm: V3<f64>, normal: V3<f64>) -> f64 {
    let turning = |direction: V3<f64>| {
        let twist = arm.cross(direction);
        twist.dot(spun_by(rigid, body, twist))
    };
    let tangent = surface::perpendicular(normal);
    let across = turning(tangent) + turning(normal.cross(tangent));
    rigid.inverse_mass + turning(normal) + across / TANGENTIAL_YIELD
}

/// How far from the centre a turn can move the surface: not at all, for a ball.
pub fn swing(rigid: &Rigid) -> f64 {
    if matches!(rigid.shape, SurfaceShape::Ball { .. }) { 0.0 } else { rigid.outer_radius }
}

/// No point of the body moves faster than this.
pub fn top_speed(rigid: &Rigid, velocity: V3<f64>, angular_velocity: V3<f64>) -> f64 {
    velocity.length() + angular_velocity.length() * swing(rigid)
}

pub fn kinetic_energy(rigid: &Rigid, body: &Body) -> f64 {
    let moving = body.velocity.dot(body.velocity) / rigid.inverse_mass;
    0.5 * (moving + body.angular_velocity.dot(angular_momentum(rigid, body)))
}

fn angular_momentum(rigid: &Rigid, body: &Body) -> V3<f64> {
    scaled(body.orientation, rigid.inverse_inertia.map(f64::recip), body.angular_velocity)
}

/// A step of free flight. The turn is split into one about the angular momentum and turns about
/// the body's axes, each exact, so that the momentum is kept and the energy does not drift.
pub fn advanced(rigid: &Rigid, body: &Body, seconds: f64) -> Body {
    let (momentum, inverse) = (angular_momentum(rigid, body), rigid.inverse_inertia);
    let middle = inverse.z.clamp(inverse.x.min(inverse.y), inverse.x.max(inverse.y));
    let mut orientation = turned(body.orientation, momentum * (middle * seconds));
    for (axis, part) in [(0, 0.5), (1, 0.5), (2, 1.0), (1, 0.5), (0, 0.5)] {
        let mut rates = [0.0; 3];
        rates[axis] = (inverse.to_array()[axis] - middle) * part * seconds;
        orientation = turned(orientation, scaled(orientation, rates.into(), momentum));
    }
    let position = moved(body.position, body.velocity * seconds);
    let angular_velocity = scaled(orientation, inverse, momentum);
    Body { position, orientation, velocity: body.velocity, angular_velocity }
}
