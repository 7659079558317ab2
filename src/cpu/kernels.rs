//! The loops that run on vector lanes, behind one pointer chosen at run time.

use fearless_simd::{Level, dispatch};

use super::lanes::{Lanes, Record};
use super::simd::EightLanes;
use super::tiles::Tile;
use super::{contacts, integrate, sweep, warm_start};
use crate::model::FrictionLaw;
use crate::physics::contact::Step;

pub trait Kernels<R>: Send + Sync {
    fn contacts(&self, tile: &mut Tile<R>, probes: &[Record<R>], step: &Step<f64>);
    fn warm_start(&self, tile: &Tile<R>, motions: &mut [Record<R>]);
    fn sweep(&self, tile: &mut Tile<R>, motions: &mut [Record<R>], law: FrictionLaw, beta: f64);
    fn extrapolate(&self, motions: &mut [Record<R>], before: &mut [Record<R>], beta: f64);
    fn remember(&self, tile: &mut Tile<R>, step: &Step<f64>);
}

/// The kernels for the widest instructions that this processor has.
pub fn fastest() -> Box<dyn Kernels<f32>> {
    dispatch!(Level::new(), simd => Box::new(EightLanes(simd)) as Box<dyn Kernels<f32>>)
}

impl<L: Lanes> Kernels<L::Real> for L {
    fn contacts(&self, tile: &mut Tile<L::Real>, probes: &[Record<L::Real>], step: &Step<f64>) {
        self.enable(
            #[inline(always)]
            || contacts::make_rows(*self, tile, probes, step),
        );
    }

    fn warm_start(&self, tile: &Tile<L::Real>, motions: &mut [Record<L::Real>]) {
        self.enable(
            #[inline(always)]
            || warm_start::apply_first_guesses(*self, tile, motions),
        );
    }

    fn sweep(
        &self,
        tile: &mut Tile<L::Real>,
        motions: &mut [Record<L::Real>],
        law: FrictionLaw,
        beta: f64,
    ) {
        self.enable(
            #[inline(always)]
            || match law {
                // Apart, so that each loop is compiled for its law.
                FrictionLaw::Coulomb => {
                    sweep::rows(*self, tile, motions, FrictionLaw::Coulomb, beta)
                }
                FrictionLaw::Relaxed => {
                    sweep::rows(*self, tile, motions, FrictionLaw::Relaxed, beta)
                }
            },
        );
    }

    fn extrapolate(&self, now: &mut [Record<L::Real>], before: &mut [Record<L::Real>], beta: f64) {
        self.enable(
            #[inline(always)]
            || sweep::extrapolate(*self, now, before, beta),
        );
    }

    fn remember(&self, tile: &mut Tile<L::Real>, step: &Step<f64>) {
        self.enable(
            #[inline(always)]
            || integrate::remember(*self, tile, step),
        );
    }
}
