//! Finds where grains are squeezed hardest, and by what, for warnings and errors.

use std::collections::BTreeMap;

use crate::model::{ColliderId, Model, State, WallMotion};

/// A wall or body is named if its largest contact load is this share of the largest on any of them.
const CULPABLE: f64 = 0.2;
const MOST_NAMED: usize = 3;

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
    pub fn find(model: &Model, state: &State) -> Option<Self> {
        let loaded = || state.contacts.iter().filter(|contact| contact.history.load > 0.0);
        let worst = loaded().max_by(|a, b| a.history.load.total_cmp(&b.history.load))?;
        let (victim, position) = match ColliderId(worst.grain).body_collider() {
            Some(body_collider) => (
                format!("the body `{}`", model.bodies[body_collider.body].name),
                state.bodies[body_collider.body].position,
            ),
            None => {
                let at = state.grains.binary_search_by_key(&worst.grain, |grain| grain.id).ok()?;
                (format!("grain {}", worst.grain), state.grains[at].position)
            }
        };
        // For each wall or body name: the greatest load on one of its contacts, and whether it
        // moves.
        let mut loads = BTreeMap::<&str, (f64, bool)>::new();
        for contact in loaded() {
            let Some(index) = contact.partner.surface() else { continue };
            let surface = &model.surfaces[index];
            let name = match surface.wall {
                Some(wall) => &model.wall_names[wall],
                None => &model.bodies[index - model.surface_of(0)].name,
            };
            let (load, moves) = loads.entry(name).or_default();
            *load = load.max(contact.history.load);
            *moves |= surface.wall.is_none() || surface.drives.iter().any(WallMotion::runs);
        }
        let mut ranked: Vec<_> = loads.into_iter().collect();
        ranked.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
        // The moving wall or body that drives the nip comes first, however its load is spread.
        if let Some(driver) = ranked.iter().position(|it| it.1.1) {
            ranked[..=driver].rotate_right(1);
        }
        let most = ranked.iter().map(|it| it.1.0).fold(0.0, f64::max);
        let culpable =
            ranked.iter().enumerate().filter(|(rank, it)| *rank < 2 || it.1.0 > CULPABLE * most);
        Some(Self {
            victim,
            place: model.units.point_in_metres(position),
            jaws: culpable.take(MOST_NAMED).map(|(_, it)| format!("`{}`", it.0)).collect(),
        })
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
