//! Outlines what a scene has but no picture of its solids shows: sources, sinks, gauges and motions.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3};

use super::walls::MOVING;
use crate::insertion::feed::Source;
use crate::io::results::{Bounds, Snapshot};
use crate::model::{Extent, Gauge, GaugeKind, Model, MotionKind, Sink, WallMotion, Zone, clipped};

const SOURCE: Vec3 = Vec3::new(0.1, 0.6, 0.25);
const SINK: Vec3 = Vec3::new(0.8, 0.1, 0.35);
const GAUGE: Vec3 = Vec3::new(0.15, 0.35, 0.85);
const SEGMENTS: u32 = 48;
/// An arrow's length, as a share of the scene's.
const ARROW: f64 = 0.2;

type Lines = Vec<[DVec3; 2]>;

pub struct Mark {
    pub name: String,
    pub colour: Vec3,
    /// The name stands at the end of the first.
    pub lines: Lines,
}

/// A scene at its start, and the box in which what has no bounds is drawn.
struct Sketch<'a> {
    model: &'a Model,
    start: &'a Snapshot,
    bounds: Bounds,
}

pub fn marks(model: &Model, sources: &[Source], start: &Snapshot) -> Vec<Mark> {
    let mut sketch = Sketch { model, start, bounds: Bounds { low: DVec3::MIN, high: DVec3::MAX } };
    let mark = |name: &String, colour, lines| Mark { name: name.clone(), colour, lines };
    let mut marks: Vec<_> = sources
        .iter()
        .map(|it| mark(&it.name, SOURCE, sketch.zone(it.region.zone(model.units))))
        .collect();
    let walls = start.facets.iter().filter(|it| !it.is_plane).flat_map(|it| it.corners);
    let all = Bounds::of(walls.chain(marks.iter().flat_map(|it| it.lines.concat())))
        .with(Bounds::of_solids(start.solids()));
    let all = all.some().unwrap_or(Bounds::UNIT);
    sketch.bounds = all.grown(0.15 * all.size().max_element());
    let sinks = model.sinks.iter().filter(|sink| sink.name != Sink::ESCAPED);
    marks.extend(sinks.map(|it| mark(&it.name, SINK, sketch.zone(it.zone))));
    marks.extend(model.gauges.iter().map(|it| mark(&it.name, GAUGE, sketch.gauge(it))));
    marks.extend(
        model
            .wall_names
            .iter()
            .enumerate()
            .map(|(wall, name)| mark(name, MOVING, sketch.motions(wall))),
    );
    marks.retain(|mark| !mark.lines.is_empty());
    marks
}

