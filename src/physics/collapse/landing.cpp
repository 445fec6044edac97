// Each voxel goes to the cell that holds its centre. A turned grid puts two centres in some cells and none in
// others, so those that find their cell taken then fill the gaps nearby, or else go on the piece's outside.
#include "physics/collapse/landing.h"

#include "brush/tile.h"
#include "physics/bodies/piece_distances.h"
#include "physics/collapse/terrain_edit.h"
#include "voxel/nearness.h"

namespace karst::physics::collapse {
namespace {

VoxelPos cell_at(Vec point) {
    return Bounds{point, point}.voxels().min;
}

Vec center_of(VoxelPos p) {
    return Vec(p.vec()) + 0.5;
}

/// The steps to the cells within five voxels, the shortest first.
const std::vector<glm::ivec3>& steps_nearby() {
    static const std::vector<glm::ivec3> steps = [] {
        const auto square = [](glm::ivec3 v) { return v.x * v.x + v.y * v.y + v.z * v.z; };
        std::vector<glm::ivec3> all;
        for_each_voxel(Box::cube({-5, -5, -5}, 11), [&](VoxelPos p) {
            if (square(p.vec()) <= 25) all.push_back(p.vec());
        });
        std::ranges::sort(all, {}, [&](glm::ivec3 v) { return std::tuple(square(v), v.y, v.x, v.z); });
        return all;
    }();
    return steps;
}

class Landing {
public:
    Landing(const Context& context, FrozenGround& ground, const RestingPiece& piece, Rubble& rubble)
        : context_(context), ground_(ground), piece_(piece), rubble_(rubble) {}

    Task run() {
        std::vector<SectionPos> sections;
        piece_.voxels.for_each_section(
            [&](VoxelPos corner, const Section& /*ids*/) { sections.push_back(section_of(corner)); });
        std::vector<VoxelPos> crowded;
        for (const SectionPos section : sections) {
            const Section& ids = ids_at(piece_.voxels, section);
            ids.for_each_nonzero([&](int index, MaterialId id) {
                const VoxelPos source = corner_of(section) + Section::offset_of(index);
                if (!put(source, id, cell_at(piece_.frame(center_of(source))))) crowded.push_back(source);
            });
            co_yield 10 + ids.nonzero_count() / 32;
        }
        for (const VoxelPos source : crowded) {
            if (!put_nearby(source)) co_return;
            co_yield 1 + std::exchange(lookups_, 0) / 64;
        }
        for (const auto& [section, cells] : cells_) {
            add(rubble_.voxels, section, cells.taken);
            if (cells.taken.any()) finish_section(section, cells);
            co_yield 15;
        }
        rubble_.is_complete = true;
    }

private:
    struct Cells {
        SectionBits blocked;  ///< By the terrain, by data, or by rubble.
        SectionBits solid;    ///< The terrain's, and the rubble.
        SectionBits taken;
        Section::Values ids{};
    };

    Cells& cells_of(VoxelPos p) {
        ++lookups_;
        const SectionPos section = section_of(p);
        if (last_ != nullptr && section == last_section_) return *last_;
        const auto [entry, is_new] = cells_.try_emplace(last_section_ = section);
        last_ = &entry->second;
        if (!is_new) return *last_;
        const SectionBits* const solid = ground_.solid(section);
        if (solid == nullptr) {
            last_->blocked = SectionBits::all();
            return *last_;
        }
        last_->solid = *solid;
        last_->blocked =
            *solid | voxels_in_state(ground_.ids(section), MatterState::passable, context_.materials());
        for (const auto& [place, bytes] : must(context_.world.data_in(box_of(section))))
            last_->blocked.set(place);
        return *last_;
    }

    bool is_free(VoxelPos p) { return !cells_of(p).blocked.has(p); }

    bool put(VoxelPos source, MaterialId id, VoxelPos p) {
        Cells& cells = cells_of(p);
        if (cells.blocked.has(p)) return false;
        cells.blocked.set(p);
        cells.solid.set(p);
        cells.taken.set(p);
        cells.ids[Section::index_of(p.x, p.y, p.z)] = id;
        if (!piece_.data) return true;
        if (const auto found = piece_.data->find(source); found != piece_.data->end())
            rubble_.data[p] = found->second;
        return true;
    }

    bool is_beside_solid(VoxelPos p) {
        for (int face = 0; face < 6; ++face) {
            const VoxelPos next = p + normal_of(static_cast<Face>(face));
            if (cells_of(next).solid.has(next)) return true;
        }
        return false;
    }

    [[nodiscard]] bool is_in_another_body(VoxelPos p) const {
        const Vec point = center_of(p);
        return std::ranges::any_of(
            context_.simulation.bodies_meeting({point, point}), [&](const RigidBody* body) {
                if (body->id == piece_.id) return false;
                const Vec local = body->frame.local(point) + body->geometry.center;
                if (body->options.shape) return holds(*body->options.shape, local);
                return body->voxels->volume().get(cell_at(local / body->shape_key.scale)) != air;
            });
    }

