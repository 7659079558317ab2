//! Drains the silo in Rapier, tuned to overlap no more than coulee does. See engines.py.

use std::time::Instant;

use rapier3d::prelude::*;

const STEP: f32 = 0.0025;
/// Rapier's tolerances are multiples of this.
const LENGTH: f32 = 0.05;

#[derive(serde::Deserialize)]
struct Case {
    pebbles: Vec<[f32; 4]>,
    blocks: Vec<[[f32; 3]; 2]>,
    density: f32,
    friction: f32,
    gravity: f32,
    sink: f32,
    seconds: f32,
}

fn tuned() -> IntegrationParameters {
    let stiff = SpringCoefficients::new(1200.0, 10.0);
    IntegrationParameters {
        dt: STEP,
        num_solver_iterations: 6,
        length_unit: LENGTH,
        contact_softness: stiff,
        static_contact_softness: stiff,
        normalized_allowed_linear_error: 5e-5 / LENGTH,
        normalized_prediction_distance: 0.006 / LENGTH,
        normalized_max_corrective_velocity: 0.6 / LENGTH,
        contact_recycling: false,
        max_ccd_substeps: 0,
        ..IntegrationParameters::default()
    }
}

fn main() -> serde_json::Result<()> {
    let case: Case = serde_json::from_reader(std::io::stdin().lock())?;
    let mut world = PhysicsWorld::new();
    (world.gravity, world.integration_parameters) = (Vector::NEG_Z * case.gravity, tuned());
    let add = |&[x, y, z, radius]: &[f32; 4]| {
        let awake = RigidBodyBuilder::dynamic().can_sleep(false).allow_fast_rotation(true);
        let body = awake.gyroscopic_forces_enabled(false).translation(Vector::new(x, y, z));
        let shape = ColliderBuilder::ball(radius).friction(case.friction).density(case.density);
        (world.insert(body, shape).0, radius)
    };
    let mut pebbles: Vec<_> = case.pebbles.iter().map(add).collect();
    for [low, high] in case.blocks.iter().map(|corners| corners.map(Vector::from)) {
        let [x, y, z] = (0.5 * (high - low)).to_array();
        let shape = ColliderBuilder::cuboid(x, y, z).friction(case.friction);
        world.insert_collider(shape.translation(low.midpoint(high)), None);
    }

    let start = Instant::now();
    for _ in 0..(case.seconds / STEP).round() as u32 {
        world.step();
        let sunk = pebbles.extract_if(.., |it| world.bodies[it.0].translation().z < case.sink);
        for (body, _) in sunk.collect::<Vec<_>>() {
            world.remove_body(body);
        }
    }
    let seconds = start.elapsed().as_secs_f64();
    let place = |&(body, radius): &(RigidBodyHandle, f32)| {
        world.bodies[body].translation().extend(radius).to_array()
    };
    serde_json::to_writer(std::io::stdout(), &(seconds, Vec::from_iter(pebbles.iter().map(place))))
}
