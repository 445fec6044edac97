// The one path from the blocks of any version of Java Edition to today's block states. It knows nothing of
// files. Any thread may call it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/minecraft/blocks/block_state.h"

namespace karst::minecraft {

/// The game's `DataVersion`.
using DataVersion = std::int64_t;

/// The last release with numeric ids, and the last of those that followed it.
inline constexpr DataVersion version_1_12 = 1343, version_1_13 = 1631;
/// For a file that does not tell, but is from 1.13 or later. Names that the game no longer has are upgraded,
/// and those that it has given to other blocks are taken as they are today.
inline constexpr DataVersion unknown_version = 1952;

/// Whether blocks had variants, and left some of their state to their neighbours and their block entities.
/// See `DraftBlocks` and `with_block_entity`.
[[nodiscard]] constexpr bool is_before_flattening(DataVersion version) {
    return version < 1451;
}

/// Today's state of a block that `version` saved. A mod's block stays as it is.
[[nodiscard]] BlockState upgraded(BlockState state, DataVersion version);

/// Whether only a version before 1.13 can have saved the state.
[[nodiscard]] bool needs_flattening(const BlockState& state);

/// The name that a numeric id had in 1.12, if it had one.
[[nodiscard]] std::optional<std::string_view> legacy_name(std::int64_t id);
[[nodiscard]] bool is_legacy_name(std::string_view name);

/// Today's state of a block of 1.12 with its four bits of `data`.
[[nodiscard]] BlockState legacy_state(std::string_view name, int data);
/// The same by numeric id. An unknown one is named `legacy:ID`.
[[nodiscard]] BlockState legacy_state(int id, int data);

}  // namespace karst::minecraft
