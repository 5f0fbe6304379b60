//! The manual does what it says. `docs/development.md` has the conventions for its blocks.

mod pages;

use pages::{Block, Page, root};
use std::path::{Path, PathBuf};
use std::process::Command;

const VIEWER: &str = "needs a viewer";
/// The commands that are only parsed, and why.
const NOT_RUN: &[(&str, &str)] = &[
    ("stiction run bolt-nut --view", VIEWER),
    ("stiction run ur5_robot.urdf --view", VIEWER),
    ("stiction compare dish-stack --solver canal,subadmm,pgs --wrenches 20 --view", VIEWER),
    ("stiction compare dish-stack --svg figures", "solves 100 cases with each of 18 solvers"),
    (
        "stiction run silo --set spheres=36000 --frame-rate 10 --checkpoint silo.checkpoint",
        "takes a quarter of an hour",
    ),
    (
        "stiction run silo --set spheres=36000 --frame-rate 10 --checkpoint silo.checkpoint --resume silo.checkpoint",
        "goes on from that",
    ),
];
/// The page that needs vendors' files.
const WITH_VENDORS: &str = "docs/your-robot.md";

/// A block's `stiction` commands, each with its comment.
fn commands(block: &Block) -> impl Iterator<Item = (&str, &str)> {
    let lines = block.text.lines().filter(|line| block.language == "sh" && line.starts_with("stiction "));
    lines.map(|line| line.split_once(" #").unwrap_or((line, ""))).map(|(command, comment)| (command.trim(), comment))
}

/// A reader's folder, in which a page is followed from top to bottom.
struct Reader {
    folder: tempfile::TempDir,
    packages: PathBuf,
    faults: Vec<String>,
}

impl Reader {
    fn new(files: &[(PathBuf, &str)], packages: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (source, name) in files {
            std::fs::copy(source, folder.path().join(name)).unwrap();
        }
        Self { folder, packages: packages.into(), faults: Vec::new() }
    }

    fn follow(mut self, page: &Page) -> Vec<String> {
        for block in &page.blocks {
            if block.language == "toml" {
                let file = self.save(&block.text);
                self.run(&format!("stiction run {file} --no-record"), 0, &block.text);
            }
            for (command, comment) in commands(block).filter(|line| NOT_RUN.iter().all(|entry| entry.0 != line.0)) {
                self.run(command, comment.contains("fails").into(), command);
            }
        }
        self.faults.iter().map(|fault| format!("{}: {fault}", page.name)).collect()
    }

    /// Writes a scenario, or a part of one, and returns the file's name.
    fn save<'a>(&self, text: &'a str) -> &'a str {
        let title = text.lines().next().and_then(|line| line.strip_prefix("# ")).unwrap_or_default();
        let (name, before) = match title.strip_suffix(", continued") {
            Some(name) => (name, std::fs::read_to_string(self.folder.path().join(name)).unwrap()),
            None if title.ends_with(".toml") => (title, String::new()),
            None if text.lines().any(|line| line.starts_with("duration")) => ("whole.toml", String::new()),
            None => ("fragment.toml", "duration = 0.05\n".into()),
        };
        std::fs::write(self.folder.path().join(name), before + text).unwrap();
        name
    }

    /// Through a shell, which so reads the quotes and redirections as the reader's does.
    fn run(&mut self, command: &str, status: i32, source: &str) {
        let output = Command::new("sh")
            .args(["-c", &format!("stiction() {{ \"$0\" \"$@\"; }}; {command}"), env!("CARGO_BIN_EXE_stiction")])
            .env("ROS_PACKAGE_PATH", &self.packages)
            .current_dir(&self.folder)
            .output()
            .unwrap();
        if output.status.code() != Some(status) {
            let printed = [output.stdout, output.stderr].concat();
            self.faults.push(format!("{source}\n{}\n{}", output.status, String::from_utf8_lossy(&printed)));
        }
    }
}

fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults: Vec<_> = faults.into_iter().collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn scenarios_and_commands_run_as_written() {
    let files = [
        (root().join("examples/my_robot.urdf"), "my_robot.urdf"),
        (root().join("tests/fixtures/format-1/arm.xacro"), "arm.xacro"),
        (root().join("tests/fixtures/format-1/wedge.obj"), "wedge.obj"),
    ];
    let pages = pages::all().into_iter().filter(|page| page.name != WITH_VENDORS);
    assert_none(pages.flat_map(|page| Reader::new(&files, Path::new("")).follow(&page)));
}

#[test]
#[ignore = "needs STICTION_DATA"]
fn the_page_on_vendors_robots_leads_to_a_grasp() {
    let robots = PathBuf::from(std::env::var_os("STICTION_DATA").expect("STICTION_DATA is not set")).join("robots");
    let files = [
        (robots.join("example-robot-data/robots/ur_description/urdf/ur5_robot.urdf"), "ur5_robot.urdf"),
        (robots.join("robotiq_description/urdf/robotiq_2f_85_gripper.urdf"), "robotiq_2f_85_gripper.urdf"),
    ];
    assert_none(Reader::new(&files, &robots).follow(&pages::read(WITH_VENDORS)));
}

#[test]
fn commands_that_are_not_run_are_in_the_manual_and_parse() {
    let blocks: Vec<_> = pages::all().into_iter().flat_map(|page| page.blocks).collect();
    for (command, reason) in NOT_RUN {
        assert!(blocks.iter().flat_map(commands).any(|line| line.0 == *command), "no page has `{command}` ({reason})");
        assert_eq!(stiction_cli::check_arguments(command.split(' ')), Ok(()));
    }
    assert!(stiction_cli::check_arguments("stiction run silo --veiw".split(' ')).is_err());
}

#[test]
fn every_block_has_a_language_and_those_in_rust_are_doc_tests() {
    let included = std::fs::read_to_string(root().join("tests/src/manual.rs")).unwrap();
    for page in pages::all() {
        for Block { language, text } in &page.blocks {
            let is_known = ["sh", "toml", "python", "rust", "json", "text"].contains(&language.as_str());
            assert!(is_known, "{}: the language {language:?} of\n{text}", page.name);
            assert!(language != "rust" || included.contains(&page.name), "add {} to tests/src/manual.rs", page.name);
        }
    }
}

#[test]
fn links_and_anchors_resolve() {
    let (pages, mut faults) = (pages::all(), Vec::new());
    for page in &pages {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let own = root().join(&page.name);
            let target = if path.is_empty() { own } else { own.with_file_name(path) };
            let has_anchor = |target: PathBuf| {
                let other = pages.iter().find(|other| root().join(&other.name) == target);
                anchor.is_empty() || other.is_some_and(|other| other.anchors.iter().any(|known| known == anchor))
            };
            if !target.canonicalize().is_ok_and(has_anchor) {
                faults.push(format!("{}: {link} leads nowhere", page.name));
            }
        }
    }
    let unlisted = pages[1..].iter().filter(|page| !pages[0].links.contains(&page.name));
    assert_none(faults.into_iter().chain(unlisted.map(|page| format!("the README does not list {}", page.name))));
}
