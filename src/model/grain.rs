//! What every grain has.

use super::units::Point;
use super::vector::V3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grain<R> {
    pub position: Point,
    pub velocity: V3<R>,
    /// Angular velocity times radius, which keeps radii out of the sweeps.
    pub spin: V3<R>,
    /// A unit quaternion from body to world axes: w, x, y, z.
    pub orientation: [R; 4],
    /// The distance to its furthest point.
    pub radius: R,
    pub inverse_mass: R,
    pub id: u32,
    /// Its place among the forms, in a scene that has them.
    pub form: u32,
    /// Whether it has come from a division, and has yet to take its turn.
    pub newborn: bool,
    pub material: u16,
    /// The sink that has taken it. It leaves when the epoch ends.
    pub sink: Option<u8>,
}

impl<R: Copy> Grain<R> {
    pub fn map<M>(&self, convert: impl Fn(R) -> M + Copy) -> Grain<M> {
        Grain {
            position: self.position,
            velocity: self.velocity.map(convert),
            spin: self.spin.map(convert),
            orientation: self.orientation.map(convert),
            radius: convert(self.radius),
            inverse_mass: convert(self.inverse_mass),
            id: self.id,
            form: self.form,
            newborn: self.newborn,
            material: self.material,
            sink: self.sink,
        }
    }
}
