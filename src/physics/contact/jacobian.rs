//! The Jacobian of a row between shapes, and the row's update in a sweep.
//!
//! The sweeps hold a solid's spin in its principal axes, each component times its radius of
//! gyration. One inverse mass then serves all six components, so mass splitting and momentum work
//! as they do for spheres.

use super::bounce::Bounce;
use super::cone::project;
use super::row::{Rates, Row};
use crate::model::{FrictionLaw, Scaling, Solver, V3};
use crate::physics::collision::surface::perpendicular;
use crate::physics::dynamics::motion::Motion;
use crate::physics::dynamics::rotation::{axes, rotated};
use crate::physics::number::Number;

/// A row's bounce, and its velocity without any impulse.
type Impact<N> = (Bounce<N>, V3<N>);

/// A solid's principal axes and inverse radii of gyration, which convert the sweeps' spin into an
/// angular velocity.
#[derive(Clone, Copy, Default)]
pub struct InertiaFrame<N> {
    pub frame: [N; 4],
    /// The inverse radii of gyration. It is zero about an axis that is locked.
    pub inverse: V3<N>,
}

impl<N: Number> InertiaFrame<N> {
    #[inline(always)]
    pub fn angular_velocity(&self, spin: V3<N>) -> V3<N> {
        rotated(self.frame, spin.times(self.inverse))
    }
}

#[derive(Clone, Copy)]
pub struct Jacobian<N> {
    pub tangent: V3<N>,
    /// For each end, the spin that an impulse along the normal and along each tangent gives.
    pub angular_parts: [[V3<N>; 3]; 2],
    /// For each end, the normal and the tangential inverse effective mass, in units of its inverse
    /// mass.
    pub inverse_effective_masses: [[N; 2]; 2],
}

impl<N: Number> Jacobian<N> {
    #[inline(always)]
    pub fn new(
        solver: &Solver,
        row: &Row<N>,
        arms: [V3<N>; 2],
        ends: [InertiaFrame<N>; 2],
    ) -> Self {
        let normal = row.normal;
        let tangent = perpendicular(row.normal);
        let frame = [normal, tangent, normal.cross(tangent)];
        let first = angular_parts(&frame, arms[0], &ends[0]);
        let second = angular_parts(&frame, arms[1] * row.bias.like(-1.0), &ends[1]);
        let inverse_effective_masses = [
            inverse_effective_masses(solver, row, &first),
            inverse_effective_masses(solver, row, &second),
        ];
        Self { tangent, angular_parts: [first, second], inverse_effective_masses }
    }

    #[inline(always)]
    fn frame(&self, normal: V3<N>) -> [V3<N>; 3] {
        [normal, self.tangent, normal.cross(self.tangent)]
    }

    #[inline(always)]
    fn speeds(&self, frame: &[V3<N>; 3], [a, b]: &[Motion<N>; 2]) -> V3<N> {
        (a.velocity - b.velocity).along(frame)
            + a.spin.along(&self.angular_parts[0])
            + b.spin.along(&self.angular_parts[1])
    }

    /// The velocity of the first end's contact point relative to the second's.
    #[inline(always)]
    pub fn velocity(&self, normal: V3<N>, ends: &[Motion<N>; 2]) -> V3<N> {
        let frame = self.frame(normal);
        self.speeds(&frame, ends).out_of(&frame)
    }

    /// The normal speed per unit of normal impulse: the row's inverse effective mass.
    #[inline(always)]
    pub fn mobility(&self, [a, b]: &[Motion<N>; 2]) -> N {
        a.inverse_mass.mul_add(
            self.inverse_effective_masses[0][0],
            b.inverse_mass * self.inverse_effective_masses[1][0],
        )
    }

    #[inline(always)]
    pub fn apply_impulse(
        &self,
        normal: V3<N>,
        impulse: V3<N>,
        freedom: V3<N>,
        ends: &mut [Motion<N>; 2],
    ) {
        self.push(impulse.along(&self.frame(normal)), impulse.times(freedom), ends);
    }

