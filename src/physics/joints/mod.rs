//! Joints: their rows, and the direct solution of each island of them.

pub mod block;
pub mod island;
pub mod joint;
