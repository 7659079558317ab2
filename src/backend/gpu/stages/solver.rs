//! The solver finds the impulses of one step: a warm start, and then sweeps over the rows.

use super::seam;
use crate::backend::gpu::capacity::Capacity;
use crate::backend::gpu::device::buffers::{Need, Role};
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::device::recorder::Threads::{Count, Scheduled};
use crate::backend::gpu::epoch::Epoch;
use crate::backend::gpu::shaders::buffer::{Alias, Buffer};
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::launch::{
    EACH_CROWDED, EACH_GRAIN, EACH_OPEN_PAIR, EACH_ROW, EACH_SLOT, EACH_SPLIT, EACH_TILE,
    EVERY_ROW, SPARSE_COLOURS,
};
use crate::backend::gpu::shaders::layout::{Call, Convergence, FACTOR_BYTES, LAW_ROW_BYTES, since};
use crate::backend::gpu::shaders::variant::Variant;
use crate::backend::gpu::transfer::report;
use crate::backend::plan::{Plan, Watch};
use crate::model::{Method, Model};
use crate::physics::joints::island::Since;
use crate::physics::solver::momentum::REFRESH_EVERY;
use crate::physics::solver::monitor::most_trials;
use crate::{Error, Result};

/// Where the kernels find the impulses, by the parity of the number of sweeps done.
const IMPULSES: [Impulses; 2] = [
    [
        (Buffer::LatestImpulses, Buffer::EvenImpulses.current()),
        (Buffer::OlderImpulses, Buffer::OddImpulses.current()),
    ],
    [
        (Buffer::LatestImpulses, Buffer::OddImpulses.current()),
        (Buffer::OlderImpulses, Buffer::EvenImpulses.current()),
    ],
];

/// In a solve to a tolerance, the host checks for convergence once in this many iterations. No
/// result depends on it.
const POLL_EVERY: u32 = 24;

/// The buffers of the latest impulses and of those before.
pub type Impulses = [Alias; 2];

/// The stage writes these buffers besides its own.
#[cfg_attr(not(test), expect(dead_code))]
pub const WRITES: &[Buffer] = &[
    Buffer::Motions,
    Buffer::RowNormals,
    Buffer::LatestImpulses,
    Buffer::OlderImpulses,
    Buffer::JointRows,
    Buffer::JointStatuses,
    Buffer::Launches,
    Buffer::CrowdedBodies,
];

pub fn buffers(model: &Model, capacity: &Capacity) -> Vec<Need> {
    let rows = capacity.padded_rows(model);
    let slots = capacity.slots(model);
    let with_laws = if model.laws.is_empty() { 1 } else { rows };
    let tracked = if model.solver.needs_monitor() || capacity.noted > 0 { rows } else { 0 };
    let is_forced = Variant::of(model).is_forced;
    vec![
        (Buffer::OddImpulses, Role::Work, 16 * rows),
        (Buffer::LawRows, Role::Work, LAW_ROW_BYTES[usize::from(model.has_shapes())] * with_laws),
        (Buffer::Unconstrained, Role::Work, 32 * slots * u64::from(capacity.keeps_unconstrained)),
        (Buffer::FreeGains, Role::Work, 16 * capacity.owners(model) * u64::from(is_forced)),
        (Buffer::HaloPlaces, Role::Work, 4 * capacity.copies),
        (Buffer::HaloMotions, Role::Work, 32 * (model.bodies.len() as u64 + 2 * capacity.copies)),
        (Buffer::WholeMasses, Role::Work, 4 * slots),
        (Buffer::LastEnds, Role::Counter, 4 * slots * u64::from(!model.has_shapes())),
        (Buffer::Before, Role::Work, 24 * slots),
        (Buffer::Factors, Role::Work, FACTOR_BYTES * model.islands.blocks.len() as u64),
        (Buffer::Trials, Role::Work, 32 * tracked),
        (Buffer::Iterates, Role::Work, 32 * tracked),
        (Buffer::Leads, Role::Work, 32 * tracked),
        (Buffer::Answers, Role::Work, 16 * tracked),
        (Buffer::Convergence, Role::Work, size_of::<Convergence>() as u64 * capacity.noted),
    ]
}

