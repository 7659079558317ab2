//! Chooses a back end, and refuses a scene that does not fit in its memory.

use crate::backend::network::Network;
use crate::backend::ranks::{Engine, Ranks};
use std::sync::Arc;

use sysinfo::{CpuRefreshKind, RefreshKind, System};

use super::memory::free_memory;
use crate::backend::Backend;
use crate::backend::cpu::Host;
use crate::backend::gpu::{Adapter, Gpu, Room};
use crate::model::{Method, Model, Solver};
use crate::scene::{Checked, Setup};
use crate::spool::Slicing;
use crate::{Error, Result};

/// A GPU's step takes at least the time of its dispatches, in which one core steps about this many
/// grains. It is an estimate from their count.
const GRAINS_PER_CORE: u64 = 4000;
/// A GPU that shares the host's memory is no faster than about this many cores.
const CORES_OF_A_SHARED_GPU: usize = 16;
/// Grain ids and pair indices are 32-bit numbers.
const MOST_GRAINS: u64 = 1 << 28;

/// Where a simulation runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BackendKind {
    /// A hardware GPU if there is one and the scene is large enough to gain from it, or else `cpu`.
    #[default]
    Auto,
    /// Compute shaders, on a software adapter if need be. It never falls back to `cpu`.
    Gpu,
    /// Multithreaded SIMD code.
    Cpu,
    /// Scalar double precision, for verification and small scenes.
    Reference,
}

impl std::fmt::Display for BackendKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(["auto", "gpu", "cpu", "reference"][*self as usize])
    }
}

/// How to run a scene on this machine.
#[derive(Clone, Debug, Default)]
pub struct Options {
    backend: BackendKind,
    threads: usize,
    adapter: String,
    network: Option<Arc<Network>>,
}

impl Options {
    /// Shares the bed among the ranks of a network, which this one leads.
    pub(crate) fn led_over(self, network: Option<&Arc<Network>>) -> Self {
        Self { network: network.cloned(), ..self }
    }

    pub(crate) fn slicing(&self) -> Slicing {
        Slicing { ranks: self.ranks() }
    }

    fn ranks(&self) -> u64 {
        self.network.as_ref().map_or(1, |network| network.ranks as u64)
    }

    /// The `cpu` back end's threads on this rank; zero stands for one per core.
    fn own_threads(&self) -> usize {
        self.network.as_ref().map_or(self.threads, |network| network.threads(self.threads))
    }

    /// Chooses the back end. The default is [`BackendKind::Auto`].
    #[must_use]
    pub fn backend(mut self, backend: BackendKind) -> Self {
        self.backend = backend;
        self
    }

    /// The threads of the `cpu` back end, which do not change its results. The default, 0, is one
    /// for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Which GPU to use, if one is used: its number in `coulee devices`, or words from its name and
    /// its API, such as `"rtx dx12"`. The default, an empty string, takes the most promising.
    #[must_use]
    pub fn adapter(mut self, adapter: &str) -> Self {
        adapter.clone_into(&mut self.adapter);
        self
    }
}

/// The back end and device chosen for a scene, with estimates of the memory that it needs.
#[derive(Clone)]
pub struct Placement {
    pub kind: BackendKind,
    pub device: String,
    adapter: Option<Adapter>,
    threads: usize,
    /// The extra memory per grain that the solver options and non-spherical shapes need.
    solver_bytes: u64,
    /// The memory of the gauges, which does not depend on the number of grains.
    gauge_bytes: u64,
    /// The GPU memory that a dense bed of the scene's grains needs.
    device_bytes: Option<u64>,
    /// What the user asked for, which each of several ranks applies to its own node.
    options: Options,
}

