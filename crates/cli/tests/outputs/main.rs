//! Nothing is lost: not to a signal, a full disk, a viewer that goes away, a clash of paths, or an odd name.

#![cfg(unix)]

mod disks;
mod names;
mod paths;
mod stopping;
mod viewers;

use re_chunk::Chunk;
use re_log_encoding::DecoderApp;
use re_log_types::LogMsg;
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

/// A ball at rest, with a check of every kind of span.
const BALL: &str = r#"
duration = 1
ground = {}
body = [{ name = "ball", shape = { type = "sphere", radius = 0.1 }, mass = 1, position = [0, 0, 0.1] }]
check = [
    { name = "at first", value = "ball.z", at = 0, min = 0 },
    { name = "throughout", value = "ball.z", from = 0, min = 0 },
    { name = "at last", value = "ball.z", min = 0 },
]
"#;

/// A temporary folder that holds `ball.toml`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("ball.toml", BALL);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Of all that is in one of its folders.
    fn names(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Starts the command with `arguments` in the place of a shell, which first does `setup`.
    fn start_after(&self, setup: &str, arguments: &str) -> Running {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{setup}\nexec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_stiction")]);
        shell.current_dir(self.0.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Running(Some(shell.spawn().unwrap()))
    }

    fn start(&self, arguments: &str) -> Running {
        self.start_after("", arguments)
    }

    fn run(&self, arguments: &str) -> Output {
        self.start(arguments).finish()
    }

    /// How many rows of numbers a CSV file has, all of which must be whole.
    fn rows(&self, name: &str) -> u64 {
        let text = self.read(name);
        let columns = text.lines().next().unwrap().split(',').count();
        let is_whole = |row: &str| row.split(',').filter(|cell| cell.parse::<f64>().is_ok()).count() == columns;
        assert!(text.ends_with('\n') && text.lines().skip(1).all(is_whole));
        text.lines().count() as u64 - 1
    }

    fn chunks(&self, name: &str) -> Vec<Chunk> {
        let messages = DecoderApp::decode_lazy(BufReader::new(std::fs::File::open(self.path(name)).unwrap()));
        let chunk = |message| match message {
            LogMsg::ArrowMsg(_, message) => Some(Chunk::from_arrow_msg(&message).unwrap()),
            _ => None,
        };
        messages.map(Result::unwrap).filter_map(chunk).collect()
    }

    fn recorded_steps(&self, name: &str) -> u64 {
        let is_residual = |chunk: &&Chunk| !chunk.is_static() && chunk.entity_path() == &"plots/residual".into();
        self.chunks(name).iter().filter(is_residual).map(|chunk| chunk.num_rows() as u64).sum()
    }
}

/// A command that does not outlive its test.
struct Running(Option<Child>);

impl Running {
    fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    fn signal(&mut self, name: &str) {
        let line = format!("kill -{name} {}", self.child().id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    /// Waits for a line on standard error that holds `words`.
    fn await_message(&mut self, words: &str) -> String {
        let lines = BufReader::with_capacity(1, self.child().stderr.as_mut().unwrap()).lines();
        lines.map(Result::unwrap).find(|line| line.contains(words)).expect(words)
    }

    fn finish(mut self) -> Output {
        self.0.take().unwrap().wait_with_output().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.iter_mut().for_each(|child| drop(child.kill().and_then(|()| child.wait())));
    }
}

#[track_caller]
fn expect(output: &Output, status: i32, words: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && message.contains(words), "{}: {message}", output.status);
}

#[track_caller]
fn summary(output: &Output, status: i32, words: &str) -> Value {
    expect(output, status, words);
    serde_json::from_slice(&output.stdout).unwrap()
}
