//! Pictures on surfaces. A file is kept as it was read, and decoded only by what draws it.

use crate::Disk;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};
use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use stiction_input::guarded;
use stiction_input::limits::{TEXTURE_PIXELS, TEXTURE_SIDE};

/// A picture, in rows from the top.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pixels {
    /// Its width and its height.
    pub size: [usize; 2],
    /// Red, green and blue.
    pub colors: Vec<[u8; 3]>,
}

/// A picture for a surface.
pub struct Texture {
    name: String,
    file: Vec<u8>,
    /// In place of a file.
    pixels: Option<Pixels>,
}

/// A texture, and how it lies on a shape. Its colours multiply the shape's own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Wrap {
    /// The picture, which repeats without end.
    pub texture: Arc<Texture>,
    /// Which place in it each point has.
    pub projection: Projection,
}

/// From a point of a shape to a place in a texture, which runs from 0 to 1 to the right and downwards.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// By the mesh's [`coordinates`](crate::Mesh::coordinates).
    Own,
    /// Along z, with the picture's middle at the origin.
    Flat {
        /// Pictures to a metre, along x and y.
        scale: [f32; 2],
    },
    /// From the origin, onto the faces +x, −x, +y, −y, +z and −z of a box.
    Cube {
        /// The reciprocals of the box's half sizes.
        scale: [f32; 3],
        /// The columns and rows into which the picture is divided.
        grid: [u8; 2],
        /// Each face's column and row.
        cells: [[u8; 2]; 6],
    },
}

impl Pixels {
    /// From each pixel's column and row.
    pub fn from_fn(size: [usize; 2], color: impl Fn(usize, usize) -> [u8; 3]) -> Self {
        Self { size, colors: (0..size[0] * size[1]).map(|index| color(index % size[0], index / size[0])).collect() }
    }

    /// With the mean of each two by two.
    pub fn halved(&self) -> Self {
        let [width, height] = self.size;
        Self::from_fn(self.size.map(|side| side.div_ceil(2)), |column, row| {
            let at = |right: usize, down: usize| {
                self.colors[(2 * row + down).min(height - 1) * width + (2 * column + right).min(width - 1)]
            };
            let four = [at(0, 0), at(1, 0), at(0, 1), at(1, 1)];
            [0, 1, 2].map(|channel| ((four.iter().map(|own| u16::from(own[channel])).sum::<u16>() + 2) / 4) as u8)
        })
    }
}

impl Wrap {
    /// From its two parts.
    pub fn new(texture: Arc<Texture>, projection: Projection) -> Self {
        Self { texture, projection }
    }
}

impl Projection {
    /// The whole picture on each face of a box of these half sizes.
    pub fn around(half: [f64; 3]) -> Self {
        Self::Cube { scale: half.map(|half| half.max(1e-9).recip() as f32), grid: [1, 1], cells: [[0, 0]; 6] }
    }

    /// The place of `point`, on the face that `toward` falls on, and the pictures to a metre there.
    pub fn place(&self, point: [f32; 3], toward: [f32; 3]) -> ([f32; 2], f32) {
        match *self {
            Self::Own => ([0.0; 2], 0.0),
            Self::Flat { scale } => {
                ([0.5 + scale[0] * point[0], 0.5 - scale[1] * point[1]], (scale[0] * scale[1]).abs().sqrt())
            }
            Self::Cube { scale, grid, cells } => {
                let size = |axis: usize| (toward[axis] * scale[axis]).abs();
                let axis = (1..3).fold(0, |best, axis| if size(axis) > size(best) { axis } else { best });
                let [x, y, z] = [0, 1, 2].map(|axis| point[axis] * scale[axis]);
                // As in OpenGL's cube maps.
                let face = 2 * axis + usize::from(toward[axis] < 0.0);
                let across = [[-z, -y], [z, -y], [x, z], [x, -z], [x, -y], [-x, -y]][face];
                let reach = [x, y, z][axis].abs().max(1e-9);
                let within = |side: usize| (0.5 + 0.5 * across[side] / reach).clamp(0.0, 1.0);
                let place = [0, 1].map(|side| (f32::from(cells[face][side]) + within(side)) / f32::from(grid[side]));
                (
                    place,
                    0.5 * (scale[(axis + 1) % 3] * scale[(axis + 2) % 3] / f32::from(grid[0]) / f32::from(grid[1]))
                        .sqrt(),
                )
            }
        }
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Texture({:?})", self.name)
    }
}

