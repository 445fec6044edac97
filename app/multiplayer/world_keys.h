// Where a served world keeps its server's key and its invitations.
#pragma once

#include <filesystem>
#include <string>

namespace karst::app {

/// "WORLD.karst-keys". If there is no such saved world, it throws, and names the command that makes one.
[[nodiscard]] std::filesystem::path keys_of_world(const std::string& world);

}  // namespace karst::app
