//! The time loop. It drives a [`Backend`] without depending on how one works.

mod balance;
mod choice;
mod controller;
mod diagnosis;
mod edits;
mod effort;
mod energy;
mod epoch;
mod feeding;
mod feeds;
mod gauge_means;
mod heaps;
mod heat;
mod heat_watch;
mod heating;
mod joints;
mod ledger;
pub(crate) mod memory;
mod mixing;
mod nip;
mod observed;
mod pushes;
mod reading;
mod rebounds;
mod restart;
mod resting;
mod scales;
mod sleep;
mod steering;
mod structure;
mod watchdog;

use std::sync::Arc;

pub use self::balance::MassBalance;
pub use self::choice::{BackendKind, Options, Placement};
use self::controller::Controller;
pub use self::edits::GrainEdit;
use self::energy::EnergyAccounts;
pub use self::energy::EnergyBalance;
use self::feeds::{Feed, statistics_of};
pub use self::gauge_means::Field;
pub use self::heat::HeatBalance;
use self::heat_watch::HeatWatch;
pub use self::joints::{Joint, Motor};
use self::ledger::{Ledger, Totals};
pub use self::observed::{
    Body, End, Grain, GrainKind, Iteration, LoadedContact, Passage, Reading, Sample, SinkTotal,
    SourceTotal, WallLoad, loaded_contacts,
};
use self::sleep::Sleep;
use self::watchdog::Watchdog;
pub use self::watchdog::{Checks, IN_FLOW, IN_IMPACT};
use crate::backend::{Backend, Cost, Interrupt, Plan, Stage};
use crate::insertion::feed::Feeder;
use crate::model::{Bed, Model, State};
use crate::scene::steering::Steering;
use crate::scene::{Checked, Provenance, Scene, Settings, Setup};
use crate::{Error, Result};

/// A running scene.
pub struct Simulation {
    model: Arc<Model>,
    settings: Settings,
    backend: Box<dyn Backend>,
    placement: Placement,
    controller: Controller,
    watchdog: Watchdog,
    energy: EnergyAccounts,
    heat: HeatBalance,
    heat_watch: HeatWatch,
    feeder: Feeder,
    feeds: Vec<Feed>,
    provenance: Provenance,
    steering: Steering,
    /// The radius that each grain was given, in metres, or zero if it was given none. Indexed by
    /// id.
    radii: Vec<f64>,
    /// The time at which each grain last entered, indexed by id.
    births: Vec<f64>,
    passages: Vec<Passage>,
    /// The time of the state.
    time: f64,
    /// The time that was asked for, which may lie a sliver of a step later.
    clock: f64,
    ledger: Ledger,
    /// While results are being written, the user's samples have means of their own.
    own_ledger: Option<Ledger>,
    sleep: Sleep,
    warnings: Vec<String>,
    interrupt: Interrupt,
}

impl Simulation {
    /// Checks a scene, makes its grains, and readies a back end for them.
    pub fn new(scene: &Scene, options: &Options) -> Result<Self> {
        let (placement, setup) =
            Placement::find(options, Checked::sliced(scene, options.slicing())?, |it| it.build())?;
        let mut simulation = Self::start(scene, setup, placement)?;
        simulation.survey()?;
        Ok(simulation)
    }

    /// Loads the back end. The caller must then survey the state, or restore a checkpoint's
    /// progress.
    fn start(scene: &Scene, setup: Setup, placement: Placement) -> Result<Self> {
        let Setup { model, bed, settings, warnings, feeder, provenance, extent, .. } = setup;
        let model = Arc::new(model);
        let mut backend = placement.start(Arc::clone(&model))?;
        backend.import(&bed)?;
        let mut statistics = statistics_of(&model, &[]);
        let mut radii = Vec::with_capacity(bed.grain_count());
        let mut preload = 0.0;
        bed.look(|State { grains, contacts, .. }| {
            let loads = contacts.iter().filter(|_| model.has_moduli()).map(|it| it.history.load);
            preload = loads.fold(preload, f64::max);
            statistics.merge(&statistics_of(&model, grains));
            radii.extend(grains.iter().map(|grain| model.units.length_in_metres(grain.radius)));
        })?;
        let controller = Controller::new(&model, settings, statistics).with_preload(preload);
        Ok(Self {
            energy: EnergyAccounts::default(),
            heat: HeatBalance::default(),
            heat_watch: HeatWatch::default(),
            settings,
            backend,
            placement,
            controller,
            watchdog: Watchdog::default(),
            feeds: feeder.sources.iter().map(Feed::new).collect(),
            feeder,
            provenance,
            steering: Steering::new(scene, &model, extent),
            radii,
            births: vec![0.0; bed.grain_count()],
            passages: Vec::new(),
            time: 0.0,
            clock: 0.0,
            ledger: Ledger::default(),
            own_ledger: None,
            sleep: Sleep::default(),
            warnings,
            interrupt: Interrupt::default(),
            model,
        })
    }

