//! Runs the stages of an epoch in order, and passes each the data that it needs.

use std::sync::Arc;
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::colliders::Colliders;
use super::context::Context;
use super::data::accepted::Accepted;
use super::data::layout::Layout;
use super::data::slots::Slots;
use super::data::tile::{Tile, count_pairs};
use super::data::world::World;
use super::integrate::{self, SolvedStep, StepMargins};
use super::kernels::joints::{Joints, Task};
use super::kernels::{self, Kernels};
use super::lanes::OneLane;
use super::measure::{gauges, heat, statistics};
use super::narrowphase::refine::{Refiner, try_poses};
use super::solver::{self, Seam, System, warm_start};
use super::storage::{self, LOW_MEMORY_GRAINS, release_memory};
use super::traffic::bytes_moved;
use super::{broadphase, narrowphase};
use crate::backend::plan::Plan;
use crate::backend::stage::{Cost, Stage};
use crate::backend::statistics::{Heat, Statistics};
use crate::backend::status::{Caught, Extremes, JointStatus, Solves, Status};
use crate::backend::{Backend, Local, Selection};
use crate::model::{Column, Columns, Model, Readings, State};
use crate::physics::Real;
use crate::{Error, Result};

/// The least number of grains in a slab: enough to fill the lanes of each colour many times over.
pub const SLAB_SIZE: usize = 1024;

/// Shapes cost several times as much as spheres, so a smaller slab is worth a thread.
const SHAPED_SLAB_SIZE: usize = 320;

pub struct Host<R> {
    pub(super) context: Context<R>,
    accepted: Accepted<R>,
    pub(super) world: World<R>,
    colliders: Colliders<R>,
    pub(super) layout: Layout,
    pub(super) tiles: Vec<Tile<R>>,
    pub(super) slots: Slots<R>,
    joints: Joints<R>,
    seam: Option<Seam>,
    /// What the gauges have read of the grains. Each tile has what they read of its contacts.
    pub(super) readings: Readings,
    /// The sums of the heat, and what each wall gave.
    heat: (Heat, Vec<f64>),
    /// Two thread pools: the first has one thread, and the second has all of them.
    pub(super) pools: Arc<[ThreadPool; 2]>,
    costs: [Cost; Stage::ALL.len()],
}

impl Host<f32> {
    pub fn cpu(model: Arc<Model>, threads: usize) -> Result<Self> {
        let slab_size = if model.has_shapes() { SHAPED_SLAB_SIZE } else { SLAB_SIZE };
        Self::new(model, kernels::fastest(), threads, slab_size)
    }

    /// The `cpu` back end on one lane, which serves to measure the gain from vector lanes.
    pub fn cpu_on_one_lane(model: Arc<Model>) -> Result<Self> {
        Self::new(model, Box::new(OneLane::default()), 1, SLAB_SIZE)
    }
}

impl Host<f64> {
    pub fn reference(model: Arc<Model>) -> Result<Self> {
        Self::new(model, Box::new(OneLane::default()), 1, usize::MAX)
    }
}

impl<R: Real> Host<R> {
    pub(super) fn new(
        model: Arc<Model>,
        kernels: Box<dyn Kernels<R>>,
        threads: usize,
        slab_size: usize,
    ) -> Result<Self> {
        let pool = |threads| {
            ThreadPoolBuilder::new().num_threads(threads).build().map_err(|cause| {
                Error::input(format!("cannot start {threads} threads: {cause}; ask for fewer"))
            })
        };
        Ok(Self {
            colliders: Colliders::new(&model),
            context: Context::new(model, kernels, slab_size),
            accepted: Accepted::default(),
            world: World::default(),
            layout: Layout::default(),
            tiles: Vec::new(),
            slots: Slots::default(),
            joints: Joints::default(),
            seam: None,
            readings: Readings::default(),
            heat: Default::default(),
            pools: Arc::new([pool(1)?, pool(threads)?]),
            costs: Default::default(),
        })
    }

