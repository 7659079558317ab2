//! A shape in a pose, and the distance from a point to it.

use super::ellipsoid;
use super::surface::{DIRECTIONLESS, block_distance};
use crate::model::{Ball, Form, Grain, Kind, Point, V3};
use crate::physics::dynamics::motion::offset;
use crate::physics::dynamics::rotation::axes;
use crate::physics::number::Real;

#[derive(Clone, Copy, Debug, Default)]
pub struct Solid<R> {
    pub position: Point,
    pub axes: [V3<R>; 3],
    pub size: V3<R>,
    pub inner: R,
    pub kind: Kind,
    pub members: [u32; 2],
}

impl<R: Real> Form<R> {
    #[inline]
    pub fn grows(&self) -> bool {
        self.growth.rate > R::ZERO
    }

    /// The factor by which a grain of outer `radius` scales this form.
    #[inline]
    pub fn scale(&self, radius: R) -> R {
        if self.grows() { R::of(1.0) } else { radius / self.outer }
    }

    /// The furthest that one radian of rotation can move the surface.
    #[inline]
    pub fn swing(&self, radius: R) -> R {
        (radius - self.core * self.scale(radius)).max(R::ZERO)
    }
}

impl<R: Real> Solid<R> {
    #[inline]
    pub fn of(grain: &Grain<R>, form: &Form<R>) -> Self {
        let scale = form.scale(grain.radius);
        let mut size = form.size * scale;
        if form.grows() {
            size.z = grain.radius - form.inner;
        }
        Self {
            position: grain.position,
            axes: axes(grain.orientation),
            size,
            inner: form.inner * scale,
            kind: form.kind,
            members: form.members,
        }
    }

    /// The vector from the solid's centre to the centre of a ball, in world axes.
    #[inline]
    pub fn arm_to(&self, at: V3<R>) -> V3<R> {
        at.times(self.size).out_of(&self.axes)
    }

    #[inline]
    pub fn member(&self, members: &[[R; 4]], index: u32) -> Ball<R> {
        let [x, y, z, radius] = members[(self.members[0] + index) as usize];
        Ball { at: V3::new(x, y, z), radius: radius * self.inner, feature: index }
    }

    /// The thickness that the solid's balls add to `size` on every side.
    #[inline]
    fn skin(&self) -> R {
        if self.kind >= Kind::Sphere { self.inner } else { R::ZERO }
    }

    /// An upper bound on the distance from the centre to any point of the solid.
    #[inline]
    pub fn outer(&self) -> R {
        self.size.length() + self.skin()
    }

    /// A lower bound on the distance to `point`: the distance from the solid's rounded bounding
    /// box.
    #[inline]
    pub fn clearance(&self, point: Point) -> R {
        let local = offset::<R>(point, self.position).along(&self.axes);
        (local.map(R::abs) - self.size).map(|x| x.max(R::ZERO)).length() - self.skin()
    }

    /// The signed distance and the outward normal of `point`, which is measured from the solid's
    /// centre. For a clump, only one `member` is measured.
    #[inline]
    pub fn distance(&self, members: &[[R; 4]], member: u32, point: V3<R>) -> (R, V3<R>) {
        let local = point.along(&self.axes);
        let zero = R::ZERO;
        let (distance, normal) = match self.kind {
            Kind::Box => block_distance(self.size * R::of(-1.0), self.size, local),
            Kind::Ellipsoid => ellipsoid::distance(self.size, self.inner, local),
            Kind::Sphere | Kind::Capsule => {
                let z = local.z.max(-self.size.z).min(self.size.z);
                from_ball(local - V3::new(zero, zero, z), self.inner)
            }
            Kind::Torus => {
                let (_, outward) = from_ball(V3::new(local.x, local.y, zero), zero);
                let away = local.plus(outward, -self.size.x);
                let (distance, normal) = from_ball(away, self.inner);
                // On the ring itself, only the torus's axis is sure to be normal to the ring.
                let lost = away.length() <= R::of(DIRECTIONLESS);
                (distance, if lost { V3::new(zero, zero, R::of(1.0)) } else { normal })
            }
            Kind::Clump => {
                let ball = self.member(members, member);
                from_ball(local - ball.at.times(self.size), ball.radius)
            }
        };
        (distance, normal.out_of(&self.axes))
    }
}

#[inline]
fn from_ball<R: Real>(away: V3<R>, radius: R) -> (R, V3<R>) {
    let apart = away.length();
    let normal = if apart > R::of(DIRECTIONLESS) {
        away * (R::of(1.0) / apart)
    } else {
        V3::new(R::of(1.0), R::ZERO, R::ZERO)
    };
    (apart - radius, normal)
}

/// The inscribed ball that touches an ellipsoid's surface where the inward normal is `normal`.
#[inline]
pub fn ball_facing<R: Real>(solid: &Solid<R>, normal: V3<R>) -> Ball<R> {
    let local = normal.along(&solid.axes);
    let square = solid.inner * solid.inner;
    let per_support = R::of(1.0) / local.times(solid.size).length();
    let at = solid.size.map(|x| square / x - x).times(local) * per_support;
    Ball { at, radius: square * per_support, feature: 0 }
}
