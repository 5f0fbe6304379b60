<?xml version="1.0"?>
<!--
  Unitree G1 from the pelvis up, with a Dex1-1 parallel gripper on each wrist. The names, joint frames,
  limits, masses and inertias are Unitree Robotics' figures, from g1_description in unitree_ros
  (BSD-3-Clause). The shapes, the coupling of each pair of fingers and the tool frames are this
  project's own.

  left_tool and right_tool lie midway between the pads, with x along the fingers and y across the gap.
  The gap is 0.0458 m plus twice the finger joint's position. Finger joint 1 drives both fingers, so
  its effort limit is the sum of their 20 N.
-->
<robot name="g1">
  <material name="shell"><color rgba="0.74 0.76 0.79 1"/></material>
  <material name="dark"><color rgba="0.16 0.16 0.18 1"/></material>
  <material name="pad"><color rgba="0.3 0.3 0.33 1"/></material>
  <material name="visor"><color rgba="0.05 0.06 0.09 1"/></material>
  <material name="light"><color rgba="0.2 0.75 1 1"/></material>

  <link name="pelvis">
    <inertial>
      <origin xyz="0 0 -0.07605"/><mass value="3.813"/>
      <inertia ixx="0.010549" ixy="0" ixz="2.1e-06" iyy="0.0093089" iyz="0" izz="0.0079184"/>
    </inertial>
    <visual><origin xyz="0 0 -0.082" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.062" length="0.06"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 -0.02"/><geometry><cylinder radius="0.048" length="0.04"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 -0.1027" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.046" length="0.21"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.082" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.062" length="0.06"/></geometry></collision>
    <collision><origin xyz="0 0 -0.02"/><geometry><cylinder radius="0.048" length="0.04"/></geometry></collision>
    <collision><origin xyz="0 0 -0.1027" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.046" length="0.21"/></geometry></collision>
  </link>

  <joint name="waist_yaw_joint" type="revolute">
    <parent link="pelvis"/><child link="waist_yaw_link"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.618" upper="2.618" effort="88" velocity="32"/>
  </joint>
  <link name="waist_yaw_link">
    <inertial>
      <origin xyz="0.003494 0.000233 0.018034"/><mass value="0.214"/>
      <inertia ixx="0.00010673" ixy="2.703e-06" ixz="-7.631e-06" iyy="0.00010422" iyz="-2.01e-07" izz="0.0001625"/>
    </inertial>
    <visual><origin xyz="0 0 0.02"/><geometry><cylinder radius="0.04" length="0.04"/></geometry><material name="dark"/></visual>
  </link>

  <joint name="waist_roll_joint" type="revolute">
    <parent link="waist_yaw_link"/><child link="waist_roll_link"/>
    <origin xyz="-0.0039635 0 0.044"/><axis xyz="1 0 0"/>
    <limit lower="-0.52" upper="0.52" effort="35" velocity="30"/>
  </joint>
  <link name="waist_roll_link">
    <inertial>
      <origin xyz="0 2.3e-05 0"/><mass value="0.086"/>
      <inertia ixx="7.079e-06" ixy="0" ixz="0" iyy="6.339e-06" iyz="0" izz="8.245e-06"/>
    </inertial>
  </link>

  <joint name="waist_pitch_joint" type="revolute">
    <parent link="waist_roll_link"/><child link="torso_link"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.52" upper="0.52" effort="35" velocity="30"/>
  </joint>
  <link name="torso_link">
    <inertial>
      <origin xyz="0.000931 0.000346 0.15082"/><mass value="6.78"/>
      <inertia ixx="0.05905" ixy="3.3302e-05" ixz="-0.0017715" iyy="0.047014" iyz="-2.2399e-05" izz="0.025652"/>
    </inertial>
    <visual><origin xyz="0.007 0 0.14"/><geometry><box size="0.128 0.076 0.19"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.007 0.031 0.1435" rpy="0 0.11 1.5708"/><geometry><capsule radius="0.064" length="0.164"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.007 -0.031 0.1435" rpy="0 0.11 -1.5708"/><geometry><capsule radius="0.064" length="0.164"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.007 0 0.228" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.068" length="0.08"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.005 0 0.012"/><geometry><cylinder radius="0.061" length="0.042"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.004 0 0.3"/><geometry><cylinder radius="0.045" length="0.02"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="-0.06 0 0.15"/><geometry><box size="0.014 0.09 0.15"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.007 0 0.14"/><geometry><box size="0.128 0.076 0.19"/></geometry></collision>
    <collision><origin xyz="0.007 0.031 0.1435" rpy="0 0.11 1.5708"/><geometry><capsule radius="0.064" length="0.164"/></geometry></collision>
    <collision><origin xyz="0.007 -0.031 0.1435" rpy="0 0.11 -1.5708"/><geometry><capsule radius="0.064" length="0.164"/></geometry></collision>
    <collision><origin xyz="0.007 0 0.228" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.068" length="0.08"/></geometry></collision>
  </link>

  <joint name="head_joint" type="fixed">
    <parent link="torso_link"/><child link="head_link"/>
    <origin xyz="0.0039635 0 -0.044"/>
  </joint>
  <link name="head_link">
    <inertial>
      <origin xyz="0.005267 0.000299 0.449869"/><mass value="1.036"/>
      <inertia ixx="0.004085051" ixy="-2.543e-06" ixz="-6.9455e-05" iyy="0.004185212" iyz="-3.726e-06" izz="0.001807911"/>
    </inertial>
    <visual><origin xyz="0 0 0.37"/><geometry><cylinder radius="0.028" length="0.06"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.003 0 0.46"/><geometry><capsule radius="0.057" length="0.026"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.043 0 0.458" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.046" length="0.012"/></geometry><material name="light"/></visual>
    <visual><origin xyz="0.022 0 0.458"/><geometry><sphere radius="0.049"/></geometry><material name="visor"/></visual>
    <collision><origin xyz="0 0 0.37"/><geometry><cylinder radius="0.028" length="0.06"/></geometry></collision>
    <collision><origin xyz="0.003 0 0.46"/><geometry><capsule radius="0.057" length="0.026"/></geometry></collision>
  </link>

  <joint name="left_shoulder_pitch_joint" type="revolute">
    <parent link="torso_link"/><child link="left_shoulder_pitch_link"/>
    <origin xyz="0.0039563 0.10022 0.24778" rpy="0.27931 5.4949e-05 -0.00019159"/><axis xyz="0 1 0"/>
    <limit lower="-3.0892" upper="2.6704" effort="25" velocity="37"/>
  </joint>
  <link name="left_shoulder_pitch_link">
    <inertial>
      <origin xyz="0 0.035892 -0.011628"/><mass value="0.718"/>
      <inertia ixx="0.0004291" ixy="-9.2e-06" ixz="6.4e-06" iyy="0.000453" iyz="2.26e-05" izz="0.000423"/>
    </inertial>
    <visual><origin xyz="0 0.008 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.04" length="0.02"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0.038 -0.0138" rpy="0 1.5708 0"/><geometry><capsule radius="0.04" length="0.016"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0.038 -0.0138" rpy="0 1.5708 0"/><geometry><capsule radius="0.04" length="0.016"/></geometry></collision>
  </link>

  <joint name="left_shoulder_roll_joint" type="revolute">
    <parent link="left_shoulder_pitch_link"/><child link="left_shoulder_roll_link"/>
    <origin xyz="0 0.038 -0.013831" rpy="-0.27925 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-1.5882" upper="2.2515" effort="25" velocity="37"/>
  </joint>
  <link name="left_shoulder_roll_link">
    <inertial>
      <origin xyz="-0.000227 0.00727 -0.063243"/><mass value="0.643"/>
      <inertia ixx="0.0006177" ixy="-1e-06" ixz="8.7e-06" iyy="0.0006912" iyz="-5.3e-06" izz="0.0003894"/>
    </inertial>
    <visual><origin xyz="0 0.005 -0.0425" rpy="0 3.0845 1.5708"/><geometry><capsule radius="0.034" length="0.0351"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0.00624 -0.085"/><geometry><cylinder radius="0.031" length="0.03"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0.005 -0.0425" rpy="0 3.0845 1.5708"/><geometry><capsule radius="0.034" length="0.0351"/></geometry></collision>
  </link>

  <joint name="left_shoulder_yaw_joint" type="revolute">
    <parent link="left_shoulder_roll_link"/><child link="left_shoulder_yaw_link"/>
    <origin xyz="0 0.00624 -0.1032"/><axis xyz="0 0 1"/>
    <limit lower="-2.618" upper="2.618" effort="25" velocity="37"/>
  </joint>
  <link name="left_shoulder_yaw_link">
    <inertial>
      <origin xyz="0.010773 -0.002949 -0.072009"/><mass value="0.734"/>
      <inertia ixx="0.0009988" ixy="7.9e-06" ixz="0.0001412" iyy="0.0010605" iyz="-2.86e-05" izz="0.0004354"/>
    </inertial>
    <visual><origin xyz="0.006 0 -0.0335" rpy="0 2.9341 0"/><geometry><capsule radius="0.033" length="0.0582"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.015783 0 -0.080518" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.031" length="0.072"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.006 0 -0.0335" rpy="0 2.9341 0"/><geometry><capsule radius="0.033" length="0.0582"/></geometry></collision>
    <collision><origin xyz="0.015783 0 -0.080518" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.031" length="0.072"/></geometry></collision>
  </link>

  <joint name="left_elbow_joint" type="revolute">
    <parent link="left_shoulder_yaw_link"/><child link="left_elbow_link"/>
    <origin xyz="0.015783 0 -0.080518"/><axis xyz="0 1 0"/>
    <limit lower="-1.0472" upper="2.0944" effort="25" velocity="37"/>
  </joint>
  <link name="left_elbow_link">
    <inertial>
      <origin xyz="0.064956 0.004454 -0.010062"/><mass value="0.6"/>
      <inertia ixx="0.0002891" ixy="6.53e-05" ixz="1.72e-05" iyy="0.0004152" iyz="-5.6e-06" izz="0.0004197"/>
    </inertial>
    <visual><origin xyz="0.048 0.001 -0.008" rpy="0 1.6373 0.0333"/><geometry><capsule radius="0.032" length="0.0602"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0.048 0.001 -0.008" rpy="0 1.6373 0.0333"/><geometry><capsule radius="0.032" length="0.0602"/></geometry></collision>
  </link>

  <joint name="left_wrist_roll_joint" type="revolute">
    <parent link="left_elbow_link"/><child link="left_wrist_roll_link"/>
    <origin xyz="0.1 0.00188791 -0.01"/><axis xyz="1 0 0"/>
    <limit lower="-1.972222054" upper="1.972222054" effort="25" velocity="37"/>
  </joint>
  <link name="left_wrist_roll_link">
    <inertial>
      <origin xyz="0.01713944778 0.00053759094 4.8864e-07"/><mass value="0.08544498"/>
      <inertia ixx="4.82154402e-05" ixy="-4.24511021e-06" ixz="5.10599e-09" iyy="3.72289909e-05" iyz="-1.23525e-09" izz="5.48210654e-05"/>
    </inertial>
    <visual><origin xyz="0.008 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.028" length="0.016"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.038 0 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.026" length="0.06"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.038 0 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.026" length="0.06"/></geometry></collision>
  </link>

  <joint name="left_wrist_pitch_joint" type="revolute">
    <parent link="left_wrist_roll_link"/><child link="left_wrist_pitch_link"/>
    <origin xyz="0.038 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.614429558" upper="1.614429558" effort="13.4" velocity="27"/>
  </joint>
  <link name="left_wrist_pitch_link">
    <inertial>
      <origin xyz="0.02549150483 -0.00054042511 -0.00054143853"/><mass value="0.684"/>
      <inertia ixx="0.000255990007" ixy="-8.61777083e-06" ixz="-8.57523406e-06" iyy="0.000716332473" iyz="-1.399472e-07" izz="0.000715919913"/>
    </inertial>
    <visual><origin xyz="0.0255 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.0285" length="0.051"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0.0255 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.0285" length="0.051"/></geometry></collision>
  </link>

  <joint name="left_wrist_yaw_joint" type="revolute">
    <parent link="left_wrist_pitch_link"/><child link="left_wrist_yaw_link"/>
    <origin xyz="0.051 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.614429558" upper="1.614429558" effort="13.4" velocity="27"/>
  </joint>
  <link name="left_wrist_yaw_link">
    <inertial>
      <origin xyz="0.02200381568 0.00049485096 0.00053861123"/><mass value="0.08457647"/>
      <inertia ixx="4.92912883e-05" ixy="-4.5735494e-07" ixz="4.45867591e-06" iyy="5.97333813e-05" iyz="4.3217198e-07" izz="3.92808383e-05"/>
    </inertial>
    <visual><geometry><cylinder radius="0.021" length="0.061"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.03 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.024" length="0.023"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.03 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.024" length="0.023"/></geometry></collision>
  </link>

  <joint name="left_base_joint" type="fixed">
    <parent link="left_wrist_yaw_link"/><child link="left_dex1_base_link"/>
    <origin xyz="0.0415 0 0"/>
  </joint>
  <link name="left_dex1_base_link">
    <inertial>
      <origin xyz="0.043853 -0.0001306 1.4003e-05"/><mass value="0.19138"/>
      <inertia ixx="7.4842e-05" ixy="1.6252e-07" ixz="-8.0516e-09" iyy="5.861e-05" iyz="-3.5931e-08" izz="3.9364e-05"/>
    </inertial>
    <visual><origin xyz="0.026 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.029" length="0.052"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.0605 0 0"/><geometry><box size="0.017 0.11 0.036"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.026 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.029" length="0.052"/></geometry></collision>
    <collision><origin xyz="0.0605 0 0"/><geometry><box size="0.017 0.11 0.036"/></geometry></collision>
  </link>

  <joint name="left_dex1_finger_joint_1" type="prismatic">
    <parent link="left_dex1_base_link"/><child link="left_dex1_finger_link_1"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.02" upper="0.0245" effort="40" velocity="0.2"/>
  </joint>
  <link name="left_dex1_finger_link_1">
    <inertial>
      <origin xyz="0.073453 -0.011173 0.0086355"/><mass value="0.086783"/>
      <inertia ixx="2.5583e-05" ixy="5.1557e-07" ixz="-6.3178e-07" iyy="1.4549e-05" iyz="7.8542e-08" izz="3.6013e-05"/>
    </inertial>
    <visual><origin xyz="0.074 -0.027 0.008"/><geometry><box size="0.01 0.03 0.013"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.1105 -0.0339 0"/><geometry><box size="0.065 0.01 0.029"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.1133 -0.0259 0"/><geometry><box size="0.06 0.006 0.04"/></geometry><material name="pad"/></visual>
    <collision><origin xyz="0.074 -0.027 0.008"/><geometry><box size="0.01 0.03 0.013"/></geometry></collision>
    <collision><origin xyz="0.1105 -0.0339 0"/><geometry><box size="0.065 0.01 0.029"/></geometry></collision>
    <collision><origin xyz="0.1133 -0.0259 0"/><geometry><box size="0.06 0.006 0.04"/></geometry></collision>
  </link>

  <joint name="left_dex1_finger_joint_2" type="prismatic">
    <parent link="left_dex1_base_link"/><child link="left_dex1_finger_link_2"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.02" upper="0.0245" effort="20" velocity="0.2"/>
    <mimic joint="left_dex1_finger_joint_1"/>
  </joint>
  <link name="left_dex1_finger_link_2">
    <inertial>
      <origin xyz="0.073453 0.011173 -0.0086355"/><mass value="0.086783"/>
      <inertia ixx="2.5583e-05" ixy="-5.1557e-07" ixz="6.3178e-07" iyy="1.4549e-05" iyz="7.8542e-08" izz="3.6013e-05"/>
    </inertial>
    <visual><origin xyz="0.074 0.027 -0.008"/><geometry><box size="0.01 0.03 0.013"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.1105 0.0339 0"/><geometry><box size="0.065 0.01 0.029"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.1133 0.0259 0"/><geometry><box size="0.06 0.006 0.04"/></geometry><material name="pad"/></visual>
    <collision><origin xyz="0.074 0.027 -0.008"/><geometry><box size="0.01 0.03 0.013"/></geometry></collision>
    <collision><origin xyz="0.1105 0.0339 0"/><geometry><box size="0.065 0.01 0.029"/></geometry></collision>
    <collision><origin xyz="0.1133 0.0259 0"/><geometry><box size="0.06 0.006 0.04"/></geometry></collision>
  </link>

  <joint name="right_shoulder_pitch_joint" type="revolute">
    <parent link="torso_link"/><child link="right_shoulder_pitch_link"/>
    <origin xyz="0.0039563 -0.10021 0.24778" rpy="-0.27931 5.4949e-05 0.00019159"/><axis xyz="0 1 0"/>
    <limit lower="-3.0892" upper="2.6704" effort="25" velocity="37"/>
  </joint>
  <link name="right_shoulder_pitch_link">
    <inertial>
      <origin xyz="0 -0.035892 -0.011628"/><mass value="0.718"/>
      <inertia ixx="0.0004291" ixy="9.2e-06" ixz="6.4e-06" iyy="0.000453" iyz="-2.26e-05" izz="0.000423"/>
    </inertial>
    <visual><origin xyz="0 -0.008 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.04" length="0.02"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 -0.038 -0.0138" rpy="0 1.5708 0"/><geometry><capsule radius="0.04" length="0.016"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 -0.038 -0.0138" rpy="0 1.5708 0"/><geometry><capsule radius="0.04" length="0.016"/></geometry></collision>
  </link>

  <joint name="right_shoulder_roll_joint" type="revolute">
    <parent link="right_shoulder_pitch_link"/><child link="right_shoulder_roll_link"/>
    <origin xyz="0 -0.038 -0.013831" rpy="0.27925 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-2.2515" upper="1.5882" effort="25" velocity="37"/>
  </joint>
  <link name="right_shoulder_roll_link">
    <inertial>
      <origin xyz="-0.000227 -0.00727 -0.063243"/><mass value="0.643"/>
      <inertia ixx="0.0006177" ixy="1e-06" ixz="8.7e-06" iyy="0.0006912" iyz="5.3e-06" izz="0.0003894"/>
    </inertial>
    <visual><origin xyz="0 -0.005 -0.0425" rpy="0 3.0845 -1.5708"/><geometry><capsule radius="0.034" length="0.0351"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 -0.00624 -0.085"/><geometry><cylinder radius="0.031" length="0.03"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 -0.005 -0.0425" rpy="0 3.0845 -1.5708"/><geometry><capsule radius="0.034" length="0.0351"/></geometry></collision>
  </link>

  <joint name="right_shoulder_yaw_joint" type="revolute">
    <parent link="right_shoulder_roll_link"/><child link="right_shoulder_yaw_link"/>
    <origin xyz="0 -0.00624 -0.1032"/><axis xyz="0 0 1"/>
    <limit lower="-2.618" upper="2.618" effort="25" velocity="37"/>
  </joint>
  <link name="right_shoulder_yaw_link">
    <inertial>
      <origin xyz="0.010773 0.002949 -0.072009"/><mass value="0.734"/>
      <inertia ixx="0.0009988" ixy="-7.9e-06" ixz="0.0001412" iyy="0.0010605" iyz="2.86e-05" izz="0.0004354"/>
    </inertial>
    <visual><origin xyz="0.006 0 -0.0335" rpy="0 2.9341 0"/><geometry><capsule radius="0.033" length="0.0582"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.015783 0 -0.080518" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.031" length="0.072"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.006 0 -0.0335" rpy="0 2.9341 0"/><geometry><capsule radius="0.033" length="0.0582"/></geometry></collision>
    <collision><origin xyz="0.015783 0 -0.080518" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.031" length="0.072"/></geometry></collision>
  </link>

  <joint name="right_elbow_joint" type="revolute">
    <parent link="right_shoulder_yaw_link"/><child link="right_elbow_link"/>
    <origin xyz="0.015783 0 -0.080518"/><axis xyz="0 1 0"/>
    <limit lower="-1.0472" upper="2.0944" effort="25" velocity="37"/>
  </joint>
  <link name="right_elbow_link">
    <inertial>
      <origin xyz="0.064956 -0.004454 -0.010062"/><mass value="0.6"/>
      <inertia ixx="0.0002891" ixy="-6.53e-05" ixz="1.72e-05" iyy="0.0004152" iyz="5.6e-06" izz="0.0004197"/>
    </inertial>
    <visual><origin xyz="0.048 -0.001 -0.008" rpy="0 1.6373 -0.0333"/><geometry><capsule radius="0.032" length="0.0602"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0.048 -0.001 -0.008" rpy="0 1.6373 -0.0333"/><geometry><capsule radius="0.032" length="0.0602"/></geometry></collision>
  </link>

  <joint name="right_wrist_roll_joint" type="revolute">
    <parent link="right_elbow_link"/><child link="right_wrist_roll_link"/>
    <origin xyz="0.1 -0.00188791 -0.01"/><axis xyz="1 0 0"/>
    <limit lower="-1.972222054" upper="1.972222054" effort="25" velocity="37"/>
  </joint>
  <link name="right_wrist_roll_link">
    <inertial>
      <origin xyz="0.01713944778 -0.00053759094 4.8864e-07"/><mass value="0.08544498"/>
      <inertia ixx="4.82154402e-05" ixy="4.24511021e-06" ixz="5.10599e-09" iyy="3.72289909e-05" iyz="1.23525e-09" izz="5.48210654e-05"/>
    </inertial>
    <visual><origin xyz="0.008 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.028" length="0.016"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.038 0 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.026" length="0.06"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.038 0 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.026" length="0.06"/></geometry></collision>
  </link>

  <joint name="right_wrist_pitch_joint" type="revolute">
    <parent link="right_wrist_roll_link"/><child link="right_wrist_pitch_link"/>
    <origin xyz="0.038 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.614429558" upper="1.614429558" effort="13.4" velocity="27"/>
  </joint>
  <link name="right_wrist_pitch_link">
    <inertial>
      <origin xyz="0.02549150483 0.00054042511 -0.00054143853"/><mass value="0.684"/>
      <inertia ixx="0.000255990007" ixy="8.61777083e-06" ixz="8.57523406e-06" iyy="0.000716332473" iyz="-1.399472e-07" izz="0.000715919913"/>
    </inertial>
    <visual><origin xyz="0.0255 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.0285" length="0.051"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0.0255 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.0285" length="0.051"/></geometry></collision>
  </link>

  <joint name="right_wrist_yaw_joint" type="revolute">
    <parent link="right_wrist_pitch_link"/><child link="right_wrist_yaw_link"/>
    <origin xyz="0.051 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.614429558" upper="1.614429558" effort="13.4" velocity="27"/>
  </joint>
  <link name="right_wrist_yaw_link">
    <inertial>
      <origin xyz="0.02200381568 -0.00049485096 0.00053861123"/><mass value="0.08457647"/>
      <inertia ixx="4.92912883e-05" ixy="4.5735494e-07" ixz="4.45867591e-06" iyy="5.97333813e-05" iyz="-4.3217198e-07" izz="3.92808383e-05"/>
    </inertial>
    <visual><geometry><cylinder radius="0.021" length="0.061"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.03 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.024" length="0.023"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.03 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.024" length="0.023"/></geometry></collision>
  </link>

  <joint name="right_base_joint" type="fixed">
    <parent link="right_wrist_yaw_link"/><child link="right_dex1_base_link"/>
    <origin xyz="0.0415 0 0"/>
  </joint>
  <link name="right_dex1_base_link">
    <inertial>
      <origin xyz="0.043853 -0.0001306 1.4003e-05"/><mass value="0.19138"/>
      <inertia ixx="7.4842e-05" ixy="1.6252e-07" ixz="-8.0516e-09" iyy="5.861e-05" iyz="-3.5931e-08" izz="3.9364e-05"/>
    </inertial>
    <visual><origin xyz="0.026 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.029" length="0.052"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.0605 0 0"/><geometry><box size="0.017 0.11 0.036"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.026 0 0" rpy="0 1.5707963267948966 0"/><geometry><cylinder radius="0.029" length="0.052"/></geometry></collision>
    <collision><origin xyz="0.0605 0 0"/><geometry><box size="0.017 0.11 0.036"/></geometry></collision>
  </link>

  <joint name="right_dex1_finger_joint_1" type="prismatic">
    <parent link="right_dex1_base_link"/><child link="right_dex1_finger_link_1"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.02" upper="0.0245" effort="40" velocity="0.2"/>
  </joint>
  <link name="right_dex1_finger_link_1">
    <inertial>
      <origin xyz="0.073453 -0.011173 0.0086355"/><mass value="0.086783"/>
      <inertia ixx="2.5583e-05" ixy="5.1557e-07" ixz="-6.3178e-07" iyy="1.4549e-05" iyz="7.8542e-08" izz="3.6013e-05"/>
    </inertial>
    <visual><origin xyz="0.074 -0.027 0.008"/><geometry><box size="0.01 0.03 0.013"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.1105 -0.0339 0"/><geometry><box size="0.065 0.01 0.029"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.1133 -0.0259 0"/><geometry><box size="0.06 0.006 0.04"/></geometry><material name="pad"/></visual>
    <collision><origin xyz="0.074 -0.027 0.008"/><geometry><box size="0.01 0.03 0.013"/></geometry></collision>
    <collision><origin xyz="0.1105 -0.0339 0"/><geometry><box size="0.065 0.01 0.029"/></geometry></collision>
    <collision><origin xyz="0.1133 -0.0259 0"/><geometry><box size="0.06 0.006 0.04"/></geometry></collision>
  </link>

  <joint name="right_dex1_finger_joint_2" type="prismatic">
    <parent link="right_dex1_base_link"/><child link="right_dex1_finger_link_2"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.02" upper="0.0245" effort="20" velocity="0.2"/>
    <mimic joint="right_dex1_finger_joint_1"/>
  </joint>
  <link name="right_dex1_finger_link_2">
    <inertial>
      <origin xyz="0.073453 0.011173 -0.0086355"/><mass value="0.086783"/>
      <inertia ixx="2.5583e-05" ixy="-5.1557e-07" ixz="6.3178e-07" iyy="1.4549e-05" iyz="7.8542e-08" izz="3.6013e-05"/>
    </inertial>
    <visual><origin xyz="0.074 0.027 -0.008"/><geometry><box size="0.01 0.03 0.013"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.1105 0.0339 0"/><geometry><box size="0.065 0.01 0.029"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.1133 0.0259 0"/><geometry><box size="0.06 0.006 0.04"/></geometry><material name="pad"/></visual>
    <collision><origin xyz="0.074 0.027 -0.008"/><geometry><box size="0.01 0.03 0.013"/></geometry></collision>
    <collision><origin xyz="0.1105 0.0339 0"/><geometry><box size="0.065 0.01 0.029"/></geometry></collision>
    <collision><origin xyz="0.1133 0.0259 0"/><geometry><box size="0.06 0.006 0.04"/></geometry></collision>
  </link>

  <joint name="left_tool_joint" type="fixed">
    <parent link="left_dex1_base_link"/><child link="left_tool"/>
    <origin xyz="0.12 0 0"/>
  </joint>
  <link name="left_tool"/>

  <joint name="right_tool_joint" type="fixed">
    <parent link="right_dex1_base_link"/><child link="right_tool"/>
    <origin xyz="0.12 0 0"/>
  </joint>
  <link name="right_tool"/>
</robot>
