//! Compares a back end with the reference, stage by stage and then over a whole epoch.

mod compare;
mod edits;
pub mod examine;
#[cfg(test)]
pub mod oracle;
#[cfg(test)]
pub mod pairs;
mod repeat;
#[cfg(test)]
mod slow_search;
#[cfg(test)]
pub mod tests;

use crate::physics::collision::grid::Bounds;
use crate::physics::collision::tiling::Tiling;
use std::sync::Arc;

pub use self::compare::Finding;
use crate::Result;
use crate::backend::cpu::Host;
use crate::backend::inspect::{Inspect, Snapshot};
use crate::backend::{Backend, Plan, Stage, Watch};
use crate::model::{Column, Grain, Method, Model, State, V3, WarmStart};
use crate::physics::dynamics::motion::offset;
use crate::physics::dynamics::rotation::turned;
use crate::scene::{Checked, Scene};
use crate::simulation::{BackendKind, Options, Simulation};

/// These settings cover every method with both friction laws, and every option with its own code.
const SOLVERS: [&str; 11] = [
    "method=gauss-seidel friction=coulomb",
    "method=gauss-seidel friction=relaxed",
    "method=jacobi friction=coulomb",
    "method=jacobi friction=relaxed",
    "method=block-jacobi friction=coulomb",
    "method=block-jacobi friction=relaxed tolerance=1e-9",
    "method=apgd friction=coulomb",
    "method=apgd friction=relaxed",
    "friction=relaxed scaling=trace omega=4 lambda=0.8 symmetric=true warm_start=cold momentum=false safeguard=true",
    "order=tiled",
    "order=tiled symmetric=true tolerance=1e-9",
];

/// These settings cover every solver path that has its own code for rows with Jacobians.
const SHAPED_SOLVERS: [&str; 5] = [
    "method=gauss-seidel friction=coulomb",
    "method=block-jacobi friction=relaxed tolerance=1e-9",
    "method=apgd constraints=single-point",
    "scaling=trace lambda=0.8 symmetric=true momentum=false rounds=2",
    "order=tiled",
];

/// These settings cover the solver paths of the contact laws beyond friction.
const PLANT_SOLVERS: [&str; 3] =
    ["method=gauss-seidel", "method=block-jacobi friction=relaxed", "order=tiled"];

/// These settings cover the solver paths of joints.
const MACHINE_SOLVERS: [&str; 4] =
    ["method=gauss-seidel", "method=apgd", "symmetric=true momentum=false", "order=tiled"];

/// The shapes that the plant's fine and coarse grains may take.
const PLANT_SHAPES: [(&str, &str); 2] = [
    ("grains.0.shape", "{ type = 'ellipsoid', radii = [3, 2, 2.5] }"),
    ("grains.1.shape", "{ type = 'capsule', radius = 1, length = 1.5 }"),
];

/// A volume far below a grain's, which makes tiles so small that every phase of a trial has pairs.
const SMALL_TILES: f64 = 0.02;

const HEAP: &str = include_str!("scene.toml");

/// A state taken from a run, with the plan of the epoch that would follow it.
#[derive(Clone)]
pub struct Trial {
    pub model: Arc<Model>,
    pub state: State,
    pub plan: Plan,
}

impl Trial {
    /// Every trial, with its title: spheres under every solver, shapes and a machine under some, a
    /// plant with spheres and one with shapes, a press, boxes on sheets, pushed grains,
    /// grains in hot air, and a colony.
    pub fn all() -> Result<Vec<(String, Self)>> {
        let spheres = Self::heap(HEAP)?;
        let shapes = Self::heap(include_str!("shapes.toml"))?;
        let pushed = [("spheres", &spheres), ("shapes", &shapes)]
            .map(|(name, trial)| Ok((format!("{name}, pushed"), trial.pushed())));
        let spheres = SOLVERS.map(|solver| Ok((solver.to_owned(), spheres.under(solver)?)));
        let shapes =
            SHAPED_SOLVERS.map(|solver| Ok((format!("shapes, {solver}"), shapes.under(solver)?)));
        let machine = Self::machine()?;
        let machines = MACHINE_SOLVERS
            .map(|solver| Ok((format!("a machine, {solver}"), machine.under(solver)?)));
        let (plant, shaped_plant) = (Self::plant(&[])?, Self::plant(&PLANT_SHAPES)?);
        let plants =
            PLANT_SOLVERS.map(|solver| Ok((format!("a plant, {solver}"), plant.under(solver)?)));
        let press = Scene::from_toml(include_str!("press.toml"));
        spheres
            .into_iter()
            .chain(shapes)
            .chain(machines)
            .chain(plants)
            .chain([Ok(("a plant with shapes".into(), shaped_plant))])
            .chain([Self::at_end_of(&press).map(|it| ("a press".into(), it))])
            .chain([Self::sheets().map(|it| ("boxes on sheets".into(), it))])
            .chain(pushed)
            .chain(Self::processes().map(|(name, it)| it.map(|it| (name.into(), it))))
            .chain([Self::colony().map(|it| ("a colony".into(), it))])
            .collect()
    }

