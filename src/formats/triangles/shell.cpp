// Voxelises a mesh's surface. Triangles are binned by chunk, and the chunks are done in parallel. Each
// triangle is clipped to the cells that it crosses, and a voxel takes its material from the largest piece in
// it.
#include "formats/triangles/voxelizer.h"

#include <glm/common.hpp>
#include <map>

#include "formats/triangles/clipper.h"

namespace karst::triangles {
namespace {

/// A piece with less of its triangle's area, or of a voxel's face, is only rounding.
constexpr double least_area = 1e-9;

glm::vec3 linear_of(glm::u8vec4 pixel) {
    return to_linear({pixel.r, pixel.g, pixel.b});
}

ClippedPolygon piece_of(const Triangle& triangle) {
    return {triangle.corners[0].position, triangle.corners[1].position, triangle.corners[2].position};
}

/// Rounds a finish to coarse steps, so that a texture does not make a finish for each voxel.
Finish quantized(Finish finish) {
    const auto step = [](float value, float steps) { return std::round(value * steps) / steps; };
    finish.metal = step(finish.metal, 4);
    finish.glass = step(finish.glass, 20);
    finish.rough = finish.metal > 0 || finish.glass > 0 ? step(finish.rough, 10) : 0;
    finish.ior = finish.glass > 0 ? step(finish.ior, 100) : Finish().ior;
    if (finish.emit > 0) finish.emit = std::exp2(step(std::log2(finish.emit), 2));
    return finish;
}

struct Sample {
    glm::vec3 color;
    Finish finish;
};

/// A voxel glows in its own colour, so it takes that of the light unless the two are alike.
void add_light(glm::vec3 emission, Sample& sample) {
    constexpr float dim = 0.05f;
    constexpr float alike = 0.98f;
    if (brightest(emission) < dim) return;
    if (glm::dot(emission, sample.color) <= alike * glm::length(emission) * glm::length(sample.color) ||
        brightest(sample.color) < dim / 10)
        sample.color = glm::min(sample.color + emission / std::max(brightest(emission), 1.0f), 1.0f);
    sample.finish.emit = brightest(emission) / brightest(sample.color);
}

/// The colour and the finish of a piece of a triangle. Nothing where the surface is cut out.
std::optional<Sample> sample(const Triangle& triangle, const MeshMaterial& material,
                             const ClippedPolygon& piece) {
    const auto at = [&](auto Corner::* attribute, glm::vec2 weights) {
        const auto& [a, b, c] = triangle.corners;
        return a.*attribute + (b.*attribute - a.*attribute) * weights.x +
               (c.*attribute - a.*attribute) * weights.y;
    };
    glm::dvec2 middle(0);
    for (const ClippedPolygon::Point& point : piece.points())
        middle += point.weights / static_cast<double>(piece.points().size());
    // The texture is the mean of a few places, since a voxel may cover many pixels.
    glm::vec4 texel(1);
    if (material.color_map.picture) {
        texel = glm::vec4(0);
        for (const ClippedPolygon::Point& point : piece.points()) {
            const glm::u8vec4 pixel = material.color_map.at(at(&Corner::uv, (middle + point.weights) / 2.0));
            const float alpha = material.cutoff > 0 ? static_cast<float>(pixel.a) / 255 : 1;
            texel += glm::vec4(linear_of(pixel), 1) * alpha;
        }
        if (texel.a > 0)
            texel = {glm::vec3(texel) / texel.a, texel.a / static_cast<float>(piece.points().size())};
    }
    if (texel.a * material.color.a < material.cutoff) return std::nullopt;

    Sample made{glm::vec3(texel * material.color) * at(&Corner::color, middle), material.finish};
    for (int i = 0; i < 3; ++i) made.color[i] = made.color[i] > 0 ? std::min(made.color[i], 1.0f) : 0;
    const glm::vec2 uv = at(&Corner::uv, middle);
    if (const glm::u8vec4 mask = material.mask.at(uv);
        material.mask.picture != material.color_map.picture && std::min(mask.g, mask.a) < 128)
        return std::nullopt;
    if (const float alpha = static_cast<float>(material.color_map.at(uv).a) / 255;
        material.blends && alpha > 0.1f && alpha < 0.75f)
        made.finish.glass = 1 - alpha * material.color.a;
    const glm::vec4 metal = glm::vec4(material.metal_map.at(uv)) / 255.0f;
    made.finish.metal *= metal.b;
    made.finish.rough *= metal.g;
    add_light(material.emission * linear_of(material.emission_map.at(uv)), made);
    made.finish = quantized(made.finish);
    return made;
}

class ChunkVoxelizer {
public:
    explicit ChunkVoxelizer(ShellChunk& chunk) : chunk_(chunk) {}

    void add(const Triangle& triangle, const MeshMaterial& material) {
        const ClippedPolygon whole = piece_of(triangle);
        const double least = least_area * std::min(whole.area(), 1.0);
        whole.for_each_cell(
            Box::cube(voxel_at(chunk_.position), chunk_side), 1,
            [&](VoxelPos cell, const ClippedPolygon& piece) {
                const double area = piece.area();
                const LocalPos local = local_of(cell);
                std::uint32_t& slot = slots_[(local.y * chunk_side + local.z) * chunk_side + local.x];
                if (area <= (slot != 0 ? areas_[slot - 1] : least)) return;
                const std::optional<Sample> found = sample(triangle, material, piece);
                if (!found) return;
                if (slot == 0) {
                    areas_.emplace_back();
                    chunk_.voxels.emplace_back();
                    slot = static_cast<std::uint32_t>(areas_.size());
                }
                areas_[slot - 1] = area;
                chunk_.voxels[slot - 1] = {local.vec(), chunk_.finishes.number_of(found->finish),
                                           to_srgb8(found->color)};
            });
    }

private:
    ShellChunk& chunk_;
    /// For each cell, its place in `areas_` and in the chunk's voxels, plus 1.
    std::vector<std::uint32_t> slots_ =
        std::vector<std::uint32_t>(std::size_t{chunk_side} * chunk_side * chunk_side);
    std::vector<double> areas_;
};

}  // namespace

std::vector<ShellChunk> voxelize_shell(const TriangleMesh& mesh, glm::ivec3 size, JobSystem* jobs) {
    std::map<ChunkPos, std::vector<std::uint32_t>> bins;
    const Box all{{}, VoxelPos::from((size + chunk_side - 1) / chunk_side)};
    for (std::uint32_t i = 0; i < mesh.triangles.size(); ++i) {
        piece_of(mesh.triangles[i]).for_each_cell(all, chunk_side, [&](VoxelPos cell, const ClippedPolygon&) {
            bins[ChunkPos::from(cell.vec())].push_back(i);
        });
    }
    std::vector<ShellChunk> chunks;
    chunks.reserve(bins.size());
    for (const auto& bin : bins) chunks.push_back({bin.first});
    parallel_for(jobs, chunks.size(), [&](std::size_t i) {
        ChunkVoxelizer voxelizer(chunks[i]);
        for (const std::uint32_t t : bins.at(chunks[i].position))
            voxelizer.add(mesh.triangles[t], mesh.materials[mesh.triangles[t].material]);
        chunks[i].voxels.shrink_to_fit();
    });
    return chunks;
}

}  // namespace karst::triangles
