//! The memory layouts of pairs, rows and motions, and their conversion to and from vector lanes.

use crate::backend::cpu::lanes::{BLOCK, Lanes, Record};
use crate::model::{History, Point, RollingHistory, V3};
use crate::physics::contact::jacobian::InertiaFrame;
use crate::physics::contact::laws::LawParameters;
use crate::physics::contact::spring::{Hertz, PairProperties};
use crate::physics::contact::{PredictedSphere, Rates, Row, Step};
use crate::physics::dynamics::motion::Motion;
use crate::physics::solver::monitor::Iterate;
use crate::physics::{Number, Real};

/// What a listed pair keeps through an epoch.
#[derive(Clone, Copy)]
pub struct PairRecord<N> {
    pub history: History<N>,
    pub friction: N,
    /// The sum of the pair's inverse masses, negated if the second end is a wall or a body.
    pub signed_inverse_mass: N,
    /// The width that is the unit of the pair's overlap.
    pub width: N,
}

impl<N: Number> PairRecord<N> {
    #[inline(always)]
    pub fn properties(&self, hertz: Option<Hertz<N>>) -> PairProperties<N> {
        let signed = self.signed_inverse_mass;
        let zero = self.width.like(0.0);
        PairProperties {
            inverse_mass: signed.max(-signed),
            width: self.width,
            on_surface: signed.if_below(zero, zero.like(1.0), zero),
            hertz,
        }
    }
}

/// The rows of up to [`BLOCK`] contacts of one colour. Spare lanes repeat the first pair, with a
/// gap so wide that they never push.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct RowBlock<R> {
    pub slots: [[u32; BLOCK]; 2],
    pub normal: [[R; BLOCK]; 3],
    pub bias: [R; BLOCK],
    pub softness: [R; BLOCK],
    pub friction: [R; BLOCK],
    /// The impulses from the last two sweeps. Each sweep overwrites the older.
    pub impulses: [[[R; BLOCK]; 3]; 2],
}

/// The iterates that the convergence monitor keeps for the rows of a [`RowBlock`].
#[derive(Clone, Copy, Default)]
pub struct Track<R> {
    /// The iterate being judged.
    pub trial: Iterates<R>,
    /// The last accepted iterate.
    pub kept: Iterates<R>,
    /// The last accepted iterate, extrapolated by the momentum.
    pub lead: Iterates<R>,
    /// The impulses of the best iterate so far.
    pub best: [[R; BLOCK]; 3],
}

#[derive(Clone, Copy, Default)]
pub struct Iterates<R> {
    pub impulse: [[R; BLOCK]; 3],
    velocity: [[R; BLOCK]; 3],
}

impl<R: Real> Iterates<R> {
    #[inline(always)]
    pub fn load<L: Lanes<Real = R>>(&self, lanes: L, at: usize) -> Iterate<L::Value> {
        Iterate {
            impulse: load_vector(lanes, &self.impulse, at),
            velocity: load_vector(lanes, &self.velocity, at),
        }
    }

    #[inline(always)]
    pub fn store<L: Lanes<Real = R>>(&mut self, lanes: L, iterate: Iterate<L::Value>, at: usize) {
        store_vector(lanes, iterate.impulse, &mut self.impulse, at);
        store_vector(lanes, iterate.velocity, &mut self.velocity, at);
    }
}

/// The pairs that a [`RowBlock`] was made from.
#[derive(Clone, Copy)]
pub struct RowSource {
    pub pairs: [u32; BLOCK],
    pub count: u32,
}

/// Converts between a struct and the eight fields of its [`Record`].
pub trait Fields<N>: Sized {
    fn from_fields(fields: [N; 8]) -> Self;
    fn fields(self) -> [N; 8];

    #[inline(always)]
    fn record(self) -> Record<N> {
        Record(self.fields())
    }
}

