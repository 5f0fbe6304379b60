//! A recording, read back.

mod rotors;

use re_chunk::Chunk;
use re_log_encoding::DecoderApp;
use re_log_types::{LogMsg, StoreKind};
use std::path::Path;
use std::process::Command;

struct Recording {
    data: Vec<Chunk>,
    blueprint: Vec<Chunk>,
    /// What the command printed.
    output: Vec<u8>,
}

impl Recording {
    fn of(arguments: &str, status: i32) -> Self {
        Self::made_in(tempfile::tempdir().unwrap().path(), arguments, status)
    }

    fn made_in(folder: &Path, arguments: &str, status: i32) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stiction"));
        let output =
            command.args(arguments.split(' ')).args(["--rrd", "out.rrd"]).current_dir(folder).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        let file = std::fs::File::open(folder.join("out.rrd")).unwrap();
        let mut recording = Self { data: Vec::new(), blueprint: Vec::new(), output: output.stdout };
        for message in DecoderApp::decode_lazy(std::io::BufReader::new(file)) {
            if let LogMsg::ArrowMsg(store, message) = message.unwrap() {
                let chunks =
                    if store.kind() == StoreKind::Blueprint { &mut recording.blueprint } else { &mut recording.data };
                chunks.push(Chunk::from_arrow_msg(&message).unwrap());
            }
        }
        recording
    }

    fn chunks(&self, path: &str) -> impl Iterator<Item = &Chunk> {
        self.data.iter().filter(move |chunk| chunk.entity_path() == &path.into())
    }

    fn scalars(&self, path: &str) -> Vec<Vec<f64>> {
        self.chunks(path)
            .flat_map(|chunk| chunk.iter_slices::<f64>("Scalars:scalars".into()))
            .map(<[f64]>::to_vec)
            .collect()
    }

    fn vectors(&self, path: &str, component: &'static str) -> Vec<Vec<[f32; 3]>> {
        self.chunks(path).flat_map(|chunk| chunk.iter_slices::<[f32; 3]>(component.into())).map(<[_]>::to_vec).collect()
    }
}

#[test]
fn a_recording_holds_bodies_contacts_residuals_and_a_layout() {
    let recording = Recording::of("run panda-pick", 0);
    assert_eq!(recording.vectors("world/bodies/cube/shape0", "Boxes3D:half_sizes"), [[[0.02; 3]]]);
    let path = recording.vectors("world/bodies/cube", "Transform3D:translation");
    assert_eq!((path.len(), path[0][0]), (7 * 60 + 1, [0.5, -0.2, 0.02]));
    assert!((path[420][0][1] - 0.2).abs() < 0.003 && (path[420][0][2] - 0.08).abs() < 1e-5);
    assert_eq!(recording.vectors("world/robots/arm/panda_hand", "Transform3D:translation").len(), path.len());

    // At the end, each cube sticks on three or four of its corners, which all push upwards.
    let mut heights: Vec<f32> =
        recording.vectors("world/contacts/stick", "Points3D:positions")[420].iter().map(|point| point[2]).collect();
    heights.sort_by(f32::total_cmp);
    assert!(
        (6..=8).contains(&heights.len()) && heights[2].abs() < 1e-6 && (heights[heights.len() - 3] - 0.06).abs() < 1e-6,
        "{heights:?}"
    );
    let arrows = &recording.vectors("world/contacts/forces", "Arrows3D:vectors")[420];
    assert!(arrows.len() == heights.len() && arrows.iter().all(|arrow| arrow[2] > 0.0));

    let residuals = recording.scalars("plots/residual");
    assert!(residuals.len() == 7 * 240 && residuals.iter().filter(|row| row[0] > -6.0).count() < 10);
    for plot in ["iterations", "step_time", "contacts", "penetration", "energy/total", "energy/kinetic"] {
        assert_eq!(recording.scalars(&format!("plots/{plot}")).len(), residuals.len(), "{plot}");
    }
    let [position, target] =
        ["position", "target"].map(|name| recording.scalars(&format!("joints/first/arm/{name}")).pop().unwrap());
    assert!(
        position.len() == 9 && position.iter().zip(&target).all(|(position, target)| (position - target).abs() < 1e-3)
    );
    assert!(recording.blueprint.iter().any(|chunk| chunk.entity_path().to_string().ends_with("EyeControls3D")));
}

