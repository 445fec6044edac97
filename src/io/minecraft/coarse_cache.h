// Keeps coarse columns on the disk from one run to the next.
#pragma once

#include <filesystem>

#include "formats/minecraft/anvil/block_catalog.h"
#include "formats/minecraft/anvil/column.h"

namespace karst::minecraft {

/// A column of a level of detail.
struct ColumnKey {
    int level = 0;
    PlanPos place{};

    friend constexpr auto operator<=>(const ColumnKey&, const ColumnKey&) = default;
};

/// Each column is a file, which starts with the fingerprint of the regions that it was made from. One that is
/// outdated, damaged or gone is made again, so nothing here fails. Any number of threads and processes may
/// use it.
class CoarseCache {
public:
    /// `world` stands for all else that the columns depend on. `limit` is in bytes, for all worlds in the
    /// folder.
    CoarseCache(std::filesystem::path folder, std::uint64_t world, std::uint64_t limit)
        : folder_(std::move(folder)), world_(world), limit_(limit) {}

    /// It reads only the fingerprint.
    [[nodiscard]] bool has(ColumnKey key, std::uint64_t fingerprint) const;
    [[nodiscard]] std::optional<Column> load(ColumnKey key, std::uint64_t fingerprint, BlockCatalog& catalog,
                                             const MaterialSink& sink) const;
    /// Returns what kept it from being stored, if anything did.
    [[nodiscard]] std::error_code store(ColumnKey key, std::uint64_t fingerprint, const Column& column,
                                        const BlockCatalog& catalog);

private:
    [[nodiscard]] std::filesystem::path path_of(ColumnKey key) const;
    void make_room(std::uint64_t bytes);

    std::filesystem::path folder_;
    std::uint64_t world_, limit_;
    std::mutex mutex_;
    std::uint64_t room_ = 0;  // What may be written before the folder is measured again.
};

}  // namespace karst::minecraft
