//! The standard silo: pebbles of 6 cm that drain through a hole in a flat floor.

use std::sync::Arc;

use serde::Serialize;

use crate::Result;
use crate::model::{Method, Order};
use crate::scene::Scene;
use crate::scene::description::{
    Description, Grains, Material, Numbers, Region, Run, Shape, Sink, Solver, Wall, WallShape,
};
use crate::simulation::{BackendKind, Options, Simulation};
use crate::verify::Trial;

const RADIUS: f64 = 0.03;
/// Simulated seconds for a bed of the usual depth to come down and start flowing.
const SETTLING: f64 = 0.5;

/// What the silo holds, and how that is solved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Case {
    /// Spheres, under the default solver
    Spheres,
    /// The same, swept colour by colour on a GPU, and not in tiles
    Coloured,
    /// The same by block Jacobi, which needs the fewest dispatches
    BlockJacobi,
    /// Ellipsoids of the same volume, twice as long as they are wide
    Ellipsoids,
    /// Spheres in a wall without friction, so that the floor bears them all
    SmoothWall,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Silo {
    pub scene: Case,
    pub grains: u64,
    /// The bed's initial depth, in diameters. The silo is made as wide as that depth needs.
    pub depth: u32,
}

impl Silo {
    pub const USUAL_DEPTH: u32 = 20;

    pub fn of_spheres(grains: u64) -> Self {
        Self { scene: Case::Spheres, grains, depth: Self::USUAL_DEPTH }
    }

    /// The depth as a multiple of the usual depth.
    fn storeys(&self) -> f64 {
        f64::from(self.depth) / f64::from(Self::USUAL_DEPTH)
    }

    /// The simulated time by which the silo flows. Ellipsoids start looser, and have further to
    /// fall.
    pub fn settling(&self) -> f64 {
        SETTLING * (self.storeys() * self.looseness()).sqrt()
    }

    fn looseness(&self) -> f64 {
        if self.scene == Case::Ellipsoids { 2.0 } else { 1.0 }
    }

    /// Runs the silo on the CPU until it flows.
    pub fn in_flow(&self) -> Result<Trial> {
        let options = Options::default().backend(BackendKind::Cpu);
        let mut simulation = Simulation::new(&self.build()?, &options)?;
        simulation.advance_to(self.settling())?;
        let model = Arc::clone(simulation.model());
        let plan = simulation.next_plan();
        Ok(Trial { model, state: simulation.state()?, plan })
    }

    pub fn build(&self) -> Result<Scene> {
        let radius = 0.25 * RADIUS * (self.grains as f64 / self.storeys()).sqrt() + 2.0 * RADIUS;
        let top = 2.0 * RADIUS * f64::from(self.depth) * self.looseness();
        let at = |z| Numbers([0.0, 0.0, z]);
        let short = RADIUS / 2_f64.cbrt();
        let grains = Grains {
            material: Some("graphite".into()),
            count: Some(self.grains),
            shape: Some(match self.scene {
                Case::Ellipsoids => {
                    Shape::Ellipsoid { radii: Numbers([2.0 * short, short, short]) }
                }
                _ => Shape::Sphere { radius: RADIUS },
            }),
            spread: Some(0.04),
            region: Some(Region::Cylinder { from: at(0.0), to: at(top), radius }),
            ..Grains::default()
        };
        let graphite = Material { density: Some(1800.0), friction: 0.6, ..Material::default() };
        let friction = if self.scene == Case::SmoothWall { 0.0 } else { 0.6 };
        let lining = Material { friction, ..Material::default() };
        let method =
            if self.scene == Case::BlockJacobi { Method::BlockJacobi } else { Method::default() };
        let order = if self.scene == Case::Coloured { Order::Coloured } else { Order::default() };
        let bin = WallShape::Cylinder { from: at(0.0), to: at(top + 0.8), radius };
        let floor = WallShape::Cone {
            from: at(-1e-6),
            to: at(0.0),
            radii: Numbers([0.35 * radius, radius]),
        };
        Scene::from_description(Description {
            run: Run { duration: 2.0 * self.settling(), ..Run::default() },
            solver: Solver { method, order, ..Solver::default() },
            materials: [("graphite".into(), graphite), ("wall".into(), lining)].into(),
            grains: vec![grains],
            walls: vec![Wall::new("wall", bin), Wall::new("graphite", floor)],
            sinks: vec![Sink { name: "outlet".into(), below: Some(-0.3), ..Sink::default() }],
            ..Description::default()
        })
    }
}
