// How `karst-bench --check` finds the floor of a row.
#include "floors.h"

#include <gtest/gtest.h>

#include <stdexcept>

namespace karst::bench {
namespace {

TEST(Floors, ARowTakesTheFloorOfTheLongestNameThatCoversIt) {
    const Floors floors(R"(
| Name | Ratio | Floor | Aim |
|---|---|---|---|
| `store/carve` | 5.0 / 5.0 | 3 | 10 |
| `store/carve`, another peer | 9 | 7 | 10 |
| `light/*` | 2 | 1 | 2 |
| `light/roof/opened` | 2 | 0.25 | 2 |
| `light/flicker` | 2 | none | 2 |

| Name | Time | Size |
|---|---|---|
| `job/load` | 4 | 11 |

| Name | Floor |
|---|---|
| `scale/data` | 0.6 |)");
    EXPECT_EQ(floors.of("store/carve/hills"), 3);
    EXPECT_EQ(floors.of("light/roof/closed"), 1);
    EXPECT_EQ(floors.of("light/roof/opened"), 0.25);
    EXPECT_EQ(floors.of("scale/data"), 0.6);
    for (const char* const row : {"store/carve-torus/hills", "light/flicker/room", "job/load", "store"})
        EXPECT_FALSE(floors.of(row).has_value()) << row;
}

TEST(Floors, AFloorThatIsUnclearIsRefused) {
    for (const char* const lines : {"| `a` | 2 or 3 |", "| `a` |", "| `a` | 1 |\n| `a/*` | 2 |"})
        EXPECT_THROW(Floors(std::string("| Name | Floor |\n") + lines), std::runtime_error) << lines;
}

}  // namespace
}  // namespace karst::bench
