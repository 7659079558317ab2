// Solves all the joints of an island at once, by a sparse Cholesky factorisation of their rows.
// Limits and motors of limited strength form an active set: each row is either solved for or held
// at a bound.

import package::base::params::params;
import package::host::buffers::{
    ENTRIES_BUFFER, FACTORS_BUFFER, ISLANDS_BUFFER, MOTIONS_BUFFER, PRODUCTS_BUFFER,
};
import package::host::constants::{LIMIT, MOTOR, NO_ROW, RELEASE};
import package::physics::joints::block::{
    Block, Eight, add_product, diagonal, diagonal_block, each_times, inverse_cholesky, times,
    transposed,
};
import package::physics::joints::joint::{joint_rows, joints};

// Each island's first column, the end of its columns, and whether it has a loop.
@group(0) @binding(ISLANDS_BUFFER) var<storage, read_write> islands: array<vec4<u32>>;
// For each block of the factor: its row, numbered as the columns are, and its range in `products`.
@group(0) @binding(ENTRIES_BUFFER) var<storage, read_write> entries: array<vec4<u32>>;
// Pairs of blocks from an earlier column, whose product is subtracted from a later block.
@group(0) @binding(PRODUCTS_BUFFER) var<storage, read_write> products: array<vec2<u32>>;
// The blocks of the Cholesky factor. Each diagonal block is stored inverted and transposed.
@group(0) @binding(FACTORS_BUFFER) var<storage, read_write> factors: array<Block>;
// The motions as 8-vectors. The fourth element is the inverse mass.
@group(0) @binding(MOTIONS_BUFFER) var<storage, read_write> joint_motions: array<Eight>;

fn body_motion_at(column: u32, side: u32) -> Eight {
    if joints[column].ends[side] == NO_ROW {
        return Eight();
    }
    return joint_motions[params.grains + joints[column].ends[side]];
}

// The transposed Jacobian of one end, which turns the rows' impulses into a change of momentum.
fn jacobian_at(column: u32, side: u32) -> Block {
    let quarters = &joint_rows[column].jacobians;
    return Block((*quarters)[4u * side], (*quarters)[4u * side + 1u], (*quarters)[4u * side + 2u], (*quarters)[4u * side + 3u]);
}

fn rows_speeds(column: u32) -> Eight {
    return times(transposed(jacobian_at(column, 0u)), body_motion_at(column, 0u)) + times(transposed(jacobian_at(column, 1u)), body_motion_at(column, 1u));
}

fn rows_residual(column: u32) -> Eight {
    return rows_speeds(column) + (joint_rows[column].bias + each_times(joint_rows[column].compliance, joint_rows[column].impulse));
}

fn push_end(column: u32, side: u32, change: Eight) {
    if joints[column].ends[side] != NO_ROW {
        let motion = body_motion_at(column, side);
        joint_motions[params.grains + joints[column].ends[side]] = motion + times(jacobian_at(column, side), change) * motion[0].w;
    }
}

fn rows_push(column: u32, change: Eight) {
    joint_rows[column].impulse += change;
    push_end(column, 0u, change);
    push_end(column, 1u, change);
}

// The matrix block that couples the rows of two joints, through the bodies that they share.
fn coupling(own: u32, other: u32) -> Block {
    var block = Block();
    for (var sides = 0u; sides < 4u; sides++) {
        let end = joints[own].ends[sides / 2u];
        if end != NO_ROW && end == joints[other].ends[sides % 2u] {
            let inverse_mass = joint_motions[params.grains + end][0].w;
            block = add_product(block, transposed(jacobian_at(own, sides / 2u)), jacobian_at(other, sides % 2u), inverse_mass);
        }
    }
    let rows = diagonal_block(joint_rows[own].on);
    let columns = diagonal_block(joint_rows[other].on);
    return Block(rows.a * block.a * columns.a, rows.a * block.b * columns.d, rows.d * block.c * columns.a, rows.d * block.d * columns.d);
}

