//! A grain with many neighbours lends each contact a copy of itself, with a share of its mass.

use super::lanes::Record;
use super::records::Fields;
use crate::physics::Real;
use crate::physics::contact::Motion;

/// Adds the momentum that the copies gained to the hub, which comes first, and renews them.
pub fn merge<R: Real>(slots: &mut [Record<R>]) {
    let Some((own, copies)) = slots.split_first_mut() else { return };
    let old = Motion::from_fields(own.0);
    let (mut hub, mut shares) = (old, R::ZERO);
    for copy in copies.iter().map(|copy| Motion::from_fields(copy.0)) {
        if copy.share > R::ZERO {
            let weight = old.inverse_mass / copy.inverse_mass;
            hub.velocity = hub.velocity.plus(copy.velocity - old.velocity, weight);
            hub.spin = hub.spin.plus(copy.spin - old.spin, weight);
            shares = shares + copy.share;
        }
    }
    *own = hub.record();
    for copy in copies {
        let share = Motion::from_fields(copy.0).share;
        if share > R::ZERO {
            *copy =
                Motion { inverse_mass: hub.inverse_mass * shares / share, share, ..hub }.record();
        }
    }
}
