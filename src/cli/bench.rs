//! `coulee bench`.

use std::path::PathBuf;

use super::{Exit, MachineArguments, print};
use crate::bench::{Timing, time_silo};
use crate::{Error, Result};

/// The version of the JSON file.
const FORMAT: u32 = 1;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    machine: MachineArguments,
    /// The sizes of silo to time
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "8000,32000")]
    #[arg(value_parser = clap::value_parser!(u64).range(500..))]
    grains: Vec<u64>,
    /// Where to write the timings as JSON
    #[arg(long, value_name = "FILE", default_value = "coulee-bench.json")]
    out: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let mut timings = Vec::new();
    for &grains in &arguments.grains {
        let timing = time_silo(grains, &arguments.machine.options())?;
        print(&table(&timing));
        timings.push(timing);
        // After each size, so that a larger one that fails takes nothing with it.
        let json = serde_json::json!({ "format": FORMAT, "coulee": env!("CARGO_PKG_VERSION"), "silos": timings });
        std::fs::write(&arguments.out, format!("{json:#}\n"))
            .map_err(|cause| Error::output(&arguments.out, cause))?;
    }
    print(&format!("wrote {}\n", arguments.out.display()));
    Ok(Exit::Done)
}

fn table(timing: &Timing) -> String {
    let mut text = format!("{} grains on {} ({})\n", timing.grains, timing.backend, timing.device);
    text += &format!("  {:12}{:>10}{:>12}{:>10}\n", "each step", "ms", "dispatches", "MB");
    for cost in &timing.stages {
        let (milliseconds, megabytes) = (1e3 * cost.seconds, cost.bytes / 1e6);
        text += &format!(
            "  {:12}{milliseconds:10.3}{:12.1}{megabytes:10.2}\n",
            cost.stage, cost.dispatches
        );
    }
    text + &format!(
        "  {:.2} s for a simulated second; {:.2} ns and {:.0} bytes for a contact in a sweep\n\n",
        timing.seconds_per_simulated_second,
        timing.nanoseconds_per_contact_update,
        timing.bytes_per_contact_update
    )
}
