//! Builds the fluid, and warns of what its model and that of heat leave out.

use std::sync::Arc;

use glam::DVec3;

use crate::Result;
use crate::io::import::table::flow::FlowGrid;
use crate::model::{Fluid, FluidGrid, Model, QUANTA_PER_UNIT, V3};
use crate::scene::description::{self, Description};
use crate::scene::geometry::catalogue::sphere_volume;
use crate::scene::parse::document::Document;

/// The width of the cells in which crowding is measured, in units.
const CELL: f64 = 2.0;
/// A fluid that is denser than this share of a grain adds a quarter to its inertia.
const DENSE_FLUID: f64 = 0.5;
/// A lower temperature was probably meant in degrees Celsius.
const COLD: f64 = 150.0;

impl Document<'_> {
    /// Puts the scene's fluid, if it has one, into the model. `middle` is a point amid the grains.
    pub fn add_fluid(&self, keys: &Description, middle: DVec3, model: &mut Model) -> Result<()> {
        let Some(given) = &keys.fluid else { return Ok(()) };
        let units = model.units;
        let mut grid = FluidGrid::default();
        if let Some(file) = &given.file {
            let path = self.scene.folder.join(file);
            self.readable("fluid.file", &path, path.metadata())?;
            let FlowGrid { corner, per_metre, nodes, velocities } = FlowGrid::read(&path)?;
            grid = FluidGrid {
                corner: units.vector((corner - middle).into()),
                per_node: (per_metre * units.metres).into(),
                nodes,
                velocities: velocities.into_iter().map(|it| units.vector(it.into())).collect(),
            };
        }
        let periods =
            model.period.map_or([0; 3], |it| it.size).map(|quanta| quanta as f64 / QUANTA_PER_UNIT);
        let cells = periods.map(|period| (period / CELL).round());
        let per_cell = |axis: usize| {
            if cells[axis] > 0.0 { cells[axis] / periods[axis] } else { CELL.recip() }
        };
        let fluid = Fluid {
            grid,
            anchor: units.point(middle.into()),
            per_cell: std::array::from_fn(per_cell).into(),
            cells: cells.map(|count| count as u32),
            ..Fluid::default()
        };
        set_fluid(model, given, fluid);
        Ok(())
    }
}

/// Gives the model `fluid` with the values of `given`, and a time step that suits its pull.
pub fn set_fluid(model: &mut Model, given: &description::Fluid, fluid: Fluid) {
    let units = model.units;
    let fluid = Fluid {
        density: given.density * units.metres.powi(3) / units.kilograms,
        viscosity: given.viscosity * units.metres / units.kilograms,
        velocity: given.velocity.map_or(V3::default(), |it| units.vector(it.0)),
        temperature: given.temperature.unwrap_or(0.0),
        conductivity: given.conductivity.unwrap_or(0.0) * units.metres / units.kilograms,
        heat_capacity: given.heat_capacity.unwrap_or(0.0),
        ..fluid
    };
    let bulk = model
        .materials
        .iter()
        .filter(|it| it.grain_density.is_some())
        .map(|it| it.bulk)
        .fold(0.0, f64::max);
    let volume = sphere_volume(model.least_radius);
    let speed = fluid.top_speed();
    let by_drag = fluid.resistance(speed, volume, 0.0) * speed * bulk / volume;
    let by_buoyancy = (fluid.density * bulk - 1.0) * model.gravity.length();
    model.acceleration = model.acceleration.max(by_drag).max(by_buoyancy);
    model.fluid = Some(Arc::new(fluid));
}

pub fn warnings(keys: &Description, model: &Model) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(fluid) = &keys.fluid {
        if !keys.bodies.is_empty() {
            warnings.push(
                "the fluid acts on grains only, so the bodies feel neither drag nor buoyancy"
                    .into(),
            );
        }
        let is_light = |it: &&crate::model::Material| {
            it.grain_density.is_some_and(|own| fluid.density > DENSE_FLUID * own)
        };
        warnings.extend(model.materials.iter().find(is_light).map(|it| {
            format!(
                "the fluid is over half as dense as `{}`, and its added mass is left out; steady speeds hold, but grains \
                 reach them too soon",
                it.name
            )
        }));
    }
    if model.has_fixed_grains && model.laws.iter().any(|law| law.conduction > 0.0) {
        warnings.push("fixed grains bear no load from each other or from walls, and so conduct heat only to free grains".into());
    }
    warnings.extend(keys.temperatures().into_iter().find(|it| it.1 < COLD).map(
        |(path, kelvin)| {
            format!("`{path}` is {kelvin} K; if that is meant in degrees Celsius, add 273.15")
        },
    ));
    warnings
}
