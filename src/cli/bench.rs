//! `coulee bench` times the standard scenes by size and by stage.

use crate::backend::network::Network;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::ValueEnum;
use serde::Serialize;

use super::arguments::{MachineArguments, output_paths};
use super::terminal::{Exit, print};
use crate::backend::gpu::Adapter;
use crate::bench::{Case, Silo, StageCost, Timing};
use crate::simulation::{BackendKind, Simulation};
use crate::{Error, ErrorKind, Result};

/// The version of the JSON file.
const FORMAT: u32 = 1;
/// The default grain counts. Each is tried if the one before took under `PATIENCE` seconds.
const SIZES: [u64; 7] = [2000, 8000, 32_000, 128_000, 500_000, 2_000_000, 8_000_000];
const PATIENCE: f64 = 12.0;

pub const EXAMPLES: &str = "\
Examples:
  coulee bench
  coulee bench --backend cpu --scenes spheres --grains 10000,100000 --threads 1";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    machine: MachineArguments,
    /// What the silo holds
    #[arg(long, value_name = "NAME,...", value_enum, value_delimiter = ',')]
    #[arg(default_value = "spheres,coloured,block-jacobi,ellipsoids")]
    scenes: Vec<Case>,
    /// The sizes to time [default: from 2,000 up, for about a minute a scene]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    #[arg(value_parser = clap::value_parser!(u64).range(500..))]
    grains: Vec<u64>,
    /// The depth of the bed, in diameters
    #[arg(long, value_name = "N", default_value_t = Silo::USUAL_DEPTH)]
    #[arg(value_parser = clap::value_parser!(u32).range(10..=1000))]
    depth: u32,
    /// Where to write the timings as JSON
    #[arg(long, value_name = "FILE", default_value = "coulee-bench.json")]
    #[arg(value_parser = output_paths())]
    out: PathBuf,
}

#[derive(Serialize)]
struct Report {
    format: u32,
    coulee: &'static str,
    system: String,
    backend: String,
    device: String,
    ranks: u64,
    driver: Option<String>,
    /// The bytes read and written per second, in a copy too large for any cache.
    copy_bytes_per_second: f64,
    silos: Vec<Timing>,
}

pub fn run(arguments: &Arguments, network: Option<&Arc<Network>>) -> Result<Exit> {
    let adapter = adapter_to_time(&arguments.machine)?;
    let backend = match (&adapter, arguments.machine.backend) {
        (Some(_), _) => BackendKind::Gpu,
        (None, BackendKind::Auto) => BackendKind::Cpu,
        (None, asked) => asked,
    };
    let options = arguments.machine.options().backend(backend).led_over(network);
    let mut probe = Simulation::new(&Silo::of_spheres(500).build()?, &options)?;
    let mut report = Report {
        format: FORMAT,
        coulee: env!("CARGO_PKG_VERSION"),
        system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        backend: backend.to_string(),
        device: probe.device().to_owned(),
        ranks: probe.ranks(),
        driver: adapter.as_ref().map(Adapter::driver),
        copy_bytes_per_second: probe.copy_bandwidth()?,
        silos: Vec::new(),
    };
    drop(probe);
    report.write(arguments)?;
    let bandwidth = report.copy_bytes_per_second;
    print(&format!("{backend} ({}) copies {:.1} GB/s\n\n", report.device, bandwidth / 1e9))?;

    let is_open_ended = arguments.grains.is_empty();
    for &scene in &arguments.scenes {
        for &grains in if is_open_ended { &SIZES[..] } else { &arguments.grains } {
            let silo = Silo { scene, grains, depth: arguments.depth };
            let start = Instant::now();
            let timing = match Timing::of(silo, &options) {
                Err(error)
                    if is_open_ended
                        && grains > SIZES[0]
                        && error.kind() != ErrorKind::Simulation =>
                {
                    print(&format!("stopped before {grains} grains: {error}\n\n"))?;
                    break;
                }
                timing => timing?,
            };
            print(&stages(&timing, bandwidth, adapter.is_some()))?;
            report.silos.push(timing);
            // The file is rewritten after each size, so that a later failure loses no timings.
            report.write(arguments)?;
            if is_open_ended && start.elapsed().as_secs_f64() > PATIENCE {
                break;
            }
        }
    }
    print(&format!("{}\nwrote {}\n", overview(&report.silos), arguments.out.display()))?;
    Ok(Exit::Done)
}

