//! What the motors gave and the sensors read over a whole run.

use serde_json::{Map, Value, json};
use stiction::{Model, Simulation};

#[derive(Clone, Copy)]
struct Span {
    last: f64,
    min: f64,
    max: f64,
}

impl Span {
    fn peak(&self) -> f64 {
        self.max.max(-self.min)
    }

    fn json(&self) -> Value {
        json!({ "last": self.last, "min": self.min, "max": self.max })
    }
}

#[derive(Default)]
pub(crate) struct Measurements {
    /// For each joint.
    efforts: Vec<Span>,
    /// For each sensor's each channel.
    readings: Vec<Vec<Span>>,
}

fn extend(spans: &mut Vec<Span>, values: impl Iterator<Item = f64>) {
    for (index, last) in values.enumerate() {
        match spans.get_mut(index) {
            Some(span) => *span = Span { last, min: span.min.min(last), max: span.max.max(last) },
            None => spans.push(Span { last, min: last, max: last }),
        }
    }
}

impl Measurements {
    pub fn add(&mut self, simulation: &Simulation) {
        let model = simulation.model();
        extend(&mut self.efforts, model.joints().map(|joint| simulation.joint_effort(joint)));
        self.readings.resize(model.sensors().len(), Vec::new());
        for (spans, sensor) in self.readings.iter_mut().zip(model.sensors()) {
            extend(spans, simulation.reading(sensor).iter().copied());
        }
    }

    pub fn to_numbers(&self) -> impl Iterator<Item = f64> {
        self.efforts.iter().chain(self.readings.iter().flatten()).flat_map(|span| [span.last, span.min, span.max])
    }

    pub fn from_numbers(numbers: &[f64], model: &Model) -> Self {
        let mut spans = numbers.as_chunks().0.iter().map(|&[last, min, max]| Span { last, min, max });
        let mut take = |count: usize| spans.by_ref().take(count).collect();
        Self {
            efforts: take(model.joints().len()),
            readings: model.sensors().map(|sensor| take(model.sensor_kind(sensor).channels().len())).collect(),
        }
    }

    pub fn efforts_json(&self, model: &Model) -> Map<String, Value> {
        model.joints().zip(&self.efforts).map(|(joint, span)| (model.joint_name(joint).into(), span.json())).collect()
    }

    pub fn sensors_json(&self, model: &Model) -> Map<String, Value> {
        let sensors = model.sensors().zip(&self.readings).map(|(sensor, spans)| {
            let channels = model.sensor_kind(sensor).channels().iter().zip(spans);
            (model.sensor_name(sensor).into(), channels.map(|(&channel, span)| (channel, span.json())).collect())
        });
        sensors.collect()
    }

    /// The motor that came nearest to its limit, and each sensor's last reading.
    pub fn lines(&self, model: &Model) -> Vec<String> {
        let efforts = model
            .joints()
            .zip(&self.efforts)
            .map(|(joint, span)| (span.peak() / model.effort_limit(joint), span.peak(), joint));
        let hardest =
            efforts.filter(|effort| effort.1 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let effort = hardest.map(|(share, peak, joint)| {
            let limit = if share > 0.0 { format!(", {:.0}% of its limit", 100.0 * share) } else { String::new() };
            format!("  effort       max {peak:.3} at {}{limit}", model.joint_name(joint))
        });
        let sensors = model.sensors().zip(&self.readings).map(|(sensor, spans)| {
            let channels = model.sensor_kind(sensor).channels().iter().zip(spans);
            let values: Vec<String> = channels.map(|(channel, span)| format!("{channel} {:.4}", span.last)).collect();
            format!("  sensor       {} ends at {}", model.sensor_name(sensor), values.join(", "))
        });
        effort.into_iter().chain(sensors).collect()
    }
}