impl<N: Number> Fields<N> for Motion<N> {
    #[inline(always)]
    fn from_fields([x, y, z, inverse_mass, sx, sy, sz, share]: [N; 8]) -> Self {
        Self { velocity: V3::new(x, y, z), inverse_mass, spin: V3::new(sx, sy, sz), share }
    }
    #[inline(always)]
    fn fields(self) -> [N; 8] {
        let Self { velocity: v, inverse_mass, spin: s, share } = self;
        [v.x, v.y, v.z, inverse_mass, s.x, s.y, s.z, share]
    }
}

impl<N: Number> Fields<N> for PredictedSphere<N> {
    #[inline(always)]
    fn from_fields([x, y, z, radius, vx, vy, vz, speculative_margin]: [N; 8]) -> Self {
        Self { place: V3::new(x, y, z), radius, velocity: V3::new(vx, vy, vz), speculative_margin }
    }
    #[inline(always)]
    fn fields(self) -> [N; 8] {
        let Self { place: p, radius, velocity: v, speculative_margin } = self;
        [p.x, p.y, p.z, radius, v.x, v.y, v.z, speculative_margin]
    }
}

impl<N: Number> Fields<N> for InertiaFrame<N> {
    #[inline(always)]
    fn from_fields([w, x, y, z, a, b, c, _]: [N; 8]) -> Self {
        Self { frame: [w, x, y, z], inverse: V3::new(a, b, c) }
    }
    #[inline(always)]
    fn fields(self) -> [N; 8] {
        let Self { frame: [w, x, y, z], inverse } = self;
        [w, x, y, z, inverse.x, inverse.y, inverse.z, w]
    }
}

impl<N: Number> Fields<N> for PairRecord<N> {
    #[inline(always)]
    fn from_fields(
        [x, y, z, load, allowance, friction, signed_inverse_mass, width]: [N; 8],
    ) -> Self {
        let history = History { friction_force: V3::new(x, y, z), load, allowance };
        Self { history, friction, signed_inverse_mass, width }
    }
    #[inline(always)]
    fn fields(self) -> [N; 8] {
        let History { friction_force: f, load, allowance } = self.history;
        [f.x, f.y, f.z, load, allowance, self.friction, self.signed_inverse_mass, self.width]
    }
}

impl<N: Number> Fields<N> for LawParameters<N> {
    #[inline(always)]
    fn from_fields([x, y, z, approach, restitution, rolling, spinning, cohesion]: [N; 8]) -> Self {
        let rolling_history = RollingHistory { torque: V3::new(x, y, z), approach };
        Self { rolling_history, restitution, arms: [rolling, spinning], cohesion }
    }
    #[inline(always)]
    fn fields(self) -> [N; 8] {
        let Self {
            rolling_history: RollingHistory { torque: t, approach },
            restitution,
            arms,
            cohesion,
        } = self;
        [t.x, t.y, t.z, approach, restitution, arms[0], arms[1], cohesion]
    }
}

impl<R: Real> RowBlock<R> {
    #[inline(always)]
    pub fn ends(&self, at: usize) -> [&[u32]; 2] {
        [&self.slots[0][at..], &self.slots[1][at..]]
    }

    #[inline(always)]
    pub fn row<L: Lanes<Real = R>>(&self, lanes: L, at: usize) -> Row<L::Value> {
        Row {
            normal: load_vector(lanes, &self.normal, at),
            bias: lanes.load(&self.bias[at..]),
            softness: lanes.load(&self.softness[at..]),
            friction: lanes.load(&self.friction[at..]),
        }
    }
}

#[inline(always)]
pub fn load_vector<L: Lanes>(lanes: L, from: &[[L::Real; BLOCK]; 3], at: usize) -> V3<L::Value> {
    V3::new(lanes.load(&from[0][at..]), lanes.load(&from[1][at..]), lanes.load(&from[2][at..]))
}

#[inline(always)]
pub fn store_vector<L: Lanes>(
    lanes: L,
    v: V3<L::Value>,
    to: &mut [[L::Real; BLOCK]; 3],
    at: usize,
) {
    lanes.store(v.x, &mut to[0][at..]);
    lanes.store(v.y, &mut to[1][at..]);
    lanes.store(v.z, &mut to[2][at..]);
}

