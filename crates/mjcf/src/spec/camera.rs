//! Cameras. MuJoCo's look along −z with y up, which is half a turn about x from ours.

use super::{Context, Reader};
use crate::file::Element;
use crate::place::Place;
use crate::{Error, Vector};
use std::rc::Rc;
use stiction::nalgebra::{Matrix3, Rotation3};
use stiction::{Lens, Pose, Tracking};

/// About MuJoCo's near plane in a scene of a metre. Files count on it to see out of a camera's housing.
const NEAR: f64 = 0.01;

#[derive(Debug)]
pub(crate) struct Camera {
    pub place: Place,
    pub name: String,
    pub body: usize,
    pub pose: Pose,
    pub lens: Lens,
    pub tracking: Tracking,
    pub target: Option<usize>,
}

/// A camera whose target is still to be found: its place, its element and its scope.
pub(super) type Aim = (usize, Rc<Element>, usize);

impl Reader<'_> {
    pub fn read_camera(&mut self, element: &Rc<Element>, context: Context<'_>) -> Result<(), Error> {
        let given = context.document.attributes(element, "camera", context.class)?;
        let mut lens = Lens::default();
        let resolution = given.exactly("resolution", [1.0; 2])?;
        if resolution != [1.0; 2] {
            lens.resolution = resolution.map(|side| side as usize);
        }
        let height = given.exactly("sensorsize", [0.0; 2])?[1];
        let in_pixels = given.exactly("focalpixel", [0.0; 2])?[1] / resolution[1] * height;
        let focal = if in_pixels > 0.0 { in_pixels } else { given.exactly("focal", [0.0; 2])?[1] };
        lens.fov =
            if height > 0.0 { 2.0 * (0.5 * height).atan2(focal) } else { given.number("fovy", 45.0)?.to_radians() };
        lens.near = NEAR;
        if given.flag("orthographic", false)? || given.text("projection") == Some("orthographic") {
            self.report.warn(&element.place, "an orthographic camera is taken as one of 45°");
            lens.fov = Lens::default().fov;
        }
        if given.exactly("principal", [0.0; 2])? != [0.0; 2] || given.exactly("principalpixel", [0.0; 2])? != [0.0; 2] {
            self.report.warn(&element.place, "a camera's principal point is taken to be its picture's middle");
        }
        lens.validate().map_err(|(_, cause)| element.place.error(cause))?;
        let tracking = match given.word("mode", &["fixed", "track", "trackcom", "targetbody", "targetbodycom"])? {
            "track" | "trackcom" => Tracking::Follows,
            "targetbody" | "targetbodycom" if element.get("target").is_some() => Tracking::Faces,
            _ => Tracking::Rigid,
        };
        let half_turn = Rotation3::from_matrix_unchecked(Matrix3::from_diagonal(&Vector::new(1.0, -1.0, -1.0)));
        self.aims
            .extend((tracking == Tracking::Faces).then(|| (self.spec.cameras.len(), element.clone(), context.scope)));
        self.spec.cameras.push(Camera {
            place: element.place.clone(),
            name: self.names.add("camera", &element.place, context.scope, None)?,
            body: context.body,
            pose: context.frame * given.pose(&context.document.compiler)? * half_turn,
            lens,
            tracking,
            target: None,
        });
        Ok(())
    }

    pub fn aim_cameras(&mut self) -> Result<(), Error> {
        for (camera, element, scope) in std::mem::take(&mut self.aims) {
            let target = self.names.find("body", &element, "target", scope);
            let unknown = || {
                element.own().error("target", &format!("\"{}\" is no body", element.get("target").unwrap_or_default()))
            };
            self.spec.cameras[camera].target = Some(target.ok_or_else(unknown)?);
        }
        Ok(())
    }
}
