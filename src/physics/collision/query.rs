//! The narrowphase of two solids, or of a solid and a wall.
//!
//! One solid is searched for those of its balls that come nearest to the other. Any ball gives a
//! true constraint, so one that carried a load can simply be measured again in the next step.

use super::ellipsoid::{self, Couple};
use super::facets::face_alike;
use super::lookahead::along_path;
use super::solid::Solid;
use crate::model::{Ball, Forest, Kind, Period, Shapes, V3, Wall};
use crate::physics::dynamics::motion::offset;
use crate::physics::number::{Real, TINY};

/// Balls of one feature this near each other, in inner radii, make one constraint.
pub const SAME_PLACE: f64 = 0.2;

#[derive(Clone, Copy)]
pub enum Obstacle<'a, R> {
    Solid(&'a Solid<R>),
    Wall(&'a Wall<R>, &'a Forest<R>),
}

#[derive(Clone, Copy)]
pub struct Meeting<'a, R> {
    pub searched: &'a Solid<R>,
    pub other: Obstacle<'a, R>,
    /// Whether the searched solid is the pair's second.
    swapped: bool,
    /// From the other's centre or anchor to the centre of the searched solid.
    pub apart: V3<R>,
    /// The free path of the searched solid in the step, as the other sees it; or none.
    pub path: V3<R>,
    members: &'a [[R; 4]],
}

/// A ball and its signed separation. The normal points at the searched solid.
#[derive(Clone, Copy, Debug, Default)]
pub struct Found<R> {
    pub ball: Ball<R>,
    pub normal: V3<R>,
    pub gap: R,
}

impl<'a, R: Real> Meeting<'a, R> {
    #[inline]
    pub fn new(first: &'a Solid<R>, second: Obstacle<'a, R>, members: &'a [[R; 4]]) -> Self {
        let (searched, other, origin, swapped) = match second {
            Obstacle::Solid(solid) if solid.kind > first.kind => {
                (solid, Obstacle::Solid(first), first.position, true)
            }
            Obstacle::Solid(solid) => (first, second, solid.position, false),
            Obstacle::Wall(wall, _) => (first, second, wall.anchor, false),
        };
        let apart = offset(searched.position, origin);
        Self { searched, other, swapped, apart, path: V3::default(), members }
    }

    /// With the free path of the pair's first, as its second sees it.
    #[inline]
    pub fn moving(self, path: V3<R>) -> Self {
        Self { path: if self.swapped { path * R::of(-1.0) } else { path }, ..self }
    }

    /// The plane of where a ball's path meets the other, and the arms to there. A mesh's facets have
    /// been foreseen already.
    #[inline]
    pub fn foreseen(&self, found: Found<R>) -> (Found<R>, [V3<R>; 2]) {
        if self.is_mesh() || self.is_patch() {
            return (found, self.arms(&found));
        }
        let (ball, moved) = (found.ball, |way: V3<R>| Self { apart: self.apart + way, ..*self });
        let plane = along_path((found.gap, found.normal), (R::ZERO, self.path), |way| {
            let there = moved(way).measure(ball);
            (there.gap, there.normal)
        });
        let (way, normal) = (self.path * plane.ahead, plane.normal);
        let there = Found { ball, normal, gap: plane.distance + way.dot(normal) };
        (Found { gap: plane.distance, ..there }, moved(way).arms(&there))
    }

    #[inline]
    pub fn can_be_hollow(&self) -> bool {
        matches!(self.other, Obstacle::Wall(wall, _) if wall.shape.can_be_hollow())
    }

    /// For two grains: with the image of the other that is nearest.
    #[inline]
    pub fn wrapped(mut self, period: Option<&Period>) -> Self {
        if let (Some(period), Obstacle::Solid(other)) = (period, self.other) {
            let own = self.searched.position;
            self.apart = offset(own, period.nearest(other.position, own));
        }
        self
    }

    /// Half the least width of the thinner solid.
    #[inline]
    pub fn inner(&self) -> R {
        match self.other {
            Obstacle::Solid(other) => other.inner.at_most(self.searched.inner),
            Obstacle::Wall(..) => self.searched.inner,
        }
    }

