// Meshes the terrain, and each distinct model once. Chunks are meshed in parallel but spooled in order, so
// the file does not depend on the number of threads.
#include "formats/meshes/assembly.h"

#include "core/fail.h"
#include "formats/meshes/geometry/piece_mesher.h"
#include "formats/meshes/geometry/sweep.h"

namespace karst::meshes {
namespace {

constexpr std::size_t chunks_per_thread = 4;

class Assembler {
public:
    Assembler(const std::filesystem::path& path, const MeshContent& content, const MeshFileOptions& options,
              Spool& spool)
        : path_(path), content_(content), options_(options), spool_(spool) {}

    Result<std::vector<Node>> run(int frames) {
        Result<std::vector<Node>> nodes = nodes_of(content_.models, content_.frame, frames);
        if (!nodes) return tl::unexpected(in_file(path_, nodes.error()));
        if (content_.region != Box::world()) keep_in_region(*nodes);

        Node terrain{.name = content_.terrain_name};
        if (content_.terrain.read) {
            share_ = {0, nodes->empty() ? 1 : 0.9f};
            const Result<> meshed = mesh(terrain, content_.terrain, content_.region, options_.mesher);
            if (!meshed) return pass_on(meshed);
        }
        if (const Result<> meshed = mesh_models(*nodes); !meshed) return pass_on(meshed);
        nodes->push_back(std::move(terrain));
        prune(*nodes);
        return nodes;
    }

private:
    /// The volumes that a node swaps are kept or dropped with the first of them.
    void keep_in_region(std::vector<Node>& nodes) const {
        std::map<const Volume*, Box> boxes;
        bool inside = false;
        for (Node& node : nodes) {
            if (node.volume == nullptr) continue;
            if (!node.hidden_at_first) {
                if (!boxes.contains(node.volume)) boxes[node.volume] = node.volume->bounds();
                inside = holds_middle(boxes[node.volume], node.world_from_node);
            }
            if (!inside) node.volume = nullptr;
        }
    }

    [[nodiscard]] bool holds_middle(const Box& box, const glm::dmat4& placement) const {
        const glm::dvec3 middle =
            placement * glm::dvec4(glm::dvec3(box.min.vec()) + glm::dvec3(box.size()) / 2.0, 1);
        return content_.region.contains(VoxelPos::from(glm::floor(glm::clamp(middle, -2e9, 2e9))));
    }

    /// Nodes with the same volume and materials share a mesh.
    Result<> mesh_models(std::vector<Node>& nodes) {
        std::map<std::pair<const Volume*, const MaterialTable*>, const Node*> meshed;
        const float step = (1 - share_.y) / static_cast<float>(std::max<std::size_t>(nodes.size(), 1));
        for (Node& node : nodes) {
            share_ = {share_.y, std::min(share_.y + step, 1.0f)};
            if (node.volume == nullptr) continue;
            const auto [first, is_new] = meshed.try_emplace({node.volume, node.materials}, &node);
            node.mesh = first->second->mesh;
            if (!is_new) continue;
            const VoxelSource source = VoxelSource::of(*node.volume);
            const bool follows_terrain = source.has_distances && options_.mesher == Mesher::smooth;
            Result<> made =
                mesh(node, source, Box::world(), follows_terrain ? Mesher::smooth : options_.model_mesher);
            if (!made) return made;
        }
        return {};
    }

    /// Gives the node a mesh, unless that would be empty.
    Result<> mesh(Node& node, const VoxelSource& source, const Box& region, Mesher kind) {
        const MaterialTable& materials = node.materials != nullptr ? *node.materials : content_.materials;
        const Result<Sweep> sweep = Sweep::plan(source, materials, region, kind == Mesher::smooth);
        if (!sweep) return tl::unexpected(in_file(path_, sweep.error()));
        const PieceMesher mesher(materials, kind, options_);
        const std::size_t index = spool_.begin_mesh();
        const auto visit = [&](std::span<const ChunkPos> positions, const Volume& volume,
                               float done) -> Result<> {
            spool_chunks(positions, volume, mesher, materials, node.textures);
            if (options_.progress && !options_.progress(glm::mix(share_.x, share_.y, done)))
                return fail_on(path_, ErrorCode::cancelled, "the export was cancelled");
            return spool_.status();
        };
        Result<> swept = sweep->run(visit, options_.jobs);
        if (spool_.mesh(index).triangles > 0) node.mesh = index;
        return swept;
    }

