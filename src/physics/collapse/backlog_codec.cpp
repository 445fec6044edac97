// The backlog as bytes, which are saved as the world's data. They are little-endian words of 64 bits: a
// version, the number of regions, their corners, and then sites to the end. A site is its position and two
// sets of bits. A set is a mask of the words that differ from those a layer lower, and then those words.
#include "physics/collapse/backlog.h"

namespace karst::physics::collapse {
namespace {

constexpr std::uint64_t backlog_version = 1;

void put_word(std::string& bytes, std::uint64_t word) {
    for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(word >> shift & 0xFF);
}

void put_point(std::string& bytes, glm::ivec3 point) {
    for (int axis = 0; axis < 3; ++axis) put_word(bytes, static_cast<std::uint32_t>(point[axis]));
}

void put_bits(std::string& bytes, const SectionBits& bits) {
    const SectionBits::Words& words = bits.words();
    std::uint64_t differing = 0;
    for (int i = 0; i < 64; ++i) {
        if (words[i] != (i < 4 ? 0 : words[i - 4])) differing |= std::uint64_t{1} << i;
    }
    put_word(bytes, differing);
    for (; differing != 0; differing &= differing - 1) put_word(bytes, words[std::countr_zero(differing)]);
}

class WordReader {
public:
    explicit WordReader(std::string_view bytes) : bytes_(bytes) {}

    [[nodiscard]] bool has_more() const { return valid_ && !bytes_.empty(); }
    /// False once it has read past the end, or a point that is out of range.
    [[nodiscard]] bool valid() const { return valid_; }

    std::uint64_t word() {
        valid_ = valid_ && bytes_.size() >= 8;
        if (!valid_) return 0;
        std::uint64_t value = 0;
        for (int i = 0; i < 8; ++i) value |= std::uint64_t{static_cast<std::uint8_t>(bytes_[i])} << 8 * i;
        bytes_.remove_prefix(8);
        return value;
    }

    glm::ivec3 point(int lowest, int highest) {
        glm::ivec3 value;
        for (int axis = 0; axis < 3; ++axis) {
            value[axis] = static_cast<std::int32_t>(word());
            valid_ = valid_ && value[axis] >= lowest && value[axis] <= highest;
        }
        return value;
    }

    SectionBits bits() {
        SectionBits::Words words{};
        const std::uint64_t differing = word();
        for (int i = 0; i < 64; ++i) {
            if (i >= 4) words[i] = words[i - 4];
            if ((differing >> i & 1) != 0) words[i] = word();
        }
        return SectionBits(words);
    }

private:
    std::string_view bytes_;
    bool valid_ = true;
};

}  // namespace

std::string Backlog::encode() const {
    if (!has_work() && surveyed_.empty() && sleeping_.empty()) return {};
    std::string bytes;
    put_word(bytes, backlog_version);
    put_word(bytes, regions_.size());
    for (const auto& [region, cause] : regions_) {
        put_point(bytes, region.min.vec());
        put_point(bytes, region.max.vec());
    }
    // The oldest first.
    for (const Sites* const sites : {&sleeping_, &surveyed_, &waiting_}) {
        for (const auto& [section, site] : *sites) {
            put_point(bytes, section.vec());
            put_bits(bytes, site.before);
            put_bits(bytes, site.doubted);
        }
    }
    return bytes;
}

void Backlog::restore(std::string_view bytes) {
    constexpr int sections = world_limit / section_side;
    WordReader reader(bytes);
    if (reader.word() != backlog_version) return;
    for (std::uint64_t left = reader.word(); left > 0 && reader.has_more(); --left) {
        const VoxelPos min = VoxelPos::from(reader.point(-world_limit, world_limit));
        const Box region{min, VoxelPos::from(reader.point(-world_limit, world_limit))};
        if (reader.valid() && !region.empty() && fits_in(region, widest_region)) note_region(region, {});
    }
    while (reader.has_more()) {
        const SectionPos section = SectionPos::from(reader.point(-sections, sections - 1));
        const SectionBits before = reader.bits();
        const SectionBits doubted = reader.bits();
        if (reader.valid()) waiting_.try_emplace(section, Site{before}).first->second.doubted |= doubted;
    }
}

}  // namespace karst::physics::collapse
