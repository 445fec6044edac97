#include "world/store/material_registry.h"

#include <utility>

#include "core/fail.h"
#include "karst/world/source.h"

namespace karst {

void MaterialRegistry::reset(MaterialTable table) {
    const std::scoped_lock lock(mutex_);
    table_ = std::move(table);
    size_ = table_.size();
    snapshot_.reset();
}

Result<MaterialId> MaterialRegistry::add_locked(Material material) {
    Result<MaterialId> id = table_.add(std::move(material));
    size_ = table_.size();
    snapshot_.reset();
    return id;
}

Result<MaterialId> MaterialRegistry::add(Material material) {
    const std::scoped_lock lock(mutex_);
    return add_locked(std::move(material));
}

Result<MaterialId> MaterialRegistry::find_or_add(const Material& material) {
    const std::scoped_lock lock(mutex_);
    if (const std::optional<MaterialId> known = table_.find(material.name)) return *known;
    return add_locked(material);
}

Result<MaterialId> MaterialRegistry::find_or_add_for_source(const Material& material,
                                                            const Textures& textures) {
    for (const auto& [name, picture] : textures) {
        if (!picture || picture->empty()) return fail("the texture '{}' has no pixels", name);
    }
    const std::scoped_lock lock(mutex_);
    textures_.insert(textures.begin(), textures.end());
    has_textures_ = !textures_.empty();
    if (const std::optional<MaterialId> known = table_.find(material.name)) return *known;
    Result<MaterialId> id = add_locked(material);
    if (id) from_source_.insert(*id);
    return id;
}

Textures MaterialRegistry::take_textures() {
    if (!has_textures_) return {};
    const std::scoped_lock lock(mutex_);
    has_textures_ = false;
    return std::exchange(textures_, {});
}

bool MaterialRegistry::is_from_source(MaterialId id) const {
    const std::scoped_lock lock(mutex_);
    return from_source_.contains(id);
}

void MaterialRegistry::disown(MaterialId id) {
    const std::scoped_lock lock(mutex_);
    from_source_.erase(id);
}

void MaterialRegistry::update(const MaterialTable& world) {
    const std::scoped_lock lock(mutex_);
    MaterialTable next = world;
    complete_locked(next);
    table_ = std::move(next);
    snapshot_.reset();
}

void MaterialRegistry::complete_locked(MaterialTable& table) const {
    while (table.size() < table_.size()) {
        Material material = table_[static_cast<MaterialId>(table.size())];
        // The host may have given this name to another material at the moment that the source added it.
        while (table.find(material.name)) material.name += '+';
        must(table.add(std::move(material)));
    }
}

void MaterialRegistry::complete(MaterialTable& table) const {
    const std::scoped_lock lock(mutex_);
    complete_locked(table);
}

std::shared_ptr<const MaterialTable> MaterialRegistry::snapshot() const {
    const std::scoped_lock lock(mutex_);
    if (!snapshot_) snapshot_ = std::make_shared<MaterialTable>(table_);
    return snapshot_;
}

Result<MaterialId> ChunkRequest::material(const Material& material, const Textures& textures) const {
    if (registry_ == nullptr) return fail("the request is not a world's, so it has no materials");
    return registry_->find_or_add_for_source(material, textures);
}

}  // namespace karst
