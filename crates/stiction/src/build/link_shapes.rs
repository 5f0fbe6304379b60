//! What a link's `<collision>` elements collide as.

use super::shapes::Centred;
use crate::{Hull, Model, Pose, Shape, TriangleMesh};
use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use stiction_urdf::{Geometry, Mesh};

/// With more triangles than this, a link's mesh costs too much to set up and to collide as drawn.
const DENSE: usize = 10_000;
/// A mesh is convex if its hull is this near: in metres, and as a share of its size.
const CONVEX: [f64; 2] = [1e-4, 1e-3];
/// A hull that replaces a mesh and is further from it than this deserves a warning.
const NOTICEABLE: [f64; 2] = [5e-4, 5e-3];
/// Vendors decimate hulls, which leaves faint creases. Such a mesh still fills this share of its hull.
const FULL: f64 = 0.999;

/// A mesh's shape, and what the user should know about it.
type Choice = (Option<Shape>, Vec<String>);

/// The hulls that differ noticeably from the meshes they replace: by how much, and why they do.
type StandIns = HashMap<*const Hull, String>;

/// The shape of each mesh, for each value of `convex`, which links and robots share.
#[derive(Default)]
pub(super) struct ShapeCache {
    choices: HashMap<(*const Mesh, Option<bool>), Choice>,
    /// Each link is warned of, but only in the first copy of a robot.
    told: HashSet<(*const Geometry, Option<bool>)>,
    stand_ins: StandIns,
    pub centred: Centred,
}

impl ShapeCache {
    /// `None`, with a warning, for a geometry with no volume. `convex` is the user's choice for a mesh, if there is one.
    pub fn shape(&mut self, geometry: &Geometry, convex: Option<bool>, warn: impl FnMut(String)) -> Option<Shape> {
        let (shape, warnings) = self.choice(geometry, convex);
        // Links that share a mesh are each told, but not in every copy of their robot.
        if !matches!(geometry, Geometry::Mesh(_)) || self.told.insert((geometry, convex)) {
            warnings.into_iter().for_each(warn);
        }
        shape
    }

    /// The same, with no warning.
    pub fn peek(&mut self, geometry: &Geometry, convex: Option<bool>) -> Option<Shape> {
        self.choice(geometry, convex).0
    }

    fn choice(&mut self, geometry: &Geometry, convex: Option<bool>) -> Choice {
        let shape = match *geometry {
            Geometry::Sphere { radius } => Shape::Sphere { radius },
            Geometry::Box { size } => Shape::Box { size },
            Geometry::Capsule { radius, length } => Shape::Capsule { radius, length },
            Geometry::Cylinder { radius, length } => Shape::Cylinder { radius, length },
            Geometry::Mesh(ref mesh) => {
                let known = self.choices.entry((Arc::as_ptr(mesh), convex));
                return known.or_insert_with(|| choose(mesh, convex, &mut self.stand_ins)).clone();
            }
            _ => return (None, Vec::new()),
        };
        shape.validate().map_or_else(left_out, |()| (Some(shape), Vec::new()))
    }

    /// For a hull that is only a rough likeness of a link's mesh, how far off it is and why it is used.
    fn stand_in(&self, shape: &Shape) -> Option<&str> {
        let Shape::Hull(hull) = shape else { return None };
        self.stand_ins.get(&Arc::as_ptr(hull)).map(String::as_str)
    }

    /// One warning for all such links, naming only the first copy of a robot.
    pub fn warn_of_stand_ins(&mut self, model: &mut Model) {
        for shapes in self.centred.replacements() {
            if let (Shape::Hull(original), Shape::Hull(centred)) = shapes
                && let Some(detail) = self.stand_ins.remove(&Arc::as_ptr(original))
            {
                self.stand_ins.insert(Arc::as_ptr(centred), detail);
            }
        }
        let (mut told, mut links) = (HashSet::new(), Vec::new());
        for (collider, shape) in model.colliders.iter().zip(model.scene.shapes()) {
            let (Some(detail), name) = (self.stand_in(shape), model.body_name(collider.body)) else { continue };
            if told.insert((name.strip_prefix(model.body_owner_name(collider.body)), detail)) {
                links.push(format!("\"{name}\" ({detail})"));
            }
        }
        if !links.is_empty() {
            model.warnings.push(format!(
                "the mesh of each of these links collides as its hull; `convex = false` for a link keeps it as drawn: {}",
                links.join(", ")
            ));
        }
    }
}