    bool put_nearby(VoxelPos source) {
        const MaterialId id = piece_.voxels.get(source);
        const VoxelPos home = cell_at(piece_.frame(center_of(source)));
        for (const glm::ivec3 step : steps_nearby()) {
            const VoxelPos p = home + step;
            if (is_free(p) && piece_.voxels.get(cell_at(piece_.frame.local(center_of(p)))) != air)
                return put(source, id, p);
        }
        for (const glm::ivec3 step : steps_nearby()) {
            const VoxelPos p = home + step;
            if (is_free(p) && is_beside_solid(p) && !is_in_another_body(p)) return put(source, id, p);
        }
        for (VoxelPos p = home; p.y < home.y + largest_body; ++p.y) {
            if (put(source, id, p)) return true;
        }
        return false;
    }

    void finish_section(SectionPos section, const Cells& cells) {
        rubble_.ids[section] = Section(cells.ids);
        if (rubble_.is_grounded) return;
        for_each_section_in(grown(cells.taken.bounds(section), 1), [&](SectionPos next) {
            const SectionBits* const solid = ground_.solid(next);
            if (solid != nullptr && (cells.taken.dilated(next - section) & *solid).any())
                rubble_.is_grounded = true;
        });
    }

    const Context& context_;
    FrozenGround& ground_;
    const RestingPiece& piece_;
    Rubble& rubble_;
    std::map<SectionPos, Cells> cells_;
    SectionPos last_section_;
    Cells* last_ = nullptr;
    Work lookups_ = 0;
};

/// From a point of the world to the piece's surface.
float distance_to(const RestingPiece& piece, Vec point, const MaterialTable& materials) {
    const Vec local = piece.frame.local(point) - 0.5;
    const VoxelPos first = cell_at(local);
    const Vec share = local - Vec(first.vec());
    double distance = 0;
    for_each_voxel(Box::cube(first, 2), [&](VoxelPos p) {
        const Vec weights = glm::mix(1.0 - share, share, Vec(p - first));
        distance += weights.x * weights.y * weights.z * piece.voxels.distance(p, materials);
    });
    return static_cast<float>(distance);
}

/// Gives some voxels of a section the distance to the nearer of the terrain and the piece. A voxel that has
/// ended up on the other side of the piece's surface is put close to that surface.
void unite_distances(Volume& terrain, const RestingPiece& piece, const Rubble& rubble, SectionPos section,
                     const SectionBits& voxels, const MaterialTable& materials) {
    constexpr float close = 0.2f;
    SectionCells cells(terrain.chunk(chunk_holding(section)), index_in_chunk(section));
    const auto added = rubble.ids.find(section);
    voxels.for_each(section, [&](VoxelPos p) {
        const int index = Section::index_of(p.x, p.y, p.z);
        const float united = std::min(signed_distance(cells.nearness[index], cells.ids[index], materials),
                                      distance_to(piece, center_of(p), materials));
        if (added != rubble.ids.end() && added->second.get(index) != air)
            cells.ids[index] = added->second.get(index);
        cells.nearness[index] =
            nearness_of(is_solid(cells.ids[index], materials) == (united < 0) ? united : close);
    });
    set_section(terrain, &Chunk::ids, section, Section(cells.ids));
    set_section(terrain, &Chunk::nearness, section, Section(cells.nearness));
}

Task run_landing(const Context& context, FrozenGround& ground, const RestingPiece& piece, Rubble& rubble) {
    Landing landing(context, ground, piece, rubble);
    co_await landing.run();
}

}  // namespace

Task land(const Context& context, FrozenGround& ground, const RestingPiece& piece, Rubble& rubble) {
    return run_landing(context, ground, piece, rubble);
}

Task blend_distances(const Context& context, const RestingPiece& piece, const Rubble& rubble,
                     std::map<SectionPos, Section>& nearness) {
    const Box reach = intersection(grown(bounds_of_all(rubble.voxels), distance_margin), Box::world());
    Volume terrain = loaded_terrain(context.world, grown(reach, distance_reach));
    SparseBits within_one;
    SparseBits within_two;
    std::set<SectionPos> sections;
    for (const auto& [section, voxels] : rubble.voxels) {
        add_dilated(within_one, section, voxels);
        add_sections_near(sections, section, voxels);
        co_yield 8;
    }
    for (const auto& [section, voxels] : within_one) {
        add_dilated(within_two, section, voxels);
        co_yield 6;
    }
    for (const auto& [section, voxels] : within_two) {
        if (sections.contains(section))
            unite_distances(terrain, piece, rubble, section, voxels, context.materials());
        co_yield 20 + voxels.count() / 8;
    }
    for (const SectionPos section : sections) {
        const Box box = intersection(box_of(section), reach);
        Section::Values values;
        terrain.chunk(chunk_holding(section)).nearness.section(index_in_chunk(section)).unpack(values);
        Tile tile(terrain, grown(box, distance_reach), context.materials());
        solve_into(values, tile, box);
        nearness[section] = Section(values);
        co_yield 10 + std::ssize(tile.distances) / 32;
    }
}

}  // namespace karst::physics::collapse
