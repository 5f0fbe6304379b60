<!-- A fixed tendon sums plain positions, whatever their ref. It may join two trees. -->
<mujoco>
  <worldbody>
    <body><joint name="left" ref="30" springref="10" axis="0 1 0"/><geom size="0.1" pos="0.2 0 0"/></body>
    <body pos="0 1 0"><freejoint/><geom size="0.1"/></body>
    <body pos="0 2 0"><joint name="right" type="slide" ref="0.2"/><geom size="0.1"/></body>
  </worldbody>
  <tendon>
    <fixed name="cord" stiffness="20" damping="1"><joint joint="left" coef="0.5"/><joint joint="right" coef="-2"/></fixed>
    <fixed stiffness="30" springlength="0.1 0.6"><joint joint="left" coef="1"/></fixed>
  </tendon>
  <actuator><position tendon="cord" kp="9" gear="1.5" dampratio="1"/></actuator>
  <sensor><tendonpos tendon="cord"/><tendonvel tendon="cord"/></sensor>
</mujoco>
