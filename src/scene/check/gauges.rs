//! Checks the `[[gauges]]` tables.

use crate::Result;
use crate::io::files::LONGEST_NAME;
use crate::scene::build::gauges::{MOST_BANDS, MOST_CELLS, MOST_GAUGES};
use crate::scene::description::{self, Description, WallShape};
use crate::scene::parse::document::Document;
use crate::scene::parse::spelling::suggestion;

impl Document<'_> {
    pub fn check_gauges(&self, keys: &Description) -> Result<()> {
        self.at_most("gauges", keys.gauges.len(), MOST_GAUGES)?;
        for (index, gauge) in keys.gauges.iter().enumerate() {
            let path = format!("gauges.{index}");
            let at = |key: &str| format!("{path}.{key}");
            let is_plain = gauge.name().chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
            self.require(
                is_plain,
                &at("name"),
                "may name a file; keep to letters, digits, - and _",
            )?;
            let names_files = matches!(
                gauge,
                description::Gauge::Grid { .. }
                    | description::Gauge::Triangles { .. }
                    | description::Gauge::Wear { .. }
            );
            let most = LONGEST_NAME - "_000000.vti".len();
            let problem = format!("is too long for the name of a file; keep it to {most} bytes");
            self.require(!names_files || gauge.name().len() <= most, &at("name"), problem)?;
            match *gauge {
                description::Gauge::Region { region, .. } => {
                    self.shape(&at("region"), &region.into())?
                }
                description::Gauge::Grid { min, max, cells, .. }
                | description::Gauge::Mixing { min, max, cells, .. } => {
                    self.shape(&path, &WallShape::Box { min, max })?;
                    let sound = cells.0.iter().all(|&count| count >= 1.0 && count.fract() == 0.0);
                    let few = cells.0.iter().product::<f64>() <= MOST_CELLS;
                    self.require(
                        sound && few,
                        &at("cells"),
                        "must be three whole numbers from 1, for a million cells at most",
                    )?;
                    let is_cut =
                        cells.0 != [1.0; 3] || matches!(gauge, description::Gauge::Grid { .. });
                    self.require(
                        is_cut,
                        &at("cells"),
                        "must make several cells, between which the groups can differ",
                    )?;
                }
                description::Gauge::Flow { point, normal, region, .. } => {
                    self.shape(&path, &WallShape::Plane { point, normal })?;
                    region.map_or(Ok(()), |region| self.shape(&at("region"), &region.into()))?;
                }
                description::Gauge::Bands { ref wall, from, to, count, width, .. } => {
                    let shapes = self.shapes_of(keys, &at("wall"), wall)?;
                    self.shape(&path, &WallShape::Cylinder { from, to, radius: 1.0 })?;
                    self.require(
                        (1..=MOST_BANDS).contains(&count),
                        &at("count"),
                        format!("must be from 1 to {MOST_BANDS}"),
                    )?;
                    let is_open = shapes
                        .iter()
                        .any(|it| matches!(it, WallShape::Plane { .. } | WallShape::Box { .. }));
                    let problem = "is missing; give the length round the wall that grains touch, as a plane or a box does not tell";
                    self.require(width.is_some() || !is_open, &at("width"), problem)?;
                    width.map_or(Ok(()), |width| self.positive(&at("width"), width))?;
                }
                description::Gauge::Heap { base, radius, across, length, .. } => {
                    self.finite(&at("base"), &base.0).and(self.positive(&at("radius"), radius))?;
                    let problem =
                        "and `across` describe a ridge; give both, or neither for a round heap";
                    self.require(across.is_some() == length.is_some(), &at("length"), problem)?;
                    if let Some((across, length)) = across.zip(length) {
                        self.direction(&at("across"), across)
                            .and(self.positive(&at("length"), length))?;
                        self.require(
                            across.0[2] == 0.0,
                            &at("across"),
                            "must be level; set its z to 0",
                        )?;
                    }
                }
                description::Gauge::Triangles { ref wall, .. }
                | description::Gauge::Wear { ref wall, .. } => {
                    if let description::Gauge::Wear { wear_constant, .. } = *gauge {
                        let problem = "must be above 0 and below 1e-3; give K/H in 1/Pa, as 1e-13";
                        self.require(
                            0.0 < wear_constant && wear_constant < 1e-3,
                            &at("wear_constant"),
                            problem,
                        )?;
                    }
                    let shapes = self.shapes_of(keys, &at("wall"), wall)?;
                    let is_mesh = matches!(shapes[..], [WallShape::Mesh { .. }]);
                    self.require(
                        is_mesh,
                        &at("wall"),
                        "must name one mesh; give that wall a name of its own",
                    )?;
                }
            }
        }
        Ok(())
    }

    fn shapes_of<'a>(
        &self,
        keys: &'a Description,
        path: &str,
        name: &str,
    ) -> Result<Vec<&'a WallShape>> {
        let shapes: Vec<_> =
            keys.walls.iter().filter(|wall| wall.name == name).map(|wall| &wall.shape).collect();
        let cure =
            suggestion(name, &keys.walls.iter().map(|wall| wall.name.as_str()).collect::<Vec<_>>());
        self.require(
            !shapes.is_empty(),
            path,
            format!("names `{name}`, but no wall has that name; {cure}"),
        )?;
        Ok(shapes)
    }
}
