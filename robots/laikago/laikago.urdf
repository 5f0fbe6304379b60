<?xml version="1.0"?>
<!--
  Unitree Laikago. The names, joint frames, limits, masses, inertias and outer dimensions are Unitree
  Robotics' figures, from laikago_description in unitree_ros (BSD-3-Clause).
-->
<robot name="laikago">
  <material name="shell"><color rgba="0.75 0.77 0.8 1"/></material>
  <material name="dark"><color rgba="0.17 0.18 0.2 1"/></material>
  <material name="accent"><color rgba="0.95 0.5 0.12 1"/></material>

  <link name="trunk">
    <inertial>
      <origin xyz="0.002284 -4.1e-05 0.025165"/><mass value="13.733"/>
      <inertia ixx="0.073348887" ixy="0.00030338" ixz="0.001918218" iyy="0.250684593" iyz="-7.5402e-05" izz="0.254469458"/>
    </inertial>
    <visual><origin xyz="0 0 0.01675"/><geometry><box size="0.5616 0.172 0.1875"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 0.114"/><geometry><box size="0.4 0.12 0.008"/></geometry><material name="accent"/></visual>
    <visual><origin xyz="0.283 0 0.05"/><geometry><box size="0.006 0.11 0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.01675"/><geometry><box size="0.5616 0.172 0.1875"/></geometry></collision>
  </link>

  <joint name="FR_hip_joint" type="revolute">
    <parent link="trunk"/><child link="FR_hip"/>
    <origin xyz="0.21935 -0.0875 0"/><axis xyz="1 0 0"/>
    <limit lower="-1.0471975512" upper="0.872664625997" effort="20" velocity="52.4"/>
  </joint>
  <link name="FR_hip">
    <inertial>
      <origin xyz="-0.001568 0.008134 0.000864"/><mass value="1.096"/>
      <inertia ixx="0.000822113" ixy="4.982e-06" ixz="-3.672e-05" iyy="0.000983196" iyz="-2.811e-06" izz="0.000864753"/>
    </inertial>
    <visual><origin xyz="0 0.021 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.041" length="0.08"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0.021 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.041" length="0.08"/></geometry></collision>
  </link>

  <joint name="FR_hip_fixed" type="fixed">
    <parent link="FR_hip"/><child link="FR_thigh_shoulder"/>
    <origin xyz="0 -0.059 0"/>
  </joint>
  <link name="FR_thigh_shoulder">
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.044" length="0.08"/></geometry><material name="dark"/></visual>
    <collision><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.044" length="0.08"/></geometry></collision>
  </link>

  <joint name="FR_thigh_joint" type="revolute">
    <parent link="FR_hip"/><child link="FR_thigh"/>
    <origin xyz="0 -0.037 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.523598775598" upper="3.92699081699" effort="55" velocity="28.6"/>
  </joint>
  <link name="FR_thigh">
    <inertial>
      <origin xyz="-0.000482 -0.02001 -0.031996"/><mass value="1.528"/>
      <inertia ixx="0.00991611" ixy="-1.0388e-05" ixz="0.000250428" iyy="0.009280083" iyz="8.511e-05" izz="0.00178256"/>
    </inertial>
    <visual><origin xyz="0 0 -0.125"/><geometry><box size="0.043 0.034 0.25"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.25" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.02" length="0.036"/></geometry><material name="accent"/></visual>
    <collision><origin xyz="0 0 -0.125"/><geometry><box size="0.043 0.034 0.25"/></geometry></collision>
  </link>

  <joint name="FR_calf_joint" type="revolute">
    <parent link="FR_thigh"/><child link="FR_calf"/>
    <origin xyz="0 0 -0.25"/><axis xyz="0 1 0"/>
    <limit lower="-2.77507351067" upper="-0.610865238198" effort="55" velocity="28.6"/>
  </joint>
  <link name="FR_calf">
    <inertial>
      <origin xyz="-0.002196 -0.000381 -0.12338"/><mass value="0.241"/>
      <inertia ixx="0.006181961" ixy="2.37e-07" ixz="-2.985e-06" iyy="0.006196546" iyz="5.138e-06" izz="3.4774e-05"/>
    </inertial>
    <visual><origin xyz="0 0 -0.125"/><geometry><box size="0.016 0.016 0.25"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.125"/><geometry><box size="0.016 0.016 0.25"/></geometry></collision>
  </link>

  <joint name="FR_foot_fixed" type="fixed">
    <parent link="FR_calf"/><child link="FR_foot"/>
    <origin xyz="0 0 -0.25"/>
  </joint>
  <link name="FR_foot">
    <inertial>
      <mass value="0.06"/>
      <inertia ixx="1.6854e-05" ixy="0" ixz="0" iyy="1.6854e-05" iyz="0" izz="1.6854e-05"/>
    </inertial>
    <visual><geometry><sphere radius="0.0265"/></geometry><material name="accent"/></visual>
    <collision><geometry><sphere radius="0.0265"/></geometry></collision>
  </link>

  <joint name="FL_hip_joint" type="revolute">
    <parent link="trunk"/><child link="FL_hip"/>
    <origin xyz="0.21935 0.0875 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.872664625997" upper="1.0471975512" effort="20" velocity="52.4"/>
  </joint>
  <link name="FL_hip">
    <inertial>
      <origin xyz="-0.001568 -0.008134 0.000864"/><mass value="1.096"/>
      <inertia ixx="0.000822113" ixy="-4.982e-06" ixz="-3.672e-05" iyy="0.000983196" iyz="2.811e-06" izz="0.000864753"/>
    </inertial>
    <visual><origin xyz="0 -0.021 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.041" length="0.08"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 -0.021 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.041" length="0.08"/></geometry></collision>
  </link>

  <joint name="FL_hip_fixed" type="fixed">
    <parent link="FL_hip"/><child link="FL_thigh_shoulder"/>
    <origin xyz="0 0.059 0"/>
  </joint>
  <link name="FL_thigh_shoulder">
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.044" length="0.08"/></geometry><material name="dark"/></visual>
    <collision><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.044" length="0.08"/></geometry></collision>
  </link>

  <joint name="FL_thigh_joint" type="revolute">
    <parent link="FL_hip"/><child link="FL_thigh"/>
    <origin xyz="0 0.037 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.523598775598" upper="3.92699081699" effort="55" velocity="28.6"/>
  </joint>
  <link name="FL_thigh">
    <inertial>
      <origin xyz="-0.000482 0.02001 -0.031996"/><mass value="1.528"/>
      <inertia ixx="0.00991611" ixy="1.0388e-05" ixz="0.000250428" iyy="0.009280083" iyz="-8.511e-05" izz="0.00178256"/>
    </inertial>
    <visual><origin xyz="0 0 -0.125"/><geometry><box size="0.043 0.034 0.25"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.25" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.02" length="0.036"/></geometry><material name="accent"/></visual>
    <collision><origin xyz="0 0 -0.125"/><geometry><box size="0.043 0.034 0.25"/></geometry></collision>
  </link>

  <joint name="FL_calf_joint" type="revolute">
    <parent link="FL_thigh"/><child link="FL_calf"/>
    <origin xyz="0 0 -0.25"/><axis xyz="0 1 0"/>
    <limit lower="-2.77507351067" upper="-0.610865238198" effort="55" velocity="28.6"/>
  </joint>
  <link name="FL_calf">
    <inertial>
      <origin xyz="-0.002196 -0.000381 -0.12338"/><mass value="0.241"/>
      <inertia ixx="0.006181961" ixy="2.37e-07" ixz="-2.985e-06" iyy="0.006196546" iyz="5.138e-06" izz="3.4774e-05"/>
    </inertial>
    <visual><origin xyz="0 0 -0.125"/><geometry><box size="0.016 0.016 0.25"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.125"/><geometry><box size="0.016 0.016 0.25"/></geometry></collision>
  </link>

  <joint name="FL_foot_fixed" type="fixed">
    <parent link="FL_calf"/><child link="FL_foot"/>
    <origin xyz="0 0 -0.25"/>
  </joint>
  <link name="FL_foot">
    <inertial>
      <mass value="0.06"/>
      <inertia ixx="1.6854e-05" ixy="0" ixz="0" iyy="1.6854e-05" iyz="0" izz="1.6854e-05"/>
    </inertial>
    <visual><geometry><sphere radius="0.0265"/></geometry><material name="accent"/></visual>
    <collision><geometry><sphere radius="0.0265"/></geometry></collision>
  </link>

  <joint name="RR_hip_joint" type="revolute">
    <parent link="trunk"/><child link="RR_hip"/>
    <origin xyz="-0.21935 -0.0875 0"/><axis xyz="1 0 0"/>
    <limit lower="-1.0471975512" upper="0.872664625997" effort="20" velocity="52.4"/>
  </joint>
  <link name="RR_hip">
    <inertial>
      <origin xyz="0.001568 0.008134 0.000864"/><mass value="1.096"/>
      <inertia ixx="0.000822113" ixy="-4.982e-06" ixz="3.672e-05" iyy="0.000983196" iyz="-2.811e-06" izz="0.000864753"/>
    </inertial>
    <visual><origin xyz="0 0.021 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.041" length="0.08"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0.021 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.041" length="0.08"/></geometry></collision>
  </link>

  <joint name="RR_hip_fixed" type="fixed">
    <parent link="RR_hip"/><child link="RR_thigh_shoulder"/>
    <origin xyz="0 -0.059 0"/>
  </joint>
  <link name="RR_thigh_shoulder">
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.044" length="0.08"/></geometry><material name="dark"/></visual>
    <collision><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.044" length="0.08"/></geometry></collision>
  </link>

  <joint name="RR_thigh_joint" type="revolute">
    <parent link="RR_hip"/><child link="RR_thigh"/>
    <origin xyz="0 -0.037 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.523598775598" upper="3.92699081699" effort="55" velocity="28.6"/>
  </joint>
  <link name="RR_thigh">
    <inertial>
      <origin xyz="-0.000482 -0.02001 -0.031996"/><mass value="1.528"/>
      <inertia ixx="0.00991611" ixy="-1.0388e-05" ixz="0.000250428" iyy="0.009280083" iyz="8.511e-05" izz="0.00178256"/>
    </inertial>
    <visual><origin xyz="0 0 -0.125"/><geometry><box size="0.043 0.034 0.25"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.25" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.02" length="0.036"/></geometry><material name="accent"/></visual>
    <collision><origin xyz="0 0 -0.125"/><geometry><box size="0.043 0.034 0.25"/></geometry></collision>
  </link>

  <joint name="RR_calf_joint" type="revolute">
    <parent link="RR_thigh"/><child link="RR_calf"/>
    <origin xyz="0 0 -0.25"/><axis xyz="0 1 0"/>
    <limit lower="-2.77507351067" upper="-0.610865238198" effort="55" velocity="28.6"/>
  </joint>
  <link name="RR_calf">
    <inertial>
      <origin xyz="-0.002196 -0.000381 -0.12338"/><mass value="0.241"/>
      <inertia ixx="0.006181961" ixy="2.37e-07" ixz="-2.985e-06" iyy="0.006196546" iyz="5.138e-06" izz="3.4774e-05"/>
    </inertial>
    <visual><origin xyz="0 0 -0.125"/><geometry><box size="0.016 0.016 0.25"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.125"/><geometry><box size="0.016 0.016 0.25"/></geometry></collision>
  </link>

  <joint name="RR_foot_fixed" type="fixed">
    <parent link="RR_calf"/><child link="RR_foot"/>
    <origin xyz="0 0 -0.25"/>
  </joint>
  <link name="RR_foot">
    <inertial>
      <mass value="0.06"/>
      <inertia ixx="1.6854e-05" ixy="0" ixz="0" iyy="1.6854e-05" iyz="0" izz="1.6854e-05"/>
    </inertial>
    <visual><geometry><sphere radius="0.0265"/></geometry><material name="accent"/></visual>
    <collision><geometry><sphere radius="0.0265"/></geometry></collision>
  </link>

  <joint name="RL_hip_joint" type="revolute">
    <parent link="trunk"/><child link="RL_hip"/>
    <origin xyz="-0.21935 0.0875 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.872664625997" upper="1.0471975512" effort="20" velocity="52.4"/>
  </joint>
  <link name="RL_hip">
    <inertial>
      <origin xyz="0.001568 -0.008134 0.000864"/><mass value="1.096"/>
      <inertia ixx="0.000822113" ixy="4.982e-06" ixz="3.672e-05" iyy="0.000983196" iyz="2.811e-06" izz="0.000864753"/>
    </inertial>
    <visual><origin xyz="0 -0.021 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.041" length="0.08"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 -0.021 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.041" length="0.08"/></geometry></collision>
  </link>

  <joint name="RL_hip_fixed" type="fixed">
    <parent link="RL_hip"/><child link="RL_thigh_shoulder"/>
    <origin xyz="0 0.059 0"/>
  </joint>
  <link name="RL_thigh_shoulder">
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.044" length="0.08"/></geometry><material name="dark"/></visual>
    <collision><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.044" length="0.08"/></geometry></collision>
  </link>

  <joint name="RL_thigh_joint" type="revolute">
    <parent link="RL_hip"/><child link="RL_thigh"/>
    <origin xyz="0 0.037 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.523598775598" upper="3.92699081699" effort="55" velocity="28.6"/>
  </joint>
  <link name="RL_thigh">
    <inertial>
      <origin xyz="-0.000482 0.02001 -0.031996"/><mass value="1.528"/>
      <inertia ixx="0.00991611" ixy="1.0388e-05" ixz="0.000250428" iyy="0.009280083" iyz="-8.511e-05" izz="0.00178256"/>
    </inertial>
    <visual><origin xyz="0 0 -0.125"/><geometry><box size="0.043 0.034 0.25"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.25" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.02" length="0.036"/></geometry><material name="accent"/></visual>
    <collision><origin xyz="0 0 -0.125"/><geometry><box size="0.043 0.034 0.25"/></geometry></collision>
  </link>

  <joint name="RL_calf_joint" type="revolute">
    <parent link="RL_thigh"/><child link="RL_calf"/>
    <origin xyz="0 0 -0.25"/><axis xyz="0 1 0"/>
    <limit lower="-2.77507351067" upper="-0.610865238198" effort="55" velocity="28.6"/>
  </joint>
  <link name="RL_calf">
    <inertial>
      <origin xyz="-0.002196 -0.000381 -0.12338"/><mass value="0.241"/>
      <inertia ixx="0.006181961" ixy="2.37e-07" ixz="-2.985e-06" iyy="0.006196546" iyz="5.138e-06" izz="3.4774e-05"/>
    </inertial>
    <visual><origin xyz="0 0 -0.125"/><geometry><box size="0.016 0.016 0.25"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.125"/><geometry><box size="0.016 0.016 0.25"/></geometry></collision>
  </link>

  <joint name="RL_foot_fixed" type="fixed">
    <parent link="RL_calf"/><child link="RL_foot"/>
    <origin xyz="0 0 -0.25"/>
  </joint>
  <link name="RL_foot">
    <inertial>
      <mass value="0.06"/>
      <inertia ixx="1.6854e-05" ixy="0" ixz="0" iyy="1.6854e-05" iyz="0" izz="1.6854e-05"/>
    </inertial>
    <visual><geometry><sphere radius="0.0265"/></geometry><material name="accent"/></visual>
    <collision><geometry><sphere radius="0.0265"/></geometry></collision>
  </link>
</robot>
