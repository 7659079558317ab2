//! Turns `[[bodies]]` tables into bodies and their parts.

use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;

use super::compound::{Moments, inertia_of};
use super::description::{self, Keys, Shape, Vector};
use super::document::Document;
use super::grains::Former;
use super::meshes::Sheet;
use super::seed::{Seed, UPRIGHT, normalised, parts};
use super::shapes::{Catalogue, Traits};
use super::walls::Placed;
use crate::Result;
use crate::model::{Kind, Marker, Part, Rigid, SurfaceShape, Units};
use crate::physics::dynamics::rotation::quaternion;

const MOST_BODIES: usize = 256;
/// Each epoch asks of every two parts whether they could meet.
const MOST_PARTS: usize = 1024;
/// A body that is only a mesh counts as at least this thick, for its size.
const THINNEST_MESH: f64 = 0.05;

/// A body as the scene gives it, in SI units.
#[derive(Clone)]
pub struct Build {
    pub seed: Seed,
    pub mass: f64,
    /// In its principal axes.
    pub solids: Vec<Seed>,
    pub mesh: Option<Placed>,
}

fn vector(given: Option<Vector>) -> DVec3 {
    given.map_or(DVec3::ZERO, |it| it.0.into())
}

impl description::Body {
    pub fn traits(&self) -> Traits {
        Traits { beads: self.beads, force: self.force, growth: None }
    }

    /// Each with its path within the body's table.
    pub fn all_parts(&self) -> impl Iterator<Item = (String, description::Part)> {
        let whole = self.shape.clone().map(|shape| description::Part {
            shape,
            position: None,
            orientation: None,
        });
        let listed =
            self.parts.iter().enumerate().map(|(at, part)| (format!(".parts.{at}"), part.clone()));
        whole.map(|part| (String::new(), part)).into_iter().chain(listed)
    }

    /// With the path of its part.
    pub fn mesh_file(&self) -> Option<(String, PathBuf)> {
        self.all_parts().find_map(|(within, part)| match part.shape {
            Shape::Mesh { file, .. } => Some((within, file)),
            _ => None,
        })
    }

    /// Its one solid, if that also tells how its mass lies.
    pub fn plain_shape(&self) -> Option<&Shape> {
        let is_plain = self.center_of_mass.is_none() && self.inertia.is_none();
        self.shape.as_ref().filter(|shape| is_plain && !matches!(shape, Shape::Mesh { .. }))
    }
}

impl Document<'_> {
    pub fn check_bodies(&self, keys: &Keys) -> Result<()> {
        self.at_most("bodies", keys.bodies.len(), MOST_BODIES)?;
        let parts: usize = keys.bodies.iter().map(|body| body.parts.len().max(1)).sum();
        self.require(
            parts <= MOST_PARTS,
            "bodies",
            format!("has {parts} parts in all; keep to {MOST_PARTS}"),
        )?;
        for (index, body) in keys.bodies.iter().enumerate() {
            let at = |key: &str| format!("bodies.{index}.{key}");
            self.name(&at("name"), &body.name)?;
            let fresh = keys.bodies[..index].iter().all(|other| other.name != body.name);
            self.require(fresh, &at("name"), "is taken by an earlier body; choose another")?;
            self.material(keys, &at("material"), &body.material)?;
            self.check_parts(keys, &format!("bodies.{index}"), body)?;
            let weighable = body.mass.is_some() || keys.materials[&body.material].density.is_some();
            self.require(
                weighable,
                &at("mass"),
                "is missing; give one, or give the material a density",
            )?;
            body.mass.map_or(Ok(()), |mass| self.positive(&at("mass"), mass))?;
            let vectors = [
                ("position", body.position),
                ("center_of_mass", body.center_of_mass),
                ("velocity", body.velocity),
                ("angular_velocity", body.angular_velocity),
            ];
            for (key, vector) in vectors {
                vector.map_or(Ok(()), |vector| self.finite(&at(key), &vector.0))?;
            }
            self.quaternion(&at("orientation"), body.orientation)?;
            if let Some(entries) = &body.inertia {
                self.finite(&at("inertia"), entries)?;
                self.require(
                    body.mass.is_some(),
                    &at("inertia"),
                    "needs the `mass` that goes with it; add that",
                )?;
                let problem = "must be [xx, yy, zz] or [xx, yy, zz, xy, xz, yz], in kg·m², with each principal \
                    moment above zero and at most the sum of the other two";
                self.require(inertia_of(entries).is_some(), &at("inertia"), problem)?;
            }
            self.check_ignores(keys, &at("ignores"), body)?;
        }
        Ok(())
    }

    fn check_parts(&self, keys: &Keys, path: &str, body: &description::Body) -> Result<()> {
        let at = |key: &str| format!("{path}.{key}");
        let problem = if body.shape.is_some() {
            "does not go with `parts`; make it one of them"
        } else {
            "is missing; give one, or a list of `parts`"
        };
        self.require(body.shape.is_some() == body.parts.is_empty(), &at("shape"), problem)?;
        self.at_most(&at("parts"), body.parts.len(), Marker::PER_BODY)?;
        let is_plain = body.plain_shape().is_some();
        self.require(body.position.is_some() || !is_plain, &at("position"), "is missing; add it")?;
        self.require(
            body.beads.is_none() || is_plain,
            &at("beads"),
            "needs a body of one `shape` alone; remove it",
        )?;
        let mut meshes = 0;
        for (within, part) in body.all_parts() {
            let path = format!("{path}{within}");
            self.check_solid(keys, &path, Some(&part.shape), &body.traits())?;
            self.finite(&format!("{path}.position"), &vector(part.position).to_array())?;
            self.quaternion(&format!("{path}.orientation"), part.orientation)?;
            meshes += usize::from(matches!(part.shape, Shape::Mesh { .. }));
            self.require(
                meshes <= 1,
                &format!("{path}.shape"),
                "is the body's second mesh; export the two as one file",
            )?;
        }
        Ok(())
    }
}

