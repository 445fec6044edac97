// Codes a chunk's two channels as run lengths up each column. Terrain changes little from one column to the
// next, so a column's values and the ends of its runs are stored as differences from what its neighbours
// predict. That leaves mostly zeros, which zstd then compresses. The values of all columns come first, and
// then all the ends.
#include "save/codecs/chunk_codec.h"

#include "core/machine_memory.h"

namespace karst::save {
namespace {

constexpr int column_count = chunk_side * chunk_side;

/// How a channel is stored. `by_last` predicts from the previous column alone; it is read, but never written.
enum Coding : std::uint8_t { by_last, one_value, by_neighbours };

// In place of a column's number of runs: its values are those of a neighbour.
constexpr unsigned like_last = 0, like_across = chunk_side + 1;

/// The 64 cells of a vertical column, as runs of equal values. `ends` has the height just above each run.
struct Column {
    int count = 1;  // Of runs.
    std::array<std::uint16_t, chunk_side> values{};
    std::array<std::uint8_t, chunk_side> ends{};

    [[nodiscard]] bool has_values_of(const Column& other) const {
        return std::ranges::equal(std::span(values).first(count), std::span(other.values).first(other.count));
    }
    [[nodiscard]] int start(int run) const { return run == 0 ? 0 : ends[run - 1]; }
    [[nodiscard]] int value_near(int run) const { return values[std::min(run, count - 1)]; }
};

/// The columns that touch one and are coded before it. Rows alternate in direction, so the last column coded
/// is always adjacent. It stands in for any neighbour that is missing.
struct Neighbours {
    const Column& last;
    const Column& across;  // In the row before.
    const Column& corner;  // Beside both.

    /// `columns` is a ring of at least two rows, and a power of two.
    static Neighbours of(std::span<const Column> columns, int index, bool only_last = false) {
        static constexpr Column empty;
        if (index == 0) return {empty, empty, empty};
        const auto back = [&](int by) -> const Column& {
            return columns[(index - by) & (columns.size() - 1)];
        };
        const int along = only_last || index < chunk_side ? 0 : index % chunk_side;
        return {back(1), back(2 * along + 1), back(std::max(2 * along, 1))};
    }
};

/// Predicts where the runs of a column end, from a neighbour with the same values if there is one. The reader
/// and the writer must predict alike, so this is part of the format.
class RunEndPredictor {
public:
    RunEndPredictor(const Column& column, const Neighbours& around) : column_(column), around_(around) {
        if (column.count == 1 || !column.has_values_of(around.across)) return;
        if (column.has_values_of(around.last)) {
            on_slope_ = column.has_values_of(around.corner);
        } else {
            model_ = &around.across;
        }
    }

