//! Projection onto the friction cone, which solves one contact between spheres exactly.

use crate::model::{FrictionLaw, V3};
use crate::physics::number::{Number, TINY};

/// The ratio of a sphere's tangential inverse effective mass to its normal one.
pub const TANGENTIAL_MOBILITY: f64 = 3.5;

/// Projects the sticking impulse, which would stop all relative motion, onto the friction cone.
///
/// Coulomb's law clamps the normal part and then shortens the tangential one. The relaxed law takes
/// the cone's nearest point, so sliding adds to the normal part. In its metric, tangential impulses
/// weigh `weight` times as much as normal ones.
#[inline(always)]
pub fn project<N: Number>(
    law: FrictionLaw,
    normal: N,
    tangential: V3<N>,
    mu: N,
    weight: N,
) -> (N, V3<N>) {
    let (zero, one) = (mu.like(0.0), mu.like(1.0));
    let slip = tangential.length();
    let mut pressure = normal.max(zero);
    if law == FrictionLaw::Relaxed {
        let lean = mu * weight;
        pressure = pressure.max(lean.mul_add(slip, normal) / lean.mul_add(mu, one));
    }
    let kept = (mu * pressure / slip.max(mu.like(TINY))).min(one);
    (pressure, tangential * kept)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const ROUNDING: f64 = 1e-10;

    fn trials() -> impl Strategy<Value = (f64, V3<f64>, f64)> {
        let mu = prop_oneof![1 => Just(0.0), 9 => 0.0..2.0];
        (-3.0..3.0, (-3.0..3.0, -3.0..3.0).prop_map(|(x, y)| V3::new(x, y, 0.0)), mu)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn both_laws_land_in_the_cone_and_stay((normal, tangential, mu) in trials()) {
            for law in [FrictionLaw::Coulomb, FrictionLaw::Relaxed] {
                let (pressure, friction) = project(law, normal, tangential, mu, TANGENTIAL_MOBILITY);
                prop_assert!(pressure >= 0.0 && friction.length() <= mu * pressure + ROUNDING);
                let again = project(law, pressure, friction, mu, TANGENTIAL_MOBILITY);
                prop_assert!((again.0 - pressure).abs() + (again.1 - friction).length() < ROUNDING);
            }
        }

        #[test]
        fn coulomb_dissipates_the_most_and_never_lifts((normal, tangential, mu) in trials()) {
            let (pressure, friction) = project(FrictionLaw::Coulomb, normal, tangential, mu, TANGENTIAL_MOBILITY);
            let opening = pressure - normal;
            let sliding = friction - tangential;
            prop_assert!(opening >= 0.0 && (opening * pressure).abs() < ROUNDING);
            let most = -mu * pressure * sliding.length();
            prop_assert!((friction.dot(sliding) - most).abs() < ROUNDING);
        }

        #[test]
        fn relaxed_is_complementary_to_the_dual_cone((normal, tangential, mu) in trials()) {
            let (pressure, friction) = project(FrictionLaw::Relaxed, normal, tangential, mu, TANGENTIAL_MOBILITY);
            let opening = pressure - normal;
            let sliding = (friction - tangential) * TANGENTIAL_MOBILITY;
            prop_assert!(opening >= mu * sliding.length() - ROUNDING);
            prop_assert!((opening * pressure + friction.dot(sliding)).abs() < ROUNDING);
        }
    }
}
