karst_module(physics
    STANDS_ON world
    SOURCES checks.cpp physics.cpp walker.cpp bodies/body_shape.cpp bodies/demolition.cpp bodies/islands.cpp
            bodies/simulation.cpp bodies/stepping.cpp bodies/broad_phase.cpp bodies/contact_pair.cpp bodies/dynamics.cpp
            bodies/proxy.cpp bodies/island_graph.cpp bodies/mass.cpp bodies/section_islands.cpp bodies/section_list.cpp
            bodies/voxel_shape.cpp collision/box_contacts.cpp collision/box_merger.cpp collision/collider.cpp
            collision/distance_field.cpp collision/ground.cpp collision/manifold.cpp collision/obstacles.cpp
            collision/round_contacts.cpp collision/smooth_ground.cpp collision/voxels.cpp
            bodies/animated_cut.cpp bodies/piece_distances.cpp bodies/section_bits.cpp collapse/authorship.cpp
            collapse/backlog.cpp collapse/backlog_codec.cpp collapse/collapse.cpp collapse/context.cpp
            collapse/displacement.cpp collapse/flood.cpp collapse/frozen_ground.cpp collapse/impacts.cpp
            collapse/landing.cpp collapse/lift.cpp collapse/loose_parts.cpp collapse/neck_sweep.cpp
            collapse/settling.cpp collapse/stress.cpp collapse/survey.cpp collapse/terrain_edit.cpp
    PRIVATE fmt::fmt PkgConfig::karst_bullet)
