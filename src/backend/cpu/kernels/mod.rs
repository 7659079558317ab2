//! The loops that run on vector lanes, behind one pointer chosen at run time.

mod history;
pub mod jacobians;
pub mod joints;
pub mod laws;
pub mod monitor;
pub mod responses;
pub mod screen;
pub mod search;
mod sphere_rows;
mod sweep;
mod warm_start;

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use self::joints::{Joints, Task};
use self::laws::Enriching;
use self::screen::{Outlines, Screening};
use self::search::Search;
use super::data::layout::Pair;
use super::data::sweep::Sweep;
use super::data::tile::Tile;
use super::lanes::simd::EightLanes;
use super::lanes::{Lanes, Record};
use crate::model::FrictionLaw::{self, Coulomb, Relaxed};
use crate::model::{Islands, Partner, Solver};
use crate::physics::contact::Step;
use crate::physics::solver::monitor::{Referee, Rules, Tally};

pub trait Kernels<R>: Send + Sync {
    fn search(&self, search: &Search<R>, entries: Range<usize>, pairs: &mut Vec<Pair>);
    fn contacts(&self, tile: &mut Tile<R>, probes: &[Record<R>], step: &Step<f64>);
    fn sift(&self, outlines: &Outlines<R>, pairs: &[(u32, Partner)]) -> [u32; 2];
    fn screen(
        &self,
        tile: &mut Tile<R>,
        owners: &[Partner],
        outlines: &Outlines<R>,
        how: Screening,
    );
    fn build_levers(
        &self,
        tile: &mut Tile<R>,
        first: usize,
        turnings: &[Record<R>],
        solver: &Solver,
    );
    fn enrich(&self, tile: &mut Tile<R>, how: &Enriching<R>);
    fn warm_start(&self, tile: &Tile<R>, motions: &mut [Record<R>]);
    fn sweep(&self, tile: &mut Tile<R>, motions: &mut [Record<R>], sweep: &Sweep);
    fn assess(
        &self,
        tile: &mut Tile<R>,
        slots: (&[Record<R>], &[R]),
        law: FrictionLaw,
    ) -> Tally<f64>;
    fn react(&self, tile: &mut Tile<R>, solver: &Solver, referee: &Referee, rules: &Rules);
    fn extrapolate(&self, motions: &mut [Record<R>], before: &mut [Record<R>], beta: f64);
    fn remember(&self, tile: &mut Tile<R>, motions: &[Record<R>], step: &Step<f64>);
    fn joints(&self, joints: &mut Joints<R>, islands: &Islands, task: Task);
}

/// The kernels for the widest instructions that this processor has.
pub fn fastest() -> Box<dyn Kernels<f32>> {
    dispatch!(Level::new(), simd => Box::new(EightLanes(simd)) as Box<dyn Kernels<f32>>)
}

impl<L: Lanes> Kernels<L::Real> for L {
    fn search(&self, search: &Search<L::Real>, entries: Range<usize>, pairs: &mut Vec<Pair>) {
        self.enable(
            #[inline(always)]
            || search.list(*self, entries, pairs),
        );
    }

    fn contacts(&self, tile: &mut Tile<L::Real>, probes: &[Record<L::Real>], step: &Step<f64>) {
        self.enable(
            #[inline(always)]
            || sphere_rows::make_rows(*self, tile, probes, step),
        );
    }

    fn sift(&self, outlines: &Outlines<L::Real>, pairs: &[(u32, Partner)]) -> [u32; 2] {
        self.enable(
            #[inline(always)]
            || screen::sift(*self, outlines, pairs),
        )
    }

    fn screen(
        &self,
        tile: &mut Tile<L::Real>,
        owners: &[Partner],
        outlines: &Outlines<L::Real>,
        how: Screening,
    ) {
        self.enable(
            #[inline(always)]
            || screen::screen(*self, tile, owners, outlines, how),
        );
    }

    fn build_levers(
        &self,
        tile: &mut Tile<L::Real>,
        first: usize,
        turnings: &[Record<L::Real>],
        solver: &Solver,
    ) {
        self.enable(
            #[inline(always)]
            || jacobians::build(*self, tile, first, turnings, solver),
        );
    }

    fn enrich(&self, tile: &mut Tile<L::Real>, how: &Enriching<L::Real>) {
        self.enable(
            #[inline(always)]
            || laws::enrich(*self, tile, how),
        );
    }

    fn warm_start(&self, tile: &Tile<L::Real>, motions: &mut [Record<L::Real>]) {
        if !tile.chains.levers.is_empty() {
            return self.enable(
                #[inline(always)]
                || jacobians::apply_impulses(*self, tile, motions),
            );
        }
        self.enable(
            #[inline(always)]
            || warm_start::apply_impulses(*self, tile, motions),
        );
    }

    fn sweep(&self, tile: &mut Tile<L::Real>, motions: &mut [Record<L::Real>], how: &Sweep) {
        if !tile.chains.levers.is_empty() {
            return self.enable(
                #[inline(always)]
                || match how.law {
                    Coulomb => jacobians::sweep(*self, tile, motions, Coulomb, how),
                    Relaxed => jacobians::sweep(*self, tile, motions, Relaxed, how),
                },
            );
        }
        self.enable(
            #[inline(always)]
            || match (how.law, tile.extras.is_empty()) {
                // Apart, so that each loop is compiled for its laws.
                (Coulomb, true) => sweep::rows::<L, false>(*self, tile, motions, Coulomb, how),
                (Relaxed, true) => sweep::rows::<L, false>(*self, tile, motions, Relaxed, how),
                (law, false) => sweep::rows::<L, true>(*self, tile, motions, law, how),
            },
        );
    }

    fn assess(
        &self,
        tile: &mut Tile<L::Real>,
        slots: (&[Record<L::Real>], &[L::Real]),
        law: FrictionLaw,
    ) -> Tally<f64> {
        self.enable(
            #[inline(always)]
            || monitor::assess(*self, tile, slots, law),
        )
    }

    fn react(&self, tile: &mut Tile<L::Real>, solver: &Solver, referee: &Referee, rules: &Rules) {
        self.enable(
            #[inline(always)]
            || monitor::react(*self, tile, solver, referee, rules),
        );
    }

    fn extrapolate(&self, now: &mut [Record<L::Real>], before: &mut [Record<L::Real>], beta: f64) {
        self.enable(
            #[inline(always)]
            || sweep::extrapolate(*self, now, before, beta),
        );
    }

    fn remember(&self, tile: &mut Tile<L::Real>, motions: &[Record<L::Real>], step: &Step<f64>) {
        self.enable(
            #[inline(always)]
            || history::remember(*self, tile, motions, step),
        );
    }

    fn joints(&self, joints: &mut Joints<L::Real>, islands: &Islands, task: Task) {
        self.enable(
            #[inline(always)]
            || joints.work(*self, islands, task),
        );
    }
}
