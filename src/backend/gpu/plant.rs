//! What walls, zones, laws and gauges need on the device, and what comes back of them.

use std::collections::HashMap;

use glam::{DMat3, DQuat};

use super::Gpu;
use super::layout::launch::{EACH_FOUND, EACH_PAIR};
use super::layout::{Call, Gauge, Point, Surface, Zone, kind};
use super::recorder::Threads::{Count, Scheduled};
use super::transfer::{narrow, widen};
use crate::Result;
use crate::backend::Plan;
use crate::model::{self, Grain, Hold, Law, State, SurfaceShape, V3};
use crate::physics::dynamics::motion::offset;

fn word(vector: V3<f64>, last: f64) -> [f32; 4] {
    [vector.x, vector.y, vector.z, last].map(|x| x as f32)
}

impl From<model::Point> for Point {
    fn from(point: model::Point) -> Self {
        Self {
            low: point.map(|it| it as u32).into(),
            high: point.map(|it| (it >> 32) as i32).into(),
        }
    }
}

impl Gpu {
    pub(super) fn upload_model(&self) {
        let model = &self.model;
        let friction = |(pairing, &mu): (usize, &f64)| {
            let law = model.laws.get(pairing).copied().unwrap_or_default();
            [mu, law.modulus, law.damping, 0.0].map(|x| x as f32)
        };
        self.upload("frictions", model.friction.iter().enumerate().map(friction));
        let law =
            |it: &Law| [it.restitution, it.rolling, it.spinning, it.cohesion].map(|x| x as f32);
        self.upload("laws", model.laws.iter().map(law));
        self.upload("sinks", model.sinks_in_order().iter().map(|(it, number)| zone(it, *number)));
        self.upload("gauges", model.gauges.iter().map(gauge));
        let stuff =
            |it: &model::Material| [it.bulk as f32, it.group.map_or(-1.0, |group| group as f32)];
        self.upload("stuffs", model.materials.iter().map(stuff));
        let nodes = model.forest.nodes.iter().flat_map(|node| {
            let back = DQuat::from_mat3(&DMat3::from_cols_array_2d(&node.frame.map(V3::to_array)));
            let frame = [back.w, -back.x, -back.y, -back.z].map(|part| part as f32);
            [word(node.centre, node.first.into()), word(node.half, node.count.into()), frame]
        });
        let triangles = model.forest.triangles.iter().flat_map(|triangle| {
            let [a, b, c] = triangle.corners.map(|corner| word(corner, 0.0));
            [word(triangle.normal, triangle.level), a, b, c]
        });
        self.upload("forest", nodes.chain(triangles));
    }

    pub(super) fn upload_surfaces(&self, plan: &Plan) {
        let all = &self.model.surfaces;
        let roams: Vec<_> = all.iter().map(|surface| plan.roam(surface)).collect();
        let posed = |steps: u32| {
            all.iter().zip(&roams).map(move |(it, &roam)| surface(it, plan, steps, roam))
        };
        self.upload("surfaces", posed(0));
        if self.variant.has_moving_walls {
            let walls = |steps| posed(steps).take(self.model.surface_of(0));
            self.upload("wall_poses", (0..=plan.steps.max(1)).flat_map(walls));
        }
    }

    /// As they stand after so many steps.
    pub(super) fn pose_walls(&mut self, steps: u32) -> Result<()> {
        if !self.variant.has_moving_walls {
            return Ok(());
        }
        let walls = Count(self.model.surface_of(0) as u32);
        self.dispatch_with("pose_walls", walls, Call::index(steps), &[("new_surfaces", "surfaces")])
    }

    pub(super) fn meet_walls(&mut self) -> Result<()> {
        if !self.variant.has_wall_slots() {
            return Ok(());
        }
        let launch = if self.model.shapes.is_some() { EACH_PAIR } else { EACH_FOUND };
        self.dispatch("meet_walls", Scheduled(launch))
    }

    pub(super) fn upload_holds(&self, state: &State) {
        let known: HashMap<_, _> =
            state.holds.iter().map(|it| ((it.grain, it.partner), it.history)).collect();
        let holds = state.contacts.iter().take_while(|_| self.variant.has_laws);
        let holds = holds.map(|it| known.get(&(it.grain, it.partner)).copied().unwrap_or_default());
        self.upload("known_holds", holds.map(|hold| word(hold.torque, hold.approach)));
    }

