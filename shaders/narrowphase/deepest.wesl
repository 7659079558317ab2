// Collects only the deepest contact point of a pair.

import package::physics::collision::query::Found;

var<private> deepest: Found;

fn offer(found: Found) {
    if found.gap < deepest.gap {
        deepest = found;
    }
}
