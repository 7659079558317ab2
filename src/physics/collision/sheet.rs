//! The narrowphase of a box against a mesh or a revolved wall, which are sheets without thickness.
//!
//! A sharp corner that touched a sheet could not tell which side it was on. So each search is from
//! the box's core, a slightly smaller box, and the gap is then measured to the true corner or edge.
//! The box's corners meet the sheet's faces, its edges the ridges, and its faces the vertices and
//! rims.

use super::feature::with_normal;
use super::mesh::{DEEPEST, Facet};
use super::query::{ContactPoint, Obstacle, PairQuery};
use super::surface::{self, DIRECTIONLESS, FAR, perpendicular};
use crate::model::{Ball, Bvh, SurfaceShape, V3, Wall};
use crate::physics::number::Real;

/// How far the core lies inside the box, in inner radii.
pub const INSET: f64 = 0.04;
/// An edge is walked in at most `EDGE_STRIDES` strides. Each minimum of the distance is then found
/// by `HALVINGS` bisections.
pub const EDGE_STRIDES: u32 = 16;
pub const HALVINGS: u32 = 12;
/// An edge with less slope than this lies flat on the sheet, and gets a contact point at each end
/// of that line.
pub const LYING: f64 = 0.005;
/// An edge makes contact with a ridge only if the normal leans over an adjacent face by less than
/// this.
pub const OVERHANG: f64 = 0.05;
/// Among the vertices under a quarter of a face, one further out is preferred even if it is less
/// deep by this many inner radii.
pub const OUTWARD: f64 = 0.002;
/// The number of points sampled round a rim for each axis of the box.
pub const RIM_POINTS: u32 = 8;

/// The data of one box-sheet search. Points and directions are in the box's axes, from its centre.
struct Sheet<'a, R> {
    wall: &'a Wall<R>,
    bvh: &'a Bvh<R>,
    /// The centre and the axes of the box, in the wall's own axes.
    centre: V3<R>,
    axes: [V3<R>; 3],
    size: V3<R>,
    core: V3<R>,
    inset: R,
    limit: R,
}

/// Receives a point of the box, the normal that points at the box there, and the gap.
type Offer<'a, R> = dyn FnMut(V3<R>, V3<R>, R) + 'a;

/// For each quarter of each face, the best vertex so far and its score.
type Vertices<R> = [Option<(V3<R>, R)>; 24];

fn axis<R: Real>(number: usize) -> V3<R> {
    V3::new(0, 1, 2).map(|at| R::of(f64::from(at == number)))
}

fn signs<R: Real>(point: V3<R>) -> V3<R> {
    point.map(|x| R::of(if x < R::ZERO { -1.0 } else { 1.0 }))
}

