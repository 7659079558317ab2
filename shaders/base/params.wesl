// The plan of the epoch, as the host writes it. A test holds these structs to their Rust twins.

import package::base::point::Point;
import package::host::buffers::PARAMS_BUFFER;
import package::host::constants::LEVELS;

struct Level {
    strides: vec3<u32>,
    origin: u32,
    rows: vec2<u32>,
}

// How each step is solved.
struct SolverOptions {
    // The impulse for each unit of normal and of tangential velocity, their ratio, and the blend.
    rates: vec4<f32>,
    relaxed: u32,
    apgd: u32,
    safeguard: u32,
    cold: u32,
    may_diverge: u32,
    by_trace: u32,
    // For the first solve of a step, and for those of later rounds.
    most_iterations: vec2<u32>,
    most_trials: vec2<u32>,
    // Zero if there is none.
    tolerance: f32,
    per_speed: f32,
    harmless: f32,
    probe: f32,
    split_degree: u32,
    // Zero unless the method is block Jacobi.
    blocks: u32,
    // The workgroups that merge the copies of ordinary grains, which Gauss-Seidel does not make.
    split_groups: u32,
}

// What acts on every shape.
struct Medium {
    freedom: vec3<f32>,
    drag: f32,
    anchor_low: vec3<u32>,
    seed: u32,
    anchor_high: vec3<i32>,
    pull: vec3<f32>,
    // Each column gives one part of the fields' force.
    gradient: mat3x3<f32>,
}

// The plan of the epoch, and the sizes of the buffers.
struct Params {
    gravity: vec3<f32>,
    seconds: f32,
    fall: vec3<f32>,
    epoch_seconds: f32,
    warm_rate: f32,
    warm_start_factor: f32,
    easing: f32,
    easing_stress: f32,
    overlap_limit: f32,
    compliance: f32,
    relaxation: f32,
    can_yield: f32,
    yield_force: f32,
    nipped: f32,
    leeway: f32,
    lookahead: f32,
    stabilisation_factor: f32,
    recovery: f32,
    weight: f32,
    skin: f32,
    margin: f32,
    excess_limit: f32,
    first_allowance: f32,
    least_radius: f32,
    old_grains: u32,
    known: u32,
    grains: u32,
    pair_capacity: u32,
    sub_body_capacity: u32,
    // The colours for which a dispatch is recorded, and the pairs beyond which a colour needs one.
    colour_budget: u32,
    sparse_pairs: u32,
    // The surfaces are those of the walls, and then one for each body.
    walls: u32,
    bodies: u32,
    body_pairs: u32,
    sinks: u32,
    materials: u32,
    buckets: u32,
    finest: u32,
    fall_per_gravity: f32,
    slack: f32,
    next_id: u32,
    row_capacity: u32,
    // The solves that a step may take, none for single points, and those that have been recorded.
    most_rounds: u32,
    round_budget: u32,
    bounce_speed: f32,
    gauges: u32,
    lists_catch: u32,
    // The word of the forest at which its triangles begin.
    first_triangle: u32,
    most_parts: u32,
    joints: u32,
    islands: u32,
    // The box that repeats. Its size is zero along an axis that does not.
    period_start: Point,
    period_size: Point,
    medium: Medium,
    rules: SolverOptions,
    levels: array<Level, LEVELS>,
}

@group(0) @binding(PARAMS_BUFFER) var<uniform> params: Params;
