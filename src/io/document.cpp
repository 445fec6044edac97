#include "karst/io/document.h"

#include <cmath>

#include "formats/bad_file.h"
#include "io/naming.h"
#include "karst/io/input.h"
#include "save/codecs/scene_codec.h"
#include "world/sole_asset.h"

namespace karst::io {
namespace {

/// It rises only for a change that a new field cannot express.
constexpr unsigned picture_setup_version = 1;
constexpr std::size_t max_setup_cameras = 1000;
constexpr int max_setup_samples = 1 << 20;
constexpr float max_setup_stops = 30;

/// A field's place in this list is its tag in a save, so new ones go at the end.
void transfer_setup(auto& archive, auto& s) {
    archive.fields(s.exposure, s.finish, s.floor, s.cameras, s.camera, s.size.width, s.size.height,
                   s.samples);
}

Result<> check_setup(const PictureSetup& setup) {
    if (std::isnan(setup.exposure) || std::abs(setup.exposure) > max_setup_stops)
        return fail("the exposure is {0}, but must be from -{1} to {1}", setup.exposure, max_setup_stops);
    if (setup.samples < 1 || setup.samples > max_setup_samples)
        return fail("the number of samples is {}, but must be from 1 to {}", setup.samples,
                    max_setup_samples);
    const glm::vec3 floor = setup.floor.value_or(glm::vec3(0));
    if (!std::ranges::all_of(std::array{floor.r, floor.g, floor.b}, [](float c) { return c >= 0 && c <= 1; }))
        return fail("each part of the floor's colour must be from 0 to 1");
    if (setup.cameras.size() > max_setup_cameras)
        return fail("there are {} cameras, but at most {} are kept", setup.cameras.size(), max_setup_cameras);
    for (const Camera& camera : setup.cameras) {
        if (Result<> checked = camera.check(); !checked) return checked;
    }
    if (Result<> checked = setup.camera.value_or(Camera()).check(); !checked) return checked;
    return setup.finish.check().and_then([&] { return setup.size.check(); });
}

PictureSetup decode_setup(const std::string& stored) {
    const save::Bytes bytes(stored.begin(), stored.end());
    save::Reader in(bytes);
    in.memory_limit = 1 << 20;
    const auto version = in.read<unsigned>();
    if (version > picture_setup_version)
        throw_error(ErrorCode::unsupported, "it has version {}, of a newer Karst", version);
    if (version == 0) refuse("it has no version");
    PictureSetup setup;
    transfer_setup(in, setup);
    in.expect_end();
    must(check_setup(setup).map_error(as_damage));
    return setup;
}

}  // namespace

Result<Scene> scene_of_asset(ModelSet asset) {
    return guarded([&] {
        // Without a table of its own, a model would have the world's materials.
        if (asset.materials.size() == 1)
            must(asset.materials.add({.name = "palette-1", .color = to_linear({128, 128, 128})}));
        Scene scene;
        must(scene.models.place(
            {.model = must(scene.models.add(std::move(asset))), .name = asset_instance_name}));
        return scene;
    });
}

Result<std::shared_ptr<const ModelSet>> asset_of(World& world) {
    return guarded([&] { return sole_asset(world); });
}

Result<bool> unwrap_asset(Input& input) {
    if (!input.world) return false;
    const Result<std::shared_ptr<const ModelSet>> asset = about(input.path, asset_of(*input.world));
    if (!asset) return pass_on(asset);
    if (!*asset) return false;
    input.file = VoxelFile{"Karst asset", with_named_textures(**asset, input.world->scene().textures)};
    input.world.reset();
    return true;
}

Result<std::optional<PictureSetup>> picture_setup_of(World& world) {
    const Result<std::string> stored = world.data(picture_setup_key);
    if (!stored) return pass_on(stored);
    if (stored->empty()) return std::nullopt;
    return guarded([&] { return std::optional(decode_setup(*stored)); }).map_error([](Error error) {
        if (error.code == ErrorCode::too_large) error.code = ErrorCode::damaged;
        return in_context("the picture setup cannot be read", std::move(error));
    });
}

Result<> set_picture_setup(Edit& edit, const PictureSetup& setup) {
    if (Result<> checked = check_setup(setup); !checked) return checked;
    save::Writer out;
    out(picture_setup_version);
    transfer_setup(out, setup);
    const save::Bytes bytes = out.take();
    edit.set_data(picture_setup_key, {bytes.begin(), bytes.end()});
    return {};
}

}  // namespace karst::io
