karst_module(save
    STANDS_ON scene
    SOURCES check.cpp journal.cpp locked_save.cpp record.cpp record_table.cpp salvage.cpp save_file.cpp
            codecs/chunk_codec.cpp codecs/format_1.cpp codecs/model_codec.cpp codecs/picture_codec.cpp
            codecs/scene_codec.cpp codecs/shape_codec.cpp sqlite/atomic_file.cpp sqlite/atomic_vfs.cpp
            sqlite/database.cpp sqlite/rollback_journal.cpp
    PRIVATE fmt::fmt SQLite::SQLite3 ZLIB::ZLIB PkgConfig::karst_zstd)
