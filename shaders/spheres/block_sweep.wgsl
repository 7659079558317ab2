// Finds the row of a listed pair of spheres.

@group(0) @binding(10) var<storage, read> row_pairs: array<u32>;
// Stale where the pair has no row in this step, which shows in that the row does not point back.
@group(0) @binding(11) var<storage, read_write> pair_rows: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn locate_rows(thread: Thread) {
    let row = item_of(thread);
    if is_row(row) {
        pair_rows[row_pairs[row]] = row;
    }
}

fn listed_row(pair: u32, span: Span) -> u32 {
    let row = pair_rows[pair];
    if row - span.start >= span.rows || row_pairs[row] != pair {
        return NO_ROW;
    }
    return row;
}
