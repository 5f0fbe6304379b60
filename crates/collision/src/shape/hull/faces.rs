//! Merging a hull's triangles into flat polygons.

use crate::Vector;
use crate::flood::Flood;

/// Faces meet gently if their normals have at least this cosine, that of 0.1 rad.
pub(crate) const GENTLE: f64 = 0.995;

#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub normal: Vector,
    /// Anticlockwise, seen from outside.
    pub vertices: Vec<u32>,
    /// Whether another face meets it gently, so that the two can carry a load together.
    pub is_facet: bool,
}

/// The convex outline of some nearly coplanar vertices, by Andrew's monotone chain.
fn outline(vertices: &[Vector], members: &[u32], normal: &Vector) -> Vec<u32> {
    let first = normal.cross(&Vector::ith(normal.iamin(), 1.0)).normalize();
    let second = normal.cross(&first);
    let mut order = members.to_vec();
    let at = |index: u32| vertices[index as usize];
    let by = |axis: &Vector, a: u32, b: u32| axis.dot(&at(a)).total_cmp(&axis.dot(&at(b)));
    order.sort_unstable_by(|&a, &b| by(&first, a, b).then(by(&second, a, b)));
    let mut polygon: Vec<u32> = Vec::new();
    for _ in 0..2 {
        let start = polygon.len();
        for &next in &order {
            while let [.., a, b] = polygon[start..] {
                if (at(b) - at(a)).cross(&(at(next) - at(a))).dot(normal) > 0.0 {
                    break;
                }
                polygon.pop();
            }
            polygon.push(next);
        }
        polygon.pop();
        order.reverse();
    }
    polygon
}

/// The faces, and that of each triangle. A face grows from the largest triangle left, over those within
/// `flatness` (m) of its plane. A bound on the angle between neighbours would let a fine dome pass for flat.
pub(super) fn merge(vertices: &[Vector], triangles: &[[u32; 3]], flatness: f64) -> (Vec<Face>, Vec<Option<u32>>) {
    let at = |index: u32| vertices[index as usize];
    let area = |polygon: &[u32]| -> Vector {
        polygon.windows(2).map(|side| (at(side[0]) - at(polygon[0])).cross(&(at(side[1]) - at(polygon[0])))).sum()
    };
    let mut around = vec![Vec::new(); vertices.len()];
    for (index, triangle) in triangles.iter().enumerate() {
        triangle.iter().for_each(|&vertex| around[vertex as usize].push(index));
    }
    let mut seeds: Vec<usize> = (0..triangles.len()).collect();
    // Positive numbers sort as their bits do.
    seeds.sort_by_cached_key(|&seed| std::cmp::Reverse(area(&triangles[seed]).norm_squared().to_bits()));
    let mut faces = Vec::new();
    let mut owners = vec![None; triangles.len()];
    let mut members = Flood::default();
    for seed in seeds {
        let Some(normal) = area(&triangles[seed]).try_normalize(0.0).filter(|_| owners[seed].is_none()) else {
            continue;
        };
        let is_level = |&vertex: &u32| normal.dot(&(at(vertex) - at(triangles[seed][0]))).abs() <= flatness;
        members.start(vertices.len());
        triangles[seed].iter().for_each(|&vertex| members.add(vertex));
        owners[seed] = Some(faces.len() as u32);
        while let Some(vertex) = members.next() {
            for &next in &around[vertex as usize] {
                if owners[next].is_none() && triangles[next].iter().all(is_level) {
                    owners[next] = owners[seed];
                    triangles[next].iter().for_each(|&vertex| members.add(vertex));
                }
            }
        }
        let polygon = outline(vertices, &members.reached, &normal);
        faces.push(match area(&polygon).try_normalize(0.0) {
            Some(normal) => Face { normal, vertices: polygon, is_facet: false },
            None => Face { normal, vertices: triangles[seed].to_vec(), is_facet: false },
        });
    }
    (faces, owners)
}
