//! What one contact wears off a wall in a step.

use super::cone::TANGENTIAL_MOBILITY;
use crate::model::V3;
use crate::physics::TINY;

/// The normal force times the distance slid, and the energy that a blow lost along the normal.
/// `velocity` is the relative velocity after the step, and `opening` its normal part before.
#[inline]
pub fn wear(
    [impulse, normal, velocity]: [V3<f64>; 3],
    opening: f64,
    [friction, inverse_mass]: [f64; 2],
    bounce_speed: f64,
) -> [f64; 2] {
    let pressure = impulse.dot(normal).max(0.0);
    let sliding = pressure * velocity.across(normal).length();
    let after = velocity.dot(normal);
    if opening.abs().max(after.abs()) < bounce_speed {
        return [sliding, 0.0];
    }
    // A blow may end within its step, and it also slides while friction slows it.
    let shear = impulse.across(normal);
    let slowing = 0.5 * TANGENTIAL_MOBILITY * inverse_mass * shear.dot(shear) / friction.max(TINY);
    [sliding + slowing, -0.5 * pressure * (opening + after)]
}