/// The buffers that hold the impulses after `sweeps` sweeps.
pub fn after(sweeps: u32) -> &'static Impulses {
    &IMPULSES[sweeps as usize % 2]
}

/// The buffers that hold the impulses once the solve is over.
pub fn answer(epoch: &Epoch, watch: Watch) -> &'static Impulses {
    let is_handed_over = watch.needs_monitor(&epoch.model.solver) || epoch.model.has_shapes();
    after(if is_handed_over { 0 } else { epoch.plan.sweeps })
}

/// Sets the unconstrained motions, prepares the law rows, and applies the first guesses.
pub fn warm_start(gpu: &mut Recorder, epoch: &Epoch, watch: Watch) -> Result<()> {
    let model = epoch.model;
    gpu.dispatch(epoch.kernel(Kernel::FreeSpheres, Kernel::FreeShapes), Scheduled(EACH_GRAIN))?;
    if epoch.merges() {
        gpu.dispatch(Kernel::SplitMasses, Scheduled(EACH_SPLIT))?;
    }
    if epoch.variant.has_laws {
        let prepare = epoch.kernel(Kernel::PrepareSphereLaws, Kernel::PrepareShapeLaws);
        gpu.dispatch(prepare, Scheduled(EACH_OPEN_PAIR))?;
    }
    if epoch.plan.needs_unconstrained(model, watch) {
        gpu.dispatch(Kernel::KeepUnconstrained, Scheduled(EACH_SLOT))?;
    }
    if watch.measures(&model.solver) {
        gpu.dispatch(Kernel::KeepMasses, Scheduled(EACH_SLOT))?;
    }
    seam::begin(gpu, epoch)?;
    if model.has_shapes() || epoch.is_tiled() {
        return pass_over_colours(gpu, epoch, Since::Refresh, after(0));
    }
    gpu.dispatch(Kernel::LinkRows, Scheduled(EVERY_ROW))?;
    gpu.dispatch_with(Kernel::CollectImpulses, Scheduled(EACH_SLOT), Call::default(), after(0))?;
    merge(gpu, epoch, Since::Refresh)
}

pub fn solve(gpu: &mut Recorder, epoch: &Epoch, watch: Watch) -> Result<()> {
    let Epoch { model, plan, .. } = *epoch;
    if watch.needs_monitor(&model.solver) {
        return monitored_solve(gpu, epoch, watch);
    }
    let mut owed = 0.0;
    for (done, beta) in (0..).zip(plan.momentum(model.solver.law)) {
        heed_interrupt(plan)?;
        sweep(gpu, epoch, done, owed, done > 0)?;
        owed = beta;
    }
    if watch == Watch::Answer {
        gpu.dispatch_with(
            Kernel::MeasureResiduals,
            Scheduled(EVERY_ROW),
            Call::default(),
            after(plan.sweeps),
        )?;
        gpu.dispatch(Kernel::UpdateMonitor, Count(1))?;
    }
    if model.has_shapes() && plan.sweeps % 2 == 1 {
        gpu.dispatch_with(Kernel::HandOver, Scheduled(EVERY_ROW), Call::default(), after(1))?;
    }
    seam::finish(gpu, epoch)
}

/// Ends a round of a step with shapes, and prepares the law rows of what ReLCP added in it.
/// `overlaps_anywhere` is whether any rank is known to need another.
pub fn end_round(
    gpu: &mut Recorder,
    epoch: &Epoch,
    watch: Watch,
    overlaps_anywhere: bool,
) -> Result<()> {
    if epoch.model.refines() && epoch.variant.has_laws {
        let unconstrained = [(Buffer::Motions, Buffer::Unconstrained.current())];
        gpu.dispatch_with(
            Kernel::PrepareShapeLaws,
            Scheduled(EACH_OPEN_PAIR),
            Call::flag(true),
            &unconstrained,
        )?;
    }
    let call = Call {
        index: epoch.plan.sweeps,
        beta: overlaps_anywhere.into(),
        ..Call::flag(watch.needs_monitor(&epoch.model.solver))
    };
    gpu.dispatch_with(Kernel::AfterRefining, Count(1), call, &[])
}

