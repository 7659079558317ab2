// Collects the contact points of one pair of shapes into its manifold, and makes their rows.

import package::base::ids::{is_grain, is_wall, surface_of};
import package::base::params::params;
import package::base::point::offset;
import package::base::status::status;
import package::broadphase::pairs::{firsts, is_listed, pair_at, pair_constants};
import package::host::constants::{BOUNDLESS, CLUMP, NO_ROW};
import package::host::variant::{HAS_BODIES, HAS_MOVING_WALLS};
import package::physics::collision::query::{
    ContactPoint, arms_of, is_same, normal_of, query, query_solid, query_wall,
};
import package::physics::collision::solid::{Ball, is, is_carried_mesh};
import package::physics::contact::jacobian::jacobian_new;
import package::physics::contact::row::first_guess;
import package::physics::dynamics::collider::{Collider, collider_of_wall};
import package::rows::shapes::{ManifoldPoint, ball_of, jacobians, manifold_points};
import package::rows::slots::{Coupling, couplings, even_impulses, row_normals};
import package::state::shapes::{collider_at, colliders};
import package::state::solids::surfaces;
@if(shapes) import package::rows::shapes::next_row;
@else import package::rows::spheres::next_row;

// The pair that this thread works on, and its two colliders. A wall's holds only its motion.
var<private> pair: u32;
var<private> first_end: Collider;
var<private> second_end: Collider;

// Sets up the narrowphase query of the pair at `place`. Returns false if that entry is padding.
fn query_pair(place: u32) -> bool {
    if !is_listed(place) {
        return false;
    }
    pair = place;
    first_end = colliders[collider_at(pair_at(pair).grain)];
    let partner = pair_at(pair).partner;
    if !is_wall(partner) {
        second_end = colliders[collider_at(partner)];
        if !is_carried_mesh(second_end.solid) {
            query_solid(first_end.solid, second_end.solid, is_grain(partner));
            return true;
        }
        // A body's mesh is queried as a wall, so its arms are measured from the other solid.
        second_end.lead += offset(first_end.solid.position, second_end.solid.position);
    }
    query_wall(first_end.solid, surfaces[surface_of(partner)]);
    if HAS_MOVING_WALLS && is_wall(partner) {
        second_end = collider_of_wall(query.wall, first_end.solid);
    }
    return true;
}

// The arms from the two centres of mass to a contact point. `way` is how far the searched solid had
// moved when the point was found.
fn jacobian_arms(contact: ContactPoint, way: vec3<f32>) -> mat2x3<f32> {
    if HAS_BODIES {
        return arms_of(contact, way) + mat2x3(first_end.lead, second_end.lead);
    }
    return arms_of(contact, way);
}

// Appends an empty point to the pair's manifold, and returns its row. Beyond the capacity it only
// counts the point, and returns `NO_ROW`.
fn append() -> u32 {
    let row = atomicAdd(&status.manifold_points, 1u);
    if row >= params.row_capacity {
        return NO_ROW;
    }
    manifold_points[row] = ManifoldPoint(vec3(0.0), 0.0, vec4(0.0), 0u, NO_ROW, BOUNDLESS, 0.0);
    if firsts[pair] == NO_ROW {
        firsts[pair] = row;
        return row;
    }
    var tail = firsts[pair];
    while next_row(tail) != NO_ROW {
        tail = next_row(tail);
    }
    manifold_points[tail].next = row;
    return row;
}

fn place_point(row: u32, contact: ContactPoint) {
    let old = manifold_points[row];
    manifold_points[row] = ManifoldPoint(contact.ball.at, contact.ball.radius, old.history, contact.ball.feature, old.next, contact.gap, old.approach);
    row_normals[row] = vec4(contact.normal, 0.0);
}

// Completes a row. `still_gap` is the gap at the end of a step without motion, and `allowed` is the
// row's velocity bias.
fn finish_row(row: u32, normal: vec3<f32>, arms: mat2x3<f32>, still_gap: f32, allowed: f32, softness: f32) {
    let mu = pair_constants[pair].y;
    manifold_points[row].gap = still_gap;
    couplings[row] = Coupling(pair_at(pair).slots.x, pair_at(pair).slots.y, softness);
    row_normals[row] = vec4(normal, allowed);
    even_impulses[row] = vec4(first_guess(manifold_points[row].history, normal), mu);
    jacobians[row] = jacobian_new(normal, mu, arms, first_end.inertia_frame, second_end.inertia_frame);
}

var<private> least_gap: f32;
// The nearest of a clump's spheres that will not touch at the present velocities. The others get no
// row.
var<private> nearest: ContactPoint;

fn half_path() -> vec3<f32> {
    return (first_end.velocity - second_end.velocity) * (0.5 * params.seconds);
}

// The pair's row at the same place as `ball`, or `NO_ROW`. Without ReLCP it is the pair's one row.
fn known_row(ball: Ball) -> u32 {
    var row = firsts[pair];
    while row != NO_ROW && params.most_rounds > 0u && !is_same(ball_of(manifold_points[row]), ball) {
        row = next_row(row);
    }
    return row;
}

fn offer(contact: ContactPoint) {
    least_gap = min(least_gap, contact.gap);
    let opening = dot(half_path(), normal_of(contact));
    if contact.gap + opening >= first_end.speculative_margin + second_end.speculative_margin {
        return;
    }
    if !is(query.searched, CLUMP) || contact.gap + 2.0 * opening < first_end.rotation_bound + second_end.rotation_bound {
        keep(contact);
    } else if contact.gap < nearest.gap {
        nearest = contact;
    }
}

fn keep(contact: ContactPoint) {
    var row = known_row(contact.ball);
    if row == NO_ROW {
        row = append();
    }
    if row != NO_ROW && contact.gap < manifold_points[row].gap {
        place_point(row, contact);
    }
}
