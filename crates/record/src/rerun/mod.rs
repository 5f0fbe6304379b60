//! A simulation as a Rerun recording. Rows are gathered and sent as columns, which is many times
//! cheaper than logging each.

mod actuators;
mod blueprint;
mod bodies;
mod cameras;
mod charts;
mod clock;
mod columns;
mod contacts;
mod controllers;
mod drawing;
mod events;
mod grasps;
mod ground;
mod instances;
mod iterations;
mod joints;
mod labels;
mod loads;
mod member;
mod motors;
mod outlet;
mod pairs;
mod pen;
mod plots;
mod poses;
mod recorder;
mod replay;
mod resolution;
mod sensors;
mod series;
mod shapes;
mod skins;
mod stage;
mod tabs;
mod track;
mod user;
mod worst;

pub use charts::record_charts;
pub use recorder::Recorder;
pub use replay::{MAX_STEPS_PER_TICK, record_rollout, replay};

use re_sdk::{EntityPath, EntityPathPart};
use std::path::PathBuf;
use stiction::nalgebra::Vector3;
use stiction::{Camera, Focus};

const APPLICATION: &str = "stiction";
const TIMELINE: &str = "time";

type Sent = Result<(), Box<dyn std::error::Error>>;

/// Where a recording goes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Destination {
    /// An `.rrd` file.
    File(PathBuf),
    /// A new viewer, which listens on the loopback interface only.
    Viewer,
    /// A running viewer, at a URL such as `rerun+http://127.0.0.1:9876/proxy` or `…/relay`.
    Connect(String),
}

/// How a recording looks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecorderOptions {
    /// The recording's name in the viewer.
    pub name: String,
    /// Poses and contacts per simulated second; 60 by default. Plots have every step.
    pub frame_rate: f64,
    /// By default it takes in all bodies.
    pub camera: Option<Camera>,
    /// The bodies and pairs to plot, and the tab to open.
    pub focus: Focus,
    /// Adds a plot of the residual within each step, which [`Recorder::record_iterations`] fills. Off by default.
    #[doc(hidden)]
    pub iterations: bool,
}

impl RecorderOptions {
    /// The defaults, with a name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), frame_rate: 60.0, camera: None, focus: Focus::default(), iterations: false }
    }
}

fn single(vector: &Vector3<f64>) -> [f32; 3] {
    vector.cast().into()
}

/// Any name as one part of a path. Rerun does not read back its own escapes of a last backslash or an emoji, so such
/// characters are spelled as in a URL.
fn part(name: &str) -> EntityPathPart {
    let spelled = |letter: char| match letter {
        '%' | '\\' | '\u{10000}'.. => letter.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
        _ => letter.to_string(),
    };
    EntityPathPart::new(name.chars().map(spelled).collect::<String>())
}

fn path_of(names: &[&str]) -> EntityPath {
    names.iter().copied().map(part).collect()
}

/// A link's or a joint's name without its robot's. Those of an MJCF file may have none.
fn short_name<'a>(name: &'a str, robot: &str) -> &'a str {
    name.strip_prefix(robot).and_then(|rest| rest.strip_prefix('.')).unwrap_or(name)
}
