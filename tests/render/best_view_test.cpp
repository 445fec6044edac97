// The side that `best_orbit` chooses, for small models that are built to face each way in turn.
#include "karst/render/best_view.h"

#include "support/helpers.h"

namespace karst::test {
namespace {

using Parts = std::vector<std::pair<Box, MaterialId>>;

/// Turns boxes about Y, by quarter turns that each add 90 to the yaw of their front.
Snapshot turned_model(const Parts& parts, int quarters = 0) {
    Volume volume;
    for (auto [box, id] : parts) {
        for (int i = 0; i < quarters; ++i)
            box = {{box.min.z, box.min.y, -box.max.x}, {box.max.z, box.max.y, -box.min.x}};
        fill(volume, box, id);
    }
    return Snapshot::build(volume).value();
}

/// Whichever way the model is turned, the view must be within `least_cosine` of its front.
void expect_seen_from(const Parts& parts, double front_deg, double least_cosine) {
    for (int quarters = 0; quarters < 4; ++quarters) {
        const Orbit chosen{best_orbit(turned_model(parts, quarters)).yaw_deg, 0};
        EXPECT_GT(glm::dot(chosen.direction(), Orbit{front_deg + 90 * quarters, 0}.direction()), least_cosine)
            << quarters;
    }
}

TEST(BestOrbit, ShowsAFiguresFaceThoughItsBackIsStriped) {
    Parts figure{{{{-4, 0, -3}, {4, 10, 3}}, 1}, {{{-3, 10, -3}, {3, 16, 3}}, 2},
                 {{{-2, 10, 2}, {2, 15, 3}}, 3}, {{{-2, 13, 2}, {-1, 14, 3}}, 4},
                 {{{1, 13, 2}, {2, 14, 3}}, 4},  {{{-1, 11, 2}, {1, 12, 3}}, 5}};
    for (int y = 0; y < 10; y += 2) figure.push_back({{{-4, y, -3}, {4, y + 1, -2}}, 2});
    expect_seen_from(figure, 0, 0.5);
    EXPECT_EQ(best_orbit(turned_model(figure)).yaw_deg, Orbit().yaw_deg);
}

TEST(BestOrbit, LooksIntoARoomThoughItsWallsAreChequeredOutside) {
    Parts room{{{{0, 0, 0}, {24, 1, 24}}, 1}, {{{0, 0, 0}, {24, 20, 2}}, 2},  {{{0, 0, 0}, {2, 20, 24}}, 2},
               {{{2, 1, 2}, {8, 12, 5}}, 4},  {{{12, 1, 2}, {20, 4, 12}}, 5}, {{{2, 1, 14}, {6, 6, 20}}, 4}};
    for (int along = 0; along < 24; ++along) {
        for (int y = along % 2; y < 20; y += 2) {
            room.emplace_back(Box::cube({along, y, 0}, 1), 3);
            room.emplace_back(Box::cube({0, y, along}, 1), 3);
        }
    }
    expect_seen_from(room, 45, 0.9);
}

TEST(BestOrbit, ShowsFlatThingsBroadly) {
    const Parts sign{{{{0, 0, 0}, {30, 30, 1}}, 1}};
    for (const int quarters : {0, 1}) {
        const glm::dvec3 view = best_orbit(turned_model(sign, quarters)).direction();
        EXPECT_GT(std::abs(quarters == 0 ? view.z : view.x), 0.7);
    }
    EXPECT_EQ(best_orbit(turned_model(sign)).pitch_deg, Orbit().pitch_deg);
    EXPECT_EQ(best_orbit(turned_model({{{{0, 0, 0}, {30, 2, 30}}, 1}})).pitch_deg, 45);
}

TEST(BestOrbit, KeepsThePreferredViewWhereAllSidesAreAlike) {
    for (const Snapshot& voxels : {Snapshot(), turned_model({{Box::cube({}, 9), 1}})}) {
        EXPECT_EQ(best_orbit(voxels, {200, 10}).yaw_deg, 200);
        EXPECT_EQ(best_orbit(voxels, {200, 10}).pitch_deg, 10);
    }
}

}  // namespace
}  // namespace karst::test
