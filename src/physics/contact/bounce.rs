//! Restitution: the part of a row that makes a contact rebound.

use super::row::Row;
use crate::model::V3;
use crate::physics::number::{Number, TINY};

/// `lift` is how much a row's bias has been lowered to make it rebound, and `most` caps the impulse
/// of that rebound.
#[derive(Clone, Copy)]
pub struct Bounce<N> {
    pub lift: N,
    pub most: N,
}

impl<N: Number> Bounce<N> {
    /// Caps the normal impulse `aim` that the row asks for. `rate` is the derivative of `aim` with
    /// respect to the bias.
    #[inline(always)]
    pub fn limit(self, aim: N, rate: N) -> N {
        rate.mul_add(self.lift, aim).max(aim.min(self.most))
    }

    /// Friction that reverses the slip of an off-centre impact would add energy to a rebound at
    /// Newton's speed. Returns the speed to subtract from the rebound. `slips` is the sum of the
    /// relative velocities before the impact and now.
    #[inline(always)]
    pub fn backlash(self, row: &Row<N>, impulse: V3<N>, slips: V3<N>) -> N {
        let zero = self.lift.like(0.0);
        let pressure = impulse.dot(row.normal);
        let speed = impulse.across(row.normal).dot(slips) / pressure.max(zero.like(TINY));
        zero.if_below(self.lift, speed.min(-row.bias).max(zero), zero)
    }

    /// The impulse to warm start the next step with. It is zero if the pair has rebounded.
    #[inline(always)]
    pub fn lasting(self, impulse: V3<N>) -> V3<N> {
        let zero = self.lift.like(0.0);
        impulse * zero.if_below(self.lift, zero, zero.like(1.0))
    }
}
