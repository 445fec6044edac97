// A state leads to its file in `blockstates`, that to models, and those to their parents and textures. States
// that show the same models share all the work.
#include "formats/minecraft/packs/resource_packs.h"

#include <algorithm>
#include <cmath>

#include "formats/bad_file.h"
#include "formats/color_table.h"
#include "formats/minecraft/blocks/block_tints.h"
#include "formats/minecraft/packs/guessed_model.h"
#include "formats/text.h"

namespace karst::minecraft {
namespace {

constexpr std::size_t max_model_parents = 64, max_variable_steps = 64;

/// What older jars call the blocks that Karst knows by today's names.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> former_block_names{{
    {"short_grass", "grass"},
    {"dirt_path", "grass_path"},
    {"iron_chain", "chain"},
    {"water_cauldron", "cauldron"},
    {"oak_sign", "sign"},
    {"oak_wall_sign", "wall_sign"},
    {"smooth_stone_slab", "stone_slab"},
}};

/// Makes the value once, and throws each time if that failed.
template <class T, class Make>
const T& made_once(std::map<std::string, Result<T>>& cache, const std::string& key, const Make& make) {
    auto found = cache.find(key);
    if (found == cache.end()) found = cache.emplace(key, guarded(make)).first;
    if (!found->second) throw Exception(found->second.error());
    return *found->second;
}

std::string checked_asset_path(const std::string& name, std::string_view folder, std::string_view extension) {
    std::string path = asset_path(name, folder, extension);
    if (path.empty()) refuse("'{}' is not a name that a pack's {} may have", excerpt(name), folder);
    return path;
}

/// The texture of a variable, in a model that is followed by its parents. Null if none gives it one.
const std::string* texture_of_variable(std::span<const ModelFile* const> family, std::string_view variable) {
    for (std::size_t step = 0; step < max_variable_steps; ++step) {
        const auto defines = [&](const ModelFile* model) { return model->textures.contains(variable); };
        const auto model = std::ranges::find_if(family, defines);
        if (model == family.end()) return nullptr;
        const std::string& value = (*model)->textures.find(variable)->second;
        if (!value.starts_with('#')) return &value;
        variable = std::string_view(value).substr(1);
    }
    refuse("the texture variable '{}' leads back to itself", excerpt(variable));
}

/// The game shows a lamp's texture about as bright as daylight would. A weaker emitter shows a share of that.
float texture_glow_for(glm::vec3 emission) {
    constexpr float lamp_radiance = 2;
    constexpr float lamp_glow = 0.7f;
    const float radiance = std::max({emission.r, emission.g, emission.b});
    return lamp_glow * std::sqrt(std::min(radiance / lamp_radiance, 1.0f));
}

/// The tables keep their say on light, on physics, and on how glass bends light.
void take_look(const Material& look, bool is_known, Material& material) {
    const bool was_glass = material.opacity == Opacity::translucent;
    if (look.opacity == Opacity::translucent && !was_glass) {
        material.transmission = look.transmission;
        material.ior = 1;
        material.tint_depth = 1;
    }
    material.hides_own_faces = look.opacity != Opacity::cut_out || was_glass;
    if (!is_known && look.shape == BlockShape::cross) material.state = MatterState::passable;
    if (look.faces.empty() || !is_known || material.shape == BlockShape::cross) {
        material.boxes = look.boxes;
    } else if (material.shape == BlockShape::cube) {
        material.boxes = {ShapeBox()};
    }
    material.color = look.color;
    material.opacity = look.opacity;
    material.shape = look.shape;
    material.textures = look.textures;
    material.faces = look.faces;
    material.variation = 0;
    material.texture_glow = texture_glow_for(material.emission);
}

}  // namespace

ResourcePacks::ResourcePacks(const ReadOptions& options)
    : files_(options),
      has_game_(files_.has(asset_path("block/cube_all", "models", "json")) &&
                files_.has(asset_path("air", "blockstates", "json"))) {}

