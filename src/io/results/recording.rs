//! Runs a scene from its start or its last checkpoint, and writes the results into a folder.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::claim::Claim;
use super::convergence::write_convergence;
use super::final_grains::write_final;
use super::folder::{check_folder, clear_folder, reopen_folder};
use super::network::write_contacts;
use super::preamble::{Preamble, write_warnings};
use super::schedule::{Schedule, Written};
use super::summary::{Outcome, Summary};
use crate::backend::Stage;
use crate::io::checkpoint;
use crate::scene::Scene;
use crate::simulation::{Options, Simulation};
use crate::{Error, ErrorKind, Result};

/// Where the results go.
pub struct Destination {
    pub folder: PathBuf,
    pub existing: Existing,
    /// Whether to write a few frames for the report, if the scene asks for none.
    pub has_report: bool,
}

/// What to do with results that the folder already holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Existing {
    Refuse,
    Overwrite,
    /// The run goes on from the last checkpoint, or from the start if there is none.
    Resume,
}

/// Receives the warnings and the progress of a run.
pub trait Observer {
    fn warn(&mut self, warning: &str);
    /// Called after each epoch.
    fn advance(&mut self, simulation: &Simulation);
}

pub struct Recording {
    pub simulation: Simulation,
    /// The time of the checkpoint from which the run was resumed.
    pub resumed_from: Option<f64>,
    folder: PathBuf,
    preamble: Preamble,
    schedule: Schedule,
    claim: Claim,
}

impl Recording {
    /// Prepares the folder. Returns `None` when asked to resume a finished run that has no
    /// checkpoint. `warn` receives warnings about the folder, which are not stored in the results.
    pub fn open(
        scene: &Scene,
        options: &Options,
        destination: &Destination,
        mut warn: impl FnMut(&str),
    ) -> Result<Option<Self>> {
        let Destination { folder, existing, has_report } = destination;
        let mut claim = Claim::stake(folder)?;
        check_folder(folder, *existing != Existing::Refuse)?;
        let resumes = *existing == Existing::Resume;
        let mut warnings = Vec::new();
        let saved = if resumes {
            checkpoint::open(folder, options.slicing(), &mut warnings)?
        } else {
            None
        };
        let resumed = saved.as_ref().map(|(path, _)| path.clone());
        let (simulation, written) = match saved {
            Some((path, checkpoint)) => {
                let written = checkpoint.note(Written::NOTE, &path)?;
                (Simulation::from_checkpoint(scene, options, &path, checkpoint, warnings)?, written)
            }
            None if resumes && Summary::says_done(folder) => {
                return require_same_scene(folder, scene).and(Ok(None));
            }
            None => (Simulation::new(scene, options)?, Written::default()),
        };
        claim.secure()?;
        claim.warning.iter().for_each(|warning| warn(warning));
        if simulation.time() > simulation.duration() * (1.0 + 1e-9) {
            warn(&format!(
                "the run has reached t = {:.4} s, past its run.duration, and its results are kept as they are; \
                 for a shorter run, pass --overwrite in place of --resume",
                simulation.time()
            ));
        }
        if resumed.is_none() {
            clear_folder(folder)?;
        }
        let schedule =
            Schedule::open(folder, &simulation, written, resumed.as_deref(), *has_report)?;
        reopen_folder(folder)?;
        write_warnings(folder, &schedule.written.warnings)?;
        let preamble = Preamble::of(scene, &simulation);
        preamble.write(folder)?;
        let resumed_from = resumed.map(|_| simulation.time());
        Ok(Some(Self {
            simulation,
            resumed_from,
            folder: folder.clone(),
            preamble,
            schedule,
            claim,
        }))
    }

    /// Simulates to the end, or until the simulation's interrupt is raised. The last accepted state
    /// and the summary are written however the run ends.
    pub fn complete(&mut self, observer: &mut dyn Observer) -> Result<Summary> {
        let ended = self.record_until(f64::INFINITY, observer);
        self.conclude(ended, observer)
    }

    /// Writes the last accepted state and the summary. `ended` is how the last `record_until` did,
    /// where true stands for the end of the run.
    pub fn conclude(
        &mut self,
        ended: Result<bool>,
        observer: &mut dyn Observer,
    ) -> Result<Summary> {
        let ended =
            ended.and_then(|is_done| self.close(is_done)).map_err(|error| self.salvage(error));
        let (state_hash, saved) = self.write_last_state();
        if ended.is_err() {
            // The run's own error is the one to report, so a failure here is ignored.
            self.schedule.last_frame(&mut self.simulation).ok();
        }
        let frames = self.schedule.finish();
        let convergence = self.write_convergence(observer);
        let ended = ended.and_then(|outcome| saved.and(frames).and(convergence).and(Ok(outcome)));
        let summary = self.summary(&ended, state_hash);
        // Steering may have lengthened the run, or brought new materials.
        self.preamble.follow(&self.simulation);
        let written = self.preamble.write(&self.folder).and(summary.write(&self.folder));
        ended.and(written).and(Ok(summary))
    }

    /// Lets other runs into the folder. Nothing more may be written then.
    pub fn release_folder(&mut self) {
        self.claim.release();
    }

    /// Drops the simulation, and goes on keeping other runs out of the folder.
    pub fn into_claim(self) -> Claim {
        self.claim
    }

