//! Intel's Embree 3, through its C interface.

#![allow(unsafe_code, reason = "these are the bindings")]

use std::array::from_fn;
use std::ffi::{c_char, c_void};
use std::ptr::null;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use everground::Ray;
use everground::glam::{DVec2, Vec3};

use crate::support::height::HeightPeer;
use crate::support::rays::RayPeer;
use crate::support::{Peer, Scene};

type Handle = *mut c_void;

const GEOMETRY_TRIANGLE: u32 = 0;
const GEOMETRY_GRID: u32 = 2;
const BUFFER_INDEX: u32 = 0;
const BUFFER_VERTEX: u32 = 1;
const BUFFER_GRID: u32 = 8;
const FORMAT_UINT3: u32 = 0x5003;
const FORMAT_FLOAT3: u32 = 0x9003;
const FORMAT_GRID: u32 = 0xA001;
const NO_ID: u32 = u32::MAX;
const PACKET: usize = 16;

#[link(name = "embree3")]
unsafe extern "C" {
    fn rtcNewDevice(config: *const c_char) -> Handle;
    fn rtcGetDeviceError(device: Handle) -> u32;
    fn rtcSetDeviceMemoryMonitorFunction(
        device: Handle,
        monitor: extern "C" fn(&Memory, isize, bool) -> bool,
        memory: &'static Memory,
    );
    fn rtcNewScene(device: Handle) -> Handle;
    fn rtcCommitScene(scene: Handle);
    fn rtcReleaseScene(scene: Handle);
    fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    fn rtcSetNewGeometryBuffer(
        geometry: Handle,
        kind: u32,
        slot: u32,
        format: u32,
        stride: usize,
        count: usize,
    ) -> Handle;
    fn rtcCommitGeometry(geometry: Handle);
    fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    fn rtcReleaseGeometry(geometry: Handle);
    fn rtcIntersect1(scene: Handle, context: &mut Context, rays: *mut c_void);
    fn rtcOccluded1(scene: Handle, context: &mut Context, ray: *mut c_void);
    fn rtcIntersect16(valid: &Valid, scene: Handle, context: &mut Context, rays: *mut c_void);
}

/// `RTCIntersectContext`, with no filter. Its first word is 1 for coherent rays.
#[repr(C)]
struct Context(u32, *const c_void, u32);

/// `RTCRayHit` for one ray, and `RTCRayHit16` for sixteen.
#[repr(C, align(64))]
struct RayHits<const N: usize> {
    origin: [[f32; N]; 3],
    near: [f32; N],
    direction: [[f32; N]; 3],
    time: [f32; N],
    far: [f32; N],
    mask: [u32; N],
    id_and_flags: [[u32; N]; 2],
    normal_and_uv: [[f32; N]; 5],
    /// Of the primitive, the geometry and the instance.
    hit_ids: [[u32; N]; 3],
}

#[repr(C, align(64))]
struct Valid([i32; PACKET]);

/// `RTCGrid`.
#[repr(C)]
struct GridPrimitive {
    first_vertex: u32,
    stride: u32,
    size: [u16; 2],
}

/// An origin, a direction and a length.
type Segment = (Vec3, Vec3, f32);

impl<const N: usize> RayHits<N> {
    #[inline]
    fn new(segments: [Segment; N]) -> Self {
        Self {
            origin: from_fn(|axis| from_fn(|k| segments[k].0[axis])),
            near: [0.0; N],
            direction: from_fn(|axis| from_fn(|k| segments[k].1[axis])),
            time: [0.0; N],
            far: from_fn(|k| segments[k].2),
            mask: [u32::MAX; N],
            id_and_flags: [[0; N]; 2],
            normal_and_uv: [[0.0; N]; 5],
            hit_ids: [[NO_ID; N]; 3],
        }
    }

    #[inline]
    fn distance(&self, k: usize) -> Option<f32> {
        (self.hit_ids[1][k] != NO_ID).then_some(self.far[k])
    }
}

#[repr(C)]
struct Memory {
    bytes: AtomicI64,
    peak: AtomicI64,
}

extern "C" fn count_memory(memory: &Memory, change: isize, _: bool) -> bool {
    memory.peak.fetch_max(memory.bytes.fetch_add(change as i64, Relaxed) + change as i64, Relaxed);
    true
}

static MEMORY: Memory = Memory { bytes: AtomicI64::new(0), peak: AtomicI64::new(0) };

thread_local! {
    /// All scenes share it, and it is never released.
    // SAFETY: the settings end in a zero, and the counter is static.
    static DEVICE: Handle = unsafe {
        let device = rtcNewDevice(c"threads=1,max_isa=avx2".as_ptr());
        assert!(!device.is_null(), "Embree did not start");
        rtcSetDeviceMemoryMonitorFunction(device, count_memory, &MEMORY);
        device
    };
}

/// The scene with Embree's default settings: as a triangle mesh, or as its more compact grid geometry.
pub struct Embree<const GRID: bool = false> {
    scene: Handle,
    /// What it keeps, and the most that it had.
    bytes: [u64; 2],
    ceiling: f32,
}

pub type EmbreeGrid = Embree<true>;