    /// The normal from the pair's second to its first.
    #[inline]
    pub fn normal(&self, found: &Found<R>) -> V3<R> {
        if self.swapped { found.normal * R::of(-1.0) } else { found.normal }
    }

    /// From the centres of the pair's first and second to their points of the contact. A wall's
    /// motion is taken about the centre of the first.
    #[inline]
    pub fn arms(&self, found: &Found<R>) -> [V3<R>; 2] {
        let own = self.searched.arm_to(found.ball.at).plus(found.normal, -found.ball.radius);
        let from_other = if let Obstacle::Wall(..) = self.other { own } else { self.apart + own };
        let other = from_other.plus(found.normal, -found.gap);
        if self.swapped { [other, own] } else { [own, other] }
    }

    /// Of the balls of the pair's first and second that make the contact, as far as they are known.
    #[inline]
    pub fn radii(&self, found: &Found<R>) -> [R; 2] {
        let other = if let Obstacle::Solid(other) = self.other { other.inner } else { R::ZERO };
        if self.swapped { [other, found.ball.radius] } else { [found.ball.radius, other] }
    }

    #[inline]
    pub fn is_same(&self, a: &Ball<R>, b: &Ball<R>) -> bool {
        let near = self.inner() * R::of(SAME_PLACE);
        self.between(a, b) < near * near
            && (a.feature == b.feature || self.is_mesh() && face_alike::<R>(a.feature, b.feature))
    }

    /// How badly one ball would serve to take over another's load. On a mesh, it should face alike.
    #[inline]
    pub fn unlikeness(&self, a: &Ball<R>, b: &Ball<R>) -> R {
        let is_turned = self.is_mesh() && !face_alike::<R>(a.feature, b.feature);
        let near = self.inner() * R::of(SAME_PLACE);
        self.between(a, b).root() + if is_turned { near } else { R::ZERO }
    }

    /// The square of the distance between two balls.
    #[inline]
    fn between(&self, a: &Ball<R>, b: &Ball<R>) -> R {
        let between = (a.at - b.at).times(self.searched.size);
        between.dot(between)
    }

    #[inline]
    pub fn measure(&self, ball: Ball<R>) -> Found<R> {
        let centre = self.apart + self.searched.arm_to(ball.at);
        let (distance, normal) = match self.other {
            Obstacle::Solid(other) => {
                other.distance(self.members, ball.feature / Shapes::MOST_MEMBERS, centre)
            }
            Obstacle::Wall(wall, forest) => wall.distance(forest, centre),
        };
        Found { ball, normal, gap: distance - ball.radius }
    }

    #[inline]
    fn couple(&self) -> Option<Couple<R>> {
        let Obstacle::Solid(other) = self.other else { return None };
        let both = (self.searched.kind, other.kind) == (Kind::Ellipsoid, Kind::Ellipsoid);
        both.then(|| Couple::of([self.searched, other], self.apart))
    }

    /// Of two ellipsoids or two spheres, once their separation is known.
    #[inline]
    pub fn facing(&self, normal: V3<R>, gap: R) -> Found<R> {
        let ball = match self.searched.kind {
            Kind::Sphere => self.core(V3::default()),
            _ => ellipsoid::ball_facing(self.searched, normal),
        };
        Found { ball, normal, gap }
    }

    /// False only if the separation is at least `limit`.
    pub fn could_be_within(&self, limit: R) -> bool {
        match self.couple() {
            Some(couple) => couple.gap(couple.first_normal()) < limit,
            None => self.deepest(&mut V3::default(), limit).is_some(),
        }
    }

    /// The least separation, if it is below `limit`.
    #[inline]
    pub fn deepest(&self, seed: &mut V3<R>, limit: R) -> Option<Found<R>> {
        let mut deepest: Option<Found<R>> = None;
        self.search(seed, limit, |found| {
            if deepest.is_none_or(|known| found.gap < known.gap) {
                deepest = Some(found);
            }
        });
        deepest
    }

