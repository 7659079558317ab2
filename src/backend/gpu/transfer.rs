//! Moves models, plans and states between the host's form and the device's.

use glam::Vec3;

use super::layout::{Body, Level, Motion, NEWBORN, Params, Rules, WORKGROUP};
use super::{Extent, Gpu};
use crate::Result;
use crate::backend::{HUB_DEGREE, Plan};
use crate::model::{
    self, Contact, FrictionLaw, Grain, History, Method, Partner, Scaling, State, V3, WarmStart,
};
use crate::physics::contact::Rates;
use crate::physics::contact::spring::INHERITED;
use crate::physics::solver::monitor::most_trials;

pub fn narrow(vector: V3<f64>) -> [f32; 3] {
    vector.map(|x| x as f32).to_array()
}

pub fn widen(values: &[f32]) -> V3<f64> {
    V3::new(values[0], values[1], values[2]).map(f64::from)
}

/// A position from the high and the low word of each axis.
fn joined(high: &[i32], low: &[u32]) -> model::Point {
    std::array::from_fn(|axis| i64::from(high[axis]) << 32 | i64::from(low[axis]))
}

impl Gpu {
    pub(super) fn upload_plan(&mut self, plan: &Plan) {
        let (model, grid) = (&self.model, &plan.grid);
        let params = Params {
            gravity: Vec3::from(narrow(model.gravity)),
            seconds: plan.step.seconds as f32,
            fall: Vec3::from(narrow(model.gravity * plan.fall())),
            epoch_seconds: plan.seconds() as f32,
            warm_rate: plan.step.warm_rate as f32,
            warmth: plan.step.warmth as f32,
            easing: plan.step.easing as f32,
            easing_stress: plan.step.easing_stress as f32,
            give: plan.step.give as f32,
            compliance: plan.step.compliance as f32,
            relaxation: plan.step.relaxation as f32,
            yields: plan.step.yields as f32,
            yield_force: plan.step.yield_force as f32,
            nipped: plan.step.nipped as f32,
            leeway: plan.step.leeway as f32,
            foresight: plan.step.foresight as f32,
            firmness: plan.step.firmness as f32,
            recovery: plan.step.recovery as f32,
            weight: plan.step.weight as f32,
            skin: plan.skin as f32,
            margin: plan.margin as f32,
            excess_limit: plan.excess_limit as f32,
            first_allowance: if plan.inherit { INHERITED as f32 } else { 0.0 },
            least_radius: model.least_radius as f32,
            old_grains: self.accepted.grains,
            known: self.accepted.known,
            grains: self.accepted.survivors,
            pair_capacity: self.pair_capacity(),
            copy_capacity: self.capacity.copies as u32,
            colour_budget: self.capacity.colours,
            sparse_pairs: self.sparse_pairs,
            walls: model.surface_of(0) as u32,
            bodies: model.bodies.len() as u32,
            marker_pairs: model.marker_pairs.len() as u32,
            sinks: model.sinks.len() as u32,
            materials: model.materials.len() as u32,
            buckets: grid.buckets,
            finest: grid.finest as u32,
            fall_per_gravity: plan.fall() as f32,
            slack: plan.slack as f32,
            next_id: plan.next_id,
            row_capacity: self.capacity.rows as u32,
            most_rounds: if model.refines() { model.most_rounds() } else { 0 },
            round_budget: self.capacity.solves,
            bounce_speed: plan.step.bounce_speed as f32,
            gauges: model.gauges.len() as u32,
            lists_catch: model.lists_catch.into(),
            first_triangle: 3 * model.forest.nodes.len() as u32,
            most_parts: model.most_parts() as u32,
            joints: model.joints.len() as u32,
            islands: model.islands.all.len() as u32,
            period_start: model.period.map(|period| period.start.into()).unwrap_or_default(),
            period_size: model.period.map(|period| period.size.into()).unwrap_or_default(),
            medium: model.shapes.as_ref().map(|shapes| shapes.medium.into()).unwrap_or_default(),
            rules: self.rules(plan),
            levels: grid.levels.map(|level| Level {
                strides: level.strides.into(),
                origin: level.origin,
                rows: level.rows.into(),
            }),
        };
        self.buffers.write(&self.device, "params", &params.bytes());
        self.upload_surfaces(plan);
        self.upload_joints(plan);
        let bodies = self.accepted_bodies.iter().enumerate();
        self.upload(
            "bodies",
            bodies.map(|(index, it)| body(&model.bodies[index], it, plan.room(model, index, it))),
        );
    }

    fn rules(&self, plan: &Plan) -> Rules {
        let (solver, method) = (&self.model.solver, self.model.solver.method);
        let Rates { normal, tangential, lean, blend } = Rates::of(&self.model, 1.0);
        Rules {
            rates: [normal, tangential, lean, blend].map(|rate| rate as f32).into(),
            relaxed: (solver.law == FrictionLaw::Relaxed).into(),
            apgd: (method == Method::Apgd).into(),
            safeguard: solver.safeguard.into(),
            cold: (solver.warm_start == WarmStart::Cold).into(),
            may_diverge: solver.needs_referee().into(),
            by_trace: (solver.scaling == Scaling::Trace).into(),
            most_iterations: [plan.sweeps, plan.later_sweeps].into(),
            most_trials: [plan.sweeps, plan.later_sweeps]
                .map(|most| most_trials(method, most))
                .into(),
            tolerance: solver.tolerance.unwrap_or(0.0) as f32,
            per_speed: plan.rules.per_speed as f32,
            harmless: plan.rules.harmless as f32,
            probe: plan.rules.probe as f32,
            hub_degree: if self.has_one_colour() { 0 } else { HUB_DEGREE },
            blocks: if method == Method::BlockJacobi { plan.grid.blocks() } else { 0 },
            split_groups: if method == Method::GaussSeidel {
                0
            } else {
                self.accepted.survivors.div_ceil(WORKGROUP)
            },
        }
    }

