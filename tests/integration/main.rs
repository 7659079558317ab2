//! Tests of the library's public items and of the program. They form one binary, because each test
//! binary would link wgpu anew.

mod accuracy;
mod beds;
mod bodies;
mod changed_scenes;
mod closed_forms;
mod collisions;
mod compounds;
#[cfg(feature = "cli")]
mod custody;
mod driven;
mod elasticity;
mod energy;
mod equipment;
mod feeds;
mod fluid;
mod gauges;
mod heat;
mod joints;
mod materials;
mod measurements;
mod meshes;
mod mixed;
#[cfg(feature = "cli")]
mod mixtures;
mod motors;
mod moving_walls;
mod nips;
mod packing;
mod periodic;
#[cfg(feature = "cli")]
mod pictures;
mod presses;
#[cfg(feature = "cli")]
mod process;
#[cfg(feature = "cli")]
mod program;
mod random;
mod ranks;
#[cfg(feature = "cli")]
mod restart;
mod scenes;
mod shape_scenes;
mod shapes;
mod sheets;
#[cfg(feature = "cli")]
mod sleep;
mod solvers;
mod steering;
mod structure;
mod support;
mod tables;
