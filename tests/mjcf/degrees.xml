<!-- Degrees cover orientations, ranges, ref and springref, but not ctrlrange or keyframes. -->
<mujoco>
  <worldbody>
    <body name="arm" euler="10 20 30">
      <joint name="shoulder" range="-45 80" ref="20" springref="35" stiffness="3" damping="0.2" axis="0 1 1"/>
      <geom size="0.1" pos="0.2 0 0"/>
      <body axisangle="1 2 0 40" pos="0.4 0 0">
        <joint name="ram" type="slide" range="-2 3" ref="0.1" springref="0.3" stiffness="5"/>
        <geom type="box" size="0.1 0.2 0.3" xyaxes="1 1 0 0 1 1"/>
        <site zaxis="1 -1 0.5"/>
        <site zaxis="0 0 -1"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="shoulder" kp="7" ctrlrange="-0.5 0.5"/>
    <position joint="shoulder" kp="2" inheritrange="0.8"/>
  </actuator>
  <keyframe>
    <key name="bent" qpos="0.5" qvel="0.1 0.2" ctrl="0.3"/>
  </keyframe>
</mujoco>
