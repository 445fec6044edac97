#include "karst/voxel/section.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cassert>
#include <cstring>
#include <new>

#include "voxel/packed_fields.h"

namespace karst {
namespace {

unsigned width_log2_for(std::size_t palette_size) {
    return std::countr_zero(std::bit_ceil(static_cast<unsigned>(std::bit_width(palette_size - 1))));
}

std::size_t palette_words(std::size_t palette_size) {
    return (palette_size + 3) / 4;
}

using Brick = std::array<std::uint16_t, 64>;

bool all_equal(std::span<const std::uint16_t, 64> brick) {
    unsigned difference = 0;
    for (const std::uint16_t value : brick) difference |= value ^ brick[0];
    return difference == 0;
}

/// Sets `bits` in the marks of the voxels that have `value`. Inlined into a loop, it would not be vectorised.
[[gnu::noinline]] void mark(std::span<const std::uint16_t, 64> brick, std::uint16_t value, std::uint16_t bits,
                            Brick& marks) {
    for (std::size_t i = 0; i < 64; ++i)
        marks[i] = static_cast<std::uint16_t>(marks[i] | (bits & -(brick[i] == value ? 1 : 0)));
}

/// Numbers distinct values in the order they are met.
class PaletteBuilder {
public:
    unsigned index_of(std::uint16_t value) {
        for (unsigned i = value;; ++i) {
            const std::size_t place = i % places;
            if (!used_[place]) {
                used_[place] = true;
                values_[table_[place] = size_++] = value;
            }
            if (values_[table_[place]] == value) return table_[place];
        }
    }

    void add_all(std::span<const std::uint16_t, 64> brick) {
        if (size_ <= few && has_all(brick)) return;
        for (const std::uint16_t value : brick) index_of(value);
    }

    /// Of values that were added.
    Brick indices_of(std::span<const std::uint16_t, 64> brick) {
        Brick indices{};
        if (size_ > few) {
            std::ranges::transform(brick, indices.begin(), [&](std::uint16_t value) {
                return static_cast<std::uint16_t>(index_of(value));
            });
            return indices;
        }
        for (std::uint16_t index = 1; index < size_; ++index) mark(brick, values_[index], index, indices);
        return indices;
    }

    [[nodiscard]] std::span<const std::uint16_t> values() const { return {values_.data(), size_}; }

private:
    /// Up to here, comparing a whole brick with each entry is faster than looking each voxel up: it
    /// vectorises.
    static constexpr std::uint16_t few = 8;
    static constexpr std::size_t places = std::size_t{2} * Section::voxel_count;

    [[nodiscard]] bool has_all(std::span<const std::uint16_t, 64> brick) const {
        Brick known{};
        for (const std::uint16_t value : values()) mark(brick, value, 1, known);
        return known[0] != 0 && all_equal(known);
    }

    std::bitset<places> used_;
    std::array<std::uint16_t, places> table_;  // Indices, where used.
    Section::Values values_;
    std::uint16_t size_ = 0;
};

template <unsigned Width>
void pack_brick(const Brick& indices, std::uint64_t* words) {
    static_assert(std::endian::native == std::endian::little);
    for (unsigned i = 0; i < Width; ++i) words[i] = 0;
    for (unsigned first = 0; first < 64; first += 4) {
        std::uint64_t four = 0;
        std::memcpy(&four, &indices[first], sizeof four);
        if constexpr (Width < 16) {
            four = (four | four >> (16 - Width)) & runs(2 * Width, 32);
            four = (four | four >> (32 - 2 * Width)) & runs(4 * Width, 64);
        }
        words[first * Width / 64] |= four << first * Width % 64;
    }
}

/// The same from indices of a byte each.
template <unsigned Width>
void pack_brick(std::span<const std::uint8_t, 64> indices, std::uint64_t* words) {
    for (unsigned i = 0; i < Width; ++i) words[i] = 0;
    for (unsigned first = 0; first < 64; first += 8) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, &indices[first], sizeof eight);
        if constexpr (Width < 8) {
            eight = (eight | eight >> (8 - Width)) & runs(2 * Width, 16);
            eight = (eight | eight >> (16 - 2 * Width)) & runs(4 * Width, 32);
            eight = (eight | eight >> (32 - 4 * Width)) & runs(8 * Width, 64);
        }
        words[first * Width / 64] |= eight << first * Width % 64;
    }
}

