//! Bodies' masses: as written, or from their geoms, and then within the compiler's bounds.

use super::{Context, Reader};
use crate::file::{Compiler, Document, Element, FromGeoms};
use crate::{Error, Vector};
use std::rc::Rc;
use stiction::nalgebra::Matrix3;
use stiction_dynamics::Inertia;

/// A mass, its centre, and the inertia about that. A mass of zero keeps the other two.
type Written = (f64, Vector, Matrix3<f64>);

pub(super) struct Pending {
    pub document: Rc<Document>,
    pub written: Option<Written>,
}

impl Pending {
    pub fn uses_geoms(&self) -> bool {
        match self.document.compiler.from_geoms {
            FromGeoms::Never => false,
            FromGeoms::WithoutInertial => self.written.is_none(),
            FromGeoms::Always => true,
        }
    }
}

pub(super) fn inertial(element: &Element, context: Context<'_>) -> Result<Written, Error> {
    let own = element.own();
    let pose = context.frame * own.pose(&context.document.compiler)?;
    let tensor = match own.has("fullinertia") {
        true => {
            let [xx, yy, zz, xy, xz, yz] = own.exactly("fullinertia", [0.0; 6])?;
            Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz)
        }
        false => Matrix3::from_diagonal(&own.vector("diaginertia", Vector::zeros())?),
    };
    if tensor.symmetric_eigenvalues().min() < -1e-12 * tensor.amax() {
        return Err(element.place.error("its inertia has a negative principal moment"));
    }
    let mass = element.need("mass").and(own.not_negative("mass", 0.0))?;
    Ok((mass, pose.translation.vector, pose.rotation * tensor * pose.rotation.inverse()))
}

fn bounded((mass, center, tensor): Written, compiler: &Compiler) -> Inertia {
    let mut principal = tensor.symmetric_eigen();
    let mut moments = principal.eigenvalues.map(|moment| moment.max(compiler.least_moment));
    if compiler.balances_inertia && 2.0 * moments.max() > moments.sum() {
        moments.fill(moments.mean());
    }
    let is_changed = std::mem::replace(&mut principal.eigenvalues, moments) != moments;
    Inertia::new(mass.max(compiler.least_mass), center, if is_changed { principal.recompose() } else { tensor })
}

impl Reader<'_> {
    /// `main` is the main file's compiler.
    pub fn weigh(&mut self, main: &Compiler) -> Result<(), Error> {
        for (body, pending) in self.spec.bodies.iter_mut().zip(&self.weights).skip(1) {
            let mut sum = Inertia::ZERO;
            body.geoms.iter().filter_map(|&geom| self.spec.geoms[geom].inertia).for_each(|part| sum += part);
            if !(sum.mass().is_finite() && sum.about_origin().iter().all(|entry| entry.is_finite())) {
                return Err(body.place.error("its geoms are too heavy to compute with"));
            }
            let of_geoms = (sum.mass() > 0.0).then(|| (sum.mass(), sum.center(), sum.about_center()));
            // With neither, MuJoCo takes the body's place in its parent for its centre.
            let written = of_geoms.or(pending.written).unwrap_or((0.0, body.pose.translation.vector, Matrix3::zeros()));
            body.inertia = bounded(written, &pending.document.compiler);
        }
        let total: f64 = self.spec.bodies.iter().map(|body| body.inertia.mass()).sum();
        if main.total_mass > 0.0 && total > 0.0 {
            self.spec.bodies.iter_mut().for_each(|body| body.inertia = body.inertia * (main.total_mass / total));
        }
        Ok(())
    }
}