    /// Writes the state in the making.
    pub(super) fn upload_state(&self, state: &State) {
        let grains = || state.grains.iter().map(|grain| grain.map(|x| x as f32));
        let words = |grain: &Grain<f32>, shift: u32, last: u32| {
            let [x, y, z] = grain.position.map(|quanta| (quanta >> shift) as u32);
            [x, y, z, last]
        };
        self.upload("places", grains().map(|grain| words(&grain, 0, grain.radius.to_bits())));
        self.upload("regions", grains().map(|grain| words(&grain, 32, grain.id)));
        self.upload(
            "motions",
            grains().map(|Grain { velocity, inverse_mass, spin, .. }| Motion {
                velocity: velocity.to_array(),
                inverse_mass,
                spin: spin.to_array(),
                share: 0.0,
            }),
        );
        self.upload("orientations", grains().map(|grain| grain.orientation));
        self.upload("tags", grains().map(|grain| u32::from(grain.material)));

        let pairs = state.by_place(&state.contacts);
        self.upload("known_pairs", pairs.map(|it| [it.grain, it.partner.0]));
        let histories = || state.contacts.iter().map(|contact| contact.history.map(|x| x as f32));
        self.upload(
            "known_histories",
            histories().map(|History { friction_force: f, load, .. }| [f.x, f.y, f.z, load]),
        );
        self.upload("known_allowances", histories().map(|history| history.allowance));
    }

    pub(super) fn upload<T: bytemuck::Pod>(&self, name: &str, items: impl Iterator<Item = T>) {
        self.buffers.write(&self.device, name, &items.collect::<Vec<T>>());
    }

    pub(super) fn download<T: bytemuck::Pod>(&self, name: &str, count: u32) -> Result<Vec<T>> {
        self.device.read(self.buffers.get(name), count as usize)
    }

    /// `state` is `"old_"` for the accepted state, and empty for the one in the making.
    pub(super) fn download_grains(
        &self,
        state: &str,
        Extent { grains: count, .. }: Extent,
    ) -> Result<Vec<Grain<f64>>> {
        let places: Vec<[u32; 4]> = self.download(&format!("{state}places"), count)?;
        let regions: Vec<[i32; 4]> = self.download(&format!("{state}regions"), count)?;
        let motions: Vec<Motion> = self.download(&format!("{state}motions"), count)?;
        let orientations: Vec<[f32; 4]> = self.download(&format!("{state}orientations"), count)?;
        let tags: Vec<u32> = self.download(&format!("{state}tags"), count)?;
        let forms: Vec<u32> = match self.model.shapes {
            Some(_) => self.download(&format!("{state}form_numbers"), count)?,
            None => vec![0; count as usize],
        };
        let grain = |at: usize| Grain {
            position: joined(&regions[at], &places[at]),
            velocity: widen(&motions[at].velocity),
            spin: widen(&motions[at].spin),
            orientation: orientations[at].map(f64::from),
            radius: f32::from_bits(places[at][3]).into(),
            inverse_mass: motions[at].inverse_mass.into(),
            id: regions[at][3] as u32,
            form: forms[at] & !NEWBORN,
            newborn: forms[at] & NEWBORN != 0,
            material: tags[at] as u16,
            sink: (tags[at] >> 16).checked_sub(1).map(|sink| sink as u8),
        };
        Ok((0..count as usize).map(grain).collect())
    }

    /// The accepted state's contacts. Grains are named by place.
    pub(super) fn download_known(&self) -> Result<Vec<Contact<History<f32>>>> {
        let count = self.accepted.known;
        let pairs: Vec<[u32; 2]> = self.download("known_pairs", count)?;
        let histories = self.download("known_histories", count)?;
        let allowances = self.download("known_allowances", count)?;
        let contact = |(([grain, partner], words), allowance): (([u32; 2], _), _)| Contact {
            grain,
            partner: Partner(partner),
            history: history(words, allowance),
        };
        Ok(pairs.into_iter().zip(histories).zip(allowances).map(contact).collect())
    }
}

pub fn history([x, y, z, load]: [f32; 4], allowance: f32) -> History<f32> {
    History { friction_force: V3::new(x, y, z), load, allowance }
}

fn body(rigid: &model::Rigid, body: &model::Body, room: f64) -> Body {
    Body {
        low: body.position.map(|quanta| quanta as u32),
        room: room as f32,
        high: body.position.map(|quanta| (quanta >> 32) as i32),
        inverse_mass: rigid.inverse_mass as f32,
        orientation: body.orientation.map(|part| part as f32),
        velocity: narrow(body.velocity),
        inner_radius: rigid.inner_radius as f32,
        angular_velocity: narrow(body.angular_velocity),
        swing: rigid.swing as f32,
        inverse_inertia: narrow(rigid.inverse_inertia),
        form: rigid.form,
        outer_radius: rigid.outer_radius as f32,
        parts: rigid.parts.len() as u32,
        ignores_grains: rigid.ignores_grains.into(),
        inverse_backing: rigid.inverse_backing as f32,
    }
}

impl Body {
    pub fn widened(&self) -> model::Body {
        model::Body {
            position: joined(&self.high, &self.low),
            orientation: self.orientation.map(f64::from),
            velocity: widen(&self.velocity),
            angular_velocity: widen(&self.angular_velocity),
        }
    }
}
