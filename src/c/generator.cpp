#include "c/generator.h"

#include "c/handles.h"
#include "c/materials.h"
#include "voxel/nearness.h"

namespace karst::c {
namespace {

static_assert(KARST_CHUNK_SIDE == chunk_side);

struct HostSource {
    karst_generate_fn generate;
    void* user;
    std::uint32_t last_material;
    bool smooth;

    Chunk operator()(const ChunkRequest& request) const {
        constexpr std::size_t cells = std::size_t{chunk_side} * chunk_side * chunk_side;
        std::vector<MaterialId> ids(cells);
        std::vector<float> distances(smooth ? cells : 0, max_surface_distance);
        const std::int32_t outcome = call(
            {to_c(request.box().min), 1 << request.level, ids.data(), smooth ? distances.data() : nullptr});
        if (outcome != KARST_CHUNK_FILLED && outcome != KARST_CHUNK_UNIFORM)
            throw_error(ErrorCode::cancelled, "the generator failed on {}", name_of(request));
        const MaterialId highest = outcome == KARST_CHUNK_UNIFORM ? ids[0] : std::ranges::max(ids);
        if (highest > last_material)
            throw_error(ErrorCode::invalid_argument,
                        "the generator put the id {} in {}, but has {} materials", highest, name_of(request),
                        last_material);
        if (outcome == KARST_CHUNK_UNIFORM) return {Channel(highest)};

        const auto index = [](LocalPos p) { return p.x + chunk_side * (p.y + chunk_side * p.z); };
        Chunk chunk;
        if (highest != air) chunk.ids = Channel::from([&](LocalPos p) { return ids[index(p)]; });
        if (smooth) {
            chunk.nearness = Channel::from([&](LocalPos p) { return nearness_of(distances[index(p)]); });
        }
        return chunk;
    }

    [[nodiscard]] std::int32_t call(const karst_chunk& chunk) const {
        const InGenerator marked;
        return generate(user, &chunk);
    }

    static std::string name_of(ChunkKey key) {
        const VoxelPos corner = key.box().min;
        return fmt::format("the chunk at ({}, {}, {}) with a cell size of {}", corner.x, corner.y, corner.z,
                           1 << key.level);
    }
};

}  // namespace

std::optional<CustomGenerator> generator_of(const karst_world_options& options, const std::string& settings) {
    if (options.generate == nullptr) return std::nullopt;
    return CustomGenerator{.name = given(options.generator_name, "generator_name"),
                           .version = options.generator_version,
                           .source = HostSource{options.generate, options.user, options.material_count,
                                                settings == smooth_settings},
                           .materials = materials_of(options),
                           .settings = settings};
}

}  // namespace karst::c
