//! One picture.

use crate::hits::{DONE, Hits};
use crate::lanes::{Rays, WIDTH, Wide, add, scaled, splat, unit};
use crate::light::Lighting;
use crate::object::{FARTHEST, Instance};
use crate::surfaces::Surfaces;
use crate::trace::{NOTHING, Stage};
use crate::{Lens, Light, Placed, Point, Pose};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, u32x8};
use image::ImageEncoder;
use nalgebra::Vector3;
use rayon::prelude::*;

/// The columns and rows of pixels that are traced together.
const PACKET: [usize; 2] = [4, 2];
/// Each lane's column and row in it.
const PIXELS: [[f32; WIDTH]; 2] = [[0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0], [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]];
/// A ray goes through at most so many clear surfaces.
const LAYERS: usize = 8;

/// What a camera saw, in rows from the top.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Image {
    /// The camera, with its resolution.
    pub lens: Lens,
    /// Where it was, in the world.
    pub pose: Pose,
    /// Red, green and blue.
    pub rgb: Vec<[u8; 3]>,
    /// In metres along the camera's z, at each pixel's centre; infinite where there is nothing.
    pub depth: Vec<f32>,
    /// The index of the body at each pixel's centre, or −1.
    pub segmentation: Vec<i32>,
}

impl Image {
    /// Each pixel's point, in the camera's frame; `None` where there is nothing.
    pub fn points(&self) -> impl Iterator<Item = Option<Vector3<f64>>> {
        let matrix = self.lens.intrinsics();
        let width = self.lens.resolution[0];
        self.depth.iter().enumerate().map(move |(index, &depth)| {
            let offset =
                Vector3::new((index % width) as f64 - matrix.m13, (index / width) as f64 - matrix.m23, matrix.m11);
            depth.is_finite().then(|| offset * (f64::from(depth) / matrix.m11))
        })
    }

    /// Its colours, as the contents of a PNG file.
    pub fn png(&self) -> Vec<u8> {
        let [width, height] = self.lens.resolution.map(|side| side as u32);
        let mut file = Vec::new();
        let encoder = image::codecs::png::PngEncoder::new(&mut file);
        let written = encoder.write_image(self.rgb.as_flattened(), width, height, image::ExtendedColorType::Rgb8);
        written.expect("memory takes any picture");
        file
    }
}

struct Frame<'a> {
    stage: Stage<'a>,
    lighting: Lighting,
    lens: Lens,
    /// The middle of the picture, in pixels, and the width of one at a depth of 1.
    center: [f32; 2],
    pitch: f32,
}

/// The rows of one line of packets.
type Band<'a> = ((&'a mut [[u8; 3]], &'a mut [f32]), &'a mut [i32]);

