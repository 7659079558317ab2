//! The stages of an epoch, and what each has cost.

/// The stages of an epoch. The middle five repeat for each step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    #[default]
    Broadphase,
    Narrowphase,
    WarmStart,
    Sweeps,
    /// ReLCP, for shapes: adds constraints where the trial pose overlaps, before further sweeps.
    Refine,
    Integrate,
    Measure,
}

impl Stage {
    pub const ALL: [Self; 7] = [
        Self::Broadphase,
        Self::Narrowphase,
        Self::WarmStart,
        Self::Sweeps,
        Self::Refine,
        Self::Integrate,
        Self::Measure,
    ];

    /// Whether the stage leaves the velocities in the solver's slots, and not yet in the state.
    pub fn is_solving(self) -> bool {
        (Self::WarmStart..=Self::Refine).contains(&self)
    }

    pub fn name(self) -> &'static str {
        ["neighbours", "contacts", "warm start", "sweeps", "refine", "integrate", "measure"]
            [self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// The time taken. It is zero on a GPU without timestamp queries.
    pub seconds: f64,
    /// Dispatches, passes, submissions, readbacks and allocations are counted only on a GPU.
    pub dispatches: u64,
    pub passes: u64,
    pub submissions: u64,
    pub readbacks: u64,
    pub allocations: u64,
    /// Bytes read and written, counted from the sizes of the records that the stage touches.
    pub bytes: u64,
    /// The messages that the mean rank sent to others, and their bytes.
    pub messages: f64,
    pub sent_bytes: f64,
}
