// Where each colour's pairs and rows lie.

import package::base::status::status;
import package::host::buffers::SPANS_BUFFER;

// The start and the number of a colour's rows in this step, and of its pairs. In a scene with
// shapes, `start` and `rows` also refer to pairs, each of which leads to its rows.
struct Span {
    start: u32,
    rows: u32,
    first_pair: u32,
    pairs: u32,
}

@group(0) @binding(SPANS_BUFFER) var<storage, read_write> spans: array<Span>;

fn colour_of_pair(pair: u32) -> u32 {
    var colour = 0u;
    while colour + 1u < status.colours && spans[colour + 1u].first_pair <= pair {
        colour++;
    }
    return colour;
}
