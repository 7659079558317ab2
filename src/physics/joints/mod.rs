//! TODO

pub mod block;
pub mod island;
pub mod joint;
