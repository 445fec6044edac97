// Lists the chunk meshes to draw, and uploads a transform for each. It culls their boxes against the planes
// of the camera or of a shadow cascade, and sorts them from near to far.
#include "gpu/raster/draw_list.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x4.hpp>
#include "gpu/scene/geometry.h"

namespace karst::gpu {
namespace {

/// The brightest of the flood light at a few points of a model, since some may be in the ground.
std::uint32_t light_among(const Meshes& terrain, glm::dvec3 middle, glm::dvec3 reach) {
    glm::ivec4 levels(0);
    for (int face = 0; face <= static_cast<int>(Face::none); ++face) {
        const glm::dvec3 point = middle + 0.5 * reach * glm::dvec3(normal_of(static_cast<Face>(face)));
        const LightLevels here = terrain.light(
            VoxelPos::from(glm::floor(glm::clamp(point, -1.0 * world_limit, 1.0 * world_limit))));
        levels = glm::max(levels, {here[0], here[1], here[2], here[3]});
    }
    return LightLevels{static_cast<std::uint16_t>(levels.x | levels.y << 4 | levels.z << 8 | levels.w << 12)}
        .bytes();
}

}  // namespace

struct DrawList::Record {
    glm::mat3x4 transform;
    glm::ivec3 corner;
    int level;
    std::uint32_t model, light;
    int first_vertex, first_index;
};

/// Adds a chunk's mesh or its stand-in. Returns false if neither is on the device.
bool DrawList::add(const MeshStore& store, const ChunkMesh& mesh, const glm::dmat3& axes, glm::dvec3 origin,
                   std::vector<Record>& records) {
    static_assert(sizeof(Record) == draw_texels * sizeof(glm::vec4));
    const CoarseMesh* const stand_in = store.stand_in_for(&mesh);
    const MeshPool::Resident* const resident =
        store.pool().find(stand_in != nullptr ? stand_in->mesh.get() : &mesh);
    if (resident == nullptr) return false;
    const glm::ivec3 corner = mesh.key.box().min.vec();
    const CoarseMesh drawn =
        stand_in != nullptr
            ? *stand_in
            : CoarseMesh{nullptr, corner, glm::dvec3(1 << mesh.key.level), resident->low, resident->high};
    const glm::dmat3 scaled(axes[0] * drawn.cell.x, axes[1] * drawn.cell.y, axes[2] * drawn.cell.z);
    const glm::dvec3 shift = axes * drawn.origin + origin;
    const glm::mat3x4 rows = rows_of(scaled, shift);
    const Item item{resident, scaled * glm::dvec3(drawn.low + drawn.high) / 2.0 + shift,
                    glm::dmat3(glm::abs(scaled[0]), glm::abs(scaled[1]), glm::abs(scaled[2])) *
                        glm::dvec3(drawn.high - drawn.low) / 2.0,
                    static_cast<std::uint32_t>(records.size())};
    low_ = glm::min(items_.empty() ? item.middle : low_, item.middle - item.reach);
    high_ = glm::max(items_.empty() ? item.middle : high_, item.middle + item.reach);
    items_.push_back(item);
    records.push_back(
        {rows, corner, resident->mesh->key.level, 0, 0, resident->first_vertex, resident->first_index});
    return true;
}

void DrawList::update(Commands& commands, const MeshStore& store, const Snapshot& voxels, glm::dvec3 anchor) {
    std::vector<Record> records;
    items_.clear();
    low_ = high_ = glm::vec3(0);
    for (const auto& mesh : store.terrain().chunks()) add(store, *mesh, glm::dmat3(1), -anchor, records);
    for (std::uint32_t model = 1; model <= voxels.model_count(); ++model) {
        const PlacedVolume& placed = voxels.model(model);
        const std::size_t first = items_.size();
        glm::vec3 low(INFINITY);
        glm::vec3 high(-INFINITY);
        for (const auto& mesh : store.of_model(placed).chunks()) {
            if (!add(store, *mesh, placed.axes, placed.origin - anchor, records)) continue;
            low = glm::min(low, items_.back().middle - items_.back().reach);
            high = glm::max(high, items_.back().middle + items_.back().reach);
        }
        if (first == items_.size()) continue;
        const std::uint32_t light =
            light_among(store.terrain(), anchor + glm::dvec3(low + high) / 2.0, (high - low) / 2.0f);
        for (Record& record : std::span(records).subspan(first)) {
            record.model = model;
            record.light = light;
        }
    }
    commands.upload_table(buffer_, {std::as_bytes(std::span(records))}, "meshes");
}

std::vector<DrawList::Item> DrawList::within(const Planes& planes, glm::vec3 order) const {
    std::vector<Item> kept;
    std::ranges::copy_if(items_, std::back_inserter(kept), [&](const Item& item) {
        return std::ranges::all_of(planes, [&](glm::vec4 plane) {
            return glm::dot(glm::vec3(plane), item.middle) +
                       glm::dot(glm::abs(glm::vec3(plane)), item.reach) + plane.w >=
                   0;
        });
    });
    std::ranges::stable_sort(kept, {}, [&](const Item& item) { return glm::dot(order, item.middle); });
    return kept;
}

DrawList::Planes planes_of(const Lens& lens) {
    DrawList::Planes planes{{lens.forward, -glm::dot(lens.forward, lens.eye)}};
    for (const auto& [side, half] : {std::pair(lens.right, lens.half_width),
                                     {-lens.right, lens.half_width},
                                     {lens.up, lens.half_height},
                                     {-lens.up, lens.half_height}}) {
        const float slope = half + lens.pixel_slope;
        const glm::vec3 inwards = lens.parallel_distance > 0 ? side : side + slope * lens.forward;
        planes.emplace_back(inwards, slope * lens.parallel_distance - glm::dot(inwards, lens.eye));
    }
    return planes;
}

}  // namespace karst::gpu
