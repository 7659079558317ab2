//! What every grain has.

use super::record::record;
use super::units::Point;
use super::vector::V3;

/// A unit quaternion: w, x, y, z.
pub type Quaternion<R> = [R; 4];

record! {
    /// A quantity that only some scenes need is a [`Column`](super::Column) instead.
    pub struct Grain<R> {
        pub position: Point,
        pub velocity: V3<R>,
        /// Angular velocity times radius, which keeps radii out of the sweeps.
        pub spin: V3<R>,
        /// The turn from its principal axes to those of the world.
        pub orientation: Quaternion<R>,
        /// The distance to its furthest point.
        pub radius: R,
        pub inverse_mass: R,
        pub id: u32,
        /// Its place among the forms, in a scene that has them.
        pub form: u32,
        pub material: u16,
        /// The sink that has taken it. It leaves when the epoch ends.
        pub sink: Option<u8>,
    }
}
