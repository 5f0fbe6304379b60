//! Faces of more than three corners as triangles.

use super::{Corner, Triangle};
use nalgebra::Vector3;

/// The units of work for testing one corner.
const TEST: usize = 3;

pub(super) fn fan(corners: &[Corner], triangles: &mut Vec<Triangle>) {
    triangles.extend((2..corners.len()).map(|last| [corners[0], corners[last - 1], corners[last]]));
}

pub(super) fn strip(corners: &[Corner], triangles: &mut Vec<Triangle>) {
    let turned = |(index, &[a, b, c]): (usize, &Triangle)| if index % 2 == 0 { [a, b, c] } else { [b, a, c] };
    triangles.extend(corners.array_windows().enumerate().map(turned));
}

/// A fan would cover a concave face's notches, so such a face has its ears cut off one by one.
/// Returns the work that this took, and gives up once that is over `most_work`.
pub(super) fn fill(corners: &[Corner], triangles: &mut Vec<Triangle>, most_work: usize) -> usize {
    if corners.len() <= 3 {
        fan(corners, triangles);
        return 0;
    }
    let cross = |[a, b, c]: Triangle| (b.position - a.position).cross(&(c.position - a.position));
    let normal: Vector3<f64> = corners.windows(2).map(|edge| cross([corners[0], edge[0], edge[1]])).sum();
    let turn = |triangle: Triangle| cross(triangle).dot(&normal);
    let at = |ring: &[Corner], index: usize| [0, 1, 2].map(|offset| ring[(index + offset) % ring.len()]);
    if (0..corners.len()).all(|index| turn(at(corners, index)) >= 0.0) {
        fan(corners, triangles);
        return 0;
    }
    let mut ring = corners.to_vec();
    let mut start = 0;
    let mut work = 0;
    while ring.len() > 3 {
        let is_ear = |&index: &usize| {
            if work > most_work {
                return false;
            }
            work += TEST;
            let ear @ [a, b, c] = at(&ring, index);
            let inside =
                |point: &Corner| [[a, b], [b, c], [c, a]].iter().all(|&[from, to]| turn([from, to, *point]) >= 0.0);
            let blocks = |point: &Corner| {
                work += TEST;
                inside(point) && ear.iter().all(|own| own.position != point.position)
            };
            turn(ear) > 0.0 && !ring.iter().any(blocks)
        };
        let Some(index) = (start..start + ring.len()).find(is_ear) else { break };
        triangles.push(at(&ring, index));
        start = (index + 1) % ring.len();
        ring.remove(start);
    }
    fan(&ring, triangles);
    work
}
