//! A contact's row in the solve, its warm start, and the history that it leaves.

use super::cone::TANGENTIAL_MOBILITY;
use super::step::Step;
use crate::model::{History, Model, Scaling, V3};
use crate::physics::number::{Number, Real, TINY};

/// The overlap, in diameters, that no step may leave or add. Twice this still keeps a grain's
/// centre from crossing a thin wall.
pub const TUNNELLING: f64 = 0.24;

/// What a sweep needs to know of a contact.
#[derive(Clone, Copy)]
pub struct Row<N> {
    pub normal: V3<N>,
    /// The contact may close at up to this speed; if it is negative, it must open.
    pub bias: N,
    /// The row's compliance: what each unit of normal impulse adds to the bias. It is zero for a
    /// rigid row.
    pub softness: N,
    pub friction: N,
}

/// How far a step drives a grain into a wall, in diameters, or zero if that is within `TUNNELLING`.
/// The gap alone cannot tell, since it opens again past the middle of a thin wall.
pub fn tunnelling(opening: f64, bias: f64, radius: f64, seconds: f64) -> f64 {
    let depth = -(opening + bias.max(0.0)) * seconds / (2.0 * radius);
    if depth > TUNNELLING { depth } else { 0.0 }
}

/// The warm start: the impulse that a solve starts from.
#[inline(always)]
pub fn first_guess<N: Number>(history: &History<N>, normal: V3<N>, step: &Step<N>) -> V3<N> {
    history.friction_force.across(normal).plus(normal, history.load)
        * (step.seconds * step.warm_start_factor)
}

/// A contact's share of a split grain's mass, from the sum of its two inverse masses. Heavy
/// partners need more than light ones, and the square root keeps the light ones from getting too
/// little.
#[inline(always)]
pub fn mass_share<N: Number>(inverse_mass: N) -> N {
    inverse_mass.like(1.0) / inverse_mass.sqrt()
}

/// The step sizes of a row's update.
#[derive(Clone, Copy)]
pub struct Rates<N> {
    /// The normal and tangential impulses per unit of velocity, in effective masses.
    pub normal: N,
    pub tangential: N,
    /// `normal` divided by `tangential`.
    pub lean: N,
    /// The fraction of the projected change that is taken.
    pub blend: N,
}

impl Rates<f64> {
    /// `damping` is the fraction of ω that the safeguard has left. In a scene with shapes, the
    /// Jacobians hold the scaling.
    pub fn of(Model { solver, shapes, .. }: &Model, damping: f64) -> Self {
        let (normal, lean) = match if shapes.is_some() { Scaling::Exact } else { solver.scaling } {
            Scaling::Exact => (1.0, TANGENTIAL_MOBILITY),
            Scaling::Trace => (3.0 / (1.0 + 2.0 * TANGENTIAL_MOBILITY), 1.0),
        };
        let normal = normal * solver.omega * damping;
        Self { normal, tangential: normal / lean, lean, blend: solver.lambda }
    }
}

/// The history that a solved impulse leaves. The forces are cleared if the contact has opened.
#[inline(always)]
pub fn remember<N: Number>(
    history: &History<N>,
    impulse: V3<N>,
    normal: V3<N>,
    step: &Step<N>,
) -> History<N> {
    let zero = history.load.like(0.0);
    let force = impulse * (zero.like(1.0) / step.seconds);
    let pressure = force.dot(normal);
    // In this form a full warm start keeps a tiny normal force, which a difference would round
    // away.
    let rate = step.warm_rate * step.weight;
    let mean = rate.mul_add(pressure, (zero.like(1.0) - rate) * history.load);
    let friction = history
        .friction_force
        .plus(force.plus(normal, -pressure) - history.friction_force, step.weight);
    let closed = pressure.if_below(zero.like(TINY), zero, zero.like(1.0));
    History { friction_force: friction * closed, load: mean * closed, allowance: history.allowance }
}

impl<R: Real> History<R> {
    /// Whether there is anything to carry over.
    #[inline(always)]
    pub fn matters(&self) -> bool {
        self.load + self.allowance > R::ZERO
    }
}
