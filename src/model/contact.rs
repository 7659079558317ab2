//! The history that a contact carries from one step to the next.

use serde::{Deserialize, Serialize};
use std::fmt::Debug;

use super::collider::ColliderId;
use super::form::Ball;
use super::record::{record, words};
use super::vector::V3;

/// A pair and its history. `grain` is the smaller grain or, of two equal ones, that with the lower
/// id. It may instead hold the [`ColliderId`] of a body collider.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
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
    /// A contact's warm start and inherited overlap. Forces, unlike impulses, survive a change of
    /// step.
    pub struct History<R> {
        pub friction_force: V3<R>,
        /// The normal force or, under a slow warm start, its running mean.
        pub load: R,
        /// Inherited overlap: what the pair started with and has not yet been eased out of.
        pub allowance: R,
    }
}

record! {
    /// The history of one point of a contact manifold. The pair's load is the sum over its points.
    pub struct ManifoldPoint<R> {
        pub ball: Ball<R>,
        pub friction_force: V3<R>,
        pub load: R,
        /// The approach speed of an impact in the last step that has yet to rebound.
        pub approach: R,
    }
}

record! {
    /// A contact's history for rolling resistance, spinning resistance and restitution.
    pub struct RollingHistory<R> {
        pub torque: V3<R>,
        /// The approach speed of an impact in the last step that has yet to rebound. In a scene
        /// with shapes, each manifold point has its own.
        pub approach: R,
    }
}

words!(Contact<History<f64>> { grain, partner, history });
words!(Contact<ManifoldPoint<f64>> { grain, partner, history });
words!(Contact<RollingHistory<f64>> { grain, partner, history });
