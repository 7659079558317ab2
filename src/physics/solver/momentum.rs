//! Nesterov's momentum, which accelerates the sweeps.

use crate::model::FrictionLaw;

/// After this many sweeps, velocities are recomputed from the impulses. In single precision the two
/// drift apart, and momentum magnifies that.
pub const REFRESH_EVERY: u32 = 256;

/// Momentum can keep Coulomb friction circling its solution, so it is capped at this for ever
/// longer spells: refresh cycles 3, 6 to 7, 12 to 15, and so on.
const CALM_MOMENTUM: f64 = 0.5;

/// Nesterov's recurrence: the momentum β, and the next θ.
pub fn next_momentum(theta: f64) -> (f64, f64) {
    let next = 0.5 * theta * ((theta * theta + 4.0).sqrt() - theta);
    (theta * (1.0 - theta) / (theta * theta + next), next)
}

/// The momentum to apply after each of `sweeps` sweeps. It restarts at each refresh. The last value
/// is zero, which leaves every impulse in its cone.
pub fn momentum(law: FrictionLaw, sweeps: u32, cap: f64) -> impl Iterator<Item = f64> {
    (1..=sweeps).scan(1.0, move |theta, sweep| {
        let ends = sweep == sweeps || sweep % REFRESH_EVERY == 0;
        let (beta, next) = if ends { (0.0, 1.0) } else { next_momentum(*theta) };
        *theta = next;
        let round = sweep / REFRESH_EVERY + 1;
        let calm = law == FrictionLaw::Coulomb && 2 * round >= 3 << round.ilog2();
        Some(beta.min(if calm { cap.min(CALM_MOMENTUM) } else { cap }))
    })
}
