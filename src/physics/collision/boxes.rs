//! The narrowphase of two boxes. Its contact points are the corners of the patch in which two faces
//! meet, or the point where two edges cross.

use super::query::{ContactPoint, Obstacle, PairQuery};
use crate::model::{Ball, SurfaceShape, V3};
use crate::physics::number::Real;

/// Boxes that share less than this sideways, in inner radii, only graze each other and get no
/// contact. One can then slide onto the next.
pub const GRAZE: f64 = 0.004;
/// An edge-edge contact is used only if its normal has a smaller cosine than this with the best
/// face normal.
pub const ASKEW: f64 = 0.985;
/// Two edges are parallel if the sine of their angle is below this.
pub const PARALLEL: f64 = 0.02;

/// A box in world axes, measured from the centre of the searched solid.
#[derive(Clone, Copy)]
struct OrientedBox<R> {
    centre: V3<R>,
    axes: [V3<R>; 3],
    half: [R; 3],
}

impl<R: Real> OrientedBox<R> {
    fn extent(&self, way: V3<R>) -> R {
        way.along(&self.axes).map(R::abs).dot(self.half.into())
    }

    /// The separating-axis test: the gap to `other` along `way`, and that axis, signed to point
    /// towards `other`.
    fn parting(&self, other: &Self, way: V3<R>) -> (R, V3<R>) {
        let ahead = (other.centre - self.centre).dot(way);
        (ahead.abs() - self.extent(way) - other.extent(way), way * sign(ahead))
    }

    /// The midpoint of the edge that is parallel to `axis` and lies furthest along `way`.
    fn edge(&self, axis: usize, way: V3<R>) -> V3<R> {
        [1, 2].into_iter().map(|by| (axis + by) % 3).fold(self.centre, |point, at| {
            point.plus(self.axes[at], self.half[at] * sign(self.axes[at].dot(way)))
        })
    }

    /// The centre of the face whose normal is nearest to `way`, and the vectors from there to two
    /// of its sides.
    fn face(&self, way: V3<R>) -> [V3<R>; 3] {
        let leans = way.along(&self.axes).to_array();
        let axis =
            (1..3).fold(0, |best, at| if leans[at].abs() > leans[best].abs() { at } else { best });
        let span = |by: usize| self.axes[(axis + by) % 3] * self.half[(axis + by) % 3];
        [self.centre.plus(span(0), sign(leans[axis])), span(1), span(2)]
    }
}

fn sign<R: Real>(value: R) -> R {
    R::of(if value < R::ZERO { -1.0 } else { 1.0 })
}

impl<R: Real> PairQuery<'_, R> {
    /// The obstacle as a box. A wall is cropped to the nearby part, so that its size costs no
    /// precision.
    fn other_box(&self, limit: R) -> Option<OrientedBox<R>> {
        let (wall, min, max) = match self.other {
            Obstacle::Solid(other) => {
                let centre = self.apart * R::of(-1.0);
                return Some(OrientedBox { centre, axes: other.axes, half: other.size.to_array() });
            }
            Obstacle::Wall(wall, _) => match wall.shape {
                SurfaceShape::Block { min, max } => (wall, min, max),
                _ => return None,
            },
        };
        let own = wall.in_own_axes(self.apart);
        let span = R::of(2.0) * self.searched.size.length() + limit.abs();
        let [low, high] = [min, max].map(|corner| (corner - own).map(|x| x.max(-span).min(span)));
        let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        Some(OrientedBox {
            centre: wall.in_world_axes((low + high) * R::of(0.5)),
            axes: axes.map(|axis| wall.in_world_axes(V3::from(axis).map(R::of))),
            half: ((high - low) * R::of(0.5)).to_array(),
        })
    }

    pub fn search_patch(&self, limit: R, offer: &mut dyn FnMut(ContactPoint<R>)) {
        let solid = self.searched;
        let graze = R::of(GRAZE) * self.inner();
        let own =
            OrientedBox { centre: V3::default(), axes: solid.axes, half: solid.size.to_array() };
        let Some(other) = self.other_box(limit) else { return };
        // The other box's three face axes come first, then the searched box's. Normals point at the
        // searched box.
        let faces =
            [0, 1, 2, 3, 4, 5].map(|at| other.parting(&own, [&other, &own][at / 3].axes[at % 3]));
        let lead =
            |best: usize, at: usize| if at / 3 == best / 3 { R::ZERO } else { R::of(0.1) * graze };
        let best =
            (1..6).fold(
                0,
                |best, at| if faces[at].0 > faces[best].0 + lead(best, at) { at } else { best },
            );
        let (gap, normal) = faces[best];
        let grazes = [1, 2].into_iter().any(|by| faces[best / 3 * 3 + (best + by) % 3].0 > -graze);
        if gap >= limit || grazes {
            return;
        }
        let mut contact = |point: V3<R>, normal: V3<R>, gap: R| {
            let at = point.along(&solid.axes).times(solid.size.map(|half| R::of(1.0) / half));
            offer(ContactPoint { ball: Ball { at, radius: R::ZERO, feature: 0 }, normal, gap });
        };
        match crossing(&own, &other, gap + graze) {
            Some((point, across, gap)) if gap >= limit || across.dot(normal) < R::of(ASKEW) => {
                contact(point, across, gap)
            }
            _ if best < 3 => {
                clip([&other, &own], normal, graze, |point, gap| contact(point, normal, gap))
            }
            _ => clip([&own, &other], normal * R::of(-1.0), graze, |point, gap| {
                contact(point.plus(normal, gap), normal, gap)
            }),
        }
    }
}

