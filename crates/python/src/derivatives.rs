//! A step's Jacobians and a rollout's gradient, as arrays.

use crate::arrays::Array;
use crate::errors::invalid;
use crate::interrupt::interruptible;
use crate::members::Chosen;
use crate::model::pick;
use crate::rollout::History;
use crate::state::State;
use crate::worlds::Worlds;
use pyo3::prelude::*;
use stiction::{Cotangents, DerivativeFlags, Differentiation, Gradient, Linearization};

type Object<'py> = Bound<'py, PyAny>;

fn options((smoothing, literal): (f64, bool)) -> Differentiation {
    let mut options = Differentiation::default();
    (options.smoothing, options.literal) = (smoothing, literal);
    options
}

/// As Python's `DerivativeFlag` counts them.
fn bits(flags: &DerivativeFlags) -> f64 {
    let each = [flags.unconverged, flags.mode_change, flags.not_unique, flags.not_covered];
    each.into_iter().zip([1.0, 2.0, 4.0, 8.0]).map(|(is_set, bit)| f64::from(is_set) * bit).sum()
}

/// For each chosen member: the columns of its five matrices, and its flags.
#[pyfunction]
pub(crate) fn linearize(
    worlds: &Worlds,
    chosen: &Object<'_>,
    joints: Vec<usize>,
    how: (f64, bool),
) -> PyResult<(Array, Array)> {
    let py = chosen.py();
    let chosen = Chosen::new(chosen, worlds.size)?;
    let model = worlds.model();
    let joints = pick(&model.joint_ids, &joints);
    let members = worlds.each(py, &chosen, |_, member| member.linearize_with(&joints, options(how)))?;
    let (model, rows) = (&model.scenario.model, 2 * model.scenario.model.initial_state().velocities().len());
    let columns = rows + 2 * joints.len() + model.actuator_names().len() + 6 * model.cartesians().len();
    let mut values = Vec::with_capacity(members.len() * columns * rows);
    for Linearization { state, target, torque, control, cartesian_target, .. } in &members {
        [state, target, torque, control, cartesian_target]
            .into_iter()
            .for_each(|own| values.extend_from_slice(own.as_slice()));
    }
    let flags = Array { shape: chosen.shape(&[]), values: members.iter().map(|own| bits(&own.flags)).collect() };
    Ok((Array { shape: chosen.shape(&[columns, rows]), values }, flags))
}

#[pyfunction]
pub(crate) fn displace(worlds: &Worlds, chosen: &Object<'_>, change: &Object<'_>) -> PyResult<()> {
    let py = chosen.py();
    let chosen = Chosen::new(chosen, worlds.size)?;
    let count = 2 * worlds.model().scenario.model.initial_state().velocities().len();
    let change = Array::new("change", change)?.fitting("change", &chosen.shape(&[count]))?;
    worlds.change(py, &chosen, |row, member| member.displace(&Vec::from_iter(change.row(row, count))))
}

#[pyfunction]
pub(crate) fn displacement(worlds: &Worlds, chosen: &Object<'_>, state: &State) -> PyResult<Array> {
    let count = 2 * worlds.model().scenario.model.initial_state().velocities().len();
    worlds.gather(chosen, &[count], |member, numbers| {
        member.displacement_from(&state.0).map(|own| numbers.extend(&own)).map_err(invalid)
    })
}

/// Each list of a [`Gradient`], with a row for each member. The flags come last.
#[pyfunction]
pub(crate) fn gradient(
    py: Python<'_>,
    worlds: &Worlds,
    history: &History,
    cotangents: [Object<'_>; 3],
    how: (f64, bool),
) -> PyResult<Vec<Array>> {
    let [positions, velocities, poses] = cotangents.map(|own| Array::new("cotangents", &own));
    let (positions, velocities, poses) = (positions?.values, velocities?.values, poses?.values);
    let members = interruptible(py, |stop| {
        let mut cotangents = Cotangents::default();
        (cotangents.positions, cotangents.velocities, cotangents.poses, cotangents.stop) =
            (&positions, &velocities, &poses, Some(stop));
        worlds.locked(|members| members.batch()?.0.gradient(&history.0, &cotangents, options(how)).map_err(invalid))
    })?;
    let lists = |own: Gradient| {
        let flags = own.flags.iter().map(bits).collect();
        [
            own.positions,
            own.velocities,
            own.commands,
            own.targets,
            own.masses,
            own.frictions,
            own.stiffness,
            own.damping,
            own.cartesian_stiffness,
            own.cartesian_damping,
            flags,
        ]
    };
    let members = Vec::from_iter(members.into_iter().map(lists));
    let stacked = |kind: usize| Array {
        shape: vec![members.len(), members[0][kind].len()],
        values: members.iter().flat_map(|own| &own[kind]).copied().collect(),
    };
    Ok((0..members[0].len()).map(stacked).collect())
}
