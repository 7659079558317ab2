//! What a simulation reports, in SI units.

use serde::{Deserialize, Serialize};

use super::energy::EnergyBalance;
use super::heat::HeatBalance;
use super::joints::Joint;
use crate::model::{self, ColliderId, Contact, History, Model, Shape, State, tidied};
use crate::physics::solver::monitor::Convergence;

/// The measurements of one moment, and of the time since the last sample.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Simulated seconds.
    pub time: f64,
    /// The grains present.
    pub grains: u64,
    /// Their mass, in kilograms.
    pub mass: f64,
    /// The contacts that carry a load.
    pub contacts: u64,
    /// The kinetic energy of translation and rotation, in joules.
    pub kinetic_energy: f64,
    /// Where the energy has come from, and where it has gone.
    pub energy: EnergyBalance,
    /// Where the heat has come from and gone, in a scene with heat.
    pub heat: Option<HeatBalance>,
    /// The worst overlap of any step since the last sample, in least widths of the thinner grain.
    pub max_overlap: f64,
    /// The length of the latest step, in seconds.
    pub time_step: f64,
    /// The solver's iterations in the latest step, over all its rounds.
    pub iterations: u32,
    /// The most solves that any step since the last sample took. Only ReLCP takes more than one.
    pub rounds: u32,
    /// The constraints of the latest step, loaded or not.
    pub constraints: u64,
    /// The norm of the projected gradient after the latest solve, in diameters per time step.
    pub residual: f64,
    /// The fastest that the latest solve lets a contact close beyond its gap, in metres a second.
    pub speed_violation: f64,
    /// The latest solve's largest product of a normal impulse and its opening speed, in joules.
    pub complementarity_error: f64,
    /// One for each wall name, in the scene's order.
    pub walls: Vec<WallLoad>,
    /// One for each sink, in the scene's order, and last `escaped` if the scene has a domain.
    pub sinks: Vec<SinkTotal>,
    /// One for each source, in the scene's order.
    pub sources: Vec<SourceTotal>,
    /// The readings of the gauges, and then of the groups. Grid, triangle and wear gauges are left out.
    pub readings: Vec<Reading>,
    /// One for each free body, in the scene's order.
    pub bodies: Vec<Body>,
    /// One for each joint, in the scene's order.
    pub joints: Vec<Joint>,
}

/// The load on the walls that share a name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WallLoad {
    /// The name from the scene.
    pub name: String,
    /// The mean force on them since the last sample, in newtons.
    pub force: [f64; 3],
    /// The mean torque about their pivot, in newton metres.
    pub torque: [f64; 3],
    /// The mean power that they gave the grains and bodies since the last sample, in watts.
    pub power: f64,
    /// The normal force times the distance slid on them since the start, in newton metres.
    pub sliding: f64,
    /// The energy that blows on them have lost along the normal since the start, in joules.
    pub impact: f64,
    /// The heat that they have given the grains since the start, in joules, in a scene with heat.
    pub heat: Option<f64>,
    /// For a press, how far it has moved along its direction, in metres.
    pub travel: Option<f64>,
}

/// What a sink has removed since the start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SinkTotal {
    /// The name from the scene.
    pub name: String,
    /// The number of grains.
    pub count: u64,
    /// Their mass, in kilograms.
    pub mass: f64,
    /// Their mean residence time, in seconds, if the scene records residence or recycles grains.
    pub residence: Option<f64>,
    /// The per cent of their mass that passes each of the sink's `sieves`.
    pub passing: Vec<f64>,
}

/// What a source has fed since the start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SourceTotal {
    /// The name from the scene.
    pub name: String,
    /// The number of grains.
    pub count: u64,
    /// Their mass, in kilograms.
    pub mass: f64,
    /// The mass still to be fed because there was no room for it, in kilograms.
    pub shortfall: f64,
}

/// One value of a gauge or a group.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The name of its column in `series.csv`, such as `core_packing`.
    pub name: String,
    /// The value, in SI units.
    pub value: f64,
}

/// One grain at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grain {
    /// Ids count from 0, in the order of creation.
    pub id: u64,
    /// The position of the centre, in metres.
    pub position: [f64; 3],
    /// The velocity, in metres a second.
    pub velocity: [f64; 3],
    /// The angular velocity about world axes, in radians a second.
    pub angular_velocity: [f64; 3],
    /// A unit quaternion from body to world axes: w, x, y, z.
    pub orientation: [f64; 4],
    /// The distance from the centre to its furthest point, in metres.
    pub radius: f64,
    /// The shape, in the grain's own axes.
    pub shape: Shape,
    /// The mass, in kilograms.
    pub mass: f64,
    /// The index of its material and group in [`Simulation::kinds`](crate::Simulation::kinds).
    pub kind: usize,
    /// In kelvin, in a scene with heat.
    pub temperature: Option<f64>,
}

/// A material, and the group of the grains that are made of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GrainKind {
    /// The name of the material.
    pub material: String,
    /// The name of the group, if they have one.
    pub group: Option<String>,
}

