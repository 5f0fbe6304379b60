//! Where the cameras stand, where simulations stand beside each other, and how large their marks are.

use super::RecorderOptions;
use super::loads::Loads;
use stiction::nalgebra::{Point3, Vector3};
use stiction::urdf::Geometry;
use stiction::{BodyId, BodyKind, Camera, Model, Simulation, Visual};

/// The close view stands so many radii from the body that it follows, and at most this share of the camera's distance.
const CLOSE_RADII: f64 = 5.0;
const CLOSE_SHARE: f64 = 0.8;

type Bounds = [Vector3<f64>; 2];

pub(super) struct Stage {
    /// The camera of one simulation.
    pub eye: Vector3<f64>,
    pub target: Vector3<f64>,
    /// A box around all its bodies, at the start.
    pub bounds: Bounds,
    /// The body that the close view follows at first, and whether it goes over to whatever a robot handles.
    followed: Option<BodyId>,
    follows_hands: bool,
    /// Each body's middle, in its own frame.
    centers: Vec<Point3<f64>>,
    /// How far that view stands from what it looks at.
    pub close_distance: f64,
    /// Half of each body's middle dimension; infinite if it is not drawn.
    widths: Vec<f64>,
    members: usize,
}

/// Whether it is something that a robot could pick up.
pub(super) fn is_object(model: &Model, body: BodyId) -> bool {
    matches!(model.body_kind(body), BodyKind::Free | BodyKind::Flexible)
}

/// The object of a pair whose other body is a robot's link.
pub(super) fn handling(model: &Model, bodies: [BodyId; 2]) -> Option<BodyId> {
    let has_link = bodies.iter().any(|&body| model.body_kind(body) == BodyKind::Link);
    bodies.into_iter().find(|&body| has_link && is_object(model, body))
}

fn join([lower, upper]: Bounds, [low, high]: Bounds) -> Bounds {
    [lower.inf(&low), upper.sup(&high)]
}

/// In its body's frame.
fn extent(visual: &Visual) -> Option<Bounds> {
    if let Geometry::Mesh(mesh) = &visual.geometry {
        return mesh.vertices.iter().map(|vertex| [(visual.pose * Point3::from(*vertex)).coords; 2]).reduce(join);
    }
    let middle = visual.pose.translation.vector;
    let half = visual.pose.rotation.matrix().abs() * visual.geometry.reach();
    Some([middle - half, middle + half])
}

impl Stage {
    pub fn new(simulation: &Simulation, options: &RecorderOptions, members: usize) -> Self {
        let model = simulation.model();
        let bounds = simulation.bounds().unwrap_or([Vector3::repeat(-0.5), Vector3::repeat(0.5)]);
        let camera = options.camera.unwrap_or_else(|| Camera::around(simulation));
        let [eye, target] = [camera.eye, camera.target].map(Vector3::from);

        // Each body's box, in its own frame.
        let own = |body: BodyId| {
            let inverse = simulation.pose(body).inverse();
            simulation.nodes(body).map(|node| [(inverse * Point3::from(node)).coords; 2]).reduce(join)
        };
        let mut boxes: Vec<_> = model.bodies().map(own).collect();
        for visual in model.visuals() {
            let known = &mut boxes[visual.body.index()];
            *known = known.iter().copied().chain(extent(visual)).reduce(join);
        }
        let half = |body: BodyId| boxes[body.index()].map(|[lower, upper]| (upper - lower) * 0.5);
        let width = |body| half(body).map_or(f64::INFINITY, |half| half.sum() - half.min() - half.max());
        let widths = model.bodies().map(width).collect();

        let centers =
            boxes.iter().map(|own| own.map_or(Point3::origin(), |[low, high]| ((low + high) * 0.5).into())).collect();

        // A robot that walks would leave its objects behind.
        let is_arm =
            model.joints().len() > 0 && model.bodies().all(|body| model.body_kind(body) != BodyKind::FloatingBase);
        let chosen = options.focus.bodies.first().copied();
        let radius = |body| half(body).map(|half| half.norm());
        let objects = || model.bodies().filter(|&body| is_arm && is_object(model, body));
        let largest = chosen.map_or_else(|| objects().filter_map(radius).reduce(f64::max), radius);
        let is_part = chosen.is_none_or(|body| model.body_kind(body) != BodyKind::FloatingBase);
        let farthest = CLOSE_SHARE * (eye - target).norm();
        let close_distance = largest.filter(|_| is_part).map_or(farthest, |radius| farthest.min(CLOSE_RADII * radius));
        let followed = chosen.or(objects().next());
        let follows_hands = is_arm && chosen.is_none();
        Self { eye, target, bounds, followed, follows_hands, centers, close_distance, widths, members }
    }

