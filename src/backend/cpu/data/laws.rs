//! What blocks of rows hold for restitution, cohesion, and resistance to rolling and spinning.

use super::records::{Fields, load_vector, store_vector};
use super::sweep::Sweep;
use crate::backend::cpu::lanes::{BLOCK, Lanes};
use crate::model::V3;
use crate::physics::Real;
use crate::physics::contact::bounce::Bounce;
use crate::physics::contact::jacobian::Turning;
use crate::physics::contact::laws::Axles;
use crate::physics::dynamics::motion::Motion;

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct ExtraBlock<R> {
    pub lift: [R; BLOCK],
    pub most: [R; BLOCK],
    pub pull: [R; BLOCK],
    pub approach: [R; BLOCK],
    pub mobility: [R; BLOCK],
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct TwistBlock<R> {
    pub arms: [[R; BLOCK]; 2],
    /// The results of the last sweep and of the one before.
    pub latest: [[R; BLOCK]; 3],
    pub older: [[R; BLOCK]; 3],
    /// For each end, a turning; among spheres, only one over its radius.
    pub axles: [[[R; BLOCK]; 7]; 2],
}

impl<R: Real> ExtraBlock<R> {
    #[inline(always)]
    pub fn bounce<L: Lanes<Real = R>>(&self, lanes: L, at: usize) -> Bounce<L::Value> {
        Bounce { lift: lanes.load(&self.lift[at..]), most: lanes.load(&self.most[at..]) }
    }
}

impl<R: Real> TwistBlock<R> {
    #[inline(always)]
    fn axles<L: Lanes<Real = R>>(&self, lanes: L, at: usize, shaped: bool) -> Axles<L::Value> {
        let mut fields =
            [[lanes.load(&self.axles[0][0][at..]); 8], [lanes.load(&self.axles[1][0][at..]); 8]];
        if !shaped {
            return Axles::Spheres([fields[0][0], fields[1][0]]);
        }
        for (fields, stored) in fields.iter_mut().zip(&self.axles) {
            for (field, stored) in fields.iter_mut().zip(stored) {
                *field = lanes.load(&stored[at..]);
            }
        }
        Axles::Shapes([Turning::from_fields(fields[0]), Turning::from_fields(fields[1])])
    }

    #[inline(always)]
    pub fn apply<L: Lanes<Real = R>>(
        &self,
        lanes: L,
        (at, shaped): (usize, bool),
        ends: &mut [Motion<L::Value>; 2],
    ) {
        self.axles(lanes, at, shaped).apply(load_vector(lanes, &self.latest, at), ends);
    }

    /// Follows the update that gave its row `impulse`.
    #[inline(always)]
    pub fn update<L: Lanes<Real = R>>(
        &mut self,
        lanes: L,
        (at, shaped): (usize, bool),
        (normal, impulse, sweep): (V3<L::Value>, V3<L::Value>, &Sweep),
        ends: &mut [Motion<L::Value>; 2],
    ) {
        let latest = load_vector(lanes, &self.latest, at);
        let twist =
            latest.plus(latest - load_vector(lanes, &self.older, at), lanes.splat(sweep.beta));
        if !sweep.backwards {
            store_vector(lanes, latest, &mut self.older, at);
        }
        let arms = [lanes.load(&self.arms[0][at..]), lanes.load(&self.arms[1][at..])];
        let solved =
            self.axles(lanes, at, shaped).resist(twist, (normal, impulse.dot(normal), arms), ends);
        store_vector(lanes, solved, &mut self.latest, at);
    }
}
