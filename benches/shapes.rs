//! 8,000 ellipsoids (2:1:1) draining from a silo on one thread, against spheres of the same volume.
//!
//! The two runs take turns, a twentieth of a simulated second each, so that a noisy machine slows
//! both alike. That is why this is no criterion benchmark.

use std::time::Instant;

use coulee::{BackendKind, Options, Result, Sample, Scene, Simulation};
use peak_alloc::PeakAlloc;
use sysinfo::{ProcessesToUpdate, System};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const GRAINS: u32 = 8000;
/// The gate opens on a settled bed, and the second after that is timed.
const OPENING: f64 = 1.2;
const TURNS: u32 = 20;

fn settled(count: u32, shape: &str) -> Result<Simulation> {
    let scene = Scene::from_toml(&format!(
        r#"
        run = {{ duration = 3 }}
        materials.a = {{ density = 1800, friction = 0.6 }}
        sinks = [{{ name = "outlet", below = -0.3 }}]
        walls = [
            {{ material = "a", shape = {{ type = "cylinder", from = [0, 0, 0], to = [0, 0, 4], radius = 0.73 }} }},
            {{ material = "a", shape = {{ type = "cone", from = [0, 0, -1e-6], to = [0, 0, 0], radii = [0.256, 0.73] }} }},
            {{ material = "a", shape = {{ type = "disc", center = [0, 0, 0], normal = [0, 0, 1], radius = 0.26 }}, until = {OPENING} }},
        ]
        [[grains]]
        material = "a"
        count = {count}
        shape = {shape}
        spread = 0.04
        region = {{ type = "cylinder", from = [0, 0, 0], to = [0, 0, 2.4], radius = 0.73 }}
        "#
    ));
    let mut simulation =
        Simulation::new(&scene, &Options::default().backend(BackendKind::Cpu).threads(1))?;
    simulation.advance_to(OPENING)?;
    Ok(simulation)
}

/// The bytes that this process has in memory.
fn resident() -> f64 {
    let mut system = System::new().expect("a system");
    let own = sysinfo::get_current_pid().expect("a process id");
    system.refresh_processes(ProcessesToUpdate::Some(&[own]), false);
    system.process(own).map_or(f64::NAN, |process| process.memory() as f64)
}

fn end_of(turn: u32) -> f64 {
    OPENING + f64::from(turn) / f64::from(TURNS)
}

fn main() -> Result<()> {
    let short = 0.03 / 2_f64.cbrt();
    let ellipsoid =
        format!("{{ type = 'ellipsoid', radii = [{}, {short}, {short}] }}", 2.0 * short);
    let sphere = "{ type = 'sphere', radius = 0.03 }";
    // A few grains first, which bring the program's code into memory.
    settled(50, &ellipsoid)?;
    let before = resident();
    let mut alone = settled(GRAINS, &ellipsoid)?;
    let mut peak = resident();
    HEAP.reset_peak_usage();
    for turn in 1..=TURNS {
        alone.advance_to(end_of(turn))?;
        peak = peak.max(resident());
    }
    let [heap, resident] =
        [HEAP.peak_usage() as f64, peak - before].map(|bytes| bytes / f64::from(GRAINS));
    println!("bytes for each ellipsoid: {heap:.0} allocated at the peak, {resident:.0} resident");

    let mut runs = [
        ("ellipsoids", settled(GRAINS, &ellipsoid)?, 0.0),
        ("spheres", settled(GRAINS, sphere)?, 0.0),
    ];
    for turn in 1..=TURNS {
        for (_, simulation, seconds) in &mut runs {
            let start = Instant::now();
            simulation.advance_to(end_of(turn))?;
            *seconds += start.elapsed().as_secs_f64();
        }
    }
    for (name, simulation, seconds) in &mut runs {
        let Sample { sinks, max_overlap, .. } = simulation.sample();
        println!(
            "{name:11}{seconds:6.2} s, {} drained, worst overlap {max_overlap:.4}",
            sinks[0].count
        );
    }
    println!("ratio {:.2}", runs[0].2 / runs[1].2);
    Ok(())
}
