//! What a contact carries from one step to the next.

use std::fmt::Debug;

use super::collider::ColliderId;
use super::form::Ball;
use super::record::{record, words};
use super::vector::V3;

/// A pair's history. `grain` is the smaller of the two, or of equals the one with the lower id; or
/// it is a marker, numbered as a [`ColliderId`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Contact<H> {
    pub grain: u32,
    pub partner: ColliderId,
    pub history: H,
}

impl<H> Contact<H> {
    pub fn map<M>(self, convert: impl FnOnce(H) -> M) -> Contact<M> {
        Contact { grain: self.grain, partner: self.partner, history: convert(self.history) }
    }

    pub fn renumbered(self, number: impl Fn(usize) -> u32) -> Self {
        let grain = ColliderId(self.grain).renumbered(&number).0;
        Self { grain, partner: self.partner.renumbered(number), ..self }
    }
}

record! {
    /// What a contact carries from step to step. Forces, unlike impulses, survive a change of step.
    pub struct History<R> {
        pub friction_force: V3<R>,
        /// The normal force or, under a slow warm start, its running mean.
        pub load: R,
        /// Overlap that the pair started with and has not yet been eased out of.
        pub allowance: R,
    }
}

record! {
    /// What one of a pair's constraints carries from step to step. The pair's own load is their sum.
    pub struct ManifoldPoint<R> {
        pub ball: Ball<R>,
        pub friction_force: V3<R>,
        pub load: R,
        pub approach: R,
    }
}

record! {
    /// What a contact carries for the laws beyond friction.
    pub struct RollingHistory<R> {
        pub torque: V3<R>,
        /// The speed of a blow in the last step that has yet to bounce. Among shapes, each touch has
        /// its own.
        pub approach: R,
    }
}

words!(Contact<History<f64>> { grain, partner, history });
words!(Contact<ManifoldPoint<f64>> { grain, partner, history });
words!(Contact<RollingHistory<f64>> { grain, partner, history });
