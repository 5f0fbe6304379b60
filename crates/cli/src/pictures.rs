//! A picture of a run's end, and frames for a film.

use crate::Failure;
use std::path::{Path, PathBuf};
use stiction::{Camera, CameraId, Lens, Simulation};
use stiction_scenario::Scenario;

const DEFAULT_RESOLUTION: [usize; 2] = [1280, 720];
const FRAME_PREFIX: &str = "frame-";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("pictures").multiple(true))]
pub(crate) struct PictureArguments {
    /// Write a PNG picture of the end, from the scenario's [camera]
    #[arg(long, value_name = "FILE", group = "pictures", value_parser = png_file)]
    pub picture: Option<PathBuf>,
    /// Write such a picture into this folder at the frame rate, for a film
    #[arg(long, value_name = "DIR", group = "pictures")]
    frames: Option<PathBuf>,
    /// Take those with this camera sensor instead
    #[arg(long, value_name = "NAME", requires = "pictures")]
    camera: Option<String>,
    /// Their size in pixels [default: the sensor's, or 1280x720]
    #[arg(long, value_name = "WIDTHxHEIGHT", requires = "pictures", value_parser = resolution)]
    resolution: Option<[usize; 2]>,
}

fn png_file(text: &str) -> Result<PathBuf, &'static str> {
    let is_png = Path::new(text).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    is_png.then(|| text.into()).ok_or("expected a name that ends in .png")
}

fn resolution(text: &str) -> Result<[usize; 2], String> {
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    let sides = sides.ok_or("expected a width and a height, as in 640x480")?;
    Camera::lens(sides).validate().map(|()| sides).map_err(|(_, cause)| cause)
}

pub(crate) struct Pictures {
    sensor: Option<CameraId>,
    viewpoint: Camera,
    lens: Lens,
    last: Option<PathBuf>,
    /// The folder, and the frames to a step.
    frames: Option<(PathBuf, f64)>,
}

impl Pictures {
    /// Fails if no picture could be taken, or if the frames would mix with another run's. It changes no file.
    pub fn new(
        arguments: &PictureArguments,
        (scenario, simulation): (&Scenario, &Simulation),
        frame_rate: f64,
        is_resumed: bool,
    ) -> Result<Option<Self>, Failure> {
        if arguments.picture.is_none() && arguments.frames.is_none() {
            return Ok(None);
        }
        if let Some(folder) = &arguments.frames {
            let mut files = folder.read_dir().into_iter().flatten().flatten();
            if frame_rate <= 0.0 || frame_rate.is_nan() {
                return Err(format!("the frame rate must be positive, not {frame_rate}").into());
            } else if folder.is_file() {
                return Err(format!("{}: --frames needs a folder, and this is a file", folder.display()).into());
            } else if !is_resumed && files.any(|file| file.file_name().to_string_lossy().starts_with(FRAME_PREFIX)) {
                return Err(format!(
                    "{}: it has frames already; remove them, or name another folder",
                    folder.display()
                )
                .into());
            }
        }
        let sensor = arguments.camera.as_deref().map(|name| scenario.model.camera(name)).transpose()?;
        let mut lens = sensor.map_or(Camera::lens(DEFAULT_RESOLUTION), |sensor| scenario.model.camera_lens(sensor));
        lens.resolution = arguments.resolution.unwrap_or(lens.resolution);
        // From the start, so that a resumed run goes on with the same view.
        let viewpoint = scenario.camera.unwrap_or_else(|| Camera::around(&Simulation::new(scenario.model.clone())));
        simulation.render_from(&viewpoint.pose(), &Camera::lens([1, 1]))?;
        let frames = arguments.frames.clone().map(|folder| (folder, (frame_rate * scenario.model.step()).min(1.0)));
        Ok(Some(Self { sensor, viewpoint, lens, last: arguments.picture.clone(), frames }))
    }

    fn write(&self, simulation: &Simulation, path: &Path) -> Result<(), Failure> {
        let image = match self.sensor {
            Some(sensor) => simulation.render_with(sensor, &self.lens)?,
            None => simulation.render_from(&self.viewpoint.pose(), &self.lens)?,
        };
        Ok(std::fs::write(path, image.png())
            .map_err(|cause| format!("{}: cannot write the file: {cause}", path.display()))?)
    }

    /// Writes a frame if this step is the nearest to one's time.
    pub fn record(&mut self, simulation: &Simulation) -> Result<(), Failure> {
        let Some((folder, rate)) = &self.frames else { return Ok(()) };
        let step = simulation.state().steps() as f64;
        let number = (step * rate).round();
        if (number / rate).round() != step {
            return Ok(());
        }
        std::fs::create_dir_all(folder)
            .map_err(|cause| format!("{}: cannot make the folder: {cause}", folder.display()))?;
        self.write(simulation, &folder.join(format!("{FRAME_PREFIX}{number:06}.png")))
    }

    pub fn finish(self, simulation: &Simulation) -> Result<(), Failure> {
        self.last.as_ref().map_or(Ok(()), |path| self.write(simulation, path))
    }
}
