//! Makes the grains that a user adds to a running scene.

use super::{Proposal, Steering};
use crate::insertion::feed::Feeder;
use crate::insertion::seed::Seed;
use crate::insertion::template::{FormAssigner, described};
use crate::model::{self, Kind, Model, NewGrain, tidied};
use crate::scene::build::grains::WIDEST_SIZE_RATIO;
use crate::scene::build::placing::{TOO_FAR, too_far};
use crate::scene::changes::AddedKind;
use crate::scene::description::{Description, Shape};
use crate::scene::geometry::catalogue::{Catalogue, Traits};
use crate::scene::parse::document::Document;
use crate::scene::parse::spelling::suggestion;
use crate::{Error, Result};

/// The unit of length follows the largest grain at the start, and serves for one this much larger.
const LARGEST_ADDED: f64 = 5.0;

impl Steering {
    /// The seeds of grains of one material and group, and the forms that they need. The proposal
    /// gains their sizes and shapes. The seeds' material is left for the caller to number.
    pub fn seeds(
        &self,
        proposal: &mut Proposal,
        (material, group): (&str, Option<&str>),
        grains: &[NewGrain],
        model: &Model,
        feeder: &Feeder,
    ) -> Result<(Vec<Seed>, Catalogue)> {
        check_names(proposal, material, group, model)?;
        if model.has_heat {
            Document::parse(&self.scene)?.check_heat_of_grains(&proposal.keys, material)?;
        }
        let mut catalogue = feeder.catalogue.clone();
        let known = catalogue.recipes.len();
        let clump = clump_for(&proposal.keys, material, group);
        let mut seeds = make(grains, clump, &mut catalogue, model)?;
        // Any material of their group tells which walls they pass through.
        let mut kinds = model.materials.iter();
        let like = kinds.position(|it| it.group.map(|at| &*model.groups[at]) == group).unwrap_or(0);
        seeds.iter_mut().for_each(|seed| seed.material = like as u16);
        proposal.changes.shapes.extend(catalogue.recipes[known..].iter().map(|it| it.0.clone()));
        let added = &mut proposal.changes.added;
        for &Seed { form, radius, .. } in &seeds {
            let is_alike = |it: &&mut AddedKind| {
                it.form == form && it.material == material && it.group.as_deref() == group
            };
            match added.iter_mut().rev().find(is_alike) {
                Some(kind) => kind.radii = [kind.radii[0].min(radius), kind.radii[1].max(radius)],
                None => added.push(AddedKind {
                    material: material.into(),
                    group: group.map(String::from),
                    form,
                    radii: [radius; 2],
                }),
            }
        }
        self.check_sizes(proposal, &seeds, &catalogue, model, feeder)?;
        Ok((seeds, catalogue))
    }

    fn check_sizes(
        &self,
        proposal: &Proposal,
        seeds: &[Seed],
        catalogue: &Catalogue,
        model: &Model,
        feeder: &Feeder,
    ) -> Result<()> {
        let metres = model.units.metres;
        let at_start = self.model.largest_radius * metres;
        let largest =
            seeds.iter().map(|it| it.radius).fold(model.largest_radius * metres, f64::max);
        let least = seeds
            .iter()
            .map(|it| catalogue.inner(it))
            .fold(model.smallest_radius * metres, f64::min);
        let [least_mm, largest_mm] = [least, largest].map(|radius| tidied(2000.0 * radius));
        if largest > WIDEST_SIZE_RATIO * least * (1.0 + 1e-9) {
            return Err(Error::input(format!(
                "the grains would have sizes from {least_mm} to {largest_mm} mm, and the largest may be \
                 {WIDEST_SIZE_RATIO} times the smallest; check their `radius` and its unit"
            )));
        }
        let has_far_side =
            |radius| feeder.walls.iter().map(move |it| it.0.far_side(radius).is_some());
        if largest > LARGEST_ADDED * at_start * (1.0 + 1e-9)
            || !has_far_side(largest).eq(has_far_side(at_start))
        {
            return Err(Error::input(format!(
                "a grain of {largest_mm} mm is too large to add: over {LARGEST_ADDED} times the largest that the \
                 scene began with, or as wide as a throat. Put one such grain in the scene, and remove it at the start"
            )));
        }
        match proposal.keys.domain.as_ref().filter(|_| largest > model.largest_radius * metres) {
            Some(domain) => Document::parse(&self.scene)?.check_periods(domain, largest),
            None => Ok(()),
        }
    }
}

