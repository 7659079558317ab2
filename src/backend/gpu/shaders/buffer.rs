//! The id of each buffer, which is also its binding number in the shaders.

use std::fmt::Debug;

use strum::{IntoStaticStr, VariantArray};

/// The id of a buffer. The shader that declares a buffer says what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Buffer {
    // These serve every stage.
    Params,
    Status,
    Sums,
    Launches,
    Ticks,
    Report,
    ScanValues,
    BlockTotals,
    CopySource,
    CopyTarget,

    // These serve edits of the accepted state.
    Wanted,
    Found,
    FoundCount,
    StagedWords,
    EditedWords,

    // These hold the state.
    PositionsLow,
    PositionsHigh,
    Motions,
    Orientations,
    Tags,
    FormNumbers,
    Columns,
    ManifoldPoints,
    KnownPairs,
    KnownHistories,
    KnownAllowances,
    KnownRollingHistories,
    KnownFirsts,

    // The host fills these from the model and the plan.
    Surfaces,
    WallPoses,
    Bodies,
    Parts,
    BodyPairs,
    Bvh,
    Forms,
    Members,
    Frictions,
    Laws,
    MaterialProperties,
    FluidGrid,
    Sinks,
    Gauges,
    Joints,
    Islands,
    Entries,
    Products,

    // The broadphase owns these.
    Buckets,
    Bins,
    UnsortedSweptSpheres,
    UnsortedWords,
    SortedWords,
    SweptSpheres,
    Origins,
    PairStarts,
    Candidates,
    CandidateColours,
    Degrees,
    Bids,
    Taken,
    Heads,
    Links,
    Spans,
    Pairs,
    Histories,
    PairConstants,
    RollingHistories,
    Firsts,
    Seeds,
    SplitGrains,
    SubBodySpans,
    SubBodyCounts,
    SubBodyPartners,
    Foreign,
    CrowdedBodies,
    GrainTiles,
    TileStarts,
    DealtPairs,
    Visits,
    MemberNumbers,
    Tiles,
    TileMembers,
    PairSeats,

    // The narrowphase owns these.
    Predictions,
    Colliders,
    Packings,
    ContactArms,
    RowPairs,
    RowSeats,
    Couplings,
    RowNormals,
    Jacobians,
    EvenImpulses,
    Earlier,
    JointRows,
    JointStatuses,

    // The solver owns these.
    OddImpulses,
    LatestImpulses,
    OlderImpulses,
    LawRows,
    FreeGains,
    HaloPlaces,
    HaloMotions,
    Unconstrained,
    WholeMasses,
    LastEnds,
    Before,
    Factors,
    Trials,
    Iterates,
    Leads,
    Answers,
    Convergence,

    // Integration and measuring own these.
    RipeRanks,
    Readings,
    Caught,
    HeatFlows,
}

/// Each buffer of the state exists twice. The accepted one's binding number is higher by this.
pub const ACCEPTED: u32 = 256;

/// A buffer of the epoch under way, or of the accepted state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub buffer: Buffer,
    pub is_accepted: bool,
}

/// Binds the second buffer where a kernel declares the first.
pub type Alias = (Buffer, Binding);

impl Buffer {
    pub const fn current(self) -> Binding {
        Binding { buffer: self, is_accepted: false }
    }

    pub const fn accepted(self) -> Binding {
        Binding { buffer: self, is_accepted: true }
    }
}

impl From<Buffer> for Binding {
    fn from(buffer: Buffer) -> Self {
        buffer.current()
    }
}

impl Binding {
    pub fn from_number(number: u32) -> Self {
        Self {
            buffer: Buffer::VARIANTS[(number % ACCEPTED) as usize],
            is_accepted: number >= ACCEPTED,
        }
    }
}
