//! The fields that every grain has.

use super::record::record;
use super::units::Point;
use super::vector::V3;

/// A fixed grain has its inverse mass multiplied by this, so that no impulse moves it and the sweeps
/// need no case for it. It then lies below the second number, as no free grain's does.
pub const FIXING: f64 = 1.0 / (1_u64 << 50) as f64;
pub const FIXED_BELOW: f64 = 1.0 / (1 << 19) as f64;

/// A unit quaternion: w, x, y, z.
pub type Quaternion<R> = [R; 4];

record! {
    /// The state of one grain. A quantity that only some scenes need is a [`Column`](super::Column)
    /// instead.
    pub struct Grain<R> {
        pub position: Point,
        pub velocity: V3<R>,
        /// Angular velocity times radius, which keeps radii out of the sweeps.
        pub spin: V3<R>,
        /// The rotation from the grain's principal axes to world axes.
        pub orientation: Quaternion<R>,
        /// The outer radius: the distance from the centre to the furthest point.
        pub radius: R,
        pub inverse_mass: R,
        pub id: u32,
        /// The index into `Shapes::forms`, in a scene with shapes.
        pub form: u32,
        pub material: u16,
        /// The sink that has taken the grain. The grain is removed when the epoch ends.
        pub sink: Option<u8>,
    }
}
