<!-- Frames, replicas and attached models, with all that refers to them. -->
<mujoco>
  <asset><model name="leg" file="parts/leg.xml"/></asset>
  <worldbody>
    <body name="hub" pos="0 0 1">
      <freejoint/>
      <geom size="0.1"/>
      <frame pos="0.3 0 0" euler="0 0 30"><attach model="leg" body="thigh" prefix="front/"/></frame>
      <frame pos="-0.3 0 0" euler="0 0 180"><frame pos="0.1 0 0"><attach model="leg" prefix="rear/"/></frame></frame>
    </body>
    <replicate count="10" offset="0 1 0.2" euler="0 10 20" sep="-">
      <replicate count="2" offset="0.4 0 0">
        <body name="bead" pos="2 0 0"><joint name="spin" axis="0 1 0"/><geom size="0.1" pos="0.1 0 0"/></body>
      </replicate>
    </replicate>
  </worldbody>
  <actuator><motor name="drive" joint="spin" gear="2"/></actuator>
</mujoco>
