// `Material::faces` and liquids that join, in block meshes, exported files and sprites.
#include <numbers>
#include <set>

#include "faces/face_models.h"
#include "faces/mixed_sea.h"
#include "formats/export_fixture.h"
#include "karst/mesh/blocks.h"
#include "karst/sprite/look_map.h"
#include "karst/sprite/model.h"

namespace karst::test {
namespace {

using FaceExport = Export;

Triangles triangles_of(const Volume& volume, const MaterialTable& materials) {
    BlockMesh mesh;
    mesh_blocks(Surroundings::of(volume, ChunkPos{}), BlockTypes(materials), mesh);
    Triangles triangles;
    unpack(mesh.quads, triangles, materials);
    return triangles;
}

/// The distance to the nearest triangle that faces the ray.
double distance_to(const ReadMesh& mesh, const Ray& ray) {
    double nearest = std::numeric_limits<double>::infinity();
    for (const ReadTriangle& triangle : mesh.triangles) {
        const auto& [a, b, c] = triangle.corners;
        const glm::dvec3 direction(ray.direction);
        if (glm::dot(triangle.area(), direction) >= 0) continue;
        const glm::dvec3 solved = glm::inverse(glm::dmat3(b - a, c - a, -direction)) * (ray.origin - a);
        if (std::min({solved.x, solved.y, 1 - solved.x - solved.y, solved.z}) >= 0)
            nearest = std::min(nearest, solved.z);
    }
    return nearest;
}

/// Of the triangles that are large enough to judge, the share that has the place, the normal and the colour
/// of a face.
double share_on_faces(const ReadMesh& mesh, const FaceJumble& jumble) {
    double judged = 0;
    double right = 0;
    for (const ReadTriangle& triangle : mesh.triangles) {
        if (glm::length(triangle.area()) < 0.01 || triangle.color.a < 0.5f) continue;
        const glm::dvec3 normal = glm::normalize(triangle.area());
        const FaceContact met = jumble.first_contact({triangle.probe() + 0.004 * normal, -normal});
        if (met.is_doubtful) continue;
        const Srgb8 color = to_srgb8(met.color);
        judged += 1;
        if (met.distance < 0.008 && glm::dot(glm::dvec3(met.normal), normal) > 0.999 &&
            glm::distance(glm::vec3(triangle.color), glm::vec3(color.r, color.g, color.b)) < 3)
            right += 1;
    }
    return judged > 100 ? right / judged : 0;
}

TEST_F(FaceExport, TrianglesLieOnTheFacesAndCoverThem) {
    Random random(1);
    const Box box = Box::cube({-2, -2, -2}, 4);
    FaceJumble jumble(box, 0.4, random);
    // The lower of two coincident faces would count as wrong.
    must(jumble.materials.replace(7, of_faces(box_faces({}, "solid"), {.name = "7", .color = glm::vec3(1)})));
    voxels = jumble.volume;
    content.materials = jumble.materials;
    content.textures = jumble.textures;
    // Positions are rounded to 1/1024, which takes a few probes into another pixel.
    EXPECT_GT(share_on_faces(exported("a.obj"), jumble), 0.96);
    const ReadMesh mesh = exported("a.glb");
    EXPECT_GT(share_on_faces(mesh, jumble), 0.96);

    jumble.textures["holes"] = jumble.textures["solid"];
    int unlike = 0;
    for (int i = 0; i < 300; ++i) {
        const Ray ray{random.point(box), random.direction()};
        const double gap =
            std::min(jumble.first_contact(ray).distance, 99.0) - std::min(distance_to(mesh, ray), 99.0);
        unlike += std::abs(gap) > 0.03 ? 1 : 0;
    }
    EXPECT_LT(unlike, 10);
}

TEST_F(FaceExport, AFaceIsCutToItsVoxelAndAWatertightMeshHasTheBoxes) {
    // The plane x + y + z = 1.5 cuts a cube in a regular hexagon.
    const ShapeFace slice{{0.5f, -3.5f, 4.5f}, {4, 0, -4}, {-4, 8, -4}};
    voxels.set({}, add(of_faces({slice, {.corner = {0, 0, 2}}, {.up = glm::vec3(0)}}, {.name = "slice"})));
    const ReadMesh mesh = exported("a.glb");
    EXPECT_EQ(mesh.triangles.size(), 4);
    EXPECT_NEAR(mesh.area(), 0.75 * std::numbers::sqrt3, 1e-3);
    EXPECT_NEAR(exported("a.stl").volume(), 0.125, 1e-6);
}

TEST(FaceMeshes, AModelOfABoxIsCulledAndShadedAsThatBoxIs) {
    const auto corners_of = [](Material material) {
        MaterialTable materials;
        Volume volume;
        fill(volume, {{0, 0, 0}, {5, 1, 5}}, must(materials.add({.name = "stone"})));
        fill(volume, {{3, 1, 1}, {4, 3, 3}}, 1);
        material.name = "step";
        volume.set({2, 1, 2}, must(materials.add(material)));
        std::multiset<std::array<long, 4>> corners;
        for (const MeshVertex& vertex : triangles_of(volume, materials).vertices) {
            const glm::vec4 values = 1000.0f * glm::vec4(vertex.position, vertex.shade);
            if (vertex.material == 2)
                corners.insert({std::lround(values.x), std::lround(values.y), std::lround(values.z),
                                std::lround(values.w)});
        }
        return corners;
    };
    const ShapeBox box{{0.25f, 0, 0}, {1, 0.5f, 0.75f}};
    EXPECT_EQ(corners_of(of_boxes({box})).size(), 16);
    EXPECT_EQ(corners_of(of_faces(turned(box_faces(box), 360, {1, 1, 0}))), corners_of(of_boxes({box})));
}

TEST(FaceMeshes, AModelGlowsByTheAreaOfItsFaces) {
    const ShapeBox torch{{0.4f, 0, 0.4f}, {0.6f, 0.6f, 0.6f}};
    MaterialTable materials;
    must(materials.add(of_boxes({torch}, {.name = "box", .emission = glm::vec3(20)})));
    must(materials.add(
        of_faces(turned(box_faces(torch), 22.5f, {1, 0, 0}), {.name = "model", .emission = glm::vec3(20)})));
    const BlockTypes types(materials);
    EXPECT_GT(types[1].glow.bits, 0);
    EXPECT_EQ(types[2].glow.bits, types[1].glow.bits);
}

TEST_F(FaceExport, WaterLeavesTheSidesThatAModelCoversToIt) {
    const MaterialId water =
        add({.name = "water", .opacity = Opacity::translucent, .state = MatterState::liquid});
    const MaterialId slab = add(of_faces(box_faces({{0, 0, 0}, {1, 0.5f, 1}}), {.name = "slab"}));
    fill_cells(voxels, Box::cube({}, 1), {slab, water});
    EXPECT_NEAR(exported("a.glb").area(), 6 + 1, 1e-6);
}

/// It changes if any face moves along its normal.
double moment_of(const ReadMesh& mesh) {
    double sum = 0;
    for (const ReadTriangle& triangle : mesh.triangles) sum += glm::dot(triangle.corners[0], triangle.area());
    return sum;
}

TEST_F(FaceExport, JoinedLiquidsHaveTheSurfaceOfOne) {
    const MaterialId first = add_sea_materials(content.materials);
    const Box box{{-20, -3, -4}, {20, 18, 3}};
    for (const bool is_calm : {true, false}) {
        pour_sea(voxels, box, first, 1, is_calm);
        const ReadMesh one = exported("a.glb");
        pour_sea(voxels, box, first, 3, is_calm);
        const ReadMesh mixed = exported("a.glb");
        EXPECT_NEAR(mixed.area(), one.area(), 1e-3);
        EXPECT_NEAR(moment_of(mixed), moment_of(one), 1e-3);
    }

    voxels = {};
    fill(voxels, {{-1, 0, 0}, {0, 1, 1}}, first);
    fill(voxels, {{0, 0, 0}, {1, 1, 1}}, first + 1);
    EXPECT_NEAR(exported("a.glb").area(), 10, 1e-6);
    Material oil = content.materials[first];
    oil.ior = 1.47f;
    must(content.materials.replace(first, oil));
    EXPECT_NEAR(exported("a.glb").area(), 12, 1e-6);
}

TEST(JoinedLiquids, ShowTheFacesOfOneInSprites) {
    MaterialTable materials;
    const MaterialId first = add_sea_materials(materials);
    const auto open_faces = [&](int waters, bool is_calm) {
        Volume volume;
        pour_sea(volume, {{-3, -3, -3}, {5, 18, 3}}, first, waters, is_calm);
        std::vector<int> faces;
        for (const SpriteVoxel& voxel : visible_voxels(volume, LookTable(materials, LookKind::cube)))
            faces.push_back(voxel.open_faces);
        return faces;
    };
    for (const bool is_calm : {true, false}) EXPECT_EQ(open_faces(3, is_calm), open_faces(1, is_calm));
}

}  // namespace
}  // namespace karst::test
