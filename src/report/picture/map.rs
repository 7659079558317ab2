//! Draws a wall with each triangle in the colour of its wear or its load.

use glam::DVec3;

use super::camera::{Camera, View};
use super::canvas::Canvas;
use super::colours::{Legend, on_scale};
use super::image::Image;
use super::walls::{Finish, Pane};
use super::{Style, legend};
use crate::io::results::Facet;
use crate::report::read::WallMap;

impl WallMap {
    pub fn highest(&self) -> f64 {
        self.facets.iter().map(|it| it.1).fold(0.0, f64::max)
    }

    /// Only the size, the range and the view of `style` count.
    pub fn draw(&self, time: f64, style: Style) -> Image {
        let range @ [low, high] = style
            .range
            .unwrap_or([0.0, Some(self.highest()).filter(|&it| it > 0.0).unwrap_or(1.0)]);
        let legend = Legend::Scale { title: self.title, range };
        let corners: Vec<_> = self.facets.iter().flat_map(|it| it.0.corners).collect();
        let camera = Camera::fitted(
            style.view.unwrap_or_else(|| self.best_view()),
            &corners,
            style.size,
            legend::margins(&legend),
        );
        let pane = |(facet, value): &(Facet, f64)| {
            let shade = 0.8 + 0.2 * facet.normal().dot(camera.towards_eye()).abs() as f32;
            Pane::new(
                facet.corners.map(|it| camera.project(it)),
                on_scale((value - low) / (high - low)) * shade,
                Finish::Opaque,
            )
        };
        let mut canvas = Canvas::new(camera.samples());
        canvas.paint(&self.facets.iter().map(pane).collect::<Vec<_>>(), Pane::heights, Pane::paint);
        let mut image = canvas.resolved();
        legend::draw(&mut image, time, camera.pixels_per_metre(), &legend);
        image
    }

    /// A view from above, and a little aside, of the side that has the highest values.
    fn best_view(&self) -> View {
        let upwards =
            |(facet, value): &(Facet, f64)| facet.normal() * value.copysign(facet.normal().z);
        let facing = self.facets.iter().map(upwards).sum::<DVec3>().normalize_or(DVec3::NEG_Y);
        View {
            azimuth: facing.x.atan2(-facing.y).to_degrees() - 30.0,
            elevation: facing.z.asin().to_degrees().clamp(20.0, 50.0),
        }
    }
}
