//! The host's copies of the shaders' structs, and the constants that host and shaders share. The
//! fields are explained where the shaders declare them.

use crate::physics::collision::tiling::MOST_PHASES;
use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::{IVec3, Mat3, UVec2, UVec3, Vec3, Vec4};

use crate::backend::plan::MOST_STEPS_IN_EPOCH;
use crate::physics::collision::grid::LEVELS;

pub const WORKGROUP: u32 = 64;
/// The workgroups in a row of a two-dimensional dispatch.
pub const GRID_WIDTH: u32 = 1 << 15;
pub const SCAN_BLOCK: u32 = 8 * WORKGROUP;
pub const COLOURS: usize = 64;
/// The size of the workgroup that takes the sparse colours in turn: the largest that every device
/// supports.
pub const WIDE_WORKGROUP: u32 = 256;
/// A colour with more pairs is worth a dispatch of its own.
pub const SPARSE_PAIRS: u32 = 3 * WIDE_WORKGROUP;
/// The rows that a colour has room for beyond its share, since a small colour's need varies widely.
pub const SPARE_ROWS: u32 = 128;
/// The words of one exact sum; `shaders/base/sums.wesl` explains them.
pub const SUM_WORDS: usize = 64;
/// The members of a tile that fit in workgroup memory. They take nearly all of the 16 kB that every
/// device has.
pub const SEATS: u32 = 504;
/// The bytes of a `DealtPair`.
pub const DEALT_PAIR_BYTES: u64 = 12;
/// A body with more sub-bodies than this is merged by `GROUPS_PER_BODY` workgroups, and not by one.
pub const CROWDED_BODY: u32 = 1024;
pub const GROUPS_PER_BODY: u32 = 32;
/// The sums of a crowded body's gain: six of motion, and its sub-bodies' shares.
pub const SUMS_PER_BODY: u64 = 7;

/// Marks an end of a pair that has a sub-body. It is above every grain's index, and below every
/// body collider's id.
pub const DETOUR: u32 = 1 << 29;
/// Stands for no row, and so ends a manifold's linked list.
pub const NO_ROW: u32 = u32::MAX;
/// The words that describe a grain removed by a sink, before its columns.
pub const CAUGHT_WORDS: usize = 5;
/// The poses of a wall or a motor in an epoch: one at its start, and one after each step.
pub const POSES: usize = MOST_STEPS_IN_EPOCH as usize + 1;
/// Stands for infinity in a limit or a strength.
pub const UNLIMITED: f64 = 1e30;
/// The sizes of structs that only the shaders read.
pub const COLLIDER_BYTES: u64 = 208;
pub const JACOBIAN_BYTES: u64 = 112;
pub const JOINT_ROWS_BYTES: u64 = 1040;
pub const FACTOR_BYTES: u64 = 256;
/// The size of a law row in a scene of spheres, and in a scene with shapes.
pub const LAW_ROW_BYTES: [u64; 2] = [64, 144];

