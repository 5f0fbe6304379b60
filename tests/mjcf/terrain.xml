<!-- The rows of a height field are written from +y down, and stretched to its height. Margins add. -->
<mujoco>
  <asset><hfield name="ramp" nrow="2" ncol="3" size="1 1 0.2 0.1" elevation="5 5 5  3 3 3"/></asset>
  <default><geom margin="0.004"/></default>
  <worldbody>
    <geom name="ramp" type="hfield" hfield="ramp"/>
    <geom name="shelf" type="plane" pos="0 0 -1" size="1 1 1"/>
    <body name="crate" pos="0 0.5 0.22" euler="5.7 0 0"><freejoint/><geom type="box" size="0.05 0.05 0.05"/></body>
    <body name="egg" pos="3 0 -0.9"><freejoint/><geom type="ellipsoid" size="0.1 0.07 0.04"/></body>
  </worldbody>
</mujoco>