impl Texture {
    /// From the contents of a PNG, JPEG, BMP or TGA file. `name` is for messages.
    pub fn from_bytes(name: impl Into<String>, file: Vec<u8>) -> Self {
        Self { name: name.into(), file, pixels: None }
    }

    /// From a picture in memory.
    pub fn from_pixels(name: impl Into<String>, pixels: Pixels) -> Self {
        Self { name: name.into(), file: Vec::new(), pixels: Some(pixels) }
    }

    /// Its file's path, or its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn reader(&self) -> Result<ImageReader<Cursor<&[u8]>>, ImageError> {
        let mut reader = ImageReader::new(Cursor::new(&self.file[..]));
        // Only a TGA file's contents do not tell its format.
        ImageFormat::from_path(&self.name).into_iter().for_each(|format| reader.set_format(format));
        Ok(reader.with_guessed_format()?)
    }

    fn attempt<T>(&self, work: impl FnOnce() -> Result<T, ImageError>) -> Result<T, String> {
        let outcome = guarded("image", || work().map_err(|cause| cause.to_string())).flatten();
        outcome.map_err(|cause| format!("the texture {} is damaged: {}", self.name, cause.trim()))
    }

    /// Its width and its height, for which only its header is read. Fails if that is damaged, or past the limits.
    pub fn size(&self) -> Result<[usize; 2], String> {
        let size = match &self.pixels {
            Some(pixels) => pixels.size,
            None => {
                let (width, height) = self.attempt(|| Ok(self.reader()?.into_decoder()?.dimensions()))?;
                [width as usize, height as usize]
            }
        };
        let excess = TEXTURE_SIDE.check(size[0].max(size[1])).and_then(|()| TEXTURE_PIXELS.check(size[0] * size[1]));
        let excess = excess.and(if size.contains(&0) { Err("has no pixels".into()) } else { Ok(()) });
        excess.map(|()| size).map_err(|excess| format!("the texture {} {excess}", self.name))
    }

    /// Decodes it. Its transparency is left out.
    pub fn pixels(&self) -> Result<Pixels, String> {
        let size = self.size()?;
        let decode = || {
            let picture = self.attempt(|| self.reader()?.decode())?.into_rgb8();
            Ok(Pixels { size, colors: picture.as_chunks().0.into() })
        };
        self.pixels.clone().map_or_else(decode, Ok)
    }
}

/// The texture files of one model, each of which is read once.
#[derive(Default)]
pub struct Textures(HashMap<PathBuf, Result<Arc<Texture>, String>>);

impl Textures {
    /// Fails with a warning if the file is missing, or of a format that is not read.
    pub fn get(&mut self, disk: &Disk, path: &Path) -> Result<Arc<Texture>, String> {
        let read = || {
            let missing = || format!("drawn without its texture, since {} is not found", path.display());
            let found = crate::resolve::locate(disk, path).ok_or_else(missing)?;
            let file = disk.read(&found).map_err(|cause| format!("drawn without {}: {cause}", path.display()))?;
            readable(Texture::from_bytes(found.to_string_lossy(), file))
        };
        self.0.entry(path.into()).or_insert_with(read).clone()
    }

    /// Those that were found.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(self.0.values().flatten().map(|texture| PathBuf::from(texture.name())));
        files.sort();
        files
    }
}

pub(crate) fn readable(texture: Texture) -> Result<Arc<Texture>, String> {
    match texture.reader().ok().and_then(|reader| reader.format()) {
        Some(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Bmp | ImageFormat::Tga) => Ok(Arc::new(texture)),
        _ => Err(format!("drawn without its texture, since {} is no PNG, JPEG, BMP or TGA file", texture.name)),
    }
}
