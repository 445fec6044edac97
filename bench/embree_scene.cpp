#include "embree_scene.h"

#include <algorithm>
#include <glm/mat4x3.hpp>

#include "karst/mesh/blocks.h"
#include "measure.h"

namespace karst::bench {
namespace {

constexpr int terrain_side = Terrain::side;

/// Merges one layer of faces, widest first and then tallest. `place(u, v)` gives a corner.
template <class Place>
void merge_layer(std::vector<MaterialId>& faces, Place place, std::vector<Quad>& quads) {
    for (int i = 0; i < terrain_side * terrain_side; ++i) {
        const MaterialId id = faces[i];
        if (id == air) continue;
        const int u = i % terrain_side;
        const int v = i / terrain_side;
        int width = 1;
        while (u + width < terrain_side && faces[i + width] == id) ++width;
        int height = 0;
        for (; v + height < terrain_side; ++height) {
            const auto row = std::span(faces).subspan(i + height * terrain_side, width);
            if (std::ranges::count(row, id) != width) break;
            std::ranges::fill(row, air);
        }
        quads.push_back(
            {place(u, v), place(u + width, v), place(u + width, v + height), place(u, v + height)});
    }
}

template <class Packet>
std::vector<Packet> packets_of(std::span<const Ray> rays) {
    constexpr std::size_t width = std::extent_v<decltype(Packet::tfar)>;
    std::vector<Packet> packets(rays.size() / width);
    for (std::size_t i = 0; i < rays.size(); ++i) {
        Packet& packet = packets[i / width];
        const std::size_t lane = i % width;
        packet.org_x[lane] = static_cast<float>(rays[i].origin.x);
        packet.org_y[lane] = static_cast<float>(rays[i].origin.y);
        packet.org_z[lane] = static_cast<float>(rays[i].origin.z);
        packet.dir_x[lane] = rays[i].direction.x;
        packet.dir_y[lane] = rays[i].direction.y;
        packet.dir_z[lane] = rays[i].direction.z;
        packet.tfar[lane] = rays[i].max_distance;
        packet.mask[lane] = ~0u;
    }
    return packets;
}

RTCIntersectContext make_context(RTCIntersectContextFlags flags = RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT) {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    context.flags = flags;
    return context;
}

template <class Query, class Packet, class Intersect>
void trace_packets(RTCScene scene, const std::vector<Packet>& packets, Intersect intersect,
                   float* distances) {
    RTCIntersectContext context = make_context();
    alignas(64) std::array<int, 16> valid{};
    valid.fill(-1);
    Query query{};
    for (const Packet& packet : packets) {
        query.ray = packet;
        intersect(valid.data(), scene, &context, &query);
        distances = std::ranges::copy(query.ray.tfar, distances).out;
    }
}

}  // namespace

std::vector<Quad> greedy_quads(const Terrain& terrain) {
    std::vector<Quad> quads;
    std::vector<MaterialId> faces(std::size_t{terrain_side} * terrain_side);
    for (int face = 0; face < 6; ++face) {
        const int axis = face / 2;
        for (int layer = 0; layer < terrain_side; ++layer) {
            const auto cell = [&](int u, int v, int depth) {
                glm::ivec3 p(0);
                p[axis] = depth;
                p[axis == 0 ? 1 : 0] = u;
                p[axis == 2 ? 1 : 2] = v;
                return p;
            };
            for (int i = 0; i < terrain_side * terrain_side; ++i) {
                const VoxelPos p = VoxelPos::from(cell(i % terrain_side, i / terrain_side, layer));
                faces[i] = terrain.at(p + normal_of(static_cast<Face>(face))) == air ? terrain.at(p) : air;
            }
            merge_layer(faces, [&](int u, int v) { return glm::vec3(cell(u, v, layer + face % 2)); }, quads);
        }
    }
    return quads;
}

std::vector<Quad> meshed_quads(const Volume& volume, const MaterialTable& materials) {
    const BlockTypes types(materials);
    std::vector<Quad> quads;
    for (const ChunkPos position : volume.chunk_positions()) {
        BlockMesh mesh;
        mesh_blocks(Surroundings::of(volume, position), types, mesh, {.occlusion = false});
        Triangles triangles;
        unpack(mesh.quads, triangles);
        for (std::size_t i = 0; i < triangles.vertices.size(); i += 4) {
            const auto corner = [&](int c) {
                return glm::vec3(voxel_at(position).vec()) + triangles.vertices[i + c].position;
            };
            quads.push_back({corner(0), corner(1), corner(3), corner(2)});
        }
    }
    return quads;
}

EmbreeScene::EmbreeScene(const std::vector<Quad>& quads, bool avx2_only)
    : device_(rtcNewDevice(avx2_only ? "threads=1,max_isa=avx2" : "threads=1"), rtcReleaseDevice),
      scene_(nullptr, rtcReleaseScene) {
    require(device_ != nullptr, "Embree did not start");
    for (const Quad& quad : quads) {
        const auto first = static_cast<unsigned>(vertices_.size());
        vertices_.insert(vertices_.end(), quad.begin(), quad.end());
        for (const unsigned corner : {0, 1, 2, 3}) quads_.push_back(first + corner);
        for (const unsigned corner : {0, 1, 2, 0, 2, 3}) triangles_.push_back(first + corner);
    }
    vertices_.emplace_back(0);  // Embree reads 16 bytes at each vertex.
}

void EmbreeScene::build_for_rays() {
    build(RTC_GEOMETRY_TYPE_TRIANGLE, RTC_BUILD_QUALITY_HIGH);
}

void EmbreeScene::build_quickly() {
    build(RTC_GEOMETRY_TYPE_QUAD, RTC_BUILD_QUALITY_MEDIUM);
}

void EmbreeScene::build(RTCGeometryType type, RTCBuildQuality quality) {
    const bool as_quads = type == RTC_GEOMETRY_TYPE_QUAD;
    const std::vector<unsigned>& indices = as_quads ? quads_ : triangles_;
    const std::size_t corners = as_quads ? 4 : 3;
    RTCGeometry geometry = rtcNewGeometry(device_.get(), type);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, vertices_.data(), 0,
                               sizeof(glm::vec3), vertices_.size() - 1);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0,
                               as_quads ? RTC_FORMAT_UINT4 : RTC_FORMAT_UINT3, indices.data(), 0,
                               corners * sizeof(unsigned), indices.size() / corners);
    rtcSetGeometryBuildQuality(geometry, quality);
    rtcCommitGeometry(geometry);
    scene_.reset(rtcNewScene(device_.get()));
    rtcSetSceneBuildQuality(scene_.get(), quality);
    rtcAttachGeometry(scene_.get(), geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene_.get());
    require(rtcGetDeviceError(device_.get()) == RTC_ERROR_NONE, "Embree could not build its scene");
}

