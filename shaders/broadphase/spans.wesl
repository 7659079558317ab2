// Where each colour's pairs and rows lie.

import package::base::status::status;
import package::host::buffers::SPANS_BUFFER;

// Where a colour's rows begin and how many it has in this step, and the same for its pairs. Among
// shapes, the pairs stand for the rows.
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
