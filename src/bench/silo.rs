//! The standard silo: pebbles of 6 cm that drain through a hole in a flat floor.

use std::sync::Arc;

use serde::Serialize;

use crate::Result;
use crate::scene::Scene;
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
    /// The same by the method that needs the fewest dispatches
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
    /// In diameters, at the start. The silo is as wide as that needs.
    pub depth: u32,
}

impl Silo {
    pub const USUAL_DEPTH: u32 = 20;

    pub fn of_spheres(grains: u64) -> Self {
        Self { scene: Case::Spheres, grains, depth: Self::USUAL_DEPTH }
    }

    fn storeys(&self) -> f64 {
        f64::from(self.depth) / f64::from(Self::USUAL_DEPTH)
    }

    /// When it flows. Ellipsoids start looser, and have further to fall.
    pub fn settling(&self) -> f64 {
        SETTLING * (self.storeys() * self.looseness()).sqrt()
    }

    fn looseness(&self) -> f64 {
        if self.scene == Case::Ellipsoids { 2.0 } else { 1.0 }
    }

    /// Runs it on the processor until it flows.
    pub fn in_flow(&self) -> Result<Trial> {
        let options = Options::default().backend(BackendKind::Cpu);
        let mut simulation = Simulation::new(&self.build(), &options)?;
        simulation.advance_to(self.settling())?;
        let (model, plan) = (Arc::clone(simulation.model()), simulation.next_plan());
        Ok(Trial { model, state: simulation.state()?, plan })
    }

    pub fn build(&self) -> Scene {
        let (grains, short) = (self.grains, RADIUS / 2_f64.cbrt());
        let radius = 0.25 * RADIUS * (grains as f64 / self.storeys()).sqrt() + 2.0 * RADIUS;
        let (hole, top) = (0.35 * radius, 2.0 * RADIUS * f64::from(self.depth) * self.looseness());
        let (rim, duration) = (top + 0.8, 2.0 * self.settling());
        let scene = Scene::from_toml(&format!(
            r#"
            run = {{ duration = {duration} }}
            materials.graphite = {{ density = 1800, friction = 0.6 }}
            materials.wall = {{ friction = 0.6 }}
            sinks = [{{ name = "outlet", below = -0.3 }}]
            [[grains]]
            material = "graphite"
            count = {grains}
            shape = {{ type = "sphere", radius = {RADIUS} }}
            spread = 0.04
            region = {{ type = "cylinder", from = [0, 0, 0], to = [0, 0, {top}], radius = {radius} }}
            [[walls]]
            material = "wall"
            shape = {{ type = "cylinder", from = [0, 0, 0], to = [0, 0, {rim}], radius = {radius} }}
            [[walls]]
            material = "graphite"
            shape = {{ type = "cone", from = [0, 0, -1e-6], to = [0, 0, 0], radii = [{hole}, {radius}] }}
            "#
        ));
        match self.scene {
            Case::Spheres => scene,
            Case::BlockJacobi => scene.with("solver.method", "block-jacobi"),
            Case::Ellipsoids => scene.with(
                "grains.0.shape",
                format!("{{ type = 'ellipsoid', radii = [{}, {short}, {short}] }}", 2.0 * short),
            ),
            Case::SmoothWall => scene.with("materials.wall.friction", 0),
        }
    }
}
