// One dimension of a Minecraft world, as columns of every level of detail.
#pragma once

#include <future>
#include <list>

#include "formats/minecraft/anvil/column_reader.h"
#include "io/minecraft/coarse_cache.h"
#include "io/minecraft/damage_log.h"

namespace karst::minecraft {

/// Those of the finest level come from the regions, and each coarser one from the four under it, or from the
/// cache. The last few stay in memory. Any thread may use it, with sinks of one world.
class Columns {
public:
    using Shared = std::shared_ptr<const Column>;

    /// The next three go to `CoarseCache`. Throws if a block table or a resource pack cannot be read.
    Columns(std::shared_ptr<const FileTree> tree, std::map<PlanPos, Region> regions, const ReadOptions& looks,
            std::filesystem::path cache_folder, std::uint64_t world, std::uint64_t cache_bytes);

    [[nodiscard]] const Regions& regions() const { return regions_; }
    [[nodiscard]] Heights heights() const { return heights_; }
    [[nodiscard]] BlockCatalog& catalog() { return catalog_; }

    [[nodiscard]] Shared get(ColumnKey key, const MaterialSink& sink);
    /// Whether `get` would be quick. If not, and it `may_work`, it makes one column that this one needs.
    [[nodiscard]] bool prepare(ColumnKey key, bool may_work, const MaterialSink& sink);

    /// How many coarse columns it has made, and not found in the cache.
    [[nodiscard]] std::size_t coarse_made() const { return coarse_made_; }
    /// Those that are new since the last call.
    [[nodiscard]] std::vector<Error> take_problems();

private:
    struct Entry {
        std::shared_future<Shared> column;
        std::optional<std::list<ColumnKey>::iterator>
            recent{};  // Nothing while it is being made, or if it stays for good.
        std::size_t bytes = 0;
    };

    /// Of all the regions under a column. Nothing if there are none.
    [[nodiscard]] std::optional<std::uint64_t> fingerprint_of(ColumnKey key) const;
    [[nodiscard]] Shared obtain(ColumnKey key, const MaterialSink& sink, bool is_wanted_again);
    [[nodiscard]] Column read_finest(PlanPos place, const MaterialSink& sink);
    [[nodiscard]] Column make_coarse(ColumnKey key, std::uint64_t fingerprint, const MaterialSink& sink,
                                     bool& is_on_disk);
    void keep(ColumnKey key, const Column& column, bool is_wanted_again, bool is_on_disk);
    [[nodiscard]] bool is_quick(ColumnKey key);
    /// A column under this one, or itself, that is not quick but whose quarters are.
    [[nodiscard]] std::optional<ColumnKey> next_to_make(ColumnKey key, bool may_be_begun);

    Regions regions_;
    Heights heights_;
    BlockCatalog catalog_;
    CoarseCache cache_;
    DamageLog damage_;
    std::atomic<std::size_t> coarse_made_ = 0;

    std::mutex mutex_;
    std::map<ColumnKey, Entry> entries_;
    std::list<ColumnKey> recent_;  // The last used is first.
    std::size_t bytes_ = 0;
    std::map<ColumnKey, bool> is_quick_;
    std::vector<std::unique_ptr<ColumnReader>> idle_readers_;
    std::error_code cache_error_;
    std::optional<PlanPos> old_chunks_at_;  // A column that lacks some.
    bool told_of_cache_ = false, told_of_old_chunks_ = false;
};

}  // namespace karst::minecraft