impl Build {
    pub fn new(
        document: &Document,
        keys: &Keys,
        index: usize,
        catalogue: &mut Catalogue,
    ) -> Result<Self> {
        let (body, orientation) = (&keys.bodies[index], normalised(keys.bodies[index].orientation));
        let mut build = match body.plain_shape() {
            Some(shape) => {
                let seed =
                    Former { catalogue, traits: body.traits(), last: None }.seed(shape, UPRIGHT);
                Self {
                    seed,
                    mass: 0.0,
                    solids: vec![Seed { orientation: UPRIGHT, ..seed }],
                    mesh: None,
                }
            }
            None => Self::of_parts(document, index, body, catalogue)?,
        };
        let Seed { form, radius, centre, .. } = build.seed;
        build.seed = Seed {
            centre: body.position.map_or(centre, |it| it.0.into()),
            orientation: catalogue.looks[form as usize].principal(orientation),
            velocity: vector(body.velocity),
            angular_velocity: vector(body.angular_velocity),
            ..build.seed
        };
        let density = keys.materials[&body.material].density.unwrap_or_default();
        Ok(Self {
            mass: body.mass.unwrap_or_else(|| density * catalogue.volume(form, radius)),
            ..build
        })
    }

    /// Its seed lies where its parts were given.
    fn of_parts(
        document: &Document,
        index: usize,
        body: &description::Body,
        catalogue: &mut Catalogue,
    ) -> Result<Self> {
        let (mut solids, mut triangles, mut sheet) = (Vec::new(), Vec::new(), None);
        let mut former = Former { catalogue, traits: Traits::default(), last: None };
        for (within, description::Part { shape, position, orientation }) in body.all_parts() {
            if let Shape::Mesh { file, scale } = &shape {
                let path = format!("bodies.{index}{within}.shape");
                triangles =
                    Sheet::corners(document, &path, (file, *scale), (position, orientation))?;
                sheet = Some(Sheet::new(document, &path, triangles.clone())?);
            } else {
                solids.push(Seed {
                    centre: vector(position),
                    ..former.seed(&shape, normalised(orientation))
                });
            }
        }
        let origin = sheet.as_ref().map(|it| it.0).or(solids.first().map(|it| it.centre));
        let mut moments = Moments::about(origin.unwrap_or_default());
        moments.add_enclosed(&triangles);
        moments.add_solids(catalogue, &solids);
        if sheet.as_ref().is_some_and(|it| moments.volume <= (0.01 * it.1.metres).powi(3)) {
            let problem = "is missing, and the body's mesh encloses no volume; give one";
            document.require(body.mass.is_some(), &format!("bodies.{index}.mass"), problem)?;
            moments = Moments::about(origin.unwrap_or_default());
            moments.add_shell(&triangles);
        }
        let inertia =
            body.inertia.as_deref().and_then(inertia_of).zip(body.mass).map(|(it, mass)| it / mass);
        let mass = moments.mass(body.center_of_mass.map(|it| it.0.into()), inertia);

        let back = mass.frame.inverse();
        for solid in &mut solids {
            solid.centre = back * (solid.centre - mass.centre);
            solid.orientation = parts(back * quaternion(solid.orientation));
        }
        let corners =
            triangles.as_flattened().iter().map(|&corner| (back * (corner - mass.centre), 0.0));
        let balls = corners.chain(solids.iter().map(|solid| (solid.centre, solid.radius)));
        let (half, outer) =
            balls.fold((DVec3::ZERO, 0.0_f64), |(half, outer), (centre, radius)| {
                (half.max(centre.abs() + radius), outer.max(centre.length() + radius))
            });
        let half = half.max(DVec3::splat(THINNEST_MESH * outer));
        let inner = solids
            .iter()
            .map(|solid| catalogue.inner(solid))
            .reduce(f64::min)
            .unwrap_or(half.min_element());
        let form = catalogue.add_whole(half, [inner, outer], &mass, &body.traits());
        let placed = |(corner, sheet): (DVec3, Arc<Sheet>)| Placed {
            anchor: back * (corner - mass.centre),
            turn: back,
            shape: SurfaceShape::Mesh { root: 0, facet: 0, flat: 0.0 },
            is_exact: true,
            sheet: Some(sheet),
        };
        let seed = Seed { centre: mass.centre, radius: outer, form, ..Seed::default() };
        Ok(Self { seed, mass: 0.0, solids, mesh: sheet.map(placed) })
    }

