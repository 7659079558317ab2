//! The catalogue of a scene's shapes: turns each shape's keys into a form, in metres.

use std::f64::consts::{FRAC_PI_3, LN_2, PI, TAU};
use std::mem::discriminant;

use glam::{DQuat, DVec3, DVec4, Vec4Swizzles};
use serde::{Deserialize, Serialize};

use super::clump;
use crate::model::{Appearance, Form, Growth, Kind, Medium, Shape, Shapes, Units, V3};
use crate::scene::description::numbers::HUGE;
use crate::scene::description::{self, Numbers, Vector};

/// The form of every sphere, which its radius scales.
pub const UNIT_SPHERE: description::Shape = description::Shape::Sphere { radius: 1.0 };
const DEFAULT_TURN: f64 = 0.01;

/// Every form of a scene. The first is a plain sphere.
#[derive(Clone)]
pub struct Catalogue {
    pub forms: Vec<Form<f64>>,
    pub members: Vec<[f64; 4]>,
    pub looks: Vec<Appearance>,
    /// What each form was made from.
    pub recipes: Vec<(description::Shape, Traits)>,
    volumes: Vec<f64>,
}

/// The keys besides `shape` that become part of a form.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Traits {
    pub beads: Option<u32>,
    pub force: Option<Vector>,
    pub growth: Option<description::Growth>,
}

pub fn sphere_volume(radius: f64) -> f64 {
    4.0 * FRAC_PI_3 * radius.powi(3)
}

pub fn plain(vector: DVec3) -> V3<f64> {
    vector.to_array().into()
}

impl description::Shape {
    fn lengths(&self) -> Vec<(&'static str, f64)> {
        match *self {
            Self::Sphere { radius } => vec![("radius", radius)],
            Self::Box { size } => size.0.map(|side| ("size", side)).into(),
            Self::Ellipsoid { radii } => radii.0.map(|radius| ("radii", radius)).into(),
            Self::Capsule { radius, length } => vec![("radius", radius), ("length", length)],
            Self::Torus { major_radius, minor_radius } => {
                vec![("major_radius", major_radius), ("minor_radius", minor_radius)]
            }
            Self::Clump { ref spheres } => spheres.iter().map(|it| ("spheres", it.0[3])).collect(),
            Self::Mesh { scale, .. } => vec![("scale", scale.unwrap_or(1.0))],
        }
    }

    /// The scale of this shape relative to `other`, if the two are similar to within rounding.
    pub fn scale_from(&self, other: &Self) -> Option<f64> {
        if discriminant(self) != discriminant(other) || matches!(self, Self::Clump { .. }) {
            return (self == other).then_some(1.0);
        }
        let mut ratios = self.lengths().into_iter().zip(other.lengths()).map(|(a, b)| a.1 / b.1);
        ratios.next().filter(|first| ratios.all(|ratio| (ratio / first - 1.0).abs() < 1e-13))
    }

    /// The key that is at fault, if any, and what is wrong with it.
    pub fn fault(&self) -> Option<(&'static str, String)> {
        let sound = |length: f64| 1.0 / HUGE < length && length < HUGE;
        if let Some((key, length)) = self.lengths().into_iter().find(|&(_, length)| !sound(length))
        {
            let each = if key == "spheres" { "have radii" } else { "be" };
            let problem = if length <= 0.0 {
                format!("must {each} above zero, not {length}")
            } else {
                format!("must {each} from 1e-15 to 1e15, not {length:e}; check its units")
            };
            return Some((key, problem));
        }
        let most = Shapes::MOST_MEMBERS as usize;
        match self {
            Self::Torus { major_radius, minor_radius } if major_radius <= minor_radius => Some((
                "major_radius",
                "leaves the torus no hole; make it larger than `minor_radius`".into(),
            )),
            Self::Clump { spheres } if !(1..=most).contains(&spheres.len()) => Some((
                "spheres",
                format!("must list 1 to {most} spheres, each as [x, y, z, radius]"),
            )),
            Self::Clump { spheres }
                if !spheres.iter().flat_map(|it| it.0).all(|x| x.abs() < HUGE) =>
            {
                Some(("spheres", "must be finite, and below 1e15".into()))
            }
            _ => None,
        }
    }

