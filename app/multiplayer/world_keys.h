// Where a served world listens, and keeps its server's key and its invitations.
#pragma once

#include <filesystem>
#include <string>

namespace karst::app {

/// The port is fixed so that invitations last, and is below those that systems give out by themselves.
inline constexpr const char* default_server_address = "127.0.0.1:27278";

/// "WORLD.karst-keys". If there is no such saved world, it throws, and names the command that makes one.
[[nodiscard]] std::filesystem::path keys_of_world(const std::string& world);

}  // namespace karst::app
