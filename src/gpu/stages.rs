//! The dispatches of each stage.

use super::Gpu;
use super::buffers::{Aliases, Role, catalogue};
use super::layout::launch::{
    EACH_FOUND, EACH_GRAIN, EACH_HUB, EACH_PAIR, EACH_PAIR_IF_HUBS, EACH_ROW, EACH_SLOT,
};
use super::layout::{Call, SCAN_BLOCK, WORKGROUP};
use super::recorder::Threads::{Count, Scheduled};
use crate::Result;
use crate::backend::Plan;
use crate::physics::contact::momentum;

/// The names of the impulses, by the parity of the number of sweeps done.
pub const IMPULSES: [Aliases; 2] = [
    &[("latest_impulses", "even_impulses"), ("older_impulses", "odd_impulses")],
    &[("latest_impulses", "odd_impulses"), ("older_impulses", "even_impulses")],
];

fn index(index: u32) -> Call {
    Call { index, ..Call::default() }
}

fn flag(flag: bool) -> Call {
    Call { flag: flag.into(), ..Call::default() }
}

impl Gpu {
    pub(super) fn neighbours(&mut self, plan: &Plan) -> Result<()> {
        for (name, role, _) in catalogue(&self.capacity, &self.model) {
            // `arrange` leaves gaps between the colours, which must read as no pair.
            if role == Role::Counter || name == "pairs" {
                let buffer = self.buffers.get(name).clone();
                self.encoder().clear_buffer(&buffer, 0, None);
            }
        }
        let (old, grains) = (self.accepted, self.accepted.survivors);
        self.dispatch("bin", Count(old.grains))?;
        self.scan(plan.grid.buckets + 1, &[("values", "buckets")])?;
        self.dispatch("reorder", Count(old.grains))?;
        self.dispatch("first_probes", Count(grains))?;

        self.dispatch("search", Count(grains))?;
        self.scan(grains + 1, &[("values", "pair_starts")])?;
        self.dispatch("after_counting", Count(1))?;
        self.dispatch_with("search", Scheduled(EACH_GRAIN), flag(true), &[])?;

        self.dispatch("find_hubs", Scheduled(EACH_GRAIN))?;
        for round in 1..=self.capacity.rounds {
            self.dispatch_with("colour_round", Scheduled(EACH_FOUND), index(round), &[])?;
        }
        self.dispatch("after_colouring", Count(1))?;

        self.dispatch("link", Count(old.pairs))?;
        self.dispatch("arrange", Scheduled(EACH_FOUND))?;
        self.dispatch("after_arranging", Count(1))?;
        self.dispatch("sign_in", Scheduled(EACH_PAIR_IF_HUBS))?;
        self.dispatch("assign_copies", Scheduled(EACH_PAIR_IF_HUBS))
    }

    pub(super) fn scan(&mut self, count: u32, values: Aliases) -> Result<()> {
        self.dispatch_with(
            "scan_blocks",
            Count(count.div_ceil(SCAN_BLOCK) * WORKGROUP),
            index(count),
            values,
        )?;
        self.dispatch_with("scan_totals", Count(1), index(count), values)?;
        self.dispatch_with("add_totals", Count(count), index(count), values)
    }

    pub(super) fn contacts(&mut self, after_step: bool) -> Result<()> {
        self.dispatch("make_rows", Scheduled(EACH_PAIR))?;
        self.dispatch_with("after_contacts", Count(1), flag(after_step), &[])
    }

    pub(super) fn warm_start(&mut self) -> Result<()> {
        self.dispatch("release", Scheduled(EACH_GRAIN))?;
        self.dispatch("lend", Scheduled(EACH_HUB))?;
        self.pass_over_colours("apply_first_guesses", 0.0, &[])
    }

    pub(super) fn sweeps(&mut self, plan: &Plan) -> Result<()> {
        let mut owed = 0.0;
        for (done, beta) in momentum(plan.sweeps, plan.momentum_cap).enumerate() {
            self.pass_over_colours("sweep", owed, IMPULSES[done % 2])?;
            owed = beta as f32;
            if done + 1 < plan.sweeps as usize {
                self.dispatch_with(
                    "extrapolate",
                    Scheduled(EACH_SLOT),
                    Call { beta: owed, ..Call::default() },
                    &[],
                )?;
            }
        }
        Ok(())
    }

    fn pass_over_colours(
        &mut self,
        entry: &'static str,
        beta: f32,
        aliases: Aliases,
    ) -> Result<()> {
        for colour in 0..self.capacity.colours {
            self.dispatch_with(
                entry,
                Scheduled(EACH_ROW + colour as usize),
                Call { beta, ..index(colour) },
                aliases,
            )?;
        }
        self.dispatch("merge", Scheduled(EACH_HUB))
    }

    pub(super) fn integrate(&mut self, plan: &Plan) -> Result<()> {
        self.dispatch_with(
            "remember",
            Scheduled(EACH_PAIR),
            Call::default(),
            IMPULSES[plan.sweeps as usize % 2],
        )?;
        self.dispatch("move_grains", Scheduled(EACH_GRAIN))
    }

    pub(super) fn measure(&mut self) -> Result<()> {
        self.dispatch("count_grains", Count(self.accepted.survivors))?;
        self.dispatch("count_contacts", Count(self.pair_capacity()))
    }
}
