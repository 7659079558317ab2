//! Draws snapshots on the CPU, with no display and no GPU.

mod camera;
mod canvas;
mod colours;
mod files;
mod framing;
mod image;
mod legend;
mod map;
mod marks;
mod solids;
mod walls;

use std::collections::BTreeSet;

use self::camera::Camera;
pub use self::camera::View;
use self::canvas::Canvas;
pub use self::colours::Colouring;
use self::colours::Palette;
pub use self::files::{Film, encode_png, jpeg, write_png};
use self::framing::Slice;
pub use self::framing::{Cut, is_deep};
pub use self::image::Image;
use self::marks::Mark;
pub use self::marks::marks;
use self::walls::{Finish, Pane};
use super::read::Run;
use crate::Result;
use crate::io::results::{Bounds, Facet, Figure, Plane, Snapshot, Solid, block, cut_planes};
use crate::model::Model;

/// The camera and colours are fitted to enough frames to hold this many solids and facets. A
/// machine needs many frames, or they might all catch it at one phase of its cycle.
const GLIMPSED: usize = 100_000;
/// The least and the greatest number of frames to fit the camera and colours to.
const GLIMPSES: [usize; 2] = [7, 200];

/// The options of a picture. Any that is `None` is chosen to suit the scene.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub size: [u16; 2],
    pub colouring: Colouring,
    pub range: Option<[f64; 2]>,
    pub view: Option<View>,
    pub cut: Option<Cut>,
}

impl Style {
    pub fn new(size: [u16; 2], colouring: Colouring) -> Self {
        Self { size, colouring, range: None, view: None, cut: None }
    }
}

/// What a picture needs to know of a scene besides its frames.
#[derive(Default)]
pub struct Cast {
    pub groups: Vec<String>,
    /// Whether each named wall moves.
    pub moves: Vec<bool>,
    pub marks: Vec<Mark>,
}

impl Cast {
    pub fn of_run(run: &Run) -> Self {
        Self::new(&run.setup.groups, &run.setup.walls, &run.setup.moving)
    }

    pub fn of_model(model: &Model) -> Self {
        Self::new(&model.groups, &model.wall_names, &model.moving_walls())
    }

    fn new(groups: &[String], walls: &[String], moving: &[String]) -> Self {
        Self {
            groups: groups.into(),
            moves: walls.iter().map(|it| moving.contains(it)).collect(),
            marks: Vec::new(),
        }
    }
}

/// A camera and a palette that stay fixed for a whole run.
pub struct Stage {
    camera: Camera,
    bounds: Bounds,
    slice: Option<Slice>,
    palette: Palette,
    /// The bodies that contain the grains. Their box parts are drawn translucent, like walls.
    vessels: BTreeSet<u32>,
    cast: Cast,
}

impl Stage {
    /// A few thinned frames, which stand for the whole of a run.
    pub fn sample_frames(run: &Run) -> Result<Vec<Snapshot>> {
        let glimpse = |number| run.frames.frame(number).map(framing::thinned);
        let take = |count| -> Result<Vec<_>> {
            run.frames.spread(count).into_iter().map(glimpse).collect()
        };
        let [few, many] = GLIMPSES;
        let first = take(few)?;
        let figures = first.iter().map(|it| it.solids().count() + it.facets.len()).max();
        match (GLIMPSED / figures.unwrap_or(0).max(1)).min(many) {
            count if count > few => take(count),
            _ => Ok(first),
        }
    }

    pub fn new(sample_frames: &[Snapshot], cast: Cast, style: Style) -> Self {
        let marked = || cast.marks.iter().flat_map(|mark| mark.lines.concat());
        let bounds = framing::bounds(sample_frames, Bounds::of(marked()));
        let view = style.view.unwrap_or_else(|| framing::best_view(sample_frames, bounds));
        let palette = Palette::new(sample_frames, &cast.groups, style.colouring, style.range);
        let outline = sample_frames.iter().flat_map(|it| framing::outline(it, bounds));
        let planes = sample_frames.iter().flat_map(|it| planes_within(&it.facets, bounds));
        let points: Vec<_> =
            outline.chain(planes.flat_map(|facet| facet.corners)).chain(marked()).collect();
        Self {
            camera: Camera::fitted(view, &points, style.size, legend::margins(&palette.legend())),
            bounds,
            slice: style.cut.map(|cut| cut.through(sample_frames, view)),
            palette,
            vessels: framing::vessels(sample_frames),
            cast,
        }
    }

