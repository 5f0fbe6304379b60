"""Each peer's settings for each scene: the most accurate that were found, unless those were needlessly slow."""

from dataclasses import replace

from .in_mujoco import MujocoSettings
from .in_rapier import RapierSettings

FIRM = MujocoSettings(integrator="discrete", cone="elliptic", solref=(0.004, 1), solimp=(0.99, 0.999))
# Without a margin, shapes that start in touch fall freely for a step. A wide one would hide overlap by inflating them.
RIGID = replace(FIRM, solref=(1e-4, 1), solimp=(0.9999, 0.9999), margin=1e-9, disable=("island", "refsafe"))
# An impact goes a step's travel deep whatever the settings, so these are the fastest that were found.
FEW_LAIKAGOS = replace(FIRM, tolerance=1e-3)
MANY_LAIKAGOS = replace(FIRM, integrator="implicitfast", cone="pyramidal", tolerance=1e-4)
# Stiffer contacts turn the nut less far, and with any `sdf_iterations` it jams.
NUT = replace(FIRM, solref=(0.02, 1), solimp=(0.8, 0.9), octree_maxdepth=8, sdf_iterations=0)

MUJOCO = {
    # Nothing can touch here. Looking for contacts anyway would cost half as much again.
    "panda": MujocoSettings(integrator="implicitfast", disable=("contact", "island")),
    "slope-20": replace(RIGID, solref=(1e-5, 1), impratio=1000),
    # A sliding cube hops, and the stiffer the contact, the higher.
    "slope-35": replace(RIGID, cone="pyramidal", solref=(0.1, 1), margin=0, impratio=1000),
    "stack": RIGID,
    "grasp": replace(RIGID, impratio=1000),
    "column": replace(RIGID, solref=(1e-5, 1)),
    "laikago-8-limp": FEW_LAIKAGOS,
    "laikago-8-standing": replace(FEW_LAIKAGOS, cone="pyramidal"),
    "laikago-27-limp": MANY_LAIKAGOS,
    "laikago-27-standing": MANY_LAIKAGOS,
    "spheres": replace(FIRM, solver="CG", tolerance=1e-5, disable=("island",)),
    "nut-parametric": NUT,
    "nut-meshes": NUT,
    "dishes-parametric": replace(FIRM, tolerance=1e-5),
    # With many settings near these the dishes pass through each other. A deeper octree is slower, and sinks no less.
    "dishes-meshes": replace(FIRM, integrator="implicitfast", tolerance=1e-6),
}

ONE_SUBSTEP = RapierSettings(solver_iterations=1, pgs_iterations=16, contact_frequency=1e4, friction_in_bias_pass=True)
# Only many substeps carry a large mass ratio.
HEAVY = RapierSettings(solver_iterations=64, contact_frequency=3000)
# Impulse joints are four times faster, but stretch, and go five times deeper.
ROBOTS = RapierSettings(contact_frequency=1000, multibody=True)

RAPIER = {
    "panda": RapierSettings(solver_iterations=1, pgs_iterations=4, multibody=True),
    "slope-20": ONE_SUBSTEP,
    "slope-35": replace(ONE_SUBSTEP, pgs_iterations=4),
    "stack": HEAVY,
    "grasp": replace(ONE_SUBSTEP, coulomb_friction=True, multibody=True),
    "column": HEAVY,
    "laikago-8-limp": ROBOTS,
    "laikago-8-standing": ROBOTS,
    "laikago-27-limp": ROBOTS,
    "laikago-27-standing": ROBOTS,
    "spheres": RapierSettings(solver_iterations=8, length_unit=0.1, contact_frequency=1000, contact_recycling=False),
    "dishes-parametric": RapierSettings(solver_iterations=16, length_unit=0.3, contact_frequency=1000),
}
# Contacts are predicted as far as a step's travel, or an impact would go that deep. More substeps go no less deep.
RAPIER_LARGE = {
    "silo": [replace(RAPIER["spheres"], solver_iterations=count, prediction_distance=0.03) for count in (8, 32)],
    "walls": [
        RapierSettings(solver_iterations=count, contact_frequency=1000, prediction_distance=0.5) for count in (8, 64)
    ],
}
NOT_IN_RAPIER = "not run: it has no distance fields, and expects moving concave parts to be cut into convex ones"
