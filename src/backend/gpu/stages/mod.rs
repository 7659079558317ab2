//! The buffers and the dispatches of each stage.
//!
//! A stage's `WRITES` lists the buffers that it writes besides its own, and a test checks its
//! kernels against that. Any kernel may also write the status and the sums.

pub mod broadphase;
pub mod integrate;
pub mod measure;
pub mod narrowphase;
pub mod prefix_sum;
pub mod seam;
pub mod solver;
