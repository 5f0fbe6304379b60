//! The layout of a run: a tab each for the task, the contacts, the controllers and the solver.

use super::blueprint::{Layout, Placed};
use super::clock::nanoseconds;
use super::member::{EPISODE, Member};
use super::stage::Stage;
use super::user::{self, UserViews};
use super::{
    RecorderOptions, Sent, TIMELINE, cameras, contacts, controllers, ground, instances, iterations, labels, motors,
    pairs, poses, resolution, single, worst,
};
use re_sdk::{AsComponents, EntityPath, RecordingStream};
use re_sdk_types::archetypes::{Boxes3D, Capsules3D, Cylinders3D, Ellipsoids3D, Mesh3D};
use re_sdk_types::blueprint::archetypes::{
    Background, ContainerBlueprint, EyeControls3D, LineGrid3D, PlotLegend, ScalarAxis, TextLogColumns, TimeAxis,
};
use re_sdk_types::blueprint::components::{BackgroundKind, ContainerKind, Corner2D, Eye3DKind};
use re_sdk_types::blueprint::datatypes::{TextLogColumn, TextLogColumnKind, TimelineColumn};
use re_sdk_types::components::FillMode;
use re_sdk_types::datatypes::{Rgba32, TimeInt, TimeRange, TimeRangeBoundary};
use stiction::Tab;
use stiction::nalgebra::Vector3;

/// Between black and white, so that robots of either colour show against it.
const SKY: Rgba32 = Rgba32::from_rgb(140, 155, 176);
/// Darker, so that the bright marks of the contacts show.
const DUSK: Rgba32 = Rgba32::from_rgb(96, 107, 126);
const SEE_THROUGH: Rgba32 = Rgba32::from_unmultiplied_rgba(255, 255, 255, 70);
/// The plot of iterations shows this many steps on each side of the time cursor.
const CLOSE_UP_STEPS: f64 = 5.0;
const RESIDUAL_RANGE: [f64; 2] = [-16.4, 0.6];
const SHARE_RANGE: [f64; 2] = [-0.05, 1.1];

#[derive(Clone, Copy, PartialEq)]
enum Scene {
    Solid,
    Contacts,
    /// The points alone. A see-through body or an arrow would take the clicks that are meant for a point behind it.
    Points,
    Controllers,
    Solver,
}

/// A view or a container, and its share of the room.
type Part = (String, f32);

struct Tabs<'a> {
    layout: Layout,
    members: &'a [Member],
    stage: &'a Stage,
    options: &'a RecorderOptions,
    user: &'a UserViews,
}

