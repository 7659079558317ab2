//! Builds the model and the starting state from a checked scene description.

pub mod bodies;
pub mod collisions;
mod crowding;
pub mod domain;
pub mod fluid;
pub mod forces;
pub mod gauges;
pub mod grains;
mod islands;
pub mod joints;
pub mod materials;
pub mod mechanism;
mod motions;
pub mod placing;
mod population;
pub mod poses;
pub mod presses;
pub mod provenance;
pub mod solver;
pub mod sources;
mod species;
pub mod speeds;
mod start;
mod surfaces;
mod warnings;

use std::sync::Arc;

use glam::DVec3;

use self::bodies::GivenBody;
use self::forces::InitialForcing;
use self::gauges::gauges;
use self::grains::{GrainBuilder, GrainFile};
use self::materials::Materials;
use self::placing::{TOO_FAR, too_far};
use self::population::Population;
use self::provenance::Provenance;
use self::speeds::{extent_of, stated_speeds};
use self::start::Start;
use self::surfaces::{Setting, Surfaces};
use self::warnings::scene_warnings;
use super::description::{self, Description, Domain, WallShape};
use super::geometry::catalogue::Catalogue;
use super::geometry::walls::{Placed, obstacles};
use super::parse::document::Document;
use super::settings::{self, Settings};
use super::source::Scene;
use crate::insertion::feed::{Feeder, Rate};
use crate::insertion::seed::Seed;
use crate::insertion::space::bounds_of;
use crate::insertion::template::full_grown;
use crate::io::import::table;
use crate::model::{
    Bed, Body, Grain, Kind, Method, Model, Order, Period, Solver, Units, WallMotion,
};
use crate::spool::{Slicing, Spool};
use crate::{Error, Result};

/// The time step resolves a wall's motion, a motor or a spring as it would a field whose time scale
/// is this many times longer.
pub const DRIVE_SLACK: f64 = 5.0;
const DEFAULT_OVERLAP: f64 = 0.002;
/// The default cap on the iterations of a solve to a tolerance.
const DEFAULT_CAP: u32 = 2000;
const DEFAULT_SAMPLES: f64 = 100.0;
/// A typical time step, in seconds. It only sets a unit of mass, so it may be out a millionfold.
const NOMINAL_STEP: f64 = 0.01;
/// Beyond this mass ratio, the lightest grain's impulses would underflow when squared in `f32`.
const WIDEST_MASS_RATIO: f64 = 1e9;

/// A scene whose keys are valid. No grain has been made yet, so it can still be refused as too
/// large.
pub struct Checked<'a> {
    document: Document<'a>,
    keys: Description,
    start: Option<Start>,
    slicing: Slicing,
    /// An estimate of the most grains present at once.
    pub grains: u64,
}

/// Everything that a simulation starts from.
pub struct Setup {
    pub model: Model,
    pub bed: Bed,
    pub settings: Settings,
    pub warnings: Vec<String>,
    pub files: Vec<GrainFile>,
    pub feeder: Feeder,
    pub provenance: Provenance,
    /// The corners of the box in which the grains and bodies start or are fed, in metres.
    pub extent: [DVec3; 2],
}

impl<'a> Checked<'a> {
    pub fn new(scene: &'a Scene) -> Result<Self> {
        Self::sliced(scene, Slicing::default())
    }

    /// The same, for a bed that must not be in memory all at once.
    pub fn sliced(scene: &'a Scene, slicing: Slicing) -> Result<Self> {
        let document = Document::parse(scene)?;
        let keys = document.keys()?;
        document.check(&keys)?;
        let given = keys
            .grains
            .iter()
            .enumerate()
            .find_map(|(index, it)| Some((index, it.checkpoint.as_ref()?)));
        let start =
            given.map(|(index, path)| Start::read(&document, index, path, slicing)).transpose()?;
        let mut checked = Self { document, keys, start, slicing, grains: 0 };
        checked.grains = checked.most_grains()? as u64;
        Ok(checked)
    }

