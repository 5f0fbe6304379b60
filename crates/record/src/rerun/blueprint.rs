//! The viewer's layout. The SDK's builder cannot place a camera, so this logs the archetypes itself.

use super::charts::POINT_TIMELINE;
use super::drawing::{Bounds, CHART_BOUNDS};
use super::{APPLICATION, RecorderOptions, Sent, TIMELINE, iterations, resolution, sensors, single};
use crate::Chart;
use re_log_types::{BlueprintActivationCommand, RecordingId};
use re_sdk::sink::MemorySinkStorage;
use re_sdk::{EntityPath, RecordingStream, RecordingStreamBuilder, RecordingStreamResult};
use re_sdk_types::blueprint::archetypes::{
    Background, ContainerBlueprint, EyeControls3D, LineGrid3D, PanelBlueprint, PlotLegend, TimeAxis,
    TimePanelBlueprint, ViewBlueprint, ViewContents, ViewportBlueprint, VisualBounds2D,
};
use re_sdk_types::blueprint::components::{BackgroundKind, ContainerKind, Eye3DKind, PanelState, RootContainer};
use re_sdk_types::datatypes::{Range2D, Rgba32, TimeInt, TimeRange, TimeRangeBoundary, Uuid};
use stiction::Model;
use stiction::nalgebra::Vector3;

const PENETRATION: &str = "/plots/penetration";
/// Each plot's title and origin.
const PLOTS: [(&str, &str); 7] = [
    ("log10 residual (m/s)", "/plots/residual"),
    ("iterations", "/plots/iterations"),
    ("step time (µs)", "/plots/step_time"),
    ("contacts", "/plots/contacts"),
    ("penetration, correction (µm)", PENETRATION),
    ("energy (J)", "/plots/energy"),
    ("sub-steps", resolution::SUBSTEPS),
];
/// The plot of iterations shows this many steps on each side of the time cursor.
const CLOSE_UP_STEPS: f64 = 5.0;
/// In pixels.
const WINDOW_WIDTH: f32 = 1600.0;

struct Layout {
    stream: RecordingStream,
    storage: MemorySinkStorage,
    items: u32,
}

impl Layout {
    fn new() -> RecordingStreamResult<Self> {
        let (stream, storage) = RecordingStreamBuilder::new(APPLICATION)
            .recording_id(RecordingId::random())
            .enabled(true)
            .blueprint()
            .memory()?;
        stream.set_time_sequence("blueprint", 0);
        Ok(Self { stream, storage, items: 0 })
    }

    /// The path of a new view or container, whose id is its number.
    fn path(&mut self, kind: &str) -> String {
        self.items += 1;
        format!("{kind}/00000000-0000-0000-0000-{:012x}", self.items)
    }

    fn view(&mut self, class: &str, title: &str, origin: &str) -> RecordingStreamResult<String> {
        let path = self.path("view");
        self.stream
            .log(path.as_str(), &ViewBlueprint::new(class).with_display_name(title).with_space_origin(origin))?;
        let contents = ["$origin/**"].into_iter().chain((origin == PENETRATION).then_some(resolution::CORRECTION));
        self.stream.log(format!("{path}/ViewContents"), &ViewContents::new(contents))?;
        Ok(path)
    }

    fn plot(&mut self, title: &str, origin: &str) -> RecordingStreamResult<String> {
        let path = self.view("TimeSeries", title, origin)?;
        self.stream.log(format!("{path}/PlotLegend"), &PlotLegend::new().with_visible(origin.ends_with("energy")))?;
        Ok(path)
    }

    /// A plot of the `reach` seconds on each side of the time cursor.
    fn close_up(&mut self, title: &str, origin: &str, reach: f64) -> RecordingStreamResult<String> {
        let path = self.plot(title, origin)?;
        let [start, end] =
            [-reach, reach].map(|seconds| TimeRangeBoundary::CursorRelative(TimeInt((seconds * 1e9) as i64)));
        self.stream.log(format!("{path}/TimeAxis"), &TimeAxis::new().with_view_range(TimeRange { start, end }))?;
        Ok(path)
    }

    fn drawing(&mut self, title: &str, origin: &EntityPath, [x, y]: Bounds) -> RecordingStreamResult<String> {
        let path = self.view("2D", title, &origin.to_string())?;
        let range = Range2D { x_range: x.into(), y_range: y.into() };
        self.stream.log(format!("{path}/VisualBounds2D"), &VisualBounds2D::new(range))?;
        // Labels have a dark backing, which shows least on black.
        let background = Background::new(BackgroundKind::SolidColor).with_color(Rgba32::from_rgb(0, 0, 0));
        self.stream.log(format!("{path}/Background"), &background)?;
        Ok(path)
    }

    fn container(&mut self, container: ContainerBlueprint, contents: &[String]) -> RecordingStreamResult<String> {
        let path = self.path("container");
        self.stream.log(path.as_str(), &container.with_contents(contents.iter().map(String::as_str)))?;
        Ok(path)
    }

