#include "fuzz/parsers.h"

#include <stdexcept>

#include "formats/pictures/picture_decoder.h"
#include "karst/formats/image_file.h"
#include "karst/formats/palette_file.h"
#include "karst/formats/voxel_file.h"
#include "karst/world/world.h"
#include "save/codecs/format_1.h"
#include "save/codecs/scene_codec.h"
#include "support/file_builders.h"
#include "support/scratch_folder.h"

namespace karst::test {
namespace {

using Files = std::vector<std::string>;

const ScratchFolder& folder() {
    static const ScratchFolder scratch;
    return scratch;
}

std::filesystem::path written(const std::string& name, const std::string& bytes) {
    folder().write(name, bytes);
    return folder() / name;
}

save::Bytes bytes_of(const std::string& text) {
    return {text.begin(), text.end()};
}
std::string text_of(const save::Bytes& bytes) {
    return {bytes.begin(), bytes.end()};
}

template <class T>
std::string error_of(const Result<T>& result) {
    return result ? "" : result.error().message;
}

constexpr int resolution = 6;

/// A good file names only materials that it has, and a small one goes through the writer and back.
std::string use(const Result<VoxelFile>& file, bool write = false) {
    if (!file) return file.error().message;
    const Result<Volume> volume = file->content.flatten();
    if (!volume || volume->memory_bytes() > 1 << 14) return error_of(volume);
    volume->for_each_solid([&](VoxelPos, MaterialId id) {
        if (id >= file->content.materials.size()) throw std::logic_error("a voxel has no material");
    });
    if (!write || !write_vox(folder() / "copy.vox", file->content, {.replace = true})) return "";
    if (read_voxel_file(folder() / "copy.vox").value().content.flatten().value().bounds() != volume->bounds())
        throw std::logic_error("the copy differs");
    return "";
}

Parser file_parser(const std::string& name, std::function<std::string(const std::string&)> run = {}) {
    if (!run) {
        run = [name](const std::string& input) {
            return use(decode_voxel_file(bytes_of(input), {.resolution = resolution, .fill = true}),
                       name == "vox" && input.size() % 8 == 0);
        };
    }
    return {name, std::bind_front(sample_files, name), std::move(run)};
}

std::string run_mtl(const std::string& input) {
    static const auto mesh = [] {
        written("a b.png", sample_files("png")[1]);
        return written("a.obj", sample_files("obj")[0]);
    }();
    written("a.mtl", input);
    return use(read_voxel_file(mesh, {.resolution = resolution}));
}

std::string run_blocks(const std::string& input) {
    static const save::Bytes build = bytes_of(sample_files("nbt")[0]);
    return use(decode_voxel_file(build, {.blocks = written("blocks.txt", input)}));
}

template <class Decode>
std::string thrown_by(Decode decode) {
    try {
        decode();
    } catch (const Exception& failure) {
        return failure.what();
    }
    return "";
}

Volume two_voxels() {
    Volume volume;
    volume.set({1, 2, 3}, 1);
    volume.set({1, 3, 3}, 300);
    return volume;
}

Files chunk_seeds() {
    Chunk smooth;
    smooth.nearness.set({63, 63, 63}, 200);
    return {text_of(save::encode_chunk(two_voxels().chunk({}))), text_of(save::encode_chunk(smooth)),
            text_of(save::encode_chunk({}))};
}

std::string run_chunk(const std::string& input) {
    return thrown_by([&] {
        const save::Bytes again = save::encode_chunk(save::decode_chunk(bytes_of(input)));
        if (save::encode_chunk(save::decode_chunk(again)) != again)
            throw std::logic_error("the chunk changed");
    });
}

/// A save's other records, and an exported commit. The first byte says which.
Files record_seeds() {
    Scene scene;
    const MaterialId id =
        scene.materials.add({.name = "slab", .shape = BlockShape::boxes, .boxes = {{}}}).value();
    scene.shape = intersect(field::sphere(5).translate(1, 2, 3), field::box(4, 4, 4)).as(id);
    scene.textures["a"] = std::make_shared<Image>(1, 2);
    const ModelSet set{scene.materials, {Volume()}, {{.name = "a", .poses = {{1, {}}}, .models = {{0, 0}}}}};
    World world = World::create(scene).value();
    Edit edit = world.edit();
    static_cast<void>(edit.set({40, 0, 0}, id));
    edit.set_data("key", "value");
    edit.set_body(edit.models().place({.model = edit.models().add(set).value(), .name = "b"}).value(),
                  Body());
    static_cast<void>(world.commit(edit));
    return {"0" + text_of(save::encode_origin({scene, {}})), "1" + text_of(save::encode(scene.materials)),
            "2" + text_of(save::encode_model(set)),
            "3" + text_of(save::encode(save::InstanceRecord{{.name = "b"}})),
            "4" + text_of(world.export_commit().value())};
}

std::string run_record(const std::string& input) {
    if (input.empty()) return "empty";
    const save::Bytes bytes = bytes_of(input.substr(1));
    if (input[0] == '4') return error_of(World::create(Scene()).value().import_commit(bytes));
    return thrown_by([&] {
        if (input[0] == '0') static_cast<void>(World::create(save::decode_origin({bytes}).scene));
        if (input[0] == '1') static_cast<void>(save::decode<MaterialTable>({bytes}));
        save::MemoryAllowance allowance(1 << 30);
        if (input[0] == '2') static_cast<void>(save::decode_model({bytes}, {}, allowance).model.flatten());
        if (input[0] == '3') save::decode<save::InstanceRecord>({bytes});
        if (input[0] == '5') static_cast<void>(save::format_1::decode_instances({bytes, 1}));
    });
}

std::vector<Parser> all_parsers() {
    std::vector<Parser> all{
        file_parser("vox"),
        file_parser("qb"),
        file_parser("nbt"),
        file_parser("old_nbt"),
        file_parser("mcstructure"),
        file_parser("mts"),
        file_parser("gox"),
        file_parser("binvox"),
        file_parser("ply"),
        file_parser("packed_gltf"),
        file_parser("texture",
                    [](const std::string& input) {
                        return thrown_by([&] { std::ignore = decode_picture(bytes_of(input), {}, 256); });
                    }),
        file_parser("png"),
        file_parser("gltf"),
        file_parser("obj"),
        file_parser("stl"),
        file_parser("mtl", run_mtl),
        file_parser("blocks", run_blocks),
        file_parser(
            "palette",
            [](const std::string& input) { return error_of(read_palette(written("palette", input))); }),
        file_parser("hdr",
                    [](const std::string& input) { return error_of(read_hdr(written("sky.hdr", input))); }),
        {"chunk", chunk_seeds, run_chunk},
        {"records", record_seeds, run_record}};
    std::ranges::move(world_parsers(), std::back_inserter(all));
    std::ranges::move(pack_parsers(), std::back_inserter(all));
#if KARST_HAS_NET
    std::ranges::move(net_parsers(), std::back_inserter(all));
#endif
    return all;
}

}  // namespace

const std::vector<Parser>& parsers() {
    static const std::vector<Parser> all = all_parsers();
    return all;
}

}  // namespace karst::test
