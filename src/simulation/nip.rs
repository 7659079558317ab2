//! Finds where grains are squeezed hardest, and by what, for warnings and errors.

use std::collections::BTreeMap;

use crate::Result;
use crate::model::{Bed, ColliderId, Model, Point, WallMotion};

/// A wall or body is named if its largest contact load is this share of the largest on any of them.
const CULPABLE: f64 = 0.2;
const MOST_NAMED: usize = 3;

/// For the name of each wall or body: the greatest load on one of its contacts, and whether it moves.
type Loads<'a> = BTreeMap<&'a str, (f64, bool)>;

pub struct Nip {
    /// The grain or body that bears the greatest load.
    pub victim: String,
    /// Its position, in metres.
    pub place: [f64; 3],
    /// The walls and bodies that press hardest, each in backquotes.
    pub jaws: Vec<String>,
}

impl Nip {
    /// Returns `None` if no contact bears a load.
    pub fn find(model: &Model, bed: &Bed) -> Result<Option<Self>> {
        let mut worst = None;
        let mut loads = Loads::new();
        bed.look(|state| {
            for contact in state.contacts.iter().filter(|contact| contact.history.load > 0.0) {
                let load = contact.history.load;
                if worst.is_none_or(|(most, _, _)| load >= most) {
                    let first = ColliderId(contact.grain);
                    let position = match first.body_collider() {
                        Some(collider) => Some(state.bodies[collider.body].position),
                        None => state.place_of(first.0).map(|at| state.grains[at].position),
                    };
                    worst = position.map(|position| (load, first, position)).or(worst);
                }
                let Some(index) = contact.partner.surface() else { continue };
                let surface = &model.surfaces[index];
                let name = match surface.wall {
                    Some(wall) => &model.wall_names[wall],
                    None => &model.bodies[index - model.surface_of(0)].name,
                };
                let (most, moves) = loads.entry(name).or_default();
                *most = most.max(load);
                *moves |= surface.wall.is_none() || surface.drives.iter().any(WallMotion::runs);
            }
        })?;
        Ok(worst.map(|(_, first, position)| Self::of(model, first, position, loads)))
    }

    fn of(model: &Model, victim: ColliderId, position: Point, loads: Loads) -> Self {
        let victim = match victim.body_collider() {
            Some(collider) => format!("the body `{}`", model.bodies[collider.body].name),
            None => format!("grain {}", victim.0),
        };
        let mut ranked: Vec<_> = loads.into_iter().collect();
        ranked.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
        // The moving wall or body that drives the nip comes first, however its load is spread.
        if let Some(driver) = ranked.iter().position(|it| it.1.1) {
            ranked[..=driver].rotate_right(1);
        }
        let most = ranked.iter().map(|it| it.1.0).fold(0.0, f64::max);
        let culpable =
            ranked.iter().enumerate().filter(|(rank, it)| *rank < 2 || it.1.0 > CULPABLE * most);
        Self {
            victim,
            place: model.units.point_in_metres(position),
            jaws: culpable.take(MOST_NAMED).map(|(_, it)| format!("`{}`", it.0)).collect(),
        }
    }

    /// A phrase such as "grain 7 at (0.1, 0, 0.02) m, between `screw` and `trough`".
    pub fn describe(&self) -> String {
        let furthest = self.place.iter().fold(1e-9, |most, metres| metres.abs().max(most));
        let per_metre = 10_f64.powf(3.0 - furthest.log10().floor());
        let [x, y, z] = self.place.map(|metres| (metres * per_metre).round() / per_metre + 0.0);
        let jaws = match self.jaws.len() {
            0 => String::new(),
            1 => format!(", against {}", self.names()),
            _ => format!(", between {}", self.names()),
        };
        format!("{} at ({x}, {y}, {z}) m{jaws}", self.victim)
    }

    /// The description, ready for a verb to follow.
    pub fn as_subject(&self) -> String {
        self.describe() + if self.jaws.is_empty() { "" } else { "," }
    }

    pub fn names(&self) -> String {
        match self.jaws.split_last() {
            None => "the walls".into(),
            Some((only, [])) => only.clone(),
            Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        }
    }
}
