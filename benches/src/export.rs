//! The parts of `nut-spin` and `dish-stack` as mesh files, named after their bodies.

use crate::Outcome;
use std::path::Path;
use std::sync::Arc;
use stiction::nalgebra::Vector3;
use stiction::urdf::Geometry;
use stiction::{Dish, Shape, Thread};
use stiction_scenario::{LoadOptions, Scenario};

const THREAD_FACETS: usize = 132;
const DISH_FACETS: usize = 48;

pub fn run(folder: &Path) -> Outcome {
    let thread = |thread| Shape::Thread(Arc::new(thread));
    let bowl = Shape::Dish(Dish::new([0.04, 0.0], [0.08, 0.045], 0.002)?);
    // A model does not give its shapes back, so they are repeated here and checked against what it draws.
    let parts = [
        ("nut-spin", "bolt", thread(Thread::bolt(0.048, 0.005, 0.17)?), THREAD_FACETS),
        ("nut-spin", "nut", thread(Thread::nut(0.048, 0.005, 0.038, 1e-4)?), THREAD_FACETS),
        ("dish-stack", "bowl1", bowl.clone(), DISH_FACETS),
        ("dish-stack", "bowl2", bowl, DISH_FACETS),
        ("dish-stack", "plate", Shape::Dish(Dish::new([0.09, 0.0], [0.12, 0.015], 0.002)?), DISH_FACETS),
        ("dish-stack", "pot", Shape::Dish(Dish::new([0.07, 0.0], [0.075, 0.08], 0.003)?), DISH_FACETS),
    ];
    let at = |path: &Path, cause| format!("{}: {cause}", path.display());
    std::fs::create_dir_all(folder).map_err(|cause| at(folder, cause))?;
    for (scenario, body, shape, facets) in parts {
        check_against(scenario, body, &shape)?;
        let path = folder.join(format!("{body}.stl"));
        let triangles = triangles(&shape, facets);
        std::fs::write(&path, stl(&triangles)).map_err(|cause| at(&path, cause))?;
        println!("{}: {} triangles", path.display(), triangles.len());
    }
    Ok(())
}

/// The corners of each triangle of a shape's surface.
pub fn triangles(shape: &Shape, facets: usize) -> Vec<[Vector3<f64>; 3]> {
    let surface = shape.surface(facets).unwrap_or_default();
    surface.triangles.iter().map(|triangle| triangle.map(|index| surface.vertices[index as usize])).collect()
}

/// Fails unless the scenario draws `body` as `shape`, at some resolution.
fn check_against(scenario: &str, body: &str, shape: &Shape) -> Outcome {
    let model = Scenario::load(scenario, &LoadOptions::default())?.model;
    let id = model.body(body)?;
    if let Some(Geometry::Mesh(drawn)) = model.visuals().iter().find(|part| part.body == id).map(|part| &part.geometry)
        && (3..=256).filter_map(|facets| shape.surface(facets)).any(|surface| surface.vertices == drawn.vertices)
    {
        return Ok(());
    }
    Err(format!("the shape of \"{body}\" in {scenario} is not the one in {}", file!()).into())
}

/// A binary STL file.
fn stl(triangles: &[[Vector3<f64>; 3]]) -> Vec<u8> {
    let mut bytes = vec![0; 80];
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for &[a, b, c] in triangles {
        let normal = (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or_default();
        bytes.extend([normal, a, b, c].iter().flatten().flat_map(|&x| (x as f32).to_le_bytes()));
        bytes.extend([0, 0]);
    }
    bytes
}
