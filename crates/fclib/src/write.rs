//! The layout of a problem's groups, for writing.

use crate::error::{Error, guarded};
use crate::matrix::COMPRESSED_COLUMNS;
use hdf5_pure::{FileBuilder, FinishedGroup, GroupBuilder, LibVer};
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use stiction_solver::{Sparse, StandardProblem, StandardSolution};

type Failure = Box<dyn std::error::Error>;

/// Writes `problem`, and `solution` as the group `/solution`. The file appears whole or not at all.
pub fn write(
    path: impl AsRef<Path>,
    problem: &StandardProblem,
    title: &str,
    description: &str,
    solution: Option<&StandardSolution>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let failed = |cause: String| Error::of_file(path, format!("cannot write the file: {cause}"));
    let bytes = guarded(|| encode(problem, title, description, solution)).map_err(failed)?;
    replace(path, &bytes).map_err(|cause| failed(cause.to_string()))
}

fn encode(
    problem: &StandardProblem,
    title: &str,
    description: &str,
    solution: Option<&StandardSolution>,
) -> Result<Vec<u8>, Failure> {
    let mut file = FileBuilder::new();
    file.with_libver_bounds(LibVer::Earliest, LibVer::V18);
    let (name, matrices, vectors, dofs) = match problem {
        StandardProblem::Local(local) => {
            ("fclib_local", vec![("W", local.delassus())], vec![("q", local.free_gaps()), ("mu", local.frictions())], 0)
        }
        StandardProblem::Global(global) => {
            let vectors = vec![("f", global.momentum()), ("w", global.biases()), ("mu", global.frictions())];
            ("fclib_global", vec![("M", global.mass()), ("H", global.directions())], vectors, global.dofs())
        }
        _ => return Err("the problem is of neither the local nor the global form".into()),
    };
    let mut group = file.create_group(name);
    group.create_dataset("spacedim").with_i32_data(&[3]);
    for (name, matrix) in matrices {
        let matrix = with_matrix(group.create_group(name), matrix)?;
        group.add_group(matrix);
    }
    let vectors = with_vectors(group.create_group("vectors"), &vectors);
    group.add_group(vectors);
    let mut info = group.create_group("info");
    for (name, text) in [("title", title), ("description", description), ("math_info", "")] {
        // C readers take the text as it is stored, so it ends with a zero.
        let text = text.replace('\0', " ");
        info.create_dataset(name).with_strings_sized(&[&text], u32::try_from(text.len() + 1)?)?.with_shape(&[]);
    }
    group.add_group(info.finish());
    file.add_group(group.finish());

    if let Some(StandardSolution { reactions, gaps, velocities, .. }) = solution {
        let components = 3 * problem.contacts();
        if [reactions.len(), gaps.len(), velocities.len()] != [components, components, dofs] {
            return Err("the solution does not have the problem's sizes".into());
        }
        let vectors = [("r", &reactions[..]), ("u", gaps), ("v", velocities)];
        let count = if matches!(problem, StandardProblem::Global(_)) { 3 } else { 2 };
        let group = with_vectors(file.create_group("solution"), &vectors[..count]);
        file.add_group(group);
    }
    Ok(file.finish()?)
}

fn with_vectors(mut group: GroupBuilder, vectors: &[(&str, &[f64])]) -> FinishedGroup {
    for (name, values) in vectors {
        group.create_dataset(name).with_f64_data(values);
    }
    group.finish()
}

/// In compressed columns: readers disagree on which index of a triplet is its row.
fn with_matrix(mut group: GroupBuilder, matrix: &Sparse) -> Result<FinishedGroup, Failure> {
    let columns = matrix.transposed();
    let mut pointers = vec![0];
    (0..columns.rows()).for_each(|column| pointers.push(pointers[column] + columns.row(column).0.len()));
    let (rows, values): (Vec<usize>, Vec<f64>) = columns.entries().map(|(_, row, value)| (row, value)).unzip();
    let sizes = [("m", vec![matrix.rows()]), ("n", vec![matrix.columns()]), ("nzmax", vec![values.len()])];
    for (name, integers) in sizes.into_iter().chain([("p", pointers), ("i", rows)]) {
        let integers: Result<Vec<i32>, _> = integers.into_iter().map(i32::try_from).collect();
        group.create_dataset(name).with_i32_data(&integers.or(Err("a matrix is too large for 32-bit indices"))?);
    }
    group.create_dataset("nz").with_i32_data(&[COMPRESSED_COLUMNS as i32]);
    group.create_dataset("x").with_f64_data(&values);
    Ok(group.finish())
}

/// Writes beside `path`, and then renames.
fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    static WRITES: AtomicUsize = AtomicUsize::new(0);
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(std::io::Error::other("something that is not a file has that name"));
    }
    let partial =
        path.with_file_name(format!(".{}-{}.partial", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed)));
    let mut file = std::fs::File::create(&partial)?;
    let written = file.write_all(bytes).and_then(|()| file.sync_all());
    drop(file);
    written.and_then(|()| std::fs::rename(&partial, path)).inspect_err(|_| drop(std::fs::remove_file(&partial)))
}
