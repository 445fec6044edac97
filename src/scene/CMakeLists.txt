karst_module(scene
    STANDS_ON field
    SOURCES body.cpp camera.cpp finish.cpp floor.cpp framing.cpp joint.cpp lighting.cpp presets.cpp
    PRIVATE fmt::fmt)
