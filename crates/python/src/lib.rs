//! `stiction._native`: the Rust library by indices and flat arrays. The classes in `python/stiction` give it names
//! and documentation, and `_native.pyi` there gives its types.

mod arrays;
mod derivatives;
mod dynamics;
mod errors;
mod goals;
mod interrupt;
mod members;
mod model;
mod problem;
mod quantities;
mod queries;
mod recording;
mod report;
mod rollout;
mod seat;
mod settings;
mod single;
mod state;
mod vision;
mod worlds;

use pyo3::prelude::*;
use std::ffi::OsString;

/// The names of the built-in scenarios.
#[pyfunction]
fn scenarios() -> Vec<&'static str> {
    stiction_scenario::builtin::scenarios().collect()
}

/// The names of the built-in robots.
#[pyfunction]
fn robots() -> Vec<&'static str> {
    stiction_scenario::builtin::robots().collect()
}

#[pyfunction]
fn unknown(kind: &str, name: &str, known: Vec<String>) -> String {
    stiction::Error::unknown(kind, name, known.iter().map(String::as_str)).to_string()
}

/// Whether each name fits a pattern.
#[pyfunction]
fn fitting(pattern: &str, names: Vec<String>) -> Vec<bool> {
    names.iter().map(|name| stiction::fits(pattern, name)).collect()
}

#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<u8> {
    py.detach(|| errors::guard(|| Ok(stiction_cli::main(arguments))))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        command,
        derivatives::{displace, displacement, gradient, linearize},
        dynamics::dynamics,
        fitting,
        model::Model,
        model::recipe::load,
        problem::{Problem, global_problem, local_problem},
        queries::{collides, collisions, inverse_kinematics, raycast, separation},
        recording::{Recording, replay},
        report::StepReport,
        robots,
        rollout::History,
        scenarios,
        state::State,
        unknown,
        vision::{camera_poses, cameras, geometry, render, set_camera_mount, set_color, set_light, viewpoint},
        worlds::Worlds,
    };
    use pyo3::prelude::*;

    #[pymodule_init]
    fn initialize(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
