//! Builds the BVH of a mesh: a tree of oriented boxes round its triangles.

use glam::{DMat3, DVec3};

use super::catalogue::plain;
use crate::model::{Bvh, Node, Triangle, V3};
use crate::physics::collision::mesh::ROUNDING;

const LEAF: usize = 2;

fn wide(vector: V3<f64>) -> DVec3 {
    vector.to_array().into()
}

/// Builds a BVH. Triangles without area are dropped, since their neighbours have the same edges.
pub fn grow(corners: impl Iterator<Item = [DVec3; 3]>) -> Bvh<f64> {
    let triangle = |([a, b, c], number): ([DVec3; 3], u32)| {
        let normal = (b - a).cross(c - a);
        let longest =
            [b - a, c - b, a - c].map(DVec3::length_squared).into_iter().fold(0.0, f64::max);
        let normal = normal.try_normalize().filter(|_| normal.length() > 1e-12 * longest)?;
        Some(Triangle {
            corners: [a, b, c].map(plain),
            normal: plain(normal),
            level: normal.dot(a),
            number,
        })
    };
    let mut triangles: Vec<_> = corners.zip(0..).filter_map(triangle).collect();
    let mut nodes = vec![Node::default(); usize::from(!triangles.is_empty())];
    let mut pending = vec![(0, 0..triangles.len()); nodes.len()];
    while let Some((node, range)) = pending.pop() {
        let own = &mut triangles[range.clone()];
        let first = range.start as u32;
        let count = own.len() as u32;
        nodes[node] = Node { first, count, ..enclose(own) };
        if own.len() > LEAF {
            let middle = range.start + halve(own, nodes[node].frame);
            nodes[node].first = nodes.len() as u32;
            nodes[node].count = 0;
            pending
                .extend([(nodes.len(), range.start..middle), (nodes.len() + 1, middle..range.end)]);
            nodes.extend([Node::default(); 2]);
        }
    }
    Bvh { nodes, triangles }
}

/// Fits a box with one axis along the mean normal, and one along the widest spread across that
/// normal.
fn enclose(triangles: &[Triangle<f64>]) -> Node<f64> {
    let corners = || triangles.iter().flat_map(|it| it.corners.map(wide));
    let normal = triangles.iter().fold(DVec3::ZERO, |sum, it| {
        let [a, b, c] = it.corners.map(wide);
        let area = (b - a).cross(c - a);
        sum + area * area.dot(sum).signum()
    });
    let z = normal.normalize_or(DVec3::Z);
    let mean = corners().sum::<DVec3>() / (3 * triangles.len()) as f64;
    let (u, v) = z.any_orthonormal_pair();
    let (mixed, lopsided) = corners().fold((0.0, 0.0), |(mixed, lopsided), corner| {
        let (x, y) = ((corner - mean).dot(u), (corner - mean).dot(v));
        (mixed + 2.0 * x * y, lopsided + x * x - y * y)
    });
    let (sine, cosine) = (0.5 * f64::atan2(mixed, lopsided)).sin_cos();
    let x = u * cosine + v * sine;
    let axes = DMat3::from_cols(x, z.cross(x), z);
    let local = corners().map(|corner| axes.transpose() * (corner - mean));
    let (min, max) =
        local.fold((DVec3::MAX, DVec3::MIN), |(min, max), it| (min.min(it), max.max(it)));
    Node {
        centre: plain(mean + axes * (0.5 * (min + max))),
        half: plain(0.5 * (max - min)),
        frame: [0, 1, 2].map(|row| plain(axes.row(row))),
        ..Node::default()
    }
}

/// Splits at the median along the axis on which the centres spread most. Returns the median's
/// index.
fn halve(triangles: &mut [Triangle<f64>], frame: [V3<f64>; 3]) -> usize {
    let back = DMat3::from_cols_array_2d(&frame.map(V3::to_array));
    let centre = |it: &Triangle<f64>| back * wide(it.corners[0] + it.corners[1] + it.corners[2]);
    let (min, max) = triangles
        .iter()
        .map(centre)
        .fold((DVec3::MAX, DVec3::MIN), |(min, max), it| (min.min(it), max.max(it)));
    let axis = (max - min).max_position();
    let middle = triangles.len() / 2;
    triangles.select_nth_unstable_by(middle, |a, b| {
        centre(a)[axis].total_cmp(&centre(b)[axis]).then(a.number.cmp(&b.number))
    });
    middle
}

impl Bvh<f64> {
    /// Adds a tree, measured from `origin` and then scaled. Returns its root node.
    pub fn add_mesh(&mut self, tree: &Self, origin: DVec3, scale: f64) -> u32 {
        let (root, first) = (self.nodes.len() as u32, self.triangles.len() as u32);
        let place = |point: V3<f64>| (point - plain(origin)) * scale;
        self.nodes.extend(tree.nodes.iter().map(|node| {
            let centre = place(node.centre);
            let half = node.half * scale;
            // The box must still contain its triangles after rounding to single precision.
            let pad = 0.25 * ROUNDING * (centre.length() + half.length());
            let first = node.first + if node.count == 0 { root } else { first };
            Node { centre, half: half.map(|half| half + pad), first, ..*node }
        }));
        self.triangles.extend(tree.triangles.iter().map(|it| {
            let corners = it.corners.map(place);
            Triangle { corners, level: it.normal.dot(corners[0]), ..*it }
        }));
        root
    }
}
