//! The state at every step, as comma-separated numbers that read back exactly.

use crate::Error;
use crate::whole::WholeFile;
use std::io::Write;
use std::path::{Path, PathBuf};
use stiction::{BodyId, BodyKind, Model, Simulation};

const MOTION: [&str; 13] = ["x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz"];
/// Rows are written once they fill this many bytes.
const BATCH: usize = 8192;

/// Writes `time`; the pose and velocity of each moving body and floating base; the net contact force on
/// each body; the position and velocity of each joint; each joint's effort; and each sensor's channels.
///
/// If the disk fills up, the file ends with a whole row.
pub struct CsvWriter {
    path: PathBuf,
    file: WholeFile,
    /// Each with its index among the model's bodies.
    bodies: Vec<(usize, BodyId, Columns)>,
}

#[derive(Clone, Copy)]
struct Columns {
    motion: bool,
    force: bool,
}

fn field(owner: &str, quantity: &str) -> String {
    // An apostrophe keeps a spreadsheet from seeing a formula. A name's own gets one too, so that no two become the same.
    let is_risky =
        owner.starts_with(|first: char| "=+-@'".contains(first) || first.is_whitespace() || first.is_control());
    let name = format!("{}{owner}.{quantity}", if is_risky { "'" } else { "" });
    if name.contains([',', ';', '\t', '"', '\n', '\r']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name }
}

impl CsvWriter {
    /// Creates the file and writes its header.
    pub fn create(path: &Path, model: &Model) -> Result<Self, Error> {
        let columns = |body: BodyId| match model.body_kind(body) {
            BodyKind::Free | BodyKind::Prescribed | BodyKind::Flexible => Some(Columns { motion: true, force: true }),
            BodyKind::Fixed => Some(Columns { motion: false, force: true }),
            BodyKind::FloatingBase => Some(Columns { motion: true, force: false }),
            _ => None,
        };
        let bodies: Vec<_> =
            model.bodies().enumerate().filter_map(|(index, body)| Some((index, body, columns(body)?))).collect();
        let mut header = vec!["time".to_string()];
        for &(_, body, columns) in &bodies {
            let quantities =
                MOTION.iter().filter(|_| columns.motion).chain(["fx", "fy", "fz"].iter().filter(|_| columns.force));
            header.extend(quantities.map(|quantity| field(model.body_owner_name(body), quantity)));
        }
        header.extend(
            model.joints().flat_map(|joint| ["q", "v"].map(|quantity| field(model.joint_name(joint), quantity))),
        );
        header.extend(model.joints().map(|joint| field(model.joint_name(joint), "effort")));
        for sensor in model.sensors() {
            header.extend(
                model.sensor_kind(sensor).channels().iter().map(|channel| field(model.sensor_name(sensor), channel)),
            );
        }
        let mut file = WholeFile::create(path).map_err(|cause| failure(path, &cause))?;
        writeln!(file, "{}", header.join(",")).map_err(|cause| failure(path, &cause))?;
        Ok(Self { path: path.into(), file, bodies })
    }

    /// Writes the present state as one row.
    pub fn record(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let mut row = Vec::new();
        let forces = simulation.contact_forces();
        for &(index, body, columns) in &self.bodies {
            if columns.motion {
                row.extend(stiction::pose_to_array(&simulation.pose(body)));
                row.extend(simulation.velocity(body).to_array());
            }
            row.extend(forces[index].iter().filter(|_| columns.force));
        }
        row.extend(
            simulation
                .model()
                .joints()
                .flat_map(|joint| [simulation.joint_position(joint), simulation.joint_velocity(joint)]),
        );
        row.extend(simulation.model().joints().map(|joint| simulation.joint_effort(joint)));
        simulation.model().sensors().for_each(|sensor| row.extend_from_slice(&simulation.reading(sensor)));
        // `Debug` gives the shortest digits that read back exactly, with an exponent where that is shorter.
        write!(self.file, "{:?}", simulation.time())
            .and_then(|()| row.iter().try_for_each(|number: &f64| write!(self.file, ",{:?}", number + 0.0)))
            .and_then(|()| writeln!(self.file))
            .and_then(|()| if self.file.pending() >= BATCH { self.file.flush() } else { Ok(()) })
            .map_err(|cause| failure(&self.path, &cause))
    }

    /// Writes what is still buffered.
    pub fn finish(mut self) -> Result<(), Error> {
        self.flush()
    }

    /// The same, in the middle of a run.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.file.flush().map_err(|cause| failure(&self.path, &cause))
    }
}

fn failure(path: &Path, cause: &std::io::Error) -> Error {
    Error(format!("{}: cannot write the CSV file: {cause}", path.display()))
}
