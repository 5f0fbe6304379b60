//! Named states to start from.

use crate::{BodyId, Model, Motion, Pose};

#[derive(Clone, Debug)]
pub(crate) struct KeyframeData {
    pub name: String,
    pub joints: Vec<(usize, f64, f64)>,
    pub bodies: Vec<(BodyId, Pose, Motion)>,
    pub control: Vec<(usize, f64)>,
}

impl Model {
    /// Those of its [keyframes](crate::Keyframe).
    pub fn keyframe_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.keyframes.iter().map(|own| own.name.as_str())
    }
}
