//! Reads and writes frictional contact problems in the HDF5 format of the FCLIB collection.
//!
//! This crate is stable. Its problems are those of `stiction::solver`.
//!
//! ```
//! use stiction::SolverSettings;
//! use stiction::solver::{LocalProblem, Solver, Sparse, StandardProblem};
//!
//! // A point of 2 kg meets the floor at 1 m/s.
//! let delassus = Sparse::new(3, 3, (0..3).map(|axis| (axis, axis, 0.5)));
//! let problem = StandardProblem::Local(LocalProblem::new(delassus, vec![-1.0, 0.0, 0.0], vec![0.3])?);
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("point.hdf5");
//! stiction_fclib::write(&path, &problem, "A point", "It lands.", None)?;
//!
//! let (file, mut reactions) = (stiction_fclib::read(&path)?, [0.0; 3]);
//! let report = Solver::default().solve_standard(&file.problem, &SolverSettings::default(), &mut reactions, None);
//! assert!(report.converged() && (reactions[0] - 2.0).abs() < 1e-5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod datasets;
mod error;
mod matrix;
mod metered;
mod read;
mod write;

pub use error::Error;
pub use read::{File, read};
pub use write::write;
