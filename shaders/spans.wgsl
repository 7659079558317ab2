// Where each colour's pairs and rows lie.

@group(0) @binding(33) var<storage, read> spans: array<Span>;

// Of a place in the list of pairs, or in that of rows.
fn colour_at(place: u32) -> u32 {
    var colour = 0u;
    while colour + 1u < status.colours && spans[colour + 1u].start <= place {
        colour++;
    }
    return colour;
}
