// Gathers the light of a section and its border from the 27 sections that hold it, and finds the channels
// that are even there.
#include "mesh/light/section_light.h"

#include <algorithm>
#include <optional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mesh/light/section_light.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which compiles this file once for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace karst::HWY_NAMESPACE {
namespace {

constexpr std::uint32_t whole_row = (1u << PaddedRows::side) - 1;

/// The level of all open cells, if that is one level and the occluders are dark.
HWY_INLINE std::optional<int> even_level(const UnevenChannel& levels, const PaddedRows& occluders) {
    int level = 0;
    for (int bit = 0; bit < level_bits; ++bit) {
        std::uint32_t set = 0;
        std::uint32_t unlike_open = 0;
        for (std::size_t i = 0; i < occluders.rows.size(); ++i) {
            set |= levels.planes[bit].rows[i];
            unlike_open |= levels.planes[bit].rows[i] ^ ~occluders.rows[i];
        }
        if ((set & whole_row) == 0) continue;
        if ((unlike_open & whole_row) != 0) return std::nullopt;
        level |= 1 << bit;
    }
    return level;
}

/// Fills the planes and the rows of `into`. If the channel turns out to be even, it returns its level
/// instead.
HWY_FLATTEN std::optional<int> gather_channel(const ChannelLevels& levels, glm::ivec3 place,
                                              const PaddedRows& occluders, UnevenChannel& into) {
    const auto index_of = [](glm::ivec3 offset) { return 13 + offset.x + 3 * offset.y + 9 * offset.z; };
    std::array<const LevelPlanes*, 27> around;
    for_each_voxel(Box::cube({-1, -1, -1}, 3), [&](VoxelPos offset) {
        around[index_of(offset.vec())] = &levels[NearSections::index_of(place + offset.vec())].cells();
    });
    if (std::ranges::count(around, &dark_planes) == std::ssize(around)) return 0;
    for (int bit = 0; bit < level_bits; ++bit)
        into.planes[bit].gather(
            [&](glm::ivec3 offset) -> const Rows& { return (*around[index_of(offset)])[bit]; }, true);
    if (const std::optional<int> level = even_level(into, occluders)) return level;
    for (std::size_t i = 0; i < into.rows.size(); ++i) {
        for (int bit = 0; bit < level_bits; bit += 2)
            into.rows[i][bit / 2] = (into.planes[bit].rows[i] & whole_row) |
                                    std::uint64_t{into.planes[bit + 1].rows[i] & whole_row} << 32;
    }
    return std::nullopt;
}

}  // namespace
}  // namespace karst::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace karst {
namespace {

/// The level of a channel, if a section and the 26 around it are all even and agree.
std::optional<int> level_around(const ChannelLevels& levels, glm::ivec3 place, Occluders& occluders) {
    std::optional<int> level;
    for (int z = place.z - 1; z <= place.z + 1; ++z) {
        for (int y = place.y - 1; y <= place.y + 1; ++y) {
            for (int x = place.x - 1; x <= place.x + 1; ++x) {
                const SectionLevels& section = levels[NearSections::index_of({x, y, z})];
                if (!section.even) return std::nullopt;
                if (section.level == level || &occluders.at({x, y, z}) == &all_cells) continue;
                if (level) return std::nullopt;
                level = section.level;
            }
        }
    }
    return level.value_or(0);
}

std::uint32_t bytes_of_level(int level, int channel) {
    return static_cast<std::uint32_t>(17 * level) << 8 * channel;
}

std::uint64_t hashed_with(std::uint64_t hash, std::uint64_t word) {
    hash = (hash + word) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 29;
}

}  // namespace

HWY_EXPORT(gather_channel);

void SectionLight::read(const ChunkLight& light, glm::ivec3 place, const PaddedRows& occluders,
                        Occluders* flooded) {
    even_bytes_ = 0;
    uneven_count_ = 0;
    for (int channel = 0; channel < light_channels; ++channel) {
        const ChannelLevels* const levels = LightPlanes::of(light).channels[channel].get();
        if (levels == nullptr) continue;
        std::optional<int> level = flooded != nullptr ? level_around(*levels, place, *flooded) : std::nullopt;
        if (!level)
            level = HWY_DYNAMIC_DISPATCH(gather_channel)(*levels, place, occluders, uneven_[uneven_count_]);
        if (level) {
            even_bytes_ |= bytes_of_level(*level, channel);
        } else {
            uneven_[uneven_count_++].channel = channel;
        }
    }
}

std::uint32_t SectionLight::bytes_at(glm::ivec3 cell) const {
    std::uint32_t bytes = even_bytes_;
    for (const UnevenChannel& levels : uneven()) {
        int level = 0;
        for (int bit = 0; bit < level_bits; ++bit)
            level |= static_cast<int>(levels.planes[bit].at(cell)) << bit;
        bytes |= bytes_of_level(level, levels.channel);
    }
    return bytes;
}

std::uint64_t SectionLight::fingerprint() const {
    std::uint64_t hash = hashed_with(1, even_bytes_);
    for (const UnevenChannel& levels : uneven()) {
        // Four chains of multiplications run side by side.
        std::array<std::uint64_t, 4> chains{1, 2, 3, 4};
        for (std::size_t row = 0; row < levels.rows.size(); row += chains.size()) {
            for (std::size_t i = 0; i < chains.size(); ++i) {
                const auto [low, high] = levels.rows[row + i];
                chains[i] = hashed_with(hashed_with(chains[i], low), high);
            }
        }
        hash = hashed_with(hash, levels.channel);
        for (const std::uint64_t chain : chains) hash = hashed_with(hash, chain);
    }
    return hash;
}

}  // namespace karst
#endif
