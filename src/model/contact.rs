//! What a contact carries from one step to the next.

use super::collider::Partner;
use super::form::Ball;
use super::vector::V3;

/// A pair's history. `grain` is the smaller of the two, or of equals the one with the lower id; or
/// it is a marker, numbered as a [`Partner`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Contact<H> {
    pub grain: u32,
    pub partner: Partner,
    pub history: H,
}

/// What one of a pair's constraints carries from step to step. The pair's own load is their sum.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Touch<R> {
    pub ball: Ball<R>,
    pub friction_force: V3<R>,
    pub load: R,
    pub approach: R,
}

/// What a contact carries for the laws beyond friction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hold<N> {
    pub torque: V3<N>,
    /// The speed of a blow in the last step that has yet to bounce. Among shapes, each touch has
    /// its own.
    pub approach: N,
}

/// What a contact carries from step to step. Forces, unlike impulses, survive a change of step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct History<N> {
    pub friction_force: V3<N>,
    /// The normal force or, under a slow warm start, its running mean.
    pub load: N,
    /// Overlap that the pair started with and has not yet been eased out of.
    pub allowance: N,
}

impl<H> Contact<H> {
    pub fn map<M>(self, convert: impl FnOnce(H) -> M) -> Contact<M> {
        Contact { grain: self.grain, partner: self.partner, history: convert(self.history) }
    }

    pub fn renumbered(self, number: impl Fn(usize) -> u32) -> Self {
        let grain = Partner(self.grain).renumbered(&number).0;
        Self { grain, partner: self.partner.renumbered(number), ..self }
    }
}

impl<R: Copy> History<R> {
    pub fn map<M>(self, convert: impl Fn(R) -> M + Copy) -> History<M> {
        History {
            friction_force: self.friction_force.map(convert),
            load: convert(self.load),
            allowance: convert(self.allowance),
        }
    }
}

impl<R: Copy> Touch<R> {
    pub fn map<M>(self, convert: impl Fn(R) -> M + Copy) -> Touch<M> {
        let Ball { at, radius, feature } = self.ball;
        Touch {
            ball: Ball { at: at.map(convert), radius: convert(radius), feature },
            friction_force: self.friction_force.map(convert),
            load: convert(self.load),
            approach: convert(self.approach),
        }
    }
}

impl<R: Copy> Hold<R> {
    pub fn map<M>(self, convert: impl Fn(R) -> M + Copy) -> Hold<M> {
        Hold { torque: self.torque.map(convert), approach: convert(self.approach) }
    }
}
