//! One chart as static lines and labels, in the pixels of its figure.
//!
//! The viewer hangs a label centred under its point, in a font of about 12 pixels whatever the zoom.

use super::Sent;
use super::series::color;
use crate::Chart;
use crate::chart::figure::{Figure, HEIGHT, Point, SAMPLE, WIDTH, dashes, text_width};
use re_sdk::{EntityPath, RecordingStream};
use re_sdk_types::archetypes::{LineStrips2D, Points2D};
use re_sdk_types::components::Radius;
use re_sdk_types::datatypes::Rgba32;

const FONT_SIZE: f64 = 12.0;
/// From a label's point to its middle, at a usual zoom.
const HALF_LINE: f64 = 14.0;
const LEGEND_ROW: f64 = 26.0;
/// The viewer's lines have round ends, which would close the gaps between dashes as short as the SVG's.
const DASH_STRETCH: f64 = 1.7;
const TEXT: Rgba32 = Rgba32::from_rgb(215, 220, 228);

/// The least and greatest x, and the same of y, that a view must show.
pub(super) type Bounds = [[f64; 2]; 2];
/// The plot and its labels.
pub(super) const CHART_BOUNDS: Bounds = [[-80.0, WIDTH + 30.0], [-46.0, HEIGHT + 70.0]];

fn single(point: &Point) -> [f32; 2] {
    point.map(|coordinate| coordinate as f32)
}

fn strips(lines: &[Vec<Point>], radius: f32) -> LineStrips2D {
    LineStrips2D::new(lines.iter().map(|line| line.iter().map(single))).with_radii([Radius::new_ui_points(radius)])
}

/// Texts, each about its middle.
fn labels(labels: &[(Point, &str)]) -> Points2D {
    Points2D::new(labels.iter().map(|([x, y], _)| single(&[*x, y - HALF_LINE])))
        .with_labels(labels.iter().map(|(_, text)| *text))
        .with_show_labels(true)
        .with_radii([0.0])
}

/// Draws a chart under `origin`, with each series at the path of its part.
pub(super) fn chart(stream: &RecordingStream, origin: &EntityPath, chart: &Chart, parts: &[EntityPath]) -> Sent {
    let figure = Figure::new(chart);
    axes(stream, origin, chart, &figure)?;
    for (index, (curve, part)) in figure.curves.iter().zip(parts).enumerate() {
        let path = origin.join(&"series".into()).join(part);
        let lines: Vec<_> = curve.lines.iter().flat_map(|line| dashed(line, dashes(index))).collect();
        stream.log_static(path.clone(), &strips(&lines, 0.9).with_colors([color(index, 1.0)]).with_draw_order(3.0))?;
        if !curve.markers.is_empty() {
            let markers = Points2D::new(curve.markers.iter().map(single)).with_radii([Radius::new_ui_points(3.0)]);
            stream.log_static(path.join(&"markers".into()), &markers.with_colors([color(index, 1.0)]))?;
        }
        // A 2D view cannot fill a polygon, so a band shows as its two edges.
        if !curve.bands.is_empty() {
            let edges = strips(curve.bands.as_flattened(), 0.5).with_colors([color(index, 0.45)]);
            stream.log_static(path.join(&"band".into()), &edges.with_draw_order(2.0))?;
        }
    }
    Ok(())
}

fn axes(stream: &RecordingStream, origin: &EntityPath, chart: &Chart, figure: &Figure) -> Sent {
    // A label cannot be turned, so the y axis has its name on top.
    let mut texts = vec![
        ([WIDTH / 2.0, HEIGHT + 50.0], chart.x.label.as_str()),
        ([0.5 * text_width(&chart.y.label, FONT_SIZE) - 40.0, -29.0], chart.y.label.as_str()),
    ];
    let [mut minor, mut major] = [Vec::new(), Vec::new()];
    for tick in &figure.x_ticks {
        let x = WIDTH * tick.share;
        if tick.label.is_some() { &mut major } else { &mut minor }.push(vec![[x, 0.0], [x, HEIGHT]]);
        texts.extend(tick.label.as_deref().map(|label| ([x, HEIGHT + 21.0], label)));
    }
    for tick in &figure.y_ticks {
        let y = HEIGHT * (1.0 - tick.share);
        if tick.label.is_some() { &mut major } else { &mut minor }.push(vec![[0.0, y], [WIDTH, y]]);
        texts.extend(tick.label.as_deref().map(|label| ([-15.0 - 0.6 * text_width(label, FONT_SIZE), y], label)));
    }
    let frame = vec![vec![[0.0, 0.0], [WIDTH, 0.0], [WIDTH, HEIGHT], [0.0, HEIGHT], [0.0, 0.0]]];
    for (name, lines, grey, order) in [("minor", minor, 30, 0.0), ("major", major, 58, 0.5), ("frame", frame, 140, 1.0)]
    {
        let lines = strips(&lines, 0.5).with_colors([Rgba32::from_rgb(grey, grey, grey)]).with_draw_order(order);
        stream.log_static(origin.join(&format!("axes/{name}").into()), &lines)?;
    }
    texts.retain(|(_, text)| !text.is_empty());
    Ok(stream.log_static(origin.join(&"axes/labels".into()), &labels(&texts).with_colors([TEXT]))?)
}

/// Draws a sample of each line, and then its name.
pub(super) fn legend(
    stream: &RecordingStream,
    path: &EntityPath,
    chart: &Chart,
) -> Result<Bounds, Box<dyn std::error::Error>> {
    let sample = 1.25 * SAMPLE;
    let room = |name: &str| text_width(name, FONT_SIZE) + 28.0;
    let column = chart.series.iter().map(|series| room(&series.name)).fold(0.0, f64::max);
    let (mut samples, mut colors, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for (index, series) in chart.series.iter().enumerate() {
        let y = LEGEND_ROW * index as f64;
        samples.extend(dashed(&[[0.0, y], [sample, y]], dashes(index)));
        colors.resize(samples.len(), color(index, 1.0));
        names.push(([sample + 0.5 * room(&series.name), y], series.name.as_str()));
    }
    stream.log_static(path.join(&"lines".into()), &strips(&samples, 0.9).with_colors(colors))?;
    let colors = (0..names.len()).map(|index| color(index, 1.0));
    stream.log_static(path.join(&"names".into()), &labels(&names).with_colors(colors))?;
    Ok([[-12.0, sample + column], [-LEGEND_ROW, LEGEND_ROW * names.len() as f64]])
}

/// Cuts a line into dashes, which the viewer cannot do itself.
fn dashed(line: &[Point], pattern: &[f64]) -> Vec<Vec<Point>> {
    let (Some(&first), Some(&start)) = (pattern.first(), line.first()) else { return vec![line.to_vec()] };
    // Dashes and the gaps between them, in turn.
    let mut pieces = Vec::new();
    let mut piece = vec![start];
    let mut remaining = DASH_STRETCH * first;
    for (from, to) in line.iter().zip(&line[1..]) {
        let length = (to[0] - from[0]).hypot(to[1] - from[1]);
        while remaining < length {
            let cut = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * remaining / length);
            piece.push(cut);
            pieces.push(std::mem::replace(&mut piece, vec![cut]));
            remaining += DASH_STRETCH * pattern[pieces.len() % pattern.len()];
        }
        piece.push(*to);
        remaining -= length;
    }
    pieces.push(piece);
    pieces.into_iter().step_by(2).collect()
}