const PackTexture& ResourcePacks::texture(const std::string& name) {
    const std::string path = checked_asset_path(name, "textures", "png");
    return made_once(textures_, path, [&] { return read_pack_texture(files_, path); });
}

const ModelFile& ResourcePacks::model_file(const std::string& name) {
    const std::string path = checked_asset_path(name, "models", "json");
    return made_once(models_, path, [&] {
        return parse_pack_file(path, [&] { return parse_model_file(files_.read_json(path)); });
    });
}

std::string ResourcePacks::states_path(const std::string& block) const {
    std::string path = asset_path(block, "blockstates", "json");
    for (const auto& [name, former] : former_block_names) {
        if (name == block && !files_.has(path)) path = asset_path(former, "blockstates", "json");
    }
    return path;
}

void ResourcePacks::add_model(const ModelUse& use, BakedModel& baked) {
    std::vector<const ModelFile*> family;
    // A parent in `builtin` is drawn by the game's code.
    const auto is_file = [](const std::string& name) {
        return !name.empty() && !std::string_view(name).substr(name.find(':') + 1).starts_with("builtin/");
    };
    for (const std::string* name = &use.model; is_file(*name); name = &family.back()->parent) {
        if (family.size() > max_model_parents)
            refuse("the parents of '{}' form a circle, or are more than {}", excerpt(use.model),
                   max_model_parents);
        constexpr std::size_t steps_a_parent = 200;
        files_.work(steps_a_parent);
        family.push_back(&model_file(*name));
    }
    const auto shaped = std::ranges::find(family, false, &ModelFile::inherits_elements);
    if (shaped == family.end()) return;
    constexpr std::size_t steps_an_element = 1000;
    files_.work(steps_an_element * (*shaped)->elements.size());
    // Editors leave `#missing` on faces that cannot be seen, so only a model with no texture at all is bad.
    std::optional<std::string> unset;
    const std::size_t before = baked.quads.size();
    baked.add((*shaped)->elements, use, [&](const std::string& variable) {
        const std::string* const name = texture_of_variable(family, variable);
        if (name == nullptr) unset = variable;
        return name != nullptr ? &texture(*name) : nullptr;
    });
    if (unset && baked.quads.size() == before)
        refuse("the model '{}' has no texture for '#{}'", excerpt(use.model), excerpt(*unset));
}

const BakedModel& ResourcePacks::described_model(const BlockState& state) {
    const std::string path = states_path(state.name);
    if (path.empty()) throw_error(ErrorCode::not_found, "no pack can have a block of that name");
    const BlockStateFile& file = made_once(states_, path, [&] {
        constexpr std::size_t bytes_a_term = 128;
        BlockStateFile parsed = parse_pack_file(path, [&] { return BlockStateFile(files_.read_json(path)); });
        files_.keep(bytes_a_term * parsed.size());
        return parsed;
    });
    constexpr std::size_t steps_a_test = 4;
    files_.work(steps_a_test * file.size());
    const std::vector<ModelUse> uses = parse_pack_file(path, [&] { return file.models_for(state); });
    std::string key;
    for (const auto& [model, turns, locks_uv] : uses)
        key += fmt::format("{} {}{}{}{:d}\n", model, turns.x, turns.y, turns.z, locks_uv);
    if (!baked_.contains(key)) files_.keep(key.size());
    return made_once(baked_, key, [&] {
        BakedModel baked;
        for (const ModelUse& use : uses) add_model(use, baked);
        files_.keep(baked.quads.capacity() * sizeof(ModelQuad));
        return baked;
    });
}

const BakedModel& ResourcePacks::guessed_model(const BlockState& state, BlockShape shape) {
    return made_once(baked_, state.text(), [&] {
        const GuessedModel guess = guess_model(state, shape, files_);
        BakedModel baked;
        baked.add(guess.elements, guess.use, [&](const std::string& name) { return &texture(name); });
        return baked;
    });
}

