//! Which solver a scene asks for, and with what options.

use std::fmt::Debug;

use serde::{Deserialize, Serialize};

/// A solve of this many sweeps is meant to converge, and has time to damp the oscillation that more
/// momentum causes.
const LONG_SOLVE: f64 = 1000.0;
/// A smaller bed has so few pairs in each colour that one workgroup of a GPU sweeps them all.
const LEAST_TILED_GRAINS: u64 = 2500;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Solver {
    pub method: Method,
    pub contact: ContactModel,
    pub law: FrictionLaw,
    pub scaling: Scaling,
    /// The relaxation factors before and after the projection.
    pub omega: f64,
    pub lambda: f64,
    /// Whether each sweep is followed by a backward sweep.
    pub symmetric: bool,
    pub warm_start: WarmStart,
    pub momentum: bool,
    /// The fraction of an overlap that a step removes, with no limit on the speed.
    pub stabilisation: Option<f64>,
    /// Whether an iteration that raises the objective is undone, and `omega` halved.
    pub safeguard: bool,
    pub order: Order,
    /// The residual at which a solve may stop.
    pub tolerance: Option<f64>,
    pub constraints: Constraints,
    /// The most solves that ReLCP may take in a step.
    pub rounds: u32,
}

/// What a contact does along its normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ContactModel {
    /// It gives a little, which decides how a bed at rest shares out its load.
    Elastic,
    /// It does not give, as in the papers. Loads at rest then depend on the solver.
    Rigid,
}

/// Where shapes that are not spheres get their constraints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Constraints {
    /// Wherever a pair could touch, and then wherever the trial pose overlaps.
    #[default]
    Relcp,
    /// At the deepest point of each pair alone.
    SinglePoint,
}

impl Solver {
    /// Whether each iteration must be measured: to steer it, to stop, or because it could diverge.
    pub fn needs_monitor(&self) -> bool {
        // Trace scaling oversteps friction by a factor of 21/16, which is safe without momentum.
        let may_diverge = self.omega > 1.0 || (self.scaling == Scaling::Trace && self.momentum);
        self.method == Method::Apgd || self.tolerance.is_some() || self.safeguard || may_diverge
    }

    /// The cap on the momentum β for a solve of this many sweeps.
    pub fn momentum_cap(&self, sweeps: f64, long_step: bool) -> f64 {
        if !self.momentum {
            return 0.0;
        }
        if sweeps >= LONG_SOLVE {
            let drag = if self.law == FrictionLaw::Relaxed { 0.03 } else { 0.07 };
            return 1.0 - drag / self.method.slowness();
        }
        // In long steps, more momentum upsets Coulomb friction, and a short solve cannot recover.
        (1.0 - 3.0 / sweeps).clamp(0.8, if long_step { 0.8 } else { 0.92 })
    }

    /// Whether Gauss-Seidel sweeps this many grains in tiles.
    pub fn is_tiled(&self, grains: u64) -> bool {
        let is_wanted = self.order == Order::Auto && grains >= LEAST_TILED_GRAINS;
        self.method == Method::GaussSeidel && (is_wanted || self.order == Order::Tiled)
    }

    /// Whether the convergence monitor may change impulses, so that velocities must be recomputed.
    pub fn rewrites_impulses(&self) -> bool {
        self.method == Method::Apgd || self.safeguard
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    #[default]
    GaussSeidel,
    Jacobi,
    BlockJacobi,
    Apgd,
}

impl Method {
    /// About how many of its iterations do the work of one Gauss-Seidel sweep.
    pub fn slowness(self) -> f64 {
        match self {
            Self::GaussSeidel => 1.0,
            Self::BlockJacobi => 1.5,
            Self::Jacobi | Self::Apgd => 3.0,
        }
    }

    /// Jacobi and APGD give every end of every pair a sub-body, so no two pairs share a slot.
    pub fn has_one_colour(self) -> bool {
        matches!(self, Self::Jacobi | Self::Apgd)
    }

    pub fn name(self) -> &'static str {
        ["gauss-seidel", "jacobi", "block-jacobi", "apgd"][self as usize]
    }
}

/// How sliding enters the complementarity problem.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum FrictionLaw {
    /// Exact Coulomb friction.
    #[default]
    Coulomb,
    /// The convex cone problem, in which a sliding contact opens a little.
    Relaxed,
}

/// What turns a contact's velocity into an impulse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    /// The inverse of its block.
    #[default]
    Exact,
    /// Three over the trace of its block.
    Trace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum WarmStart {
    Slow,
    Full,
    Cold,
}

/// The order in which a sweep takes the contacts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    /// In tiles once a scene is large enough to gain from them.
    #[default]
    Auto,
    /// Colour by colour over the whole scene.
    Coloured,
    /// Tile by tile, and colour by colour within each tile.
    Tiled,
    /// By the ids of their grains.
    List,
}