fn check_names(
    proposal: &Proposal,
    material: &str,
    group: Option<&str>,
    model: &Model,
) -> Result<()> {
    let materials = &proposal.keys.materials;
    let unknown = |kind: &str, name: &str, known: Vec<&str>| {
        Error::input(format!("the scene has no {kind} `{name}`; {}", suggestion(name, &known)))
    };
    let found = materials.get(material);
    let found = found
        .ok_or_else(|| unknown("material", material, materials.keys().map(|it| &**it).collect()))?;
    if found.density.is_none() {
        return Err(Error::input(format!(
            "the material `{material}` has no `density`; set one first"
        )));
    }
    // A new group would need new columns in the series.
    match group.filter(|group| !model.groups.iter().any(|known| known == group)) {
        Some(group) if model.groups.is_empty() => Err(Error::input(format!(
            "the scene has no group `{group}`; give that to some of its grains, or to a source whose rate is 0"
        ))),
        Some(group) => Err(unknown("group", group, model.groups.iter().map(|it| &**it).collect())),
        None => Ok(()),
    }
}

/// The clump that grains of a material and a group are scaled from: theirs in the scene, or else the
/// scene's only one.
fn clump_for<'a>(keys: &'a Description, material: &str, group: Option<&str>) -> Option<&'a Shape> {
    let filled = keys.grains.iter().map(|it| (&it.shape, &it.material, &it.group));
    let fed = keys.sources.iter().map(|it| (&it.shape, &it.material, &it.group));
    let all: Vec<_> =
        filled.chain(fed).filter(|it| matches!(it.0, Some(Shape::Clump { .. }))).collect();
    let own: Vec<_> = all
        .iter()
        .filter(|it| (it.1.as_deref(), it.2.as_deref()) == (Some(material), group))
        .copied()
        .collect();
    let candidates = if own.is_empty() { all } else { own };
    let first = candidates.first()?.0;
    first.as_ref().filter(|_| candidates.iter().all(|it| it.0 == first))
}

fn make(
    grains: &[NewGrain],
    clump: Option<&Shape>,
    catalogue: &mut Catalogue,
    model: &Model,
) -> Result<Vec<Seed>> {
    let mut assigner = FormAssigner { catalogue, traits: Traits::default(), last: None };
    let mut seed = |grain: &NewGrain| {
        if clump.is_none() && matches!(grain.shape, Some(model::Shape::Clump { .. })) {
            return Err(
                "it is a clump, and the scene has none or several for its material and group; \
                        give each clump of the scene a `group` of its own, and name that"
                    .to_owned(),
            );
        }
        let usual = clump.filter(|_| grain.shape.is_some());
        let (shape, _) = described(grain, usual)?;
        // Grains that are added again and again must not each bring a form.
        let is_bare = |traits: &Traits| {
            traits.beads.is_none() && traits.force.is_none() && traits.growth.is_none()
        };
        let mut recipes = assigner.catalogue.recipes.iter().zip(0..);
        let like = recipes
            .find(|((known, traits), _)| is_bare(traits) && shape.scale_from(known).is_some());
        assigner.last = like.map(|((known, _), form)| (known.clone(), form));
        let seed = assigner.listed(grain, usual)?;
        if !model.has_shapes() && assigner.catalogue.kind(&seed) != Kind::Sphere {
            return Err(
                "it is no sphere, and the scene began with spheres alone; put one such grain in \
                        the scene, and remove it at the start"
                    .to_owned(),
            );
        }
        if too_far(seed.centre, model.units.metres) {
            return Err(format!("its `position` {TOO_FAR}"));
        }
        Ok(seed)
    };
    let named = |(row, grain)| {
        seed(grain).map_err(|problem| Error::input(format!("new grain {row}: {problem}")))
    };
    grains.iter().enumerate().map(named).collect()
}
