//! What acts on every shape: drag, and confinement to a plane.

use crate::model::{Medium, V3};
use crate::physics::number::Real;

impl<R: Real> Medium<R> {
    #[inline]
    pub fn is_confined(&self) -> bool {
        self.freedom.dot(self.freedom) < R::of(2.5)
    }

    #[inline]
    pub fn has_drag(&self) -> bool {
        self.drag > R::ZERO
    }

    /// One for each axis about which solids may rotate, and zero for the others.
    #[inline]
    pub fn pivots(&self) -> V3<R> {
        if self.is_confined() { self.freedom.map(|x| R::of(1.0) - x) } else { self.freedom }
    }
}
