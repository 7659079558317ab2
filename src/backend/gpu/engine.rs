//! Runs the stages of an epoch in order, and keeps the accepted and the attempted state.

use super::traffic;
use crate::physics::solver::monitor::Convergence;
use std::sync::Arc;

use super::bandwidth::time_copies;
use super::capacity::Capacity;
use super::catalogue::{all_buffers, fit};
use super::device::adapter::Adapter;
use super::device::buffers::Role;
use super::device::recorder::{Recorder, Threads};
use super::epoch::{Crowding, Epoch, Extent};
use super::shaders::buffer::{Binding, Buffer};
use super::shaders::kernel::Kernel;
use super::shaders::layout;
use super::shaders::linker::link;
use super::shaders::variant::Variant;
use super::stages::{broadphase, integrate, measure, narrowphase, seam, solver};
use super::transfer::report::{self, Report};
use super::transfer::{self, edits, fixed, histories, state};
use crate::backend::plan::{Plan, Watch};
use crate::backend::stage::{Cost, Stage};
use crate::backend::status::Status;
use crate::backend::{Backend, Local, Selection};
use crate::model::{Body, Columns, Model, State};
use crate::{Error, Result};

/// The most times that an epoch is tried for lack of room. Each try learns the size of one more
/// buffer, or doubles a budget of rounds.
const MOST_GROWTHS: u32 = 30;

pub struct Gpu {
    adapter: Adapter,
    pub(super) model: Arc<Model>,
    pub(super) recorder: Recorder,
    pub(super) capacity: Capacity,
    pub(super) accepted: Extent,
    attempted: Extent,
    /// Bodies are few, so they are uploaded with each plan and read back with its report.
    accepted_bodies: Vec<Body>,
    attempted_bodies: Vec<Body>,
    /// Whether the accepted state's histories have yet to be copied out of its epoch's pair lists.
    histories_pending: bool,
    /// A state that there was no room to load. It can still be saved.
    stranded: Option<State>,
    pub(super) crowding: Crowding,
    /// Whether `coulee verify` has found a fault, after which no buffer is poisoned with NaN.
    pub is_faulty: bool,
}

/// Records a whole epoch. After a fault, the device skips the remaining work.
fn record_epoch(gpu: &mut Recorder, epoch: &Epoch) -> Result<()> {
    broadphase::record(gpu.stage(Stage::Broadphase), epoch)?;
    seam::list(gpu, epoch)?;
    narrowphase::record(gpu.stage(Stage::Narrowphase), epoch, 0)?;
    for done in 0..epoch.plan.steps {
        // An interrupt waits for one step, as it does on the host.
        let goes_on = |it: layout::Status| match done {
            0 => !epoch.plan.anywhere(it.stopped != 0),
            _ => epoch.plan.goes_on(it.stopped == 0),
        };
        if !seam::status(gpu, epoch)?.is_none_or(goes_on) {
            break;
        }
        let watch = epoch.plan.watch_after(done);
        solver::warm_start(gpu.stage(Stage::WarmStart), epoch, watch)?;
        solver::solve(gpu.stage(Stage::Sweeps), epoch, watch)?;
        if epoch.model.has_shapes() {
            record_further_rounds(gpu, epoch, watch, done)?;
        }
        let impulses = solver::answer(epoch, watch);
        measure::read_contacts(gpu.stage(Stage::Integrate), epoch.model, impulses)?;
        integrate::record(gpu, epoch, impulses)?;
        narrowphase::record(gpu.stage(Stage::Narrowphase), epoch, done + 1)?;
    }
    if epoch.capacity.ids > 0 && epoch.plan.steps > 0 {
        integrate::divide(gpu.stage(Stage::Integrate), epoch)?;
    }
    measure::record(gpu.stage(Stage::Measure), epoch)
}

