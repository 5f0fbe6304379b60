//! Distances, rays, collisions and inverse kinematics. They run without the GIL, and on a batch's threads.

use crate::arrays::{Array, written};
use crate::errors::{count, invalid};
use crate::goals::{Goals, offset_from};
use crate::members::Chosen;
use crate::model::pick;
use crate::worlds::Worlds;
use pyo3::prelude::*;
use stiction::InverseKinematics;
use stiction::nalgebra::Vector3;

type Object<'py> = Bound<'py, PyAny>;

/// The axis of a list of items that have `item` axes each, among those of an array for `members`: none if it has no room for one.
fn list_axis(array: &Array, members: usize, item: usize) -> Option<usize> {
    (array.shape.len() > members + item).then(|| array.shape[array.shape.len() - item - 1])
}

/// The distance, and then the point on each side.
#[pyfunction]
pub(crate) fn separation(
    worlds: &Worlds,
    chosen: &Object<'_>,
    first: Vec<usize>,
    second: Vec<usize>,
) -> PyResult<Array> {
    let py = chosen.py();
    let chosen = Chosen::new(chosen, worlds.size)?;
    let [first, second] = [first, second].map(|bodies| pick(&worlds.model().body_ids, &bodies));
    worlds.map(py, &chosen, &[7], |_, member, numbers| {
        match member.distance(&first, &second) {
            Some(found) => numbers.extend([found.distance].iter().chain(found.points.iter().flatten())),
            None => numbers.extend([f64::INFINITY].into_iter().chain([f64::NAN; 6])),
        }
        Ok(())
    })
}

/// The distances, or with `identify` the bodies.
#[pyfunction]
pub(crate) fn raycast(
    worlds: &Worlds,
    chosen: &Object<'_>,
    rays: [Object<'_>; 2],
    excluded: Vec<usize>,
    identify: bool,
) -> PyResult<Array> {
    let py = chosen.py();
    let chosen = Chosen::new(chosen, worlds.size)?;
    let (origins, directions) = (Array::new("origins", &rays[0])?, Array::new("directions", &rays[1])?);
    let axis = list_axis(&origins, 0, 1).or(list_axis(&directions, 0, 1));
    let shape = chosen.shape(&[axis.as_slice(), &[3]].concat());
    let arrays = [origins.fitting("origins", &shape)?, directions.fitting("directions", &shape)?];
    let rays = axis.unwrap_or(1);
    let excluded = pick(&worlds.model().body_ids, &excluded);
    worlds.map(py, &chosen, axis.as_slice(), |row, member, numbers| {
        let [origins, directions] = arrays.each_ref().map(|array| {
            Vec::from_iter((row * rays..(row + 1) * rays).map(|ray| Vector3::from_iterator(array.row(ray, 3))))
        });
        numbers.extend(member.raycast(&origins, &directions, &excluded)?.into_iter().map(|hit| match identify {
            true => hit.map_or(-1.0, |hit| hit.body.index() as f64),
            false => hit.map_or(f64::INFINITY, |hit| hit.distance),
        }));
        Ok(())
    })
}

/// Whether anything collides at each row of `positions`.
#[pyfunction]
pub(crate) fn collides(
    worlds: &Worlds,
    chosen: &Object<'_>,
    joints: Vec<usize>,
    positions: &Object<'_>,
    margin: f64,
) -> PyResult<Array> {
    let py = chosen.py();
    let chosen = Chosen::new(chosen, worlds.size)?;
    let joints = pick(&worlds.model().joint_ids, &joints);
    let positions = Array::new("positions", positions)?;
    let axis = list_axis(&positions, usize::from(chosen.axis.is_some()), 1);
    let positions = positions.fitting("positions", &chosen.shape(&[axis.as_slice(), &[joints.len()]].concat()))?;
    let tries = axis.unwrap_or(1);
    worlds.map(py, &chosen, axis.as_slice(), |row, member, numbers| {
        let mut checker = member.collision_checker(&joints, margin)?;
        let mut own = Vec::new();
        for index in row * tries..(row + 1) * tries {
            own.splice(.., positions.row(index, joints.len()));
            numbers.push(f64::from(checker.collides(&own)?));
        }
        Ok(())
    })
}

/// Each member's pairs.
#[pyfunction]
pub(crate) fn collisions(
    worlds: &Worlds,
    chosen: &Object<'_>,
    joints: Vec<usize>,
    positions: &Object<'_>,
    margin: f64,
) -> PyResult<Vec<Vec<[usize; 2]>>> {
    let py = chosen.py();
    let chosen = Chosen::new(chosen, worlds.size)?;
    let joints = pick(&worlds.model().joint_ids, &joints);
    let positions = Array::new("positions", positions)?.fitting("positions", &chosen.shape(&[joints.len()]))?;
    worlds.each(py, &chosen, |row, member| {
        let pairs = member.collisions(&joints, &Vec::from_iter(positions.row(row, joints.len())), margin)?;
        Ok(pairs.into_iter().map(|pair| pair.map(stiction::BodyId::index)).collect())
    })
}

/// The aim is a link, an offset and a goal. The options are the tolerance, the restarts, the seed and the clearance. With `is_lenient`, a member that fails gets NaN.
#[pyfunction]
pub(crate) fn inverse_kinematics(
    worlds: &Worlds,
    chosen: &Object<'_>,
    aim: (usize, Object<'_>, Object<'_>),
    joints: Vec<usize>,
    options: (Object<'_>, i64, i64, Option<f64>),
    is_lenient: bool,
) -> PyResult<Array> {
    let ((link, offset, goal), (tolerance, restarts, seed, clearance)) = (aim, options);
    let py = chosen.py();
    let chosen = Chosen::new(chosen, worlds.size)?;
    let model = worlds.model();
    let offset = offset_from(&offset)?;
    let goals = Goals::new(&goal, &chosen.shape(&[]))?;
    let joints = pick(&model.joint_ids, &joints);
    let tolerance = Array::new("tolerance", &tolerance)?;
    let mut search = InverseKinematics::default();
    search.tolerance = match tolerance.values[..] {
        [both] => [both; 2],
        [metres, radians] => [metres, radians],
        _ => {
            return Err(invalid(format!(
                "`tolerance` must be one number or two, not of shape {}",
                written(&tolerance.shape)
            )));
        }
    };
    (search.restarts, search.seed, search.clearance) =
        (count("restarts", restarts, 0)?, count("seed", seed, 0)? as u64, clearance);
    model.scenario.model.check_search(&[], &joints, &search).map_err(invalid)?;
    worlds.map(py, &chosen, &[joints.len()], |row, member, numbers| {
        let found = member.inverse_kinematics(&[goals.get(row, model.body_ids[link], offset)], &joints, &search);
        numbers.extend(if is_lenient { found.unwrap_or_else(|_| vec![f64::NAN; joints.len()]) } else { found? });
        Ok(())
    })
}
