//! Gauss-Seidel sweeps with momentum.

use super::Host;
use super::lanes::{BLOCK, Lanes, Record};
use super::phases::Then;
use super::records::{Fields, load_vector, store_vector};
use super::tiles::Tile;
use crate::backend::Plan;
use crate::model::{FrictionLaw, V3};
use crate::physics::contact::{self, Motion};
use crate::physics::{Number, Real};

/// Blocks that go through each part of the update together.
const BATCH: usize = 16;

impl<R: Real> Host<R> {
    pub(super) fn sweeps(&mut self, plan: &Plan) {
        let law = self.model.friction_law;
        // Velocities are extrapolated after a sweep, and impulses to match as the next reads them.
        let mut owed = 0.0;
        for (sweep, beta) in (1..).zip(contact::momentum(plan.sweeps, plan.momentum_cap)) {
            let then = if sweep == plan.sweeps { Then::Rest } else { Then::Extrapolate { beta } };
            self.pass_over_tiles(
                |kernels, tile, slots| kernels.sweep(tile, slots, law, owed),
                then,
            );
            owed = beta;
        }
    }
}

#[inline(always)]
pub fn rows<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    motions: &mut [Record<L::Real>],
    law: FrictionLaw,
    beta: f64,
) {
    let (latest, older) = (tile.latest & 1, !tile.latest & 1);
    let beta = lanes.splat(beta);
    let mut work = [[beta; 8]; BATCH];
    let mut start = 0;
    for &end in &tile.row_colours {
        let (blocks, sources) =
            (&mut tile.rows[start..end as usize], &tile.sources[start..end as usize]);
        start = end as usize;
        // One block's update is a long chain of dependent instructions. Short loops over several
        // blocks of a colour let the processor overlap the chains.
        for (blocks, sources) in blocks.chunks_mut(BATCH).zip(sources.chunks(BATCH)) {
            for at in (0..BLOCK).step_by(L::WIDTH) {
                let count =
                    blocks.len() - usize::from(at >= sources[sources.len() - 1].lanes::<L>());
                let blocks = &mut blocks[..count];
                for (block, work) in blocks.iter().zip(&mut work) {
                    *work = lanes.gather_joint(motions, block.ends(at));
                }
                for (block, work) in blocks.iter_mut().zip(&mut work) {
                    let impulse = load_vector(lanes, &block.impulses[latest], at);
                    let impulse = impulse
                        .plus(impulse - load_vector(lanes, &block.impulses[older], at), beta);
                    let row = block.row(lanes, at);
                    let solved = contact::update(law, &row, impulse, &Motion::from_fields(*work));
                    store_vector(lanes, solved, &mut block.impulses[older], at);
                    let change = solved - impulse;
                    work[..3].copy_from_slice(&change.to_array());
                }
                for (block, work) in blocks.iter().zip(&work) {
                    let kick = contact::kick(
                        V3::new(work[0], work[1], work[2]),
                        load_vector(lanes, &block.normal, at),
                    );
                    lanes.scatter_kick(kick.fields(), motions, block.ends(at));
                }
            }
        }
    }
    tile.latest = older;
}

/// Masses and shares are the same in both records, so whole records can be extrapolated.
#[inline(always)]
pub fn extrapolate<L: Lanes>(
    lanes: L,
    motions: &mut [Record<L::Real>],
    before: &mut [Record<L::Real>],
    beta: f64,
) {
    if beta == 0.0 {
        return before.copy_from_slice(motions);
    }
    let beta = lanes.splat(beta);
    for (motion, before) in motions.iter_mut().zip(before) {
        for at in (0..8).step_by(L::WIDTH) {
            let now = lanes.load(&motion.0[at..]);
            let ahead = (now - lanes.load(&before.0[at..])).times_plus(beta, now);
            lanes.store(now, &mut before.0[at..]);
            lanes.store(ahead, &mut motion.0[at..]);
        }
    }
}