/// Records the budgeted rounds of ReLCP. The device skips those that the step does not need.
fn record_further_rounds(gpu: &mut Recorder, epoch: &Epoch, watch: Watch, done: u32) -> Result<()> {
    let later = &Epoch { plan: &epoch.plan.later(), ..*epoch };
    for round in 1..=epoch.capacity.solves {
        gpu.stage(Stage::Refine);
        if epoch.model.refines() {
            narrowphase::refine(gpu, epoch, done)?;
        }
        let overlaps = seam::status(gpu, epoch)?.map(|it| epoch.plan.anywhere(it.overlaps != 0));
        solver::end_round(
            gpu,
            if round == 1 { epoch } else { later },
            watch,
            overlaps == Some(true),
        )?;
        if overlaps == Some(false) {
            break;
        }
        if round < epoch.capacity.solves {
            solver::refresh(gpu, later, solver::after(0))?;
            solver::solve(gpu.stage(Stage::Sweeps), later, watch)?;
        }
    }
    Ok(())
}

impl Gpu {
    pub fn new(adapter: &Adapter, model: Arc<Model>) -> Result<Self> {
        Ok(Self {
            adapter: adapter.clone(),
            recorder: Recorder::new(adapter, &model)?,
            model,
            capacity: Capacity::for_grains(0),
            accepted: Extent::default(),
            attempted: Extent::default(),
            accepted_bodies: Vec::new(),
            attempted_bodies: Vec::new(),
            histories_pending: false,
            stranded: None,
            crowding: Crowding { pairs: layout::SPARSE_PAIRS, sub_bodies: layout::CROWDED_BODY },
            is_faulty: false,
        })
    }

