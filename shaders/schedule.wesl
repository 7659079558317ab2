// Sizes the indirect dispatches, which depend on counts that only the device knows. After a fault
// they all get zero workgroups, so the rest of the epoch does no work.

import package::base::ids::first_sub_body;
import package::base::params::{is_tiled, params};
import package::base::status::status;
import package::base::threads::call;
import package::broadphase::candidates::pair_starts;
import package::broadphase::spans::{Span, spans};
import package::host::buffers::LAUNCHES_BUFFER;
import package::host::constants::{
    COLOURS, EACH_CANDIDATE, EACH_CROWDED, EACH_GRAIN, EACH_OPEN_PAIR, EACH_PAIR,
    EACH_PAIR_IF_SPLIT, EACH_ROW, EACH_SLOT, EACH_SPLIT, EACH_TILE, EACH_UNCOLOURED, EVERY_ROW,
    EVERY_TILE, EXCESS, GRID_WIDTH, GROUPS_PER_BODY, NON_FINITE, OVERRUN, SPARE_ROWS,
    SPARSE_COLOURS, WORKGROUP,
};
import package::host::variant::HAS_SHAPES;

@group(0) @binding(LAUNCHES_BUFFER) var<storage, read_write> launches: array<vec4<u32>>;

fn launch(which: u32, items: u32) {
    let groups = select((items + WORKGROUP - 1u) / WORKGROUP, 0u, status.stopped != 0u);
    launches[which] = vec4(min(groups, GRID_WIDTH), (groups + GRID_WIDTH - 1u) / GRID_WIDTH, 1u, 0u);
}

fn overflow_if(exceeded: bool) {
    if exceeded {
        status.overflowed = 1u;
        status.stopped = 1u;
    }
}

@compute @workgroup_size(1)
fn after_counting() {
    status.pairs = pair_starts[params.grains] + atomicLoad(&status.listed_body_pairs);
    overflow_if(status.pairs > params.pair_capacity - COLOURS * WORKGROUP);
    launch(EACH_GRAIN, first_sub_body());
    launch(EACH_CANDIDATE, status.pairs);
    launch(EACH_UNCOLOURED, status.pairs);
    launch_phases(1u);
}

fn launch_phases(open: u32) {
    for (var phase = 0u; phase < params.phase_count; phase++) {
        launch(EACH_TILE + phase, open * params.phases[phase].tiles * WORKGROUP);
    }
}

// Sizes the remaining rounds of colouring to nothing once every pair has its colour.
@compute @workgroup_size(1)
fn after_rounds() {
    var coloured = 0u;
    for (var colour = 0u; colour < COLOURS; colour++) {
        coloured += atomicLoad(&status.by_colour[colour]);
    }
    launch(EACH_UNCOLOURED, select(status.pairs, 0u, coloured == status.pairs));
}

fn padded(items: u32) -> u32 {
    return (items + WORKGROUP - 1u) / WORKGROUP * WORKGROUP;
}

// Lays out the colours. Each begins at a whole workgroup, so that no workgroup spans two. In a
// scene of spheres, each gets a share of the row capacity in proportion to its pairs. Tiles
// have their own layout, and count as one colour here.
@compute @workgroup_size(1)
fn after_colouring() {
    if is_tiled() {
        atomicStore(&status.by_colour[0], status.pairs);
    }
    let share = select(min(f32(params.row_capacity) / f32(max(status.pairs, 1u)), 1.0), 1.0, HAS_SHAPES);
    var first_row = 0u;
    var start = 0u;
    status.uncoloured = status.pairs;
    for (var colour = 0u; colour < COLOURS; colour++) {
        let count = atomicExchange(&status.by_colour[colour], 0u);
        spans[colour] = Span(first_row, select(0u, count, HAS_SHAPES), start, count);
        first_row += padded(min(count, u32(share * f32(count)) + SPARE_ROWS));
        start += padded(count);
        status.uncoloured -= count;
        if count > 0u {
            status.colours = colour + 1u;
        }
        if count > params.sparse_pairs {
            status.crowded_colours = colour + 1u;
        }
        if count > params.sparse_pairs - params.sparse_pairs / 8u {
            status.nearly_crowded_colours = colour + 1u;
        }
    }
    status.padded_pairs = start;
    // Two kernels may round differently, so the budget must never decide which one takes a colour.
    overflow_if(status.uncoloured > 0u || (status.crowded_colours > params.colour_budget && !is_tiled()));
    overflow_if(atomicLoad(&status.split_grains) > 0u && params.merges == 0u);
    overflow_if(atomicLoad(&status.crowded_bodies) > params.crowded_budget);
    overflow_if(atomicLoad(&status.sub_bodies) > params.sub_body_capacity);
    launch(EACH_CANDIDATE, status.pairs);
    launch(EACH_PAIR, start);
    launch(EVERY_TILE, params.tiles * WORKGROUP);
    launch(EACH_PAIR_IF_SPLIT, select(0u, start, atomicLoad(&status.sub_bodies) > 0u));
}