    fn most_grains(&self) -> Result<f64> {
        let keys = &self.keys;
        let mut catalogue = Catalogue::new();
        let mut materials = Materials::new(&self.keys);
        let mut total =
            self.start.as_ref().map_or(0.0, |start| start.checkpoint.bed.grain_count() as f64);
        for (index, grains) in keys.grains.iter().enumerate() {
            let count = if let Some(listed) = self.document.listed(grains) {
                listed.len() as u64
            } else if let Some(file) = &grains.file {
                let path = self.document.scene.folder.join(file);
                self.document.readable(
                    &format!("grains.{index}.file"),
                    &path,
                    table::count_rows(&path),
                )?
            } else if let Some(template) = grains.template(&mut catalogue, &mut materials) {
                grains
                    .amount(
                        (
                            template.mean_volume(&catalogue),
                            materials.density(template.like.material),
                        ),
                        &[],
                    )
                    .1
            } else {
                0
            };
            let growth = grains.growth.filter(|_| keys.sinks.is_empty());
            let doublings = growth.map_or(0.0, |growth| keys.run.duration / growth.doubling_time);
            total += count as f64 * doublings.ceil().exp2();
        }
        for source in keys.sources.iter().filter(|source| source.recycle.is_none()) {
            let source = source.resolved(keys, &mut catalogue, &mut materials);
            let seconds = (source.window[1].min(keys.run.duration) - source.window[0]).max(0.0);
            // If grains also leave, one second of feed is the estimate of those present.
            let seconds = if keys.sinks.is_empty() && keys.domain.is_none() {
                seconds
            } else {
                seconds.min(1.0)
            };
            total += seconds
                * match source.rate {
                    Rate::Count(rate) => rate,
                    Rate::Mass(rate) => rate / source.mean_mass,
                    Rate::Any => 0.0,
                };
        }
        Ok(total)
    }

    /// Refuses `solver.order = "list"`. Call it for every back end but the reference, which
    /// supports it.
    pub fn require_colours(&self) -> Result<()> {
        let problem =
            "can be \"list\" only on the reference back end; choose that, or remove the key";
        if self.keys.solver.order == Order::List {
            Err(self.document.error("solver.order", problem))
        } else {
            Ok(())
        }
    }

