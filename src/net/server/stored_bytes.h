#pragma once

#include "world/store/store.h"

namespace karst::net {

/// Counts all of a world that a client may have to take in one update: its models, instances, joints,
/// textures and shared data. Each counts as the most that it takes on the way or in the client's memory. It
/// reads the world once, and from then on only what changes.
class StoredBytes {
public:
    StoredBytes(Store& store, std::size_t limit);

    /// For each change on the world's feed.
    void note(const Change& change);
    /// Throws if the change makes the world larger, and leaves it past the limit. It must be as a
    /// `CheckChange` gets it, and all earlier changes must have been noted.
    void check(const Change& change) const;

private:
    /// Encoding is slow, so the next version of a model is measured by the parts that differ from this one.
    struct CountedModel {
        std::shared_ptr<const ModelSet> model{};
        std::size_t encoded_contents = 0;   ///< Its chunks and textures.
        std::size_t encoded_structure = 0;  ///< All else.
    };
    using CountedModels = std::map<ModelId, CountedModel>;

    [[nodiscard]] CountedModels counted_models(const Change& change) const;
    /// Returns by how much a change grows the world. It calls `resize(key, bytes)` for all but data.
    template <class Resize>
    std::int64_t measure(const Change& change, const CountedModels& models, const Resize& resize) const;

    std::int64_t limit_, total_ = 0;
    /// Of all but data. They are kept because the memory of a volume or a picture changes as it is used.
    std::map<save::Key, std::int64_t> sizes_;
    CountedModels models_;
};

}  // namespace karst::net
