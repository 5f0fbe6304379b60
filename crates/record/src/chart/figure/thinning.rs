//! Drops the points of a line that make no difference to its picture.

use super::Point;

/// How far, in pixels, straightening may move a line.
const TOLERANCE: f64 = 0.25;
/// Straightening is quadratic at worst, so it takes this many points at a time.
const STRETCH: usize = 256;

pub(super) fn thin(points: &[Point]) -> Vec<Point> {
    // Within one column of pixels, the first, the last and the two extremes cover all others.
    let mut outline = Vec::new();
    for column in points.chunk_by(|a, b| a[0].round() == b[0].round()) {
        let by_height = |&a: &usize, &b: &usize| column[a][1].total_cmp(&column[b][1]);
        let top = (0..column.len()).min_by(by_height).unwrap_or(0);
        let bottom = (0..column.len()).max_by(by_height).unwrap_or(0);
        outline.extend([0, top.min(bottom), top.max(bottom), column.len() - 1].map(|index| column[index]));
    }
    outline.dedup();
    let mut kept = Vec::new();
    for stretch in outline.chunks(STRETCH) {
        kept.push(stretch[0]);
        straighten(stretch, &mut kept);
    }
    kept.dedup();
    kept
}

/// Douglas and Peucker's method: split at the point furthest from the chord. Adds all corners but the first.
fn straighten(points: &[Point], kept: &mut Vec<Point>) {
    let first = points[0];
    let last = points[points.len() - 1];
    let distances = (1..points.len() - 1).map(|index| (index, distance(points[index], first, last)));
    match distances.max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((corner, distance)) if distance > TOLERANCE => {
            straighten(&points[..=corner], kept);
            straighten(&points[corner..], kept);
        }
        _ => kept.push(last),
    }
}

/// From a point to a segment.
fn distance(point: Point, from: Point, to: Point) -> f64 {
    let [[x, y], [run, rise]] = [point, to].map(|end| [end[0] - from[0], end[1] - from[1]]);
    let along = ((x * run + y * rise) / (run * run + rise * rise).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (x - along * run).hypot(y - along * rise)
}
