// All that a save holds is records: a key, and compressed bytes with a checksum over both.
#pragma once

#include <map>

#include "save/codecs/chunk_codec.h"

namespace karst::save {

struct Key {
    /// The kinds of record, as docs/save-format.md gives them. A chunk's has its level added.
    static constexpr int edited = 0, generated = 16, origin = 32, materials = 33, model = 34, unreduced = 36,
                         named_data = 37, counters = 39, instance = 40, body = 41, voxel_data = 42,
                         edit_mask = 43, texture = 44, lighting = 45, joint = 46;
    /// Only format 1 has these.
    static constexpr int instance_list = 35, data_list = 38;

    int kind = 0;
    ChunkPos position{};
    std::string name{};

    static Key of(ChunkKey chunk, int kind = edited) { return {kind + chunk.level, chunk.position}; }
    /// For a model, an instance, a body or a joint.
    static Key numbered(int kind, std::uint32_t number) { return {kind, {static_cast<int>(number), 0, 0}}; }
    static Key of_data(VoxelPos p) { return {voxel_data, ChunkPos::from(p.vec())}; }

    [[nodiscard]] std::uint32_t number() const { return static_cast<std::uint32_t>(position.x); }
    [[nodiscard]] VoxelPos voxel() const { return VoxelPos::from(position.vec()); }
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

/// The version in which a kind of record is written: the format that last changed it. 0 for an unknown kind.
[[nodiscard]] int version_of(int kind);

struct Record {
    Key key;
    int version = version_of(key.kind);
    std::uint32_t checksum = 0;
    Bytes data{};  ///< Empty for one that has been removed.
};

/// Empty contents make a removal.
[[nodiscard]] Record seal(Key key, std::span<const std::uint8_t> contents);
[[nodiscard]] bool intact(const Record& record);
/// Throws `damaged` unless it is intact, and `unsupported` if it is, but this Karst does not know its
/// version.
void check_seal(const Record& record);
/// Throws `too_large`, before it unpacks anything, on contents beyond `memory_limit`.
[[nodiscard]] Contents unseal(const Record& record, std::size_t memory_limit = max_record_memory);

/// As `seal` and `unseal`, for contents that are too large to hold unpacked: they pass through in pieces.
/// `write` is called twice, since a record states its size first, and must write the same each time.
[[nodiscard]] Record seal_stream(Key key, const std::function<void(Writer&)>& write);
/// `read` must read all of the contents.
void unseal_stream(const Record& record, const std::function<void(Reader&)>& read);

/// The same contents under another key. The record must be intact.
[[nodiscard]] Record with_key(Record record, Key key);

/// What an `unreduced` record holds: levels and positions.
using ChunkList = std::vector<std::pair<int, ChunkPos>>;

}  // namespace karst::save
