//! Turns `[[bodies]]` tables into bodies and their parts.

use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec3;

use crate::Result;
use crate::insertion::seed::{Seed, parts};
use crate::insertion::template::FormAssigner;
use crate::model::{BodyProperties, Kind, Part, SurfaceShape, Units};
use crate::physics::dynamics::rotation::quaternion;
use crate::scene::description::numbers::{UPRIGHT, normalised};
use crate::scene::description::{self, Description, Shape, Vector};
use crate::scene::geometry::catalogue::{Catalogue, Traits};
use crate::scene::geometry::compound::{Moments, inertia_of};
use crate::scene::geometry::meshes::MeshGeometry;
use crate::scene::geometry::walls::Placed;
use crate::scene::parse::document::Document;

pub const MOST_BODIES: usize = 256;
/// Each epoch tests every pair of parts, so their number is limited.
pub const MOST_PARTS: usize = 1024;
/// A body that is only a mesh counts as at least this thick, relative to its size.
const THINNEST_MESH: f64 = 0.05;

/// A body as the scene gives it, in SI units.
#[derive(Clone)]
pub struct GivenBody {
    pub seed: Seed,
    pub mass: f64,
    /// The parts other than a mesh, in the body's principal axes.
    pub solids: Vec<Seed>,
    pub mesh: Option<Placed>,
}

pub fn vector(given: Option<Vector>) -> DVec3 {
    given.map_or(DVec3::ZERO, |it| it.0.into())
}

impl description::Body {
    pub fn traits(&self) -> Traits {
        Traits { beads: self.beads, force: self.force, growth: None }
    }

    /// Each part, with its key path within the body's table.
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

    /// The key path and the file of the body's mesh, if it has one.
    pub fn mesh_file(&self) -> Option<(String, PathBuf)> {
        self.all_parts().find_map(|(within, part)| match part.shape {
            Shape::Mesh { file, .. } => Some((within, file)),
            _ => None,
        })
    }

    /// The body's single shape, if that shape also gives its centre of mass and inertia.
    pub fn plain_shape(&self) -> Option<&Shape> {
        let is_plain = self.center_of_mass.is_none() && self.inertia.is_none();
        self.shape.as_ref().filter(|shape| is_plain && !matches!(shape, Shape::Mesh { .. }))
    }
}

impl GivenBody {
    pub fn new(
        document: &Document,
        keys: &Description,
        index: usize,
        catalogue: &mut Catalogue,
    ) -> Result<Self> {
        let body = &keys.bodies[index];
        let orientation = normalised(keys.bodies[index].orientation);
        let mut build = match body.plain_shape() {
            Some(shape) => {
                let seed = FormAssigner { catalogue, traits: body.traits(), last: None }
                    .seed(shape, UPRIGHT);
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

    /// Builds a body from its parts. Its seed lies at the centre of mass of the parts as given.
    fn of_parts(
        document: &Document,
        index: usize,
        body: &description::Body,
        catalogue: &mut Catalogue,
    ) -> Result<Self> {
        let mut solids = Vec::new();
        let mut triangles = Vec::new();
        let mut sheet = None;
        let mut assigner = FormAssigner { catalogue, traits: Traits::default(), last: None };
        for (within, description::Part { shape, position, orientation }) in body.all_parts() {
            if let Shape::Mesh { file, scale } = &shape {
                let path = format!("bodies.{index}{within}.shape");
                triangles =
                    MeshGeometry::corners(document, &path, file, *scale, position, orientation)?;
                sheet = Some(MeshGeometry::new(document, &path, triangles.clone())?);
            } else {
                solids.push(Seed {
                    centre: vector(position),
                    ..assigner.seed(&shape, normalised(orientation))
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
        let placed = |(corner, sheet): (DVec3, Arc<MeshGeometry>)| Placed {
            anchor: back * (corner - mass.centre),
            turn: back,
            shape: SurfaceShape::Mesh { root: 0, facet: 0, flat: 0.0 },
            is_exact: true,
            sheet: Some(sheet),
            ignored: 0,
        };
        let seed = Seed { centre: mass.centre, radius: outer, form, ..Seed::default() };
        Ok(Self { seed, mass: 0.0, solids, mesh: sheet.map(placed) })
    }

    /// The body's solid parts in world axes, with the body posed as `seed`.
    pub fn solids_at(&self, seed: &Seed) -> impl Iterator<Item = Seed> {
        let centre = seed.centre;
        let turn = quaternion(seed.orientation);
        self.solids.iter().map(move |solid| Seed {
            centre: centre + turn * solid.centre,
            orientation: parts(turn * quaternion(solid.orientation)),
            ..*solid
        })
    }

    /// The body's solid parts and mesh as obstacles, with the body posed as `seed`.
    pub fn placed_at(&self, catalogue: &Catalogue, seed: &Seed) -> Vec<Placed> {
        let turn = quaternion(seed.orientation);
        let mesh = self.mesh.clone().map(|it| Placed {
            anchor: seed.centre + turn * it.anchor,
            turn: turn * it.turn,
            ..it
        });
        self.solids_at(seed).map(|solid| catalogue.placed(&solid)).chain(mesh).collect()
    }

    pub fn rigid(
        &self,
        body: &description::Body,
        catalogue: &Catalogue,
        units: Units,
    ) -> BodyProperties {
        let seed = &self.seed;
        let metres = units.metres;
        let form = catalogue.forms[seed.form as usize].in_lengths_of(metres);
        let radius = seed.radius / metres;
        let inverse_mass = units.kilograms / self.mass;
        let scale = form.scale(radius);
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
        BodyProperties {
            name: body.name.clone(),
            kind: form.kind,
            shape: catalogue.placed(seed).shape_in(metres),
            form: seed.form,
            inverse_mass,
            inverse_mechanism_mass: inverse_mass,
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
    /// The half-extents of the seed's bounding box, in its principal axes.
    pub fn half_size(&self, seed: &Seed) -> DVec3 {
        let form = &self.forms[seed.form as usize];
        let skin = if form.kind >= Kind::Sphere { form.inner } else { 0.0 };
        (DVec3::from(form.size) + skin) * form.scale(seed.radius)
    }

    /// The seed as an obstacle: a sphere or box exactly, and any other solid as its bounding box.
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
            ignored: 0,
        }
    }
}
