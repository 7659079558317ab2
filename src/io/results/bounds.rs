//! An axis-aligned bounding box.

use glam::DVec3;

use super::snapshot::Solid;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: DVec3,
    pub high: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY };
    pub const UNIT: Self = Self { low: DVec3::ZERO, high: DVec3::ONE };

    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, it| all.with(Self { low: it, high: it }))
    }

    pub fn of_solids<'a>(solids: impl IntoIterator<Item = &'a Solid>) -> Self {
        Self::of(solids.into_iter().flat_map(|solid| {
            let turn = glam::DMat3::from_quat(solid.turn());
            let half = solid.semi_axes.map(f64::from);
            let reach = (turn.abs() * DVec3::from(half)).min(DVec3::splat(solid.radius().into()));
            [solid.position - reach, solid.position + reach]
        }))
    }

    pub fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn within(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    /// Returns `None` if the box is empty or a single point.
    pub fn some(self) -> Option<Self> {
        (self.low.cmple(self.high).all() && self.low != self.high).then_some(self)
    }

    pub fn holds(self, point: DVec3) -> bool {
        self.low.cmple(point).all() && point.cmple(self.high).all()
    }

    pub fn centre(self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    pub fn size(self) -> DVec3 {
        self.high - self.low
    }

    /// Bit k of a corner's index is set if the corner lies at the upper end of axis k.
    pub fn corners(self) -> [DVec3; 8] {
        std::array::from_fn(|corner| {
            let upper = glam::BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
            DVec3::select(upper, self.high, self.low)
        })
    }
}
