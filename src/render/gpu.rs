//! Finding a graphics adapter.

use crate::error::Error;

const HOW_TO_GET_ONE: &str = "install your graphics card's driver, or a software one \
    (Debian and Ubuntu: `apt install mesa-vulkan-drivers`; Fedora: `dnf install mesa-vulkan-drivers`)";

/// A wgpu device, for programs that do not have one yet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// The adapter that was chosen.
    pub adapter: wgpu::Adapter,
    /// Its device.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// The best adapter, for drawing without a window. `WGPU_BACKEND` narrows the choice.
    pub fn headless() -> Result<Self, Error> {
        Self::new(&wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None)
    }

    /// The best adapter of `instance` that can draw to `surface`.
    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, Error> {
        pollster::block_on(Self::request(instance, surface))
    }

    /// The same, where nothing may block. It is not public API.
    #[doc(hidden)]
    pub async fn request(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = instance
            .request_adapter(&options)
            .await
            .map_err(|_| Error::Graphics { message: format!("no graphics adapter was found; {HOW_TO_GET_ONE}") })?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| Error::Graphics {
            message: format!("{} cannot be used ({error}); {HOW_TO_GET_ONE}", adapter.get_info().name),
        })?;
        Ok(Self { adapter, device, queue })
    }
}
