// What the device reports of an epoch. A test holds these structs to their Rust twins.

import package::host::buffers::STATUS_BUFFER;
import package::host::constants::{COLOURS, HIGHEST_COUNT};

struct Convergence {
    iteration: u32,
    residual: f32,
    violation: f32,
    complementarity: f32,
    objective: f32,
    change: f32,
    damping: f32,
}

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
    // The solves of this step so far, and whether it needs no more.
    round: u32,
    is_over: u32,
    // The rows now, and the most that have been needed, which counts among spheres too.
    rows: u32,
    most_rows: u32,
    step_iterations: u32,
    iterations: u32,
    rounds: u32,
    most_rounds: u32,
    capped: u32,
    // Whether a step needed more rounds than were recorded.
    ran_short: u32,
}

// Counters count on past the capacities, so that the host learns how much is needed.
struct Status {
    pairs: u32,
    padded_pairs: u32,
    colours: u32,
    // Up to the last that has too many pairs for one workgroup.
    crowded_colours: u32,
    nearly_crowded_colours: u32,
    overflowed: u32,
    uncoloured: u32,
    stopped: u32,
    steps: u32,
    rows: array<u32, 2>,
    excess: f32,
    final_excess: f32,
    // The steps that had a referee, and how they went.
    monitored: u32,
    iterations: u32,
    unconverged: u32,
    diverged: u32,
    monitor: ConvergenceMonitor,
    // The rows of the latest step that was taken.
    constraints: u32,
    divisions: u32,
    refinement: Refinement,
    manifold_points: atomic<u32>,
    overlaps: atomic<u32>,
    sub_bodies: atomic<u32>,
    split_grains: atomic<u32>,
    levels: atomic<u32>,
    is_exhausted: atomic<u32>,
    wall_ends: atomic<u32>,
    caught: atomic<u32>,
    // The markers' pairs that have been counted, and not yet listed.
    body_colliders: atomic<u32>,
    // The pairs that remember something as the epoch ends.
    known: atomic<u32>,
    // Each only ever rises, from zero. Floats that are not negative order as their bits do.
    highest: array<atomic<u32>, HIGHEST_COUNT>,
    by_colour: array<atomic<u32>, COLOURS>,
}

@group(0) @binding(STATUS_BUFFER) var<storage, read_write> status: Status;

fn raise_word(which: u32, word: u32) {
    if word > atomicLoad(&status.highest[which]) {
        atomicMax(&status.highest[which], word);
    }
}

fn raise(which: u32, value: f32) {
    if value > 0.0 {
        raise_word(which, bitcast<u32>(value));
    }
}