fn left_out(cause: crate::ShapeError) -> Choice {
    (None, vec![format!("a <collision> is left out: {cause}")])
}

fn as_drawn(mesh: TriangleMesh) -> Choice {
    let warnings = mesh.repairs().describe().collect();
    (Some(Shape::Mesh(Arc::new(mesh))), warnings)
}

/// Left to itself, a closed concave mesh of moderate size collides as drawn. An open one is most often a
/// solid part with gaps in its skin, for which its hull is a better guess than a hollow sheet; unless it
/// is flat, and has no hull.
fn choose(mesh: &Mesh, convex: Option<bool>, stand_ins: &mut StandIns) -> Choice {
    let Mesh { vertices, triangles, .. } = mesh;
    let Ok(hull) = Hull::new(vertices).map(Arc::new) else {
        return TriangleMesh::new(vertices, triangles).map_or_else(left_out, as_drawn);
    };
    let shape = Shape::Hull(hull.clone());
    if convex == Some(true) {
        return (Some(shape), Vec::new());
    }
    if convex == Some(false) {
        let unusable = |cause| (Some(shape), vec![format!("its mesh collides as its convex hull, since {cause}")]);
        return TriangleMesh::new(vertices, triangles).map_or_else(unusable, as_drawn);
    }

    let [lower, upper] = shape.corners(&Pose::identity());
    let length = |[metres, share]: [f64; 2]| metres.min(share * (upper - lower).norm());
    let standoff = LazyCell::new(|| hull.standoff(vertices, triangles));
    let fits = |tolerance: f64| hull.hugs(vertices, triangles, tolerance) && *standoff <= tolerance;
    let reason = if triangles.len() > DENSE {
        format!("it has {} triangles", triangles.len())
    } else if fits(length(CONVEX)) {
        return (Some(shape), Vec::new());
    } else {
        match TriangleMesh::solid(vertices, triangles) {
            Ok(drawn) => {
                let drawn = as_drawn(drawn);
                let volume =
                    |shape: Option<&Shape>| shape.and_then(Shape::mass_properties).map_or(0.0, |mass| mass.volume);
                let is_full = (FULL..1.0 / FULL).contains(&(volume(drawn.0.as_ref()) / volume(Some(&shape))));
                return if is_full && fits(length(NOTICEABLE)) { (Some(shape), Vec::new()) } else { drawn };
            }
            Err(cause) => cause.to_string(),
        }
    };
    if !fits(length(NOTICEABLE)) {
        let distance = (*standoff > length(NOTICEABLE)).then(|| format!("some {:.1} mm off; ", 1e3 * *standoff));
        stand_ins.insert(Arc::as_ptr(&hull), distance.unwrap_or_default() + &reason);
    }
    (Some(shape), Vec::new())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Dish;

    /// A bowl of about 40 triangles for each facet, less the first `missing`.
    fn bowl(facets: usize, missing: usize) -> Geometry {
        let surface = Shape::Dish(Dish::new([0.04, 0.0], [0.08, 0.045], 0.002).unwrap()).surface(facets).unwrap();
        Geometry::Mesh(Arc::new(Mesh::new(surface.vertices, surface.triangles[missing..].to_vec())))
    }

    #[test]
    fn the_users_choice_holds_whatever_the_mesh() {
        for (geometry, is_open) in [(bowl(32, 0), false), (bowl(300, 0), false), (bowl(32, 1), true)] {
            let (mut cache, mut warnings) = (ShapeCache::default(), Vec::new());
            assert!(matches!(cache.shape(&geometry, Some(true), |text| warnings.push(text)), Some(Shape::Hull(_))));
            assert!(warnings.is_empty());
            assert!(matches!(cache.shape(&geometry, Some(false), |text| warnings.push(text)), Some(Shape::Mesh(_))));
            assert_eq!(warnings.iter().any(|text| text.contains("sheet")), is_open);
        }
    }

    #[test]
    fn each_link_that_shares_a_mesh_is_warned_once() {
        let (left, mut cache, mut count) = (bowl(32, 1), ShapeCache::default(), 0);
        for geometry in [&left, &left.clone(), &left] {
            cache.shape(geometry, Some(false), |text| count += usize::from(text.contains("sheet")));
        }
        assert_eq!(count, 2);
    }
}
