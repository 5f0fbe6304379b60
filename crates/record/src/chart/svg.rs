//! A chart as SVG, with no scripts or style sheets, which sites strip.

use super::Chart;
use super::figure::{Curve, Figure, HEIGHT, Point, SAMPLE, WIDTH, dashes, text_width};
use std::fmt::{Display, Formatter, Result, Write};

/// The hues of the recordings, dark enough for white paper.
const COLORS: [&str; 8] = ["#1f6fc5", "#e8710a", "#22913f", "#d1242f", "#8250df", "#9a7400", "#0b9fad", "#d6459f"];
/// In pixels, as are all lengths here.
const FONT_SIZE: f64 = 13.0;
const LEGEND_FONT_SIZE: f64 = 12.0;
const TITLE_FONT_SIZE: f64 = 16.0;
const LEGEND_ROW: f64 = 17.5;
const LEGEND_LEFT: f64 = WIDTH + 24.0;
/// The room above and below the plot.
const TOP: f64 = 44.0;
const BOTTOM: f64 = 56.0;

pub(super) struct Svg<'a>(pub &'a Chart);

impl Display for Svg<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let chart = self.0;
        let figure = Figure::new(self.0);
        let labels = figure.y_ticks.iter().filter_map(|tick| tick.label.as_deref());
        let left = (44.0 + labels.map(|label| text_width(label, FONT_SIZE)).fold(0.0, f64::max)).ceil();
        let names = chart.series.iter().map(|series| SAMPLE + 8.0 + text_width(&series.name, LEGEND_FONT_SIZE));
        let right = (LEGEND_LEFT + names.fold(0.0, f64::max)).max(1.1 * text_width(&chart.title, TITLE_FONT_SIZE));
        let width = (left + right + 12.0).ceil();
        let height = (TOP + (HEIGHT + BOTTOM).max(LEGEND_ROW * chart.series.len() as f64 + 12.0)).ceil();

        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
        write!(out, r#"viewBox="0 0 {width} {height}" font-size="{FONT_SIZE}" "#)?;
        writeln!(out, r#"font-family="Helvetica, Arial, 'DejaVu Sans', sans-serif">"#)?;
        let title = Text(&chart.title);
        writeln!(out, "<title>{title}</title>")?;
        writeln!(out, r#"<rect width="{width}" height="{height}" fill="white"/>"#)?;
        writeln!(out, r##"<g transform="translate({left} {TOP})" fill="#1f2328">"##)?;
        writeln!(out, r#"<text y="-16" font-size="{TITLE_FONT_SIZE}" font-weight="bold">{title}</text>"#)?;
        grid(out, &figure)?;
        axes(out, chart, &figure, left)?;
        // Bands go under all lines, and are paler where many may overlap.
        let opacity =
            if figure.curves.iter().filter(|curve| !curve.bands.is_empty()).count() > 6 { 0.07 } else { 0.15 };
        for (curve, color) in figure.curves.iter().zip(COLORS.iter().cycle()) {
            for [lower, upper] in &curve.bands {
                let outline = Points(lower.iter().chain(upper.iter().rev()));
                writeln!(out, r#"<polygon points="{outline}" fill="{color}" fill-opacity="{opacity}"/>"#)?;
            }
        }
        for (index, (series, curve)) in chart.series.iter().zip(&figure.curves).enumerate() {
            line(out, index, &series.name, curve)?;
        }
        legend(out, chart)?;
        writeln!(out, "</g>\n</svg>")
    }
}

fn grid(out: &mut Formatter, figure: &Figure) -> Result {
    for (major, color) in [(false, "#f0f2f4"), (true, "#d5dae0")] {
        write!(out, r#"<path stroke="{color}" d="M0 0"#)?;
        for tick in figure.x_ticks.iter().filter(|tick| tick.label.is_some() == major) {
            write!(out, "M{:.1} 0v{HEIGHT}", WIDTH * tick.share)?;
        }
        for tick in figure.y_ticks.iter().filter(|tick| tick.label.is_some() == major) {
            write!(out, "M0 {:.1}h{WIDTH}", HEIGHT * (1.0 - tick.share))?;
        }
        writeln!(out, r#""/>"#)?;
    }
    writeln!(out, r##"<rect width="{WIDTH}" height="{HEIGHT}" fill="none" stroke="#59636e"/>"##)
}

fn axes(out: &mut Formatter, chart: &Chart, figure: &Figure, left: f64) -> Result {
    writeln!(out, r#"<g class="x-ticks" text-anchor="middle" transform="translate(0 {})">"#, HEIGHT + 20.0)?;
    for (share, label) in figure.x_ticks.iter().filter_map(|tick| Some((tick.share, tick.label.as_ref()?))) {
        writeln!(out, r#"<text x="{:.1}">{}</text>"#, WIDTH * share, Number(label))?;
    }
    writeln!(out, r#"</g><g class="y-ticks" text-anchor="end" transform="translate(-7 4.5)">"#)?;
    for (share, label) in figure.y_ticks.iter().filter_map(|tick| Some((tick.share, tick.label.as_ref()?))) {
        writeln!(out, r#"<text y="{:.1}">{}</text>"#, HEIGHT * (1.0 - share), Number(label))?;
    }
    writeln!(out, r#"</g><g text-anchor="middle" font-size="{}">"#, FONT_SIZE + 1.0)?;
    writeln!(out, r#"<text x="{}" y="{}">{}</text>"#, WIDTH / 2.0, HEIGHT + 43.0, Text(&chart.x.label))?;
    let along = -HEIGHT / 2.0;
    let across = 22.0 - left;
    let label = Text(&chart.y.label);
    writeln!(out, r#"<text transform="rotate(-90)" x="{along}" y="{across}">{label}</text></g>"#)
}

fn line(out: &mut Formatter, index: usize, name: &str, curve: &Curve) -> Result {
    writeln!(out, r#"<g class="series" {}><title>{}</title>"#, Stroke(index), Text(name))?;
    for line in &curve.lines {
        writeln!(out, r#"<polyline points="{}"/>"#, Points(line.iter()))?;
    }
    for [x, y] in &curve.markers {
        let color = COLORS[index % COLORS.len()];
        writeln!(out, r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{color}" stroke="none"/>"#)?;
    }
    writeln!(out, "</g>")
}

fn legend(out: &mut Formatter, chart: &Chart) -> Result {
    writeln!(out, r#"<g class="legend" font-size="{LEGEND_FONT_SIZE}" transform="translate({LEGEND_LEFT} 6)">"#)?;
    for (index, series) in chart.series.iter().enumerate() {
        let y = LEGEND_ROW * index as f64;
        write!(out, r#"<path d="M0 {y}h{SAMPLE}" {}/>"#, Stroke(index))?;
        writeln!(out, r#"<text x="{}" y="{}">{}</text>"#, SAMPLE + 8.0, y + 4.0, Text(&series.name))?;
    }
    writeln!(out, "</g>")
}

/// The attributes of the line of the series with this index.
struct Stroke(usize);

impl Display for Stroke {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let color = COLORS[self.0 % COLORS.len()];
        write!(out, r#"fill="none" stroke="{color}" stroke-width="1.8" stroke-linejoin="round""#)?;
        let lengths: Vec<String> = dashes(self.0).iter().map(f64::to_string).collect();
        if lengths.is_empty() { Ok(()) } else { write!(out, r#" stroke-dasharray="{}""#, lengths.join(" ")) }
    }
}

struct Points<I>(I);

impl<'a, I: Iterator<Item = &'a Point> + Clone> Display for Points<I> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let separators = std::iter::once("").chain(std::iter::repeat(" "));
        self.0.clone().zip(separators).try_for_each(|([x, y], separator)| write!(out, "{separator}{x:.1},{y:.1}"))
    }
}

/// A tick's label, with a true minus sign and a raised exponent.
struct Number<'a>(&'a str);

impl Display for Number<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let label = self.0.replace('-', "−");
        let Some((factor, exponent)) = label.split_once('e') else { return out.write_str(&label) };
        if factor != "1" {
            write!(out, "{factor}×")?;
        }
        write!(out, r#"10<tspan dy="-5" font-size="10">{exponent}</tspan>"#)
    }
}

/// Any text, as the content of an element.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            // XML cannot hold most of these, even escaped.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => out.write_char(' '),
            _ => out.write_char(letter),
        })
    }
}
