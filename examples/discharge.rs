//! Measures how wall friction changes the hopper's discharge rate.
//!
//! Run it with `cargo run --release --example discharge`.

use coulee::{Options, Scene, Simulation};

fn main() -> coulee::Result<()> {
    let hopper = Scene::from_toml(include_str!("hopper.toml"));
    for friction in [0.05, 0.15, 0.3] {
        let scene = hopper.clone().with("materials.steel.friction", friction);
        let mut simulation = Simulation::new(&scene, &Options::default())?;

        // The gate opens at 0.6 s, and the flow is steady soon after.
        simulation.advance_to(0.9)?;
        let start = simulation.sample();
        simulation.advance_to(1.5)?;
        let end = simulation.sample();

        let rate = (end.sinks[0].mass - start.sinks[0].mass) / (end.time - start.time);
        println!("wall friction {friction}: {rate:.2} kg/s");
        for warning in simulation.take_warnings() {
            eprintln!("warning: {warning}");
        }
    }
    Ok(())
}
