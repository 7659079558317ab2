// Moves the walls. Where they move, or are meshes among spheres, each end on one has a slot.

// Each wall in its pose after each step, and another name for `surfaces`, to write them by.
@group(0) @binding(3) var<storage, read> wall_poses: array<Surface>;
@group(0) @binding(4) var<storage, read_write> new_surfaces: array<Surface>;
@group(0) @binding(6) var<storage, read_write> motions: array<Motion>;

// After `call.index` steps.
@compute @workgroup_size(WORKGROUP)
fn pose_walls(thread: Thread) {
    let wall = item_of(thread);
    if wall < params.walls {
        new_surfaces[wall] = wall_poses[call.index * params.walls + wall];
    }
}
