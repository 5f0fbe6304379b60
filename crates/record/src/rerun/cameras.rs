//! Cameras: their frusta and colours under `world/cameras`, and their depths and segmentations under `cameras`.

use super::pen::Pen;
use super::track::Track;
use super::{Sent, path_of};
use re_sdk::EntityPath;
use re_sdk_types::archetypes::{AnnotationContext, DepthImage, Image, Pinhole, SegmentationImage};
use re_sdk_types::datatypes::{ChannelDatatype, ImageFormat};
use stiction::{CameraId, Lens, Model, Simulation};

/// So many cameras have their pictures recorded, at one in so many frames, and with at most so many pixels along a side.
pub(super) const FILMED: usize = 4;
const FRAMES_PER_PICTURE: usize = 6;
const LONGEST_SIDE: usize = 640;
/// Depths are recorded in millimetres, as a depth camera gives them.
const DEPTH_UNITS: f32 = 1000.0;
/// The length of a frustum, as a share of the viewer's distance.
const FRUSTUM: f64 = 0.05;

pub(super) struct Cameras {
    tracks: Vec<(CameraId, Track)>,
    filmed: usize,
    frames: usize,
    /// What went wrong since the last sending.
    outcome: Result<(), String>,
}

/// Of a camera's colours, depths and segmentation.
pub(super) fn paths(name: &str) -> [EntityPath; 3] {
    [
        path_of(&["world", "cameras", name, "rgb"]),
        path_of(&["cameras", name, "depth"]),
        path_of(&["cameras", name, "segmentation"]),
    ]
}

fn lens(model: &Model, camera: CameraId) -> Lens {
    let mut lens = model.camera_lens(camera);
    let factor = lens.resolution[0].max(lens.resolution[1]).div_ceil(LONGEST_SIDE);
    lens.resolution = lens.resolution.map(|side| side.div_ceil(factor));
    lens
}

fn log_picture(pen: &Pen, time: i64, simulation: &Simulation, camera: CameraId) -> Sent {
    let model = simulation.model();
    let picture = simulation.render_with(camera, &lens(model, camera))?;
    let [rgb, depth, segmentation] = paths(model.camera_name(camera));
    let size = picture.lens.resolution.map(|side| side as u32);
    pen.row(rgb, time, &Image::from_rgb24(picture.rgb.into_flattened(), size))?;
    // The viewer takes 0 for nothing, in both.
    let depths = Vec::from_iter(
        picture.depth.iter().map(|&own| u16::try_from((DEPTH_UNITS * own).round() as u32).unwrap_or(0).to_le_bytes()),
    );
    let depths = DepthImage::from_data_type_and_bytes(depths.into_flattened(), size, ChannelDatatype::U16);
    pen.row(depth, time, &depths.with_meter(DEPTH_UNITS))?;
    let classes = Vec::from_iter(picture.segmentation.iter().map(|body| ((body + 1) as u16).to_le_bytes()));
    pen.row(
        segmentation,
        time,
        &SegmentationImage::new(classes.into_flattened(), ImageFormat::segmentation(size, ChannelDatatype::U16)),
    )
}

impl Cameras {
    /// Of several simulations, only the first `has_pictures`.
    pub fn new(model: &Model, has_pictures: bool) -> Self {
        let track = |camera| (camera, Track::new(path_of(&["world", "cameras", model.camera_name(camera)])));
        Self {
            tracks: model.cameras().map(track).collect(),
            filmed: if has_pictures { FILMED } else { 0 },
            frames: 0,
            outcome: Ok(()),
        }
    }

    /// `distance` is the viewer's from the scene.
    pub fn describe(&self, pen: &Pen, model: &Model, distance: f64) -> Sent {
        for (camera, track) in &self.tracks {
            let lens = lens(model, *camera);
            let focal = lens.intrinsics().m11 as f32;
            let size = lens.resolution.map(|side| side as f32);
            let pinhole = Pinhole::from_focal_length_and_resolution([focal; 2], size);
            pen.constant(track.path.clone(), &pinhole.with_image_plane_distance((FRUSTUM * distance) as f32))?;
        }
        if self.filmed.min(self.tracks.len()) > 0 {
            let names = (1..u16::MAX).zip(model.bodies()).map(|(class, body)| (class, model.body_name(body)));
            pen.constant("cameras", &AnnotationContext::new(Vec::from_iter(names)))?;
        }
        Ok(())
    }

    pub fn add(&mut self, pen: &Pen, time: i64, simulation: &Simulation) {
        for (place, (camera, track)) in self.tracks.iter_mut().enumerate() {
            track.add(time, &simulation.camera_pose(*camera));
            if place < self.filmed && self.frames.is_multiple_of(FRAMES_PER_PICTURE) && self.outcome.is_ok() {
                self.outcome = log_picture(pen, time, simulation, *camera).map_err(|cause| cause.to_string());
            }
        }
        self.frames += 1;
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        self.tracks.iter_mut().try_for_each(|(_, track)| track.send(pen))?;
        Ok(std::mem::replace(&mut self.outcome, Ok(()))?)
    }
}