    /// Simulates up to `time`, or to the end of the run, and writes what is due on the way. Returns
    /// whether the run is over.
    pub fn record_until(&mut self, time: f64, observer: &mut dyn Observer) -> Result<bool> {
        self.pass_on_warnings(observer)?;
        while let Some(tick) = self.schedule.next(&self.simulation) {
            // A time that is meant to be a tick may miss it by rounding.
            let is_due = tick <= time + 1e-9 * tick.abs();
            if !self.advance_to(if is_due { tick } else { time }, observer)? || !is_due {
                return Ok(false);
            }
            self.schedule.record(&mut self.simulation, tick)?;
        }
        Ok(true)
    }

    fn close(&mut self, is_done: bool) -> Result<Outcome> {
        // Without a final checkpoint, a resume would repeat the end from an earlier one.
        let has_any =
            self.simulation.settings().checkpoint_every.is_some() || self.resumed_from.is_some();
        if has_any || !is_done {
            self.schedule.checkpoint(&mut self.simulation)?;
        }
        Ok(if is_done { Outcome::Done } else { Outcome::Interrupted })
    }

    /// Returns false if the run was interrupted.
    fn advance_to(&mut self, time: f64, observer: &mut dyn Observer) -> Result<bool> {
        let interrupt = self.simulation.interrupt();
        while !interrupt.is_raised() {
            let start = Instant::now();
            let stepped = self.simulation.step_towards(time)?;
            self.schedule.written.stepping += start.elapsed().as_secs_f64();
            self.pass_on_warnings(observer)?;
            observer.advance(&self.simulation);
            if !stepped {
                return Ok(true);
            }
            self.schedule.follow(&mut self.simulation)?;
        }
        Ok(false)
    }

    /// Tries to write a checkpoint after a device error. A device that has run out of memory still
    /// holds the last accepted state.
    fn salvage(&mut self, error: Error) -> Error {
        if error.kind() != ErrorKind::Device
            || self.schedule.checkpoint(&mut self.simulation).is_err()
        {
            return error;
        }
        Error::device(format!(
            "{error}. There is a checkpoint at t = {:.4} s; to go on, run the same command with \
             --resume and --backend cpu, or on a larger card",
            self.simulation.time()
        ))
    }

    fn pass_on_warnings(&mut self, observer: &mut dyn Observer) -> Result<()> {
        self.simulation
            .take_warnings()
            .into_iter()
            .try_for_each(|warning| self.warn(warning, observer))
    }

    fn warn(&mut self, warning: String, observer: &mut dyn Observer) -> Result<()> {
        observer.warn(&warning);
        self.schedule.warn(warning)
    }

    /// Writes the final grains and contacts. Also returns the state's hash, unless the state was
    /// lost with the device.
    fn write_last_state(&mut self) -> (Option<u64>, Result<()>) {
        let (hash, bed) = match self.simulation.bed().and_then(|bed| Ok((bed.hash()?, bed))) {
            Ok(hashed) => hashed,
            Err(error) => return (None, Err(error)),
        };
        let Self { simulation, folder, .. } = self;
        let write = || {
            if simulation.settings().writes_contacts {
                write_contacts(folder, &bed, simulation.model())?;
            }
            write_final(folder, &bed, simulation)
        };
        (Some(hash), write())
    }

    fn write_convergence(&mut self, observer: &mut dyn Observer) -> Result<()> {
        let Some(time) = self.simulation.settings().convergence_at else { return Ok(()) };
        if !self.simulation.convergence().is_empty() {
            return write_convergence(&self.folder, self.simulation.convergence());
        }
        let warning = format!(
            "no step was taken at t = {time} s, so there is no convergence.csv; choose an earlier output.convergence_at"
        );
        self.warn(warning, observer)
    }

    fn summary(&self, ended: &Result<Outcome>, state_hash: Option<u64>) -> Summary {
        let costs = self.simulation.costs();
        let stages =
            Stage::ALL.map(|stage| (stage.name().replace(' ', "_"), costs[stage as usize].seconds));
        let totals = self.simulation.totals();
        Summary {
            outcome: *ended.as_ref().unwrap_or(&Outcome::Failed),
            error: ended.as_ref().err().map(Error::to_string),
            backend: self.simulation.backend().to_string(),
            device: self.simulation.device().to_owned(),
            ranks: self.simulation.ranks(),
            time: self.simulation.time(),
            steps: totals.steps,
            slept_seconds: self.simulation.slept(),
            discarded_steps: totals.discarded_steps,
            iterations: totals.iterations,
            unconverged_steps: totals.unconverged_steps,
            rounds: totals.rounds,
            capped_steps: totals.capped_steps,
            constraints: totals.constraints,
            grains: self.simulation.grain_count(),
            mass_balance: self.simulation.mass_balance(),
            energy_balance: self.simulation.energy_balance(),
            heat_balance: self.simulation.heat_balance(),
            wall_seconds: self.schedule.written.stepping,
            stage_seconds: stages.iter().any(|stage| stage.1 > 0.0).then(|| stages.into()),
            max_overlap: totals.max_overlap,
            tolerance_held: self.simulation.has_held_its_tolerance(),
            checks: self.simulation.checks(),
            state_hash: state_hash.map(|hash| format!("{hash:016x}")),
            resumed_from: self.resumed_from,
            steered: self.simulation.overrides().into(),
            warnings: self.schedule.written.warnings.clone(),
        }
    }
}

fn require_same_scene(folder: &Path, scene: &Scene) -> Result<()> {
    let earlier = Preamble::read(folder)?;
    if earlier.text == scene.text() && earlier.overrides == scene.overrides() {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} holds a finished run of another scene or with other --set values, and no \
         checkpoint; choose another --out, or pass --overwrite",
        folder.display()
    )))
}
