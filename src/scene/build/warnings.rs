//! Warns of things that a scene may do, but that are probably mistakes.

use glam::DVec3;

use crate::model::{Extent, Grain, Kind, Model, SurfaceShape, V3};
use crate::physics::collision::sheet::INSET;
use crate::physics::dynamics::motion::offset;
use crate::spool::Spool;

/// The narrowphase has been tested up to this ratio of an ellipsoid's axes.
const SLIMMEST: f64 = 10.0;

/// The plausible range of a mesh's width, in diameters of the largest grain.
const MESH_SIZES: [f64; 2] = [2.0, 20_000.0];
/// A mesh is seldom this many times as wide as the space that the grains start in.
const MESH_ROOM: f64 = 200.0;

/// Without gravity, the slowest impact that bounces, over the tolerance and the top speed.
const SLOWEST_BOUNCE: f64 = 8.0;

/// `centres` are where grains start or are fed, in solver units.
pub fn scene_warnings(
    model: &Model,
    grains: &Spool<Grain<f64>>,
    centres: impl Iterator<Item = DVec3>,
    tolerance: f64,
) -> Vec<String> {
    let mut warnings = Vec::new();
    for sink in &model.sinks {
        let count = grains.iter().filter(|grain| sink.zone.contains(grain.position)).count();
        let place = match sink.zone.extent {
            _ if count == 0 => continue,
            Extent::Outside { .. } => "outside the domain".into(),
            Extent::Below => format!("below the sink `{}`", sink.name),
            _ => format!("in the sink `{}`", sink.name),
        };
        warnings.push(format!("{count} grains start {place}, which removes them at once"));
    }
    let (min, max) =
        centres.fold((DVec3::MAX, DVec3::MIN), |(min, max), it| (min.min(it), max.max(it)));
    let diameter = 2.0 * model.largest_radius;
    let has_grains = min.x <= max.x;
    for mesh in model.meshes.iter().filter(|_| has_grains) {
        let across = DVec3::from(mesh.size.to_array()).max_element() / diameter;
        let room = ((max - min).max_element() / diameter).max(10.0);
        let cure = if across < MESH_SIZES[0] {
            "check its `scale`"
        } else if across > MESH_SIZES[1].min(MESH_ROOM * room) {
            "if the file is in millimetres, set `scale = 0.001`"
        } else {
            continue;
        };
        warnings.push(format!(
            "the mesh {} is {across:.1} grain diameters across, so its units may be wrong; {cure}",
            mesh.file
        ));
    }
    warnings.extend(lost_bounces(model, grains, tolerance));
    if model.period.is_some() && model.own_bodies() > 0 {
        warnings.push("bodies do not repeat with the domain; keep them a grain's width from its periodic sides".into());
    }
    if model.has_sheets() && tolerance > INSET / 8.0 {
        warnings.push(format!(
            "a box's edge can pass through a mesh or a round wall that it overlaps by {} widths; set \
             solver.overlap to {} or less",
            INSET / 2.0,
            INSET / 8.0
        ));
    }
    let forms = model.shapes.iter().flat_map(|shapes| &shapes.forms);
    let slimness =
        forms.filter(|form| form.kind == Kind::Ellipsoid).map(|form| form.outer / form.inner);
    let slimness = slimness.fold(0.0, f64::max);
    if slimness > 1.001 * SLIMMEST {
        warnings.push(format!(
            "an ellipsoid's axes differ {slimness:.1} times, and contact is tested only to {SLIMMEST}; \
             check the result on the reference back end"
        ));
    }
    let round = model
        .surfaces
        .iter()
        .filter(|surface| matches!(surface.shape, SurfaceShape::Revolved { .. }));
    for surface in round {
        let distance = |grain: Grain<f64>| offset::<f64>(grain.position, surface.anchor).length();
        let rounding =
            grains.iter().map(distance).reduce(f64::min).unwrap_or(0.0) * f64::from(f32::EPSILON);
        if rounding > 0.2 * tolerance * model.least_radius {
            warnings.push(format!(
                "the wall `{}` begins too far from the grains for single precision to hold \
                 solver.overlap; cut it down, or use the reference back end",
                model.wall_names[surface.wall.unwrap_or_default()]
            ));
        }
    }
    warnings
}

/// Without gravity, the slowest impact that bounces follows the top speed, which may be that of a
/// stream or of one stray grain.
fn lost_bounces(model: &Model, grains: &Spool<Grain<f64>>, tolerance: f64) -> Option<String> {
    let bounces = model.laws.iter().any(|law| law.restitution > 0.0);
    if !bounces || model.acceleration > 0.0 || model.is_overdamped() || grains.count() < 3 {
        return None;
    }
    let median = |value: &dyn Fn(Grain<f64>) -> f64| {
        let mut values: Vec<_> = grains.iter().map(value).collect();
        let middle = values.len() / 2;
        *values.select_nth_unstable_by(middle, f64::total_cmp).1
    };
    let stream = V3::from([0, 1, 2].map(|axis| median(&|it| it.velocity.to_array()[axis])));
    let relative = median(&|it| (it.velocity - stream).length());
    let slowest = (SLOWEST_BOUNCE * tolerance).min(0.02) * model.stated_speeds.top;
    // Speeds that differ only by rounding are those of grains that do not meet.
    (1e-3 * slowest..2.0 * slowest).contains(&relative).then(|| {
        let [relative, slowest] = [relative, slowest].map(|speed| speed * model.units.metres);
        format!(
            "the grains move at about {relative:.1e} m/s among themselves, but beside the scene's top speed, impacts \
             below {slowest:.1e} m/s do not bounce; lower solver.overlap in proportion, or use a frame that moves with the grains"
        )
    })
}