    /// Splits the borrow of `self` into the recorder and the data that the stages read.
    pub(super) fn epoch<'a>(&'a mut self, plan: &'a Plan) -> (&'a mut Recorder, Epoch<'a>) {
        let Self { model, recorder, capacity, accepted, crowding, .. } = self;
        let variant = Variant::of(model);
        (
            recorder,
            Epoch { model, variant, plan, capacity, accepted: *accepted, crowding: *crowding },
        )
    }

    /// Makes room for an epoch, uploads its plan, and clears its counters.
    pub(super) fn prepare(&mut self, plan: &Plan) -> Result<()> {
        self.keep_histories()?;
        self.capacity.make_room_for(&self.model, plan, self.accepted.survivors);
        fit(&mut self.recorder, &self.model, &self.capacity, |_| true)?;
        let bodies = self.accepted_bodies.clone();
        let (gpu, epoch) = self.epoch(plan);
        transfer::plan::upload(gpu, &epoch, &bodies);
        for (buffer, role, size) in all_buffers(epoch.model, epoch.capacity) {
            if role == Role::Counter && size > 0 {
                gpu.clear(buffer, size);
            }
        }
        Ok(())
    }

    /// Copies the accepted state's histories out of the lists that the next epoch will overwrite.
    fn keep_histories(&mut self) -> Result<()> {
        if !self.histories_pending {
            return Ok(());
        }
        self.capacity.remember(self.accepted.known.into(), self.recorder.device().largest_array);
        fit(&mut self.recorder, &self.model, &self.capacity, |role| role == Role::Known)?;
        self.histories_pending = false;
        let pairs = Threads::Count(self.accepted.pairs);
        self.recorder.stage(Stage::Broadphase).dispatch(Kernel::KeepHistories, pairs)
    }

    fn export(&mut self) -> Result<State> {
        self.keep_histories()?;
        self.recorder.submit()?;
        state::download(&self.recorder, &self.model, self.accepted, self.accepted_bodies.clone())
    }

    /// Frees the working buffers that an export does not need.
    pub(super) fn shed(&mut self) -> Result<()> {
        let linked = link(Kernel::KeepHistories, self.model.has_shapes())?;
        let kept: Vec<_> = linked.buffers().map(|it| Binding::from_number(it.0).buffer).collect();
        self.recorder.buffers.shed(&all_buffers(&self.model, &self.capacity), &kept);
        Ok(())
    }

    pub(super) fn load_within(&mut self, state: &State, capacity: Capacity) -> Result<()> {
        self.capacity =
            Capacity { rows: capacity.rows.max(state.manifold_points.len() as u64), ..capacity };
        self.capacity.remember(state.contacts.len() as u64, self.recorder.device().largest_array);
        fit(&mut self.recorder, &self.model, &self.capacity, |_| true)?;
        if !self.recorder.buffers.has_state() {
            fixed::upload(&self.recorder, &self.model);
        }
        self.attempted = state::upload(&self.recorder, &self.model, state);
        self.attempted_bodies =
            state.bodies.iter().map(|body| body.map(|x| (x as f32).into())).collect();
        self.accept();
        self.histories_pending = false;
        self.recorder.submit()
    }

    /// The extent of the accepted state, if that is on the device.
    fn editable(&self) -> Result<Extent> {
        match self.stranded {
            Some(_) => {
                Err(Error::device("the GPU has no room for the grains; use the cpu back end"))
            }
            None => Ok(self.accepted),
        }
    }

    /// The status of an epoch whose buffers were large enough.
    fn conclude(&mut self, plan: &Plan, report: &Report) -> Result<Status> {
        let Self { model, recorder, .. } = self;
        let mut status = report.status(model, plan);
        let grains = self.accepted.survivors + report.block.divisions;
        // Some drivers end work that takes too long, and report success.
        let counted = status.statistics.grains
            + status.statistics.removed.iter().map(|removed| removed.0).sum::<u64>();
        let ghosts = plan.halo.as_ref().map_or(0, |halo| halo.ghosts as u64);
        let is_short =
            status.steps < plan.steps && report.block.stopped == 0 && plan.halo.is_none();
        if counted + ghosts != u64::from(grains) || is_short {
            return Err(dropped_work());
        }
        if let Some(halo) = &plan.halo {
            status.solves.last = halo.network.reduce(status.solves.last, Convergence::merge);
        }
        if plan.watch == Watch::History && status.steps == plan.steps {
            let noted = recorder.download(Buffer::Convergence, status.solves.last.iteration + 1)?;
            status.solves.history = noted.iter().map(layout::Convergence::widened).collect();
        }
        status.caught = state::download_catch(recorder, model, report.block.caught)?;
        traffic::count(report, model, plan, grains.into(), &mut recorder.costs);
        self.attempted_bodies.clone_from(&status.bodies);
        self.attempted = Extent {
            grains,
            survivors: status.statistics.grains as u32 + report.block.ghosts,
            pairs: report.block.padded_pairs,
            known: report.block.known,
            manifold_points: report.block.refinement.rows,
        };
        Ok(status)
    }
}

fn dropped_work() -> Error {
    Error::device(
        "the GPU dropped part of its work; check the driver's log, or use the cpu back end",
    )
}

impl Backend for Gpu {
    fn load(&mut self, state: &State) -> Result<()> {
        let grains = state.grains.len() as u64;
        let capacity = match self.recorder.buffers.has_state() {
            true => Capacity { grains: grains.max(self.capacity.grains), ..self.capacity },
            false => Capacity::for_grains(grains),
        };
        let loaded = self.load_within(state, capacity);
        self.stranded = loaded.is_err().then(|| state.clone());
        loaded
    }

    fn attempt(&mut self, plan: &Plan) -> Result<Status> {
        for _ in 0..MOST_GROWTHS {
            self.prepare(plan)?;
            let (gpu, epoch) = self.epoch(plan);
            if let Err(error) = record_epoch(gpu, &epoch) {
                // What an interrupted epoch has recorded must not run after the next one's uploads.
                return gpu.submit().and(Err(error));
            }
            let report = report::read(gpu)?;
            self.capacity.adapt(&report.block, &self.model, self.recorder.device().largest_array);
            if !plan.anywhere(report.block.overflowed != 0) {
                return self.conclude(plan, &report);
            }
        }
        Err(dropped_work())
    }