impl Frame<'_> {
    /// Those of the packet whose first ray goes through `corner`, in pixels.
    #[inline(always)]
    fn rays<S: Simd>(&self, simd: S, corner: [f32; 2]) -> Rays<S> {
        let mut direction = [f32x8::splat(simd, 1.0); 3];
        for axis in 0..2 {
            direction[axis] = (f32x8::load_array(simd, PIXELS[axis]) + (corner[axis] - self.center[axis])) * self.pitch;
        }
        Rays::new(simd, splat(simd, &Point::zeros()), direction, f32x8::splat(simd, self.lens.near as f32))
    }

    /// The colour of each ray, from its first hit on.
    #[inline(always)]
    fn colors<S: Simd>(&self, mut rays: Rays<S>, mut hits: Hits<S>, stack: &mut Vec<u32>) -> Wide<S> {
        let simd = rays.simd;
        let zero = f32x8::splat(rays.simd, 0.0);
        let to_eye = scaled(&unit(&rays.direction), zero - 1.0);
        let spread = self.pitch / self.lens.antialias as f32;
        // With the share of it that is still to be found.
        let mut color = [zero; 3];
        let mut left = zero + 1.0;
        for _ in 0..LAYERS {
            let surfaces = Surfaces::new(&self.stage.instances, &rays, &hits, &to_eye, spread);
            let [dark, lit] = self.lighting.shade(simd, &surfaces, &to_eye);
            let share = left * surfaces.opacity;
            let mut is_lit = ((lit[0] + lit[1] + lit[2]) * share).simd_gt(0.0);
            if self.lighting.shadows && is_lit.any_true() {
                let to_lamp = Rays::new(simd, surfaces.start, splat(simd, &self.lighting.to_lamp), zero);
                let far = is_lit.select(zero + FARTHEST, zero + DONE);
                is_lit = self.stage.trace::<S, true>(&to_lamp, far, stack).distance.simd_ne(DONE);
            }
            color = add(&add(&color, &scaled(&dark, share)), &scaled(&lit, is_lit.select(share, zero)));
            left -= share;
            let goes_on = left.simd_gt(0.0) & hits.instances.simd_ne(NOTHING);
            if !goes_on.any_true() {
                break;
            }
            rays.near = hits.distance.max(rays.near);
            hits = self.stage.trace::<S, false>(&rays, goes_on.select(zero + FARTHEST, zero + DONE), stack);
        }
        add(&color, &scaled(&splat(simd, &self.lighting.background), left))
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, band: usize, ((rgb, depth), labels): Band<'_>, stack: &mut Vec<u32>) {
        let width = self.lens.resolution[0];
        let side = self.lens.antialias;
        let zero = f32x8::splat(simd, 0.0);
        // With an even number of rays along a side, the one through the centre is one more.
        let count = side * side;
        let middle = if side % 2 == 1 { side * side / 2 } else { side * side };
        for column in (0..width).step_by(PACKET[0]) {
            let mut sum = [zero + 0.5; 3];
            let mut depths = [0.0; WIDTH];
            let mut instances = [NOTHING; WIDTH];
            for ray in 0..count.max(middle + 1) {
                let mut corner = [column as f32, (band * PACKET[1]) as f32];
                if ray != middle {
                    corner[0] += ((ray % side) as f32 + 0.5) / side as f32 - 0.5;
                    corner[1] += ((ray / side) as f32 + 0.5) / side as f32 - 0.5;
                }
                let rays = self.rays(simd, corner);
                let hits = self.stage.trace::<S, false>(&rays, zero + FARTHEST, stack);
                if ray == middle {
                    (depths, instances) = (hits.distance.to_array(), hits.instances.to_array());
                }
                if ray < count {
                    for (sum, color) in sum.iter_mut().zip(self.colors(rays, hits, stack)) {
                        *sum += color.min(1.0) * (255.0 / count as f32);
                    }
                }
            }
            let [red, green, blue]: [u32x8<S>; 3] = [sum[0].to_int(), sum[1].to_int(), sum[2].to_int()];
            for lane in 0..WIDTH {
                let right = column + lane % PACKET[0];
                let down = lane / PACKET[0];
                let index = down * width + right;
                let instance = self.stage.instances.get(instances[lane] as usize);
                if right < width && index < rgb.len() {
                    rgb[index] = [red[lane] as u8, green[lane] as u8, blue[lane] as u8];
                    (depth[index], labels[index]) =
                        instance.map_or((f32::INFINITY, -1), |own| (depths[lane], own.label));
                }
            }
        }
    }
}

fn fill_all(level: Level, frame: &Frame<'_>, image: &mut Image, pool: Option<&rayon::ThreadPool>) {
    let Image { rgb, depth, segmentation, .. } = image;
    let size = frame.lens.resolution[0] * PACKET[1];
    let fill = |stack: &mut Vec<u32>, (index, band): (usize, Band<'_>)| {
        dispatch!(level, simd => frame.fill(simd, index, band, stack));
    };
    if let Some(pool) = pool {
        let bands = rgb.par_chunks_mut(size).zip(depth.par_chunks_mut(size)).zip(segmentation.par_chunks_mut(size));
        pool.install(|| bands.enumerate().for_each_init(Vec::new, fill));
    } else {
        let bands = rgb.chunks_mut(size).zip(depth.chunks_mut(size)).zip(segmentation.chunks_mut(size));
        let mut stack = Vec::new();
        bands.enumerate().for_each(|band| fill(&mut stack, band));
    }
}

/// What a camera at `pose` sees. The lens and the light must be valid.
pub fn render<'a>(
    objects: impl Iterator<Item = Placed<'a>>,
    (pose, lens): (&Pose, &Lens),
    light: &Light,
    pool: Option<&rayon::ThreadPool>,
) -> Image {
    render_on(Level::new(), objects, (pose, lens), light, pool)
}

/// The same with these instructions.
pub fn render_on<'a>(
    level: Level,
    objects: impl Iterator<Item = Placed<'a>>,
    (pose, lens): (&Pose, &Lens),
    light: &Light,
    pool: Option<&rayon::ThreadPool>,
) -> Image {
    let matrix = lens.intrinsics();
    let pixels = lens.resolution[0] * lens.resolution[1];
    let frame = Frame {
        stage: Stage::new(objects.filter_map(|placed| Instance::new(&placed, pose))),
        lighting: Lighting::new(light, pose),
        lens: *lens,
        center: [matrix.m13 as f32, matrix.m23 as f32],
        pitch: matrix.m11.recip() as f32,
    };
    let mut image = Image {
        lens: *lens,
        pose: *pose,
        rgb: vec![[0; 3]; pixels],
        depth: vec![0.0; pixels],
        segmentation: vec![0; pixels],
    };
    fill_all(level, &frame, &mut image, pool);
    image
}