/// Finds equal packed bricks by a hash, where a section has many different ones.
class BrickIndex {
public:
    /// As `first_equal`. It must be called for each brick as that is added.
    template <unsigned Width>
    std::size_t first_equal(const std::uint64_t* words, std::size_t last) {
        const std::uint64_t* const wanted = words + last * Width;
        std::uint64_t hash = 0;
        for (unsigned i = 0; i < Width; ++i) hash = (hash ^ wanted[i]) * 0x9E3779B97F4A7C15;
        for (auto place = static_cast<std::uint8_t>(hash >> 56);; ++place) {
            if (places_[place] == 0) places_[place] = static_cast<std::uint8_t>(last + 1);
            const std::size_t brick = places_[place] - 1;
            if (brick == last || std::equal(wanted, wanted + Width, words + brick * Width)) return brick;
        }
    }

private:
    std::array<std::uint8_t, 256> places_{};  // 1 more than a brick's number.
};

/// The number of the first packed brick that equals brick `last`, which may be itself.
template <unsigned Width>
std::size_t first_equal(const std::uint64_t* words, std::size_t last) {
    const std::uint64_t* const wanted = words + last * Width;
    for (std::size_t brick = 0;; ++brick, words += Width) {
        std::uint64_t difference = 0;
        for (unsigned i = 0; i < Width; ++i) difference |= words[i] ^ wanted[i];
        if (difference == 0) return brick;
    }
}

std::span<const std::uint16_t, 64> brick_of(const Section::Values& values, std::size_t brick) {
    return std::span(values).subspan(brick * 64).first<64>();
}

/// A word with `index` in every field.
std::uint64_t repeated(unsigned index, unsigned width) {
    return ~std::uint64_t{0} / ((std::uint64_t{1} << width) - 1) * index;
}

}  // namespace

Section::Section(const Values& values) : Section(pack(values)) {
    scatter_if_smaller(values);
}

Section::Section(std::span<const std::uint8_t, voxel_count> indices, std::span<const std::uint16_t> palette) {
    assert(!palette.empty() && palette.size() <= uniform_slot);
    if (palette.size() == 1) {
        *this = Section(palette[0]);
        return;
    }
    std::array<std::uint8_t, 64> slots{};
    std::array<std::uint64_t, std::size_t{64} * 16> words;
    const int distinct = with_width(width_log2_for(palette.size()), [&]<unsigned Width>() {
        BrickIndex known;
        std::size_t count = 0;
        for (std::size_t b = 0; b < 64; ++b) {
            const auto brick = indices.subspan(b * 64).first<64>();
            std::uint64_t* const packed = &words[count * Width];
            pack_brick<Width>(brick, packed);
            const std::uint64_t even = repeated(brick[0], Width);
            std::uint64_t difference = 0;
            for (unsigned i = 0; i < Width; ++i) difference |= packed[i] ^ even;
            const std::size_t slot =
                difference == 0 ? uniform_slot + brick[0] : known.first_equal<Width>(words.data(), count);
            slots[b] = static_cast<std::uint8_t>(slot);
            if (slot == count) ++count;
        }
        return static_cast<int>(count);
    });
    if (distinct == 0 && std::ranges::count(slots, slots[0]) == 64) {
        *this = Section(palette[indices[0]]);
        return;
    }
    const auto stored = allocate(slots, palette, distinct);
    std::copy_n(words.begin(), stored.size(), stored.begin());
}

Section Section::pack(const Values& values) {
    // Uniform bricks enter the palette first, so that their indices fit in a slot.
    PaletteBuilder palette;
    std::array<std::uint8_t, 64> slots{};
    int mixed = 0;
    for (std::size_t b = 0; b < 64; ++b) {
        const auto brick = brick_of(values, b);
        slots[b] =
            static_cast<std::uint8_t>(all_equal(brick) ? uniform_slot + palette.index_of(brick[0]) : mixed++);
    }
    if (mixed == 0 && palette.values().size() == 1) return Section(values[0]);

    for (std::size_t b = 0; b < 64; ++b) {
        if (slots[b] < uniform_slot) palette.add_all(brick_of(values, b));
    }

    std::array<std::uint64_t, std::size_t{64} * 16> words;
    const int distinct = with_width(width_log2_for(palette.values().size()), [&]<unsigned Width>() {
        std::size_t count = 0;
        for (std::size_t b = 0; b < 64; ++b) {
            if (slots[b] >= uniform_slot) continue;
            pack_brick<Width>(palette.indices_of(brick_of(values, b)), &words[count * Width]);
            const std::size_t slot = first_equal<Width>(words.data(), count);
            slots[b] = static_cast<std::uint8_t>(slot);
            if (slot == count) ++count;
        }
        return static_cast<int>(count);
    });
    Section result;
    const auto stored = result.allocate(slots, palette.values(), distinct);
    std::copy_n(words.begin(), stored.size(), stored.begin());
    return result;
}