void EmbreeScene::place(std::span<const PlacedVolume> instances) {
    RTCScene crowd = rtcNewScene(device_.get());
    rtcSetSceneBuildQuality(crowd, RTC_BUILD_QUALITY_HIGH);
    for (const PlacedVolume& placed : instances) {
        const glm::mat4x3 to_world(placed.axes[0], placed.axes[1], placed.axes[2], placed.origin);
        RTCGeometry instance = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(instance, scene_.get());
        rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &to_world);
        rtcCommitGeometry(instance);
        rtcAttachGeometry(crowd, instance);
        rtcReleaseGeometry(instance);
    }
    rtcCommitScene(crowd);
    scene_.reset(crowd);
    require(rtcGetDeviceError(device_.get()) == RTC_ERROR_NONE, "Embree could not place its instances");
}

void EmbreeScene::load(std::span<const Ray> rays) {
    rays_.clear();
    for (const Ray& ray : rays) {
        const glm::vec3 o(ray.origin);
        const glm::vec3 d = ray.direction;
        rays_.push_back({o.x, o.y, o.z, 0, d.x, d.y, d.z, 0, ray.max_distance, ~0u, 0, 0});
    }
    packets_of_8_ = packets_of<RTCRay8>(rays);
    packets_of_16_ = packets_of<RTCRay16>(rays);
    distances_.resize(rays.size());
}

void EmbreeScene::trace_singly() {
    RTCIntersectContext context = make_context();
    RTCRayHit query{};
    for (std::size_t i = 0; i < rays_.size(); ++i) {
        query.ray = rays_[i];
        rtcIntersect1(scene_.get(), &context, &query);
        distances_[i] = query.ray.tfar;
    }
}

void EmbreeScene::trace_packets_of_8() {
    trace_packets<RTCRayHit8>(scene_.get(), packets_of_8_, rtcIntersect8, distances_.data());
}

void EmbreeScene::trace_packets_of_16() {
    trace_packets<RTCRayHit16>(scene_.get(), packets_of_16_, rtcIntersect16, distances_.data());
}

void EmbreeScene::trace_coherent_streams() {
    RTCIntersectContext context = make_context(RTC_INTERSECT_CONTEXT_FLAG_COHERENT);
    std::array<RTCRayHit, 64> stream{};
    for (std::size_t first = 0; first < rays_.size(); first += stream.size()) {
        for (std::size_t i = 0; i < stream.size(); ++i) stream[i].ray = rays_[first + i];
        rtcIntersect1M(scene_.get(), &context, stream.data(), stream.size(), sizeof(RTCRayHit));
        for (std::size_t i = 0; i < stream.size(); ++i) distances_[first + i] = stream[i].ray.tfar;
    }
}

}  // namespace karst::bench
