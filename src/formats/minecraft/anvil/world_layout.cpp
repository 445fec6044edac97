// Up to 1.21 the overworld's regions are in `region`, and the others' in `DIM-1/region` and `DIM1/region`.
// From 26.1 all are in `dimensions/NAMESPACE/NAME/region`, as those of data packs were before. Bukkit's
// servers keep each dimension in a world of its own, named `world`, `world_nether` and `world_the_end`.
#include "formats/minecraft/anvil/world_layout.h"

#include <algorithm>
#include <utility>

#include "core/file.h"
#include "formats/bad_file.h"
#include "formats/minecraft/anvil/saved_chunk.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

namespace fs = std::filesystem;

/// How far below the top a world may lie, and how far below a world its regions may.
constexpr int deepest_in_zip = 4, deepest_in_folder = 1, deepest_dimension = 6;

bool has_extension(std::string_view name, std::string_view extension) {
    return lower_case(name).ends_with(extension);
}

bool is_region_name(std::string_view name) {
    return region_named(name).has_value();
}

bool is_world_root(const FileTree& tree, const std::string& folder) {
    const std::vector<std::string> names = tree.list(folder);
    return std::ranges::any_of(names, [&](const std::string& name) {
        return name == "level.dat" || is_region_name(name) ||
               (name == "region" && std::ranges::any_of(tree.list(folder + name), is_region_name));
    });
}

/// The topmost folders that are worlds.
std::vector<std::string> world_roots(const FileTree& tree) {
    std::vector<std::string> folders{""};
    std::vector<std::string> roots;
    for (int depth = 0; roots.empty() && depth <= (tree.is_zip() ? deepest_in_zip : deepest_in_folder);
         ++depth) {
        for (const std::string& folder : std::exchange(folders, {})) {
            // One that may not be read is no obstacle to finding another.
            const std::optional<Error> failure = failure_of([&] {
                if (is_world_root(tree, folder)) roots.push_back(folder);
                for (const std::string& name : tree.list(folder)) {
                    if (name != "__MACOSX" && !tree.status(folder + name))
                        folders.push_back(folder + name + '/');
                }
            });
            if (failure && depth == 0) throw Exception(*failure);
        }
    }
    return roots;
}

/// The folder of each dimension's regions, in the order in which to prefer them.
using DimensionFolders = std::vector<std::pair<std::string, std::string>>;

void add_dimensions(const FileTree& tree, const std::string& root, DimensionFolders& found) {
    const auto add = [&](std::string_view name, const std::string& folder) {
        const std::vector<std::string> files = tree.list(folder);
        const bool is_new =
            std::ranges::count(found, dimension_named(name), &DimensionFolders::value_type::first) == 0;
        const auto is_region = [&](const std::string& file) {
            return is_region_name(file) && tree.status(folder + file).value_or(FileTree::Status()).size > 0;
        };
        if (is_new && std::ranges::any_of(files, is_region))
            found.emplace_back(dimension_named(name), folder);
    };
    const std::string top = root + "dimensions/";
    std::vector<std::string> folders{""};
    for (int depth = 0; depth < deepest_dimension; ++depth) {
        for (const std::string& folder : std::exchange(folders, {})) {
            for (const std::string& name : tree.list(top + folder)) {
                if (name == "region" && depth >= 2) {
                    std::string id = folder.substr(0, folder.size() - 1);
                    id[id.find('/')] = ':';
                    add(id, fmt::format("{}{}region/", top, folder));
                } else if (depth < 2 || (name != "poi" && name != "entities" && name != "data")) {
                    folders.push_back(folder + name + '/');
                }
            }
        }
    }
    add("overworld", root + "region/");
    add("overworld", root);
    for (const std::string& name : tree.list(root)) {
        if (name.starts_with("DIM")) add(name, root + name + "/region/");
    }
    std::ranges::stable_sort(found, {}, [](const auto& entry) {
        constexpr std::array<std::string_view, 3> first{"overworld", "nether", "end"};
        return std::ranges::find(first, entry.first) - first.begin();
    });
}

