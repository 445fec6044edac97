karst_module(physics
    STANDS_ON world
    SOURCES box_contacts.cpp checks.cpp collider.cpp demolition.cpp dynamics.cpp body_shape.cpp
            ground.cpp islands.cpp manifold.cpp obstacles.cpp physics.cpp round_contacts.cpp simulation.cpp smooth_ground.cpp
            stepping.cpp voxel_algorithm.cpp voxel_pieces.cpp voxels.cpp walker.cpp
    PRIVATE fmt::fmt PkgConfig::karst_bullet)
