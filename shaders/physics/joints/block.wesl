// Linear algebra on 8-vectors and 8 × 8 blocks. A vector holds the rows of a joint, or a body's
// motion.

alias Eight = mat2x4<f32>;

// An 8 × 8 matrix in quarters: `a` and `b` above, and `c` and `d` below.
struct Block {
    a: mat4x4<f32>,
    b: mat4x4<f32>,
    c: mat4x4<f32>,
    d: mat4x4<f32>,
}

fn each_times(a: Eight, b: Eight) -> Eight {
    return Eight(a[0] * b[0], a[1] * b[1]);
}

fn times(block: Block, vector: Eight) -> Eight {
    return Eight(block.a * vector[0] + block.b * vector[1], block.c * vector[0] + block.d * vector[1]);
}

fn transposed(block: Block) -> Block {
    return Block(transpose(block.a), transpose(block.c), transpose(block.b), transpose(block.d));
}

fn add_product(sum: Block, left: Block, right: Block, factor: f32) -> Block {
    return Block(
        sum.a + (left.a * right.a + left.b * right.c) * factor,
        sum.b + (left.a * right.b + left.b * right.d) * factor,
        sum.c + (left.c * right.a + left.d * right.c) * factor,
        sum.d + (left.c * right.b + left.d * right.d) * factor,
    );
}

fn outer_product(column: vec4<f32>, row: vec4<f32>) -> mat4x4<f32> {
    return mat4x4(column * row.x, column * row.y, column * row.z, column * row.w);
}

fn diagonal(of_it: vec4<f32>) -> mat4x4<f32> {
    return mat4x4(of_it.x, 0.0, 0.0, 0.0, 0.0, of_it.y, 0.0, 0.0, 0.0, 0.0, of_it.z, 0.0, 0.0, 0.0, 0.0, of_it.w);
}

fn diagonal_block(of_it: Eight) -> Block {
    return Block(diagonal(of_it[0]), mat4x4<f32>(), mat4x4<f32>(), diagonal(of_it[1]));
}

// The state of Cholesky elimination on a quarter: the remaining matrix, and the inverse so far.
struct Elimination {
    rest: mat4x4<f32>,
    inverse: mat4x4<f32>,
}

fn eliminated(it: Elimination, pivot: u32, floors: vec4<f32>) -> Elimination {
    let scale = 1.0 / sqrt(max(it.rest[pivot][pivot], floors[pivot]));
    let own = it.rest[pivot] * scale;
    let places = vec4(0u, 1u, 2u, 3u);
    let later = select(vec4(0.0), own, places > vec4(pivot));
    let inverse = it.inverse - outer_product(it.inverse[pivot] * scale, later);
    return Elimination(it.rest - outer_product(own, later), inverse * diagonal(select(vec4(1.0), vec4(scale), places == vec4(pivot))));
}

fn quarter_root(quarter: mat4x4<f32>, floors: vec4<f32>) -> mat4x4<f32> {
    let half = eliminated(eliminated(Elimination(quarter, diagonal(vec4(1.0))), 0u, floors), 1u, floors);
    return eliminated(eliminated(half, 2u, floors), 3u, floors).inverse;
}

// The transposed inverse of a block's Cholesky factor. Each pivot is clamped to at least its floor.
fn inverse_cholesky(block: Block, floors: Eight) -> Block {
    let first = quarter_root(block.a, floors[0]);
    let below = block.c * first;
    let second = quarter_root(block.d - below * transpose(below), floors[1]);
    return Block(first, first * transpose(below) * second * -1.0, mat4x4<f32>(), second);
}
