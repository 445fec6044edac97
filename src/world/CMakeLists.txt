karst_module(world
    STANDS_ON trace
    SOURCES chunk_cache.cpp clipmap.cpp pipeline.cpp residents.cpp world.cpp
    PRIVATE fmt::fmt)
