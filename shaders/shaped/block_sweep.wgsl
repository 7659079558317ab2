// Finds the first row of a listed pair of shapes.

fn listed_row(pair: u32, span: Span) -> u32 {
    return first_row(pair);
}
