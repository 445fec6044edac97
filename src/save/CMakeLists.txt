karst_module(save
    STANDS_ON scene
    SOURCES check.cpp chunk_codec.cpp database.cpp journal.cpp model_codec.cpp picture_codec.cpp record.cpp record_table.cpp
            salvage.cpp save_file.cpp scene_codec.cpp shape_codec.cpp
    PRIVATE fmt::fmt SQLite::SQLite3 ZLIB::ZLIB PkgConfig::karst_zstd)
