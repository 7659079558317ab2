//! Checks that editing some grains in place gives what editing the whole state does.

use super::Trial;
use super::compare::Finding;
use crate::Result;
use crate::backend::{Backend, Plan, Selection};
use crate::model::{Grain, State};
use crate::physics::collision::grid::Bounds;

impl Trial {
    /// After one epoch, takes the grains of a region out, and appends them again as new ones.
    pub fn judge_edits(&self, backend: &mut dyn Backend) -> Result<Finding> {
        backend.load(&self.state)?;
        backend.attempt(&self.plan)?;
        backend.accept();
        let whole = backend.state()?;
        let corners = whole.grains.iter().take(2).map(|grain| Bounds::around(grain.position));
        let region = corners.fold(Bounds::EMPTY, Bounds::union);
        let part = backend.part(Selection::Within(region))?;
        let (inside, outside): (Vec<_>, Vec<Grain<f64>>) =
            whole.grains.iter().partition(|grain| region.contains(grain.position));
        let ids: Vec<_> = inside.iter().map(|grain| grain.id).collect();
        let is_found = part.grains == inside && backend.part(Selection::Ids(&ids))? == part;

        let next_id = whole.grains.last().map_or(0, |grain| grain.id + 1);
        let changed = |change: &dyn Fn(&Grain<f64>) -> Grain<f64>| State {
            grains: part.grains.iter().map(change).collect(),
            ..part.clone()
        };
        let reborn = changed(&|grain| Grain { id: next_id + grain.id, ..*grain });
        backend.replace(&changed(&|grain| Grain { sink: Some(0), ..*grain }))?;
        backend.append(&reborn)?;
        let edited = backend.state()?;
        let is_edited = edited.grains == [outside, reborn.grains].concat()
            && backend.part(Selection::Ids(&ids))?.grains.is_empty();

        let plan = Plan { next_id: 2 * next_id, ..self.plan.clone() };
        let mut hashes = [0; 2];
        for hash in &mut hashes {
            backend.attempt(&plan)?;
            backend.accept();
            *hash = backend.state()?.hash();
            backend.load(&edited)?;
        }
        let error = f64::from(!(is_found && is_edited && hashes[0] == hashes[1]));
        Ok(Finding { stage: "bits", quantity: "edited", error, limit: 0.0 })
    }
}
