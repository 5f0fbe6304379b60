<?xml version="1.0"?>
<!--
  Wonik Robotics' Allegro hand, right. The names, joint frames, limits, masses and inertias are SimLab's
  figures, from allegro_hand_description (BSD-2-Clause) as distributed in example-robot-data, with three
  changes. The palm's centre of mass is at z = -0.0475, inside the palm, where the source has +0.0475.
  The source's joint friction (5 to 12 N m) and damping (3 to 10 N m s) would lock the fingers against
  any ordinary grasp, and are left out. So are the products of inertia of the four last phalanges, with
  which their inertias break the triangle inequality. The shapes are this project's own primitives.

  The fingers point along z and close towards x. The mounting face is at z = -0.095.
-->
<robot name="allegro">
  <material name="dark"><color rgba="0.15 0.15 0.17 1"/></material>
  <material name="metal"><color rgba="0.62 0.64 0.68 1"/></material>
  <material name="rubber"><color rgba="0.93 0.93 0.9 1"/></material>

  <link name="palm_link">
    <inertial>
      <origin xyz="0 0 -0.0475"/><mass value="0.4154"/>
      <inertia ixx="0.0001" ixy="0" ixz="0" iyy="0.0001" iyz="0" izz="0.0001"/>
    </inertial>
    <visual><origin xyz="-0.0091 0 -0.0215"/><geometry><box size="0.0408 0.113 0.043"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="-0.0091 -0.019 -0.069"/><geometry><box size="0.0408 0.075 0.052"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.0118 0 -0.0215"/><geometry><box size="0.002 0.101 0.033"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="-0.0091 0 -0.092"/><geometry><cylinder radius="0.031" length="0.006"/></geometry><material name="metal"/></visual>
    <collision><origin xyz="-0.0091 0 -0.0215"/><geometry><box size="0.0408 0.113 0.043"/></geometry></collision>
    <collision><origin xyz="-0.0091 -0.019 -0.069"/><geometry><box size="0.0408 0.075 0.052"/></geometry></collision>
  </link>

  <joint name="joint_0.0" type="revolute">
    <parent link="palm_link"/><child link="link_0.0"/>
    <origin xyz="0 0.0435 -0.001542" rpy="-0.08726646255 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-0.47" upper="0.47" effort="15" velocity="7"/>
  </joint>
  <link name="link_0.0">
    <inertial>
      <mass value="0.0119"/>
      <inertia ixx="1.01666658e-06" ixy="0" ixz="0" iyy="6.47677333e-07" iyz="0" izz="1.01666658e-06"/>
    </inertial>
    <visual><origin xyz="0 0 0.0065"/><geometry><box size="0.0196 0.027 0.013"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.0065"/><geometry><box size="0.0196 0.027 0.013"/></geometry></collision>
  </link>

  <joint name="joint_1.0" type="revolute">
    <parent link="link_0.0"/><child link="link_1.0"/>
    <origin xyz="0 0 0.0164"/><axis xyz="0 1 0"/>
    <limit lower="-0.196" upper="1.61" effort="15" velocity="7"/>
  </joint>
  <link name="link_1.0">
    <inertial>
      <mass value="0.065"/>
      <inertia ixx="8.08728876e-05" ixy="1.48386162e-05" ixz="4.23435457e-06" iyy="2.85700491e-05" iyz="2.14347646e-05" izz="7.96647062e-05"/>
    </inertial>
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0088" length="0.0285"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0 0.027"/><geometry><box size="0.0196 0.027 0.042"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.027"/><geometry><box size="0.0196 0.027 0.042"/></geometry></collision>
  </link>

  <joint name="joint_2.0" type="revolute">
    <parent link="link_1.0"/><child link="link_2.0"/>
    <origin xyz="0 0 0.054"/><axis xyz="0 1 0"/>
    <limit lower="-0.174" upper="1.709" effort="15" velocity="7"/>
  </joint>
  <link name="link_2.0">
    <inertial>
      <mass value="0.0355"/>
      <inertia ixx="2.71089084e-05" ixy="5.41152258e-06" ixz="2.85079818e-06" iyy="1.49716294e-05" iyz="7.93657187e-06" izz="2.66287347e-05"/>
    </inertial>
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0088" length="0.0285"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0 0.0192"/><geometry><box size="0.0196 0.027 0.0264"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.0192"/><geometry><box size="0.0196 0.027 0.0264"/></geometry></collision>
  </link>

  <joint name="joint_3.0" type="revolute">
    <parent link="link_2.0"/><child link="link_3.0"/>
    <origin xyz="0 0 0.0384"/><axis xyz="0 1 0"/>
    <limit lower="-0.227" upper="1.618" effort="15" velocity="7"/>
  </joint>
  <link name="link_3.0">
    <inertial>
      <mass value="0.0096"/>
      <inertia ixx="4.701248e-06" ixy="0" ixz="0" iyy="3.649312e-06" iyz="0" izz="4.701248e-06"/>
    </inertial>
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0088" length="0.0285"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0 0.007"/><geometry><box size="0.0196 0.025 0.01"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.007"/><geometry><box size="0.0196 0.025 0.01"/></geometry></collision>
  </link>

  <joint name="joint_3.0_tip" type="fixed">
    <parent link="link_3.0"/><child link="link_3.0_tip"/>
    <origin xyz="0 0 0.0267"/>
  </joint>
  <link name="link_3.0_tip">
    <inertial>
      <mass value="0.0168"/>
      <inertia ixx="9.68e-07" ixy="0" ixz="0" iyy="9.68e-07" iyz="0" izz="9.68e-07"/>
    </inertial>
    <visual><origin xyz="0 0 -0.004"/><geometry><capsule radius="0.012" length="0.008"/></geometry><material name="rubber"/></visual>
    <collision><origin xyz="0 0 -0.004"/><geometry><capsule radius="0.012" length="0.008"/></geometry></collision>
  </link>

  <joint name="joint_4.0" type="revolute">
    <parent link="palm_link"/><child link="link_4.0"/>
    <origin xyz="0 0 0.0007"/><axis xyz="0 0 1"/>
    <limit lower="-0.47" upper="0.47" effort="15" velocity="7"/>
  </joint>
  <link name="link_4.0">
    <inertial>
      <mass value="0.0119"/>
      <inertia ixx="1.01666658e-06" ixy="0" ixz="0" iyy="6.47677333e-07" iyz="0" izz="1.01666658e-06"/>
    </inertial>
    <visual><origin xyz="0 0 0.0065"/><geometry><box size="0.0196 0.027 0.013"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.0065"/><geometry><box size="0.0196 0.027 0.013"/></geometry></collision>
  </link>

  <joint name="joint_5.0" type="revolute">
    <parent link="link_4.0"/><child link="link_5.0"/>
    <origin xyz="0 0 0.0164"/><axis xyz="0 1 0"/>
    <limit lower="-0.196" upper="1.61" effort="15" velocity="7"/>
  </joint>
  <link name="link_5.0">
    <inertial>
      <mass value="0.065"/>
      <inertia ixx="8.08728876e-05" ixy="1.48386162e-05" ixz="4.23435457e-06" iyy="2.85700491e-05" iyz="2.14347646e-05" izz="7.96647062e-05"/>
    </inertial>
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0088" length="0.0285"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0 0.027"/><geometry><box size="0.0196 0.027 0.042"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.027"/><geometry><box size="0.0196 0.027 0.042"/></geometry></collision>
  </link>

  <joint name="joint_6.0" type="revolute">
    <parent link="link_5.0"/><child link="link_6.0"/>
    <origin xyz="0 0 0.054"/><axis xyz="0 1 0"/>
    <limit lower="-0.174" upper="1.709" effort="15" velocity="7"/>
  </joint>
  <link name="link_6.0">
    <inertial>
      <mass value="0.0355"/>
      <inertia ixx="2.71089084e-05" ixy="5.41152258e-06" ixz="2.85079818e-06" iyy="1.49716294e-05" iyz="7.93657187e-06" izz="2.66287347e-05"/>
    </inertial>
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0088" length="0.0285"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0 0.0192"/><geometry><box size="0.0196 0.027 0.0264"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.0192"/><geometry><box size="0.0196 0.027 0.0264"/></geometry></collision>
  </link>

  <joint name="joint_7.0" type="revolute">
    <parent link="link_6.0"/><child link="link_7.0"/>
    <origin xyz="0 0 0.0384"/><axis xyz="0 1 0"/>
    <limit lower="-0.227" upper="1.618" effort="15" velocity="7"/>
  </joint>
  <link name="link_7.0">
    <inertial>
      <mass value="0.0096"/>
      <inertia ixx="4.701248e-06" ixy="0" ixz="0" iyy="3.649312e-06" iyz="0" izz="4.701248e-06"/>
    </inertial>
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0088" length="0.0285"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0 0.007"/><geometry><box size="0.0196 0.025 0.01"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.007"/><geometry><box size="0.0196 0.025 0.01"/></geometry></collision>
  </link>

  <joint name="joint_7.0_tip" type="fixed">
    <parent link="link_7.0"/><child link="link_7.0_tip"/>
    <origin xyz="0 0 0.0267"/>
  </joint>
  <link name="link_7.0_tip">
    <inertial>
      <mass value="0.0168"/>
      <inertia ixx="9.68e-07" ixy="0" ixz="0" iyy="9.68e-07" iyz="0" izz="9.68e-07"/>
    </inertial>
    <visual><origin xyz="0 0 -0.004"/><geometry><capsule radius="0.012" length="0.008"/></geometry><material name="rubber"/></visual>
    <collision><origin xyz="0 0 -0.004"/><geometry><capsule radius="0.012" length="0.008"/></geometry></collision>
  </link>

  <joint name="joint_8.0" type="revolute">
    <parent link="palm_link"/><child link="link_8.0"/>
    <origin xyz="0 -0.0435 -0.001542" rpy="0.08726646255 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-0.47" upper="0.47" effort="15" velocity="7"/>
  </joint>
  <link name="link_8.0">
    <inertial>
      <mass value="0.0119"/>
      <inertia ixx="1.01666658e-06" ixy="0" ixz="0" iyy="6.47677333e-07" iyz="0" izz="1.01666658e-06"/>
    </inertial>
    <visual><origin xyz="0 0 0.0065"/><geometry><box size="0.0196 0.027 0.013"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.0065"/><geometry><box size="0.0196 0.027 0.013"/></geometry></collision>
  </link>

  <joint name="joint_9.0" type="revolute">
    <parent link="link_8.0"/><child link="link_9.0"/>
    <origin xyz="0 0 0.0164"/><axis xyz="0 1 0"/>
    <limit lower="-0.196" upper="1.61" effort="15" velocity="7"/>
  </joint>
  <link name="link_9.0">
    <inertial>
      <mass value="0.065"/>
      <inertia ixx="8.08728876e-05" ixy="1.48386162e-05" ixz="4.23435457e-06" iyy="2.85700491e-05" iyz="2.14347646e-05" izz="7.96647062e-05"/>
    </inertial>
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0088" length="0.0285"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0 0.027"/><geometry><box size="0.0196 0.027 0.042"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.027"/><geometry><box size="0.0196 0.027 0.042"/></geometry></collision>
  </link>

  <joint name="joint_10.0" type="revolute">
    <parent link="link_9.0"/><child link="link_10.0"/>
    <origin xyz="0 0 0.054"/><axis xyz="0 1 0"/>
    <limit lower="-0.174" upper="1.709" effort="15" velocity="7"/>
  </joint>
  <link name="link_10.0">
    <inertial>
      <mass value="0.0355"/>
      <inertia ixx="2.71089084e-05" ixy="5.41152258e-06" ixz="2.85079818e-06" iyy="1.49716294e-05" iyz="7.93657187e-06" izz="2.66287347e-05"/>
    </inertial>
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0088" length="0.0285"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0 0.0192"/><geometry><box size="0.0196 0.027 0.0264"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.0192"/><geometry><box size="0.0196 0.027 0.0264"/></geometry></collision>
  </link>

  <joint name="joint_11.0" type="revolute">
    <parent link="link_10.0"/><child link="link_11.0"/>
    <origin xyz="0 0 0.0384"/><axis xyz="0 1 0"/>
    <limit lower="-0.227" upper="1.618" effort="15" velocity="7"/>
  </joint>
  <link name="link_11.0">
    <inertial>
      <mass value="0.0096"/>
      <inertia ixx="4.701248e-06" ixy="0" ixz="0" iyy="3.649312e-06" iyz="0" izz="4.701248e-06"/>
    </inertial>
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0088" length="0.0285"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0 0.007"/><geometry><box size="0.0196 0.025 0.01"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.007"/><geometry><box size="0.0196 0.025 0.01"/></geometry></collision>
  </link>

  <joint name="joint_11.0_tip" type="fixed">
    <parent link="link_11.0"/><child link="link_11.0_tip"/>
    <origin xyz="0 0 0.0267"/>
  </joint>
  <link name="link_11.0_tip">
    <inertial>
      <mass value="0.0168"/>
      <inertia ixx="9.68e-07" ixy="0" ixz="0" iyy="9.68e-07" iyz="0" izz="9.68e-07"/>
    </inertial>
    <visual><origin xyz="0 0 -0.004"/><geometry><capsule radius="0.012" length="0.008"/></geometry><material name="rubber"/></visual>
    <collision><origin xyz="0 0 -0.004"/><geometry><capsule radius="0.012" length="0.008"/></geometry></collision>
  </link>

  <joint name="joint_12.0" type="revolute">
    <parent link="palm_link"/><child link="link_12.0"/>
    <origin xyz="-0.0182 0.019333 -0.045987" rpy="0 -1.65806278845 -1.5707963259"/><axis xyz="-1 0 0"/>
    <limit lower="0.263" upper="1.396" effort="15" velocity="7"/>
  </joint>
  <link name="link_12.0">
    <inertial>
      <mass value="0.0176"/>
      <inertia ixx="1.96731939e-05" ixy="5.34714942e-06" ixz="3.28371819e-06" iyy="1.55885861e-05" iyz="5.02046418e-06" izz="1.97505895e-05"/>
    </inertial>
    <visual><origin xyz="-0.017 0.009 0.0165"/><geometry><box size="0.042 0.032 0.046"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="-0.017 0.009 0.0165"/><geometry><box size="0.042 0.032 0.046"/></geometry></collision>
  </link>

  <joint name="joint_13.0" type="revolute">
    <parent link="link_12.0"/><child link="link_13.0"/>
    <origin xyz="-0.027 0.005 0.0399"/><axis xyz="0 0 1"/>
    <limit lower="-0.105" upper="1.163" effort="15" velocity="7"/>
  </joint>
  <link name="link_13.0">
    <inertial>
      <mass value="0.0119"/>
      <inertia ixx="4.38751109e-06" ixy="7.95929507e-07" ixz="1.35226332e-06" iyy="4.65422984e-06" iyz="1.18904292e-06" izz="4.34097291e-06"/>
    </inertial>
    <visual><origin xyz="0 0 0.007"/><geometry><box size="0.0196 0.027 0.014"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.007"/><geometry><box size="0.0196 0.027 0.014"/></geometry></collision>
  </link>

  <joint name="joint_14.0" type="revolute">
    <parent link="link_13.0"/><child link="link_14.0"/>
    <origin xyz="0 0 0.0177"/><axis xyz="0 1 0"/>
    <limit lower="-0.189" upper="1.644" effort="15" velocity="7"/>
  </joint>
  <link name="link_14.0">
    <inertial>
      <mass value="0.038"/>
      <inertia ixx="4.38118173e-05" ixy="8.1829964e-06" ixz="2.55404235e-06" iyy="1.66059449e-05" iyz="1.18447693e-05" izz="4.31323573e-05"/>
    </inertial>
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0088" length="0.0285"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0 0.0257"/><geometry><box size="0.0196 0.027 0.0394"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.0257"/><geometry><box size="0.0196 0.027 0.0394"/></geometry></collision>
  </link>

  <joint name="joint_15.0" type="revolute">
    <parent link="link_14.0"/><child link="link_15.0"/>
    <origin xyz="0 0 0.0514"/><axis xyz="0 1 0"/>
    <limit lower="-0.162" upper="1.719" effort="15" velocity="7"/>
  </joint>
  <link name="link_15.0">
    <inertial>
      <mass value="0.0388"/>
      <inertia ixx="3.29223173e-05" ixy="0" ixz="0" iyy="1.47493027e-05" iyz="0" izz="3.29223173e-05"/>
    </inertial>
    <visual><origin rpy="1.5707963267948966 0 0"/><geometry><cylinder radius="0.0088" length="0.0285"/></geometry><material name="metal"/></visual>
    <visual><origin xyz="0 0 0.0155"/><geometry><box size="0.0196 0.027 0.021"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0.0155"/><geometry><box size="0.0196 0.027 0.021"/></geometry></collision>
  </link>

  <joint name="joint_15.0_tip" type="fixed">
    <parent link="link_15.0"/><child link="link_15.0_tip"/>
    <origin xyz="0 0 0.0423"/>
  </joint>
  <link name="link_15.0_tip">
    <inertial>
      <mass value="0.0168"/>
      <inertia ixx="9.68e-07" ixy="0" ixz="0" iyy="9.68e-07" iyz="0" izz="9.68e-07"/>
    </inertial>
    <visual><origin xyz="0 0 -0.004"/><geometry><capsule radius="0.012" length="0.008"/></geometry><material name="rubber"/></visual>
    <collision><origin xyz="0 0 -0.004"/><geometry><capsule radius="0.012" length="0.008"/></geometry></collision>
  </link>
</robot>