    /// Its solids, where it stands as `seed` does.
    pub fn solids_at(&self, seed: &Seed) -> impl Iterator<Item = Seed> {
        let (centre, turn) = (seed.centre, quaternion(seed.orientation));
        self.solids.iter().map(move |solid| Seed {
            centre: centre + turn * solid.centre,
            orientation: parts(turn * quaternion(solid.orientation)),
            ..*solid
        })
    }

    /// The same with its mesh, as things that are in the way.
    pub fn placed_at(&self, catalogue: &Catalogue, seed: &Seed) -> Vec<Placed> {
        let turn = quaternion(seed.orientation);
        let mesh = self.mesh.clone().map(|it| Placed {
            anchor: seed.centre + turn * it.anchor,
            turn: turn * it.turn,
            ..it
        });
        self.solids_at(seed).map(|solid| catalogue.placed(&solid)).chain(mesh).collect()
    }

    pub fn rigid(&self, body: &description::Body, catalogue: &Catalogue, units: Units) -> Rigid {
        let (seed, metres) = (&self.seed, units.metres);
        let (form, radius) =
            (catalogue.forms[seed.form as usize].in_lengths_of(metres), seed.radius / metres);
        let (inverse_mass, scale) = (units.kilograms / self.mass, form.scale(radius));
        let mesh = self.mesh.iter().map(|mesh| Part {
            offset: Default::default(),
            turn: parts(mesh.turn),
            form: seed.form,
            radius: 0.0,
            inner: Part::BOUNDLESS,
        });
        let solids = self.solids.iter().map(|solid| Part {
            offset: (solid.centre / metres).into(),
            turn: solid.orientation,
            form: solid.form,
            radius: solid.radius / metres,
            inner: catalogue.inner(solid) / metres,
        });
        Rigid {
            name: body.name.clone(),
            kind: form.kind,
            shape: catalogue.placed(seed).shape_in(metres),
            form: seed.form,
            inverse_mass,
            inverse_backing: inverse_mass,
            inverse_inertia: form
                .gyration
                .map(|gyration| inverse_mass / (scale * gyration).powi(2)),
            inner_radius: catalogue.inner(seed) / metres,
            outer_radius: radius,
            swing: if form.kind == Kind::Sphere { 0.0 } else { form.swing(radius) },
            parts: mesh.chain(solids).collect(),
            ignores_grains: body.ignores_grains(),
        }
    }
}

impl Catalogue {
    /// Of the block round it.
    pub fn half_size(&self, seed: &Seed) -> DVec3 {
        let form = &self.forms[seed.form as usize];
        let skin = if form.kind >= Kind::Sphere { form.inner } else { 0.0 };
        (DVec3::from(form.size) + skin) * form.scale(seed.radius)
    }

    /// A sphere or a box as it is, and any other solid as the block round it.
    pub fn placed(&self, seed: &Seed) -> Placed {
        let (kind, corner) = (self.kind(seed), self.half_size(seed));
        let shape = match kind {
            Kind::Sphere => SurfaceShape::Ball { radius: seed.radius },
            _ => SurfaceShape::Block { min: (-corner).into(), max: corner.into() },
        };
        let is_exact = matches!(kind, Kind::Sphere | Kind::Box);
        Placed {
            anchor: seed.centre,
            turn: quaternion(seed.orientation),
            shape,
            is_exact,
            sheet: None,
        }
    }
}
