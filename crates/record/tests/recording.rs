//! Recordings of charts and of iterations, read back.

mod read_back;

use re_chunk::{Chunk, EntityPath};
use re_log_types::EntityPathPart;
use read_back::Recording;
use stiction::{Body, Builder, Mass, Shape, Simulation};
use stiction_record::{Axis, Chart, Destination, Recorder, RecorderOptions, Series, record_charts};

fn path(parts: &[&str]) -> EntityPath {
    parts.iter().copied().map(EntityPathPart::new).collect()
}

impl Recording {
    fn chunks(&self, parts: &[&str]) -> impl Iterator<Item = &Chunk> {
        self.data.iter().filter(move |chunk| chunk.entity_path() == &path(parts))
    }

    fn scalars(&self, parts: &[&str]) -> Vec<f64> {
        self.chunks(parts)
            .flat_map(|chunk| chunk.iter_slices::<f64>("Scalars:scalars".into()))
            .flatten()
            .copied()
            .collect()
    }

    fn has_view_of(&self, parts: &[&str]) -> bool {
        let origins =
            self.blueprint.iter().flat_map(|chunk| chunk.iter_slices::<String>("ViewBlueprint:space_origin".into()));
        origins.flatten().any(|origin| EntityPath::from(origin.as_str()) == path(parts))
    }
}

fn chart(name: &str, series: &[&str]) -> Chart {
    let mut chart = Chart::new(name, "title", Axis::logarithmic("x"), Axis::logarithmic("y"));
    let line = |(index, name): (usize, &&str)| Series::new(*name, vec![[1.0, index as f64], [100.0, 1e-9]]);
    chart.series.extend(series.iter().enumerate().map(line));
    chart
}

#[test]
fn charts_keep_their_numbers_under_any_names() {
    let name = "a/b \"c\"";
    let solver = "acary:penalty=di-cairano/2";
    let mut first = chart(name, &[solver, solver, ""]);
    first.series[0].band = vec![[1.0, 0.5, f64::INFINITY]];
    let recording = Recording::of(|file| record_charts(file, "race", &[first, chart(name, &["pgs"])]));

    assert_eq!(recording.scalars(&["values", name, solver, "x"]), [1.0, 100.0]);
    assert_eq!(recording.scalars(&["values", name, solver, "y"]), [0.0, 1e-9]);
    assert_eq!(recording.scalars(&["values", name, solver, "band"]), [1.0, 0.5, f64::INFINITY]);
    assert_eq!(recording.scalars(&["values", name, &format!("{solver}-2"), "y"]), [1.0, 1e-9]);
    assert_eq!(recording.scalars(&["values", name, "-2", "y"]), [2.0, 1e-9]);
    for (name, series) in [(name, solver), (&format!("{name}-2"), "pgs")] {
        assert!(recording.has_view_of(&["charts", name]) && recording.has_view_of(&["values", name]), "{name}");
        assert_eq!(recording.chunks(&["charts", name, "series", series]).count(), 1, "{name}");
    }
}

#[test]
fn charts_of_the_same_series_share_a_legend() {
    let charts = [chart("a", &["canal", "pgs"]), chart("b", &["admm"]), chart("c", &["canal", "pgs"]), chart("d", &[])];
    let recording = Recording::of(|file| record_charts(file, "race", &charts));
    for (legend, expected) in [("0", &["canal", "pgs"][..]), ("1", &["admm"]), ("2", &[])] {
        let parts = ["legends", legend, "names"];
        let names = recording.chunks(&parts).flat_map(|chunk| chunk.iter_slices::<String>("Points2D:labels".into()));
        assert_eq!(names.flatten().map(|name| name.to_string()).collect::<Vec<_>>(), expected);
        assert_eq!(recording.has_view_of(&parts[..2]), !expected.is_empty());
    }
}

#[test]
fn no_charts_make_a_recording_but_a_missing_folder_is_an_error() {
    assert!(!Recording::of(|file| record_charts(file, "race", &[])).blueprint.is_empty());
    let folder = tempfile::tempdir().unwrap();
    let error = record_charts(&Destination::File(folder.path().join("missing/race.rrd")), "race", &[]).unwrap_err();
    assert!(error.to_string().contains("race.rrd: cannot start the recording"), "{error}");
}

#[test]
fn iterations_are_spread_over_their_step_if_asked_for() {
    const PLOT: [&str; 2] = ["plots", "iteration_residual"];
    let cube = Body::new("cube", Shape::Box { size: [0.1; 3].into() }, Mass::Total(2.0));
    let model = std::sync::Arc::new(Builder::default().with_body(cube).build().unwrap());
    let [with, without] = [true, false].map(|iterations| {
        Recording::of(|file| {
            let mut simulation = Simulation::new(model.clone());
            let mut options = RecorderOptions::new("run");
            options.iterations = iterations;
            let mut recorder = Recorder::new(file, &simulation, &options)?;
            for residuals in [&[1.0, 1e-2, 1e-5, 0.0][..], &[], &[1e-3, 1e-8]] {
                let report = simulation.step().unwrap();
                recorder.record(&simulation, &report)?;
                recorder.record_iterations(&simulation, residuals)?;
            }
            recorder.finish(&simulation)
        })
    });
    assert_eq!(with.scalars(&PLOT), [0.0, -2.0, -5.0, -16.0, -3.0, -8.0]);
    let nanoseconds =
        with.chunks(&PLOT).flat_map(|chunk| chunk.timelines().values()).flat_map(|times| times.times_raw());
    let quarter_steps: Vec<f64> =
        nanoseconds.map(|&time| (time as f64 * 4e-9 / model.step() * 1e3).round() / 1e3).collect();
    assert_eq!(quarter_steps, [1.0, 2.0, 3.0, 4.0, 10.0, 12.0]);
    assert!(with.has_view_of(&PLOT) && !without.has_view_of(&PLOT) && without.chunks(&PLOT).count() == 0);
}
