//! The terms of the equations of motion, for model-based controllers.

use crate::arrays::Array;
use crate::errors::invalid;
use crate::goals::offset_from;
use crate::members::Chosen;
use crate::model::pick;
use crate::worlds::Worlds;
use pyo3::prelude::*;

/// `term` in the coordinates of a base, if there is one, and of some joints. `link` and `values` are for the terms that need them.
#[pyfunction]
pub(crate) fn dynamics(
    worlds: &Worlds,
    chosen: &Bound<'_, PyAny>,
    term: &str,
    coordinates: (Option<usize>, Vec<usize>),
    link: Option<usize>,
    values: &Bound<'_, PyAny>,
) -> PyResult<Array> {
    let (base, joints) = coordinates;
    let model = worlds.model();
    let size = joints.len() + if base.is_some() { 6 } else { 0 };
    let joints = pick(&model.joint_ids, &joints);
    let link = link.map(|link| model.body_ids[link]);
    let link = || link.ok_or_else(|| invalid(format!("`{term}` needs a link")));
    let (each, name) = match term {
        "mass_matrix" => (vec![size, size], None),
        "jacobian" | "momentum_matrix" => (vec![6, size], None),
        "center_of_mass_jacobian" => (vec![3, size], None),
        "bias_acceleration" => (vec![6], None),
        "inverse_dynamics" => (vec![size], Some("accelerations")),
        "forward_dynamics" => (vec![size], Some("efforts")),
        _ => (vec![size], None),
    };
    let shape = Chosen::new(chosen, worlds.size)?.shape(&[size]);
    let given = name.map(|name| Array::new(name, values)?.fitting(name, &shape)).transpose()?;
    let offset = if name.is_none() { offset_from(values)? } else { Default::default() };
    let mut row = 0;
    worlds.gather(chosen, &each, |member, numbers| {
        let plain = member.dynamics(&joints);
        let given = Vec::from_iter(given.iter().flat_map(|given| given.row(row, size)));
        let terms = match base {
            Some(base) => plain.with_base(model.body_ids[base]).map_err(invalid)?,
            None => plain,
        };
        match term {
            "mass_matrix" => numbers.extend(&terms.mass_matrix()),
            "bias_forces" => numbers.extend(&terms.bias_forces()),
            "gravity_forces" => numbers.extend(&terms.gravity_forces()),
            "inverse_dynamics" => numbers.extend(&terms.inverse(&given).map_err(invalid)?),
            "forward_dynamics" => numbers.extend(&terms.forward(&given).map_err(invalid)?),
            "jacobian" => numbers.extend(&terms.jacobian(link()?, &offset).transpose()),
            "momentum_matrix" => numbers.extend(&terms.momentum_matrix(link()?).transpose()),
            "center_of_mass_jacobian" => numbers.extend(&terms.center_of_mass_jacobian(link()?).transpose()),
            "bias_acceleration" => numbers.extend(member.bias_acceleration(link()?, &offset).to_array()),
            _ => return Err(invalid(format!("unknown term \"{term}\""))),
        }
        row += 1;
        Ok(())
    })
}
