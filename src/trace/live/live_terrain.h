// Makes a view's snapshots of the terrain, each at a cost that follows the chunks that have changed.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "trace/live/upper_nodes.h"

namespace karst {

/// One thread at a time may use it. What it makes never changes, goes to any thread, and may outlive it.
class LiveTerrain {
public:
    /// It must be `smooth` if it will be given smooth trees.
    explicit LiveTerrain(std::shared_ptr<TreePool> pool, bool smooth = false)
        : pool_(std::move(pool)), smooth_(smooth) {}

    /// The chunks to show, to change at will. Their trees must be in the pool.
    [[nodiscard]] ChunkTable& chunks() { return table_; }
    /// The same object until a chunk changes. Fails as `Snapshot::build` does, or if the pool has no room.
    [[nodiscard]] Result<std::shared_ptr<const Accel>> accel();
    /// Lets go of the last result, which keeps the trees that have been removed since.
    void drop_latest() { latest_.reset(); }

private:
    /// The parts of a snapshot that the next can use again, each with the version of its log.
    struct Copy {
        std::uint64_t version = 0;
        std::optional<TreePool::Lease> upper_words{};
        std::uint64_t list_version = 0;
        std::vector<ChunkTree> list{};
    };
    /// The terrain as the eye sees it, or as light does.
    struct Variant {
        UpperNodes nodes;
        std::shared_ptr<Spare<Copy>> spare = std::make_shared<Spare<Copy>>();
    };
    struct Published;

    void update_list();
    /// False if the pool has no room.
    [[nodiscard]] bool catch_up(Copy& copy, const UpperNodes& nodes) const;
    [[nodiscard]] Result<std::shared_ptr<Accel>> publish(Variant& variant);
    [[nodiscard]] Result<std::shared_ptr<Accel>> publish_for_light();

    std::shared_ptr<TreePool> pool_;
    bool smooth_;
    ChunkTable table_;
    Variant for_eye_;
    std::optional<Variant> for_light_;  // Only while some chunk is awaited.
    std::vector<ChunkTree> list_;       // For `Accel::chunks`: the coarsest first, and then by position.
    ChangeLog<std::size_t> list_changes_;
    std::uint64_t listed_version_ = 0;  // Of the table's changes to trees.
    std::shared_ptr<const Accel> latest_;
    std::uint64_t latest_version_ = 0;  // Of all its changes.
};

}  // namespace karst
