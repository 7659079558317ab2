//! One instant of a scene as simple shapes in SI units, which frames store and pictures show.

use std::fmt::Debug;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::model::{
    self, BodyProperties, Column, Columns, Kind, Model, Shape, Slice, SurfaceShape,
};
use crate::physics::dynamics::rotation::quaternion;
use crate::simulation::Grain;

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub time: f64,
    /// A clump is replaced by its spheres, which keep its id.
    pub grains: Vec<Solid>,
    /// The optional per-grain quantities, with a row for each of `grains`.
    pub columns: Columns<f64>,
    /// The parts of the bodies. Each has its body's number as its id.
    pub parts: Vec<Solid>,
    /// The walls, and the meshes that bodies carry.
    pub facets: Vec<Facet>,
}

/// The shape of a solid. Frames store the variant's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub enum Figure {
    #[default]
    Sphere,
    Ellipsoid,
    Capsule,
    Torus,
    Box,
}

impl Figure {
    pub const ALL: [Self; 5] =
        [Self::Sphere, Self::Ellipsoid, Self::Capsule, Self::Torus, Self::Box];
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Solid {
    pub id: u32,
    pub figure: Figure,
    pub position: DVec3,
    /// The quaternion from the solid's own axes to the world's, as w, x, y, z.
    pub orientation: [f32; 4],
    /// Half of the solid's extent along each of its own axes.
    pub semi_axes: [f32; 3],
    pub velocity: [f32; 3],
    pub angular_velocity: [f32; 3],
    /// The index of the grain's group in the scene.
    pub group: Option<u16>,
    /// The sum of the normal forces on the whole grain.
    pub contact_force: f32,
    /// The mean pressure that those normal forces cause within the grain.
    pub pressure: f32,
    /// In kelvin, or zero in a scene without heat.
    pub temperature: f32,
}

impl Solid {
    /// The distance from the centre to the solid's furthest point.
    pub fn radius(&self) -> f32 {
        let half = glam::Vec3::from(self.semi_axes);
        if self.figure == Figure::Box { half.length() } else { half.max_element() }
    }

    /// Its diameter if it is a sphere, or else the geometric mean of its extents.
    pub fn size(&self) -> f64 {
        2.0 * self.semi_axes.map(f64::from).iter().product::<f64>().cbrt()
    }

    pub fn turn(&self) -> DQuat {
        quaternion(self.orientation.map(f64::from))
    }

    /// Makes another solid that is rigidly attached to this one, at the offset `arm`.
    fn at(&self, arm: DVec3, figure: Figure, semi_axes: DVec3) -> Self {
        let sweep = glam::Vec3::from(self.angular_velocity).cross(arm.as_vec3());
        Self {
            position: self.position + arm,
            velocity: (glam::Vec3::from(self.velocity) + sweep).into(),
            figure,
            semi_axes: semi_axes.as_vec3().into(),
            ..*self
        }
    }
}

fn singles<const N: usize>(values: [f64; N]) -> [f32; N] {
    values.map(|value| value as f32)
}

impl Snapshot {
    /// `grains` must be the grains of `slice`. The facets, which seldom change, are left to the
    /// caller.
    pub fn of_solids(time: f64, grains: &[Grain], slice: &Slice, model: &Model) -> Self {
        let state = &slice.state;
        let mut snapshot = Self { time, ..Self::default() };
        for ((grain, inner), load) in grains.iter().zip(&state.grains).zip(loads(slice)) {
            add_grain(&mut snapshot.grains, grain, inner, load, model);
        }
        let place = |solid: &Solid| state.grains.partition_point(|grain| grain.id < solid.id);
        snapshot.columns = state.columns.picked(snapshot.grains.iter().map(place));
        for (grain, kelvin) in
            snapshot.grains.iter_mut().zip(snapshot.columns.of(Column::Temperature))
        {
            grain.temperature = kelvin as f32;
        }
        for (number, (rigid, body)) in (0..).zip(model.bodies.iter().zip(&state.bodies)) {
            add_body(&mut snapshot.parts, number, rigid, body, model);
        }
        snapshot
    }

