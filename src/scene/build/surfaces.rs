//! Turns walls and bodies into the surfaces that grains touch.

use std::path::Path;

use glam::DVec3;

use super::bodies::GivenBody;
use super::materials::{Materials, place_of};
use super::placing::{TOO_FAR, too_far};
use crate::Result;
use crate::model::{BodyProperties, Bvh, FACETS, Mesh, Surface, SurfaceShape, Units};
use crate::scene::description::{Description, WallShape};
use crate::scene::geometry::catalogue::plain;
use crate::scene::geometry::meshes::{MOST_TRIANGLES, MeshGeometry};
use crate::scene::geometry::walls::Placed;
use crate::scene::parse::document::Document;

/// A feature that stands out from a mesh's plane by less than this share of the tolerance is flat.
const FLAT: f64 = 0.5;

#[derive(Default)]
pub struct Surfaces {
    pub all: Vec<Surface>,
    pub names: Vec<String>,
    /// The index of each wall's first surface. A press has none there.
    pub firsts: Vec<usize>,
    /// The surface of each press, after the index of its table. These are to follow all the others.
    pub pressing: Vec<(usize, Surface)>,
    pub bvh: Bvh<f64>,
    pub meshes: Vec<Mesh>,
}

/// The context in which surfaces are built.
pub struct Setting<'a> {
    pub document: &'a Document<'a>,
    pub keys: &'a Description,
    pub units: Units,
    /// A point amid the grains.
    pub middle: DVec3,
    /// The largest radius of a grain.
    pub largest: f64,
    pub has_shapes: bool,
    pub overlap: f64,
}

impl Surfaces {
    pub fn new(
        setting: &Setting,
        walls: &[Placed],
        builds: &[GivenBody],
        rigids: &[BodyProperties],
        materials: &mut Materials,
    ) -> Result<Self> {
        let Setting { document, keys, units, largest, .. } = setting;
        let mut it = Self::default();
        let mut carried_meshes = Vec::new();
        for (index, (wall, given)) in keys.walls.iter().zip(walls).enumerate() {
            let path = format!("walls.{index}.shape");
            let placed = given.clone().anchored_near(setting.middle);
            let pivot = keys
                .walls
                .iter()
                .filter(|other| other.name == wall.name)
                .find_map(|other| other.pivot());
            let pivot = pivot.map_or(DVec3::ZERO, |pivot| pivot.0.into());
            document.require(
                !too_far(placed.anchor, *largest) && !too_far(pivot, *largest),
                &path,
                TOO_FAR,
            )?;
            let surface = Surface {
                anchor: units.point(placed.anchor.to_array()),
                shape: placed.shape_in(units.metres),
                material: materials.number(&wall.material, None),
                wall: Some(place_of(&mut it.names, wall.name.clone())),
                until: wall.until.unwrap_or(f64::INFINITY),
                drives: wall
                    .motions
                    .iter()
                    .filter_map(|motion| motion.drive(placed.anchor, *units))
                    .collect(),
                pivot: units.point(pivot.to_array()),
                ignored: given.ignored,
                temperature: wall.temperature.unwrap_or(0.0),
            };
            it.firsts.push(it.all.len());
            let shapes: Vec<_> =
                if let (Some(sheet), WallShape::Mesh { file, .. }) = (&placed.sheet, &wall.shape) {
                    let facets = if setting.has_shapes { 1 } else { FACETS as u32 };
                    let root =
                        it.add_mesh(setting, &path, file, sheet, placed.anchor - given.anchor)?;
                    (0..facets).map(|facet| setting.mesh(root, facet)).collect()
                } else {
                    [surface.shape]
                        .into_iter()
                        .chain(placed.far_side(*largest).map(|it| it.shape_in(units.metres)))
                        .collect()
                };
            if wall.press_direction().is_some() {
                carried_meshes.extend(
                    placed.sheet.as_ref().map(|_| [it.meshes.len() - 1, it.pressing.len()]),
                );
                it.pressing.push((index, Surface { shape: shapes[0], ..surface }));
            } else {
                it.all.extend(shapes.into_iter().map(|shape| Surface { shape, ..surface.clone() }));
            }
        }
        for (index, (body, build)) in keys.bodies.iter().zip(builds).enumerate() {
            let path = format!("bodies.{index}");
            let mut shape = rigids[index].shape;
            document.require(
                !too_far(build.seed.centre, *largest),
                &format!("{path}.position"),
                TOO_FAR,
            )?;
            if let (Some(Placed { sheet: Some(sheet), anchor, turn, .. }), Some((_, file))) =
                (&build.mesh, body.mesh_file())
            {
                shape = setting
                    .mesh(it.add_mesh(setting, &path, &file, sheet, turn.inverse() * -*anchor)?, 0);
            }
            it.all.push(Surface {
                anchor: [0; 3],
                shape,
                material: materials.number(&body.material, None),
                wall: None,
                until: f64::INFINITY,
                drives: Vec::new(),
                pivot: [0; 3],
                ignored: 0,
                temperature: 0.0,
            });
        }
        for [mesh, press] in carried_meshes {
            it.meshes[mesh].surface = it.all.len() + press;
        }
        Ok(it)
    }

    /// Adds the mesh of the next surface to the BVH, measured from `origin`. Returns its root node.
    fn add_mesh(
        &mut self,
        setting: &Setting,
        path: &str,
        file: &Path,
        sheet: &MeshGeometry,
        origin: DVec3,
    ) -> Result<u32> {
        let first = self.bvh.triangles.len();
        let metres = setting.units.metres;
        let triangles = first..first + sheet.tree.triangles.len();
        let problem =
            format!("brings the scene to over {MOST_TRIANGLES} triangles; export coarser meshes");
        setting.document.require(triangles.end <= MOST_TRIANGLES, path, problem)?;
        let file = file.display().to_string();
        let size = plain(sheet.size / metres);
        self.meshes.push(Mesh { file, surface: self.all.len(), triangles, size });
        Ok(self.bvh.add_mesh(&sheet.tree, origin / sheet.metres, sheet.metres / metres))
    }
}

impl Setting<'_> {
    fn mesh(&self, root: u32, facet: u32) -> SurfaceShape<f64> {
        SurfaceShape::Mesh { root, facet, flat: 2.0 * FLAT * self.overlap }
    }
}
