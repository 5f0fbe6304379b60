//! Motions from their textbook equations, by the classical Runge-Kutta method and with none of the engine's code.

use stiction::nalgebra::{DMatrix, DVector, Quaternion, UnitQuaternion, Vector3};
use stiction_tests::GRAVITY;

/// No step is longer, in seconds. The error is then below 1e-9 in all these motions.
const LONGEST_STEP: f64 = 1e-4;

type State = DVector<f64>;

fn integrate(mut state: State, seconds: f64, slope: impl Fn(&State) -> State) -> State {
    let steps = (seconds / LONGEST_STEP).ceil();
    let step = seconds / steps;
    for _ in 0..steps as usize {
        let first = slope(&state);
        let second = slope(&(&state + &first * (0.5 * step)));
        let third = slope(&(&state + &second * (0.5 * step)));
        let fourth = slope(&(&state + &third * step));
        state += (first + (second + third) * 2.0 + fourth) * (step / 6.0);
    }
    state
}

/// A plane pendulum of equal arms, each with 1 kg at its tip.
pub struct Pendulum {
    length: f64,
    /// Of each mass, about its own centre.
    moment: f64,
    /// The stiffness and the damping of a servo in each joint, and their targets.
    gains: [f64; 2],
    targets: Vec<f64>,
    /// Each arm's angle below the level, and then their rates.
    state: State,
}

impl Pendulum {
    /// Level and at rest.
    pub fn new(arms: usize, length: f64, moment: f64) -> Self {
        Self { length, moment, gains: [0.0; 2], targets: vec![0.0; arms], state: State::zeros(2 * arms) }
    }

    /// Each target is an arm's angle from the one before it.
    pub fn with_servos(self, gains: [f64; 2], targets: &[f64]) -> Self {
        Self { gains, targets: targets.into(), ..self }
    }

    /// Steps on, and returns the angles. With nᵢⱼ masses beyond both of the arms i and j:
    /// I θ̈ᵢ + L² Σⱼ nᵢⱼ (cos(θᵢ − θⱼ) θ̈ⱼ + sin(θᵢ − θⱼ) θ̇ⱼ²) = g L nᵢᵢ cos θᵢ.
    pub fn advance(&mut self, seconds: f64) -> &[f64] {
        let arms = self.state.len() / 2;
        let length = self.length;
        let moment = self.moment;
        self.state = integrate(self.state.clone(), seconds, |state| {
            let (angles, rates) = state.as_slice().split_at(arms);
            let mut inertia = DMatrix::identity(arms, arms) * moment;
            let mut torques = State::from_fn(arms, |arm, _| GRAVITY * length * (arms - arm) as f64 * angles[arm].cos());
            for arm in 0..arms {
                let own = |values: &[f64]| values[arm] - if arm > 0 { values[arm - 1] } else { 0.0 };
                let effort = self.gains[0] * (self.targets[arm] - own(angles)) - self.gains[1] * own(rates);
                torques[arm] += effort;
                if arm > 0 {
                    torques[arm - 1] -= effort;
                }
                for other in 0..arms {
                    let shared = length * length * (arms - arm.max(other)) as f64;
                    inertia[(arm, other)] += shared * (angles[arm] - angles[other]).cos();
                    torques[arm] -= shared * (angles[arm] - angles[other]).sin() * rates[other].powi(2);
                }
            }
            let accelerations = inertia.cholesky().unwrap().solve(&torques);
            State::from_iterator(2 * arms, rates.iter().chain(&accelerations).copied())
        });
        &self.state.as_slice()[..arms]
    }
}

/// The attitude of a free body after some seconds: I ω̇ = I ω × ω and q̇ = q ω / 2, in its own axes.
pub fn tumble(moments: Vector3<f64>, spin: Vector3<f64>, seconds: f64) -> UnitQuaternion<f64> {
    let attitude = |state: &State| Quaternion::from(state.fixed_rows::<4>(3).into_owned());
    let start = State::from_column_slice(&[spin.x, spin.y, spin.z, 0.0, 0.0, 0.0, 1.0]);
    let end = integrate(start, seconds, |state| {
        let spin = state.fixed_rows::<3>(0).into_owned();
        let acceleration = moments.component_mul(&spin).cross(&spin).component_div(&moments);
        let turning = attitude(state) * Quaternion::from_imag(spin) * 0.5;
        State::from_iterator(7, acceleration.iter().chain(&turning.coords).copied())
    });
    UnitQuaternion::new_normalize(attitude(&end))
}
