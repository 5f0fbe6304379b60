//! A chart's SVG, read as a person would read it: by its tick labels.

use roxmltree::{Document, Node};
use stiction_record::{Axis, Chart, Series};

fn chart(logarithmic: [bool; 2], series: impl IntoIterator<Item = Series>) -> Chart {
    let [x, y] = logarithmic.map(|logarithmic| if logarithmic { Axis::logarithmic("") } else { Axis::linear("") });
    let mut chart = Chart::new("name", "title", x, y);
    chart.series.extend(series);
    chart
}

fn groups<'a>(document: &'a Document, class: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    document.descendants().filter(move |node| node.attribute("class") == Some(class))
}

fn number(node: Node, attribute: &str) -> f64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

/// The pixel and value of each label of the axis `x` or `y`.
fn ticks(document: &Document, axis: &str) -> Vec<[f64; 2]> {
    let tick = |label: Node| {
        let mut text = label.text().unwrap().to_string();
        if let Some(exponent) = label.first_element_child() {
            text = format!("{}e{}", text.strip_suffix("×10").unwrap_or("1"), exponent.text().unwrap());
        }
        [number(label, axis), text.replace('−', "-").parse().unwrap()]
    };
    groups(document, &format!("{axis}-ticks"))
        .flat_map(|group| group.children().filter(Node::is_element))
        .map(tick)
        .collect()
}

/// The corners of each `polyline` or `polygon`, or the centre of each `circle`.
fn shapes(document: &Document, tag: &str) -> Vec<Vec<[f64; 2]>> {
    let corner = |pair: &str| <[&str; 2]>::from(pair.split_once(',').unwrap()).map(|text| text.parse().unwrap());
    let shape = |node: Node| match node.attribute("points") {
        Some(points) => points.split(' ').map(corner).collect(),
        None => vec![[number(node, "cx"), number(node, "cy")]],
    };
    document.descendants().filter(|node| node.has_tag_name(tag)).map(shape).collect()
}

#[track_caller]
fn assert_drawn(chart: &Chart, tag: &str, expected: &[&[[f64; 2]]]) {
    let svg = chart.svg();
    let document = Document::parse(&svg).unwrap();
    let drawn = shapes(&document, tag);
    assert!(drawn.iter().map(Vec::len).eq(expected.iter().map(|shape| shape.len())), "{drawn:?}");
    for (index, name, axis) in [(0, "x", &chart.x), (1, "y", &chart.y)] {
        let ticks = ticks(&document, name);
        let scaled = |value: f64| if axis.logarithmic { value.log10() } else { value };
        let [from, low] = ticks[0];
        let [to, high] = ticks[ticks.len() - 1];
        let points = drawn.iter().flatten().zip(expected.concat()).map(|(pixel, point)| [pixel[index], point[index]]);
        for [pixel, value] in points.chain(ticks) {
            let wanted = from + (to - from) * (scaled(value) - scaled(low)) / (scaled(high) - scaled(low));
            assert!((pixel - wanted).abs() < 0.3, "{name} = {value} is at {pixel}, not {wanted}");
        }
    }
}

#[test]
fn points_lie_where_the_axes_say() {
    for (logarithmic, points) in [
        ([false, false], [[-0.3, 12.0], [0.1, -40.0], [0.7, 95.0]]),
        ([false, false], [[1e-9, 3e7], [2e-9, 9e8], [7e-9, 1e8]]),
        ([true, true], [[3.0, 0.2], [40.0, 1e-13], [25e3, 3e-5]]),
        ([true, true], [[1.0, 3e-22], [1.1, 4e-21], [1.7, 7e-22]]),
        ([true, false], [[1.0, 0.1], [2.0, 0.9], [64.0, 1.0]]),
    ] {
        let chart = chart(logarithmic, [Series::new("line", points.into())]);
        assert_drawn(&chart, "polyline", &[&points]);
        assert_drawn(&chart, "circle", &[&points[..1], &points[1..2], &points[2..]]);
    }
}

#[test]
fn a_profile_holds_each_value_and_ignores_what_was_never_solved() {
    let mut profile = Series::new("profile", vec![[1.0, 0.25], [8.0, 0.5], [f64::INFINITY, 1.0]]);
    profile.stepped = true;
    let other = [[1.0, 0.0], [100.0, 1.0]];
    let chart = chart([true, false], [profile, Series::new("other", other.into())]);
    assert_drawn(&chart, "polyline", &[&[[1.0, 0.25], [8.0, 0.25], [8.0, 0.5], [100.0, 0.5]], &other]);
}

