//! The canvas, and the device that draws on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use anyhow::{Context, Result, anyhow};
use everground::Gpu;
use everground::glam::UVec2;
use web_sys::OffscreenCanvas;
use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};

/// More would only queue up behind a slow driver, and delay the controls.
const MAX_FRAMES_IN_FLIGHT: u32 = 2;

pub struct Screen {
    pub gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    frames_in_flight: Arc<AtomicU32>,
    is_lost: Arc<AtomicBool>,
}

impl Screen {
    pub async fn open(canvas: OffscreenCanvas, may_use_webgpu: bool) -> Result<Self> {
        let has_webgpu = may_use_webgpu && wgpu::util::is_browser_webgpu_supported().await;
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.backends = if has_webgpu { wgpu::Backends::BROWSER_WEBGPU } else { wgpu::Backends::GL };
        let instance = wgpu::Instance::new(descriptor);
        let neither = || {
            anyhow!(
                "this browser gives the page neither WebGPU nor WebGL2. Update it, or turn on its graphics acceleration"
            )
        };
        let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas)).map_err(|_| neither())?;
        let gpu = Gpu::request(&instance, Some(&surface)).await.map_err(|_| neither())?;
        let mut config =
            surface.get_default_config(&gpu.adapter, 0, 0).context("the adapter cannot draw on a canvas")?;
        // egui blends in gamma space.
        config.format = config.format.remove_srgb_suffix();

        let is_lost = Arc::new(AtomicBool::new(false));
        let shared = is_lost.clone();
        gpu.device.set_device_lost_callback(move |_, _| shared.store(true, Relaxed));
        Ok(Self { gpu, surface, config, frames_in_flight: Arc::default(), is_lost })
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.config.format
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost.load(Relaxed)
    }

    pub fn is_busy(&self) -> bool {
        _ = self.gpu.device.poll(wgpu::PollType::Poll);
        self.frames_in_flight.load(Relaxed) >= MAX_FRAMES_IN_FLIGHT
    }

    /// `None` if this frame has to be skipped.
    pub fn next_frame(&mut self, size: UVec2) -> Option<wgpu::SurfaceTexture> {
        if (self.config.width, self.config.height) != size.into() {
            (self.config.width, self.config.height) = size.into();
            self.surface.configure(&self.gpu.device, &self.config);
        }
        let (Success(frame) | Suboptimal(frame)) = self.surface.get_current_texture() else {
            self.config.width = 0;
            return None;
        };
        Some(frame)
    }

    pub fn present(&self, frame: wgpu::SurfaceTexture) {
        let count = self.frames_in_flight.clone();
        count.fetch_add(1, Relaxed);
        self.gpu.queue.on_submitted_work_done(move || _ = count.fetch_sub(1, Relaxed));
        self.gpu.queue.present(frame);
    }
}