[[noreturn]] void refuse_regionless(const FileTree& tree, const std::string& root) {
    const auto has_file = [&](const char* folder, std::string_view ending) {
        return std::ranges::any_of(tree.list(root + folder),
                                   [&](const std::string& name) { return has_extension(name, ending); });
    };
    if (has_file("db", "current") || has_file("db", ".ldb") || has_file("", "levelname.txt"))
        throw_error(ErrorCode::unsupported,
                    "it is a world of Minecraft's Bedrock Edition, and Karst opens those of Java Edition; "
                    "convert it, as with "
                    "Chunker, or export a build as a .mcstructure");
    if (has_file("region", ".mcr"))
        throw_error(
            ErrorCode::unsupported,
            "it is a Minecraft world from before 1.2 (McRegion); the game converts it when it opens it");
    if (has_file("region", ".linear"))
        throw_error(ErrorCode::unsupported,
                    "its regions are in a server's Linear format; convert them to .mca");
    throw_error(ErrorCode::not_found, "it is a Minecraft world, but has no regions");
}

/// A region that was renamed lies where its first chunk says.
PlanPos place_of_lone_region(const std::shared_ptr<const FileTree>& tree, const Region& region) {
    if (const std::optional<PlanPos> named = region_named(fs::path(region.name).filename().string()))
        return *named;
    const Regions one(tree, {});
    RegionFile file = one.open(region);
    ChunkUnpacker unpacker;
    std::vector<std::uint8_t> room;
    SavedChunk chunk;
    for (const PlanPos place : file.saved_chunks()) {
        if (failure_of([&] { chunk.parse(file.read(place, unpacker, room)); })) continue;
        const PlanPos own = chunk.place >> region_shift;
        return region_named(fmt::format("r.{}.{}.mca", own.x, own.z)).value_or(PlanPos());
    }
    return {};
}

/// The world that a folder of regions, or of a dimension, is a part of.
std::optional<fs::path> world_around(const fs::path& folder) {
    std::error_code ignored;
    fs::path above = folder;
    for (int depth = 0; depth <= deepest_dimension && above.has_relative_path();
         ++depth, above = above.parent_path()) {
        if (is_regular_file(above / "level.dat", ignored)) return above;
    }
    return std::nullopt;
}

WorldLayout find_in(const fs::path& top, DimensionFolders& dimensions) {
    WorldLayout layout{std::make_shared<const FileTree>(top, FileTree::Links::anywhere)};
    const std::vector<std::string> roots = world_roots(*layout.tree);
    if (roots.empty()) throw_error(ErrorCode::wrong_format, "it has no Minecraft world in it");
    layout.root = std::ranges::min(roots, {}, &std::string::size);
    const std::string stem = layout.root.substr(0, layout.root.size() - 1);
    add_dimensions(*layout.tree, layout.root, dimensions);
    for (const std::string& root : roots) {
        if (root == layout.root) continue;
        if (root != stem + "_nether/" && root != stem + "_the_end/")
            throw_error(ErrorCode::wrong_format, "it has several Minecraft worlds in it, so name one: {}",
                        listed(roots));
        add_dimensions(*layout.tree, root, dimensions);
    }
    if (dimensions.empty()) refuse_regionless(*layout.tree, layout.root);
    layout.own_place =
        layout.tree->is_zip() || roots.size() > 1 ? layout.tree->path() : layout.tree->path() / layout.root;
    if (!layout.own_place.has_filename()) layout.own_place = layout.own_place.parent_path();
    layout.address = layout.own_place;
    return layout;
}

std::map<PlanPos, Region> regions_in(const FileTree& tree, const std::string& folder) {
    std::map<PlanPos, Region> regions;
    for (const std::string& name : tree.list(folder)) {
        const std::optional<PlanPos> place = region_named(name);
        const std::optional<FileTree::Status> status = place ? tree.status(folder + name) : std::nullopt;
        if (place && status && status->size > 0) regions[*place] = {folder + name, *status};
    }
    return regions;
}

