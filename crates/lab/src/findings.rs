//! Results as tables and charts.

use crate::Error;
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};
use stiction_record::{Chart, check_outputs};

/// A value, and how it is printed.
pub(crate) struct Cell(Value, String);

impl Cell {
    /// With two digits in scientific notation.
    pub fn error(value: f64) -> Self {
        Self::shown(value, format!("{value:.1e}"))
    }

    /// With three digits, or as a whole number.
    pub fn number(value: f64) -> Self {
        let decimals =
            if value.fract() == 0.0 { 0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0) as usize };
        Self::shown(value, format!("{value:.decimals$}"))
    }

    fn shown(value: f64, text: String) -> Self {
        if value.is_finite() { Self(json!(value), text) } else { Self(Value::Null, "-".into()) }
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self(json!(count), count.to_string())
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self(json!(text), text.into())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self(json!(text), text)
    }
}

pub(crate) struct Table {
    title: String,
    /// Each column's heading and its key in JSON.
    columns: Vec<(String, &'static str)>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(
        title: impl Into<String>,
        columns: &[(&str, &'static str)],
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let columns = columns.iter().map(|&(heading, key)| (heading.into(), key)).collect();
        Self { title: title.into(), columns, rows: rows.into_iter().collect() }
    }

    /// Puts `subject` before the title.
    pub fn about(self, subject: &str) -> Self {
        Self { title: format!("{subject}{}", self.title), ..self }
    }

    /// As Markdown, with even columns.
    fn text(&self) -> String {
        let mut lines: Vec<Vec<&str>> = vec![self.columns.iter().map(|column| column.0.as_str()).collect()];
        lines.push(vec!["---"; self.columns.len()]);
        lines.extend(self.rows.iter().map(|row| row.iter().map(|cell| cell.1.as_str()).collect()));
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let line = |cells: &Vec<&str>| {
            let padded = cells.iter().enumerate().map(|(column, cell)| format!("| {cell:<0$} ", width(column)));
            padded.collect::<String>() + "|\n"
        };
        format!("{}\n\n{}", self.title, lines.iter().map(line).collect::<String>())
    }

    pub fn rows_json(&self) -> Vec<Map<String, Value>> {
        let row = |cells: &Vec<Cell>| {
            self.columns.iter().zip(cells).map(|(column, cell)| (column.1.into(), cell.0.clone())).collect()
        };
        self.rows.iter().map(row).collect()
    }
}

/// What a race or an experiment found.
#[derive(Default)]
pub struct Findings {
    pub(crate) tables: Vec<Table>,
    pub(crate) charts: Vec<Chart>,
    /// Further members of the JSON object.
    pub(crate) details: Map<String, Value>,
}

impl Findings {
    /// The tables, as Markdown.
    pub fn text(&self) -> String {
        self.tables.iter().map(Table::text).collect::<Vec<_>>().join("\n")
    }

    /// The tables, the charts' points, and for a race each solver's result on each case. A figure that does not exist is null.
    pub fn json(&self) -> Value {
        let table = |table: &Table| json!({ "title": table.title, "rows": table.rows_json() });
        let chart = |chart: &Chart| {
            let series: Vec<_> =
                chart.series.iter().map(|series| json!({ "name": series.name, "points": series.points })).collect();
            json!({ "name": chart.name, "title": chart.title, "x": chart.x.label, "y": chart.y.label, "series": series })
        };
        let mut object = self.details.clone();
        object.insert("tables".into(), self.tables.iter().map(table).collect());
        object.insert("charts".into(), self.charts.iter().map(chart).collect());
        object.into()
    }

    /// The curves.
    pub fn charts(&self) -> &[Chart] {
        &self.charts
    }

    /// Writes each chart as `NAME.svg` into a folder, which is made if need be. Returns the files, each of which appears
    /// whole or not at all. It fails rather than replace one of `kept`.
    pub fn write_svg(&self, folder: &Path, kept: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
        let blame =
            |path: &Path, cause: std::io::Error| Error(format!("{}: cannot write the chart: {cause}", path.display()));
        let write = |chart: &Chart| {
            std::fs::create_dir_all(folder).map_err(|cause| blame(folder, cause))?;
            let path = folder.join(format!("{}.svg", chart.name));
            let draft = path.with_added_extension("partial");
            check_outputs(kept, &[path.clone(), draft.clone()]).map_err(Error::of)?;
            let written = std::fs::write(&draft, chart.svg()).and_then(|()| std::fs::rename(&draft, &path));
            written.inspect_err(|_| drop(std::fs::remove_file(&draft))).map_err(|cause| blame(&path, cause))?;
            Ok(path)
        };
        self.charts.iter().map(write).collect()
    }
}
