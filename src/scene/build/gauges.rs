//! Turns the `[[gauges]]` tables into gauges.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::insertion::space::volume_of;
use crate::model::{Extent, Gauge, GaugeKind, Model, SurfaceShape, V3, Zone};
use crate::scene::description::{self, Description, Region};
use crate::scene::geometry::catalogue::plain;
use crate::scene::geometry::walls::Placed;

pub const MOST_GAUGES: usize = 256;
pub const MOST_BANDS: u32 = 1000;
pub const MOST_CELLS: f64 = 1e6;
/// The least width of a heap's rings, in largest radii.
const RING: f64 = 2.0;
/// The area of a round wall is measured with this many flat segments.
const SEGMENTS: u32 = 1440;

impl description::Gauge {
    pub fn name(&self) -> &str {
        let (Self::Region { name, .. }
        | Self::Grid { name, .. }
        | Self::Flow { name, .. }
        | Self::Bands { name, .. }
        | Self::Triangles { name, .. }
        | Self::Wear { name, .. }
        | Self::Mixing { name, .. }
        | Self::Heap { name, .. }) = self;
        name
    }
}

/// The scene's gauges, and then one for the groups. `walls` are in the order of the scene's walls.
pub fn gauges(keys: &Description, model: &Model, walls: &[Placed], middle: DVec3) -> Vec<Gauge> {
    let units = model.units;
    let open = |anchor: [f64; 3]| Zone { anchor: units.point(anchor), extent: Extent::Everywhere };
    let blank = |name: &str, kind, zone| Gauge {
        name: name.to_owned(),
        kind,
        zone,
        direction: V3::default(),
        level: 0.0,
        counts: [1; 3],
        groups: 1,
        wall: u32::MAX as usize,
        first_triangle: 0,
        first: 0,
        sizes: Vec::new(),
    };
    let number =
        |wall: &str| model.wall_names.iter().position(|name| name == wall).unwrap_or_default();
    let gauge = |gauge: &description::Gauge| match *gauge {
        description::Gauge::Region { ref name, region } => Gauge {
            sizes: vec![volume_of(region)],
            ..blank(name, GaugeKind::Cells, region.zone(units))
        },
        description::Gauge::Heap { ref name, base, radius, across, length } => {
            let count = (radius / units.metres / (RING * model.largest_radius))
                .clamp(1.0, MOST_BANDS.into()) as u32;
            let width = radius / f64::from(count);
            let area =
                |ring| length.map_or(TAU * (f64::from(ring) + 0.5) * width, |it| 2.0 * it) * width;
            Gauge {
                direction: plain(across.map_or(DVec3::ZERO, |it| DVec3::from(it.0).normalize())),
                level: units.metres / width,
                counts: [count, 1, 1],
                sizes: (0..count).map(area).collect(),
                ..blank(name, GaugeKind::Heap, open(base.0))
            }
        }
        description::Gauge::Grid { ref name, min, max, cells }
        | description::Gauge::Mixing { ref name, min, max, cells } => {
            let (kind, groups) = match gauge {
                description::Gauge::Mixing { .. } => (GaugeKind::Mixing, model.groups.len() as u32),
                _ => (GaugeKind::Cells, 1),
            };
            let cell = (DVec3::from(max.0) - DVec3::from(min.0)) / DVec3::from(cells.0);
            Gauge {
                direction: plain(units.metres / cell),
                counts: cells.0.map(|count| count as u32),
                sizes: vec![cell.element_product()],
                groups,
                ..blank(name, kind, Region::Box { min, max }.zone(units))
            }
        }
        description::Gauge::Flow { ref name, point, normal, region } => {
            let zone = region.map_or(open(point.0), |it| it.zone(units));
            let normal = DVec3::from(normal.0).normalize();
            let level = (DVec3::from(point.0) - DVec3::from(units.point_in_metres(zone.anchor)))
                .dot(normal)
                / units.metres;
            Gauge { direction: plain(normal), level, ..blank(name, GaugeKind::Flow, zone) }
        }
        description::Gauge::Bands { ref name, ref wall, from, to, count, width } => {
            let band = (DVec3::from(to.0) - DVec3::from(from.0)) / f64::from(count);
            let per_metre = band / band.length_squared();
            let mut sizes = vec![width.unwrap_or(0.0) * band.length(); count as usize];
            for (_, placed) in
                keys.walls.iter().zip(walls).filter(|it| it.0.name == *wall && width.is_none())
            {
                for corners in surface_of(placed) {
                    share_out(
                        corners,
                        corners.map(|it| (it - DVec3::from(from.0)).dot(per_metre)),
                        &mut sizes,
                    );
                }
            }
            let direction = plain(per_metre * units.metres);
            Gauge {
                direction,
                counts: [count, 1, 1],
                wall: number(wall),
                sizes,
                ..blank(name, GaugeKind::Bands, open(from.0))
            }
        }
        description::Gauge::Triangles { ref name, ref wall }
        | description::Gauge::Wear { ref name, ref wall, .. } => {
            let (kind, sizes) = match *gauge {
                description::Gauge::Wear { wear_constant, .. } => {
                    (GaugeKind::Wear, vec![wear_constant])
                }
                _ => (GaugeKind::Triangles, Vec::new()),
            };
            let mesh = model
                .meshes
                .iter()
                .find(|mesh| model.surfaces[mesh.surface].wall == Some(number(wall)));
            let triangles = mesh.map(|mesh| mesh.triangles.clone()).unwrap_or_default();
            Gauge {
                counts: [triangles.len() as u32, 1, 1],
                wall: number(wall),
                first_triangle: triangles.start as u32,
                sizes,
                ..blank(name, kind, open([0.0; 3]))
            }
        }
    };
    let groups = Gauge {
        counts: [model.groups.len() as u32, 1, 1],
        ..blank("", GaugeKind::Groups, open(middle.to_array()))
    };
    let mut gauges: Vec<_> =
        keys.gauges.iter().map(gauge).chain((!model.groups.is_empty()).then_some(groups)).collect();
    for index in 1..gauges.len() {
        gauges[index].first = gauges[index - 1].readings().end;
    }
    gauges
}

