//! Checks the shapes of grains, bodies, walls and regions.

use crate::Result;
use crate::scene::description::numbers::HUGE;
use crate::scene::description::{Description, Numbers, Shape, WallShape};
use crate::scene::geometry::catalogue::Traits;
use crate::scene::parse::document::Document;

impl Document<'_> {
    pub fn check_solid(
        &self,
        keys: &Description,
        path: &str,
        shape: Option<&Shape>,
        traits: &Traits,
    ) -> Result<()> {
        self.check_traits(keys, path, traits)?;
        if let Some((key, problem)) = shape.and_then(Shape::fault) {
            return Err(self.error(&format!("{path}.shape.{key}"), problem));
        }
        let misfit = shape.and_then(|shape| shape.misfit(traits));
        misfit.map_or(Ok(()), |(key, problem)| Err(self.error(&format!("{path}.{key}"), problem)))
    }

    pub fn check_grain_shape(&self, path: &str, shape: Option<&Shape>) -> Result<()> {
        let is_smooth = !matches!(shape, Some(Shape::Box { .. } | Shape::Mesh { .. }));
        self.require(
            is_smooth,
            path,
            "cannot be a box or a mesh, which only bodies have; use [[bodies]]",
        )
    }

    pub fn shape(&self, path: &str, shape: &WallShape) -> Result<()> {
        let at = |key: &str| format!("{path}.{key}");
        let direction = |normal: Numbers<3>| self.direction(&at("normal"), normal);
        let axis = |from: Numbers<3>, to: Numbers<3>| {
            self.finite(&at("from"), &from.0)?;
            self.finite(&at("to"), &to.0)?;
            let apart = (0..3).any(|axis| (from.0[axis] - to.0[axis]).abs() > 1.0 / HUGE);
            self.require(apart, &at("to"), "is the same point as `from`; move it along the axis")
        };
        match *shape {
            WallShape::Plane { point, normal } => {
                self.finite(&at("point"), &point.0).and(direction(normal))
            }
            WallShape::Box { min, max } => {
                self.finite(&at("min"), &min.0)?;
                self.finite(&at("max"), &max.0)?;
                let ordered = (0..3).all(|axis| min.0[axis] < max.0[axis]);
                self.require(ordered, &at("max"), "must be above `min` on all three axes")
            }
            WallShape::Cylinder { from, to, radius } => {
                axis(from, to).and(self.positive(&at("radius"), radius))
            }
            WallShape::Cone { from, to, radii: Numbers(radii) } => {
                axis(from, to)?;
                self.finite(&at("radii"), &radii)?;
                let sound = radii[0].min(radii[1]) >= 0.0 && radii[0].max(radii[1]) > 0.0;
                self.require(sound, &at("radii"), "must be 0 or more, and not both 0")
            }
            WallShape::Disc { center, normal, radius } => {
                self.finite(&at("center"), &center.0)?;
                direction(normal).and(self.positive(&at("radius"), radius))
            }
            WallShape::Mesh { scale, position, orientation, .. } => {
                scale.map_or(Ok(()), |scale| self.positive(&at("scale"), scale))?;
                position.map_or(Ok(()), |position| self.finite(&at("position"), &position.0))?;
                self.quaternion(&at("orientation"), orientation)
            }
        }
    }
}
