//! The narrowphase of a ball against a mesh.
//!
//! The first contact is the nearest point. Its row keeps the ball off the whole plane through that
//! point, so whatever lies behind that occluding plane needs no row. This removes false contacts at
//! seams. The next contact is the nearest triangle that stands out in front of every plane so far.

use super::lookahead::along_path;
use super::surface::DIRECTIONLESS;
use crate::model::{Bvh, FACETS, Node, Triangle, V3};
use crate::physics::number::{Real, TINY};

/// A bound on the relative rounding error of a length in single precision.
pub const ROUNDING: f64 = 1e-6;
/// The size of a traversal stack, which exceeds the depth of any BVH.
pub const DEEPEST: usize = 32;

/// A tangent plane of a mesh, as seen from a point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facet<R> {
    pub normal: V3<R>,
    pub distance: R,
    /// The unit direction of the nearest edge, or zero if a face or a corner is nearest.
    pub edge: V3<R>,
    pub is_face: bool,
    pub triangle: u32,
}

/// Occluding planes. They hide what lies behind them or, with `both_sides`, only what lies in them.
#[derive(Clone, Copy)]
pub struct Occluders<'a, R> {
    pub facets: &'a [Facet<R>],
    pub slack: R,
    pub both_sides: bool,
    /// The radius of the ball that the planes constrain, and how far it can move. Whatever it
    /// cannot reach is hidden too, which shortens the search of a gently curved mesh.
    pub radius: R,
    pub travel: R,
}

impl<R: Real> Occluders<'_, R> {
    pub const NONE: Self =
        Self { facets: &[], slack: R::ZERO, both_sides: false, radius: R::ZERO, travel: R::ZERO };

    /// Whether a node or a triangle is hidden. `span` gives its least and greatest extent along a
    /// normal, and `square` is a lower bound on its squared distance.
    #[inline]
    fn hides(&self, square: R, span: impl Fn(V3<R>) -> [R; 2]) -> bool {
        self.facets.iter().any(|facet| {
            let [low, high] = span(facet.normal);
            let (low, high) = (low + facet.distance, high + facet.distance);
            if high <= self.slack {
                return !(self.both_sides && low < -self.slack);
            }
            let aside =
                (square - facet.distance * facet.distance).max(R::ZERO).sqrt() - self.travel;
            let under = self.radius - high;
            let clear = self.radius - self.slack;
            aside.min(under) > R::ZERO && aside * aside + under * under >= clear * clear
        })
    }
}

impl<R: Real> Node<R> {
    #[inline]
    fn squared_distance(&self, point: V3<R>) -> R {
        let beyond = (point - self.centre).out_of(&self.frame).map(R::abs) - self.half;
        let beyond = beyond.map(|x| x.max(R::ZERO));
        beyond.dot(beyond)
    }

    #[inline]
    pub fn span(&self, point: V3<R>, normal: V3<R>) -> [R; 2] {
        let half = normal.out_of(&self.frame).map(R::abs).dot(self.half);
        let middle = (self.centre - point).dot(normal);
        [middle - half, middle + half]
    }
}

impl<R: Real> Triangle<R> {
    #[inline]
    fn span(&self, point: V3<R>, normal: V3<R>) -> [R; 2] {
        let mut span = [R::of(f32::MAX.into()), R::of(f32::MIN.into())];
        for corner in self.corners.iter().map(|&corner| corner - point) {
            let V3 { x, y, z } = corner.map(R::abs);
            let height = corner.dot(normal);
            let rounding = R::of(ROUNDING) * (x + y + z);
            span = [span[0].min(height + rounding), span[1].max(height - rounding)];
        }
        span
    }

    #[inline]
    fn face(&self, point: V3<R>, triangle: u32) -> Facet<R> {
        let height = point.dot(self.normal) - self.level;
        let normal = if height < R::ZERO { self.normal * R::of(-1.0) } else { self.normal };
        Facet { normal, distance: height.abs(), edge: V3::default(), is_face: true, triangle }
    }

    #[inline]
    fn nearest(&self, point: V3<R>, face: Facet<R>) -> Facet<R> {
        let mut best = face;
        for side in 0..3 {
            let start = self.corners[side];
            let end = self.corners[(side + 1) % 3];
            let (edge, from_start) = (end - start, point - start);
            if edge.cross(from_start).dot(self.normal) >= R::ZERO {
                continue;
            }
            let along = from_start.dot(edge) / edge.dot(edge).max(R::of(TINY));
            let away = from_start.plus(edge, -along.max(R::ZERO).min(R::of(1.0)));
            let distance = away.length();
            if best.is_face || distance < best.distance {
                let on_edge = R::ZERO < along && along < R::of(1.0);
                let has_way = distance > R::of(DIRECTIONLESS);
                best = Facet {
                    normal: if has_way { away * (R::of(1.0) / distance) } else { face.normal },
                    distance,
                    edge: if on_edge { edge.unit() } else { V3::default() },
                    is_face: false,
                    ..face
                };
            }
        }
        best
    }
}

impl<R: Real> Bvh<R> {
    /// The two children of a node, each with its squared distance from `point`.
    #[inline(always)]
    fn children(&self, node: &Node<R>, point: V3<R>) -> [(u32, R); 2] {
        let both = &self.nodes[node.first as usize..][..2];
        [
            (node.first, both[0].squared_distance(point)),
            (node.first + 1, both[1].squared_distance(point)),
        ]
    }

