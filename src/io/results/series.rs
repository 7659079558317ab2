//! Writes `series.csv`, which has a row for each sample and is flushed during the run.

use std::path::Path;

use super::log::{Log, number, text_cell};
use crate::simulation::Sample;
use crate::{Error, Result};

const LOADS: [&str; 6] = ["fx", "fy", "fz", "tx", "ty", "tz"];

pub struct Series {
    pub log: Log,
    /// The number of columns in a file that is being continued. An earlier release wrote only the
    /// leading columns.
    width: Option<usize>,
}

impl Series {
    pub const FILE: &str = "series.csv";

    /// Opens the file, keeping the first `length` bytes of an existing one.
    pub fn open(folder: &Path, length: u64) -> Result<Self> {
        let path = folder.join(Self::FILE);
        let log = Log::open(path.clone(), length)?;
        let width = || csv::Reader::from_path(&path)?.byte_headers().map(csv::ByteRecord::len);
        let width = (!log.is_empty()).then(width).transpose();
        Ok(Self { log, width: width.map_err(|cause| Error::output(&path, cause))? })
    }

    pub fn append(&mut self, sample: &Sample) -> Result<()> {
        let kept = columns(sample).into_iter().take(self.width.unwrap_or(usize::MAX));
        let (names, values): (Vec<_>, Vec<_>) =
            kept.map(|(name, value)| (text_cell(&name), value)).unzip();
        self.log.append(self.log.is_empty().then_some(names).into_iter().chain([values]))
    }
}

/// The name and the value of each column of a sample's row.
pub fn columns(sample: &Sample) -> Vec<(String, String)> {
    let mut columns = vec![
        ("time".into(), number(sample.time)),
        ("grains".into(), sample.grains.to_string()),
        ("contacts".into(), sample.contacts.to_string()),
        ("kinetic_energy".into(), number(sample.kinetic_energy)),
        ("max_overlap".into(), number(sample.max_overlap)),
        ("time_step".into(), number(sample.time_step)),
        ("iterations".into(), sample.iterations.to_string()),
        ("residual".into(), number(sample.residual)),
        ("speed_violation".into(), number(sample.speed_violation)),
        ("complementarity_error".into(), number(sample.complementarity_error)),
        ("rounds".into(), sample.rounds.to_string()),
        ("constraints".into(), sample.constraints.to_string()),
        ("mass".into(), number(sample.mass)),
    ];
    for wall in &sample.walls {
        let axes = LOADS.into_iter().zip([wall.force, wall.torque].concat());
        columns.extend(axes.map(|(axis, force)| (format!("{}_{axis}", wall.name), number(force))));
    }
    for sink in &sample.sinks {
        columns.push((format!("{}_count", sink.name), sink.count.to_string()));
        columns.push((format!("{}_mass", sink.name), number(sink.mass)));
        columns
            .extend(sink.residence.map(|mean| (format!("{}_residence", sink.name), number(mean))));
    }
    for source in &sample.sources {
        columns.push((format!("{}_count", source.name), source.count.to_string()));
        columns.push((format!("{}_mass", source.name), number(source.mass)));
        columns.push((format!("{}_shortfall", source.name), number(source.shortfall)));
    }
    columns.extend(
        sample.readings.iter().map(|reading| (reading.name.clone(), number(reading.value))),
    );
    for body in &sample.bodies {
        let names = ["x", "y", "z", "vx", "vy", "vz", "wx", "wy", "wz", "qw", "qx", "qy", "qz"];
        let values =
            [&body.position[..], &body.velocity, &body.angular_velocity, &body.orientation]
                .concat();
        columns.extend(
            names
                .iter()
                .zip(values)
                .map(|(name, value)| (format!("{}_{name}", body.name), number(value))),
        );
    }
    for joint in &sample.joints {
        let loads = LOADS.into_iter().zip([joint.force, joint.torque].concat());
        let motor = joint.motor.iter().flat_map(|it| {
            [(if it.slides { "force" } else { "torque" }, it.effort), ("power", it.power)]
        });
        let values = [("position", joint.position)].into_iter().chain(loads).chain(motor);
        columns
            .extend(values.map(|(name, value)| (format!("{}_{name}", joint.name), number(value))));
    }
    let energy = &sample.energy;
    let balance = [
        ("field_work", energy.fields),
        ("wall_work", energy.walls),
        ("motor_work", energy.motors),
        ("cohesion_work", energy.cohesion),
        ("energy_fed", energy.fed),
        ("energy_removed", energy.removed),
        ("elastic_energy", energy.elastic),
        ("energy_dissipated", energy.dissipated),
        ("energy_gained", energy.gained),
    ];
    columns.extend(balance.map(|(name, joules)| (name.into(), number(joules))));
    columns.extend(process_columns(sample).into_iter().map(|(name, value)| (name, number(value))));
    columns
}

/// These come last, so that a run of an earlier release can be continued without them.
fn process_columns(sample: &Sample) -> Vec<(String, f64)> {
    let mut columns = Vec::new();
    for it in &sample.walls {
        let always = [("power", it.power), ("sliding", it.sliding), ("impact", it.impact)];
        let some = [("heat", it.heat), ("travel", it.travel)]
            .into_iter()
            .filter_map(|(name, it)| Some((name, it?)));
        columns.extend(
            always
                .into_iter()
                .chain(some)
                .map(|(name, value)| (format!("{}_{name}", it.name), value)),
        );
    }
    for sink in &sample.sinks {
        let passing = sink.passing.iter().enumerate();
        columns.extend(
            passing.map(|(sieve, &share)| (format!("{}_passing_{sieve}", sink.name), share)),
        );
    }
    let of_heat = sample.heat.iter().flat_map(|it| {
        [
            ("mean_temperature", it.mean_temperature),
            ("max_temperature", it.max_temperature),
            ("heat_stored", it.stored),
            ("heat_fed", it.fed),
            ("heat_from_walls", it.walls),
            ("heat_from_fluid", it.fluid),
            ("heat_generated", it.generated),
            ("heat_removed", it.removed),
        ]
    });
    columns.extend(of_heat.map(|(name, value)| (name.into(), value)));
    columns
}