// Clears the pair counts of the colours, which the narrowphase of spheres reuses to count rows.
@compute @workgroup_size(1)
fn after_arranging() {
    for (var colour = 0u; colour < COLOURS; colour++) {
        atomicStore(&status.by_colour[colour], 0u);
    }
}

// Checks the previous step, if `call.flag` says that there was one, and sizes the next solve.
@compute @workgroup_size(1)
fn after_narrowphase() {
    if status.stopped == 0u {
        status.final_excess = bitcast<f32>(atomicExchange(&status.highest[EXCESS], 0u));
        if call.flag != 0u {
            judge_step();
        }
    }
    if HAS_SHAPES {
        count_manifold_points();
        status.refinement.round = 0u;
        status.refinement.is_over = 0u;
    } else {
        count_rows();
    }
    launch(EACH_GRAIN, first_sub_body());
    launch(EACH_PAIR, status.padded_pairs);
    launch(EVERY_TILE, params.tiles * WORKGROUP);
    launch_solve(1u);
}

fn count_rows() {
    for (var colour = 0u; colour < status.colours; colour++) {
        let rows = atomicExchange(&status.by_colour[colour], 0u);
        let room = spans[colour + 1u].start - spans[colour].start;
        let share = f32(max(rows, SPARE_ROWS) - SPARE_ROWS) / f32(spans[colour].pairs);
        status.refinement.most_rows = max(status.refinement.most_rows, u32(share * f32(status.pairs)));
        spans[colour].rows = min(rows, room);
        overflow_if(rows > room);
    }
}

fn count_manifold_points() {
    status.refinement.rows = atomicLoad(&status.manifold_points);
    status.refinement.most_rows = max(status.refinement.most_rows, status.refinement.rows);
    overflow_if(status.refinement.rows > params.row_capacity);
}

// Ends a round of ReLCP. With `call.flag`, the convergence monitor counted the solve's iterations.
// Otherwise the solve took `call.index` sweeps. `call.beta` is one if any rank found an overlap.
@compute @workgroup_size(1)
fn after_refining() {
    var it = status.refinement;
    if (status.stopped | it.is_over) != 0u {
        return;
    }
    let iterations = select(call.index, status.monitor.latest.iteration, call.flag != 0u);
    it.step_iterations = select(0u, it.step_iterations, it.round > 0u) + iterations;
    it.iterations += iterations;
    it.round++;
    it.rounds++;
    it.most_rounds = max(it.most_rounds, it.round);
    let overlaps = atomicExchange(&status.overlaps, 0u) != 0u || call.beta != 0.0;
    let goes_on = overlaps && it.round < params.most_rounds;
    it.capped += u32(overlaps && !goes_on);
    it.is_over = u32(!goes_on);
    it.ran_short = u32(goes_on && it.round >= params.round_budget);
    status.refinement = it;
    overflow_if(it.ran_short != 0u);
    count_manifold_points();
    launch_solve(u32(goes_on));
}

// Sizes the solver's dispatches. `open` is one, or zero to skip the rest of a solve.
fn launch_solve(open: u32) {
    for (var colour = 0u; colour < params.colour_budget; colour++) {
        launch(EACH_ROW + colour, open * u32(colour < status.crowded_colours) * spans[colour].rows);
    }
    launch(SPARSE_COLOURS, open * u32(status.colours > status.crowded_colours));
    launch(EVERY_ROW, open * select(spans[COLOURS - 1u].start, status.refinement.rows, HAS_SHAPES));
    launch(EACH_OPEN_PAIR, open * status.padded_pairs);
    launch_phases(open);
    launch(EACH_CROWDED, open * atomicLoad(&status.crowded_bodies) * GROUPS_PER_BODY * WORKGROUP);
    launch(EACH_SPLIT, open * (params.bodies + params.rules.split_groups + atomicLoad(&status.split_grains)) * WORKGROUP);
    launch(EACH_SLOT, open * (first_sub_body() + atomicLoad(&status.sub_bodies)));
}

// Counts a completed step, and stops the epoch if it cannot go on.
fn judge_step() {
    status.steps++;
    status.excess = max(status.excess, status.final_excess);
    var rows = status.refinement.rows;
    for (var colour = 0u; colour < status.colours && !HAS_SHAPES; colour++) {
        rows += spans[colour].rows;
    }
    status.constraints = rows;
    status.rows[1] += u32(status.rows[0] > ~rows);
    status.rows[0] += rows;
    let faults = atomicLoad(&status.highest[OVERRUN]) | atomicLoad(&status.highest[NON_FINITE]);
    status.stopped = faults | atomicLoad(&status.is_exhausted) | u32(status.final_excess > params.excess_limit);
}
