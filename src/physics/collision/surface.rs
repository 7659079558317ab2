//! The distance from a point to a wall's surface.

use crate::model::{SurfaceShape, V3};
use crate::physics::number::{Number, Real};

/// The signed distance from a surface to `point`, which is measured from its anchor, and the unit
/// direction in which that distance grows.
pub fn distance<R: Real>(shape: &SurfaceShape<R>, point: V3<R>) -> (R, V3<R>) {
    match *shape {
        SurfaceShape::Plane { normal } => (point.dot(normal), normal),
        SurfaceShape::Block { min, max } => block_distance(min, max, point),
        SurfaceShape::Ball { radius } => {
            let (apart, normal) = block_distance(V3::default(), V3::default(), point);
            (apart - radius, normal)
        }
        SurfaceShape::Revolved { axis, from, to } => revolved_distance(axis, from, to, point),
        // A mesh's triangles are in the BVH, so `Wall::distance` measures it instead.
        SurfaceShape::Mesh { .. } => (R::of(FAR), V3::new(R::ZERO, R::ZERO, R::of(1.0))),
    }
}

/// Shorter offsets than this, in solver units, have no direction that `f32` can be trusted for.
pub const DIRECTIONLESS: f64 = 1e-6;

pub fn block_distance<R: Real>(min: V3<R>, max: V3<R>, point: V3<R>) -> (R, V3<R>) {
    let under = min - point;
    let over = point - max;
    let side = (over - under).map(|x| R::of(if x < R::ZERO { -1.0 } else { 1.0 }));
    let beyond = V3::new(under.x.max(over.x), under.y.max(over.y), under.z.max(over.z));
    let out = beyond.map(|x| x.max(R::ZERO));
    let distance = out.length();
    if distance > R::of(DIRECTIONLESS) {
        let normal = V3::new(out.x * side.x, out.y * side.y, out.z * side.z);
        (distance, normal.map(|x| x / distance))
    } else if beyond.z >= beyond.x && beyond.z >= beyond.y {
        (beyond.z, V3::new(R::ZERO, R::ZERO, side.z))
    } else if beyond.y >= beyond.x {
        (beyond.y, V3::new(R::ZERO, side.y, R::ZERO))
    } else {
        (beyond.x, V3::new(side.x, R::ZERO, R::ZERO))
    }
}

fn revolved_distance<R: Real>(axis: V3<R>, from: [R; 2], to: [R; 2], point: V3<R>) -> (R, V3<R>) {
    // Project twice: near the axis, the first leaves mostly rounding error, which may be axial.
    let radial = point.across(axis).across(axis);
    let radius = radial.length();
    let outward = if radius > R::of(DIRECTIONLESS) {
        radial * (R::of(1.0) / radius)
    } else {
        perpendicular(axis)
    };
    let offset = V3::new(radius - from[0], point.dot(axis) - from[1], R::ZERO);
    let edge = V3::new(to[0] - from[0], to[1] - from[1], R::ZERO);
    let length = edge.length();
    let along = edge * (R::of(1.0) / length);
    let face = V3::new(-along.y, along.x, R::ZERO);
    // Split by direction, so that the normal of a long face carries no rounding from its length.
    let progress = offset.dot(along);
    let past_rim = progress - progress.max(R::ZERO).min(length);
    let height = offset.dot(face);
    let mut distance = height.abs();
    let mut normal = if height < R::of(-DIRECTIONLESS) { face * R::of(-1.0) } else { face };
    if past_rim != R::ZERO {
        let away = (face * height).plus(along, past_rim);
        distance = away.length();
        normal = if distance > R::of(DIRECTIONLESS) { away.map(|x| x / distance) } else { face };
    }
    (distance, (outward * normal.x).plus(axis, normal.y))
}

/// Whether the nearest point of a revolved segment is on its face and, if it is on a rim, the rim's
/// tangent there.
pub fn feature<R: Real>(shape: &SurfaceShape<R>, point: V3<R>) -> (bool, V3<R>) {
    let SurfaceShape::Revolved { axis, from, to } = *shape else { return (true, V3::default()) };
    let radial = point.across(axis);
    let edge = [to[0] - from[0], to[1] - from[1]];
    let progress = (radial.length() - from[0]) * edge[0] + (point.dot(axis) - from[1]) * edge[1];
    let is_face = R::ZERO <= progress && progress <= edge[0] * edge[0] + edge[1] * edge[1];
    let is_rim = !is_face && if progress < R::ZERO { from[0] } else { to[0] } > R::ZERO;
    (is_face, if is_rim { axis.cross(radial) } else { V3::default() })
}

