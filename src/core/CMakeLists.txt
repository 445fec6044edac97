karst_module(core
    SOURCES block_allocator.cpp color.cpp file.cpp image.cpp jobs.cpp nameless_file.cpp srgb8_pixel.cpp version.cpp
    PUBLIC glm::glm tl::expected
    PRIVATE fmt::fmt Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS KARST_VERSION="${PROJECT_VERSION}")
