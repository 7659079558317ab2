//! The part of a row that makes a contact rebound.

use super::row::Row;
use crate::model::V3;
use crate::physics::number::{Number, TINY};

/// What a row's bias has been lowered by so that it bounces, and the most impulse that may take.
#[derive(Clone, Copy)]
pub struct Bounce<N> {
    pub lift: N,
    pub most: N,
}

impl<N: Number> Bounce<N> {
    /// `aim` is the normal impulse that the row asks for, and `rate` its change with the bias.
    #[inline(always)]
    pub fn limit(self, aim: N, rate: N) -> N {
        rate.mul_add(self.lift, aim).max(aim.min(self.most))
    }

    /// Friction that turns an off-centre blow round would add energy to a bounce at Newton's speed.
    /// Returns the speed that must come off that. `slips` is the sum of the velocities before and now.
    #[inline(always)]
    pub fn backlash(self, row: &Row<N>, impulse: V3<N>, slips: V3<N>) -> N {
        let zero = self.lift.like(0.0);
        let pressure = impulse.dot(row.normal);
        let speed = impulse.across(row.normal).dot(slips) / pressure.max(zero.like(TINY));
        zero.if_below(self.lift, speed.min(-row.bias).max(zero), zero)
    }

    /// What the next step should start from: nothing, if the pair has bounced apart.
    #[inline(always)]
    pub fn lasting(self, impulse: V3<N>) -> V3<N> {
        let zero = self.lift.like(0.0);
        impulse * zero.if_below(self.lift, zero, zero.like(1.0))
    }
}