    fn epoch(&mut self, plan: &Plan) -> Status {
        let mut status = Status::default();
        self.timed(Stage::Broadphase, |host| host.broadphase(plan));
        let at_start = self.timed(Stage::Narrowphase, |host| host.narrowphase(plan));
        // Overlap at the start is due to the previous epoch, and has already been judged.
        status.extremes = Extremes { excess: 0.0, ..at_start };
        status.final_excess = at_start.excess;
        while status.steps < plan.steps && self.step(plan, &mut status) {}
        let mut divisions = 0;
        if status.steps > 0 {
            divisions = self.timed(Stage::Integrate, |host| {
                integrate::divide(&host.context, plan, &mut host.world)
            });
        }
        let statistics = self.timed(Stage::Measure, |host| host.measure(plan));
        self.report(Status { statistics: Statistics { divisions, ..statistics }, ..status })
    }

    /// Takes one step with the rows already made, then makes the rows of the next step. Returns
    /// whether the epoch can go on.
    fn step(&mut self, plan: &Plan, status: &mut Status) -> bool {
        let watch = plan.watch_after(status.steps);
        let solves = &mut status.solves;
        solves.step_iterations = 0;
        self.timed(Stage::WarmStart, |host| warm_start::apply(&mut host.system(), plan, watch));
        self.timed(Stage::Sweeps, |host| solver::solve(&mut host.system(), plan, watch, solves));
        let mut round = 1;
        while self.context.model.refines()
            && !plan.interrupt.is_raised()
            && self.timed(Stage::Refine, |host| host.refine(plan, round, solves))
        {
            let later = plan.later();
            self.timed(Stage::Sweeps, |host| {
                solver::solve(&mut host.system(), &later, watch, solves)
            });
            round += 1;
        }
        solves.most_rounds = solves.most_rounds.max(round);
        self.count_traffic(Stage::Sweeps, solves.step_iterations);
        if plan.interrupt.is_raised() {
            return false;
        }
        let margins = self.timed(Stage::Integrate, |host| host.integrate(plan));
        let seen = self.timed(Stage::Narrowphase, |host| host.narrowphase(plan));
        let StepMargins {
            margin_needed,
            overrun,
            wall_speed,
            tunnelling,
            is_exhausted,
            non_finite,
        } = margins;
        status.steps += 1;
        status.rows += status.solves.constraints;
        status.non_finite = non_finite;
        status.final_excess = seen.excess.max(tunnelling);
        let moved =
            Extremes { margin_needed, overrun, wall_speed, excess: status.final_excess, ..seen };
        status.extremes = status.extremes.max(seen).max(moved);
        let fault =
            non_finite.is_some() || overrun > 0.0 || status.final_excess > plan.excess_limit;
        plan.goes_on(!fault && !is_exhausted)
    }

    pub(super) fn broadphase(&mut self, plan: &Plan) {
        let Self { context, accepted, world, colliders, layout, tiles, slots, .. } = self;
        // Ranks must agree, since a mixed epoch has its own form of spins and of histories.
        let mixes = context.kinds.mixes(&accepted.grains, context.slab_size);
        layout.is_mixed = context.model.has_shapes() && plan.anywhere(mixes);
        if accepted.is_mixed && !layout.is_mixed {
            accepted.load(&accepted.state());
        }
        let is_large = accepted.grains.len() >= LOW_MEMORY_GRAINS;
        if is_large {
            // Free what the last epoch worked on, so that the broadphase's lists can use its memory.
            tiles.iter_mut().for_each(Tile::release);
            slots.motions = Vec::new();
            slots.spare = Vec::new();
            release_memory();
        }
        broadphase::run(context, plan, accepted, world, colliders, layout, tiles);
        if is_large {
            release_memory();
        }
        slots.fit(layout);
        self.seam = plan.halo.as_ref().map(|halo| Seam::new(halo, world, layout));
        self.readings = Readings::default();
        let status = |&position| JointStatus { position, ..JointStatus::default() };
        self.joints.statuses = plan.joints.iter().map(status).collect();
    }