    /// The trials of `process.toml`: as it is, and with shapes under a press.
    pub fn processes() -> [(&'static str, Result<Self>); 2] {
        let [near, far] = [[-0.03, -0.03, 0.0], [0.03, 0.03, 0.0]];
        let liner = vec![[near, far, [0.03, -0.03, -0.004]], [near, far, [-0.03, 0.03, 0.0]]];
        let spheres = Scene::from_toml(include_str!("process.toml")).with_mesh("liner", liner);
        let pressed = spheres
            .clone()
            .with("grains.2.shape", "{ type = 'capsule', radius = 1, length = 1.5 }")
            .with(
                "walls.lid.motions",
                "[{ type = 'press', direction = [0, 0, -1], stress = 300, max_speed = 0.4 }]",
            );
        [
            ("air and heat", Self::at_end_of(&spheres)),
            ("air and heat, pressed", Self::at_end_of(&pressed)),
        ]
    }

    /// The trial of `machine.toml`, whose mesh is a folded paddle.
    fn machine() -> Result<Self> {
        let [top, bottom] = [[0.0, 0.0, 0.02], [0.0, 0.0, -0.02]];
        let wings = vec![[top, bottom, [0.03, 0.005, 0.0]], [top, bottom, [-0.03, 0.005, 0.0]]];
        Self::at_end_of(&Scene::from_toml(include_str!("machine.toml")).with_mesh("paddle", wings))
    }

    /// The trial of `sheets.toml`, whose mesh is a ridge.
    fn sheets() -> Result<Self> {
        let [near, far] = [[0.0, -0.04, 0.0], [0.0, 0.04, 0.0]];
        let slopes = vec![[near, far, [0.05, 0.0, -0.01]], [near, far, [-0.05, 0.0, -0.02]]];
        Self::at_end_of(&Scene::from_toml(include_str!("sheets.toml")).with_mesh("ridge", slopes))
    }

    /// The trial of `plant.toml`, whose mesh is a trough with a ridge and a gap, in strips of
    /// unequal width.
    fn plant(shapes: &[(&str, &str)]) -> Result<Self> {
        let profile = [
            [-0.04, 0.05],
            [-0.028, 0.0],
            [-0.016, -0.006],
            [-0.008, -0.001],
            [0.0, -0.006],
            [0.02, -0.006],
            [0.022, -0.0059],
        ];
        let strips = profile.windows(2).flat_map(|edge| {
            [[-0.05, -0.01], [-0.01, 0.002], [0.002, 0.05]].into_iter().flat_map(|[near, far]| {
                let corner = |x: f64, end: usize| [x, edge[end][0], edge[end][1]];
                [
                    [corner(near, 0), corner(far, 0), corner(far, 1)],
                    [corner(near, 0), corner(near, 1), corner(far, 1)],
                ]
            })
        });
        let mut scene =
            Scene::from_toml(include_str!("plant.toml")).with_mesh("trough", strips.collect());
        for (key, shape) in shapes {
            scene = scene.with(key, shape);
        }
        let mut trial = Self::at_end_of(&scene)?;
        // A sink and the flow gauge's plane are moved to where they are sure to catch a grain.
        let model = Arc::make_mut(&mut trial.model);
        model.sinks[0].zone.anchor[2] = 0;
        let flow = &mut model.gauges[2];
        let grains = trial.state.grains.iter();
        let speed = |grain: &Grain<f64>| grain.velocity.dot(flow.direction);
        if let Some(fastest) = grains.max_by(|a, b| speed(a).total_cmp(&speed(b))) {
            let ahead = 0.5 * speed(fastest) * trial.plan.step.seconds;
            flow.level =
                offset::<f64>(fastest.position, flow.zone.anchor).dot(flow.direction) + ahead;
        }
        Ok(trial)
    }

    /// The trial of `colony.toml`. The size at which cells divide is lowered to that of the longest
    /// ones, so that some are sure to divide.
    fn colony() -> Result<Self> {
        let mut trial = Self::at_end_of(&Scene::from_toml(include_str!("colony.toml")))?;
        let mut radii: Vec<_> = trial.state.grains.iter().map(|grain| grain.radius).collect();
        radii.sort_by(|a, b| b.total_cmp(a));
        let forms = Arc::make_mut(&mut trial.model).shapes.iter_mut().flat_map(|it| &mut it.forms);
        forms.for_each(|form| form.growth.ripe = radii[5]);
        trial.plan.steps = 1;
        for place in (0..trial.state.grains.len()).step_by(7) {
            trial.state.columns.set(Column::Newborn, place, 1.0);
        }
        // The cells are turned slightly, or rounding would decide which end of two parallel cells
        // comes first.
        for grain in &mut trial.state.grains {
            let angle = V3::new(0.0, 2e-3 * (0.618 * f64::from(grain.id)).fract(), 0.0);
            grain.orientation = turned(grain.orientation, angle).map(|x| f64::from(x as f32));
        }
        Ok(trial)
    }

    /// The same trial, with a force of about its weight on each grain, and a torque to match.
    fn pushed(&self) -> Self {
        let model = Arc::new(Model { is_pushed: true, ..Model::clone(&self.model) });
        let mut state = self.state.clone().with_columns_of(&model);
        for (place, grain) in state.grains.iter().enumerate() {
            let way = V3::new(1.0, 2.0, 3.0).map(|rate: f64| (rate * f64::from(grain.id)).sin());
            let force = way * (model.acceleration / grain.inverse_mass);
            for (first, vector) in [(Column::FORCE, force), (Column::TORQUE, force * 0.1)] {
                state.columns.set_vector(first, place, vector.map(|x| f64::from(x as f32)));
            }
        }
        Self { model, state, plan: self.plan.clone() }
    }

    fn heap(text: &str) -> Result<Self> {
        let mut trial = Self::at_end_of(&Scene::from_toml(text))?;
        // The sink rises to the outlet, so that it is sure to catch something in the first step.
        let model = Arc::make_mut(&mut trial.model);
        model.sinks[0].zone.anchor[2] = 0;
        Ok(trial)
    }

    /// The same trial, under solver settings written as in `SOLVERS`.
    pub fn under(&self, solver: &str) -> Result<Self> {
        let keys = solver.split(' ').filter_map(|setting| setting.split_once('='));
        let scene = keys.fold(Scene::from_toml(HEAP), |scene, (key, value)| {
            scene.with(&format!("solver.{key}"), value)
        });
        let solver = Checked::new(&scene)?.solver();
        let mut trial = self.clone();
        Arc::make_mut(&mut trial.model).solver = solver;
        if !trial.model.is_elastic() && !trial.model.has_moduli() {
            let step = &mut trial.plan.step;
            step.overlap_limit = 0.0;
            step.compliance = 0.0;
            step.lookahead = 0.0;
            step.can_yield = 0.0;
        }
        trial.plan.step.warm_start_factor = f64::from(solver.warm_start != WarmStart::Cold);
        let is_tiled = solver.is_tiled(self.state.grains.len() as u64);
        trial.plan.tiling = is_tiled.then(|| self.tiling(SMALL_TILES));
        trial.plan.momentum_cap *= f64::from(solver.momentum);
        if solver.method == Method::Apgd {
            // APGD's step size grows until it is unstable, and from then on it magnifies rounding.
            trial.plan.sweeps = 10;
            trial.plan.later_sweeps = 3;
        }
        Ok(trial)
    }

    /// The tiles that would suit grains of this volume.
    pub fn tiling(&self, volume: f64) -> Tiling {
        let grains = &self.state.grains;
        let bounds =
            grains.iter().map(|it| Bounds::around(it.position)).fold(Bounds::EMPTY, Bounds::union);
        Tiling::new(&bounds, self.model.period, grains.len() as u64, volume)
    }

    pub fn at_end_of(scene: &Scene) -> Result<Self> {
        let mut simulation =
            Simulation::new(scene, &Options::default().backend(BackendKind::Reference))?;
        simulation.advance_to(simulation.duration())?;
        // The state is rounded to f32, so that every back end starts from identical numbers.
        let state = simulation.state()?;
        let round = |x: f64| f64::from(x as f32);
        let state = State {
            bodies: state.bodies.iter().map(|body| body.map(round)).collect(),
            grains: state.grains.iter().map(|grain| grain.map(round)).collect(),
            columns: state.columns.map(round),
            contacts: state
                .contacts
                .iter()
                .map(|contact| contact.map(|it| it.map(round)))
                .collect(),
            manifold_points: state
                .manifold_points
                .iter()
                .map(|manifold_point| manifold_point.map(|it| it.map(round)))
                .collect(),
            rolling_histories: state
                .rolling_histories
                .iter()
                .map(|rolling_history| rolling_history.map(|it| it.map(round)))
                .collect(),
        };
        let plan = simulation.next_plan();
        let plan = Plan { steps: 2, excess_limit: 1.0, watch: Watch::Answer, ..plan };
        let mut trial = Self { model: Arc::clone(simulation.model()), state, plan };
        // A thin skin could end the epoch before the step whose solve is measured.
        trial.plan.skin = trial.plan.skin.max(0.25);
        while trial.steps_taken()? < 2 && trial.plan.skin < 0.8 {
            trial.plan.skin *= 1.25;
        }
        // A pair on the very edge of being listed could fall either way in single precision.
        while trial.list_sizes(1.0 - 2e-4)? != trial.list_sizes(1.0 + 2e-4)?
            && trial.plan.skin < 1.0
        {
            trial.plan.skin *= 1.001;
            trial.plan.margin *= 1.001;
        }
        Ok(trial)
    }

    fn steps_taken(&self) -> Result<u32> {
        let mut reference = Host::reference(Arc::clone(&self.model))?;
        reference.load(&self.state)?;
        Ok(reference.attempt(&self.plan)?.steps)
    }

    fn list_sizes(&self, scale: f64) -> Result<(usize, usize)> {
        let plan = Plan {
            skin: self.plan.skin * scale,
            margin: self.plan.margin * scale,
            ..self.plan.clone()
        };
        let listed = self.run_until(
            &mut Host::reference(Arc::clone(&self.model))?,
            Stage::Narrowphase,
            &plan,
        )?;
        Ok((listed.pairs.len(), listed.rows.len()))
    }

    /// Loads the state and runs the stages up to `last`.
    pub fn run_until(
        &self,
        backend: &mut dyn Inspect,
        last: Stage,
        plan: &Plan,
    ) -> Result<Snapshot> {
        backend.load(&self.state)?;
        for stage in Stage::ALL.into_iter().filter(|&stage| stage <= last) {
            backend.run_poisoned(stage, plan)?;
        }
        backend.snapshot(last, plan)
    }

    /// Compares the stages one by one. Each stage of `subject` starts from the reference's output
    /// of the stage before.
    pub fn judge_stages(&self, subject: &mut dyn Inspect) -> Result<Vec<Finding>> {
        let plan = &self.plan;
        let mut findings = Vec::new();
        let mut reference = Host::reference(Arc::clone(&self.model))?;
        reference.load(&self.state)?;
        subject.load(&self.state)?;
        for stage in Stage::ALL {
            reference.run_poisoned(stage, plan)?;
            subject.run_poisoned(stage, plan)?;
            let want = reference.snapshot(stage, plan)?;
            findings.extend(compare::stage(stage, plan, &want, &subject.snapshot(stage, plan)?));
            // APGD only sums impulses, so each back end may colour the pairs as suits it.
            findings.retain(|finding| {
                self.model.solver.method != Method::Apgd || finding.quantity != "colours"
            });
            if (Stage::Narrowphase..=Stage::Refine).contains(&stage) {
                subject.impose(stage, plan, &want)?;
            }
        }
        Ok(findings)
    }

    pub fn judge_epoch(&self, subject: &mut dyn Backend) -> Result<Vec<Finding>> {
        let whole = |backend: &mut dyn Backend| {
            backend.load(&self.state)?;
            let status = backend.attempt(&self.plan)?;
            backend.accept();
            Ok((status, backend.state()?))
        };
        let mut reference = Host::reference(Arc::clone(&self.model))?;
        Ok(compare::epoch(&whole(&mut reference)?, &whole(subject)?))
    }
}
