#include "karst/field/generator.h"
#include "script/bindings.h"
#include "voxel/cells.h"

namespace karst::script {
namespace {

constexpr int max_nesting = 64;
constexpr std::size_t max_instances = 1 << 20;
constexpr double max_model_voxels = 1 << 27;
// What each counts as towards the limit on a script's size.
constexpr std::size_t model_cost = 1000, instance_cost = 10, material_cost = 4;

std::shared_ptr<const ModelSet> voxelize(lua_State* lua, const field::Shape& shape) {
    const std::optional<Box> bounds = shape.bounds();
    if (!bounds || voxel_count(*bounds) > max_model_voxels)
        raise(lua, "a model's shape must fit in a box of 512^3 voxels");
    const Run& run = run_of(lua);
    const Generator generator =
        must(lua, Generator::create(shape, run.materials, {.seed = run.options.seed}));
    return std::make_shared<ModelSet>(ModelSet::of(must(lua, generator.volume(*bounds))));
}

int model(lua_State* lua) {
    charge(lua, model_cost);
    if (lua_type(lua, 1) != LUA_TSTRING)
        return push_object(lua, ModelHandle{voxelize(lua, argument(lua, 1).shape())});
    const FileRequest request = file_request(lua);
    std::shared_ptr<const ModelSet>& known = run_of(lua).model_files[request.key];
    if (!known) {
        const ReadingPause pause(lua);
        known = std::make_shared<ModelSet>(read_requested(lua, request));
    }
    return push_object(lua, ModelHandle{known});
}

/// The model's materials, with each pair {from, to} applied.
std::shared_ptr<const MaterialTable> swap_materials(lua_State* lua, const Value& pairs,
                                                    const ModelSet& model) {
    const MaterialTable& declared = run_of(lua).materials;
    const auto table =
        std::make_shared<MaterialTable>(model.materials.size() > 1 ? model.materials : declared);
    charge(lua, table->size() * material_cost);
    pairs.read_items([&](const Value& pair) {
        std::vector<std::string> names;
        std::optional<MaterialId> to;
        pair.read_items([&](const Value& item) {
            if (!names.empty() || !item.is_text()) to = item.material();
            names.push_back(item.is_text() ? item.text() : declared[item.material()].name);
        });
        if (names.size() != 2 || !to)
            pair.expected("a pair: a material or its name, and the material to show in its place");
        const std::optional<MaterialId> from = table->find(names[0]);
        if (!from) raise(lua, fmt::format("the model has no material '{:.60}'", names[0]));
        Material swapped = declared[*to];
        swapped.name = names[0];
        must(lua, table->replace(*from, std::move(swapped)));
    });
    return table;
}

InstanceId place(lua_State* lua, const Value& value, Placer& placer, InstanceId parent, int depth) {
    if (depth > max_nesting) raise(lua, fmt::format("models are nested more than {} deep", max_nesting));
    if (placer.models.instances().size() >= max_instances)
        raise(lua, fmt::format("there are more than {} instances", max_instances));
    luaL_checkstack(lua, 16, nullptr);
    charge(lua, instance_cost);
    Instance instance{.parent = parent};
    std::shared_ptr<const ModelSet> set;
    InstanceId id;
    const auto finish = [&] { id = id != InstanceId() ? id : must(lua, placer.models.place(instance)); };
    const auto read_model = [&](const Value& v) {
        set = v.object<ModelHandle>().set;
        if (!placer.ids.contains(set)) placer.ids[set] = must(lua, placer.models.add(*set));
        instance.model = placer.ids[set];
    };
    const auto read_materials = [&](const Value& v) {
        if (!set) v.expected("left out where there is no model");
        instance.materials = swap_materials(lua, v, *set);
    };
    const auto read_children = [&](const Value& v) {
        finish();
        v.read_items([&](const Value& child) { place(lua, child, placer, id, depth + 1); });
    };
    auto keys = pose_keys(instance.pose);
    keys.insert(keys.end(), {{"model", read_model},
                             {"frame", into(instance.frame)},
                             {"playing", into(instance.playing)},
                             {"name", [&](const Value& v) { instance.name = v.text().substr(0, 200); }},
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
