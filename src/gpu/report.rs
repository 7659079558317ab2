//! The one readback of an epoch: the status block and the sums.

use super::Gpu;
use super::layout::{self, SUM_WORDS, highest, sum};
use crate::Result;
use crate::backend::{Census, Cost, Extremes, Plan, Stage, Status};
use crate::model::{Model, V3};
use crate::physics::grid::Bounds;

pub struct Report {
    pub block: layout::Status,
    sums: Vec<f64>,
}

impl Gpu {
    pub(super) fn read_report(&mut self) -> Result<Report> {
        let [status, sums, report] =
            ["status", "sums", "report"].map(|name| self.buffers.get(name).clone());
        self.encoder().copy_buffer_to_buffer(&status, 0, &report, 0, status.size());
        self.encoder().copy_buffer_to_buffer(&sums, 0, &report, status.size(), sums.size());
        self.submit()?;
        let words: Vec<u32> = self.device.read_staged(&report)?;
        let (block, sums) = words.split_at(size_of::<layout::Status>() / 4);
        let block = bytemuck::pod_read_unaligned(bytemuck::cast_slice(block));
        Ok(Report { block, sums: sums.chunks(SUM_WORDS).map(total).collect() })
    }
}

/// Adds up the integers of one sum; `sums.wgsl` explains them.
fn total(words: &[u32]) -> f64 {
    const MANTISSA_AND_BIAS: i32 = 23 + 127;
    let bins = words.chunks(2).map(|bin| (u64::from(bin[1]) << 32 | u64::from(bin[0])) as i64);
    (0..).zip(bins).map(|(bin, count)| count as f64 * 2_f64.powi(8 * bin - MANTISSA_AND_BIAS)).sum()
}

impl Report {
    pub fn status(&self, model: &Model) -> Status {
        let block = &self.block;
        let walls = &self.sums[sum::CENSUS_SUMS + 2 * model.sinks.len()..];
        Status {
            steps: block.steps,
            extremes: Extremes {
                overlap: self.highest(highest::OVERLAP),
                excess: block.excess.into(),
                impact: self.highest(highest::IMPACT),
                kick: self.highest(highest::KICK),
                outrun: self.highest(highest::OUTRUN),
            },
            final_excess: block.final_excess.into(),
            non_finite: Some(!block.highest[highest::NON_FINITE]).filter(|&id| id != u32::MAX),
            census: self.census(model),
            pairs: block.pairs.into(),
            rows: self.rows(),
            wall_impulses: walls.chunks(3).map(|axes| V3::new(axes[0], axes[1], axes[2])).collect(),
        }
    }

    fn census(&self, model: &Model) -> Census {
        let bound = |entry: usize| (self.block.highest[entry] ^ 1 << 31) as i32;
        let sinks = self.sums[sum::CENSUS_SUMS..].chunks(2).take(model.sinks.len());
        Census {
            grains: self.sums[sum::GRAINS] as u64,
            bounds: Bounds {
                min: std::array::from_fn(|axis| !bound(highest::LOWER_BOUND + axis)),
                max: std::array::from_fn(|axis| bound(highest::UPPER_BOUND + axis)),
            },
            kinetic_energy: self.sums[sum::KINETIC_ENERGY],
            top_pace: self.highest(highest::TOP_PACE),
            pace_squares: self.sums[sum::PACE_SQUARES],
            contacts: self.sums[sum::CONTACTS] as u64,
            load: self.sums[sum::LOAD],
            weighted_load: self.sums[sum::WEIGHTED_LOAD],
            sunk: sinks.map(|sink| (sink[0] as u64, sink[1])).collect(),
        }
    }

    fn highest(&self, entry: usize) -> f64 {
        f32::from_bits(self.block.highest[entry]).into()
    }

    fn rows(&self) -> u64 {
        u64::from(self.block.rows[1]) << 32 | u64::from(self.block.rows[0])
    }

    /// Adds the bytes that each stage's kernels read and wrote, counted from their fields. The
    /// candidates that the search looks at and rejects are left out.
    pub fn count_traffic(&self, plan: &Plan, grains: u64, costs: &mut [Cost]) {
        let (pairs, rows, steps) =
            (u64::from(self.block.pairs), self.rows(), u64::from(self.block.steps));
        let (slots, sweeps) = (grains + u64::from(self.block.copies), u64::from(plan.sweeps));
        let rounds = u64::from(self.block.highest[highest::ROUNDS]);
        for stage in Stage::ALL {
            costs[stage as usize].bytes += match stage {
                Stage::Neighbours => 500 * grains + (160 + 4 * rounds) * pairs,
                Stage::Contacts => 104 * pairs * (steps + 1) + 44 * rows,
                Stage::WarmStart => 80 * grains * steps + 168 * rows,
                Stage::Sweeps => 200 * rows * sweeps + 128 * slots * steps * (sweeps - 1),
                Stage::Integrate => 76 * rows + 160 * grains * steps,
                Stage::Measure => 68 * grains + 32 * pairs,
            };
        }
    }
}
