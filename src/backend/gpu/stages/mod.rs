//! The buffers and the dispatches of each stage.
//!
//! A stage lists the buffers that it `WRITES`, and a test holds its kernels to that. Any kernel may
//! also count in the status and the sums.

pub mod broadphase;
pub mod integrate;
pub mod measure;
pub mod narrowphase;
pub mod prefix_sum;
pub mod solver;
