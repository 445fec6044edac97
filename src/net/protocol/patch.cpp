// A patch lists the sections that differ, each with its channel and its runs. A run skips some cells, and
// gives the next few one value.
#include "net/protocol/patch.h"

#include "voxel/overlay.h"

namespace karst::net {
namespace {

constexpr std::array chunk_channels{&Chunk::ids, &Chunk::nearness, &Chunk::liquid, &Chunk::fill};
constexpr std::array section_lists{&ChunkSections::ids, &ChunkSections::nearness, &ChunkSections::liquid,
                                   &ChunkSections::fill};
constexpr int section_count = 64 * chunk_channels.size();

struct Run {
    std::uint16_t skip = 0, length = 0, value = 0;

    friend void describe(auto& archive, Run& run) { archive(run.skip, run.length, run.value); }
};

std::vector<Run> runs_between(const Section& before, const Section& after) {
    Section::Values from;
    Section::Values to;
    before.unpack(from);
    after.unpack(to);
    std::vector<Run> runs;
    int done = 0;
    for (int start = 0; start < Section::voxel_count; start = std::max(start + 1, done)) {
        if (from[start] == to[start]) continue;
        // A run goes on over cells that have its value already, and ends with the last that has not.
        int end = start + 1;
        for (int i = end; i < Section::voxel_count && to[i] == to[start]; ++i) {
            if (from[i] != to[i]) end = i + 1;
        }
        runs.push_back(
            {static_cast<std::uint16_t>(start - done), static_cast<std::uint16_t>(end - start), to[start]});
        done = end;
    }
    return runs;
}

}  // namespace

save::Bytes patch_between(const Chunk& before, const Chunk& after) {
    save::Writer out;
    for (int index = 0; index < section_count; ++index) {
        const Section& from = (before.*chunk_channels[index / 64]).section(index % 64);
        const Section& to = (after.*chunk_channels[index / 64]).section(index % 64);
        if (from.shares(to)) continue;
        if (const std::vector<Run> runs = runs_between(from, to); !runs.empty())
            out(static_cast<std::uint8_t>(index), runs);
    }
    return out.take();
}

Chunk patched(const Chunk& chunk, std::span<const std::uint8_t> patch, save::IdMap ids) {
    ChunkSections result(chunk);
    save::Reader in(patch);
    for (int last = -1; in.has_more();) {
        const int index = in.read<std::uint8_t>();
        if (index <= last) save::damaged("the sections of a patch are out of order");
        last = index;
        const auto list = section_lists[index / 64];
        const save::IdMap map =
            list == &ChunkSections::ids || list == &ChunkSections::liquid ? ids : save::IdMap();
        Section& section = (result.*list)[index % 64];
        Section::Values values;
        section.unpack(values);
        int at = 0;
        for (auto left = in.read<std::uint16_t>(); left > 0; --left) {
            const auto run = in.read<Run>();
            at += run.skip;
            if (run.length == 0 || at + run.length > Section::voxel_count)
                save::damaged("a run leaves its section");
            std::fill_n(values.begin() + at, run.length, run.value < map.size() ? map[run.value] : run.value);
            at += run.length;
        }
        section = Section(values);
    }
    return result.finish();
}

}  // namespace karst::net
