//! Pictures, what changes them, and a model's geometry.

use crate::arrays::{Array, pose_from, room_for};
use crate::errors::{count, invalid};
use crate::members::Chosen;
use crate::model::{Model, pick};
use crate::worlds::Worlds;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use stiction::urdf::{Geometry, Mesh};
use stiction::{BodyId, Camera, CameraId, Image, Lens, Pose, Simulation, pose_to_array};

type Object<'py> = Bound<'py, PyAny>;
type Bytes<'py> = Bound<'py, PyByteArray>;
/// A resolution, a field of view and anti-aliasing, each in place of a lens's own.
type Changes = (Option<[i64; 2]>, Option<f64>, Option<i64>);

/// A pixel's colour, depth and body take so many bytes, in Rust and again in Python.
const PIXEL_BYTES: usize = 2 * (3 + 4 + 4);

fn camera(model: &Model, index: usize) -> PyResult<CameraId> {
    model.scenario.model.cameras().nth(index).ok_or_else(|| invalid("there is no such camera"))
}

fn changed(mut lens: Lens, (resolution, fov, antialias): Changes) -> PyResult<Lens> {
    if let Some([width, height]) = resolution {
        lens.resolution = [count("resolution", width, 1)?, count("resolution", height, 1)?];
    }
    lens.fov = fov.unwrap_or(lens.fov);
    lens.antialias = antialias.map_or(Ok(lens.antialias), |rays| count("antialias", rays, 1))?;
    lens.validate().map(|()| lens).map_err(|(_, cause)| invalid(cause))
}

/// One list of all the images, end to end.
fn joined<'py, T, const N: usize>(
    py: Python<'py>,
    images: &[Image],
    list: fn(&Image) -> &[T],
    bytes: impl Fn(&T) -> [u8; N],
) -> PyResult<Bytes<'py>> {
    PyByteArray::new_with(py, images.iter().map(|image| N * list(image).len()).sum(), |buffer| {
        let mut rest = buffer.as_chunks_mut().0;
        for items in images.iter().map(list) {
            let own = rest.split_off_mut(..items.len()).unwrap_or_default();
            own.iter_mut().zip(items).for_each(|(place, item)| *place = bytes(item));
        }
        Ok(())
    })
}

