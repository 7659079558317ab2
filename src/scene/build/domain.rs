//! Builds the sinks and the periodic boundaries.

use glam::{BVec3, DVec3};

use crate::model::{Extent, Period, Sink, Units, Zone};
use crate::scene::description::{Description, Domain, Numbers, Region, WallShape};
use crate::scene::geometry::catalogue::plain;
use crate::scene::geometry::walls::Placed;

pub const MOST_SINKS: usize = 255;
/// The shortest period, in diameters. In a shorter one, a grain could touch two images of another.
pub const SHORTEST_PERIOD: f64 = 4.0;
/// The coordinate of an unbounded side of the domain, in solver units.
const BOUNDLESS: f64 = 1e30;

impl Domain {
    pub fn repeats(&self) -> [bool; 3] {
        [0, 1, 2].map(|axis| self.periodic.iter().any(|&it| it as usize == axis))
    }

    /// The period along each axis, or zero if that axis is not periodic.
    pub fn periods(&self) -> DVec3 {
        DVec3::select(
            BVec3::from(self.repeats()),
            DVec3::from(self.max.0) - DVec3::from(self.min.0),
            DVec3::ZERO,
        )
    }

    pub fn period(&self, units: Units) -> Option<Period> {
        let start = DVec3::select(BVec3::from(self.repeats()), self.min.0.into(), DVec3::ZERO);
        let start = units.point(start.to_array());
        let size = units.point(self.periods().to_array());
        (!self.periodic.is_empty()).then_some(Period { start, size })
    }

    /// The planes of the periodic boundaries, as walls that keep new grains from straddling them.
    pub fn seams(&self) -> impl Iterator<Item = Placed> {
        let axes = (0..3).filter(|&axis| self.repeats()[axis]);
        axes.flat_map(|axis| [(axis, self.min, 1.0), (axis, self.max, -1.0)]).map(
            |(axis, corner, sign)| {
                let [point, normal] =
                    [corner.0[axis], sign].map(|it| Numbers((DVec3::AXES[axis] * it).to_array()));
                Placed::new(&WallShape::Plane { point, normal })
            },
        )
    }
}

impl Region {
    pub fn zone(self, units: Units) -> Zone {
        let cone = |from: Numbers<3>, to: Numbers<3>, radii: [f64; 2]| {
            let axis = (DVec3::from(to.0) - DVec3::from(from.0)) / units.metres;
            let radii = radii.map(|radius| radius / units.metres);
            (from, Extent::Cone { axis: plain(axis.normalize()), radii, length: axis.length() })
        };
        let (anchor, extent) = match self {
            Self::Box { min, max } => {
                // No grain lies further from the origin than this, and an anchor must not.
                let far = Units::FARTHEST * units.metres;
                let min = Numbers(min.0.map(|x| x.max(-far)));
                (min, Extent::Block(units.vector(max.0) - units.vector(min.0)))
            }
            Self::Cylinder { from, to, radius } => cone(from, to, [radius; 2]),
            Self::Cone { from, to, radii } => cone(from, to, radii.0),
        };
        Zone { anchor: units.point(anchor.0), extent }
    }
}

impl Description {
    /// The scene's sinks, and last the one for grains that escape. `middle` is a point amid the
    /// grains.
    pub fn sinks(&self, units: Units, middle: DVec3) -> Vec<Sink> {
        let sinks = self.sinks.iter().map(|sink| {
            let below = || Zone {
                anchor: [0, 0, units.quanta(sink.below.unwrap_or(0.0)).clamp(-1 << 61, 1 << 61)],
                extent: Extent::Below,
            };
            Sink {
                name: sink.name.clone(),
                zone: sink.region.map_or_else(below, |region| region.zone(units)),
                sieves: sink.sieves.clone(),
            }
        });
        let escape = self.domain.iter().map(|domain| {
            let side = |corner: Numbers<3>, open: f64| {
                let side = ((DVec3::from(corner.0) - middle) / units.metres)
                    .clamp(DVec3::splat(-BOUNDLESS), DVec3::splat(BOUNDLESS));
                plain(DVec3::select(BVec3::from(domain.repeats()), DVec3::splat(open), side))
            };
            let extent = Extent::Outside {
                min: side(domain.min, -BOUNDLESS),
                max: side(domain.max, BOUNDLESS),
            };
            Sink {
                name: Sink::ESCAPED.into(),
                zone: Zone { anchor: units.point(middle.to_array()), extent },
                sieves: Vec::new(),
            }
        });
        sinks.chain(escape).collect()
    }
}
