<?xml version="1.0"?>
<!-- Two pads that slide towards each other, 40 mm apart at zero. -->
<robot name="fingers">
  <link name="palm"/>
  <link name="left">
    <inertial><mass value="0.05"/><inertia ixx="1e-5" ixy="0" ixz="0" iyy="1e-5" iyz="0" izz="1e-5"/></inertial>
    <collision><geometry><box size="0.01 0.03 0.03"/></geometry></collision>
  </link>
  <link name="right">
    <inertial><mass value="0.05"/><inertia ixx="1e-5" ixy="0" ixz="0" iyy="1e-5" iyz="0" izz="1e-5"/></inertial>
    <collision><geometry><box size="0.01 0.03 0.03"/></geometry></collision>
  </link>
  <joint name="left" type="prismatic">
    <parent link="palm"/><child link="left"/>
    <origin xyz="0.025 0 0"/><axis xyz="-1 0 0"/>
    <limit lower="-0.05" upper="0.05" effort="100" velocity="1"/>
  </joint>
  <joint name="right" type="prismatic">
    <parent link="palm"/><child link="right"/>
    <origin xyz="-0.025 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.05" upper="0.05" effort="100" velocity="1"/>
  </joint>
</robot>
