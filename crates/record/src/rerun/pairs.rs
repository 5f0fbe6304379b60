//! The normal force and the friction in use between the bodies that matter, under `pairs/`.

use super::loads::{Load, Loads, ordered, share};
use super::pen::Pen;
use super::series::{Series, send_all};
use super::stage::handling;
use super::{Sent, path_of};
use re_sdk::EntityPath;
use std::collections::BTreeMap;
use stiction::{BodyId, BodyKind, Model};

pub(super) const FORCES: &str = "pairs/force";
pub(super) const SHARES: &str = "pairs/friction_share";
/// Pairs are ranked by their impulse over this many seconds, or over fewer that hold this many loads.
const WINDOW: f64 = 0.25;
const MOST_KEPT: usize = 100_000;
/// The first so many pairs get a plot at any rank below that number. The rest of the room is kept for pairs that come
/// late, and either lead the ranks or are a robot and its object.
const EARLY_PAIRS: usize = 8;
const MOST_PAIRS: usize = 16;
const LEADING_RANKS: usize = 2;
/// A resting pair's force wavers in its last digits. Within this share it counts as level, and few rows are kept of it.
const LEVEL: f64 = 1e-3;
/// How far the colours move on for each further simulation.
pub(super) const COLOR_STRIDE: usize = 5;

struct Pair {
    bodies: [BodyId; 2],
    /// For each side, whether it stands for all links of its robot.
    are_whole: [bool; 2],
    series: [Series; 2],
}

pub(super) struct Pairs {
    /// First those that were named. A pair's place is its colour's number.
    plotted: Vec<Pair>,
    named: usize,
    /// Whether links need their robot's name to be told apart.
    has_several_robots: bool,
    /// The steps since the last ranking: each one's time and the end of its loads.
    steps: Vec<(i64, usize)>,
    loads: Vec<([BodyId; 2], [f64; 2])>,
}

fn is_base(model: &Model, body: BodyId) -> bool {
    let is_link = matches!(model.body_kind(body), BodyKind::FixedBase | BodyKind::FloatingBase | BodyKind::Link);
    is_link && model.body(model.body_owner_name(body)).is_ok_and(|root| root == body)
}

fn names(model: &Model, bodies: [BodyId; 2], are_whole: [bool; 2]) -> [&str; 2] {
    [0, 1].map(|side| if are_whole[side] { model.body_owner_name(bodies[side]) } else { model.body_name(bodies[side]) })
}

/// What is plotted of a load. Bodies that are apart have no share.
fn values(load: Option<&Load>) -> [f64; 2] {
    load.map_or([0.0, f64::NAN], |load| [load.normal, share(load.tangential, load.grip)])
}

impl Pair {
    fn covers(&self, model: &Model, [first, second]: [BodyId; 2]) -> bool {
        let fits = |side: usize, body: BodyId| match self.are_whole[side] {
            true => model.body_owner_name(body) == model.body_owner_name(self.bodies[side]),
            false => body == self.bodies[side],
        };
        (fits(0, first) && fits(1, second)) || (fits(0, second) && fits(1, first))
    }

    fn add(&mut self, time: i64, values: [f64; 2]) {
        self.series.iter_mut().zip(values).for_each(|(series, value)| series.add(time, [value]));
    }
}

impl Pairs {
    pub fn new(model: &Model, named: &[[BodyId; 2]]) -> Self {
        let has_several_robots = model.bodies().filter(|&body| is_base(model, body)).nth(1).is_some();
        let mut pairs =
            Self { plotted: Vec::new(), named: 0, has_several_robots, steps: Vec::new(), loads: Vec::new() };
        for &bodies in named {
            if pairs.plotted.iter().all(|pair| ordered(pair.bodies) != ordered(bodies)) {
                pairs.admit(model, bodies, bodies.map(|body| is_base(model, body)));
            }
        }
        Self { named: pairs.plotted.len(), ..pairs }
    }

    /// What a legend calls a pair, and its colour's number if it is plotted.
    pub fn look(&self, model: &Model, bodies: [BodyId; 2]) -> (String, Option<usize>) {
        (self.title(model, bodies, [false; 2]), self.place(bodies))
    }

    fn place(&self, bodies: [BodyId; 2]) -> Option<usize> {
        self.plotted.iter().position(|pair| pair.are_whole == [false; 2] && ordered(pair.bodies) == bodies)
    }

    fn title(&self, model: &Model, bodies: [BodyId; 2], are_whole: [bool; 2]) -> String {
        let sides = names(model, bodies, are_whole).into_iter().zip(bodies).map(|(name, body)| {
            if self.has_several_robots { name } else { super::short_name(name, model.body_owner_name(body)) }
        });
        sides.collect::<Vec<_>>().join(" – ")
    }

    fn admit(&mut self, model: &Model, bodies: [BodyId; 2], are_whole: [bool; 2]) -> &mut Pair {
        let name = self.title(model, bodies, are_whole);
        let names = names(model, bodies, are_whole);
        let series = [FORCES, SHARES].map(|folder| {
            let path = EntityPath::from(folder).join(&path_of(&names));
            Series::line(path, &name, self.plotted.len()).changes_beyond(LEVEL).color_stride(COLOR_STRIDE)
        });
        self.plotted.push_mut(Pair { bodies, are_whole, series })
    }

    pub fn add(&mut self, time: i64, model: &Model, loads: &Loads) {
        for pair in &mut self.plotted {
            let load = match pair.are_whole {
                [false, false] => loads.of(pair.bodies).copied(),
                _ => loads.0.iter().filter(|load| pair.covers(model, load.bodies)).copied().reduce(Load::merge),
            };
            pair.add(time, values(load.as_ref()));
        }
        if self.plotted.len() - self.named < MOST_PAIRS {
            self.loads.extend(loads.0.iter().map(|load| (load.bodies, values(Some(load)))));
            self.steps.push((time, self.loads.len()));
            if self.steps.len() as f64 * model.step() >= WINDOW || self.loads.len() >= MOST_KEPT {
                self.rank(model);
            }
        }
    }

    /// Gives plots to the pairs that have borne the most since the last call, from that time on.
    pub fn rank(&mut self, model: &Model) {
        let steps = std::mem::take(&mut self.steps);
        let loads = std::mem::take(&mut self.loads);
        let mut sums = BTreeMap::new();
        loads.iter().for_each(|(bodies, [normal, _])| *sums.entry(*bodies).or_insert(0.0) += normal);
        let mut ranks: Vec<_> = sums.into_iter().collect();
        ranks.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (rank, (bodies, _)) in ranks.into_iter().enumerate().take(EARLY_PAIRS) {
            let room = if rank < LEADING_RANKS || handling(model, bodies).is_some() { MOST_PAIRS } else { EARLY_PAIRS };
            if self.place(bodies).is_some() || self.plotted.len() - self.named >= room {
                continue;
            }
            let pair = self.admit(model, bodies, [false; 2]);
            let mut start = 0;
            for &(time, end) in &steps {
                let own = &loads[std::mem::replace(&mut start, end)..end];
                pair.add(
                    time,
                    own.binary_search_by_key(&bodies, |load| load.0).map_or(values(None), |place| own[place].1),
                );
            }
        }
    }

    pub fn send(&mut self, pen: &Pen) -> Sent {
        send_all(pen, self.plotted.iter_mut().flat_map(|pair| &mut pair.series))
    }
}
