// What the tests of the C API share. They also link the C++ library, a separate copy, for its answers.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "karst/c/karst.h"
#include "support/scratch_folder.h"

#define EXPECT_OK(call) EXPECT_EQ(call, KARST_OK) << karst_last_error()
#define ASSERT_OK(call) ASSERT_EQ(call, KARST_OK) << karst_last_error()
/// The call gives this code, and a message with these words.
#define EXPECT_FAILS(call, code, words) EXPECT_TRUE(::karst::test::failed(call, code, words))

namespace karst::test {

inline testing::AssertionResult failed(karst_result got, karst_result code, const std::string& words) {
    const std::string message = karst_last_error();
    if (got == code && message.find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it gave " << got << ": " << message;
}

template <class T>
T defaults(karst_result (*fill)(T*, size_t)) {
    T value{};
    EXPECT_OK(fill(&value, sizeof value));
    return value;
}

inline karst_material named(const char* name, int opacity = KARST_OPAQUE) {
    karst_material material = defaults(karst_default_material);
    material.name = name;
    material.opacity = opacity;
    return material;
}

inline constexpr uint16_t stone = 1, glass = 2, leaves = 3;

/// Stone below y = 0, without end.
inline int32_t flat_ground(void* /*user*/, const karst_chunk* chunk) {
    if (chunk->origin.y < 0) chunk->ids[0] = stone;
    return KARST_CHUNK_UNIFORM;
}

/// Each test gets options with three materials, and whatever world it leaves in `world` is destroyed.
class CApi : public testing::Test {
protected:
    CApi() {
        options.threads = 2;
        options.materials = materials.data();
        options.material_count = 3;
        options.generator_name = "test";
    }
    ~CApi() override { karst_world_destroy(world, true); }

    void create(karst_generate_fn generate = nullptr) {
        options.generate = generate;
        EXPECT_OK(karst_world_create(&options, &world));
    }

    /// With one level, which has loaded on return.
    [[nodiscard]] karst_loader load(int mesher = KARST_MESHER_NONE) const {
        karst_loader_options settings = defaults(karst_default_loader_options);
        settings.mesher = mesher;
        settings.view_distance = 64;
        settings.chunks_across = mesher == KARST_MESHER_NONE ? 2 : 6;
        karst_loader loader{};
        EXPECT_OK(karst_loader_create(world, &settings, &loader));
        EXPECT_OK(karst_world_wait(world, nullptr));
        return loader;
    }

    /// In one commit.
    void fill(karst_box box, uint16_t id, uint32_t author = 0, bool join_last = false) const {
        const std::vector<uint16_t> ids(volume_of(box), id);
        karst_edit edit{};
        EXPECT_OK(karst_edit_create(world, &edit));
        EXPECT_OK(karst_edit_write(edit, box, ids.data(), ids.size()));
        EXPECT_OK(karst_edit_commit(edit, author, join_last));
        EXPECT_OK(karst_edit_destroy(edit));
    }

    [[nodiscard]] uint16_t at(karst_voxel voxel) const {
        uint16_t id = 0;
        EXPECT_OK(karst_world_get(world, voxel, &id));
        return id;
    }

    [[nodiscard]] std::vector<uint16_t> read(karst_box box) const {
        std::vector<uint16_t> ids(volume_of(box));
        EXPECT_OK(karst_world_read(world, box, ids.data(), ids.size()));
        return ids;
    }

    [[nodiscard]] karst_world_info info() const {
        karst_world_info result{};
        EXPECT_OK(karst_world_get_info(world, &result, sizeof result));
        return result;
    }

    [[nodiscard]] std::vector<karst_problem> problems() const {
        const karst_problem* first = nullptr;
        size_t count = 0;
        EXPECT_OK(karst_world_take_problems(world, &first, &count));
        return {first, first + count};
    }

    static size_t volume_of(karst_box box) {
        return static_cast<size_t>(box.max.x - box.min.x) * (box.max.y - box.min.y) * (box.max.z - box.min.z);
    }

    ScratchUserFolder folder;
    std::array<karst_material, 3> materials{named("stone"), named("glass", KARST_TRANSLUCENT),
                                            named("leaves", KARST_CUT_OUT)};
    karst_world_options options = defaults(karst_default_world_options);
    karst_world world{};
};

}  // namespace karst::test
