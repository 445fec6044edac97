karst_module(scene
    STANDS_ON voxel
    SOURCES camera.cpp framing.cpp lighting.cpp
    PRIVATE fmt::fmt)
