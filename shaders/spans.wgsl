// Where each colour's pairs and rows lie.

@group(0) @binding(33) var<storage, read> spans: array<Span>;

fn colour_of_pair(pair: u32) -> u32 {
    var colour = 0u;
    while colour + 1u < status.colours && spans[colour + 1u].first_pair <= pair {
        colour++;
    }
    return colour;
}
