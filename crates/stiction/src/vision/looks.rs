//! Colours, the light and cameras' mounts that differ from the model's, as for domain randomisation. They are part of the state.

use crate::changes::put;
use crate::model::camera::CameraId;
use crate::state::looks::{Looks, Mounting, Tint};
use crate::{BodyId, Error, Light, Model, Pose, Simulation};

fn is_color(color: &[f64; 4]) -> bool {
    color.iter().all(|channel| (0.0..=1.0).contains(channel))
}

pub(super) fn check_pose(pose: &Pose) -> Result<(), Error> {
    let is_sound =
        pose.translation.vector.iter().all(|own| own.abs() <= 1e9) && pose.rotation.matrix().is_orthogonal(1e-6);
    is_sound.then_some(()).ok_or_else(|| Error::new("a camera's pose must be a rotation, and a position within ±1e9 m"))
}

impl Looks {
    pub fn tint(&self, body: BodyId) -> Option<[f64; 4]> {
        self.tints.binary_search_by_key(&body, |own| own.body).ok().map(|index| self.tints[index].color)
    }

    /// Whether a state of `model` could have them.
    pub fn fit(&self, model: &Model) -> bool {
        self.tints.iter().all(|own| own.body.0 < model.bodies.len() && is_color(&own.color))
            && self.mountings.iter().all(|own| own.camera < model.cameras.len() && check_pose(&own.pose).is_ok())
            && self.light.validate().is_ok()
    }
}

impl Simulation {
    /// Gives all of a body's visuals one colour in the cameras' pictures: red, green, blue and opacity, from 0 to 1. It multiplies
    /// a texture's colours. At an opacity of 0 no camera sees the body.
    pub fn set_color(&mut self, body: BodyId, color: [f64; 4]) -> Result<(), Error> {
        if !is_color(&color) {
            return Err(Error::new(format!("`color` must be from 0 to 1, not {color:?}")));
        }
        put(&mut self.state.looks.tints, Tint { body, color }, |own| own.body);
        Ok(())
    }

    /// The light in the cameras' pictures.
    pub fn light(&self) -> Light {
        self.state.looks.light
    }

    /// Changes that.
    pub fn set_light(&mut self, light: Light) -> Result<(), Error> {
        light.validate().map(|()| self.state.looks.light = light).map_err(Error::new)
    }

    /// A camera's pose on its body.
    pub fn camera_mount(&self, camera: CameraId) -> Pose {
        let changed = self.state.looks.mountings.iter().find(|own| own.camera == camera.0);
        changed.map_or(self.model.cameras[camera.0].pose, |own| own.pose)
    }

    /// Changes that.
    pub fn set_camera_mount(&mut self, camera: CameraId, pose: Pose) -> Result<(), Error> {
        check_pose(&pose)?;
        put(&mut self.state.looks.mountings, Mounting { camera: camera.0, pose }, |own| own.camera);
        Ok(())
    }
}