/// # Safety
/// `geometry` is live, and `T` has the layout of `format`.
unsafe fn fill_buffer<T>(geometry: Handle, kind: u32, format: u32, items: impl ExactSizeIterator<Item = T>) {
    let count = items.len();
    // SAFETY: Embree allocates `count` items, aligned to 16 bytes, or returns null.
    unsafe {
        let buffer = rtcSetNewGeometryBuffer(geometry, kind, 0, format, size_of::<T>(), count).cast::<T>();
        assert!(!buffer.is_null(), "Embree has no memory for a buffer");
        items.take(count).enumerate().for_each(|(k, item)| buffer.add(k).write(item));
    }
}

impl<const GRID: bool> Peer for Embree<GRID> {
    const NAME: &str = if GRID { "embree_grid" } else { "embree" };

    fn build(ground: &Scene) -> Self {
        let (device, before) = (DEVICE.with(|device| *device), MEMORY.bytes.load(Relaxed));
        MEMORY.peak.store(before, Relaxed);
        // SAFETY: each handle is used while it is live.
        unsafe {
            let geometry = rtcNewGeometry(device, if GRID { GEOMETRY_GRID } else { GEOMETRY_TRIANGLE });
            fill_buffer(geometry, BUFFER_VERTEX, FORMAT_FLOAT3, ground.vertices());
            if GRID {
                let grid = GridPrimitive { first_vertex: 0, stride: ground.side as u32, size: [ground.side as u16; 2] };
                fill_buffer(geometry, BUFFER_GRID, FORMAT_GRID, [grid].into_iter());
            } else {
                fill_buffer(geometry, BUFFER_INDEX, FORMAT_UINT3, ground.triangles());
            }
            rtcCommitGeometry(geometry);
            let scene = rtcNewScene(device);
            rtcAttachGeometry(scene, geometry);
            rtcReleaseGeometry(geometry);
            rtcCommitScene(scene);
            assert_eq!(rtcGetDeviceError(device), 0, "Embree could not build the scene");
            let bytes = [&MEMORY.bytes, &MEMORY.peak].map(|bytes| (bytes.load(Relaxed) - before) as u64);
            Self { scene, bytes, ceiling: ground.ceiling() }
        }
    }

    fn native_bytes(&self) -> [u64; 2] {
        self.bytes
    }
}

impl<const GRID: bool> Drop for Embree<GRID> {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and this is its last use.
        unsafe { rtcReleaseScene(self.scene) };
    }
}

impl<const GRID: bool> Embree<GRID> {
    #[inline]
    fn single(&self, segment: Segment) -> Option<f32> {
        let mut ray = RayHits::new([segment]);
        // SAFETY: the scene is committed, and `ray` has the layout and alignment of `RTCRayHit`.
        unsafe { rtcIntersect1(self.scene, &mut Context(0, null(), NO_ID), (&raw mut ray).cast()) };
        ray.distance(0)
    }

    #[inline]
    fn packets<Q, A>(
        &self,
        coherent: bool,
        queries: &[Q],
        out: &mut [A],
        segment: impl Fn(&Q) -> Segment,
        answer: impl Fn(Option<f32>) -> A,
    ) {
        for (queries, out) in queries.chunks(PACKET).zip(out.chunks_mut(PACKET)) {
            let valid = Valid(from_fn(|k| -i32::from(k < queries.len())));
            let mut rays = RayHits::<PACKET>::new(from_fn(|k| segment(&queries[k.min(queries.len() - 1)])));
            // SAFETY: the scene is committed, and `rays` has the layout and alignment of `RTCRayHit16`.
            unsafe {
                rtcIntersect16(&valid, self.scene, &mut Context(coherent.into(), null(), NO_ID), (&raw mut rays).cast())
            };
            out.iter_mut().enumerate().for_each(|(k, out)| *out = answer(rays.distance(k)));
        }
    }

    pub fn heights_in_packets(&self, points: &[DVec2], out: &mut [f64]) {
        let height = |distance: Option<f32>| distance.map_or(f64::NAN, |distance| (self.ceiling - distance).into());
        self.packets(false, points, out, |&point| self.downwards(point), height);
    }

    /// `COHERENT` tells Embree that neighbours in `rays` fly side by side.
    pub fn cast_in_packets<const COHERENT: bool>(&self, rays: &[Ray], out: &mut [Option<f64>]) {
        self.packets(COHERENT, rays, out, segment_of, |distance| distance.map(f64::from));
    }

    #[inline]
    fn downwards(&self, point: DVec2) -> Segment {
        (Vec3::new(point.x as f32, self.ceiling, point.y as f32), Vec3::NEG_Y, f32::INFINITY)
    }
}

#[inline]
fn segment_of(ray: &Ray) -> Segment {
    (ray.origin().as_vec3(), ray.direction().as_vec3(), ray.max_distance() as f32)
}

impl<const GRID: bool> HeightPeer for Embree<GRID> {
    #[inline]
    fn height(&self, point: DVec2) -> Option<f64> {
        Some((self.ceiling - self.single(self.downwards(point))?).into())
    }
}

impl<const GRID: bool> RayPeer for Embree<GRID> {
    #[inline]
    fn cast(&self, ray: &Ray) -> Option<f64> {
        self.single(segment_of(ray)).map(f64::from)
    }

    #[inline]
    fn blocks(&self, ray: &Ray) -> bool {
        let mut ray = RayHits::new([segment_of(ray)]);
        // SAFETY: the scene is committed, and `ray` starts with an `RTCRay`.
        unsafe { rtcOccluded1(self.scene, &mut Context(0, null(), NO_ID), (&raw mut ray).cast()) };
        ray.far[0] < 0.0
    }
}