    /// The key of `traits` that does not suit this shape, if any, and what is wrong with it.
    pub fn misfit(&self, traits: &Traits) -> Option<(&'static str, &'static str)> {
        let takes_beads = match self {
            Self::Ellipsoid { radii } => {
                let radii = DVec3::from(radii.0);
                radii.cmpeq(DVec3::splat(radii.min_element())).bitmask().count_ones() == 2
            }
            other => matches!(other, Self::Capsule { .. } | Self::Torus { .. }),
        };
        if traits.beads.is_some() && !takes_beads {
            return Some((
                "beads",
                "needs a capsule, a torus, or an ellipsoid with two equal short axes",
            ));
        }
        match (self, traits.growth?) {
            (Self::Capsule { radius, .. }, growth) => (growth.divide_at <= 4.0 * radius).then_some(
                ("growth.divide_at", "must be over four radii, so that each half is a capsule"),
            ),
            _ => Some(("growth", "needs capsules, since only they grow")),
        }
    }

    /// Approximates the shape by `count` evenly spaced inscribed spheres, each as x, y, z and
    /// radius.
    fn beads(&self, count: u32) -> Vec<DVec4> {
        let bead = |index: u32| {
            let along = 2.0 * f64::from(index) / f64::from(count - 1) - 1.0;
            match *self {
                Self::Capsule { radius, length } => {
                    DVec4::new(0.0, 0.0, 0.5 * length * along, radius)
                }
                Self::Torus { major_radius, minor_radius } => {
                    let (sine, cosine) = (TAU * f64::from(index) / f64::from(count)).sin_cos();
                    DVec4::new(major_radius * cosine, major_radius * sine, 0.0, minor_radius)
                }
                Self::Ellipsoid { radii } => {
                    let radii = DVec3::from(radii.0);
                    let (long, short) = (radii.max_element(), radii.min_element());
                    let eccentricity = 1.0 - (short / long).powi(2);
                    let centre = DVec3::AXES[radii.max_position()] * long * eccentricity * along;
                    centre.extend(short * (1.0 - eccentricity * along * along).sqrt())
                }
                _ => DVec4::ZERO,
            }
        };
        (0..count).map(bead).collect()
    }
}

impl Catalogue {
    pub fn new() -> Self {
        let mut it = Self {
            forms: Vec::new(),
            members: Vec::new(),
            looks: Vec::new(),
            recipes: Vec::new(),
            volumes: Vec::new(),
        };
        it.add(&UNIT_SPHERE, &Traits::default());
        it
    }

    /// Returns the number of the new form. The shape must have no fault.
    pub fn add(&mut self, shape: &description::Shape, traits: &Traits) -> u32 {
        let rounded = |kind, size: DVec3, inner: f64| {
            let outer = size.max_element() + inner;
            Form { kind, size: plain(size), inner, outer, core: inner, ..Form::default() }
        };
        let mut frame = DQuat::IDENTITY;
        // `spread` is the mean square of each coordinate.
        let (mut form, volume, spread, shape_seen) = match *shape {
            description::Shape::Sphere { radius } => {
                let form = rounded(Kind::Sphere, DVec3::ZERO, radius);
                let spread = radius * radius / 5.0;
                (form, sphere_volume(radius), DVec3::splat(spread), Some(Shape::Sphere { radius }))
            }
            description::Shape::Box { size } => {
                let half = DVec3::from(size.0) / 2.0;
                let form = Form {
                    outer: half.length(),
                    core: 0.0,
                    ..rounded(Kind::Box, half, half.min_element())
                };
                (form, 8.0 * half.element_product(), half * half / 3.0, None)
            }
            description::Shape::Ellipsoid { radii: Numbers(radii) } => {
                let size = DVec3::from(radii);
                let form = Form {
                    outer: size.max_element(),
                    ..rounded(Kind::Ellipsoid, size, size.min_element())
                };
                let volume = sphere_volume(1.0) * size.element_product();
                (form, volume, size * size / 5.0, Some(Shape::Ellipsoid { radii }))
            }
            description::Shape::Capsule { radius, length } => {
                let tube = PI * radius * radius * length;
                let caps = sphere_volume(radius);
                let square = radius * radius;
                let across = tube * square / 4.0 + caps * square / 5.0;
                let along = tube * length * length / 12.0
                    + caps * (square / 5.0 + length * (length / 4.0 + 3.0 * radius / 8.0));
                let form = rounded(Kind::Capsule, DVec3::Z * length / 2.0, radius);
                let spread = DVec3::new(across, across, along) / (tube + caps);
                (form, tube + caps, spread, Some(Shape::Capsule { radius, length }))
            }
            description::Shape::Torus { major_radius: major, minor_radius: minor } => {
                let flat = major * major / 2.0 + 3.0 * minor * minor / 8.0;
                let form = rounded(Kind::Torus, DVec3::new(major, major, 0.0), minor);
                let seen = Shape::Torus { major_radius: major, minor_radius: minor };
                (
                    form,
                    TAU * major * PI * minor * minor,
                    DVec3::new(flat, flat, minor * minor / 4.0),
                    Some(seen),
                )
            }
            // Only a body may be a mesh, and it collides by its triangles, so it needs no form.
            description::Shape::Mesh { .. } => return 0,
            description::Shape::Clump { ref spheres } => {
                let spheres: Vec<_> = spheres.iter().map(|sphere| DVec4::from(sphere.0)).collect();
                let mass = clump::weigh(&spheres);
                frame = mass.frame;
                let centred =
                    |it: &DVec4| (frame.inverse() * (it.xyz() - mass.centre)).extend(it.w);
                let form = self.clump(&spheres.iter().map(centred).collect::<Vec<_>>());
                (form, mass.volume, mass.spread, Some(Shape::Clump { scale: 1.0 }))
            }
        };
        if let Some(count) = traits.beads {
            form = Form { outer: form.outer, ..self.clump(&shape.beads(count)) };
        }
        form.gyration = plain((spread.element_sum() - spread).map(f64::sqrt));
        form.force = traits.force.map_or([0.0; 3], |force| force.0).into();
        form.growth = traits.growth.map_or(Growth::default(), |growth| Growth {
            rate: LN_2 / growth.doubling_time,
            ripe: growth.divide_at / 2.0,
            turn: growth.turn.unwrap_or(DEFAULT_TURN),
        });
        self.forms.push(form);
        self.volumes.push(volume);
        self.recipes.push((shape.clone(), *traits));
        self.looks.push(Appearance { shape: shape_seen, frame });
        self.forms.len() as u32 - 1
    }