    fn survey(&mut self) -> Result<()> {
        let plan = self.controller.survey(self.instant());
        let status = self.attempt(&plan)?;
        self.controller = Controller::new(&self.model, self.settings, status.statistics.clone())
            .with_preload(self.controller.preload());
        self.controller.measure_bodies(&status);
        self.energy = EnergyAccounts::open(
            &self.model,
            &status.statistics,
            &status.bodies,
            self.controller.joints(),
        );
        self.heat = HeatBalance::open(&self.model, &status.statistics.heat);
        self.ledger = Ledger::new(&self.model, &plan, &status);
        self.accept(&plan, &status)?;
        if status.extremes.allowance > IN_FLOW * self.settings.overlap {
            self.warnings.push(format!(
                "grains or bodies start overlapped by up to {:.2e} diameters; they are eased apart, and \
                 max_overlap includes this until they are",
                status.extremes.allowance
            ));
        }
        Ok(())
    }

    /// Simulates up to `time`, in seconds, and stops exactly there. It may lie past the scene's
    /// duration.
    pub fn advance_to(&mut self, time: f64) -> Result<()> {
        self.advance_with(time, &mut |_| ())
    }

    /// The same, until an interrupt. `progress` gets the time after each epoch.
    pub(crate) fn advance_with(&mut self, time: f64, progress: &mut dyn FnMut(f64)) -> Result<()> {
        if !time.is_finite() {
            return Err(Error::input(format!("cannot advance to {time}; give a finite time")));
        }
        while !self.interrupt.is_raised() && self.step_towards(time)? {
            progress(self.time());
        }
        Ok(())
    }

    /// Simulated seconds so far.
    pub fn time(&self) -> f64 {
        self.time.max(self.clock)
    }

    /// The scene's `run.duration`.
    pub fn duration(&self) -> f64 {
        self.settings.duration
    }

    /// The warnings since the last call. A run that raised none has held its overlap tolerance.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// The back end in use; never [`BackendKind::Auto`].
    pub fn backend(&self) -> BackendKind {
        self.placement.kind
    }

    /// The name of the processor or adapter in use.
    pub fn device(&self) -> &str {
        &self.placement.device
    }

    /// A handle that stops the run: once it is raised, no epoch is accepted.
    pub(crate) fn interrupt(&self) -> Interrupt {
        self.interrupt.clone()
    }

    pub(crate) fn state(&mut self) -> Result<State> {
        let mut state = self.backend.state()?;
        self.sleep.turn(&self.model, &mut state);
        Ok(state)
    }

    /// The same in slices, which no rank of several holds all of.
    pub(crate) fn bed(&mut self) -> Result<Bed> {
        let bed = self.backend.export()?;
        if self.sleep.owes_turns() {
            bed.edited(|it| self.sleep.turn(&self.model, it))
        } else {
            Ok(bed)
        }
    }

    /// The simulated seconds for which the bed has slept.
    pub(crate) fn slept(&self) -> f64 {
        self.sleep.slept
    }

    /// The keys that have been set during the run, with their latest values.
    pub(crate) fn overrides(&self) -> &[(String, String)] {
        &self.provenance.changes.overrides
    }

    pub(crate) fn source_names(&self) -> Vec<String> {
        self.feeder.sources.iter().map(|source| source.name.clone()).collect()
    }

    pub(crate) fn has_held_its_tolerance(&self) -> bool {
        self.watchdog.has_held_tolerance()
    }

    pub(crate) fn checks(&self) -> Checks {
        self.watchdog.checks(&self.model)
    }

    pub(crate) fn energy_balance(&self) -> EnergyBalance {
        self.energy.in_joules(&self.model)
    }

    pub(crate) fn ranks(&self) -> u64 {
        self.placement.ranks()
    }

    pub(crate) fn grain_count(&self) -> u64 {
        self.controller.statistics().grains
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn totals(&self) -> Totals {
        self.ledger.totals
    }

    pub(crate) fn convergence(&self) -> &[Iteration] {
        &self.ledger.convergence
    }

    pub(crate) fn model(&self) -> &Arc<Model> {
        &self.model
    }

    pub(crate) fn costs(&self) -> [Cost; Stage::ALL.len()] {
        self.backend.costs()
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.backend.bytes()
    }

    pub(crate) fn copy_bandwidth(&mut self) -> Result<f64> {
        self.backend.copy_bandwidth()
    }

    /// The plan of the next epoch, ignoring any sample or wall event ahead.
    pub(crate) fn next_plan(&self) -> Plan {
        self.controller.plan([self.time, self.time + self.sliver()], self.settings.duration).0
    }
}
