karst_module(navigation
    STANDS_ON world
    SOURCES rules.cpp navigation.cpp flow_field.cpp steering.cpp ground/cache.cpp ground/chunk_table.cpp
            ground/difference.cpp ground/ground.cpp
            tiles/bit_columns.cpp tiles/clearance.cpp tiles/column_gaps.cpp tiles/moves.cpp tiles/smooth_gaps.cpp
            tiles/space_tile.cpp tiles/voxel_window.cpp tiles/walk_tile.cpp
            tiles/distances.cpp tiles/exits.cpp search/space_graph.cpp search/tile_search.cpp search/walk_graph.cpp view.cpp
    PRIVATE fmt::fmt)
