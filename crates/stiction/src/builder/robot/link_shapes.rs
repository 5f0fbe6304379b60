//! What a link's `<collision>` elements collide as.

use crate::builder::Robot;
use crate::builder::limits::MAX_DRAWN_TRIANGLES;
use crate::builder::prepared::{Prepared as Choice, prepared};
use crate::builder::shapes::Centred;
use crate::{Hull, Pose, Shape, TriangleMesh};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use stiction_collision::side_by_side;
use stiction_urdf::{Description, Geometry, Mesh};

/// A mesh is convex if its hull is this near: in metres, and as a share of its size.
const CONVEX: [f64; 2] = [1e-4, 1e-3];
/// Up to this, a hull differs in no way that matters, if the mesh fills it.
const NOTICEABLE: [f64; 2] = [5e-4, 5e-3];
/// Vendors decimate hulls, which leaves faint creases. Such a mesh still fills this share of its hull.
const FULL: f64 = 0.999;

/// The shape of each mesh, for each value of `convex`, which links and robots share.
#[derive(Default)]
pub(crate) struct ShapeCache {
    choices: HashMap<(*const Mesh, Option<bool>), Choice>,
    /// Of the meshes that may collide as drawn.
    triangles: usize,
    /// Each link is warned of, but only in the first copy of a robot.
    told: HashSet<(*const Geometry, Option<bool>)>,
    /// The links whose meshes had holes filled, and those whose meshes stay open. They get one warning for all.
    filled: Vec<String>,
    open: Vec<String>,
    pub centred: Centred,
}

impl ShapeCache {
    /// Chooses the shapes of all of a robot's new meshes at once.
    pub fn prepare(&mut self, robot: &Robot, description: &Description) {
        let mut new = Vec::new();
        for link in &description.links {
            for part in &link.collisions {
                let (Geometry::Mesh(mesh), convex) = (&part.geometry, robot.convex_choice(&link.name)) else {
                    continue;
                };
                if let Entry::Vacant(place) = self.choices.entry((Arc::as_ptr(mesh), convex)) {
                    place.insert(Choice::default());
                    self.triangles += if convex == Some(true) { 0 } else { mesh.triangles.len() };
                    new.push((mesh, convex, self.triangles <= MAX_DRAWN_TRIANGLES));
                }
            }
        }
        let choices = side_by_side(&new, |&(mesh, convex, has_room)| choose(mesh, convex, has_room));
        self.choices.extend(new.into_iter().map(|(mesh, convex, _)| (Arc::as_ptr(mesh), convex)).zip(choices));
    }

    /// `None`, with a warning, for a geometry with no volume. `convex` is the user's choice for a mesh, if there is one.
    pub fn shape(
        &mut self,
        link: &str,
        geometry: &Geometry,
        convex: Option<bool>,
        warnings: &mut Vec<String>,
    ) -> Option<Shape> {
        let (shape, own) = self.choice(geometry, convex);
        if matches!(geometry, Geometry::Mesh(_)) && !self.told.insert((geometry, convex)) {
            return shape;
        }
        warnings.extend(own.into_iter().map(|text| format!("link \"{link}\": {text}")));
        if let (Some(Shape::Mesh(mesh)), None) = (&shape, convex) {
            let repairs = mesh.repairs();
            if repairs.is_sheet() {
                self.open.push(format!("\"{link}\" (open at {} edges)", repairs.open_edges));
            }
            if repairs.filled_holes > 0 {
                self.filled.push(format!("\"{link}\" (up to {:.2} mm across)", 1e3 * repairs.widest_hole));
            }
        }
        shape
    }

    /// The same, with no warning.
    pub fn peek(&mut self, geometry: &Geometry, convex: Option<bool>) -> Option<Shape> {
        self.choice(geometry, convex).0
    }

    fn choice(&mut self, geometry: &Geometry, convex: Option<bool>) -> Choice {
        if let Geometry::Mesh(mesh) = geometry {
            let known = self.choices.entry((Arc::as_ptr(mesh), convex));
            return known.or_insert_with(|| choose(mesh, convex, true)).clone();
        }
        let Some(shape) = crate::drawing::primitive(geometry) else { return (None, Vec::new()) };
        shape.validate().map_or_else(left_out, |()| (Some(shape), Vec::new()))
    }