    /// Adds the form of a compound body: the parts' bounding box, with their true radii and
    /// inertia.
    pub fn add_whole(
        &mut self,
        half: DVec3,
        [inner, outer]: [f64; 2],
        mass: &clump::Mass,
        traits: &Traits,
    ) -> u32 {
        let number =
            self.add(&description::Shape::Box { size: Numbers((2.0 * half).to_array()) }, traits);
        let at = number as usize;
        let gyration = (mass.spread.element_sum() - mass.spread).map(f64::sqrt);
        self.forms[at] = Form { inner, outer, gyration: gyration.into(), ..self.forms[at] };
        self.volumes[at] = mass.volume;
        self.looks[at].frame = mass.frame;
        number
    }

    fn clump(&mut self, spheres: &[DVec4]) -> Form<f64> {
        let most = |measure: fn(&DVec4) -> f64| spheres.iter().map(measure).fold(0.0, f64::max);
        let inner = most(|it| it.w);
        let outer = most(|it| it.xyz().length() + it.w);
        let size = spheres.iter().fold(DVec3::ZERO, |size, it| size.max(it.xyz().abs()));
        let unit = size.max(DVec3::splat(f64::MIN_POSITIVE)).extend(inner);
        let members = [self.members.len() as u32, spheres.len() as u32];
        self.members.extend(spheres.iter().map(|&sphere| (sphere / unit).to_array()));
        let core = outer - most(|it| it.xyz().length());
        Form {
            kind: Kind::Clump,
            size: plain(size),
            inner,
            outer,
            core,
            members,
            ..Form::default()
        }
    }

    /// The volume of a grain with this form and outer radius.
    pub fn volume(&self, number: u32, radius: f64) -> f64 {
        let form = &self.forms[number as usize];
        let volume = self.volumes[number as usize];
        match form.kind {
            Kind::Sphere => sphere_volume(radius),
            _ if form.grows() => volume + 2.0 * (radius - form.outer) * PI * form.inner.powi(2),
            _ => volume * form.scale(radius).powi(3),
        }
    }

    pub fn in_units(&self, units: Units, medium: Medium<f64>) -> Shapes<f64> {
        let form = |form: &Form<f64>| Form {
            force: form.force * (units.kilograms * units.metres).recip(),
            ..form.in_lengths_of(units.metres)
        };
        Shapes {
            forms: self.forms.iter().map(form).collect(),
            members: self.members.clone(),
            medium,
        }
    }
}

impl Form<f64> {
    pub fn in_lengths_of(&self, metres: f64) -> Self {
        let length = |x: f64| x / metres;
        Self {
            size: self.size.map(length),
            inner: length(self.inner),
            outer: length(self.outer),
            core: length(self.core),
            gyration: self.gyration.map(length),
            growth: Growth { ripe: length(self.growth.ripe), ..self.growth },
            ..*self
        }
    }
}