    pub(super) fn narrowphase(&mut self, plan: &Plan) -> Extremes {
        let Self { context, world, layout, colliders, slots, tiles, joints, .. } = self;
        narrowphase::fluid::immerse(context, plan, colliders, world);
        let of_contacts = narrowphase::run(context, plan, world, layout, colliders, slots, tiles);
        narrowphase::joints::make_rows(context, plan, world, joints).max(of_contacts)
    }

    pub(super) fn system(&mut self) -> System<'_, R> {
        let Self { context, world, layout, slots, tiles, joints, seam, .. } = self;
        System { context, world, layout, slots, tiles, joints, seam: seam.as_ref() }
    }

    /// Checks the trial pose after ReLCP round `round`. Returns whether another solve must follow,
    /// and prepares it if so.
    pub(super) fn refine(&mut self, plan: &Plan, round: u32, solves: &mut Solves) -> bool {
        let Self { context, world, layout, colliders, slots, tiles, .. } = self;
        try_poses(context, plan, world, layout, slots, colliders);
        let may_add = round < context.model.most_rounds();
        let added = Refiner { context, plan, layout, colliders, slots }.refine(tiles, may_add);
        let overlaps = plan.anywhere(added > 0);
        solves.capped += u32::from(overlaps && !may_add);
        if overlaps && may_add {
            colliders.tried.clear();
            solver::prepare_laws(&mut self.system(), plan, true);
            warm_start::refresh(&mut self.system());
        }
        overlaps && may_add
    }

    pub(super) fn integrate(&mut self, plan: &Plan) -> StepMargins {
        let Self { context, world, layout, colliders, slots, tiles, joints, .. } = self;
        let step = SolvedStep { context, plan, world, layout, colliders, slots };
        gauges::read_contacts(&step, tiles);
        if !context.model.joints.is_empty() {
            context.kernels.joints(joints, &context.model.islands, Task::Load);
        }
        let at_walls = step.remember(tiles);
        integrate::advance(context, plan, layout, colliders, slots, world).max(at_walls)
    }

    pub(super) fn measure(&mut self, plan: &Plan) -> Statistics {
        gauges::close(
            &self.context.model,
            plan,
            &self.accepted,
            &mut self.world,
            &mut self.readings,
        );
        self.heat = heat::conduct(&self.context, plan, &self.layout, &self.tiles, &mut self.world);
        self.statistics(plan)
    }

    pub(super) fn statistics(&self, plan: &Plan) -> Statistics {
        let Self { context, accepted, world, layout, tiles, .. } = self;
        let sums = statistics::sum_up(context, plan, accepted, world, layout, tiles);
        Statistics { heat: self.heat.0, drag_rate: world.drag_rate, ..sums }
    }

    /// Completes `status` with the results that the stages have gathered.
    fn report(&mut self, status: Status) -> Status {
        let Self { context, world, tiles, .. } = self;
        let places = (0..world.grains.len()).take_while(|_| context.model.lists_removed);
        let is_caught =
            |&place: &usize| world.grains[place].sink.is_some() && !world.is_ghost(place);
        let caught = places.filter(is_caught).map(|place| Caught {
            grain: world.grains[place].map(R::get),
            columns: world.columns.row(place).iter().map(|value| value.get()).collect(),
        });
        Status {
            caught: caught.collect(),
            bodies: world.body_states(),
            pairs: count_pairs(tiles),
            wall_impulses: statistics::wall_impulses(&context.model, tiles),
            tolls: statistics::tolls(&self.heat.1, tiles),
            laws: statistics::laws(tiles),
            readings: gauges::total(std::mem::take(&mut self.readings), tiles),
            joints: std::mem::take(&mut self.joints.statuses),
            ..status
        }
    }

    /// Runs `work` in a thread pool. A single slab gets one thread, since waking another would cost
    /// more than it saves.
    pub(super) fn on_threads<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        let is_shared = self.accepted.grains.len() / 2 >= self.context.slab_size;
        Arc::clone(&self.pools)[usize::from(is_shared)].install(|| work(self))
    }

    fn timed<T>(&mut self, stage: Stage, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let result = work(self);
        self.costs[stage as usize].seconds += start.elapsed().as_secs_f64();
        if stage != Stage::Sweeps {
            self.count_traffic(stage, 1);
        }
        result
    }

    fn count_traffic(&mut self, stage: Stage, times: u32) {
        let bytes = bytes_moved(stage, &self.layout, &self.tiles);
        self.costs[stage as usize].bytes += bytes * u64::from(times);
    }
}

