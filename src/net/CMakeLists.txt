karst_module(net
    STANDS_ON physics
    SOURCES protocol/connection.cpp protocol/interest.cpp protocol/messages.cpp protocol/origin.cpp protocol/patch.cpp
            protocol/text.cpp
            server/edits.cpp server/kept_places.cpp server/requests.cpp server/saver.cpp server/scene_feed.cpp server/server.cpp
            server/session_records.cpp server/sessions.cpp server/stored_bytes.cpp server/terrain_feed.cpp server/updates.cpp
            client/client.cpp client/client_state.cpp client/interest_tracker.cpp client/material_map.cpp
            client/mirror_contents.cpp client/moving_instances.cpp client/own_character.cpp client/predictions.cpp client/replica.cpp
            client/request_queue.cpp client/roster.cpp
    PRIVATE fmt::fmt karst_unistring PkgConfig::karst_zstd)

target_sources(karst_net PRIVATE
    transport/invitation.cpp transport/joining.cpp transport/key_file.cpp transport/keys.cpp transport/listener.cpp
    transport/lobby.cpp transport/secrets.cpp transport/socket.cpp transport/tls.cpp transport/tls_link.cpp)
target_link_libraries(karst_net PRIVATE karst_asio OpenSSL::SSL $<$<PLATFORM_ID:Windows>:ws2_32> $<$<PLATFORM_ID:Windows>:mswsock>)
# Asio is slow to compile and defines many macros, so its one source stays out of the batches.
set_source_files_properties(transport/socket.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
