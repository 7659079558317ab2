//! The `gpu` back end. The state stays on the device, and the host reads one report an epoch.

pub mod adapter;
mod bandwidth;
mod buffers;
mod capacity;
mod clock;
mod contacts;
mod device;
mod examine;
mod inspect;
mod integrate;
mod joints;
mod kernels;
mod layout;
mod measure;
mod neighbours;
mod plant;
mod pool;
mod recorder;
mod refine;
mod report;
mod room;
mod shaders;
mod shapes;
mod solve;
#[cfg(test)]
mod tests;
mod transfer;
mod variant;
mod warm_start;

use std::collections::HashSet;
use std::sync::Arc;

pub use self::adapter::Adapter;
use self::buffers::{Buffers, Role, catalogue};
use self::capacity::{Capacity, PAIR_PADDING};
use self::clock::Clock;
use self::device::Device;
pub use self::examine::Examination;
use self::kernels::Kernels;
use self::pool::Lease;
use self::recorder::Recorder;
use self::report::Report;
pub use self::room::Room;
use self::variant::Variant;
use super::{Backend, Cost, Plan, Stage, Status, Watch};
use crate::model::{Body, Hold, Method, Model, State};
use crate::{Error, Result};

/// Each attempt learns what one more buffer needs, or doubles some rounds.
const MOST_GROWTHS: u32 = 30;

pub struct Gpu {
    model: Arc<Model>,
    variant: Variant,
    /// The steps of this epoch that have been recorded.
    steps_done: u32,
    device: Device,
    kernels: Kernels,
    buffers: Buffers,
    recorder: Recorder,
    capacity: Capacity,
    accepted: Extent,
    attempted: Extent,
    /// Whether the accepted state's pairs are still in the lists that its epoch made.
    owes_memory: bool,
    /// Bodies are few. They go up with each plan, and come back with its report.
    accepted_bodies: Vec<Body>,
    attempted_bodies: Vec<Body>,
    /// A state that there was no room to load. It can still be saved.
    stranded: Option<State>,
    /// The most pairs of a colour that shares its dispatch with others.
    sparse_pairs: u32,
    /// The entry points that have been dispatched.
    dispatched: HashSet<&'static str>,
    /// Whether verifying has found a fault, after which it poisons no buffer.
    is_faulty: bool,
    /// An entry point whose work is left undone, to show that verifying notices.
    #[cfg(test)]
    sabotaged: Option<String>,

    costs: [Cost; Stage::ALL.len()],
    clock: Option<Clock>,
    /// Last, so that the buffers are gone when the device is handed on.
    _lease: Lease,
}

/// How much of a state's buffers is in use.
#[derive(Clone, Copy, Default)]
struct Extent {
    grains: u32,
    /// The grains that no sink has taken.
    survivors: u32,
    /// The places in the list of pairs, and the pairs there that remember something.
    pairs: u32,
    known: u32,
    touches: u32,
}

impl Gpu {
    pub fn new(adapter: &Adapter, model: Arc<Model>) -> Result<Self> {
        let (lease, device, kernels) = Lease::take(adapter, &model)?;
        let variant = Variant::of(&model);
        Ok(Self {
            kernels,
            variant,
            steps_done: 0,
            model,
            clock: Clock::new(&device),
            device,
            buffers: Buffers::new(variant),
            recorder: Recorder::default(),
            capacity: Capacity::for_grains(0),
            accepted: Extent::default(),
            attempted: Extent::default(),
            owes_memory: false,
            costs: Default::default(),
            accepted_bodies: Vec::new(),
            attempted_bodies: Vec::new(),
            stranded: None,
            sparse_pairs: layout::SPARSE_PAIRS,
            dispatched: HashSet::new(),
            is_faulty: false,
            #[cfg(test)]
            sabotaged: None,
            _lease: lease,
        })
    }

