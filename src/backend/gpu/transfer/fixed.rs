//! Uploads what no epoch changes: materials, meshes, shapes, zones and mechanisms.

use glam::{DMat3, DQuat};

use super::convert::{narrow, word};
use crate::backend::gpu::device::buffers::{Need, Role};
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::shaders::buffer::Buffer;
use crate::backend::gpu::shaders::layout::{
    Form, Gauge, Material, NO_ROW, Part, Point, Zone, kind,
};
use crate::model::{self, Law, Model, V3};

pub fn buffers(model: &Model) -> Vec<Need> {
    let Model { bvh, islands, .. } = model;
    let shapes = model.shapes.as_ref();
    let sizes = [
        (Buffer::Frictions, 16 * model.friction.len()),
        (Buffer::Laws, 16 * model.laws.len()),
        (Buffer::MaterialProperties, size_of::<Material>() * model.materials.len()),
        (
            Buffer::FluidGrid,
            model.fluid.as_ref().map_or(0, |it| 16 * it.grid.velocities.len().max(1)),
        ),
        (Buffer::Sinks, size_of::<Zone>() * model.sinks.len().max(1)),
        (Buffer::Gauges, size_of::<Gauge>() * model.gauges.len().max(1)),
        (Buffer::Bvh, 16 * (3 * bvh.nodes.len() + 4 * bvh.triangles.len())),
        (Buffer::Forms, size_of::<Form>() * shapes.map_or(0, |it| it.forms.len())),
        (Buffer::Members, 16 * shapes.map_or(0, |it| it.members.len())),
        (Buffer::BodyPairs, 8 * model.body_pairs.len()),
        (Buffer::Parts, size_of::<Part>() * (model.bodies.len() * model.most_parts()).max(1)),
        (Buffer::Islands, 16 * islands.all.len()),
        (Buffer::Entries, 16 * islands.blocks.len()),
        (Buffer::Products, 8 * islands.terms.len()),
    ];
    sizes.map(|(buffer, size)| (buffer, Role::Input, size as u64)).into()
}

/// Whether two models agree in all that [`upload_tables`] uploads.
pub fn have_same_tables(a: &Model, b: &Model) -> bool {
    let forms = |model: &Model| model.shapes.as_ref().map(|shapes| shapes.forms.len());
    a.friction == b.friction
        && a.laws == b.laws
        && a.materials == b.materials
        && forms(a) == forms(b)
}

/// Uploads the materials and the forms, which steering may change.
pub fn upload_tables(gpu: &Recorder, model: &Model) {
    let friction = |(pairing, &mu): (usize, &f64)| {
        let law = model.laws.get(pairing).copied().unwrap_or_default();
        [mu, law.modulus, law.damping, law.conduction].map(|x| x as f32)
    };
    gpu.upload(Buffer::Frictions, model.friction.iter().enumerate().map(friction));
    let law = |it: &Law| [it.restitution, it.rolling, it.spinning, it.cohesion].map(|x| x as f32);
    gpu.upload(Buffer::Laws, model.laws.iter().map(law));
    let properties = |it: &model::Material| Material {
        bulk: it.bulk as f32,
        group: it.group.map_or(NO_ROW, |group| group as u32),
        passes: it.passes,
        heat_capacity: it.heat_capacity as f32,
        heating: it.heating as f32,
    };
    gpu.upload(Buffer::MaterialProperties, model.materials.iter().map(properties));
    if let Some(shapes) = &model.shapes {
        let shapes = shapes.map(|x| x as f32);
        gpu.upload(Buffer::Forms, shapes.forms.iter().map(form));
        gpu.write(Buffer::Members, &shapes.members);
    }
}

pub fn upload(gpu: &Recorder, model: &Model) {
    upload_tables(gpu, model);
    gpu.upload(Buffer::Sinks, model.sinks_in_order().iter().map(|(it, number)| zone(it, *number)));
    gpu.upload(Buffer::Gauges, model.gauges.iter().map(gauge));
    let flows = model.fluid.iter().flat_map(|fluid| &fluid.grid.velocities);
    gpu.upload(Buffer::FluidGrid, flows.map(|&velocity| word(velocity, 0.0)));
    let nodes = model.bvh.nodes.iter().flat_map(|node| {
        let back = DQuat::from_mat3(&DMat3::from_cols_array_2d(&node.frame.map(V3::to_array)));
        let frame = [back.w, -back.x, -back.y, -back.z].map(|part| part as f32);
        [word(node.centre, node.first.into()), word(node.half, node.count.into()), frame]
    });
    let triangles = model.bvh.triangles.iter().flat_map(|triangle| {
        let [a, b, c] = triangle.corners.map(|corner| word(corner, 0.0));
        [word(triangle.normal, triangle.level), a, b, c]
    });
    gpu.upload(Buffer::Bvh, nodes.chain(triangles));
    upload_mechanisms(gpu, model);
}

fn upload_mechanisms(gpu: &Recorder, model: &Model) {
    let most = model.most_parts();
    gpu.upload(
        Buffer::BodyPairs,
        model.body_pairs.iter().map(|(body_collider, other)| [body_collider.id().0, other.0]),
    );
    let padded = |rigid: &model::BodyProperties| {
        (0..most).map(|at| rigid.parts.get(at).map(part).unwrap_or_default()).collect::<Vec<_>>()
    };
    gpu.upload(Buffer::Parts, model.bodies.iter().flat_map(padded));
    let islands = &model.islands;
    let words = |numbers: [usize; 4]| numbers.map(|it| it as u32);
    gpu.upload(
        Buffer::Islands,
        islands
            .all
            .iter()
            .map(|it| words([it.columns.start, it.columns.end, it.is_redundant.into(), 0])),
    );
    gpu.upload(
        Buffer::Entries,
        islands.blocks.iter().map(|it| words([it.row, it.terms.start, it.terms.end, 0])),
    );
    gpu.upload(Buffer::Products, islands.terms.iter().map(|blocks| blocks.map(|it| it as u32)));
}

fn part(part: &model::Part) -> Part {
    Part {
        offset: narrow(part.offset),
        form: part.form,
        turn: part.turn.map(|it| it as f32),
        radius: part.radius as f32,
        inner: part.inner as f32,
        padding: [0; 2],
    }
}

fn form(form: &model::Form<f32>) -> Form {
    Form {
        size: form.size.to_array(),
        kind: form.kind as u32,
        gyration: form.gyration.to_array(),
        inner: form.inner,
        force: form.force.to_array(),
        outer: form.outer,
        growth: [form.growth.rate, form.growth.ripe, form.growth.turn],
        core: form.core,
        members: [form.members[0], form.members[1], 0, 0],
    }
}

fn zone(zone: &model::Zone, number: u8) -> Zone {
    let none = V3::default();
    let anchor = Point::from(zone.anchor);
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
        stride: gauge.stride() as u32,
    }
}
