//! From checked keys to a model and a starting state.

use glam::DVec3;

use super::document::Document;
use super::doubts::doubts;
use super::forces::{Vigour, set_going};
use super::grains::{self, TOO_FAR, full_grown, too_far};
use super::keys::{self, Keys};
use super::seed::Seed;
use super::shapes::Catalogue;
use super::walls::{Placed, obstacles};
use super::{Scene, bodies, table};
use crate::Result;
use crate::model::{Body, Grain, Kind, Model, Order, Rigid, Sink, Solver, State, Surface, Units};

const DEFAULT_OVERLAP: f64 = 0.002;
/// The iterations that a solve to a tolerance may take.
const DEFAULT_CAP: u32 = 2000;
const DEFAULT_SAMPLES: f64 = 100.0;
/// Beyond this the lightest grain's impulses would vanish when squared in `f32`.
const WIDEST_MASS_RATIO: f64 = 1e9;

/// A scene whose keys are sound. No grain has been made, so its size can still be refused.
pub struct Checked<'a> {
    document: Document<'a>,
    keys: Keys,
    /// The most that it will have at once, as far as that is known.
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
            let growth = grains.growth.filter(|_| keys.sinks.is_empty());
            let doublings = growth.map_or(0.0, |growth| keys.run.duration / growth.doubling_time);
            let count = rows.or(grains.count).unwrap_or(0) as f64 * doublings.ceil().exp2();
            total = total.saturating_add(count as u64);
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

    /// Whether it may need rows with lever arms. A table's rows are not yet known.
    pub fn may_have_shapes(&self) -> bool {
        let is_round = |shape: &keys::Shape| {
            matches!(shape, keys::Shape::Sphere { .. } | keys::Shape::Box { .. })
        };
        let shapes = self.keys.grains.iter().filter_map(|grains| grains.shape.as_ref());
        self.keys.is_driven()
            || !shapes.chain(self.keys.bodies.iter().map(|body| &body.shape)).all(is_round)
    }

    pub fn build(&self) -> Result<Setup> {
        let (keys, mut catalogue, mut warnings) = (&self.keys, Catalogue::new(), Vec::new());
        let bodies: Vec<_> = keys.bodies.iter().map(|body| body.seed(&mut catalogue)).collect();
        let obstacles = obstacles(keys, bodies.iter().map(|seed| catalogue.placed(seed)));
        bodies::check_places(&self.document, &catalogue, &bodies, &obstacles)?;
        let groups = grains::make(&self.document, keys, &mut catalogue, &obstacles, &mut warnings)?;
        let catalogue = &catalogue;
        let seeds = groups.iter().zip(&keys.grains).flat_map(|(seeds, group)| {
            let density = keys.materials[&group.material].density.unwrap_or_default();
            let material = self.material(&group.material);
            seeds.iter().map(move |seed| {
                (seed, density * catalogue.volume(seed.form, seed.radius), material)
            })
        });
        let weighed = keys
            .bodies
            .iter()
            .zip(&bodies)
            .map(|(body, seed)| (body, seed, body.weigh(keys, catalogue, seed)));
        let all = || groups.iter().flatten().chain(&bodies);
        let least = |seeds: &mut dyn Iterator<Item = &Seed>| {
            seeds.map(|seed| catalogue.inner(seed)).fold(f64::MAX, f64::min)
        };
        let thinnest = least(&mut bodies.iter());
        let largest = groups
            .iter()
            .flatten()
            .map(|seed| full_grown(catalogue, seed))
            .reduce(f64::max)
            .unwrap_or(thinnest);
        let smallest =
            groups.iter().flatten().map(|seed| seed.radius).reduce(f64::min).unwrap_or(thinnest);
        let units =
            self.units(largest, seeds.clone().map(|it| it.1), weighed.clone().map(|it| it.2))?;

        let grain = |(id, (seed, mass, material)): (u32, (&Seed, f64, u16))| Grain {
            id,
            material,
            ..seed.grain(units, mass)
        };
        let mut grains = Vec::with_capacity(groups.iter().map(Vec::len).sum());
        grains.extend((0..).zip(seeds).map(grain));
        let mut free: Vec<_> =
            weighed.clone().map(|(_, seed, mass)| seed.grain(units, mass)).collect();
        let rigids: Vec<_> = weighed
            .map(|(body, seed, mass)| catalogue.rigid(&body.name, seed, mass, units))
            .collect();
        let middle =
            all().map(|seed| seed.centre).sum::<DVec3>() / (grains.len() + bodies.len()) as f64;
        let (surfaces, wall_names) = self.surfaces(units, middle, largest, &rigids)?;

        let medium = keys.medium(units, middle);
        let is_plain = all().all(|seed| matches!(catalogue.kind(seed), Kind::Sphere | Kind::Box));
        let shapes = (keys.is_driven() || !is_plain).then(|| catalogue.in_units(units, medium));
        let Vigour { acceleration, drift, field_time } = match &shapes {
            Some(shapes) => set_going(shapes, grains.iter_mut().chain(&mut free)),
            None => Vigour { acceleration: medium.gravity.length(), ..Vigour::NONE },
        };
        let sink =
            |sink: &keys::Sink| Sink { name: sink.name.clone(), below: units.quanta(sink.below) };
        let model = Model {
            units,
            gravity: medium.gravity,
            acceleration,
            drift,
            field_time,
            solver: keys.solver.resolved(),
            shapes,
            looks: catalogue.looks.clone(),
            bodies: rigids,
            materials: keys.materials.len(),
            friction: self.friction_table(),
            surfaces,
            wall_names,
            sinks: keys.sinks.iter().map(sink).collect(),
            smallest_radius: smallest / units.metres,
            least_radius: least(&mut all()) / units.metres,
        };
        warnings.extend(bodies::doubt_about_edges(keys));
        warnings.extend(doubts(&model, &grains, self.settings().overlap));
        let state = State {
            bodies: free.iter().map(Body::from_grain).collect(),
            grains,
            ..State::default()
        };
        Ok(Setup { model, state, settings: self.settings(), warnings })
    }

    fn units(
        &self,
        largest: f64,
        grains: impl Iterator<Item = f64> + Clone,
        bodies: impl Iterator<Item = f64> + Clone,
    ) -> Result<Units> {
        let (keys, mut masses) = (&self.keys, grains.clone().chain(bodies));
        let heaviest = masses.clone().fold(0.0, f64::max);
        if masses.any(|mass| mass * WIDEST_MASS_RATIO < heaviest) {
            let problem = "has masses over a billion times apart; check the densities, the radii and their units";
            return Err(self
                .document
                .error(if keys.grains.is_empty() { "bodies" } else { "grains" }, problem));
        }
        // To the solver, drag over a step is a mass.
        let by_drag =
            keys.run.drag.map(|drag| drag * largest * keys.run.duration / DEFAULT_SAMPLES);
        Ok(Units::for_grains(largest, by_drag.or(grains.reduce(f64::max)).unwrap_or(heaviest)))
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
        rigids: &[Rigid],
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
            let (shape, material) = (rigids[index].shape, self.material(&body.material));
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
