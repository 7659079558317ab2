// The plan of the epoch, as the host writes it. A test checks these structs against those of
// `src/backend/gpu/shaders/layout.rs`.

import package::base::point::Point;
import package::host::buffers::PARAMS_BUFFER;
import package::host::constants::{LEVELS, MOST_PHASES};

// How the cells of one level of the spatial hash map to buckets.
struct Level {
    strides: vec3<u32>,
    origin: u32,
    rows: vec2<u32>,
}

// One tiling of space. Its tiles are numbered from `first`.
struct Phase {
    corner: vec3<u32>,
    first: u32,
    sides: vec3<u32>,
    tiles: u32,
    counts: vec3<u32>,
}

// How each step is solved.
struct SolverOptions {
    // x, y: the impulse per unit of normal and of tangential velocity, in effective masses. z:
    // their ratio. w: the fraction of the projected change that is taken.
    rates: vec4<f32>,
    relaxed: u32,
    apgd: u32,
    safeguard: u32,
    cold: u32,
    may_diverge: u32,
    by_trace: u32,
    // In both limits, x is for a step's first solve and y for the later rounds of ReLCP.
    most_iterations: vec2<u32>,
    most_trials: vec2<u32>,
    // The residual at which a solve ends, or zero if the scene sets no tolerance.
    tolerance: f32,
    // Converts a speed to diameters per step.
    per_speed: f32,
    // A residual below this never counts as divergence.
    harmless: f32,
    // The size of the impulses with which APGD first estimates its Lipschitz constant.
    probe: f32,
    // A grain with more listed pairs than this has its mass split.
    split_degree: u32,
    // The number of blocks, or zero unless the method is block Jacobi.
    blocks: u32,
    // The workgroups that merge the sub-bodies of ordinary grains. Gauss-Seidel needs none.
    split_groups: u32,
}

// The drag, force fields and planar confinement that act on every shape.
struct Medium {
    // One for each axis along which solids may move, and zero for the normal of their plane.
    freedom: vec3<f32>,
    drag: f32,
    anchor_low: vec3<u32>,
    seed: u32,
    anchor_high: vec3<i32>,
    // The fields' force at the anchor. It varies linearly with the offset from there.
    pull: vec3<f32>,
    // Each column is the gradient of one component of the fields' force.
    gradient: mat3x3<f32>,
}

// The fields are those of `Fluid` and `FluidGrid` in `src/model/fluid.rs`.
struct Fluid {
    velocity: vec3<f32>,
    density: f32,
    anchor_low: vec3<u32>,
    viscosity: f32,
    anchor_high: vec3<i32>,
    temperature: f32,
    per_cell: vec3<f32>,
    conductivity: f32,
    cells: vec3<u32>,
    prandtl_root: f32,
    corner: vec3<f32>,
    // The size of the table of packings.
    slots: u32,
    per_node: vec3<f32>,
    nodes: vec3<u32>,
}

// The plan of the epoch, and the sizes of the buffers.
struct Params {
    gravity: vec3<f32>,
    // The time step.
    seconds: f32,
    // How far a grain falls from rest in the epoch.
    fall: vec3<f32>,
    epoch_seconds: f32,
    // The fields from here to `weight` are those of `Step` in `src/physics/contact/step.rs`.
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
    // The skin of a swept sphere, and the speculative margin of one step, both in radii.
    skin: f32,
    margin: f32,
    // The epoch stops once `status.final_excess` passes this.
    excess_limit: f32,
    // The allowance for inherited overlap that each pair starts with, or zero if none is given.
    first_allowance: f32,
    least_radius: f32,
    // The grains of the accepted state, including those that sinks have removed.
    old_grains: u32,
    // The pairs of the accepted state that have a history.
    known: u32,
    grains: u32,
    pair_capacity: u32,
    sub_body_capacity: u32,
    // The number of colours for which the host has recorded a dispatch.
    colour_budget: u32,
    // A colour with more pairs than this is crowded, and needs a dispatch of its own.
    sparse_pairs: u32,
    // The number of wall surfaces. `surfaces` holds those first, and then one for each body.
    walls: u32,
    bodies: u32,
    body_pairs: u32,
    sinks: u32,
    materials: u32,
    buckets: u32,
    // The finest level of the spatial hash.
    finest: u32,
    fall_per_gravity: f32,
    // How far a trial pose of ReLCP may overlap beyond what its rows predicted, in diameters.
    slack: f32,
    next_id: u32,
    row_capacity: u32,
    // The most solves that ReLCP may take in a step, or zero if the scene does not use ReLCP.
    most_rounds: u32,
    // The solves per step that the host has recorded.
    round_budget: u32,
    bounce_speed: f32,
    gauges: u32,
    // Whether the grains that sinks remove are listed for the host.
    lists_removed: u32,
    // The index in the BVH buffer at which the nodes end and the triangles begin.
    first_triangle: u32,
    most_parts: u32,
    joints: u32,
    islands: u32,
    // The tilings in use and all their tiles, or zero if each colour spans the whole scene.
    phase_count: u32,
    tiles: u32,
    // Whether the host has recorded the merging of sub-bodies, and for how many crowded bodies.
    merges: u32,
    crowded_budget: u32,
    // A body with more sub-bodies than this is crowded, and many workgroups merge it.
    crowded_beyond: u32,
    // The walls that have sums of their own. Several surfaces may belong to one.
    named_walls: u32,
    // The time for which heat flows besides that of the steps, and the parts into which all of it is cut.
    heat_seconds: f32,
    heat_steps: u32,
    // The periodic box. Its size is zero along an axis that is not periodic.
    period_start: Point,
    period_size: Point,
    medium: Medium,
    fluid: Fluid,
    rules: SolverOptions,
    levels: array<Level, LEVELS>,
    phases: array<Phase, MOST_PHASES>,
}

@group(0) @binding(PARAMS_BUFFER) var<uniform> params: Params;

fn is_tiled() -> bool {
    return params.phase_count != 0u;
}
