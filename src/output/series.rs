//! `series.csv`, a row for each sample, flushed as the run goes.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::{Error, Result, Sample};

pub const FILE: &str = "series.csv";

pub struct Series {
    path: PathBuf,
    writer: csv::Writer<File>,
    has_header: bool,
}

impl Series {
    pub fn create(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let writer = csv::Writer::from_path(&path).map_err(|cause| Error::output(&path, cause))?;
        Ok(Self { path, writer, has_header: false })
    }

    pub fn append(&mut self, sample: &Sample) -> Result<()> {
        let (names, values): (Vec<_>, Vec<_>) = columns(sample).into_iter().unzip();
        let header = (!std::mem::replace(&mut self.has_header, true)).then_some(names);
        let written =
            header.into_iter().chain([values]).try_for_each(|row| self.writer.write_record(row));
        written
            .and_then(|()| Ok(self.writer.flush()?))
            .map_err(|cause| Error::output(&self.path, cause))
    }
}

fn columns(sample: &Sample) -> Vec<(String, String)> {
    // Adding zero turns -0 into 0.
    let number = |value: f64| format!("{:?}", value + 0.0);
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
    ];
    for wall in &sample.walls {
        let axes = ["fx", "fy", "fz"].into_iter().zip(wall.force);
        columns.extend(axes.map(|(axis, force)| (format!("{}_{axis}", wall.name), number(force))));
    }
    for sink in &sample.sinks {
        columns.push((format!("{}_count", sink.name), sink.count.to_string()));
        columns.push((format!("{}_mass", sink.name), number(sink.mass)));
    }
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
    columns
}