    pub fn distance(&self) -> f64 {
        (self.eye - self.target).norm()
    }

    /// The camera's right, its up, and the direction from the target to it.
    pub fn axes(&self) -> [Vector3<f64>; 3] {
        let back = (self.eye - self.target).try_normalize(0.0).unwrap_or(Vector3::x());
        let right = Vector3::z().cross(&back).try_normalize(1e-9).unwrap_or(Vector3::x());
        [right, back.cross(&right), back]
    }

    /// The body that the close view is on, after `last`. It stays on that as long as a link presses on it.
    pub fn follow(&self, model: &Model, last: Option<BodyId>, loads: &Loads) -> Option<BodyId> {
        let handled = loads
            .0
            .iter()
            .filter(|_| self.follows_hands)
            .filter_map(|load| Some((handling(model, load.bodies)?, load.normal)));
        let best = handled.max_by(|a, b| (Some(a.0) == last).cmp(&(Some(b.0) == last)).then(a.1.total_cmp(&b.1)));
        best.map(|own| own.0).or(last).or(self.followed)
    }

    /// What the close view looks at.
    pub fn close_target(&self, simulation: &Simulation, followed: Option<BodyId>) -> Vector3<f64> {
        followed.map_or(self.target, |body| (simulation.pose(body) * self.centers[body.index()]).coords)
    }

    /// Whether the close view sees a point while it looks at `middle`.
    pub fn is_in_sight(&self, middle: &Vector3<f64>, point: &Vector3<f64>) -> bool {
        (point - middle).norm() < 0.6 * self.close_distance
    }

    /// The length of the longest arrow between two bodies. It goes by the smaller, so that it suits any size of part.
    pub fn mark_size(&self, bodies: [BodyId; 2]) -> f64 {
        let [first, second] = bodies.map(|body| self.widths[body.index()]);
        (1.2 * first.min(second)).max(0.04 * self.close_distance).min(0.13 * self.close_distance)
    }

    /// The simulations in a row, the rows, and the distance between two neighbours.
    fn grid(&self) -> (usize, usize, f64) {
        let columns = if self.members <= 4 { self.members } else { (self.members as f64).sqrt().ceil() as usize };
        let width = (self.bounds[1] - self.bounds[0]).xy().norm();
        (columns, self.members.div_ceil(columns), (1.2 * width).max(0.45 * self.distance()))
    }

    /// How far a simulation is drawn from its true place: in rows across the view, about the middle of all.
    pub fn offset(&self, place: usize) -> Vector3<f64> {
        let ((columns, rows, spacing), [right, ..]) = (self.grid(), self.axes());
        let centered = |index: usize, count: usize| spacing * (index as f64 - 0.5 * (count - 1) as f64);
        right * centered(place % columns, columns) + Vector3::z().cross(&right) * centered(place / columns, rows)
    }

    /// The camera's distance at which it takes in all the simulations.
    pub fn wide_distance(&self) -> f64 {
        let (columns, rows, spacing) = self.grid();
        self.distance() + spacing * (0.6 * (columns - 1) as f64 + 0.5 * (rows - 1) as f64)
    }
}
