//! Makes a grain from a row's numbers.

use glam::{DVec3, DVec4};

use super::columns::{Columns, QUATERNION, RADIUS, SCALE, SPIN, VELOCITY, Values};
use crate::insertion::seed::Seed;
use crate::insertion::template::FormAssigner;
use crate::scene::description::numbers::HUGE;
use crate::scene::description::{Numbers, Shape};

/// `shape` applies if the row gives no shape of its own.
pub fn seed(
    values: Values,
    columns: &Columns,
    shape: Option<&Shape>,
    assigner: &mut FormAssigner,
) -> Result<Seed, String> {
    let own = shape_of(&values[RADIUS..SCALE])?;
    let (shape, scale) = match (&own, shape, values[SCALE]) {
        (Some(own), _, None) => (own, 1.0),
        (None, Some(shape), None) if !columns.has(SCALE) => (shape, 1.0),
        (None, Some(shape), Some(scale))
            if scale > 1.0 / HUGE && assigner.traits.growth.is_none() =>
        {
            (shape, scale)
        }
        (None, None, Some(_)) => return Err("`scale` needs a `shape` in the scene; add one".into()),
        (_, _, Some(_)) => {
            return Err(
                "`scale` must be above zero, and goes with no other size and no growth".into()
            );
        }
        (None, _, None) => {
            return Err("this row has no size; give a `radius`, or those of another shape".into());
        }
    };
    if let Some((key, problem)) = shape.fault() {
        return Err(format!(
            "{} {problem}",
            if key == "radii" { "`rx`, `ry` and `rz`".into() } else { format!("`{key}`") }
        ));
    }
    if let Some((key, problem)) = shape.misfit(&assigner.traits) {
        return Err(format!("this grain does not suit the scene, whose `{key}` {problem}"));
    }
    let values = values.map(Option::unwrap_or_default);
    let turn = DVec4::from_slice(&values[QUATERNION..]).try_normalize();
    // Some programs write zeros for the orientation of a sphere.
    if turn.is_none() && columns.has(QUATERNION) && !matches!(shape, Shape::Sphere { .. }) {
        return Err(
            "`qw`, `qx`, `qy` and `qz` are all zero; give a quaternion such as 1,0,0,0".into()
        );
    }
    let seed = assigner.seed(shape, turn.unwrap_or(DVec4::X).to_array());
    let vector = |first| DVec3::from_slice(&values[first..]);
    Ok(Seed {
        centre: vector(0),
        velocity: vector(VELOCITY),
        angular_velocity: vector(SPIN),
        radius: seed.radius * scale,
        ..seed
    })
}

/// The shape that a row's sizes make, if it gives any.
fn shape_of(sizes: &[Option<f64>]) -> Result<Option<Shape>, String> {
    Ok(Some(match *sizes {
        [None, None, None, None, None, None, None] => return Ok(None),
        [Some(radius), None, None, None, None | Some(0.0), None, None] => Shape::Sphere { radius },
        [radius, Some(x), Some(y), Some(z), None, None, None]
            if [y, z, radius.unwrap_or(x)] == [x; 3] && x > 0.0 =>
        {
            Shape::Sphere { radius: x }
        }
        [None, Some(x), Some(y), Some(z), None, None, None] => {
            Shape::Ellipsoid { radii: Numbers([x, y, z]) }
        }
        [Some(radius), None, None, None, Some(length), None, None] => {
            Shape::Capsule { radius, length }
        }
        [None, None, None, None, None, Some(major_radius), Some(minor_radius)] => {
            Shape::Torus { major_radius, minor_radius }
        }
        _ => {
            return Err("these sizes make no one shape; give `radius`, or `rx`, `ry` and `rz`, or `radius` and \
                        `length`, or `major_radius` and `minor_radius`, and leave the rest blank".into());
        }
    }))
}
