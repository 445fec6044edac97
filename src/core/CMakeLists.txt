karst_module(core
    SOURCES color.cpp file.cpp files/file_set.cpp files/staging.cpp files/system.cpp image.cpp
            jobs.cpp machine_memory.cpp version.cpp
    PUBLIC glm::glm tl::expected
    PRIVATE fmt::fmt Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS KARST_VERSION="${PROJECT_VERSION}")
