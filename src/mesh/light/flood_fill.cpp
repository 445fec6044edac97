// Flood-fill light, in four channels: sky, red, green and blue. Sky light falls straight down at level 15,
// lamps start at their own level, and each step to a neighbouring cell loses one level, or two in water and
// leaves. The fill is a breadth-first search from the brightest level down. It grows all the lit cells of a
// section at once as rows of bits, and visits only the sections that the last level grew into. Light dies
// within 15 cells, so that of a section follows from the 26 around it and from where the sky shines in. It
// never depends on earlier light, or on the order of edits.
#include "karst/mesh/light.h"

#include <algorithm>
#include <utility>

#include "mesh/light/flood_step.h"
#include "mesh/light/light_planes.h"
#include "mesh/light/sky_columns.h"
#include "mesh/liquid_masks.h"
#include "voxel/cells.h"

namespace karst {
namespace {

constexpr ReachedCells none_reached{};
constexpr ReachedCells all_reached{{}, all_cells, {}};

/// The lamps of one material in one section.
struct LampCells {
    glm::ivec3 place;
    LightLevels glow;
    Rows cells;
};

std::vector<LampCells> find_lamp_cells(const Vicinity& vicinity, const BlockTypes& types,
                                       const Box& sections) {
    std::vector<LampCells> lamps;
    for_each_voxel(sections, [&](VoxelPos p) {
        const auto add_lamps = [&](const Section& section) {
            for_each_value(section, [&](MaterialId id) {
                if (types[id].glow == LightLevels()) return;
                lamps.push_back({p.vec(), types[id].glow, {}});
                to_rows(mask_of(section, id), lamps.back().cells);
            });
        };
        add_lamps(vicinity.section(p.vec()));
        if (vicinity.has_levels()) add_lamps(vicinity.liquid(p.vec()));
    });
    return lamps;
}

/// Returns false, and leaves `cells` alone, if a section has none that dim light. A liquid dims however
/// little of it there is, so that light does not change with its level.
bool find_dimmers(const Vicinity& vicinity, const BlockTypes& types, glm::ivec3 place, Rows& cells) {
    const Section& section = vicinity.section(place);
    const auto dims = [&](MaterialId id) { return types[id].dims; };
    if (!vicinity.has_levels(place)) {
        if (!any_value(section, dims)) return false;
        to_rows(mask_where(section, dims), cells);
        return true;
    }
    const auto flows = [&](MaterialId id) { return has_level(types[id]); };
    VoxelMask mask = mask_where(section, [&](MaterialId id) { return dims(id) || flows(id); });
    const VoxelMask shared = mask_where(vicinity.liquid(place), flows);
    for (int brick = 0; brick < 64; ++brick) mask[brick] |= shared[brick];
    to_rows(mask, cells);
    return true;
}

/// Floods a box of sections, one channel after another. No light enters the box from its sides.
class Flood {
public:
    Flood(Occluders& occluders, const Box& sections) : occluders_(occluders), sections_(sections) {}

    [[nodiscard]] std::unique_ptr<ChannelLevels> from_sky(const SkyAbove& sky) {
        start();
        for (int z = sections_.min.z; z < sections_.max.z; ++z) {
            for (int x = sections_.min.x; x < sections_.max.x; ++x) let_sky_in(columns_over(sky, x, z), x, z);
        }
        for (int level = max_light - 1; level > 0; --level) spread(level);
        return std::move(levels_);
    }

    [[nodiscard]] std::unique_ptr<ChannelLevels> from_lamps(std::span<const LampCells> lamps, int channel) {
        if (std::ranges::none_of(lamps, [&](const LampCells& lamp) { return lamp.glow[channel] > 0; }))
            return nullptr;
        start();
        for (int level = max_light; level > 0; --level) {
            for (const LampCells& lamp : lamps) {
                if (lamp.glow[channel] == level) light_lamp(lamp);
            }
            spread(level);
        }
        return std::move(levels_);
    }

private:
    static constexpr int side = NearSections::side + 2;  // With a shell of dark sections.
    static constexpr std::array<int, 6> to_neighbor{-1, 1, -side, side, -side* side, side* side};

