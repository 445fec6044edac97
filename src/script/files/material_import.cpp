// Compares materials and textures by their content, so that reading a file twice adds nothing, and two
// different things never share a name.
#include "script/files/material_import.h"

#include <fmt/core.h>

#include <glm/common.hpp>

#include "core/mean_color.h"
#include "voxel/texture_names.h"

namespace karst::script {
namespace {

constexpr double pixel_work = 6, name_work = 300, material_work = 1000;

}  // namespace

bool same_pixels(lua_State* lua, const Image& a, const Image& b) {
    if (&a == &b) return true;
    if (a.width() != b.width() || a.height() != b.height()) return false;
    for (int y = 0; y < a.height(); ++y) {
        spend(lua, pixel_work * a.width());
        for (int x = 0; x < a.width(); ++x) {
            if (a.at(x, y) != b.at(x, y)) return false;
        }
    }
    return true;
}

std::string MaterialImport::qualified(const std::string& name, int number) const {
    spend(lua_, name_work);
    return number == 1 ? fmt::format("{}/{}", request_.name, name)
                       : fmt::format("{}#{}/{}", request_.name, number, name);
}

std::string MaterialImport::import_texture(const std::string& name,
                                           const std::shared_ptr<const Image>& picture) {
    Run& run = run_of(lua_);
    for (int number = 0;; ++number) {
        std::string candidate = number == 0 ? name : qualified(name, number);
        if (const auto found = run.textures.find(candidate); found != run.textures.end()) {
            if (found->second && same_pixels(lua_, *found->second, *picture)) return candidate;
            continue;
        }
        // A world's textures are named after files, and the script may yet read another file of that name.
        if (number == 0 && contents_.is_world) continue;
        if (run.editor == nullptr) {
            hold_memory(lua_, picture->memory_bytes());
            run.textures.emplace(candidate, picture);
        } else if (!std::exchange(warned_, true)) {
            warn(lua_,
                 request_.name + ": it has plain colours here, since an edit script cannot add textures");
        }
        return candidate;
    }
}

Material MaterialImport::with_textures(Material material) {
    spend(lua_, material_work);
    if (request_.is_edited_world) return material;
    const Image* lost = nullptr;
    const auto rename = [&](std::string& name) {
        const auto own = contents_.voxels.textures.find(name);
        if (name.empty() || own == contents_.voxels.textures.end() || !own->second || own->second->empty()) {
            name.clear();
            return;
        }
        if (!texture_names_.contains(name)) texture_names_[name] = import_texture(name, own->second);
        name = texture_names_[name];
        if (!run_of(lua_).textures.contains(name)) lost = own->second.get();
    };
    for (ShapeFace& face : material.faces) rename(face.texture);
    for (const Face face : {Face::neg_y, Face::neg_x, Face::pos_x, Face::neg_z, Face::pos_z, Face::pos_y})
        rename(material.textures[static_cast<int>(face)]);
    // A white material has all its colour in its textures, of which the top one shows most.
    if (lost != nullptr && material.color == glm::vec3(1))
        material.color = glm::clamp(sampled_mean_color(*lost).value_or(glm::vec3(1)), 0.0f, 1.0f);
    return material;
}

MaterialTable MaterialImport::for_model(MaterialTable table) const {
    if (request_.is_edited_world) return table;
    for (std::size_t index = 1; index < table.size(); ++index) {
        const auto id = static_cast<MaterialId>(index);
        spend(lua_, material_work);
        Material material = table[id];
        for_each_texture_name(material, [&](std::string& name) {
            if (!name.empty()) name = qualified(name, 1);
        });
        must(lua_, table.replace(id, std::move(material)));
    }
    return table;
}

ModelSet MaterialImport::for_model(ModelSet model) {
    if (request_.is_edited_world) return model;
    model.materials = for_model(std::move(model.materials));
    // A model that was placed in a world may name that world's textures too, as may its instances.
    const Textures visible = visible_textures(&model.textures, contents_.voxels.textures);
    model.textures.clear();
    for (const auto& [name, picture] : visible) {
        if (picture && held_.insert(picture.get()).second)
            hold_memory(lua_, picture->memory_bytes(), picture);
        model.textures.emplace(qualified(name, 1), picture);
    }
    return model;
}

MaterialId MaterialImport::id_for(MaterialId id) {
    MaterialTable& table = run_of(lua_).materials;
    Material material = with_textures(contents_.voxels.materials[id]);
    const std::string name = material.name;
    // Worlds that began as one scene have the same materials, which need no second name.
    if (const auto known = table.find(name); contents_.is_world && known && table[*known] == material)
        return *known;
    for (int number = 1;; ++number) {
        material.name = qualified(name, number);
        const std::optional<MaterialId> known = table.find(material.name);
        if (known && table[*known] == material) return *known;
        if (known) continue;
        hold_memory(lua_, memory_of(material));
        return must(lua_, table.add(std::move(material)));
    }
}

}  // namespace karst::script
