//! What the rows of a step do to the walls.

use super::Host;
use super::integrate::Travel;
use super::lanes::{BLOCK, OneLane};
use super::records::{Fields, Memory, load_vector};
use super::tiles::Tile;
use crate::backend::Plan;
use crate::model::{Partner, Point, V3};
use crate::physics::dynamics::body;
use crate::physics::dynamics::motion::{Motion, offset};
use crate::physics::{Real, contact};

impl<R: Real> Host<R> {
    /// The centre of a row's first end, and the way from there to where it touches.
    #[inline]
    pub(super) fn point_of(&self, tile: &Tile<R>, row: usize) -> (Point, V3<f64>) {
        let (block, lane) = (&tile.rows[row / BLOCK], row % BLOCK);
        let normal = load_vector(OneLane::default(), &block.normal, lane).map(R::get);
        if self.has_shapes() {
            return self.shaped_point(tile, row, normal);
        }
        let first = self.owners[tile.slots.start + block.slots[0][lane] as usize];
        let Some(marker) = first.marker() else {
            let grain = &self.grains[first.0 as usize];
            return (grain.position, normal * -grain.radius.get());
        };
        let state = &self.bodies[marker.body].state;
        let (arm, radius) = body::marker(&self.model.bodies[marker.body], state, marker.part);
        (state.position, arm.plus(normal, -radius))
    }

    /// `velocity` is that of the wall where it is touched.
    #[inline]
    pub(super) fn load_wall(
        &self,
        tile: &mut Tile<R>,
        row: usize,
        (wall, velocity): (usize, V3<R>),
    ) {
        let surface = &self.model.surfaces[wall];
        let [impulse, twist] = tile.net(row);
        if impulse == V3::default() && twist == V3::default() {
            return;
        }
        tile.work.walls +=
            impulse.dot(velocity.map(R::get)) + twist.dot(self.walls[wall].spin.map(R::get));
        let (centre, arm) = self.point_of(tile, row);
        let turning = (offset(centre, surface.pivot) + arm).cross(impulse) + twist;
        let totals = &mut tile.wall_impulses[2 * surface.wall.unwrap_or_default()..];
        (totals[0], totals[1]) = (totals[0] - impulse, totals[1] - turning);
    }

    /// The number of a partner that is a wall.
    #[inline]
    pub(super) fn wall_of(&self, partner: Partner) -> Option<usize> {
        partner.surface().filter(|&index| index < self.model.surface_of(0))
    }

    /// Among spheres. Returns how far and how fast the step took grains into and along the walls.
    pub(super) fn load_walls(&self, tile: &mut Tile<R>, plan: &Plan) -> Travel {
        let (mut worst, mut wall_rows) = (Travel::default(), std::mem::take(&mut tile.wall_rows));
        for (index, mut lanes) in wall_rows.drain(..) {
            while lanes != 0 {
                let (block, lane) = (&tile.rows[index as usize], lanes.trailing_zeros() as usize);
                lanes &= lanes - 1;
                let slots = [0, 1].map(|side| tile.slots.start + block.slots[side][lane] as usize);
                let Some(wall) = self.wall_of(self.owners[slots[1]]) else { continue };
                let [a, b] = slots.map(|slot| Motion::from_fields(self.motions[slot].0));
                let (normal, velocity) =
                    (V3::from(block.normal.map(|axis| axis[lane])), a.velocity - b.velocity);
                let pair = tile.sources[index as usize].pairs[lane] as usize;
                let width = Memory::from_fields(tile.memories[pair].0).width.get();
                let (opening, bias) = (velocity.dot(normal).get(), block.bias[lane].get());
                worst.breach = worst.breach.max(contact::breach(
                    opening,
                    bias,
                    0.5 * width,
                    plan.step.seconds,
                ));
                if self.walls[wall].shape.can_be_hollow() {
                    worst.skim = worst.skim.max(velocity.length().get() / width);
                }
                let touched = b.velocity - normal.cross(b.spin);
                self.load_wall(tile, index as usize * BLOCK + lane, (wall, touched));
            }
        }
        tile.wall_rows = wall_rows;
        worst
    }
}
