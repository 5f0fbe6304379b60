//! A model's cameras, and what they see of it.

use crate::{BodyId, Error, Lens, Model, Pose};
use std::sync::{Arc, OnceLock};
use stiction_render::Object;

/// A [camera sensor](crate::SensorKind::Camera), in one [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CameraId(pub(crate) usize);

/// How a camera goes with its body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tracking {
    /// It is fixed to it.
    #[default]
    Rigid,
    /// It goes along, but does not turn. Its pose is in the world's axes.
    Follows,
    /// It turns to face its subject.
    Faces,
}

#[derive(Clone, Debug)]
pub(crate) struct CameraData {
    pub name: String,
    pub lens: Lens,
    pub body: BodyId,
    /// On that body.
    pub pose: Pose,
    pub tracking: Tracking,
    pub subject: BodyId,
}

impl Model {
    /// Finds a camera.
    pub fn camera(&self, name: &str) -> Result<CameraId, Error> {
        let names = self.cameras.iter().map(|camera| camera.name.as_str());
        names.clone().position(|known| known == name).map(CameraId).ok_or_else(|| Error::unknown("camera", name, names))
    }

    /// All cameras.
    pub fn cameras(&self) -> impl ExactSizeIterator<Item = CameraId> + Clone + use<> {
        (0..self.cameras.len()).map(CameraId)
    }

    /// A camera's name.
    pub fn camera_name(&self, camera: CameraId) -> &str {
        &self.cameras[camera.0].name
    }

    /// A camera's resolution and field of view.
    pub fn camera_lens(&self, camera: CameraId) -> Lens {
        self.cameras[camera.0].lens
    }
}

pub(crate) struct Prop {
    pub(crate) object: Object,
    pub(crate) body: BodyId,
    pub(crate) pose: Pose,
    pub(crate) color: [f64; 4],
}

#[derive(Clone, Default)]
pub(crate) struct Scenery(pub(crate) Arc<OnceLock<Result<Vec<Prop>, String>>>);

impl std::fmt::Debug for Scenery {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Scenery")
    }
}
