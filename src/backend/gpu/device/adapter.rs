//! The adapters of this machine, and the choice among them.

use wgpu::{DeviceType, Features};

use crate::backend::gpu::shaders::paging::PAGE_UNIT;

use crate::backend::gpu::capacity::Capacity;
use crate::{Error, Result};

/// The most storage buffers that one kernel binds.
pub const STORAGE_BUFFERS: u32 = 19;

/// What a device needs for an array to lie in several bindings.
pub const PAGING: Features = Features::BUFFER_BINDING_ARRAY
    .union(Features::STORAGE_RESOURCE_BINDING_ARRAY)
    .union(Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING);

/// No card has the memory for an array of more pages.
const MOST_PAGES: u32 = 256;

/// The share of a driver's memory budget that a scene may count on.
const BUDGET_PERCENT: u8 = 95;

#[derive(Clone)]
pub struct Adapter(pub wgpu::Adapter);

impl Adapter {
    /// Every Vulkan, Metal and DX12 adapter, the most promising first.
    pub fn all() -> Vec<Self> {
        Self::listed(None)
    }

    /// The same adapter, set to refuse buffers beyond the driver's budget. A run must not use it,
    /// since it also refuses uploads that overflow the host's small window into the card's memory.
    pub fn within_budget(&self) -> Option<Self> {
        Self::listed(Some(BUDGET_PERCENT)).into_iter().find(|twin| twin.info() == self.info())
    }

    fn listed(budget_percent: Option<u8>) -> Vec<Self> {
        let mut description = wgpu::InstanceDescriptor::new_without_display_handle();
        description.memory_budget_thresholds.for_resource_creation = budget_percent;
        // Validation would add a dispatch to each indirect one, which the shaders keep in range.
        description.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(description);
        let found = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
        let mut adapters: Vec<Self> = found.into_iter().map(Self).collect();
        adapters.sort_by_key(|adapter| match adapter.info().device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        });
        adapters
    }

    /// The most promising adapter that matches `wanted`, by number or by name. An empty string
    /// matches every adapter.
    pub fn choose(wanted: &str) -> Result<Self> {
        Self::share(wanted, 0)
    }

    /// The same for one of the ranks on a node, which take turns at the cards of the best kind.
    pub fn share(wanted: &str, turn: usize) -> Result<Self> {
        let found = Self::all();
        let numbered = found.iter().enumerate();
        let all = numbered.clone().filter(|(number, it)| is_wanted(wanted, *number, &it.name()));
        let all: Vec<_> = all.map(|(_, adapter)| adapter.clone()).collect();
        if all.is_empty() && !found.is_empty() {
            let list: String =
                numbered.map(|(at, it)| format!("\n  {at}: {}", it.name())).collect();
            return Err(Error::input(format!(
                "no GPU adapter matches `{wanted}`; give the number of one of these, or words of its name:{list}"
            )));
        }
        let usable = all.iter().filter(|adapter| adapter.shortcoming().is_none());
        let best = usable.clone().next().map(Self::name);
        let alike = usable.filter(|adapter| Some(adapter.name()) == best);
        alike.cycle().nth(turn).cloned().ok_or_else(|| {
            let reason = all
                .iter()
                .find_map(|adapter| Some(format!("{} {}", adapter.name(), adapter.shortcoming()?)));
            Error::device(format!(
                "{}; install a Vulkan, Metal or DX12 driver (on Debian, mesa-vulkan-drivers has a \
                 software one), or use the cpu back end",
                reason.unwrap_or_else(|| "there is no GPU adapter".into())
            ))
        })
    }

    /// Why the shaders cannot run on it, if they cannot.
    pub fn shortcoming(&self) -> Option<String> {
        let buffers = self.limits().max_storage_buffers_per_shader_stage;
        if buffers < STORAGE_BUFFERS {
            return Some(format!(
                "binds only {buffers} storage buffers, of {STORAGE_BUFFERS} needed"
            ));
        }
        (!self.0.features().contains(wgpu::Features::IMMEDIATES))
            .then(|| "has no push constants".into())
    }

    pub fn info(&self) -> wgpu::AdapterInfo {
        self.0.get_info()
    }

    pub fn limits(&self) -> wgpu::Limits {
        self.0.limits()
    }

    pub fn name(&self) -> String {
        format!("{}, {:?}", self.info().name, self.info().backend)
    }

    pub fn driver(&self) -> String {
        format!("{} {}", self.info().driver, self.info().driver_info).trim().to_owned()
    }

    pub fn is_hardware(&self) -> bool {
        self.info().device_type != DeviceType::Cpu
    }

    pub fn has_own_memory(&self) -> bool {
        self.info().device_type == DeviceType::DiscreteGpu
    }

    pub fn largest_buffer(&self) -> u64 {
        let limits = self.limits();
        // Shaders address bytes with 32 bits.
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into())
    }

    /// The most pages that an array can have.
    fn most_pages(&self) -> u64 {
        let can_page =
            self.0.features().contains(PAGING) && self.info().backend == wgpu::Backend::Vulkan;
        let pages = self.limits().max_binding_array_elements_per_shader_stage / STORAGE_BUFFERS;
        if can_page { pages.clamp(1, MOST_PAGES).into() } else { 1 }
    }

    pub fn page_bytes(&self) -> u64 {
        let largest = self.largest_buffer();
        if self.most_pages() > 1 { largest - largest % PAGE_UNIT } else { largest }
    }

    pub fn largest_array(&self) -> u64 {
        self.most_pages() * self.page_bytes()
    }

    /// The most plain spheres that the limit on the size of one array allows.
    pub fn most_grains(&self) -> u64 {
        Capacity::most_grains(self.largest_array())
    }
}

/// Whether `wanted` is an adapter's number, or words of its name. A number of 100 or more counts as
/// a word.
fn is_wanted(wanted: &str, number: usize, name: &str) -> bool {
    match wanted.trim().parse::<usize>() {
        Ok(wanted @ ..100) => wanted == number,
        _ => {
            wanted.split([' ', ',']).all(|word| name.to_lowercase().contains(&word.to_lowercase()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::is_wanted;

    #[test]
    fn an_adapter_is_known_by_its_number_or_by_words_of_its_name() {
        let wants = |wanted| is_wanted(wanted, 1, "NVIDIA GeForce RTX 4090, Dx12");
        assert!(["", "1", "4090", "dx12 RTX", "GeForce RTX 4090, Dx12"].into_iter().all(wants));
        assert!(!["0", "4", "rtx vulkan", "radeon"].into_iter().any(wants));
    }
}
