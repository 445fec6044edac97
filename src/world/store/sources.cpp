#include "world/store/sources.h"

#include "karst/field/generator.h"
#include "world/store/chunk_memo.h"
#include "world/store/coarse.h"

namespace karst {
namespace {

constexpr std::size_t coarse_memo_bytes = 128 << 20;

/// Halves a section into the eighth of `parent` that starts at `first`. A cell is filled if at least half of
/// its children are, which keeps floors and walls of one voxel. It takes the material of a topmost child, so
/// that ground keeps the colour that it has from above.
void halve(const Section& section, glm::ivec3 first, Section::Values& parent) {
    if (section.is(air)) return;
    Section::Values values;
    section.unpack(values);
    for_each_voxel(Box::cube({}, section_side / 2), [&](VoxelPos cell) {
        int filled = 0;
        MaterialId top = air;
        for (int child = 0; child < 8; ++child) {
            const MaterialId id = values[Section::index_of(
                2 * cell.x + (child & 1), 2 * cell.y + (child >> 2), 2 * cell.z + (child >> 1 & 1))];
            if (id == air) continue;
            ++filled;
            top = id;
        }
        if (filled >= 4)
            parent[Section::index_of(first.x + cell.x, first.y + cell.y, first.z + cell.z)] = top;
    });
}

/// Makes each coarse chunk from its eight children, down to a source that has only the finest level.
class CoarseLevels {
public:
    CoarseLevels(RequestSource finest, const Box& extent) : finest_(std::move(finest)), extent_(extent) {}

    Chunk make(const ChunkRequest& request) {
        if (intersection(request.box(), extent_).empty()) return {};
        if (request.level == 0) return finest_(request);
        return memo_.get(request, std::ldexp(1.0, 2 * request.level), [&] { return from_children(request); });
    }

private:
    Chunk from_children(const ChunkRequest& request) {
        Channel::Sections sections;
        for (int eighth = 0; eighth < 8; ++eighth) {
            const Channel child = make(request.with_key(child_of(request, eighth))).ids;
            for (int part = 0; part < 8; ++part) {
                const glm::ivec3 to = 2 * eighth_offset(eighth) + eighth_offset(part);
                Section::Values values{};
                for (int corner = 0; corner < 8 && !child.uniform(); ++corner) {
                    const glm::ivec3 from = 2 * eighth_offset(part) + eighth_offset(corner);
                    halve(child.section(child_index(from.x, from.y, from.z, 0)),
                          eighth_offset(corner) * (section_side / 2), values);
                }
                sections[child_index(to.x, to.y, to.z, 0)] =
                    child.uniform() ? child.section(0) : Section(values);
            }
        }
        return {Channel(std::move(sections))};
    }

    RequestSource finest_;
    Box extent_;
    ChunkMemo memo_{coarse_memo_bytes};
};

}  // namespace

RequestSource source_of(const CustomGenerator& generator) {
    require(!generator.name.empty() && generator.source, "a generator needs a name and a source");
    if (!generator.finest_only) return generator.source;
    return std::bind_front(&CoarseLevels::make,
                           std::make_shared<CoarseLevels>(generator.source, *generator.finest_only));
}

RequestSource source_of(const Scene& scene) {
    return must(
        Generator::create(scene.shape, scene.materials, {.smooth = scene.smooth, .seed = scene.seed}));
}

RequestSource source_of(const save::Origin& origin, const std::optional<CustomGenerator>& offered,
                        bool read_only) {
    if (!origin.generator) {
        if (offered)
            throw_error(ErrorCode::conflict, "it was made from a scene, not by the generator '{}'",
                        offered->name);
        return source_of(origin.scene);
    }
    const save::GeneratorLabel& label = *origin.generator;
    if (!offered && label.stores_every_chunk && read_only) return {};
    if (!offered && label.name == save::minecraft_generator)
        throw_error(ErrorCode::conflict,
                    "it holds only edits of a Minecraft world; convert it to a world that stands alone");
    if (!offered) {
        throw_error(ErrorCode::conflict,
                    "it needs the generator '{}', version {}, of the program that made it", label.name,
                    label.version);
    }
    if (offered->name != label.name || offered->version != label.version) {
        throw_error(ErrorCode::conflict,
                    "it was made by the generator '{}', version {}, not by '{}', version {}", label.name,
                    label.version, offered->name, offered->version);
    }
    return source_of(*offered);
}

}  // namespace karst
