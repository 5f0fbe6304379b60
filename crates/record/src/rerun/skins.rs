//! Flexible bodies, as meshes whose vertices move.

use super::bodies::path;
use super::columns::vectors;
use super::pen::{Pen, column};
use super::shapes::{painted, rgba};
use super::{Sent, single};
use re_sdk::EntityPath;
use re_sdk_types::archetypes::Mesh3D;
use stiction::{BodyId, Model, Simulation};

/// Each triangle has its own three vertices, so that the elements show as facets.
struct Skin {
    body: BodyId,
    path: EntityPath,
    triangles: Vec<[u32; 3]>,
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
}

pub(super) struct Skins(Vec<Skin>);

impl Skins {
    pub fn new(model: &Model) -> Self {
        let skin = |body: BodyId| {
            Some(Skin {
                body,
                path: path(model, body),
                triangles: model.tetrahedra(body)?.triangles().collect(),
                positions: Vec::new(),
                normals: Vec::new(),
            })
        };
        Self(model.bodies().filter_map(skin).collect())
    }

    pub fn describe(&self, pen: &Pen, model: &Model) -> Sent {
        for (skin, (_, color)) in self.0.iter().zip(model.skin_colors()) {
            pen.constant(skin.path.clone(), &painted(Mesh3D::update_fields(), 3 * skin.triangles.len(), rgba(color)))?;
        }
        Ok(())
    }

    pub fn add(&mut self, simulation: &Simulation) {
        for skin in &mut self.0 {
            let nodes: Vec<_> = simulation.nodes(skin.body).collect();
            for [a, b, c] in skin.triangles.iter().map(|triangle| triangle.map(|node| nodes[node as usize])) {
                skin.positions.extend([a, b, c].iter().map(single));
                skin.normals.extend([single(&(b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or_default()); 3]);
            }
        }
    }

    pub fn send(&mut self, pen: &Pen, frames: &[i64]) -> Sent {
        for skin in &mut self.0 {
            let parts = [
                (Mesh3D::descriptor_vertex_positions(), std::mem::take(&mut skin.positions)),
                (Mesh3D::descriptor_vertex_normals(), std::mem::take(&mut skin.normals)),
            ];
            let lengths = || vec![3 * skin.triangles.len(); frames.len()];
            pen.rows(skin.path.clone(), frames, parts.map(|(name, values)| column(name, vectors(values), lengths())))?;
        }
        Ok(())
    }
}
