<mujocoinclude>
  <compiler meshdir="assets"/>
  <asset><mesh file="trough.obj" scale="0.1 0.1 0.1"/></asset>
</mujocoinclude>
