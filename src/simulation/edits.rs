//! Adds, removes and changes single grains between steps.

use glam::{DVec3, DVec4};

use super::Simulation;
use super::feeds::full_statistics;
use crate::backend::Selection;
use crate::insertion::clearance::Clearance;
use crate::insertion::feed::Feeder;
use crate::insertion::seed::Seed;
use crate::model::{ColliderId, Column, Columns, Grain, Model, NewGrain, State, V3};
use crate::scene::build::placing::{TOO_FAR, too_far};
use crate::scene::build::speeds::extent_of;
use crate::scene::check::heat::HOTTEST;
use crate::scene::description::numbers::HUGE;
use crate::scene::geometry::catalogue::Catalogue;
use crate::{Error, Result};

/// New values for some grains, in SI units, with an entry for each id. Start from the default, which
/// changes nothing, and set its fields.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct GrainEdit<'a> {
    /// The positions of their centres.
    pub position: Option<&'a [[f64; 3]]>,
    /// The velocities of their centres.
    pub velocity: Option<&'a [[f64; 3]]>,
    /// Their angular velocities about world axes.
    pub angular_velocity: Option<&'a [[f64; 3]]>,
    /// Quaternions from their own axes to the world's, w first.
    pub orientation: Option<&'a [[f64; 4]]>,
    /// The forces on their centres. Each lasts until it is set again.
    pub force: Option<&'a [[f64; 3]]>,
    /// The torques on them, about world axes. Each lasts until it is set again.
    pub torque: Option<&'a [[f64; 3]]>,
    /// Their temperatures, in a scene with heat.
    pub temperature: Option<&'a [f64]>,
}

impl GrainEdit<'_> {
    fn check(&self, ids: &[u64], model: &Model) -> Result<()> {
        let vectors = [
            ("position", self.position),
            ("velocity", self.velocity),
            ("angular_velocity", self.angular_velocity),
            ("force", self.force),
            ("torque", self.torque),
        ];
        for (name, values) in vectors {
            let is_sound = |it: &[f64; 3]| it.iter().all(|x| x.abs() < HUGE);
            check_each(name, values, ids, is_sound, "must be finite, and below 1e15")?;
        }
        let is_warm = |&kelvin: &f64| model.has_heat && kelvin > 0.0 && kelvin <= HOTTEST;
        let problem =
            format!("needs a scene with a `heat_capacity`, and must be from 0 to {HOTTEST} K");
        check_each("temperature", self.temperature, ids, is_warm, &problem)?;
        let is_near = |&it: &[f64; 3]| !too_far(it.into(), model.units.metres);
        check_each("position", self.position, ids, is_near, TOO_FAR)?;
        let is_turn = |&it: &[f64; 4]| DVec4::from(it).try_normalize().is_some();
        check_each(
            "orientation",
            self.orientation,
            ids,
            is_turn,
            "is no turn; give one such as [1, 0, 0, 0]",
        )
    }

    /// Applies the entries at `index` to a grain, but for those that are columns.
    fn apply(&self, index: usize, grain: &mut Grain<f64>, model: &Model) {
        if let Some(position) = self.position {
            grain.position = model.units.point(position[index]);
        }
        if let Some(velocity) = self.velocity {
            grain.velocity = model.units.vector(velocity[index]);
        }
        if let Some(angular_velocity) = self.angular_velocity {
            grain.spin = V3::from(angular_velocity[index]) * grain.radius;
        }
        if let Some(orientation) = self.orientation {
            let turn = DVec4::from(orientation[index]).normalize();
            grain.orientation = model.looks[grain.form as usize].principal(turn.into());
        }
        confine(grain, model);
    }
}

fn check_each<T>(
    name: &str,
    values: Option<&[T]>,
    ids: &[u64],
    is_sound: impl Fn(&T) -> bool,
    problem: &str,
) -> Result<()> {
    let Some(values) = values else { return Ok(()) };
    if values.len() != ids.len() {
        let counts = format!("{} entries for {} ids", values.len(), ids.len());
        return Err(Error::input(format!("`{name}` has {counts}; give one for each")));
    }
    match values.iter().position(|value| !is_sound(value)) {
        Some(index) => Err(Error::input(format!("the `{name}` of grain {} {problem}", ids[index]))),
        None => Ok(()),
    }
}

