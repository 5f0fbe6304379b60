//! Charts as drawings under `charts/`, with their numbers under `values/`. Rerun's own plots have no
//! logarithmic axis and all share one timeline, so each chart is drawn in a 2D view.

use super::blueprint::{self, ChartView, LegendView, POINT_TIMELINE};
use super::outlet::Outlet;
use super::{Destination, Sent, drawing};
use crate::{Chart, Error, Series};
use re_sdk::log::TimeColumn;
use re_sdk::{EntityPath, RecordingStream};
use re_sdk_types::archetypes::Scalars;
use std::collections::HashSet;

/// Records charts, laid out in a grid beside their legend, and waits until all is written.
///
/// A chart is drawn under `charts/CHART`. The numbers of its series are scalars on the `point` timeline, at
/// `values/CHART/SERIES/x`, `y` and `band`. A name that is empty or already taken gets a number.
pub fn record_charts(destination: &Destination, name: &str, charts: &[Chart]) -> Result<(), Error> {
    let outlet = Outlet::open(destination, name)?;
    outlet.explain(send(&outlet.stream, charts))?;
    outlet.close()
}

fn send(stream: &RecordingStream, charts: &[Chart]) -> Sent {
    let mut views = Vec::new();
    for (chart, part) in charts.iter().zip(parts(charts.iter().map(|chart| chart.name.as_str()))) {
        let [origin, values] = ["charts", "values"].map(|root| EntityPath::from(root).join(&part));
        let parts = parts(names(chart));
        drawing::chart(stream, &origin, chart, &parts)?;
        for (series, part) in chart.series.iter().zip(&parts) {
            send_values(stream, &values.join(part), series)?;
        }
        views.push(ChartView { chart, origin, values });
    }
    blueprint::send_charts(stream, &views, &legends(stream, charts)?)
}

/// Draws one legend for all charts that have the same series. Labels do not shrink with their view, so a
/// legend inside each chart's view would not fit.
fn legends(stream: &RecordingStream, charts: &[Chart]) -> Result<Vec<LegendView>, Box<dyn std::error::Error>> {
    let mut groups: Vec<Vec<&Chart>> = Vec::new();
    for chart in charts.iter().filter(|chart| !chart.series.is_empty()) {
        match groups.iter_mut().find(|group| names(group[0]).eq(names(chart))) {
            Some(group) => group.push(chart),
            None => groups.push(vec![chart]),
        }
    }
    let legend = |(index, group): (usize, &Vec<&Chart>)| {
        let titles: Vec<&str> = group.iter().map(|chart| chart.title.as_str()).collect();
        let title = if groups.len() == 1 { "legend".into() } else { titles.join(", ") };
        let origin = EntityPath::from(format!("legends/{index}"));
        Ok(LegendView { bounds: drawing::legend(stream, &origin, group[0])?, title, origin })
    };
    groups.iter().enumerate().map(legend).collect()
}

fn names(chart: &Chart) -> impl Iterator<Item = &str> {
    chart.series.iter().map(|series| series.name.as_str())
}

/// A different path of one part for each name, whatever characters it holds.
fn parts<'a>(names: impl Iterator<Item = &'a str>) -> Vec<EntityPath> {
    let mut taken = HashSet::from([String::new()]);
    let part = |name: &str| {
        let mut part = name.to_string();
        let mut number = 1;
        while !taken.insert(part.clone()) {
            number += 1;
            part = format!("{name}-{number}");
        }
        EntityPath::new(vec![super::part(&part)])
    };
    names.map(part).collect()
}

fn send_values(stream: &RecordingStream, path: &EntityPath, series: &Series) -> Sent {
    let column = |axis: usize| series.points.iter().map(|point| point[axis]).collect::<Vec<_>>();
    for (name, values, width) in [("x", column(0), 1), ("y", column(1), 1), ("band", series.band.concat(), 3)] {
        let rows = values.len() / width;
        if rows > 0 {
            let indices = [TimeColumn::new_sequence(POINT_TIMELINE, 0..rows as i64)];
            stream.send_columns(path.join(&name.into()), indices, Scalars::new(values).columns(vec![width; rows])?)?;
        }
    }
    Ok(())
}
