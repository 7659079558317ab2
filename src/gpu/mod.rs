//! The `gpu` back end. The state stays on the device, and the host reads one report an epoch.

mod buffers;
mod clock;
mod device;
mod inspect;
mod joints;
mod kernels;
mod layout;
mod plant;
mod pool;
mod recorder;
mod report;
mod shapes;
mod solve;
mod stages;
#[cfg(test)]
mod tests;
mod transfer;
mod variant;

use std::sync::Arc;

use self::buffers::{Buffers, Capacity, PAIR_PADDING, catalogue};
use self::clock::Clock;
pub use self::device::Adapter;
use self::device::Device;
use self::kernels::Kernels;
use self::layout::highest;
use self::pool::Lease;
use self::recorder::Recorder;
use self::report::Report;
use self::variant::Variant;
use crate::backend::{Backend, Cost, Plan, Stage, Status, Watch};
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
    /// Bodies are few. They go up with each plan, and come back with its report.
    accepted_bodies: Vec<Body>,
    attempted_bodies: Vec<Body>,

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
    pairs: u32,
    touches: u32,
}

impl Gpu {
    pub fn new(adapter: &Adapter, model: Arc<Model>) -> Result<Self> {
        let (lease, device, kernels) = Lease::take(adapter, &model)?;
        Ok(Self {
            kernels,
            variant: Variant::of(&model),
            steps_done: 0,
            model,
            clock: Clock::new(&device),
            device,
            buffers: Buffers::default(),
            recorder: Recorder::default(),
            capacity: Capacity::for_grains(0),
            accepted: Extent::default(),
            attempted: Extent::default(),
            costs: Default::default(),
            accepted_bodies: Vec::new(),
            attempted_bodies: Vec::new(),
            _lease: lease,
        })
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

    fn prepare(&mut self, plan: &Plan) -> Result<()> {
        if plan.watch == Watch::History {
            self.capacity.noted = u64::from(plan.sweeps) + 1;
        }
        if self.has_one_colour() {
            (self.capacity.colours, self.capacity.rounds) = (1, 1);
        }
        self.capacity.solves = self.capacity.solves.min(self.model.most_rounds());
        if self.model.fastest_growth() > 0.0 {
            // Room for every grain to divide.
            let grains = (2 * u64::from(self.accepted.survivors)).next_power_of_two();
            self.capacity.grains = self.capacity.grains.max(grains);
            self.capacity.ids = (u64::from(plan.next_id) + 1).next_power_of_two();
        }
        self.buffers.fit(&self.device, &self.capacity, &self.model)?;
        self.upload_plan(plan);
        Ok(())
    }

    /// Makes room for what an epoch needed. Spare colours and rounds cost dispatches, so those
    /// budgets come down again.
    fn adapt_capacity(&mut self, needed: &layout::Status) {
        let capacity = &mut self.capacity;
        let (pairs, copies) = (u64::from(needed.pairs), u64::from(needed.copies));
        if pairs > capacity.pairs {
            capacity.pairs = (pairs + pairs / 4)
                .min(Capacity::most_pairs(self.device.largest_buffer))
                .max(pairs);
            return;
        }
        if copies > capacity.copies {
            let most = (self.device.largest_buffer / size_of::<layout::Motion>() as u64)
                .saturating_sub(capacity.grains + self.model.bodies.len() as u64);
            capacity.copies = (copies + copies / 2).min(most).max(copies);
        }
        let refinement = needed.refinement;
        let touches = u64::from(refinement.most_rows);
        if touches > capacity.touches {
            let most = self.device.largest_buffer / layout::LEVER_BYTES;
            capacity.touches = (touches + touches / 4).min(most).max(touches);
        }
        if refinement.ran_short != 0 {
            capacity.solves *= 2;
        } else if needed.overflowed == 0 {
            capacity.solves = (refinement.most_rounds + 1).max(capacity.solves - 1);
        }
        let (colours, rounds) = (needed.colours + 2, needed.highest[highest::ROUNDS] + 12);
        capacity.colours =
            colours.max(capacity.colours.saturating_sub(1)).min(layout::COLOURS as u32);
        capacity.rounds = if needed.uncoloured > 0 {
            2 * capacity.rounds
        } else {
            rounds.max(capacity.rounds - 1)
        };
    }

    fn pair_capacity(&self) -> u32 {
        (self.capacity.pairs + PAIR_PADDING) as u32
    }

    fn load_within(&mut self, state: &State, capacity: Capacity) -> Result<()> {
        self.capacity = Capacity {
            pairs: capacity.pairs.max(state.contacts.len() as u64),
            touches: capacity.touches.max(state.touches.len() as u64),
            ..capacity
        };
        let is_first = self.buffers.is_empty();
        self.buffers.fit(&self.device, &self.capacity, &self.model)?;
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
            pairs: state.contacts.len() as u32,
            touches: state.touches.len() as u32,
        };
        self.attempted_bodies =
            state.bodies.iter().map(|body| body.map(|x| (x as f32).into())).collect();
        self.accept();
        self.submit()
    }
}

impl Backend for Gpu {
    fn load(&mut self, state: &State) -> Result<()> {
        let grains = state.grains.len() as u64;
        if self.buffers.is_empty() {
            return self.load_within(state, Capacity::for_grains(grains));
        }
        // A source loads a slightly larger state again and again.
        let grains =
            if grains > self.capacity.grains { grains + grains / 8 } else { self.capacity.grains };
        self.load_within(state, Capacity { grains, ..self.capacity })
    }

    fn attempt(&mut self, plan: &Plan) -> Result<Status> {
        let dropped = || {
            Error::device(
                "the GPU dropped part of its work; check the driver's log, or use the cpu back end",
            )
        };
        for _ in 0..MOST_GROWTHS {
            let report = self.epoch(plan)?;
            self.adapt_capacity(&report.block);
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
                touches: report.block.refinement.rows,
            };
            return Ok(status);
        }
        Err(dropped())
    }

    fn accept(&mut self) {
        self.buffers.swap_states(&catalogue(&self.capacity, &self.model));
        self.accepted = self.attempted;
        self.accepted_bodies.clone_from(&self.attempted_bodies);
    }

    fn state(&mut self) -> Result<State> {
        let pairs = self.download_pairs("old_", self.accepted)?;
        let (mut contacts, mut holds) = (Vec::new(), Vec::new());
        let mut beside = self.download_holds("old_", self.accepted)?.into_iter();
        for (contact, hold) in pairs.map(|contact| (contact, beside.next())) {
            let Some(contact) = contact.filter(|contact| contact.history.matters()) else {
                continue;
            };
            holds.extend(
                hold.filter(|&hold| hold != Hold::default()).map(|hold| contact.map(|_| hold)),
            );
            contacts.push(contact);
        }
        let grains = self.download_grains("old_", self.accepted)?;
        Ok(State::from_places(
            self.accepted_bodies.clone(),
            grains,
            contacts.into_iter(),
            self.download_touches(self.accepted)?.into_iter(),
            holds.into_iter(),
        ))
    }

    fn costs(&self) -> [Cost; Stage::ALL.len()] {
        self.costs
    }
}
