// Welds vertices as pieces stream past, for the formats that index them across the whole file.
#pragma once

#include <unordered_map>

#include "formats/meshes/spool.h"

namespace karst::meshes {

/// Gives one number, from 0 up, to all the vertices at a position.
class Welder {
public:
    struct Numbers {
        std::vector<std::uint64_t> of_vertex;
        std::vector<std::uint32_t> fresh;  ///< A vertex for each new number, in their order.
    };

    /// Pieces of a `closed` surface are welded to each other too. A position is forgotten once its triangles
    /// go all the way round it, so only the rim of what has been seen takes memory.
    explicit Welder(bool closed) : closed_(closed) {}

    [[nodiscard]] Numbers weld(const PlacedPiece& piece);

private:
    struct Hash {
        std::uint64_t operator()(const glm::dvec3& position) const noexcept;
    };
    struct Entry {
        std::uint64_t number;
        std::uint64_t balance = 0;  // The hashes of where its edges go, less those of where they come from.
    };

    bool closed_;
    std::uint64_t count_ = 0;
    std::unordered_map<glm::dvec3, Entry, Hash> open_;
};

}  // namespace karst::meshes
