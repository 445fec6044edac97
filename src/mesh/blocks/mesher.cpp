// Makes the block mesh of a chunk, a section at a time. The section's opaque cubes and those around it become
// rows of bits, from which "cube_faces.cpp" finds and merges the visible faces. Each see-through material is
// then meshed alone, and other shapes go to "shape_quads.cpp". A liquid that has levels in or beside the
// section goes to "section_liquid.cpp". Quads are stored by opacity and then by section, so that one section
// can be replaced.
#include "mesh/blocks/mesher.h"

#include <memory>

#include "mesh/blocks/section_faces.h"
#include "mesh/blocks/section_liquid.h"
#include "mesh/liquid_masks.h"
#include "mesh/vicinity.h"

namespace karst {
namespace {

using Layers = std::array<std::vector<BlockQuad>, 3>;  // By opacity.

/// Meshes the sections of one chunk.
class BlockMesher {
public:
    BlockMesher(Occluders& occluders, int level, const BlockOptions& options)
        : occluders_(occluders),
          vicinity_(occluders.vicinity()),
          types_(occluders.types()),
          options_(options),
          coarse_(level > 0) {
        shade_.occlusion = options.occlusion;
        shade_.lit = options.light != nullptr;
    }

    /// Promises that the light was flooded through these occluders, and asks for its hashes by section.
    void share_flood(std::span<std::uint64_t> light_hashes) {
        flooded_ = &occluders_;
        light_hashes_ = light_hashes;
    }

    void mesh(int index, Layers& layers) {
        place_ = child_offset(index);
        const Section& section = vicinity_.section(place_);
        const MaterialId only = section.get(0);
        const std::span<const MaterialId> palette =
            section.uniform() ? std::span(&only, 1) : packed_of(section).palette;
        const auto wanted = [&](MaterialId id) {
            const bool is_small = !types_[id].cube && types_[id].state == MatterState::passable;
            return id != air && (is_small ? !coarse_ : options_.cubes);
        };
        if (std::ranges::none_of(palette, wanted) || is_buried()) return;
        prepare_shade(index);
        find_liquids(section);
        if (options_.cubes) add_occluders(section, palette, layers[0]);
        for (const MaterialId id : palette) {
            if (wanted(id) && !types_[id].occludes && !is_among_liquids(id))
                add_material(section, id, layers);
        }
        for (const SectionLiquid& liquid : liquids_)
            liquid.add_quads(shade_, shaded() ? &slopes_ : nullptr, options_.merge,
                             layers[static_cast<int>(types_[liquid.id()].opacity)]);
    }

private:
    [[nodiscard]] bool shaded() const { return shade_.occlusion || shade_.lit; }

    /// Of the section at an offset from the present one.
    const Rows& occluders(glm::ivec3 offset) { return occluders_.at(place_ + offset); }

    bool is_buried() {
        for (int face = static_cast<int>(Face::none); face >= 0; --face) {
            if (&occluders(normal_of(static_cast<Face>(face))) != &all_cells) return false;
        }
        return true;
    }

    void prepare_shade(int index) {
        shade_.corner = place_ * section_side;
        shade_.occluders.gather([&](glm::ivec3 offset) -> const Rows& { return occluders(offset); },
                                shaded());
        if (shade_.lit) shade_.light.read(*options_.light, place_, shade_.occluders, flooded_);
        if (shade_.lit && !light_hashes_.empty()) light_hashes_[index] = shade_.light.fingerprint();
        if (shaded() && options_.merge) find_slopes(shade_, slopes_);
    }

    /// Lists the liquids that are more than plain cubes here.
    void find_liquids(const Section& section) {
        liquids_.clear();
        if (!vicinity_.has_levels() || !options_.cubes) return;
        bool near_levels = false;
        for (int face = 0; face <= static_cast<int>(Face::none); ++face)
            near_levels = near_levels || vicinity_.has_levels(place_ + normal_of(static_cast<Face>(face)));
        if (!near_levels) return;
        const auto note = [&](MaterialId id) {
            if (!has_level(types_[id]) || is_among_liquids(id)) return;
            if (!liquids_.emplace_back(vicinity_, types_, place_, id).has_levels()) liquids_.pop_back();
        };
        for_each_value(section, note);
        for_each_value(vicinity_.liquid(place_), note);
    }

    [[nodiscard]] bool is_among_liquids(MaterialId id) const {
        return std::ranges::find(liquids_, id, &SectionLiquid::id) != liquids_.end();
    }

    void find_unlike(const PackedSection& packed) {
        constexpr std::size_t count = std::tuple_size_v<Rows>;
        unlike_ = {};
        Rows plane;
        for (unsigned bit = 0; (packed.palette.size() - 1) >> bit != 0; ++bit) {
            to_rows(index_plane(packed, bit), plane);
            const auto note = [&](int axis, std::size_t i, int next) {
                unlike_[axis][i] |= static_cast<std::uint16_t>(plane[i] ^ next);
            };
            for (std::size_t i = 0; i < count; ++i) note(0, i, plane[i] >> 1);
            for (std::size_t i = 0; i < count - 1; ++i) note(1, i, plane[i + 1]);
            for (std::size_t i = 0; i < count - section_side; ++i) note(2, i, plane[i + section_side]);
        }
    }

