#include "save/codecs/chunk_codec.h"
#include "save/codecs/model_codec.h"
#include "save/codecs/scene_codec.h"
#include "save/sample_world.h"
#include "support/chunk_hash.h"
#include "support/helpers.h"

namespace karst::test {
namespace {

TEST(Codecs, AnyChunkComesBackTheSame) {
    Random random(1);
    const Box box = Box::cube({}, chunk_side);
    for (const int dust : {0, 50, 400'000}) {
        Volume volume;
        EditView view = volume.edit(box);
        for (int i = 0; i < 20; ++i)
            view.fill(Box::cube(random.voxel(box), 20), static_cast<MaterialId>(i * 3000));
        for (int i = 0; i < dust; ++i)
            view.set(random.voxel(box), static_cast<MaterialId>(random.integer(0, 65536)),
                     static_cast<float>(random.real(0, 5)));
        volume.commit(view);
        EXPECT_EQ(hash_of(save::decode_chunk(save::encode_chunk(volume.chunk({})))),
                  hash_of(volume.chunk({})));
    }
}

/// For bytes whose checksum a stranger has made right. The sanitizers judge the rest.
template <class Decode>
void expect_survives_damage(const save::Bytes& sound, int rounds, Decode decode) {
    Random random(2);
    for (int round = 0; round < rounds; ++round) {
        save::Bytes bytes = sound;
        const int at = random.integer(0, static_cast<int>(bytes.size()));
        if (round % 4 == 0) bytes.resize(at);
        if (round % 4 != 0) bytes[at] = static_cast<std::uint8_t>(random.integer(0, 256));
        const bool decoded = guarded([&]() -> Result<> { return decode(bytes), Result<>(); }).has_value();
        ASSERT_FALSE(round % 4 == 0 && decoded) << "cut at " << at;
    }
}

TEST(Codecs, RefuseWhatIsCutAndSurviveWhatIsChanged) {
    World world = make_sample_world();
    Scene scene = world.scene();
    expect_survives_damage(save::encode_chunk(world.volume(Box::cube({}, 64)).value().chunk({})), 60,
                           [](const save::Bytes& bytes) { static_cast<void>(save::decode_chunk(bytes)); });
    const save::InstanceRecord rider{scene.models.instances().rbegin()->second, {5, 6}};
    expect_survives_damage(save::encode(rider), 500,
                           [](const save::Bytes& bytes) { save::decode<save::InstanceRecord>({bytes}); });
    scene.shape = scatter(field::sphere(2), {.ground = field::heightfield(field::noise2({}))}).tile(99, 0, 0);
    expect_survives_damage(save::encode_origin({scene, {}}), 500,
                           [](const save::Bytes& bytes) { static_cast<void>(save::decode_origin({bytes})); });
}

TEST(Codecs, AMissingFieldKeepsItsDefaultAndAnUnknownOneIsRefused) {
    // Tags 1 and 4: a material's name, and how metallic it is.
    const auto material = save::decode<Material>({save::encode(1U, std::string("tin"), 4U, 0.75f, 0U)});
    EXPECT_EQ(material, (Material{.name = "tin", .metallic = 0.75f}));
    const auto code_for = [](unsigned tag) {
        const save::Bytes bytes = save::encode(4U, 0.75f, tag, std::string("tin"), 0U);
        return guarded([&] { save::decode<Material>({bytes}); }).error().code;
    };
    EXPECT_EQ(code_for(99), ErrorCode::unsupported);
    EXPECT_EQ(code_for(1), ErrorCode::damaged);
}

TEST(Codec, AVolumeStopsAtItsAllowanceOfMemory) {
    Volume stripes;
    for (int y = 0; y < 64; y += 2)
        fill(stripes, {{0, y, 0}, {640, y + 1, 64}}, static_cast<MaterialId>(1 + y));
    const save::EncodedVolume encoded = save::encode_volume(stripes);
    const auto fits = [&](std::size_t bytes) {
        save::MemoryAllowance allowance(bytes);
        return !failure_of([&] { static_cast<void>(save::decode_volume(encoded, allowance)); });
    };
    EXPECT_TRUE(fits(4 * stripes.memory_bytes()));
    EXPECT_FALSE(fits(stripes.memory_bytes() / 8));
}

}  // namespace
}  // namespace karst::test
