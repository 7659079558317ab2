//! The capacities of the buffers and the budgets of dispatches, and how they adapt to a scene.

use crate::physics::collision::tiling::{MOST_PHASES, Phase, Tiling};
use std::fmt::Debug;

use super::shaders::layout::{self, COLOURS, SPARE_ROWS, WORKGROUP, highest};
use crate::backend::plan::{Plan, Watch};
use crate::model::{Method, Model, V3};

/// A dense bed lists about five pairs per grain.
const MOST_PAIRS_PER_GRAIN: u64 = 7;
/// The rows per grain in a dense bed of spheres, and in one of other shapes.
const ROWS_PER_GRAIN: [u64; 2] = [4, 7];
/// Room to begin each colour at a whole workgroup.
const PAIR_PADDING: u64 = COLOURS as u64 * WORKGROUP as u64;
const ROW_PADDING: u64 = PAIR_PADDING + COLOURS as u64 * SPARE_ROWS as u64;
/// The bytes of the widest field of a pair, or of a row of spheres.
const PAIR_FIELD: u64 = 16;
/// Colouring takes about a hundred rounds. This limit makes a faulty device that never finishes
/// fail instead of crawling.
const MOST_ROUNDS: u32 = 2048;
/// Spare entries in each list, so that a small scene does not grow it again and again.
const LEEWAY: u64 = 2048;
/// A grain that was split is likely to be split again, and an epoch that cannot merge it is repeated.
const MERGING_EPOCHS: u32 = 32;
/// The warm start numbers the two ends of each row in one word.
const MOST_PAIRS: u64 = (1 << 31) - (1 << 20);

/// How many items of each kind there is room for. No result depends on any of these numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capacity {
    pub grains: u64,
    /// `pairs` and `rows` exclude the padding between colours.
    pub pairs: u64,
    pub rows: u64,
    /// The pairs of the accepted state that have a history.
    pub known: u64,
    pub sub_bodies: u64,
    /// The colours for which a dispatch is recorded. The dispatch of a sparse colour is empty.
    pub colours: u32,
    /// The rounds of colouring that are recorded.
    pub rounds: u32,
    /// The iterations whose convergence can be logged.
    pub noted: u64,
    /// Whether any solve has needed to save the unconstrained motions.
    pub keeps_unconstrained: bool,
    /// The solves that are recorded for each step, in a scene with shapes.
    pub solves: u32,
    /// The grain ids that cell division can rank, or zero if no grain grows.
    pub ids: u64,
    /// The most tilings that an epoch has used, and the most tiles.
    pub phases: u64,
    pub tiles: u64,
    /// For how many more epochs the merging of split grains is recorded, though none was split.
    pub merging_epochs: u32,
    /// The bodies that many workgroups can merge, and whether the last epoch had any.
    pub crowded_bodies: u32,
    pub merges_crowds: bool,
    /// The copies in the halo of a rank.
    pub copies: u64,
    /// The slots of the table in which a fluid's crowding is measured. It is a power of two, or zero.
    pub nodes: u64,
}

/// The number of tiles in each phase of an epoch. Block Jacobi has one phase, of its blocks.
pub fn phases(model: &Model, plan: &Plan) -> Vec<u32> {
    match &plan.tiling {
        _ if model.solver.method == Method::BlockJacobi => vec![plan.grid.blocks()],
        Some(tiling) => tiling.phases.iter().map(Phase::tiles).collect(),
        None => Vec::new(),
    }
}

impl Capacity {
    pub fn for_grains(grains: u64) -> Self {
        Self {
            grains,
            pairs: 4 * grains + LEEWAY,
            rows: 2 * grains + LEEWAY,
            sub_bodies: grains / 64 + LEEWAY,
            colours: 24,
            rounds: 48,
            solves: 2,
            ..Self::default()
        }
    }

    /// What a dense bed of this scene's grains needs.
    pub fn for_bed(grains: u64, model: &Model) -> Self {
        let has_shapes = model.has_shapes();
        let pairs = MOST_PAIRS_PER_GRAIN * grains + LEEWAY;
        let sub_bodies = match model.solver.method {
            Method::GaussSeidel => grains / 4,
            Method::BlockJacobi => 3 * grains,
            Method::Jacobi | Method::Apgd => 2 * pairs,
        };
        let phases = match model.solver.method {
            Method::BlockJacobi => 1,
            _ => MOST_PHASES as u64 * u64::from(model.solver.is_tiled(grains)),
        };
        let rows = ROWS_PER_GRAIN[usize::from(has_shapes)] * grains + LEEWAY;
        Self {
            pairs,
            rows: if phases > 0 && !has_shapes { pairs } else { rows },
            phases,
            tiles: phases * Tiling::most_in_phase(grains),
            known: 4 * grains + LEEWAY,
            nodes: (4 * grains).next_power_of_two() * u64::from(model.fluid.is_some()),
            sub_bodies: sub_bodies + LEEWAY,
            keeps_unconstrained: has_shapes || model.solver.needs_monitor(),
            ..Self::for_grains(grains)
        }
    }

    /// The length of the pair list, in which each colour begins at a whole workgroup.
    pub fn padded_pairs(&self) -> u64 {
        self.pairs + PAIR_PADDING
    }