    pub fn warn_of_repairs(&self, warnings: &mut Vec<String>) {
        for (links, fate) in [
            (&self.filled, "had narrow holes, now filled; `convex = false` for a link keeps them open"),
            (
                &self.open,
                "are open, so each collides as a hollow sheet 0.1 mm thick, behind its faces; `convex = true` for a link takes its solid hull",
            ),
        ] {
            warnings
                .extend((!links.is_empty()).then(|| format!("the meshes of these links {fate}: {}", links.join(", "))));
        }
    }
}

fn left_out(cause: crate::ShapeError) -> Choice {
    (None, vec![format!("a <collision> is left out: {cause}")])
}

/// Left to itself, a mesh collides as drawn unless its hull is as good, or the model no longer `has_room` for it.
fn choose(mesh: &Arc<Mesh>, convex: Option<bool>, has_room: bool) -> Choice {
    prepared(mesh, &format!("link {convex:?} {has_room}"), || choose_anew(mesh, convex, has_room))
}

fn choose_anew(mesh: &Mesh, convex: Option<bool>, has_room: bool) -> Choice {
    let Mesh { vertices, triangles, .. } = mesh;
    let as_drawn = |mesh: TriangleMesh| {
        let warnings = if convex.is_some() {
            mesh.repairs().describe().collect()
        } else {
            Vec::from_iter(mesh.repairs().describe_turning())
        };
        (Some(Shape::Mesh(Arc::new(mesh))), warnings)
    };
    let Ok(hull) = Hull::new(vertices).map(Arc::new) else {
        return TriangleMesh::sheet(vertices, triangles).map_or_else(left_out, as_drawn);
    };
    let shape = Shape::Hull(hull.clone());
    let unusable =
        |cause: String| (Some(shape.clone()), vec![format!("its mesh collides as its convex hull, since {cause}")]);
    let [lower, upper] = shape.corners(&Pose::identity());
    let fits = |[metres, share]: [f64; 2]| {
        let tolerance = metres.min(share * (upper - lower).norm());
        hull.hugs(vertices, triangles, tolerance) && hull.standoff(vertices, triangles) <= tolerance
    };
    if convex == Some(false) {
        return TriangleMesh::sheet(vertices, triangles).map_or_else(|cause| unusable(cause.to_string()), as_drawn);
    } else if convex == Some(true) || fits(CONVEX) {
        return (Some(shape), Vec::new());
    } else if !has_room {
        return unusable(format!(
            "the links' meshes pass {MAX_DRAWN_TRIANGLES} triangles; `convex = false` for this link keeps it as drawn"
        ));
    }
    let drawn = match TriangleMesh::new(vertices, triangles) {
        Ok(drawn) => drawn,
        Err(cause) => return unusable(cause.to_string()),
    };
    let volume = |shape: &Shape| shape.mass_properties().map_or(0.0, |mass| mass.volume);
    let share = volume(&Shape::Mesh(Arc::new(drawn.clone()))) / volume(&shape);
    let is_full = drawn.repairs().is_sheet() || (FULL..1.0 / FULL).contains(&share);
    if is_full && fits(NOTICEABLE) { (Some(shape), Vec::new()) } else { as_drawn(drawn) }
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
            assert!(matches!(cache.shape("a", &geometry, Some(true), &mut warnings), Some(Shape::Hull(_))));
            assert!(warnings.is_empty());
            assert!(matches!(cache.shape("a", &geometry, Some(false), &mut warnings), Some(Shape::Mesh(_))));
            assert_eq!(warnings.iter().any(|text| text.contains("sheet")), is_open);
        }
    }

    #[test]
    fn each_link_that_shares_a_mesh_is_warned_once() {
        let left = bowl(32, 1);
        let mut cache = ShapeCache::default();
        let mut warnings = Vec::new();
        for geometry in [&left, &left.clone(), &left] {
            cache.shape("a", geometry, Some(false), &mut warnings);
        }
        assert_eq!(warnings.iter().filter(|text| text.contains("sheet")).count(), 2);
    }
}
