//! The id of each kernel, and the scenes that need it.

use std::fmt::Debug;

use strum::{IntoStaticStr, VariantArray};

use super::variant::Variant;
use crate::model::{Method, Model};

/// The id of a kernel. Each has a shader entry point of the same name, in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Kernel {
    // These serve every stage, or size its dispatches.
    ScanBlocks,
    ScanTotals,
    AddTotals,
    CopyWords,
    AfterCounting,
    AfterRounds,
    AfterColouring,
    AfterArranging,
    AfterNarrowphase,
    AfterRefining,

    // These find and edit grains between epochs.
    FindWithin,
    FindRim,
    FindIds,
    FindHistories,
    FetchFound,
    StoreFound,

    // The broadphase dispatches these.
    KeepHistories,
    BinGrains,
    RankGrains,
    SortWords,
    PredictSpheres,
    PoseMidway,
    FindPairs,
    FindBodyPairs,
    FindTiles,
    CountForeign,
    CountSubBodies,
    ColourRound,
    LinkHistories,
    ArrangePairs,
    RecallManifolds,
    RecallRollingHistories,
    ListSubBodies,
    AssignSubBodies,
    CountTilePairs,
    DealPairs,
    ColourTiles,

    // The narrowphase dispatches these.
    SpreadVolumes,
    MeasureCrowding,
    Immerse,
    PoseWalls,
    PoseShapes,
    PoseParts,
    FaceSpheres,
    FaceShapes,
    MakeSphereRows,
    MakeTileRows,
    MakeShapeRows,
    MakeJointRows,
    TryPoses,
    Refine,

    // The solver dispatches these.
    FreeSpheres,
    FreeShapes,
    SplitMasses,
    PrepareSphereLaws,
    PrepareShapeLaws,
    KeepUnconstrained,
    KeepMasses,
    LinkRows,
    CollectImpulses,
    ApplyImpulses,
    ApplySparse,
    Sweep,
    SweepSparse,
    SweepTiles,
    ApplyTiles,
    Extrapolate,
    HandOver,
    SumCrowdedBodies,
    MergeSubBodies,
    RenewCrowdedBodies,
    SolveJoints,
    RenewBodies,
    MeasureResiduals,
    UpdateMonitor,
    ObeyMonitor,
    ConcludeSolve,
    ListHalo,
    ExportHalo,
    ImportHalo,

    // Integration dispatches these.
    LoadJoints,
    RememberSpheres,
    RememberShapes,
    MoveSpheres,
    MoveBodies,
    MoveShapes,
    MarkRipe,
    Divide,

    // Measuring dispatches these.
    GaugeContacts,
    CloseEpoch,
    HeatGrains,
    Conduct,
    TradeHeat,
    Warm,
    CountGrains,
    CountContacts,
}

impl Kernel {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The kernels of scenes with shapes, or of scenes of plain spheres.
    pub fn family(has_shapes: bool) -> impl Iterator<Item = Self> {
        use Kernel::*;
        Self::VARIANTS.iter().copied().filter(move |kernel| match kernel {
            AfterArranging | PredictSpheres | FaceSpheres | MakeSphereRows | FreeSpheres
            | PrepareSphereLaws | MakeTileRows | LinkRows | CollectImpulses | RememberSpheres
            | MoveSpheres | MoveBodies => !has_shapes,
            AfterRefining | PoseMidway | RecallManifolds | PoseShapes | PoseParts | FaceShapes
            | MakeShapeRows | MakeJointRows | TryPoses | Refine | FreeShapes | PrepareShapeLaws
            | HandOver | SolveJoints | RenewBodies | LoadJoints | RememberShapes | MoveShapes
            | MarkRipe | Divide => has_shapes,
            _ => true,
        })
    }

    /// Whether only a run on several ranks dispatches it.
    pub fn serves_ranks(self) -> bool {
        use Kernel::*;
        matches!(self, FindRim | FindHistories | ListHalo | ExportHalo | ImportHalo | TradeHeat)
    }

    /// The kernels that a scene may dispatch.
    pub fn needed_by(model: &Model) -> impl Iterator<Item = Self> {
        use Kernel::*;
        let variant = Variant::of(model);
        Self::family(model.has_shapes()).filter(move |kernel| match kernel {
            TradeHeat => model.is_shared && model.has_heat,
            HeatGrains | Conduct | Warm => model.has_heat,
            SpreadVolumes | MeasureCrowding | Immerse => model.fluid.is_some(),
            _ if kernel.serves_ranks() => model.is_shared,
            FindBodyPairs | PoseParts | MoveBodies | SumCrowdedBodies | RenewCrowdedBodies => {
                variant.has_bodies
            }
            MakeJointRows | SolveJoints | RenewBodies | LoadJoints => !model.joints.is_empty(),
            PoseWalls | FaceSpheres | FaceShapes => variant.has_wall_slots(),
            RecallRollingHistories | PrepareSphereLaws | PrepareShapeLaws => variant.has_laws,
            GaugeContacts | CloseEpoch => model.needs_closing(),
            TryPoses | Refine => model.refines(),
            MarkRipe | Divide => model.fastest_growth() > 0.0,
            CountForeign => model.solver.method == Method::BlockJacobi,
            FindTiles | CountTilePairs | DealPairs | ColourTiles | MakeTileRows | SweepTiles
            | ApplyTiles => {
                model.solver.method == Method::BlockJacobi || model.solver.is_tiled(u64::MAX)
            }
            _ => true,
        })
    }
}