impl Tabs<'_> {
    /// The rules that take in, or with a `-` leave out, all below these paths of every simulation.
    fn rules<Path: Into<EntityPath> + Clone>(&self, sign: char, paths: &[Path]) -> Vec<String> {
        let own = |member: &Member, path: &Path| format!("{sign} {}/**", member.pen.root.join(&path.clone().into()));
        self.members.iter().flat_map(|member| paths.iter().map(move |path| own(member, path))).collect()
    }

    fn plot<Path: Into<EntityPath> + Clone>(&mut self, title: &str, paths: &[Path]) -> Placed {
        let origin = match self.members {
            [only] => only.pen.root.join(&paths[0].clone().into()),
            _ => EntityPath::root(),
        };
        let view = self.layout.view("TimeSeries", title, &origin, self.rules('+', paths))?;
        self.layout.set(&view, "PlotLegend", &PlotLegend::new().with_visible(true).with_corner(Corner2D::LeftTop))?;
        Ok(view)
    }

    fn ranged_plot(&mut self, title: &str, paths: &[&str], range: [f64; 2]) -> Placed {
        let view = self.plot(title, paths)?;
        self.layout.set(&view, "ScalarAxis", &ScalarAxis::new().with_range(range))?;
        Ok(view)
    }

    fn scene(&mut self, title: &str, scene: Scene) -> Placed {
        let hidden: &[&str] = match scene {
            Scene::Solid | Scene::Controllers => {
                &[contacts::OPEN, contacts::CONES, contacts::NORMALS, labels::LABELS, worst::PATH]
            }
            // Points cannot be made see-through.
            Scene::Contacts => &[worst::PATH, controllers::FRAMES, instances::SPHERES],
            Scene::Points => &[contacts::FORCES, contacts::CONES, contacts::NORMALS],
            Scene::Solver => {
                &[contacts::CONES, contacts::NORMALS, labels::LABELS, controllers::FRAMES, instances::SPHERES]
            }
        };
        let shared = [ground::PATH, user::FOLDER].map(|path| format!("+ /{path}/**"));
        let rules = match scene {
            Scene::Points => [self.rules('+', &["world/contacts"]), self.rules('-', hidden)].concat(),
            _ => [shared.into(), self.rules('+', &["world"]), self.rules('-', hidden)].concat(),
        };
        let [.., back] = self.stage.axes();
        let (origin, target, distance) = match scene {
            Scene::Contacts | Scene::Points => {
                (self.members[0].pen.root.join(&labels::FOCUS.into()), Vector3::zeros(), self.stage.close_distance)
            }
            _ if self.members.len() == 1 => ("world".into(), self.stage.target, self.stage.distance()),
            _ => (EntityPath::root(), self.stage.target, self.stage.wide_distance()),
        };
        let view = self.layout.view("3D", title, &origin, rules)?;
        let camera = EyeControls3D::new().with_kind(Eye3DKind::Orbital).with_eye_up([0.0, 0.0, 1.0]);
        let camera = camera.with_position(single(&(target + back * distance))).with_look_target(single(&target));
        self.layout.set(&view, "EyeControls3D", &camera)?;
        self.layout.set(&view, "LineGrid3D", &LineGrid3D::new().with_visible(false))?;
        let (fill, sky) = match scene {
            Scene::Solid => (FillMode::Solid, SKY),
            _ => (FillMode::TransparentFillMajorWireframe, DUSK),
        };
        self.layout.set(&view, "Background", &Background::new(BackgroundKind::SolidColor).with_color(sky))?;
        // A view's defaults hold for every shape, where overrides would take two messages for each.
        let mut defaults = [
            Boxes3D::update_fields().with_fill_mode(fill).as_serialized_batches(),
            Ellipsoids3D::update_fields().with_fill_mode(fill).as_serialized_batches(),
            Cylinders3D::update_fields().with_fill_mode(fill).as_serialized_batches(),
            Capsules3D::update_fields().with_fill_mode(fill).as_serialized_batches(),
        ]
        .concat();
        if scene != Scene::Solid {
            defaults.extend(Mesh3D::update_fields().with_albedo_factor(SEE_THROUGH).as_serialized_batches());
        }
        self.layout.set(&view, "defaults", &defaults)?;
        Ok(view)
    }

    fn events(&mut self) -> Placed {
        let view = self.layout.view("TextLog", "events", &EntityPath::root(), [])?;
        let columns = TextLogColumns::new()
            .with_timeline_columns([TimelineColumn { visible: true.into(), timeline: TIMELINE.into() }])
            .with_text_log_columns([TextLogColumn { visible: true.into(), kind: TextLogColumnKind::Body }]);
        self.layout.set(&view, "TextLogColumns", &columns)?;
        Ok(view)
    }

    fn stack(&mut self, kind: ContainerKind, name: Option<&str>, parts: Vec<Part>) -> Placed {
        let (contents, shares): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let mut container = match kind {
            ContainerKind::Horizontal => ContainerBlueprint::new(kind).with_col_shares(shares),
            _ => ContainerBlueprint::new(kind).with_row_shares(shares),
        };
        if let Some(name) = name {
            container = container.with_display_name(name);
        }
        self.layout.container(container, &contents)
    }

    fn grid(&mut self, name: &str, columns: u32, views: &[String]) -> Placed {
        let grid = ContainerBlueprint::new(ContainerKind::Grid).with_grid_columns(columns);
        self.layout.container(grid.with_display_name(name), views)
    }

    /// A scene above the events, and beside them a column of `parts` that is `share` times as wide.
    fn tab(&mut self, name: &str, scene: String, parts: Vec<Part>, share: f32) -> Placed {
        let left = vec![(scene, 4.0), (self.events()?, 1.0)];
        let mut sides = vec![(self.stack(ContainerKind::Vertical, None, left)?, 1.0)];
        if !parts.is_empty() {
            sides.push((self.stack(ContainerKind::Vertical, None, parts)?, share));
        }
        self.stack(ContainerKind::Horizontal, Some(name), sides)
    }

    fn positions(&mut self) -> Result<Option<Part>, Box<dyn std::error::Error>> {
        let has_poses = !self.members[0].poses.is_empty();
        has_poses.then(|| Ok((self.plot("position (m)", &[poses::POSITIONS])?, 1.0))).transpose()
    }

    fn task(&mut self) -> Placed {
        let scene = self.scene(&self.options.name, Scene::Solid)?;
        let mut parts = Vec::new();
        if self.members[0].physics.is_some() {
            parts.push((self.scene("what touches what", Scene::Contacts)?, 2.6));
            parts.push((self.plot("normal force (N)", &[pairs::FORCES])?, 1.4));
        } else {
            parts.extend(self.positions()?);
        }
        self.tab("task", scene, parts, 0.75)
    }

    fn contacts(&mut self) -> Placed {
        let scenes = [
            self.scene("green contacts stick, red ones slip, blue ones are open", Scene::Contacts)?,
            self.scene("points alone, to click", Scene::Points)?,
        ];
        let tabs = ContainerBlueprint::new(ContainerKind::Tabs).with_active_tab(scenes[0].as_str());
        let scene = self.layout.container(tabs, &scenes)?;
        let mut parts = vec![
            (self.plot("normal force (N)", &[pairs::FORCES])?, 1.0),
            (self.ranged_plot("share of friction in use: it slips at 1", &[pairs::SHARES], SHARE_RANGE)?, 1.0),
        ];
        parts.extend(self.positions()?);
        self.tab("contacts", scene, parts, 0.7)
    }

    fn controllers(&mut self) -> Placed {
        let first = &self.members[0];
        let mut pages = Vec::new();
        if first.model.cartesians().len() > 0 && first.physics.is_some() {
            let plots = controllers::PLOTS.into_iter().map(|(folder, title)| self.plot(title, &[folder]));
            let plots = plots.collect::<Result<Vec<_>, _>>()?;
            pages.push(self.grid("Cartesian", 2, &plots)?);
        }
        if first.model.actuator_names().len() > 0 && first.physics.is_some() {
            let plots = super::actuators::PLOTS.into_iter().map(|(path, title)| self.plot(title, &[path]));
            let plots = plots.collect::<Result<Vec<_>, _>>()?;
            pages.push(self.grid("actuators", 1, &plots)?);
        }
        for groups in first.motors.0.chunk_by(|a, b| a.robot == b.robot) {
            let mut plots = Vec::new();
            for group in groups {
                let [motion, effort] = motors::folders(&group.robot, group.slides);
                let titles = match group.slides {
                    true => ["joint travel and target (m)", "motor force and limit (N)"],
                    false => ["joint angle and target (rad)", "motor torque and limit (N·m)"],
                };
                plots.push(self.plot(titles[0], &[motion])?);
                plots.extend(first.physics.as_ref().map(|_| self.plot(titles[1], &[effort])).transpose()?);
            }
            pages.push(self.grid(&format!("joints of {}", groups[0].robot), groups.len() as u32, &plots)?);
        }
        let plots =
            [self.plot("position (m)", &[poses::POSITIONS])?, self.plot("rotation (rad)", &[poses::ROTATIONS])?];
        pages.push(self.grid("poses", 1, &plots)?);
        let sensors = first.physics.iter().flat_map(|physics| &physics.sensors.plots);
        let plots =
            sensors.map(|(folder, title)| self.plot(title, &[folder.as_str()])).collect::<Result<Vec<_>, _>>()?;
        if !plots.is_empty() {
            pages.push(self.grid("sensors", if plots.len() > 3 { 2 } else { 1 }, &plots)?);
        }
        let tabs = ContainerBlueprint::new(ContainerKind::Tabs).with_active_tab(pages[0].as_str());
        let pages = self.layout.container(tabs, &pages)?;
        let scene = self.scene("long axes: a target; short ones: its point", Scene::Controllers)?;
        self.tab("controllers", scene, vec![(pages, 1.0)], 1.9)
    }

    fn solver(&mut self) -> Placed {
        let residuals = ["plots/residual", "plots/tolerance"];
        // The viewer numbers every decade only in a tall plot.
        let mut parts = vec![(self.ranged_plot("log10 of the residual (m/s)", &residuals, RESIDUAL_RANGE)?, 1.0)];
        if self.options.iterations {
            let title = "the same within each step";
            let paths = [iterations::PATH, residuals[1]];
            let view = self.ranged_plot(title, &paths, RESIDUAL_RANGE)?;
            let reach = self.members[0].clock.step;
            let [start, end] = [-CLOSE_UP_STEPS, CLOSE_UP_STEPS]
                .map(|steps| TimeRangeBoundary::CursorRelative(TimeInt(nanoseconds(steps * reach))));
            self.layout.set(&view, "TimeAxis", &TimeAxis::new().with_view_range(TimeRange { start, end }))?;
            parts.push((view, 1.0));
        }
        let work = [
            self.plot("overlap (µm)", &["plots/penetration", resolution::CORRECTION])?,
            self.plot("iterations", &["plots/iterations"])?,
            self.plot("sub-steps", &[resolution::SUBSTEPS])?,
        ];
        let costs = [self.plot("step time (µs)", &["plots/step_time"])?, self.plot("energy (J)", &["plots/energy"])?];
        let counts = [
            self.plot("contacts", &["plots/contacts"])?,
            self.plot("unresolved steps", &[resolution::UNRESOLVED])?,
            self.plot("episode", &[EPISODE])?,
        ];
        let pages =
            [self.grid("work", 3, &work)?, self.grid("time and energy", 2, &costs)?, self.grid("counts", 3, &counts)?];
        let tabs = ContainerBlueprint::new(ContainerKind::Tabs).with_active_tab(pages[0].as_str());
        parts.push((self.layout.container(tabs, &pages)?, 0.55));
        let scene = self.scene("the worst constraint: pink if it misses the tolerance", Scene::Solver)?;
        self.tab("solver", scene, parts, 1.05)
    }

    /// A row of pictures for each camera.
    fn cameras(&mut self) -> Placed {
        let first = &self.members[0];
        let mut views = Vec::new();
        for name in first.model.cameras().take(cameras::FILMED).map(|camera| first.model.camera_name(camera)) {
            for (path, kind) in cameras::paths(name).iter().zip(["colour", "depth", "bodies"]) {
                views.push(self.layout.view("2D", &format!("{name}: {kind}"), &first.pen.root.join(path), [])?);
            }
        }
        let grid = self.grid("pictures", if views.len() > 3 { 3 } else { 2 }, &views)?;
        let scene = self.scene(&self.options.name, Scene::Solid)?;
        self.tab("cameras", scene, vec![(grid, 1.0)], 1.3)
    }

    fn user(&mut self) -> Placed {
        let mut views = Vec::new();
        for (class, origin) in self.user.iter() {
            let title = origin.last().map_or("yours", |part| part.unescaped_str());
            views.push(self.layout.view(class, title, origin, [])?);
        }
        let grid = self.grid("yours", if views.len() > 3 { 2 } else { 1 }, &views)?;
        let scene = self.scene(&self.options.name, Scene::Solid)?;
        self.tab("yours", scene, vec![(grid, 1.0)], 1.0)
    }
}

pub(super) fn send(
    recording: &RecordingStream,
    members: &[Member],
    stage: &Stage,
    options: &RecorderOptions,
    user: &UserViews,
) -> Sent {
    let mut tabs = Tabs { layout: Layout::new(recording), members, stage, options, user };
    let mut pages = vec![(Some(Tab::Task), tabs.task()?)];
    if members[0].physics.is_some() {
        pages.push((Some(Tab::Contacts), tabs.contacts()?));
    }
    pages.push((Some(Tab::Controllers), tabs.controllers()?));
    if members[0].physics.is_some() {
        pages.push((Some(Tab::Solver), tabs.solver()?));
    }
    if members[0].model.cameras().len() > 0 {
        pages.push((Some(Tab::Cameras), tabs.cameras()?));
    }
    if user.iter().next().is_some() {
        pages.push((None, tabs.user()?));
    }
    let open = pages.iter().find(|page| page.0 == Some(options.focus.tab)).unwrap_or(&pages[0]).1.clone();
    let contents: Vec<_> = pages.into_iter().map(|page| page.1).collect();
    tabs.layout.container(ContainerBlueprint::new(ContainerKind::Tabs).with_active_tab(open.as_str()), &contents)?;
    tabs.layout.send(TIMELINE)
}