/// Recomputes the velocities from the latest impulses.
pub fn refresh(gpu: &mut Recorder, epoch: &Epoch, impulses: &Impulses) -> Result<()> {
    gpu.dispatch_with(Kernel::KeepUnconstrained, Scheduled(EACH_SLOT), Call::flag(true), &[])?;
    seam::begin(gpu, epoch)?;
    pass_over_colours(gpu, epoch, Since::Refresh, impulses)
}

/// Fails if the epoch has been interrupted. The work recorded so far leaves the accepted state
/// alone, so it does not matter whether it runs.
fn heed_interrupt(plan: &Plan) -> Result<()> {
    if plan.interrupt.is_raised() {
        Err(Error::simulation("the epoch was interrupted"))
    } else {
        Ok(())
    }
}

/// Queues as many trials as the solve could need. The device skips those that it does not.
fn monitored_solve(gpu: &mut Recorder, epoch: &Epoch, watch: Watch) -> Result<()> {
    let Epoch { model: Model { solver, .. }, plan, .. } = *epoch;
    let sweeps = u32::from(solver.method != Method::Apgd);
    let mut betas = std::iter::once(0.0).chain(plan.momentum(solver.law));
    measure_trial(gpu, 0, watch, after(0))?;
    for done in 0..most_trials(solver.method, plan.sweeps) {
        heed_interrupt(plan)?;
        if solver.tolerance.is_some() && done % POLL_EVERY == POLL_EVERY - 1 {
            let block = report::read(gpu)?.block;
            if block.stopped | block.monitor.done != 0 {
                break;
            }
        }
        obey_monitor(gpu, epoch, after(sweeps * done))?;
        if solver.method != Method::Apgd {
            sweep(gpu, epoch, done, betas.next().unwrap_or_default(), true)?;
        }
        measure_trial(gpu, done + 1, watch, after(sweeps * (done + 1)))?;
    }
    gpu.dispatch(Kernel::ConcludeSolve, Count(1))?;
    obey_monitor(gpu, epoch, after(0))
}

fn measure_trial(gpu: &mut Recorder, trial: u32, watch: Watch, impulses: &Impulses) -> Result<()> {
    let call = Call { index: trial, ..Call::flag(true) };
    gpu.dispatch_with(Kernel::MeasureResiduals, Scheduled(EVERY_ROW), call, impulses)?;
    let call = Call { flag: 1 + u32::from(watch == Watch::History), ..call };
    gpu.dispatch_with(Kernel::UpdateMonitor, Count(1), call, &[])
}

fn obey_monitor(gpu: &mut Recorder, epoch: &Epoch, impulses: &Impulses) -> Result<()> {
    gpu.dispatch_with(Kernel::ObeyMonitor, Scheduled(EVERY_ROW), Call::default(), impulses)?;
    if epoch.model.solver.rewrites_impulses() { refresh(gpu, epoch, impulses) } else { Ok(()) }
}

/// Records the next sweep after `done` sweeps, starting from a point extrapolated by `beta`.
fn sweep(
    gpu: &mut Recorder,
    epoch: &Epoch,
    done: u32,
    beta: f64,
    extrapolates: bool,
) -> Result<()> {
    let solver = &epoch.model.solver;
    if done > 0 && done.is_multiple_of(REFRESH_EVERY) {
        refresh(gpu, epoch, after(done))?;
    }
    let extrapolates = extrapolates && solver.momentum;
    // A tile of Gauss-Seidel extrapolates its members as it seats them.
    let in_tiles = extrapolates && epoch.is_tiled() && solver.method == Method::GaussSeidel;
    if extrapolates && (epoch.merges() || !in_tiles) {
        let call = Call { beta: beta as f32, ..Call::flag(in_tiles) };
        gpu.dispatch_with(Kernel::Extrapolate, Scheduled(EACH_SLOT), call, &[])?;
    }
    if in_tiles {
        pass_over_tiles(gpu, epoch, Since::Sweep(beta), true, after(done))?;
    } else {
        pass_over_colours(gpu, epoch, Since::Sweep(beta), after(done))?;
    }
    if solver.symmetric {
        pass_over_colours(gpu, epoch, Since::Return, after(done))
    } else {
        Ok(())
    }
}

