karst_module(audio
    STANDS_ON trace
    SOURCES audio.cpp sound_file.cpp
            acoustics/muffling.cpp acoustics/room.cpp acoustics/sound_rays.cpp acoustics/substance.cpp
            playback/mixer.cpp playback/voices.cpp
            synthesis/built_in.cpp synthesis/layers.cpp
    PRIVATE fmt::fmt PkgConfig::karst_openal PkgConfig::karst_sndfile)
