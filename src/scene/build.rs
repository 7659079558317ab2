//! From checked keys to a model and a starting state.

use glam::DVec3;

use super::document::Document;
use super::fill::sphere_volume;
use super::grains::{self, Sphere, TOO_FAR, too_far};
use super::keys::Keys;
use super::walls::Placed;
use super::{Scene, bodies, table};
use crate::Result;
use crate::model::{Grain, Model, Order, Sink, Solver, State, Surface, SurfaceShape, Units};
use crate::physics::motion::offset;

const DEFAULT_OVERLAP: f64 = 0.002;
/// The iterations that a solve to a tolerance may take.
const DEFAULT_CAP: u32 = 2000;
const DEFAULT_SAMPLES: f64 = 100.0;
/// Beyond this the lightest grain's impulses would vanish when squared in `f32`.
const WIDEST_MASS_RATIO: f64 = 1e9;
const EARTH: [f64; 3] = [0.0, 0.0, -9.81];

/// A scene whose keys are sound. No grain has been made, so its size can still be refused.
pub struct Checked<'a> {
    document: Document<'a>,
    keys: Keys,
    pub grains: u64,
}

/// All that a simulation starts from.
pub struct Setup {
    pub model: Model,
    pub state: State,
    pub settings: Settings,
    pub warnings: Vec<String>,
}

/// How to run a model.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub duration: f64,
    pub time_step: Option<f64>,
    pub overlap: f64,
    pub iterations: Option<u32>,
    pub sample_every: f64,
    pub frame_every: Option<f64>,
    pub convergence_at: Option<f64>,
}

impl<'a> Checked<'a> {
    pub fn new(scene: &'a Scene) -> Result<Self> {
        let document = Document::parse(scene)?;
        let keys = document.keys()?;
        document.check(&keys)?;
        let mut total = 0_u64;
        for (index, grains) in keys.grains.iter().enumerate() {
            let path = grains.file.as_ref().map(|file| scene.folder.join(file));
            let rows = path.as_deref().map(table::count_rows).transpose().map_err(|cause| {
                let path = path.unwrap_or_default();
                let problem = format!(
                    "cannot be read at {}: {cause}; paths start from the scene's folder",
                    path.display()
                );
                document.error(&format!("grains.{index}.file"), problem)
            })?;
            total = total.saturating_add(rows.or(grains.count).unwrap_or(0));
        }
        Ok(Self { document, keys, grains: total })
    }

    /// Refuses the options that only the reference has, on any other back end.
    pub fn require_colours(&self) -> Result<()> {
        let problem =
            "can be \"list\" only on the reference back end; choose that, or remove the key";
        if self.keys.solver.order == Order::List {
            Err(self.document.error("solver.order", problem))
        } else {
            Ok(())
        }
    }

    pub fn name(&self) -> &str {
        self.document.scene.name()
    }

    pub fn solver(&self) -> Solver {
        self.keys.solver.resolved()
    }

    pub fn build(&self) -> Result<Setup> {
        let (keys, mut warnings) = (&self.keys, Vec::new());
        bodies::check_places(&self.document, keys)?;
        let groups = grains::make(&self.document, keys, &mut warnings)?;
        let spheres = groups.iter().zip(&keys.grains).flat_map(|(spheres, group)| {
            let density = keys.materials[&group.material].density.unwrap_or_default();
            let material = self.material(&group.material);
            spheres
                .iter()
                .map(move |sphere| (sphere, density * sphere_volume(sphere.radius), material))
        });
        let radii = spheres.clone().map(|(sphere, ..)| sphere.radius);
        let thinnest = keys.bodies.iter().map(|body| body.inner_radius()).fold(f64::MAX, f64::min);
        let largest = radii.clone().reduce(f64::max).unwrap_or(thinnest);
        let smallest = radii.reduce(f64::min).unwrap_or(thinnest);
        let masses = spheres.clone().map(|(_, mass, _)| mass);
        let all_masses = masses.clone().chain(keys.bodies.iter().map(|body| body.weigh(keys)));
        let heaviest_of_all = all_masses.clone().fold(0.0, f64::max);
        let heaviest = masses.reduce(f64::max).unwrap_or(heaviest_of_all);
        if all_masses.clone().any(|mass| mass * WIDEST_MASS_RATIO < heaviest_of_all) {
            let problem = "has masses over a billion times apart; check the densities, the radii and their units";
            return Err(self
                .document
                .error(if keys.grains.is_empty() { "bodies" } else { "grains" }, problem));
        }
        let units = Units::for_grains(largest, heaviest);
        let grain = |(id, (sphere, mass, material)): (u32, (&Sphere, f64, u16))| Grain {
            position: units.point(sphere.centre.to_array()),
            velocity: units.vector(sphere.velocity.to_array()),
            spin: units.vector((sphere.angular_velocity * sphere.radius).to_array()),
            orientation: sphere.orientation,
            radius: sphere.radius / units.metres,
            inverse_mass: units.kilograms / mass,
            id,
            material,
            sink: None,
        };
        let grains: Vec<_> = (0..).zip(spheres.clone()).map(grain).collect();
        let centres = spheres.map(|(sphere, ..)| sphere.centre);
        let centres = centres.chain(keys.bodies.iter().map(|body| body.position.0.into()));
        let middle = centres.sum::<DVec3>() / (grains.len() + keys.bodies.len()) as f64;
        let (surfaces, wall_names) = self.surfaces(units, middle, largest)?;
        let sink = |sink: &super::keys::Sink| Sink {
            name: sink.name.clone(),
            below: units.quanta(sink.below),
        };
        let model = Model {
            units,
            gravity: units.vector(keys.run.gravity.map_or(EARTH, |gravity| gravity.0)),
            solver: keys.solver.resolved(),
            bodies: keys.bodies.iter().map(|body| body.rigid(keys, units)).collect(),
            materials: keys.materials.len(),
            friction: self.friction_table(),
            surfaces,
            wall_names,
            sinks: keys.sinks.iter().map(sink).collect(),
            smallest_radius: smallest / units.metres,
            least_radius: smallest.min(thinnest) / units.metres,
        };
        let bodies = keys.bodies.iter().map(|body| body.state(units)).collect();
        warnings.extend(bodies::doubt_about_edges(keys));
        warnings.extend(doubts(&model, &grains, self.settings().overlap));
        Ok(Setup {
            model,
            state: State { bodies, grains, contacts: Vec::new() },
            settings: self.settings(),
            warnings,
        })
    }