    #[inline(always)]
    fn push(&self, parts: V3<N>, impulse: V3<N>, [a, b]: &mut [Motion<N>; 2]) {
        a.velocity = a.velocity.plus(impulse, a.inverse_mass);
        b.velocity = b.velocity.plus(impulse, -b.inverse_mass);
        a.spin = a.spin.plus(parts.out_of(&self.angular_parts[0]), a.inverse_mass);
        b.spin = b.spin.plus(parts.out_of(&self.angular_parts[1]), b.inverse_mass);
    }

    /// Updates one row's impulse with all others fixed, and applies the change to its ends. Under
    /// Coulomb's law the normal part is solved exactly, and friction then sees its effect. A bounce
    /// comes with the row's velocity before the impact.
    #[inline(always)]
    pub fn update(
        &self,
        law: FrictionLaw,
        (row, impulse, bounce): (&Row<N>, V3<N>, Option<Impact<N>>),
        (rates, freedom): (&Rates<N>, V3<N>),
        ends: &mut [Motion<N>; 2],
    ) -> V3<N> {
        let frame = self.frame(row.normal);
        let zero = row.bias.like(0.0);
        let weights = [ends[0].inverse_mass, ends[1].inverse_mass];
        let [first, second] = &self.angular_parts;
        let along = self.mobility(ends) + row.softness;
        let across = weights[0].mul_add(
            self.inverse_effective_masses[0][1],
            weights[1] * self.inverse_effective_masses[1][1],
        );
        let old = impulse.along(&frame);
        let mut speeds = self.speeds(&frame, ends);
        let opening = row.softness.mul_add(old.x, speeds.x + row.bias);
        let mut aim = opening.mul_add(-rates.normal / along, old.x);
        if let Some((bounce, slip)) = bounce {
            let rate = -rates.normal / along;
            let backlash = bounce.backlash(row, impulse, slip + speeds.out_of(&frame));
            aim = Bounce { lift: bounce.lift - backlash, ..bounce }
                .limit(rate.mul_add(backlash, aim), rate);
        }
        if law == FrictionLaw::Coulomb {
            let coupling =
                (first[0].along(first) * weights[0]).plus(second[0].along(second), weights[1]);
            speeds = speeds.plus(coupling, aim.max(zero) - old.x);
        }
        let sticking = old.plus(speeds, -rates.normal / across);
        let (pressure, friction) =
            project(law, aim, V3 { x: zero, ..sticking }, row.friction, across / along);
        let change = (V3 { x: pressure, ..friction } - old) * rates.blend;
        self.push(change, change.out_of(&frame).times(freedom), ends);
        (old + change).out_of(&frame)
    }
}

#[inline(always)]
fn angular_parts<N: Number>(frame: &[V3<N>; 3], arm: V3<N>, end: &InertiaFrame<N>) -> [V3<N>; 3] {
    let [x, y, z] = axes(end.frame);
    let swept =
        [x.cross(arm) * end.inverse.x, y.cross(arm) * end.inverse.y, z.cross(arm) * end.inverse.z];
    [frame[0].along(&swept), frame[1].along(&swept), frame[2].along(&swept)]
}

#[inline(always)]
fn inverse_effective_masses<N: Number>(
    solver: &Solver,
    row: &Row<N>,
    [normal, u, v]: &[V3<N>; 3],
) -> [N; 2] {
    let one = row.bias.like(1.0);
    let half = row.bias.like(0.5);
    let along = normal.dot(*normal);
    let uu = u.dot(*u);
    let vv = v.dot(*v);
    let uv = u.dot(*v);
    if solver.scaling == Scaling::Trace {
        return [(along + uu + vv).mul_add(one.like(1.0 / 3.0), one); 2];
    }
    // Both tangents share the step size of the more mobile one, so that friction opposes sliding.
    let lopsided = half * (uu - vv);
    let across = half.mul_add(uu + vv, lopsided.mul_add(lopsided, uv * uv).sqrt()) + one;
    let along = along + one;
    if solver.law == FrictionLaw::Coulomb {
        return [along, across];
    }
    // The relaxed law moves all three components at once, so its steps allow for their coupling.
    let (nu, nv) = (normal.dot(*u), normal.dot(*v));
    let room = one + (nu.mul_add(nu, nv * nv) / (along * across)).sqrt();
    let room = one.like(0.0).if_below(row.friction, room, one);
    [along * room, across * room]
}
