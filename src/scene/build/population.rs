//! All that a scene starts with, and the bed that is made of it.

use super::bodies::GivenBody;
use super::start::Start;
use crate::Result;
use crate::insertion::seed::Seed;
use crate::model::{Bed, Body, Column, Columns, Grain, Model, State};
use crate::spool::Spool;

pub struct Population {
    /// The seeds of each `[[grains]]` table.
    pub groups: Vec<Spool<Seed>>,
    /// Each source's smallest and largest grain.
    pub fed: Vec<Seed>,
    pub bodies: Vec<GivenBody>,
}

impl Population {
    pub fn placed(&self) -> impl Iterator<Item = Seed> + Clone {
        self.groups.iter().flat_map(Spool::iter)
    }

    pub fn grains(&self) -> impl Iterator<Item = Seed> + Clone {
        self.placed().chain(self.fed.iter().copied())
    }

    pub fn all(&self) -> impl Iterator<Item = Seed> {
        self.grains().chain(self.bodies.iter().map(|build| build.seed))
    }

    /// `grains` are the placed ones, in solver units.
    pub fn into_bed(
        self,
        model: &Model,
        grains: &Spool<Grain<f64>>,
        bodies: &[Body],
        start: Option<&Start>,
    ) -> Result<Bed> {
        let heated = self.placed().take_while(|_| model.has_heat);
        let temperatures: Vec<_> = heated.map(|seed| seed.temperature).collect();
        let finish = |mut state: State| {
            for (place, grain) in state.grains.iter().enumerate() {
                if let Some(&kelvin) = temperatures.get(grain.id as usize).filter(|&&it| it > 0.0) {
                    state.columns.set(Column::Temperature, place, kelvin.into());
                }
            }
            state
        };
        let counts = self.groups.into_iter().map(|seeds| seeds.check().map(|()| seeds.count()));
        let counts = counts.collect::<Result<Vec<_>>>()?;
        let size = grains.batch();
        let mut each = grains.iter();
        let mut next = |count: usize| {
            let mut grains = Vec::with_capacity(count);
            grains.extend(each.by_ref().take(count));
            let columns = Columns::new(model, &grains);
            State { bodies: bodies.into(), grains, columns, ..State::default() }
        };
        let mut bed = Bed::from(next(0));
        for (table, &count) in counts.iter().enumerate() {
            if let Some(start) = start.filter(|start| start.table == table) {
                let first = counts[..table].iter().sum::<usize>() as u32;
                start.carry(model, first, &mut next, |state| bed.join(finish(state), size))?;
            } else {
                (0..count)
                    .step_by(size)
                    .for_each(|done| bed.join(finish(next(size.min(count - done))), size));
            }
        }
        grains.check().and(Ok(bed))
    }
}
