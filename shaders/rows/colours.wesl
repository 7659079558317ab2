// Finds the rows of a colour.

import package::broadphase::spans::spans;
import package::host::constants::NO_ROW;
@if(shapes) import package::rows::shapes::first_row;
@else import package::rows::spheres::first_row;

// The first row of a colour's item number `item`, or `NO_ROW` if there is none.
fn row_for(colour: u32, item: u32) -> u32 {
    let span = spans[colour];
    if item >= span.rows {
        return NO_ROW;
    }
    return first_row(span.start + item);
}
