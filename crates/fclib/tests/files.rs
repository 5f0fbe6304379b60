//! Files that we write, files as others write them, and files that are wrong.

use hdf5_pure::{DatasetBuilder, FileBuilder, GroupBuilder};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use stiction_fclib::{read, write};
use stiction_solver::{GlobalProblem, LocalProblem, Sparse, StandardProblem};

/// Datasets by their paths below the problem's group.
type Contents = BTreeMap<&'static str, Vec<f64>>;

fn with(mut contents: Contents, changes: &[(&'static str, &[f64])]) -> Contents {
    contents.extend(changes.iter().map(|&(name, values)| (name, values.to_vec())));
    contents
}

const DELASSUS: [(usize, usize, f64); 4] = [(0, 0, 1.0), (0, 2, 0.5), (1, 1, 2.0), (2, 2, 4.0)];

/// `DELASSUS` in compressed rows, the first of which is not sorted.
fn local() -> Contents {
    let sizes = with(Contents::new(), &[("spacedim", &[3.0]), ("W/m", &[3.0]), ("W/n", &[3.0]), ("W/nz", &[-2.0])]);
    let matrix =
        with(sizes, &[("W/p", &[0.0, 2.0, 3.0, 4.0]), ("W/i", &[2.0, 0.0, 1.0, 2.0]), ("W/x", &[0.5, 1.0, 2.0, 4.0])]);
    with(matrix, &[("W/nzmax", &[99.0]), ("vectors/q", &[-1.0, 0.0, 0.25]), ("vectors/mu", &[0.5])])
}

fn plain(name: &str, values: &[f64], dataset: &mut DatasetBuilder) {
    if name.ends_with("/x") || name.starts_with("vectors") {
        dataset.with_f64_data(values);
    } else {
        dataset.with_i32_data(&values.iter().map(|&value| value as i32).collect::<Vec<_>>());
    }
}

fn save(folder: &Path, form: &str, contents: &Contents, store: fn(&str, &[f64], &mut DatasetBuilder)) -> PathBuf {
    let (mut file, mut inner) = (FileBuilder::new(), BTreeMap::<&str, GroupBuilder>::new());
    let mut group = file.create_group(form);
    for (name, values) in contents {
        let dataset = match name.split_once('/') {
            Some((parent, leaf)) => {
                inner.entry(parent).or_insert_with(|| group.create_group(parent)).create_dataset(leaf)
            }
            None => group.create_dataset(name),
        };
        store(name, values, dataset);
    }
    inner.into_values().for_each(|inner| group.add_group(inner.finish()));
    file.add_group(group.finish());
    let path = folder.join("problem.hdf5");
    file.write(&path).unwrap();
    path
}

fn expected_local() -> LocalProblem {
    LocalProblem::new(Sparse::new(3, 3, DELASSUS), vec![-1.0, 0.0, 0.25], vec![0.5]).unwrap()
}

#[test]
fn every_storage_and_width_gives_the_same_matrix() {
    let folder = tempfile::tempdir().unwrap();
    let columns = with(local(), &[("W/nz", &[-1.0]), ("W/p", &[0.0, 1.0, 2.0, 4.0])]);
    let columns = with(columns, &[("W/i", &[0.0, 1.0, 0.0, 2.0]), ("W/x", &[1.0, 2.0, 0.5, 4.0])]);
    // One entry is split in two, and the arrays have spare room.
    let triplets = with(local(), &[("W/nz", &[5.0]), ("W/i", &[2.0, 0.0, 0.0, 1.0, 2.0, -7.0])]);
    let triplets =
        with(triplets, &[("W/p", &[2.0, 2.0, 0.0, 1.0, 2.0, 77.0]), ("W/x", &[1.0, 0.5, 1.0, 2.0, 3.0, f64::NAN])]);
    let narrow = |name: &str, values: &[f64], dataset: &mut DatasetBuilder| {
        if name.ends_with("/x") || name.starts_with("vectors") {
            dataset.with_f32_data(&values.iter().map(|&value| value as f32).collect::<Vec<_>>());
        } else {
            dataset.with_i64_data(&values.iter().map(|&value| value as i64).collect::<Vec<_>>());
        }
    };
    let compressed = |_: &str, values: &[f64], dataset: &mut DatasetBuilder| {
        dataset.with_f64_data(values).with_chunks(&[values.len().min(2) as u64]).with_shuffle().with_deflate(6);
    };
    for contents in [local(), columns, triplets] {
        for store in [plain, narrow, compressed] {
            let file = read(save(folder.path(), "fclib_local", &contents, store)).unwrap();
            assert_eq!((file.problem.local(), file.title), (&expected_local(), None));
        }
    }
}

#[test]
fn one_triangle_of_the_mass_matrix_is_mirrored() {
    let folder = tempfile::tempdir().unwrap();
    let sizes =
        [("M/m", 2), ("M/n", 2), ("M/nz", 3), ("H/m", 2), ("H/n", 3), ("H/nz", 1), ("H/i", 1), ("H/p", 0), ("H/x", 1)];
    let contents: Contents =
        sizes.into_iter().chain([("spacedim", 3)]).map(|(name, value)| (name, vec![value.into()])).collect();
    let contents =
        with(contents, &[("vectors/f", &[3.0, 0.0]), ("vectors/w", &[0.5, 0.0, 0.0]), ("vectors/mu", &[0.1])]);
    for [rows, columns] in [["M/i", "M/p"], ["M/p", "M/i"]] {
        let triangle = [(rows, &[0.0, 0.0, 1.0][..]), (columns, &[0.0, 1.0, 1.0]), ("M/x", &[2.0, 1.0, 2.0])];
        let file = read(save(folder.path(), "fclib_global", &with(contents.clone(), &triangle), plain)).unwrap();
        // M⁻¹ = [[2, −1], [−1, 2]]/3, and H picks the second velocity.
        assert!((file.problem.local().gaps(&[3.0, 0.0, 0.0])[0] - (2.0 - 1.0 + 0.5)).abs() < 1e-14);
    }
}

#[test]
fn what_is_written_is_read_back_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("problem.hdf5");
    write(&path, &StandardProblem::Local(expected_local()), "Één punt", "", None).unwrap();
    let file = read(&path).unwrap();
    assert_eq!(
        (file.problem.local(), file.title.as_deref(), file.description),
        (&expected_local(), Some("Één punt"), None)
    );

    let mass = Sparse::new(2, 2, [(0, 0, 2.0), (0, 1, 0.1), (1, 0, 0.1), (1, 1, 1.0 / 3.0)]);
    for (contacts, entries) in [(1, &[(0, 0, 1.0), (0, 2, 0.7), (1, 1, -0.3)][..]), (0, &[])] {
        let directions = Sparse::new(2, 3 * contacts, entries.iter().copied());
        let global =
            GlobalProblem::new(mass.clone(), directions, vec![-1.0, 0.1], vec![0.2; 3 * contacts], vec![0.3; contacts])
                .unwrap();
        let problem = StandardProblem::Global(global.clone());
        let solution = problem.solution(&vec![0.5; 3 * contacts]);
        write(&path, &problem, "Two", "Two\nlines", Some(&solution)).unwrap();
        let file = read(&path).unwrap();
        let StandardProblem::Global(found) = file.problem else { panic!("the form changed") };
        assert_eq!((found.mass(), found.directions()), (global.mass(), global.directions()));
        assert_eq!(
            (found.momentum(), found.biases(), found.frictions()),
            (global.momentum(), global.biases(), global.frictions())
        );
        assert_eq!(file.description.as_deref(), Some("Two\nlines"));
        let stored = hdf5_pure::File::open(&path).unwrap().dataset("solution/v").unwrap().read_f64().unwrap();
        assert_eq!(stored, solution.velocities);
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let problem = StandardProblem::Local(expected_local());
    let path = folder.path().join("problem.hdf5");
    write(&path, &problem, "old", "", None).unwrap();
    assert!(write(&path, &problem, "new", "", Some(&Default::default())).unwrap_err().cause.contains("sizes"));
    assert_eq!(read(&path).unwrap().title.as_deref(), Some("old"));
    assert!(write(folder.path().join("absent/problem.hdf5"), &problem, "", "", None).is_err());
    assert!(write(folder.path(), &problem, "", "", None).is_err());
}

#[test]
fn a_wrong_dataset_is_named_with_its_fault() {
    let folder = tempfile::tempdir().unwrap();
    let cases: [(&str, &[f64], &str); 18] = [
        ("spacedim", &[2.0], "spacedim is 2"),
        ("V/n", &[1.0], "V holds bilateral constraints"),
        ("vectors/s", &[1.0], "vectors/s belongs to bilateral constraints"),
        ("vectors/mu_r", &[0.1], "vectors/mu_r belongs to rolling friction"),
        ("vectors/q", &[0.0; 6], "W/m declares 3 rows, but vectors/q has 6 entries"),
        ("vectors/q", &[0.0, f64::NAN, 0.0], "vectors/q has NaN at index 1"),
        ("vectors/mu", &[0.5; 2], "vectors/mu has 2 entries"),
        ("vectors/mu", &[-0.5], "vectors/mu has -0.5 at index 0"),
        ("W/m", &[2e9], "W/m declares 2000000000 rows"),
        ("W/n", &[-3.0], "W/n declares -3 columns"),
        ("W/n", &[3.0, 3.0], "W/n has 2 entries"),
        ("W/nz", &[-3.0], "W/nz is -3"),
        ("W/nz", &[2e9], "W/x has 4 entries, but the matrix declares 2000000000"),
        ("W/i", &[3.0, 0.0, 1.0, 2.0], "W/i has 3 at index 0, out of range for 3 columns"),
        ("W/p", &[0.0, 3.0, 2.0, 4.0], "W/p has 2 at index 2"),
        ("W/p", &[0.0, 2.0, 3.0, 2e9], "W/p has 2000000000 at index 3"),
        ("W/p", &[0.0, 2.0], "W/p has 2 entries"),
        ("W/x", &[f64::INFINITY, 1.0, 2.0, 4.0], "W has inf at row 0, column 2"),
    ];
    for (name, values, expected) in cases {
        let path = save(folder.path(), "fclib_local", &with(local(), &[(name, values)]), plain);
        let message = read(&path).unwrap_err().to_string();
        assert!(message.starts_with(&format!("{}: /fclib_local/{expected}", path.display())), "{message}");
    }
    for missing in local().into_keys().filter(|&name| name != "W/nzmax") {
        let contents = local().into_iter().filter(|(name, _)| *name != missing).collect();
        let message = read(save(folder.path(), "fclib_local", &contents, plain)).unwrap_err().to_string();
        assert!(message.ends_with(&format!("/fclib_local/{missing} is missing")), "{message}");
    }
}

#[test]
fn a_file_that_is_no_problem_says_what_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let cause = |path: &Path| read(path).unwrap_err().cause;
    assert!(cause(&save(folder.path(), "fclib_global_rolling", &local(), plain)).contains("rolling friction"));
    assert!(cause(&save(folder.path(), "weather", &local(), plain)).contains("not an FCLIB problem"));
    assert!(cause(&folder.path().join("absent.hdf5")).contains("cannot read"));
    assert!(cause(folder.path()).contains("not a file"));

    let path = save(folder.path(), "fclib_local", &local(), plain);
    let bytes = std::fs::read(&path).unwrap();
    for length in (0..bytes.len()).step_by(13) {
        std::fs::write(&path, &bytes[..length]).unwrap();
        assert!(cause(&path).contains(if length < 8 { "not an HDF5 file" } else { "truncated" }), "{length}");
    }
}

#[test]
fn a_dataset_past_a_limit_is_refused_before_it_is_unpacked() {
    let folder = tempfile::tempdir().unwrap();
    // A large negative value stands for so many zeros.
    let packed = |name: &str, values: &[f64], dataset: &mut DatasetBuilder| match values {
        &[count] if count < -9.0 => {
            dataset.with_u8_data(&vec![0; -count as usize]).with_chunks(&[1 << 20]).with_deflate(1);
        }
        _ => plain(name, values, dataset),
    };
    for (name, count, expected) in [
        ("vectors/q", 3_000_001.0, "reaches 3000001 entries, but the limit is 3000000"),
        ("W/x", 50_000_001.0, "reaches 50000001 entries, but the limit is 50000000"),
        ("W/m", 2_000_000.0, "has 2000000 entries, but must be one integer"),
    ] {
        let path = save(folder.path(), "fclib_local", &with(local(), &[(name, &[-count])]), packed);
        assert_eq!(read(&path).unwrap_err().to_string(), format!("{}: /fclib_local/{name} {expected}", path.display()));
    }
}

#[test]
fn a_small_global_problem_cannot_ask_for_a_huge_local_one() {
    let folder = tempfile::tempdir().unwrap();
    let sizes =
        [("M/m", 1), ("M/n", 1), ("M/nz", 1), ("M/i", 0), ("M/p", 0), ("M/x", 1), ("vectors/f", 0), ("spacedim", 3)];
    let sizes = sizes.into_iter().chain([("H/m", 1), ("H/n", 30_000), ("H/nz", 30_000)]);
    let contents = sizes.map(|(name, value)| (name, vec![value.into()])).collect();
    let zeros = vec![0.0; 30_000];
    let ones = vec![1.0; 30_000];
    let columns = Vec::from_iter((0..30_000).map(f64::from));
    let arrays =
        [("H/i", &zeros[..]), ("H/p", &columns), ("H/x", &ones), ("vectors/w", &ones), ("vectors/mu", &ones[..10_000])];
    let error = read(save(folder.path(), "fclib_global", &with(contents, &arrays), plain)).unwrap_err().to_string();
    assert!(
        error.ends_with("/H couples too many contacts: W reaches 900000000 entries, but the limit is 50000000"),
        "{error}"
    );
}
