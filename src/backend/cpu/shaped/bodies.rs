//! Bodies among shapes: their parts, what those could meet, and their copies.

use crate::backend::Plan;
use crate::backend::cpu::records::Fields;
use crate::backend::cpu::{Host, hubs};
use crate::model::{Grain, Marker, Partner, Point, Wall};
use crate::physics::Real;
use crate::physics::collision::solid::Solid;
use crate::physics::dynamics::motion::{Motion, offset};
use crate::physics::joints::island::Since;

impl<R: Real> Host<R> {
    /// Each part moves as the body's own mover does. A mesh is then a wall in that pose.
    pub fn pose_parts(&mut self, index: usize, body: &Grain<R>) {
        let whole = self.shaped.movers[self.grains.len() + index];
        for (number, part) in self.model.bodies[index].parts.iter().enumerate() {
            let (mover, turn) = self.shaped.shapes.part(body, &whole, part);
            let place = self.part_place(index, number);
            self.shaped.movers[place] = mover;
            if part.is_mesh() {
                let wall = &mut self.walls[self.model.surface_of(index)];
                *wall = Wall { anchor: mover.solid.position, turn, moves: true, ..*wall };
            }
        }
    }

    fn part_solid(&self, body: usize, part: usize) -> &Solid<R> {
        &self.shaped.movers[self.part_place(body, part)].solid
    }

    fn is_part_within(&self, body: usize, part: usize, point: Point, limit: R) -> bool {
        if !self.model.bodies[body].parts[part].is_mesh() {
            return self.part_solid(body, part).clearance(point) < limit;
        }
        let wall = &self.walls[self.model.surface_of(body)];
        wall.is_within(&self.forest, offset(point, wall.anchor), limit)
    }

    /// Those that could come within `radius` of `point` in the epoch.
    pub fn parts_near(
        &self,
        body: usize,
        point: Point,
        radius: R,
    ) -> impl Iterator<Item = Partner> {
        let (rigid, free) = (&self.model.bodies[body], &self.bodies[body]);
        let (limit, surface) =
            (radius + R::of(free.room), Partner::from_surface(self.model.surface_of(body)));
        let is_far =
            offset::<R>(point, free.state.position).exceeds(limit + R::of(rigid.outer_radius));
        let parts = 0..if is_far { 0 } else { rigid.parts.len() };
        parts
            .filter(move |&part| self.is_part_within(body, part, point, limit))
            .map(move |part| surface.with_part(part))
    }

    pub fn could_touch(&self, marker: Marker, other: Partner, plan: &Plan) -> bool {
        let (own, room) =
            (self.part_solid(marker.body, marker.part), R::of(self.bodies[marker.body].room));
        let (radius, index) = (own.outer() + room, other.surface().unwrap_or_default());
        let Some(body) = self.model.body_of(index) else {
            let (wall, roam) = (&self.walls[index], plan.roam(&self.model.surfaces[index]));
            let apart = offset(own.position, wall.anchor);
            return wall.is_within(&self.forest, apart, radius + roam.near(apart, radius));
        };
        let (theirs, their_room) =
            (self.part_solid(body, other.part()), R::of(self.bodies[body].room));
        self.is_part_within(body, other.part(), own.position, radius + their_room)
            && (self.model.bodies[body].parts[other.part()].is_mesh()
                || own.clearance(theirs.position) < theirs.outer() + room + their_room)
    }

    /// A body is a hub whose copies lie apart. Its joints answer before they are renewed.
    pub fn merge_shaped_bodies(&mut self, since: Since) {
        for free in self.bodies.iter_mut().filter(|free| !free.grips.is_empty()) {
            let copies = free.grips.iter().map(|grip| &self.motions[grip.slot]);
            let (old, (hub, shares)) =
                (self.motions[free.slot], hubs::gather(&self.motions[free.slot], copies));
            (self.motions[free.slot], free.shares) = (hub.record(), shares.get());
            free.gain = std::array::from_fn(|at| (hub.fields()[at] - old.0[at]).get());
        }
        self.hold_joints(Some(since));
        for free in &self.bodies {
            let hub = Motion::from_fields(self.motions[free.slot].0);
            for grip in &free.grips {
                hubs::renew(&hub, R::of(free.shares), &mut self.motions[grip.slot]);
            }
        }
    }
}