    /// None, if the scene has no laws.
    pub(super) fn download_holds(&self, name: &str, count: u32) -> Result<Vec<Hold<f64>>> {
        let count = if self.variant.has_laws { count } else { 0 };
        let words: Vec<[f32; 4]> = self.download(name, count)?;
        Ok(words
            .iter()
            .map(|word| Hold { torque: widen(word), approach: word[3].into() })
            .collect())
    }

    pub(super) fn download_catch(&self, count: u32) -> Result<Vec<Grain<f64>>> {
        let grain = |[id, tag, form, radius, inverse_mass]: [u32; 5]| Grain {
            id,
            form,
            material: tag as u16,
            sink: Some(((tag >> 16) - 1) as u8),
            radius: f32::from_bits(radius).into(),
            inverse_mass: f32::from_bits(inverse_mass).into(),
            ..Grain::default()
        };
        let words = if count > 0 { self.download("caught", count)? } else { Vec::new() };
        Ok(words.into_iter().map(grain).collect())
    }
}

fn surface(surface: &model::Surface, plan: &Plan, steps: u32, roam: model::Roam) -> Surface {
    let (wall, none) = (plan.wall(surface, steps), V3::default());
    let (kind, vector, segment) = match wall.shape {
        SurfaceShape::Plane { normal } => (kind::PLANE, normal, [0.0; 4]),
        SurfaceShape::Block { min, max } => (kind::BLOCK, min, [max.x, max.y, max.z, 0.0]),
        SurfaceShape::Ball { radius } => (kind::BALL, none, [radius, 0.0, 0.0, 0.0]),
        SurfaceShape::Revolved { axis, from, to } => {
            (kind::REVOLVED, axis, [from[0], from[1], to[0], to[1]])
        }
        SurfaceShape::Mesh { root, facet, flat } => {
            (kind::MESH, none, [root.into(), facet.into(), flat, 0.0])
        }
    };
    let anchor = Point::from(wall.anchor);
    Surface {
        anchor_low: anchor.low.into(),
        kind: if plan.time < surface.until { kind } else { kind::GONE } as u32,
        anchor_high: anchor.high.into(),
        material: surface.material.into(),
        vector: narrow(vector),
        wall: surface.wall.unwrap_or_default() as u32,
        segment: segment.map(|x| x as f32),
        turn: if wall.moves { wall.turn.map(|part| part as f32) } else { [1.0, 0.0, 0.0, 0.0] },
        velocity: narrow(wall.velocity),
        path: roam.path as f32,
        spin: narrow(wall.spin),
        angle: roam.angle as f32,
        belt: word(wall.belt, 0.0),
        from_pivot: word(offset(wall.anchor, surface.pivot), 0.0),
    }
}

fn zone(zone: &model::Zone, number: u8) -> Zone {
    let (none, anchor) = (V3::default(), Point::from(zone.anchor));
    let (kind, near, far) = match zone.extent {
        model::Extent::Everywhere => (kind::GONE, none, none),
        model::Extent::Below => (kind::PLANE, none, none),
        model::Extent::Block(size) => (kind::BLOCK, none, size),
        model::Extent::Outside { min, max } => (kind::OUTSIDE, min, max),
        model::Extent::Cone { axis, radii, length } => {
            (kind::REVOLVED, axis, V3::new(radii[0], radii[1], length))
        }
    };
    Zone {
        anchor_low: anchor.low.into(),
        kind: kind as u32,
        anchor_high: anchor.high.into(),
        number: number.into(),
        near: word(near, 0.0),
        far: word(far, 0.0),
    }
}

fn gauge(gauge: &model::Gauge) -> Gauge {
    Gauge {
        zone: zone(&gauge.zone, 0),
        direction: narrow(gauge.direction),
        level: gauge.level as f32,
        counts: gauge.counts,
        kind: gauge.kind as u32,
        wall: gauge.wall as u32,
        first_triangle: gauge.first_triangle,
        first: gauge.first as u32,
        stride: gauge.kind.stride() as u32,
    }
}