    fn accept(&mut self) {
        self.recorder.buffers.swap_states(&all_buffers(&self.model, &self.capacity));
        self.accepted = self.attempted;
        self.accepted_bodies.clone_from(&self.attempted_bodies);
        self.histories_pending = true;
    }

    fn state(&mut self) -> Result<State> {
        if let Some(state) = &self.stranded {
            return Ok(state.clone());
        }
        self.export().or_else(|_| {
            // On a full device, the working buffers must make way for those of the export.
            self.recorder.submit()?;
            self.shed()?;
            self.recorder.device().wait(None)?;
            self.export()
        })
    }

    fn part(&mut self, selection: Selection) -> Result<State> {
        let grains = self.editable()?.grains;
        let part = edits::fetch(&mut self.recorder, &self.model, grains, selection)?;
        Ok(State { bodies: self.accepted_bodies.clone(), ..part })
    }

    fn append(&mut self, part: &State) -> Result<()> {
        let grains = self.editable()?.grains;
        let added = part.grains.len() as u32;
        let needed = u64::from(grains + added);
        if needed > self.capacity.grains {
            // A source appends again and again.
            self.capacity.grains = needed + needed / 8;
        }
        edits::append(&mut self.recorder, &self.model, grains, part)?;
        self.accepted.grains += added;
        self.accepted.survivors += added;
        Ok(())
    }

    fn replace(&mut self, part: &State) -> Result<()> {
        let grains = self.editable()?.grains;
        edits::store(&mut self.recorder, &self.model, grains, part)?;
        let removed = part.grains.iter().filter(|grain| grain.sink.is_some());
        self.accepted.survivors -= removed.count() as u32;
        Ok(())
    }

    fn edit_columns(
        &mut self,
        ids: &[u32],
        edit: &mut dyn FnMut(&mut Columns<f64>),
    ) -> Result<bool> {
        let grains = self.editable()?.grains;
        edits::edit_columns(&mut self.recorder, &self.model, grains, ids, edit)
    }

    fn set_model(&mut self, model: Arc<Model>) -> Result<()> {
        if Variant::of(&model) != Variant::of(&self.model) {
            // Other kernels need other buffers, so the state goes by way of the host.
            let state = self.state()?.suited_to(&model);
            let costs = self.costs();
            *self = Self { crowding: self.crowding, ..Self::new(&self.adapter, model)? };
            self.recorder.costs = costs;
            return self.load(&state);
        }
        let old = std::mem::replace(&mut self.model, model);
        if !fixed::have_same_tables(&old, &self.model) {
            fit(&mut self.recorder, &self.model, &self.capacity, |role| role == Role::Input)?;
            fixed::upload_tables(&self.recorder, &self.model);
        }
        Ok(())
    }

    fn bytes(&self) -> u64 {
        self.recorder.buffers.bytes()
    }

    fn copy_bandwidth(&mut self) -> Result<f64> {
        time_copies(&mut self.recorder)
    }

    fn costs(&self) -> [Cost; Stage::ALL.len()] {
        self.recorder.costs
    }
}

impl Local for Gpu {
    fn histories_of(&mut self, ids: &[u32]) -> Result<State> {
        self.keep_histories()?;
        let extent = self.editable()?;
        histories::fetch(&mut self.recorder, &self.model, extent, ids)
    }

    fn add_histories(&mut self, histories: State) -> Result<()> {
        self.keep_histories()?;
        let Extent { known, manifold_points, .. } = self.editable()?;
        let largest = self.recorder.device().largest_array;
        self.capacity.remember(u64::from(known) + histories.contacts.len() as u64, largest);
        let rows = u64::from(manifold_points) + histories.manifold_points.len() as u64;
        self.capacity.rows = self.capacity.rows.max(rows);
        let Self { recorder, model, capacity, accepted, .. } = self;
        histories::append(recorder, model, capacity, accepted, histories)
    }
}
