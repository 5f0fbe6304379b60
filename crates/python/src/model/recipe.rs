//! How a model was loaded, with every file that it took: what its pickle holds.

use super::Model;
use crate::errors::{guard, invalid};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use stiction_scenario::{LoadOptions, Scenario};
use stiction_urdf::{Disk, Record};

/// Rises whenever the pickle's layout changes, or the questions that reading asks of its disk. Earlier formats must
/// still open: `tests/fixtures` holds a pickle of each.
pub(crate) const FORMAT: u32 = 1;

/// What `load` was given. Paths are plain strings, which mean the same on any system.
#[derive(Clone, FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Request {
    path: OsString,
    text: Option<String>,
    overrides: Vec<String>,
    floating: bool,
    package_paths: Vec<OsString>,
    arguments: Vec<(String, String)>,
}

pub(crate) struct Recipe {
    request: Request,
    record: Arc<Record>,
}

impl Request {
    fn read(&self, disk: Disk) -> PyResult<Scenario> {
        let mut options = LoadOptions::default();
        (options.overrides, options.floating) = (self.overrides.clone(), self.floating);
        options.reading.package_paths = self.package_paths.iter().map(PathBuf::from).collect();
        (options.reading.arguments, options.reading.disk) = (self.arguments.clone(), disk);
        guard(|| match &self.text {
            Some(text) => Scenario::from_text(text, &self.path, &options).map_err(invalid),
            None => Scenario::load(&self.path, &options).map_err(invalid),
        })
    }
}

impl Recipe {
    pub fn pack<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (self.request.clone(), &self.record.contents, &self.record.answers).into_pyobject(py)
    }

    /// Reads the model again from what [`pack`](Self::pack) gave.
    pub fn unpack(format: u32, packed: &Bound<'_, PyAny>) -> PyResult<Model> {
        if format > FORMAT {
            return Err(invalid(format!(
                "the model was pickled in format {format}, but this release reads only up to {FORMAT}"
            )));
        }
        let (request, contents, answers): (Request, _, _) =
            packed.extract().map_err(|cause| invalid(format!("the pickled model is damaged: {cause}")))?;
        let mut record = Record::default();
        (record.contents, record.answers) = (contents, answers);
        let record = Arc::new(record);
        let scenario = packed.py().detach(|| request.read(Disk::replaying(record.clone())))?;
        Ok(Model::new(scenario, Self { request, record }))
    }
}

/// `files` stand in for any of the same names.
#[pyfunction]
pub(crate) fn load(request: &Bound<'_, PyAny>, files: BTreeMap<OsString, Vec<u8>>) -> PyResult<Model> {
    let py = request.py();
    let request = request.extract::<Request>()?;
    let mut record = Record::default();
    record.contents = files;
    let disk = Disk::recording(record);
    let scenario = py.detach(|| request.read(disk.clone()))?;
    Ok(Model::new(scenario, Recipe { request, record: Arc::new(disk.record()) }))
}
