//! What the rows of a step do to the walls.

use super::Host;
use super::lanes::{BLOCK, OneLane};
use super::records::{Fields, Memory, load_vector};
use super::tiles::Tile;
use crate::backend::Plan;
use crate::model::{Partner, Point, V3};
use crate::physics::contact::{self, Motion};
use crate::physics::motion::offset;
use crate::physics::{Real, body};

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

    #[inline]
    pub(super) fn load_wall(&self, tile: &mut Tile<R>, row: usize, wall: Partner) {
        let surface = &self.model.surfaces[wall.surface().unwrap_or_default()];
        let [impulse, twist] = tile.net(row);
        if impulse == V3::default() && twist == V3::default() {
            return;
        }
        let (centre, arm) = self.point_of(tile, row);
        let turning = (offset(centre, surface.pivot) + arm).cross(impulse) + twist;
        let totals = &mut tile.wall_impulses[2 * surface.wall.unwrap_or_default()..];
        (totals[0], totals[1]) = (totals[0] - impulse, totals[1] - turning);
    }

    /// Among spheres. Returns the worst breach of a wall.
    pub(super) fn load_walls(&self, tile: &mut Tile<R>, plan: &Plan) -> f64 {
        let (mut worst, mut wall_rows) = (0.0_f64, std::mem::take(&mut tile.wall_rows));
        for (index, mut lanes) in wall_rows.drain(..) {
            while lanes != 0 {
                let (block, lane) = (&tile.rows[index as usize], lanes.trailing_zeros() as usize);
                lanes &= lanes - 1;
                let slots = [0, 1].map(|side| tile.slots.start + block.slots[side][lane] as usize);
                let [a, b] = slots.map(|slot| Motion::from_fields(self.motions[slot].0).velocity);
                let opening =
                    (a - b).map(R::get).dot(V3::from(block.normal.map(|axis| axis[lane].get())));
                let pair = tile.sources[index as usize].pairs[lane] as usize;
                let radius = 0.5 / Memory::from_fields(tile.memories[pair].0).per_width.get();
                let bias = block.bias[lane].get();
                worst = worst.max(contact::breach(opening, bias, radius, plan.step.seconds));
                self.load_wall(tile, index as usize * BLOCK + lane, self.owners[slots[1]]);
            }
        }
        tile.wall_rows = wall_rows;
        worst
    }
}
