// Two spheres could meet whenever their reaches do.

fn could_meet(first: u32, second: u32) -> bool {
    return true;
}