/// Finds the two edges that best separate the boxes, if their gap exceeds `least`. Returns the
/// point on the edge of `own`, the normal and the gap.
fn crossing<R: Real>(
    own: &OrientedBox<R>,
    other: &OrientedBox<R>,
    mut least: R,
) -> Option<(V3<R>, V3<R>, R)> {
    let mut best = None;
    for (first, second) in (0..9).map(|pair| (pair / 3, pair % 3)) {
        let across = own.axes[first].cross(other.axes[second]);
        if across.exceeds(R::of(PARALLEL)) {
            let (gap, normal) = other.parting(own, across.unit());
            if gap > least {
                least = gap;
                best = Some((first, second, normal));
            }
        }
    }
    let (first, second, normal) = best?;
    let start = own.edge(first, normal * R::of(-1.0));
    let sideways = other.axes[second].cross(normal);
    let along = (other.edge(second, normal) - start).dot(sideways) / own.axes[first].dot(sideways);
    Some((
        start.plus(own.axes[first], along.max(-own.half[first]).min(own.half[first])),
        normal,
        least,
    ))
}

/// Clips the face of `top` against that of `base`, whose normal is `up`, and offers each corner
/// with its height. Corners within `graze` of a side are not clipped, so flush boxes have four.
fn clip<R: Real>(
    [base, top]: [&OrientedBox<R>; 2],
    up: V3<R>,
    graze: R,
    mut offer: impl FnMut(V3<R>, R),
) {
    let under = base.face(up);
    let over = top.face(up * R::of(-1.0));
    let corner = |[middle, u, v]: [V3<R>; 3], at: usize| {
        let [x, y] = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]][at % 4];
        middle.plus(u, R::of(x)).plus(v, R::of(y))
    };
    let mut offer = |point: V3<R>| offer(point, (point - under[0]).dot(up));
    for at in 0..4 {
        let start = corner(over, at);
        let mut span = [R::ZERO, R::of(1.0)];
        let edge = corner(over, at + 1) - start;
        for side in [under[1], under[1] * R::of(-1.0), under[2], under[2] * R::of(-1.0)] {
            let from = (start - under[0]).dot(side.unit()) - side.length() - graze;
            let rate = edge.dot(side.unit());
            match (from > R::ZERO, from + rate > R::ZERO) {
                (true, true) => span[0] = R::of(2.0),
                (true, false) => span[0] = span[0].max(-from / rate),
                (false, true) => span[1] = span[1].min(-from / rate),
                (false, false) => {}
            }
        }
        if span[0] <= span[1] {
            span.into_iter().for_each(|along| offer(start.plus(edge, along)));
        }
    }
    let tilt = over[1].cross(over[2]);
    for foot in (0..4).map(|at| corner(under, at)) {
        let point = foot.plus(up, (over[0] - foot).dot(tilt) / up.dot(tilt));
        if [over[1], over[2]]
            .into_iter()
            .all(|side| (point - over[0]).dot(side).abs() < side.dot(side))
        {
            offer(point);
        }
    }
}