/// Keeps a grain in the periodic box, and its motion in the scene's plane. A fixed grain has none.
fn confine(grain: &mut Grain<f64>, model: &Model) {
    grain.position = model.period.map_or(grain.position, |it| it.wrapped(grain.position));
    if model.is_fixed(grain.inverse_mass) {
        grain.velocity = V3::default();
        grain.spin = V3::default();
    }
    if let Some(shapes) = &model.shapes {
        grain.velocity = grain.velocity.times(shapes.medium.freedom);
        grain.spin = grain.spin.times(shapes.medium.pivots());
    }
}

impl Simulation {
    /// Changes the grains with these ids. After an error, nothing has changed.
    ///
    /// A grain may be moved to overlap others, which are then eased apart, but not with its centre
    /// inside one or inside a wall.
    pub fn set_grains(&mut self, ids: &[u64], edit: &GrainEdit) -> Result<()> {
        edit.check(ids, &self.model)?;
        let (before, order) = self.with_ids(ids)?;
        let is_placed = edit.position.is_some() || edit.orientation.is_some();
        let is_changed = is_placed
            || edit.temperature.is_some()
            || edit.velocity.is_some()
            || edit.angular_velocity.is_some();
        if is_changed {
            let mut after = before.clone();
            // Spheres that have spun in their sleep are turned as they wake.
            self.sleep.turn(&self.model, &mut after);
            for (grain, &index) in after.grains.iter_mut().zip(&order) {
                edit.apply(index, grain, &self.model);
            }
            if let Some(temperatures) = edit.temperature {
                for (place, &index) in order.iter().enumerate() {
                    after.columns.set(Column::Temperature, place, temperatures[index]);
                    after.columns.set(Column::TemperatureRest, place, 0.0);
                }
            }
            let seeds = after.grains.iter().map(|it| (it.id, Seed::of(it, self.model.units)));
            let overlaps = is_placed && self.overlaps(&seeds.collect::<Vec<_>>(), None)?;
            self.wake()?;
            self.backend.replace(&after)?;
            self.count_edit(&before, &after, 0);
            self.note_overlaps(overlaps);
        }
        self.push(&before, &order, [edit.force, edit.torque])
    }

    /// Removes the grains with these ids. After an error, nothing has changed.
    pub fn remove_grains(&mut self, ids: &[u64]) -> Result<()> {
        let (mut part, _) = self.with_ids(ids)?;
        self.wake()?;
        part.grains.iter_mut().for_each(|grain| grain.sink = Some(0));
        self.backend.replace(&part)?;
        self.ledger.edited_mass[1] += self.mass_of(&part.grains);
        self.count_edit(&part, &State::default(), 0);
        Ok(())
    }

    /// Adds grains of a material and a group that the scene has, and returns their ids. After an
    /// error, nothing has changed.
    ///
    /// They may overlap others, as in [`Self::set_grains`]. None may be more than five times as large
    /// as the largest that the scene began with, and a scene of spheres takes only spheres.
    pub fn add_grains(
        &mut self,
        material: &str,
        group: Option<&str>,
        grains: &[NewGrain],
    ) -> Result<Vec<u64>> {
        let first = self.controller.next_id();
        if first as usize + grains.len() >= ColliderId::BODY_COLLIDER as usize {
            return Err(Error::input(
                "a billion grains have been made, and no id is left; start a new run from a checkpoint",
            ));
        }
        let mut proposal = self.steering.propose(&self.provenance.changes)?;
        let (mut seeds, catalogue) = self.steering.seeds(
            &mut proposal,
            (material, group),
            grains,
            &self.model,
            &self.feeder,
        )?;
        if seeds.is_empty() {
            return Ok(Vec::new());
        }
        let units = self.model.units;
        for seed in seeds.iter_mut().take_while(|_| self.model.period.is_some()) {
            let point = units.point(seed.centre.into());
            let wrapped = self.model.period.map_or(point, |period| period.wrapped(point));
            seed.centre = units.point_in_metres(wrapped).into();
        }
        let numbered: Vec<_> = (first..).zip(seeds).collect();
        let overlaps = self.overlaps(&numbered, Some(&catalogue))?;
        self.wake()?;
        let density = proposal.keys.materials[material].density.unwrap_or_default();
        if proposal.changes != self.provenance.changes {
            self.carry_out(proposal)?;
        }
        let mut kinds = self.provenance.materials.iter();
        let kind = kinds.position(|it| it.0 == material && it.1.as_deref() == group);
        let made = |&(id, seed): &(u32, Seed)| {
            let grain = seed.grain(units, density * catalogue.volume(seed.form, seed.radius));
            let mut grain = Grain { id, material: kind.unwrap_or_default() as u16, ..grain };
            confine(&mut grain, &self.model);
            grain
        };
        let grains: Vec<_> = numbered.iter().map(made).collect();
        let part =
            State { columns: Columns::new(&self.model, &grains), grains, ..State::default() };
        self.backend.append(&part)?;
        self.radii.resize(first as usize, 0.0);
        self.radii.extend(numbered.iter().map(|(_, seed)| seed.radius));
        self.births.resize(self.radii.len(), self.time);
        self.ledger.edited_mass[0] += self.mass_of(&part.grains);
        self.count_edit(&State::default(), &part, part.grains.len() as u32);
        self.note_overlaps(overlaps);
        Ok(numbered.iter().map(|&(id, _)| id.into()).collect())
    }

