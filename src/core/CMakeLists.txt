karst_module(core
    SOURCES block_allocator.cpp color.cpp file.cpp files/file_set.cpp files/staging.cpp files/system.cpp jobs.cpp
            machine_memory.cpp version.cpp
    PUBLIC glm::glm tl::expected
    PRIVATE fmt::fmt Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS KARST_VERSION="${PROJECT_VERSION}")
