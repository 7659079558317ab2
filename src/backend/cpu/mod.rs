//! The `cpu` and `reference` back ends: one engine, on `f32` vector lanes or on scalar `f64`.

mod accepted;
mod access;
mod bodies;
mod buckets;
mod colour;
mod contacts;
mod gauges;
mod hubs;
mod inspect;
mod integrate;
mod joints;
mod kernels;
mod lanes;
mod laws;
mod loads;
mod measure;
mod neighbours;
mod phases;
mod records;
mod responses;
mod search;
mod shaped;
mod simd;
mod slabs;
mod slots;
mod solve;
mod storage;
mod sweep;
#[cfg(test)]
mod tests;
mod tiles;
mod warm_start;

use std::sync::Arc;
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use self::accepted::Accepted;
use self::bodies::Free;
use self::integrate::Travel;
use self::joints::Joints;
use self::kernels::Kernels;
use self::lanes::{OneLane, Record};
use self::records::{Fields, Memory, RowBlock};
use self::shaped::Shaped;
use self::slabs::Slab;
use self::tiles::Tile;
use super::{Backend, Census, Cost, Extremes, Plan, Solves, Stage, Status, Watch};
use crate::model::{Contact, Forest, Grain, History, Model, Partner, State, Wall};
use crate::physics::Real;
use crate::physics::dynamics::motion::Reach;
use crate::{Error, Result};

/// The least number of grains in a slab: enough to fill the lanes of each colour many times over.
const SLAB_SIZE: usize = 1024;
/// Shapes cost several times as much, so fewer are worth a thread.
const SHAPED_SLAB_SIZE: usize = 320;
const GRAINS_PER_TASK: usize = 1024;

pub struct Host<R> {
    model: Arc<Model>,
    /// In the pose of the step that has been reached, or among shapes in its trial pose.
    walls: Vec<Wall<R>>,
    steps_done: u32,
    forest: Forest<R>,
    readings: Vec<f64>,
    shaped: Shaped<R>,
    kernels: Box<dyn Kernels<R>>,
    /// One thread, and all of them.
    pools: Arc<[ThreadPool; 2]>,
    slab_size: usize,
    costs: [Cost; Stage::ALL.len()],
    accepted: Accepted<R>,

    // By grain, in this epoch's order.
    grains: Vec<Grain<R>>,
    /// Its place in the accepted state.
    origins: Vec<u32>,
    reaches: Vec<Reach<R>>,
    first_slots: Vec<u32>,

    // By slot.
    owners: Vec<Partner>,
    motions: Vec<Record<R>>,
    /// The probes of spheres until the sweeps begin, and then the motions that the sweep before left.
    spare: Vec<Record<R>>,
    /// The inverse masses before any is shared out, if the solve will be measured.
    whole: Vec<R>,
    /// The motions without any impulse, if the solve will need them.
    unforced: Vec<Record<R>>,

    bodies: Vec<Free>,
    joints: Joints<R>,

    slabs: Vec<Slab>,
    tiles: Vec<Tile<R>>,
}

impl Host<f32> {
    pub fn cpu(model: Arc<Model>, threads: usize) -> Result<Self> {
        let slab_size = if model.shapes.is_some() { SHAPED_SLAB_SIZE } else { SLAB_SIZE };
        Self::new(model, kernels::fastest(), threads, slab_size)
    }

