//! Screens pairs of ellipsoids, and pairs of spheres, on vector lanes. The scalar search handles
//! all other pairs, and those that a few Newton steps do not settle.

use crate::backend::cpu::data::records::{load_vector, low_words, splat_period, store_vector};
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::{BLOCK, Lanes, Record};
use crate::model::{ColliderId, Kind, QUANTA_PER_UNIT, V3};
use crate::physics::collision::ellipsoid::{EllipsoidPair, semi_axes};
use crate::physics::contact::quanta_between;
use crate::physics::dynamics::collider::Collider;
use crate::physics::dynamics::rotation::axes;
use crate::physics::{Number, Real};

const MOST_STEPS: u32 = 3;

/// The geometry that screening reads. The first field has two records for each grain, and a last
/// two that stand for any other collider. The second has the low words of the period.
#[derive(Default)]
pub struct Outlines<R>(pub Vec<Record<R>>, pub Option<[u32; 3]>);

/// Sets the gap beyond which a pair is far: the sum of its speculative margins, plus `seconds`
/// times its relative speed, less `slack` inner radii.
#[derive(Clone, Copy)]
pub struct Screening {
    pub seconds: f64,
    pub slack: f64,
}

/// Packs a collider into two records: position, inner radius, size and margin; then orientation and
/// velocity. The inner radius is negated for a sphere, and zero for any other non-ellipsoid.
#[inline]
pub fn outline<R: Real>(
    collider: &Collider<R>,
    [w, x, y, z]: [R; 4],
    speculative_margin: R,
) -> [Record<R>; 2] {
    let Collider { solid, velocity: v, .. } = collider;
    let place = low_words(solid.position);
    let size = solid.size;
    let inner = match solid.kind {
        Kind::Ellipsoid => solid.inner,
        Kind::Sphere => -solid.inner,
        _ => R::ZERO,
    };
    [
        Record([place.x, place.y, place.z, inner, size.x, size.y, size.z, speculative_margin]),
        Record([w, x, y, z, v.x, v.y, v.z, w]),
    ]
}

impl<R: Real> Outlines<R> {
    #[inline(always)]
    fn place(&self, end: ColliderId) -> u32 {
        2 * end.0.min(self.0.len() as u32 / 2 - 1)
    }

    /// Loads the pairs at `places`, and computes their gap limits.
    #[inline(always)]
    fn ellipsoid_pair<L: Lanes<Real = R>>(
        &self,
        lanes: L,
        places: &[[u32; BLOCK]; 2],
        at: usize,
        how: Screening,
    ) -> (EllipsoidPair<L::Value>, L::Value) {
        let (first, second) = (&places[0][at..], &places[1][at..]);
        let [x, y, z, inner, a, b, c, speculative_margin] = lanes.gather(&self.0, first);
        let [qw, qx, qy, qz, u, v, w, _] = lanes.gather(&self.0[1..], first);
        let other = lanes.gather(&self.0, second);
        let turn = lanes.gather(&self.0[1..], second);
        let own = V3::new(x, y, z);
        let theirs = V3::new(other[0], other[1], other[2]);
        let quanta = quanta_between(own, theirs, splat_period(lanes, self.1));
        let ellipsoid_pair = EllipsoidPair {
            semi_axes: [
                semi_axes(&axes([qw, qx, qy, qz]), V3::new(a, b, c)),
                semi_axes(
                    &axes([turn[0], turn[1], turn[2], turn[3]]),
                    V3::new(other[4], other[5], other[6]),
                ),
            ],
            inners: [inner, other[3]],
            apart: quanta * lanes.splat(1.0 / QUANTA_PER_UNIT),
        };
        let speed = V3::new(u - turn[4], v - turn[5], w - turn[6]).length();
        let slack = lanes.splat(how.slack) * inner.max(-inner).min(other[3].max(-other[3]));
        (
            ellipsoid_pair,
            speed.mul_add(lanes.splat(how.seconds), speculative_margin + other[7]) - slack,
        )
    }
}

/// A bit for each lane that holds two ellipsoids.
#[inline(always)]
fn ellipsoids<L: Lanes>(lanes: L, ellipsoid_pair: &EllipsoidPair<L::Value>) -> u32 {
    lanes.below(lanes.splat(0.0), ellipsoid_pair.inners[0].min(ellipsoid_pair.inners[1]))
}

/// A bit for each lane that holds two spheres, and the gaps of those pairs.
#[inline(always)]
fn spheres<L: Lanes>(lanes: L, ellipsoid_pair: &EllipsoidPair<L::Value>) -> (u32, L::Value) {
    let [first, second] = ellipsoid_pair.inners;
    (
        lanes.below(first.max(second), lanes.splat(0.0)),
        ellipsoid_pair.apart.length() + first + second,
    )
}

