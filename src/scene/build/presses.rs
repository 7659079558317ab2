//! Gives each wall that presses the body and the joint of a [`Press`].

use glam::{DQuat, DVec3};

use crate::Result;
use crate::insertion::seed::{parts, quaternion};
use crate::model::{
    Body, BodyProperties, Joint, JointEnd, JointKind, Kind, Model, Motor, Part, Press, PressStage,
    Spring, Surface,
};
use crate::scene::description::numbers::UPRIGHT;
use crate::scene::description::{Description, Motion, Numbers, Shape, Wall};
use crate::scene::geometry::catalogue::{Catalogue, Traits};
use crate::scene::parse::document::Document;

/// A press's radius of gyration, in largest radii. Contacts must hardly turn it within a sweep.
const GYRATION: f64 = 1000.0;
/// The sweeps converge best if it has the mass of this many layers of grains.
const LAYERS: f64 = 2.0;
/// Its weight is at most this share of its least force.
const WEIGHT: f64 = 0.1;
/// Its speed by default, in speeds of a fall through one radius.
const USUAL_SPEED: f64 = 0.2;

impl Description {
    pub fn has_presses(&self) -> bool {
        self.walls.iter().any(|wall| wall.press_direction().is_some())
    }
}

impl Catalogue {
    /// Adds the form that all presses share, for grains up to this radius.
    pub fn add_press(&mut self, largest: f64) -> u32 {
        let form = self.add(&Shape::Box { size: Numbers([2.0 * largest; 3]) }, &Traits::default());
        self.forms[form as usize].gyration = [GYRATION * largest; 3].into();
        form
    }
}

pub fn stages(wall: &Wall, model: &Model) -> Vec<PressStage> {
    let units = model.units;
    let stage = |motion: &Motion| {
        let Motion::Press { force, stress, max_speed, ramp, from, until, .. } = *motion else {
            return None;
        };
        let load = force
            .map(|newtons| newtons / units.metres)
            .or(stress.map(|pascals| pascals * units.metres))?;
        Some(PressStage {
            window: [from.unwrap_or(0.0), until.unwrap_or(f64::INFINITY)],
            load: load / units.kilograms,
            is_stress: stress.is_some(),
            max_speed: max_speed
                .map_or(USUAL_SPEED * model.falling_speed(), |it| it / units.metres),
            ramp: ramp.unwrap_or(f64::MIN_POSITIVE),
        })
    };
    wall.motions.iter().filter_map(stage).collect()
}

impl Document<'_> {
    /// Adds the presses to a model of so many grains. `surfaces` has each one's, after the index of its
    /// table. Returns their bodies.
    pub fn add_presses(
        &self,
        keys: &Description,
        surfaces: Vec<(usize, Surface)>,
        (form, grains): (u32, u64),
        model: &mut Model,
    ) -> Result<Vec<Body>> {
        let mut bodies = Vec::new();
        for (table, surface) in surfaces {
            let wall = surface.at(0.0, 1.0);
            let turn = if wall.moves { quaternion(wall.turn) } else { DQuat::IDENTITY };
            bodies.push(Body {
                position: wall.anchor,
                orientation: parts(turn),
                ..Body::default()
            });
            model.presses.push(Press {
                table,
                body: model.bodies.len(),
                joint: keys.joints.len() + model.presses.len(),
                direction: keys.walls[table].press_direction().unwrap_or_default(),
                origin: surface.anchor,
                anchor: wall.anchor,
                turn,
                stages: stages(&keys.walls[table], model),
            });
            model.bodies.push(carrier(&keys.walls[table].name, &surface, form, model));
            model.surfaces.push(Surface { anchor: wall.anchor, drives: Vec::new(), ..surface });
        }
        let at_start = vec![0.0; keys.joints.len() + bodies.len()];
        for press in model.presses.clone() {
            let mut mass = LAYERS * (grains.max(1) as f64).powf(2.0 / 3.0);
            for stage in &press.stages {
                let area = if stage.is_stress {
                    press.area(model, stage.window[0], &at_start)
                } else {
                    Some(1.0)
                };
                let problem = "has a `stress`, which needs a disc, a box, or a plane that other planes, a \
                               cylinder or periodic sides close in; give a `force`";
                let area = area.ok_or_else(|| {
                    self.error(&format!("walls.{}.motions", press.table), problem)
                })?;
                mass = mass.min(
                    WEIGHT * stage.load * area / press.direction.dot(model.gravity.into()).abs(),
                );
            }
            let rigid = &mut model.bodies[press.body];
            rigid.inverse_mass = mass.recip();
            rigid.inverse_inertia = rigid.inverse_inertia * mass.recip();
        }
        Ok(bodies)
    }
}

/// The body that carries a press's surface, with unit mass.
fn carrier(name: &str, surface: &Surface, form: u32, model: &Model) -> BodyProperties {
    let radius = model.largest_radius;
    BodyProperties {
        name: name.into(),
        kind: Kind::Box,
        shape: surface.shape,
        form,
        inverse_mass: 1.0,
        inverse_mechanism_mass: 1.0,
        inverse_inertia: [(GYRATION * radius).powi(-2); 3].into(),
        inner_radius: radius,
        outer_radius: radius * 3_f64.sqrt(),
        swing: 0.0,
        parts: vec![Part {
            offset: Default::default(),
            turn: UPRIGHT,
            form,
            radius: 0.0,
            inner: Part::BOUNDLESS,
        }],
        ignores_grains: false,
    }
}

/// The slide of a press. Each plan gives it its motor.
pub fn slide(press: &Press, model: &Model) -> Joint {
    // For a press that moves along z, this frame has no rounding error to turn its body by.
    let frame = DQuat::from_rotation_arc(DVec3::Z, press.direction);
    let end = |body, turn| JointEnd { body, arm: DVec3::ZERO, turn };
    Joint {
        name: model.bodies[press.body].name.clone(),
        kind: JointKind::Prismatic,
        ends: [end(Some(press.body), press.turn.inverse() * frame), end(None, frame)],
        anchor: press.anchor,
        start: 0.0,
        limits: [f64::NEG_INFINITY, f64::INFINITY],
        spring: Spring::default(),
        motor: Some(Motor { strength: 0.0, ..Motor::STILL }),
        is_driven: false,
        width: 2.0 * model.least_radius,
        length: GYRATION * model.largest_radius,
    }
}