    /// The nearest triangle within `limit` that no occluding plane hides.
    pub fn nearest(
        &self,
        root: u32,
        point: V3<R>,
        limit: R,
        occluders: Occluders<R>,
    ) -> Option<Facet<R>> {
        let start = [(root, self.nodes[root as usize].squared_distance(point))];
        self.search(&start, point, limit, occluders, |_| ())
    }

    /// Like [`Self::nearest`], but searches under each of `starts`, which are nodes with their
    /// squared distances. `ends` is called with each node within `limit` at which the descent
    /// stops.
    #[inline]
    fn search(
        &self,
        starts: &[(u32, R)],
        point: V3<R>,
        limit: R,
        occluders: Occluders<R>,
        mut ends: impl FnMut((u32, R)),
    ) -> Option<Facet<R>> {
        // An edge must be clearly nearer than a face, or rounding would tilt the normal at a seam.
        let handicap = R::of(ROUNDING) * (point.length() + R::of(1.0));
        let occluders = Occluders { slack: occluders.slack + handicap, ..occluders };
        let mut best = None;
        let mut least = limit;
        let mut stack = [(0, R::ZERO); DEEPEST];
        let mut depth = 0;
        let mut starts = starts.iter().copied();
        while let Some(mut next) = if depth > 0 {
            depth -= 1;
            Some(stack[depth])
        } else {
            starts.next()
        } {
            let leaf = loop {
                let node = &self.nodes[next.0 as usize];
                let bound = next.1;
                if bound >= least * least
                    || occluders.hides(bound, |normal| node.span(point, normal))
                {
                    break 0..0;
                }
                if node.count > 0 {
                    break node.first..node.first + node.count;
                }
                let [a, b] = self.children(node, point);
                [next, stack[depth]] = if a.1 < b.1 { [a, b] } else { [b, a] };
                depth += usize::from(stack[depth].1 < limit * limit);
            };
            if next.1 < limit * limit {
                ends(next);
            }
            for number in leaf {
                let triangle = &self.triangles[number as usize];
                let face = triangle.face(point, number);
                if face.distance >= least {
                    continue;
                }
                let facet = triangle.nearest(point, face);
                let rank = facet.distance + if facet.is_face { R::ZERO } else { handicap };
                let square = facet.distance * facet.distance;
                if rank < least && !occluders.hides(square, |normal| triangle.span(point, normal)) {
                    best = Some(facet);
                    least = rank;
                }
            }
        }
        best
    }

    /// The planes that keep a ball of `radius` off all of the mesh within `limit` of its centre,
    /// nearest first, and their number. An edge's plane is taken where `path` meets the edge.
    pub fn facets(
        &self,
        (root, flat): (u32, R),
        (point, path): (V3<R>, V3<R>),
        radius: R,
        limit: R,
    ) -> ([Facet<R>; FACETS], usize) {
        let mut facets = [Facet::default(); FACETS];
        let slack = flat * radius.max(R::of(0.1));
        // The first search records the branches that later ones need, unless there are too many.
        let mut branches = [(0, R::ZERO); DEEPEST];
        let mut left = 0;
        let root = [(root, self.nodes[root as usize].squared_distance(point))];
        for count in 0..FACETS {
            let occluders = Occluders {
                facets: &facets[..count],
                slack,
                both_sides: false,
                radius,
                travel: limit - radius,
            };
            let nearest = if count == 0 {
                self.search(&root, point, limit, Occluders::NONE, |branch| {
                    branches[left % DEEPEST] = branch;
                    left += 1;
                })
            } else {
                self.search(branches.get(..left).unwrap_or(&root), point, limit, occluders, |_| ())
            };
            let Some(facet) = nearest else { return (facets, count) };
            // A triangle that rises from a hidden edge uses its face, as the edge would trip the
            // ball.
            let face = self.triangles[facet.triangle as usize].face(point, facet.triangle);
            let rises = occluders
                .hides(R::ZERO, |normal| [-facet.distance * facet.normal.dot(normal); 2])
                && face.distance >= facets[0].distance.min(radius) - slack;
            facets[count] = if rises { face } else { self.predicted(facet, point, (radius, path)) };
        }
        (facets, FACETS)
    }

    #[inline]
    fn predicted(&self, facet: Facet<R>, point: V3<R>, ball: (R, V3<R>)) -> Facet<R> {
        if facet.is_face {
            return facet;
        }
        let triangle = &self.triangles[facet.triangle as usize];
        let plane = along_path((facet.distance, facet.normal), ball, |way| {
            let there = triangle.nearest(point + way, triangle.face(point + way, facet.triangle));
            (there.distance, there.normal)
        });
        Facet { normal: plane.normal, distance: plane.distance, ..facet }
    }
}

/// A sort key that orders a sphere's facets alike from step to step, so that each keeps its
/// history. Facets that it touches or will touch come first, and each group is ordered by
/// direction.
#[inline]
pub fn precedence<R: Real>(normal: V3<R>, gap_after_step: R, touching: R) -> R {
    let lean = normal.dot(V3::new(0.13, 0.31, 0.94).map(R::of));
    if gap_after_step < touching { lean + R::of(4.0) } else { lean }
}
