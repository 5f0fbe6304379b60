<?xml version="1.0"?>
<!--
  Franka Emika Panda with its hand. The names, joint frames, limits, masses and inertias are Franka
  Emika's figures, from franka_description (Apache-2.0) as distributed in example-robot-data.
  The shapes are this project's own primitives.
-->
<robot name="panda">
  <material name="white"><color rgba="0.93 0.93 0.94 1"/></material>
  <material name="dark"><color rgba="0.16 0.16 0.18 1"/></material>
  <material name="pad"><color rgba="0.3 0.3 0.33 1"/></material>

  <link name="panda_link0">
    <inertial>
      <origin xyz="-0.041018 -0.00014 0.049974"/><mass value="0.629769"/>
      <inertia ixx="0.00315" ixy="8.2904e-07" ixz="0.00015" iyy="0.00388" iyz="8.2299e-06" izz="0.004285"/>
    </inertial>
    <visual><origin xyz="-0.06 0 0.04"/><geometry><box size="0.18 0.15 0.08"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.07"/><geometry><cylinder radius="0.068" length="0.14"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.141"/><geometry><cylinder radius="0.057" length="0.008"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="-0.06 0 0.04"/><geometry><box size="0.18 0.15 0.08"/></geometry></collision>
    <collision><origin xyz="0 0 0.07"/><geometry><cylinder radius="0.068" length="0.14"/></geometry></collision>
  </link>

  <joint name="panda_joint1" type="revolute">
    <parent link="panda_link0"/><child link="panda_link1"/>
    <origin xyz="0 0 0.333"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" effort="87" velocity="2.175"/>
    <dynamics damping="0.003"/>
  </joint>
  <link name="panda_link1">
    <inertial>
      <origin xyz="0.003875 0.002081 -0.04762"/><mass value="4.970684"/>
      <inertia ixx="0.70337" ixy="-0.000139" ixz="0.006772" iyy="0.70661" iyz="0.019169" izz="0.009117"/>
    </inertial>
    <visual><origin xyz="0 -0.0175 -0.1" rpy="0 0.3367 -1.5708"/><geometry><capsule radius="0.055" length="0.1059"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.0385 0" rpy="0 1.5708 -1.5708"/><geometry><capsule radius="0.056" length="0.067"/></geometry><material name="white"/></visual>
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0575" length="0.008"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 -0.0175 -0.1" rpy="0 0.3367 -1.5708"/><geometry><capsule radius="0.055" length="0.1059"/></geometry></collision>
    <collision><origin xyz="0 -0.0385 0" rpy="0 1.5708 -1.5708"/><geometry><capsule radius="0.056" length="0.067"/></geometry></collision>
  </link>

  <joint name="panda_joint2" type="revolute">
    <parent link="panda_link1"/><child link="panda_link2"/>
    <origin rpy="-1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.7628" upper="1.7628" effort="87" velocity="2.175"/>
    <dynamics damping="0.003"/>
  </joint>
  <link name="panda_link2">
    <inertial>
      <origin xyz="-0.003141 -0.02872 0.003495"/><mass value="0.646926"/>
      <inertia ixx="0.007962" ixy="-0.003925" ixz="0.010254" iyy="0.02811" iyz="0.000704" izz="0.025995"/>
    </inertial>
    <visual><origin xyz="0 0 0.0385"/><geometry><capsule radius="0.056" length="0.067"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.1 0.0175" rpy="0 1.9075 -1.5708"/><geometry><capsule radius="0.055" length="0.1059"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.193 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0565" length="0.008"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.0385"/><geometry><capsule radius="0.056" length="0.067"/></geometry></collision>
    <collision><origin xyz="0 -0.1 0.0175" rpy="0 1.9075 -1.5708"/><geometry><capsule radius="0.055" length="0.1059"/></geometry></collision>
  </link>

  <joint name="panda_joint3" type="revolute">
    <parent link="panda_link2"/><child link="panda_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" effort="87" velocity="2.175"/>
    <dynamics damping="0.003"/>
  </joint>
  <link name="panda_link3">
    <inertial>
      <origin xyz="0.027518 0.039252 -0.066502"/><mass value="3.228604"/>
      <inertia ixx="0.037242" ixy="-0.004761" ixz="-0.011396" iyy="0.036155" iyz="-0.012805" izz="0.01083"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1075"/><geometry><capsule radius="0.055" length="0.065"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.04125 0.025 -0.0375" rpy="0 0.91 0.5449"/><geometry><capsule radius="0.052" length="0.1222"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0825 0.0305 0" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.055" length="0.051"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0825 0 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0565" length="0.008"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.1075"/><geometry><capsule radius="0.055" length="0.065"/></geometry></collision>
    <collision><origin xyz="0.04125 0.025 -0.0375" rpy="0 0.91 0.5449"/><geometry><capsule radius="0.052" length="0.1222"/></geometry></collision>
    <collision><origin xyz="0.0825 0.0305 0" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.055" length="0.051"/></geometry></collision>
  </link>

  <joint name="panda_joint4" type="revolute">
    <parent link="panda_link3"/><child link="panda_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.0718" upper="-0.0698" effort="87" velocity="2.175"/>
    <dynamics damping="0.003"/>
  </joint>
  <link name="panda_link4">
    <inertial>
      <origin xyz="-0.05317 0.104419 0.027454"/><mass value="3.587895"/>
      <inertia ixx="0.025853" ixy="0.007796" ixz="-0.001332" iyy="0.019552" iyz="0.008641" izz="0.028323"/>
    </inertial>
    <visual><origin xyz="0 0 0.0305"/><geometry><capsule radius="0.055" length="0.051"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.04125 0.0375 0.025" rpy="0 1.9924 2.4038"/><geometry><capsule radius="0.052" length="0.1222"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.0825 0.0975 0" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.055" length="0.045"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.0825 0.124 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0565" length="0.008"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.0305"/><geometry><capsule radius="0.055" length="0.051"/></geometry></collision>
    <collision><origin xyz="-0.04125 0.0375 0.025" rpy="0 1.9924 2.4038"/><geometry><capsule radius="0.052" length="0.1222"/></geometry></collision>
    <collision><origin xyz="-0.0825 0.0975 0" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.055" length="0.045"/></geometry></collision>
  </link>

  <joint name="panda_joint5" type="revolute">
    <parent link="panda_link4"/><child link="panda_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" effort="12" velocity="2.61"/>
    <dynamics damping="0.003"/>
  </joint>
  <link name="panda_link5">
    <inertial>
      <origin xyz="-0.011953 0.041065 -0.038437"/><mass value="1.225946"/>
      <inertia ixx="0.035549" ixy="-0.002117" ixz="-0.004037" iyy="0.029474" iyz="0.000229" izz="0.008627"/>
    </inertial>
    <visual><origin xyz="0 0 -0.2325"/><geometry><capsule radius="0.055" length="0.045"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.0525 -0.115" rpy="0 0.3652 1.5708"/><geometry><capsule radius="0.034" length="0.182"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.066 0" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.047" length="0.032"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.04 0" rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0485" length="0.008"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.2325"/><geometry><capsule radius="0.055" length="0.045"/></geometry></collision>
    <collision><origin xyz="0 0.0525 -0.115" rpy="0 0.3652 1.5708"/><geometry><capsule radius="0.034" length="0.182"/></geometry></collision>
    <collision><origin xyz="0 0.066 0" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.047" length="0.032"/></geometry></collision>
  </link>

  <joint name="panda_joint6" type="revolute">
    <parent link="panda_link5"/><child link="panda_link6"/>
    <origin rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-0.0175" upper="3.7525" effort="12" velocity="2.61"/>
    <dynamics damping="0.003"/>
  </joint>
  <link name="panda_link6">
    <inertial>
      <origin xyz="0.060149 -0.014117 -0.010517"/><mass value="1.666555"/>
      <inertia ixx="0.001964" ixy="0.000109" ixz="-0.001158" iyy="0.004354" iyz="0.000341" izz="0.005433"/>
    </inertial>
    <visual><geometry><cylinder radius="0.047" length="0.08"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.044 0.006 0" rpy="0 1.5708 0.1355"/><geometry><capsule radius="0.042" length="0.0888"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.088 0.0125 0" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.044" length="0.049"/></geometry><material name="white"/></visual>
    <collision><geometry><cylinder radius="0.047" length="0.08"/></geometry></collision>
    <collision><origin xyz="0.044 0.006 0" rpy="0 1.5708 0.1355"/><geometry><capsule radius="0.042" length="0.0888"/></geometry></collision>
    <collision><origin xyz="0.088 0.0125 0" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.044" length="0.049"/></geometry></collision>
  </link>

  <joint name="panda_joint7" type="revolute">
    <parent link="panda_link6"/><child link="panda_link7"/>
    <origin xyz="0.088 0 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" effort="12" velocity="2.61"/>
    <dynamics damping="0.003"/>
  </joint>
  <link name="panda_link7">
    <inertial>
      <origin xyz="0.010517 -0.004252 0.061597"/><mass value="0.735522"/>
      <inertia ixx="0.012516" ixy="-0.000428" ixz="-0.001196" iyy="0.010027" iyz="-0.000741" izz="0.004815"/>
    </inertial>
    <visual><origin xyz="0 0 0.054"/><geometry><cylinder radius="0.0455" length="0.008"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.08"/><geometry><cylinder radius="0.044" length="0.054"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.036 0.036 0.08" rpy="0 0 0.7853981633974483"/><geometry><box size="0.06 0.045 0.026"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 0.08"/><geometry><cylinder radius="0.044" length="0.054"/></geometry></collision>
    <collision><origin xyz="0.036 0.036 0.08" rpy="0 0 0.7853981633974483"/><geometry><box size="0.06 0.045 0.026"/></geometry></collision>
  </link>

  <joint name="panda_joint8" type="fixed">
    <parent link="panda_link7"/><child link="panda_link8"/>
    <origin xyz="0 0 0.107"/>
  </joint>
  <link name="panda_link8"/>

  <joint name="panda_hand_joint" type="fixed">
    <parent link="panda_link8"/><child link="panda_hand"/>
    <origin rpy="0 0 -0.7853981633974483"/>
  </joint>
  <link name="panda_hand">
    <inertial>
      <origin xyz="-0.01 0 0.03"/><mass value="0.73"/>
      <inertia ixx="0.001" ixy="0" ixz="0" iyy="0.0025" iyz="0" izz="0.0017"/>
    </inertial>
    <visual><origin xyz="0 0 0.004"/><geometry><cylinder radius="0.034" length="0.012"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.028" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.029" length="0.146"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.046"/><geometry><box size="0.044 0.2 0.038"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 0.028" rpy="0 1.5708 1.5708"/><geometry><capsule radius="0.029" length="0.146"/></geometry></collision>
    <collision><origin xyz="0 0 0.046"/><geometry><box size="0.044 0.2 0.038"/></geometry></collision>
  </link>

  <joint name="panda_hand_tcp_joint" type="fixed">
    <parent link="panda_hand"/><child link="panda_hand_tcp"/>
    <origin xyz="0 0 0.1034"/>
  </joint>
  <link name="panda_hand_tcp"/>

  <joint name="panda_finger_joint1" type="prismatic">
    <parent link="panda_hand"/><child link="panda_leftfinger"/>
    <origin xyz="0 0 0.0584"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="100" velocity="0.2"/>
    <dynamics damping="0.3"/>
  </joint>
  <link name="panda_leftfinger">
    <inertial>
      <mass value="0.015"/>
      <inertia ixx="2.375e-06" ixy="0" ixz="0" iyy="2.375e-06" iyz="0" izz="7.5e-07"/>
    </inertial>
    <visual><origin xyz="0 0.0155 0.011"/><geometry><box size="0.021 0.021 0.022"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.0125 0.029"/><geometry><box size="0.0175 0.011 0.018"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.0076 0.04525"/><geometry><box size="0.0175 0.0152 0.0185"/></geometry><material name="pad"/></visual>
    <collision><origin xyz="0 0.0155 0.011"/><geometry><box size="0.021 0.021 0.022"/></geometry></collision>
    <collision><origin xyz="0 0.0125 0.029"/><geometry><box size="0.0175 0.011 0.018"/></geometry></collision>
    <collision><origin xyz="0 0.0076 0.04525"/><geometry><box size="0.0175 0.0152 0.0185"/></geometry></collision>
  </link>

  <joint name="panda_finger_joint2" type="prismatic">
    <parent link="panda_hand"/><child link="panda_rightfinger"/>
    <origin xyz="0 0 0.0584"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" effort="100" velocity="0.2"/>
    <dynamics damping="0.3"/>
    <mimic joint="panda_finger_joint1"/>
  </joint>
  <link name="panda_rightfinger">
    <inertial>
      <mass value="0.015"/>
      <inertia ixx="2.375e-06" ixy="0" ixz="0" iyy="2.375e-06" iyz="0" izz="7.5e-07"/>
    </inertial>
    <visual><origin xyz="0 -0.0155 0.011"/><geometry><box size="0.021 0.021 0.022"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.0125 0.029"/><geometry><box size="0.0175 0.011 0.018"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.0076 0.04525"/><geometry><box size="0.0175 0.0152 0.0185"/></geometry><material name="pad"/></visual>
    <collision><origin xyz="0 -0.0155 0.011"/><geometry><box size="0.021 0.021 0.022"/></geometry></collision>
    <collision><origin xyz="0 -0.0125 0.029"/><geometry><box size="0.0175 0.011 0.018"/></geometry></collision>
    <collision><origin xyz="0 -0.0076 0.04525"/><geometry><box size="0.0175 0.0152 0.0185"/></geometry></collision>
  </link>
</robot>
