karst_module(audio
    STANDS_ON trace
    SOURCES audio.cpp built_in.cpp layers.cpp mixer.cpp muffling.cpp room.cpp sound_file.cpp sound_rays.cpp
            substance.cpp voices.cpp
    PRIVATE fmt::fmt PkgConfig::karst_openal PkgConfig::karst_sndfile)
