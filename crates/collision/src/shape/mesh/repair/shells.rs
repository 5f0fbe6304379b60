//! Sorting out what exporters write: repeated faces, and several shells that face either way.

use super::{NONE, ends, for_each_edge};
use crate::bounds::Bounds;
use crate::shape::mesh::crossings::ASKEW;
use crate::shape::probing::Ray;
use crate::{Surface, Vector};

/// A cavity is told from an inverted solid at this many of its triangles.
const CAVITY_SAMPLES: usize = 32;

/// Triangles on the same three vertices are copies, or the two sides of one skin, or a wall between two
/// solids, or faces of two solids that lie flush. Takes the first reading that leaves the fewest edges open.
pub(super) fn drop_duplicates(triangles: &mut Vec<[u32; 3]>) {
    let sorted = |&index: &usize| {
        let mut corners = triangles[index];
        corners.sort_unstable();
        corners
    };
    let mut order: Vec<usize> = (0..triangles.len()).collect();
    order.sort_by_cached_key(sorted);
    let (mut is_copy, mut is_wall) = (vec![false; order.len()], vec![false; order.len()]);
    let rises = |&index: &usize| (0..3).filter(|&at| triangles[index][at] < triangles[index][(at + 1) % 3]).count();
    for group in order.chunk_by(|a, b| sorted(a) == sorted(b)) {
        group[1..].iter().for_each(|&index| is_copy[index] = true);
        is_wall[group[0]] = group.iter().any(|other| rises(other) != rises(&group[0]));
    }
    if !is_copy.contains(&true) {
        return;
    }
    let reading = |[copies, walls]: [bool; 2]| -> Vec<[u32; 3]> {
        let kept = (0..order.len()).filter(|&index| (copies || !is_copy[index]) && (walls || !is_wall[index]));
        kept.map(|index| triangles[index]).collect()
    };
    let open_edges = |triangles: &Vec<[u32; 3]>| {
        let mut count = 0;
        for_each_edge(triangles, |group| count += group.len() % 2);
        count
    };
    // A skin with two sides throughout has no open edge as it stands, and yet no inside.
    let is_skin = 2 * is_copy.iter().filter(|&&copy| copy).count() >= order.len();
    let readings = [[false, true], [false, false], [true, true]].into_iter().take(if is_skin { 1 } else { 3 });
    *triangles = readings.map(reading).min_by_key(open_edges).unwrap_or_default();
}

/// Triangles that are joined by edges with exactly two faces.
struct Shell {
    members: Vec<usize>,
    bounds: Bounds,
    /// Negative if it faces inwards, and zero if it is not closed by itself.
    volume: f64,
}

impl Shell {
    fn new(members: Vec<usize>, triangles: &[[u32; 3]], corners: impl Fn(usize) -> [Vector; 3]) -> Self {
        let apex = corners(members[0])[0];
        let mut bounds = Bounds::EMPTY;
        let mut volume = 0.0;
        for [a, b, c] in members.iter().map(|&triangle| corners(triangle)) {
            volume += (b - a).cross(&(c - a)).dot(&(a - apex)) / 6.0;
            bounds = bounds.union(&Bounds::of_points(&[a, b, c]));
        }
        // A tube has a volume too, but its winding is the file's to say.
        let mut is_closed = true;
        for_each_edge(&members.iter().map(|&own| triangles[own]).collect::<Vec<_>>(), |group| {
            is_closed &= group.len() % 2 == 0
        });
        Self { members, bounds, volume: if is_closed { volume } else { 0.0 } }
    }
}

