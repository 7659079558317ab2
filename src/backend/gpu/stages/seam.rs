//! Merges the grains and bodies that this rank shares with others, by way of the host.

use crate::Result;
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::device::recorder::Threads::Count;
use crate::backend::gpu::epoch::Epoch;
use crate::backend::gpu::shaders::buffer::Buffer;
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::{self, Call, WORKGROUP};
use crate::backend::halo::{Copies, Halo};
use crate::physics::dynamics::motion::Motion;
use crate::physics::joints::island::Since;

/// The values of `call.flag` for the two halves of the merging of a body.
pub const SUM_GAINS: u32 = 1;
const APPLY_GAINS: u32 = 2;

/// Downloaded motions, each as eight fields.
struct Downloaded<'a>(&'a mut [[f32; 8]]);

impl Copies for Downloaded<'_> {
    fn motion(&self, copy: usize) -> Motion<f64> {
        let [x, y, z, inverse_mass, about_x, about_y, about_z, share] = self.0[copy].map(f64::from);
        Motion {
            velocity: [x, y, z].into(),
            inverse_mass,
            spin: [about_x, about_y, about_z].into(),
            share,
        }
    }

    fn set_motion(
        &mut self,
        copy: usize,
        Motion { velocity: v, inverse_mass, spin: w, .. }: Motion<f64>,
    ) {
        self.0[copy] = [v.x, v.y, v.z, inverse_mass, w.x, w.y, w.z, 0.0].map(|field| field as f32);
    }
}

/// Finds the copies among the sorted grains.
pub fn list(gpu: &mut Recorder, epoch: &Epoch) -> Result<()> {
    let grains = Count(epoch.accepted.survivors);
    epoch.plan.halo.as_ref().map_or(Ok(()), |_| gpu.dispatch(Kernel::ListHalo, grains))
}

/// Keeps the copies' motions before any impulse is applied.
pub fn begin(gpu: &mut Recorder, epoch: &Epoch) -> Result<()> {
    epoch
        .plan
        .halo
        .as_ref()
        .map_or(Ok(()), |halo| for_each_copy(gpu, halo, Kernel::ExportHalo, true))
}

/// Merges the copies and the bodies after a pass. The bodies' gains must have been summed.
pub fn merge(gpu: &mut Recorder, epoch: &Epoch, pass: Since) -> Result<()> {
    let Some(halo) = &epoch.plan.halo else { return Ok(()) };
    let bodies = epoch.model.bodies.len();
    let is_first = matches!(pass, Since::Refresh);
    round_trip(gpu, epoch, halo, is_first, |gains, now, free| {
        if bodies > 0 {
            let mut sums: Vec<_> = gains.as_flattened().iter().map(|&it| f64::from(it)).collect();
            halo.network.sum(&mut sums);
            gains
                .as_flattened_mut()
                .iter_mut()
                .zip(sums)
                .for_each(|(gain, sum)| *gain = sum as f32);
        }
        if is_first {
            halo.begin(&Downloaded(free));
        }
        halo.merge(pass, &mut Downloaded(now));
    })?;
    let call = Call { flag: APPLY_GAINS, ..Call::default() };
    gpu.dispatch_with(Kernel::MergeSubBodies, Count(bodies as u32 * WORKGROUP), call, &[])
}

/// Ends a solve.
pub fn finish(gpu: &mut Recorder, epoch: &Epoch) -> Result<()> {
    let Some(halo) = &epoch.plan.halo else { return Ok(()) };
    round_trip(gpu, epoch, halo, false, |_, now, _| halo.finish(&mut Downloaded(now)))
}

/// Gives all copies of a grain the sum of their flows of heat.
pub fn total_heat(gpu: &mut Recorder, epoch: &Epoch) -> Result<()> {
    let Some(halo) = &epoch.plan.halo else { return Ok(()) };
    for_each_copy(gpu, halo, Kernel::TradeHeat, false)?;
    let mut records: Vec<[f32; 8]> = gpu.fetch(Buffer::HaloMotions, halo.copies() as u32)?;
    let mut flows: Vec<_> = records.iter().map(|it| [it[0], it[1]].map(f64::from)).collect();
    halo.total(&mut flows);
    records.iter_mut().zip(flows).for_each(|(it, flow)| [it[0], it[1]] = flow.map(|it| it as f32));
    gpu.write(Buffer::HaloMotions, &records);
    for_each_copy(gpu, halo, Kernel::TradeHeat, true)
}

/// The device's status so far, if other ranks need to know it.
pub fn status(gpu: &mut Recorder, epoch: &Epoch) -> Result<Option<layout::Status>> {
    if epoch.plan.halo.is_none() {
        return Ok(None);
    }
    Ok(gpu.fetch(Buffer::Status, 1)?.pop())
}

/// Lets `work` change the bodies' gains and the copies' motions. It also gets their unconstrained
/// motions, if it `needs_free`.
fn round_trip(
    gpu: &mut Recorder,
    epoch: &Epoch,
    halo: &Halo,
    needs_free: bool,
    work: impl FnOnce(&mut [[f32; 8]], &mut [[f32; 8]], &mut [[f32; 8]]),
) -> Result<()> {
    for_each_copy(gpu, halo, Kernel::ExportHalo, false)?;
    let bodies = epoch.model.bodies.len();
    let count = bodies + (halo.copies() << u32::from(needs_free));
    let mut all = gpu.fetch(Buffer::HaloMotions, count as u32)?;
    let (changed, free) = all.split_at_mut(bodies + halo.copies());
    let (gains, now) = changed.split_at_mut(bodies);
    work(gains, now, free);
    gpu.write(Buffer::HaloMotions, changed);
    for_each_copy(gpu, halo, Kernel::ImportHalo, false)
}

fn for_each_copy(gpu: &mut Recorder, halo: &Halo, kernel: Kernel, flag: bool) -> Result<()> {
    let copies = halo.copies() as u32;
    gpu.dispatch_with(kernel, Count(copies), Call { index: copies, ..Call::flag(flag) }, &[])
}
