"""Reading and changing one simulation, or many at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._model import Model
from ._names import Names, Selection
from ._types import Array


class Members:
    """What a `Simulation`, a `Batch`, and the chosen members `batch[...]` have in common.

    Arrays have the axes `(members, names, numbers)`. A `Simulation` or `batch[3]` has no axis of members, and a single
    name gives no axis of names. Values to set may leave out leading axes, which repeats them. All values are checked
    before any is set. Arrays that are returned are copies.

    Its constructor is private: make a `Simulation` or a `Batch`, or index a batch.
    """

    def __init__(self, model: Model, worlds: _native.Worlds, chosen: int | Sequence[int] | None) -> None:
        self._model, self._worlds, self._chosen = model, worlds, chosen
        self._bodies, self._joints = model._bodies.select, model._joints.select

    def _read(self, quantity: str, items: Selection) -> Array:
        return self._worlds.read(self._chosen, quantity, items.indices, items.shape)

    def _write(self, setting: str, items: Selection, *values: ArrayLike) -> None:
        self._worlds.write(self._chosen, setting, items.indices, items.shape, values)

    def _whole(self, quantity: str) -> Array:
        return self._worlds.read(self._chosen, quantity, (0,), ())

    @property
    def model(self) -> Model:
        """What is being simulated."""
        return self._model

    # The whole state

    def reset(self) -> None:
        """Returns to the model's initial state, with its masses and frictions."""
        self._worlds.restore(self._chosen, None)

    def restore(self, state: _native.State) -> None:
        """Returns to a snapshot, which must be of the same model."""
        self._worlds.restore(self._chosen, state)

    def unresolved_steps(self) -> NDArray[np.int64]:
        """How many steps were not resolved since the last `reset` or `restore`."""
        return self._worlds.unresolved_steps(self._chosen).astype(np.int64)

    def state_positions(self) -> Array:
        """All positions, laid out as `State.positions`."""
        return self._whole("positions")

    def state_velocities(self) -> Array:
        """All velocities, laid out as `State.velocities`."""
        return self._whole("velocities")

    def kinetic_energy(self) -> Array:
        """Of all bodies, links and rotors, in joules."""
        return self._whole("kinetic_energy")

    def potential_energy(self) -> Array:
        """Of springs and gravity, in joules, with zero at the world's origin."""
        return self._whole("potential_energy")

    # Bodies

    def pose(self, bodies: Names | None = None) -> Array:
        """`x y z qx qy qz qw` in the world, with `qw` not negative."""
        return self._read("pose", self._bodies(bodies))

    def rotation(self, bodies: Names | None = None) -> Array:
        """The 3×3 matrix whose columns are a body's axes in the world."""
        return self._read("rotation", self._bodies(bodies))

    def velocity(self, bodies: Names | None = None) -> Array:
        """`vx vy vz wx wy wz` of a body's origin, in world axes."""
        return self._read("velocity", self._bodies(bodies))

    def contact_wrench(self, bodies: Names | None = None) -> Array:
        """The net contact force during the last step, and its torque about the body's origin, in world axes."""
        return self._read("contact_wrench", self._bodies(bodies))

    def mass(self, bodies: Names) -> Array:
        """In kilograms."""
        return self._read("mass", self._bodies(bodies))

    def friction(self, bodies: Names) -> Array:
        """A body's own coefficient. A pair uses the geometric mean of its two."""
        return self._read("friction", self._bodies(bodies))

    def place(self, bodies: Names, pose: ArrayLike, velocity: ArrayLike = 0.0) -> None:
        """Moves free bodies, or floating robots by their root links. `stiction.pose` makes a pose from angles."""
        self._write("place", self._bodies(bodies), pose, velocity)

    def set_load(self, bodies: Names, force: ArrayLike = 0.0, torque: ArrayLike = 0.0) -> None:
        """Replaces the constant force at a free body's centre of mass, and the torque, both in world axes."""
        self._write("load", self._bodies(bodies), force, torque)

    def set_mass(self, bodies: Names, mass: ArrayLike) -> None:
        """Changes masses, and inertias in proportion. They are part of the state."""
        self._write("mass", self._bodies(bodies), mass)

    def set_friction(self, bodies: Names, friction: ArrayLike) -> None:
        """Changes coefficients of friction. They are part of the state."""
        self._write("friction", self._bodies(bodies), friction)

    # Joints

    def joint_position(self, joints: Names | None = None) -> Array:
        """In rad or m."""
        return self._read("joint_position", self._joints(joints))

    def joint_velocity(self, joints: Names | None = None) -> Array:
        """In rad/s or m/s."""
        return self._read("joint_velocity", self._joints(joints))

    def joint_effort(self, joints: Names | None = None) -> Array:
        """The force or torque that each motor gave in the last step."""
        return self._read("joint_effort", self._joints(joints))

    def target(self, joints: Names | None = None) -> Array:
        """The positions that the joints aim at."""
        return self._read("target", self._joints(joints))

    def gains(self, joints: Names | None = None) -> Array:
        """Each joint's stiffness and damping."""
        return self._read("gains", self._joints(joints))

    def set_joint(self, joints: Names, position: ArrayLike, velocity: ArrayLike = 0.0) -> None:
        """Moves joints at once, and those that mimic them. Their targets stay."""
        self._write("joint", self._joints(joints), position, velocity)

    def set_target(self, joints: Names, target: ArrayLike, velocity: ArrayLike = 0.0) -> None:
        """Aims joints at positions, under impedance unless they are prescribed. They leave their waypoints.

        Their gains stay, so joints that have none, as in a robot without a controller, need `set_gains` too. After
        `set_torque` they need `set_gravity_compensation`, or they sag.
        """
        self._write("target", self._joints(joints), target, velocity)

    def set_target_velocity(self, joints: Names, velocity: ArrayLike) -> None:
        """Drives joints at velocities, with the damping that they have. Their waypoints and feedforward end."""
        self._write("velocity", self._joints(joints), velocity)

    def set_torque(self, joints: Names, torque: ArrayLike) -> None:
        """Has motors give these efforts and no other, up to their limits. Their gravity compensation ends."""
        self._write("torque", self._joints(joints), torque)

    def set_gains(self, joints: Names, stiffness: ArrayLike, damping: ArrayLike) -> None:
        """Sets the gains in `feedforward + stiffness·(target − q) + damping·(target velocity − v)`."""
        self._write("gains", self._joints(joints), stiffness, damping)

    def set_feedforward(self, joints: Names, feedforward: ArrayLike) -> None:
        """Sets the constant force or torque that is added to the impedance."""
        self._write("feedforward", self._joints(joints), feedforward)

    def set_gravity_compensation(self, joints: Names, enabled: ArrayLike) -> None:
        """Sets whether motors also carry the weight of the links beyond them."""
        self._write("gravity_compensation", self._joints(joints), enabled)

    # Cartesian impedance

    def cartesian_pose(self, robots: Names) -> Array:
        """Where a Cartesian controller's point is, with its link's axes."""
        return self._read("cartesian_pose", self._model._cartesians.select(robots))

    def set_cartesian_target(self, robots: Names, pose: ArrayLike, velocity: ArrayLike = 0.0) -> None:
        """Aims Cartesian controllers at poses. They leave their waypoints."""
        self._write("cartesian_target", self._model._cartesians.select(robots), pose, velocity)

    def set_cartesian_gains(self, robots: Names, stiffness: ArrayLike, damping: ArrayLike) -> None:
        """Sets six gains of each kind: along the target's x, y and z, then about them."""
        self._write("cartesian_gains", self._model._cartesians.select(robots), stiffness, damping)

    def set_cartesian_wrench(self, robots: Names, wrench: ArrayLike) -> None:
        """Sets the feed-forward force and torque at the controlled point, in world axes."""
        self._write("cartesian_wrench", self._model._cartesians.select(robots), wrench)

    # Sensors and dynamics

    def reading(self, sensor: str) -> Array:
        """One number for each of the sensor's `Model.channels`."""
        return self._worlds.reading(self._chosen, self._model._sensors.index(sensor))

    def nodes(self, body: str) -> Array:
        """`(nodes, 3)`: where a flexible body's nodes are, in the world."""
        return self._worlds.nodes(self._chosen, self._model._bodies.index(body))

    def mass_matrix(self, joints: Names | None = None) -> Array:
        """M(q), with armatures. All other joints, mimic joints too, and a floating base are as if held."""
        return self._worlds.mass_matrix(self._chosen, self._joints(joints).indices)

    def bias_forces(self, joints: Names | None = None) -> Array:
        """c(q, v) + g(q): the efforts that cancel gravity and the Coriolis and centrifugal forces."""
        return self._worlds.bias_forces(self._chosen, self._joints(joints).indices, True)

    def gravity_forces(self, joints: Names | None = None) -> Array:
        """g(q): the efforts that cancel gravity."""
        return self._worlds.bias_forces(self._chosen, self._joints(joints).indices, False)

    def jacobian(self, link: str, joints: Names | None = None, *, offset: ArrayLike = 0.0) -> Array:
        """`(6, joints)`: how they move the point at `offset` in a link's frame, then turn the link, in world axes."""
        return self._worlds.jacobian(
            self._chosen, self._model._bodies.index(link), offset, self._joints(joints).indices
        )

    def inverse_kinematics(
        self,
        link: str,
        goal: ArrayLike,
        joints: Names | None = None,
        *,
        offset: ArrayLike = 0.0,
    ) -> Array:
        """The positions of `joints` that put the point at `offset` in a link's frame at `goal`.

        `goal` is a pose, or a position alone, which leaves the rotation free. `joints` are `Model.joints_to(link)` by
        default. The search is local and starts from the present state, which it does not change. If the goal is out of
        reach, `InvalidValue` says by how much.
        """
        free = self._model.joints_to(link) if joints is None else self._joints(joints)
        return self._worlds.inverse_kinematics(
            self._chosen, self._model._bodies.index(link), offset, goal, free.indices
        )