const BakedModel* ResourcePacks::model_of(const BlockState& state, BlockShape table_shape) {
    // The model of a bell is only what it hangs from.
    if (state.name == "bell") return nullptr;
    const BakedModel* model = nullptr;
    std::optional<Error> failure = failure_of([&] { model = &described_model(state); });
    if (failure && failure->code == ErrorCode::not_found) {
        const bool is_foreign = state.name.find(':') != std::string::npos;
        // The palette warns of a mod that is missing altogether.
        if (is_foreign && !files_.has(states_path(state.name))) return nullptr;
        if (!has_game_) {
            if (!std::exchange(asked_for_game_, true))
                files_.warnings.emplace_back(
                    "the resource packs lack the game's own models, so most blocks keep Karst's "
                    "look; name the game's jar as the first pack");
            failure = failure_of([&] { model = &guessed_model(state, table_shape); });
        }
    }
    if (failure) note_failure(state.name, *failure);
    return model != nullptr && !model->quads.empty() ? model : nullptr;
}

bool ResourcePacks::restyle(const BakedModel& model, const Block& block, Material& material,
                            Textures& textures) {
    const std::optional<TintKind> kind = tint_kind_of(block.state);
    const Srgb8 of_biome =
        block.tint.value_or(kind ? biome_color("plains", *kind, colormap(*kind)) : no_tint);
    // Nothing collides with a cross.
    const bool may_be_cross =
        !block.is_known || material.shape == BlockShape::cross || material.state != MatterState::solid;
    std::vector<Srgb8> tints;
    std::pair key(&model, std::string(may_be_cross ? "cross" : ""));
    for (const ModelQuad& quad : model.quads) {
        tints.push_back(model_tint(block.state, quad.tint_index, of_biome));
        if (quad.tint_index >= 0) key.second += fmt::format(" {:x}", paint_of(tints.back()));
    }
    const std::optional<Error> failure = failure_of([&] {
        // The material and the cached look may each hold a face for every quad.
        files_.keep(2 * model.quads.size() * sizeof(ShapeFace));
        if (looks_.contains(key)) return;
        // Telling whether boxes show the model takes most of it.
        constexpr std::size_t steps_a_quad = 1000;
        files_.work(steps_a_quad * model.quads.size());
        looks_.emplace(key, look_of_model(model, tints, may_be_cross, pictures_));
    });
    if (failure) {
        note_failure(block.state.name, *failure);
        return false;
    }
    const std::optional<ModelLook>& look = looks_.at(key);
    if (!look) return false;
    take_look(look->material, block.is_known, material);
    textures.insert(look->pictures.begin(), look->pictures.end());
    return true;
}

const Image* ResourcePacks::colormap(TintKind kind) {
    if (kind == TintKind::water) return nullptr;
    constexpr std::array names{"colormap/grass", "colormap/foliage", "colormap/dry_foliage"};
    const std::string name = names[static_cast<int>(kind)];
    const Image* image = nullptr;
    const std::optional<Error> failure = failure_of([&] { image = texture(name).image.get(); });
    if (failure && failure->code != ErrorCode::not_found) note_failure(name, *failure);
    return image;
}

void ResourcePacks::note_failure(const std::string& block, const Error& error) {
    if (files_.host_refused()) throw Exception(error);
    if (!failed_.insert(block).second) return;
    if (newly_failed_.empty()) first_cause_ = error.message;
    newly_failed_.push_back(block);
}

std::vector<std::string> ResourcePacks::take_warnings() {
    std::vector<std::string> warnings = std::exchange(files_.warnings, {});
    if (!newly_failed_.empty())
        warnings.push_back(
            fmt::format("blocks that the resource packs could not show keep Karst's look: {} (the first: {})",
                        listed(std::exchange(newly_failed_, {})), first_cause_));
    return warnings;
}

}  // namespace karst::minecraft