impl Grain {
    /// `given` is the radius that the grain started with, in metres, or `None` if it grows.
    pub(crate) fn new(grain: &model::Grain<f64>, given: Option<f64>, model: &Model) -> Self {
        let units = model.units;
        let look = &model.looks[grain.form as usize];
        let form = model.shapes.as_ref().map(|shapes| shapes.form_of(grain));
        let grows = form.is_some_and(model::Form::grows);
        let radius = given.unwrap_or(grain.radius * units.metres);
        let shape = match (look.shape, form) {
            (Some(Shape::Capsule { radius: cap, .. }), _) if grows => {
                Shape::Capsule { radius: cap, length: 2.0 * (radius - cap) }
            }
            (Some(Shape::Sphere { .. }) | None, _) | (_, None) => Shape::Sphere { radius },
            (Some(shape), Some(form)) => match radius / (form.outer * units.metres) {
                scale if (scale - 1.0).abs() < 1e-14 => shape,
                scale => shape.map(|length| tidied(length * scale)),
            },
        };
        Self {
            id: grain.id.into(),
            position: units.point_in_metres(grain.position),
            velocity: (grain.velocity * units.metres).to_array(),
            angular_velocity: (grain.spin * (1.0 / grain.radius)).to_array(),
            orientation: look.reported(grain.orientation),
            radius,
            shape,
            mass: units.kilograms * model.mass_of(grain.inverse_mass),
            kind: grain.material.into(),
            temperature: None,
        }
    }
}

/// One free body at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// The name from the scene.
    pub name: String,
    /// The position of the centre of mass, in metres.
    pub position: [f64; 3],
    /// The velocity, in metres a second.
    pub velocity: [f64; 3],
    /// The angular velocity about world axes, in radians a second.
    pub angular_velocity: [f64; 3],
    /// A unit quaternion from body to world axes: w, x, y, z.
    pub orientation: [f64; 4],
}

impl Body {
    pub(super) fn new(rigid: &model::BodyProperties, body: &model::Body, model: &Model) -> Self {
        let units = model.units;
        Self {
            name: rigid.name.clone(),
            position: units.point_in_metres(body.position),
            velocity: (body.velocity * units.metres).to_array(),
            angular_velocity: body.angular_velocity.to_array(),
            orientation: model.looks[rigid.form as usize].reported(body.orientation),
        }
    }
}

/// A [`Convergence`] in SI units.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Iteration {
    pub number: u32,
    pub residual: f64,
    pub speed_violation: f64,
    pub complementarity_error: f64,
    pub objective: f64,
    pub impulse_change: f64,
    pub omega: f64,
}

impl Iteration {
    pub(super) fn new(convergence: &Convergence, Model { units, solver, .. }: &Model) -> Self {
        Self {
            number: convergence.iteration,
            residual: convergence.residual,
            speed_violation: convergence.violation * units.metres,
            complementarity_error: convergence.complementarity * units.joules(),
            objective: convergence.objective * units.joules(),
            impulse_change: convergence.change * units.kilograms * units.metres,
            omega: convergence.damping * solver.omega,
        }
    }
}

/// A contact that carries a load, with its forces in newtons.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LoadedContact {
    /// A grain or a body.
    pub first: End,
    /// What it touches.
    pub second: End,
    /// The latest normal force.
    pub load: f64,
    /// The friction force on `first`.
    pub friction: [f64; 3],
}

/// One side of a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum End {
    /// A grain, by its id.
    Grain(u64),
    /// A body, by its index in [`Sample::bodies`].
    Body(usize),
    /// A wall, by the index of its name in [`Sample::walls`].
    Wall(usize),
}

/// The loaded contacts of `state`, in the order of ids.
pub fn loaded_contacts(state: &State, model: &Model) -> Vec<LoadedContact> {
    let end = |end: ColliderId| match (end.body_collider(), end.surface()) {
        (Some(body_collider), _) => End::Body(body_collider.body),
        (_, Some(index)) => model.surfaces[index]
            .wall
            .map_or_else(|| End::Body(index - model.surface_of(0)), End::Wall),
        _ => End::Grain(end.0.into()),
    };
    let newtons = model.units.kilograms * model.units.metres;
    let mut manifold_points = state.manifold_points.iter().peekable();
    let link = |contact: &Contact<History<f64>>| {
        let key = (contact.grain, contact.partner);
        let mut friction = contact.history.friction_force;
        while let Some(point) = manifold_points.next_if(|point| (point.grain, point.partner) <= key)
        {
            friction = friction + point.history.friction_force;
        }
        let load = contact.history.load * newtons;
        let friction = (friction * newtons).to_array();
        LoadedContact {
            first: end(ColliderId(contact.grain)),
            second: end(contact.partner),
            load,
            friction,
        }
    };
    state.contacts.iter().filter(|contact| contact.history.load > 0.0).map(link).collect()
}

/// The residence record of one grain, from when it entered to when a sink removed it.
pub struct Passage {
    pub id: u32,
    pub sink: usize,
    pub group: Option<usize>,
    pub times: [f64; 2],
    pub radius: f64,
    pub mass: f64,
}
