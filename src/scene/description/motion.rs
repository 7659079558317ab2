//! The keys of a wall's motions.

use serde::{Deserialize, Serialize};

use super::numbers::{Numbers, Vector};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Motion {
    /// At `velocity`, in m/s.
    Translate {
        velocity: Vector,
        /// The seconds in which it rises from rest.
        ramp: Option<f64>,
        /// Rows of `[time, factor]`, by which it is scaled.
        table: Option<Vec<Numbers<2>>>,
        from: Option<f64>,
        until: Option<f64>,
    },
    /// At `speed` in rad/s, or at `rpm`, by the right hand.
    Rotate {
        point: Vector,
        axis: Vector,
        speed: Option<f64>,
        rpm: Option<f64>,
        /// The seconds in which it rises from rest.
        ramp: Option<f64>,
        /// Rows of `[time, factor]`, by which it is scaled.
        table: Option<Vec<Numbers<2>>>,
        from: Option<f64>,
        until: Option<f64>,
    },
    /// By a sine of `frequency` in Hz, or of `rpm`.
    Vibrate {
        amplitude: Vector,
        frequency: Option<f64>,
        rpm: Option<f64>,
        /// The sine's angle at the start, in radians.
        phase: Option<f64>,
        /// The seconds in which it rises from rest.
        ramp: Option<f64>,
        /// Rows of `[time, factor]`, by which it is scaled.
        table: Option<Vec<Numbers<2>>>,
        from: Option<f64>,
        until: Option<f64>,
    },
    /// The wall stays, and its surface runs.
    Belt {
        velocity: Vector,
        /// The seconds in which it rises from rest.
        ramp: Option<f64>,
        /// Rows of `[time, factor]`, by which it is scaled.
        table: Option<Vec<Numbers<2>>>,
        from: Option<f64>,
        until: Option<f64>,
    },
    /// Along `direction`, as needed to push with `force` in N, or with `stress` in Pa.
    Press {
        direction: Vector,
        force: Option<f64>,
        stress: Option<f64>,
        /// m/s; by default a fifth of the speed of a fall through one radius.
        max_speed: Option<f64>,
        /// The seconds in which the load rises from the one before.
        ramp: Option<f64>,
        from: Option<f64>,
        until: Option<f64>,
    },
}
