// Dense arrays of blocks, in the order that all of Minecraft's formats have: x fastest, then z, then y.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/minecraft/files/nbt.h"
#include "voxel/volume_builder.h"

namespace karst::minecraft {

/// How many bytes at the start equal the first. Most of a build is long runs of air.
[[nodiscard]] inline std::int64_t equal_bytes(std::span<const std::uint8_t> bytes) {
    constexpr std::size_t stride = 64;
    std::size_t count = 1;
    if (bytes.size() < 2 || bytes[1] != bytes[0]) return bytes.empty() ? 0 : 1;
    while (count + stride <= bytes.size() && std::memcmp(&bytes[count], &bytes[count - 1], stride) == 0)
        count += stride;
    while (count < bytes.size() && bytes[count] == bytes[0]) ++count;
    return static_cast<std::int64_t>(count);
}

/// Sponge's indices: seven bits to a byte, the low ones first.
template <class Visit>
void for_each_varint(std::span<const std::uint8_t> data, limits::Size size, Visit visit) {
    for (std::int64_t left = size.x * size.y * size.z; left > 0;) {
        std::uint32_t index = 0;
        std::size_t length = 0;
        do {
            if (length == data.size())
                refuse("it has fewer blocks than its size of {}x{}x{}", size.x, size.y, size.z);
            if (length == 5) refuse("its blocks are damaged: a palette index is too long");
            index |= (data[length] & 0x7Fu) << 7 * length;
        } while (data[length++] >= 0x80);
        const std::int64_t cells = length == 1 ? std::min(equal_bytes(data), left) : 1;
        visit(index, cells);
        data = data.subspan(length * cells);
        left -= cells;
    }
}

/// Litematica's indices: packed from the low bit up into big-endian longs, which they do straddle. `words`
/// holds them all.
template <class Visit>
void for_each_packed(std::span<const std::uint8_t> words, std::uint64_t bits, std::uint64_t cells,
                     Visit visit) {
    // Each 64 entries take a whole number of longs.
    for (; cells > 0; cells -= std::min<std::uint64_t>(cells, 64)) {
        const auto group = words.first(std::min<std::size_t>(words.size(), 8 * bits));
        words = words.subspan(group.size());
        const auto count = static_cast<int>(std::min<std::uint64_t>(cells, 64));
        if (group[0] == 0 && std::memcmp(group.data(), &group[1], group.size() - 1) == 0) {
            visit(0, count);
            continue;
        }
        std::uint64_t pending = 0;
        std::uint64_t held = 0;
        std::size_t half = 0;
        for (int i = 0; i < count; ++i, pending >>= bits, held -= bits) {
            if (held < bits) {
                pending |= nbt::big_endian(group.subspan((half++ ^ 1) * 4, 4)) << held;
                held += 32;
            }
            visit(static_cast<std::uint32_t>(pending & ((1u << bits) - 1)), 1);
        }
    }
}

/// `for_each_index(visit)` calls `visit(palette index, cells)` for all the cells in order, and is called
/// twice. `id_of(index)` is called once for each run.
template <class ForEachIndex, class IdOf>
Volume build_grid(limits::Size size, limits::VoxelBudget& budget, ForEachIndex for_each_index, IdOf id_of) {
    const auto for_each_solid_run = [&](auto visit) {
        std::int64_t start = 0;
        std::int64_t cell = 0;
        std::uint32_t held = 0;
        const auto end_run = [&] {
            if (const MaterialId id = cell > start ? id_of(held) : air; id != air) visit(start, cell, id);
            start = cell;
        };
        for_each_index([&](std::uint32_t index, std::int64_t cells) {
            if (index != held) end_run();
            held = index;
            cell += cells;
        });
        end_run();
    };

    std::uint64_t solid = 0;
    for_each_solid_run([&](std::int64_t start, std::int64_t end, MaterialId) { solid += end - start; });
    budget.spend(solid, size);
    if (solid == 0) return {};
    VolumeBuilder builder;
    for_each_solid_run([&](std::int64_t cell, std::int64_t end, MaterialId id) {
        while (cell < end) {
            const std::int64_t row = cell / size.x;
            const limits::Size first(cell % size.x, row / size.z, row % size.z);
            const std::int64_t length = std::min(end - cell, size.x - first.x);
            builder.add_row(VoxelPos::from(first), length, id);
            cell += length;
        }
    });
    return builder.finish();
}

}  // namespace karst::minecraft