    /// Records the starting heights of new grains. Frames must therefore come in order.
    pub fn meet(&mut self, snapshot: &Snapshot) {
        self.palette.meet(&snapshot.grains);
    }

    pub fn draw(&mut self, snapshot: &Snapshot) -> Image {
        self.meet(snapshot);
        let is_shown = |grain: &&Solid| self.slice.is_none_or(|it| it.keeps(grain.position));
        let (panes, parts): (Vec<_>, Vec<_>) = snapshot
            .parts
            .iter()
            .partition(|part| part.figure == Figure::Box && self.vessels.contains(&part.id));
        let grains =
            snapshot.grains.iter().filter(is_shown).map(|it| (it, self.palette.of_grain(it)));
        let solids = grains.chain(parts.into_iter().map(|it| (it, self.palette.of_part(it))));

        let mut facets = planes_within(&snapshot.facets, self.bounds);
        facets.extend(snapshot.facets.iter().filter(|facet| !facet.is_plane));
        facets.extend(panes.into_iter().flat_map(sides_of));

        let mut canvas = Canvas::new(self.camera.samples());
        let grain = solids::draw(&mut canvas, &self.camera, solids);
        canvas.shade_hollows(grain);
        let moves = |it: &Facet| {
            it.wall.is_none_or(|wall| self.cast.moves.get(wall as usize) == Some(&true))
        };
        let (moving, still): (Vec<_>, Vec<_>) = facets.into_iter().partition(moves);
        walls::draw(&mut canvas, &self.camera, [&still, &moving]);
        let mut image = self.marked(canvas);
        legend::draw(
            &mut image,
            snapshot.time,
            self.camera.pixels_per_metre(),
            &self.palette.legend(),
        );
        image
    }

    /// Finishes a canvas, with the marks and their names on top.
    fn marked(&self, mut canvas: Canvas) -> Image {
        let marks = &self.cast.marks;
        let strokes = marks.iter().flat_map(|mark| {
            mark.lines.iter().flat_map(|&line| {
                walls::stroke(&self.camera, line, 2.0, mark.colour, Finish::Showing)
            })
        });
        canvas.paint(&strokes.collect::<Vec<_>>(), Pane::heights, Pane::paint);
        let mut image = canvas.resolved();
        for Mark { name, colour, lines } in marks {
            let place = self.camera.project(lines[0][1]) / canvas::SAMPLES as f32;
            image.label([place.x as usize, place.y as usize], name, canvas::bytes_of(*colour));
        }
        image
    }
}

/// Clips the planes to `bounds`, since each frame stores them clipped round its own grains.
fn planes_within(facets: &[Facet], bounds: Bounds) -> Vec<Facet> {
    let mut pieces: Vec<_> = facets.iter().filter(|facet| facet.is_plane).collect();
    pieces.retain(|facet| facet.normal() != glam::DVec3::ZERO);
    pieces.dedup_by(|a, b| a.corners[0] == b.corners[0] && a.normal().dot(b.normal()) > 0.999);
    let plane = |it: &Facet| Plane { point: it.corners[0], normal: it.normal(), wall: it.wall };
    cut_planes(&pieces.into_iter().map(plane).collect::<Vec<_>>(), bounds)
}

fn sides_of(part: &Solid) -> impl Iterator<Item = Facet> {
    let half = glam::Vec3::from(part.semi_axes).as_dvec3();
    block(Bounds { low: -half, high: half }).map(|corners| Facet {
        corners: corners.map(|corner| part.position + part.turn() * corner),
        wall: None,
        is_plane: false,
    })
}

#[cfg(test)]
mod tests;
