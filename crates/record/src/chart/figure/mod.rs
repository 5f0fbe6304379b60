//! A chart's ticks and lines in pixels, from the plot's top left corner with y downwards.

mod thinning;

use super::scale::{Scale, Tick};
use super::{Chart, Series};
use crate::LEAST_RESIDUAL;
use thinning::thin;

pub(crate) type Point = [f64; 2];

/// The plot's size, without labels and legend.
pub(crate) const WIDTH: f64 = 560.0;
pub(crate) const HEIGHT: f64 = 380.0;
/// The length of a line's sample in the legend.
pub(crate) const SAMPLE: f64 = 36.0;
/// A series with no more points than this has a marker on each.
const FEW_POINTS: usize = 16;
/// Lengths drawn and skipped in turn. Five patterns and eight colours repeat only after 40 series.
const DASHES: [&[f64]; 5] = [&[], &[9.0, 3.0], &[2.0, 2.0], &[10.0, 3.0, 2.0, 3.0], &[5.0, 4.0]];

pub(crate) struct Figure {
    pub x_ticks: Vec<Tick>,
    pub y_ticks: Vec<Tick>,
    /// One for each series.
    pub curves: Vec<Curve>,
}

pub(crate) struct Curve {
    /// The pieces between gaps.
    pub lines: Vec<Vec<Point>>,
    pub markers: Vec<Point>,
    /// The lower and upper edge of each piece of the band.
    pub bands: Vec<[Vec<Point>; 2]>,
}

pub(crate) fn dashes(series: usize) -> &'static [f64] {
    DASHES[series % DASHES.len()]
}

/// A generous guess, since the reader's machine chooses the font.
pub(crate) fn text_width(text: &str, font_size: f64) -> f64 {
    let share = |letter: char| match letter {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | ' ' | ':' | '.' | ',' | '-' | '(' | ')' => 0.38,
        'm' | 'w' | 'M' | 'W' | '\u{2e80}'.. => 1.0,
        'A'..='Z' | '=' | '+' | '&' | '<' | '>' => 0.8,
        _ => 0.63,
    };
    font_size * text.chars().map(share).sum::<f64>()
}

impl Figure {
    pub fn new(chart: &Chart) -> Self {
        let drawable =
            |row: &[f64]| row.iter().all(|value| value.is_finite()) && (!chart.x.logarithmic || row[0] > 0.0);
        let points = || chart.series.iter().flat_map(|series| &series.points).filter(|point| drawable(*point));
        let bands = || chart.series.iter().flat_map(|series| &series.band).filter(|row| drawable(*row));

        // A band that reaches zero stops at the axis, but a line that does so takes the axis down to the floor.
        let heights = || {
            let edges = bands().flat_map(|&[_, low, high]| [low, high]);
            points().map(|point| point[1]).chain(edges.filter(|&y| !chart.y.logarithmic || y > 0.0))
        };
        let floor = match chart.y.logarithmic {
            false => f64::MIN,
            // Data that lies wholly under the floor is in some other unit.
            true if heights().all(|y| y < LEAST_RESIDUAL) && heights().any(|y| y > 0.0) => 0.0,
            true => LEAST_RESIDUAL,
        };
        let x = Scale::new(chart.x.logarithmic, points().map(|point| point[0]).chain(bands().map(|row| row[0])));
        let y = Scale::new(chart.y.logarithmic, heights().map(|y| y.max(floor)));
        let place = |point: Point| [WIDTH * x.share(point[0]), HEIGHT * (1.0 - y.share(point[1].max(floor)))];

        let curve = |series: &Series| {
            let pieces = || series.points.split(|point| !drawable(point)).filter(|piece| !piece.is_empty());
            let mut lines: Vec<Vec<Point>> = pieces().map(|piece| piece.iter().copied().map(place).collect()).collect();
            if series.stepped
                && let Some(line) = lines.last_mut()
            {
                line.push([WIDTH, line[line.len() - 1][1]]);
            }
            // A point between two gaps has no line to show it.
            let few = series.points.len() <= FEW_POINTS;
            let marked = lines.iter().filter(|line| !series.stepped && (few || line.len() == 1));
            let mut markers: Vec<Point> = marked.flatten().copied().collect();
            markers.dedup();
            let band = |piece: &[[f64; 3]]| {
                [1, 2].map(|edge| trace(piece.iter().map(|row| place([row[0], row[edge]])).collect(), series.stepped))
            };
            Curve {
                lines: lines
                    .into_iter()
                    .filter(|line| line.len() > 1)
                    .map(|line| trace(line, series.stepped))
                    .collect(),
                markers,
                bands: series.band.split(|row| !drawable(row)).filter(|piece| !piece.is_empty()).map(band).collect(),
            }
        };
        let curves = chart.series.iter().map(curve).collect();
        Self { x_ticks: x.ticks, y_ticks: y.ticks, curves }
    }
}

/// The corners of a line that can be seen.
fn trace(points: Vec<Point>, stepped: bool) -> Vec<Point> {
    if !stepped {
        return thin(&points);
    }
    let stairs = points.windows(2).flat_map(|pair| [[pair[1][0], pair[0][1]], pair[1]]);
    thin(&points.iter().copied().take(1).chain(stairs).collect::<Vec<_>>())
}
