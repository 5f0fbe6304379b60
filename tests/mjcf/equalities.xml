<!-- Joint equalities relate positions less their ref. A connect has its anchor in the first body, and a weld in the second. -->
<mujoco>
  <compiler angle="radian"/>
  <default><geom type="capsule" size="0.02" contype="0" conaffinity="0"/><joint axis="0 1 0"/><equality solref="0.0001 1" solimp="0.999 0.999"/></default>
  <worldbody>
    <body name="crank"><joint name="crank" ref="0.2"/><geom fromto="0 0 0 0.1 0 0.1"/>
      <body name="rod" pos="0.1 0 0.1"><joint/><geom fromto="0 0 0 0.4 0 0.1"/></body>
    </body>
    <body name="rocker" pos="0.45 0 -0.1"><joint/><geom fromto="0 0 0 0.05 0 0.3"/></body>
    <body name="gear" pos="0 1 0"><joint name="gear" ref="-0.3"/><geom fromto="0 0 0 0.1 0 0"/></body>
    <body name="load" pos="0.6 0.1 0.2" euler="0.1 0.2 0.3"><freejoint/><geom fromto="0 0 0 0.1 0 0"/></body>
  </worldbody>
  <equality>
    <connect body1="rod" body2="rocker" anchor="0.4 0 0.1"/>
    <joint joint1="gear" joint2="crank" polycoef="0 -2"/>
    <weld body1="rocker" body2="load" anchor="0.05 0 0"/>
  </equality>
</mujoco>
