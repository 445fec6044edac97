// All that a save holds is records: a key, and compressed bytes with a checksum over both.
#pragma once

#include <map>

#include "save/chunk_codec.h"

namespace karst::save {

inline constexpr int format_version = 1;

struct Key {
    // Kinds. A chunk's has its level added.
    static constexpr int edited = 0, generated = 16, origin = 32, materials = 33, model = 34, instances = 35,
                         unreduced = 36, named_data = 37, placed_data = 38;

    int kind = 0;
    ChunkPos position{};
    std::string name{};

    static Key of(ChunkKey chunk, int kind = edited) { return {kind + chunk.level, chunk.position}; }
    [[nodiscard]] bool is_chunk() const { return kind < origin; }
    [[nodiscard]] bool is_spare() const { return (kind == origin || kind == materials) && position.x == 1; }
    [[nodiscard]] ChunkKey chunk() const { return {position, kind % generated}; }
    /// Such as "the chunk at 64,0,-128".
    [[nodiscard]] std::string label() const;

    friend auto operator<=>(const Key&, const Key&) = default;
};

/// There are two copies of the origin and of the materials, at x = 0 and 1: no world opens without them.
inline constexpr int vital_copies = 2;

/// A second list of kind `unreduced`, which the one in a journal does not hide.
inline const Key outdated_by_repair{Key::unreduced, {1, 0, 0}};

struct Record {
    Key key;
    int version = format_version;
    std::uint32_t checksum = 0;
    Bytes data{};  ///< Empty for one that has been removed.
};

/// Empty contents make a removal.
[[nodiscard]] Record seal(Key key, std::span<const std::uint8_t> contents);
[[nodiscard]] bool intact(const Record& record);
[[nodiscard]] Bytes unseal(const Record& record);

/// As `seal` and `unseal`, for contents that are too large to hold unpacked: they pass through in pieces.
/// `write` is called twice, since a record states its size first, and must write the same each time.
[[nodiscard]] Record seal_stream(Key key, const std::function<void(Writer&)>& write);
/// `read` must read all of the contents.
void unseal_stream(const Record& record, const std::function<void(Reader&)>& read);

/// The same contents under another key. The record must be intact.
[[nodiscard]] Record with_key(Record record, Key key);

/// What a `placed_data` record holds: the host's values in one chunk.
using PlacedData = std::vector<std::pair<LocalPos, std::string>>;
/// What an `unreduced` record holds: levels and positions.
using ChunkList = std::vector<std::pair<int, ChunkPos>>;

}  // namespace karst::save
