// Builds stacks of chunks in parallel, a section at a time. Sections that are wholly below or above the
// surface are uniform, and are never filled voxel by voxel.
#include "formats/pictures/height_field.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "formats/bad_file.h"
#include "formats/limits.h"

namespace karst {
namespace {

/// The columns above one section's footprint.
class ColumnTile {
public:
    ColumnTile(const HeightField& field, int x0, int z0) : inside_(field.inside) {
        for (int i = 0; i < section_side * section_side; ++i) {
            const int x = x0 + i % section_side;
            const int z = z0 + i / section_side;
            if (x < field.width && z < field.depth) columns_[i] = column_of(field, x, z);
            all_inside_below = std::min(all_inside_below, columns_[i].inside_end);
            top = std::max(top, columns_[i].end);
        }
    }

    [[nodiscard]] Section section_at(int y0) const {
        if (y0 >= top) return {};
        if (y0 + section_side <= all_inside_below) return Section(inside_);
        Section::Values ids{};
        for (int i = 0; i < section_side * section_side; ++i) {
            const Column& column = columns_[i];
            for (int y = y0; y < std::min(y0 + section_side, column.end); ++y)
                ids[Section::index_of(i % section_side, y, i / section_side)] =
                    y < column.inside_end ? inside_ : column.surface;
        }
        return Section(ids);
    }

    int all_inside_below = std::numeric_limits<int>::max(), top = 0;

private:
    struct Column {
        int inside_end = 0, end = 0;
        MaterialId surface = air;
    };

    static Column column_of(const HeightField& field, int x, int z) {
        const auto index = [&](int column, int row) {
            return static_cast<std::size_t>(std::clamp(row, 0, field.depth - 1)) * field.width +
                   std::clamp(column, 0, field.width - 1);
        };
        const int height = field.heights[index(x, z)];
        const int lowest_beside = std::min({field.heights[index(x - 1, z)], field.heights[index(x + 1, z)],
                                            field.heights[index(x, z - 1)], field.heights[index(x, z + 1)]});
        return {std::min(height - 1, lowest_beside), height,
                field.surface.empty() ? air : field.surface[index(x, z)]};
    }

    std::array<Column, std::size_t{section_side} * section_side> columns_{};
    MaterialId inside_;
};

}  // namespace

void HeightField::check_size() const {
    // A full chunk costs about as much as a section of the surface.
    std::uint64_t sections = 0;
    for (int z = 0; z < depth; z += section_side) {
        for (int x = 0; x < width; x += section_side) {
            const ColumnTile tile(*this, x, z);
            sections += 1 + (tile.top - tile.all_inside_below) / section_side +
                        tile.all_inside_below / (16 * chunk_side);
        }
        if (sections > limits::sections) {
            throw_error(
                ErrorCode::too_large,
                "it is too large: its surface would pass through more than {} cubes of {} a side; choose a "
                "lower height",
                limits::sections, section_side);
        }
    }
}

Volume HeightField::voxels(const ReadOptions& options) const {
    const int across = (width + chunk_side - 1) / chunk_side;
    const int along = (depth + chunk_side - 1) / chunk_side;
    Volume volume;
    std::mutex mutex;
    std::size_t new_bytes = 0;
    const auto build_stack = [&](std::size_t stack) {
        ChunkPos position{static_cast<int>(stack % across), 0, static_cast<int>(stack / across)};
        std::vector<ColumnTile> tiles;
        int top = 0;
        for (int i = 0; i < 16; ++i) {
            const VoxelPos corner = voxel_at(position) + child_offset(i) * section_side;
            top = std::max(top, tiles.emplace_back(*this, corner.x, corner.z).top);
        }
        for (; position.y * chunk_side < top; ++position.y) {
            Channel::Sections sections;
            for (int s = 0; s < 64; ++s)
                sections[s] = tiles[s % 16].section_at(position.y * chunk_side + s / 16 * section_side);
            const std::scoped_lock lock(mutex);
            volume.set_chunk(position, {.ids = Channel(std::move(sections))});
            new_bytes += sizeof(Chunk) + volume.chunk(position).ids.memory_bytes();
        }
    };
    const std::size_t stacks = static_cast<std::size_t>(across) * along;
    const std::size_t batch = options.on_allocate ? 16 : stacks;
    for (std::size_t first = 0; first < stacks; first += batch) {
        parallel_for(options.jobs, std::min(batch, stacks - first),
                     [&](std::size_t i) { build_stack(first + i); });
        limits::request_memory(options, std::exchange(new_bytes, 0));
    }
    return volume;
}

}  // namespace karst
