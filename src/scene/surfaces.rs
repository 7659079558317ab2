//! Turns walls and bodies into the surfaces that grains touch.

use glam::DVec3;

use super::document::Document;
use super::grains::{TOO_FAR, too_far};
use super::keys::{Keys, WallShape};
use super::materials::{Materials, place_of};
use super::meshes::MOST_TRIANGLES;
use super::shapes::plain;
use super::walls::Placed;
use crate::Result;
use crate::model::{FACETS, Forest, Mesh, Rigid, Surface, SurfaceShape, Units};

/// What stands out from a mesh's plane by less than this much of the tolerance is part of it.
const FLAT: f64 = 0.5;

#[derive(Default)]
pub struct Surfaces {
    pub all: Vec<Surface>,
    pub names: Vec<String>,
    /// The first surface of each wall.
    pub firsts: Vec<usize>,
    pub forest: Forest<f64>,
    pub meshes: Vec<Mesh>,
}

/// What the surfaces must suit.
pub struct Setting<'a> {
    pub document: &'a Document<'a>,
    pub keys: &'a Keys,
    pub units: Units,
    /// A point amid the grains, and their largest radius.
    pub middle: DVec3,
    pub largest: f64,
    pub has_shapes: bool,
    pub overlap: f64,
}

impl Surfaces {
    pub fn new(
        setting: &Setting,
        walls: &[Placed],
        rigids: &[Rigid],
        materials: &mut Materials,
    ) -> Result<Self> {
        let (Setting { document, keys, units, largest, .. }, mut it) = (setting, Self::default());
        for (index, (wall, given)) in keys.walls.iter().zip(walls).enumerate() {
            let (path, placed) =
                (format!("walls.{index}.shape"), given.clone().anchored_near(setting.middle));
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
                    .map(|motion| motion.drive(placed.anchor, *units))
                    .collect(),
                pivot: units.point(pivot.to_array()),
            };
            it.firsts.push(it.all.len());
            let shapes: Vec<_> = if let (Some(sheet), WallShape::Mesh { file, .. }) =
                (&placed.sheet, &wall.shape)
            {
                let first = it.forest.triangles.len();
                let triangles = first..first + sheet.tree.triangles.len();
                let problem = format!(
                    "brings the scene to over {MOST_TRIANGLES} triangles; export coarser meshes"
                );
                document.require(triangles.end <= MOST_TRIANGLES, &path, problem)?;
                let root = it.forest.plant(
                    &sheet.tree,
                    (placed.anchor - given.anchor) / sheet.metres,
                    sheet.metres / units.metres,
                );
                let (file, size) = (file.display().to_string(), plain(sheet.size / units.metres));
                it.meshes.push(Mesh { file, surface: it.all.len(), triangles, size });
                let facets = if setting.has_shapes { 1 } else { FACETS as u32 };
                (0..facets)
                    .map(|facet| SurfaceShape::Mesh {
                        root,
                        facet,
                        flat: 2.0 * FLAT * setting.overlap,
                    })
                    .collect()
            } else {
                [surface.shape]
                    .into_iter()
                    .chain(placed.far_side(*largest).map(|it| it.shape_in(units.metres)))
                    .collect()
            };
            it.all.extend(shapes.into_iter().map(|shape| Surface { shape, ..surface.clone() }));
        }
        for (index, (body, rigid)) in keys.bodies.iter().zip(rigids).enumerate() {
            document.require(
                !too_far(body.position.0.into(), *largest),
                &format!("bodies.{index}.position"),
                TOO_FAR,
            )?;
            it.all.push(Surface {
                anchor: [0; 3],
                shape: rigid.shape,
                material: materials.number(&body.material, None),
                wall: None,
                until: f64::INFINITY,
                drives: Vec::new(),
                pivot: [0; 3],
            });
        }
        Ok(it)
    }
}