WorldLayout find_lone_region(const fs::path& file, std::string_view dimension) {
    const fs::path folder = file.parent_path();
    WorldLayout layout{std::make_shared<const FileTree>(folder, FileTree::Links::anywhere)};
    layout.own_place = world_around(folder).value_or(file);
    layout.address = file;
    const std::string above = dimension_named(folder.parent_path().filename().string());
    layout.dimension = above == "nether" || above == "end" ? above : "overworld";
    if (!dimension.empty()) layout.dimension = dimension_named(dimension);
    layout.dimensions = {layout.dimension};
    const std::string name = file.filename().string();
    const Region region{name, layout.tree->status(name).value_or(FileTree::Status())};
    if (region.status.size > 0) layout.regions[place_of_lone_region(layout.tree, region)] = region;
    return layout;
}

}  // namespace

std::string dimension_named(std::string_view name) {
    constexpr std::string_view game = "minecraft:";
    const std::string_view bare = name.starts_with(game) ? name.substr(game.size()) : name;
    const std::string lower = lower_case(bare);
    if (lower == "overworld" || lower == "0") return "overworld";
    if (lower == "nether" || lower == "the_nether" || lower == "-1" || lower == "dim-1") return "nether";
    if (lower == "end" || lower == "the_end" || lower == "1" || lower == "dim1") return "end";
    const bool is_number = !bare.empty() && bare.find_first_not_of("-0123456789") == std::string_view::npos;
    return is_number ? "DIM" + lower : std::string(name);
}

bool looks_like_world(const fs::path& path) {
    std::error_code ignored;
    if (!is_directory(path, ignored)) {
        const std::string name = path.filename().string();
        if (has_extension(name, ".mca") || name == "level.dat") return true;
        const std::vector<std::uint8_t> start = read_file(path, 2).value_or(std::vector<std::uint8_t>());
        if (start != std::vector<std::uint8_t>{'P', 'K'}) return false;
    }
    return guarded([&] { return !world_roots(FileTree(path, FileTree::Links::anywhere)).empty(); })
        .value_or(false);
}

WorldLayout find_world(const fs::path& path, std::string_view dimension) {
    std::error_code error;
    const bool is_folder = is_directory(path, error);
    if (error) throw_error(code_of(error), "{}", error.message());
    const fs::path folder = fs::canonical(is_folder ? path : fs::absolute(path).parent_path(), error);
    const bool is_region = !is_folder && has_extension(path.filename().string(), ".mca");
    if ((is_folder || is_region) && (folder.filename() == "poi" || folder.filename() == "entities"))
        throw_error(ErrorCode::wrong_format, "the game's folder '{}' holds no terrain; that is in 'region'",
                    folder.filename().string());
    if (is_region) return find_lone_region(folder / path.filename(), dimension);

    DimensionFolders dimensions;
    const bool is_zip = !is_folder && path.filename() != "level.dat";
    WorldLayout layout = find_in(is_zip ? path : folder, dimensions);
    std::string wanted = dimension.empty() ? dimensions.front().first : dimension_named(dimension);
    // A part of a world stands for that dimension of the whole, which tells where the player is.
    const fs::path regions = layout.tree->path() / dimensions.front().second;
    if (const std::optional<fs::path> whole = world_around(folder);
        !is_zip && whole && !layout.tree->status(layout.root + "level.dat")) {
        DimensionFolders all;
        static_cast<void>(failure_of([&] {
            WorldLayout larger = find_in(*whole, all);
            const auto part = std::ranges::find_if(
                all, [&](const auto& entry) { return equivalent(*whole / entry.second, regions, error); });
            if (part == all.end()) return;
            if (dimension.empty()) wanted = part->first;
            layout = std::move(larger);
            dimensions = all;
        }));
    }
    for (const auto& [name, place] : dimensions) layout.dimensions.push_back(name);
    const auto chosen = std::ranges::find(dimensions, wanted, &DimensionFolders::value_type::first);
    if (chosen == dimensions.end())
        throw_error(ErrorCode::not_found, "it has no regions of the dimension '{}', only of: {}",
                    excerpt(wanted), listed(layout.dimensions));
    layout.dimension = wanted;
    layout.regions = regions_in(*layout.tree, chosen->second);
    return layout;
}

}  // namespace karst::minecraft
