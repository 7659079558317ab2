//! A grain with many neighbours lends each contact a copy of itself, with a share of its mass.

use super::lanes::Record;
use super::records::Fields;
use crate::physics::Real;
use crate::physics::dynamics::motion::Motion;

/// Adds the momentum that the copies gained to the hub, which comes first, and renews them.
pub fn merge<R: Real>(slots: &mut [Record<R>]) {
    let Some((own, copies)) = slots.split_first_mut() else { return };
    let (hub, shares) = gather(own, copies.iter());
    *own = hub.record();
    copies.iter_mut().for_each(|copy| renew(&hub, shares, copy));
}

/// The hub with what its copies gained, and the sum of their shares.
#[inline(always)]
pub fn gather<'a, R: Real>(
    own: &Record<R>,
    copies: impl Iterator<Item = &'a Record<R>>,
) -> (Motion<R>, R) {
    let old = Motion::from_fields(own.0);
    let (mut hub, mut shares) = (old, R::ZERO);
    for copy in copies.map(|copy| Motion::from_fields(copy.0)) {
        if copy.share > R::ZERO {
            let weight = old.inverse_mass / copy.inverse_mass;
            hub.velocity = hub.velocity.plus(copy.velocity - old.velocity, weight);
            hub.spin = hub.spin.plus(copy.spin - old.spin, weight);
            shares = shares + copy.share;
        }
    }
    (hub, shares)
}

#[inline(always)]
pub fn renew<R: Real>(hub: &Motion<R>, shares: R, copy: &mut Record<R>) {
    let share = Motion::from_fields(copy.0).share;
    if share > R::ZERO {
        *copy = Motion { inverse_mass: hub.inverse_mass * shares / share, share, ..*hub }.record();
    }
}
