//! A pinhole camera's own numbers.

use nalgebra::Matrix3;

/// A picture of this many pixels takes 700 MB.
const MAX_PIXELS: usize = 1 << 26;
const MAX_SIDE: usize = 16_384;
const MAX_ANTIALIAS: usize = 4;
/// In radians.
const FIELDS_OF_VIEW: [f64; 2] = [1e-3, 3.1];

/// A pinhole camera with square pixels. It looks along its z, with x to the right and y down.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lens {
    /// The width and the height, in pixels.
    pub resolution: [usize; 2],
    /// The vertical field of view, in radians.
    pub fov: f64,
    /// A pixel's colour is the mean of this many rays along each of its sides, from 1, the default, to 4.
    pub antialias: usize,
    /// It sees nothing nearer than this along z, in metres; 0.1 mm by default.
    pub near: f64,
}

impl Default for Lens {
    /// 320 × 240 pixels, and 45°.
    fn default() -> Self {
        Self::new([320, 240], std::f64::consts::FRAC_PI_4)
    }
}

impl Lens {
    /// With no anti-aliasing.
    pub fn new(resolution: [usize; 2], fov: f64) -> Self {
        Self { resolution, fov, antialias: 1, near: 1e-4 }
    }

    /// Fails with the key that is out of range, and the whole cause.
    pub fn validate(&self) -> Result<(), (&'static str, String)> {
        let [width, height] = self.resolution;
        let [least, most] = FIELDS_OF_VIEW;
        let is_sized = self.resolution.iter().all(|side| (1..=MAX_SIDE).contains(side)) && width * height <= MAX_PIXELS;
        let (key, need) = if !is_sized {
            let need = format!("from 1 to {MAX_SIDE} pixels along a side and at most {MAX_PIXELS} in all");
            ("resolution", format!("{need}, not {width} × {height}"))
        } else if !(least..=most).contains(&self.fov) {
            ("fov", format!("from {least} to {most} rad, not {}", self.fov))
        } else if !(1..=MAX_ANTIALIAS).contains(&self.antialias) {
            ("antialias", format!("from 1 to {MAX_ANTIALIAS}, not {}", self.antialias))
        } else if !(0.0..=1e6).contains(&self.near) {
            ("near", format!("from 0 to 1e6 m, not {}", self.near))
        } else {
            return Ok(());
        };
        Err((key, format!("`{key}` must be {need}")))
    }

    /// K, which takes a point of the camera's frame to (column, row, 1) times its depth. As in OpenCV, a pixel's centre has
    /// whole coordinates.
    pub fn intrinsics(&self) -> Matrix3<f64> {
        let [width, height] = self.resolution.map(|side| side as f64);
        let focal = 0.5 * height / (0.5 * self.fov).tan();
        Matrix3::new(focal, 0.0, 0.5 * (width - 1.0), 0.0, focal, 0.5 * (height - 1.0), 0.0, 0.0, 1.0)
    }
}