/// Splits a surface into shells, and notes the triangles to turn so that each agrees with its majority.
/// Also tells whether the whole is closed.
fn agree(triangles: &[[u32; 3]], turned: &mut [bool]) -> (Vec<Vec<usize>>, bool) {
    let mut twins = vec![NONE; 3 * triangles.len()];
    let mut is_closed = true;
    for_each_edge(triangles, |group| match *group {
        [first, second] => (twins[first as usize], twins[second as usize]) = (second, first),
        _ => is_closed &= group.len() % 2 == 0,
    });
    let mut seen = vec![false; triangles.len()];
    let mut shells = Vec::new();
    for start in 0..triangles.len() {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let mut members = vec![start];
        let mut next = 0;
        while let Some(&triangle) = members.get(next) {
            for half_edge in (3 * triangle..3 * triangle + 3).filter(|&half_edge| twins[half_edge] != NONE) {
                let twin = twins[half_edge] as usize;
                if !std::mem::replace(&mut seen[twin / 3], true) {
                    turned[twin / 3] = turned[triangle] ^ (ends(triangles, twin) == ends(triangles, half_edge));
                    members.push(twin / 3);
                }
            }
            next += 1;
        }
        if 2 * members.iter().filter(|&&triangle| turned[triangle]).count() > members.len() {
            members.iter().for_each(|&triangle| turned[triangle] ^= true);
        }
        shells.push(members);
    }
    (shells, is_closed)
}

/// Makes neighbours agree, and turns each shell outwards unless it is a cavity in another.
/// Returns how many triangles were turned.
pub(super) fn orient(surface: &mut Surface) -> usize {
    let mut turned = vec![false; surface.triangles.len()];
    let (pieces, is_closed) = agree(&surface.triangles, &mut turned);
    let corners = |triangle: usize| {
        let [a, b, c] = surface.triangles[triangle].map(|index| surface.vertices[index as usize]);
        if turned[triangle] { [a, c, b] } else { [a, b, c] }
    };
    let shells: Vec<Shell> =
        pieces.into_iter().map(|members| Shell::new(members, &surface.triangles, corners)).collect();
    let volume = |triangle: usize| {
        let [a, b, c] = corners(triangle).map(|corner| corner - surface.vertices[0]);
        a.dot(&b.cross(&c))
    };
    let inside_out = is_closed && (0..turned.len()).map(volume).sum::<f64>() < 0.0;
    let is_inward = |shell: &Shell| if inside_out { shell.volume > 0.0 } else { shell.volume < 0.0 };
    let is_covered = |point: Vector| {
        let ray = Ray { origin: point, direction: ASKEW };
        let met = shells.iter().filter(|shell| {
            !is_inward(shell) && ray.through_box(&shell.bounds.swept(&Vector::zeros(), 1e-9)).is_some()
        });
        let crossings = met.flat_map(|shell| &shell.members).filter_map(|&triangle| ray.crossing(corners(triangle)));
        crossings.filter(|crossing| crossing.0 > 0.0).map(|(_, enters)| if enters { -1 } else { 1 }).sum::<i32>() != 0
    };
    let is_cavity = |shell: &Shell| {
        let middle = |&triangle: &usize| corners(triangle).iter().sum::<Vector>() / 3.0;
        let is_extreme = |vertex: &Vector| {
            (0..3).any(|axis| [shell.bounds.lower[axis], shell.bounds.upper[axis]].contains(&vertex[axis]))
        };
        let outermost = shell.members.iter().filter(|&&triangle| corners(triangle).iter().any(is_extreme));
        let spread = shell.members.iter().step_by(shell.members.len().div_ceil(CAVITY_SAMPLES));
        spread.chain(outermost.take(4 * CAVITY_SAMPLES)).map(middle).all(is_covered)
    };
    let flips: Vec<bool> = shells.iter().map(|shell| inside_out ^ (is_inward(shell) && !is_cavity(shell))).collect();
    for (shell, flip) in shells.iter().zip(flips) {
        shell.members.iter().for_each(|&triangle| turned[triangle] ^= flip);
    }
    let to_turn = surface.triangles.iter_mut().zip(turned).filter(|(_, turned)| *turned);
    to_turn.fold(0, |count, (triangle, _)| {
        triangle.swap(1, 2);
        count + 1
    })
}
