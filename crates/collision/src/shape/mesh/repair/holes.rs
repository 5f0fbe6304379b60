//! Filling the narrow holes that scanners and decimation leave in the skin of a solid.

use super::{NONE, ends};
use crate::bounds::Bounds;
use crate::{Surface, Vector};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

/// A hole is narrow if its width, 4 · area / perimeter, is below this share of the mesh's diagonal. A bottle's neck is wider.
const WIDTH: f64 = 0.03;
/// A shell that needs more than this share of its area is a scrap or a strip, and not a solid's skin.
const AREA_SHARE: f64 = 0.1;

/// The sets of triangles that edges join, and that have an edge with no twin.
pub(super) fn open_shells(twins: &[u32]) -> Vec<Vec<usize>> {
    let mut seen = vec![false; twins.len() / 3];
    let mut shells = Vec::new();
    for start in (0..twins.len()).filter(|&half_edge| twins[half_edge] == NONE).map(|half_edge| half_edge / 3) {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let mut members = vec![start];
        let mut next = 0;
        while let Some(&triangle) = members.get(next) {
            let neighbours =
                twins[3 * triangle..][..3].iter().filter(|&&twin| twin != NONE).map(|&twin| twin as usize / 3);
            members.extend(neighbours.filter(|&other| !std::mem::replace(&mut seen[other], true)));
            next += 1;
        }
        members.sort_unstable();
        shells.push(members);
    }
    shells
}

/// The half-edges of some triangles that have no twin.
pub(super) fn rim(triangles: &[[u32; 3]], twins: &[u32], members: &[usize]) -> Vec<[u32; 2]> {
    let half_edges = members.iter().flat_map(|&triangle| 3 * triangle..3 * triangle + 3);
    half_edges.filter(|&half_edge| twins[half_edge] == NONE).map(|half_edge| ends(triangles, half_edge)).collect()
}

/// A rim as loops that each pass a vertex once; `None` if its edges do not join up.
fn loops(rim: &[[u32; 2]]) -> Option<Vec<Vec<u32>>> {
    let (mut leaving, mut loops) = (HashMap::<u32, Vec<u32>>::new(), Vec::new());
    rim.iter().for_each(|&[from, to]| leaving.entry(from).or_default().push(to));
    for &[start, _] in rim {
        let mut path = vec![start];
        let mut places = HashMap::from([(start, 0)]);
        while let Some(next) = leaving.get_mut(path.last()?).and_then(Vec::pop) {
            if let Some(&place) = places.get(&next) {
                loops.push(path[place..].to_vec());
                path.drain(place + 1..).for_each(|vertex| _ = places.remove(&vertex));
            } else {
                places.insert(next, path.len());
                path.push(next);
            }
        }
        (path.len() == 1).then_some(())?;
    }
    Some(loops)
}

/// Triangles that span a loop. The sharpest corner is always cut off first, so a slit is zipped up from its ends.
fn span(vertices: &[Vector], corners: &[u32]) -> Vec<[u32; 3]> {
    let count = corners.len();
    let at = |corner: usize| vertices[corners[corner] as usize];
    let mut neighbours: Vec<_> = (0..count).map(|own| Some([(own + count - 1) % count, (own + 1) % count])).collect();
    // Positive numbers sort as their bits do.
    let ear = |own: usize, [before, after]: [usize; 2]| {
        Reverse(((at(before) - at(own)).angle(&(at(after) - at(own))).to_bits(), own, [before, after]))
    };
    let mut ears: BinaryHeap<_> = (0..count).filter_map(|own| Some(ear(own, neighbours[own]?))).collect();
    let mut triangles = Vec::new();
    while let Some(Reverse((_, own, [before, after]))) = ears.pop().filter(|_| triangles.len() + 2 < count) {
        if neighbours[own].take_if(|present| *present == [before, after]).is_none() {
            continue;
        }
        triangles.push([after, own, before].map(|corner| corners[corner]));
        for (corner, side, other) in [(before, 1, after), (after, 0, before)] {
            if let Some(pair) = &mut neighbours[corner] {
                pair[side] = other;
                ears.push(ear(corner, *pair));
            }
        }
    }
    triangles
}

/// The patches for all of a shell's holes, and the widest hole's width; `None` unless they are narrow, and make it a solid.
fn patches(surface: &Surface, twins: &[u32], members: &[usize], most: f64) -> Option<(Vec<Vec<[u32; 3]>>, f64)> {
    let apex = surface.vertices[surface.triangles[members[0]][0] as usize];
    let corners = |triangle: &[u32; 3]| triangle.map(|index| surface.vertices[index as usize] - apex);
    let area = |[a, b, c]: [Vector; 3]| 0.5 * (b - a).cross(&(c - a)).norm();
    let mut patches = Vec::new();
    let mut widest = 0.0_f64;
    for hole in loops(&rim(&surface.triangles, twins, members))? {
        let at = |corner: usize| surface.vertices[hole[corner % hole.len()] as usize];
        let perimeter: f64 = (0..hole.len()).map(|corner| (at(corner + 1) - at(corner)).norm()).sum();
        let patch = span(&surface.vertices, &hole);
        widest = Some(widest.max(4.0 * patch.iter().map(corners).map(area).sum::<f64>() / perimeter))
            .filter(|&width| width < most)?;
        patches.push(patch);
    }
    let own = members.iter().map(|&triangle| corners(&surface.triangles[triangle]));
    let added = patches.iter().flatten().map(corners);
    let volume: f64 = own.clone().chain(added.clone()).map(|[a, b, c]| a.dot(&b.cross(&c))).sum();
    // What faces inwards is a container's wall, if its file is to be believed.
    (volume > 0.0 && added.map(area).sum::<f64>() < AREA_SHARE * own.map(area).sum::<f64>())
        .then_some((patches, widest))
}

/// Closes each shell whose holes are all narrow. Returns how many it filled, and the widest one's width (m).
pub(super) fn fill(surface: &mut Surface, twins: &[u32]) -> (usize, f64) {
    let most = 2.0 * WIDTH * Bounds::of_points(&surface.vertices).half().norm();
    let mut count = 0;
    let mut widest = 0.0_f64;
    for members in open_shells(twins) {
        if let Some((patches, width)) = patches(surface, twins, &members, most) {
            (count, widest) = (count + patches.len(), widest.max(width));
            surface.triangles.extend(patches.concat());
        }
    }
    (count, widest)
}
