//! How a pair names its two ends: grains, surfaces and parts of bodies.

use std::fmt::Debug;

/// The other side of a contact: a grain or a surface. A marker can be named in the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColliderId(pub u32);

impl ColliderId {
    /// Set in a partner that is a surface.
    pub const SURFACE: u32 = 1 << 31;
    pub const BODY_COLLIDER: u32 = 1 << 30;
    /// A body's surface has the number of a part above this many bits.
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

    /// Of a marker, or of a body's surface.
    pub fn part(self) -> usize {
        let shift = if self.0 < Self::SURFACE { 0 } else { Self::PART_SHIFT };
        (self.0 >> shift) as usize % BodyCollider::PER_BODY
    }

    pub fn grain(self) -> Option<usize> {
        (self.0 < Self::BODY_COLLIDER).then_some(self.0 as usize)
    }

    /// The same partner, where grains are numbered differently.
    pub fn renumbered(self, number: impl FnOnce(usize) -> u32) -> Self {
        self.grain().map_or(self, |grain| Self(number(grain)))
    }
}

/// What a body touches a surface with: one of its parts or, among spheres, a block's corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyCollider {
    pub body: usize,
    /// A corner has a bit for each axis on which it lies at the upper end.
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
