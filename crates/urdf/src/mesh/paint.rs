//! How the triangles of a mesh file look.

use super::{Color, Corner, Drawing};
use crate::description::Mesh;
use crate::texture::{Textures, readable};
use crate::{Geometry, Part, Pose, Projection, Texture, Wrap};
use nalgebra::Vector3;
use std::path::PathBuf;
use std::sync::Arc;

/// Where a texture is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Picture {
    File(PathBuf),
    /// Within the mesh's own file, with a name for messages.
    Embedded(String, Vec<u8>),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Paint {
    /// The bits of its channels.
    color: Option<[u64; 4]>,
    /// Among the drawing's.
    pub picture: Option<usize>,
    /// Whether the colour multiplies the picture. Otherwise it stands in for one that is missing.
    pub is_tint: bool,
}

impl Paint {
    pub fn new(color: Option<Color>, picture: Option<usize>) -> Self {
        let color = color.filter(|color| color.iter().all(|x| x.is_finite()));
        Self { color: color.map(|color| color.map(|x| (x.clamp(0.0, 1.0) + 0.0).to_bits())), picture, is_tint: false }
    }
}

impl Corner {
    /// At a place in a texture, counted from its top left.
    pub fn placed(position: Vector3<f64>, place: [f64; 2]) -> Self {
        Self { position, place: place.map(|own| if own.abs() < 1e9 { own as f32 } else { 0.0 }) }
    }
}

impl From<Vector3<f64>> for Corner {
    fn from(position: Vector3<f64>) -> Self {
        Self { position, place: [0.0; 2] }
    }
}

impl Drawing {
    pub fn has_textures(&self) -> bool {
        self.surfaces.keys().any(|paint| paint.picture.is_some())
    }

    /// A part for each colour and texture. A texture that cannot be had adds to `warnings`.
    pub fn parts(&self, scale: &Vector3<f64>, textures: &mut Textures, warnings: &mut Vec<String>) -> Vec<Part> {
        let mut loaded = vec![None; self.pictures.len()];
        let mut texture = |index: usize| {
            let load = || {
                let texture = match &self.pictures[index] {
                    Picture::File(path) => textures.get(&self.disk, path),
                    Picture::Embedded(name, file) => readable(Texture::from_bytes(name, file.clone())),
                };
                texture.map_err(|warning| warnings.push(warning)).ok()
            };
            loaded[index].get_or_insert_with(load).clone()
        };
        let part = |(paint, triangles): (&Paint, &Vec<_>)| {
            let mesh = Mesh::welded(triangles.iter(), scale, true);
            let texture = paint.picture.filter(|_| !mesh.coordinates.is_empty()).and_then(&mut texture);
            let mut part = Part::new(Geometry::Mesh(Arc::new(mesh)), Pose::identity());
            part.color = paint.color.map(|bits| bits.map(f64::from_bits));
            if texture.is_some() && !(paint.is_tint && part.color.is_some()) {
                part.color = Some([1.0, 1.0, 1.0, part.color.map_or(1.0, |color| color[3])]);
            }
            part.wrap = texture.map(|texture| Wrap::new(texture, Projection::Own));
            part
        };
        self.surfaces.iter().map(part).collect()
    }
}
