//! A loaded scenario, and the ids that Python's indices stand for.

pub(crate) mod recipe;

use crate::state::State;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use recipe::{FORMAT, Recipe};
use stiction::{BodyId, CartesianId, ConnectionId, JointId, SensorId};
use stiction_scenario::Scenario;

#[pyclass(frozen, module = "stiction._native")]
pub(crate) struct Model {
    pub scenario: Scenario,
    recipe: Recipe,
    pub body_ids: Vec<BodyId>,
    pub joint_ids: Vec<JointId>,
    pub sensor_ids: Vec<SensorId>,
    pub connection_ids: Vec<ConnectionId>,
    pub cartesian_ids: Vec<CartesianId>,
}

/// The ids at some indices.
pub(crate) fn pick<Id: Copy>(ids: &[Id], indices: &[usize]) -> Vec<Id> {
    indices.iter().map(|&index| ids[index]).collect()
}

/// The index of an id among all of its kind, which are sorted.
pub(crate) fn index_of<Id: Ord>(ids: &[Id], id: &Id) -> usize {
    ids.partition_point(|other| other < id)
}

impl Model {
    pub fn new(scenario: Scenario, recipe: Recipe) -> Self {
        let model = &scenario.model;
        Self {
            body_ids: model.bodies().collect(),
            joint_ids: model.joints().collect(),
            connection_ids: model.connections().collect(),
            sensor_ids: model.sensors().collect(),
            cartesian_ids: model.cartesians().collect(),
            recipe,
            scenario,
        }
    }
}

#[pymethods]
impl Model {
    #[getter]
    fn name(&self) -> &str {
        &self.scenario.name
    }

    #[getter]
    fn step(&self) -> f64 {
        self.scenario.model.step()
    }

    #[getter]
    fn steps(&self) -> u64 {
        self.scenario.steps
    }

    #[getter]
    fn accuracy(&self) -> Option<f64> {
        self.scenario.model.accuracy()
    }

    #[getter]
    fn gravity(&self) -> [f64; 3] {
        self.scenario.model.gravity().into()
    }

    #[getter]
    fn dofs(&self) -> usize {
        self.scenario.model.dofs()
    }

    #[getter]
    fn initial_state(&self) -> State {
        State(self.scenario.model.initial_state().clone())
    }

    #[getter]
    fn warnings(&self) -> &[String] {
        &self.scenario.warnings
    }

    /// Each one's name and its owner's.
    #[getter]
    fn bodies(&self) -> Vec<(&str, &str)> {
        let model = &self.scenario.model;
        model.bodies().map(|body| (model.body_name(body), model.body_owner_name(body))).collect()
    }

    /// Each one's name, its robot's, and whether it mimics another.
    #[getter]
    fn joints(&self) -> Vec<(&str, &str, bool)> {
        let model = &self.scenario.model;
        let describe =
            |joint| (model.joint_name(joint), model.joint_owner_name(joint), model.joint_leader(joint).is_some());
        model.joints().map(describe).collect()
    }

    #[getter]
    fn sites(&self) -> Vec<&str> {
        let model = &self.scenario.model;
        let sites = model.bodies().filter(|&body| model.body_kind(body) == stiction::BodyKind::Site);
        sites.map(|site| model.body_name(site)).collect()
    }

    #[getter]
    fn keyframes(&self) -> Vec<&str> {
        self.scenario.model.keyframe_names().collect()
    }

    #[getter]
    fn connections(&self) -> Vec<&str> {
        self.scenario.model.connections().map(|own| self.scenario.model.connection_name(own)).collect()
    }

    #[getter]
    fn control_ranges(&self) -> Vec<[f64; 2]> {
        self.scenario.model.control_ranges().collect()
    }

    #[getter]
    fn mujoco_sizes(&self) -> [usize; 2] {
        self.scenario.model.mujoco_sizes()
    }

    #[getter]
    fn actuators(&self) -> Vec<&str> {
        self.scenario.model.actuator_names().collect()
    }

    #[getter]
    fn tendons(&self) -> Vec<&str> {
        self.scenario.model.tendon_names().collect()
    }

    /// Each one's name and channels.
    #[getter]
    fn sensors(&self) -> Vec<(&str, &[&str])> {
        let model = &self.scenario.model;
        model.sensors().map(|sensor| (model.sensor_name(sensor), model.sensor_kind(sensor).channels())).collect()
    }

    /// Each one's name, its robot's and its link's.
    #[getter]
    fn cartesians(&self) -> Vec<(&str, &str, &str)> {
        let model = &self.scenario.model;
        let describe = |own| {
            (model.cartesian_name(own), model.cartesian_parts(own).0, model.body_name(model.cartesian_parts(own).1))
        };
        model.cartesians().map(describe).collect()
    }

    /// For each body.
    #[getter]
    fn has_shapes(&self) -> Vec<bool> {
        self.body_ids.iter().map(|&body| self.scenario.model.has_shapes(body)).collect()
    }

    fn root_of(&self, body: usize) -> usize {
        self.scenario.model.root_of(self.body_ids[body]).index()
    }

    fn is_floating(&self, body: usize) -> bool {
        self.scenario.model.body_kind(self.body_ids[body]) == stiction::BodyKind::FloatingBase
    }

    fn shape_name(&self, body: usize, shape: usize) -> Option<&str> {
        self.scenario.model.shape_name(self.body_ids[body], shape)
    }

    /// Each joint's lowest and highest position, and its effort limit.
    #[getter]
    fn limits(&self) -> Vec<([f64; 2], f64)> {
        let model = &self.scenario.model;
        model.joints().map(|joint| (model.joint_range(joint), model.effort_limit(joint))).collect()
    }

    /// Each joint's index among a state's positions, and among its velocities.
    #[getter]
    fn joint_places(&self) -> Vec<(usize, usize)> {
        let model = &self.scenario.model;
        self.joint_ids
            .iter()
            .map(|&joint| (model.joint_position_index(joint), model.joint_velocity_index(joint)))
            .collect()
    }

    fn joints_to(&self, link: usize) -> Vec<usize> {
        let joints = self.scenario.model.joints_to(self.body_ids[link]);
        joints.iter().map(|joint| index_of(&self.joint_ids, joint)).collect()
    }

    #[staticmethod]
    fn from_recipe(format: u32, recipe: &Bound<'_, PyAny>) -> PyResult<Self> {
        Recipe::unpack(format, recipe)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>().getattr("from_recipe")?, (FORMAT, self.recipe.pack(py)?)).into_pyobject(py)
    }
}
