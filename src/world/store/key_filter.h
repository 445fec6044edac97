// A Bloom filter of the keys of records.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <string>

#include "save/record.h"
#include "voxel/chunk_keys.h"

namespace karst {

/// It takes 256 KiB however many keys it has. It never denies one of them. Of other keys it claims about 1 in
/// 400 when it has 100,000, and nearly half when it has a million.
class KeyFilter {
public:
    void add(const save::Key& key) {
        for (const std::size_t place : places_of(key)) bits_.set(place);
    }

    [[nodiscard]] bool may_have(const save::Key& key) const {
        const auto [a, b, c] = places_of(key);
        return bits_[a] && bits_[b] && bits_[c];
    }

private:
    static constexpr int place_bits = 21;
    static constexpr std::size_t size = std::size_t{1} << place_bits;

    [[nodiscard]] static std::array<std::size_t, 3> places_of(const save::Key& key) {
        std::uint64_t hash = HashChunkKey()({key.position, key.kind}) ^ std::hash<std::string>()(key.name);
        hash *= 0x9E3779B97F4A7C15;
        hash ^= hash >> 32;
        return {hash % size, (hash >> place_bits) % size, (hash >> 2 * place_bits) % size};
    }

    std::bitset<size> bits_;
};

}  // namespace karst
