// Streams the 64-trees of the terrain and the models to the device.
#pragma once

#include <unordered_map>

#include "gpu/scene/stand_in_trees.h"
#include "gpu/scene/word_pool.h"
#include "gpu/shaders/frame_data.h"
#include "karst/gpu/renderer.h"
#include "trace/tree/accel.h"
#include "voxel/chunk_keys.h"

namespace karst::gpu {

/// Keeps the trees of each new snapshot on the device. Chunks are known by their content, so only new ones
/// are uploaded: the models' first, and then the terrain's, nearest first. Where one is awaited or has no
/// room, its older version or a coarser chunk stands in, which is made here if the snapshot has none.
class TreeStore {
public:
    /// Returns whether anything has changed.
    bool update(Commands& commands, const Snapshot& voxels, const OpticsTable& optics, glm::dvec3 eye,
                const RenderSettings& settings);

    [[nodiscard]] const SharedBuffer& buffer() const { return pool_.buffer(); }
    /// An acceleration structure of the snapshot, whose `Tree::origin` is in its own space.
    [[nodiscard]] Tree tree_of(const Accel& accel) const;
    /// The terrain, solid wherever a chunk of the finest level is awaited.
    [[nodiscard]] Tree tree_for_light() const;
    [[nodiscard]] bool has_gaps() const { return for_light_.has_value(); }
    [[nodiscard]] bool has_deep_trees() const;
    [[nodiscard]] bool has_wet_trees() const;
    /// Holds the chunks near the eye that the last update changed.
    [[nodiscard]] const Box& changes() const { return changes_; }
    void report(RenderStats& stats) const;

private:
    /// The words that stand for chunks on the device, by the roots of their trees on the host.
    using Words = std::unordered_map<int, std::int32_t>;

    struct Upper {
        std::optional<WordPool::Block> block;
        Words words;  ///< As last written.
        bool written = false;
    };
    using Request = TreeRequest;
    struct Resident {
        WordPool::Block block;
        bool wanted = true;  ///< If not, it stays only while it is shown in place of an awaited tree.
        bool shown = false;
    };

    bool take_accels(const Snapshot& voxels);
    [[nodiscard]] const Accel& light_accel() const;
    void rank(glm::dvec3 eye);
    [[nodiscard]] std::size_t upper_words() const;
    [[nodiscard]] std::size_t light_words() const;
    void choose(Commands& commands, const OpticsTable& optics, glm::dvec3 eye,
                const RenderSettings& settings);
    void release_unused();
    bool place_uppers();
    void forget_all(std::size_t limit);
    [[nodiscard]] std::optional<WordPool::Block> find_block(std::size_t words);
    bool upload(Commands& commands, std::uint64_t fingerprint, std::span<const std::int32_t> words,
                std::size_t budget);
    bool upload_chunks(Commands& commands, std::size_t budget);
    void show_arrivals();
    void note_shown(glm::dvec3 eye);
    [[nodiscard]] std::int32_t word_for(const TreeVersion& version) const;
    [[nodiscard]] std::int32_t finest_shown(ChunkKey key) const;
    void link(Commands& commands);
    void write(Commands& commands, const Accel& accel, Upper& upper, Words words);

    WordPool pool_;
    Snapshot voxels_;
    std::map<const Accel*, Upper> uppers_;
    std::optional<Upper> for_light_;
    std::vector<Request> requests_;
    std::unordered_map<std::uint64_t, Resident> residents_;          // By fingerprint.
    std::unordered_map<ChunkKey, TreeVersion, HashChunkKey> shown_;  // Of the terrain.
    StandInTrees stand_ins_;
    Box changes_;
    std::size_t limit_ = 0, uploaded_ = 0, awaited_ = 0, dropped_ = 0;
    glm::dvec3 ranked_from_{0};
    RenderMethod method_ = RenderMethod::traced;
    bool has_arrivals_ = false;  // Since the last release.
};

}  // namespace karst::gpu
