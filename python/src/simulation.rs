//! A simulation, which may be writing its results.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, TryLockError};

use coulee::{BackendKind, End, GrainEdit, Options, Output, Recording, Shape, internal};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Reals, Table, by_name, new_grains, rows};
use crate::errors::{InputError, SimulationError};
use crate::scene::Scene;
use crate::worker::{detached, interruptible, with_own_threads};

/// The back end, the threads and the adapter.
type Machine = (String, usize, String);

enum Run {
    Plain(Box<coulee::Simulation>),
    Recorded(Box<Recording>),
}

impl Run {
    fn simulation(&mut self) -> &mut coulee::Simulation {
        match self {
            Self::Plain(simulation) => simulation,
            Self::Recorded(recording) => recording.simulation(),
        }
    }
}

#[pyclass(frozen, module = "coulee._native")]
pub struct Simulation(Mutex<Run>);

fn options((backend, threads, adapter): Machine) -> PyResult<Options> {
    let kinds = [BackendKind::Auto, BackendKind::Gpu, BackendKind::Cpu, BackendKind::Reference];
    let kind = kinds.into_iter().find(|kind| kind.to_string() == backend).ok_or_else(|| {
        InputError::new_err(format!(
            "there is no backend `{backend}`; give auto, gpu, cpu or reference"
        ))
    })?;
    Ok(Options::default().backend(kind).threads(threads).adapter(&adapter))
}

