//! Bounds how far apart two grains may start an epoch and still be paired, and so which regions
//! need a grain as a ghost.

use crate::backend::plan::Plan;
use crate::model::{Grain, Model, Period, QUANTA_PER_UNIT, V3};
use crate::physics::collision::grid::Bounds;
use crate::physics::fluid::FELT_CELLS;

/// The back ends round their swept spheres.
const SLACK: f64 = 1.01;

/// A box in units, as its two ends along each axis. They may be infinite.
pub type Spans = [[f64; 2]; 3];

pub struct Reach {
    /// A grain's reach is its radius times the first, plus the second.
    terms: [f64; 2],
    period: Option<Period>,
    /// The reach of the largest grain.
    furthest: f64,
}

impl Reach {
    /// A ghost is the second end of its pairs, which is the larger. So its own radius bounds both
    /// swept spheres.
    pub fn new(model: &Model, plan: &Plan) -> Self {
        let travel = plan.statistics.top_speed_over_radius * plan.seconds();
        let fall = top_acceleration(model, &plan.statistics.bounds) * plan.fall();
        let mut terms = [1.0 + plan.skin + travel, fall].map(|term| 2.0 * SLACK * term);
        if let Some(fluid) = &model.fluid {
            terms[1] = terms[1].max(fluid.per_cell.map(|cells| FELT_CELLS / cells).length());
        }
        Self { terms, period: model.period, furthest: terms[0] * model.largest_radius + terms[1] }
    }

    /// A region, cut down to the periodic box.
    pub fn spans(&self, region: Bounds) -> Spans {
        std::array::from_fn(|axis| {
            let end = |unit: i32, open: i32| match unit == open {
                true => f64::INFINITY.copysign(open.into()),
                false => unit.into(),
            };
            let span = [end(region.min[axis], i32::MIN), end(region.max[axis], i32::MAX) + 1.0];
            self.period_along(axis)
                .map_or(span, |[start, size]| span.map(|it| it.clamp(start, start + size)))
        })
    }

    pub fn needs(&self, region: &Spans, grain: &Grain<f64>) -> bool {
        let centre = grain.position.map(|quanta| [quanta as f64 / QUANTA_PER_UNIT; 2]);
        self.gap(region, &centre) < self.terms[0] * grain.radius + self.terms[1]
    }

    /// Whether either region could need a grain of the other.
    pub fn are_neighbours(&self, a: &Spans, b: &Spans) -> bool {
        // Both ranks must come to the same answer, however the gap rounds.
        self.gap(a, b).min(self.gap(b, a)) < self.furthest
    }

    /// The part of a region from which no other region needs a grain.
    pub fn interior(&self, region: Bounds) -> Bounds {
        self.widened(region, -self.furthest)
    }

    /// The part of the `bed` that a region's grains and ghosts lie in, apart from periodic images.
    pub fn surroundings(&self, region: Bounds, bed: Bounds) -> Bounds {
        let wide = self.widened(region, self.furthest);
        Bounds {
            min: std::array::from_fn(|axis| wide.min[axis].max(bed.min[axis])),
            max: std::array::from_fn(|axis| wide.max[axis].min(bed.max[axis])),
        }
    }

    fn widened(&self, mut region: Bounds, by: f64) -> Bounds {
        for (axis, [low, high]) in self.spans(region).into_iter().enumerate() {
            if (region.min[axis], region.max[axis]) != (i32::MIN, i32::MAX) {
                region.min[axis] = (low - by).ceil() as i32;
                region.max[axis] = (high + by - 1.0).floor() as i32;
            }
        }
        region
    }

    fn gap(&self, a: &Spans, b: &Spans) -> f64 {
        let [x, y, z] = std::array::from_fn(|axis| {
            let size = self.period_along(axis).map_or(0.0, |period| period[1]);
            let apart =
                |shift: f64| (a[axis][0] - b[axis][1] - shift).max(b[axis][0] + shift - a[axis][1]);
            apart(0.0).min(apart(size)).min(apart(-size)).max(0.0)
        });
        V3::new(x, y, z).length()
    }

    /// The start and the size of the period along an axis that repeats.
    fn period_along(&self, axis: usize) -> Option<[f64; 2]> {
        let period = self.period.filter(|period| period.size[axis] > 0)?;
        Some([period.start[axis], period.size[axis]].map(|quanta| quanta as f64 / QUANTA_PER_UNIT))
    }
}

/// A field pulls harder further out than it did at the start.
fn top_acceleration(model: &Model, bed: &Bounds) -> f64 {
    let medium = model.shapes.as_ref().map(|shapes| &shapes.medium);
    let Some(field) = medium.filter(|it| !it.has_drag() && it.gradient != [V3::default(); 3])
    else {
        return model.acceleration;
    };
    let around = bed.union(Bounds::around(field.anchor)).size();
    model.acceleration + 2.0 * V3::from(around).length() / model.field_time.powi(2)
}
