# The extension module karst._native. pyproject.toml builds it, and python/karst is the package around it.
if(NOT KARST_FORMATS OR NOT KARST_SCRIPT)
    message(FATAL_ERROR "KARST_PYTHON needs KARST_FORMATS and KARST_SCRIPT")
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
# The stable ABI of Python 3.12 serves every later release. CMake 3.25 cannot find it, but on Linux it is only headers.
if(NOT TARGET Python::SABIModule AND CMAKE_SYSTEM_NAME STREQUAL Linux)
    add_library(Python::SABIModule INTERFACE IMPORTED)
    target_link_libraries(Python::SABIModule INTERFACE Python::Module)
endif()
find_package(nanobind 2.12 CONFIG REQUIRED)

nanobind_add_module(karst_python STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN karst
    bindings/arrays.cpp
    bindings/farm.cpp
    bindings/files.cpp
    bindings/materials.cpp
    bindings/module.cpp
    bindings/pictures.cpp
    bindings/shapes.cpp
    bindings/worlds.cpp
)
karst_set_flags(karst_python)
target_include_directories(karst_python PRIVATE .)
target_link_libraries(karst_python PRIVATE karst::io fmt::fmt)
set_target_properties(karst_python PROPERTIES OUTPUT_NAME _native UNITY_BUILD ${KARST_UNITY} UNITY_BUILD_BATCH_SIZE 0)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    # Other modules of the process may hold their own copies of the same libraries.
    target_link_options(karst_python PRIVATE LINKER:--exclude-libs,ALL)
endif()
# The compile commands are for clang-tidy, which is not to check nanobind itself.
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM targets karst_python)
set_target_properties(${targets} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

if(SKBUILD)
    install(TARGETS karst_python LIBRARY DESTINATION karst COMPONENT python)
endif()
