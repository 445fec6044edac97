// All that goes in or out as NumPy arrays: voxels, meshes and rays.
#include <fmt/core.h>

#include "bindings/arrays.h"
#include "karst/voxel/summary.h"

namespace karst::python {
namespace {

using RayVectors = nb::ndarray<const double, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;
using RayLengths = nb::ndarray<const float, nb::shape<-1>, nb::c_contig, nb::device::cpu>;

constexpr std::size_t rays_per_step = 1 << 16, rays_worth_threads = 1 << 12;
constexpr std::size_t most_chunks = 1 << 18;
constexpr int step_shift = 2;  // A step reads up to 4x4x4 chunks.

template <class Ids>
Box box_at(VoxelPos corner, const Ids& ids) {
    glm::ivec3 end(0);
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t last = corner.vec()[axis] + static_cast<std::int64_t>(ids.shape(axis));
        if (corner.vec()[axis] < -world_limit || last > world_limit)
            throw Exception(ErrorCode::invalid_argument, "the array reaches outside the world");
        end[axis] = static_cast<int>(last);
    }
    return {corner, VoxelPos::from(end)};
}

/// Calls `visit(slab, first, count)` for each layer of chunks along z, whose ids lie together in an array.
template <class Visit>
void for_each_slab(const Box& box, Task& task, Visit visit) {
    if (box.empty()) return;
    const std::int64_t area = box.size().x * box.size().y;
    for (Box slab = box; slab.min.z < box.max.z; slab.min.z = slab.max.z) {
        task.step(static_cast<double>(slab.min.z - box.min.z) / static_cast<double>(box.size().z));
        slab.max.z = std::min((slab.min.z | (chunk_side - 1)) + 1, box.max.z);
        visit(slab, area * (slab.min.z - box.min.z), area * slab.size().z);
    }
}

void read_ids(const Frozen& self, VoxelPos corner,
              const nb::ndarray<MaterialId, nb::ndim<3>, nb::f_contig, nb::device::cpu>& ids) {
    run_task({}, [&](Task& task) {
        for_each_slab(box_at(corner, ids), task, [&](const Box& slab, std::size_t first, std::size_t count) {
            must(self.volume.read(slab, {ids.data() + first, count}));
        });
    });
}

std::shared_ptr<Source> source_of(Volume volume, const Scene& scene) {
    ModelSet content = ModelSet::of(std::move(volume), scene.materials);
    content.textures = scene.textures;
    return std::make_shared<Source>(
        io::Input{.path = "asset", .file = VoxelFile{"Karst asset", std::move(content)}});
}

struct MeshArrays {
    std::vector<float> positions, normals;
    std::vector<std::uint32_t> indices;
    std::vector<MaterialId> materials;
};

/// Positions count from `origin`, so that floats hold them exactly anywhere in the world.
MeshArrays mesh_arrays(const Frozen& self, Mesher mesher, VoxelPos origin, Task& task) {
    const std::unique_ptr<JobSystem> jobs = make_thread_pool();
    const Meshes meshes = Meshes::build(self.volume, self.scene.materials,
                                        {.mesher = mesher, .light = false, .jobs = jobs.get()});
    MeshArrays arrays;
    for (const std::shared_ptr<const ChunkMesh>& chunk : meshes.chunks()) {
        task.step(0);
        Triangles triangles;
        unpack(chunk->blocks.quads, triangles, self.scene.materials);
        unpack(chunk->smooth, triangles, triangles);
        const std::size_t first = arrays.materials.size();
        if (first + triangles.vertices.size() > std::numeric_limits<std::uint32_t>::max())
            throw Exception(ErrorCode::too_large, "the mesh has more than 2^32 vertices");
        const glm::vec3 offset(glm::dvec3(chunk->key.box().min.vec()) - glm::dvec3(origin.vec()));
        for (const MeshVertex& vertex : triangles.vertices) {
            for (int axis = 0; axis < 3; ++axis) {
                arrays.positions.push_back(vertex.position[axis] + offset[axis]);
                arrays.normals.push_back(vertex.normal[axis]);
            }
            arrays.materials.push_back(vertex.material);
        }
        for (const std::uint32_t index : triangles.indices)
            arrays.indices.push_back(static_cast<std::uint32_t>(first + index));
    }
    return arrays;
}

auto mesh_of(const Frozen& self, std::optional<bool> smooth, VoxelPos origin) {
    const Mesher mesher = smooth.value_or(self.scene.smooth) ? Mesher::smooth : Mesher::blocks;
    MeshArrays mesh = run_long({}, [&](Task& task) { return mesh_arrays(self, mesher, origin, task); });
    return std::tuple(to_array(std::move(mesh.positions)), to_array(std::move(mesh.normals)),
                      to_array(std::move(mesh.indices)), to_array(std::move(mesh.materials)));
}

Snapshot snapshot_of(const Frozen& self) {
    return run_long({}, [&](Task&) {
        const std::unique_ptr<JobSystem> jobs = make_thread_pool();
        const Scene& scene = self.scene;
        const Snapshot terrain =
            must(scene.smooth ? Snapshot::build_smooth(self.volume, scene.materials, jobs.get())
                              : Snapshot::build(self.volume, jobs.get()));
        return must(terrain.with_models(scene.models, self.frame, {}, jobs.get()))
            .with_shapes(scene.materials, scene.textures);
    });
}

struct HitArrays {
    std::vector<float> distances, normals;
    std::vector<std::int32_t> voxels;
    std::vector<MaterialId> materials;
    std::vector<std::uint32_t> instances;