/// The shape of a depth image, and the bytes of the colours, depths and bodies. With no camera, it looks from the eyes at the targets.
#[pyfunction]
pub(crate) fn render<'py>(
    worlds: &Worlds,
    chosen: &Object<'py>,
    sensor: Option<usize>,
    view: [Object<'py>; 2],
    changes: Changes,
) -> PyResult<(Vec<usize>, [Bytes<'py>; 3])> {
    let py = chosen.py();
    let chosen = Chosen::new(chosen, worlds.size)?;
    let model = &worlds.model().scenario.model;
    let sensor = sensor.map(|index| camera(worlds.model(), index)).transpose()?;
    let lens = changed(sensor.map_or(Camera::lens([1, 1]), |sensor| model.camera_lens(sensor)), changes)?;
    let eyes = Array::new("eye", &view[0])?.fitting("eye", &chosen.shape(&[3]))?;
    let targets = Array::new("target", &view[1])?.fitting("target", &chosen.shape(&[3]))?;
    let shape = chosen.shape(&[lens.resolution[1], lens.resolution[0]]);
    drop(room_for::<[u8; PIXEL_BYTES]>("the pictures", shape.iter().product())?);
    let images = worlds.each(py, &chosen, |row, member| {
        let point = |array: &Array| stiction::nalgebra::Vector3::from_iterator(array.row(row, 3)).into();
        match sensor {
            Some(sensor) => member.render_with(sensor, &lens),
            None => member.render_from(&Camera::new(point(&eyes), point(&targets)).pose(), &lens),
        }
    })?;
    let rgb = joined(py, &images, |image| &image.rgb, |&color| color)?;
    let depth = joined(py, &images, |image| &image.depth, |depth| depth.to_ne_bytes())?;
    Ok((shape, [rgb, depth, joined(py, &images, |image| &image.segmentation, |body| body.to_ne_bytes())?]))
}

/// The scenario's eye and target.
#[pyfunction]
pub(crate) fn viewpoint(model: &Model) -> [[f64; 3]; 2] {
    let own = model.scenario.camera.unwrap_or_else(|| Camera::around(&Simulation::new(model.scenario.model.clone())));
    [own.eye, own.target]
}

/// Each camera's name, resolution and focal length in pixels.
#[pyfunction]
pub(crate) fn cameras(model: &Model) -> Vec<(&str, [usize; 2], f64)> {
    let model = &model.scenario.model;
    let lenses = model.cameras().map(|own| (model.camera_name(own), model.camera_lens(own)));
    lenses.map(|(name, lens)| (name, lens.resolution, lens.intrinsics().m11)).collect()
}

/// In the world, and on its body.
#[pyfunction]
pub(crate) fn camera_poses(worlds: &Worlds, chosen: &Object<'_>, sensor: usize) -> PyResult<Array> {
    let sensor = camera(worlds.model(), sensor)?;
    worlds.gather(chosen, &[2, 7], |member, numbers| {
        numbers.extend([member.camera_pose(sensor), member.camera_mount(sensor)].iter().flat_map(pose_to_array));
        Ok(())
    })
}

#[pyfunction]
pub(crate) fn set_camera_mount(worlds: &Worlds, chosen: &Object<'_>, sensor: usize, pose: &Object<'_>) -> PyResult<()> {
    let py = chosen.py();
    let chosen = Chosen::new(chosen, worlds.size)?;
    let sensor = camera(worlds.model(), sensor)?;
    let poses = Array::new("pose", pose)?.fitting("pose", &chosen.shape(&[7]))?;
    poses.require_poses("pose")?;
    worlds.change(py, &chosen, |row, member| {
        member.set_camera_mount(sensor, pose_from(&Vec::from_iter(poses.row(row, 7))))
    })
}

#[pyfunction]
pub(crate) fn set_color(
    worlds: &Worlds,
    chosen: &Object<'_>,
    bodies: Vec<Vec<usize>>,
    axis: Vec<usize>,
    color: &Object<'_>,
) -> PyResult<()> {
    let py = chosen.py();
    let chosen = Chosen::new(chosen, worlds.size)?;
    let colors = Array::new("color", color)?;
    let width = if colors.shape.last() == Some(&4) { 4 } else { 3 };
    let colors = colors.fitting("color", &chosen.shape(&[&axis[..], &[width]].concat()))?;
    let groups = Vec::from_iter(bodies.iter().map(|group| pick(&worlds.model().body_ids, group)));
    worlds.change(py, &chosen, |row, member| {
        groups.iter().enumerate().try_for_each(|(place, group)| {
            let mut color = [1.0; 4];
            color.iter_mut().zip(colors.row(row * groups.len() + place, width)).for_each(|(own, given)| *own = given);
            group.iter().try_for_each(|&body| member.set_color(body, color))
        })
    })
}

/// The direction, the colour, the ambient light and the background, of which those that are `None` stay.
#[pyfunction]
pub(crate) fn set_light(
    worlds: &Worlds,
    chosen: &Object<'_>,
    values: [Option<Object<'_>>; 4],
    shadows: Option<bool>,
) -> PyResult<()> {
    let py = chosen.py();
    let chosen = Chosen::new(chosen, worlds.size)?;
    let mut arrays = Vec::new();
    for (name, value) in ["direction", "color", "ambient", "background"].into_iter().zip(values) {
        arrays.push(value.map(|value| Array::new(name, &value)?.fitting(name, &chosen.shape(&[3]))).transpose()?);
    }
    worlds.change(py, &chosen, |row, member| {
        let mut light = member.light();
        let parts = [&mut light.direction, &mut light.color, &mut light.ambient, &mut light.background];
        for (part, array) in parts.into_iter().zip(&arrays) {
            part.iter_mut().zip(array.iter().flat_map(|array| array.row(row, 3))).for_each(|(own, given)| *own = given);
        }
        light.shadows = shadows.unwrap_or(light.shadows);
        member.set_light(light)
    })
}

/// As `stiction.Geometry`.
#[derive(IntoPyObject)]
pub(crate) struct Described<'py> {
    body: usize,
    kind: &'static str,
    pose: Array,
    size: Array,
    vertices: Array,
    triangles: Array,
    color: Option<[f64; 4]>,
    coordinates: Option<Array>,
    texture: Option<([usize; 2], Bytes<'py>)>,
}

fn described<'py>(body: BodyId, pose: &Pose, geometry: Option<&Geometry>, mesh: &Mesh) -> Described<'py> {
    let kind = match geometry {
        None => "plane",
        Some(Geometry::Sphere { .. }) => "sphere",
        Some(Geometry::Box { .. }) => "box",
        Some(Geometry::Ellipsoid { .. }) => "ellipsoid",
        Some(Geometry::Capsule { .. }) => "capsule",
        Some(Geometry::Cylinder { .. }) => "cylinder",
        Some(_) => "mesh",
    };
    let size = geometry.map_or([f64::INFINITY, f64::INFINITY, 0.0].into(), |own| own.bounds()[1] - own.bounds()[0]);
    let places = Vec::from_iter(mesh.coordinates.iter().flatten().flatten().map(|&own| f64::from(own)));
    Described {
        body: body.index(),
        kind,
        pose: Array::vector(pose_to_array(pose).into()),
        size: Array::vector(size.as_slice().into()),
        vertices: Array {
            shape: vec![mesh.vertices.len(), 3],
            values: mesh.vertices.iter().flatten().copied().collect(),
        },
        triangles: Array {
            shape: vec![mesh.triangles.len(), 3],
            values: mesh.triangles.iter().flatten().map(|&own| own.into()).collect(),
        },
        color: None,
        coordinates: (!places.is_empty()).then(|| Array { shape: vec![mesh.coordinates.len(), 3, 2], values: places }),
        texture: None,
    }
}

/// The visuals, or else the collision shapes, and then the skins as they start.
#[pyfunction]
pub(crate) fn geometry<'py>(py: Python<'py>, model: &Model, is_visual: bool) -> PyResult<Vec<Described<'py>>> {
    let model = &model.scenario.model;
    let mut all = Vec::new();
    if is_visual {
        for (visual, color) in model.visuals().iter().zip(model.visual_colors()) {
            let pixels = visual.wrap.as_ref().map(|wrap| wrap.texture.pixels()).transpose().map_err(invalid)?;
            let texture = pixels.map(|own| (own.size, PyByteArray::new(py, own.colors.as_flattened())));
            all.push(Described {
                color: Some(color),
                texture,
                ..described(visual.body, &visual.pose, Some(&visual.geometry), &visual.mesh())
            });
        }
    } else {
        for (body, pose, geometry) in model.collision_shapes() {
            all.push(described(
                body,
                &pose,
                geometry.as_ref(),
                &geometry.as_ref().map(stiction::triangles_of).unwrap_or_default(),
            ));
        }
    }
    let start = Simulation::new(model.clone());
    for (body, color) in model.skin_colors() {
        let triangles = model.tetrahedra(body).iter().flat_map(|solid| solid.triangles()).collect();
        let mesh = std::sync::Arc::new(Mesh::new(start.nodes(body).collect(), triangles));
        let skin = described(body, &Pose::identity(), Some(&Geometry::Mesh(mesh.clone())), &mesh);
        all.push(Described { kind: "skin", color: is_visual.then_some(color), ..skin });
    }
    Ok(all)
}
