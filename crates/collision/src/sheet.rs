//! Triangles with their edges and a tree of boxes, and those at both ends of a step.

use crate::bounds::Bounds;
use crate::{Shape, Vector};
use nalgebra::Vector3;
use std::collections::HashMap;

/// Facets to a turn with which a curved rigid shape meets a skin.
const FACETS: usize = 64;
/// A rigid edge that is bent by less than this (rad) touches nothing before its faces do.
const FLAT: f64 = 1e-4;

/// Its two ends, then the third corner of the triangle that runs from the first to the second, and that of the other.
pub(super) type Edge = [u32; 4];

#[derive(Clone, Debug, Default)]
pub(super) struct Owned {
    pub vertices: Vec<u32>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug)]
enum Branch {
    Leaf(u32),
    /// Its first child follows it, and this is the second.
    Fork(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    /// How many points the triangles' indices count among.
    pub(super) points: usize,
    /// A rigid shape's, in its own frame.
    pub(super) rest: Vec<Vector>,
    pub(super) triangles: Vec<[u32; 3]>,
    /// Each vertex and edge belongs to one triangle, so that each pair is tested once.
    pub(super) owned: Vec<Owned>,
    branches: Vec<Branch>,
}

fn grow(branches: &mut Vec<Branch>, triangles: &mut [(u32, Vector)]) {
    if let [(only, _)] = triangles {
        return branches.push(Branch::Leaf(*only));
    }
    let axis = Bounds::of_points(triangles.iter().map(|triangle| &triangle.1)).half().imax();
    let own = branches.len();
    triangles.select_nth_unstable_by(triangles.len() / 2, |first, second| first.1[axis].total_cmp(&second.1[axis]));
    let (first, second) = triangles.split_at_mut(triangles.len() / 2);
    branches.push(Branch::Fork(0));
    grow(branches, first);
    branches[own] = Branch::Fork(branches.len() as u32);
    grow(branches, second);
}

/// The outward normals of an edge's two faces.
pub(super) fn face_normals([start, end, left, right]: &[Vector; 4]) -> [Vector; 2] {
    [(end - start).cross(&(left - start)).normalize(), (start - end).cross(&(right - end)).normalize()]
}

impl Sheet {
    pub(super) fn new(points: &[Vector], triangles: Vec<[u32; 3]>, is_rigid: bool) -> Self {
        let sides = |&[a, b, c]: &[u32; 3]| [([a, b], c), ([b, c], a), ([c, a], b)];
        let thirds: HashMap<[u32; 2], u32> = triangles.iter().flat_map(sides).collect();
        let mut owned = vec![Owned::default(); triangles.len()];
        let mut is_owned = vec![false; points.len()];
        for (triangle, owned) in triangles.iter().zip(&mut owned) {
            for ([start, end], third) in sides(triangle) {
                let opposite = thirds.get(&[end, start]).copied();
                let edge = [start, end, third, opposite.unwrap_or(third)];
                let is_sharp = || {
                    let corners = edge.map(|index| points[index as usize]);
                    opposite.is_none() || face_normals(&corners)[0].dot(&(corners[3] - corners[0]).normalize()) < -FLAT
                };
                if !is_rigid || is_sharp() {
                    owned.edges.extend((start < end || opposite.is_none()).then_some(edge));
                    owned.vertices.extend((!std::mem::replace(&mut is_owned[start as usize], true)).then_some(start));
                }
            }
        }
        let centre = |triangle: &[u32; 3]| triangle.iter().map(|&index| points[index as usize]).sum();
        let (mut branches, mut centres): (_, Vec<_>) = (Vec::new(), (0..).zip(triangles.iter().map(centre)).collect());
        grow(&mut branches, &mut centres);
        Self {
            points: points.len(),
            rest: if is_rigid { points.into() } else { Vec::new() },
            triangles,
            owned,
            branches,
        }
    }