    void add(const Snapshot& snapshot, const Hit& found) {
        const Hit hit = found ? found : Hit();
        const glm::vec3 normal = snapshot.normal(hit);
        distances.push_back(hit.distance);
        normals.insert(normals.end(), {normal.x, normal.y, normal.z});
        voxels.insert(voxels.end(), {hit.voxel.x, hit.voxel.y, hit.voxel.z});
        materials.push_back(hit.material);
        instances.push_back(hit.model == 0 ? 0 : snapshot.model(hit.model).instance.number);
    }
};

auto trace_rays(const Snapshot& snapshot, const RayVectors& origins, const RayVectors& directions,
                const RayLengths& limits, const Progress& progress) {
    const std::size_t count = limits.size();
    if (origins.shape(0) != count || directions.shape(0) != count)
        throw Exception(ErrorCode::invalid_argument, "each ray needs an origin, a direction and a limit");
    HitArrays all = run_long(progress, [&](Task& task) {
        const std::unique_ptr<JobSystem> jobs = count < rays_worth_threads ? nullptr : make_thread_pool();
        const auto row = [](const RayVectors& rows, std::size_t i) {
            return glm::dvec3(rows(i, 0), rows(i, 1), rows(i, 2));
        };
        HitArrays arrays;
        for (std::size_t first = 0; first < count; first += rays_per_step) {
            task.step(static_cast<double>(first) / static_cast<double>(count));
            std::vector<Ray> rays(std::min(rays_per_step, count - first));
            for (std::size_t i = 0; i < rays.size(); ++i)
                rays[i] = {row(origins, first + i), glm::vec3(row(directions, first + i)), limits(first + i)};
            std::vector<Hit> hits(rays.size());
            snapshot.trace(rays, hits, jobs.get());
            for (const Hit& hit : hits) arrays.add(snapshot, hit);
        }
        return arrays;
    });
    return std::tuple(to_array(std::move(all.distances)), to_array(std::move(all.normals)),
                      to_array(std::move(all.voxels)), to_array(std::move(all.materials)),
                      to_array(std::move(all.instances)));
}

/// The chunks of a world that may have terrain in a region, as boxes that are each quick to read. Nothing if
/// there are so many that `World::volume` refuses them.
std::optional<std::vector<Box>> steps_over(World& world, const Box& region) {
    const Result<std::vector<ChunkPos>> chunks = world.terrain_chunks(region);
    if (!chunks || chunks->size() > most_chunks) return std::nullopt;
    std::map<ChunkPos, Box> groups;
    for (const ChunkPos chunk : *chunks) {
        Box& group = groups[ChunkPos::from(chunk.vec() >> step_shift)];
        group = enclosing(group, intersection(Box::cube(voxel_at(chunk), chunk_side), region));
    }
    std::vector<Box> steps;
    steps.reserve(groups.size());
    for (const auto& [place, group] : groups) steps.push_back(group);
    return steps;
}

Frozen freeze(Source& source, const std::optional<Box>& region, int frame, const Progress& progress) {
    return run_long(progress, [&](Task& task) {
        // The scene comes second, since reading a world may add materials.
        return source.use([&](io::Input& input) {
            return Frozen{voxels_of(input, region, frame, task), input.scene(), frame};
        });
    });
}

}  // namespace

