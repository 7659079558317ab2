//! Reads back the VTK files that a run wrote.

use std::path::Path;

use glam::DVec3;

use crate::Result;
use crate::io::results::reading::damaged;
use crate::io::results::{Facet, Figure, Solid};
use crate::model::{Array, Values};

const APPENDED: &[u8] = b"<AppendedData encoding=\"raw\">\n_";

/// A result whose error says what is wrong with the file.
type Parsed<T> = std::result::Result<T, String>;

struct PolyData<'a> {
    header: roxmltree::Document<'a>,
    appended: &'a [u8],
}

impl<'a> PolyData<'a> {
    fn count(&self, attribute: &str) -> Parsed<usize> {
        let text = self.header.descendants().find_map(|node| node.attribute(attribute));
        text.and_then(|text| text.parse().ok()).ok_or_else(|| format!("it has no {attribute}"))
    }

    /// The named array, which must have `count` items of `N` bytes.
    fn array<const N: usize>(&self, name: &str, count: usize) -> Parsed<&'a [[u8; N]]> {
        let node = self.header.descendants().find(|node| node.attribute("Name") == Some(name));
        let offset: Option<usize> = node.and_then(|node| node.attribute("offset")?.parse().ok());
        let offset = offset.ok_or_else(|| format!("it has no array `{name}`"))?;
        let items = self.appended.get(offset..).and_then(|rest| {
            let (length, rest) = rest.split_first_chunk()?;
            let items = rest.as_chunks().0.get(..count)?;
            (u64::from_le_bytes(*length) == size_of_val(items) as u64).then_some(items)
        });
        items.ok_or_else(|| format!("its array `{name}` is cut off"))
    }
}

fn parsed<T>(path: &Path, convert: impl FnOnce(&PolyData) -> Parsed<T>) -> Result<T> {
    let bytes = std::fs::read(path).map_err(|cause| damaged(path, cause))?;
    let end = memchr::memmem::find(&bytes, APPENDED)
        .ok_or_else(|| damaged(path, "it is not a frame as coulee writes them"))?;
    let text = String::from_utf8_lossy(&bytes[..end]) + "</VTKFile>";
    let header = roxmltree::Document::parse(&text).map_err(|cause| damaged(path, cause))?;
    convert(&PolyData { header, appended: &bytes[end + APPENDED.len()..] })
        .map_err(|problem| damaged(path, problem))
}

fn singles<const N: usize>(bytes: &[u8]) -> [f32; N] {
    std::array::from_fn(|place| f32::from_le_bytes(bytes.as_chunks().0[place]))
}

fn point(bytes: &[u8; 24]) -> DVec3 {
    std::array::from_fn(|axis| f64::from_le_bytes(bytes.as_chunks().0[axis])).into()
}

pub fn solids(path: &Path) -> Result<Vec<Solid>> {
    parsed(path, |file| {
        let count = file.count("NumberOfPoints")?;
        let positions = file.array("position", count)?;
        let turns = file.array::<16>("orientation", count)?;
        let word = |name| file.array::<4>(name, count);
        let vector = |name| file.array::<12>(name, count);
        let ids = word("id")?;
        let figures = word("shape")?;
        let groups = word("group")?;
        let (forces, pressures) = (word("contact_force")?, word("pressure")?);
        let halves = vector("semi_axes")?;
        let velocities = vector("velocity")?;
        let spins = vector("angular_velocity")?;
        let temperatures = word("temperature").ok();
        let solid = |at: usize| {
            let figure = Figure::ALL.get(u32::from_le_bytes(figures[at]) as usize);
            let solid = Solid {
                id: u32::from_le_bytes(ids[at]),
                figure: *figure.ok_or_else(|| format!("point {at} has an unknown shape"))?,
                position: point(&positions[at]),
                orientation: singles(&turns[at]),
                semi_axes: singles(&halves[at]),
                velocity: singles(&velocities[at]),
                angular_velocity: singles(&spins[at]),
                group: u32::from_le_bytes(groups[at]).try_into().ok(),
                contact_force: f32::from_le_bytes(forces[at]),
                pressure: f32::from_le_bytes(pressures[at]),
                temperature: temperatures.map_or(0.0, |all| f32::from_le_bytes(all[at])),
            };
            let is_sound = solid.position.is_finite()
                && solid.semi_axes.iter().all(|&half| half > 0.0 && half.is_finite())
                && (solid.turn().length() - 1.0).abs() < 0.01;
            is_sound
                .then_some(solid)
                .ok_or_else(|| format!("point {at} has no possible size or pose"))
        };
        (0..count).map(solid).collect()
    })
}

