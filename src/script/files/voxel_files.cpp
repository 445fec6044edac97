#include "script/files/voxel_files.h"

#include <fmt/format.h>

#include "formats/text.h"
#include "karst/save/check.h"
#include "script/bindings/arguments.h"
#include "script/editor.h"

namespace karst::script {
namespace {

constexpr double opening_work = 1e6;
/// For each byte that a reader allocates, and for each byte of the voxels that it gives.
constexpr double decoding_work = 10, building_work = 20;
/// For each byte of a Minecraft file, which unpacks to far more without asking.
constexpr double unpacking_work = 500;

FileContents read_foreign_file(lua_State* lua, const FileRequest& request) {
    ReadOptions options = request.options;
    std::size_t allocated = 0;
    options.on_read = [lua](const std::filesystem::path& file) { announce_read(lua, file); };
    // It raises, since a reader would take an error for one bad texture and go on.
    options.on_allocate = [&](std::uint64_t bytes) {
        require_memory(lua, allocated += bytes);
        spend(lua, decoding_work * static_cast<double>(bytes));
        return Result<>();
    };
    VoxelFile file = must(lua, read_voxel_file(request.path, options));
    // Resource packs have asked for all that they unpack.
    std::error_code ignored;
    if (!options.resource_packs.empty())
        allocated = std::min<std::uintmax_t>(allocated, file_size(request.path, ignored));
    if (file.kind == FileKind::minecraft) spend(lua, unpacking_work * static_cast<double>(allocated));
    for (const Volume& volume : file.content.models)
        spend(lua, building_work * static_cast<double>(volume.memory_bytes()));
    for (const std::string& warning : file.warnings) warn(lua, fmt::format("{}: {}", request.name, warning));
    // What a .vox has beside its voxels, such as cameras, is of no use to a scene.
    if (!file.left_out.empty() && !file.format.starts_with("MagicaVoxel"))
        warn(lua, fmt::format("{}: left out {}", request.name, fmt::join(file.left_out, "; ")));
    return {part_in_region(lua, std::move(file.content), request)};
}

}  // namespace

ModelSet part_in_region(lua_State* lua, ModelSet set, const FileRequest& request) {
    if (!request.region) return set;
    Volume part = flatten_within_limits(lua, set).cropped(*request.region);
    ModelSet cropped = ModelSet::of(std::move(part), std::move(set.materials));
    cropped.textures = std::move(set.textures);
    return cropped;
}

FileRequest file_request(lua_State* lua) {
    FileRequest request{argument(lua, 1).text()};
    request.path = allowed_file(lua, request.name);
    ReadOptions& o = request.options;
    if (const Value table = argument(lua, 2); table.given()) {
        const auto file = [&](std::filesystem::path& path) {
            return [&path, lua](const Value& value) { path = allowed_file(lua, value.text()); };
        };
        table.read_keys({{"resolution", into(o.resolution)},
                         {"fill", into(o.fill)},
                         {"up", [&](const Value& value) { o.z_up = value.choice({"y", "z"}) == 1; }},
                         {"as",
                          [&](const Value& value) {
                              o.picture = static_cast<PictureUse>(1 + value.choice({"heights", "flat"}));
                          }},
                         {"height", into(o.height)},
                         {"color_map", file(o.color_map)},
                         {"blocks", file(o.blocks)},
                         {"resource_packs",
                          [&](const Value& list) {
                              list.read_items([&](const Value& item) {
                                  o.resource_packs.push_back(allowed_file(lua, item.text()));
                              });
                          }},
                         {"region", [&](const Value& value) { request.region = value.region(); }}});
    }
    if (request.region && request.region->empty())
        raise(lua, "region: each maximum must be above its minimum");
    const Editor* const editor = run_of(lua).editor;
    std::error_code ignored;
    request.is_edited_world = editor != nullptr && equivalent(request.path, editor->world.path(), ignored);
    const auto [low, high] = request.region.value_or(Box());
    request.key =
        fmt::format("{}\n{} {} {} {} {}\n{}\n{}\n{} {} {} {} {} {} {}", request.path.string(), o.resolution,
                    o.fill, o.z_up ? static_cast<int>(*o.z_up) : -1, static_cast<int>(o.picture), o.height,
                    o.color_map.string(), o.blocks.string(), low.x, low.y, low.z, high.x, high.y, high.z,
                    editor != nullptr && request.is_edited_world ? editor->commits : 0);
    for (const std::filesystem::path& pack : o.resource_packs) request.key += '\n' + pack.string();
    return request;
}

FileContents read_requested(lua_State* lua, const FileRequest& request) {
    spend(lua, opening_work);
    // A damaged save is still one, so that the error says what is wrong with it.
    const bool is_world = request.is_edited_world ||
                          lower_case(request.path.extension().string()) == ".karst" ||
                          is_saved_world(request.path);
    return is_world ? read_saved_world(lua, request) : read_foreign_file(lua, request);
}

Volume flatten_within_limits(lua_State* lua, const ModelSet& set) {
    std::vector<std::size_t> sizes(set.models.size());
    std::ranges::transform(set.models, sizes.begin(), &Volume::memory_bytes);
    std::size_t bytes = 0;
    for (const PlacedVolume& placed : must(lua, set.at_frame()))
        bytes += sizeof placed + sizes[static_cast<std::size_t>(placed.volume.get() - set.models.data())];
    require_memory(lua, bytes);
    spend(lua, building_work * static_cast<double>(bytes));
    return must(lua, set.flatten());
}

}  // namespace karst::script
