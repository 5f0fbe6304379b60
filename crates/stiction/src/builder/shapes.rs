//! What is worked out once for all the bodies that share a shape: its mass properties, its triangles to draw, and its copy
//! about its own middle.

use super::limits::{MAX_GENERATED_SHAPES, MAX_GENERATED_TURNS, Tally};
use crate::drawing::drawn;
use crate::{Error, Shape, Vector};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use stiction_collision::MassProperties;
use stiction_urdf::Geometry;

/// What copies of a shape have in common. An address holds while the builder is borrowed.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Address(*const ()),
    Dimensions(String),
}

/// `None` for a primitive, which costs nothing.
fn key(shape: &Shape) -> Option<Key> {
    Some(match shape {
        Shape::Hull(hull) => Key::Address(Arc::as_ptr(hull).cast()),
        Shape::Mesh(mesh) => Key::Address(Arc::as_ptr(mesh).cast()),
        Shape::Field(field) => Key::Address(Arc::as_ptr(field).cast()),
        Shape::Heightfield(field) => Key::Address(Arc::as_ptr(field).cast()),
        Shape::Thread(thread) => Key::Address(Arc::as_ptr(thread).cast()),
        Shape::Dish(dish) => Key::Dimensions(format!("{dish:?}")),
        _ => return None,
    })
}

/// Counts the shapes whose few numbers make many triangles.
pub(super) struct Generated {
    known: HashSet<Option<Key>>,
    shapes: Tally,
    turns: Tally,
}

impl Default for Generated {
    fn default() -> Self {
        Self {
            known: HashSet::new(),
            shapes: Tally::new(MAX_GENERATED_SHAPES, "different dishes, bolts and nuts"),
            turns: Tally::new(MAX_GENERATED_TURNS, "turns of different threads"),
        }
    }
}

impl Generated {
    pub fn add(&mut self, shape: &Shape) -> Result<(), Error> {
        let turns = match shape {
            Shape::Thread(thread) => thread.turns().ceil() as usize,
            Shape::Dish(_) => 0,
            _ => return Ok(()),
        };
        if self.known.insert(key(shape)) { self.shapes.add(1).and(self.turns.add(turns)) } else { Ok(()) }
    }
}

/// A shape's mass properties at unit density, of which a plane has none, and how it is drawn.
type Solid = (Option<MassProperties>, Geometry);

#[derive(Default)]
pub(super) struct Solids {
    known: HashMap<Key, Option<Solid>>,
    pub centred: Centred,
}

/// Each entry keeps its original, whose address would otherwise be free for another.
#[derive(Default)]
pub(crate) struct Centred(HashMap<Key, (Shape, Option<(Shape, Vector)>)>);

impl Centred {
    /// Puts a shape on its own origin, and returns where that was in its frame.
    pub fn replace(&mut self, shape: &mut Shape) -> Vector {
        let Some(key @ Key::Address(_)) = key(shape) else { return Vector::zeros() };
        let (_, centred) = self.0.entry(key).or_insert_with(|| (shape.clone(), shape.centred()));
        let Some((centred, centre)) = centred else { return Vector::zeros() };
        *shape = centred.clone();
        *centre
    }
}

fn solid(shape: &Shape) -> Option<Solid> {
    drawn(shape).map(|geometry| (shape.mass_properties(), geometry))
}

impl Solids {
    pub fn get(&mut self, shape: &Shape) -> Option<Solid> {
        key(shape).map_or_else(|| solid(shape), |key| self.known.entry(key).or_insert_with(|| solid(shape)).clone())
    }
}
