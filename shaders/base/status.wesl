// The status that the device reports after an epoch. A test checks these structs against those of
// `src/backend/gpu/shaders/layout.rs`.

import package::host::buffers::STATUS_BUFFER;
import package::host::constants::{COLOURS, HIGHEST_COUNT};

// How well one iterate solves the contact problem.
struct Convergence {
    iteration: u32,
    residual: f32,
    violation: f32,
    complementarity: f32,
    objective: f32,
    change: f32,
    damping: f32,
}

// The state of the convergence monitor during a solve.
struct ConvergenceMonitor {
    accepted: u32,
    improved: u32,
    probing: u32,
    done: u32,
    beta: f32,
    lipschitz: f32,
    theta: f32,
    trials: u32,
    first_residual: f32,
    latest: Convergence,
    best: Convergence,
}

// How the rounds of ReLCP are going.
struct Refinement {
    // The number of solves so far in this step, and whether the step needs no more.
    round: u32,
    is_over: u32,
    // The number of rows now, and the most that a step has needed. Scenes of spheres also use
    // `most_rows`.
    rows: u32,
    most_rows: u32,
    step_iterations: u32,
    iterations: u32,
    rounds: u32,
    most_rounds: u32,
    // The steps that reached the limit on rounds with overlap still left.
    capped: u32,
    // Whether a step needed more rounds than were recorded.
    ran_short: u32,
}

// Counters go on past the buffers' capacities, so that the host learns how much room is needed.
struct Status {
    pairs: u32,
    // The length of the pair list, in which each colour is padded to whole workgroups.
    padded_pairs: u32,
    colours: u32,
    // The number of colours up to and including the last that has too many pairs for one workgroup.
    crowded_colours: u32,
    nearly_crowded_colours: u32,
    overflowed: u32,
    uncoloured: u32,
    // Non-zero once the epoch has ended early. Later dispatches then do no work.
    stopped: u32,
    steps: u32,
    // The rows solved in all steps, as the low and the high word of a 64-bit count.
    rows: array<u32, 2>,
    // The worst overlap beyond allowances after any step, and after the latest.
    excess: f32,
    final_excess: f32,
    // The number of solves that the convergence monitor ran in, and their totals.
    monitored: u32,
    iterations: u32,
    unconverged: u32,
    diverged: u32,
    monitor: ConvergenceMonitor,
    // The number of rows in the latest completed step.
    constraints: u32,
    divisions: u32,
    refinement: Refinement,
    manifold_points: atomic<u32>,
    // Set if this round of ReLCP has found an overlap that the rows did not predict.
    overlaps: atomic<u32>,
    sub_bodies: atomic<u32>,
    split_grains: atomic<u32>,
    crowded_bodies: atomic<u32>,
    // The members of all tiles, and the bids that their pairs made for colours.
    members: atomic<u32>,
    bids: atomic<u32>,
    // A bit for each level of the spatial hash that holds a grain.
    levels: atomic<u32>,
    // Set to end the epoch: a solid could leave its swept sphere in the next step, or a cell is
    // ready to divide.
    is_exhausted: atomic<u32>,
    // The slots given so far to the wall ends of pairs.
    wall_ends: atomic<u32>,
    // The removed grains listed so far in the `caught` buffer.
    caught: atomic<u32>,
    // The pairs of body colliders that have been counted but not yet listed.
    listed_body_pairs: atomic<u32>,
    // The pairs that have a history at the end of the epoch.
    known: atomic<u32>,
    // The ghosts that no sink has removed.
    ghosts: atomic<u32>,
    // Running maxima, which start at zero. Non-negative floats are ordered as their bits are.
    highest: array<atomic<u32>, HIGHEST_COUNT>,
    // Counts the pairs of each colour, and later, in a scene of spheres, its rows.
    by_colour: array<atomic<u32>, COLOURS>,
}

@group(0) @binding(STATUS_BUFFER) var<storage, read_write> status: Status;

fn raise_word(which: u32, word: u32) {
    if word > atomicLoad(&status.highest[which]) {
        atomicMax(&status.highest[which], word);
    }
}

// Raises the running maximum `status.highest[which]` to at least `value`.
fn raise(which: u32, value: f32) {
    if value > 0.0 {
        raise_word(which, bitcast<u32>(value));
    }
}
