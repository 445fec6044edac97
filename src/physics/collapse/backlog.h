// The places that have been edited and not yet judged.
#pragma once

#include <deque>
#include <string_view>

#include "physics/collapse/authorship.h"

namespace karst::physics::collapse {

/// The most that a region to examine may span.
inline constexpr int widest_region = 4096;

/// A section whose solids have changed. What was dug and what was built follow from comparing it with the
/// present, so edits that cancel out leave nothing to do.
struct Site {
    SectionBits before{};   ///< What was solid when it was last judged.
    SectionBits doubted{};  ///< What the host has asked to have examined.
    Cause cause{};
};
using Sites = std::map<SectionPos, Site>;

/// Sites wait, are then surveyed all together, and are forgotten once that has come to an end.
class Backlog {
public:
    /// For a change that is to be judged.
    void note_edit(SectionPos section, const SectionBits& before, const SectionBits& repainted,
                   const Cause& cause);
    /// For one that is not: the sites become as if the section had been so all along.
    void accept(SectionPos section, const SectionBits& before, const SectionBits& after);
    /// For a part that the survey under way has lifted out. Both sets are as that survey found them. If it is
    /// repeated, the part counts as dug, so that what it joined is still known to belong together.
    void note_lifted(SectionPos section, const SectionBits& solid, const SectionBits& part,
                     const Cause& cause);
    void note_region(const Box& region, const Cause& cause);
    /// Wakes the sites that wait for these chunks.
    void note_loaded(std::span<const ChunkPos> chunks);

    [[nodiscard]] bool has_work() const { return !waiting_.empty() || !regions_.empty(); }
    /// Begins a survey of all that waits, or else of some of a region. Sites in or beside ground that has not
    /// loaded go to sleep until it has. If a loader is about to load it, they all do.
    [[nodiscard]] Sites begin_survey(const World& world);
    void end_survey();
    /// Its sites wait again.
    void repeat_survey();
    /// Its sites sleep until a chunk has loaded.
    void postpone_survey(ChunkPos chunk);

    /// Whether it has changed since the last call.
    [[nodiscard]] bool take_changed() { return std::exchange(changed_, false); }
    /// All that it holds but the causes. Empty if that is nothing.
    [[nodiscard]] std::string encode() const;
    /// Adds what `encode` gave. It passes over bytes that are not valid.
    void restore(std::string_view bytes);

private:
    void take_from_region(const World& world);
    void put_to_sleep(SectionPos section, const Site& site, ChunkPos chunk);
    void forget_oldest_sleepers();

    Sites waiting_, surveyed_, sleeping_;
    std::map<ChunkPos, std::set<SectionPos>> sleepers_by_chunk_;
    std::deque<std::pair<Box, Cause>> regions_;
    bool changed_ = false;
};

}  // namespace karst::physics::collapse
