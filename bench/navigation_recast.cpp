// The steps and the default settings of Recast's own tiled sample, with Karst's agent and size of tile.
#include <recastnavigation/DetourNavMesh.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <glm/gtc/type_ptr.hpp>

#include "measure.h"
#include "navigation_recast.h"
#include "voxel/cells.h"

namespace karst::bench {
namespace {

constexpr int recast_tile_side = 16;
constexpr int recast_half_height = 64;

struct TileFaces {
    std::vector<glm::vec3> vertices;
    std::vector<int> triangles;
};

TileFaces open_faces(const Volume& voxels, const Box& box) {
    TileFaces faces;
    for_each_voxel(box, [&](VoxelPos p) {
        if (voxels.get(p) == air) return;
        for (int face = 0; face < 6; ++face) {
            const glm::ivec3 normal = normal_of(static_cast<Face>(face));
            if (!box.contains(p + normal) || voxels.get(p + normal) != air) continue;
            const glm::vec3 u(normal.z, normal.x, normal.y);
            const glm::vec3 v = glm::cross(glm::vec3(normal), u);
            const glm::vec3 middle = glm::vec3(p.vec()) + 0.5f + 0.5f * glm::vec3(normal);
            const int first = static_cast<int>(faces.vertices.size());
            for (const glm::vec3 corner : {-u - v, u - v, u + v, v - u})
                faces.vertices.push_back(middle + 0.5f * corner);
            for (const int corner : {0, 1, 2, 0, 2, 3}) faces.triangles.push_back(first + corner);
        }
    });
    return faces;
}

template <class T>
auto owned(T* pointer, void (*release)(T*)) {
    return std::unique_ptr<T, void (*)(T*)>(pointer, release);
}

}  // namespace

struct RecastMesh::State {
    /// In cells, as is the next.
    [[nodiscard]] int radius() const { return cells_in_voxel / 2; }
    [[nodiscard]] int border() const { return radius() + 3; }
    [[nodiscard]] float cell_size() const { return 1 / static_cast<float>(cells_in_voxel); }

    void build_tile(const TileFaces& faces, const Box& tile);
    void replace_tile(rcPolyMesh& polygons, const rcPolyMeshDetail& detail, glm::ivec2 tile);