pub fn facets(path: &Path) -> Result<Vec<Facet>> {
    parsed(path, |file| {
        let count = file.count("NumberOfPolys")?;
        let corners = file.array::<72>("position", count)?;
        let walls = file.array("wall", count)?;
        let planes = file.array::<4>("plane", count)?;
        let facet = |at: usize| {
            let corners = std::array::from_fn(|corner| point(&corners[at].as_chunks().0[corner]));
            let wall = i32::from_le_bytes(walls[at]).try_into().ok();
            let facet = Facet { corners, wall, is_plane: planes[at] != [0; 4] };
            let is_sound = corners.iter().all(|corner| corner.is_finite());
            is_sound.then_some(facet).ok_or_else(|| format!("triangle {at} is not finite"))
        };
        (0..count).map(facet).collect()
    })
}

/// The triangles of a gauge's file, each with its value in the named array.
pub fn valued_facets(path: &Path, array: &str) -> Result<Vec<(Facet, f64)>> {
    parsed(path, |file| {
        let count = file.count("NumberOfPolys")?;
        let valued = |(corners, &value): (&[u8; 72], &[u8; 4])| {
            let corners = std::array::from_fn(|corner| point(&corners.as_chunks().0[corner]));
            (Facet { corners, wall: None, is_plane: false }, f64::from(f32::from_le_bytes(value)))
        };
        let all: Vec<_> = file
            .array("position", count)?
            .iter()
            .zip(file.array(array, count)?)
            .map(valued)
            .collect();
        let is_sound = all.iter().all(|(facet, value)| {
            value.is_finite() && facet.corners.iter().all(|it| it.is_finite())
        });
        is_sound.then_some(all).ok_or("a triangle is not finite".into())
    })
}

/// The arrays of a frame's points, or of a gauge's cells or triangles. A grid's are indexed by z, y
/// and x.
pub fn arrays_in(path: &Path) -> Result<Vec<Array>> {
    parsed(path, |file| {
        let section = |name| file.header.descendants().find(move |node| node.has_tag_name(name));
        let extent = file.header.descendants().find_map(|node| node.attribute("Extent"));
        let (items, sections) = match (extent, section("CellData")) {
            (Some(extent), cells) => {
                let ends = extent.rsplit(' ').step_by(2).map(str::parse::<usize>);
                (
                    ends.collect::<std::result::Result<_, _>>()
                        .or(Err("its extent is no list of counts"))?,
                    [cells, None],
                )
            }
            (None, cells @ Some(_)) => (vec![file.count("NumberOfPolys")?], [cells, None]),
            _ => (vec![file.count("NumberOfPoints")?], [section("PointData"), section("Points")]),
        };
        let nodes = sections.into_iter().flatten().flat_map(|section| section.children());
        nodes
            .filter(|node| node.has_tag_name("DataArray"))
            .map(|node| file.any_array(node, &items))
            .collect()
    })
}

impl PolyData<'_> {
    fn any_array(&self, node: roxmltree::Node, items: &[usize]) -> Parsed<Array> {
        let name = node.attribute("Name").unwrap_or_default();
        let components =
            node.attribute("NumberOfComponents").and_then(|it| it.parse().ok()).unwrap_or(1);
        let count = items.iter().fold(components, |count: usize, &more| count.saturating_mul(more));
        let values = match node.attribute("type") {
            Some("Int32") => Values::Integers(
                self.array(name, count)?.iter().map(|&it| i32::from_le_bytes(it).into()).collect(),
            ),
            Some("Float32") => Values::Reals(
                self.array(name, count)?.iter().map(|&it| f32::from_le_bytes(it).into()).collect(),
            ),
            _ => Values::Reals(
                self.array(name, count)?.iter().map(|&it| f64::from_le_bytes(it)).collect(),
            ),
        };
        Ok(Array::new(name, items, components, values))
    }
}