    /// The same code on one lane, to measure what the vectors gain.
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
    fn new(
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
            shaped: Shaped::new(&model),
            walls: Vec::new(),
            steps_done: 0,
            forest: model.forest.map(R::of),
            readings: Vec::new(),
            model,
            kernels,
            pools: Arc::new([pool(1)?, pool(threads)?]),
            slab_size,
            costs: Default::default(),
            accepted: Accepted::default(),
            grains: Vec::new(),
            origins: Vec::new(),
            reaches: Vec::new(),
            first_slots: Vec::new(),
            owners: Vec::new(),
            spare: Vec::new(),
            motions: Vec::new(),
            whole: Vec::new(),
            unforced: Vec::new(),
            bodies: Vec::new(),
            joints: Joints::default(),

            slabs: Vec::new(),
            tiles: Vec::new(),
        })
    }

    /// With one slab, waking another thread would cost more than it could take on.
    fn on_threads<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        let is_shared = self.accepted.grains.len() / 2 >= self.slab_size;
        Arc::clone(&self.pools)[usize::from(is_shared)].install(|| work(self))
    }

    fn epoch(&mut self, plan: &Plan) -> Status {
        let (mut steps, mut rows, mut non_finite) = (0, 0, None);
        let mut solves = Solves::default();
        self.timed(Stage::Neighbours, |host| host.neighbours(plan));
        let mut seen = self.timed(Stage::Contacts, |host| host.contacts(plan));
        // The overlap at the start is the last epoch's doing, and has been judged.
        let mut extremes = Extremes { excess: 0.0, ..seen };
        while steps < plan.steps {
            let watch = plan.watch_after(steps);
            self.timed(Stage::WarmStart, |host| host.warm_start(plan, watch));
            self.solve_in_rounds(plan, watch, &mut solves);
            if plan.interrupt.is_raised() {
                break;
            }
            rows += solves.constraints;
            let travel = self.timed(Stage::Integrate, |host| host.integrate(plan));
            seen = self.timed(Stage::Contacts, |host| host.contacts(plan));
            seen.excess = seen.excess.max(travel.breach);
            steps += 1;
            non_finite = travel.non_finite;
            let Travel { kick, outrun, skim, .. } = travel;
            extremes = extremes.max(seen).max(Extremes { kick, outrun, skim, ..seen });
            let fault =
                non_finite.is_some() || travel.outrun > 0.0 || seen.excess > plan.excess_limit;
            if fault || travel.spent {
                break;
            }
        }
        let divisions =
            if steps > 0 { self.timed(Stage::Integrate, |host| host.divide(plan)) } else { 0 };
        self.timed(Stage::Measure, |host| host.close(plan));
        let caught = self.grains.iter().take_while(|_| self.model.lists_catch);
        let caught = caught.filter(|grain| grain.sink.is_some()).map(|it| it.map(R::get)).collect();
        Status {
            caught,
            readings: std::mem::take(&mut self.readings),
            steps,
            extremes,
            final_excess: seen.excess,
            non_finite,
            solves,
            bodies: self.body_states(),
            joints: std::mem::take(&mut self.joints.statuses),
            census: Census { divisions, ..self.timed(Stage::Measure, |host| host.census(plan)) },
            pairs: self.pairs(),
            rows,
            wall_impulses: self.wall_impulses(),
            work: self.work(),
        }
    }

    fn solve_in_rounds(&mut self, plan: &Plan, watch: Watch, solves: &mut Solves) {
        solves.step_iterations = 0;
        self.timed(Stage::Sweeps, |host| host.solve(plan, watch, solves));
        let mut round = 1;
        while self.model.refines()
            && !plan.interrupt.is_raised()
            && self.timed(Stage::Refine, |host| host.refine(plan, round, solves))
        {
            self.timed(Stage::Sweeps, |host| host.solve(&plan.later(), watch, solves));
            round += 1;
        }
        solves.most_rounds = solves.most_rounds.max(round);
        self.costs[Stage::Sweeps as usize].bytes +=
            self.traffic(Stage::Sweeps) * u64::from(solves.step_iterations);
    }

    fn pose_walls(&mut self, plan: &Plan, steps: u32) {
        if self.walls.is_empty() || self.model.has_moving_walls() {
            let walls = self.model.surfaces.iter().map(|surface| plan.wall(surface, steps));
            self.walls = walls.map(|wall| wall.rounded()).collect();
        }
    }

    fn pairs(&self) -> u64 {
        self.tiles.iter().map(|tile| tile.memories.len() as u64).sum()
    }

    fn rows(&self) -> u64 {
        self.tiles.iter().flat_map(|tile| &tile.sources).map(|source| u64::from(source.count)).sum()
    }

    fn timed<T>(&mut self, stage: Stage, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let result = work(self);
        self.costs[stage as usize].seconds += start.elapsed().as_secs_f64();
        if stage != Stage::Sweeps {
            self.costs[stage as usize].bytes += self.traffic(stage);
        }
        result
    }

    /// The bytes that a stage, or one plain sweep, reads and writes, in cache or not.
    fn traffic(&self, stage: Stage) -> u64 {
        let (record, grain) = (size_of::<Record<R>>() as u64, size_of::<Grain<R>>() as u64);
        let lever = usize::from(self.has_shapes()) * size_of::<shaped::rows::LeverBlock<R>>();
        let row = ((size_of::<RowBlock<R>>() + lever) / lanes::BLOCK) as u64;
        let rows: u64 = self.tiles.iter().map(|tile| (tile.rows.len() * lanes::BLOCK) as u64).sum();
        let (grains, slots, pairs) =
            (self.grains.len() as u64, self.owners.len() as u64, self.pairs());
        let impulse = 3 * size_of::<R>() as u64;
        match stage {
            Stage::Neighbours => 4 * grains * grain + 3 * pairs * record,
            Stage::Contacts => {
                slots * (grain + 2 * record) + (pairs + rows) * (8 + 3 * record) + rows * row
            }
            Stage::WarmStart => rows * (8 + 2 * impulse + 4 * record),
            Stage::Sweeps => rows * (row + impulse + 4 * record) + slots * 4 * record,
            Stage::Refine => 3 * grains * grain + pairs * (2 * grain + record) + rows * row,
            Stage::Integrate => rows * 2 * (impulse + record) + grains * (2 * grain + 3 * record),
            Stage::Measure => grains * grain + pairs * record,
        }
    }
}

