<mujocoinclude>
  <body name="finger" pos="0.1 0 0"><joint axis="0 1 0"/><include file="nail.xml"/></body>
</mujocoinclude>
