//! Cuts space into bands, so that a large bed can be filled and checked one band at a time.

use glam::DVec3;

/// A band is at least this many largest radii thick, so that most of it is far from the others.
const LEAST_THICKNESS: f64 = 32.0;
/// A grain can touch those of a band only within this many largest radii of it.
const MARGIN: f64 = 8.0;

/// The points whose coordinate along an axis lies between two ends.
#[derive(Clone, Copy, PartialEq)]
pub struct Band {
    pub axis: usize,
    pub ends: [f64; 2],
}

impl Band {
    pub const ALL: Self = Self { axis: 0, ends: [f64::NEG_INFINITY, f64::INFINITY] };

    /// At most `count` bands that share the `sample` evenly, across its longest axis.
    pub fn cut(mut sample: Vec<DVec3>, count: usize, largest_radius: f64) -> Vec<Self> {
        let mut spread = |axis: usize| {
            sample.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
            let ends = [1, 9].map(|tenths| sample.get(sample.len() * tenths / 10));
            ends[0].zip(ends[1]).map_or(0.0, |(low, high)| high[axis] - low[axis])
        };
        let axis = DVec3::from([0, 1, 2].map(&mut spread)).max_position();
        spread(axis);
        let (Some(first), Some(last)) = (sample.first(), sample.last()) else {
            return vec![Self::ALL];
        };
        let least = LEAST_THICKNESS * largest_radius;
        let mut edges = vec![f64::NEG_INFINITY];
        for edge in (1..count).map(|band| sample[sample.len() * band / count][axis]) {
            if edge - edges[edges.len() - 1].max(first[axis]) > least && last[axis] - edge > least {
                edges.push(edge);
            }
        }
        edges.push(f64::INFINITY);
        edges.windows(2).map(|ends| Self { axis, ends: [ends[0], ends[1]] }).collect()
    }

    pub fn is_all(self) -> bool {
        self.ends == Self::ALL.ends
    }

    pub fn contains(self, point: DVec3) -> bool {
        (self.ends[0]..self.ends[1]).contains(&point[self.axis])
    }

    /// The band in which a grain can touch one of this band's.
    pub fn surroundings(self, largest_radius: f64) -> Self {
        let margin = MARGIN * largest_radius;
        Self { ends: [self.ends[0] - margin, self.ends[1] + margin], ..self }
    }

    /// Moves a point that is spread evenly over a box, so that it is spread evenly over the band's
    /// part of the box.
    pub fn draw_in(self, mut point: DVec3, corner: DVec3, size: DVec3) -> DVec3 {
        let (start, length) = (corner[self.axis], size[self.axis]);
        if !self.is_all() && length > 0.0 {
            let [low, high] = self.ends.map(|end| end.clamp(start, start + length));
            point[self.axis] = low + (high - low) * (point[self.axis] - start) / length;
        }
        point
    }

    /// Keeps a sphere that is being packed near the band. Each `number` has a ceiling of its own, since
    /// spheres that met a flat one would form a layer.
    pub fn confine(self, centre: &mut DVec3, radius: f64, number: u32) {
        let roughness = f64::from(number.wrapping_mul(0x9e37_79b9)) / f64::from(u32::MAX);
        let ceiling = self.ends[1] + radius * (3.0 * roughness - 2.0);
        centre[self.axis] = centre[self.axis].min(ceiling).max(self.ends[0] - 3.0 * radius);
    }
}