/// How the direction that [`distance`] gave for `point` changes as the point moves by `shift`.
#[inline(always)]
pub fn normal_derivative<R: Real>(
    shape: &SurfaceShape<R>,
    point: V3<R>,
    (apart, normal): (R, V3<R>),
    shift: V3<R>,
) -> V3<R> {
    let over = |length: R| R::of(1.0) / length.max(R::of(DIRECTIONLESS));
    match *shape {
        SurfaceShape::Plane { .. } | SurfaceShape::Mesh { .. } => V3::default(),
        SurfaceShape::Ball { radius } => shift.across(normal) * over(apart + radius),
        SurfaceShape::Block { .. } => {
            let outside = normal.map(|x| R::of(f64::from(x != R::ZERO)));
            shift.times(outside).across(normal) * over(apart)
        }
        SurfaceShape::Revolved { axis, from, to } => {
            let radial = point.across(axis);
            let radius = radial.length();
            let edge = [to[0] - from[0], to[1] - from[1]];
            let outward = radial * over(radius);
            let round = axis.cross(outward);
            let progress = (radius - from[0]) * edge[0] + (point.dot(axis) - from[1]) * edge[1];
            let on_face = R::ZERO <= progress && progress <= edge[0] * edge[0] + edge[1] * edge[1];
            let over_rim = if on_face {
                V3::default()
            } else {
                shift.across(normal).across(round) * over(apart)
            };
            over_rim.plus(round, shift.dot(round) * normal.dot(outward) * over(radius))
        }
    }
}

/// Some unit vector at right angles to a unit vector.
#[inline(always)]
pub fn perpendicular<N: Number>(unit: V3<N>) -> V3<N> {
    let (zero, one) = (unit.x.like(0.0), unit.x.like(1.0));
    let x = (unit.x * unit.x).if_below(one.like(0.5), one, zero);
    let across = V3::new(x, one - x, zero).across(unit);
    across * (one / across.length())
}

impl SurfaceShape<f64> {
    pub fn rounded<R: Real>(&self) -> SurfaceShape<R> {
        match *self {
            Self::Plane { normal } => SurfaceShape::Plane { normal: normal.map(R::of) },
            Self::Block { min, max } => {
                SurfaceShape::Block { min: min.map(R::of), max: max.map(R::of) }
            }
            Self::Mesh { root, facet, flat } => {
                SurfaceShape::Mesh { root, facet, flat: R::of(flat) }
            }
            Self::Ball { radius } => SurfaceShape::Ball { radius: R::of(radius) },
            Self::Revolved { axis, from, to } => SurfaceShape::Revolved {
                axis: axis.map(R::of),
                from: from.map(R::of),
                to: to.map(R::of),
            },
        }
    }
}

/// A distance beyond any mesh, yet small enough to square in `f32`.
pub const FAR: f64 = 1e15;

#[cfg(test)]
mod tests {
    use super::*;

    const UP: V3<f64> = V3::new(0.0, 0.0, 1.0);

    fn check(shape: SurfaceShape<f64>, point: [f64; 3], want: f64, normal: [f64; 3]) {
        let (got, direction) = distance(&shape, point.into());
        assert!((got - want).abs() < 1e-12, "at {point:?}: distance {got}");
        assert!((direction - normal.into()).length() < 1e-12, "at {point:?}: {direction:?}");
    }

    #[test]
    fn a_block_has_faces_edges_and_an_inside() {
        let block =
            SurfaceShape::Block { min: V3::new(-1.0, -2.0, -3.0), max: V3::new(1.0, 2.0, 3.0) };
        check(block, [0.5, -1.0, 5.0], 2.0, [0.0, 0.0, 1.0]);
        check(block, [-4.0, 6.0, 0.0], 5.0, [-0.6, 0.8, 0.0]);
        check(block, [0.0, -1.75, 1.0], -0.25, [0.0, -1.0, 0.0]);
    }

    #[test]
    fn a_tube_is_touched_from_both_sides_and_at_its_rim() {
        let tube = SurfaceShape::Revolved { axis: UP, from: [2.0, 0.0], to: [2.0, 1.0] };
        check(tube, [0.0, 1.5, 0.5], 0.5, [0.0, -1.0, 0.0]);
        check(tube, [0.0, 3.0, 0.5], 1.0, [0.0, 1.0, 0.0]);
        check(tube, [5.0, 0.0, 5.0], 5.0, [0.6, 0.0, 0.8]);
        check(tube, [0.0, 0.0, 0.5], 2.0, [-1.0, 0.0, 0.0]);
    }

    #[test]
    fn cones_and_discs_are_turned_segments() {
        let cone = SurfaceShape::Revolved { axis: UP, from: [1.0, 0.0], to: [5.0, 3.0] };
        check(cone, [2.4, 0.0, 2.3], 1.0, [-0.6, 0.0, 0.8]);
        let disc = SurfaceShape::Revolved { axis: UP, from: [0.0, 0.0], to: [2.0, 0.0] };
        check(disc, [0.0, 0.0, -1.0], 1.0, [0.0, 0.0, -1.0]);
        check(disc, [0.0, -3.0, 0.0], 1.0, [0.0, -1.0, 0.0]);
    }
}
