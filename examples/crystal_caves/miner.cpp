#include "miner.h"

#include <glm/geometric.hpp>
#include <numbers>

namespace {

using namespace karst;

/// The figure is 28 of its own voxels tall, and faces +Z.
constexpr double voxel_metres = 1.75 / 28;
constexpr glm::vec3 skin{0.75f, 0.42f, 0.28f}, shirt{0.55f, 0.06f, 0.04f}, denim{0.05f, 0.12f, 0.35f},
    leather{0.1f, 0.05f, 0.02f}, helmet{0.9f, 0.6f, 0.03f}, steel{0.5f}, black{0.01f};

struct Block {
    Box box;
    glm::vec3 color;
    glm::vec3 emission{0};
};

/// Its origin is the joint that it turns about.
ModelSet part(std::initializer_list<Block> blocks) {
    ModelSet set{.materials = {}, .models = {Volume()}, .nodes = {{.models = {{0, 0}}}}};
    for (const Block& block : blocks) {
        const MaterialId id =
            must(set.materials.add({std::to_string(set.materials.size()), block.color, block.emission}));
        for_each_voxel(block.box, [&](VoxelPos p) { set.models[0].set(p, id); });
    }
    return set;
}

}  // namespace

Miner::Miner(Models& models, double voxel_size)
    : models_(models), scale_(voxel_metres / voxel_size), root_(must(models.place({}))) {
    const auto attach = [&](InstanceId parent, glm::dvec3 joint, const ModelSet& set) {
        return must(models.place({must(models.add(set)), {joint}, parent}));
    };
    body_ = attach(root_, {0, 11, 0},
                   part({{{{-4, 0, -2}, {4, 9, 2}}, shirt},
                         {{{-4, 0, -2}, {4, 3, 2}}, denim},
                         {{{-3, 2, -5}, {3, 8, -2}}, leather},
                         {{{-1, 8, -5}, {1, 10, -3}}, helmet, {4, 2, 0.6f}}}));
    attach(body_, {0, 9, 0},
           part({{{{-3, 0, -3}, {3, 6, 3}}, skin},
                 {{{-3, 2, -3}, {3, 5, -1}}, leather},
                 {{{-2, 3, 2}, {-1, 4, 3}}, black},
                 {{{1, 3, 2}, {2, 4, 3}}, black},
                 {{{-4, 5, -4}, {4, 6, 5}}, helmet},
                 {{{-3, 6, -3}, {3, 8, 3}}, helmet},
                 {{{-1, 6, 3}, {1, 8, 5}}, black},
                 {{{-1, 6, 5}, {1, 8, 6}}, helmet, {300, 240, 150}}}));
    const ModelSet arm = part({{{{-1, -9, -1}, {1, 1, 1}}, skin}, {{{-1, -5, -1}, {1, 1, 1}}, shirt}});
    const ModelSet leg = part({{{{-2, -11, -2}, {2, 0, 2}}, denim}, {{{-2, -11, -2}, {2, -9, 3}}, leather}});
    for (const int side : {0, 1}) {
        arms_[side] = attach(body_, {10 * side - 5, 8, 0}, arm);
        legs_[side] = attach(root_, {4 * side - 2, 11, 0}, leg);
    }
    attach(arms_[0], {0, -8, 0},
           part({{{{0, 0, -2}, {1, 1, 10}}, leather}, {{{0, -4, 8}, {1, 5, 10}}, steel}}));
}

void Miner::bend(InstanceId joint, double degrees) {
    must(models_.move(joint,
                      {models_.instances().at(joint).pose.position, rotation_from_degrees(degrees, 0, 0)}));
}

void Miner::pose(const Character& character, double heading, double swing, double seconds) {
    const double pace = std::hypot(character.velocity.x, character.velocity.z) / scale_ * voxel_metres;
    stride_ += 2.2 * pace * seconds;
    const double step = std::min(10 * pace, 45.0) * std::sin(stride_);
    const double raised = std::sin(std::numbers::pi * swing * swing);
    must(models_.move(root_, {character.position, rotation_from_degrees(0, heading, 0), glm::dvec3(scale_)}));
    bend(body_, (character.swimming ? 25 : 1.5 * pace) - 10 * raised);
    bend(legs_[0], step);
    bend(legs_[1], -step);
    bend(arms_[0], swing > 0 ? -30 - 130 * raised : -step);
    bend(arms_[1], character.swimming ? step - 100 : step);
}