    static constexpr int node_of(glm::ivec3 p) { return p.x + 2 + side * (p.y + 2 + side * (p.z + 2)); }
    static constexpr glm::ivec3 place_of(int node) {
        return {node % side - 2, node / side % side - 2, node / side / side - 2};
    }

    /// The memory for a section that light enters. A step reads one of `cells` and writes the other.
    struct Buffers {
        std::array<ReachedCells, 2> cells;
        Rows dimmers, due;
    };

    /// What the search knows of a section.
    struct Node {
        const ReachedCells* reached = &none_reached;
        Buffers* buffers = nullptr;
        bool enterable = false;  // It is in the box, and may have open cells that are dark.
        bool queued = false;
        bool has_dimmers = false, has_due = false;

        [[nodiscard]] ReachedCells& spare() const {
            return buffers->cells[reached == buffers->cells.data() ? 1 : 0];
        }
        [[nodiscard]] const Rows& dimmers() const { return has_dimmers ? buffers->dimmers : no_cells; }
        Rows& due() {
            if (!std::exchange(has_due, true)) buffers->due = {};
            return buffers->due;
        }
    };

    void start() {
        levels_ = std::make_unique<ChannelLevels>();
        nodes_ = {};
        queue_.clear();
        buffers_used_ = 0;
        for_each_voxel(sections_, [&](VoxelPos p) { nodes_[node_of(p.vec())].enterable = true; });
    }

    SectionLevels& levels_at(glm::ivec3 place) { return (*levels_)[NearSections::index_of(place)]; }

    /// The node of a section, with its buffers.
    Node& enter(glm::ivec3 place) {
        Node& node = nodes_[node_of(place)];
        if (node.buffers != nullptr) return node;
        node.buffers = &(*buffers_)[buffers_used_++];
        for (ReachedCells& cells : node.buffers->cells) cells.margin_before = cells.margin_after = {};
        node.has_dimmers =
            find_dimmers(occluders_.vicinity(), occluders_.types(), place, node.buffers->dimmers);
        return node;
    }

    void enqueue(int node) {
        if (!std::exchange(nodes_[node].queued, true)) queue_.push_back(node);
    }

    void enqueue_neighbors(int node, unsigned faces) {
        for_each_bit(faces, [&](int face) {
            if (nodes_[node + to_neighbor[face]].enterable) enqueue(node + to_neighbor[face]);
        });
    }

    void let_sky_in(SectionColumns columns, int x, int z) {
        const Vicinity& vicinity = occluders_.vicinity();
        for (int y = 7; y >= sections_.max.y; --y)
            shine_through(vicinity.section({x, y, z}), vicinity.liquid({x, y, z}), occluders_.types(),
                          columns);
        for (int y = sections_.max.y - 1; y >= sections_.min.y && columns != SectionColumns{}; --y) {
            const glm::ivec3 place(x, y, z);
            if (&occluders_.at(place) == &all_cells) return;
            light_from_above(place, columns);
            enqueue(node_of(place));
            enqueue_neighbors(node_of(place), 0b111111);
        }
    }

    void light_from_above(glm::ivec3 place, SectionColumns& columns) {
        SectionLevels& levels = levels_at(place);
        levels.level = max_light;
        if (occluders_.vicinity().section(place).is(air) &&
            std::ranges::count(columns, 0xFFFF) == section_side) {
            nodes_[node_of(place)].reached = &all_reached;
            nodes_[node_of(place)].enterable = false;
            return;
        }
        Node& node = enter(place);
        ReachedCells& lit = node.spare();
        levels.even = shine_into(occluders_.at(place), node.dimmers(), columns, lit.rows);
        levels.planes = std::make_unique_for_overwrite<LevelPlanes>();
        levels.planes->fill(lit.rows);
        node.reached = &lit;
        node.enterable = !levels.even;
    }

    void light_lamp(const LampCells& lamp) {
        Node& node = enter(lamp.place);
        Rows& due = node.due();
        for (std::size_t row = 0; row < due.size(); ++row) due[row] |= lamp.cells[row];
        node.enterable = true;
        enqueue(node_of(lamp.place));
    }

