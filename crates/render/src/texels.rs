//! A texture with its ever smaller copies, which keep a distant one from flickering.

use crate::lanes::{WIDTH, Wide};
use fearless_simd::{f32x8, prelude::*, u32x8};
use stiction_urdf::Texture;

/// A copy serves while a ray's footprint is from 0.7 to 1.4 of its pixels wide.
const LEVEL_BIAS: f32 = 1.4;

struct Level {
    start: u32,
    size: [f32; 2],
}

pub(crate) struct Texels {
    /// From the whole picture down to one pixel.
    levels: Vec<Level>,
    /// Those of all levels, with red in the lowest byte.
    colors: Vec<u32>,
    /// The mean of the whole picture's two sides.
    side: f32,
}

/// The two pixels on either side of a place along a side of so many, and the share of the second.
#[inline(always)]
fn between<S: Simd>(simd: S, place: f32x8<S>, count: f32x8<S>) -> ([u32x8<S>; 2], f32x8<S>) {
    let within = (place - place.floor()) * count + 0.5;
    let second = within.floor();
    let first = second.simd_lt(0.5).select(count, second) - 1.0;
    ([first.to_int(), second.simd_lt(count).select(second, f32x8::splat(simd, 0.0)).to_int()], within - second)
}

impl Texels {
    pub fn new(texture: &Texture) -> Result<Self, String> {
        let whole = texture.pixels()?;
        let mut texels = Self { levels: Vec::new(), colors: Vec::new(), side: (whole.colors.len() as f32).sqrt() };
        for level in std::iter::successors(Some(whole), |last| (last.colors.len() > 1).then(|| last.halved())) {
            texels.levels.push(Level { start: texels.colors.len() as u32, size: level.size.map(|side| side as f32) });
            texels
                .colors
                .extend(level.colors.iter().map(|&[red, green, blue]| u32::from_le_bytes([red, green, blue, 0])));
        }
        Ok(texels)
    }

    /// From 0 to 255.
    #[inline(always)]
    fn fetch<S: Simd>(&self, simd: S, indices: u32x8<S>) -> Wide<S> {
        let mut colors = indices.to_array();
        for own in &mut colors {
            *own = self.colors.get(*own as usize).copied().unwrap_or(0);
        }
        let colors = u32x8::load_array(simd, colors);
        [(colors & 255).to_float(), (colors >> 8 & 255).to_float(), (colors >> 16).to_float()]
    }

    /// From 0 to 1, over patches that are `width` pictures wide.
    #[inline(always)]
    pub fn color<S: Simd>(&self, simd: S, place: [f32x8<S>; 2], width: f32x8<S>) -> Wide<S> {
        let mut starts = [0; WIDTH];
        let mut sizes = [[0.0; WIDTH]; 2];
        for (lane, pixels) in (width * (LEVEL_BIAS * self.side)).to_array().into_iter().enumerate() {
            // The exponent of a float is its logarithm.
            let halvings = (pixels.to_bits() >> 23).saturating_sub(127) as usize;
            let level = &self.levels[halvings.min(self.levels.len() - 1)];
            (starts[lane], [sizes[0][lane], sizes[1][lane]]) = (level.start, level.size);
        }
        let starts = u32x8::load_array(simd, starts);
        let count = f32x8::load_array(simd, sizes[0]);
        let (columns, right) = between(simd, place[0], count);
        let (rows, down) = between(simd, place[1], f32x8::load_array(simd, sizes[1]));
        let mut color = [f32x8::splat(simd, 0.0); 3];
        for (row, share) in [(rows[0], -down + 1.0), (rows[1], down)] {
            let start = starts + row * count.to_int::<u32x8<S>>();
            let (first, second) = (self.fetch(simd, start + columns[0]), self.fetch(simd, start + columns[1]));
            for channel in 0..3 {
                color[channel] +=
                    (first[channel] + (second[channel] - first[channel]) * right) * (share * (1.0 / 255.0));
            }
        }
        color
    }
}
