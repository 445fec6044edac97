karst_module(net
    STANDS_ON physics
    SOURCES protocol/text.cpp
    PRIVATE fmt::fmt karst_unistring PkgConfig::karst_zstd)
