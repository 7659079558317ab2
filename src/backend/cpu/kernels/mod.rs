//! The inner loops that run on vector lanes. The instruction set is chosen once, at run time.

pub mod advance;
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

use self::advance::{Advance, Advanced};
use self::joints::{Joints, Task};
use self::laws::LawInputs;
use self::screen::{Outlines, Screening};
use self::search::SpatialHash;
use super::data::layout::Pair;
use super::data::sweep::Sweep;
use super::data::tile::Tile;
use super::lanes::simd::EightLanes;
use super::lanes::{Lanes, Record};
use crate::model::FrictionLaw::{self, Coulomb, Relaxed};
use crate::model::{ColliderId, Grain, Islands, Solver};
use crate::physics::contact::Step;
use crate::physics::solver::monitor::{ConvergenceMonitor, ResidualSums, SolveCriteria};

pub trait Kernels<R>: Send + Sync {
    fn find_pairs(&self, search: &SpatialHash<R>, entries: Range<usize>, pairs: &mut Vec<Pair>);
    fn make_sphere_rows(&self, tile: &mut Tile<R>, predictions: &[Record<R>], step: &Step<f64>);
    fn sift(&self, outlines: &Outlines<R>, pairs: &[(u32, ColliderId)]) -> [u32; 2];
    fn screen(
        &self,
        tile: &mut Tile<R>,
        owners: &[ColliderId],
        outlines: &Outlines<R>,
        how: Screening,
    );
    fn build_jacobians(
        &self,
        tile: &mut Tile<R>,
        first: usize,
        inertia_frames: &[Record<R>],
        solver: &Solver,
    );
    fn prepare_laws(&self, tile: &mut Tile<R>, how: &LawInputs<R>);
    fn warm_start(&self, tile: &Tile<R>, motions: &mut [Record<R>]);
    fn sweep(&self, tile: &mut Tile<R>, motions: &mut [Record<R>], sweep: &Sweep);
    fn assess(
        &self,
        tile: &mut Tile<R>,
        slots: (&[Record<R>], &[R]),
        law: FrictionLaw,
    ) -> ResidualSums<f64>;
    fn react(
        &self,
        tile: &mut Tile<R>,
        solver: &Solver,
        monitor: &ConvergenceMonitor,
        criteria: &SolveCriteria,
    );
    fn extrapolate(
        &self,
        motions: &mut [Record<R>],
        before: &mut [Record<R>],
        only: Option<(&[u32], usize)>,
        beta: f64,
    );
    fn remember(&self, tile: &mut Tile<R>, motions: &[Record<R>], step: &Step<f64>);
    fn advance(&self, grains: &mut [Grain<R>], how: &Advance<R>) -> Advanced;
    fn joints(&self, joints: &mut Joints<R>, islands: &Islands, task: Task);
}

/// The kernels for the widest instructions that this processor has.
pub fn fastest() -> Box<dyn Kernels<f32>> {
    dispatch!(Level::new(), simd => Box::new(EightLanes(simd)) as Box<dyn Kernels<f32>>)
}

impl<L: Lanes> Kernels<L::Real> for L {
    fn find_pairs(
        &self,
        search: &SpatialHash<L::Real>,
        entries: Range<usize>,
        pairs: &mut Vec<Pair>,
    ) {
        self.enable(
            #[inline(always)]
            || search.list(*self, entries, pairs),
        );
    }

    fn make_sphere_rows(
        &self,
        tile: &mut Tile<L::Real>,
        predictions: &[Record<L::Real>],
        step: &Step<f64>,
    ) {
        self.enable(
            #[inline(always)]
            || sphere_rows::make_rows(*self, tile, predictions, step),
        );
    }

    fn sift(&self, outlines: &Outlines<L::Real>, pairs: &[(u32, ColliderId)]) -> [u32; 2] {
        self.enable(
            #[inline(always)]
            || screen::sift(*self, outlines, pairs),
        )
    }

    fn screen(
        &self,
        tile: &mut Tile<L::Real>,
        owners: &[ColliderId],
        outlines: &Outlines<L::Real>,
        how: Screening,
    ) {
        self.enable(
            #[inline(always)]
            || screen::screen(*self, tile, owners, outlines, how),
        );
    }

    fn build_jacobians(
        &self,
        tile: &mut Tile<L::Real>,
        first: usize,
        inertia_frames: &[Record<L::Real>],
        solver: &Solver,
    ) {
        self.enable(
            #[inline(always)]
            || jacobians::build(*self, tile, first, inertia_frames, solver),
        );
    }

    fn prepare_laws(&self, tile: &mut Tile<L::Real>, how: &LawInputs<L::Real>) {
        self.enable(
            #[inline(always)]
            || laws::prepare_laws(*self, tile, how),
        );
    }

    fn warm_start(&self, tile: &Tile<L::Real>, motions: &mut [Record<L::Real>]) {
        if !tile.manifolds.jacobians.is_empty() {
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
        if !tile.manifolds.jacobians.is_empty() {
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
            || match (how.law, tile.law_rows.is_empty(), tile.spin_scale == 1.0) {
                // Separate arms let each loop be compiled for its own laws.
                (Coulomb, true, true) => {
                    sweep::rows::<L, false>(*self, tile, motions, Coulomb, false, how)
                }
                (law, true, is_plain) => {
                    sweep::rows::<L, false>(*self, tile, motions, law, !is_plain, how)
                }
                (law, false, is_plain) => {
                    sweep::rows::<L, true>(*self, tile, motions, law, !is_plain, how)
                }
            },
        );
    }

    fn assess(
        &self,
        tile: &mut Tile<L::Real>,
        slots: (&[Record<L::Real>], &[L::Real]),
        law: FrictionLaw,
    ) -> ResidualSums<f64> {
        self.enable(
            #[inline(always)]
            || monitor::assess(*self, tile, slots, law),
        )
    }

    fn react(
        &self,
        tile: &mut Tile<L::Real>,
        solver: &Solver,
        monitor: &ConvergenceMonitor,
        criteria: &SolveCriteria,
    ) {
        self.enable(
            #[inline(always)]
            || monitor::react(*self, tile, solver, monitor, criteria),
        );
    }

    fn extrapolate(
        &self,
        now: &mut [Record<L::Real>],
        before: &mut [Record<L::Real>],
        only: Option<(&[u32], usize)>,
        beta: f64,
    ) {
        self.enable(
            #[inline(always)]
            || sweep::extrapolate(*self, now, before, only, beta),
        );
    }

    fn remember(&self, tile: &mut Tile<L::Real>, motions: &[Record<L::Real>], step: &Step<f64>) {
        self.enable(
            #[inline(always)]
            || history::remember(*self, tile, motions, step),
        );
    }

    fn advance(&self, grains: &mut [Grain<L::Real>], how: &Advance<L::Real>) -> Advanced {
        self.enable(
            #[inline(always)]
            || advance::advance(*self, grains, how),
        )
    }

    fn joints(&self, joints: &mut Joints<L::Real>, islands: &Islands, task: Task) {
        self.enable(
            #[inline(always)]
            || joints.work(*self, islands, task),
        );
    }
}
