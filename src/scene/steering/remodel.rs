//! Makes the model of a steered run.

use std::sync::Arc;

use glam::DVec3;

use super::{Proposal, Steering};
use crate::insertion::feed::Feeder;
use crate::insertion::seed::Seed;
use crate::model::{Model, Motor, WallMotion};
use crate::scene::build::DRIVE_SLACK;
use crate::scene::build::fluid::set_fluid;
use crate::scene::build::joints::motor;
use crate::scene::build::materials::Materials;
use crate::scene::build::presses::stages;
use crate::scene::build::speeds::stated_speeds;
use crate::scene::changes::{AddedKind, Changes};
use crate::scene::description::Description;
use crate::scene::geometry::catalogue::Catalogue;

impl Steering {
    /// The model that a proposal gives. The feeder's forms and sources follow it.
    pub fn remodel(&self, Proposal { keys, changes }: &Proposal, feeder: &mut Feeder) -> Model {
        let mut model = Model::clone(&self.model);
        let catalogue = &mut feeder.catalogue;
        let known = catalogue.recipes.len() - model.looks.len();
        changes.shapes[known..]
            .iter()
            .for_each(|shape| _ = catalogue.add(shape, &Default::default()));
        if let Some(shapes) = model.shapes.as_mut().filter(|_| !changes.shapes.is_empty()) {
            *shapes = catalogue.in_units(model.units, shapes.medium);
            model.looks.clone_from(&catalogue.looks);
        }
        let own = self.keys.as_ref().map(|[own, _]| own);
        let has_new_laws =
            own.is_none_or(|own| own.materials != keys.materials || own.pairs != keys.pairs);
        if has_new_laws || !changes.added.is_empty() {
            set_materials(&mut model, keys, &changes.added, catalogue);
        }
        set_gravity(&mut model, keys);
        if let Some((given, fluid)) = keys.fluid.as_ref().zip(model.fluid.take()) {
            set_fluid(&mut model, given, Arc::unwrap_or_clone(fluid));
        }
        set_drives(&mut model, keys, changes, feeder);
        if let Some(pushes) = changes.pushes {
            model.is_pushed = true;
            let bound =
                if model.is_overdamped() { &mut model.drift } else { &mut model.acceleration };
            *bound = bound.max(pushes.most);
        }
        let stated = stated_speeds(keys, &model, std::iter::empty(), &[], self.extent);
        model.stated_speeds.driven = model.stated_speeds.driven.max(stated.driven);
        model.stated_speeds.top = model.stated_speeds.top.max(stated.top);
        for (source, given) in feeder.sources.iter_mut().zip(&keys.sources) {
            source.rate = given.rate();
            source.window = given.window();
            source.temperature = given.temperature;
            source.velocity = given.velocity.map_or(DVec3::ZERO, |velocity| velocity.0.into());
            source.every =
                given.every.unwrap_or_else(|| source.interval(&model, &feeder.catalogue));
        }
        model
    }
}

/// Gives the model the scene's laws, and room for the sizes and masses of the added grains.
fn set_materials(
    model: &mut Model,
    keys: &Description,
    added: &[AddedKind],
    catalogue: &Catalogue,
) {
    let units = model.units;
    let mut materials = Materials::of(keys, model);
    let known = model.materials.iter().zip(0..).filter(|(it, _)| it.grain_density.is_some());
    let mut of_grains: Vec<u16> = known.map(|(_, number)| number).collect();
    for &AddedKind { ref material, ref group, form, radii: [least, most] } in added {
        let number = materials.number(material, group.as_deref());
        of_grains.push(number);
        let inner = catalogue.inner(&Seed { form, radius: least, ..Seed::default() });
        let mass = materials.density(number) * catalogue.volume(form, most);
        model.least_radius = model.least_radius.min(inner / units.metres);
        model.smallest_radius = model.smallest_radius.min(least / units.metres);
        model.largest_radius = model.largest_radius.max(most / units.metres);
        model.heaviest = model.heaviest.max(mass / units.kilograms);
    }
    (model.materials, model.friction, model.laws) =
        materials.in_units(units, of_grains.into_iter());
}

fn set_gravity(model: &mut Model, keys: &Description) {
    let medium = keys.medium(model.units, DVec3::ZERO);
    if medium.gravity == model.gravity {
        return;
    }
    let [before, after] = [model.gravity, medium.gravity].map(|it| it.times(medium.freedom));
    // If anything else pulls, the two pulls may add up.
    let others = if model.acceleration == before.length() {
        0.0
    } else {
        model.acceleration + before.length()
    };
    model.acceleration = after.length() + others;
    model.gravity = medium.gravity;
    if let Some(shapes) = &mut model.shapes {
        shapes.medium.gravity = medium.gravity;
    }
}

/// Sets the gates, the walls' motions and temperatures, and the motors.
fn set_drives(model: &mut Model, keys: &Description, changes: &Changes, feeder: &Feeder) {
    let units = model.units;
    let ends = feeder.walls.iter().skip(1).map(|wall| wall.1).chain([model.surface_of(0)]);
    for (index, ((_, first), end)) in feeder.walls.iter().zip(ends).enumerate() {
        for surface in &mut model.surfaces[*first..end] {
            surface.until = keys.walls[index].until.unwrap_or(f64::INFINITY);
            surface.temperature = keys.walls[index].temperature.unwrap_or(0.0);
            if let Some(motions) = changes.motions.get(&index) {
                let anchor = units.point_in_metres(surface.anchor).into();
                surface.drives =
                    motions.iter().filter_map(|motion| motion.drive(anchor, units)).collect();
            }
        }
    }
    for index in 0..model.presses.len() {
        let wall = &keys.walls[model.presses[index].table];
        let surface = model.surface_of(model.presses[index].body);
        model.surfaces[surface].temperature = wall.temperature.unwrap_or(0.0);
        model.presses[index].stages = stages(wall, model);
    }
    let drives = model.surfaces.iter().flat_map(|surface| &surface.drives);
    let mut turning = drives.map(WallMotion::turning_time).fold(f64::INFINITY, f64::min);
    for (&index, start) in &changes.motors {
        let joint = &mut model.joints[index];
        let Some(given) = &keys.joints[index].motor else { continue };
        let own = motor(given, joint.kind.units(units));
        turning = turning.min(own.turning_time(joint.kind));
        joint.motor = Some(Motor { window: [start.time, own.window[1].max(start.time)], ..own });
        joint.start = start.position;
    }
    model.field_time = model.field_time.min(DRIVE_SLACK * turning);
}
