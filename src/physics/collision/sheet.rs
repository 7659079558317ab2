//! A box against a mesh or a round wall, which are sheets without thickness.
//!
//! A sharp corner that touched a sheet could not tell which side it was on. So each search is from
//! the box's core, which lies a little inside it, and the gap is then measured to the true corner or
//! edge. Corners meet the sheet's faces, edges its ridges, and faces its vertices and rims.

use super::feature::with_normal;
use super::mesh::{DEEPEST, Facet};
use super::query::{Found, Meeting, Obstacle};
use super::surface::{self, DIRECTIONLESS, FAR, perpendicular};
use crate::model::{Ball, Forest, SurfaceShape, V3, Wall};
use crate::physics::number::Real;

/// How far the core lies inside the box, in inner radii.
pub const INSET: f64 = 0.04;
/// An edge is walked in at most so many strides, and each place where it turns away is then halved for.
pub const EDGE_STRIDES: u32 = 16;
pub const HALVINGS: u32 = 12;
/// An edge that slopes less lies flat on the sheet, and is held at both ends of that line.
pub const LYING: f64 = 0.005;
/// An edge holds a ridge off only if the normal leans over it by less than this.
pub const OVERHANG: f64 = 0.05;
/// Of the vertices under a quarter of a face, one further out may be so many inner radii less deep.
pub const OUTWARD: f64 = 0.002;
pub const RIM_POINTS: u32 = 8;

/// Points and directions here are in the axes of the box, from its centre.
struct Sheet<'a, R> {
    wall: &'a Wall<R>,
    forest: &'a Forest<R>,
    /// The centre and the axes of the box, in the wall's own axes.
    centre: V3<R>,
    axes: [V3<R>; 3],
    size: V3<R>,
    core: V3<R>,
    inset: R,
    limit: R,
}

/// A point of the box, the normal that points at the box there, and the gap.
type Offer<'a, R> = dyn FnMut(V3<R>, V3<R>, R) + 'a;

/// For each quarter of each face, the best vertex so far and its score.
type Pokes<R> = [Option<(V3<R>, R)>; 24];

fn axis<R: Real>(number: usize) -> V3<R> {
    V3::new(0, 1, 2).map(|at| R::of(f64::from(at == number)))
}

fn signs<R: Real>(point: V3<R>) -> V3<R> {
    point.map(|x| R::of(if x < R::ZERO { -1.0 } else { 1.0 }))
}

impl<R: Real> Meeting<'_, R> {
    pub fn search_sheet(&self, limit: R, offer: &mut dyn FnMut(Found<R>)) {
        let (Obstacle::Wall(wall, forest), solid) = (self.other, self.searched) else { return };
        let inset = R::of(INSET) * solid.inner;
        let sheet = Sheet {
            wall,
            forest,
            centre: wall.in_own_axes(self.apart),
            axes: solid.axes.map(|axis| wall.in_own_axes(axis)),
            size: solid.size,
            core: solid.size.map(|half| half - inset),
            inset,
            limit,
        };
        let offer = &mut |point: V3<R>, normal: V3<R>, gap: R| {
            let feature =
                if self.is_mesh() { with_normal(0, normal.out_of(&sheet.axes)) } else { 0 };
            let at = point.times(solid.size.map(|half| R::of(1.0) / half));
            if gap < limit {
                let ball = Ball { at, radius: R::ZERO, feature };
                offer(Found { ball, normal: normal.out_of(&solid.axes), gap });
            }
        };
        for corner in 0..8 {
            let ends =
                V3::new(0, 1, 2).map(|at| R::of(if corner >> at & 1 == 1 { 1.0 } else { -1.0 }));
            sheet.search_corner(ends, offer);
        }
        for edge in 0..12 {
            let end = |bit: usize| R::of(if edge >> bit & 1 == 1 { 1.0 } else { -1.0 });
            let along = edge / 4;
            let ends = (axis((along + 1) % 3) * end(0)).plus(axis((along + 2) % 3), end(1));
            sheet.search_edge(axis(along), ends, offer);
        }
        sheet.search_faces(offer);
    }
}

