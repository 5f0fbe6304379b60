//! The parts of a viewer's layout, and the layout of charts. The SDK's builder cannot place a camera, so this logs the
//! archetypes itself.

use super::drawing::{Bounds, CHART_BOUNDS};
use super::pen::Pen;
use super::{APPLICATION, Sent};
use crate::Chart;
use re_log_types::{BlueprintActivationCommand, SetStoreInfo, StoreId, StoreInfo, StoreKind, StoreSource};
use re_sdk::external::re_tuid::Tuid;
use re_sdk::{AsComponents, EntityPath, RecordingStream, Timeline};
use re_sdk_types::blueprint::archetypes::{
    Background, ContainerBlueprint, PanelBlueprint, TimePanelBlueprint, ViewBlueprint, ViewContents, ViewportBlueprint,
    VisualBounds2D,
};
use re_sdk_types::blueprint::components::{BackgroundKind, ContainerKind, PanelState, RootContainer};
use re_sdk_types::datatypes::{Range2D, Rgba32, Uuid};

/// In pixels.
const WINDOW_WIDTH: f32 = 1600.0;
/// Counts the points of a series.
pub(super) const POINT_TIMELINE: &str = "point";

/// The path of a view or a container.
pub(super) type Placed = Result<String, Box<dyn std::error::Error>>;

pub(super) struct Layout {
    pen: Pen,
    items: u32,
}

impl Layout {
    pub fn new(recording: &RecordingStream) -> Self {
        let store = StoreId::random(StoreKind::Blueprint, APPLICATION);
        let info = StoreInfo::new(store.clone(), StoreSource::Other(APPLICATION.into()));
        recording.record_msg(SetStoreInfo { row_id: Tuid::new(), info }.into());
        Self { pen: Pen::new(recording, store, Timeline::new_sequence("blueprint")), items: 0 }
    }

    /// The path of a new view or container, whose id is its number.
    fn path(&mut self, kind: &str) -> String {
        self.items += 1;
        format!("{kind}/00000000-0000-0000-0000-{:012x}", self.items)
    }

    pub fn set(&self, view: &str, property: &str, value: &dyn AsComponents) -> Sent {
        self.pen.row(format!("{view}/{property}"), 0, value)
    }

    /// With no `rules`, it holds all that is below its origin.
    pub fn view(&mut self, class: &str, title: &str, origin: &EntityPath, rules: impl AsRef<[String]>) -> Placed {
        let path = self.path("view");
        let view = ViewBlueprint::new(class).with_display_name(title);
        self.pen.row(path.as_str(), 0, &view.with_space_origin(origin.to_string()))?;
        let rules = rules.as_ref().iter().map(String::as_str).chain(rules.as_ref().is_empty().then_some("$origin/**"));
        self.set(&path, "ViewContents", &ViewContents::new(rules))?;
        Ok(path)
    }

    fn drawing(&mut self, title: &str, origin: &EntityPath, [x, y]: Bounds) -> Placed {
        let path = self.view("2D", title, origin, [])?;
        self.set(&path, "VisualBounds2D", &VisualBounds2D::new(Range2D { x_range: x.into(), y_range: y.into() }))?;
        // Labels have a dark backing, which shows least on black.
        let background = Background::new(BackgroundKind::SolidColor).with_color(Rgba32::from_rgb(0, 0, 0));
        self.set(&path, "Background", &background)?;
        Ok(path)
    }

    pub fn container(&mut self, container: ContainerBlueprint, contents: &[String]) -> Placed {
        let path = self.path("container");
        self.pen.row(path.as_str(), 0, &container.with_contents(contents.iter().map(String::as_str)))?;
        Ok(path)
    }

    /// Makes this the recording's layout. The container added last is its root.
    pub fn send(self, timeline: &str) -> Sent {
        let Self { pen, items } = self;
        let root = RootContainer(Uuid { bytes: u128::from(items).to_be_bytes() });
        let viewport = ViewportBlueprint::new().with_root_container(root);
        pen.row("viewport", 0, &viewport.with_auto_layout(false).with_auto_views(false))?;
        pen.row("time_panel", 0, &TimePanelBlueprint::new().with_state(PanelState::Collapsed).with_timeline(timeline))?;
        for panel in ["blueprint_panel", "selection_panel"] {
            pen.row(panel, 0, &PanelBlueprint::new().with_state(PanelState::Collapsed))?;
        }
        let blueprint_id = pen.store.clone();
        pen.forward(BlueprintActivationCommand { blueprint_id, make_active: true, make_default: true }.into());
        Ok(())
    }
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
    let mut layout = Layout::new(recording);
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
        tabs.push(layout.view("Dataframe", &format!("{} values", view.chart.name), &view.values, [])?);
    }
    layout.container(ContainerBlueprint::new(ContainerKind::Tabs).with_active_tab(overview.as_str()), &tabs)?;
    layout.send(POINT_TIMELINE)
}