/// Here `auto` chooses by the machine and not by the scene's size, so that sizes can be compared.
fn adapter_to_time(machine: &MachineArguments) -> Result<Option<Adapter>> {
    let wanted = machine.adapter.wanted();
    match machine.backend {
        BackendKind::Auto if wanted.is_empty() => {
            Ok(Adapter::choose("").ok().filter(Adapter::is_hardware))
        }
        BackendKind::Auto | BackendKind::Gpu => Adapter::choose(wanted).map(Some),
        BackendKind::Cpu | BackendKind::Reference => Ok(None),
    }
}

impl Report {
    fn write(&self, arguments: &Arguments) -> Result<()> {
        let json = serde_json::json!(self);
        std::fs::write(&arguments.out, format!("{json:#}\n"))
            .map_err(|cause| Error::output(&arguments.out, cause))
    }
}

fn name_of(case: Case) -> String {
    case.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

fn stages(timing: &Timing, bandwidth: f64, is_gpu: bool) -> String {
    const COUNTS: [&str; 5] = ["dispatches", "passes", "submissions", "readbacks", "allocations"];
    let shown = if is_gpu { COUNTS.len() } else { 0 };
    let Silo { scene, grains, depth } = timing.silo;
    let mut text = format!("{}: {grains} grains, {depth} deep\n", name_of(scene));
    let headings: String = COUNTS[..shown].iter().map(|name| format!("{name:>12}")).collect();
    writeln!(text, "  {:12}{:>10}{:>10}{headings}", "each step", "ms", "MB").ok();
    for cost in timing.stages.iter().filter(|cost| cost.bytes > 0.0).chain([&timing.whole_step]) {
        let StageCost { stage, dispatches, passes, submissions, readbacks, allocations, .. } = cost;
        let counts = [dispatches, passes, submissions, readbacks, allocations];
        let counts: String = counts[..shown].iter().map(|it| format!("{it:12.2}")).collect();
        let milliseconds = 1e3 * cost.seconds;
        let megabytes = cost.bytes / 1e6;
        writeln!(text, "  {stage:12}{milliseconds:10.3}{megabytes:10.2}{counts}").ok();
    }
    let update_cost =
        timing.sweep_bandwidth().map_or("the device has no timestamps".into(), |rate| {
            let nanoseconds = timing.nanoseconds_per_contact_update;
            format!("{nanoseconds:.2} ns, {:.0}% of the copy bandwidth", 100.0 * rate / bandwidth)
        });
    let StageCost { messages, sent_bytes, .. } = timing.whole_step;
    if messages > 0.0 {
        writeln!(
            text,
            "  a rank sends {messages:.1} messages and {:.1} kB in a step",
            sent_bytes / 1e3
        )
        .ok();
    }
    text + &format!(
        "  {} steps in {} epochs, with {:.1} sweeps over {:.1} contacts a grain\n  \
         a contact in a sweep: {:.0} bytes, {update_cost}\n\n",
        timing.steps,
        timing.epochs,
        timing.sweeps_per_step,
        timing.contacts_per_grain,
        timing.bytes_per_contact_update
    )
}

fn overview(timings: &[Timing]) -> String {
    let mut text = format!(
        "{:14}{:>9}{:>15}{:>15}{:>13}{:>10}\n",
        "scene", "grains", "s/simulated s", "ns/grain/step", "bytes/grain", "overlap"
    );
    for timing in timings {
        text += &format!(
            "{:14}{:9}{:15.2}{:15.1}{:13.0}{:10.4}\n",
            name_of(timing.silo.scene),
            timing.silo.grains,
            timing.seconds_per_simulated_second,
            timing.nanoseconds_per_grain_step,
            timing.bytes_per_grain,
            timing.max_overlap
        );
    }
    text
}
