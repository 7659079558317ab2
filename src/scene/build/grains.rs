//! Makes the grains of every `[[grains]]` table, and checks that they can start where they are.

use std::collections::HashMap;
use std::path::Path;

use glam::DVec3;

use super::materials::Materials;
use super::placing::{Filling, Origin, Placing};
use super::provenance::Provenance;
use super::start::Start;
use crate::insertion::fill::Fill;
use crate::insertion::seed::Seed;
use crate::insertion::template::{FormAssigner, GrainTemplate, full_grown};
use crate::io::import::table::Table;
use crate::model::{FIXED_BELOW, Grain, NewGrain, tidied};
use crate::scene::description::numbers::normalised;
use crate::scene::description::{self, Description, Domain, Grains, UnitStyle};
use crate::scene::geometry::catalogue::{Catalogue, Traits, UNIT_SPHERE};
use crate::scene::geometry::walls::{Placed, stopping};
use crate::scene::parse::document::Document;
use crate::spool::Spool;
use crate::{Error, Result};

/// The packing fraction that a fill to a level expects its bed to settle at.
const SETTLED: f64 = 0.6;
/// A fill by mass may miss it by this share, and by one grain.
const MOST_SHORTFALL: f64 = 0.02;
/// Beyond this size ratio, the largest grain has too many neighbours to list.
pub const WIDEST_SIZE_RATIO: f64 = 125.0;
/// A grain this many metres across, in a file that names no units, is more likely in centimetres.
const BOULDER: f64 = 0.1;

impl Grains {
    pub fn traits(&self) -> Traits {
        Traits { beads: self.beads, force: self.force, growth: self.growth }
    }

    /// A grain of this table, with whichever of `fixed` and `temperature` the table has.
    fn conditioned(&self, seed: Seed) -> Seed {
        let temperature = self.temperature.map_or(seed.temperature, |kelvin| kelvin as f32);
        Seed { is_fixed: self.fixed.unwrap_or(seed.is_fixed), temperature, ..seed }
    }

    /// The template of a fill's grains, or `None` if this table is not a fill.
    pub fn template(
        &self,
        catalogue: &mut Catalogue,
        materials: &mut Materials,
    ) -> Option<GrainTemplate> {
        let material = materials.number(
            self.material.as_ref().filter(|_| self.region.is_some())?,
            self.group.as_deref(),
        );
        let mut assigner = FormAssigner { catalogue, traits: self.traits(), last: None };
        let like = assigner
            .seed(self.shape.as_ref().unwrap_or(&UNIT_SPHERE), normalised(self.orientation));
        let velocity = self.velocity.map_or(DVec3::ZERO, |velocity| velocity.0.into());
        let sizes = self.sizes.as_ref().map(description::Sizes::resolved);
        Some(GrainTemplate {
            like: self.conditioned(Seed { velocity, material, ..like }),
            sizes,
            spread: self.spread.unwrap_or(0.0),
        })
    }

    /// The key that sets a fill's amount, and the number of grains that it gives among these walls.
    pub fn amount(&self, (volume, density): (f64, f64), walls: &[Placed]) -> (&'static str, u64) {
        let solid = |(level, region)| {
            self.packing.unwrap_or(SETTLED) * Fill::new(region, walls, 0, 0).volume_below(level)
        };
        match (self.mass, self.level.zip(self.region)) {
            (Some(mass), _) => ("mass", (mass / density / volume).round() as u64),
            (_, Some(below)) => ("level", (solid(below) / volume).round() as u64),
            _ => ("count", self.count.unwrap_or(0)),
        }
    }
}

/// The context in which a scene's grains are made.
pub struct GrainBuilder<'a> {
    pub document: &'a Document<'a>,
    pub keys: &'a Description,
    pub catalogue: Catalogue,
    pub materials: Materials<'a>,
    /// The most grains of a table that are in memory at once.
    pub slice: usize,
    pub files: Vec<GrainFile>,
    pub warnings: Vec<String>,
}

/// A summary of a file of grains.
pub struct GrainFile {
    pub name: String,
    pub grains: usize,
    /// The least and the greatest length of a grain, in metres.
    pub sizes: [f64; 2],
    pub units: Option<&'static str>,
}

