//! Searches a pair for its contact points, by the method that suits its two shapes.

use super::query::{ContactPoint, Obstacle, PairQuery, SAME_PLACE};
use super::solid::Solid;
use crate::model::{Ball, Kind, Shapes, V3};
use crate::physics::number::{Real, TINY};

impl<R: Real> PairQuery<'_, R> {
    /// A conservative test, which is false only if the separation is at least `limit`.
    pub fn could_be_within(&self, limit: R) -> bool {
        match self.ellipsoid_pair() {
            Some(ellipsoid_pair) => ellipsoid_pair.gap(ellipsoid_pair.first_normal()) < limit,
            None => self.deepest(&mut V3::default(), limit).is_some(),
        }
    }

    /// The contact point with the least gap, if that is below `limit`.
    #[inline]
    pub fn deepest(&self, seed: &mut V3<R>, limit: R) -> Option<ContactPoint<R>> {
        let mut deepest: Option<ContactPoint<R>> = None;
        self.search(seed, limit, |contact| {
            if deepest.is_none_or(|known| contact.gap < known.gap) {
                deepest = Some(contact);
            }
        });
        deepest
    }

    /// Offers each local minimum of the gap that is below `limit`, and the ends of any line
    /// contact. Some may be offered more than once. `seed` carries a normal from one search to the
    /// next.
    #[inline]
    pub fn search(&self, seed: &mut V3<R>, limit: R, mut offer: impl FnMut(ContactPoint<R>)) {
        if let Some(ellipsoid_pair) = self.ellipsoid_pair() {
            let (gap, normal) = ellipsoid_pair.separation(*seed, limit);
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
        self.search_balls(seed, limit, &mut |contact| {
            if contact.gap < limit && self.is_mesh() {
                self.offer_facets(contact.ball, limit, &mut offer);
            } else if contact.gap < limit {
                offer(contact);
            }
        });
    }

    fn search_balls(&self, seed: &mut V3<R>, limit: R, offer: &mut dyn FnMut(ContactPoint<R>)) {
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

    /// Offers the point of the axis that is nearest to another capsule, and the points beside that
    /// capsule's ends.
    fn search_capsules(&self, other: &Solid<R>, limit: R, offer: &mut dyn FnMut(ContactPoint<R>)) {
        let own = self.searched.axes[2];
        let theirs = other.axes[2];
        let half = self.searched.size.z.max(R::of(TINY));
        let their_half = other.size.z;
        let cosine = own.dot(theirs);
        let ahead = -self.apart.dot(own);
        let across = theirs.across(own);
        let nearest = self.apart.dot(across) / across.dot(across).max(R::of(TINY));
        let beside = |z: R| cosine.mul_add(z, ahead).max(-half).min(half);
        let first = beside(nearest.max(-their_half).min(their_half));
        let back = cosine.mul_add(first, self.apart.dot(theirs));
        let first = if back.abs() > their_half {
            beside(back.max(-their_half).min(their_half))
        } else {
            first
        };
        let measure = |z: R| self.measure_core(V3::new(R::ZERO, R::ZERO, z / half));
        let nearest = measure(first);
        offer(nearest);
        for z in [beside(-their_half), beside(their_half)] {
            if nearest.gap < limit && (z - first).abs() > R::of(SAME_PLACE) * self.inner() {
                offer(measure(z));
            }
        }
    }

    fn search_members(&self, limit: R, offer: &mut dyn FnMut(ContactPoint<R>)) {
        for index in 0..self.searched.members[1] {
            let ball = self.searched.member(self.members, index);
            let Obstacle::Solid(other @ Solid { kind: Kind::Clump, .. }) = self.other else {
                offer(self.measure(ball));
                continue;
            };
            let centre = (self.apart + self.searched.arm_to(ball.at)).along(&other.axes);
            let outside = (centre.map(R::abs) - other.size).map(|x| x.max(R::ZERO));
            if outside.length() - other.inner - ball.radius >= limit {
                continue;
            }
            for theirs in (0..other.members[1]).map(|index| other.member(self.members, index)) {
                let away = centre - theirs.at.times(other.size);
                let range = limit + ball.radius + theirs.radius;
                if away.dot(away) < range * range.abs() {
                    let feature = index + Shapes::MOST_MEMBERS * theirs.feature;
                    offer(self.measure(Ball { feature, ..ball }));
                }
            }
        }
    }
}
