//! The user's own numbers and points under `user/`, and what they log with Rerun's SDK.

use super::columns::{Frames, vectors};
use super::pen::{ENTITY_KEY, Pen};
use super::series::{Series, color, send_all};
use super::{APPLICATION, Sent, TIMELINE, path_of, single};
use crate::Error;
use re_log_types::StoreKind;
use re_sdk::log::LogMsg;
use re_sdk::sink::MemorySinkStorage;
use re_sdk::{EntityPath, RecordingStream, RecordingStreamBuilder};
use re_sdk_types::archetypes::Points3D;
use re_sdk_types::components::Radius;
use std::collections::BTreeMap;
use stiction::nalgebra::Vector3;

pub(super) const FOLDER: &str = "user";
/// Each name costs a message every time that rows are sent.
const MAX_NAMES: usize = 1000;
const MAX_NAME_BYTES: usize = 1024;
const MAX_POINTS: usize = 1_000_000;
/// More would not fit one tab.
const MOST_VIEWS: usize = 12;

/// The class and the origin of each view that the user's data needs.
#[derive(Default)]
pub(super) struct UserViews {
    list: Vec<(&'static str, EntityPath)>,
    /// Whether there are some that the layout lacks.
    pub are_new: bool,
}

impl UserViews {
    fn add(&mut self, class: &'static str, origin: EntityPath) {
        let view = (class, origin);
        if self.list.len() < MOST_VIEWS && !self.list.contains(&view) {
            self.list.push(view);
            self.are_new = true;
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &(&'static str, EntityPath)> {
        self.list.iter()
    }
}

struct Cloud {
    path: EntityPath,
    times: Vec<i64>,
    points: Frames<[f32; 3]>,
    /// Its colour's number, until that is sent.
    color: Option<usize>,
}

#[derive(Default)]
pub(super) struct User {
    numbers: BTreeMap<String, Series>,
    clouds: BTreeMap<String, Cloud>,
    /// Those that wait to be sent.
    pub points: usize,
    stream: Option<(RecordingStream, MemorySinkStorage)>,
    pub views: UserViews,
    /// Whether they have sent a layout of their own, which ours must not replace.
    pub has_layout: bool,
}

impl User {
    /// The path of a new name, whose slashes divide it.
    fn path(&self, name: &str) -> Result<EntityPath, Error> {
        if name.len() > MAX_NAME_BYTES {
            return Err(Error(format!("a name has {} bytes, but the limit is {MAX_NAME_BYTES}", name.len())));
        } else if name.split('/').any(str::is_empty) {
            return Err(Error(format!("the name \"{name}\" is empty, or has an empty part between slashes")));
        } else if self.numbers.contains_key(name) || self.clouds.contains_key(name) {
            return Err(Error(format!("\"{name}\" cannot hold both numbers and points")));
        } else if self.numbers.len() + self.clouds.len() == MAX_NAMES {
            return Err(Error(format!("\"{name}\" is one name too many: the limit is {MAX_NAMES}")));
        }
        Ok(path_of(&[FOLDER].into_iter().chain(name.split('/')).collect::<Vec<_>>()))
    }

    pub fn add_number(&mut self, time: i64, name: &str, value: f64) -> Result<(), Error> {
        if let Some(series) = self.numbers.get_mut(name) {
            series.add(time, [value]);
            return Ok(());
        }
        let path = self.path(name)?;
        self.views.add("TimeSeries", path.iter().take(2).cloned().collect());
        let series = Series::line(path, name, self.numbers.len());
        self.numbers.entry(name.into()).or_insert(series).add(time, [value]);
        Ok(())
    }

    pub fn add_points(&mut self, time: i64, name: &str, points: &[Vector3<f64>]) -> Result<(), Error> {
        if points.len() > MAX_POINTS {
            return Err(Error(format!("\"{name}\" has {} points, but the limit is {MAX_POINTS}", points.len())));
        } else if let Some(place) = points.iter().position(|point| !single(point).iter().all(|own| own.is_finite())) {
            return Err(Error(format!("point {place} of \"{name}\" must be finite and within ±3e38")));
        }
        if !self.clouds.contains_key(name) {
            let path = self.path(name)?;
            let color = Some(self.clouds.len() + 7);
            self.clouds.insert(name.into(), Cloud { path, times: Vec::new(), points: Frames::default(), color });
        }
        if let Some(cloud) = self.clouds.get_mut(name) {
            cloud.times.push(time);
            cloud.points.add(points.iter().map(single));
        }
        self.points += points.len();
        Ok(())
    }

    /// A stream of the SDK's, which on this thread is at `seconds`.
    pub fn stream(&mut self, seconds: f64) -> Result<&RecordingStream, Error> {
        let opened = match self.stream.take() {
            Some(opened) => opened,
            None => {
                let builder = RecordingStreamBuilder::new(APPLICATION).enabled(true).send_properties(false);
                builder.memory().map_err(|cause| Error(format!("cannot start Rerun's stream: {cause}")))?
            }
        };
        let (stream, _) = self.stream.insert(opened);
        stream.set_duration_secs(TIMELINE, seconds);
        Ok(stream)
    }

    /// Makes a message of another stream a part of our recording.
    pub fn adopt(&mut self, pen: &Pen, mut message: LogMsg) {
        if message.store_id().kind() == StoreKind::Blueprint {
            self.has_layout = true;
            return pen.forward(message);
        }
        let LogMsg::ArrowMsg(store, chunk) = &mut message else { return };
        *store = pen.store.clone();
        let schema = chunk.batch.schema();
        let has = |component: &str| schema.fields().iter().any(|field| field.name() == component);
        if let Some(path) = schema.metadata().get(ENTITY_KEY).map(|path| EntityPath::parse_forgiving(path)) {
            if has("Scalars:scalars") {
                self.views.add("TimeSeries", path);
            } else if ["Image:buffer", "DepthImage:buffer", "EncodedImage:blob"].into_iter().any(has) {
                self.views.add("2D", path);
            }
        }
        pen.forward(message);
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        let messages = self.stream.as_ref().map(|(_, storage)| storage.take());
        messages.into_iter().flatten().for_each(|message| self.adopt(pen, message));
        self.points = 0;
        for cloud in self.clouds.values_mut() {
            let times = std::mem::take(&mut cloud.times);
            let points = cloud.points.take();
            if let Some(number) = cloud.color.take() {
                let look = Points3D::update_fields().with_radii([Radius::new_ui_points(4.0)]);
                pen.constant(cloud.path.clone(), &look.with_colors([color(number, 1.0)]))?;
            }
            let positions = points.into_column(Points3D::descriptor_positions(), vectors);
            pen.rows(cloud.path.clone(), &times, [positions])?;
        }
        send_all(pen, self.numbers.values_mut())
    }
}
