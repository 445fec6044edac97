karst_module(save
    STANDS_ON scene
    SOURCES check.cpp chunk_codec.cpp format_1.cpp journal.cpp locked_save.cpp model_codec.cpp picture_codec.cpp record.cpp
            record_table.cpp salvage.cpp save_file.cpp scene_codec.cpp shape_codec.cpp
            sqlite/atomic_file.cpp sqlite/atomic_vfs.cpp sqlite/database.cpp sqlite/rollback_journal.cpp
    PRIVATE fmt::fmt SQLite::SQLite3 ZLIB::ZLIB PkgConfig::karst_zstd)
