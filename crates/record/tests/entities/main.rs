//! The entities of a run, read back and compared with the simulation.

mod contacts;
mod controllers;
#[path = "../read_back/mod.rs"]
mod read_back;
mod solver;
mod timeline;

use re_chunk::{Chunk, EntityPath};
use read_back::Recording;
use stiction::{Simulation, StepReport};
use stiction_record::{Recorder, RecorderOptions};
use stiction_scenario::{LoadOptions, Scenario};

fn built_in(name: &str, overrides: &[&str]) -> Scenario {
    let options = overrides.iter().fold(LoadOptions::default(), |options, assignment| options.set(*assignment));
    Scenario::load(name, &options).unwrap()
}

fn written(text: &str) -> Scenario {
    Scenario::from_text(text, "test.toml", &LoadOptions::default()).unwrap()
}

/// A scenario of the manual's page on recordings.
fn from_manual(name: &str, assignment: &str) -> Scenario {
    let page = include_str!("../../../../docs/recording.md");
    let text = page[page.find(&format!("# {name}\n")).unwrap()..].split("```").next().unwrap();
    Scenario::from_text(text, name, &LoadOptions::default().set(assignment)).unwrap()
}

fn options(scenario: &Scenario) -> RecorderOptions {
    let mut options = RecorderOptions::new(&scenario.name);
    (options.camera, options.focus) = (scenario.camera, scenario.focus.clone());
    options
}

fn step(recorder: &mut Recorder, simulation: &mut Simulation, steps: u64) -> StepReport {
    let mut report = StepReport::default();
    for _ in 0..steps {
        report = simulation.step().unwrap();
        recorder.record(simulation, &report).unwrap();
    }
    report
}

/// To the precision of a recording's points.
#[track_caller]
fn assert_near(found: impl IntoIterator<Item = impl Into<f64>>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().map(Into::into).collect();
    let is_near = |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-6 * expected.abs() + 1e-12;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{found:?} against {expected:?}");
}

impl Recording {
    /// Of what `act` does, and the simulation after that.
    fn with(scenario: &Scenario, act: impl FnOnce(&mut Recorder, &mut Simulation)) -> (Self, Simulation) {
        let mut simulation = Simulation::new(scenario.model.clone());
        let recording = Self::of(|file| {
            let mut recorder = Recorder::new(file, &simulation, &options(scenario))?;
            act(&mut recorder, &mut simulation);
            recorder.finish(&simulation)
        });
        (recording, simulation)
    }

    fn run(scenario: &Scenario, steps: u64) -> (Self, Simulation) {
        Self::with(scenario, |recorder, simulation| _ = step(recorder, simulation, steps))
    }

    fn chunks(&self, path: &str) -> impl Iterator<Item = &Chunk> {
        let path = EntityPath::from(path);
        self.data.iter().filter(move |chunk| chunk.entity_path() == &path)
    }

    /// The last parts of the paths that are just below a folder.
    fn children(&self, folder: &str) -> Vec<String> {
        let below = self.data.iter().map(Chunk::entity_path).filter(|path| path.is_child_of(&folder.into()));
        let names = below.map(|path| path.last().unwrap().unescaped_str().to_string());
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// In seconds.
    fn times(&self, path: &str) -> Vec<f64> {
        let columns = self.chunks(path).filter_map(|chunk| chunk.timelines().get(&"time".into()));
        columns.flat_map(|column| column.times_raw()).map(|&time| time as f64 * 1e-9).collect()
    }

    fn scalars(&self, path: &str) -> Vec<Vec<f64>> {
        self.chunks(path).flat_map(|chunk| chunk.iter_slices::<f64>("Scalars:scalars".into())).map(Into::into).collect()
    }

    #[track_caller]
    fn last(&self, path: &str) -> Vec<f64> {
        self.scalars(path).pop().unwrap()
    }

    fn numbers(&self, path: &str, component: &'static str) -> Vec<Vec<f32>> {
        self.chunks(path).flat_map(|chunk| chunk.iter_slices::<f32>(component.into())).map(Into::into).collect()
    }

    fn vectors(&self, path: &str, component: &'static str) -> Vec<Vec<[f32; 3]>> {
        self.chunks(path).flat_map(|chunk| chunk.iter_slices::<[f32; 3]>(component.into())).map(Into::into).collect()
    }

    fn texts(&self, path: &str, component: &'static str) -> Vec<Vec<String>> {
        let rows = self.chunks(path).flat_map(|chunk| chunk.iter_slices::<String>(component.into()));
        rows.map(|row| row.iter().map(ToString::to_string).collect()).collect()
    }

    /// Those that have these words, each with its time.
    fn events(&self, words: &str) -> Vec<(f64, String)> {
        let all = self.times("log/events").into_iter().zip(self.texts("log/events", "TextLog:text").concat());
        all.filter(|(_, text)| text.contains(words)).collect()
    }

    fn layout(&self, component: &'static str) -> Vec<String> {
        let rows = self.blueprint.iter().flat_map(|chunk| chunk.iter_slices::<String>(component.into()));
        rows.flatten().map(|text| text.to_string()).collect()
    }
}

#[test]
fn the_layout_has_four_tabs_with_the_task_first() {
    let (recording, _) = Recording::run(&built_in("panda-pick", &[]), 1);
    let mut names = recording.layout("ContainerBlueprint:display_name");
    names.retain(|name| ["task", "contacts", "controllers", "solver", "yours"].contains(&name.as_str()));
    assert_eq!(names, ["task", "contacts", "controllers", "solver"]);
}

#[test]
fn a_scenario_cannot_plot_what_it_does_not_have() {
    let many = format!("bodies = [{}]", "'ground', ".repeat(33));
    for (keys, words) in [
        ("bodies = ['grund']", "ground"),
        ("pairs = [['ground', 'ground']]", "the same body twice"),
        ("tab = 'solvr'", "solver"),
        (&many, "the limit is 32"),
    ] {
        let text = format!("duration = 1\nground = {{}}\n[recording]\n{keys}");
        let error = Scenario::from_text(&text, "test.toml", &LoadOptions::default()).unwrap_err().to_string();
        assert!(error.starts_with("test.toml:4") && error.contains(words), "{error}");
    }
}
