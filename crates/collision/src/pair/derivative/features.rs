//! The points of two meshes' features on the tape.

use crate::pair::{SAME_POINT, TracedPoint};
use crate::shape::mesh::{INSET, Kind, Polyhedron, Sweep};
use crate::tolerances::MARGIN;
use crate::{Point, Vector};
use stiction_tape::{Frame, Scalar, Triple};

/// As `telling_times`.
fn telling_time(start: Scalar, end: Scalar, level: f64) -> Scalar {
    if start.value <= level {
        0.0.into()
    } else if end.value < level {
        (start - level) / (start - end)
    } else {
        f64::from(start.value >= MARGIN).into()
    }
}

/// The point that is `seen`, if its key names features that are there; and the gap of the same material points at the last
/// of the `poses`. There is one pair of those, or two for features that are swept.
pub(crate) fn trace_features(
    meshes: [&Polyhedron; 2],
    poses: &[[Frame; 2]],
    seen: &Point,
) -> Option<(TracedPoint, Scalar)> {
    let features = Sweep::new(meshes, poses[0].map(|pose| [pose.value(); 2]), 0.0, 0.0).features_of(seen.key)?;
    let (moving, fixed) = (features.moving as usize, features.fixed as usize);
    let own = usize::from(matches!(features.kind, Kind::SecondCorner));
    let mesh = meshes[own];
    let other = meshes[1 - own];

    // All is in the other mesh's frame, at the start and at the end.
    let start = poses[0][1 - own].sees(&poses[0][own]);
    let motion = [start, poses.get(1).map_or(start, |end| end[1 - own].sees(&end[own]))];
    let axes = poses[0][1 - own].rotation;
    let in_world = |path: [Triple; 2], normal: Triple, base: Vector| {
        let [gap, end] = path.map(|position| normal.dot(position - base));
        let arms = [path[0] - start.position, path[0].add_scaled(normal, -gap)].map(|arm| axes.apply(arm));
        (TracedPoint { arms, normal: axes.apply(normal), gap }.swapped_if(own == 1), end)
    };
    let is_seen = |(point, _): &(TracedPoint, Scalar)| {
        (point.arms[0].value - seen.arms[0]).norm() < SAME_POINT && (point.normal.value - seen.normal).norm() < 1e-3
    };

    let Kind::Edges = features.kind else {
        let vertex = mesh.vertex(mesh.corner(moving).vertex);
        let normal = other.facets[fixed].normal.into();
        return Some(in_world(motion.map(|pose| pose.place(vertex)), normal, other.corners(fixed)[0])).filter(is_seen);
    };
    let (ends, other_ends) = (mesh.edge(moving).ends, other.edge(fixed).ends);
    let base = other.vertex(other_ends[0]);
    let direction = mesh.vertex(ends[1]) - mesh.vertex(ends[0]);
    let across = start.rotation.apply(direction).cross(other.vertex(other_ends[1]) - base).normalize();
    let normal = across * (axes.value * across.value).dot(&seen.normal).signum();

    let path = motion.map(|pose| ends.map(|end| pose.place(mesh.vertex(end))));
    let inset = motion.map(|pose| ends.map(|end| pose.place(mesh.inset_vertex(end))));
    let [other_from, other_to] = other_ends.map(|end| other.inset_vertex(end));
    let crossing = |time: Scalar| {
        let [from, to] = [0, 1].map(|end| inset[0][end].lerp(inset[1][end], time));
        let sideways = normal.cross(other_to - other_from);
        let share = ((from - other_from).dot(sideways) / (from - to).dot(sideways)).clamp([0.0, 1.0]);
        in_world(path.map(|[from, to]| from.lerp(to, share)), normal, base)
    };
    let last = crossing(1.0.into());
    if poses.len() == 1 {
        return Some(last).filter(is_seen);
    }
    let distance = |own: &(TracedPoint, Scalar)| (own.0.arms[0].value - seen.arms[0]).norm();
    let candidates = [0.0, -3.0 * INSET].map(|level| crossing(telling_time(last.0.gap, last.1, level)));
    candidates.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).filter(is_seen)
}
