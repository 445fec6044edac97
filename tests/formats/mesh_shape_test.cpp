// The geometry of exports.
#include <numbers>
#include <set>

#include "formats/export_fixture.h"
#include "karst/field/generator.h"

namespace karst::test {
namespace {

class ExportShape : public Export {
protected:
    void use_shape(const field::Shape& shape, const Box& region) {
        const Generator generator = Generator::create(shape, content.materials, {.smooth = true}).value();
        content.terrain = {.read = [generator](const Box& box) { return generator.volume(box); },
                           .has_distances = true};
        content.region = region;
        options.mesher = Mesher::smooth;
    }
};

TEST_F(ExportShape, EveryFormatShowsTheOpenFacesInTheirColours) {
    Random random(1);
    const Box box = Box::cube({-5, 59, -70}, 11);
    for_each_voxel(box, [&](VoxelPos p) { voxels.set(p, static_cast<MaterialId>(random.integer(0, 3))); });
    int count = 0;
    int faces = 0;
    voxels.for_each_solid([&](VoxelPos p, MaterialId) {
        ++count;
        for (int face = 0; face < 6; ++face)
            faces += voxels.get(p + normal_of(static_cast<Face>(face))) == air ? 1 : 0;
    });
    for (const std::string name : all_formats) {
        SCOPED_TRACE(name);
        const ReadMesh mesh = exported(name);
        const bool stl = name == "a.stl";
        EXPECT_NEAR(mesh.volume(), count, stl ? 0.05 : 1e-6);
        EXPECT_NEAR(mesh.area(), faces, stl ? 0.1 : 1e-6);
        for (const ReadTriangle& triangle : mesh.triangles) {
            ASSERT_TRUE(near(triangle.normal, glm::normalize(triangle.area())));
            if (stl) continue;
            const Srgb8 color = to_srgb8(content.materials[voxels.get(voxel_behind(triangle))].color);
            ASSERT_TRUE(near(triangle.color, {color.r, color.g, color.b}, 0.01));
        }
    }
}

TEST_F(ExportShape, JoinsFacesAcrossSections) {
    fill(voxels, {{1, 2, 3}, {60, 50, 40}}, red);
    for (const char* name : all_formats) EXPECT_EQ(exported(name).triangles.size(), 12u) << name;
}

TEST_F(ExportShape, WatertightIsTheSkinOfAllCubesAndBoxes) {
    const ShapeBox lower{{0, 0, 0}, {1, 0.5, 1}};
    const auto boxes = [&](const char* name, std::vector<ShapeBox> list) {
        return add({.name = name, .shape = BlockShape::boxes, .boxes = std::move(list)});
    };
    const std::vector<std::pair<MaterialId, double>> sizes{
        {red, 1},
        {blue, 1},
        {add({.name = "glass", .opacity = Opacity::translucent}), 1},
        {add({.name = "water", .opacity = Opacity::translucent, .state = MatterState::liquid}), 1},
        {add({.name = "leaves", .opacity = Opacity::cut_out, .hides_own_faces = false}), 1},
        {add({.name = "fern", .state = MatterState::passable, .shape = BlockShape::cross}), 0},
        {boxes("slab", {lower}), 0.5},
        {boxes("shelf", {{{0, 0.5, 0}, {1, 1, 1}}}), 0.5},
        {boxes("stair", {lower, {{0.5, 0, 0}, {1, 1, 1}}}), 0.75},
        {boxes("steps", {{{0, 0, 0}, {1, 0.5, 0.5}}, {{0, 0.5, 0.5}, {1, 1, 1}}}), 0.5},
        {boxes("post", {{{0.25, 0, 0.375}, {0.5, 1, 0.625}}}), 0.0625}};
    options.watertight = true;
    for (unsigned seed = 0; seed < 8; ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        voxels = {};
        // Long faces, with small things on and in them, where eight chunks meet.
        fill(voxels, {{-40, -3, -20}, {30, static_cast<int>(seed % 2), 37}}, red);
        for_each_voxel(Box::cube({-4, -4, -4}, 9), [&](VoxelPos p) {
            voxels.set(p, random.integer(0, 3) == 0 ? air : sizes[random.integer(0, 11)].first);
        });
        for (int i = 0; i < 150; ++i)
            voxels.set(random.voxel({{-40, -1, -2}, {30, 2, 2}}), sizes[random.integer(0, 11)].first);
        double expected = 0;
        voxels.for_each_solid([&](VoxelPos, MaterialId id) { expected += sizes[id - 1].second; });

        const ReadMesh mesh = exported(all_formats[seed / 2]);
        EXPECT_EQ(mesh.faulty_edges(), 0);
        EXPECT_NEAR(mesh.volume(), expected, 0.1);
        for (const ReadTriangle& triangle : mesh.triangles)
            ASSERT_GT(glm::dot(triangle.area(), triangle.area()), 1e-6);
    }
}

TEST_F(ExportShape, VoxelsThatShareOnlyAnEdgeAreParted) {
    voxels.set({-1, -1, 5}, red);
    voxels.set({0, 0, 5}, red);
    const ReadMesh mesh = exported("a.stl");
    EXPECT_EQ(mesh.faulty_edges(), 0);
    EXPECT_NEAR(mesh.volume(), 2, 1e-6);
}

TEST_F(ExportShape, WatertightFilesShareVerticesBetweenChunks) {
    fill(voxels, {{-70, -3, -9}, {5, 4, 70}}, red);
    fill(voxels, {{-8, 0, -9}, {5, 9, 3}}, blue);
    options.watertight = true;
    // Euler's formula, for a surface with no handles.
    for (const char* name : {"a.obj", "a.ply"}) {
        const ReadMesh mesh = exported(name);
        EXPECT_EQ(mesh.vertices, mesh.triangles.size() / 2 + 2) << name;
    }
}

TEST_F(ExportShape, BothMeshersCloseTheRegionAtItsPlanes) {
    const Box region{{-9, -20, 0}, {64, 30, 21}};
    use_shape(field::plane(10.25).as(red), region);
    for (const Mesher mesher : {Mesher::blocks, Mesher::smooth}) {
        options.mesher = mesher;
        const double top = mesher == Mesher::smooth ? 10.25 : 10;
        const ReadMesh mesh = exported("a.stl");
        EXPECT_EQ(mesh.faulty_edges(), 0);
        EXPECT_TRUE(near(mesh.low(), region.min.vec()));
        EXPECT_TRUE(near(mesh.high(), {64, top, 21}, 0.01));
        EXPECT_NEAR(mesh.volume() / (73 * (20 + top) * 21), 1, 0.002);
    }
}

TEST_F(ExportShape, SmoothSpheresKeepTheirVolumeAndBlendTheirColours) {
    use_shape(field::sphere(12).as(red).paint(blue, {.where = field::y()}), Box::cube({-16, -16, -16}, 32));
    for (const char* name : all_formats) {
        const ReadMesh mesh = exported(name);
        EXPECT_EQ(mesh.faulty_edges(), 0) << name;
        EXPECT_NEAR(mesh.volume() / (4 * std::numbers::pi / 3 * 12 * 12 * 12), 1, 0.01) << name;
    }
    int blends = 0;
    for (const ReadTriangle& triangle : exported("a.glb").triangles) {
        ASSERT_TRUE(near(triangle.normal, glm::normalize(triangle.corners[0]), 0.05));
        const double y = triangle.probe().y;
        if (std::abs(y) > 1) {
            ASSERT_TRUE(near(triangle.color, y > 0 ? glm::dvec3(20, 60, 220) : glm::dvec3(200, 30, 10), 0.1));
        }
        blends += triangle.color.r > 40 && triangle.color.r < 190 ? 1 : 0;
    }
    EXPECT_GT(blends, 50);
}

TEST_F(ExportShape, SmoothGroundHasItsPlantsAndWaterUnlessWatertight) {
    fill(voxels, {{0, 0, 0}, {9, 3, 9}}, red);
    fill(voxels, {{2, 2, 2}, {5, 3, 5}},
         add({.name = "water", .opacity = Opacity::translucent, .state = MatterState::liquid}));
    voxels.set({7, 3, 7}, add({.name = "fern", .state = MatterState::passable, .shape = BlockShape::cross}));
    options.mesher = Mesher::smooth;
    const auto materials = [&] {
        std::set<std::string> names;
        for (const ReadTriangle& triangle : exported("a.obj").triangles) names.insert(triangle.material);
        return names;
    };
    EXPECT_EQ(materials(), (std::set<std::string>{"fern", "red", "water"}));
    options.watertight = true;
    EXPECT_EQ(materials(), std::set<std::string>{"red"});
}

TEST_F(ExportShape, SimplifyingOpensNoCracksAndKeepsColoursInPlace) {
    use_shape(field::sphere(22).as(red).paint(blue, {.where = field::y() - 9}),
              Box::cube({-24, -24, -24}, 48));
    options.watertight = true;
    for (const Mesher mesher : {Mesher::blocks, Mesher::smooth}) {
        options.mesher = mesher;
        options.simplify = 0;
        const ReadMesh whole = exported("a.glb");
        options.simplify = mesher == Mesher::smooth ? 0.1f : 1;
        const ReadMesh fewer = exported("a.glb");
        EXPECT_LT(fewer.triangles.size(), whole.triangles.size() * 2 / 3);
        EXPECT_EQ(fewer.faulty_edges(), 0);
        EXPECT_NEAR(fewer.volume() / whole.volume(), 1, 0.03);
        for (const ReadTriangle& triangle : fewer.triangles) {
            ASSERT_NEAR(glm::length(triangle.probe()), 22, mesher == Mesher::smooth ? 0.4 : 2.5);
            if (std::abs(triangle.probe().y - 9) > 2) {
                ASSERT_NEAR(triangle.color.r, triangle.probe().y > 9 ? 20 : 200, 0.1);
            }
        }
    }
}

TEST_F(ExportShape, SimplifyingThinsOutTheFlatSidesOfARegion) {
    use_shape(field::plane(100).as(red), {{3, 3, 3}, {90, 40, 40}});
    const ReadMesh whole = exported("a.stl");
    options.simplify = 0.05f;
    const ReadMesh fewer = exported("a.stl");
    EXPECT_LT(fewer.triangles.size(), whole.triangles.size() / 10);
    EXPECT_EQ(fewer.faulty_edges(), 0);
    EXPECT_NEAR(fewer.area() / whole.area(), 1, 0.001);
    for (const ReadTriangle& triangle : fewer.triangles) ASSERT_GT(glm::length(triangle.area()), 0);
}

TEST_F(ExportShape, SimplifyingLosesNoPart) {
    fill(voxels, Box::cube({2, 2, 2}, 20), red);
    for (int i = 0; i < 5; ++i) voxels.set({30 + 4 * i, 5, 5}, blue);
    options.simplify = 3;
    for (const Mesher mesher : {Mesher::blocks, Mesher::smooth}) {
        options.mesher = mesher;
        std::set<int> specks;
        for (const ReadTriangle& triangle : exported("a.stl").triangles) {
            if (triangle.probe().x > 29) specks.insert(static_cast<int>(triangle.probe().x - 29) / 4);
        }
        EXPECT_EQ(specks.size(), 5u);
    }
}

TEST_F(ExportShape, SimplifiedNoiseStaysManifold) {
    Random random(3);
    for_each_voxel(Box::cube({-4, 3, 3}, 16),
                   [&](VoxelPos p) { voxels.set(p, random.integer(0, 5) > 0 ? red : air); });
    options.simplify = 2;
    for (const Mesher mesher : {Mesher::blocks, Mesher::smooth}) {
        options.mesher = mesher;
        EXPECT_EQ(exported("a.stl").faulty_edges(), 0);
    }
}

TEST_F(ExportShape, ReadsALongRegionInSmallPartsAndSkipsEmptySpace) {
    fill(voxels, {{-700, 0, -3}, {700, 2, 300}}, red);
    voxels.set({900'000, 800'000, -700'000}, red);
    content.terrain = VoxelSource::of(voxels);
    std::int64_t chunks = 0;
    content.terrain.read = [&, read = content.terrain.read](const Box& box) {
        const auto size = box.size() / std::int64_t{chunk_side};
        EXPECT_LE(size.x * size.y * size.z, 18 * 18);
        chunks += size.x * size.y * size.z;
        return read(box);
    };
    options.watertight = true;
    const ReadMesh mesh = exported("a.ply");
    EXPECT_EQ(mesh.faulty_edges(), 0);
    EXPECT_NEAR(mesh.volume(), 1400 * 2 * 303 + 1, 1e-3);
    EXPECT_LT(chunks, 4 * 22 * 6);
}

TEST_F(ExportShape, MovesTheOriginAndScales) {
    fill(voxels, {{10, 20, 30}, {14, 26, 31}}, red);
    options.scale = 0.5;
    for (const char* name : all_formats) {
        for (const auto& [origin, low] : {std::pair{MeshOrigin::keep, glm::dvec3(5, 10, 15)},
                                          {MeshOrigin::bottom, {-1, 0, -0.25}},
                                          {MeshOrigin::center, {-1, -1.5, -0.25}}}) {
            options.origin = origin;
            const ReadMesh mesh = exported(name);
            EXPECT_TRUE(near(mesh.low(), low)) << name;
            EXPECT_TRUE(near(mesh.high() - low, {2, 3, 0.5})) << name;
        }
    }
}

TEST_F(ExportShape, OnlyStlHasZUpUnlessAskedAndGlbNever) {
    fill(voxels, {{1, 2, 3}, {3, 8, 7}}, red);
    content.terrain = VoxelSource::of(voxels);
    for (const std::string name : all_formats) {
        for (const std::optional<bool> asked : {std::optional<bool>(), {true}, {false}}) {
            SCOPED_TRACE(name);
            const bool z_up = name != "a.glb" && asked.value_or(name == "a.stl");
            must(write_mesh(folder / name, content, {.replace = true, .z_up = asked}));
            const ReadMesh mesh = read_mesh(folder / name);
            EXPECT_TRUE(near(mesh.low(), z_up ? glm::dvec3(1, -7, 2) : glm::dvec3(1, 2, 3)));
            EXPECT_NEAR(mesh.volume(), 48, 1e-9);
            for (const ReadTriangle& triangle : mesh.triangles)
                ASSERT_TRUE(near(triangle.normal, glm::normalize(triangle.area())));
        }
    }
    must(write_mesh(folder / "b.stl", content, {.origin = MeshOrigin::bottom}));
    EXPECT_TRUE(near(read_mesh(folder / "b.stl").low(), {-1, -2, 0}));
}

TEST_F(ExportShape, KeepsItsPrecisionAtTheEndOfTheWorld) {
    const VoxelPos far{world_limit - 1, -world_limit, 123'456'789};
    voxels.set(far, add({.name = "tile", .shape = BlockShape::boxes, .boxes = {{{0, 0, 0}, {1, 0.125, 1}}}}));
    for (const char* name : {"a.glb", "a.obj", "a.ply"}) {
        const ReadMesh mesh = exported(name);
        EXPECT_TRUE(near(mesh.low(), far.vec(), 0)) << name;
        EXPECT_TRUE(near(mesh.high() - mesh.low(), {1, 0.125, 1}, 0)) << name;
    }
    EXPECT_TRUE(fails_with(write("a.stl"), "too far for STL"));
    options.origin = MeshOrigin::center;
    EXPECT_DOUBLE_EQ(exported("a.stl").volume(), 0.125);
}

}  // namespace
}  // namespace karst::test
