karst_module(net
    STANDS_ON physics
    SOURCES protocol/connection.cpp protocol/interest.cpp protocol/messages.cpp protocol/origin.cpp protocol/patch.cpp
            protocol/text.cpp
            server/edits.cpp server/requests.cpp server/saver.cpp server/scene_feed.cpp server/server.cpp
            server/terrain_feed.cpp server/updates.cpp
            client/client.cpp client/client_state.cpp client/interest_tracker.cpp client/material_map.cpp
            client/mirror_contents.cpp client/own_character.cpp client/predictions.cpp client/replica.cpp
            client/request_queue.cpp client/roster.cpp
    PRIVATE fmt::fmt karst_unistring PkgConfig::karst_zstd)