    /// The grains with these ids, sorted, and the index in `ids` of each.
    fn with_ids(&mut self, ids: &[u64]) -> Result<(State, Vec<usize>)> {
        let mut order: Vec<_> = (0..ids.len()).collect();
        order.sort_by_key(|&index| ids[index]);
        if let Some(twice) = order.windows(2).find(|two| ids[two[0]] == ids[two[1]]) {
            return Err(Error::input(format!(
                "the id {} is given twice; give each once",
                ids[twice[0]]
            )));
        }
        let next_id = self.controller.next_id();
        let sorted: Vec<_> =
            order.iter().map(|&index| ids[index].min(next_id.into()) as u32).collect();
        let part = self.backend.part(Selection::Ids(&sorted))?;
        if part.grains.len() == ids.len() {
            return Ok((part, order));
        }
        let present = self.grains()?;
        let absent = ids.iter().find(|id| present.binary_search_by_key(*id, |it| it.id).is_err());
        let id = absent.copied().unwrap_or_default();
        let cause =
            if id < next_id.into() { "it has been removed" } else { "no grain has had that id" };
        Err(Error::input(format!(
            "there is no grain {id}: {cause}; take the ids from the present grains"
        )))
    }

    /// Whether grains, which are sorted by id, would overlap anything if they were placed so.
    /// `catalogue` has their forms, if the feeder's does not.
    fn overlaps(&mut self, placed: &[(u32, Seed)], catalogue: Option<&Catalogue>) -> Result<bool> {
        if placed.is_empty() {
            return Ok(false);
        }
        let extent: [DVec3; 2] = extent_of(placed.iter().map(|(_, seed)| *seed));
        let near =
            self.backend.part(Selection::Within(Feeder::surroundings(&self.model, extent)))?;
        let stays = |id| placed.binary_search_by_key(&id, |it| it.0).is_err();
        let catalogue = catalogue.unwrap_or(&self.feeder.catalogue);
        let mut clearance = self.clearance(&self.model, catalogue, &near, stays);
        let mut overlaps = false;
        for &(id, seed) in placed {
            overlaps |= clearance.overlaps(&seed).map_err(|other| {
                let [x, y, z] = seed.centre.to_array();
                Error::input(format!(
                    "the `position` [{x:.6}, {y:.6}, {z:.6}] of grain {id} lies inside {other}; move it, or check its size"
                ))
            })?;
            clearance.occupy(id, seed);
        }
        Ok(overlaps)
    }

    /// The walls and bodies as they stand now, and those grains of `near` whose ids `stay`.
    pub(super) fn clearance<'a>(
        &self,
        model: &'a Model,
        catalogue: &'a Catalogue,
        near: &State,
        stays: impl Fn(u32) -> bool,
    ) -> Clearance<'a> {
        let walls = self.feeder.standing(model, near, self.time + self.sliver());
        let mut clearance =
            Clearance { model, catalogue, walls, taken: Default::default(), ids: Vec::new() };
        for grain in near.grains.iter().filter(|grain| stays(grain.id)) {
            clearance.occupy(grain.id, Seed::of(grain, model.units));
        }
        clearance
    }

    pub(super) fn note_overlaps(&mut self, overlaps: bool) {
        if overlaps {
            self.controller.set_inherits(true);
        }
    }

    /// Enters an edit in the statistics and the energy balance. `new` of the grains have new ids.
    fn count_edit(&mut self, before: &State, after: &State, new: u32) {
        let [before, after] = [before, after].map(|it| full_statistics(&self.model, it));
        self.controller.dismiss(&before);
        self.controller.admit(&after, new);
        self.energy.edit(&before, &after);
        self.heat.edit(&self.model, &before, &after);
    }

    fn mass_of(&self, grains: &[Grain<f64>]) -> f64 {
        grains
            .iter()
            .map(|grain| self.model.units.kilograms * self.model.mass_of(grain.inverse_mass))
            .sum()
    }
}
