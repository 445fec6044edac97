// The shapes of voxel bodies: those that follow a change against those made afresh, and both against plain
// sums.
#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <set>

#include "physics/bodies/islands.h"
#include "physics/bodies/voxel_shape.h"
#include "physics/collision/box_merger.h"
#include "physics/stage.h"

namespace karst::test {
namespace {

using physics::BodyShape;
using physics::Bounds;
using physics::Piece;
using physics::Vec;
using physics::VoxelShape;
using SharedShape = std::shared_ptr<const VoxelShape>;

/// It straddles sections, and the border of a chunk.
constexpr Box quarry{{-9, -5, 3}, {27, 19, 25}};

/// The usual materials, in which gold is heavy and clay is the lower half of a voxel.
MaterialTable mixed_materials(float gold_density = 9000) {
    MaterialTable table = scene_of({}).materials;
    must(table.replace(gold, {.name = "gold", .density = gold_density, .friction = 0.2f}));
    must(table.replace(clay,
                       {.name = "clay", .shape = BlockShape::boxes, .boxes = {{{0, 0, 0}, {1, 0.5f, 1}}}}));
    return table;
}

/// Fills or empties a box, cuts a thin slice, or scatters single voxels.
void disturb(Volume& volume, Random& random) {
    const auto id = static_cast<MaterialId>(random.integer(stone, gold + 1));
    const VoxelPos at = random.voxel(quarry);
    const glm::ivec3 size = random.voxel(Box::cube({1, 1, 1}, 12)).vec();
    Box slice = quarry;
    switch (random.integer(0, 6)) {
        case 0: fill(volume, boxed(at, size), id); break;
        case 1:
            slice.min.x = at.x;
            slice.max.x = at.x + 1;
            fill(volume, slice, air);
            break;
        case 2:
            for (int i = 0; i < 30; ++i) volume.set(random.voxel(Box::cube(at, 6)), i % 2 == 0 ? id : air);
            break;
        default: fill(volume, boxed(at - size, 2 * size), air);
    }
}

Volume full_quarry() {
    Volume volume;
    fill(volume, quarry, stone);
    return volume;
}

auto boxes_of(const physics::Collider& collider) {
    std::vector<std::tuple<Vec, Vec, int>> found;
    collider.find([](const Bounds& /*all*/) { return true; },
                  [&](const Piece& piece) { found.emplace_back(piece.center, piece.half, piece.open); });
    return found;
}

auto numbers_of(const BodyShape& shape) {
    std::vector<std::pair<Vec, double>> floats;
    floats.reserve(shape.floats.size());
    for (const physics::Float& each : shape.floats) floats.emplace_back(each.center, each.volume);
    return std::tuple(shape.mass, shape.center, shape.inertia, shape.friction, shape.core,
                      shape.collider_origin, shape.float_size, floats, boxes_of(shape.collider));
}

/// With a turned box.
auto contacts_of(const physics::Collider& collider, Vec where) {
    const physics::Collider tool({Piece{Vec(0), Vec(3, 1, 2)}});
    const glm::dmat3 turn = glm::mat3_cast(glm::normalize(glm::dquat(3, 1, 2, 0.5)));
    std::vector<physics::Contact> contacts;
    physics::find_contacts({&tool, {turn, where}}, {&collider, {}}, 0.05, contacts);
    std::multiset<std::array<double, 5>> found;
    for (const physics::Contact& c : contacts)
        found.insert({c.distance, c.point.x, c.point.y, c.point.z, c.normal.y});
    return found;
}

physics::Collider in_one_hierarchy(const physics::Collider& collider) {
    std::vector<Piece> pieces;
    collider.find([](const Bounds& /*all*/) { return true; },
                  [&](const Piece& piece) { pieces.push_back(piece); });
    return physics::Collider(pieces);
}

void expect_the_sums_of_its_voxels(const BodyShape& shape, const Volume& volume,
                                   const MaterialTable& materials, const VoxelShape::Units& units) {
    double mass = 0;
    double solid = 0;
    Vec moment(0);
    Vec solid_moment(0);
    glm::dmat3 inertia(0);
    volume.for_each_solid([&](VoxelPos p, MaterialId id) {
        if (id == water) return;
        const Vec size = Vec(1, id == clay ? 0.5 : 1, 1) * units.scale;
        const Vec arm = Vec(p.vec()) * units.scale + 0.5 * size - shape.center;
        const double room = size.x * size.y * size.z;
        const double kilograms = materials[id].density * room * std::pow(units.voxel_size, 3);
        mass += kilograms;
        moment += kilograms * arm;
        solid += room;
        solid_moment += room * arm;
        inertia += kilograms * (glm::dmat3(glm::dot(arm, arm)) - glm::outerProduct(arm, arm));
        for (int i = 0; i < 3; ++i)
            inertia[i][i] += kilograms * (glm::dot(size, size) - size[i] * size[i]) / 12;
    });
    EXPECT_NEAR(shape.mass / mass, 1, 1e-10);
    EXPECT_LT(glm::length(moment / mass), 1e-9);
    for (int i = 0; i < 3; ++i) EXPECT_LT(glm::distance(shape.inertia[i], inertia[i]), 1e-9 * inertia[i][i]);
    for (const physics::Float& each : shape.floats) {
        solid -= each.volume;
        solid_moment -= each.volume * each.center;
    }
    EXPECT_NEAR(solid, 0, 1e-6);
    EXPECT_LT(glm::length(solid_moment), 1e-5);
    EXPECT_LT(glm::length(shape.center + shape.collider_origin), 1e-9);
}

void expect_the_parts_of_a_flood_fill(const VoxelShape& shape, const Volume& volume) {
    std::vector<physics::Island> expected = physics::islands_in(
        volume.bounds(), [&](VoxelPos p) { return volume.get(p) != air; }, 1000, SIZE_MAX);
    std::vector<physics::Island> found;
    for (const Volume& part : shape.parts()) {
        physics::Island& island = found.emplace_back();
        part.for_each_solid([&](VoxelPos p, MaterialId id) {
            if (id == volume.get(p)) island.push_back(p);
        });
    }
    EXPECT_TRUE(std::ranges::is_sorted(found, std::greater(), [](const physics::Island& island) {
        return std::pair(island.size(), island.at(0));
    }));
    for (std::vector<physics::Island>* const islands : {&expected, &found}) {
        for (physics::Island& island : *islands) std::ranges::sort(island);
        std::ranges::sort(*islands);
    }
    EXPECT_TRUE(found == expected) << found.size() << " parts, against " << expected.size();
}

TEST(VoxelShapes, ThatFollowChangesEqualThoseMadeAfresh) {
    const MaterialTable materials = mixed_materials();
    std::size_t most_parts = 0;
    std::size_t contacts = 0;
    for (unsigned seed = 1; seed <= 4; ++seed) {
        const VoxelShape::Units units =
            seed % 2 == 0 ? VoxelShape::Units{{0.7, 1.3, 2}, 0.5} : VoxelShape::Units();
        Random random(seed);
        Volume volume = full_quarry();
        SharedShape shape;
        for (int round = 0; round < 40 && !HasFailure(); ++round) {
            SCOPED_TRACE(fmt::format("seed {}, round {}", seed, round));
            disturb(volume, random);
            shape = must(VoxelShape::make(volume, materials, units, shape));
            const BodyShape geometry = shape->geometry().value();
            const SharedShape fresh = must(VoxelShape::make(volume, materials, units));
            EXPECT_TRUE(numbers_of(geometry) == numbers_of(fresh->geometry().value()));
            EXPECT_EQ(shape->materials(), fresh->materials());
            expect_the_sums_of_its_voxels(geometry, volume, materials, units);
            expect_the_parts_of_a_flood_fill(*shape, volume);
            const Vec where = random.point(quarry) * units.scale;
            const auto touched = contacts_of(geometry.collider, where);
            EXPECT_EQ(touched, contacts_of(in_one_hierarchy(fresh->geometry()->collider), where));
            contacts += touched.size();
            most_parts = std::max(most_parts, shape->parts().size());
        }
    }
    EXPECT_GT(most_parts, 5u);
    EXPECT_GT(contacts, 100u);
}

TEST(VoxelShapes, HoldTogetherByACornerAcrossEveryBorderOfASection) {
    const MaterialTable materials = mixed_materials();
    for_each_voxel(Box::cube({-1, -1, -1}, 3), [&](VoxelPos side) {
        const VoxelPos inside = VoxelPos::from((side.vec() + 1) * 15 / 2);
        const glm::ivec3 step = glm::mix(side.vec(), glm::ivec3(1), glm::equal(side.vec(), glm::ivec3(0)));
        for (const int gap : {1, 2}) {
            Volume volume;
            volume.set(inside + gap * step, stone);
            const SharedShape earlier = must(VoxelShape::make(volume, materials, {}));
            volume.set(inside, stone);
            EXPECT_EQ(must(VoxelShape::make(volume, materials, {}, earlier))->parts().size(), gap);
        }
    });
}

TEST(VoxelShapes, TakeNothingFromOneOfOtherMaterialsOrUnitsOrFarAway) {
    Volume volume = full_quarry();
    fill(volume, boxed({0, 0, 5}, {3, 3, 3}), gold);
    const MaterialTable materials = mixed_materials();
    const auto expected = numbers_of(must(VoxelShape::make(volume, materials, {}))->geometry().value());
    Volume far;
    fill(far, boxed({1'000'000, 0, 0}, {20, 20, 20}), stone);
    for (const auto& earlier :
         {VoxelShape::make(volume, mixed_materials(50), {}), VoxelShape::make(volume, materials, {Vec(2)}),
          VoxelShape::make(far, materials, {})}) {
        const SharedShape shape = must(VoxelShape::make(volume, materials, {}, earlier.value()));
        EXPECT_TRUE(numbers_of(shape->geometry().value()) == expected);
    }
}

/// Whether a face of a whole cube is open, where the only other shape is clay's.
bool face_is_open(const Volume& volume, VoxelPos p, int face) {
    const MaterialId beside = volume.get(p + normal_of(static_cast<Face>(face)));
    return beside == air || beside == water || (beside == clay && face != 3);
}

/// Takes a piece's cubes out of `left`, and counts what is wrong about them.
int faults_of(const Piece& piece, VoxelPos origin, const Volume& volume, std::set<VoxelPos>& left) {
    const Box box{origin + glm::ivec3(piece.bounds().min), origin + glm::ivec3(piece.bounds().max)};
    int faults = 0;
    for_each_voxel(box, [&](VoxelPos p) {
        if (left.erase(p) == 0) ++faults;
        for (int face = 0; face < 6; ++face) {
            const bool is_outer = !box.contains(p + normal_of(static_cast<Face>(face)));
            if (is_outer && face_is_open(volume, p, face) != ((piece.open >> face & 1) != 0)) ++faults;
        }
    });
    return faults;
}

TEST(VoxelShapes, BoxesHoldEachCubeOnceAndKnowTheirOpenFaces) {
    const MaterialTable materials = mixed_materials();
    Random random(9);
    Volume volume = full_quarry();
    for (int round = 0; round < 60; ++round) {
        disturb(volume, random);
        const Box region =
            boxed(random.voxel(quarry) - glm::ivec3(8), random.voxel(Box::cube({1, 1, 1}, 22)).vec());
        std::set<VoxelPos> left;
        for_each_voxel(region, [&](VoxelPos p) {
            if (volume.get(p) == stone || volume.get(p) == gold) left.insert(p);
        });
        physics::Voxels voxels(volume, materials);
        for (const Piece& piece : physics::pieces_in(voxels, region).pieces) {
            if (piece.half.y < 0.5) continue;
            ASSERT_EQ(faults_of(piece, region.min, volume, left), 0) << round;
        }
        ASSERT_TRUE(left.empty()) << round;
    }
}

TEST(VoxelShapes, OfChippedBodiesEqualThoseOfNewOnesThroughUndoAndRedo) {
    Stage stage(scene_of({}), glm::dvec3(0), {.gravity = glm::dvec3(0)});
    const Pose pose{{3.3, -2.1, 0.7}, rotation_from_degrees(20, 50, -10), {1, 0.8, 1.5}};
    stage.body_of({.model = stage.world.models().add(filled({40, 5, 18})), .pose = pose});
    const glm::dquat turn(pose.rotation.w, pose.rotation.x, pose.rotation.y, pose.rotation.z);
    const auto in_world = [&](Vec p) { return pose.position + turn * (p * pose.scale); };
    std::set<VoxelPos> left;
    for_each_voxel(boxed({}, {40, 5, 18}), [&](VoxelPos p) { left.insert(p); });
    Random random(3);
    for (int round = 0; round < 30; ++round) {
        const Vec center = in_world(random.point(boxed({}, {40, 5, 18})));
        must(stage.physics.carve(Solid::sphere(4.5), {center}));
        std::erase_if(left,
                      [&](VoxelPos p) { return glm::distance(in_world(Vec(p.vec()) + 0.5), center) < 4.5; });
        if (round % 3 == 0) {
            ASSERT_TRUE(must(stage.world.undo()) && stage.physics.store() && must(stage.world.redo()));
        }

        Stage afresh(scene_of({}));
        double mass = 0;
        for (const InstanceId id : stage.physics.bodies()) {
            const Instance& instance = stage.world.models().instances().at(id);
            const ModelId model =
                afresh.world.models().add(stage.world.models().models().at(instance.model)->models[0]);
            const InstanceId twin = afresh.body_of({.model = model, .pose = instance.pose});
            ASSERT_EQ(stage.state(id).mass, afresh.state(twin).mass) << round;
            ASSERT_LT(glm::distance(stage.center(id), afresh.center(twin)), 1e-9) << round;
            mass += stage.state(id).mass;
        }
        ASSERT_NEAR(mass, 1200.0 * static_cast<double>(left.size()), 1e-3) << round;
    }
    EXPECT_GT(stage.physics.bodies().size(), 1u);
}

}  // namespace
}  // namespace karst::test