    pub fn padded_rows(&self, model: &Model) -> u64 {
        if model.has_shapes() { self.rows.max(1) } else { self.rows + ROW_PADDING }
    }

    /// Each row of shapes has a manifold point. A scene of spheres has none.
    pub fn manifold_points(&self, model: &Model) -> u64 {
        self.padded_rows(model) * u64::from(model.has_shapes())
    }

    /// The number of grains and bodies.
    pub fn owners(&self, model: &Model) -> u64 {
        self.grains + model.bodies.len() as u64
    }

    pub fn slots(&self, model: &Model) -> u64 {
        self.owners(model) + self.sub_bodies
    }

    pub fn most_pairs(largest_array: u64) -> u64 {
        (largest_array / PAIR_FIELD).saturating_sub(ROW_PADDING).min(MOST_PAIRS)
    }

    pub fn most_grains(largest_array: u64) -> u64 {
        Self::most_pairs(largest_array) / MOST_PAIRS_PER_GRAIN
    }

    /// Adapts to a plan, and makes room for the grains that may be born during its epoch.
    pub fn make_room_for(&mut self, model: &Model, plan: &Plan, survivors: u32) {
        self.keeps_unconstrained |= plan.needs_unconstrained(model, plan.watch);
        if plan.watch == Watch::History {
            self.noted = u64::from(plan.sweeps) + 1;
        }
        if model.solver.method.has_one_colour() {
            self.colours = self.colours.min(1);
            self.rounds = 1;
        }
        let phases = phases(model, plan);
        let tiles: u64 = phases.iter().map(|&tiles| u64::from(tiles)).sum();
        self.phases = self.phases.max(phases.len() as u64);
        if tiles > self.tiles {
            self.tiles = 2 * tiles;
        }
        if !phases.is_empty() && !model.has_shapes() {
            // The rows of a tile lie where its pairs do.
            self.rows = self.rows.max(self.pairs);
        }
        self.solves = self.solves.min(model.most_rounds());
        if let Some(halo) = &plan.halo {
            follow(&mut self.copies, halo.copies() as u64, u64::MAX);
            // The host hears of each round, and records no more than are needed.
            self.solves = model.most_rounds();
        }
        if let Some(fluid) = &model.fluid {
            let cells = V3::from(plan.statistics.bounds.size())
                .times(fluid.per_cell)
                .map(|count| count + 4.0);
            let nodes = (8.0 * f64::from(survivors)).min(cells.x * cells.y * cells.z) as u64;
            self.nodes = self.nodes.max((2 * nodes + LEEWAY).next_power_of_two());
        }
        if model.fastest_growth() > 0.0 {
            // Every grain may divide.
            self.grains = self.grains.max((2 * u64::from(survivors)).next_power_of_two());
            self.ids = (u64::from(plan.next_id) + 1).next_power_of_two();
        }
    }

    /// Makes room for the histories of `known` pairs.
    pub fn remember(&mut self, known: u64, largest_array: u64) {
        follow(&mut self.known, known, Self::most_pairs(largest_array));
    }

    /// Makes room for what an epoch needed. Spare colours and rounds cost dispatches, so those
    /// budgets come down again.
    pub fn adapt(&mut self, needed: &layout::Status, model: &Model, largest_array: u64) {
        let most_pairs = Self::most_pairs(largest_array);
        let was_listed = u64::from(needed.pairs) <= self.pairs;
        follow(&mut self.pairs, needed.pairs.into(), most_pairs);
        if !was_listed {
            return;
        }
        let most_slots = largest_array / size_of::<layout::Motion>() as u64;
        let most_sub_bodies = most_slots.saturating_sub(self.grains + model.bodies.len() as u64);
        follow(&mut self.sub_bodies, needed.sub_bodies.into(), most_sub_bodies);
        let refinement = needed.refinement;
        let most_rows =
            if model.has_shapes() { largest_array / layout::JACOBIAN_BYTES } else { most_pairs };
        follow(&mut self.rows, refinement.most_rows.into(), most_rows);
        if refinement.ran_short != 0 {
            self.solves *= 2;
        } else if needed.overflowed == 0 {
            self.solves = (refinement.most_rounds + 1).max(self.solves - 1);
        }
        self.merging_epochs = match needed.split_grains {
            0 => self.merging_epochs.saturating_sub(1),
            _ => MERGING_EPOCHS,
        };
        self.crowded_bodies = self.crowded_bodies.max(needed.crowded_bodies);
        self.merges_crowds = needed.crowded_bodies > 0;
        self.colours = needed.nearly_crowded_colours;
        self.rounds = if needed.uncoloured > 0 {
            MOST_ROUNDS.min(2 * self.rounds)
        } else {
            (needed.highest[highest::ROUNDS] + 12).max(self.rounds - 1)
        };
    }
}

/// Grows `room` a little before it must, since an overflow means repeating the epoch.
fn follow(room: &mut u64, needed: u64, most: u64) {
    if needed + needed / 64 > *room {
        // A need that has leapt is likely to go on rising.
        let leap = needed.saturating_sub(*room).min(needed / 32);
        *room = (needed + needed / 24 + leap + LEEWAY).min(most).max(needed);
    }
}
