//! Reads a running simulation: its samples, grains, contacts, bodies, joints and gauges.

use super::Simulation;
use super::gauge_means::Field;
use super::joints::Joint;
use super::ledger::Ledger;
use super::observed::{Body, Grain, GrainKind, LoadedContact, Sample, loaded_contacts};
use crate::backend::Selection;
use crate::model::{self, Array, Column, Model, State};
use crate::physics::collision::grid::Bounds;
use crate::scene::suggestion;
use crate::{Error, Result};

impl Simulation {
    /// Measures the present, and starts the means and maxima of the next sample.
    pub fn sample(&mut self) -> Sample {
        let times = [self.time, self.time()];
        let ledger = self.own_ledger.as_mut().unwrap_or(&mut self.ledger);
        let sample = ledger.sample(&self.model, times, self.controller.statistics());
        self.completed(sample)
    }

    /// The same for the result files, whose means the user's samples leave alone.
    pub(crate) fn sample_for_results(&mut self) -> Sample {
        let times = [self.time, self.time()];
        let sample = self.ledger.sample(&self.model, times, self.controller.statistics());
        self.completed(sample)
    }

    /// Gives the user's samples means of their own from now on.
    pub(crate) fn keep_means_apart(&mut self) {
        self.own_ledger.get_or_insert_with(|| self.ledger.clone());
    }

    fn completed(&self, sample: Sample) -> Sample {
        let sources = self.feeds.iter().zip(&self.feeder.sources).map(|(feed, it)| feed.total(it));
        Sample {
            sources: sources.collect(),
            energy: self.energy_balance(),
            heat: self.heat_balance(),
            ..sample
        }
    }

    fn users_ledger(&self) -> &Ledger {
        self.own_ledger.as_ref().unwrap_or(&self.ledger)
    }

    /// The grains present, in the order of their ids. On a GPU this reads them all back.
    pub fn grains(&mut self) -> Result<Vec<Grain>> {
        let mut state = self.backend.part(Selection::Within(Bounds::ALL))?;
        self.sleep.turn(&self.model, &mut state);
        Ok(self.grains_of(&state))
    }

    /// The material and the group for each [`Grain::kind`]. Edits may lengthen the list.
    pub fn kinds(&self) -> Vec<GrainKind> {
        let kind = |(material, group): &(String, Option<String>)| GrainKind {
            material: material.clone(),
            group: group.clone(),
        };
        self.provenance.materials.iter().map(kind).collect()
    }

    /// The contacts that carry a load, in the order of their grains' ids.
    pub fn contacts(&mut self) -> Result<Vec<LoadedContact>> {
        Ok(loaded_contacts(&self.backend.state()?, &self.model))
    }

    /// The free bodies, in the scene's order.
    pub fn bodies(&self) -> Vec<Body> {
        self.ledger.bodies(&self.model)
    }

    /// The joints, in the scene's order, with their mean loads since the last sample.
    pub fn joints(&self) -> Vec<Joint> {
        self.users_ledger().joints(&self.model, self.time)
    }

    /// The means of a grid or triangle gauge, since the start or since it was last read with
    /// `restart`, or the totals of a wear gauge. A grid's arrays are indexed by z, y and x.
    pub fn gauge(&mut self, name: &str, restart: bool) -> Result<Vec<Array>> {
        let gauges = &self.model.gauges;
        let Some(index) = gauges.iter().position(|it| it.is_field() && it.name == name) else {
            let known: Vec<_> =
                gauges.iter().filter(|it| it.is_field()).map(|it| &*it.name).collect();
            return Err(Error::input(format!(
                "the scene has no grid or triangle gauge `{name}`, and other gauges are in the samples; {}",
                suggestion(name, &known)
            )));
        };
        let ledger = self.own_ledger.as_mut().unwrap_or(&mut self.ledger);
        let field = ledger.gauge_means.field(&self.model, index, self.time, restart);
        field.as_ref().map(Field::arrays).ok_or_else(|| {
            Error::input(format!(
                "the gauge `{name}` has had no time to take a mean over; advance first"
            ))
        })
    }

    /// The means of the grid and triangle gauges since the last frame. `model` is this simulation's.
    pub(crate) fn fields<'a>(&mut self, model: &'a Model) -> Vec<Field<'a>> {
        // A mean over the whole run must go on if the run is extended.
        self.ledger.gauge_means.fields(model, self.time, self.settings.frame_every.is_some())
    }

    pub(crate) fn grains_of(&self, state: &State) -> Vec<Grain> {
        let grain = |(place, it)| Grain {
            temperature: state.columns.get(Column::Temperature, place),
            ..Grain::new(it, self.given_radius(it), &self.model)
        };
        state.grains.iter().enumerate().map(grain).collect()
    }

    /// The radius that a grain was given, in metres. A back end stores only a rounded value.
    pub(super) fn given_radius(&self, grain: &model::Grain<f64>) -> Option<f64> {
        let grows = self.model.shapes.as_ref().is_some_and(|shapes| shapes.form_of(grain).grows());
        self.radii.get(grain.id as usize).copied().filter(|&radius| radius > 0.0 && !grows)
    }
}