    void spool_chunks(std::span<const ChunkPos> positions, const Volume& volume, const PieceMesher& mesher,
                      const MaterialTable& materials, const Textures* textures) {
        const std::size_t threads = options_.jobs != nullptr ? options_.jobs->worker_count() + 1 : 1;
        while (!positions.empty()) {
            std::vector<std::vector<Piece>> batch(std::min(positions.size(), threads * chunks_per_thread));
            parallel_for(options_.jobs, batch.size(),
                         [&](std::size_t i) { batch[i] = mesher(volume, positions[i]); });
            for (std::size_t i = 0; i < batch.size(); ++i) {
                for (Piece& piece : batch[i]) spool_.add(std::move(piece), positions[i], materials, textures);
            }
            positions = positions.subspan(batch.size());
        }
    }

    const std::filesystem::path& path_;
    const MeshContent& content_;
    const MeshFileOptions& options_;
    Spool& spool_;
    glm::vec2 share_{0};  // Of the progress, from and to, for the mesh in hand.
};

/// Whether the matrix takes each axis to an axis.
bool keeps_axes(const glm::dmat4& matrix) {
    int entries = 0;
    for (int i = 0; i < 9; ++i) entries += matrix[i / 3][i % 3] != 0 ? 1 : 0;
    return entries == 3;
}

/// The bounds in the world of what the first frame shows, or of all the nodes if that is empty. Unless they
/// must be `tight`, a rotated mesh counts as its rotated box, which spares reading its vertices.
Bounds bounds_of(Assembly& assembly, bool tight) {
    const bool starts_empty = std::ranges::none_of(
        assembly.nodes, [](const Node& node) { return node.mesh && !node.hidden_at_first; });
    Bounds all;
    for (const Node& node : assembly.nodes) {
        if (!node.mesh || (node.hidden_at_first && !starts_empty)) continue;
        if (tight && !keeps_axes(node.world_from_node)) {
            assembly.spool.read(*node.mesh, node.world_from_node, [&](const PlacedPiece& piece) {
                for (const PlacedPiece::Vertex& vertex : piece.vertices) all.add(vertex.position);
            });
            continue;
        }
        const Bounds& box = assembly.spool.mesh(*node.mesh).bounds;
        for_each_voxel(Box::cube({}, 2), [&](VoxelPos corner) {
            all.add(node.world_from_node *
                    glm::dvec4(glm::mix(box.low, box.high, glm::bvec3(corner.vec())), 1));
        });
    }
    return all;
}

}  // namespace

std::uint64_t Assembly::triangles() const {
    std::uint64_t count = 0;
    for (const Node& node : nodes) count += node.mesh ? spool.mesh(*node.mesh).triangles : 0;
    return count;
}

void Assembly::read_flat(const std::function<void(const Node&, const PlacedPiece&)>& visit) {
    const glm::dmat4 y_to_z(glm::dmat3(1, 0, 0, 0, 0, 1, 0, -1, 0));
    const glm::dmat4 file_from_world = (z_up ? y_to_z : glm::dmat4(1)) * recentring(origin, scale);
    for (const Node& node : nodes) {
        if (!node.mesh) continue;
        spool.read(*node.mesh, file_from_world * node.world_from_node,
                   [&](const PlacedPiece& piece) { visit(node, piece); });
    }
}

glm::dmat4 recentring(glm::dvec3 origin, double scale) {
    glm::dmat4 matrix(scale);
    matrix[3] = {-origin * scale, 1};
    return matrix;
}

Result<Assembly> assemble(const std::filesystem::path& path, const MeshContent& content,
                          const MeshFileOptions& options, bool animated) {
    Result<StagedFile> file = StagedFile::scratch(path);
    if (!file) return pass_on(file);
    Assembly assembly{.spool = {std::move(*file), {content.textures, options.watertight}},
                      .scale = options.scale,
                      .watertight = options.watertight,
                      .z_up = options.z_up.value_or(false),
                      .frames = animated ? content.models.frame_count() : 1,
                      .frames_per_second = content.frames_per_second};
    Result<std::vector<Node>> nodes = Assembler(path, content, options, assembly.spool).run(assembly.frames);
    if (!nodes) return pass_on(nodes);
    if (nodes->empty()) {
        return fail_on(path, ErrorCode::invalid_argument, "there is no surface to export{}",
                       content.region == Box::world() ? "" : " in the region");
    }
    assembly.nodes = std::move(*nodes);

    assembly.bounds = bounds_of(assembly, options.origin != MeshOrigin::keep);
    if (options.origin != MeshOrigin::keep)
        assembly.origin = (assembly.bounds.low + assembly.bounds.high) / 2.0;
    if (options.origin == MeshOrigin::bottom) assembly.origin.y = assembly.bounds.low.y;
    return assembly;
}

}  // namespace karst::meshes