    [[nodiscard]] int operator()(int run) const {
        if (run >= model_->count - 1) return column_.start(run);
        // Thin layers rise and fall with what is under them.
        const int length = model_->ends[run] - model_->start(run);
        if (length <= 4) return column_.start(run) + length;
        if (!on_slope_) return model_->ends[run];
        // The median predictor of LOCO-I (Weinberger, Seroussi and Sapiro, 1996).
        const int last = around_.last.ends[run];
        const int across = around_.across.ends[run];
        return std::clamp(last + across - around_.corner.ends[run], std::min(last, across),
                          std::max(last, across));
    }

private:
    const Column& column_;
    Neighbours around_;
    const Column* model_ = &around_.last;
    bool on_slope_ = false;
};

/// A cell's index in coding order: column after column, each from the bottom up, with every other row
/// reversed.
int dense_index(int x, int y, int z) {
    return (z * chunk_side + ((z & 1) != 0 ? chunk_side - 1 - x : x)) * chunk_side + y;
}

/// Calls `visit(index in the section, dense index)`.
template <class Visit>
void for_each_dense(int section, Visit visit) {
    const glm::ivec3 corner = child_offset(section) * section_side;
    for (int across = 0; across < section_side * section_side; ++across) {
        const int x = across % section_side;
        const int z = across / section_side;
        const int first = dense_index(corner.x + x, corner.y, corner.z + z);
#pragma GCC unroll 16
        for (int y = 0; y < section_side; ++y)
            visit(Section::index_of(x, 0, z) | Section::index_of(0, y, 0), first + y);
    }
}

std::uint16_t mapped(std::uint16_t id, IdMap ids) {
    return id < ids.size() ? ids[id] : id;
}

/// Unpacks a channel into the order of `dense_index`.
std::vector<std::uint16_t> dense_values(const Channel& channel) {
    std::vector<std::uint16_t> dense(std::size_t{column_count} * chunk_side);
    Section::Values values;
    for (int s = 0; s < 64; ++s) {
        if (channel.section(s).is(0)) continue;
        if (channel.section(s).nonzero_count() < Section::voxel_count / 8) {
            channel.section(s).for_each_nonzero([&](int index, std::uint16_t value) {
                const glm::ivec3 p = child_offset(s) * section_side + Section::offset_of(index);
                dense[dense_index(p.x, p.y, p.z)] = value;
            });
            continue;
        }
        channel.section(s).unpack(values);
        for_each_dense(s, [&](int from, int to) { dense[to] = values[from]; });
    }
    return dense;
}

/// Writes the values of a column's runs: one code if a neighbour has the same, or else their count and their
/// differences from the last column's.
void write_values(Writer& out, const Column& column, const Neighbours& around) {
    if (column.has_values_of(around.last)) {
        out(like_last);
    } else if (column.has_values_of(around.across)) {
        out(like_across);
    } else {
        out(static_cast<unsigned>(column.count));
        for (int run = 0; run < column.count; ++run) out(column.values[run] - around.last.value_near(run));
    }
}

void read_values(Reader& in, Column& column, const Neighbours& around) {
    const auto count = in.read<std::uint8_t>();
    if (count == like_last || count == like_across) {
        column = count == like_last ? around.last : around.across;
        return;
    }
    if (count > chunk_side) damaged("a column has too many runs");
    column.count = count;
    for (int run = 0; run < count; ++run)
        column.values[run] =
            static_cast<std::uint16_t>(std::int64_t{in.read<int>()} + around.last.value_near(run));
}

void write_channel(Writer& out, const Channel& channel, IdMap ids) {
    out(static_cast<std::uint8_t>(channel.uniform() ? one_value : by_neighbours));
    if (channel.uniform()) {
        out(mapped(channel.get({}), ids));
        return;
    }
    const std::vector<std::uint16_t> dense = dense_values(channel);
    Writer symbols;
    std::vector<Column> columns(std::size_t{2} * chunk_side);
    for (int c = 0; c < column_count; ++c) {
        const auto cells = std::span(dense).subspan(static_cast<std::size_t>(c) * chunk_side, chunk_side);
        Column& column = columns[c % columns.size()];
        column.count = 0;
        const bool is_one_run = std::equal(cells.begin() + 1, cells.end(), cells.begin());
        for (int y = is_one_run ? chunk_side : 1; y <= chunk_side; ++y) {
            if (y < chunk_side && cells[y] == cells[y - 1]) continue;
            column.values[column.count] = mapped(cells[y - 1], ids);
            column.ends[column.count++] = static_cast<std::uint8_t>(y);
        }
        const Neighbours around = Neighbours::of(columns, c);
        write_values(out, column, around);
        const RunEndPredictor predict(column, around);
        for (int run = 0; run < column.count - 1; ++run) symbols(column.ends[run] - predict(run));
    }
    out(symbols.take());
}

Channel read_channel(Reader& in, IdMap ids) {
    Channel::Sections sections;
    const auto coding = in.read<std::uint8_t>();
    if (coding > by_neighbours) damaged("its coding is unknown");
    if (coding == one_value) {
        sections.fill(Section(mapped(in.read<std::uint16_t>(), ids)));
        return Channel(std::move(sections));
    }
    std::vector<Column> columns(column_count);
    for (int c = 0; c < column_count; ++c)
        read_values(in, columns[c], Neighbours::of(columns, c, coding == by_last));
    const auto bytes = in.read<Bytes>();
    Reader ends(bytes);
    std::vector<std::uint16_t> dense(std::size_t{column_count} * chunk_side);
    auto next = dense.begin();
    for (int c = 0; c < column_count; ++c) {
        Column& column = columns[c];
        const RunEndPredictor predict(column, Neighbours::of(columns, c, coding == by_last));
        for (int run = 0, start = 0; run < column.count; start = column.ends[run++]) {
            const int end = run == column.count - 1 ? chunk_side : ends.read<std::int16_t>() + predict(run);
            if (end <= start || end > chunk_side) damaged("a run leaves its column");
            column.ends[run] = static_cast<std::uint8_t>(end);
            next = std::fill_n(next, end - start, mapped(column.values[run], ids));
        }
    }
    ends.expect_end();
    Section::Values values;
    for (int s = 0; s < 64; ++s) {
        for_each_dense(s, [&](int to, int from) { values[to] = dense[from]; });
        sections[s] = Section(values);
    }
    return Channel(std::move(sections));
}

}  // namespace

Bytes encode_chunk(const Chunk& chunk, IdMap ids) {
    Writer out;
    write_channel(out, chunk.ids, ids);
    write_channel(out, chunk.nearness, {});
    if (chunk.has_liquid_levels()) {
        write_channel(out, chunk.liquid, ids);
        write_channel(out, chunk.fill, {});
    }
    return out.take();
}

Chunk decode_chunk(std::span<const std::uint8_t> bytes, IdMap ids) {
    Reader in(bytes);
    Chunk chunk{read_channel(in, ids), read_channel(in, {})};
    if (in.has_more()) {
        chunk.liquid = read_channel(in, ids);
        chunk.fill = read_channel(in, {});
    }
    in.expect_end();
    return chunk;
}

EncodedVolume encode_volume(const Volume& volume, IdMap ids) {
    EncodedVolume chunks;
    for (const ChunkPos position : volume.chunk_positions())
        chunks.emplace_back(position, encode_chunk(volume.chunk(position), ids));
    return chunks;
}

MemoryAllowance::MemoryAllowance() : limit_(usable_memory() / 2) {}

void MemoryAllowance::take(std::size_t bytes) {
    taken_ += bytes;
    if (taken_ > limit_)
        throw_error(ErrorCode::out_of_memory, "it needs more than {} MiB of memory, half of what there is",
                    limit_ >> 20);
}

Volume decode_volume(const EncodedVolume& chunks, MemoryAllowance& allowance, IdMap ids) {
    Volume volume;
    for (const auto& [position, bytes] : chunks) {
        if (!in_world({position})) damaged("a chunk lies outside the world");
        Chunk chunk = decode_chunk(bytes, ids);
        allowance.take(sizeof chunk + chunk.memory_bytes());
        volume.set_chunk(position, std::move(chunk));
    }
    return volume;
}

bool in_world(ChunkKey key) {
    if (key.level < 0 || key.level > max_level) return false;
    const int limit = world_limit >> (chunk_shift + key.level);
    return Box::cube({-limit, -limit, -limit}, 2 * limit).contains(VoxelPos::from(key.position.vec()));
}

}  // namespace karst::save
