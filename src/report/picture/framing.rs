//! Chooses which part of a scene to show, and from where.

use std::collections::BTreeSet;
use std::str::FromStr;

use glam::DVec3;

use super::camera::View;
use crate::io::results::{Bounds, Facet, Snapshot, Solid};

/// This many grains or triangles are enough to show where the rest are.
const ENOUGH: usize = 20_000;
/// The share of the grains that may lie outside the picture on each side, if they lie far out.
const STRAYS: f64 = 0.01;

pub fn thinned(mut snapshot: Snapshot) -> Snapshot {
    let stride = snapshot.grains.len().div_ceil(ENOUGH).max(1);
    snapshot.grains = snapshot.grains.iter().step_by(stride).copied().collect();
    if snapshot.facets.len() > ENOUGH {
        // Consecutive triangles lie close together, so their bounding box can stand for them.
        let (mut planes, rest): (Vec<_>, Vec<_>) =
            snapshot.facets.iter().partition(|it| it.is_plane);
        planes.extend(rest.chunks(rest.len().div_ceil(ENOUGH).max(1)).map(|run: &[Facet]| {
            let Bounds { low, high } = Bounds::of(run.iter().flat_map(|facet| facet.corners));
            Facet { corners: [low, high, run[0].corners[0]], ..run[0] }
        }));
        snapshot.facets = planes;
    }
    snapshot
}

/// The value below which the given share of the values lies.
pub fn quantile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    let place = (values.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*values.select_nth_unstable_by(place, f64::total_cmp).1)
}

/// The bounding box of the grains, without the few that lie far from the rest.
fn bulk_of(grains: &[Solid]) -> Bounds {
    let corner = |share| {
        DVec3::from([0, 1, 2].map(|axis| {
            quantile(grains.iter().map(|it| it.position[axis]).collect(), share).unwrap_or(0.0)
        }))
    };
    let core = Bounds { low: corner(STRAYS), high: corner(1.0 - STRAYS) };
    let near = core.grown(0.15 * core.size().max_element());
    Bounds::of_solids(grains.iter().filter(|grain| near.holds(grain.position)))
}

fn of_solids(sample_frames: &[Snapshot]) -> Option<Bounds> {
    let each =
        sample_frames.iter().map(|it| bulk_of(&it.grains).with(Bounds::of_solids(&it.parts)));
    each.fold(Bounds::EMPTY, Bounds::with).some()
}

/// The box to show: the grains, the bodies, what is `marked`, and the walls near them. A wall far larger than the rest
/// runs out of the picture.
pub fn bounds(sample_frames: &[Snapshot], marked: Bounds) -> Bounds {
    let facets = || sample_frames.iter().flat_map(|it| &it.facets);
    let walls = Bounds::of(facets().filter(|it| !it.is_plane).flat_map(|it| it.corners));
    let Some(solids) = of_solids(sample_frames).unwrap_or(Bounds::EMPTY).with(marked).some() else {
        return walls.some().unwrap_or(Bounds::UNIT);
    };
    let near = solids.grown(3.0 * solids.size().max_element());
    let centre = solids.centre();
    let feet = facets()
        .filter(|it| it.is_plane)
        .map(|it| centre - it.normal() * (centre - it.corners[0]).dot(it.normal()));
    let all = solids.with(Bounds::of(feet.filter(|&foot| near.holds(foot))));
    let all = walls.within(near).some().map_or(all, |walls| all.with(walls));
    all.grown(0.03 * all.size().max_element())
}

/// Points that the picture must hold.
pub fn outline(snapshot: &Snapshot, bounds: Bounds) -> impl Iterator<Item = DVec3> {
    let solids = snapshot.solids().filter(move |it| bounds.holds(it.position));
    let walls = snapshot.facets.iter().filter(|it| !it.is_plane).flat_map(|it| it.corners);
    let corners = solids.flat_map(|solid| Bounds::of_solids([solid]).corners());
    corners.chain(walls.map(move |corner| corner.max(bounds.low).min(bounds.high)))
}

/// A thin slice of grains is seen from its broad side, and anything else from a corner. Walls that
/// extend far beyond a slice are seen end on.
pub fn best_view(sample_frames: &[Snapshot], all: Bounds) -> View {
    let DVec3 { x, y, z } = of_solids(sample_frames).unwrap_or(Bounds::UNIT).size();
    let (azimuth, elevation) = match () {
        () if z < 0.08 * x.min(y) => (0.0, 75.0),
        () if y < 0.35 * x && all.size().y > 2.0 * x => return View::FRONT,
        () if x < 0.35 * y && all.size().x > 2.0 * y => return View::SIDE,
        () if y < 0.35 * x => (12.0, 10.0),
        () if x < 0.35 * y => (78.0, 10.0),
        () => (25.0, 18.0),
    };
    View { azimuth, elevation }
}

/// Whether the bed is so thick that its surface hides most of its grains.
pub fn is_deep(sample_frames: &[Snapshot]) -> bool {
    sample_frames.iter().any(|snapshot| {
        let widest = snapshot.grains.iter().map(Solid::radius).fold(0.0, f32::max);
        snapshot.grains.len() > 500
            && bulk_of(&snapshot.grains).size().min_element() > 12.0 * f64::from(widest)
    })
}

/// The bodies whose bounds hold most of the grains at some time.
pub fn vessels(sample_frames: &[Snapshot]) -> BTreeSet<u32> {
    let mut vessels = BTreeSet::new();
    for Snapshot { grains, parts, .. } in sample_frames {
        for body in parts.chunk_by(|a, b| a.id == b.id).filter(|body| body.len() > 1) {
            let bounds = Bounds::of_solids(body);
            let held = grains.iter().filter(|grain| bounds.holds(grain.position)).count();
            vessels.extend((2 * held > grains.len()).then_some(body[0].id));
        }
    }
    vessels
}

/// A request to hide the grains on the eye's side of a plane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cut {
    /// The default axis is the one nearest the line of sight.
    pub axis: Option<usize>,
    /// The default level is the middle of the grains.
    pub level: Option<f64>,
}

/// A cut with its defaults resolved for one scene and view.
#[derive(Clone, Copy)]
pub struct Slice {
    axis: usize,
    level: f64,
    towards_eye: f64,
}

impl Cut {
    pub fn through(self, sample_frames: &[Snapshot], view: View) -> Slice {
        let out = view.towards_eye();
        let axis = self.axis.unwrap_or(out.abs().max_position());
        let fullest = sample_frames.iter().max_by_key(|it| it.grains.len());
        let middle = || fullest.map_or(0.0, |it| bulk_of(&it.grains).centre()[axis]);
        Slice { axis, level: self.level.unwrap_or_else(middle), towards_eye: out[axis].signum() }
    }
}

impl Slice {
    pub fn keeps(self, centre: DVec3) -> bool {
        (centre[self.axis] - self.level) * self.towards_eye <= 0.0
    }
}

impl FromStr for Cut {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const CURE: &str = "write half, an axis such as y, or an axis and a place such as y=0.1";
        if text == "half" {
            return Ok(Self::default());
        }
        let (axis, level) = text.split_once('=').map_or((text, None), |it| (it.0, Some(it.1)));
        let axis = ["x", "y", "z"].iter().position(|&name| name == axis.trim()).ok_or(CURE)?;
        let metres = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.is_finite());
        Ok(Self { axis: Some(axis), level: level.map(|it| metres(it).ok_or(CURE)).transpose()? })
    }
}
