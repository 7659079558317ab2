//! Checks what bodies and walls ignore, and that no body starts inside another.

use crate::Result;
use crate::scene::build::bodies::GivenBody;
use crate::scene::build::collisions::GRAINS;
use crate::scene::build::gauges::MOST_CELLS;
use crate::scene::description::{self, Description};
use crate::scene::geometry::catalogue::Catalogue;
use crate::scene::geometry::walls::Placed;
use crate::scene::parse::document::Document;
use crate::scene::parse::spelling::suggestion;

impl Document<'_> {
    pub fn check_ignores(
        &self,
        keys: &Description,
        path: &str,
        body: &description::Body,
    ) -> Result<()> {
        let bodies = keys
            .bodies
            .iter()
            .flat_map(|it| [Some(&it.name), it.collision_group.as_ref()])
            .flatten();
        let names = bodies.chain(keys.walls.iter().map(|wall| &wall.name));
        let known: Vec<_> = names.map(String::as_str).chain([GRAINS]).collect();
        let Some(at) = body.ignores.iter().position(|name| !known.contains(&name.as_str())) else {
            return Ok(());
        };
        let cure = suggestion(&body.ignores[at], &known);
        Err(self.error(
            &format!("{path}.{at}"),
            format!("names no body, collision group or wall; {cure}"),
        ))
    }

    /// Checks the keys that need the scene's `groups`, some of which only its files name.
    pub fn check_groups(&self, keys: &Description, groups: &[String]) -> Result<()> {
        let known: Vec<_> = groups.iter().map(String::as_str).collect();
        for (index, wall) in keys.walls.iter().enumerate() {
            if let Some(at) = wall.ignores.iter().position(|name| !groups.contains(name)) {
                let problem = format!(
                    "names no `group` of grains; {}",
                    suggestion(&wall.ignores[at], &known)
                );
                return Err(self.error(&format!("walls.{index}.ignores.{at}"), problem));
            }
        }
        for (index, gauge) in keys.gauges.iter().enumerate() {
            let description::Gauge::Mixing { cells, .. } = gauge else { continue };
            let problem = "measures how groups mix; give the grains two or more, with `group`";
            self.require(groups.len() > 1, &format!("gauges.{index}"), problem)?;
            let are_few = cells.0.iter().product::<f64>() * groups.len() as f64 <= MOST_CELLS;
            self.require(
                are_few,
                &format!("gauges.{index}.cells"),
                "times the groups exceed a million; use fewer",
            )?;
        }
        Ok(())
    }

    /// Refuses a body whose centre starts inside a wall or another body. Lesser overlap is eased
    /// out during the run.
    pub fn check_places(
        &self,
        keys: &Description,
        catalogue: &Catalogue,
        builds: &[GivenBody],
        walls: &[Placed],
    ) -> Result<()> {
        let placed: Vec<_> =
            builds.iter().map(|build| build.placed_at(catalogue, &build.seed)).collect();
        for (index, (body, build)) in keys.bodies.iter().zip(builds).enumerate() {
            let holds = |it: &Placed| {
                build.solids_at(&build.seed).any(|own| {
                    it.contains(own.centre, catalogue.inner(&own), catalogue.is_convex(&own))
                })
            };
            let is_met =
                |wall: &description::Wall| wall.until != Some(0.0) && !body.ignores(&wall.name);
            let wall =
                keys.walls.iter().zip(walls).find(|(wall, placed)| is_met(wall) && holds(placed));
            let other = keys
                .bodies
                .iter()
                .zip(&placed)
                .find(|(other, placed)| placed.iter().any(holds) && keys.collide(body, other));
            let problem = match (wall, other) {
                (Some((wall, _)), _) => format!(
                    "is inside the wall `{}`; move it, or check a plane's normal",
                    wall.name
                ),
                (_, Some((other, _))) => format!(
                    "is inside the body `{}`; move it, or give both one `collision_group`",
                    other.name
                ),
                _ => continue,
            };
            return Err(self.error(&format!("bodies.{index}.position"), problem));
        }
        Ok(())
    }
}
