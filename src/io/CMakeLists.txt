karst_module(io
    STANDS_ON formats render sprite world
    WHERE_BUILT script
    SOURCES authored.cpp authored_cameras.cpp document.cpp export.cpp input.cpp region.cpp restyle.cpp shared_palette.cpp vox_export.cpp
            minecraft/coarse_cache.cpp minecraft/columns.cpp minecraft/damage_log.cpp minecraft/halving.cpp
            minecraft/minecraft_world.cpp minecraft/start_view.cpp large_worlds.cpp
            map/canvas.cpp map/framing.cpp map/map.cpp map/poster.cpp map/terrain.cpp map/tile_loader.cpp
            map/tile_writer.cpp map/tiling.cpp series.cpp
            staging.cpp staging_parts.cpp
    PRIVATE fmt::fmt PkgConfig::karst_xxhash)
target_compile_definitions(karst_io PRIVATE KARST_HAS_SCRIPT=$<BOOL:${KARST_SCRIPT}>)
