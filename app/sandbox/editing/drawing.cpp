// A bitmap is one of the world's textures, named after its material.
#include "sandbox/editing/drawing.h"

#include <iomanip>
#include <ranges>
#include <sstream>

#include "karst/formats/image_file.h"

namespace karst::app::sandbox {
namespace {

constexpr std::int64_t largest_drawing = 512;
constexpr const char* bitmap_prefix = "karst.bitmap.";
constexpr const char* bitmap_paths_key = "karst.bitmaps";

bool fits_a_sprite(const Box& box) {
    return std::max({box.size().x, box.size().y, box.size().z}) <= largest_drawing;
}

std::map<MaterialId, std::string> bitmap_paths_of(Document& document) {
    std::istringstream lines(must(document.world().data(bitmap_paths_key)));
    std::map<MaterialId, std::string> paths;
    MaterialId id = air;
    for (std::string path; lines >> id >> std::quoted(path);) {
        if (id != air && id < document.scene().materials.size()) paths[id] = path;
    }
    return paths;
}

/// Steps hold only what they changed of a model, so a world of its own takes them back one by one.
std::vector<Volume> earlier_assets(Document& document, Drawing drawing) {
    const ModelId model = document.scene().models.instances().at(document.root()).model;
    World scratch = must(World::create(document.scene(), {.undo_bytes = 0}));
    std::vector<Volume> stages;
    for (const Change* const step : document.world().history() | std::views::reverse) {
        Change back{.models = step->inverse().models};
        back.legend.global_ids[model.number] = {0, model.number};
        if (back.models.size() != 1 || !back.models.contains(model)) continue;
        if (!scratch.apply(back)) break;
        drawing.asset = scratch.scene().models.models().at(model);
        stages.push_back(drawing.voxels_at(document.frame()));
    }
    return stages;
}

}  // namespace

Volume Drawing::voxels_at(int frame) const {
    if (!asset) return terrain;
    const int count = asset->frame_count();
    return must(asset->flatten(asset->frames().first + (frame % count + count) % count));
}

std::optional<Drawing> drawing_of(Document& document) {
    if (const std::shared_ptr<const ModelSet>& asset = document.asset()) {
        if (!fits_a_sprite(document.voxels().bounds())) return std::nullopt;
        return Drawing{{.materials = asset->materials, .textures = asset->textures}, {}, asset};
    }
    const std::optional<Box> box = must(document.world().bounds());
    if (!box || !fits_a_sprite(*box)) return std::nullopt;
    const Volume terrain = document.terrain_around(*box);
    return Drawing{document.scene(), terrain};
}

std::vector<Volume> stages_of(Document& document, const Drawing& drawing) {
    std::vector<Volume> stages{drawing.voxels_at(document.frame())};
    if (drawing.asset) std::ranges::move(earlier_assets(document, drawing), std::back_inserter(stages));
    for (const Change* const step : document.world().history() | std::views::reverse) {
        if (step->voxels.empty() || drawing.asset) continue;
        Volume before = stages.back();
        step->inverse().apply_to(before);
        stages.push_back(std::move(before));
    }
    stages.erase(std::ranges::unique(stages).begin(), stages.end());
    std::ranges::reverse(stages);
    return stages;
}

std::shared_ptr<const Image> bitmap_named(const Document& document, const std::string& material) {
    const auto found = document.scene().textures.find(bitmap_prefix + material);
    return found != document.scene().textures.end() ? found->second : nullptr;
}

Bitmaps bitmaps_of(Document& document) {
    const MaterialTable& materials =
        document.asset() ? document.asset()->materials : document.scene().materials;
    Bitmaps bitmaps;
    for (const auto& [name, picture] : document.scene().textures) {
        if (!name.starts_with(bitmap_prefix)) continue;
        if (const auto id = materials.find(name.substr(std::string_view(bitmap_prefix).size())))
            bitmaps[*id] = picture;
    }
    for (const auto& [id, path] : bitmap_paths_of(document)) {
        if (Result<Image> picture = read_png(path))
            bitmaps.try_emplace(id, std::make_shared<Image>(std::move(*picture)));
    }
    return bitmaps;
}

void set_bitmap(Document& document, const std::string& material, std::shared_ptr<const Image> bitmap) {
    embed_bitmaps(document);
    Edit edit = document.world().edit();
    edit.set_texture(bitmap_prefix + material, std::move(bitmap));
    document.commit(edit);
}

void embed_bitmaps(Document& document) {
    Edit edit = document.world().edit();
    std::ostringstream missing;
    for (const auto& [id, path] : bitmap_paths_of(document)) {
        const std::string& material = document.scene().materials[id].name;
        if (Result<Image> picture = read_png(path); !picture) {
            missing << id << ' ' << std::quoted(path) << '\n';
        } else {
            const std::shared_ptr<const Image> newer = bitmap_named(document, material);
            edit.set_texture(bitmap_prefix + material,
                             newer ? newer : std::make_shared<Image>(std::move(*picture)));
        }
    }
    if (edit.empty() || document.joined()) return;
    edit.set_data(bitmap_paths_key, missing.str());
    document.commit_aside(edit);
}

}  // namespace karst::app::sandbox
