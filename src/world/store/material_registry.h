#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "karst/voxel/material.h"

namespace karst {

/// A copy of a world's materials that any thread may read and add to. It gives out all new ids, to the host
/// and to the source of chunks alike, and the store takes over what has been added.
class MaterialRegistry {
public:
    explicit MaterialRegistry(MaterialTable table = {}) { reset(std::move(table)); }

    void reset(MaterialTable table);
    /// Fails if the name is taken.
    [[nodiscard]] Result<MaterialId> add(Material material);
    [[nodiscard]] Result<MaterialId> find_or_add(const Material& material);
    /// The same for the source of chunks, whose pictures wait for `take_textures`.
    [[nodiscard]] Result<MaterialId> find_or_add_for_source(const Material& material,
                                                            const Textures& textures);
    [[nodiscard]] Textures take_textures();
    /// Whether the source added it, and nobody has called `disown` for it since.
    [[nodiscard]] bool is_from_source(MaterialId id) const;
    void disown(MaterialId id);
    /// Follows the world's table, of which it has all ids.
    void update(const MaterialTable& world);

    [[nodiscard]] std::size_t size() const { return size_; }
    /// Adds to a table that it once equalled the materials that have come since.
    void complete(MaterialTable& table) const;
    [[nodiscard]] std::shared_ptr<const MaterialTable> snapshot() const;

private:
    [[nodiscard]] Result<MaterialId> add_locked(Material material);
    void complete_locked(MaterialTable& table) const;

    mutable std::mutex mutex_;
    MaterialTable table_;
    Textures textures_;
    std::atomic<bool> has_textures_ = false;
    std::set<MaterialId> from_source_;
    mutable std::shared_ptr<const MaterialTable> snapshot_;  // Null if it is out of date.
    std::atomic<std::size_t> size_ = 0;
};

}  // namespace karst
