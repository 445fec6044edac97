set(meshes
    assembly.cpp mesh_file.cpp nodes.cpp spool.cpp surfaces.cpp
    geometry/piece_mesher.cpp geometry/rectangles.cpp geometry/simplify.cpp geometry/solid_faces.cpp geometry/sweep.cpp
    geometry/wedge_mesh.cpp
    writers/glb_materials.cpp writers/glb_writer.cpp writers/obj_writer.cpp writers/ply_writer.cpp
    writers/stl_writer.cpp writers/welder.cpp)
list(TRANSFORM meshes PREPEND meshes/)
set(minecraft
    block_palette.cpp block_rules.cpp block_state.cpp block_textures.cpp gzip.cpp legacy_blocks.cpp legacy_ids.cpp nbt.cpp
    schematic_reader.cpp)
list(TRANSFORM minecraft PREPEND minecraft/)
set(pictures height_field.cpp picture_decoder.cpp picture_reader.cpp)
list(TRANSFORM pictures PREPEND pictures/)
set(triangles
    gltf_document.cpp gltf_materials.cpp gltf_reader.cpp interior.cpp mtl_reader.cpp obj_reader.cpp shell.cpp
    side_files.cpp stl_reader.cpp triangle_mesh.cpp voxelizer.cpp)
list(TRANSFORM triangles PREPEND triangles/)
set(vox vox_graph.cpp vox_layout.cpp vox_materials.cpp vox_palette.cpp vox_reader.cpp vox_writer.cpp)
list(TRANSFORM vox PREPEND vox/)

karst_embed(minecraft/block_table.txt block_table.inc)

karst_module(formats
    STANDS_ON mesh
    SOURCES color_table.cpp limits.cpp output_rule.cpp qb_reader.cpp sniffer.cpp text.cpp voxel_file.cpp
            images/animation_file.cpp images/color_reducer.cpp images/gif_encoder.cpp images/hdr_reader.cpp
            images/image_writer.cpp images/palette_file.cpp images/render_mark.cpp
            ${meshes} ${minecraft} ${pictures} ${triangles} ${vox}
    PRIVATE fmt::fmt meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json PkgConfig::karst_spng PkgConfig::karst_stb
            tinyexr::tinyexr GIF::GIF karst_unistring ZLIB::ZLIB)
target_include_directories(karst_formats PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Set for the whole module, since in a unity batch any source may be the first to include zlib.
target_compile_definitions(karst_formats PRIVATE ZLIB_CONST)
