// Collects only the deepest contact point of a pair.

import package::physics::collision::query::ContactPoint;

var<private> deepest: ContactPoint;

fn offer(contact: ContactPoint) {
    if contact.gap < deepest.gap {
        deepest = contact;
    }
}