impl Placement {
    /// Chooses a back end, and calls `build` to make the scene's grains unless they cannot fit.
    pub fn find(
        options: &Options,
        checked: Checked,
        build: impl FnOnce(Checked) -> Result<Setup>,
    ) -> Result<(Self, Setup)> {
        let mut placement = Self::choose(options, &checked)?;
        let scene = checked.name().to_owned();
        let Self { solver_bytes, gauge_bytes, .. } = placement;
        let on_cpu = Self {
            solver_bytes,
            gauge_bytes,
            options: options.clone(),
            ..Self::on_cpu(options.own_threads())
        };
        let mut setup = build(checked)?;
        setup.settings.is_cut = options.ranks() > 1;
        if setup.settings.is_cut && setup.model.fastest_growth() > 0.0 {
            return Err(Error::input(format!(
                "{scene} has cells with `growth`, which cannot divide on several ranks; use one"
            )));
        }
        let Some(adapter) = &placement.adapter else { return Ok((placement, setup)) };
        // The shapes of grains read from a file are known only after the build.
        let present = (setup.bed.grain_count() as u64).div_ceil(options.ranks());
        let grains = setup.settings.most_grains.div_ceil(options.ranks());
        let Room { bytes, loose, dense, limit } =
            Room::on(adapter, &setup.model, grains.max(present), free_memory(0).0);
        placement.device_bytes = Some(bytes);
        if dense < grains {
            if options.backend == BackendKind::Auto
                && setup.settings.most_grains <= on_cpu.capacity().0
            {
                return Ok((on_cpu, setup));
            }
            let advice = format!(
                "{limit} would hold a dense bed of about {dense} of them; use fewer, or the cpu back end"
            );
            if loose < present {
                return Err(Error::input(format!(
                    "{scene} has {grains} grains, too many for the gpu back end: {advice}"
                )));
            }
            setup.warnings.push(format!("the run will stop for lack of room if its {grains} grains come to lie close: {advice}"));
        }
        Ok((placement, setup))
    }

    fn choose(options: &Options, checked: &Checked) -> Result<Self> {
        let grains = checked.grains;
        let scene = checked.name();
        let solver = checked.solver();
        if options.backend != BackendKind::Reference {
            checked.require_colours()?;
        }
        let cores = Self::on_cpu(options.own_threads()).threads;
        let each = grains.div_ceil(options.ranks());
        let monitored = checked.monitored_by().filter(|_| options.ranks() > 1);
        if let Some(key) = monitored.filter(|_| options.backend == BackendKind::Gpu) {
            return Err(Error::input(format!(
                "{scene}: `{key}` does not work on the GPUs of several ranks; use one rank, or the cpu back end"
            )));
        }
        let gains = |adapter: &Adapter| {
            adapter.is_hardware()
                && monitored.is_none()
                && each <= adapter.most_grains()
                && outruns_cores(each, cores, adapter.has_own_memory())
        };
        let adapter = match options.backend {
            BackendKind::Gpu => Some(Adapter::choose(&options.adapter)?),
            BackendKind::Auto if !options.adapter.is_empty() => {
                Some(Adapter::choose(&options.adapter)?).filter(gains)
            }
            BackendKind::Auto if outruns_cores(each, cores, true) => {
                Adapter::choose("").ok().filter(gains)
            }
            _ => None,
        };
        let placement = match (adapter, options.backend, options.own_threads()) {
            (Some(adapter), ..) => Self::on(adapter),
            (None, BackendKind::Reference, _) => Self::on_host(BackendKind::Reference, 1),
            (None, _, threads) => Self::on_cpu(threads),
        };
        let placement = Self {
            solver_bytes: solver_bytes(&solver)
                + if checked.may_have_shapes() { SHAPE_BYTES } else { 0 },
            gauge_bytes: CELL_BYTES * checked.gauge_cells(),
            options: options.clone(),
            ..placement
        };
        let kind = placement.kind;
        let (most, limit) = placement.capacity();
        if most == 0 {
            let megabytes = (placement.gauge_bytes + grains * placement.bytes_per_grain()) >> 20;
            let gauges = if placement.gauge_bytes > 0 {
                ", or give its grid gauges fewer cells"
            } else {
                ""
            };
            return Err(Error::input(format!(
                "{scene} needs about {} MB, and does not fit in {limit} once its threads have their share; \
                 allow more memory or fewer --threads{gauges}",
                megabytes + 1
            )));
        }
        if grains > most {
            return Err(Error::input(format!(
                "{scene} has {grains} grains, too many for {limit}; at most {most} would fit on the {kind} back end"
            )));
        }
        Ok(placement)
    }

    pub fn on(adapter: Adapter) -> Self {
        Self {
            kind: BackendKind::Gpu,
            device: adapter.name(),
            adapter: Some(adapter),
            threads: 1,
            solver_bytes: 0,
            gauge_bytes: 0,
            device_bytes: None,
            options: Options::default(),
        }
    }

