//! Saves a checkpoint between epochs, and resumes from one.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Simulation;
use super::choice::{Options, Placement};
use super::controller::{Controller, ControllerState};
use super::energy::EnergyAccounts;
use super::feeds::Feed;
use super::heat::HeatBalance;
use super::heat_watch::HeatWatch;
use super::ledger::Ledger;
use super::sleep::Sleep;
use super::watchdog::Watchdog;
use crate::backend::{Partition, Statistics};
use crate::io::checkpoint::{self, Checkpoint, PROGRESS};
use crate::scene::changes::Changes;
use crate::scene::steering::Steering;
use crate::scene::{Checked, Provenance, Scene, Setup};
use crate::{Error, Result};

/// A resumed run keeps its sample interval unless the new one is this many times longer. Otherwise
/// a much lengthened run would crawl through closely spaced samples.
const MOST_LENGTHENING: f64 = 10.5;

/// Everything that a checkpoint needs besides the scene and the state.
#[derive(Deserialize, Serialize)]
struct Progress {
    time: f64,
    clock: f64,
    /// This is stored so that a somewhat longer duration does not change the default interval.
    sample_every: f64,
    course: ControllerState,
    #[serde(rename = "census")]
    statistics: Statistics,
    watchdog: Watchdog,
    /// Release 1 stored no energy balance, so its runs start one where they resume.
    #[serde(default)]
    accounts: Option<EnergyAccounts>,
    ledger: Ledger,
    feeds: Vec<Feed>,
    #[serde(default)]
    sleep: Sleep,
    #[serde(default)]
    own_ledger: Option<Ledger>,
    #[serde(default)]
    partition: Option<Partition>,
    #[serde(default)]
    heat: HeatBalance,
    #[serde(default)]
    heat_watch: HeatWatch,
}

impl Simulation {
    /// Writes a checkpoint, whole or not at all. [`Self::resume`] continues from it, and a scene's
    /// `[[grains]]` table can start from it.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.checkpoint()?.write(path.as_ref())
    }

    /// Continues from a checkpoint of the same scene, whose duration may have changed. On the back
    /// end and device that wrote it, the results are bit for bit those of an uninterrupted run.
    ///
    /// `path` may also be a folder of results, whose newest valid checkpoint is then used.
    pub fn resume(scene: &Scene, options: &Options, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut warnings = Vec::new();
        let (file, checkpoint) = checkpoint::open(path, options.slicing(), &mut warnings)?
            .ok_or_else(|| {
                Error::input(format!(
                    "there is no checkpoint at {}; check the path",
                    path.display()
                ))
            })?;
        Self::from_checkpoint(scene, options, &file, checkpoint, warnings)
    }

    pub(crate) fn checkpoint(&mut self) -> Result<Checkpoint<'_>> {
        let mut checkpoint = Checkpoint {
            bed: self.backend.export()?,
            radii: (&self.radii).into(),
            births: (&self.births).into(),
            rest_positions: (&self.sleep.anchors).into(),
            ..Checkpoint::default()
        };
        let progress = Progress {
            time: self.time,
            clock: self.clock,
            sample_every: self.settings.sample_every,
            course: self.controller.state().clone(),
            statistics: self.controller.statistics().clone(),
            watchdog: self.watchdog.clone(),
            accounts: Some(self.energy.clone()),
            ledger: self.ledger.clone(),
            feeds: self.feeds.clone(),
            sleep: self.sleep.clone(),
            own_ledger: self.own_ledger.clone(),
            partition: self.backend.partition(),
            heat: self.heat,
            heat_watch: self.heat_watch.clone(),
        };
        checkpoint.add_note(PROGRESS, &progress);
        checkpoint.add_note(Provenance::NOTE, &self.provenance);
        Ok(checkpoint)
    }

    pub(crate) fn from_checkpoint(
        scene: &Scene,
        options: &Options,
        path: &Path,
        checkpoint: Checkpoint,
        warnings: Vec<String>,
    ) -> Result<Self> {
        let (earlier, mut progress): (Provenance, Progress) =
            (checkpoint.note(Provenance::NOTE, path)?, checkpoint.note(PROGRESS, path)?);
        let rebuild = |checked: Checked| checked.rebuild(&earlier, &path.display().to_string());
        let (placement, mut setup) =
            Placement::find(options, Checked::sliced(scene, options.slicing())?, rebuild)?;
        if setup.settings.sample_every < MOST_LENGTHENING * progress.sample_every {
            setup.settings.sample_every = progress.sample_every;
        }
        let bodies = checkpoint.bed.bodies().to_vec();
        let mut steering = Steering::new(scene, &Arc::new(setup.model.clone()), setup.extent);
        if earlier.changes != Changes::default() {
            let proposal = steering.propose(&earlier.changes)?;
            setup.model = steering.remodel(&proposal, &mut setup.feeder);
            setup.settings.duration = proposal.keys.run.duration;
            setup.provenance.follow(proposal.changes, &setup.model, &setup.feeder.catalogue);
        }
        let bed =
            checkpoint.bed.edited(|it| *it = std::mem::take(it).with_columns_of(&setup.model))?;
        let mut fresh = Self::start(scene, Setup { bed, warnings, ..setup }, placement)?;
        progress.partition.into_iter().for_each(|it| fresh.backend.restore_partition(it));
        let controller = Controller::new(&fresh.model, fresh.settings, progress.statistics)
            .with_state(progress.course);
        let anew = || {
            EnergyAccounts::open(
                &fresh.model,
                controller.statistics(),
                &bodies,
                controller.joints(),
            )
        };
        let feeds = progress.feeds.iter_mut().zip(&fresh.feeder.sources);
        feeds.for_each(|(feed, source)| feed.resume(source, progress.time));
        Ok(Self {
            energy: progress.accounts.unwrap_or_else(anew),
            controller,
            watchdog: progress.watchdog,
            sleep: progress.sleep.with_anchors(checkpoint.rest_positions.into()),
            radii: checkpoint.radii.into(),
            births: checkpoint.births.into(),
            time: progress.time,
            clock: progress.clock,
            ledger: progress.ledger,
            feeds: progress.feeds,
            own_ledger: progress.own_ledger,
            heat: progress.heat,
            heat_watch: progress.heat_watch,
            steering,
            ..fresh
        })
    }
}
