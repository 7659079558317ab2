//! Collider ids, by which a pair names its two ends: grains, surfaces and parts of bodies.

use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// Names one end of a contact: a grain, a surface or a body collider.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize,
)]
pub struct ColliderId(pub u32);

impl ColliderId {
    /// The bit that is set in the id of a surface.
    pub const SURFACE: u32 = 1 << 31;
    /// The bit that is set in the id of a body collider.
    pub const BODY_COLLIDER: u32 = 1 << 30;
    /// The id of a body's surface holds a part number above this many bits.
    pub const PART_SHIFT: u32 = 16;

    pub fn body_collider(self) -> Option<BodyCollider> {
        let number =
            self.0.checked_sub(Self::BODY_COLLIDER).filter(|_| self.0 < Self::SURFACE)? as usize;
        Some(BodyCollider {
            body: number / BodyCollider::PER_BODY,
            part: number % BodyCollider::PER_BODY,
        })
    }

    pub fn from_surface(index: usize) -> Self {
        Self(Self::SURFACE | index as u32)
    }

    pub fn surface(self) -> Option<usize> {
        (self.0 >= Self::SURFACE).then_some(self.0 as usize % (1 << Self::PART_SHIFT))
    }

    pub fn with_part(self, part: usize) -> Self {
        Self(self.0 | (part as u32) << Self::PART_SHIFT)
    }

    /// The part number in the id of a body collider or of a body's surface.
    pub fn part(self) -> usize {
        let shift = if self.0 < Self::SURFACE { 0 } else { Self::PART_SHIFT };
        (self.0 >> shift) as usize % BodyCollider::PER_BODY
    }

    pub fn grain(self) -> Option<usize> {
        (self.0 < Self::BODY_COLLIDER).then_some(self.0 as usize)
    }

    /// The id of the same collider after the grains have been renumbered.
    pub fn renumbered(self, number: impl FnOnce(usize) -> u32) -> Self {
        self.grain().map_or(self, |grain| Self(number(grain)))
    }
}

/// The piece of a body that touches a surface: one of its parts or, in a scene of plain spheres, a
/// corner of a block.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct BodyCollider {
    pub body: usize,
    /// The number of the part or corner. A corner's has a bit for each axis on which it lies at the
    /// upper end.
    pub part: usize,
}

impl BodyCollider {
    pub const PER_BODY: usize = 64;

    pub fn number(self) -> usize {
        Self::PER_BODY * self.body + self.part
    }

    pub fn id(self) -> ColliderId {
        ColliderId(ColliderId::BODY_COLLIDER | self.number() as u32)
    }
}