    /// Offers each place where the separation is least and below `limit`, and the ends of any line
    /// of contact; some more than once. `seed` carries a normal from one search to the next.
    #[inline]
    pub fn search(&self, seed: &mut V3<R>, limit: R, mut offer: impl FnMut(Found<R>)) {
        if let Some(couple) = self.couple() {
            let (gap, normal) = couple.separation(*seed, limit);
            *seed = normal;
            if gap < limit {
                offer(self.facing(normal, gap));
            }
            return;
        }
        if self.is_patch() && self.can_be_hollow() {
            return self.search_sheet(limit, &mut offer);
        }
        if self.is_patch() {
            return self.search_patch(limit, &mut offer);
        }
        self.search_balls(seed, limit, &mut |found| {
            if found.gap < limit && self.is_mesh() {
                self.offer_facets(found.ball, limit, &mut offer);
            } else if found.gap < limit {
                offer(found);
            }
        });
    }

    fn search_balls(&self, seed: &mut V3<R>, limit: R, offer: &mut dyn FnMut(Found<R>)) {
        let own = self.searched;
        match (own.kind, self.other) {
            (Kind::Box, _) => {
                for feature in 0..8 {
                    let end = |axis: u32| R::of(if feature >> axis & 1 == 1 { 1.0 } else { -1.0 });
                    let at = V3::new(0, 1, 2).map(end);
                    offer(self.measure(Ball { at, radius: R::ZERO, feature }));
                }
            }
            (Kind::Ellipsoid, _) => self.search_ellipsoid(seed, limit, offer),
            (Kind::Sphere, _) => offer(self.measure_core(V3::default())),
            (Kind::Capsule, Obstacle::Solid(other)) if other.kind == Kind::Capsule => {
                self.search_capsules(other, limit, offer);
            }
            (Kind::Capsule | Kind::Torus, _) => self.search_curve(limit, offer),
            (Kind::Clump, _) => self.search_members(limit, offer),
        }
    }

    #[inline]
    pub fn measure_core(&self, at: V3<R>) -> Found<R> {
        self.measure(self.core(at))
    }

    #[inline]
    fn core(&self, at: V3<R>) -> Ball<R> {
        Ball { at, radius: self.searched.inner, feature: 0 }
    }

    /// The nearest point of the axis, and those beside the other's ends.
    fn search_capsules(&self, other: &Solid<R>, limit: R, offer: &mut dyn FnMut(Found<R>)) {
        let (own, theirs) = (self.searched.axes[2], other.axes[2]);
        let (half, their_half) = (self.searched.size.z.at_least(R::of(TINY)), other.size.z);
        let (cosine, ahead, across) = (own.dot(theirs), -self.apart.dot(own), theirs.across(own));
        let nearest = self.apart.dot(across) / across.dot(across).at_least(R::of(TINY));
        let beside = |z: R| cosine.times_plus(z, ahead).at_least(-half).at_most(half);
        let first = beside(nearest.at_least(-their_half).at_most(their_half));
        let back = cosine.times_plus(first, self.apart.dot(theirs));
        let first = if back.size() > their_half {
            beside(back.at_least(-their_half).at_most(their_half))
        } else {
            first
        };
        let measure = |z: R| self.measure_core(V3::new(R::ZERO, R::ZERO, z / half));
        let nearest = measure(first);
        offer(nearest);
        for z in [beside(-their_half), beside(their_half)] {
            if nearest.gap < limit && (z - first).size() > R::of(SAME_PLACE) * self.inner() {
                offer(measure(z));
            }
        }
    }

    fn search_members(&self, limit: R, offer: &mut dyn FnMut(Found<R>)) {
        for index in 0..self.searched.members[1] {
            let ball = self.searched.member(self.members, index);
            let Obstacle::Solid(other @ Solid { kind: Kind::Clump, .. }) = self.other else {
                offer(self.measure(ball));
                continue;
            };
            let centre = (self.apart + self.searched.arm_to(ball.at)).along(&other.axes);
            let outside = (centre.map(R::size) - other.size).map(|x| x.at_least(R::ZERO));
            if outside.length() - other.inner - ball.radius >= limit {
                continue;
            }
            for theirs in (0..other.members[1]).map(|index| other.member(self.members, index)) {
                let away = centre - theirs.at.times(other.size);
                let reach = limit + ball.radius + theirs.radius;
                if away.dot(away) < reach * reach.size() {
                    let feature = index + Shapes::MOST_MEMBERS * theirs.feature;
                    offer(self.measure(Ball { feature, ..ball }));
                }
            }
        }
    }
}
