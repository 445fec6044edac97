#include "multiplayer/world_keys.h"

#include <fmt/core.h>

#include "input.h"
#include "terminal.h"

namespace karst::app {

std::filesystem::path keys_of_world(const std::string& world) {
    refuse_invitation(world);
    std::error_code error;
    const io::InputKind kind = io::kind_of(world);
    if (kind != io::InputKind::scene && !std::filesystem::exists(world, error) && !error) {
        throw std::runtime_error(
            fmt::format("{}: there is no such file; 'karst convert demo {}' makes a world", world,
                        kind == io::InputKind::save ? shell_word(world) : "world.karst"));
    }
    if (kind != io::InputKind::save) {
        throw std::runtime_error(
            fmt::format("{}: only a .karst world can be served; 'karst convert {} world.karst' makes one",
                        world, shell_word(world)));
    }
    // So that a world has the same invitations under each of its names.
    const std::filesystem::path target = std::filesystem::canonical(world, error);
    const bool is_link = !error && std::filesystem::is_symlink(world, error);
    return (is_link ? target.string() : world) + "-keys";
}

}  // namespace karst::app
