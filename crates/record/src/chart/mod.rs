//! Line charts as plain data, and the layout that their SVG and their recording share.

pub(crate) mod figure;
mod scale;
mod svg;

/// A line chart.
///
/// A point that is not finite leaves a gap in its line. On a logarithmic x axis, so does one that is not
/// positive. On a logarithmic y axis, values under 10⁻¹⁶, such as a residual of zero, are drawn at 10⁻¹⁶.
///
/// ```
/// use stiction_record::{Axis, Chart, Series};
///
/// let mut chart = Chart::new("residual", "Convergence", Axis::linear("iteration"), Axis::logarithmic("m/s"));
/// chart.series.push(Series::new("canal", vec![[1.0, 1e-2], [2.0, 1e-7], [3.0, 0.0]]));
/// assert!(chart.svg().starts_with("<svg"));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chart {
    /// The stem of its file, and its part of an entity path.
    pub name: String,
    /// Shown above the plot.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The lines. An index has the same colour and dashes in every chart.
    pub series: Vec<Series>,
}

impl Chart {
    /// A chart with no series yet.
    pub fn new(name: impl Into<String>, title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { name: name.into(), title: title.into(), x, y, series: Vec::new() }
    }

    /// The text of an SVG file, on a white background.
    pub fn svg(&self) -> String {
        svg::Svg(self).to_string()
    }
}

/// One axis of a chart. Its range follows the data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Axis {
    /// The quantity and its unit.
    pub label: String,
    /// Whether equal distances are equal ratios.
    pub logarithmic: bool,
}

impl Axis {
    /// An axis with evenly spaced values.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), logarithmic: false }
    }

    /// An axis with evenly spaced decades.
    pub fn logarithmic(label: impl Into<String>) -> Self {
        Self { label: label.into(), logarithmic: true }
    }
}

/// One line of a chart.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Series {
    /// Shown in the legend.
    pub name: String,
    /// Each x and y, joined in this order.
    pub points: Vec<[f64; 2]>,
    /// The x, low and high of a shaded spread about the line. It may be empty.
    pub band: Vec<[f64; 3]>,
    /// Holds each value until the next x, and the last to the end of the axis, as in a Dolan-Moré profile.
    pub stepped: bool,
}

impl Series {
    /// Points joined by straight lines, with no band.
    pub fn new(name: impl Into<String>, points: Vec<[f64; 2]>) -> Self {
        Self { name: name.into(), points, band: Vec::new(), stepped: false }
    }
}