fn factor(island: vec4<u32>) {
    for (var column = island.x; column < island.y; column++) {
        let blocks = joints[column].blocks;
        for (var index = blocks.x; index < blocks.y; index++) {
            let entry = entries[index];
            var block = coupling(entry.x, column);
            for (var term = entry.y; term < entry.z; term++) {
                block = add_product(block, factors[products[term].x], transposed(factors[products[term].y]), -1.0);
            }
            if index == blocks.x {
                let on = joint_rows[column].on;
                let compliances = each_times(joint_rows[column].compliance, on) + Eight(1.0 - on[0], 1.0 - on[1]);
                factors[index] = inverse_cholesky(Block(block.a + diagonal(compliances[0]), block.b, block.c, block.d + diagonal(compliances[1])), compliances * 0.5);
            } else {
                factors[index] = add_product(Block(), block, factors[blocks.x], 1.0);
            }
        }
    }
}

// Forward and back substitution, which turns `work` from velocities into the impulses that would
// give them.
fn substitute(island: vec4<u32>) {
    for (var column = island.x; column < island.y; column++) {
        let blocks = joints[column].blocks;
        let own = times(transposed(factors[blocks.x]), joint_rows[column].work);
        joint_rows[column].work = own;
        for (var index = blocks.x + 1u; index < blocks.y; index++) {
            joint_rows[entries[index].x].work -= times(factors[index], own);
        }
    }
    for (var later = island.y; later > island.x; later--) {
        let blocks = joints[later - 1u].blocks;
        var own = joint_rows[later - 1u].work;
        for (var index = blocks.x + 1u; index < blocks.y; index++) {
            own -= times(transposed(factors[index]), joint_rows[entries[index].x].work);
        }
        joint_rows[later - 1u].work = times(factors[blocks.x], own);
    }
}

// Sets the impulses of held rows to their bounds.
fn seat(island: vec4<u32>) {
    for (var column = island.x; column < island.y; column++) {
        let away = joint_rows[column].held - joint_rows[column].impulse;
        let change = away - each_times(away, joint_rows[column].on);
        if any(change[1].yz != vec2(0.0)) {
            rows_push(column, change);
        }
    }
}

fn correct(island: vec4<u32>) {
    for (var column = island.x; column < island.y; column++) {
        joint_rows[column].work = each_times(rows_residual(column), joint_rows[column].on) * -1.0;
    }
    substitute(island);
    for (var column = island.x; column < island.y; column++) {
        rows_push(column, joint_rows[column].work);
    }
}

// Switches a row between solved and held if it should be, and returns whether it did.
fn rows_review(column: u32, row: u32) -> bool {
    let rows = &joint_rows[column];
    let at = row - 4u;
    let most = (*rows).most[1][at];
    let least = select(-most, 0.0, row == LIMIT);
    var changes = false;
    if (*rows).on[1][at] > 0.0 {
        (*rows).held[1][at] = clamp((*rows).impulse[1][at], least, most);
        changes = (*rows).held[1][at] != (*rows).impulse[1][at];
    } else if most > 0.0 {
        changes = rows_residual(column)[1][at] * select(-1.0, 1.0, (*rows).held[1][at] > least) > RELEASE * abs((*rows).bias[1][at]);
    }
    if changes {
        (*rows).on[1][at] = 1.0 - (*rows).on[1][at];
    }
    return changes;
}

// Updates the active set, and returns whether a row switched. With `is_careful`, at most one does.
fn review(island: vec4<u32>, is_careful: bool) -> bool {
    var changed = false;
    for (var both = 2u * island.x; both < 2u * island.y && !(changed && is_careful); both++) {
        changed |= rows_review(both / 2u, MOTOR + both % 2u);
    }
    return changed;
}

// `older` gets the reactions: the impulses, less the self-stress of redundant rows. Solving for
// compliance times impulse keeps the self-stress, and little else.
fn find_reactions(island: vec4<u32>) {
    for (var column = island.x; column < island.y; column++) {
        joint_rows[column].older = joint_rows[column].impulse;
    }
    for (var turn = 0u; turn < 4u * island.z; turn++) {
        for (var column = island.x; column < island.y; column++) {
            var impulse = joint_rows[column].work;
            if turn % 2u == 0u {
                impulse = joint_rows[column].older;
            }
            let given = each_times(each_times(impulse, joint_rows[column].compliance), joint_rows[column].on);
            joint_rows[column].work = Eight(given[0], vec4(given[1].xyz, 0.0));
        }
        substitute(island);
        for (var column = island.x; column < island.y && turn % 2u == 1u; column++) {
            joint_rows[column].older -= joint_rows[column].work;
        }
    }
}