    /// `None` for a plane.
    pub fn of_shape(shape: &Shape) -> Option<Self> {
        let surface = shape.surface(FACETS)?;
        let mut firsts = HashMap::new();
        let welded = (0..)
            .zip(&surface.vertices)
            .map(|(index, vertex)| *firsts.entry(vertex.map(f64::to_bits)).or_insert(index));
        let welded: Vec<u32> = welded.collect();
        let triangles = surface.triangles.iter().map(|triangle| triangle.map(|index| welded[index as usize]));
        let triangles: Vec<_> = triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect();
        (!triangles.is_empty()).then(|| Self::new(&surface.vertices, triangles, true))
    }
}

/// A sheet's points and their outward normals, before and after the step, and a box around the path of each branch.
#[derive(Default)]
pub(super) struct Swept {
    pub points: [Vec<Vector>; 2],
    normals: [Vec<Vector>; 2],
    boxes: Vec<Bounds>,
}

impl Swept {
    pub fn update(&mut self, sheet: &Sheet, paths: impl Iterator<Item = [Vector; 2]>, margin: f64) {
        self.points.iter_mut().for_each(Vec::clear);
        paths.for_each(|path| self.points.iter_mut().zip(path).for_each(|(points, point)| points.push(point)));
        for (normals, points) in self.normals.iter_mut().zip(&self.points) {
            normals.clear();
            normals.resize(points.len(), Vector::zeros());
            for triangle in &sheet.triangles {
                let corners = triangle.map(|index| points[index as usize]);
                let sides = [0, 1, 2].map(|corner| (corners[(corner + 1) % 3] - corners[corner]).normalize());
                let Some(normal) = sides[0].cross(&sides[1]).try_normalize(0.0).filter(|normal| normal.x.is_finite())
                else {
                    continue;
                };
                // By the sine of half the angle, which keeps a box's corner near its diagonal however the faces are cut.
                (0..3).for_each(|corner| {
                    normals[triangle[corner] as usize] += normal * (sides[corner] + sides[(corner + 2) % 3]).norm()
                });
            }
            normals.iter_mut().for_each(|normal| *normal = normal.try_normalize(0.0).unwrap_or_default());
        }
        self.boxes.resize(sheet.branches.len(), Bounds::EMPTY);
        for (index, branch) in sheet.branches.iter().enumerate().rev() {
            self.boxes[index] = match *branch {
                Branch::Fork(second) => self.boxes[index + 1].union(&self.boxes[second as usize]),
                Branch::Leaf(triangle) => {
                    let corners = sheet.triangles[triangle as usize];
                    let ends = self.points.iter().flat_map(|points| corners.map(|corner| &points[corner as usize]));
                    Bounds::of_points(ends).swept(&Vector::zeros(), margin)
                }
            };
        }
    }

    pub fn bounds(&self) -> &Bounds {
        &self.boxes[0]
    }

    /// A point after the share `time` of the step.
    #[inline]
    pub fn at(&self, point: u32, time: f64) -> Vector {
        self.points[0][point as usize] * (1.0 - time) + self.points[1][point as usize] * time
    }

    #[inline]
    pub fn normal(&self, point: u32, time: f64) -> Vector {
        self.normals[0][point as usize] * (1.0 - time) + self.normals[1][point as usize] * time
    }
}

/// A sheet in motion.
#[derive(Clone, Copy)]
pub(super) struct Moving<'a> {
    pub sheet: &'a Sheet,
    pub swept: &'a Swept,
}

impl Moving<'_> {
    /// Calls `visit` with each triangle, at or below a branch, whose path's box `is_near`.
    pub fn for_each_near(
        &self,
        branch: usize,
        is_near: &impl Fn(&Bounds) -> bool,
        visit: &mut impl FnMut(usize, &Bounds),
    ) {
        match self.sheet.branches[branch] {
            _ if !is_near(&self.swept.boxes[branch]) => {}
            Branch::Leaf(triangle) => visit(triangle as usize, &self.swept.boxes[branch]),
            Branch::Fork(second) => {
                [branch + 1, second as usize].into_iter().for_each(|child| self.for_each_near(child, is_near, visit))
            }
        }
    }

    /// Calls `visit` with each pair of triangles whose paths' boxes overlap.
    pub fn for_each_pair(&self, other: &Self, mut visit: impl FnMut(usize, usize)) {
        self.for_each_near(0, &|own| own.overlaps(other.swept.bounds()), &mut |first, own| {
            other.for_each_near(0, &|bounds| bounds.overlaps(own), &mut |second, _| visit(first, second));
        });
    }
}

/// The closed surface of a flexible body.
#[derive(Clone, Debug)]
pub struct Skin {
    pub(crate) sheet: Sheet,
    /// The height of a typical element, in metres, which sets every tolerance.
    pub(crate) size: f64,
    pub(crate) touches_itself: bool,
    pub(crate) class: u32,
}

impl Skin {
    /// `triangles` are anticlockwise from outside, and name the body's `nodes`, which are given at rest. `size` is the
    /// height of a typical element under them.
    pub fn new(nodes: &[Vector3<f64>], triangles: Vec<[u32; 3]>, size: f64, touches_itself: bool) -> Self {
        Self { sheet: Sheet::new(nodes, triangles, false), size, touches_itself, class: 0 }
    }

    /// Its triangles.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.sheet.triangles
    }
}
