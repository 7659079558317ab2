//! Turns the `[solver]` table into solver options, filling in the defaults.

use crate::model::{ContactModel, FrictionLaw, Method, Solver, WarmStart};
use crate::scene::description::Description;

pub const MOST_ITERATIONS: u32 = 1_000_000;
const DEFAULT_ROUNDS: u32 = 32;

impl Description {
    /// The contact model. Options from published rigid-contact methods make rigid contact the
    /// default.
    fn contact(&self) -> ContactModel {
        let keys = &self.solver;
        let is_from_a_paper = keys.method == Method::Apgd
            || keys.friction == FrictionLaw::Relaxed
            || keys.stabilisation.is_some()
            || keys.warm_start.is_some_and(|start| start != WarmStart::Full)
            || self.run.drag.is_some();
        let is_rigid = is_from_a_paper && !self.has_moduli();
        keys.contact.unwrap_or(if is_rigid { ContactModel::Rigid } else { ContactModel::Elastic })
    }

    pub fn resolved_solver(&self) -> Solver {
        let keys = &self.solver;
        let contact = self.contact();
        let warm_start = match contact {
            ContactModel::Elastic => WarmStart::Full,
            ContactModel::Rigid => WarmStart::Slow,
        };
        Solver {
            method: keys.method,
            contact,
            law: keys.friction,
            scaling: keys.scaling.unwrap_or_default(),
            omega: keys.omega.unwrap_or(1.0),
            lambda: keys.lambda.unwrap_or(1.0),
            symmetric: keys.symmetric.unwrap_or(false),
            warm_start: keys.warm_start.unwrap_or(warm_start),
            momentum: keys.momentum.unwrap_or(true),
            stabilisation: keys.stabilisation,
            safeguard: keys.safeguard,
            order: keys.order,
            tolerance: keys.tolerance,
            constraints: keys.constraints,
            rounds: keys.rounds.unwrap_or(DEFAULT_ROUNDS),
        }
    }
}