    /// Finds the cells of one section that have `level`, and leaves all that is reached in its spare buffer.
    FloodGrowth step(int index, int level) {
        const glm::ivec3 place = place_of(index);
        const Rows& occluders = occluders_.at(place);
        if (&occluders == &all_cells && !nodes_[index].has_due) nodes_[index].enterable = false;
        if (!nodes_[index].enterable) return {};
        Node& node = enter(place);
        FloodStep inputs{
            {}, &occluders, node.has_due || node.has_dimmers ? &node.due() : nullptr, &node.dimmers()};
        for (int face = 0; face < 6; ++face) inputs.reached[face] = nodes_[index + to_neighbor[face]].reached;
        inputs.reached.back() = node.reached;
        const FloodGrowth growth = take_step(inputs, node.spare().rows);
        node.has_due = growth.more_due || node.has_dimmers;
        if (!growth.grew) return growth;
        SectionLevels& levels = levels_at(place);
        if (!levels.planes) levels.planes = std::make_unique<LevelPlanes>();
        levels.even = false;
        record_level(node.reached->rows, node.spare().rows, level, *levels.planes);
        return growth;
    }

    void spread(int level) {
        // Every step must see the last level, so what they find is published only after all of them.
        stepped_.clear();
        for (const int node : queue_) {
            nodes_[node].queued = false;
            const FloodGrowth growth = step(node, level);
            if (growth.grew || growth.more_due) stepped_.emplace_back(node, growth.faces);
        }
        queue_.clear();
        for (const auto& [node, faces] : stepped_) {
            nodes_[node].reached = &nodes_[node].spare();
            enqueue(node);
            enqueue_neighbors(node, faces);
        }
    }

    using AllBuffers = std::array<Buffers, NearSections::count>;

    Occluders& occluders_;
    Box sections_;
    std::unique_ptr<ChannelLevels> levels_;
    std::array<Node, std::size_t{side} * side * side> nodes_;
    std::unique_ptr<AllBuffers> buffers_ = std::make_unique_for_overwrite<AllBuffers>();
    std::size_t buffers_used_ = 0;
    std::vector<int> queue_;
    std::vector<std::pair<int, unsigned>> stepped_;  // Nodes, and the faces at which they grew.
};

}  // namespace

ChunkLight LightPlanes::flood(Occluders& occluders, const SkyAbove& sky, SectionMask sections) {
    auto light = std::make_shared<LightPlanes>();
    if (sections != 0) {
        const Box flooded = grown(bounds_of(sections), glm::ivec3(1));
        const std::vector<LampCells> lamps =
            find_lamp_cells(occluders.vicinity(), occluders.types(), flooded);
        Flood flood(occluders, flooded);
        light->channels[LightLevels::sky] = flood.from_sky(sky);
        for (int channel = LightLevels::red; channel <= LightLevels::blue; ++channel)
            light->channels[channel] = flood.from_lamps(lamps, channel);
    }
    return ChunkLight(std::move(light));
}

ChunkLight::ChunkLight(const Surroundings& surroundings, const SkyAbove& sky, const BlockTypes& types,
                       SectionMask sections) {
    const Vicinity vicinity(surroundings, types, sections);
    Occluders occluders(vicinity, types);
    *this = LightPlanes::flood(occluders, sky, sections);
}

LightLevels ChunkLight::get(glm::ivec3 cell) const {
    const int section = NearSections::index_of(cell >> 4);
    const int row = (cell.y & 15) + section_side * (cell.z & 15);
    unsigned bits = 0;
    for (int channel = 0; channel < light_channels; ++channel) {
        if (!planes_->channels[channel]) continue;
        const LevelPlanes& planes = (*planes_->channels[channel])[section].cells();
        for (int bit = 0; bit < level_bits; ++bit)
            bits |= (planes[bit][row] >> (cell.x & 15) & 1u) << (level_bits * channel + bit);
    }
    return {static_cast<std::uint16_t>(bits)};
}

}  // namespace karst
