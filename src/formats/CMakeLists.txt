set(grids
    binvox_reader.cpp gox_project.cpp gox_reader.cpp gox_tiles.cpp qb_reader.cpp)
list(TRANSFORM grids PREPEND grids/)
set(images
    animation_file.cpp color_reducer.cpp gif_encoder.cpp hdr_reader.cpp image_writer.cpp palette_file.cpp
    png_stream.cpp render_mark.cpp)
list(TRANSFORM images PREPEND images/)
set(luanti
    mts_reader.cpp nodes.cpp)
list(TRANSFORM luanti PREPEND luanti/)
set(meshes
    assembly.cpp mesh_file.cpp nodes.cpp spool.cpp surfaces.cpp tracks.cpp geometry/face_piece.cpp geometry/piece_mesher.cpp
    geometry/rectangles.cpp geometry/simplify.cpp geometry/solid_faces.cpp geometry/sweep.cpp geometry/wedge_mesh.cpp
    writers/glb_animation.cpp writers/glb_materials.cpp writers/glb_writer.cpp writers/obj_writer.cpp
    writers/ply_writer.cpp writers/stl_writer.cpp writers/swatches.cpp writers/welder.cpp)
list(TRANSFORM meshes PREPEND meshes/)
set(minecraft
    blocks/biomes.cpp blocks/block_tints.cpp
    blocks/block_liquids.cpp blocks/block_paint.cpp blocks/block_palette.cpp blocks/block_placement.cpp blocks/block_rules.cpp
    blocks/block_state.cpp blocks/block_table.cpp blocks/block_textures.cpp blocks/plant_patterns.cpp
    blocks/surface_patterns.cpp files/build_liquids.cpp files/file_palette.cpp files/gzip.cpp files/legacy_schematic.cpp
    files/nbt.cpp files/schematic_reader.cpp files/bedrock/bedrock_blocks.cpp files/bedrock/mcstructure_reader.cpp
    files/upgrade/block_entities.cpp files/upgrade/draft_blocks.cpp files/upgrade/legacy_ids.cpp
    files/upgrade/neighbours.cpp files/upgrade/state_rules.cpp files/upgrade/upgrade.cpp files/writer/build_blocks.cpp
    files/writer/nearest_block.cpp files/writer/saved_block.cpp files/writer/sponge_writer.cpp)
list(APPEND minecraft
    packs/block_states.cpp packs/guessed_model.cpp packs/model_file.cpp packs/model_look.cpp packs/model_quads.cpp
    packs/model_shapes.cpp packs/pack_files.cpp packs/pack_pictures.cpp packs/resource_packs.cpp)
list(TRANSFORM minecraft PREPEND minecraft/)
set(anvil
    block_catalog.cpp chunk_compression.cpp column_reader.cpp level_info.cpp regions.cpp saved_chunk.cpp
    section_builder.cpp world_layout.cpp)
list(TRANSFORM anvil PREPEND minecraft/anvil/)
set(pictures
    height_field.cpp picture_decoder.cpp picture_reader.cpp)
list(TRANSFORM pictures PREPEND pictures/)
set(ply
    ply_geometry.cpp ply_header.cpp ply_reader.cpp ply_records.cpp point_cloud.cpp)
list(TRANSFORM ply PREPEND ply/)
set(triangles
    interior.cpp mtl_maps.cpp mtl_reader.cpp obj_reader.cpp shell.cpp side_files.cpp stl_reader.cpp surface_sampler.cpp
    triangle_mesh.cpp voxelizer.cpp gltf/accessor.cpp gltf/document.cpp gltf/draco_mesh.cpp gltf/extensions.cpp
    gltf/gltf_reader.cpp gltf/materials.cpp gltf/meshopt.cpp gltf/meshopt_attributes.cpp
    gltf/primitive.cpp gltf/scene.cpp)
list(TRANSFORM triangles PREPEND triangles/)
set(vox
    vox_graph.cpp vox_layout.cpp vox_losses.cpp vox_materials.cpp vox_palette.cpp vox_reader.cpp vox_writer.cpp)
list(TRANSFORM vox PREPEND vox/)

foreach(table defaults materials building furniture redstone plants lights)
    karst_embed(minecraft/blocks/table/block_${table}.txt block_${table}.inc)
endforeach()
foreach(table state_lists old_names legacy_data flattening)
    karst_embed(minecraft/files/upgrade/${table}.txt ${table}.inc)
endforeach()
karst_embed(minecraft/files/bedrock/bedrock_blocks.txt bedrock_blocks.inc)
karst_embed(luanti/luanti_nodes.txt luanti_nodes.inc)

# Debian's Draco exports its own copy of stb, so it comes after the real one.
karst_module(formats
    STANDS_ON mesh
    SOURCES color_table.cpp foreign_formats.cpp json.cpp limits.cpp output_rule.cpp sniffer.cpp text.cpp voxel_file.cpp
            ${grids} ${images} ${luanti} ${meshes} ${minecraft} ${pictures} ${ply} ${triangles} ${vox} file_tree.cpp ${anvil}
    PRIVATE fmt::fmt meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json PkgConfig::karst_spng PkgConfig::karst_stb
            tinyexr::tinyexr GIF::GIF karst_unistring ZLIB::ZLIB karst_draco PkgConfig::karst_webp PkgConfig::karst_zip
            PkgConfig::karst_deflate PkgConfig::karst_lz4 PkgConfig::karst_xxhash)
target_include_directories(karst_formats PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Set for the whole module, since in a unity batch any source may be the first to include zlib.
target_compile_definitions(karst_formats PRIVATE ZLIB_CONST)
