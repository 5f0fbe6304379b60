<!-- An actuator on a site acts in the axes of that site, or of its reference. -->
<mujoco>
  <worldbody>
    <site name="origin" euler="0 0 20"/>
    <body name="drone" pos="0 0 1">
      <freejoint/>
      <geom type="box" size="0.2 0.1 0.02" pos="0.03 0 0"/>
      <site name="rotor" pos="0.2 0.1 0" euler="10 0 0"/>
    </body>
    <body name="arm" pos="1 0 0">
      <joint axis="0 1 0"/>
      <geom name="arm" size="0.1" pos="0.1 0 0"/>
      <site name="arm" pos="0 0.1 0"/>
      <body pos="0.3 0 0"><joint/><joint type="slide"/><geom size="0.1" pos="0.1 0 0"/><site name="tip" pos="0.2 0 0"/></body>
    </body>
  </worldbody>
  <actuator>
    <motor site="rotor" gear="0 0 1 0 0 -0.1"/>
    <position site="tip" refsite="origin" gear="1 0.5 0 0 0 0" kp="20" kv="2"/>
    <position site="tip" refsite="arm" gear="0 1 0 0 0 0" kp="10"/>
  </actuator>
  <sensor>
    <gyro name="rotor" site="rotor"/>
    <velocimeter site="tip" cutoff="0.2"/>
    <magnetometer site="rotor"/>
    <framepos objtype="site" objname="tip" reftype="xbody" refname="drone"/>
    <framequat objtype="site" objname="tip" reftype="site" refname="rotor"/>
    <frameyaxis objtype="geom" objname="arm"/>
    <framelinvel objtype="body" objname="arm" reftype="site" refname="rotor"/>
    <frameangvel objtype="site" objname="tip" reftype="site" refname="rotor"/>
    <subtreecom body="arm"/>
    <subtreelinvel body="arm"/>
    <subtreeangmom body="drone"/>
    <clock/>
  </sensor>
</mujoco>