    /// Makes this the recording's layout. The container added last is its root.
    fn send(self, recording: &RecordingStream, timeline: &str) -> Sent {
        let Self { stream, storage, items } = self;
        let root = RootContainer(Uuid { bytes: u128::from(items).to_be_bytes() });
        stream.log(
            "viewport",
            &ViewportBlueprint::new().with_root_container(root).with_auto_layout(false).with_auto_views(false),
        )?;
        stream
            .log("time_panel", &TimePanelBlueprint::new().with_state(PanelState::Collapsed).with_timeline(timeline))?;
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
}

pub(super) fn send(
    recording: &RecordingStream,
    options: &RecorderOptions,
    model: &Model,
    [eye, target]: [Vector3<f64>; 2],
    has_joints: bool,
) -> Sent {
    let mut layout = Layout::new()?;
    let stream = layout.stream.clone();

    let scene = layout.view("3D", &options.name, "/world")?;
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

    let mut plots =
        PLOTS.into_iter().map(|(title, origin)| layout.plot(title, origin)).collect::<Result<Vec<_>, _>>()?;
    let unresolved =
        [layout.plot("unresolved steps", resolution::UNRESOLVED)?, layout.view("TextLog", "bodies", resolution::LOG)?];
    let tabs = ContainerBlueprint::new(ContainerKind::Tabs).with_active_tab(unresolved[0].as_str());
    plots.push(layout.container(tabs, &unresolved)?);
    let mut side =
        vec![layout.container(ContainerBlueprint::new(ContainerKind::Grid).with_grid_columns(2_u32), &plots)?];
    if options.iterations {
        let origin = format!("/{}", iterations::PATH);
        side.push(layout.close_up("log10 residual (m/s) within each step", &origin, CLOSE_UP_STEPS * model.step())?);
    }
    if has_joints {
        let plots = [
            layout.plot("joint position (bright) and target (dim)", "/joints/first")?,
            layout.plot("joint effort (N·m, N)", "/efforts/first")?,
        ];
        side.push(layout.container(ContainerBlueprint::new(ContainerKind::Horizontal), &plots)?);
    }
    let sensor_plots = sensors::plots(model);
    if !sensor_plots.is_empty() {
        let plots =
            sensor_plots.iter().map(|(title, origin)| layout.plot(title, origin)).collect::<Result<Vec<_>, _>>()?;
        side.push(layout.container(ContainerBlueprint::new(ContainerKind::Horizontal), &plots)?);
    }
    let side = layout.container(
        ContainerBlueprint::new(ContainerKind::Vertical)
            .with_row_shares([4.0, 1.2, 1.2, 1.2].into_iter().take(side.len())),
        &side,
    )?;
    layout.container(ContainerBlueprint::new(ContainerKind::Horizontal).with_col_shares([3.0, 2.0]), &[scene, side])?;

    layout.send(recording, TIMELINE)
}

/// What the layout needs to know of a chart that has been drawn.
pub(super) struct ChartView<'a> {
    pub chart: &'a Chart,
    pub origin: EntityPath,
    pub values: EntityPath,
}

/// The same of a legend.
pub(super) struct LegendView {
    pub title: String,
    pub origin: EntityPath,
    pub bounds: Bounds,
}

/// A tab with all charts beside their legends, and a tab with each chart's numbers.
pub(super) fn send_charts(recording: &RecordingStream, charts: &[ChartView], legends: &[LegendView]) -> Sent {
    let mut layout = Layout::new()?;
    let drawings = charts.iter().map(|view| layout.drawing(&view.chart.title, &view.origin, CHART_BOUNDS));
    let drawings = drawings.collect::<Result<Vec<_>, _>>()?;
    let columns = (charts.len() as f64).sqrt().ceil().max(1.0) as u32;
    let mut row =
        vec![layout.container(ContainerBlueprint::new(ContainerKind::Grid).with_grid_columns(columns), &drawings)?];
    let mut shares = vec![1.0];
    if !legends.is_empty() {
        // All get the bounds of the widest, so that they have one zoom.
        let [left, right] = legends
            .iter()
            .fold([0.0_f64; 2], |[left, right], LegendView { bounds: [x, _], .. }| [left.min(x[0]), right.max(x[1])]);
        let views = legends
            .iter()
            .map(|legend| layout.drawing(&legend.title, &legend.origin, [[left, right], legend.bounds[1]]));
        let views = views.collect::<Result<Vec<_>, _>>()?;
        let heights = legends.iter().map(|LegendView { bounds: [_, y], .. }| (y[1] - y[0]) as f32);
        row.push(layout.container(ContainerBlueprint::new(ContainerKind::Vertical).with_row_shares(heights), &views)?);
        // As wide as they were drawn, in a window of a usual size.
        let width = ((right - left) as f32).min(0.4 * WINDOW_WIDTH);
        shares = vec![WINDOW_WIDTH - width, width];
    }
    let overview = ContainerBlueprint::new(ContainerKind::Horizontal).with_display_name("charts");
    let overview = layout.container(overview.with_col_shares(shares), &row)?;
    let mut tabs = vec![overview.clone()];
    for view in charts {
        tabs.push(layout.view("Dataframe", &format!("{} values", view.chart.name), &view.values.to_string())?);
    }
    layout.container(ContainerBlueprint::new(ContainerKind::Tabs).with_active_tab(overview.as_str()), &tabs)?;
    layout.send(recording, POINT_TIMELINE)
}