#[test]
fn a_run_that_diverges_keeps_its_recording() {
    let recording = Recording::of("run incline --set body.ball.force=[0,0,1.9e7]", 1);
    assert_eq!(recording.scalars("plots/residual").len(), 12);
    assert_eq!(recording.vectors("world/bodies/ball", "Transform3D:translation").len(), 4);
}

/// A level arm, 1 m up, with 2 kg at 0.5 m along x.
const ARM: &str = r#"<robot name="arm"><link name="base"/>
<link name="rod"><inertial><origin xyz="0.5 0 0"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01"/></inertial></link>
<joint name="hinge" type="continuous"><parent link="base"/><child link="rod"/><origin xyz="0 0 1"/><axis xyz="0 1 0"/></joint>
</robot>"#;
const SENSED: &str = r#"
duration = 0.5
ground = {}
robot = [{ name = "arm", urdf = "arm.urdf", controller = { stiffness = 100, damping = 10 } }]
sensor = [
    { name = "load", type = "wrench", body = "arm.rod" },
    { name = "tilt", type = "imu", body = "arm.rod", rpy = ["pi/2", 0, 0] },
    { name = "height", type = "ray", body = "arm.rod", direction = [3, 0, -4] },
]
"#;

#[test]
fn sensors_and_efforts_are_in_the_summary_the_csv_file_and_the_recording() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("arm.urdf"), ARM).unwrap();
    std::fs::write(folder.path().join("sensed.toml"), SENSED).unwrap();
    let recording = Recording::made_in(folder.path(), "run sensed.toml --json --csv out.csv", 0);
    let summary: serde_json::Value = serde_json::from_slice(&recording.output).unwrap();
    let table = std::fs::read_to_string(folder.path().join("out.csv")).unwrap();
    let [header, last] = [table.lines().next(), table.lines().last()].map(|line| line.unwrap().split(','));
    let row: std::collections::HashMap<&str, f64> = header.zip(last.map(|cell| cell.parse().unwrap())).collect();

    // The weight is 19.62 N, its lever 0.5 m, and the ray falls by 4 in 5.
    let sensors = &summary["sensors"];
    let half = 0.5_f64.sqrt();
    for (column, reported, path, channel, expected) in [
        ("arm.hinge.effort", &summary["efforts"]["arm.hinge"], "efforts/first/arm/effort", 0, -9.81),
        ("load.fz", &sensors["load"]["fz"], "sensors/wrench/load", 2, -19.62),
        ("load.ty", &sensors["load"]["ty"], "sensors/wrench/load", 4, 9.81),
        ("tilt.ay", &sensors["tilt"]["ay"], "sensors/imu/tilt", 1, 9.81),
        ("tilt.az", &sensors["tilt"]["az"], "sensors/imu/tilt", 2, 0.0),
        ("tilt.qx", &sensors["tilt"]["qx"], "sensors/imu/tilt", 6, half),
        ("height.distance", &sensors["height"]["distance"], "sensors/ray/height", 0, 1.25),
    ] {
        let values = [row[column], reported["last"].as_f64().unwrap(), recording.scalars(path).pop().unwrap()[channel]];
        assert!(values.iter().all(|value| (value - expected).abs() < 1e-6), "{column}: {values:?}");
    }
}

#[test]
fn a_run_can_record_the_residual_of_every_iteration() {
    let recording = Recording::of("run heavy-stack --duration 0.05 --solver pgs --record-iterations", 1);
    let (inner, steps) = (recording.scalars("plots/iteration_residual"), recording.scalars("plots/residual"));
    // Gauss-Seidel uses all of its 100 iterations here, and the start counts too.
    assert!(inner.len() >= 12 * 101 && inner.len() % 101 == 0, "{}", inner.len());
    assert!((inner[inner.len() - 1][0] - steps[11][0]).abs() < 1e-6);
}

#[test]
fn unresolved_steps_are_plotted_and_each_body_is_logged_once() {
    let recording = Recording::made_in(rotors::folder().path(), "run rotors.toml --json", 0);
    let summary: serde_json::Value = serde_json::from_slice(&recording.output).unwrap();
    let most = |path: &str| recording.scalars(path).concat().into_iter().fold(0.0, f64::max);
    assert_eq!(most("plots/substeps"), 64.0);
    assert_eq!(most("plots/unresolved_steps"), summary["unresolved_steps"].as_f64().unwrap());
    assert_eq!(most("plots/correction"), 1e6 * summary["max_correction"].as_f64().unwrap());
    let entries =
        recording.chunks("log/unresolved").flat_map(|chunk| chunk.iter_slices::<String>("TextLog:text".into()));
    let entries: Vec<_> = entries.flatten().map(|text| text.to_string()).collect();
    assert_eq!(entries, ["early.base: not resolved", "late.base, early.base: not resolved"]);
}

