karst_module(c SHARED
    STANDS_ON world
    WHERE_BUILT io physics script
    SOURCES boundary.cpp characters.cpp edits.cpp feeds.cpp files.cpp generator.cpp handles.cpp loaders.cpp
            materials.cpp mesh_list.cpp opening.cpp rays.cpp worlds.cpp
    PRIVATE fmt::fmt)
target_compile_definitions(karst_c PRIVATE KARST_C_BUILDING KARST_VERSION_TEXT="${PROJECT_VERSION}"
    KARST_HAS_FORMATS=$<BOOL:${KARST_FORMATS}> KARST_HAS_PHYSICS=$<BOOL:${KARST_PHYSICS}>
    KARST_HAS_SCRIPT=$<BOOL:${KARST_SCRIPT}>)
# The header only gains things, so the number in the library's name stays. Its users need no C++ compiler.
set_target_properties(karst_c PROPERTIES OUTPUT_NAME karst SOVERSION 0 UNITY_BUILD_BATCH_SIZE 16
    INTERFACE_COMPILE_FEATURES "" INSTALL_RPATH_USE_LINK_PATH ${KARST_OIDN})
if(PROJECT_IS_TOP_LEVEL)
    set_target_properties(karst_c PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
elseif(NOT KARST_INSTALL)
    # A host builds it only by linking it, since the host's own copies of libraries may not suit a shared one.
    set_target_properties(karst_c PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
# A DLL exports only what the header marks.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    target_link_options(karst_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    set_target_properties(karst_c PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    # Clang leaves the sanitizers' own symbols to the program.
    if(KARST_STRICT AND NOT KARST_SANITIZE)
        target_link_options(karst_c PRIVATE LINKER:--no-undefined)
    endif()
endif()
