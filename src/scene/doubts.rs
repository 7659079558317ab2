//! What a scene may do, but seldom means to.

use crate::model::{Grain, Kind, Model, SurfaceShape};
use crate::physics::motion::offset;

/// The narrowphase has been tested up to this ratio of an ellipsoid's axes.
const SLIMMEST: f64 = 10.0;

pub fn doubts(model: &Model, grains: &[Grain<f64>], tolerance: f64) -> Vec<String> {
    let mut doubts = Vec::new();
    for sink in &model.sinks {
        let count = grains.iter().filter(|grain| grain.position[2] < sink.below).count();
        if count > 0 {
            doubts.push(format!(
                "{count} grains start below the sink `{}`, which removes them at once",
                sink.name
            ));
        }
    }
    let forms = model.shapes.iter().flat_map(|shapes| &shapes.forms);
    let slimness =
        forms.filter(|form| form.kind == Kind::Ellipsoid).map(|form| form.outer / form.inner);
    let slimness = slimness.fold(0.0, f64::max);
    if slimness > 1.001 * SLIMMEST {
        doubts.push(format!(
            "an ellipsoid's axes differ {slimness:.1} times, and contact is tested only to {SLIMMEST}; \
             check the result on the reference back end"
        ));
    }
    let round = model
        .surfaces
        .iter()
        .filter(|surface| matches!(surface.shape, SurfaceShape::Revolved { .. }));
    for surface in round {
        let distance = |grain: &Grain<f64>| offset::<f64>(grain.position, surface.anchor).length();
        let rounding =
            grains.iter().map(distance).reduce(f64::min).unwrap_or(0.0) * f64::from(f32::EPSILON);
        if rounding > 0.2 * tolerance * model.least_radius {
            doubts.push(format!(
                "the wall `{}` begins too far from the grains for single precision to hold \
                 solver.overlap; cut it down, or use the reference back end",
                model.wall_names[surface.wall.unwrap_or_default()]
            ));
        }
    }
    doubts
}
