//! Finds the separation of any two shapes by brute force, in double precision. It shares no code
//! with the narrowphase: each shape is a family of convex pieces, given by their support functions.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

/// Beyond this gap, a rough value will do.
const NEAR: f64 = 0.03;

#[derive(Clone, Copy, Debug)]
pub enum Piece {
    Rod { ends: [DVec3; 2], radius: f64 },
    Ellipsoid { centre: DVec3, turn: DQuat, radii: DVec3 },
    Block { centre: DVec3, turn: DQuat, half: DVec3 },
    HalfSpace { point: DVec3, normal: DVec3 },
}

#[derive(Clone, Debug)]
pub enum Figure {
    Pieces(Vec<Piece>),
    /// A rod turned about an axis through a point.
    Turned {
        point: DVec3,
        axis: DVec3,
        ends: [DVec3; 2],
        radius: f64,
    },
}

impl Piece {
    fn support(&self, way: DVec3) -> f64 {
        match *self {
            Self::Rod { ends: [a, b], radius } => a.dot(way).max(b.dot(way)) + radius,
            Self::Ellipsoid { centre, turn, radii } => {
                centre.dot(way) + (turn.inverse() * way * radii).length()
            }
            Self::Block { centre, turn, half } => {
                centre.dot(way) + (turn.inverse() * way).abs().dot(half)
            }
            Self::HalfSpace { point, .. } => point.dot(way),
        }
    }

    fn gap(&self, other: &Self) -> f64 {
        let along = |way: DVec3| -self.support(-way) - other.support(way);
        match (*self, *other) {
            (_, Self::HalfSpace { normal, .. }) => along(normal),
            (Self::Rod { ends: [a, b], radius }, Self::Rod { ends: [c, d], radius: theirs })
                if a == b =>
            {
                let part = ((a - c).dot(d - c) / c.distance_squared(d).max(1e-300)).clamp(0.0, 1.0);
                a.distance(c.lerp(d, part)) - radius - theirs
            }
            _ => highest(along),
        }
    }
}

/// The maximum of `height` over all directions, searched on each face of a cube. Nested line
/// searches find the peak of a concave function even if it has ridges.
fn highest(height: impl Fn(DVec3) -> f64) -> f64 {
    let on_face = |face: usize| {
        let [out, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(face + turn) % 3]);
        let out = if face < 3 { out } else { -out };
        // This has the sign of the gap minus `level`, and is concave if `level` is not negative.
        let above = |level: f64, x: f64, y: f64| {
            let way = out + u * x + v * y;
            (height(way.normalize()) - level) * way.length()
        };
        let climb = |level: f64| {
            let x = peak(|x| above(level, x, peak(|y| above(level, x, y))));
            height((out + u * x + v * peak(|y| above(level, x, y))).normalize())
        };
        let first = climb(0.0);
        if first.abs() < NEAR { climb(climb(first)).max(first) } else { first }
    };
    (0..6).map(on_face).fold(f64::MIN, f64::max)
}

/// The argument in -1 to 1 that maximises `height`, by golden-section search.
fn peak(height: impl Fn(f64) -> f64) -> f64 {
    const PART: f64 = 0.381_966_011_250_105;
    let mut near = -1.0;
    let mut far = 1.0;
    let mut best = (near + 2.0 * PART, height(near + 2.0 * PART));
    for _ in 0..32 {
        let next = best.0 + PART * (far - best.0);
        let next = (next, height(next));
        if next.1 > best.1 {
            near = best.0;
            best = next;
        } else {
            far = near;
            near = next.0;
        }
    }
    best.0
}

/// The angle and value of the minimum of `height` over a circle. The lowest local minima among
/// `samples` even angles are refined.
fn lowest(samples: usize, height: impl Fn(f64) -> f64) -> (f64, f64) {
    let pitch = TAU / samples as f64;
    let heights: Vec<_> = (0..samples).map(|index| height(pitch * index as f64)).collect();
    let is_dip = |&at: &usize| {
        heights[at] <= heights[(at + 1) % samples].min(heights[(at + samples - 1) % samples])
    };
    let mut dips: Vec<_> = (0..samples).filter(is_dip).collect();
    dips.sort_by(|&a, &b| heights[a].total_cmp(&heights[b]));
    let close_in = |&at: &usize| {
        (1..14).fold((pitch * at as f64, heights[at]), |best, halvings| {
            let tries = [-1.0, 1.0].map(|side| best.0 + side * pitch / f64::from(1 << halvings));
            tries
                .into_iter()
                .map(|angle| (angle, height(angle)))
                .fold(best, |a, b| if b.1 < a.1 { b } else { a })
        })
    };
    dips.iter().take(4).map(close_in).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
}

impl Figure {
    fn least(&self, gap: &dyn Fn(&Piece) -> f64) -> f64 {
        match *self {
            Self::Pieces(ref pieces) => pieces.iter().map(gap).fold(f64::MAX, f64::min),
            Self::Turned { point, axis, ends, radius } => {
                let rod = |angle| Piece::Rod {
                    ends: ends.map(|end| point + DQuat::from_axis_angle(axis, angle) * end),
                    radius,
                };
                lowest(48, |angle| gap(&rod(angle))).1
            }
        }
    }

    pub fn separation(&self, other: &Self) -> f64 {
        self.least(&|own| other.least(&|theirs| own.gap(theirs)))
    }
}
