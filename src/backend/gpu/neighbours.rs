//! Sorts the grains, and lists and colours their pairs.

use super::Gpu;
use super::buffers::{Aliases, Role, catalogue};
use super::layout::launch::{EACH_FOUND, EACH_GRAIN, EACH_PAIR, EACH_PAIR_IF_COPIES};
use super::layout::{COLOURS, Call, SCAN_BLOCK, WORKGROUP};
use super::recorder::Threads::{Count, Scheduled};
use crate::Result;
use crate::backend::Plan;
use crate::model::Method;

impl Gpu {
    pub(super) fn neighbours(&mut self, plan: &Plan) -> Result<()> {
        for (name, role, size) in catalogue(&self.capacity, &self.model) {
            if role == Role::Counter && size > 0 {
                let buffer = self.buffers.get(name).clone();
                self.recorder.encoder(&self.device).clear_buffer(&buffer, 0, Some(size));
            }
        }
        self.steps_done = 0;
        let (old, grains) = (self.accepted, self.accepted.survivors);
        self.dispatch("bin", Count(old.grains))?;
        self.scan(plan.grid.buckets + 1, &[("values", "buckets")])?;
        self.dispatch("reorder", Count(old.grains))?;
        self.dispatch("first_probes", Count(grains))?;

        self.pose_parts(false)?;
        self.dispatch("search", Count(grains))?;
        self.list_markers(false)?;
        self.scan(grains + 1, &[("values", "pair_starts")])?;
        self.dispatch("after_counting", Count(1))?;
        self.dispatch_with("search", Scheduled(EACH_GRAIN), Call::flag(true), &[])?;
        self.list_markers(true)?;

        let by_block = self.model.solver.method == Method::BlockJacobi;
        if by_block {
            self.dispatch_with(
                "find_blocks",
                Count(grains),
                Call::default(),
                &[("new_blocks", "blocks")],
            )?;
            self.dispatch("count_foreign", Scheduled(EACH_FOUND))?;
        }
        self.dispatch("count_copies", Scheduled(EACH_GRAIN))?;
        for round in 1..=self.capacity.rounds {
            self.dispatch_with("colour_round", Scheduled(EACH_FOUND), Call::index(round), &[])?;
        }
        self.dispatch("after_colouring", Count(1))?;

        self.dispatch("link", Count(old.known))?;
        self.dispatch("arrange", Scheduled(EACH_FOUND))?;
        self.dispatch("after_arranging", Count(1))?;
        if self.model.shapes.is_some() {
            self.dispatch("recall_chains", Scheduled(EACH_PAIR))?;
        }
        if self.variant.has_laws {
            self.dispatch("recall_holds", Scheduled(EACH_PAIR))?;
        }
        self.dispatch("sign_in", Scheduled(EACH_PAIR_IF_COPIES))?;
        self.dispatch("assign_copies", Scheduled(EACH_PAIR_IF_COPIES))?;
        if by_block { self.list_blocks(plan) } else { Ok(()) }
    }

    fn list_markers(&mut self, are_counted: bool) -> Result<()> {
        match self.model.marker_pairs.len() as u32 {
            0 => Ok(()),
            pairs => self.dispatch_with("list_markers", Count(pairs), Call::flag(are_counted), &[]),
        }
    }

    fn list_blocks(&mut self, plan: &Plan) -> Result<()> {
        let keys = plan.grid.blocks() * COLOURS as u32;
        self.dispatch("take_seats", Scheduled(EACH_GRAIN))?;
        self.dispatch("list_by_block", Scheduled(EACH_PAIR))?;
        self.scan(keys + 1, &[("values", "block_starts")])?;
        self.dispatch_with("list_by_block", Scheduled(EACH_PAIR), Call::flag(true), &[])
    }

    pub(super) fn scan(&mut self, count: u32, values: Aliases) -> Result<()> {
        self.dispatch_with(
            "scan_blocks",
            Count(count.div_ceil(SCAN_BLOCK) * WORKGROUP),
            Call::index(count),
            values,
        )?;
        self.dispatch_with("scan_totals", Count(1), Call::index(count), values)?;
        self.dispatch_with("add_totals", Count(count), Call::index(count), values)
    }
}
