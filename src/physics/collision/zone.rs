//! Whether a point lies in a zone.

use crate::model::{Extent, Grain, Point, V3, Zone};
use crate::physics::dynamics::motion::offset;

impl Zone {
    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        let within = |min: V3<f64>, max: V3<f64>| {
            let point = offset::<f64>(point, self.anchor);
            let over = (point - min).to_array();
            let under = (max - point).to_array();
            over.iter().all(|&x| x >= 0.0) && under.iter().all(|&x| x > 0.0)
        };
        match self.extent {
            Extent::Everywhere => true,
            Extent::Below => point[2] < self.anchor[2],
            Extent::Block(size) => within(V3::default(), size),
            Extent::Outside { min, max } => !within(min, max),
            Extent::Cone { axis, radii: [near, far], length } => {
                let point = offset::<f64>(point, self.anchor);
                let along = point.dot(axis) / length;
                (0.0..1.0).contains(&along)
                    && point.across(axis).length() < near + (far - near) * along
            }
        }
    }
}

impl<R> Grain<R> {
    /// Marks the grain as removed by the first of `sinks` that contains it.
    #[inline]
    pub fn mark_removed(&mut self, sinks: &[(Zone, u8)]) {
        if self.sink.is_none() {
            self.sink = sinks.iter().find(|sink| sink.0.contains(self.position)).map(|sink| sink.1);
        }
    }
}
