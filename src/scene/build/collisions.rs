//! Collision filtering: what bodies and walls may touch.

use std::collections::BTreeSet;

use crate::model::{BodyCollider, ColliderId, Kind, Model};
use crate::scene::description::{self, Description, Shape, WallShape};

pub const GRAINS: &str = "grains";

impl description::Body {
    pub fn ignores(&self, name: &str) -> bool {
        self.ignores.iter().any(|it| it == name)
    }

    pub fn ignores_grains(&self) -> bool {
        self.ignores(GRAINS)
    }

    fn has(&self, is_it: fn(&Shape) -> bool) -> bool {
        self.shape.iter().chain(self.parts.iter().map(|part| &part.shape)).any(is_it)
    }

    fn has_box(&self) -> bool {
        self.has(|shape| matches!(shape, Shape::Box { .. }))
    }

    fn has_mesh(&self) -> bool {
        self.has(|shape| matches!(shape, Shape::Mesh { .. }))
    }
}

impl Description {
    /// The groups that some wall ignores. Each has the bit of its place in this list.
    pub fn ignored_groups(&self) -> BTreeSet<&str> {
        self.walls.iter().flat_map(|wall| &wall.ignores).map(String::as_str).collect()
    }

    /// The bits of those of these groups that some wall ignores.
    pub fn bits_of(&self, groups: &[String]) -> u32 {
        let bits = self.ignored_groups().into_iter().zip(0..);
        bits.filter(|(name, _)| groups.iter().any(|it| it == name)).map(|(_, bit)| 1 << bit).sum()
    }

    pub fn collide(&self, a: &description::Body, b: &description::Body) -> bool {
        let shuns = |a: &description::Body, b: &description::Body| {
            a.ignores(&b.name) || b.collision_group.as_ref().is_some_and(|group| a.ignores(group))
        };
        let parts = |joint: &description::Joint| {
            !joint.collide && joint.bodies.contains(&a.name) && joint.bodies.contains(&b.name)
        };
        let are_grouped = a.collision_group.is_some() && a.collision_group == b.collision_group;
        !(a.name == b.name
            || are_grouped
            || shuns(a, b)
            || shuns(b, a)
            || self.joints.iter().any(parts))
    }

    fn walls_of(&self, body: &description::Body) -> impl Iterator<Item = &description::Wall> {
        self.walls.iter().filter(|wall| !body.ignores(&wall.name))
    }

    /// Whether a box could touch another box, or a wall that is not a plane.
    pub fn has_patches(&self) -> bool {
        let boxes = || self.bodies.iter().filter(|body| body.has_box());
        boxes().any(|body| {
            self.walls_of(body).any(|wall| !matches!(wall.shape, WallShape::Plane { .. }))
                || boxes().any(|other| self.collide(body, other))
        })
    }

    /// Whether any box has restitution. An impact on a box is off-centre, and only a row with a
    /// Jacobian can bounce it without adding energy.
    pub fn has_bouncing_boxes(&self) -> bool {
        let bounces = |body: &description::Body| {
            self.materials.keys().any(|other| self.restitution(&body.material, other) > 0.0)
        };
        self.bodies.iter().any(|body| body.has_box() && bounces(body))
    }

    pub fn body_pairs(&self, model: &Model) -> Vec<(BodyCollider, ColliderId)> {
        let mut pairs = Vec::new();
        for (body, (own, rigid)) in self.bodies.iter().zip(&model.bodies).enumerate() {
            let by_corner = !model.has_shapes() && rigid.kind == Kind::Box;
            let solids = (0..rigid.parts.len()).filter(|&part| !rigid.parts[part].is_mesh());
            let body_colliders: Vec<_> =
                if by_corner { (0..8).collect() } else { solids.collect() };
            let mut meet = |other: ColliderId| {
                pairs
                    .extend(body_colliders.iter().map(|&part| (BodyCollider { body, part }, other)))
            };
            for (index, surface) in model.surfaces.iter().enumerate() {
                let partner = ColliderId::from_surface(index);
                let Some(other) = model.body_of(index).filter(|_| surface.wall.is_none()) else {
                    if surface.wall.is_some_and(|wall| !own.ignores(&model.wall_names[wall])) {
                        meet(partner);
                    }
                    continue;
                };
                // Of two parts in contact, a mesh, or failing that a box, acts as the surface.
                let theirs = &model.bodies[other];
                let rank = |at: usize| (model.bodies[at].kind == Kind::Box, at);
                if self.collide(own, &self.bodies[other]) {
                    let met = (0..theirs.parts.len())
                        .filter(|&part| theirs.parts[part].is_mesh() || rank(body) < rank(other));
                    met.for_each(|part| meet(partner.with_part(part)));
                }
            }
        }
        pairs
    }

    /// Warns of a body's mesh that would pass through something the scene does not say it ignores.
    pub fn warnings_about_contact(&self) -> Vec<String> {
        let meshes = self.bodies.iter().filter(|body| body.has_mesh() && body.parts.len() < 2).find_map(|body| {
            let carrier = self.bodies.iter().find(|other| other.has_mesh() && self.collide(body, other));
            let other = self.walls_of(body).next().map(|wall| &wall.name).or(carrier.map(|it| &it.name))?;
            Some(format!(
                "the mesh of `{}` passes through `{other}`, as it touches only grains and solid parts; give the \
                body such `parts` too, or list `{other}` under its `ignores`",
                body.name
            ))
        });
        meshes.into_iter().collect()
    }
}
