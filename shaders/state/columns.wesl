// The quantities that grains carry only in some scenes, as `src/model/columns.rs` declares them.

import package::host::buffers::{ACCEPTED, COLUMNS_BUFFER};
import package::host::variant::{COLUMN_COUNT, HALO_COPY_COLUMN};

// Each grain has a row of `COLUMN_COUNT` values.
@group(0) @binding(COLUMNS_BUFFER) var<storage, read_write> columns: array<f32>;
@group(0) @binding(ACCEPTED + COLUMNS_BUFFER) var<storage, read_write> old_columns: array<f32>;

// `column` is one of the host's `*_COLUMN` overrides. A column that the scene lacks reads as zero.
fn column_at(column: u32, grain: u32) -> f32 {
    if column >= COLUMN_COUNT {
        return 0.0;
    }
    return columns[grain * COLUMN_COUNT + column];
}

// The values of three columns from `first` on.
fn vector_at(first: u32, grain: u32) -> vec3<f32> {
    return vec3(column_at(first, grain), column_at(first + 1u, grain), column_at(first + 2u, grain));
}

fn set_column(column: u32, grain: u32, value: f32) {
    if column < COLUMN_COUNT {
        columns[grain * COLUMN_COUNT + column] = value;
    }
}

fn copy_columns(original: u32, grain: u32) {
    for (var column = 0u; column < COLUMN_COUNT; column++) {
        set_column(column, grain, column_at(column, original));
    }
}

// Whether a grain belongs to another rank.
fn is_ghost(grain: u32) -> bool {
    return column_at(HALO_COPY_COLUMN, grain) < 0.0;
}

fn set_vector(first: u32, grain: u32, vector: vec3<f32>) {
    for (var axis = 0u; axis < 3u; axis++) {
        set_column(first + axis, grain, vector[axis]);
    }
}