impl<R: Real> Sheet<'_, R> {
    fn nearest(&self, point: V3<R>) -> Facet<R> {
        let own = self.centre + point.out_of(&self.axes);
        let facet = match self.wall.shape {
            SurfaceShape::Mesh { root, .. } => {
                let shields = crate::physics::collision::mesh::Shields::NONE;
                self.forest.nearest(root, own, R::of(FAR), shields).unwrap_or_default()
            }
            _ => {
                let (distance, normal) = surface::distance(&self.wall.shape, own);
                let (is_face, edge) = surface::feature(&self.wall.shape, own);
                Facet { normal, distance, edge, is_face, triangle: 0 }
            }
        };
        Facet { normal: facet.normal.along(&self.axes), ..facet }
    }

    /// A sheet that has entered the core is behind the point that it was measured from.
    fn signed(&self, point: V3<R>, facet: Facet<R>) -> (R, V3<R>) {
        let beyond = point.plus(facet.normal, -facet.distance).map(R::size) - self.core;
        let is_inside = beyond.x.at_least(beyond.y).at_least(beyond.z) < R::of(1e-3) * self.inset;
        let side = R::of(if is_inside && facet.normal.dot(point) > R::ZERO { -1.0 } else { 1.0 });
        (facet.distance * side, facet.normal * side)
    }

    fn search_corner(&self, ends: V3<R>, offer: &mut Offer<R>) {
        let (point, corner) = (self.core.times(ends), self.size.times(ends));
        let mut hold = |facet: Facet<R>| {
            let (distance, normal) = self.signed(point, facet);
            if facet.is_face {
                offer(corner, normal, (corner - point).dot(normal) + distance);
            } else {
                offer(point.plus(normal, -self.inset), normal, distance - self.inset);
            }
        };
        let SurfaceShape::Mesh { root, flat, .. } = self.wall.shape else {
            return hold(self.nearest(point));
        };
        let (course, radius) =
            ((self.centre + point.out_of(&self.axes), V3::default()), R::of(1.75) * self.inset);
        let (facets, count) = self.forest.facets((root, flat), course, radius, radius + self.limit);
        for facet in &facets[..count] {
            hold(Facet { normal: facet.normal.along(&self.axes), ..*facet });
        }
    }

    fn search_edge(&self, along: V3<R>, ends: V3<R>, offer: &mut Offer<R>) {
        let (middle, half) = (self.core.times(ends), self.core.dot(along));
        let reach = R::of(1.42).times_plus(self.inset, self.limit);
        let (mut at, mut last) = (-half, self.nearest(middle.plus(along, -half)));
        while at < half {
            let stride =
                (last.distance - reach).at_least(half * R::of(2.001 / f64::from(EDGE_STRIDES)));
            let to = (at + stride).at_most(half);
            let next = self.nearest(middle.plus(along, to));
            let could_close = last.distance + next.distance - (to - at) < reach + reach;
            for slope in [R::of(-LYING), R::of(LYING)] {
                if could_close && last.normal.dot(along) < slope && slope <= next.normal.dot(along)
                {
                    let (point, facet) = self.turning_point((middle, along), [at, to], slope);
                    self.hold_edge((point, along, ends), facet, offer);
                }
            }
            (at, last) = (to, next);
        }
    }

    /// Where the distance from an edge to the sheet comes to grow at `slope`.
    fn turning_point(
        &self,
        (middle, along): (V3<R>, V3<R>),
        mut span: [R; 2],
        slope: R,
    ) -> (V3<R>, Facet<R>) {
        let mut found = Default::default();
        for _ in 0..HALVINGS {
            let at = R::of(0.5) * (span[0] + span[1]);
            found = (middle.plus(along, at), self.nearest(middle.plus(along, at)));
            span[usize::from(found.1.normal.dot(along) >= slope)] = at;
        }
        found
    }

    fn hold_edge(
        &self,
        (point, along, ends): (V3<R>, V3<R>, V3<R>),
        facet: Facet<R>,
        offer: &mut Offer<R>,
    ) {
        let (distance, leaning) = self.signed(point, facet);
        let (across, lean) = (leaning.across(along), leaning.times(ends));
        if !across.exceeds(R::of(0.5)) || lean.x.at_least(lean.y).at_least(lean.z) > R::of(OVERHANG)
        {
            return;
        }
        let (normal, distance) = (across.unit(), distance * across.length());
        if facet.is_face || facet.edge != V3::default() {
            let gap = ends.dot(normal).times_plus(self.inset, distance);
            offer(point.plus(ends, self.inset), normal, gap);
        } else {
            offer(point.plus(normal, -self.inset), normal, distance - self.inset);
        }
    }

    fn search_faces(&self, offer: &mut Offer<R>) {
        let mut pokes: Pokes<R> = [None; 24];
        match self.wall.shape {
            SurfaceShape::Mesh { root, .. } => self.poke_vertices(root, &mut pokes),
            SurfaceShape::Revolved { axis, from, to } => {
                [from, to].into_iter().for_each(|rim| self.poke_rim(axis, rim, &mut pokes));
            }
            _ => {}
        }
        for (quarter, poke) in pokes.into_iter().enumerate() {
            if let Some((point, _)) = poke {
                let outward = axis(quarter / 8).times(signs(point));
                let gap = point.dot(outward) - self.size.dot(axis(quarter / 8));
                offer(point.plus(outward, -gap), outward * R::of(-1.0), gap);
            }
        }
    }

    /// `own` is a point of the sheet, in the wall's axes.
    fn poke(&self, own: V3<R>, pokes: &mut Pokes<R>) {
        let point = (own - self.centre).along(&self.axes);
        let beyond = (point.map(R::size) - self.size).to_array();
        let face = (1..3).fold(0, |best, at| if beyond[at] > beyond[best] { at } else { best });
        let aside = beyond[(face + 1) % 3].at_least(beyond[(face + 2) % 3]);
        if beyond[face] >= self.limit || aside >= -self.inset {
            return;
        }
        let out =
            point.map(R::size).across(axis(face)).dot(self.size.map(|half| R::of(1.0) / half));
        let score = beyond[face] - out * self.inset * R::of(OUTWARD / INSET);
        let octant =
            (0..3).map(|at| usize::from(point.to_array()[at] >= R::ZERO) << at).sum::<usize>();
        let best = &mut pokes[8 * face + octant];
        if best.is_none_or(|best| score < best.1) {
            *best = Some((point, score));
        }
    }

    fn poke_vertices(&self, root: u32, pokes: &mut Pokes<R>) {
        let (mut stack, mut depth) = ([root; DEEPEST], 1);
        while depth > 0 {
            depth -= 1;
            let node = &self.forest.nodes[stack[depth] as usize];
            let is_near = self.axes.iter().zip(self.size.to_array()).all(|(&axis, half)| {
                let [low, high] = node.span(self.centre, axis);
                low.at_least(-high) < half + self.limit
            });
            if is_near && node.count == 0 {
                (stack[depth], stack[depth + 1]) = (node.first, node.first + 1);
                depth += 2;
            }
            for number in (node.first..node.first + node.count).filter(|_| is_near) {
                let corners = self.forest.triangles[number as usize].corners;
                corners.into_iter().for_each(|corner| self.poke(corner, pokes));
            }
        }
    }

    /// Takes the rim's furthest points along each axis of the box, and some between.
    fn poke_rim(&self, axis: V3<R>, [radius, height]: [R; 2], pokes: &mut Pokes<R>) {
        for way in self.axes.map(|way| way.across(axis)) {
            let mut spoke = if way.exceeds(R::of(1e3 * DIRECTIONLESS)) {
                way.unit()
            } else {
                perpendicular(axis)
            };
            for _ in 0..RIM_POINTS {
                self.poke((axis * height).plus(spoke, radius), pokes);
                spoke = (spoke + axis.cross(spoke)).unit();
            }
        }
    }
}
