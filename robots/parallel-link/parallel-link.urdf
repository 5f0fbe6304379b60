<?xml version="1.0"?>
<!--
  A six-axis industrial arm of this project's own design. Axis 3 turns a crank at the shoulder, which moves the forearm
  through a rod, and a telescopic strut balances the upper arm. URDF holds only a tree, so both loops are open here:
  scenarios/parallel-link-robot.toml pins the rod to the forearm and the piston to the upper arm.
  Each inertia is that of a uniform box.
-->
<robot name="parallel-link">
  <material name="orange"><color rgba="0.95 0.45 0.1 1"/></material>
  <material name="dark"><color rgba="0.16 0.17 0.19 1"/></material>
  <material name="silver"><color rgba="0.7 0.72 0.75 1"/></material>

  <link name="base">
    <inertial><origin xyz="0 0 0.15"/><mass value="300"/><inertia ixx="18.3" ixy="0" ixz="0" iyy="18.3" iyz="0" izz="32"/></inertial>
    <visual><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.45" length="0.3"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.45" length="0.3"/></geometry></collision>
  </link>

  <joint name="axis1" type="revolute">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.3"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="10000" velocity="2"/>
  </joint>
  <link name="turret">
    <inertial><origin xyz="0.1 0 0.2"/><mass value="350"/><inertia ixx="17.8" ixy="0" ixz="0" iyy="21.6" iyz="0" izz="24.8"/></inertial>
    <visual><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.4" length="0.2"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.4" length="0.2"/></geometry></collision>
    <visual><origin xyz="0.2 0 0.33"/><geometry><box size="0.4 0.26 0.3"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0.25 0 0.5" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.2" length="0.36"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.25 0.26 0.2"/><geometry><box size="0.1 0.12 0.1"/></geometry><material name="dark"/></visual>
  </link>

  <joint name="axis2" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0.25 0 0.5"/><axis xyz="0 1 0"/>
    <limit lower="-1.2" upper="1.5" effort="15000" velocity="2"/>
  </joint>
  <link name="upper_arm">
    <inertial><origin xyz="0 0 0.5"/><mass value="250"/><inertia ixx="26.5" ixy="0" ixz="0" iyy="26.5" iyz="0" izz="2.6"/></inertial>
    <visual><origin xyz="0 0 0.55"/><geometry><box size="0.24 0.24 1.1"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0 0 0.55"/><geometry><box size="0.24 0.24 1.1"/></geometry></collision>
    <visual><origin xyz="0 0 1.1" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.16" length="0.32"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0.21 0.7" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.035" length="0.2"/></geometry><material name="silver"/></visual>
  </link>

  <joint name="elbow" type="continuous">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 1.1"/><axis xyz="0 1 0"/>
  </joint>
  <link name="forearm">
    <inertial><origin xyz="0.15 0 0"/><mass value="120"/><inertia ixx="0.8" ixy="0" ixz="0" iyy="17.3" iyz="0" izz="17.3"/></inertial>
    <visual><origin xyz="0.1 0 0"/><geometry><box size="1.2 0.2 0.2"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0.1 0 0"/><geometry><box size="1.2 0.2 0.2"/></geometry></collision>
    <visual><origin xyz="-0.45 -0.16 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.04" length="0.24"/></geometry><material name="silver"/></visual>
  </link>

  <joint name="axis4" type="continuous">
    <parent link="forearm"/><child link="wrist"/><origin xyz="0.7 0 0"/><axis xyz="1 0 0"/>
  </joint>
  <link name="wrist">
    <inertial><origin xyz="0.3 0 0"/><mass value="30"/><inertia ixx="0.112" ixy="0" ixz="0" iyy="0.956" iyz="0" izz="0.956"/></inertial>
    <visual><origin xyz="0.3 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.08" length="0.6"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0.3 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.08" length="0.6"/></geometry></collision>
  </link>

  <joint name="axis5" type="revolute">
    <parent link="wrist"/><child link="hand"/><origin xyz="0.6 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" effort="1000" velocity="4"/>
  </joint>
  <link name="hand">
    <inertial><origin xyz="0.05 0 0"/><mass value="6"/><inertia ixx="0.0196" ixy="0" ixz="0" iyy="0.0298" iyz="0" izz="0.0298"/></inertial>
    <visual><origin xyz="0 0 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.095" length="0.18"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.09 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.06" length="0.18"/></geometry><material name="orange"/></visual>
  </link>

  <joint name="axis6" type="continuous">
    <parent link="hand"/><child link="tool"/><origin xyz="0.2 0 0"/><axis xyz="1 0 0"/>
  </joint>
  <link name="tool">
    <inertial><origin xyz="0.6 0 0"/><mass value="0.5"/><inertia ixx="0.00168" ixy="0" ixz="0" iyy="0.0283" iyz="0" izz="0.0267"/></inertial>
    <visual><origin xyz="-0.01 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.07" length="0.02"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.35 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.015" length="0.7"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0.8 0 0"/><geometry><box size="0.2 0.04 0.3"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.8 0 0"/><geometry><box size="0.2 0.04 0.3"/></geometry></collision>
  </link>

  <joint name="axis3" type="revolute">
    <parent link="turret"/><child link="crank"/><origin xyz="0.25 -0.23 0.5"/><axis xyz="0 1 0"/>
    <limit lower="-1.2" upper="1.5" effort="10000" velocity="2"/>
  </joint>
  <link name="crank">
    <inertial><origin xyz="-0.3 0 0"/><mass value="60"/><inertia ixx="0.16" ixy="0" ixz="0" iyy="1.64" iyz="0" izz="1.54"/></inertial>
    <visual><origin xyz="-0.225 0.02 0"/><geometry><box size="0.55 0.06 0.16"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.12" length="0.1"/></geometry><material name="dark"/></visual>
  </link>

  <joint name="rod_pivot" type="continuous">
    <parent link="crank"/><child link="rod"/><origin xyz="-0.45 0 0"/><axis xyz="0 1 0"/>
  </joint>
  <link name="rod">
    <inertial><origin xyz="0 0 0.55"/><mass value="20"/><inertia ixx="2.02" ixy="0" ixz="0" iyy="2.02" iyz="0" izz="0.012"/></inertial>
    <visual><origin xyz="0 0 0.55"/><geometry><cylinder radius="0.03" length="1.1"/></geometry><material name="silver"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.06" length="0.08"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 1.1" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.06" length="0.08"/></geometry><material name="dark"/></visual>
  </link>

  <joint name="strut_pivot" type="continuous">
    <parent link="turret"/><child link="strut"/><origin xyz="0.25 0.26 0.25"/><axis xyz="0 1 0"/>
  </joint>
  <link name="strut">
    <inertial><origin xyz="0 0 0.3"/><mass value="25"/><inertia ixx="0.78" ixy="0" ixz="0" iyy="0.78" iyz="0" izz="0.06"/></inertial>
    <visual><origin xyz="0 0 0.3"/><geometry><cylinder radius="0.06" length="0.6"/></geometry><material name="dark"/></visual>
  </link>

  <joint name="strut_slide" type="prismatic">
    <parent link="strut"/><child link="piston"/><origin xyz="0 0 0.95"/><axis xyz="0 0 1"/>
    <limit lower="-0.3" upper="0.05" effort="20000" velocity="2"/>
  </joint>
  <link name="piston">
    <inertial><origin xyz="0 0 -0.25"/><mass value="5"/><inertia ixx="0.105" ixy="0" ixz="0" iyy="0.105" iyz="0" izz="0.00208"/></inertial>
    <visual><origin xyz="0 0 -0.25"/><geometry><cylinder radius="0.025" length="0.5"/></geometry><material name="silver"/></visual>
  </link>
</robot>
