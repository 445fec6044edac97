// For each position it sums the hashes of the neighbours that its edges lead to, less those that they come
// from. The sum returns to zero when its fan of triangles is closed, and then the position can be forgotten.
#include "formats/meshes/writers/welder.h"

#include <bit>

namespace karst::meshes {

std::uint64_t Welder::Hash::operator()(const glm::dvec3& position) const noexcept {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    std::uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis) {
        hash += std::bit_cast<std::uint64_t>(position[axis]) + golden_ratio;
        for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 32) * golden_ratio;
    }
    return hash ^ hash >> 32;
}

Welder::Numbers Welder::weld(const PlacedPiece& piece) {
    Numbers numbers;
    std::vector<Entry*> entries;
    std::vector<std::uint64_t> hashes;
    for (std::uint32_t i = 0; i < piece.vertices.size(); ++i) {
        const auto [entry, is_new] = open_.try_emplace(piece.vertices[i].position, Entry{count_});
        if (is_new) {
            ++count_;
            numbers.fresh.push_back(i);
        }
        numbers.of_vertex.push_back(entry->second.number);
        entries.push_back(&entry->second);
        hashes.push_back(Hash()(entry->first));
    }
    if (!closed_) {
        open_.clear();
        return numbers;
    }
    for (const auto& triangle : piece.triangles) {
        for (int corner = 0; corner < 3; ++corner)
            entries[triangle[corner]]->balance +=
                hashes[triangle[(corner + 1) % 3]] - hashes[triangle[(corner + 2) % 3]];
    }
    for (const PlacedPiece::Vertex& vertex : piece.vertices) {
        const auto entry = open_.find(vertex.position);
        if (entry != open_.end() && entry->second.balance == 0) open_.erase(entry);
    }
    return numbers;
}

}  // namespace karst::meshes