    fn settings(&self) -> Settings {
        let Keys { run, solver, output, .. } = &self.keys;
        // Samples are hit exactly, so by default they fall on whole steps of a fixed length.
        let even = run.duration / DEFAULT_SAMPLES;
        let on_steps = run.time_step.map_or(even, |step| step * (even / step).round().max(1.0));
        Settings {
            duration: run.duration,
            time_step: run.time_step,
            overlap: solver.overlap.unwrap_or(DEFAULT_OVERLAP),
            iterations: solver.iterations.or(solver.tolerance.map(|_| DEFAULT_CAP)),
            sample_every: output.sample_every.unwrap_or(on_steps),
            frame_every: output.frame_every,
            convergence_at: output.convergence_at,
        }
    }

    fn material(&self, name: &str) -> u16 {
        self.keys.materials.keys().take_while(|known| *known != name).count() as u16
    }

    /// The smaller of two materials' values, unless a `[[pairs]]` table says otherwise.
    fn friction_table(&self) -> Vec<f64> {
        let own = || self.keys.materials.values().map(|material| material.friction);
        let mut table: Vec<f64> = own().flat_map(|a| own().map(move |b| a.min(b))).collect();
        for pair in &self.keys.pairs {
            let [a, b] = [0, 1].map(|side| usize::from(self.material(&pair.between[side])));
            table[a * own().len() + b] = pair.friction;
            table[b * own().len() + a] = pair.friction;
        }
        table
    }

    fn surfaces(
        &self,
        units: Units,
        middle: DVec3,
        largest: f64,
    ) -> Result<(Vec<Surface>, Vec<String>)> {
        let (mut surfaces, mut names) = (Vec::new(), Vec::<String>::new());
        for (index, keys) in self.keys.walls.iter().enumerate() {
            let wall = names.iter().position(|name| *name == keys.name).unwrap_or_else(|| {
                names.push(keys.name.clone());
                names.len() - 1
            });
            let placed = Placed::new(&keys.shape).anchored_near(middle);
            if too_far(placed.anchor, largest) {
                return Err(self.document.error(&format!("walls.{index}.shape"), TOO_FAR));
            }
            surfaces.extend(std::iter::once(placed).chain(placed.far_side(largest)).map(
                |placed| Surface {
                    anchor: units.point(placed.anchor.to_array()),
                    shape: placed.shape_in(units.metres),
                    material: self.material(&keys.material),
                    wall: Some(wall),
                    until: keys.until.unwrap_or(f64::INFINITY),
                },
            ));
        }
        for (index, body) in self.keys.bodies.iter().enumerate() {
            if too_far(body.position.0.into(), largest) {
                return Err(self.document.error(&format!("bodies.{index}.position"), TOO_FAR));
            }
            let (shape, material) =
                (body.placed().shape_in(units.metres), self.material(&body.material));
            surfaces.push(Surface {
                anchor: [0; 3],
                shape,
                material,
                wall: None,
                until: f64::INFINITY,
            });
        }
        Ok((surfaces, names))
    }
}

/// What is allowed, but seldom meant.
fn doubts(model: &Model, grains: &[Grain<f64>], tolerance: f64) -> Vec<String> {
    let mut doubts = Vec::new();
    for sink in &model.sinks {
        let count = grains.iter().filter(|grain| grain.position[2] < sink.below).count();
        if count > 0 {
            doubts.push(format!(
                "{count} grains start below the sink `{}`, which removes them at once",
                sink.name
            ));
        }
    }
    let round = model
        .surfaces
        .iter()
        .filter(|surface| matches!(surface.shape, SurfaceShape::Revolved { .. }));
    for surface in round {
        let distance = |grain: &Grain<f64>| offset::<f64>(grain.position, surface.anchor).length();
        let rounding =
            grains.iter().map(distance).reduce(f64::min).unwrap_or(0.0) * f64::from(f32::EPSILON);
        if rounding > 0.2 * tolerance * model.smallest_radius {
            doubts.push(format!(
                "the wall `{}` begins too far from the grains for single precision to hold \
                 solver.overlap; cut it down, or use the reference back end",
                model.wall_names[surface.wall.unwrap_or_default()]
            ));
        }
    }
    doubts
}
