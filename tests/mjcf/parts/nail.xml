<mujocoinclude><geom type="mesh" mesh="trough"/></mujocoinclude>
