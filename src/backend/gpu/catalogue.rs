//! Lists the buffers that the stages need, and allocates them.

use super::capacity::Capacity;
use super::device::buffers::{Need, REPORTED, Role, total_bytes};
use super::device::clock::TICK_BYTES;
use super::device::recorder::Recorder;
use super::shaders::buffer::Buffer;
use super::shaders::layout::{self, COLOURS, SUM_WORDS, SUMS_PER_BODY, launch, sum};
use super::shaders::variant::Variant;
use super::stages::{broadphase, integrate, measure, narrowphase, solver};
use super::transfer::{fixed, plan, state};
use crate::model::Model;
use crate::{Error, Result};

/// Every buffer, with its role and size. A buffer that the scene does not use has size zero.
pub fn all_buffers(model: &Model, capacity: &Capacity) -> Vec<Need> {
    let of_bodies = SUMS_PER_BODY as usize * capacity.crowded_bodies as usize;
    let sums = sum::FIXED_SUMS
        + 2 * model.sinks.len()
        + sum::SUMS_PER_WALL * model.wall_names.len()
        + of_bodies;
    let shared = vec![
        (Buffer::Status, Role::Counter, size_of::<layout::Status>() as u64),
        (Buffer::Sums, Role::Counter, (4 * SUM_WORDS * sums) as u64),
        (Buffer::Launches, Role::Counter, 16 * (launch::EACH_ROW + COLOURS) as u64),
        (Buffer::Ticks, Role::Input, TICK_BYTES),
    ];
    let mut needs = [
        state::buffers(model, capacity),
        fixed::buffers(model),
        plan::buffers(model),
        shared,
        broadphase::buffers(model, capacity),
        narrowphase::buffers(model, capacity),
        solver::buffers(model, capacity),
        integrate::buffers(model, capacity),
        measure::buffers(model, capacity),
    ]
    .concat();
    let reported = needs.iter().filter(|need| REPORTED.contains(&need.0)).map(|need| need.2).sum();
    needs.push((Buffer::Report, Role::Input, reported));
    needs
}

/// Replaces each buffer that is too small and whose role is `wanted`. The accepted state's buffers
/// are never replaced.
pub fn fit(
    gpu: &mut Recorder,
    model: &Model,
    capacity: &Capacity,
    wanted: fn(Role) -> bool,
) -> Result<()> {
    let needs = all_buffers(model, capacity);
    gpu.grains = capacity.grains;
    let refused =
        needs.iter().find(|&&(buffer, role, size)| wanted(role) && !gpu.provide(buffer, size));
    gpu.device().check()?;
    let Some(&(.., size)) = refused else { return Ok(()) };
    let needed = total_bytes(&needs, Variant::of(model));
    let largest = gpu.device().largest_array;
    let share = if size > largest {
        largest as f64 / size as f64
    } else {
        gpu.buffers.bytes() as f64 / needed as f64
    };
    Err(Error::device(format!(
        "the GPU has no room for {} grains and {} pairs, which need {:.2} GB; about {} grains would fit, \
         or use the cpu back end",
        capacity.grains,
        capacity.pairs,
        needed as f64 / 1e9,
        (capacity.grains as f64 * share) as u64
    )))
}