impl Simulation {
    fn run(&self) -> PyResult<MutexGuard<'_, Run>> {
        match self.0.try_lock() {
            Ok(run) => Ok(run),
            Err(TryLockError::Poisoned(run)) => Ok(run.into_inner()),
            Err(TryLockError::WouldBlock) => Err(SimulationError::new_err(
                "the simulation is busy in another call; use it from one thread at a time",
            )),
        }
    }

    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut coulee::Simulation) -> coulee::Result<T> + Send,
    ) -> PyResult<T> {
        let mut run = self.run()?;
        let simulation = run.simulation();
        detached(py, || work(simulation))
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(
        py: Python<'_>,
        scene: &Scene,
        machine: Machine,
        checkpoint: Option<PathBuf>,
    ) -> PyResult<Self> {
        let options = options(machine)?;
        let simulation = detached(py, || match checkpoint {
            Some(path) => coulee::Simulation::resume(&scene.0, &options, path),
            None => coulee::Simulation::new(&scene.0, &options),
        })?;
        Ok(Self(Mutex::new(Run::Plain(Box::new(simulation)))))
    }

    #[staticmethod]
    fn recorded(
        py: Python<'_>,
        scene: &Scene,
        machine: Machine,
        out: PathBuf,
        overwrite: bool,
        resume: bool,
        report: bool,
    ) -> PyResult<Option<Self>> {
        let options = options(machine)?;
        let output = Output::new(out).overwrite(overwrite).resume(resume).report(report);
        let recording = detached(py, || Recording::open(&scene.0, &options, &output))?;
        Ok(recording.map(|it| Self(Mutex::new(Run::Recorded(Box::new(it))))))
    }

    fn advance_to(&self, py: Python<'_>, time: f64, progress: Py<PyAny>) -> PyResult<()> {
        let run = &mut *self.run()?;
        let interrupt = internal::interrupt(run.simulation());
        interruptible(py, &interrupt, &progress, |report| match run {
            Run::Plain(simulation) => internal::advance(simulation, time, report),
            Run::Recorded(recording) => internal::record(recording, time, report),
        })
    }

    fn finish(&self, py: Python<'_>, report: bool) -> PyResult<()> {
        let Run::Recorded(recording) = &mut *self.run()? else { return Ok(()) };
        detached(py, || with_own_threads(|| internal::finish(recording, report)))
    }

    fn take_warnings(&self) -> PyResult<Vec<String>> {
        Ok(match &mut *self.run()? {
            Run::Plain(simulation) => simulation.take_warnings(),
            Run::Recorded(recording) => recording.take_warnings(),
        })
    }

    /// The time, the duration, the back end and the device.
    fn standing(&self) -> PyResult<(f64, f64, String, String)> {
        let mut run = self.run()?;
        let it = run.simulation();
        Ok((it.time(), it.duration(), it.backend().to_string(), it.device().into()))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.with(py, |it| it.save(path))
    }

    fn picture(&self, py: Python<'_>, size: [u16; 2]) -> PyResult<Vec<u8>> {
        self.with(py, |it| with_own_threads(|| internal::picture(it, size)))
    }

    fn sample<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let row = PyDict::new(py);
        for (name, cell) in self.with(py, |it| Ok(internal::series_row(&it.sample())))? {
            match cell.parse::<i64>() {
                Ok(count) => row.set_item(name, count)?,
                Err(_) => row.set_item(name, cell.parse().unwrap_or(f64::NAN))?,
            }
        }
        Ok(row)
    }

    /// The grains, with the index of each one's kind, and the material and group of each kind.
    #[expect(clippy::type_complexity)]
    fn grains<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyDict>, Vec<(String, String)>)> {
        let (grains, kinds) = self.with(py, |it| Ok((it.grains()?, it.kinds())))?;
        let table = Table::new(py, &grains);
        table.scalars("id", |it| it.id as i64)?;
        table.vectors("position", |it| it.position)?;
        table.vectors("velocity", |it| it.velocity)?;
        table.vectors("angular_velocity", |it| it.angular_velocity)?;
        table.vectors("orientation", |it| it.orientation)?;
        table.scalars("radius", |it| it.radius)?;
        table.vectors("semi_axes", |it| semi_axes(it.shape, it.radius))?;
        table.scalars("mass", |it| it.mass)?;
        if grains.first().is_some_and(|it| it.temperature.is_some()) {
            table.scalars("temperature", |it| it.temperature.unwrap_or_default())?;
        }
        table.scalars("kind", |it| it.kind as i64)?;
        let kinds = kinds.into_iter().map(|it| (it.material, it.group.unwrap_or_default()));
        Ok((table.columns, kinds.collect()))
    }

    /// The contacts, and the names that their `first_name` and `second_name` index.
    fn contacts<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyDict>, Vec<String>)> {
        let (contacts, bodies, walls) = self
            .with(py, |it| Ok((it.contacts()?, it.bodies(), internal::wall_names(it).to_vec())))?;
        let id = |end| if let End::Grain(id) = end { id as i64 } else { -1 };
        let name = |end| match end {
            End::Body(body) => 1 + body as i64,
            End::Wall(wall) => (1 + bodies.len() + wall) as i64,
            _ => 0,
        };
        let table = Table::new(py, &contacts);
        table.scalars("first", |it| id(it.first))?;
        table.scalars("second", |it| id(it.second))?;
        table.scalars("first_name", |it| name(it.first))?;
        table.scalars("second_name", |it| name(it.second))?;
        table.scalars("normal_force", |it| it.load)?;
        table.vectors("friction", |it| it.friction)?;
        let names = std::iter::once(String::new()).chain(bodies.into_iter().map(|it| it.name));
        Ok((table.columns, names.chain(walls).collect()))
    }

    fn bodies<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let bodies = self.with(py, |it| Ok(it.bodies()))?;
        let table = Table::new(py, &bodies);
        table.names("name", |it| &it.name)?;
        table.vectors("position", |it| it.position)?;
        table.vectors("velocity", |it| it.velocity)?;
        table.vectors("angular_velocity", |it| it.angular_velocity)?;
        table.vectors("orientation", |it| it.orientation)?;
        Ok(table.columns)
    }

    fn joints<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let joints = self.with(py, |it| Ok(it.joints()))?;
        let table = Table::new(py, &joints);
        table.names("name", |it| &it.name)?;
        table.scalars("position", |it| it.position)?;
        table.vectors("force", |it| it.force)?;
        table.vectors("torque", |it| it.torque)?;
        table.scalars("effort", |it| it.motor.map_or(0.0, |motor| motor.effort))?;
        table.scalars("power", |it| it.motor.map_or(0.0, |motor| motor.power))?;
        Ok(table.columns)
    }

    fn gauge<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        restart: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        by_name(py, self.with(py, |it| it.gauge(name, restart))?)
    }

    fn set(&self, py: Python<'_>, key: &str, value: &str) -> PyResult<()> {
        self.with(py, |it| it.set(key, value))
    }

    /// `vectors` are the position, the velocity, the angular velocity, the force and the torque.
    fn set_grains(
        &self,
        py: Python<'_>,
        ids: PyReadonlyArray1<u64>,
        vectors: [Option<Reals>; 5],
        orientation: Option<Reals>,
        temperature: Option<Reals>,
    ) -> PyResult<()> {
        let vector = |index: usize| vectors[index].as_ref().map(rows).transpose();
        let mut edit = GrainEdit::default();
        edit.position = vector(0)?;
        edit.velocity = vector(1)?;
        edit.angular_velocity = vector(2)?;
        edit.force = vector(3)?;
        edit.torque = vector(4)?;
        edit.orientation = orientation.as_ref().map(rows).transpose()?;
        edit.temperature = temperature.as_ref().map(|it| it.as_slice()).transpose()?;
        let ids = ids.as_slice()?;
        self.with(py, |it| it.set_grains(ids, &edit))
    }

    fn add_grains<'py>(
        &self,
        py: Python<'py>,
        material: &str,
        group: Option<&str>,
        grains: Reals,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let grains = new_grains(&grains)?;
        let ids = self.with(py, |it| it.add_grains(material, group, &grains))?;
        Ok(ids.into_iter().map(|id| id as i64).collect::<Vec<_>>().into_pyarray(py))
    }

    fn remove_grains(&self, py: Python<'_>, ids: PyReadonlyArray1<u64>) -> PyResult<()> {
        let ids = ids.as_slice()?;
        self.with(py, |it| it.remove_grains(ids))
    }
}

/// Half of a shape's extent along its own axes. A clump's is that of the sphere round it.
fn semi_axes(shape: Shape, outer: f64) -> [f64; 3] {
    match shape {
        Shape::Ellipsoid { radii } => radii,
        Shape::Capsule { radius, .. } => [radius, radius, outer],
        Shape::Torus { minor_radius, .. } => [outer, outer, minor_radius],
        _ => [outer; 3],
    }
}
