file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
foreach(source IN LISTS sources)
    get_filename_component(folder ./${source} DIRECTORY)
    string(MAKE_C_IDENTIFIER ${folder} folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

foreach(table defaults materials building furniture redstone plants lights)
    karst_embed(minecraft/blocks/table/block_${table}.txt block_${table}.inc)
endforeach()

karst_module(formats
    STANDS_ON mesh
    SOURCES ${sources}
    PRIVATE fmt::fmt meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json PkgConfig::karst_spng PkgConfig::karst_stb
            tinyexr::tinyexr GIF::GIF karst_unistring ZLIB::ZLIB karst_draco PkgConfig::karst_webp)
set_target_properties(karst_formats PROPERTIES UNITY_BUILD_MODE GROUP)
target_include_directories(karst_formats PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Set for the whole module, since in a unity batch any source may be the first to include zlib.
target_compile_definitions(karst_formats PRIVATE ZLIB_CONST)