impl Sketch<'_> {
    fn anchor(&self, zone: Zone) -> DVec3 {
        self.model.units.point_in_metres(zone.anchor).into()
    }

    /// The nearest place to a point that the picture shows.
    fn shown(&self, point: DVec3) -> DVec3 {
        point.clamp(self.bounds.low, self.bounds.high)
    }

    fn zone(&self, zone: Zone) -> Lines {
        let (anchor, metres) = (self.anchor(zone), self.model.units.metres);
        match zone.extent {
            Extent::Below => self.plane(self.shown(anchor), DVec3::Z),
            Extent::Block(size) => edges(Bounds {
                low: self.shown(anchor),
                high: self.shown(anchor + DVec3::from(size) * metres),
            }),
            Extent::Cone { axis, radii, length } => {
                let axis = DVec3::from(axis);
                let [near, far] = [(0.0, radii[0]), (length, radii[1])].map(|(along, radius)| {
                    arc(anchor + axis * along * metres, axis, radius * metres, 1.0)
                });
                let sides =
                    near.iter().zip(&far).step_by(SEGMENTS as usize / 4).map(|(a, b)| [a[0], b[0]]);
                [sides.collect(), near, far].concat()
            }
            Extent::Everywhere | Extent::Outside { .. } => Vec::new(),
        }
    }

    /// The outline of a plane within the bounds.
    fn plane(&self, point: DVec3, normal: DVec3) -> Lines {
        let Bounds { low, high } = self.bounds;
        let reach = self.bounds.size().length();
        let foot = point + (self.bounds.centre() - point).reject_from(normal);
        let (u, v) = normal.any_orthonormal_pair();
        let mut corners = [u + v, v - u, -u - v, u - v].map(|way| foot + way * reach).to_vec();
        for axis in 0..3 {
            corners = clipped(&corners, |it| it[axis] - low[axis], 1e-9 * reach);
            corners = clipped(&corners, |it| high[axis] - it[axis], 1e-9 * reach);
        }
        corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to]).collect()
    }

    fn gauge(&self, gauge: &Gauge) -> Lines {
        let (anchor, metres) = (self.anchor(gauge.zone), self.model.units.metres);
        let direction = DVec3::from(gauge.direction);
        let parts = f64::from(gauge.counts[0]) * metres;
        match gauge.kind {
            GaugeKind::Cells | GaugeKind::Mixing => self.zone(gauge.zone),
            GaugeKind::Flow => {
                let outline = self.plane(anchor + direction * gauge.level * metres, direction);
                let middle = Bounds::of(outline.concat()).some().map(Bounds::centre);
                [
                    outline,
                    self.zone(gauge.zone),
                    middle.map_or(Vec::new(), |it| self.arrow(it, 0.5 * direction)),
                ]
                .concat()
            }
            GaugeKind::Bands => {
                vec![[anchor, anchor + direction * parts / direction.length_squared()]]
            }
            GaugeKind::Heap if direction == DVec3::ZERO => {
                arc(anchor, DVec3::Z, parts / gauge.level, 1.0)
            }
            GaugeKind::Heap => {
                vec![[-1.0, 1.0].map(|side| anchor + direction * side * parts / gauge.level)]
            }
            GaugeKind::Triangles | GaugeKind::Wear => {
                self.wall(gauge.wall).map_or(Vec::new(), edges)
            }
            GaugeKind::Groups => Vec::new(),
        }
    }

    fn wall(&self, wall: usize) -> Option<Bounds> {
        let facets = self.start.facets.iter().filter(|facet| facet.wall == Some(wall as u32));
        Bounds::of(facets.flat_map(|facet| facet.corners)).some()
    }

    /// An arrow for each motion of the walls of one name.
    fn motions(&self, wall: usize) -> Lines {
        let Some(centre) = self.wall(wall).map(Bounds::centre) else { return Vec::new() };
        let model = self.model;
        let of_drive = |origin: DVec3, drive: &WallMotion| {
            let sign =
                drive.table.iter().map(|row| row[1]).find(|&it| it != 0.0).map_or(1.0, f64::signum);
            match drive.way {
                MotionKind::Translate(way) | MotionKind::Belt(way) => {
                    self.arrow(centre, way.normalize_or_zero() * sign)
                }
                MotionKind::Vibrate { amplitude, .. } => [0.5, -0.5]
                    .map(|side| self.arrow(centre, amplitude.normalize_or_zero() * side))
                    .concat(),
                MotionKind::Rotate { pivot, spin } => {
                    let (axis, pivot) =
                        ((spin * sign).normalize_or(DVec3::Z), origin + pivot * model.units.metres);
                    let radius = 0.6 * ARROW * self.bounds.size().max_element();
                    let turn = arc(pivot + (centre - pivot).project_onto(axis), axis, radius, 0.75);
                    let [before, tip] = turn[turn.len() - 1];
                    [barbs(tip, (tip - before).normalize() * radius), turn].concat()
                }
            }
        };
        let surfaces = model.surfaces.iter().filter(|surface| surface.wall == Some(wall));
        let driven = surfaces.flat_map(|surface| {
            let origin = model.units.point_in_metres(surface.anchor).into();
            surface
                .drives
                .iter()
                .filter(|it| it.runs())
                .flat_map(move |drive| of_drive(origin, drive))
        });
        driven
            .chain(
                model
                    .press_of(wall)
                    .into_iter()
                    .flat_map(|it| self.arrow(centre, 0.5 * it.direction)),
            )
            .collect()
    }

    fn arrow(&self, from: DVec3, way: DVec3) -> Lines {
        if way == DVec3::ZERO {
            return Vec::new();
        }
        let way = way * ARROW * self.bounds.size().max_element();
        [vec![[from, from + way]], barbs(from + way, way)].concat()
    }
}

fn barbs(tip: DVec3, way: DVec3) -> Lines {
    let (u, v) = way.normalize().any_orthonormal_pair();
    [u, v, -u, -v].map(|side| [tip - 0.25 * way + 0.1 * way.length() * side, tip]).into()
}

/// So many turns of a circle, by the right hand about `axis`.
fn arc(centre: DVec3, axis: DVec3, radius: f64, turns: f64) -> Lines {
    let across = axis.any_orthonormal_vector() * radius;
    let point = |segment: u32| {
        centre + across.rotate_axis(axis, TAU * turns * f64::from(segment) / f64::from(SEGMENTS))
    };
    (0..SEGMENTS).map(|segment| [point(segment), point(segment + 1)]).collect()
}

fn edges(bounds: Bounds) -> Lines {
    let corners = bounds.corners();
    let from = |corner: usize| {
        [4, 2, 1]
            .into_iter()
            .filter(move |bit| corner & bit == 0)
            .map(move |bit| [corners[corner], corners[corner | bit]])
    };
    (0..8).flat_map(from).collect()
}
