karst_module(scene
    STANDS_ON field
    SOURCES body.cpp camera.cpp framing.cpp lighting.cpp
    PRIVATE fmt::fmt)