void Section::unpack(Values& values) const {
    if (uniform()) {
        values.fill(get(0));
        return;
    }
    if (scattered()) {
        values.fill(0);
        for_each_nonzero([&](int index, std::uint16_t value) { values[index] = value; });
        return;
    }
    const PackedSection source = packed_of(*this);
    const unsigned width = 1u << source.width_log2;
    const unsigned field_mask = (1u << width) - 1;
    std::uint16_t* out = values.data();
    for (const std::size_t slot : source.slots) {
        if (slot >= uniform_slot) {
            out = std::fill_n(out, 64, source.palette[slot - uniform_slot]);
            continue;
        }
        for (const std::uint64_t word : source.bricks.subspan(slot * width, width)) {
            for (unsigned bit = 0; bit < 64; bit += width) *out++ = source.palette[word >> bit & field_mask];
        }
    }
}

Section Section::with(int index, std::uint16_t value) const {
    const auto repacked = [&] {
        Values values;
        unpack(values);
        values[index] = value;
        return Section(values);
    };
    if (get(index) == value) return *this;
    if (uniform() || scattered()) return repacked();
    const PackedSection old = packed_of(*this);
    const auto entry = static_cast<unsigned>(std::ranges::find(old.palette, value) - old.palette.begin());
    if (entry == old.palette.size()) return repacked();

    // The common case: copy the packed words, and change one field of one brick.
    const unsigned width = 1u << old.width_log2;
    const unsigned old_slot = old.slots[index >> 6];
    const bool was_uniform = old_slot >= uniform_slot;
    const bool splits = was_uniform || std::ranges::count(old.slots, old_slot) > 1;
    const std::size_t slot = splits ? header()->brick_count : old_slot;
    Section result;
    const auto words = result.allocate(old.slots, old.palette, header()->brick_count + (splits ? 1 : 0));
    result.header()->slots[index >> 6] = static_cast<std::uint8_t>(slot);
    std::ranges::copy(old.bricks, words.begin());
    const auto brick = words.subspan(slot * width, width);
    if (was_uniform) {
        std::ranges::fill(brick, repeated(old_slot - uniform_slot, width));
    } else {
        std::ranges::copy(old.bricks.subspan(std::size_t{old_slot} * width, width), brick.begin());
    }

    const unsigned bit = (index & 63) * width;
    const std::uint64_t field = ((std::uint64_t{1} << width) - 1) << bit % 64;
    const std::uint64_t filled = repeated(entry, width);
    brick[bit / 64] = (brick[bit / 64] & ~field) | (filled & field);
    const bool became_uniform =
        std::ranges::all_of(brick, [&](std::uint64_t word) { return word == filled; });
    if (became_uniform) return repacked();
    return result;
}

std::size_t Section::memory_bytes() const {
    if (uniform()) return 0;
    if (scattered()) return scattered_bytes();
    const PackedSection source = packed_of(*this);
    return sizeof(Header) +
           (source.bricks.size() + palette_words(source.palette.size())) * sizeof(std::uint64_t);
}

/// Gives a uniform section an allocation, and returns its brick words for the caller to fill.
std::span<std::uint64_t> Section::allocate(std::span<const std::uint8_t, 64> slots,
                                           std::span<const std::uint16_t> palette, int brick_count) {
    const unsigned width_log2 = width_log2_for(palette.size());
    const std::size_t words = static_cast<std::size_t>(brick_count) << width_log2;
    const std::size_t tail = palette_words(palette.size());
    void* const memory = ::operator new(sizeof(Header) + (words + tail) * sizeof(std::uint64_t));
    auto* const h = new (memory) Header{1,
                                        static_cast<std::uint16_t>(palette.size()),
                                        static_cast<std::uint8_t>(width_log2),
                                        static_cast<std::uint8_t>(brick_count),
                                        {}};
    std::ranges::copy(slots, h->slots.begin());
    auto* const bricks = reinterpret_cast<std::uint64_t*>(h + 1);
    auto* const entries = reinterpret_cast<std::uint16_t*>(bricks + words);
    std::fill(std::ranges::copy(palette, entries).out, entries + tail * 4, std::uint16_t{0});
    handle_ = reinterpret_cast<std::uintptr_t>(h);
    return {bricks, words};
}

void Section::release() const noexcept {
    if (header()->references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    if (scattered()) free_packed_form();
    ::operator delete(header());
}

}  // namespace karst
