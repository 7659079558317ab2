//! Lets heat flow for the time of an epoch, through the contacts that bear a load as it ends.

use rayon::prelude::*;

use crate::backend::Heat;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::narrowphase::fluid::{bulk_of, slip_of};
use crate::backend::cpu::storage::each;
use crate::backend::plan::Plan;
use crate::model::{ColliderId, Column, Contact, History};
use crate::physics::Real;
use crate::physics::heat::{conductance, film, warmed};

/// A contact that conducts: its grain, its partner, and its conductance.
type Link = (u32, ColliderId, f64);

/// What does not change for a grain while the heat flows. A ghost has only its capacity.
#[derive(Clone, Copy, Default)]
struct Thermal {
    capacity: f64,
    film: f64,
    heating: f64,
}

/// Returns the sums of the heat, and what each named wall gave.
pub fn conduct<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    layout: &Layout,
    tiles: &[Tile<R>],
    world: &mut World<R>,
) -> (Heat, Vec<f64>) {
    let model = &*context.model;
    let (mut heat, mut from_walls) = (Heat::default(), vec![0.0; model.wall_names.len()]);
    if !model.has_heat {
        return (heat, from_walls);
    }
    let of_tile = |tile: &Tile<R>| -> Vec<_> {
        tile.listed(&layout.owners).filter_map(|it| link(context, world, &it)).collect()
    };
    let links: Vec<_> = tiles.par_iter().map(of_tile).collect();
    let grains: Vec<_> = each(world.grains.len()).map(|it| thermal(context, world, it)).collect();
    let value = |column, place| world.columns.get(column, place).map_or(0.0, R::get);
    let start = |place| value(Column::Temperature, place) + value(Column::TemperatureRest, place);
    let mut temperatures: Vec<_> = (0..grains.len()).map(start).collect();
    let copies = world.columns.of(Column::HaloCopy).enumerate();
    let copies: Vec<_> = copies
        .filter_map(|(at, it)| Some((at, (it.get().abs() as usize).checked_sub(1)?)))
        .collect();
    let bath = model.fluid.as_ref().map_or(0.0, |fluid| fluid.temperature);
    let seconds = plan.heat_step(world.steps_done);
    // Each grain's flow of heat, and the sum of its conductances.
    let mut flows = vec![[0.0; 2]; grains.len()];
    for _ in 0..plan.heat_steps {
        for ((flow, grain), temperature) in flows.iter_mut().zip(&grains).zip(&temperatures) {
            let from_fluid = grain.film * (bath - temperature);
            heat.from_fluid += from_fluid * seconds;
            heat.generated += grain.heating * seconds;
            *flow = [from_fluid + grain.heating, grain.film];
        }
        for &(grain, partner, conductance) in links.iter().flatten() {
            let own = temperatures[grain as usize];
            let mut add = |place: usize, flow| {
                flows[place] = [flows[place][0] + flow, flows[place][1] + conductance]
            };
            if let Some(other) = partner.grain() {
                let flow = conductance * (temperatures[other] - own);
                add(grain as usize, flow);
                add(other, -flow);
            } else if let Some(wall) = partner.surface().map(|index| &model.surfaces[index]) {
                let flow = conductance * (wall.temperature - own);
                add(grain as usize, flow);
                from_walls[wall.wall.unwrap_or_default()] += flow * seconds;
            }
        }
        if let Some(halo) = &plan.halo {
            let mut shared = vec![[0.0; 2]; halo.copies()];
            copies.iter().for_each(|&(place, copy)| shared[copy] = flows[place]);
            halo.total(&mut shared);
            copies.iter().for_each(|&(place, copy)| flows[place] = shared[copy]);
        }
        for ((temperature, grain), flow) in temperatures.iter_mut().zip(&grains).zip(&flows) {
            *temperature += flow[0] * seconds / grain.capacity;
        }
    }
    for (place, (grain, temperature)) in grains.iter().zip(temperatures).enumerate() {
        let value = |column| world.columns.get(column, place).map_or(0.0, R::get);
        let [old, crowding] = [Column::Temperature, Column::Crowding].map(value);
        let [whole, rest] = warmed([old, 0.0], temperature - old);
        world.columns.set(Column::Temperature, place, R::of(whole));
        world.columns.set(Column::TemperatureRest, place, R::of(rest));
        heat.rate = heat.rate.max(flows[place][1] / grain.capacity);
        match world.grains[place].sink {
            _ if world.is_ghost(place) => {}
            Some(_) => heat.removed += grain.capacity * temperature,
            None => {
                heat.capacity += grain.capacity;
                heat.stored += grain.capacity * temperature;
                heat.bed_conductance += grain.film * crowding;
                heat.hottest = heat.hottest.max(whole);
            }
        }
    }
    (heat, from_walls)
}

fn link<R: Real>(
    context: &Context<R>,
    world: &World<R>,
    contact: &Contact<History<R>>,
) -> Option<Link> {
    let model = &*context.model;
    let load = Some(contact.history.load.get()).filter(|&load| load > 0.0)?;
    let of_grain = |place: usize| {
        let grain = &world.grains[place];
        (
            grain.material,
            if model.has_shapes() { context.shapes.inner(grain) } else { grain.radius }.get(),
        )
    };
    let own = of_grain(ColliderId(contact.grain).grain()?);
    let other = match contact.partner.surface().map(|index| &model.surfaces[index]) {
        Some(surface) => {
            (surface.temperature > 0.0).then_some((surface.material, f64::INFINITY))?
        }
        None => of_grain(contact.partner.grain()?),
    };
    let law = model.laws.get(model.pairing(own.0, other.0)).filter(|law| law.conduction > 0.0)?;
    Some((contact.grain, contact.partner, conductance(law.conduction, load, [own.1, other.1])))
}

fn thermal<R: Real>(context: &Context<R>, world: &World<R>, place: usize) -> Thermal {
    let model = &*context.model;
    let grain = &world.grains[place];
    let material = &model.materials[usize::from(grain.material)];
    let [volume, mass] = bulk_of(model, grain);
    let capacity = mass * material.heat_capacity;
    if world.is_ghost(place) {
        return Thermal { capacity, ..Thermal::default() };
    }
    let crowding = world.columns.get(Column::Crowding, place).map_or(0.0, R::get);
    let fluid = model.fluid.as_ref().filter(|fluid| fluid.temperature > 0.0);
    let film =
        fluid.map_or(0.0, |it| film(it, slip_of(model, it, grain).length(), volume, crowding));
    Thermal { capacity, film, heating: mass * material.heating }
}
