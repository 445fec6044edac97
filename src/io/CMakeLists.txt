karst_module(io
    STANDS_ON formats sprite world
    WHERE_BUILT script
    SOURCES authored.cpp authored_cameras.cpp export.cpp input.cpp region.cpp restyle.cpp shared_palette.cpp vox_export.cpp
    PRIVATE fmt::fmt)
target_compile_definitions(karst_io PRIVATE KARST_HAS_SCRIPT=$<BOOL:${KARST_SCRIPT}>)
