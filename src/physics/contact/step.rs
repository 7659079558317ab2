//! The constants that all contacts share in one time step.

/// The constants of a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step<N> {
    pub seconds: N,
    /// How far the running mean of a contact's load moves towards the latest force.
    pub warm_rate: N,
    /// One if a solve starts from the history, and zero if it starts cold.
    pub warm_start_factor: N,
    /// The speed at which inherited overlap is eased out.
    pub easing: N,
    /// The load, over the squared radius, at which easing stops. A pair that is locked in place
    /// would otherwise wind its load up for ever.
    pub easing_stress: N,
    /// The most that the default spring overlaps, in widths. It is zero if contact is rigid.
    pub overlap_limit: N,
    /// That spring's compliance without load, over the pair's inverse mass.
    pub compliance: N,
    /// The share of its way to its rest that it may go in the step. Short steps have less, so that
    /// it stays overdamped.
    pub relaxation: N,
    /// One if a contact can be nipped; the force at which it yields; and the overlap that shows it, in widths.
    pub can_yield: N,
    pub yield_force: N,
    pub nipped: N,
    /// The share of `overlap_limit` by which a grain that has just been struck may enter its neighbour.
    pub leeway: N,
    /// How far ahead a row looks for the place where its pair touches: the step, or nothing.
    pub lookahead: N,
    /// Slower approaches do not bounce.
    pub bounce_speed: N,
    /// The fraction of any overlap beyond `overlap_limit` that the step pushes out.
    pub stabilisation_factor: N,
    /// The highest speed at which it does. Faster, overlap would act as a spring, and bounce.
    pub recovery: N,
    /// How much of the history the step replaces: less than all, if it is a sliver of a step.
    pub weight: N,
}
