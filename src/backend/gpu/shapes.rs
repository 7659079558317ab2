//! What a scene with shapes adds: its forms and chains, on their way to the device and back.

use std::collections::HashMap;

use glam::{Mat3, Vec3};

use super::Gpu;
use super::layout::{Form, Medium, NEWBORN, NO_ROW, Touch};
use super::transfer::{narrow, widen};
use crate::Result;
use crate::model::{self, Ball, Contact, History, State};

impl Gpu {
    pub(super) fn upload_shapes(&self, state: &State) {
        let Some(shapes) = &self.model.shapes else { return };
        let shapes = shapes.map(|x| x as f32);
        self.upload("forms", shapes.forms.iter().map(form));
        self.upload("members", shapes.members.into_iter());
        let numbers =
            state.grains.iter().map(|grain| grain.form | if grain.newborn { NEWBORN } else { 0 });
        self.upload("form_numbers", numbers);

        // Backwards, so that each touch finds the next of its chain there already.
        let mut firsts = HashMap::new();
        let chained = state.touches.iter().enumerate().rev().map(|(row, it)| {
            let model::Touch { ball, friction_force: force, load, approach } =
                it.history.map(|x| x as f32);
            Touch {
                at: ball.at.to_array(),
                radius: ball.radius,
                history: [force.x, force.y, force.z, load],
                feature: ball.feature,
                next: firsts.insert((it.grain, it.partner), row as u32).unwrap_or(NO_ROW),
                gap: 0.0,
                approach,
            }
        });
        self.upload("touches", chained.collect::<Vec<_>>().into_iter().rev());
        let first =
            |it: &Contact<_>| firsts.get(&(it.grain, it.partner)).copied().unwrap_or(NO_ROW);
        self.upload("known_firsts", state.contacts.iter().map(first));
    }

    /// Each touch of a state with its row and its pair's place, chain by chain.
    pub(super) fn download_chains(
        &self,
        [firsts, touches]: [(&str, u32); 2],
    ) -> Result<Vec<(usize, usize, Touch)>> {
        if self.model.shapes.is_none() {
            return Ok(Vec::new());
        }
        let firsts: Vec<u32> = self.download(firsts.0, firsts.1)?;
        let touches: Vec<Touch> = self.download(touches.0, touches.1)?;
        let at = |row: u32| touches.get(row as usize).map(|&touch| (row as usize, touch));
        let chain = |(pair, first)| {
            std::iter::successors(at(first), |(_, touch)| at(touch.next))
                .map(move |(row, touch)| (row, pair, touch))
        };
        Ok(firsts.into_iter().enumerate().flat_map(chain).collect())
    }

    /// The accepted state's that carry a load. Grains are named by place.
    pub(super) fn download_touches(
        &self,
        known: &[Contact<History<f32>>],
    ) -> Result<Vec<Contact<model::Touch<f64>>>> {
        let chains = self.download_chains([
            ("known_firsts", self.accepted.known),
            ("old_touches", self.accepted.touches),
        ])?;
        let loaded = chains.into_iter().filter(|(.., touch)| touch.history[3] > 0.0);
        let widened = |(_, pair, touch): (usize, usize, Touch)| {
            let ball =
                Ball { at: widen(&touch.at), radius: touch.radius.into(), feature: touch.feature };
            let touch = model::Touch {
                ball,
                friction_force: widen(&touch.history),
                load: touch.history[3].into(),
                approach: touch.approach.into(),
            };
            known[pair].map(|_| touch)
        };
        Ok(loaded.map(widened).collect())
    }
}

fn form(form: &model::Form<f32>) -> Form {
    Form {
        size: form.size.to_array(),
        kind: form.kind as u32,
        gyration: form.gyration.to_array(),
        inner: form.inner,
        force: form.force.to_array(),
        outer: form.outer,
        growth: [form.growth.rate, form.growth.ripe, form.growth.turn],
        core: form.core,
        members: [form.members[0], form.members[1], 0, 0],
    }
}

impl From<model::Medium<f64>> for Medium {
    fn from(medium: model::Medium<f64>) -> Self {
        Self {
            freedom: Vec3::from(narrow(medium.freedom)),
            drag: medium.drag as f32,
            anchor_low: medium.anchor.map(|quanta| quanta as u32).into(),
            seed: medium.seed,
            anchor_high: medium.anchor.map(|quanta| (quanta >> 32) as i32).into(),
            pull: Vec3::from(narrow(medium.pull)),
            gradient: Mat3::from_cols_array_2d(&medium.gradient.map(narrow)),
        }
    }
}