impl<R: Real> PairQuery<'_, R> {
    pub fn search_sheet(&self, limit: R, offer: &mut dyn FnMut(ContactPoint<R>)) {
        let (Obstacle::Wall(wall, bvh), solid) = (self.other, self.searched) else { return };
        let inset = R::of(INSET) * solid.inner;
        let sheet = Sheet {
            wall,
            bvh,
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
                offer(ContactPoint { ball, normal: normal.out_of(&solid.axes), gap });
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
                let occluders = crate::physics::collision::mesh::Occluders::NONE;
                self.bvh.nearest(root, own, R::of(FAR), occluders).unwrap_or_default()
            }
            _ => {
                let (distance, normal) = surface::distance(&self.wall.shape, own);
                let (is_face, edge) = surface::feature(&self.wall.shape, own);
                Facet { normal, distance, edge, is_face, triangle: 0 }
            }
        };
        Facet { normal: facet.normal.along(&self.axes), ..facet }
    }

    /// The signed distance and the normal. Both are reversed if the sheet has entered the core,
    /// since it is then behind the point that it was measured from.
    fn signed(&self, point: V3<R>, facet: Facet<R>) -> (R, V3<R>) {
        let beyond = point.plus(facet.normal, -facet.distance).map(R::abs) - self.core;
        let is_inside = beyond.x.max(beyond.y).max(beyond.z) < R::of(1e-3) * self.inset;
        let side = R::of(if is_inside && facet.normal.dot(point) > R::ZERO { -1.0 } else { 1.0 });
        (facet.distance * side, facet.normal * side)
    }

    fn search_corner(&self, ends: V3<R>, offer: &mut Offer<R>) {
        let (point, corner) = (self.core.times(ends), self.size.times(ends));
        let mut offer_facet = |facet: Facet<R>| {
            let (distance, normal) = self.signed(point, facet);
            if facet.is_face {
                offer(corner, normal, (corner - point).dot(normal) + distance);
            } else {
                offer(point.plus(normal, -self.inset), normal, distance - self.inset);
            }
        };
        let SurfaceShape::Mesh { root, flat, .. } = self.wall.shape else {
            return offer_facet(self.nearest(point));
        };
        let course = (self.centre + point.out_of(&self.axes), V3::default());
        let radius = R::of(1.75) * self.inset;
        let (facets, count) = self.bvh.facets((root, flat), course, radius, radius + self.limit);
        for facet in &facets[..count] {
            offer_facet(Facet { normal: facet.normal.along(&self.axes), ..*facet });
        }
    }

    fn search_edge(&self, along: V3<R>, ends: V3<R>, offer: &mut Offer<R>) {
        let middle = self.core.times(ends);
        let half = self.core.dot(along);
        let range = R::of(1.42).mul_add(self.inset, self.limit);
        let mut at = -half;
        let mut last = self.nearest(middle.plus(along, -half));
        while at < half {
            let stride = (last.distance - range).max(half * R::of(2.001 / f64::from(EDGE_STRIDES)));
            let to = (at + stride).min(half);
            let next = self.nearest(middle.plus(along, to));
            let could_close = last.distance + next.distance - (to - at) < range + range;
            for slope in [R::of(-LYING), R::of(LYING)] {
                if could_close && last.normal.dot(along) < slope && slope <= next.normal.dot(along)
                {
                    let (point, facet) = self.turning_point(middle, along, [at, to], slope);
                    self.offer_edge(point, along, ends, facet, offer);
                }
            }
            at = to;
            last = next;
        }
    }

    /// Bisects for the point of an edge at which the distance to the sheet has the given `slope`.
    fn turning_point(
        &self,
        middle: V3<R>,
        along: V3<R>,
        mut span: [R; 2],
        slope: R,
    ) -> (V3<R>, Facet<R>) {
        let mut sample = Default::default();
        for _ in 0..HALVINGS {
            let at = R::of(0.5) * (span[0] + span[1]);
            sample = (middle.plus(along, at), self.nearest(middle.plus(along, at)));
            span[usize::from(sample.1.normal.dot(along) >= slope)] = at;
        }
        sample
    }

    fn offer_edge(
        &self,
        point: V3<R>,
        along: V3<R>,
        ends: V3<R>,
        facet: Facet<R>,
        offer: &mut Offer<R>,
    ) {
        let (distance, leaning) = self.signed(point, facet);
        let across = leaning.across(along);
        let lean = leaning.times(ends);
        if !across.exceeds(R::of(0.5)) || lean.x.max(lean.y).max(lean.z) > R::of(OVERHANG) {
            return;
        }
        let normal = across.unit();
        let distance = distance * across.length();
        if facet.is_face || facet.edge != V3::default() {
            let gap = ends.dot(normal).mul_add(self.inset, distance);
            offer(point.plus(ends, self.inset), normal, gap);
        } else {
            offer(point.plus(normal, -self.inset), normal, distance - self.inset);
        }
    }

    fn search_faces(&self, offer: &mut Offer<R>) {
        let mut vertices: Vertices<R> = [None; 24];
        match self.wall.shape {
            SurfaceShape::Mesh { root, .. } => self.search_vertices(root, &mut vertices),
            SurfaceShape::Revolved { axis, from, to } => {
                [from, to].into_iter().for_each(|rim| self.search_rim(axis, rim, &mut vertices));
            }
            _ => {}
        }
        for (quarter, vertex) in vertices.into_iter().enumerate() {
            if let Some((point, _)) = vertex {
                let outward = axis(quarter / 8).times(signs(point));
                let gap = point.dot(outward) - self.size.dot(axis(quarter / 8));
                offer(point.plus(outward, -gap), outward * R::of(-1.0), gap);
            }
        }
    }

    /// Keeps a point of the sheet if it is the best so far under its quarter of a face. `own` is in
    /// the wall's axes.
    fn note_vertex(&self, own: V3<R>, vertices: &mut Vertices<R>) {
        let point = (own - self.centre).along(&self.axes);
        let beyond = (point.map(R::abs) - self.size).to_array();
        let face = (1..3).fold(0, |best, at| if beyond[at] > beyond[best] { at } else { best });
        let aside = beyond[(face + 1) % 3].max(beyond[(face + 2) % 3]);
        if beyond[face] >= self.limit || aside >= -self.inset {
            return;
        }
        let out = point.map(R::abs).across(axis(face)).dot(self.size.map(|half| R::of(1.0) / half));
        let score = beyond[face] - out * self.inset * R::of(OUTWARD / INSET);
        let octant =
            (0..3).map(|at| usize::from(point.to_array()[at] >= R::ZERO) << at).sum::<usize>();
        let best = &mut vertices[8 * face + octant];
        if best.is_none_or(|best| score < best.1) {
            *best = Some((point, score));
        }
    }

    fn search_vertices(&self, root: u32, vertices: &mut Vertices<R>) {
        let mut stack = [root; DEEPEST];
        let mut depth = 1;
        while depth > 0 {
            depth -= 1;
            let node = &self.bvh.nodes[stack[depth] as usize];
            let is_near = self.axes.iter().zip(self.size.to_array()).all(|(&axis, half)| {
                let [low, high] = node.span(self.centre, axis);
                low.max(-high) < half + self.limit
            });
            if is_near && node.count == 0 {
                stack[depth] = node.first;
                stack[depth + 1] = node.first + 1;
                depth += 2;
            }
            for number in (node.first..node.first + node.count).filter(|_| is_near) {
                let corners = self.bvh.triangles[number as usize].corners;
                corners.into_iter().for_each(|corner| self.note_vertex(corner, vertices));
            }
        }
    }

    /// Samples a rim at its furthest points along each axis of the box, and at some between.
    fn search_rim(&self, axis: V3<R>, [radius, height]: [R; 2], vertices: &mut Vertices<R>) {
        for way in self.axes.map(|way| way.across(axis)) {
            let mut spoke = if way.exceeds(R::of(1e3 * DIRECTIONLESS)) {
                way.unit()
            } else {
                perpendicular(axis)
            };
            for _ in 0..RIM_POINTS {
                self.note_vertex((axis * height).plus(spoke, radius), vertices);
                spoke = (spoke + axis.cross(spoke)).unit();
            }
        }
    }
}
