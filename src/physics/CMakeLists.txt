karst_module(physics
    STANDS_ON world
    SOURCES checks.cpp physics.cpp queries.cpp triggers.cpp bodies/animated_cut.cpp bodies/body_shape.cpp
            bodies/contact_pair.cpp bodies/demolition.cpp bodies/dynamics.cpp bodies/ground_changes.cpp
            bodies/island_graph.cpp bodies/islands.cpp bodies/mass.cpp bodies/piece_distances.cpp bodies/proxy.cpp
            bodies/section_bits.cpp bodies/section_islands.cpp bodies/section_list.cpp bodies/simulation.cpp
            bodies/stepping.cpp bodies/voxel_shape.cpp characters/blows.cpp characters/body_path.cpp
            characters/characters.cpp characters/crowd.cpp characters/shove.cpp characters/steering.cpp
            characters/walker.cpp collapse/authorship.cpp collapse/backlog.cpp collapse/backlog_codec.cpp
            collapse/collapse.cpp collapse/context.cpp collapse/displacement.cpp collapse/flood.cpp
            collapse/frozen_ground.cpp collapse/impacts.cpp collapse/landing.cpp collapse/lift.cpp
            collapse/loose_parts.cpp collapse/neck_sweep.cpp collapse/settling.cpp collapse/stress.cpp
            collapse/survey.cpp collapse/terrain_edit.cpp collision/box_contacts.cpp collision/box_merger.cpp
            collision/collider.cpp collision/distance_field.cpp collision/ground.cpp collision/manifold.cpp
            collision/obstacles.cpp collision/round_contacts.cpp collision/smooth_ground.cpp collision/voxels.cpp
            joints/constraint.cpp joints/island_solver.cpp joints/joint_system.cpp joints/joints.cpp
            joints/mounting.cpp joints/rows.cpp liquids/buoyancy.cpp liquids/wetness.cpp
            collapse/rubble_layers.cpp
    PRIVATE fmt::fmt PkgConfig::karst_bullet)
