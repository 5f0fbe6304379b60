//! The layout of a problem's groups, for reading.

use crate::Error;
use crate::datasets::Datasets;
use crate::matrix::{self, Extent};
use std::path::Path;
use stiction_input::limits::FCLIB_MATRIX;
use stiction_solver::{GlobalProblem, InvalidProblem, LocalProblem, StandardProblem};

/// What an FCLIB file holds, apart from its guesses.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct File {
    /// The problem.
    pub problem: StandardProblem,
    /// Its title, if it has one.
    pub title: Option<String>,
    /// Its description, if it has one.
    pub description: Option<String>,
    /// Its stored solution's r, if that has the right size and is finite. Published ones often solve nothing.
    pub reactions: Option<Vec<f64>>,
}

const GLOBAL: &str = "/fclib_global";
const LOCAL: &str = "/fclib_local";

/// Reads a local or a global problem in three dimensions; of a file with both, the global one.
///
/// Rolling friction, two dimensions and bilateral constraints (G and b, or V, R and s) are refused.
pub fn read(path: impl AsRef<Path>) -> Result<File, Error> {
    let (path, file) = (path.as_ref(), &Datasets::open(path.as_ref())?);
    let members = file.members("/")?;
    let Some(group) = [GLOBAL, LOCAL].into_iter().find(|group| members.iter().any(|member| *member == group[1..]))
    else {
        return match members.iter().find(|member| member.ends_with("_rolling")) {
            Some(rolling) => {
                file.fault(&format!("/{rolling}"), "is a problem with rolling friction, which is not supported")
            }
            None => Err(Error::of_file(path, format!("this is not an FCLIB problem: it has no {LOCAL} or {GLOBAL}"))),
        };
    };
    check_support(file, group)?;
    let problem = if group == GLOBAL { read_global(file)? } else { read_local(file)? };
    let problem = problem.or_else(|InvalidProblem { part, cause, .. }| {
        let is_matrix = part.starts_with(char::is_uppercase);
        file.fault(&format!("{group}/{}{part}", if is_matrix { "" } else { "vectors/" }), cause)
    })?;
    let text = |name: &str| file.text(&format!("{group}/info/{name}"));
    let fits = |reactions: &Vec<f64>| {
        reactions.len() == 3 * problem.contacts() && reactions.iter().all(|value| value.is_finite())
    };
    let reactions = file.vector("/solution/r").ok().filter(fits);
    Ok(File { problem, reactions, title: text("title"), description: text("description") })
}

fn check_support(file: &Datasets<'_>, group: &str) -> Result<(), Error> {
    let name = format!("{group}/spacedim");
    match file.integer(&name)? {
        3 => {}
        other => return file.fault(&name, format!("is {other}, but only problems in 3 dimensions are supported")),
    }
    let members = file.members(group)?;
    for matrix in members.iter().filter(|member| ["G", "V", "R"].contains(&member.as_str())) {
        if file.integer(&format!("{group}/{matrix}/n")) != Ok(0) {
            return file.fault(&format!("{group}/{matrix}"), "holds bilateral constraints, which are not supported");
        }
    }
    let vectors = format!("{group}/vectors");
    for vector in file.members(&vectors).unwrap_or_default() {
        let what = match vector.as_str() {
            "b" | "s" => "bilateral constraints, which are",
            "mu_r" => "rolling friction, which is",
            _ => continue,
        };
        let name = format!("{vectors}/{vector}");
        if !file.vector(&name)?.is_empty() {
            return file.fault(&name, format!("belongs to {what} not supported"));
        }
    }
    Ok(())
}

/// A problem whose datasets could be read, though they may not fit together.
type Checked = Result<StandardProblem, InvalidProblem>;

fn read_local(file: &Datasets<'_>) -> Result<Checked, Error> {
    let vector = |name: &str| file.vector(&format!("{LOCAL}/vectors/{name}"));
    let (free_gaps, frictions) = (vector("q")?, vector("mu")?);
    let components = Extent { length: free_gaps.len(), vector: "vectors/q" };
    let delassus = matrix::read(file, &format!("{LOCAL}/W"), &components, &components)?;
    Ok(LocalProblem::new(delassus, free_gaps, frictions).map(StandardProblem::Local))
}

fn read_global(file: &Datasets<'_>) -> Result<Checked, Error> {
    let vector = |name: &str| file.vector(&format!("{GLOBAL}/vectors/{name}"));
    let (momentum, biases, frictions) = (vector("f")?, vector("w")?, vector("mu")?);
    let dofs = Extent { length: momentum.len(), vector: "vectors/f" };
    let components = Extent { length: biases.len(), vector: "vectors/w" };
    let mass = matrix::with_both_triangles(matrix::read(file, &format!("{GLOBAL}/M"), &dofs, &dofs)?);
    let directions = matrix::read(file, &format!("{GLOBAL}/H"), &dofs, &components)?;
    // W couples every two components that act on one velocity, so a small H can ask for a huge one.
    let widest = (0..directions.rows()).map(|row| directions.row(row).0.len()).max().unwrap_or(0);
    if let Err(excess) = FCLIB_MATRIX.check(widest.saturating_mul(widest)) {
        return file.fault(&format!("{GLOBAL}/H"), format!("couples too many contacts: W {excess}"));
    }
    Ok(GlobalProblem::new(mass, directions, momentum, biases, frictions).map(StandardProblem::Global))
}
