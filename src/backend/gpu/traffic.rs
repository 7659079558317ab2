//! Counts the bytes that each stage's kernels read and write, for the benchmarks.

use super::capacity::phases;
use super::shaders::layout::{self, highest};
use super::transfer::report::Report;
use crate::backend::plan::Plan;
use crate::backend::stage::{Cost, Stage};
use crate::model::{Method, Model};

/// A tile reads a member's slot number twice, and reads and writes its motion.
const MEMBER_BYTES: u64 = 2 * 4 + 2 * 32;
/// Extrapolation reads and writes a slot's last velocity and spin.
const BEFORE_BYTES: u64 = 2 * 24;

/// Adds an epoch's bytes, counted from the fields that the kernels touch, whether or not those are
/// in cache. The candidates that the broadphase examines and rejects are left out.
pub fn count(report: &Report, model: &Model, plan: &Plan, grains: u64, costs: &mut [Cost]) {
    let block = &report.block;
    let solver = &model.solver;
    let [pairs, steps, sub_bodies, members] =
        [block.pairs, block.steps, block.sub_bodies, block.members].map(u64::from);
    let rows = report.rows();
    let slots = grains + sub_bodies;
    let sweeps = report.solves(model, plan).iterations / steps.max(1);
    let monitored = u64::from(solver.needs_monitor()) * 450 * rows * sweeps;
    let passes = sweeps << u32::from(solver.symmetric);
    let extrapolations =
        if solver.method == Method::Apgd { sweeps / 2 } else { sweeps.saturating_sub(1) };
    let shaped = u64::from(model.has_shapes());
    let colliders = shaped * layout::COLLIDER_BYTES;
    let jacobians = shaped * layout::JACOBIAN_BYTES * rows;
    let checks = u64::from(block.refinement.rounds) * u64::from(model.refines());
    let phases = phases(model, plan).len() as u64;
    let tiled = phases.min(1);
    let colouring = match phases {
        0 => 4 * u64::from(block.highest[highest::ROUNDS]) * pairs,
        _ => (32 + 4 * phases) * grains + 212 * pairs + 20 * members + 12 * u64::from(block.bids),
    };
    // Outside a tile, a row also reads its slot numbers, and reads and writes both motions.
    let [update, guess] = match phases {
        0 => [204 * rows, if shaped == 1 { 168 * rows } else { 72 * slots * steps + 144 * rows }],
        _ => [72, 36].map(|own| (own + 8 * shaped) * rows + MEMBER_BYTES * members * steps),
    };
    let extrapolation = match solver.method {
        Method::GaussSeidel if phases > 0 => {
            BEFORE_BYTES * grains + (64 + BEFORE_BYTES) * sub_bodies
        }
        _ => (64 + BEFORE_BYTES) * slots,
    };
    for stage in Stage::ALL {
        costs[stage as usize].bytes += match stage {
            Stage::Broadphase => 500 * grains + (190 + 2 * colliders) * pairs + colouring,
            Stage::Narrowphase => {
                ((96 + 4 * tiled + 2 * colliders) * pairs + colliders * grains) * (steps + 1)
                    + (56 + 8 * tiled) * rows
                    + 2 * jacobians
            }
            Stage::WarmStart => 80 * grains * steps + guess + jacobians,
            Stage::Sweeps => {
                (update + jacobians + 68 * sub_bodies * steps) * passes
                    + extrapolation * steps * extrapolations
                    + monitored
            }
            Stage::Refine => ((84 + colliders) * grains + (32 + 2 * colliders) * pairs) * checks,
            Stage::Integrate => {
                76 * rows + jacobians + ((160 + colliders) * grains + 4 * tiled * pairs) * steps
            }
            Stage::Measure => 136 * grains + 32 * pairs,
        };
    }
}
