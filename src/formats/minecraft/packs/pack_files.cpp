// Finds the folder `assets` in each pack, and the overlays that its pack.mcmeta lists for the game's version.
// The layout is described on the Minecraft wiki's page "Resource pack".
#include "formats/minecraft/packs/pack_files.h"

#include <algorithm>

#include "formats/bad_file.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

constexpr std::size_t max_pack_json_bytes = 4 << 20, max_asset_name = 256, max_overlays = 256;
constexpr std::uint64_t max_pack_memory = 1 << 30, max_pack_work = std::uint64_t{1} << 32;

bool is_asset_word(std::string_view word) {
    return !word.empty() && word != "." && word != ".." &&
           word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == std::string_view::npos;
}

bool is_pack_root(const FileTree& tree, const std::string& root) {
    return tree.status(root + "pack.mcmeta") || !tree.list(root + "assets").empty();
}

/// People often zip a pack's folder, and not what is in it.
std::string pack_root(const FileTree& tree) {
    if (is_pack_root(tree, "")) return "";
    std::vector<std::string> found = tree.list("");
    std::erase_if(found, [&](const std::string& name) { return !is_pack_root(tree, name + '/'); });
    if (found.empty())
        throw_error(ErrorCode::wrong_format,
                    "it is not a resource pack, a mod or the game's jar: it has no folder 'assets'");
    if (found.size() > 1)
        throw_error(ErrorCode::wrong_format, "it holds several packs, so name one of them: {}",
                    listed(found));
    return found.front() + '/';
}

/// A format is a number, or a list that starts with it.
double major_format(const json::Json& format) {
    return (format.is_array() ? format.at(0) : format).get<double>();
}

/// From the jar's `version.json`.
std::optional<double> format_of_game(const json::Json& version) {
    const json::Json& formats = json::member(version, "pack_version");
    for (const json::Json* const format :
         {&json::member(formats, "resource_major"), &json::member(formats, "resource"), &formats}) {
        if (format->is_number()) return format->get<double>();
    }
    return std::nullopt;
}

std::pair<double, double> range_of(const json::Json& range) {
    if (range.is_object())
        return {range.at("min_inclusive").get<double>(), range.at("max_inclusive").get<double>()};
    return {major_format(range), (range.is_array() ? range.back() : range).get<double>()};
}

/// The first and the last format that an overlay is for.
std::pair<double, double> formats_of(const json::Json& overlay) {
    if (!overlay.contains("min_format")) return range_of(overlay.at("formats"));
    return {major_format(overlay.at("min_format")), major_format(overlay.at("max_format"))};
}

}  // namespace

std::string asset_path(std::string_view name, std::string_view folder, std::string_view extension) {
    if (name.size() > max_asset_name) return {};
    const std::string_view space =
        name.find(':') != std::string_view::npos ? take_until(name, ':') : "minecraft";
    bool is_valid = is_asset_word(space) && !name.empty();
    for (std::string_view rest = name; is_valid && !rest.empty();)
        is_valid = is_asset_word(take_until(rest, '/'));
    return is_valid ? fmt::format("assets/{}/{}/{}.{}", space, folder, name, extension) : std::string();
}

PackFiles::PackFiles(const ReadOptions& options) : on_allocate_(options.on_allocate) {
    for (const std::filesystem::path& path : options.resource_packs) {
        if (options.on_read) options.on_read(path);
        if (const std::optional<Error> failure = failure_of([&] { add_pack(path); }))
            throw Exception(in_file(path, *failure));
    }
}

void PackFiles::add_pack(const std::filesystem::path& path) {
    const FileTree& tree = trees_.emplace_back(path, FileTree::Links::inside);
    const Layer pack{&tree, pack_root(tree)};
    const std::string textures = pack.root + "assets/minecraft/textures/";
    if (!tree.list(textures + "blocks").empty() && tree.list(textures + "block").empty())
        throw_error(ErrorCode::unsupported,
                    "it is for a Minecraft before 1.13, whose blocks had other names; a "
                    "newer jar or pack serves old builds and worlds too");
    layers_.push_back(pack);
    const std::optional<Error> failure = failure_of([&] { add_overlays(pack); });
    if (failure && host_refused_) throw Exception(*failure);
    if (failure)
        warnings.push_back(fmt::format("{} is read without overlays: {}", path.string(), failure->message));
}

