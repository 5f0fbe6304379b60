//! Cameras, and the pictures that they take. A step knows nothing of them.

mod looks;
mod scenery;
mod viewpoint;

pub use scenery::triangles_of;
pub use viewpoint::Camera;

use crate::model::camera::{CameraData, CameraId, Tracking};
use crate::{Error, Image, Lens, Pose, Simulation};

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