#[test]
fn a_band_that_reaches_zero_stops_at_the_axis() {
    let mut series = Series::new("line", vec![[0.0, 1.0], [1.0, 1e-3]]);
    series.band = vec![[0.0, 0.1, 10.0], [1.0, 0.0, 0.01]];
    assert_drawn(&chart([false, true], [series]), "polygon", &[&[[0.0, 0.1], [1.0, 1e-3], [1.0, 0.01], [0.0, 10.0]]]);
}

#[test]
fn a_zero_residual_lies_on_the_floor_and_a_missing_one_leaves_a_gap() {
    let points = vec![[0.0, 1.0], [1.0, 0.1], [2.0, 1e-3], [3.0, f64::NAN], [4.0, 1e-9], [10.0, 0.0]];
    let chart = chart([true, true], [Series::new("line", points)]);
    assert_drawn(&chart, "polyline", &[&[[1.0, 0.1], [2.0, 1e-3]], &[[4.0, 1e-9], [10.0, 1e-16]]]);
}

#[test]
fn any_values_give_labelled_axes_and_stay_inside_them() {
    let values =
        [0.0, -1.0, 1.0, 1.0 + f64::EPSILON, 3e-9, 5e-324, 1e-300, f64::MAX, f64::MIN, f64::INFINITY, f64::NAN];
    let pairs = values.into_iter().flat_map(|a| values.map(|b| vec![[a, a], [b, b]]));
    for points in pairs.chain([Vec::new()]) {
        for (logarithmic, stepped) in [(false, false), (false, true), (true, false), (true, true)] {
            let mut series = Series::new("line", points.clone());
            (series.stepped, series.band) = (stepped, points.iter().map(|&[x, y]| [x, -y, y]).collect());
            let svg = chart([logarithmic; 2], [series]).svg();
            let document = Document::parse(&svg).unwrap();
            for ticks in ["x", "y"].map(|axis| ticks(&document, axis)) {
                assert!((2..=12).contains(&ticks.len()), "{points:?}: {ticks:?}");
                assert!(ticks.is_sorted_by(|a, b| a[1] < b[1] && (a[0] - b[0]).abs() > 20.0), "{points:?}: {ticks:?}");
            }
            let frame = document.descendants().rfind(|node| node.has_tag_name("rect")).unwrap();
            let [across, down] = ["width", "height"].map(|side| 0.0..=number(frame, side));
            let corners = ["polyline", "polygon", "circle"].map(|tag| shapes(&document, tag).concat()).concat();
            assert!(corners.iter().all(|[x, y]| across.contains(x) && down.contains(y)), "{points:?}: {corners:?}");
        }
    }
}

#[test]
fn any_text_survives() {
    let text = "<a href=\"x\">&amp; 'Moré' ]]> µs";
    let mut chart = Chart::new("name", text, Axis::linear(text), Axis::linear(text));
    chart.series = vec![Series::new(text, Vec::new()), Series::new("a\0b\u{ffff}c", Vec::new())];
    let svg = chart.svg();
    let document = Document::parse(&svg).unwrap();
    let count =
        |text| document.descendants().filter(|node| node.has_tag_name("text") && node.text() == Some(text)).count();
    assert_eq!([count(text), count("a b c")], [4, 1]);
}

#[test]
fn each_series_has_its_own_style_which_the_legend_repeats() {
    let svg = chart([false; 2], (0..24).map(|index| Series::new(index.to_string(), Vec::new()))).svg();
    let document = Document::parse(&svg).unwrap();
    let style = |node: Node| ["stroke", "stroke-dasharray"].map(|name| node.attribute(name).map(String::from));
    let styles: Vec<_> = groups(&document, "series").map(style).collect();
    assert_eq!(styles.iter().collect::<std::collections::HashSet<_>>().len(), 24);
    let legend = groups(&document, "legend").next().unwrap();
    assert!(legend.children().filter(|node| node.has_tag_name("path")).map(style).eq(styles));
}

#[test]
fn a_long_series_makes_a_small_file_that_keeps_its_spike() {
    let points = (0..=500_000).map(|index| [f64::from(index), if index == 123_456 { 1.0 } else { 0.0 }]);
    let svg = chart([false; 2], [Series::new("line", points.collect())]).svg();
    let document = Document::parse(&svg).unwrap();
    let [top, _] = ticks(&document, "y").into_iter().find(|tick| tick[1] == 1.0).unwrap();
    assert_eq!(shapes(&document, "polyline")[0].iter().filter(|corner| corner[1] == top).count(), 1);
    assert!(svg.len() < 3000, "{}", svg.len());
}
