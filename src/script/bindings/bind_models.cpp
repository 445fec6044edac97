#include <glm/common.hpp>

#include "karst/field/generator.h"
#include "script/bindings/bindings.h"
#include "script/files/material_import.h"
#include "script/limits/generating_work.h"
#include "voxel/cells.h"
#include "voxel/graph/asset_name.h"
#include "voxel/graph/posing.h"

namespace karst::script {
namespace {

constexpr int max_nesting = 64;
constexpr std::size_t max_instances = 1 << 20, max_instance_name = 200;
constexpr double max_model_voxels = 1 << 27;
// What each counts as towards the limit on a script's size.
constexpr std::size_t model_cost = 1000, instance_cost = 10, material_cost = 4;

/// A model whose memory counts for as long as it lives.
std::shared_ptr<const ModelSet> held(lua_State* lua, ModelSet set) {
    auto shared = std::make_shared<const ModelSet>(std::move(set));
    std::size_t bytes = memory_of_copy(*shared);
    for (const Volume& volume : shared->models) bytes += volume.memory_bytes();
    hold_memory(lua, bytes, shared);
    return shared;
}

std::shared_ptr<const MaterialTable> held(lua_State* lua, MaterialTable table) {
    auto shared = std::make_shared<const MaterialTable>(std::move(table));
    hold_memory(lua, memory_of(*shared), shared);
    return shared;
}

ModelAsset voxelize(lua_State* lua, const field::Shape& shape) {
    const std::optional<Box> bounds = shape.bounds();
    if (!bounds || voxel_count(*bounds) > max_model_voxels)
        raise(lua, ErrorCode::too_large, "a model's shape must fit in a box of 512^3 voxels");
    const Run& run = run_of(lua);
    GeneratingWork(lua, shape, run.materials, run.options.seed).spend_on(intersection(*bounds, Box::world()));
    const Generator generator =
        must(lua, Generator::create(shape, run.materials, {.seed = run.options.seed}));
    return {held(lua, ModelSet::of(must(lua, generator.volume(*bounds))))};
}

/// A saved world's instances, parents first. With a region, only those whose topmost parent stands in it.
std::vector<ModelAsset::Part> parts_of(lua_State* lua, const Models& placed, const std::optional<Box>& region,
                                       MaterialImport& materials) {
    std::vector<std::pair<InstanceId, ModelAsset::Part>> found;
    std::multimap<InstanceId, InstanceId> children;
    for (const auto& [id, instance] : placed.instances()) {
        if (instance.parent != InstanceId()) {
            children.emplace(instance.parent, id);
        } else if (!region || region->contains(VoxelPos::from(glm::floor(instance.pose.position)))) {
            found.push_back({id, {nullptr, instance, std::nullopt}});
        }
    }
    std::map<ModelId, std::shared_ptr<const ModelSet>> sets{{}};
    std::map<std::shared_ptr<const MaterialTable>, std::shared_ptr<const MaterialTable>> tables{{}};
    std::vector<ModelAsset::Part> parts;
    for (std::size_t i = 0; i < found.size(); ++i) {
        auto [id, part] = found[i];
        Instance& instance = part.instance;
        if (!sets.contains(instance.model))
            sets[instance.model] = held(lua, materials.for_model(*placed.models().at(instance.model)));
        if (!tables.contains(instance.materials))
            tables[instance.materials] = held(lua, materials.for_model(*instance.materials));
        instance.name = exported_name(instance);
        part.set = sets[instance.model];
        instance.materials = tables[instance.materials];
        hold_memory(lua, sizeof part + own_heap_bytes(instance));
        for (auto [child, end] = children.equal_range(id); child != end; ++child)
            found.push_back(
                {child->second, {nullptr, placed.instances().at(child->second), i, part.depth + 1}});
        parts.push_back(std::move(part));
    }
    return parts;
}

ModelAsset load_model(lua_State* lua, const FileRequest& request) {
    const WorkMeter::Discount reading(run_of(lua).work, reading_share);
    FileContents contents = read_requested(lua, request);
    MaterialImport materials(lua, request, contents);
    std::vector<ModelAsset::Part> parts = parts_of(lua, contents.placed, request.region, materials);
    // The world that is being edited has its textures already.
    if (request.is_edited_world) contents.voxels.textures.clear();
    return {held(lua, materials.for_model(contents.voxels)), std::move(parts)};
}

int model(lua_State* lua) {
    charge(lua, model_cost);
    if (lua_type(lua, 1) != LUA_TSTRING)
        return push_object(
            lua, ModelHandle{std::make_shared<ModelAsset>(voxelize(lua, argument(lua, 1).shape()))});
    const FileRequest request = file_request(lua);
    std::shared_ptr<const ModelAsset>& known = run_of(lua).model_files[request.key];
    if (!known) known = std::make_shared<ModelAsset>(load_model(lua, request));
    return push_object(lua, ModelHandle{known});
}

/// The model's materials, with each pair {from, to} applied.
std::shared_ptr<const MaterialTable> swap_materials(lua_State* lua, const Value& pairs,
                                                    const ModelSet& model) {
    const MaterialTable& declared = run_of(lua).materials;
    MaterialTable table = model.materials.size() > 1 ? model.materials : declared;
    charge(lua, table.size() * material_cost);
    pairs.read_items([&](const Value& pair) {
        std::vector<std::string> names;
        std::optional<MaterialId> to;
        pair.read_items([&](const Value& item) {
            if (!names.empty() || !item.is_text()) to = item.material();
            names.push_back(item.is_text() ? item.text() : declared[item.material()].name);
        });
        if (names.size() != 2 || !to)
            pair.expected("a pair: a material or its name, and the material to show in its place");
        const std::optional<MaterialId> from = table.find(names[0]);
        if (!from) raise(lua, fmt::format("the model has no material '{:.60}'", names[0]));
        Material swapped = declared[*to];
        swapped.name = names[0];
        must(lua, table.replace(*from, std::move(swapped)));
    });
    return held(lua, std::move(table));
}

ModelId model_id(lua_State* lua, Placer& placer, const std::shared_ptr<const ModelSet>& set) {
    if (!placer.ids.contains(set)) {
        const std::size_t bytes = memory_of_copy(*set);
        spend(lua, static_cast<double>(bytes));
        const ModelId id = placer.ids[set] = must(lua, placer.models.add(*set));
        hold_memory(lua, bytes, placer.models.models().at(id));
        run_of(lua).placed_sets.insert(set);
    }
    return placer.ids[set];
}

InstanceId add_instance(lua_State* lua, Placer& placer, const Instance& instance) {
    if (placer.models.instances().size() >= max_instances)
        raise(lua, ErrorCode::too_large, fmt::format("there are more than {} instances", max_instances));
    charge(lua, instance_cost);
    return must(lua, placer.models.place(instance));
}

/// Places a saved world's models inside `outer`, which is the instance of its terrain.
void place_parts(lua_State* lua, Placer& placer, const ModelAsset& asset, InstanceId outer) {
    const Instance terrain = placer.models.instances().at(outer);
    std::vector<InstanceId> ids;
    for (const ModelAsset::Part& part : asset.parts) {
        spend(lua, 100.0 * part.depth + static_cast<double>(own_heap_bytes(part.instance)));
        Instance instance = part.instance;
        instance.name.resize(std::min(instance.name.size(), max_instance_name));
        instance.parent = part.parent ? ids[*part.parent] : outer;
        instance.model = part.set ? model_id(lua, placer, part.set) : ModelId();
        instance.frame =
            static_cast<int>(std::int64_t{instance.frame} + (instance.playing ? terrain.frame : 0));
        instance.playing = instance.playing && terrain.playing;
        // A model with no table had the ids of its world, which are not those of this one.
        if (part.set && !materials_of(part.set, instance))
            instance.materials = materials_of(asset.set, terrain);
        ids.push_back(add_instance(lua, placer, instance));
    }
}

InstanceId place(lua_State* lua, const Value& value, Placer& placer, InstanceId parent, int depth) {
    if (depth > max_nesting)
        raise(lua, ErrorCode::too_large, fmt::format("models are nested more than {} deep", max_nesting));
    luaL_checkstack(lua, 16, nullptr);
    Instance instance{.parent = parent};
    std::shared_ptr<const ModelAsset> asset;
    InstanceId id;
    const auto finish = [&] {
        if (id != InstanceId()) return;
        id = add_instance(lua, placer, instance);
        if (asset) place_parts(lua, placer, *asset, id);
    };
    const auto read_model = [&](const Value& v) {
        asset = v.object<ModelHandle>().asset;
        instance.model = model_id(lua, placer, asset->set);
    };
    const auto read_materials = [&](const Value& v) {
        if (!asset) v.expected("left out where there is no model");
        instance.materials = swap_materials(lua, v, *asset->set);
    };
    const auto read_children = [&](const Value& v) {
        finish();
        v.read_items([&](const Value& child) { place(lua, child, placer, id, depth + 1); });
    };
    auto keys = pose_keys(instance.pose);
    keys.insert(keys.end(),
                {{"model", read_model},
                 {"frame", into(instance.frame)},
                 {"playing", into(instance.playing)},
                 {"name", [&](const Value& v) { instance.name = v.text().substr(0, max_instance_name); }},
                 {"materials", read_materials},
                 {"children", read_children}});
    value.read_keys(keys);
    finish();
    return id;
}

}  // namespace

Value::Keys pose_keys(Pose& pose) {
    const auto read_rotation = [&pose](const Value& v) {
        const glm::dvec3 degrees = v.vector();
        pose.rotation = rotation_from_degrees(degrees.x, degrees.y, degrees.z);
    };
    const auto read_scale = [&pose](const Value& v) {
        pose.scale = v.is_table() ? v.vector() : glm::dvec3(v.number());
    };
    return {{"position", into(pose.position)}, {"rotation", read_rotation}, {"scale", read_scale}};
}

InstanceId place_model(lua_State* lua, const Value& value, Placer& placer) {
    return place(lua, value, placer, {}, 1);
}

void bind_models(lua_State* lua) {
    declare_type<ModelHandle>(lua);
    lua_pop(lua, 1);
    add_functions(lua, {{"model", model}});
}

}  // namespace karst::script