/// Declares numbered constants for the host, and a list of their names for the shaders.
macro_rules! numbered {
    ($(#[$about:meta])* $module:ident { $($name:ident = $number:expr),* $(,)? }) => {
        $(#[$about])*
        pub mod $module {
            $(pub const $name: usize = $number;)*
            pub const NAMES: &[(&str, usize)] = &[$((stringify!($name), $name)),*];
        }
    };
}

numbered! {
    /// The entries of [`Status::highest`]. The upper and the lower bound each take three.
    highest {
        OVERLAP = 0, EXCESS = 1, IMPACT = 2, MARGIN_NEEDED = 3, OVERRUN = 4, TOP_SPEED_OVER_RADIUS = 5, NON_FINITE = 6,
        ROUNDS = 7, UPPER_BOUND = 8, LOWER_BOUND = 11, VIOLATION = 14, COMPLEMENTARITY = 15,
        TOP_TURN = 16, NIP = 17, ALLOWANCE = 18, WALL_SPEED = 19, DRAG_RATE = 20, HEAT_RATE = 21,
        HOTTEST = 22, HIGHEST_COUNT = 24,
    }
}

numbered! {
    /// The indices of the exact sums. The fixed sums are the statistics, then the convergence
    /// monitor's residual sums, the energies of the laws, and the heat. A count and a mass for each
    /// sink follow, then each wall's impulse, angular impulse and toll, and seven sums for each crowded body.
    sum {
        GRAINS = 0, KINETIC_ENERGY = 1, SPEED_OVER_RADIUS_SQUARES = 2, CONTACTS = 3, LOAD = 4, WEIGHTED_LOAD = 5,
        MASS = 6, ELASTIC_ENERGY = 7, REMOVED_ENERGY = 8, FIELD_WORK = 9, STATISTICS_SUMS = 10,
        RESIDUAL_SUMS = 7, GATHERED_SUMS = 12, COHESION_WORK = 17, BOUNCED = 18, MISSED = 19,
        HEAT_CAPACITY = 20, HEAT_STORED = 21, HEAT_REMOVED = 22, BED_CONDUCTANCE = 23, HEAT_FROM_FLUID = 24,
        HEAT_GENERATED = 25, FIXED_SUMS = 26, WALL_WORK = 6, WALL_SLIDING = 7, WALL_IMPACT = 8, WALL_HEAT = 9,
        SUMS_PER_WALL = 10,
    }
}

numbered! {
    /// The dispatches that the device sizes. There is one `EACH_TILE` for each phase, and one
    /// `EACH_ROW` for each colour.
    launch {
        EACH_GRAIN = 0, EACH_CANDIDATE = 1, EACH_PAIR = 2, EACH_PAIR_IF_SPLIT = 3, EACH_SPLIT = 4,
        EACH_SLOT = 5, EVERY_TILE = 6, EVERY_ROW = 7, EACH_OPEN_PAIR = 8, SPARSE_COLOURS = 9,
        EACH_UNCOLOURED = 10, EACH_CROWDED = 11, EACH_TILE = 12, EACH_ROW = EACH_TILE + super::MOST_PHASES,
    }
}

numbered! {
    /// The values of [`Surface::kind`] and of [`Zone::kind`].
    kind { GONE = 0, PLANE = 1, BLOCK = 2, REVOLVED = 3, BALL = 4, MESH = 5, OUTSIDE = 6 }
}

numbered! {
    /// How the motions have changed since the joints were last solved.
    since { SINCE_REFRESH = 0, SINCE_SWEEP = 1, SINCE_RETURN = 2 }
}

#[derive(Clone, Copy, Default, ShaderType)]
pub struct Level {
    pub strides: UVec3,
    pub origin: u32,
    pub rows: UVec2,
}

#[derive(Clone, Copy, Default, ShaderType)]
pub struct Phase {
    pub corner: UVec3,
    pub first: u32,
    pub sides: UVec3,
    pub tiles: u32,
    pub counts: UVec3,
}

#[derive(Clone, Copy, Default, ShaderType)]
pub struct SolverOptions {
    pub rates: Vec4,
    pub relaxed: u32,
    pub apgd: u32,
    pub safeguard: u32,
    pub cold: u32,
    pub may_diverge: u32,
    pub by_trace: u32,
    pub most_iterations: UVec2,
    pub most_trials: UVec2,
    pub tolerance: f32,
    pub per_speed: f32,
    pub harmless: f32,
    pub probe: f32,
    pub split_degree: u32,
    pub blocks: u32,
    pub split_groups: u32,
}

#[derive(Clone, Copy, ShaderType)]
pub struct Medium {
    pub freedom: Vec3,
    pub drag: f32,
    pub anchor_low: UVec3,
    pub seed: u32,
    pub anchor_high: IVec3,
    pub pull: Vec3,
    pub gradient: Mat3,
}

#[derive(Clone, Copy, Default, ShaderType)]
pub struct Fluid {
    pub velocity: Vec3,
    pub density: f32,
    pub anchor_low: UVec3,
    pub viscosity: f32,
    pub anchor_high: IVec3,
    pub temperature: f32,
    pub per_cell: Vec3,
    pub conductivity: f32,
    pub cells: UVec3,
    pub prandtl_root: f32,
    pub corner: Vec3,
    pub slots: u32,
    pub per_node: Vec3,
    pub nodes: UVec3,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Material {
    pub bulk: f32,
    pub group: u32,
    pub passes: u32,
    pub heat_capacity: f32,
    pub heating: f32,
}

#[derive(Clone, Copy, Default, ShaderType)]
pub struct Point {
    pub low: UVec3,
    pub high: IVec3,
}

#[derive(Clone, Default, ShaderType)]
pub struct Params {
    pub gravity: Vec3,
    pub seconds: f32,
    pub fall: Vec3,
    pub epoch_seconds: f32,
    pub warm_rate: f32,
    pub warm_start_factor: f32,
    pub easing: f32,
    pub easing_stress: f32,
    pub overlap_limit: f32,
    pub compliance: f32,
    pub relaxation: f32,
    pub can_yield: f32,
    pub yield_force: f32,
    pub nipped: f32,
    pub leeway: f32,
    pub lookahead: f32,
    pub stabilisation_factor: f32,
    pub recovery: f32,
    pub weight: f32,
    pub skin: f32,
    pub margin: f32,
    pub excess_limit: f32,
    pub first_allowance: f32,
    pub least_radius: f32,
    pub old_grains: u32,
    pub known: u32,
    pub grains: u32,
    pub pair_capacity: u32,
    pub sub_body_capacity: u32,
    pub colour_budget: u32,
    pub sparse_pairs: u32,
    pub walls: u32,
    pub bodies: u32,
    pub body_pairs: u32,
    pub sinks: u32,
    pub materials: u32,
    pub buckets: u32,
    pub finest: u32,
    pub fall_per_gravity: f32,
    pub slack: f32,
    pub next_id: u32,
    pub row_capacity: u32,
    pub most_rounds: u32,
    pub round_budget: u32,
    pub bounce_speed: f32,
    pub gauges: u32,
    pub lists_removed: u32,
    pub first_triangle: u32,
    pub most_parts: u32,
    pub joints: u32,
    pub islands: u32,
    pub phase_count: u32,
    pub tiles: u32,
    pub merges: u32,
    pub crowded_budget: u32,
    pub crowded_beyond: u32,
    pub named_walls: u32,
    pub heat_seconds: f32,
    pub heat_steps: u32,
    pub period_start: Point,
    pub period_size: Point,
    pub medium: Medium,
    pub fluid: Fluid,
    pub rules: SolverOptions,
    pub levels: [Level; LEVELS],
    pub phases: [Phase; MOST_PHASES],
}

impl Params {
    pub fn bytes(&self) -> Vec<u8> {
        let mut buffer = encase::UniformBuffer::new(Vec::new());
        buffer.write(self).expect("a vector grows to hold what is written");
        buffer.into_inner()
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Call {
    pub index: u32,
    pub flag: u32,
    pub beta: f32,
}

impl Call {
    pub fn index(index: u32) -> Self {
        Self { index, ..Self::default() }
    }

    pub fn flag(flag: bool) -> Self {
        Self { flag: flag.into(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Convergence {
    pub iteration: u32,
    pub residual: f32,
    pub violation: f32,
    pub complementarity: f32,
    pub objective: f32,
    pub change: f32,
    pub damping: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ConvergenceMonitor {
    pub accepted: u32,
    pub improved: u32,
    pub probing: u32,
    pub done: u32,
    pub beta: f32,
    pub lipschitz: f32,
    pub theta: f32,
    pub trials: u32,
    pub first_residual: f32,
    pub latest: Convergence,
    pub best: Convergence,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Refinement {
    pub round: u32,
    pub is_over: u32,
    pub rows: u32,
    pub most_rows: u32,
    pub step_iterations: u32,
    pub iterations: u32,
    pub rounds: u32,
    pub most_rounds: u32,
    pub capped: u32,
    pub ran_short: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Status {
    pub pairs: u32,
    pub padded_pairs: u32,
    pub colours: u32,
    pub crowded_colours: u32,
    pub nearly_crowded_colours: u32,
    pub overflowed: u32,
    pub uncoloured: u32,
    pub stopped: u32,
    pub steps: u32,
    pub rows: [u32; 2],
    pub excess: f32,
    pub final_excess: f32,
    pub monitored: u32,
    pub iterations: u32,
    pub unconverged: u32,
    pub diverged: u32,
    pub monitor: ConvergenceMonitor,
    pub constraints: u32,
    pub divisions: u32,
    pub refinement: Refinement,
    pub manifold_points: u32,
    pub overlaps: u32,
    pub sub_bodies: u32,
    pub split_grains: u32,
    pub crowded_bodies: u32,
    pub members: u32,
    pub bids: u32,
    pub levels: u32,
    pub is_exhausted: u32,
    pub wall_ends: u32,
    pub caught: u32,
    pub listed_body_pairs: u32,
    pub known: u32,
    pub ghosts: u32,
    pub highest: [u32; highest::HIGHEST_COUNT],
    pub by_colour: [u32; COLOURS],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    pub start: u32,
    pub rows: u32,
    pub first_pair: u32,
    pub pairs: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tile {
    pub first_pair: u32,
    pub pairs: u32,
    pub rows: u32,
    pub first_member: u32,
    pub members: u32,
    pub padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Coupling {
    pub first: u32,
    pub second: u32,
    pub softness: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Motion {
    pub velocity: [f32; 3],
    pub inverse_mass: f32,
    pub spin: [f32; 3],
    pub share: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Surface {
    pub anchor_low: [u32; 3],
    pub kind: u32,
    pub anchor_high: [i32; 3],
    pub material: u32,
    pub vector: [f32; 3],
    pub wall: u32,
    pub segment: [f32; 4],
    pub turn: [f32; 4],
    pub velocity: [f32; 3],
    pub path: f32,
    pub spin: [f32; 3],
    pub angle: f32,
    pub belt: [f32; 3],
    pub ignored: u32,
    pub from_pivot: [f32; 3],
    pub temperature: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Zone {
    pub anchor_low: [u32; 3],
    pub kind: u32,
    pub anchor_high: [i32; 3],
    pub number: u32,
    pub near: [f32; 4],
    pub far: [f32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Gauge {
    pub zone: Zone,
    pub direction: [f32; 3],
    pub level: f32,
    pub counts: [u32; 3],
    pub kind: u32,
    pub wall: u32,
    pub first_triangle: u32,
    pub first: u32,
    pub stride: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Body {
    pub low: [u32; 3],
    pub room: f32,
    pub high: [i32; 3],
    pub inverse_mass: f32,
    pub orientation: [f32; 4],
    pub velocity: [f32; 3],
    pub inner_radius: f32,
    pub angular_velocity: [f32; 3],
    pub swing: f32,
    pub inverse_inertia: [f32; 3],
    pub form: u32,
    pub outer_radius: f32,
    pub parts: u32,
    pub ignores_grains: u32,
    pub inverse_mechanism_mass: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Form {
    pub size: [f32; 3],
    pub kind: u32,
    pub gyration: [f32; 3],
    pub inner: f32,
    pub force: [f32; 3],
    pub outer: f32,
    pub growth: [f32; 3],
    pub core: f32,
    pub members: [u32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ManifoldPoint {
    pub at: [f32; 3],
    pub radius: f32,
    pub history: [f32; 4],
    pub feature: u32,
    pub next: u32,
    pub gap: f32,
    pub approach: f32,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Part {
    pub offset: [f32; 3],
    pub form: u32,
    pub turn: [f32; 4],
    pub radius: f32,
    pub inner: f32,
    pub padding: [u32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Joint {
    pub anchor_low: [u32; 3],
    pub kind: u32,
    pub anchor_high: [i32; 3],
    pub has_motor: u32,
    pub arms: [[f32; 4]; 2],
    pub turns: [[f32; 4]; 2],
    pub spring: [f32; 3],
    pub softness: f32,
    pub ends: [u32; 2],
    pub blocks: [u32; 2],
    pub limits: [f32; 2],
    pub width: f32,
    pub length: f32,
    pub strength: f32,
    pub catch_up: f32,
    pub aims: [[f32; 2]; POSES],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct JointStatus {
    pub impulse: [f32; 3],
    pub position: f32,
    pub angular_impulse: [f32; 3],
    pub error: f32,
    pub effort: f32,
    pub work: f32,
    pub padding: [u32; 2],
}