/// Screens at most one block of broadphase candidates. Returns a bit for each pair that it can
/// judge, and a bit for each that is too far apart to touch.
#[inline(always)]
pub fn sift<L: Lanes>(
    lanes: L,
    outlines: &Outlines<L::Real>,
    pairs: &[(u32, ColliderId)],
) -> [u32; 2] {
    let mut places = [[0; BLOCK]; 2];
    let mut bits = [0; 2];
    for (lane, &(first, partner)) in pairs.iter().enumerate() {
        places[0][lane] = 2 * first;
        places[1][lane] = outlines.place(partner);
    }
    for at in (0..pairs.len()).step_by(L::WIDTH) {
        let (ellipsoid_pair, limit) =
            outlines.ellipsoid_pair(lanes, &places, at, Screening { seconds: 0.0, slack: 0.0 });
        let (round, gap) = spheres(lanes, &ellipsoid_pair);
        bits[0] |= round << at;
        bits[1] |= (round & !lanes.below(gap, limit)) << at;
        let judged = ellipsoids(lanes, &ellipsoid_pair);
        if judged != 0 {
            bits[0] |= judged << at;
            bits[1] |= (judged
                & !lanes.below(ellipsoid_pair.gap(ellipsoid_pair.first_normal()), limit))
                << at;
        }
    }
    bits
}

/// Marks each pair of a tile as far or settled where it can, and stores its seed and gap. Screening
/// a trial pose, which has a non-zero `slack`, leaves the stored gaps unchanged.
#[inline(always)]
pub fn screen<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    owners: &[ColliderId],
    outlines: &Outlines<L::Real>,
    how: Screening,
) {
    let (zero, one) = (lanes.splat(0.0), lanes.splat(1.0));
    for (index, block) in tile.manifolds.screened.iter_mut().enumerate() {
        let mut places = [[0; BLOCK]; 2];
        for (places, ends) in places.iter_mut().zip(&tile.ends) {
            for (place, &slot) in places.iter_mut().zip(&ends[index * BLOCK..]) {
                *place = outlines.place(owners[slot as usize]);
            }
        }
        block.far = 0;
        block.settled = 0;
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let (ellipsoid_pair, limit) = outlines.ellipsoid_pair(lanes, &places, at, how);
            let judged = ellipsoids(lanes, &ellipsoid_pair);
            let (round, gap) = spheres(lanes, &ellipsoid_pair);
            if round != 0 {
                let near = lanes.below(gap, limit);
                let is_round = -ellipsoid_pair.inners[0].max(ellipsoid_pair.inners[1]);
                block.far |= ((round & !near) << at) as u8;
                // Concentric spheres have no normal.
                block.settled |= ((round & near & lanes.below(-is_round, gap)) << at) as u8;
                let seed = choose(
                    is_round,
                    ellipsoid_pair.apart.unit(),
                    load_vector(lanes, &block.seeds, at),
                );
                store_vector(lanes, seed, &mut block.seeds, at);
                if how.slack == 0.0 {
                    lanes.store(gap.min(limit), &mut block.gaps[at..]);
                }
            }
            if judged == 0 {
                continue;
            }
            let seed = load_vector(lanes, &block.seeds, at);
            let mut normal = seed;
            if judged & !lanes.below(zero, seed.dot(seed)) != 0 {
                normal = choose(seed.dot(seed), seed, ellipsoid_pair.first_normal());
            }
            // `open` is one in each lane that is still being worked on.
            let mut open =
                zero.if_below(ellipsoid_pair.inners[0].min(ellipsoid_pair.inners[1]), one, zero);
            let mut best = seed;
            let mut least = zero.if_below(open, limit, gap.min(limit));
            for _ in 0..MOST_STEPS {
                let gap = ellipsoid_pair.gap(normal);
                let is_far = gap.if_below(limit, zero, open);
                best = choose(is_far, normal, best);
                open = open - is_far;
                block.far |= (lanes.below(zero, is_far) << at) as u8;
                if lanes.below(zero, open) == 0 {
                    break;
                }
                let newton = ellipsoid_pair.newton_step(normal, gap);
                let is_exact = newton.error_ratio.if_below(one, open, zero);
                normal = (normal + newton.step).unit();
                best = choose(is_exact, normal, best);
                open = open - is_exact;
                least = zero.if_below(is_exact, gap + newton.gain, least);
                block.settled |= (lanes.below(zero, is_exact) << at) as u8;
                if lanes.below(zero, open) == 0 {
                    break;
                }
            }
            store_vector(lanes, best, &mut block.seeds, at);
            if how.slack == 0.0 {
                lanes.store(least, &mut block.gaps[at..]);
            }
        }
    }
}

#[inline(always)]
fn choose<N: Number>(flag: N, yes: V3<N>, no: V3<N>) -> V3<N> {
    let zero = flag.like(0.0);
    V3::new(
        zero.if_below(flag, yes.x, no.x),
        zero.if_below(flag, yes.y, no.y),
        zero.if_below(flag, yes.z, no.z),
    )
}