    /// Makes a small scene's fuller colours count as crowded, so that it runs the kernels of a large one too.
    fn crowded_beyond(mut self, pairs: usize) -> Self {
        self.sparse_pairs = pairs as u32;
        self
    }

    fn epoch(&mut self, plan: &Plan) -> Result<Report> {
        self.prepare(plan)?;
        self.record(Stage::Neighbours, |gpu| gpu.neighbours(plan))?;
        self.record(Stage::Contacts, |gpu| gpu.contacts(false))?;
        for done in 0..plan.steps {
            let watch = plan.watch_after(done);
            self.record(Stage::WarmStart, |gpu| gpu.warm_start(plan, watch))?;
            self.record(Stage::Sweeps, |gpu| gpu.solve(plan, watch))?;
            if self.model.shapes.is_some() {
                self.further_rounds(plan, watch)?;
            }
            self.record(Stage::Integrate, |gpu| gpu.integrate(plan, watch))?;
            self.record(Stage::Contacts, |gpu| gpu.contacts(true))?;
        }
        if self.capacity.ids > 0 && plan.steps > 0 {
            self.record(Stage::Integrate, |gpu| gpu.divide(plan))?;
        }
        self.record(Stage::Measure, Self::measure)?;
        self.read_report()
    }

    /// Jacobi and APGD give every end of every pair a copy.
    fn has_one_colour(&self) -> bool {
        matches!(self.model.solver.method, Method::Jacobi | Method::Apgd)
    }

    fn fit(&mut self, wanted: fn(Role) -> bool) -> Result<()> {
        let before = self.buffers.made;
        self.buffers.fit((&self.device, &self.capacity, &self.model), wanted)?;
        self.costs[Stage::Neighbours as usize].allocations += self.buffers.made - before;
        Ok(())
    }

    fn memorise(&mut self) -> Result<()> {
        if !self.owes_memory {
            return Ok(());
        }
        self.capacity.remember(self.accepted.known.into(), self.device.largest_buffer);
        self.fit(|role| role == Role::Known)?;
        self.owes_memory = false;
        let pairs = recorder::Threads::Count(self.accepted.pairs);
        self.record(Stage::Neighbours, |gpu| gpu.dispatch("memorise", pairs))
    }

    fn prepare(&mut self, plan: &Plan) -> Result<()> {
        self.memorise()?;
        self.capacity.keeps_unforced |= plan.needs_unforced(&self.model, plan.watch);
        if plan.watch == Watch::History {
            self.capacity.noted = u64::from(plan.sweeps) + 1;
        }
        if self.has_one_colour() {
            (self.capacity.colours, self.capacity.rounds) = (self.capacity.colours.min(1), 1);
        }
        self.capacity.solves = self.capacity.solves.min(self.model.most_rounds());
        if self.model.fastest_growth() > 0.0 {
            // Room for every grain to divide.
            let grains = (2 * u64::from(self.accepted.survivors)).next_power_of_two();
            self.capacity.grains = self.capacity.grains.max(grains);
            self.capacity.ids = (u64::from(plan.next_id) + 1).next_power_of_two();
        }
        self.fit(|_| true)?;
        self.upload_plan(plan);
        Ok(())
    }

    fn pair_capacity(&self) -> u32 {
        (self.capacity.pairs + PAIR_PADDING) as u32
    }

    fn export(&mut self) -> Result<State> {
        self.memorise()?;
        self.submit()?;
        let known = self.download_known()?;
        let holds = known.iter().zip(self.download_holds("known_holds", self.accepted.known)?);
        let holds = holds.filter(|it| it.1 != Hold::default()).map(|(it, hold)| it.map(|_| hold));
        Ok(State::from_places(
            self.accepted_bodies.clone(),
            self.download_grains("old_", self.accepted)?,
            known.iter().map(|contact| contact.map(|it| it.map(f64::from))),
            self.download_touches(&known)?.into_iter(),
            holds,
        ))
    }

