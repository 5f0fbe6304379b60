//! The viewer's layout. The SDK's builder cannot place a camera, so this logs the archetypes itself.

use super::{APPLICATION, Sent, TIMELINE, single};
use re_log_types::{BlueprintActivationCommand, RecordingId};
use re_sdk::{RecordingStream, RecordingStreamBuilder, RecordingStreamResult};
use re_sdk_types::blueprint::archetypes::{
    Background, ContainerBlueprint, EyeControls3D, LineGrid3D, PanelBlueprint, PlotLegend, TimePanelBlueprint,
    ViewBlueprint, ViewContents, ViewportBlueprint,
};
use re_sdk_types::blueprint::components::{BackgroundKind, ContainerKind, Eye3DKind, PanelState, RootContainer};
use re_sdk_types::datatypes::{Rgba32, Uuid};
use stiction::nalgebra::Vector3;

/// Each plot's title and origin.
const PLOTS: [(&str, &str); 6] = [
    ("log10 residual (m/s)", "/plots/residual"),
    ("iterations", "/plots/iterations"),
    ("step time (µs)", "/plots/step_time"),
    ("contacts", "/plots/contacts"),
    ("penetration (µm)", "/plots/penetration"),
    ("energy (J)", "/plots/energy"),
];

struct Layout {
    stream: RecordingStream,
    items: u8,
}

impl Layout {
    /// The path of a new view or container, whose id is its number.
    fn path(&mut self, kind: &str) -> String {
        self.items += 1;
        format!("{kind}/00000000-0000-0000-0000-{:012x}", self.items)
    }

    fn view(&mut self, class: &str, title: &str, origin: &str) -> RecordingStreamResult<String> {
        let path = self.path("view");
        self.stream
            .log(path.as_str(), &ViewBlueprint::new(class).with_display_name(title).with_space_origin(origin))?;
        self.stream.log(format!("{path}/ViewContents"), &ViewContents::new(["$origin/**"]))?;
        Ok(path)
    }

    fn plot(&mut self, title: &str, origin: &str) -> RecordingStreamResult<String> {
        let path = self.view("TimeSeries", title, origin)?;
        self.stream.log(format!("{path}/PlotLegend"), &PlotLegend::new().with_visible(origin.ends_with("energy")))?;
        Ok(path)
    }

    fn container(&mut self, container: ContainerBlueprint, contents: &[String]) -> RecordingStreamResult<String> {
        let path = self.path("container");
        self.stream.log(path.as_str(), &container.with_contents(contents.iter().map(String::as_str)))?;
        Ok(path)
    }
}

pub(super) fn send(
    recording: &RecordingStream,
    name: &str,
    [eye, target]: [Vector3<f64>; 2],
    has_joints: bool,
    sensor_plots: &[(&str, &str)],
) -> Sent {
    let (stream, storage) = RecordingStreamBuilder::new(APPLICATION)
        .recording_id(RecordingId::random())
        .enabled(true)
        .blueprint()
        .memory()?;
    stream.set_time_sequence("blueprint", 0);
    let mut layout = Layout { stream: stream.clone(), items: 0 };

    let scene = layout.view("3D", name, "/world")?;
    let camera = EyeControls3D::new()
        .with_kind(Eye3DKind::Orbital)
        .with_position(single(&eye))
        .with_look_target(single(&target));
    stream.log(format!("{scene}/EyeControls3D"), &camera.with_eye_up([0.0, 0.0, 1.0]))?;
    stream.log(format!("{scene}/LineGrid3D"), &LineGrid3D::new().with_visible(false))?;
    stream.log(
        format!("{scene}/Background"),
        &Background::new(BackgroundKind::SolidColor).with_color(Rgba32::from_rgb(28, 31, 38)),
    )?;

    let plots = PLOTS.into_iter().map(|(title, origin)| layout.plot(title, origin)).collect::<Result<Vec<_>, _>>()?;
    let mut side =
        vec![layout.container(ContainerBlueprint::new(ContainerKind::Grid).with_grid_columns(2_u32), &plots)?];
    if has_joints {
        let plots = [
            layout.plot("joint position (bright) and target (dim)", "/joints/first")?,
            layout.plot("joint effort (N·m, N)", "/efforts/first")?,
        ];
        side.push(layout.container(ContainerBlueprint::new(ContainerKind::Horizontal), &plots)?);
    }
    if !sensor_plots.is_empty() {
        let plots =
            sensor_plots.iter().map(|(title, origin)| layout.plot(title, origin)).collect::<Result<Vec<_>, _>>()?;
        side.push(layout.container(ContainerBlueprint::new(ContainerKind::Horizontal), &plots)?);
    }
    let side = layout.container(
        ContainerBlueprint::new(ContainerKind::Vertical).with_row_shares([3.0, 1.2, 1.2].into_iter().take(side.len())),
        &side,
    )?;
    layout.container(ContainerBlueprint::new(ContainerKind::Horizontal).with_col_shares([3.0, 2.0]), &[scene, side])?;

    let root = RootContainer(Uuid { bytes: u128::from(layout.items).to_be_bytes() });
    stream.log(
        "viewport",
        &ViewportBlueprint::new().with_root_container(root).with_auto_layout(false).with_auto_views(false),
    )?;
    stream.log("time_panel", &TimePanelBlueprint::new().with_state(PanelState::Collapsed).with_timeline(TIMELINE))?;
    for panel in ["blueprint_panel", "selection_panel"] {
        stream.log(panel, &PanelBlueprint::new().with_state(PanelState::Collapsed))?;
    }
    let blueprint_id = stream.store_info().ok_or("the layout has no store")?.store_id;
    recording.send_blueprint(
        storage.take(),
        BlueprintActivationCommand { blueprint_id, make_active: true, make_default: true },
    );
    Ok(())
}
