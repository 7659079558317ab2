//! Opens a device, and turns its failures into errors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages;

use super::adapter::{Adapter, PAGING, STORAGE_BUFFERS};
use crate::backend::gpu::shaders::layout::Call;
use crate::{Error, Result};

const IMMEDIATE_BYTES: u32 = size_of::<Call>() as u32;
pub const OPTIONAL: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::MEMORY_DECORATION_COHERENT).union(PAGING);

#[derive(Clone)]
pub struct Device {
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The most bytes in one binding, in one page of an array, and in a whole array.
    pub largest_buffer: u64,
    pub page_bytes: u64,
    pub largest_array: u64,
    pub is_hardware: bool,
    name: String,
    /// The first thing that went wrong. Later errors only follow from it.
    failure: Arc<OnceLock<String>>,
}

impl Device {
    pub fn open(adapter: &Adapter) -> Result<Self> {
        let (name, largest_buffer) = (adapter.name(), adapter.largest_buffer());
        let description = wgpu::DeviceDescriptor {
            label: Some("coulee"),
            required_features: wgpu::Features::IMMEDIATES | (adapter.0.features() & OPTIONAL),
            required_limits: wgpu::Limits {
                max_storage_buffers_per_shader_stage: STORAGE_BUFFERS,
                max_storage_buffer_binding_size: largest_buffer,
                max_buffer_size: largest_buffer,
                max_binding_array_elements_per_shader_stage: adapter
                    .limits()
                    .max_binding_array_elements_per_shader_stage,
                max_immediate_size: IMMEDIATE_BYTES,
                ..wgpu::Limits::downlevel_defaults()
            },
            ..Default::default()
        };
        let (raw, queue) =
            pollster::block_on(adapter.0.request_device(&description)).map_err(|cause| {
                Error::device(format!("cannot open {name}: {cause}; use the cpu back end"))
            })?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&failure), Arc::clone(&failure));
        raw.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => {
                    "ran out of memory; use fewer grains, or the cpu back end".into()
                }
                other => {
                    format!("refused the work; use the cpu back end, and report this: {other}")
                }
            });
        }));
        raw.set_device_lost_callback(move |_, message| {
            on_loss.get_or_init(|| format!("was lost ({message}); {AFTER_LOSS}"));
        });
        Ok(Self {
            raw,
            queue,
            largest_buffer,
            page_bytes: adapter.page_bytes(),
            largest_array: adapter.largest_array(),
            is_hardware: adapter.is_hardware(),
            name,
            failure,
        })
    }

    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| {
            Err(Error::device(format!("the GPU ({}) {failure}", self.name)))
        })
    }

    fn fail<T>(&self, cause: impl std::fmt::Display) -> Result<T> {
        self.check()?;
        Err(Error::device(format!("the GPU ({}) was lost ({cause}); {AFTER_LOSS}", self.name)))
    }

    /// Waits for one submission, or for all.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.check()?;
        let until = wgpu::PollType::Wait { submission_index, timeout: None };
        // wgpu reports a device that is lost during the wait by panicking.
        match catch_unwind(AssertUnwindSafe(|| self.raw.poll(until))) {
            Ok(Ok(_)) => self.check(),
            Ok(Err(cause)) => self.fail(cause),
            Err(_) => self.fail("it stopped answering"),
        }
    }

    /// A zeroed buffer, or none if the memory has run out.
    pub fn allocate(&self, label: &str, size: u64, usage: BufferUsages) -> Option<wgpu::Buffer> {
        let scope = self.raw.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let description =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        let buffer = self.raw.create_buffer(&description);
        pollster::block_on(scope.pop()).is_none().then_some(buffer)
    }

    /// Fills `bytes` from the start of a buffer, once all submitted work is done.
    pub fn read(&self, buffer: &wgpu::Buffer, bytes: &mut [u8]) -> Result<()> {
        let size = bytes.len() as u64;
        let Some(staging) =
            self.allocate("staging", size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
        else {
            return Err(Error::device(
                "there is no memory left to read the state back from the GPU; use fewer grains",
            ));
        };
        let mut encoder =
            self.raw.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size);
        self.queue.submit([encoder.finish()]);
        self.read_staged(&staging, bytes)
    }

    /// The same for a buffer that the host can map.
    pub fn read_staged(&self, staging: &wgpu::Buffer, bytes: &mut [u8]) -> Result<()> {
        // A failure to map is reported below, by `get_mapped_range`.
        staging.map_async(wgpu::MapMode::Read, .., drop);
        self.wait(None)?;
        let mapped = staging.get_mapped_range(..).or_else(|cause| self.fail(cause))?;
        bytes.copy_from_slice(&mapped[..bytes.len()]);
        drop(mapped);
        staging.unmap();
        Ok(())
    }
}

const AFTER_LOSS: &str = "check the driver's log, or use the cpu back end";