    int cells_in_voxel = 1, height = 0, step = 0;
    rcContext context{false};
    dtNavMesh mesh;
    dtNavMeshQuery query;
};

void RecastMesh::State::build_tile(const TileFaces& faces, const Box& tile) {
    const int side = recast_tile_side * cells_in_voxel + 2 * border();
    const glm::vec3 margin = glm::vec3(border(), 0, border()) * cell_size();
    const glm::vec3 low = glm::vec3(tile.min.vec()) - margin;
    const glm::vec3 high = glm::vec3(tile.max.vec()) + margin;
    const float* const vertices = glm::value_ptr(faces.vertices.at(0));
    const int vertex_count = static_cast<int>(faces.vertices.size());
    const int count = static_cast<int>(faces.triangles.size() / 3);
    std::vector<unsigned char> areas(count);
    rcMarkWalkableTriangles(&context, 45, vertices, vertex_count, faces.triangles.data(), count,
                            areas.data());

    const auto spans = owned(rcAllocHeightfield(), rcFreeHeightField);
    require(rcCreateHeightfield(&context, *spans, side, side, glm::value_ptr(low), glm::value_ptr(high),
                                cell_size(), cell_size()) &&
                rcRasterizeTriangles(&context, vertices, vertex_count, faces.triangles.data(), areas.data(),
                                     count, *spans, step),
            "Recast could not rasterize a tile");
    rcFilterLowHangingWalkableObstacles(&context, step, *spans);
    rcFilterLedgeSpans(&context, height, step, *spans);
    rcFilterWalkableLowHeightSpans(&context, height, *spans);

    const auto open = owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    const auto contours = owned(rcAllocContourSet(), rcFreeContourSet);
    const auto polygons = owned(rcAllocPolyMesh(), rcFreePolyMesh);
    const auto detail = owned(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    require(rcBuildCompactHeightfield(&context, height, step, *spans, *open) &&
                (radius() == 0 || rcErodeWalkableArea(&context, radius(), *open)) &&
                rcBuildDistanceField(&context, *open) &&
                rcBuildRegions(&context, *open, border(), 8 * 8, 20 * 20) &&
                rcBuildContours(&context, *open, 1.3f, 40, *contours) &&
                rcBuildPolyMesh(&context, *contours, 6, *polygons) &&
                rcBuildPolyMeshDetail(&context, *polygons, *open, 6 * cell_size(), 1, *detail),
            "Recast could not build a tile");
    replace_tile(*polygons, *detail, glm::ivec2(tile.min.x, tile.min.z) / recast_tile_side);
}

void RecastMesh::State::replace_tile(rcPolyMesh& polygons, const rcPolyMeshDetail& detail, glm::ivec2 tile) {
    std::fill_n(polygons.flags, polygons.npolys, 1);
    dtNavMeshCreateParams params{};
    params.verts = polygons.verts;
    params.vertCount = polygons.nverts;
    params.polys = polygons.polys;
    params.polyFlags = polygons.flags;
    params.polyAreas = polygons.areas;
    params.polyCount = polygons.npolys;
    params.nvp = polygons.nvp;
    params.detailMeshes = detail.meshes;
    params.detailVerts = detail.verts;
    params.detailVertsCount = detail.nverts;
    params.detailTris = detail.tris;
    params.detailTriCount = detail.ntris;
    params.tileX = tile.x;
    params.tileY = tile.y;
    std::copy_n(polygons.bmin, 3, params.bmin);
    std::copy_n(polygons.bmax, 3, params.bmax);
    params.walkableHeight = static_cast<float>(height) * cell_size();
    params.walkableClimb = static_cast<float>(step) * cell_size();
    params.cs = params.ch = cell_size();
    params.buildBvTree = true;
    unsigned char* data = nullptr;
    int size = 0;
    mesh.removeTile(mesh.getTileRefAt(tile.x, tile.y, 0), nullptr, nullptr);
    if (polygons.npolys == 0) return;
    require(dtCreateNavMeshData(&params, &data, &size) &&
                dtStatusSucceed(mesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr)),
            "Detour could not add a tile");
}

RecastMesh::RecastMesh(const Agent& agent, int cells_in_voxel) : state_(std::make_unique<State>()) {
    state_->cells_in_voxel = cells_in_voxel;
    state_->height = static_cast<int>(agent.height) * cells_in_voxel;
    state_->step = static_cast<int>(agent.step) * cells_in_voxel;
    const dtNavMeshParams params{{0, 0, 0}, recast_tile_side, recast_tile_side, 1024, 4096};
    require(dtStatusSucceed(state_->mesh.init(&params)) &&
                dtStatusSucceed(state_->query.init(&state_->mesh, 2048)),
            "Detour could not start");
}

RecastMesh::~RecastMesh() = default;

double RecastMesh::rebuild(const Volume& voxels, const Box& touched) {
    double seconds = 0;
    // Only a voxel next to a tile can change its mesh, though its border is wider.
    const Box columns{{touched.min.x - 1, 0, touched.min.z - 1}, {touched.max.x + 1, 1, touched.max.z + 1}};
    for_each_cell(columns, recast_tile_side, [&](VoxelPos corner) {
        const Box tile{corner - glm::ivec3(0, recast_half_height, 0),
                       corner + glm::ivec3(recast_tile_side, recast_half_height, recast_tile_side)};
        const int margin = (state_->border() + state_->cells_in_voxel - 1) / state_->cells_in_voxel;
        const TileFaces faces = open_faces(voxels, grown(tile, glm::ivec3(margin, 0, margin)));
        seconds += thread_seconds_for([&] { state_->build_tile(faces, tile); });
    });
    return seconds;
}

std::optional<double> RecastMesh::height_near(glm::dvec3 position) const {
    const glm::vec3 center(position);
    const glm::vec3 reach(2);
    const dtQueryFilter any;
    dtPolyRef polygon = 0;
    glm::vec3 nearest(0);
    state_->query.findNearestPoly(glm::value_ptr(center), glm::value_ptr(reach), &any, &polygon,
                                  glm::value_ptr(nearest));
    return polygon != 0 ? std::optional<double>(nearest.y) : std::nullopt;
}

}  // namespace karst::bench