    pub fn solids(&self) -> impl Iterator<Item = &Solid> + Clone {
        self.grains.iter().chain(&self.parts)
    }
}

/// The sum of the normal forces on each grain.
fn loads(Slice { state, borne, .. }: &Slice) -> Vec<f64> {
    let mut sums = vec![0.0; state.grains.len()];
    let first = state.grains.first().map_or(0, |grain| grain.id);
    let mut places = vec![u32::MAX; state.grains.last().map_or(0, |it| it.id + 1 - first) as usize];
    (0..).zip(&state.grains).for_each(|(place, it)| places[(it.id - first) as usize] = place);
    let ends = state
        .contacts
        .iter()
        .flat_map(|it| [it.grain, it.partner.0].map(|end| (end, it.history.load)));
    for (id, load) in ends.chain(borne.iter().copied()) {
        let place = places.get(id.wrapping_sub(first) as usize);
        if let Some(sum) = place.and_then(|&place| sums.get_mut(place as usize)) {
            *sum += load;
        }
    }
    sums
}

fn add_grain(
    solids: &mut Vec<Solid>,
    grain: &Grain,
    inner: &model::Grain<f64>,
    load: f64,
    model: &Model,
) {
    let units = model.units;
    let material = &model.materials[usize::from(inner.material)];
    let force = load * units.kilograms * units.metres;
    // The pressure is the Love-Weber stress, with the lever arms of a sphere of equal volume.
    let volume = material.bulk * model.mass_of(inner.inverse_mass) * units.metres.powi(3);
    let arm = (0.75 * volume / std::f64::consts::PI).cbrt();
    let (figure, semi_axes) = match grain.shape {
        Shape::Sphere { .. } | Shape::Clump { .. } => (Figure::Sphere, [grain.radius; 3]),
        Shape::Ellipsoid { radii } => (Figure::Ellipsoid, radii),
        Shape::Capsule { radius, .. } => (Figure::Capsule, [radius, radius, grain.radius]),
        Shape::Torus { minor_radius, .. } => {
            (Figure::Torus, [grain.radius, grain.radius, minor_radius])
        }
    };
    let whole = Solid {
        id: inner.id,
        figure,
        position: grain.position.into(),
        orientation: singles(grain.orientation),
        semi_axes: singles(semi_axes),
        velocity: singles(grain.velocity),
        angular_velocity: singles(grain.angular_velocity),
        group: material.group.map(|group| group as u16),
        contact_force: force as f32,
        pressure: (force * arm / (3.0 * volume)) as f32,
        temperature: 0.0,
    };
    match &model.shapes {
        Some(shapes) if shapes.form_of(inner).kind == Kind::Clump => {
            add_form(solids, &whole, inner, model);
        }
        _ => solids.push(whole),
    }
}

fn add_body(
    solids: &mut Vec<Solid>,
    id: u32,
    rigid: &BodyProperties,
    body: &model::Body,
    model: &Model,
) {
    let metres = model.units.metres;
    let turn = quaternion(body.orientation);
    let whole = Solid {
        id,
        position: model.units.point_in_metres(body.position).into(),
        orientation: singles(body.orientation),
        velocity: singles((body.velocity * metres).to_array()),
        angular_velocity: singles(body.angular_velocity.to_array()),
        ..Solid::default()
    };
    if !model.has_shapes() {
        let (figure, half) = match rigid.shape {
            SurfaceShape::Block { max, .. } => (Figure::Box, max.into()),
            _ => (Figure::Sphere, DVec3::splat(rigid.outer_radius)),
        };
        return solids.push(whole.at(DVec3::ZERO, figure, half * metres));
    }
    for part in rigid.parts.iter().filter(|part| !part.is_mesh()) {
        let [x, y, z, w] = (turn * quaternion(part.turn)).to_array();
        let orientation = [w, x, y, z];
        let arm = turn * DVec3::from(part.offset) * metres;
        let centre = whole.at(arm, Figure::Sphere, DVec3::ZERO);
        let like = model::Grain {
            orientation,
            radius: part.radius,
            form: part.form,
            ..Default::default()
        };
        add_form(solids, &Solid { orientation: singles(orientation), ..centre }, &like, model);
    }
}

/// Adds the solids that make up the form of `like`, placed about the centre of `whole`.
fn add_form(solids: &mut Vec<Solid>, whole: &Solid, like: &model::Grain<f64>, model: &Model) {
    let Some(shapes) = &model.shapes else { return };
    let solid = shapes.solid(like);
    let metres = model.units.metres;
    let size = DVec3::from(solid.size) * metres;
    let skin = solid.inner * metres;
    let (figure, half) = match solid.kind {
        Kind::Box => (Figure::Box, size),
        Kind::Ellipsoid => (Figure::Ellipsoid, size),
        Kind::Sphere => (Figure::Sphere, DVec3::splat(skin)),
        Kind::Capsule => (Figure::Capsule, DVec3::new(skin, skin, size.z + skin)),
        Kind::Torus => (Figure::Torus, DVec3::new(size.x + skin, size.x + skin, skin)),
        Kind::Clump => {
            return solids.extend((0..solid.members[1]).map(|index| {
                let ball = solid.member(&shapes.members, index);
                let arm = DVec3::from(solid.arm_to(ball.at)) * metres;
                whole.at(arm, Figure::Sphere, DVec3::splat(ball.radius * metres))
            }));
        }
    };
    solids.push(whole.at(DVec3::ZERO, figure, half));
}

/// A triangle of a wall, or of a mesh that a body carries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facet {
    pub corners: [DVec3; 3],
    /// The index of the wall's name, or `None` if a body carries the facet.
    pub wall: Option<u32>,
    /// Whether the facet is a piece of an infinite plane. If so, it faces the grains.
    pub is_plane: bool,
}

impl Facet {
    /// The unit normal, or zero if the facet has no area.
    pub fn normal(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalize_or_zero()
    }
}