Volume voxels_of(io::Input& input, const std::optional<Box>& region, int frame, Task& task) {
    if (!input.world || (!region && !must(input.world->bounds()))) return must(input.volume(region, frame));
    const std::optional<std::vector<Box>> steps = steps_over(*input.world, region.value_or(Box::world()));
    if (!steps || steps->size() < 2) return must(input.volume(region, frame));
    const std::size_t budget = input.world->stats().memory_budget;
    Volume whole;
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < steps->size(); ++i) {
        task.step(static_cast<double>(i) / static_cast<double>(steps->size()));
        const Volume part = must(input.volume((*steps)[i]));
        for (const ChunkPos chunk : part.chunk_positions()) whole.set_chunk(chunk, part.chunk(chunk));
        bytes += part.memory_bytes();
        if (bytes > budget) {
            throw Exception(
                ErrorCode::out_of_memory,
                fmt::format("the voxels need more than the memory budget of {} MiB; give a smaller region",
                            budget >> 20));
        }
    }
    return whole;
}

Volume volume_of(const VoxelIds& ids, VoxelPos corner, std::size_t material_count, Task& task) {
    Volume volume;
    for_each_slab(box_at(corner, ids), task, [&](const Box& slab, std::size_t first, std::size_t count) {
        // Another Python thread may write to the array meanwhile.
        const std::vector<MaterialId> copy(ids.data() + first, ids.data() + first + count);
        if (const MaterialId highest = std::ranges::max(copy); highest >= material_count) {
            throw Exception(ErrorCode::invalid_argument,
                            fmt::format("the array holds the id {}, but the materials end at {}", highest,
                                        material_count - 1));
        }
        must(volume.write(slab, copy));
    });
    return volume;
}

void bind_arrays(nb::module_& module) {
    using namespace nb::literals;
    nb::class_<Snapshot>(module, "Snapshot")
        .def("trace", trace_rays, "origins"_a, "directions"_a, "limits"_a, "progress"_a.none());
    nb::class_<Frozen>(module, "Frozen")
        .def("bounds",
             [](const Frozen& self) { return run_long({}, [&](Task&) { return self.volume.bounds(); }); })
        .def("counts",
             [](const Frozen& self) {
                 return run_long(
                     {}, [&](Task&) { return summarize(self.volume, self.scene.materials).voxels_by_id; });
             })
        .def("read", read_ids, "corner"_a, "ids"_a.noconvert())
        .def("mesh", mesh_of, "smooth"_a.none(), "origin"_a)
        .def("snapshot", snapshot_of);
    module.def("freeze", freeze, "source"_a, "region"_a.none(), "frame"_a, "progress"_a.none());
    module.def("from_ids",
               [](const VoxelIds& ids, VoxelPos corner, const std::vector<TexturedMaterial>& materials) {
                   return run_long({}, [&](Task& task) {
                       const Scene scene = scene_with(materials);
                       return source_of(volume_of(ids, corner, scene.materials.size(), task), scene);
                   });
               });
}

}  // namespace karst::python
