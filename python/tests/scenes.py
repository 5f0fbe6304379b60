"""Small worlds that several test files use."""

import stiction

GRAVITY = 9.81
CUBE = {"type": "box", "size": [0.1, 0.1, 0.1]}
READY = {"panda_joint2": -0.4, "panda_joint4": -2.2, "panda_joint6": 1.8}

# A point mass of 2 kg, 0.5 m along x from a hinge about y.
PENDULUM = """<robot name="pendulum">
  <link name="base"/>
  <link name="bob">
    <inertial><origin xyz="0.5 0 0"/><mass value="2"/>
      <inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="hinge" type="revolute">
    <parent link="base"/><child link="bob"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="3" effort="100" velocity="10"/>
  </joint>
</robot>"""


def cube(**keys):
    """Of 2 kg, on the ground, with a friction of 0.5."""
    keys = {"shape": CUBE, "mass": 2, "friction": 0.5, "position": [0, 0, 0.05], **keys}
    return stiction.Scene().ground(friction=0.5).body("cube", **keys)


def pendulum(folder, **keys):
    (folder / "pendulum.urdf").write_text(PENDULUM)
    return stiction.Scene().robot("arm", folder / "pendulum.urdf", **keys)


def panda(**controller):
    return stiction.Scene().robot("arm", "panda", joints=READY, controller=controller or {"bandwidth": 40})