impl<R: Real> Backend for Host<R> {
    fn load(&mut self, state: &State) -> Result<()> {
        self.on_threads(|host| host.accepted.load(state));
        Ok(())
    }

    fn attempt(&mut self, plan: &Plan) -> Result<Status> {
        Ok(self.on_threads(|host| host.epoch(plan)))
    }

    fn accept(&mut self) {
        let start = Instant::now();
        self.on_threads(|Self { context, accepted, world, layout, tiles, .. }| {
            accepted.replace(&context.model, world, layout, tiles);
        });
        self.costs[Stage::Broadphase as usize].seconds += start.elapsed().as_secs_f64();
    }

    fn state(&mut self) -> Result<State> {
        if self.accepted.grains.len() >= LOW_MEMORY_GRAINS {
            // The next epoch rebuilds all of these, so free their memory for the exported state.
            self.tiles = Vec::new();
            self.world = World::default();
            self.slots = Slots::default();
            release_memory();
        }
        Ok(self.accepted.state())
    }

    fn part(&mut self, selection: Selection) -> Result<State> {
        Ok(self.accepted.part(selection))
    }

    fn append(&mut self, part: &State) -> Result<()> {
        self.accepted.append(part);
        Ok(())
    }

    fn replace(&mut self, part: &State) -> Result<()> {
        self.accepted.overwrite(part);
        Ok(())
    }

    fn edit_columns(
        &mut self,
        ids: &[u32],
        edit: &mut dyn FnMut(&mut Columns<f64>),
    ) -> Result<bool> {
        Ok(self.accepted.edit_columns(ids, edit))
    }

    fn set_model(&mut self, model: Arc<Model>) -> Result<()> {
        let old = &self.context.model;
        if model.laws != old.laws {
            // The lists that a tile has depend on the laws.
            self.tiles.clear();
        }
        if model.laws.len() < old.laws.len()
            || Column::used_by(&model) != self.accepted.columns.used
        {
            self.load(&self.accepted.state().suited_to(&model))?;
        }
        self.context.set_model(model);
        Ok(())
    }

    fn bytes(&self) -> u64 {
        let by_grain = self.accepted.bytes() + self.world.bytes() + self.colliders.bytes();
        let tiles: u64 = self.tiles.iter().map(Tile::bytes).sum();
        by_grain + self.layout.bytes() + self.slots.bytes() + tiles
    }

    fn copy_bandwidth(&mut self) -> Result<f64> {
        Ok(self.pools[1].install(storage::copy_bandwidth))
    }

    fn costs(&self) -> [Cost; Stage::ALL.len()] {
        self.costs
    }
}

impl<R: Real> Local for Host<R> {
    fn histories_of(&mut self, ids: &[u32]) -> Result<State> {
        Ok(self.accepted.histories_of(ids))
    }

    fn add_histories(&mut self, histories: State) -> Result<()> {
        self.on_threads(|host| host.accepted.add_histories(histories));
        Ok(())
    }
}
