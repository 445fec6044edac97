// The parsers of resource packs. Each input takes the place of one file of a small pack, or of its whole zip.
#include "formats/packs/pack_builder.h"
#include "fuzz/parsers.h"
#include "karst/formats/voxel_file.h"

namespace karst::test {
namespace {

const ScratchFolder& pack_folder() {
    static const ScratchFolder scratch;
    return scratch;
}

PackBuilder sample_pack() {
    PackBuilder pack;
    pack.file("pack.mcmeta",
              R"({"pack":{"pack_format":9},"overlays":{"entries":[{"directory":"a","formats":[1,9]},
{"directory":"b","formats":{"min_inclusive":2,"max_inclusive":3}},{"directory":"c","min_format":[4,0],"max_format":5}]}})");
    pack.texture("a", drawn_png(2, 4, [](int x, int y) { return Texel(90 * x, 60 * y, 7, 85 * y); }));
    pack.file("assets/minecraft/textures/block/a.png.mcmeta",
              R"({"animation":{"width":2,"height":2,"frames":[{"index":1},0]}})");
    pack.block("air", "{}");
    pack.model("cube_all", R"({"elements":[)" + box_element("0,0,0", "16,16,16") + "]}");
    pack.model(
        "a",
        R"({"parent":"block/cube_all","textures":{"all":"#b","b":{"sprite":"minecraft:block/a"}},"elements":[
{"from":[0,0,0],"to":[16,9,16],"faces":{"up":{"texture":"#all","uv":[0,4,16,9],"rotation":90,"tintindex":0}}},
{"from":[1,2,3],"to":[9,8,7],"rotation":{"origin":[8,8,8],"axis":"y","angle":45,"rescale":true},"faces":{"east":{"texture":"#b"}}},
{"from":[1,2,3],"to":[9,2,7],"rotation":{"origin":[8,8,8],"x":10,"z":20},"faces":{"down":{"texture":"b"}}}]})");
    return pack.states(
        "vine",
        R"({"variants":{"up=true,north=false":[{"model":"block/a","weight":2},{"model":"block/a","z":90}]},
"multipart":[{"when":{"OR":[{"up":"false|x"},{"AND":[{"east":true}]}]},"apply":{"model":"block/a","x":90,"y":180,"uvlock":true}}]})");
}

/// A bad file of a pack gives only a warning, which counts as the error here.
std::string read_with_pack(const std::filesystem::path& pack) {
    static const std::string build = sponge_schematic(2, {2, 1, 1}, {"vine[up=true]", "vine"});
    const Result<VoxelFile> file =
        decode_voxel_file(std::vector<std::uint8_t>(build.begin(), build.end()), {.resource_packs = {pack}});
    if (!file && is_directory(pack)) throw std::logic_error("one bad file failed the reading");
    if (!file) return file.error().message;
    return file->warnings.empty() ? "" : file->warnings[0];
}

Parser pack_file_parser(const std::string& name, const std::string& path,
                        const std::vector<std::string>& more_seeds = {}) {
    const auto seeds = [=] {
        std::vector<std::string> all = more_seeds;
        all.push_back(sample_pack().files.at(path));
        return all;
    };
    return {name, seeds, [=](const std::string& input) {
                if (!exists(pack_folder() / name)) sample_pack().write_folder(pack_folder() / name);
                pack_folder().write(name + '/' + path, input);
                return read_with_pack(pack_folder() / name);
            }};
}

std::vector<std::string> pack_zip_seeds() {
    sample_pack().write_zip(pack_folder() / "seed.zip", "a/");
    return {pack_folder().read("seed.zip")};
}

std::string run_pack_zip(const std::string& input) {
    pack_folder().write("pack.zip", input);
    return read_with_pack(pack_folder() / "pack.zip");
}

}  // namespace

std::vector<Parser> pack_parsers() {
    const std::string boxes = R"({"textures":{"all":"block/a"},"elements":[)" +
                              box_element("0,0,0", "16,16,16") + ',' + box_element("2,2,2", "9,9,9") + "]}";
    return {pack_file_parser("pack_states", "assets/minecraft/blockstates/vine.json"),
            pack_file_parser("pack_model", "assets/minecraft/models/block/a.json", {boxes}),
            pack_file_parser("pack_animation", "assets/minecraft/textures/block/a.png.mcmeta"),
            pack_file_parser("pack_overlays", "pack.mcmeta"),
            {"pack_zip", pack_zip_seeds, run_pack_zip}};
}

}  // namespace karst::test