#[test]
fn a_calm_run_records_next_to_nothing_of_its_sub_steps() {
    let recording = Recording::made_in(rotors::folder().path(), &format!("run rotors.toml {}", rotors::CALM), 0);
    for (path, level) in [("plots/substeps", 1.0), ("plots/unresolved_steps", 0.0), ("plots/correction", 0.0)] {
        let values = recording.scalars(path).concat();
        assert!((2..=2 * recording.chunks(path).count()).contains(&values.len()), "{path}");
        assert!(values.iter().all(|&value| value == level), "{path}");
    }
    assert_eq!(recording.chunks("log/unresolved").count(), 0);
}

#[test]
fn warnings_and_checks_that_fail_are_events_at_their_time() {
    let events = |arguments: &str| {
        let recording = Recording::of(arguments, 1);
        let rows = recording.chunks("log/events").flat_map(|chunk| chunk.iter_slices::<String>("TextLog:text".into()));
        rows.flatten().map(|text| text.to_string()).collect::<Vec<_>>()
    };
    // A peg that is too wide stays on top, 0.04 m up, where the check wants it at 0.01 m from 0.3 s on.
    let stuck = events("run peg-in-hole --set width=0.021");
    assert_eq!(stuck, ["0.300 s: the check \"the peg reaches the bottom\" fails: 0.03 is above 1e-5"]);
    let sunk = events("run heavy-stack --duration 0.05 --set body.weight.position=[0,0,0.4]");
    assert!(sunk.iter().any(|text| text.starts_with("0.004 s") && text.contains("mm deep in each other")), "{sunk:?}");
    let diverged = events("run incline --set body.ball.force=[0,0,1.9e7]");
    assert!(diverged.last().unwrap().contains("the speed of ball"), "{diverged:?}");
}

#[test]
fn a_race_is_recorded_with_its_curves() {
    let recording = Recording::of("compare incline --states 1 --wrenches 2 --solver canal,pgs", 0);
    for chart in ["residual-time", "residual-iteration", "profile"] {
        assert!(!recording.scalars(&format!("values/{chart}/pgs/y")).is_empty(), "{chart}");
    }
}

#[test]
fn many_boxes_share_one_entity_and_only_the_largest_forces_are_kept() {
    // It ends before the hit, and so fails a check.
    let recording = Recording::of("run wrecking-ball --set walls=1 --duration 0.2 --frame-rate 10", 1);
    let (sizes, centers) =
        ["Boxes3D:half_sizes", "Boxes3D:centers"].map(|part| recording.vectors("world/boxes", part)).into();
    assert_eq!(sizes, [[[1.98, 2.0, 1.0]; 150]]);
    assert!(centers.len() == 3 && centers.iter().all(|frame| frame.len() == 150 && frame[149][2] == 19.0));
    assert_eq!(recording.chunks("world/bodies/brick0").count(), 0);
    // The lower a joint, the more it carries.
    let origins = &recording.vectors("world/contacts/forces", "Arrows3D:origins")[2];
    assert!(origins.len() == 500 && origins.iter().all(|point| point[2] < 17.0));
}

#[test]
fn a_flexible_body_is_recorded_as_it_deforms() {
    let frames =
        Recording::of("run soft-grasp --set cells=3", 0).vectors("world/bodies/block", "Mesh3D:vertex_positions");
    let span = |frame: &[[f32; 3]], axis: usize| {
        frame
            .iter()
            .fold([f32::MAX, f32::MIN], |[least, most], vertex| [least.min(vertex[axis]), most.max(vertex[axis])])
    };
    // Six faces of 18 triangles. Squeezed rubber bulges, and it has been lifted.
    assert_eq!((frames.len(), frames[0].len()), (4 * 60 + 1, 3 * 6 * 18));
    let ([low, high], [first_low, first_high]) = (span(&frames[240], 2), span(&frames[0], 2));
    assert!(low > 0.17 && high - low > first_high - first_low + 1e-4, "{low} to {high}");
}
