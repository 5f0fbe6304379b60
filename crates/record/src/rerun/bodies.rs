//! The ground and the bodies, under `world/`.

use super::instances::Instances;
use super::shapes::{self, rgba, rotation};
use super::{Sent, part, single, times};
use re_sdk::{EntityPath, RecordingStream};
use re_sdk_types::archetypes::{Mesh3D, Transform3D, ViewCoordinates};
use re_sdk_types::datatypes::{Quaternion, Rgba32};
use stiction::nalgebra::Vector3;
use stiction::{BodyId, BodyKind, Model, Simulation, Visual};

/// For bodies with no colour of their own.
pub(super) const PALETTE: [[f64; 4]; 6] = [
    [0.9, 0.45, 0.15, 1.0],
    [0.2, 0.55, 0.85, 1.0],
    [0.3, 0.7, 0.35, 1.0],
    [0.85, 0.3, 0.35, 1.0],
    [0.6, 0.45, 0.8, 1.0],
    [0.9, 0.75, 0.2, 1.0],
];
const FIXED_COLOR: [f64; 4] = [0.6, 0.62, 0.66, 1.0];
/// Squares along each side of the ground.
const SQUARES: i32 = 40;

struct Track {
    body: BodyId,
    path: EntityPath,
    positions: Vec<[f32; 3]>,
    rotations: Vec<Quaternion>,
}

pub(super) struct Bodies {
    tracks: Vec<Track>,
    instances: Instances,
}

/// `world/bodies/NAME` or `world/robots/ROBOT/LINK`, whatever characters the names hold.
pub(super) fn path(model: &Model, body: BodyId) -> EntityPath {
    let (owner, name) = (model.body_owner_name(body), model.body_name(body));
    let parts = if name == owner {
        vec!["world", "bodies", name]
    } else {
        vec!["world", "robots", owner, &name[owner.len() + 1..]]
    };
    parts.into_iter().map(part).collect()
}

fn color(model: &Model, index: usize, visual: &Visual) -> Rgba32 {
    let free = model.body_kind(visual.body) == BodyKind::Free;
    rgba(visual.color.unwrap_or(if free { PALETTE[index % PALETTE.len()] } else { FIXED_COLOR }))
}

/// Each body's visuals, with the index of the first.
fn by_body(model: &Model) -> impl Iterator<Item = (usize, &[Visual])> {
    model
        .visuals()
        .chunk_by(|a, b| a.body == b.body)
        .scan(0, |next, visuals| Some((std::mem::replace(next, *next + visuals.len()), visuals)))
}

impl Bodies {
    pub fn new(model: &Model) -> Self {
        let instances = Instances::new(model, by_body(model));
        let tracked =
            by_body(model).filter(|(index, visuals)| model.body_moves(visuals[0].body) && !instances.holds(*index));
        let track =
            |body: BodyId| Track { body, path: path(model, body), positions: Vec::new(), rotations: Vec::new() };
        Self { tracks: tracked.map(|(_, visuals)| track(visuals[0].body)).collect(), instances }
    }

    /// Logs all that never changes. The ground is drawn `width` wide about `middle`.
    pub fn describe(
        &self,
        stream: &RecordingStream,
        simulation: &Simulation,
        middle: Vector3<f64>,
        width: f64,
    ) -> Sent {
        let model = simulation.model();
        stream.log_static("world", &ViewCoordinates::RIGHT_HAND_Z_UP())?;
        if model.bodies().any(|body| model.body_kind(body) == BodyKind::Ground) {
            stream.log_static("world/ground", &ground(middle, width))?;
        }
        for (index, visuals) in by_body(model).filter(|(index, _)| !self.instances.holds(*index)) {
            let (body, path) = (visuals[0].body, path(model, visuals[0].body));
            if !model.body_moves(body) {
                let pose = simulation.pose(body);
                stream.log_static(
                    path.clone(),
                    &Transform3D::from_translation(single(&pose.translation.vector)).with_quaternion(rotation(&pose)),
                )?;
            }
            for (number, visual) in visuals.iter().enumerate() {
                shapes::log(stream, path.join(&format!("shape{number}").into()), visual, color(model, index, visual))?;
            }
        }
        self.instances.describe(stream, |index| color(model, index, &model.visuals()[index]))
    }

    pub fn add(&mut self, simulation: &Simulation) {
        for track in &mut self.tracks {
            let pose = simulation.pose(track.body);
            track.positions.push(single(&pose.translation.vector));
            track.rotations.push(rotation(&pose));
        }
        self.instances.add(simulation);
    }

    pub fn send(&mut self, stream: &RecordingStream, frames: &[f64]) -> Sent {
        for track in &mut self.tracks {
            let poses = Transform3D::update_fields()
                .with_many_translation(track.positions.drain(..))
                .with_many_quaternion(track.rotations.drain(..));
            stream.send_columns(track.path.clone(), times(frames), poses.columns_of_unit_batches()?)?;
        }
        self.instances.send(stream, frames)
    }
}

/// A chessboard whose squares have a round size, so that it gives the scale.
fn ground(middle: Vector3<f64>, width: f64) -> Mesh3D {
    let wanted = width / f64::from(SQUARES);
    let decade = 10.0_f64.powf(wanted.log10().floor());
    let side = decade * [1.0, 2.0, 5.0].into_iter().find(|factor| decade * factor >= wanted).unwrap_or(10.0);
    let (mut positions, mut colors) = (Vec::new(), Vec::new());
    for (column, row) in
        (0..SQUARES * SQUARES).map(|square| (square % SQUARES - SQUARES / 2, square / SQUARES - SQUARES / 2))
    {
        let shade = if (column + row) % 2 == 0 { [0.33, 0.36, 0.41, 1.0] } else { [0.29, 0.32, 0.37, 1.0] };
        for (right, up) in [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)] {
            let along = |centre: f64, squares: i32| (((centre / side).round() + f64::from(squares)) * side) as f32;
            positions.push([along(middle.x, column + right), along(middle.y, row + up), 0.0]);
            colors.push(rgba(shade));
        }
    }
    Mesh3D::new(positions).with_vertex_colors(colors)
}
