// Finds the sparse colours: those after the last crowded one. A dispatch costs more than a few
// hundred rows do, so one workgroup takes all of them in turn.

import package::base::params::params;
import package::broadphase::spans::spans;
import package::host::constants::COLOURS;

// The first sparse colour, and the end of the colours.
fn sparse_colours() -> vec2<u32> {
    // This reads the spans, not the status, so that the compiler can prove the loop uniform.
    var start = 0u;
    var end = 0u;
    while end < COLOURS && spans[end].pairs > 0u {
        start = select(start, end + 1u, spans[end].pairs > params.sparse_pairs);
        end++;
    }
    return vec2(start, end);
}
