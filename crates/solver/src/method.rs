//! The solvers, their names, and the law that each solves.

/// A solution method. The first four are for simulation; the others are the published methods that they are
/// compared with, which run in any scenario too, but allocate and use one thread. Only those of
/// [`Method::PRODUCTION`] are stable: a later release may change or drop the others, and their options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The cheapest route to the tolerance for each problem: CANAL, or for a granular heap a first-order
    /// method with [`Settings::granular_tolerance`](crate::Settings::granular_tolerance).
    #[default]
    Auto,
    /// Cascaded Newton on an augmented Lagrangian (Lee et al., 2025): few iterations, high accuracy.
    Canal,
    /// ADMM split by subsystem (Lee et al., 2025): many iterations, each linear in the problem's size.
    SubAdmm,
    /// Projected Gauss-Seidel: the baseline.
    Pgs,
    /// CANAL with the paper's one penalty, and without acceleration or polish.
    CanalPublished,
    /// SubADMM with the paper's one penalty, and without over-relaxation.
    SubAdmmPublished,
    /// That ADMM with one linear system for all subsystems.
    AdmmUnsplit,
    /// That ADMM split by subsystem, but not by body.
    AdmmNoBody,
    /// The published CANAL's outer loop around trust-region steps on the exact law.
    Dogleg,
    /// The same loop around semismooth Newton steps with backtracking.
    DampedNewton,
    /// ADMM on the velocities, with De Saxcé's term (Acary, Kanno and Molina, 2018).
    Acary,
    /// The same with that term held at zero.
    AcaryConvex,
    /// Projected successive over-relaxation (Anitescu and Tasora, 2010).
    Sor,
    /// The same, forwards and then backwards.
    SymmetricSor,
    /// Projected Jacobi iteration (Anitescu and Tasora, 2010).
    Jacobi,
    /// P-SPG-FB: preconditioned spectral projected gradients with a fallback (Tasora, 2013).
    SpectralGradient,
    /// ADMM on the saddle-point system (Tasora et al., 2021).
    Admm,
    /// The same with Nesterov's acceleration and a fixed step.
    FastAdmm,
}

/// What a solution has to satisfy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Law {
    /// Signorini's and Coulomb's laws.
    #[default]
    Exact,
    /// Their convex relaxation, in which a contact that slides at the speed s opens at μ s.
    Convex,
}

impl Law {
    /// `exact` or `convex`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Convex => "convex",
        }
    }
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] = &[
        Self::Auto,
        Self::Canal,
        Self::SubAdmm,
        Self::Pgs,
        Self::CanalPublished,
        Self::SubAdmmPublished,
        Self::AdmmUnsplit,
        Self::AdmmNoBody,
        Self::Dogleg,
        Self::DampedNewton,
        Self::Acary,
        Self::AcaryConvex,
        Self::Sor,
        Self::SymmetricSor,
        Self::Jacobi,
        Self::SpectralGradient,
        Self::Admm,
        Self::FastAdmm,
    ];
    /// Those that are meant for simulation.
    pub const PRODUCTION: &[Self] = &[Self::Auto, Self::Canal, Self::SubAdmm, Self::Pgs];

    fn entry(self) -> (&'static str, Law, &'static str) {
        use Law::{Convex, Exact};
        match self {
            Self::Auto => ("auto", Exact, "the cheapest route to the tolerance for each island"),
            Self::Canal => ("canal", Exact, "Newton's method on an augmented Lagrangian"),
            Self::SubAdmm => ("subadmm", Exact, "ADMM, split by robot and by body"),
            Self::Pgs => ("pgs", Exact, "projected Gauss-Seidel"),
            Self::CanalPublished => ("canal-published", Exact, "CANAL as in Lee et al."),
            Self::SubAdmmPublished => ("subadmm-published", Exact, "SubADMM as in Lee et al."),
            Self::AdmmUnsplit => ("admm-unsplit", Exact, "their ADMM without the subsystem split"),
            Self::AdmmNoBody => ("admm-no-body", Exact, "their ADMM without the body split"),
            Self::Dogleg => ("dogleg", Exact, "their augmented Lagrangian with trust-region steps"),
            Self::DampedNewton => ("damped-newton", Exact, "the same with damped semismooth Newton steps"),
            Self::Acary => ("acary", Exact, "the ADMM of Acary, Kanno and Molina"),
            Self::AcaryConvex => ("acary-convex", Convex, "the same without De Saxcé's term"),
            Self::Sor => ("psor", Convex, "projected SOR, after Anitescu and Tasora"),
            Self::SymmetricSor => ("pssor", Convex, "their symmetric SOR"),
            Self::Jacobi => ("jacobi", Convex, "their projected Jacobi iteration"),
            Self::SpectralGradient => ("spg", Convex, "Tasora's P-SPG-FB"),
            Self::Admm => ("admm", Convex, "the saddle-point ADMM of Tasora et al."),
            Self::FastAdmm => ("fadmm", Convex, "their accelerated ADMM"),
        }
    }

    /// The name used in scenario files and on the command line.
    pub fn name(self) -> &'static str {
        self.entry().0
    }

    /// The law that it solves.
    pub fn law(self) -> Law {
        self.entry().1
    }

    /// What it is, in a few words.
    pub fn summary(self) -> &'static str {
        self.entry().2
    }

    /// Whether an iteration is a whole Newton solve, so that tens of them do what hundreds of others do.
    #[doc(hidden)]
    pub fn is_second_order(self) -> bool {
        matches!(self, Self::Auto | Self::Canal | Self::CanalPublished | Self::Dogleg | Self::DampedNewton)
    }
}
