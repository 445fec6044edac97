karst_module(physics
    STANDS_ON world
    SOURCES checks.cpp physics.cpp walker.cpp bodies/body_shape.cpp bodies/demolition.cpp bodies/dynamics.cpp
            bodies/islands.cpp bodies/simulation.cpp bodies/stepping.cpp bodies/voxel_algorithm.cpp
            collision/box_contacts.cpp collision/collider.cpp collision/ground.cpp collision/manifold.cpp
            collision/round_contacts.cpp collision/voxels.cpp
    PRIVATE fmt::fmt PkgConfig::karst_bullet)
