//! Flexible bodies, as meshes whose vertices move.

use super::bodies::{PALETTE, path};
use super::shapes::rgba;
use super::{Sent, single, times};
use re_sdk::{EntityPath, RecordingStream};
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

    pub fn describe(&self, stream: &RecordingStream, model: &Model) -> Sent {
        for (index, skin) in self.0.iter().enumerate() {
            let color = model.flexible_color(skin.body).unwrap_or(PALETTE[index % PALETTE.len()]);
            stream.log_static(skin.path.clone(), &Mesh3D::update_fields().with_albedo_factor(rgba(color)))?;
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

    pub fn send(&mut self, stream: &RecordingStream, frames: &[f64]) -> Sent {
        for skin in &mut self.0 {
            let meshes = Mesh3D::new(skin.positions.drain(..)).with_vertex_normals(skin.normals.drain(..));
            stream.send_columns(
                skin.path.clone(),
                times(frames),
                meshes.columns(vec![3 * skin.triangles.len(); frames.len()])?,
            )?;
        }
        Ok(())
    }
}