/// Every listed pair of a tile with its history, naming grains by place.
fn listed<'a, R: Real>(
    tile: &'a Tile<R>,
    owners: &'a [Partner],
) -> impl Iterator<Item = Contact<History<R>>> + 'a {
    let owners = &owners[tile.slots.clone()];
    let ends = tile.ends[0].iter().zip(&tile.ends[1]);
    tile.memories.iter().zip(ends).map(|(memory, (&a, &b))| Contact {
        grain: owners[a as usize].0,
        partner: owners[b as usize],
        history: Memory::from_fields(memory.0).history,
    })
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
        self.accepted.bodies = self.body_states();
        std::mem::swap(&mut self.accepted.grains, &mut self.grains);
        self.on_threads(|Self { accepted, tiles, owners, model, .. }| {
            let ends = accepted.ends();
            let contacts = |tile| listed(tile, owners).filter(|it| it.history.matters());
            accepted.contacts.fill(ends, tiles, contacts);
            if model.shapes.is_some() {
                accepted.touches.fill(ends, tiles, |tile| shaped::touches(tile, owners));
            }
            if !model.laws.is_empty() {
                accepted.holds.fill(ends, tiles, |tile| laws::holds(tile, owners));
            }
        });
        self.costs[Stage::Neighbours as usize].seconds += start.elapsed().as_secs_f64();
    }

    fn state(&mut self) -> Result<State> {
        if self.accepted.grains.len() >= storage::THRIFTY {
            // The next epoch makes all of these anew, and the state takes their place till then.
            (self.tiles, self.grains, self.reaches, self.motions, self.spare, self.unforced) =
                Default::default();
            storage::give_back();
        }
        Ok(self.accepted.state())
    }

    fn bytes(&self) -> u64 {
        use storage::bytes;
        let by_grain = bytes(&self.grains)
            + bytes(&self.reaches)
            + bytes(&self.origins)
            + bytes(&self.first_slots);
        let by_slot = bytes(&self.owners)
            + bytes(&self.whole)
            + bytes(&self.motions)
            + bytes(&self.spare)
            + bytes(&self.unforced);
        let tiles: u64 = self.tiles.iter().map(Tile::bytes).sum();
        self.accepted.bytes() + self.shaped.bytes() + by_grain + by_slot + tiles
    }

    fn copy_bandwidth(&mut self) -> Result<f64> {
        Ok(self.pools[1].install(storage::copy_bandwidth))
    }

    fn costs(&self) -> [Cost; Stage::ALL.len()] {
        self.costs
    }
}