impl GrainBuilder<'_> {
    /// The seeds of each `[[grains]]` table, in order. `obstacles` holds the name and the placement
    /// of each obstacle. `fed` holds the smallest and the largest grain of each source.
    pub fn make(
        &mut self,
        obstacles: &(Vec<String>, Vec<Placed>),
        start: Option<&Start>,
        fed: &[Seed],
    ) -> Result<Vec<Spool<Seed>>> {
        let mut groups: Vec<_> = self.keys.grains.iter().map(|_| Spool::new(self.slice)).collect();
        let (mut tables, mut fills) = (Vec::new(), Vec::new());
        for (index, grains) in self.keys.grains.iter().enumerate() {
            if let Some(start) = start.filter(|start| start.table == index) {
                groups[index] = self.carried(start)?;
                tables.push((index, Origin::Named(start.name.clone())));
            } else if let Some(listed) = self.document.listed(grains) {
                let origin = Origin::Named(format!("`grains.{index}`"));
                groups[index] = self.place_listed(index, listed, &origin)?;
                tables.push((index, origin));
            } else if let Some(file) = &grains.file {
                let (table, seeds) = self.read(index, file)?;
                tables.push((index, Origin::Table(table)));
                groups[index] = seeds;
            } else {
                fills.extend(
                    grains
                        .template(&mut self.catalogue, &mut self.materials)
                        .map(|template| (index, template)),
                );
            }
        }
        let catalogue = &self.catalogue;
        let extremes: Vec<_> = fills.iter().flat_map(|fill| fill.1.extremes(catalogue)).collect();
        let all = groups.iter().flat_map(Spool::iter).chain(extremes).chain(fed.iter().copied());
        let (smallest, largest) = all.fold((f64::MAX, 0.0_f64), |(low, high), seed| {
            (low.min(catalogue.inner(&seed)), high.max(full_grown(catalogue, &seed)))
        });
        if largest > WIDEST_SIZE_RATIO * smallest * (1.0 + 1e-9) {
            let problem = format!(
                "has sizes from {} to {} mm, counting the least width and the full-grown length of a shape; \
                 the largest may be {WIDEST_SIZE_RATIO} times the smallest, so leave out the finest or the coarsest",
                tidied(2000.0 * smallest),
                tidied(2000.0 * largest)
            );
            return Err(self
                .document
                .error(if self.keys.grains.is_empty() { "sources" } else { "grains" }, problem));
        }
        if let Some(domain) = self.keys.domain.as_ref().filter(|_| largest > 0.0) {
            self.document.check_periods(domain, largest)?;
        }

        let walls: Vec<_> = obstacles
            .1
            .iter()
            .cloned()
            .chain(self.keys.domain.iter().flat_map(Domain::seams))
            .collect();
        let placing = Placing {
            document: self.document,
            keys: self.keys,
            catalogue,
            obstacles,
            walls: &walls,
            passes: self.materials.all_passes(),
            largest,
            slice: self.slice,
        };
        let counted = |(index, template): (usize, GrainTemplate)| {
            let each =
                (template.mean_volume(catalogue), self.materials.density(template.like.material));
            let (key, count) = self.keys.grains[index].amount(
                each,
                &stopping(&walls, [self.materials.passes(template.like.material)].into_iter()),
            );
            let path = format!("grains.{index}.{key}");
            self.document.require(count > 0, &path, "makes less than one grain; raise it")?;
            Ok(Filling { index, template, count, path })
        };
        let fills = fills.into_iter().map(counted).collect::<Result<_>>()?;
        let mut warnings = placing.place(&tables, fills, &mut groups)?;
        warnings
            .extend(groups.iter().enumerate().filter_map(|(index, it)| self.shortfall(index, it)));
        self.warnings.extend(warnings);
        Ok(groups)
    }

    /// A warning, if a fill by mass is too small a sample to hold the coarse end of its sizes.
    fn shortfall(&self, index: usize, seeds: &Spool<Seed>) -> Option<String> {
        let wanted = self.keys.grains[index].mass?;
        let weigh = |it: Seed| {
            self.materials.density(it.material) * self.catalogue.volume(it.form, it.radius)
        };
        let made: f64 = seeds.iter().map(weigh).sum();
        (wanted - made > MOST_SHORTFALL * wanted + wanted / seeds.count() as f64).then(|| {
            format!(
                "`grains.{index}` has {made:.3e} kg of the {wanted:.3e} kg asked for, as that is too little to hold \
                 the coarsest of its sizes; raise its `mass`, or leave those out"
            )
        })
    }

    /// The grains of a checkpoint. They take the scene's materials of the same names, unless the
    /// table names one material for all.
    fn carried(&mut self, start: &Start) -> Result<Spool<Seed>> {
        let Provenance { units, recipes, materials, .. } = &start.provenance;
        let table = &self.keys.grains[start.table];
        let mut forms = HashMap::from([(0, 0)]);
        let mut numbers = HashMap::new();
        let mut seeds = Spool::new(self.slice);
        let mut carry = |grain: &Grain<f64>| {
            let unknown = || {
                Error::input(format!(
                    "{} names a shape or a material that it does not hold; write it again",
                    start.name
                ))
            };
            let ((shape, traits), (material, group)) = recipes
                .get(grain.form as usize)
                .zip(materials.get(usize::from(grain.material)))
                .ok_or_else(unknown)?;
            if !forms.contains_key(&grain.form) {
                self.document.check_traits(
                    self.keys,
                    &format!("grains.{}", start.table),
                    traits,
                )?;
            }
            let form =
                *forms.entry(grain.form).or_insert_with(|| self.catalogue.add(shape, traits));
            let name = table.material.as_ref().unwrap_or(material);
            if !numbers.contains_key(&grain.material) {
                self.document.grain_material(
                    self.keys,
                    &format!("grains.{}.checkpoint", start.table),
                    Some(name),
                )?;
            }
            let material = *numbers.entry(grain.material).or_insert_with(|| {
                self.materials.number(name, table.group.as_deref().or(group.as_deref()))
            });
            let seed = Seed::of(grain, *units);
            let given = start.checkpoint.radii.get(grain.id as usize);
            let radius = given
                .filter(|&&given| given > 0.0 && traits.growth.is_none())
                .map_or(seed.radius, |&given| given);
            let is_fixed = start.provenance.has_fixed_grains && grain.inverse_mass < FIXED_BELOW;
            seeds.push(table.conditioned(Seed { form, material, radius, is_fixed, ..seed }));
            Ok(())
        };
        start.checkpoint.bed.each(|slice| slice.state.grains.iter().try_for_each(&mut carry))?;
        Ok(seeds)
    }

    /// The grains that a scene holds in memory for a `[[grains]]` table.
    fn place_listed(
        &mut self,
        index: usize,
        listed: &[NewGrain],
        origin: &Origin,
    ) -> Result<Spool<Seed>> {
        let grains = &self.keys.grains[index];
        self.document.grain_material(
            self.keys,
            &format!("grains.{index}.material"),
            grains.material.as_deref(),
        )?;
        let material = self
            .materials
            .number(grains.material.as_deref().unwrap_or_default(), grains.group.as_deref());
        let mut assigner =
            FormAssigner { catalogue: &mut self.catalogue, traits: grains.traits(), last: None };
        let seed = |(row, grain)| match assigner.listed(grain, grains.shape.as_ref()) {
            Ok(seed) => Ok(grains.conditioned(Seed { material, ..seed })),
            Err(problem) => Err(origin.error(row, problem)),
        };
        Ok(Spool::of(usize::MAX, listed.iter().enumerate().map(seed).collect::<Result<Vec<_>>>()?))
    }

    /// The grains in the file of a `[[grains]]` table.
    fn read(&mut self, index: usize, file: &Path) -> Result<(Table, Spool<Seed>)> {
        let grains = &self.keys.grains[index];
        let path = self.document.scene.folder.join(file);
        let mut assigner =
            FormAssigner { catalogue: &mut self.catalogue, traits: grains.traits(), last: None };
        let (table, seeds) = Table::read(
            &path,
            grains.shape.as_ref(),
            grains.units,
            &mut assigner,
            self.slice,
            &mut self.warnings,
        )?;
        let numbers = self.materials_for(index, &table)?;
        let seeds = seeds.mapped(|it| {
            grains.conditioned(Seed { material: numbers[usize::from(it.material)], ..it })
        })?;
        let sizes = seeds.iter().map(|seed| 2.0 * seed.radius);
        let (least, most) =
            sizes.fold((f64::MAX, 0.0_f64), |all, it| (all.0.min(it), all.1.max(it)));
        if table.is_lammps && table.units.is_none() && grains.shape.is_none() && most >= BOULDER {
            self.warnings.push(format!(
                "{} names no units, and in SI its grains are up to {most} m across; add `units = \"cgs\"` to its \
                 [[grains]] table if that is too large, or else `units = \"si\"`",
                path.display()
            ));
        }
        self.files.push(GrainFile {
            name: file.display().to_string(),
            grains: seeds.count(),
            sizes: [least, most],
            units: table.units.map(UnitStyle::name),
        });
        Ok((table, seeds))
    }
}
