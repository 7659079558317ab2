//! Checks the `[solver]` table, whose options do not all go together.

use crate::Result;
use crate::model::{Constraints, ContactModel, FrictionLaw, Method, Order, WarmStart};
use crate::scene::build::solver::MOST_ITERATIONS;
use crate::scene::description::Description;
use crate::scene::parse::document::Document;

impl Document<'_> {
    pub fn check_solver(&self, scene: &Description) -> Result<()> {
        let keys = &scene.solver;
        let ranges = [
            ("overlap", keys.overlap, 1e-5, 0.1),
            ("iterations", keys.iterations.map(f64::from), 1.0, MOST_ITERATIONS.into()),
            ("rounds", keys.rounds.map(f64::from), 1.0, 100.0),
            ("tolerance", keys.tolerance, 1e-14, 1.0),
            ("omega", keys.omega, 0.001, 10.0),
            ("lambda", keys.lambda, 0.001, 1.0),
            ("stabilisation", keys.stabilisation, 0.0, 1.0),
        ];
        for (key, value, least, most) in ranges {
            if value.is_some_and(|value| !(least..=most).contains(&value)) {
                return Err(
                    self.error(&format!("solver.{key}"), format!("must be from {least} to {most}"))
                );
            }
        }
        let solver = scene.resolved_solver();
        let is_elastic = solver.contact == ContactModel::Elastic;
        let apgd = solver.method == Method::Apgd;
        let coloured = solver.method == Method::GaussSeidel;
        let own_step = "does not go with `method = \"apgd\"`, which finds its own step and momentum; remove one";
        let in_sequence =
            "needs `method = \"gauss-seidel\"`, the only one with a single order; remove one";
        let only_rigid = "is for rigid contact, and the scene has `contact = \"elastic\"` or a \
                          `youngs_modulus`; remove one";
        let conflicts = [
            (
                "contact",
                !is_elastic && scene.has_moduli(),
                "is \"rigid\", and a material has a `youngs_modulus`; remove one",
            ),
            (
                "contact",
                is_elastic && scene.run.drag.is_some(),
                "can be \"elastic\" only with inertia, and the run is overdamped; remove one",
            ),
            ("stabilisation", is_elastic && solver.stabilisation.is_some(), only_rigid),
            ("warm_start", is_elastic && solver.warm_start == WarmStart::Slow, only_rigid),
            ("scaling", apgd && keys.scaling.is_some(), own_step),
            ("omega", apgd && keys.omega.is_some(), own_step),
            ("lambda", apgd && keys.lambda.is_some(), own_step),
            ("momentum", apgd && keys.momentum.is_some(), own_step),
            ("safeguard", apgd && solver.safeguard, own_step),
            (
                "rounds",
                keys.rounds.is_some() && keys.constraints == Constraints::SinglePoint,
                "does not go with `constraints = \"single-point\"`, which solves once; remove one",
            ),
            ("symmetric", !coloured && solver.symmetric, in_sequence),
            ("order", !coloured && matches!(solver.order, Order::List | Order::Tiled), in_sequence),
            (
                "safeguard",
                solver.safeguard && solver.law == FrictionLaw::Coulomb,
                "needs `friction = \"relaxed\"`: Coulomb's law has no objective to watch",
            ),
            (
                "safeguard",
                solver.safeguard && solver.momentum,
                "needs `momentum = false`: with momentum the objective may rise on its way down",
            ),
        ];
        let conflict = conflicts.into_iter().find(|conflict| conflict.1);
        conflict
            .map_or(Ok(()), |(key, _, problem)| Err(self.error(&format!("solver.{key}"), problem)))
    }
}
