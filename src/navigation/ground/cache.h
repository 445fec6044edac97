#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "karst/navigation/navigation.h"
#include "navigation/position_map.h"

namespace karst::navigation {

/// The tiles, and the chunks that were read on demand, which all views of one `Navigation` share. Any thread
/// may call it.
///
/// Each change to the ground makes a new version, and what the cache holds is always true of the latest. A
/// view of an earlier version may take or add an entry only if nothing has changed there since, which a
/// short log tells. Otherwise it works the entry out for itself.
class Cache {
public:
    enum class Kind : std::uint8_t { tile, chunk };
    struct Key {
        Kind kind;
        glm::ivec3 position;
        friend bool operator==(const Key&, const Key&) = default;
    };
    /// An entry, as a view of some version sees it.
    struct Request {
        Key key;
        Box voxels;  ///< Those that it depends on.
        std::uint64_t version;
    };
    /// What has happened between two versions.
    struct Update {
        std::vector<Box> voxels;  ///< That have changed, or may have.
        std::vector<Key> outdated;
        bool outdates_all_tiles = false;
    };

    explicit Cache(std::size_t budget_bytes) : budget_bytes_(budget_bytes) {}

    /// Null if it has none that is true of that version.
    [[nodiscard]] std::shared_ptr<const void> find(const Request& request);
    void offer(const Request& request, std::shared_ptr<const void> value, std::size_t bytes);
    /// Whether it has a tile at any position of a box.
    [[nodiscard]] bool has_tile_in(const Box& positions) const;
    /// Returns the new version. The first is 0.
    std::uint64_t advance(const Update& update);

    [[nodiscard]] NavigationStats stats() const;

    /// Set before a tile is offered that depends on an id which the materials lacked.
    std::atomic<bool> met_unknown_material = false;
    /// The latest such id for which a chunk was taken as not loaded.
    std::atomic<MaterialId> awaited_id = air;

private:
    struct Entry {
        std::shared_ptr<const void> value;
        std::size_t bytes;
        std::uint64_t since;  ///< The version for which it was made.
        std::uint64_t last_use;
    };
    struct HashKey {
        std::size_t operator()(const Key& key) const noexcept {
            return hash_of(key.position) + static_cast<std::size_t>(key.kind);
        }
    };
    using Entries = std::unordered_map<Key, Entry, HashKey>;

    [[nodiscard]] bool unchanged_since(const Request& request) const;
    Entries::iterator erase(Entries::iterator entry);
    void evict();

    mutable std::mutex mutex_;
    std::size_t budget_bytes_;
    Entries entries_;
    NavigationStats stats_;
    std::uint64_t version_ = 0, uses_ = 0;
    std::deque<std::pair<std::uint64_t, Box>> log_;  // Each box, with the version in which it changed.
    std::uint64_t logged_since_ = 0;                 // The log has all changes after this version.
};

}  // namespace karst::navigation