void PackFiles::add_overlays(const Layer& pack) {
    if (!game_format_ && pack.tree->status(pack.root + "version.json")) {
        parse_pack_file("version.json",
                        [&] { game_format_ = format_of_game(read_json(pack, "version.json")); });
    }
    if (!pack.tree->status(pack.root + "pack.mcmeta")) return;
    parse_pack_file("pack.mcmeta", [&] {
        const json::Json description = read_json(pack, "pack.mcmeta");
        const json::Json& overlays = json::member(json::member(description, "overlays"), "entries");
        if (overlays.size() > max_overlays) refuse("it lists more than {}", max_overlays);
        // Without a jar, the game counts as the newest that the pack knows of.
        const json::Json& own = json::member(description, "pack");
        double newest = json::number(own, "pack_format", 0);
        if (own.contains("max_format")) newest = std::max(newest, major_format(own.at("max_format")));
        if (own.contains("supported_formats"))
            newest = std::max(newest, range_of(own.at("supported_formats")).second);
        for (const json::Json& overlay : overlays) newest = std::max(newest, formats_of(overlay).first);
        const double format = game_format_.value_or(newest);
        std::vector<Layer> chosen;
        for (const json::Json& overlay : overlays) {
            const auto [first, last] = formats_of(overlay);
            const auto folder = overlay.at("directory").get<std::string>();
            if (folder.size() > max_asset_name)
                refuse("the name of one has more than {} letters", max_asset_name);
            if (format >= first && format <= last) chosen.push_back({pack.tree, pack.root + folder + '/'});
        }
        layers_.insert(layers_.end(), chosen.begin(), chosen.end());
    });
}

std::optional<std::size_t> PackFiles::layer_of(const std::string& path) const {
    for (std::size_t layer = layers_.size(); layer-- > 0 && !path.empty();) {
        if (layers_[layer].tree->status(layers_[layer].root + path)) return layer;
    }
    return std::nullopt;
}

std::vector<std::uint8_t> PackFiles::read(const Layer& layer, const std::string& path, std::size_t limit) {
    const std::uint64_t size = layer.tree->status(layer.root + path).value_or(FileTree::Status()).size;
    if (size > limit) throw_error(ErrorCode::too_large, "it has more than {} MiB", limit >> 20);
    work(size);
    request_memory(size);
    return layer.tree->read(layer.root + path, limit);
}

std::vector<std::uint8_t> PackFiles::read(const std::string& path, std::size_t limit) {
    const std::optional<std::size_t> layer = layer_of(path);
    if (!layer) throw_error(ErrorCode::not_found, "no pack has it");
    return read(layers_[*layer], path, limit);
}

json::Json PackFiles::read_json(const Layer& layer, const std::string& path) {
    const std::vector<std::uint8_t> bytes = read(layer, path, max_pack_json_bytes);
    // What is parsed from a file can take this many times its size.
    constexpr std::size_t growth = 16;
    keep(growth * bytes.size());
    json::Json parsed = json::parse_json(bytes);
    if (!parsed.is_object()) refuse("it is not a JSON object");
    return parsed;
}

json::Json PackFiles::read_json(const std::string& path) {
    const std::optional<std::size_t> layer = layer_of(path);
    if (!layer) throw_error(ErrorCode::not_found, "no pack has it");
    return read_json(layers_[*layer], path);
}

void PackFiles::keep(std::uint64_t bytes) {
    if (kept_ + bytes > max_pack_memory)
        throw_error(ErrorCode::too_large, "the packs take more than {} MiB of memory", max_pack_memory >> 20);
    request_memory(bytes);
    kept_ += bytes;
}

void PackFiles::work(std::uint64_t steps) {
    worked_ += steps;
    if (worked_ > max_pack_work) throw_error(ErrorCode::too_large, "the packs take too much work to read");
}

void PackFiles::request_memory(std::uint64_t bytes) {
    if (!on_allocate_) return;
    const Result<> granted = on_allocate_(bytes);
    host_refused_ = host_refused_ || !granted;
    must(granted);
}

}  // namespace karst::minecraft
