// A set is dilated along one axis after another. A flood dilates and masks until nothing changes.
#include "physics/bodies/section_bits.h"

#include "voxel/packed_fields.h"

namespace karst::physics {
namespace {

using LayerWords = SectionBits::Words;

/// The voxels of a word at the lowest X, and at the highest.
constexpr std::uint64_t low_column = runs(1, 16), high_column = low_column << 15;

void dilate_along_x(LayerWords& words, int offset) {
    if (offset > 0) {
        for (std::uint64_t& word : words) word = (word & high_column) >> 15;
    } else if (offset < 0) {
        for (std::uint64_t& word : words) word = (word & low_column) << 15;
    } else {
        for (std::uint64_t& word : words) word |= (word & ~high_column) << 1 | (word & ~low_column) >> 1;
    }
}

void dilate_along_z(LayerWords& words, int offset) {
    const auto within = [](std::uint64_t word) { return word | word << 16 | word >> 16; };
    for (int i = 0; i < 64; i += 4) {
        const std::uint64_t a = words[i];
        const std::uint64_t b = words[i + 1];
        const std::uint64_t c = words[i + 2];
        const std::uint64_t d = words[i + 3];
        if (offset == 0) {
            words[i] = within(a) | b << 48;
            words[i + 1] = within(b) | a >> 48 | c << 48;
            words[i + 2] = within(c) | b >> 48 | d << 48;
            words[i + 3] = within(d) | c >> 48;
        } else {
            words[i] = offset > 0 ? d >> 48 : 0;
            words[i + 1] = words[i + 2] = 0;
            words[i + 3] = offset < 0 ? a << 48 : 0;
        }
    }
}

LayerWords dilated_along_y(const LayerWords& words, int offset) {
    LayerWords result{};
    if (offset != 0) {
        std::copy_n(&words[offset > 0 ? 60 : 0], 4, &result[offset > 0 ? 0 : 60]);
        return result;
    }
    for (int i = 0; i < 60; ++i) result[i] = words[i + 4];
    for (int i = 0; i < 60; ++i) result[i + 4] |= words[i];
    for (int i = 0; i < 64; ++i) result[i] |= words[i];
    return result;
}

/// Spreads bits through a word's open ones, in both directions, by doubling the stride (Kogge and Stone).
/// They move `Step` places at a time, in fields of `Step * Count`.
template <int Step, int Count>
std::uint64_t filled_word(std::uint64_t bits, std::uint64_t open) {
    constexpr std::uint64_t first = runs(Step, Step * Count);
    std::uint64_t upwards = open & ~first;
    std::uint64_t downwards = open & ~(first << Step * (Count - 1));
    for (int stride = Step; stride < Step * Count; stride *= 2) {
        bits |= (bits << stride & upwards) | (bits >> stride & downwards);
        upwards &= upwards << stride;
        downwards &= downwards >> stride;
    }
    return bits;
}

void fill_along_x(LayerWords& words, const LayerWords& open) {
    for (int i = 0; i < 64; ++i) words[i] = filled_word<1, 16>(words[i], open[i]);
}

void fill_along_y(LayerWords& words, const LayerWords& open) {
    for (int i = 4; i < 64; ++i) words[i] |= words[i - 4] & open[i];
    for (int i = 59; i >= 0; --i) words[i] |= words[i + 4] & open[i];
}

/// Only within each word.
void fill_along_z(LayerWords& words, const LayerWords& open) {
    for (int i = 0; i < 64; ++i) words[i] = filled_word<16, 4>(words[i], open[i]);
}

/// Repacks four bricks in a line along X as their part of four layers, whose words lie four apart.
void bricks_to_layers(const std::uint64_t* bricks, std::uint64_t* first_layer) {
    for (std::size_t y = 0; y < 4; ++y) {
        std::uint64_t word = 0;
        for (int x = 0; x < 4; ++x) {
            std::uint64_t nibbles = bricks[x] >> 16 * y & 0xFFFF;
            nibbles = (nibbles | nibbles << 24) & runs(8, 32);
            word |= ((nibbles | nibbles << 12) & runs(4, 16)) << 4 * x;
        }
        first_layer[4 * y] = word;
    }
}

/// The reverse.
void layers_to_bricks(const std::uint64_t* first_layer, std::uint64_t* bricks) {
    for (int x = 0; x < 4; ++x) {
        bricks[x] = 0;
        for (std::size_t y = 0; y < 4; ++y) {
            std::uint64_t nibbles = first_layer[4 * y] >> 4 * x & runs(4, 16);
            nibbles = (nibbles | nibbles >> 12) & runs(8, 32);
            bricks[x] |= ((nibbles | nibbles >> 24) & 0xFFFF) << 16 * y;
        }
    }
}

/// The first word of the lowest layer that a line of bricks has.
constexpr int first_word_of(int brick) {
    return (brick & 48) | (brick >> 2 & 3);
}

}  // namespace

SectionBits SectionBits::of(const VoxelMask& mask) {
    SectionBits bits;
    for (int brick = 0; brick < 64; brick += 4)
        bricks_to_layers(&mask[brick], &bits.words_[first_word_of(brick)]);
    return bits;
}

SectionBits SectionBits::of(const Box& box, SectionPos section) {
    const Box inside = intersection(box, box_of(section));
    if (inside == box_of(section)) return all();
    SectionBits bits;
    if (inside.empty()) return bits;
    const glm::ivec3 min = inside.min - corner_of(section);
    const glm::ivec3 max = inside.max - corner_of(section);
    const std::uint64_t row = (std::uint64_t{1} << max.x) - (std::uint64_t{1} << min.x);
    std::array<std::uint64_t, 4> layer{};
    for (int z = min.z; z < max.z; ++z) layer[z >> 2] |= row << 16 * (z & 3);
    for (int y = min.y; y < max.y; ++y) std::ranges::copy(layer, &bits.words_[y << 2]);
    return bits;
}

const SectionBits& SectionBits::none() {
    static constexpr SectionBits empty;
    return empty;
}

const SectionBits& SectionBits::all() {
    static const SectionBits full = [] {
        Words words;
        words.fill(all_bits);
        return SectionBits(words);
    }();
    return full;
}

VoxelMask SectionBits::mask() const {
    VoxelMask mask;
    for (int brick = 0; brick < 64; brick += 4) layers_to_bricks(&words_[first_word_of(brick)], &mask[brick]);
    return mask;
}

bool SectionBits::any() const {
    std::uint64_t some = 0;
    for (const std::uint64_t word : words_) some |= word;
    return some != 0;
}

int SectionBits::count() const {
    int sum = 0;
    for (const std::uint64_t word : words_) sum += word != 0 ? count_bits(word) : 0;
    return sum;
}

SectionBits SectionBits::first() const {
    SectionBits one;
    for (int i = 0; i < 64; ++i) {
        if (words_[i] == 0) continue;
        one.words_[i] = words_[i] & -words_[i];
        break;
    }
    return one;
}

Box SectionBits::bounds(SectionPos section) const {
    std::array<std::uint64_t, 4> from_above{};
    std::uint32_t ys = 0;
    for (int i = 0; i < 64; i += 4) {
        for (int k = 0; k < 4; ++k) from_above[k] |= words_[i + k];
        if ((words_[i] | words_[i + 1] | words_[i + 2] | words_[i + 3]) != 0) ys |= 1u << (i >> 2);
    }
    if (ys == 0) return {};
    std::uint32_t xs = 0;
    std::uint32_t zs = 0;
    for (int z = 0; z < section_side; ++z) {
        const auto row = static_cast<std::uint32_t>(from_above[z >> 2] >> 16 * (z & 3) & 0xFFFF);
        xs |= row;
        if (row != 0) zs |= 1u << z;
    }
    const glm::ivec3 min(std::countr_zero(xs), std::countr_zero(ys), std::countr_zero(zs));
    const glm::ivec3 max(32 - std::countl_zero(xs), 32 - std::countl_zero(ys), 32 - std::countl_zero(zs));
    return {corner_of(section) + min, corner_of(section) + max};
}

glm::ivec3 SectionBits::offset_sum() const {
    glm::ivec3 sum(0);
    for (int i = 0; i < 64; ++i) {
        const std::uint64_t word = words_[i];
        if (word == 0) continue;
        // How many voxels have a certain bit set in their place within the word.
        const auto with_bit = [&](unsigned bit) { return count_bits(word & ~runs(bit, 2 * bit)); };
        sum.x += with_bit(1) + 2 * with_bit(2) + 4 * with_bit(4) + 8 * with_bit(8);
        sum.y += (i >> 2) * count_bits(word);
        sum.z += 4 * (i & 3) * count_bits(word) + with_bit(16) + 2 * with_bit(32);
    }
    return sum;
}

SectionBits SectionBits::dilated(glm::ivec3 offset) const {
    SectionBits result(dilated_along_y(words_, offset.y));
    dilate_along_x(result.words_, offset.x);
    dilate_along_z(result.words_, offset.z);
    return result;
}

SectionBits SectionBits::flooded(const SectionBits& open) const {
    SectionBits reached = *this & open;
    if (!reached.any()) return reached;
    if (open == all()) return open;
    while (reached != open) {
        // Whole lines at a time, which saves most of the rounds.
        fill_along_x(reached.words_, open.words_);
        fill_along_y(reached.words_, open.words_);
        fill_along_z(reached.words_, open.words_);
        if (reached == open) break;
        const SectionBits next = reached.dilated() & open;
        if (next == reached) break;
        reached = next;
    }
    return reached;
}

SectionBits SectionBits::raised(const SectionBits& below) const {
    SectionBits result;
    std::copy_n(&below.words_[60], 4, result.words_.begin());
    std::copy_n(words_.begin(), 60, &result.words_[4]);
    return result;
}

SectionBits& SectionBits::operator|=(const SectionBits& other) {
    for (int i = 0; i < 64; ++i) words_[i] |= other.words_[i];
    return *this;
}

SectionBits& SectionBits::operator&=(const SectionBits& other) {
    for (int i = 0; i < 64; ++i) words_[i] &= other.words_[i];
    return *this;
}

SectionBits& SectionBits::operator-=(const SectionBits& other) {
    for (int i = 0; i < 64; ++i) words_[i] &= ~other.words_[i];
    return *this;
}

SectionBits voxels_in_state(const Section& ids, MatterState state, const MaterialTable& materials) {
    const auto counts = [&](MaterialId id) {
        return id != air && (id < materials.size() ? materials[id].state : MatterState::solid) == state;
    };
    if (!any_value(ids, counts)) return {};
    if (ids.uniform()) return SectionBits::all();
    VoxelMask mask = ids.nonzero_masks();
    for_each_value(ids, [&](MaterialId id) {
        if (id == air || counts(id)) return;
        const VoxelMask others = mask_of(ids, id);
        for (int brick = 0; brick < 64; ++brick) mask[brick] &= ~others[brick];
    });
    return SectionBits::of(mask);
}

void add(SparseBits& set, SectionPos section, const SectionBits& bits) {
    if (bits.any()) set[section] |= bits;
}

void subtract(SparseBits& set, SectionPos section, const SectionBits& bits) {
    const auto found = set.find(section);
    if (found == set.end()) return;
    found->second -= bits;
    if (!found->second.any()) set.erase(found);
}

void add_dilated(SparseBits& set, SectionPos section, const SectionBits& bits) {
    for_each_section_in(grown(bits.bounds(section), 1),
                        [&](SectionPos next) { add(set, next, bits.dilated(next - section)); });
}

bool meet(const SparseBits& a, const SparseBits& b) {
    if (a.size() > b.size()) return meet(b, a);
    return std::ranges::any_of(a, [&](const auto& entry) {
        const auto found = b.find(entry.first);
        return found != b.end() && (entry.second & found->second).any();
    });
}

Box bounds_of_all(const SparseBits& set) {
    Box box;
    for (const auto& [section, bits] : set) {
        if (enclosing(box, box_of(section)) != box) box = enclosing(box, bits.bounds(section));
    }
    return box;
}

void set_section(Volume& volume, Channel Chunk::* channel, SectionPos section, Section values) {
    Chunk chunk = volume.chunk(chunk_holding(section));
    if ((chunk.*channel).section(index_in_chunk(section)).shares(values)) return;
    Channel::Sections sections = (chunk.*channel).sections();
    sections[index_in_chunk(section)] = std::move(values);
    chunk.*channel = Channel(std::move(sections));
    volume.set_chunk(chunk_holding(section), std::move(chunk));
}

}  // namespace karst::physics
