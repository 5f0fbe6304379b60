//! Colours, the light and cameras' mounts that differ from the model's.

use crate::{BodyId, Light, Pose};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tint {
    pub body: BodyId,
    pub color: [f64; 4],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mounting {
    pub camera: usize,
    pub pose: Pose,
}

/// Its lists are sorted.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Looks {
    pub tints: Vec<Tint>,
    pub mountings: Vec<Mounting>,
    pub light: Light,
}
