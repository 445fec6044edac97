// Reading and showing a Minecraft world of full regions, which is put together from the chunks of real ones.
#include <fmt/core.h>
#include <libdeflate.h>

#include "benchmarks.h"
#include "core/file.h"
#include "formats/minecraft/anvil/saved_chunk.h"
#include "karst/io/input.h"
#include "process_memory.h"
#include "support/anvil_builder.h"
#include "support/scratch_folder.h"

namespace karst::bench {
namespace {

namespace fs = std::filesystem;

constexpr int chunks_in_region = 1024, regions_across = 10;

/// The finished chunks of a real region, as they are packed, and how many blocks those have together.
struct SampleRegion {
    std::vector<std::string> chunks;
    std::uint64_t voxels = 0;
};

SampleRegion sample_region(const std::string& name) {
    const fs::path path = shared_file("worlds/" + name);
    const std::vector<std::uint8_t> file = must(read_file(path));
    SampleRegion sample{.chunks = {}, .voxels = must(must(io::open(path)).summary()).voxels};
    minecraft::ChunkUnpacker unpacker;
    minecraft::SavedChunk chunk;
    std::vector<std::uint8_t> room;
    for (std::size_t i = 0; i < chunks_in_region; ++i) {
        const auto stored =
            std::span(file).subspan(4096 * nbt::big_endian(std::span(file).subspan(4 * i, 3)));
        if (stored.size() == file.size()) continue;
        const auto packed = stored.subspan(5, nbt::big_endian(stored.first(4)) - 1);
        chunk.parse(unpacker.unpack(stored[4], packed, room));
        if (chunk.is_finished) sample.chunks.emplace_back(packed.begin(), packed.end());
    }
    return sample;
}

/// Each region repeats the chunks of one sample, as many whole times as fit.
class AssembledWorld {
public:
    explicit AssembledWorld(int regions) {
        for (const char* const name : {"1.21.1/r.0.0.mca", "1.18.2/r.0.0.mca", "1.16/r.0.-1.mca",
                                       "1.14.4/r.0.-1.mca", "1.12.2/r.0.-1.mca"})
            samples_.push_back(sample_region(name));
        const int across = regions == regions_across * regions_across ? regions_across : 5;
        fs::create_directories(folder_ / "world/region");
        for (int i = 0; i < regions; ++i) {
            const std::size_t kind = (i + i / across * 2) % samples_.size();
            const SampleRegion& sample = samples_[kind];
            const int repeats = chunks_in_region / static_cast<int>(sample.chunks.size());
            const std::string own = std::to_string(kind);
            std::string region;
            for (int slot = 0; slot < repeats * std::ssize(sample.chunks); ++slot) {
                const std::string& packed = sample.chunks[slot % sample.chunks.size()];
                chunks.push_back(&packed);
                if (!exists(folder_ / own)) test::add_to_region(region, slot % 32, slot / 32, 2, packed);
            }
            if (!region.empty()) folder_.write(own, region);
            create_hard_link(folder_ / own,
                             folder_ / fmt::format("world/region/r.{}.{}.mca", i % across - across / 2,
                                                   i / across - regions / across / 2));
            voxels += repeats * sample.voxels;
        }
        const test::Nbt middle = test::Nbt::int32(0);
        folder_.write("world/level.dat",
                      test::level_dat({{"SpawnX", middle}, {"SpawnY", middle}, {"SpawnZ", middle}}));
    }

    [[nodiscard]] io::Input open(JobSystem* jobs) const {
        return must(io::open(folder_ / "world",
                             {.world = {.jobs = jobs}, .minecraft = {.cache_folder = folder_ / "cache"}}));
    }

    std::vector<const std::string*> chunks;
    std::uint64_t voxels = 0;

private:
    test::ScratchFolder folder_;
    std::vector<SampleRegion> samples_;
};

World& world_of(io::Input& input) {
    if (!input.world) throw std::runtime_error("it is no world");
    return *input.world;
}

struct Showing {
    double megabytes, seconds;
    std::size_t coarse_made;
};

/// Loads all that the default loader wants around the start, as `karst render` does.
Showing show(const AssembledWorld& assembled) {
    return in_own_process([&] {
        const double before = resident_megabytes();
        std::ofstream("/proc/self/clear_refs") << 5;  // It resets the peak.
        std::size_t made = 0;
        const double seconds = seconds_for([&] {
            const std::unique_ptr<JobSystem> jobs = make_thread_pool();
            io::Input input = assembled.open(jobs.get());
            World& world = world_of(input);
            const LoaderId id =
                must(world.add_loader({.position = world.scene().camera.value_or(Camera()).eye}));
            world.wait();
            const Box far = must(world.bounds()).value_or(Box());
            require(
                must(world.snapshot(id)).occluded({{far.min.x + 100, 1000, far.min.z + 100}, {0, -1, 0}}) &&
                    world.take_problems().empty(),
                "the far corner of the world is missing");
            made = input.minecraft().coarse_made;
        });
        return Showing{peak_megabytes() - before, seconds, made};
    });
}

}  // namespace

Row anvil_read() {
    const AssembledWorld assembled(regions_across * regions_across);
    require(must(assembled.open(make_thread_pool().get()).summary()).voxels == assembled.voxels,
            "blocks are missing");
    const auto read = [&] {
        io::Input input = assembled.open(nullptr);
        const std::vector<ChunkPos> positions = must(world_of(input).terrain_chunks());
        const ChunkReader reader = world_of(input).reader();
        for (const ChunkPos position : positions) must(reader.read({position}));
    };
    const auto inflate = [&] {
        const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
            libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
        std::vector<char> room(1 << 20);
        std::size_t size = 0;
        for (const std::string* const packed : assembled.chunks) {
            if (libdeflate_zlib_decompress(inflater.get(), packed->data(), packed->size(), room.data(),
                                           room.size(), &size) != LIBDEFLATE_SUCCESS)
                throw std::runtime_error("a chunk does not inflate");
        }
    };
    const std::vector<Timing> times = race({read, inflate});
    return rate_row("k chunks/s", static_cast<double>(assembled.chunks.size()) / 1e3, times[0],
                    "only inflating them, with libdeflate", times[1]);
}

Row anvil_memory() {
    const Showing few = show(AssembledWorld(10));
    const Showing many = show(AssembledWorld(regions_across * regions_across));
    return {many.megabytes, "MB", "10 regions, against 100", few.megabytes, few.megabytes / many.megabytes};
}

Row anvil_again() {
    const AssembledWorld assembled(regions_across * regions_across);
    const Showing first = show(assembled);
    const Showing second = show(assembled);
    require(first.coarse_made > 0 && second.coarse_made == 0, "the second opening made coarse levels");
    return time_row(in_seconds, {second.seconds}, "the first opening", {first.seconds});
}

}  // namespace karst::bench
