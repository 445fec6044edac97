#include "net/client/material_map.h"

#include <numeric>

namespace karst::net {
namespace {

void make_name_free(Material& material, const MaterialTable& table) {
    while (table.find(material.name)) material.name += '+';
}

}  // namespace

MaterialMap::MaterialMap(const Store& store)
    : fixed_(store.contents().origin->generator ? 1 : store.scene().materials.size()) {
    reset();
}

void MaterialMap::reset() {
    from_server_.resize(fixed_);
    std::iota(from_server_.begin(), from_server_.end(), air);
    to_server_ = from_server_;
    differ_ = false;
}

void MaterialMap::learn(const std::map<MaterialId, Material>& materials, Store& store) {
    MaterialRegistry& registry = store.terrain()->materials();
    for (const auto& [id, material] : materials) {
        if (id == air || id > from_server_.size()) save::damaged("a material has an id out of turn");
        if (id < from_server_.size()) continue;
        MaterialId own = save::valid(registry.find_or_add(material));
        // The name is that of another of the server's materials, which must have been renamed.
        if (own < to_server_.size() && to_server_[own] != air) {
            Material spare = material;
            make_name_free(spare, *registry.snapshot());
            own = save::valid(registry.add(std::move(spare)));
        }
        from_server_.push_back(own);
        to_server_.resize(std::max<std::size_t>(to_server_.size(), own + 1));
        to_server_[own] = id;
        differ_ = differ_ || own != id;
    }
}

std::map<MaterialId, MaterialId> MaterialMap::on_server(const Change& change) const {
    std::map<MaterialId, MaterialId> ids;
    for (const auto& [id, material] : used_materials(change)) {
        if (id < to_server_.size() && to_server_[id] != air) ids[id] = to_server_[id];
    }
    return ids;
}

std::uint64_t MaterialMap::hash_of(const Chunk& chunk) const {
    return content_hash(differ_ ? remapped(chunk, to_server_) : chunk);
}

void put_material(MaterialId id, const Material& material, MaterialTable& table, Change& done) {
    const auto put = [&](MaterialId place, const Material& value) {
        const Material before = table[place];
        save::valid(table.replace(place, value));
        done.materials.try_emplace(place, Transition<std::optional<Material>>{before}).first->second.after =
            value;
    };
    if (table[id] == material) return;
    if (const std::optional<MaterialId> holder = table.find(material.name); holder && *holder != id) {
        Material renamed = table[*holder];
        make_name_free(renamed, table);
        put(*holder, renamed);
    }
    put(id, material);
}

}  // namespace karst::net
