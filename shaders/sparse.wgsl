// A dispatch costs more than a few hundred rows do, so one workgroup takes all the colours beyond the
// budget in turn. It does `work_on` each of their rows; with `call.flag`, from the last colour back.

fn pass_over_sparse_colours(lane: u32) {
    // Not from the status, so that the compiler can see that a workgroup loops as one.
    var end = params.colour_budget;
    while end < COLOURS && spans[end].pairs > 0u {
        end++;
    }
    for (var turn = params.colour_budget; turn < end; turn++) {
        let colour = select(turn, params.colour_budget + end - 1u - turn, call.flag != 0u);
        for (var item = lane; item < spans[colour].rows; item += WIDE_WORKGROUP) {
            work_on(row_for(colour, item));
        }
        storageBarrier();
    }
}