    fn load_within(&mut self, state: &State, capacity: Capacity) -> Result<()> {
        self.capacity =
            Capacity { rows: capacity.rows.max(state.touches.len() as u64), ..capacity };
        self.capacity.remember(state.contacts.len() as u64, self.device.largest_buffer);
        let is_first = self.buffers.is_empty();
        self.fit(|_| true)?;
        if is_first {
            self.upload_model();
            self.upload_mechanisms();
        }
        self.upload_holds(state);
        self.upload_state(state);
        self.upload_shapes(state);
        let grains = state.grains.len() as u32;
        self.attempted = Extent {
            grains,
            survivors: grains,
            pairs: 0,
            known: state.contacts.len() as u32,
            touches: state.touches.len() as u32,
        };
        self.attempted_bodies =
            state.bodies.iter().map(|body| body.map(|x| (x as f32).into())).collect();
        self.accept();
        self.owes_memory = false;
        self.submit()
    }
}

impl Backend for Gpu {
    fn load(&mut self, state: &State) -> Result<()> {
        let grains = state.grains.len() as u64;
        let capacity = match self.capacity {
            _ if self.buffers.is_empty() => Capacity::for_grains(grains),
            // A source loads a slightly larger state again and again.
            old if grains > old.grains => Capacity { grains: grains + grains / 8, ..old },
            old => old,
        };
        let loaded = self.load_within(state, capacity);
        self.stranded = loaded.is_err().then(|| state.clone());
        loaded
    }

    fn attempt(&mut self, plan: &Plan) -> Result<Status> {
        let dropped = || {
            Error::device(
                "the GPU dropped part of its work; check the driver's log, or use the cpu back end",
            )
        };
        for _ in 0..MOST_GROWTHS {
            let report = self.epoch(plan)?;
            self.capacity.adapt(&report.block, &self.model, self.device.largest_buffer);
            if report.block.overflowed != 0 {
                continue;
            }
            let (mut status, grains) = (
                report.status(&self.model, plan),
                self.accepted.survivors + report.block.divisions,
            );
            // Some drivers end work that takes too long, and report success.
            let counted =
                status.census.grains + status.census.sunk.iter().map(|sunk| sunk.0).sum::<u64>();
            if counted != u64::from(grains)
                || (status.steps < plan.steps && report.block.stopped == 0)
            {
                return Err(dropped());
            }
            if plan.watch == Watch::History && status.steps == plan.steps {
                let noted = self.download("convergence", status.solves.last.iteration + 1)?;
                status.solves.history = noted.iter().map(layout::Quality::widened).collect();
            }
            status.caught = self.download_catch(report.block.caught)?;
            self.attempted_bodies.clone_from(&status.bodies);
            report.count_traffic(&self.model, plan, grains.into(), &mut self.costs);
            self.attempted = Extent {
                grains,
                survivors: status.census.grains as u32,
                pairs: report.block.padded_pairs,
                known: report.block.known,
                touches: report.block.refinement.rows,
            };
            return Ok(status);
        }
        Err(dropped())
    }

    fn accept(&mut self) {
        self.buffers.swap_states(&catalogue(&self.capacity, &self.model));
        (self.accepted, self.owes_memory) = (self.attempted, true);
        self.accepted_bodies.clone_from(&self.attempted_bodies);
    }

    fn state(&mut self) -> Result<State> {
        if let Some(state) = &self.stranded {
            return Ok(state.clone());
        }
        self.export().or_else(|_| {
            // On a full device, the working buffers must make way for those of the export.
            self.submit()?;
            self.buffers.shed(&catalogue(&self.capacity, &self.model), &self.kernels["memorise"]);
            self.device.wait(None)?;
            self.export()
        })
    }

    fn bytes(&self) -> u64 {
        self.buffers.bytes()
    }

    fn copy_bandwidth(&mut self) -> Result<f64> {
        self.time_copies()
    }

    fn costs(&self) -> [Cost; Stage::ALL.len()] {
        self.costs
    }
}
