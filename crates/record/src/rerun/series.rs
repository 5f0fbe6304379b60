//! The lines of one entity of a plot.

use super::Sent;
use super::pen::{Pen, column};
use re_sdk::EntityPath;
use re_sdk::external::arrow::array::Float64Array;
use re_sdk_types::archetypes::{Scalars, SeriesLines};
use re_sdk_types::components::AggregationPolicy;
use re_sdk_types::datatypes::Rgba32;
use std::mem::take;
use std::sync::Arc;

const COLORS: [[u8; 3]; 12] = [
    [80, 160, 255],
    [255, 150, 60],
    [90, 210, 110],
    [240, 90, 100],
    [180, 140, 250],
    [240, 210, 70],
    [70, 210, 210],
    [240, 130, 200],
    [200, 200, 210],
    [170, 200, 70],
    [200, 150, 110],
    [150, 210, 255],
];

pub(super) fn color(index: usize, brightness: f32) -> Rgba32 {
    let [red, green, blue] = COLORS[index % COLORS.len()].map(|channel| (f32::from(channel) * brightness) as u8);
    Rgba32::from_rgb(red, green, blue)
}

pub(super) struct Series {
    path: EntityPath,
    /// Each line's name, and its colour's number.
    lines: Vec<(String, usize)>,
    /// Whether it is a target or a bound, which is drawn dim and wide, behind what it is for.
    is_reference: bool,
    /// If it keeps only the two ends of each level stretch: the share by which a value may stray from the first of those.
    slack: Option<f64>,
    /// How far its colours move on for each further simulation.
    color_stride: usize,
    is_described: bool,
    times: Vec<i64>,
    values: Vec<f64>,
}

impl Series {
    pub fn new(path: impl Into<EntityPath>, lines: impl IntoIterator<Item = (String, usize)>) -> Self {
        let lines: Vec<_> = lines.into_iter().collect();
        Self {
            path: path.into(),
            color_stride: lines.len(),
            lines,
            is_reference: false,
            slack: None,
            is_described: false,
            times: Vec::new(),
            values: Vec::new(),
        }
    }

    pub fn line(path: impl Into<EntityPath>, name: impl Into<String>, color: usize) -> Self {
        Self::new(path, [(name.into(), color)])
    }

    /// A line for each axis of `name`, which is number `number` of its plot.
    pub fn axes(path: impl Into<EntityPath>, name: &str, axes: [&str; 3], number: usize) -> Self {
        // Red, green and blue come first, as in the scene.
        let colors = [[3, 2, 0], [7, 9, 6], [1, 5, 4], [10, 8, 11]][number % 4];
        Self::new(path, axes.into_iter().zip(colors).map(|(axis, color)| (format!("{name} {axis}"), color)))
    }

    pub fn reference(self) -> Self {
        Self { is_reference: true, ..self }
    }

    pub fn changes(self) -> Self {
        self.changes_beyond(0.0)
    }

    pub fn changes_beyond(self, share: f64) -> Self {
        Self { slack: Some(share), ..self }
    }

    pub fn color_stride(self, color_stride: usize) -> Self {
        Self { color_stride, ..self }
    }

    /// `values` has one for each line. NaN leaves a gap.
    pub fn add(&mut self, time: i64, values: impl IntoIterator<Item = f64>) {
        self.values.extend(values);
        let (rows, width) = (self.times.len(), self.lines.len());
        let row = |index: usize| &self.values[index * width..][..width];
        let is_level = |slack: f64| {
            let is_near = |(value, first): (&f64, &f64)| {
                value.to_bits() == first.to_bits() || (value - first).abs() <= slack * first.abs()
            };
            rows >= 2 && [rows, rows - 1].into_iter().all(|index| row(index).iter().zip(row(rows - 2)).all(is_near))
        };
        if self.slack.is_some_and(is_level) {
            self.values.copy_within(rows * width.., (rows - 1) * width);
            self.values.truncate(rows * width);
            self.times.pop();
        }
        self.times.push(time);
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        let times = take(&mut self.times);
        let values = Arc::new(Float64Array::from(take(&mut self.values)));
        if !times.is_empty() && !std::mem::replace(&mut self.is_described, true) {
            let (brightness, width) = if self.is_reference { (0.55, 2.5) } else { (1.0, 1.0) };
            let mut look = SeriesLines::new()
                .with_names(self.lines.iter().map(|(name, _)| format!("{}{name}", pen.label)))
                .with_colors(self.lines.iter().map(|line| color(line.1 + pen.place * self.color_stride, brightness)))
                .with_widths([width]);
            if self.slack.is_some() {
                // The viewer would average the two sides of a jump, and draw the level stretch after it as a slope.
                look = look.with_aggregation_policy(AggregationPolicy::Off);
            }
            pen.constant(self.path.clone(), &look)?;
        }
        let lengths = std::iter::repeat_n(self.lines.len(), times.len());
        pen.rows(self.path.clone(), &times, [column(Scalars::descriptor_scalars(), values, lengths)])
    }
}

pub(super) fn send_all<'a>(pen: &Pen, series: impl IntoIterator<Item = &'a mut Series>) -> Sent {
    series.into_iter().try_for_each(|series| series.send(pen))
}