#[inline(always)]
pub fn splat_step<L: Lanes>(lanes: L, step: &Step<f64>) -> Step<L::Value> {
    Step {
        seconds: lanes.splat(step.seconds),
        warm_rate: lanes.splat(step.warm_rate),
        warm_start_factor: lanes.splat(step.warm_start_factor),
        easing: lanes.splat(step.easing),
        easing_stress: lanes.splat(step.easing_stress),
        overlap_limit: lanes.splat(step.overlap_limit),
        compliance: lanes.splat(step.compliance),
        relaxation: lanes.splat(step.relaxation),
        can_yield: lanes.splat(step.can_yield),
        yield_force: lanes.splat(step.yield_force),
        nipped: lanes.splat(step.nipped),
        leeway: lanes.splat(step.leeway),
        lookahead: lanes.splat(step.lookahead),
        bounce_speed: lanes.splat(step.bounce_speed),
        stabilisation_factor: lanes.splat(step.stabilisation_factor),
        recovery: lanes.splat(step.recovery),
        weight: lanes.splat(step.weight),
    }
}

#[inline(always)]
pub fn splat_period<L: Lanes>(lanes: L, words: Option<[u32; 3]>) -> Option<V3<L::Value>> {
    let [x, y, z] = words?;
    let words =
        [[Real::from_word(x); BLOCK], [Real::from_word(y); BLOCK], [Real::from_word(z); BLOCK]];
    Some(load_vector(lanes, &words, 0))
}

#[inline(always)]
pub fn splat_rates<L: Lanes>(lanes: L, rates: &Rates<f64>) -> Rates<L::Value> {
    Rates {
        normal: lanes.splat(rates.normal),
        tangential: lanes.splat(rates.tangential),
        lean: lanes.splat(rates.lean),
        blend: lanes.splat(rates.blend),
    }
}

impl RowSource {
    /// The number of lanes to work on. Scalar code must skip the spare lanes, which cost vector
    /// code nothing.
    #[inline(always)]
    pub fn lanes<L: Lanes>(&self) -> usize {
        if L::WIDTH == BLOCK { BLOCK } else { (self.count as usize).min(BLOCK) }
    }
}

/// The bias of a spare lane, so large that its row never pushes.
pub const NEVER_CLOSES: f64 = 1e20;

/// The low 32 bits of each coordinate of a point, stored as the bits of a real number.
pub fn low_words<R: Real>(point: Point) -> V3<R> {
    V3::from(point).map(|quanta| R::from_word(quanta as u32))
}

#[inline(always)]
pub fn gather<L: Lanes>(
    lanes: L,
    motions: &[Record<L::Real>],
    [a, b]: [&[u32]; 2],
) -> [Motion<L::Value>; 2] {
    [Motion::from_fields(lanes.gather(motions, a)), Motion::from_fields(lanes.gather(motions, b))]
}

#[inline(always)]
pub fn scatter<L: Lanes>(
    lanes: L,
    ends: [Motion<L::Value>; 2],
    motions: &mut [Record<L::Real>],
    [a, b]: [&[u32]; 2],
) {
    lanes.scatter(ends[0].fields(), motions, a);
    lanes.scatter(ends[1].fields(), motions, b);
}

/// [`gather`], with each spin scaled to an angular velocity times a radius.
#[inline(always)]
pub fn gather_spheres<L: Lanes>(
    lanes: L,
    motions: &[Record<L::Real>],
    slots: [&[u32]; 2],
    from_slots: L::Value,
) -> [Motion<L::Value>; 2] {
    let [a, b] = gather(lanes, motions, slots);
    [a.with_spin_times(from_slots), b.with_spin_times(from_slots)]
}

#[inline(always)]
pub fn scatter_spheres<L: Lanes>(
    lanes: L,
    [a, b]: [Motion<L::Value>; 2],
    motions: &mut [Record<L::Real>],
    slots: [&[u32]; 2],
    to_slots: L::Value,
) {
    scatter(lanes, [a.with_spin_times(to_slots), b.with_spin_times(to_slots)], motions, slots);
}