    /// The key, if any, that puts the solves under the convergence monitor.
    pub fn monitored_by(&self) -> Option<&'static str> {
        let solver = self.solver();
        let keys = [
            (self.keys.output.convergence_at.is_some(), "output.convergence_at"),
            (solver.method == Method::Apgd, "solver.method = \"apgd\""),
            (solver.tolerance.is_some(), "solver.tolerance"),
            (solver.safeguard, "solver.safeguard"),
            (solver.omega > 1.0, "solver.omega"),
            (solver.needs_monitor(), "solver.scaling"),
        ];
        keys.into_iter().find(|key| key.0).map(|key| key.1)
    }

    pub fn gauge_cells(&self) -> u64 {
        let cells = |gauge: &description::Gauge| match gauge {
            description::Gauge::Grid { cells, .. } | description::Gauge::Mixing { cells, .. } => {
                cells.0.iter().product::<f64>() as u64
            }
            _ => 0,
        };
        self.keys.gauges.iter().map(cells).sum()
    }

    pub fn name(&self) -> &str {
        self.document.scene.name()
    }

    pub fn solver(&self) -> Solver {
        self.keys.resolved_solver()
    }

    /// Whether the scene may need rows with Jacobians. The shapes in a file are not yet known.
    pub fn may_have_shapes(&self) -> bool {
        let is_round = |shape: &description::Shape| {
            matches!(shape, description::Shape::Sphere { .. } | description::Shape::Box { .. })
        };
        let shapes = self.keys.grains.iter().filter_map(|grains| grains.shape.as_ref());
        let shapes =
            shapes.chain(self.keys.sources.iter().filter_map(|source| source.shape.as_ref()));
        self.keys.needs_jacobians()
            || !shapes
                .chain(self.keys.bodies.iter().filter_map(|body| body.shape.as_ref()))
                .all(is_round)
    }

    /// As [`Self::build`], for resuming from a checkpoint of the same scene.
    pub fn rebuild(mut self, earlier: &Provenance, checkpoint: &str) -> Result<Setup> {
        if let Some(key) = earlier.difference(&self.document.fingerprint(&self.keys)) {
            return Err(Error::input(format!(
                "{checkpoint} is of another scene: `{key}` has changed in {}. Change it back, or start a new run from \
                 the old one, with `checkpoint` in a [[grains]] table",
                self.name()
            )));
        }
        for (index, wall) in self.keys.walls.iter_mut().enumerate() {
            wall.motions = earlier.motions_of(index);
        }
        self.build_in(self.walls()?, Some(earlier.units))
    }

    pub fn build(mut self) -> Result<Setup> {
        let walls = self.walls()?;
        if let Some(start) = &mut self.start {
            let values = self.document.fingerprint(&self.keys);
            start.carry_walls(&mut self.keys.walls, &walls, &values);
        }
        self.build_in(walls, None)
    }

    /// Each wall where its `shape` puts it, before any motion.
    fn walls(&self) -> Result<Vec<Placed>> {
        let walls = self.keys.walls.iter().enumerate();
        let placed = |(index, wall): (usize, &description::Wall)| {
            let ignored = self.keys.bits_of(&wall.ignores);
            Ok(Placed { ignored, ..Placed::read(&self.document, index, &wall.shape)? })
        };
        walls.map(placed).collect()
    }

    fn build_in(&self, walls: Vec<Placed>, units: Option<Units>) -> Result<Setup> {
        let document = &self.document;
        let keys = &self.keys;
        let start = self.start.as_ref();
        let warnings = start.map(|start| start.warnings.clone()).unwrap_or_default();
        let mut builder = GrainBuilder {
            document,
            keys,
            catalogue: Catalogue::new(),
            materials: Materials::new(keys),
            slice: self.slicing.size(self.grains),
            files: Vec::new(),
            warnings,
        };
        let built = (0..keys.bodies.len())
            .map(|index| GivenBody::new(document, keys, index, &mut builder.catalogue));
        let given = built.collect::<Result<Vec<_>>>()?;
        let moved = |(body, build): (&description::Body, &GivenBody)| GivenBody {
            seed: start.map_or(build.seed, |start| start.move_body(&body.name, build.seed)),
            ..build.clone()
        };
        let bodies: Vec<_> = keys.bodies.iter().zip(&given).map(moved).collect();
        let posed: Vec<_> =
            walls.iter().zip(&keys.walls).map(|(it, wall)| it.posed(&wall.motions)).collect();
        let placed = bodies.iter().map(|build| build.placed_at(&builder.catalogue, &build.seed));
        let obstacles = obstacles(keys, &posed, placed);
        document.check_places(keys, &builder.catalogue, &bodies, &posed)?;
        let mut sources: Vec<_> = keys
            .sources
            .iter()
            .map(|it| it.resolved(keys, &mut builder.catalogue, &mut builder.materials))
            .collect();
        let mut fed = Vec::new();
        for (source, template) in sources.iter().filter_map(|it| Some((it, it.template.as_ref()?)))
        {
            let centre = bounds_of(source.region).into_iter().sum::<DVec3>() / 2.0;
            fed.extend(template.extremes(&builder.catalogue).map(|seed| Seed { centre, ..seed }));
        }
        let groups = builder.make(&obstacles, start, &fed)?;
        document.check_groups(keys, &builder.materials.groups)?;
        let population = Population { groups, fed, bodies };
        let Assembly { mut model, grains, bodies, firsts } =
            self.assemble(&mut builder, &population, &walls, units)?;
        builder.warnings.extend(document.assemble_joints(keys, &given, &bodies, &mut model)?);
        let extent = extent_of(population.all());
        model.stated_speeds = stated_speeds(keys, &model, grains.iter(), &bodies, extent);
        for (source, given) in sources.iter_mut().zip(&keys.sources) {
            source.every =
                given.every.unwrap_or_else(|| source.interval(&model, &builder.catalogue));
        }
        // Always sweeping the corners of a face contact in one order would set a stack whirling.
        let is_in_sequence = model.solver.method == Method::GaussSeidel;
        model.solver.symmetric =
            keys.solver.symmetric.unwrap_or(is_in_sequence && model.could_tower());
        for (index, source) in sources.iter().enumerate() {
            let is_near =
                !bounds_of(source.region).iter().any(|&it| too_far(it, model.units.metres));
            document.require(is_near, &format!("sources.{index}.region"), TOO_FAR)?;
        }
        let GrainBuilder { catalogue, files, mut warnings, .. } = builder;
        let settings = self.settings();
        warnings.extend(keys.warnings_about_contact());
        warnings.extend(fluid::warnings(keys, &model));
        let centres = population.all().map(|seed| seed.centre / model.units.metres);
        warnings.extend(scene_warnings(&model, &grains, centres, settings.overlap));
        let bed = population.into_bed(&model, &grains, &bodies, start)?;
        let provenance = Provenance::new(document.fingerprint(keys), keys, &model, &catalogue);
        let feeder = Feeder {
            sources,
            catalogue,
            walls: walls.into_iter().zip(firsts).collect(),
            seams: keys.domain.iter().flat_map(Domain::seams).collect(),
            bodies: given,
            plane: keys.run.plane,
            seed: keys.run.seed.unwrap_or(1),
        };
        Ok(Setup { model, bed, settings, warnings, files, feeder, provenance, extent })
    }

    fn assemble(
        &self,
        builder: &mut GrainBuilder,
        population: &Population,
        walls: &[Placed],
        units: Option<Units>,
    ) -> Result<Assembly> {
        let keys = &self.keys;
        let GrainBuilder { catalogue, materials, slice, .. } = builder;
        let largest = population.grains().map(|seed| full_grown(catalogue, &seed)).reduce(f64::max);
        let thinnest =
            population.bodies.iter().map(|it| catalogue.inner(&it.seed)).fold(f64::MAX, f64::min);
        let largest = largest.unwrap_or(thinnest);
        let press_form = if keys.has_presses() { catalogue.add_press(largest) } else { 0 };
        let catalogue = &*catalogue;
        let weigh = |seed: &Seed| {
            materials.density(seed.material) * catalogue.volume(seed.form, seed.radius)
        };
        let least = |seeds: &mut dyn Iterator<Item = Seed>| {
            seeds.map(|seed| catalogue.inner(&seed)).fold(f64::MAX, f64::min)
        };
        let smallest =
            population.grains().map(|seed| seed.radius).reduce(f64::min).unwrap_or(thinnest);
        self.document.require(
            largest < f64::MAX,
            "grains",
            "holds no grain; add some, or a [[sources]] table",
        )?;
        let own = self.units(
            largest,
            population.grains().map(|seed| weigh(&seed)),
            population.bodies.iter().map(|build| build.mass),
        )?;
        let units = units.unwrap_or(
            own.repeating(keys.domain.as_ref().map_or([0.0; 3], |it| it.periods().to_array())),
        );

        let period = keys.domain.as_ref().and_then(|domain| domain.period(units));
        let rigid = |(build, body): (&GivenBody, _)| build.rigid(body, catalogue, units);
        let rigids: Vec<_> = population.bodies.iter().zip(&keys.bodies).map(rigid).collect();
        let middle = population.all().map(|seed| seed.centre).sum::<DVec3>()
            / population.all().count() as f64;

        let medium = keys.medium(units, middle);
        let is_plain =
            population.all().all(|seed| matches!(catalogue.kind(&seed), Kind::Sphere | Kind::Box));
        let is_pushed = catalogue.forms.iter().any(|form| form.force != Default::default());
        let shapes = (self.keys.needs_jacobians() || is_pushed || !is_plain)
            .then(|| catalogue.in_units(units, medium));
        let mut forcing = InitialForcing::NONE;
        let mut solid = |seed: &Seed, mass: f64, period: Option<Period>| {
            let mut grain = seed.grain(units, mass);
            grain.position = period.map_or(grain.position, |it| it.wrapped(grain.position));
            match &shapes {
                Some(shapes) => forcing.set_going(shapes, &mut grain),
                None => forcing.acceleration = medium.gravity.length(),
            }
            grain
        };
        let placed = (0..).zip(population.placed());
        let grains = Spool::of(
            *slice,
            placed.map(|(id, it)| Grain { id, ..solid(&it, weigh(&it), period) }),
        );
        let body = |it: &GivenBody| Body::from_grain(&solid(&it.seed, it.mass, None));
        let mut bodies: Vec<_> = population.bodies.iter().map(body).collect();
        population.fed.iter().for_each(|seed| _ = solid(seed, weigh(seed), None));
        let InitialForcing { acceleration, drift, field_time } = forcing;
        let document = &self.document;
        let has_shapes = shapes.is_some();
        let overlap = self.settings().overlap;
        let setting = Setting { document, keys, units, middle, largest, has_shapes, overlap };
        let surfaces = Surfaces::new(&setting, walls, &population.bodies, &rigids, materials)?;
        let drives =
            surfaces.all.iter().flat_map(|surface| &surface.drives).map(WallMotion::turning_time);
        let (entries, friction, laws) =
            materials.in_units(units, population.grains().map(|seed| seed.material));
        let mut model = Model {
            units,
            gravity: medium.gravity,
            acceleration,
            drift,
            field_time: drives.map(|time| DRIVE_SLACK * time).fold(field_time, f64::min),
            stated_speeds: Default::default(),
            solver: keys.resolved_solver(),
            shapes,
            looks: catalogue.looks.clone(),
            bodies: rigids,
            body_pairs: Vec::new(),
            joints: Vec::new(),
            islands: Default::default(),
            materials: entries,
            friction,
            laws,
            surfaces: surfaces.all,
            wall_names: surfaces.names,
            sinks: keys.sinks(units, middle),
            lists_removed: keys.output.residence
                || keys.sources.iter().any(|it| it.recycle.is_some())
                || keys.sinks.iter().any(|it| !it.sieves.is_empty()),
            period,
            bvh: Arc::new(surfaces.bvh),
            meshes: surfaces.meshes,
            gauges: Vec::new(),
            groups: materials.groups.clone(),
            smallest_radius: smallest / units.metres,
            largest_radius: largest / units.metres,
            least_radius: least(&mut population.all()) / units.metres,
            heaviest: 1.0,
            fluid: None,
            presses: Vec::new(),
            has_heat: keys.has_heat(),
            has_fixed_grains: population.placed().any(|seed| seed.is_fixed),
            is_pushed: false,
            is_shared: false,
        };
        document.add_fluid(keys, middle, &mut model)?;
        bodies.extend(document.add_presses(
            keys,
            surfaces.pressing,
            (press_form, self.grains),
            &mut model,
        )?);
        model.body_pairs = keys.body_pairs(&model);
        model.gauges = gauges(keys, &model, walls, middle);
        Ok(Assembly { model, grains, bodies, firsts: surfaces.firsts })
    }

    fn units(
        &self,
        largest: f64,
        grains: impl Iterator<Item = f64> + Clone,
        bodies: impl Iterator<Item = f64> + Clone,
    ) -> Result<Units> {
        let keys = &self.keys;
        let mut masses = grains.clone().chain(bodies);
        let heaviest = masses.clone().fold(0.0, f64::max);
        if masses.any(|mass| mass * WIDEST_MASS_RATIO < heaviest) {
            let problem = "has masses over a billion times apart; check the densities, the radii and their units";
            return Err(self
                .document
                .error(if keys.grains.is_empty() { "bodies" } else { "grains" }, problem));
        }
        // To the solver, drag times the time step acts as a mass.
        let step = keys.run.time_step.unwrap_or(NOMINAL_STEP);
        let by_drag = keys.run.drag.map(|drag| drag * largest * step);
        Ok(Units::for_grains(largest, by_drag.or(grains.reduce(f64::max)).unwrap_or(heaviest)))
    }

    fn settings(&self) -> Settings {
        let Description { run, solver, output, .. } = &self.keys;
        // Steps land exactly on samples, so the default interval is a whole number of fixed steps.
        let even = run.duration / DEFAULT_SAMPLES;
        let on_steps = run.time_step.map_or(even, |step| step * (even / step).round().max(1.0));
        Settings {
            duration: run.duration,
            time_step: run.time_step,
            overlap: solver.overlap.unwrap_or(DEFAULT_OVERLAP),
            iterations: solver.iterations.or(solver.tolerance.map(|_| DEFAULT_CAP)),
            sleeps: solver.sleep.unwrap_or(
                run.time_step.or(solver.tolerance).is_none() && solver.iterations.is_none(),
            ),
            is_cut: false,
            sample_every: output.sample_every.unwrap_or(on_steps),
            frame_every: output.frame_every,
            convergence_at: output.convergence_at,
            checkpoint_every: output.checkpoint_every,
            most_grains: self.grains,
            writes_dumps: output.dumps,
            writes_contacts: output.contacts,
            writes_residence: output.residence,
            domain: self
                .keys
                .domain
                .as_ref()
                .map(|it| settings::Domain::new([it.min.0, it.max.0], it.repeats())),
        }
    }
}

impl Description {
    /// Whether the scene needs Jacobians even if all its grains are spheres. Without them, a body
    /// touches walls and other bodies only at fixed points, such as its corners.
    pub fn needs_jacobians(&self) -> bool {
        let is_fancy = |wall: &description::Wall| {
            !wall.motions.is_empty() || matches!(wall.shape, WallShape::Mesh { .. })
        };
        self.is_driven()
            || !self.joints.is_empty()
            || self.has_presses()
            || self.bodies.iter().any(|body| body.plain_shape().is_none())
            || self.has_patches()
            || self.has_bouncing_boxes()
            || (!self.bodies.is_empty()
                && (self.has_resistance() || self.walls.iter().any(is_fancy)))
    }
}

/// A model, and what starts in it.
struct Assembly {
    model: Model,
    grains: Spool<Grain<f64>>,
    bodies: Vec<Body>,
    /// The index of each wall's first surface.
    firsts: Vec<usize>,
}
