//! The constants that all contacts share in one time step.

use serde::{Deserialize, Serialize};
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Step<N> {
    pub seconds: N,
    /// How far the running mean of a contact's load moves towards the latest force.
    pub warm_rate: N,
    /// One if a solve starts from the history, and zero if it starts cold.
    pub warm_start_factor: N,
    /// The speed at which inherited overlap is eased out.
    pub easing: N,
    /// The load, over the squared radius, at which easing stops. A jammed pair would otherwise
    /// raise its load for ever.
    pub easing_stress: N,
    /// The greatest overlap of the default spring, in widths. It is zero if contact is rigid.
    pub overlap_limit: N,
    /// The default spring's compliance without load, divided by the pair's inverse mass.
    pub compliance: N,
    /// The fraction of the way to its rest overlap that the spring may go in the step. It is less
    /// in short steps, so that the spring stays overdamped.
    pub relaxation: N,
    /// One if a contact can be nipped, and zero otherwise.
    pub can_yield: N,
    /// The force at which a nipped contact yields.
    pub yield_force: N,
    /// The overlap, in widths, beyond which a contact counts as nipped.
    pub nipped: N,
    /// The fraction of `overlap_limit` by which a grain that has just been struck may enter its
    /// neighbour.
    pub leeway: N,
    /// The time for which a row looks ahead to where its pair touches: the whole step, or zero.
    pub lookahead: N,
    /// Impacts slower than this do not rebound.
    pub bounce_speed: N,
    /// The fraction of any overlap beyond `overlap_limit` that the step pushes out.
    pub stabilisation_factor: N,
    /// The highest speed at which overlap is pushed out. Any faster, overlap would act as a spring
    /// and cause a rebound.
    pub recovery: N,
    /// The fraction of the history that the step replaces. It is below one only for a sliver of a
    /// step.
    pub weight: N,
}
