//! The scenario for a robot file alone: it stands clear of the ground and holds its pose.

use crate::Error;
use crate::document::Node;
use std::path::Path;
use stiction::urdf::Description;
use stiction::{Builder, Robot, Simulation};

const DURATION: f64 = 5.0;
/// The gap (m) under the robot at the start.
const CLEARANCE: f64 = 1e-3;
/// A joint yields by this much (rad) under the whole robot's weight at the whole robot's length.
const SAG: f64 = 0.02;
/// Damping over stiffness, in seconds.
const RELAXATION: f64 = 0.05;

fn quoted(text: &str) -> toml::Value {
    toml::Value::String(text.into())
}

/// The document, and a note on what was chosen.
pub(crate) fn document(path: &Path, description: &Description, floating: bool) -> Result<(Node, String), Error> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = if ["", "ground"].contains(&description.name.as_str()) {
        format!("{stem}_robot")
    } else {
        description.name.clone()
    };
    // Only its extent is needed here, and the hulls have the same.
    let mut probe = Robot::new(&name, description.clone());
    probe.convex = true;
    let model = Builder::default().with_robot(probe).build();
    let simulation = Simulation::new(model.map_err(|cause| Error(format!("{}: {cause}", path.display())))?);
    let [lower, upper] = simulation.bounds().unwrap_or_default();

    let height = CLEARANCE - lower.z;
    let stiffness = (description.mass() * 9.81 * (upper - lower).norm().max(0.1) / SAG).max(1e-3);
    let (base, damping) = (if floating { "floating" } else { "fixed" }, stiffness * RELAXATION);
    let text = format!(
        "duration = {DURATION}\n[ground]\n[[robot]]\nname = {}\nurdf = {}\nbase = \"{base}\"\nposition = [0, 0, {height:e}]\n\
         controller = {{ stiffness = {stiffness:e}, damping = {damping:e} }}",
        quoted(&name),
        quoted(&path.to_string_lossy()),
    );
    let note = format!(
        "robot \"{name}\" stands on a {base} base at z = {height:.3} m, and holds its pose with stiffness {stiffness:.4} and damping {damping:.4}"
    );
    Ok((Node::parse(&text).map_err(|problem| problem.in_file(path))?.without_lines(), note))
}