/// The triangles of a mesh, or a triangulation of a round wall.
fn surface_of(wall: &Placed) -> Vec<[DVec3; 3]> {
    if let Some(sheet) = &wall.sheet {
        let place = |corner: V3<f64>| wall.anchor + DVec3::from(corner.to_array()) * sheet.metres;
        return sheet.tree.triangles.iter().map(|it| it.corners.map(place)).collect();
    }
    let SurfaceShape::Revolved { axis, from, to } = wall.shape else { return Vec::new() };
    let axis = DVec3::from(axis.to_array());
    let (u, v) = axis.any_orthonormal_pair();
    let point = |[radius, height]: [f64; 2], segment: u32| {
        let (sine, cosine) = (TAU * f64::from(segment) / f64::from(SEGMENTS)).sin_cos();
        wall.anchor + axis * height + (u * cosine + v * sine) * radius
    };
    let strip = |at: u32| {
        [
            [point(from, at), point(from, at + 1), point(to, at)],
            [point(to, at), point(to, at + 1), point(from, at + 1)],
        ]
    };
    (0..SEGMENTS).flat_map(strip).collect()
}

/// Adds to each band its share of a triangle's area. `heights` are the corners' heights, in bands.
fn share_out([a, b, c]: [DVec3; 3], mut heights: [f64; 3], areas: &mut [f64]) {
    heights.sort_by(f64::total_cmp);
    let [low, middle, high] = heights;
    let area = 0.5 * (b - a).cross(c - a).length();
    let below = |height: f64| match height {
        _ if height <= low => 0.0,
        _ if height >= high => 1.0,
        _ if height < middle => (height - low).powi(2) / ((middle - low) * (high - low)),
        _ => 1.0 - (high - height).powi(2) / ((high - middle) * (high - low)),
    };
    for (band, total) in areas.iter_mut().enumerate().take(high as usize + 1).skip(low as usize) {
        *total += area * (below(band as f64 + 1.0) - below(band as f64));
    }
}