    void add_occluders(const Section& section, std::span<const MaterialId> palette,
                       std::vector<BlockQuad>& quads) {
        const auto occludes = [&](MaterialId id) { return types_[id].occludes && !is_among_liquids(id); };
        const auto count = std::ranges::count_if(palette, occludes);
        if (count == 0) return;
        if (count > 1) find_unlike(packed_of(section));
        CubeSet cubes{occluders({}), &shade_.occluders, count > 1 ? &unlike_ : nullptr,
                      *std::ranges::find_if(palette, occludes)};
        for (const SectionLiquid& liquid : liquids_) {
            for (std::size_t i = 0; i < cubes.cells.size(); ++i)
                cubes.cells[i] &= static_cast<std::uint16_t>(~liquid.cells()[i]);
        }
        add(section, cubes, quads);
    }

    /// For one that is no opaque cube.
    void add_material(const Section& section, MaterialId id, Layers& layers) {
        const BlockType& type = types_[id];
        std::vector<BlockQuad>& quads = layers[static_cast<int>(type.opacity)];
        if (type.cube) {
            add_clear_cubes(section, id, quads);
        } else if (type.model && !coarse_) {
            add_models(mask_of(section, id), id, *type.model, shade_, quads,
                       layers[static_cast<int>(std::max(type.opacity, Opacity::cut_out))]);
        } else {
            add_shapes(mask_of(section, id), id, type, shade_, quads);
        }
    }

    void add_clear_cubes(const Section& section, MaterialId id, std::vector<BlockQuad>& quads) {
        std::array<Rows, 7> same;  // By `Face`.
        const auto find = [&](glm::ivec3 offset) -> const Rows& {
            for (int axis = 0; axis < 3; ++axis) {
                if (offset[axis] != 0) return same[2 * axis + (offset[axis] + 1) / 2];
            }
            return same[static_cast<int>(Face::none)];
        };
        const bool hides = types_[id].hides_own_faces;
        for (int face = 0; face < 7 && hides; ++face)
            to_rows(joined_cells(vicinity_.section(place_ + normal_of(static_cast<Face>(face))), types_, id),
                    same[face]);
        PaddedRows hiding{};
        if (hides) hiding.gather(find, false);
        for (std::size_t i = 0; i < hiding.rows.size(); ++i) hiding.rows[i] |= shade_.occluders.rows[i];
        if (!hides || types_[id].joining_index != 0) to_rows(mask_of(section, id), same[6]);
        add(section, {same[6], &hiding, nullptr, id}, quads);
    }

    void add(const Section& section, const CubeSet& cubes, std::vector<BlockQuad>& quads) const {
        add_cubes(section, cubes, shade_, shaded() ? &slopes_ : nullptr, options_.merge, quads);
    }

    Occluders& occluders_;
    const Vicinity& vicinity_;
    const BlockTypes& types_;
    const BlockOptions& options_;
    bool coarse_;
    glm::ivec3 place_{0};
    Occluders* flooded_ = nullptr;
    std::span<std::uint64_t> light_hashes_;
    SectionShade shade_;
    Slopes slopes_;
    std::array<Rows, 3> unlike_;
    std::vector<SectionLiquid> liquids_;
};

/// Makes the quads of some sections anew, and keeps those of the others.
void replace_sections(BlockMesher& mesher, SectionMask sections, BlockMesh& mesh) {
    const BlockMesh old = sections == all_sections ? BlockMesh() : mesh;
    Layers layers{std::move(mesh.quads), {}, {}};
    layers[0].clear();
    for (int section = 0; section < 64; ++section) {
        const bool anew = (sections >> section & 1) != 0;
        for (int layer = 0; layer < 3; ++layer) {
            const int run = 64 * layer + section;
            mesh.starts[run] = static_cast<std::uint32_t>(layers[layer].size());
            if (!anew)
                layers[layer].insert(layers[layer].end(), old.quads.begin() + old.starts[run],
                                     old.quads.begin() + old.starts[run + 1]);
        }
        if (anew) mesher.mesh(section, layers);
    }
    mesh.quads = std::move(layers[0]);
    for (int layer = 1; layer < 3; ++layer) {
        for (int run = 64 * layer; run < 64 * (layer + 1); ++run)
            mesh.starts[run] += static_cast<std::uint32_t>(mesh.quads.size());
        mesh.quads.insert(mesh.quads.end(), layers[layer].begin(), layers[layer].end());
    }
    mesh.starts.back() = static_cast<std::uint32_t>(mesh.quads.size());
}

}  // namespace

void mesh_blocks(const Surroundings& surroundings, const BlockTypes& types, BlockMesh& mesh,
                 const BlockOptions& options) {
    const Vicinity vicinity(surroundings, types, options.sections);
    Occluders occluders(vicinity, types);
    const auto mesher = std::make_unique<BlockMesher>(occluders, surroundings.key.level, options);
    replace_sections(*mesher, options.sections, mesh);
}

void mesh_flooded_blocks(Occluders& occluders, int level, BlockMesh& mesh, const BlockOptions& options,
                         std::span<std::uint64_t> light_hashes) {
    const auto mesher = std::make_unique<BlockMesher>(occluders, level, options);
    mesher->share_flood(light_hashes);
    replace_sections(*mesher, options.sections, mesh);
}

}  // namespace karst
