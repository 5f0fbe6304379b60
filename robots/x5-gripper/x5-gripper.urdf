<?xml version="1.0"?>
<!--
  A parallel gripper on a Hebi X5-1 actuator, which turns without end. The masses, the inertias and
  the wrist's frame, limits and losses are HEBI Robotics' figures, from hebi_description (Apache-2.0).
  Each finger's linkage is lumped into one sliding link. The fingers' limits and damping, their stroke
  (90 mm between the pads) and the shapes are this project's own.
-->
<robot name="x5-gripper">
  <material name="red"><color rgba="0.78 0.1 0.1 1"/></material>
  <material name="dark"><color rgba="0.13 0.13 0.14 1"/></material>
  <material name="silver"><color rgba="0.68 0.69 0.72 1"/></material>
  <material name="pad"><color rgba="0.3 0.3 0.33 1"/></material>

  <link name="base">
    <inertial>
      <origin xyz="-0.0142 -0.0031 0.0165"/><mass value="0.315"/>
      <inertia ixx="0.00015" ixy="3.41e-05" ixz="1.18e-05" iyy="0.000255" iyz="2.29e-06" izz="0.00035"/>
    </inertial>
    <visual><origin xyz="0 0 0.014"/><geometry><cylinder radius="0.0365" length="0.028"/></geometry><material name="red"/></visual>
    <visual><origin xyz="-0.0335 0 0.014"/><geometry><box size="0.067 0.056 0.028"/></geometry><material name="red"/></visual>
    <visual><origin xyz="-0.068 0 0.014"/><geometry><box size="0.004 0.04 0.016"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.0295"/><geometry><cylinder radius="0.025" length="0.003"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0 0 0.014"/><geometry><cylinder radius="0.0365" length="0.028"/></geometry></collision>
    <collision><origin xyz="-0.0335 0 0.014"/><geometry><box size="0.067 0.056 0.028"/></geometry></collision>
  </link>

  <joint name="wrist" type="continuous">
    <parent link="base"/><child link="palm"/>
    <origin xyz="0 0 0.031"/><axis xyz="0 0 1"/>
    <limit effort="2.5" velocity="9.425"/>
    <dynamics damping="0.1" friction="0.1"/>
  </joint>
  <link name="palm">
    <inertial>
      <origin xyz="0 0 0.001"/><mass value="0.092"/>
      <inertia ixx="1.64e-05" ixy="0" ixz="0" iyy="1.64e-05" iyz="0" izz="2.49e-05"/>
    </inertial>
    <visual><origin xyz="0 0 0.00375"/><geometry><cylinder radius="0.0225" length="0.0075"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.02"/><geometry><cylinder radius="0.018" length="0.025"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.0235"/><geometry><box size="0.012 0.116 0.008"/></geometry><material name="silver"/></visual>
    <collision><origin xyz="0 0 0.00375"/><geometry><cylinder radius="0.0225" length="0.0075"/></geometry></collision>
    <collision><origin xyz="0 0 0.02"/><geometry><cylinder radius="0.018" length="0.025"/></geometry></collision>
    <collision><origin xyz="0 0 0.0235"/><geometry><box size="0.012 0.116 0.008"/></geometry></collision>
  </link>

  <joint name="tool_joint" type="fixed">
    <parent link="palm"/><child link="tool"/>
    <origin xyz="0 0 0.0805"/>
  </joint>
  <link name="tool"/>

  <joint name="left_finger_joint" type="prismatic">
    <parent link="palm"/><child link="left_finger"/>
    <origin xyz="0 0 0.0235"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.045" effort="100" velocity="0.2"/>
    <dynamics damping="0.3"/>
  </joint>
  <link name="left_finger">
    <inertial>
      <origin xyz="0 -0.0101 0.0036"/><mass value="0.057"/>
      <inertia ixx="2.8e-05" ixy="0" ixz="0" iyy="1.96e-05" iyz="-5.02e-06" izz="1.06e-05"/>
    </inertial>
    <visual><origin xyz="0 0.007 0.0005"/><geometry><box size="0.023 0.014 0.017"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0.007 0.0405"/><geometry><box size="0.016 0.008 0.063"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0.007 0.0005" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.003" length="0.026"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0.0015 0.057"/><geometry><box size="0.024 0.003 0.03"/></geometry><material name="pad"/></visual>
    <collision><origin xyz="0 0.007 0.0005"/><geometry><box size="0.023 0.014 0.017"/></geometry></collision>
    <collision><origin xyz="0 0.007 0.0405"/><geometry><box size="0.016 0.008 0.063"/></geometry></collision>
    <collision><origin xyz="0 0.0015 0.057"/><geometry><box size="0.024 0.003 0.03"/></geometry></collision>
  </link>

  <joint name="right_finger_joint" type="prismatic">
    <parent link="palm"/><child link="right_finger"/>
    <origin xyz="0 0 0.0235"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.045" effort="100" velocity="0.2"/>
    <dynamics damping="0.3"/>
    <mimic joint="left_finger_joint"/>
  </joint>
  <link name="right_finger">
    <inertial>
      <origin xyz="0 0.0101 0.0036"/><mass value="0.057"/>
      <inertia ixx="2.8e-05" ixy="0" ixz="0" iyy="1.96e-05" iyz="5.02e-06" izz="1.06e-05"/>
    </inertial>
    <visual><origin xyz="0 -0.007 0.0005"/><geometry><box size="0.023 0.014 0.017"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 -0.007 0.0405"/><geometry><box size="0.016 0.008 0.063"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 -0.007 0.0005" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.003" length="0.026"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 -0.0015 0.057"/><geometry><box size="0.024 0.003 0.03"/></geometry><material name="pad"/></visual>
    <collision><origin xyz="0 -0.007 0.0005"/><geometry><box size="0.023 0.014 0.017"/></geometry></collision>
    <collision><origin xyz="0 -0.007 0.0405"/><geometry><box size="0.016 0.008 0.063"/></geometry></collision>
    <collision><origin xyz="0 -0.0015 0.057"/><geometry><box size="0.024 0.003 0.03"/></geometry></collision>
  </link>
</robot>
