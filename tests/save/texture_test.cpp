// Textures keep their depth in memory, and their exact values in a save.
#include "karst/core/color.h"
#include "karst/formats/image_file.h"
#include "karst/render/path_tracer.h"
#include "karst/save/check.h"
#include "save/codecs/material_codec.h"
#include "save/codecs/scene_codec.h"
#include "support/file_builders.h"
#include "support/scratch_folder.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

/// The floats that format 1 holds for an 8-bit pixel.
glm::vec4 stored_value(glm::u8vec4 p) {
    return glm::vec4(to_linear({p.r, p.g, p.b}), 1) * (static_cast<float>(p.a) / 255);
}

/// Every value of a colour channel, with every alpha.
glm::u8vec4 sample_pixel(int x, int y) {
    return {x, 255 - x, x * 7 % 256, y};
}

Image sample_as_floats() {
    Image image(256, 256);
    for (int i = 0; i < 256 * 256; ++i) image.pixels()[i] = stored_value(sample_pixel(i % 256, i / 256));
    return image;
}

bool same_bits(const Image& a, const Image& b) {
    using Bits = std::array<std::uint32_t, 4>;
    bool same = a.width() == b.width() && a.height() == b.height();
    for (int i = 0; same && i < a.width() * a.height(); ++i) {
        const int x = i % a.width();
        same = std::bit_cast<Bits>(a.at(x, i / a.width())) == std::bit_cast<Bits>(b.at(x, i / a.width()));
    }
    return same;
}

Scene reopened(const Scene& scene) {
    const ScratchFolder folder;
    must(must(World::create(scene)).save_as(folder / "w.karst"));
    EXPECT_TRUE(must(check_save(folder / "w.karst")).damage.empty());
    return must(World::open(folder / "w.karst", {.read_only = true})).scene();
}

TEST(Textures, APngStaysInEightBitsWhileItIsRenderedAndSaved) {
    const ScratchFolder folder;
    std::vector<int> samples(std::size_t{256} * 256 * 4);
    for (int i = 0; i < 256 * 256 * 4; ++i) samples[i] = sample_pixel(i / 4 % 256, i / 1024)[i % 4];
    folder.write("a.png", png(256, 256, 8, samples));
    Scene scene;
    const auto texture = scene.textures["a"] = std::make_shared<Image>(must(read_png(folder / "a.png")));
    Volume volume;
    volume.set(
        {}, must(scene.materials.add(
                {.name = "lace", .opacity = Opacity::cut_out, .textures = {"a", "a", "a", "a", "a", "a"}})));
    must(path_trace(must(Snapshot::build(volume)), scene.materials, {}, {{2, 2, 2}, {0, 0, 0}},
                    {.size = {8, 8}, .samples = 1, .textures = scene.textures}));
    for (const auto& picture : {texture, reopened(scene).textures.at("a")}) {
        EXPECT_TRUE(same_bits(*picture, sample_as_floats()));
        EXPECT_EQ(picture->memory_bytes(), 256 * 256 * 4);
    }
}

TEST(Textures, AnEightBitPictureCanBeReadAndChangedAsFloats) {
    const Image original = Image::from_srgb8(2, 1, {{255, 0, 0, 255}, {9, 99, 199, 128}});
    Image changed = original;
    changed.at(0, 0).g = 5;
    EXPECT_EQ(std::as_const(changed).at(0, 0), glm::vec4(1, 5, 0, 1));
    EXPECT_EQ(Image(changed).at(1, 0), stored_value({9, 99, 199, 128}));
    EXPECT_EQ(original.pixels()[0], glm::vec4(1, 0, 0, 1));
}

TEST(Textures, FloatsAreSavedWhole) {
    Scene scene;
    // Each looks like an 8-bit picture until one pixel, early or late.
    for (const auto& [name, place, value] :
         {std::tuple("bright", 0, 40.0f), {"fine", 65'535, 0.123f}, {"signed", 5000, -0.0f}}) {
        Image picture = sample_as_floats();
        picture.pixels()[place].g = value;
        scene.textures[name] = std::make_shared<Image>(std::move(picture));
    }
    scene.lighting.sky = EnvironmentSky{scene.textures["bright"]};
    const Scene again = reopened(scene);
    for (const auto& [name, picture] : scene.textures)
        EXPECT_TRUE(same_bits(*again.textures.at(name), *picture)) << name;
    EXPECT_TRUE(same_bits(*std::get<EnvironmentSky>(again.lighting.sky).radiance, *scene.textures["bright"]));
}

TEST(Textures, AStreamedRecordIsAnOrdinaryOne) {
    save::Origin origin;
    origin.scene.textures["a"] = std::make_shared<Image>(sample_as_floats());
    const save::Bytes whole = encode_origin(origin);
    const save::Bytes list = save::encode(origin.scene.textures["a"]);
    EXPECT_FALSE(std::ranges::search(whole, list).empty());
    const save::Record streamed = seal_origin({save::Key::origin}, origin);
    EXPECT_EQ(unseal(streamed).bytes, whole);
    EXPECT_EQ(encode_origin(unseal_origin(save::seal({save::Key::origin}, whole))), whole);
}

TEST(Textures, ARecordThatIsCutOrClaimsTooMuchIsDamaged) {
    save::Origin origin;
    origin.scene.textures["texture"] = std::make_shared<Image>(1, 1);
    const save::Bytes whole = encode_origin(origin);
    const auto cause = [](const save::Bytes& contents) {
        const save::Record record = save::seal({save::Key::origin}, contents);
        const auto found = save::damage_in([&] { static_cast<void>(unseal_origin(record)); });
        EXPECT_EQ(save::damage_in([&] { check_origin(record); }), found);
        return found.value_or("");
    };
    const auto name = std::ranges::search(whole, std::string_view("texture"));
    const auto followed_by = [&](auto end, const save::Bytes& more) {
        save::Bytes bytes(whole.begin(), end);
        std::ranges::copy(more, std::back_inserter(bytes));
        return bytes;
    };
    EXPECT_EQ(cause(whole), "");
    EXPECT_EQ(cause(followed_by(whole.end(), {0})), "it is longer than its contents");
    EXPECT_EQ(cause(followed_by(whole.end() - 1, {})), "it is cut short");
    // The pixels of a picture, the letters of its name, and the number of pictures.
    for (const auto end : {name.end() + 1, name.begin() - 1, name.begin() - 2})
        EXPECT_NE(cause(followed_by(end, save::encode(std::uint64_t{1} << 32))).find("MiB of memory"),
                  std::string::npos);
}

}  // namespace
}  // namespace karst::test
