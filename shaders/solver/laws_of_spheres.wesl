// Prepares the law rows of spheres. A pair has one row, which takes all its torque and cohesion.

import package::base::threads::{Thread, item_of};
import package::broadphase::pairs::pair_at;
import package::host::constants::{FAR, WORKGROUP};
import package::physics::contact::laws::AngularMobility;
import package::rows::ends::radii_of_pair;
import package::rows::spheres::{is_row, row_pairs};
import package::solver::laws::{law_parameters_at, prepare_law_row};

@compute @workgroup_size(WORKGROUP)
fn prepare_sphere_laws(thread: Thread) {
    let row = item_of(thread);
    if is_row(row) {
        let radii = radii_of_pair(pair_at(row_pairs[row]));
        prepare_law_row(row, row_pairs[row], law_parameters_at(row_pairs[row]), AngularMobility(1.0 / select(radii, radii.xx, radii.y == FAR)));
    }
}