    /// Zero `threads` means one per core.
    pub fn on_cpu(threads: usize) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        Self::on_host(BackendKind::Cpu, if threads == 0 { cores() } else { threads })
    }

    fn on_host(kind: BackendKind, threads: usize) -> Self {
        Self {
            kind,
            device: processor_name(threads),
            adapter: None,
            threads,
            solver_bytes: 0,
            gauge_bytes: 0,
            device_bytes: None,
            options: Options::default(),
        }
    }

    pub fn ranks(&self) -> u64 {
        self.options.ranks()
    }

    /// The back end's memory for this many grains, plus that of the gauges.
    pub fn bytes_for(&self, grains: u64) -> u64 {
        self.device_bytes.unwrap_or(grains * self.bytes_per_grain()) + self.gauge_bytes
    }

    /// The estimate allows for a dense bed, a contact law besides friction, and an exported state.
    pub fn bytes_per_grain(&self) -> u64 {
        STATE_BYTES
            + if self.kind == BackendKind::Reference {
                1800 + 2 * self.solver_bytes
            } else {
                900 + self.solver_bytes
            }
    }

    /// The most grains that fit, and a description of what sets that limit.
    pub fn capacity(&self) -> (u64, String) {
        // A GPU with its own memory needs host memory only to upload or download a state.
        let shares_memory = self.adapter.as_ref().is_none_or(|adapter| !adapter.has_own_memory());
        let solving = if shares_memory { self.bytes_per_grain() - STATE_BYTES } else { 0 };
        let here = self.options.network.as_ref().map_or(1, |network| network.on_node[1] as u64);
        let by_id = if self.ranks() > 1 { ID_BYTES } else { 0 };
        let each = by_id + ((STATE_BYTES + solving) * here).div_ceil(self.ranks());
        // Besides the thread pool, one thread steps a small scene and one writes frames.
        let (free, limit) = free_memory(self.threads + 2);
        let room = free.saturating_sub(self.gauge_bytes);
        let by_memory =
            ((room / each).min(MOST_GRAINS), format!("the {:.2} GB of {limit}", free as f64 / 1e9));
        let by_device = self.adapter.iter().map(|adapter| {
            (adapter.most_grains() * self.ranks(), "the largest buffer of the GPU".into())
        });
        by_device.fold(by_memory, std::cmp::min)
    }

    pub fn start(&self, model: Arc<Model>) -> Result<Box<dyn Backend>> {
        if let Some(network) = &self.options.network {
            let engine = match self.kind {
                BackendKind::Gpu => Engine::Gpu(self.options.adapter.clone()),
                BackendKind::Reference => Engine::Reference,
                _ => Engine::Cpu(self.options.threads),
            };
            return Ok(Box::new(Ranks::new(network, &engine, model)?));
        }
        Ok(match (&self.adapter, self.kind) {
            (Some(adapter), _) => Box::new(Gpu::new(adapter, model)?),
            (None, BackendKind::Reference) => Box::new(Host::reference(model)?),
            (None, _) => Box::new(Host::cpu(model, self.threads)?),
        })
    }
}

/// Whether a GPU is likely to be faster than so many cores. Each core beyond the first gives about
/// two thirds of its speed.
fn outruns_cores(grains: u64, cores: usize, has_own_memory: bool) -> bool {
    (has_own_memory || cores < CORES_OF_A_SHARED_GPU)
        && 3 * grains >= GRAINS_PER_CORE * (2 * cores as u64 + 1)
}

/// The extra memory per grain for Jacobians and contact manifolds.
const SHAPE_BYTES: u64 = 1500;

/// The memory per cell of a grid gauge: every copy of its sums, and the fields made from them.
const CELL_BYTES: u64 = 300;

/// The memory per grain of an exported state and of the results made from it.
const STATE_BYTES: u64 = 500;

/// The memory of the tables that the first of several ranks keeps for every grain.
const ID_BYTES: u64 = 40;

/// The memory per grain beyond the default solver's, in single precision: the sub-bodies of mass
/// splitting, and the earlier iterates that the convergence monitor keeps.
fn solver_bytes(solver: &Solver) -> u64 {
    let sub_bodies = match solver.method {
        Method::GaussSeidel => 0,
        Method::BlockJacobi => 500,
        Method::Jacobi | Method::Apgd => 1800,
    };
    sub_bodies + if solver.needs_monitor() { 800 } else { 0 }
}

fn processor_name(threads: usize) -> String {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let brand = system.iter().flat_map(System::cpus).next().map_or("", |cpu| cpu.brand().trim());
    let brand = if brand.is_empty() { std::env::consts::ARCH } else { brand };
    format!("{brand}, {threads} thread{}", if threads == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::outruns_cores;

    #[test]
    fn auto_weighs_the_cores_against_the_card() {
        assert!(outruns_cores(10_000, 2, true) && !outruns_cores(10_000, 16, true));
        assert!(outruns_cores(1_000_000, 64, true) && !outruns_cores(1_000_000, 64, false));
        assert!(!outruns_cores(1000, 1, true));
    }
}
