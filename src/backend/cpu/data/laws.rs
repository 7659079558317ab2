//! The data that each block of rows needs for restitution, cohesion, and resistance to rolling and
//! spinning.

use super::records::{Fields, load_vector, store_vector};
use super::sweep::Sweep;
use crate::backend::cpu::lanes::{BLOCK, Lanes};
use crate::model::V3;
use crate::physics::Real;
use crate::physics::contact::bounce::Bounce;
use crate::physics::contact::jacobian::InertiaFrame;
use crate::physics::contact::laws::AngularMobility;
use crate::physics::dynamics::motion::Motion;

/// The restitution and cohesion fields of a `LawRow`, for each row of a block.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct LawBlock<R> {
    pub lift: [R; BLOCK],
    pub most: [R; BLOCK],
    pub pull: [R; BLOCK],
    pub approach: [R; BLOCK],
    pub mobility: [R; BLOCK],
}

/// The resistance to rolling and spinning of each row of a block.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct RollingBlock<R> {
    /// The largest rolling and spinning angular impulses, per unit of normal impulse.
    pub arms: [[R; BLOCK]; 2],
    /// The angular impulses from the last sweep and from the one before it.
    pub latest: [[R; BLOCK]; 3],
    pub older: [[R; BLOCK]; 3],
    /// The inertia frame of each end. Among spheres only the first field is used, for 1 / radius.
    pub angular_mobility: [[[R; BLOCK]; 7]; 2],
}

impl<R: Real> LawBlock<R> {
    #[inline(always)]
    pub fn bounce<L: Lanes<Real = R>>(&self, lanes: L, at: usize) -> Bounce<L::Value> {
        Bounce { lift: lanes.load(&self.lift[at..]), most: lanes.load(&self.most[at..]) }
    }
}

impl<R: Real> RollingBlock<R> {
    #[inline(always)]
    fn angular_mobility<L: Lanes<Real = R>>(
        &self,
        lanes: L,
        at: usize,
        shaped: bool,
    ) -> AngularMobility<L::Value> {
        let mut fields = [
            [lanes.load(&self.angular_mobility[0][0][at..]); 8],
            [lanes.load(&self.angular_mobility[1][0][at..]); 8],
        ];
        if !shaped {
            return AngularMobility::Spheres([fields[0][0], fields[1][0]]);
        }
        for (fields, stored) in fields.iter_mut().zip(&self.angular_mobility) {
            for (field, stored) in fields.iter_mut().zip(stored) {
                *field = lanes.load(&stored[at..]);
            }
        }
        AngularMobility::Shapes([
            InertiaFrame::from_fields(fields[0]),
            InertiaFrame::from_fields(fields[1]),
        ])
    }

    #[inline(always)]
    pub fn apply<L: Lanes<Real = R>>(
        &self,
        lanes: L,
        at: usize,
        shaped: bool,
        ends: &mut [Motion<L::Value>; 2],
    ) {
        self.angular_mobility(lanes, at, shaped).apply(load_vector(lanes, &self.latest, at), ends);
    }

    /// Updates a row's angular impulse, after the contact update that gave the row `impulse`.
    #[inline(always)]
    pub fn update<L: Lanes<Real = R>>(
        &mut self,
        lanes: L,
        (at, shaped): (usize, bool),
        (normal, impulse, sweep): (V3<L::Value>, V3<L::Value>, &Sweep),
        ends: &mut [Motion<L::Value>; 2],
    ) {
        let latest = load_vector(lanes, &self.latest, at);
        let angular_impulse =
            latest.plus(latest - load_vector(lanes, &self.older, at), lanes.splat(sweep.beta));
        if !sweep.backwards {
            store_vector(lanes, latest, &mut self.older, at);
        }
        let arms = [lanes.load(&self.arms[0][at..]), lanes.load(&self.arms[1][at..])];
        let solved = self.angular_mobility(lanes, at, shaped).resist(
            angular_impulse,
            normal,
            impulse.dot(normal),
            arms,
            ends,
        );
        store_vector(lanes, solved, &mut self.latest, at);
    }
}
