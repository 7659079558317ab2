//! The narrowphase of two solids, or of a solid and a wall.
//!
//! One solid is searched for those of its balls that come nearest to the other. Any ball gives a
//! true constraint, so one that carried a load can simply be measured again in the next step.

use super::ellipsoid::{self, Couple, LEVEL, MOST_TRIES};
use super::motion::offset;
use super::solid::Solid;
use super::{Real, TINY, surface};
use crate::model::{Ball, Kind, Point, Shapes, SurfaceShape, V3};

/// A ring is searched in strides of up to so many of its arcs.
pub const ARCS: u32 = 256;
pub const LONGEST_STRIDE: u32 = 16;
/// A capsule is searched against a round wall in so many lengths.
pub const LENGTHS: u32 = 6;
/// Where searches along each axis of an ellipsoid start, as values of z: its tips, and between.
pub const STARTS: [f64; 6] = [-100.0, -1.0, -0.35, 0.35, 1.0, 100.0];
/// Balls of one feature this near each other, in inner radii, make one constraint.
pub const SAME_PLACE: f64 = 0.2;

#[derive(Clone, Copy)]
pub enum Obstacle<'a, R> {
    Solid(&'a Solid<R>),
    Wall(Point, &'a SurfaceShape<R>),
}

#[derive(Clone, Copy)]
pub struct Meeting<'a, R> {
    pub searched: &'a Solid<R>,
    other: Obstacle<'a, R>,
    /// Whether the searched solid is the pair's second.
    swapped: bool,
    /// From the other's centre or anchor to the centre of the searched solid.
    apart: V3<R>,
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
            Obstacle::Wall(anchor, _) => (first, second, anchor, false),
        };
        Self { searched, other, swapped, apart: offset(searched.position, origin), members }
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

    /// From the centres of the pair's first and second to their points of the contact.
    #[inline]
    pub fn arms(&self, found: &Found<R>) -> [V3<R>; 2] {
        let own = self.searched.arm_to(found.ball.at).plus(found.normal, -found.ball.radius);
        let other = (self.apart + own).plus(found.normal, -found.gap);
        if self.swapped { [other, own] } else { [own, other] }
    }

    #[inline]
    pub fn is_same(&self, a: &Ball<R>, b: &Ball<R>) -> bool {
        let (between, near) =
            ((a.at - b.at).times(self.searched.size), self.inner() * R::of(SAME_PLACE));
        a.feature == b.feature && between.dot(between) < near * near
    }

    #[inline]
    pub fn measure(&self, ball: Ball<R>) -> Found<R> {
        let centre = self.apart + self.searched.arm_to(ball.at);
        let (distance, normal) = match self.other {
            Obstacle::Solid(other) => {
                other.distance(self.members, ball.feature / Shapes::MOST_MEMBERS, centre)
            }
            Obstacle::Wall(_, shape) => surface::distance(shape, centre),
        };
        Found { ball, normal, gap: distance - ball.radius }
    }

    /// How the normal from a wall or a box changes as the ball moves by `shift`.
    pub fn swerve(&self, found: &Found<R>, shift: V3<R>) -> V3<R> {
        let (centre, apart) =
            (self.apart + self.searched.arm_to(found.ball.at), found.gap + found.ball.radius);
        match self.other {
            Obstacle::Wall(_, shape) => {
                surface::swerve(shape, centre, (apart, found.normal), shift)
            }
            Obstacle::Solid(Solid { axes, size, .. }) => {
                let block = SurfaceShape::Block { min: *size * R::of(-1.0), max: *size };
                let away = surface::distance(&block, centre.along(axes));
                surface::swerve(&block, centre.along(axes), away, shift.along(axes)).out_of(axes)
            }
        }
    }

    #[inline]
    fn couple(&self) -> Option<Couple<R>> {
        let Obstacle::Solid(other) = self.other else { return None };
        let both = (self.searched.kind, other.kind) == (Kind::Ellipsoid, Kind::Ellipsoid);
        both.then(|| Couple::of([self.searched, other], self.apart))
    }

    /// Of two ellipsoids, once their separation is known.
    #[inline]
    pub fn facing(&self, normal: V3<R>, gap: R) -> Found<R> {
        Found { ball: ellipsoid::ball_facing(self.searched, normal), normal, gap }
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
        self.search_balls(seed, limit, &mut |found| {
            if found.gap < limit {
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
    fn measure_core(&self, at: V3<R>) -> Found<R> {
        self.measure(Ball { at, radius: self.searched.inner, feature: 0 })
    }

    fn search_ellipsoid(&self, seed: &mut V3<R>, limit: R, offer: &mut dyn FnMut(Found<R>)) {
        let own = self.searched;
        let outer = own.size.x.at_least(own.size.y).at_least(own.size.z);
        let middle = self.measure(Ball { radius: outer, ..Ball::default() });
        if middle.gap >= limit {
            return;
        }
        let (found, is_level) =
            ellipsoid::descend(self, if seed.dot(*seed) > R::ZERO { *seed } else { middle.normal });
        *seed = found.normal;
        offer(found);
        // A round wall can touch it more than once only if it bends more than the flattest side.
        let is_narrow = matches!(self.other, Obstacle::Wall(_, SurfaceShape::Revolved { axis, .. })
            if self.apart.across(*axis).length() < outer * outer / own.inner + outer);
        // A search can also stall along the rim of a flat one.
        if is_narrow || !is_level {
            offer(ellipsoid::descend(self, V3::default()).0);
            for (axis, size) in own.axes.into_iter().zip(own.size.to_array()) {
                let tip = (size * size - own.inner * own.inner).root() / own.inner;
                for z in STARTS.into_iter().filter(|_| size > own.inner) {
                    offer(
                        ellipsoid::descend(self, axis * (R::of(z) / tip.at_least(R::of(z.abs()))))
                            .0,
                    );
                }
            }
        }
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

    /// Walks the axis of a capsule or the ring of a torus, and closes in where the slope turns up.
    fn search_curve(&self, limit: R, offer: &mut dyn FnMut(Found<R>)) {
        let (own, zero) = (self.searched, R::ZERO);
        let is_ring = own.kind == Kind::Torus;
        let is_round = matches!(self.other, Obstacle::Wall(_, SurfaceShape::Revolved { .. }));
        let (pieces, longest) = match (is_ring, is_round) {
            (true, _) => (ARCS, LONGEST_STRIDE),
            (false, true) => (LENGTHS, 1),
            (false, false) => (1, 1),
        };
        let probe = |at: V3<R>| {
            let at = if is_ring { at.unit() } else { at };
            let ahead =
                if is_ring { (own.axes[1] * at.x).plus(own.axes[0], -at.y) } else { own.axes[2] };
            let found = self.measure_core(at);
            (found, found.normal.dot(ahead))
        };
        let mut last = probe(V3::new(f64::from(is_ring), 0.0, f64::from(is_ring) - 1.0).map(R::of));
        offer(last.0);
        let (mut done, mut stride) = (0, longest);
        while done < pieces {
            let (from, part) = (last.0.ball.at, f64::from(stride) / f64::from(pieces));
            let angle = std::f64::consts::TAU * part;
            let next = probe(if is_ring {
                from.plus(V3::new(-from.y, from.x, zero), R::of(tangent(angle)))
            } else {
                V3::new(zero, zero, from.z + R::of(2.0 * part))
            });
            let length = (next.0.ball.at - from).times(own.size).length();
            let could_close = last.0.gap + next.0.gap - R::of(1.01) * length < limit + limit;
            // A slope falls no faster than the ring bends, so one that is steep enough hides no dip.
            if could_close && stride > 1 && last.1 < R::of(angle) && next.1 > R::of(-angle) {
                stride /= 2;
                continue;
            }
            if could_close && last.1 < zero && next.1 >= zero {
                offer(level_out([last, next], probe));
            }
            (last, done) = (next, done + stride);
            stride = longest.min(1 << done.trailing_zeros());
            if if is_ring { stride == longest && done < pieces } else { done == pieces } {
                offer(last.0);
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

/// Of a small angle, by a series that a shader can match.
fn tangent(angle: f64) -> f64 {
    let square = angle * angle;
    angle * (1.0 + square * (1.0 / 3.0 + square * (2.0 / 15.0 + square * 17.0 / 315.0)))
}

/// The level point between one that slopes down and one that slopes up, by the Illinois method.
fn level_out<R: Real>(
    mut ends: [(Found<R>, R); 2],
    probe: impl Fn(V3<R>) -> (Found<R>, R),
) -> Found<R> {
    let mut moved = 2;
    for _ in 0..MOST_TRIES {
        let [(low, down), (high, up)] = ends;
        let middle = probe(low.ball.at.plus(high.ball.at - low.ball.at, down / (down - up)));
        if middle.1.size() < R::of(LEVEL) {
            return middle.0;
        }
        let side = usize::from(middle.1 > R::ZERO);
        ends[side] = middle;
        if std::mem::replace(&mut moved, side) == side {
            ends[1 - side].1 = ends[1 - side].1 * R::of(0.5);
        }
    }
    ends[usize::from(ends[1].0.gap < ends[0].0.gap)].0
}
