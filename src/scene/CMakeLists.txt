karst_module(scene
    STANDS_ON field
    SOURCES camera.cpp framing.cpp lighting.cpp
    PRIVATE fmt::fmt)
