//! Cameras, and the pictures that they take. A step knows nothing of them.

mod looks;
mod scenery;
mod viewpoint;

pub(crate) use looks::{Looks, Mounting, Tint};
pub(crate) use scenery::Scenery;
pub use scenery::triangles_of;
pub use viewpoint::Camera;

use crate::{BodyId, Error, Image, Lens, Model, Pose, Simulation};

/// A [camera sensor](crate::SensorKind::Camera), in one [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CameraId(usize);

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

impl Simulation {
    /// A camera's frame in the world.
    pub fn camera_pose(&self, camera: CameraId) -> Pose {
        let CameraData { body, tracking, subject, .. } = self.model.cameras[camera.0];
        let (carrier, own) = (self.pose(body), self.camera_mount(camera));
        match tracking {
            Tracking::Rigid => carrier * own,
            Tracking::Follows => carrier.translation * own,
            Tracking::Faces => {
                viewpoint::looking((carrier * own).translation.vector, self.pose(subject).translation.vector)
            }
        }
    }

    /// What a camera sees now, on this simulation's threads. Fails if a texture is damaged or too large.
    ///
    /// ```
    /// use stiction::{Body, Builder, Lens, Mass, Sensor, SensorKind, Shape, Simulation};
    ///
    /// let mut ball = Body::new("ball", Shape::Sphere { radius: 0.1 }, Mass::Total(1.0));
    /// ball.pose.translation.z = 1.0;
    /// let mut builder = Builder::default().with_body(ball).with_body(Body::new("stand", Shape::Sphere { radius: 0.1 }, Mass::Fixed));
    /// builder.sensors.push(Sensor::new("eye", SensorKind::Camera(Lens::new([3, 3], 1.0)), "stand"));
    /// let simulation = Simulation::new(builder.build()?);
    /// let image = simulation.render(simulation.model().camera("eye")?)?;
    /// assert!((image.depth[4] - 0.9).abs() < 1e-6);
    /// # Ok::<(), stiction::Error>(())
    /// ```
    pub fn render(&self, camera: CameraId) -> Result<Image, Error> {
        self.render_with(camera, &self.model.camera_lens(camera))
    }

    /// The same through another lens.
    pub fn render_with(&self, camera: CameraId, lens: &Lens) -> Result<Image, Error> {
        let CameraData { body, tracking, .. } = self.model.cameras[camera.0];
        self.draw(&self.camera_pose(camera), lens, (tracking == Tracking::Rigid).then_some(body))
    }

    /// The same from any pose in the world, such as a [`Camera`]'s.
    pub fn render_from(&self, pose: &Pose, lens: &Lens) -> Result<Image, Error> {
        looks::check_pose(pose)?;
        self.draw(pose, lens, None)
    }
}