/// The arguments of the kernels of a pass.
fn call_for(pass: Since) -> Call {
    match pass {
        Since::Refresh => Call::default(),
        Since::Sweep(beta) => Call { beta: beta as f32, ..Call::default() },
        Since::Return => Call::flag(true),
    }
}

/// Records one pass over the colours, which applies the impulses, sweeps, or sweeps backwards.
fn pass_over_colours(
    gpu: &mut Recorder,
    epoch: &Epoch,
    pass: Since,
    impulses: &Impulses,
) -> Result<()> {
    if epoch.is_tiled() {
        return pass_over_tiles(gpu, epoch, pass, false, impulses);
    }
    let [crowded, sparse] = match pass {
        Since::Refresh => [Kernel::ApplyImpulses, Kernel::ApplySparse],
        _ => [Kernel::Sweep, Kernel::SweepSparse],
    };
    let call = call_for(pass);
    let colours = epoch.capacity.colours;
    for turn in 0..=colours {
        let index = if call.flag == 0 { turn } else { colours - turn };
        let (kernel, launch) = match index < colours {
            true => (crowded, EACH_ROW + index as usize),
            false => (sparse, SPARSE_COLOURS),
        };
        gpu.dispatch_with(kernel, Scheduled(launch), Call { index, ..call }, impulses)?;
    }
    merge(gpu, epoch, pass)
}

/// The same in tiles, with a dispatch for each phase.
fn pass_over_tiles(
    gpu: &mut Recorder,
    epoch: &Epoch,
    pass: Since,
    extrapolates: bool,
    impulses: &Impulses,
) -> Result<()> {
    let kernel =
        if matches!(pass, Since::Refresh) { Kernel::ApplyTiles } else { Kernel::SweepTiles };
    let call = call_for(pass);
    let phases = epoch.phases().len();
    for turn in 0..phases {
        let phase = if call.flag == 0 { turn } else { phases - 1 - turn };
        let call = Call { index: 2 * phase as u32 + u32::from(extrapolates), ..call };
        gpu.dispatch_with(kernel, Scheduled(EACH_TILE + phase), call, impulses)?;
    }
    merge(gpu, epoch, pass)
}

/// Merges the sub-bodies into their grains and bodies, and then solves the joints.
fn merge(gpu: &mut Recorder, epoch: &Epoch, pass: Since) -> Result<()> {
    if epoch.capacity.merges_crowds {
        gpu.dispatch(Kernel::SumCrowdedBodies, Scheduled(EACH_CROWDED))?;
    }
    if epoch.merges() {
        let flag = if epoch.plan.halo.is_some() { seam::SUM_GAINS } else { 0 };
        let call = Call { flag, ..Call::default() };
        gpu.dispatch_with(Kernel::MergeSubBodies, Scheduled(EACH_SPLIT), call, &[])?;
    }
    seam::merge(gpu, epoch, pass)?;
    if !epoch.model.joints.is_empty() {
        let index = match pass {
            Since::Refresh => since::SINCE_REFRESH,
            Since::Sweep(_) => since::SINCE_SWEEP,
            Since::Return => since::SINCE_RETURN,
        };
        let call = Call { beta: call_for(pass).beta, ..Call::index(index as u32) };
        gpu.dispatch_with(Kernel::SolveJoints, Scheduled(EACH_SPLIT), call, &[])?;
        gpu.dispatch(Kernel::RenewBodies, Scheduled(EACH_SPLIT))?;
    }
    if epoch.capacity.merges_crowds {
        gpu.dispatch(Kernel::RenewCrowdedBodies, Scheduled(EACH_CROWDED))?;
    }
    Ok(())
}
