// Lua bindings for the living part of an edit script's `world`: liquids, bodies, joints, ways and `simulate`.
#include <glm/trigonometric.hpp>

#include "script/bindings/world_methods.h"
#include "script/simulation/run_simulation.h"
#include "script/simulation/ways.h"

namespace karst::script {
namespace {

int get_liquid(lua_State* lua, Editor& editor) {
    const Liquid liquid = must(lua, editor.edit.liquid(touched(editor, voxel_argument(lua, 2))));
    // A whole number, so that a full voxel prints as 1.
    if (liquid.amount % Liquid::full == 0) {
        lua_pushinteger(lua, liquid.amount / Liquid::full);
    } else {
        lua_pushnumber(lua, liquid.fill());
    }
    return 1;
}

int get_liquid_material(lua_State* lua, Editor& editor) {
    return push_material(lua,
                         must(lua, editor.edit.liquid(touched(editor, voxel_argument(lua, 2)))).material);
}

int set_liquid(lua_State* lua, Editor& editor) {
    const VoxelPos p = touched(editor, voxel_argument(lua, 2));
    const MaterialId material = argument(lua, 5).material();
    const double fill = argument(lua, 6).given() ? argument(lua, 6).number() : 1;
    if (std::isnan(fill) || fill < 0 || fill > 1) argument(lua, 6).expected("a number from 0 to 1");
    const int amount = material == air ? 0 : static_cast<int>(std::lround(fill * Liquid::full));
    must(lua, editor.edit.set_liquid(p, {material, amount}));
    return 0;
}

int set_body(lua_State* lua, Editor& editor) {
    const InstanceId id = instance_at(lua, 2);
    if (!models_of(lua, editor).instances().contains(id))
        raise(lua, ErrorCode::not_found, fmt::format("there is no placed model with the id {}", id.number));
    const Value given = argument(lua, 3);
    Body body;
    if (given.given() && !given.is_false()) {
        given.read_keys(
            {{"mass", into(body.options.mass)},
             {"friction", into(body.options.friction)},
             {"bounce", into(body.options.bounce)},
             {"fixed", into(body.options.fixed)},
             {"velocity", into(body.motion.velocity)},
             {"spin", [&](const Value& value) { body.motion.spin = glm::radians(value.vector()); }}});
    }
    must(lua, body.check());
    const Instance& instance = editor.models().instances().at(id);
    const bool has_voxels =
        instance.model != ModelId() &&
        !must(lua, editor.models().models().at(instance.model)->flatten(instance.frame)).bounds().empty();
    if (!has_voxels && !given.is_false()) raise(lua, "a model with no voxels cannot be a body");
    editor.edit.set_body(id, given.is_false() ? std::nullopt : std::optional(body));
    return 0;
}

Motor motor_of(const Value& value) {
    Motor motor;
    value.read_keys(
        {{"speed", into(motor.speed)}, {"force", into(motor.force)}, {"target", into(motor.target)}});
    if (motor.target && motor.speed == 0) value.expected("a motor with a speed at which to reach its target");
    return motor;
}

int add_joint(lua_State* lua, Editor& editor) {
    const Value given = argument(lua, 2);
    JointKind kind = JointKind::fixed;
    JointPlacement placement;
    JointOptions options;
    const auto instance_into = [](InstanceId& id) {
        return [&id](const Value& value) { id = {static_cast<std::uint32_t>(value.integer())}; };
    };
    const auto read_limits = [&](const Value& list) {
        std::vector<double> ends;
        list.read_items([&](const Value& item) { ends.push_back(item.number()); });
        if (ends.size() != 2) list.expected("a list of the least and the greatest position");
        options.limits = {ends[0], ends[1]};
    };
    const auto read_spring = [&](const Value& value) {
        Spring& spring = options.spring.emplace();
        value.read_keys({{"frequency", into(spring.frequency)},
                         {"damping", into(spring.damping)},
                         {"stiffness", into(spring.stiffness)},
                         {"rest", into(spring.rest)}});
    };
    given.read_keys({{"kind", choice_into(kind, {"fixed", "hinge", "slider", "ball", "spring"})},
                     {"body", instance_into(placement.body)},
                     {"other", instance_into(placement.other)},
                     {"anchor", into(placement.anchor)},
                     {"other_anchor", into(placement.other_anchor)},
                     {"axis", into(placement.axis)},
                     {"limits", read_limits},
                     {"motor", [&](const Value& value) { options.motor = motor_of(value); }},
                     {"spring", read_spring},
                     {"swing", into(options.swing_deg)},
                     {"breaking_force", into(options.breaking_force)},
                     {"breaking_torque", into(options.breaking_torque)},
                     {"collide", into(options.collide)}});
    if (!given.has("body") || !given.has("anchor")) raise(lua, "a joint needs a body and an anchor");
    lua_pushinteger(lua, must(lua, editor.edit.add_joint(kind, placement, options)).number);
    return 1;
}

/// The world knows a joint only once it is committed.
std::pair<JointId, Joint> joint_argument(lua_State* lua, Editor& editor) {
    const JointId id{static_cast<std::uint32_t>(argument(lua, 2).integer())};
    if (!editor.edit.empty()) commit_edit(lua, editor);
    const auto found = editor.world.joints().find(id);
    if (found == editor.world.joints().end())
        raise(lua, ErrorCode::not_found, fmt::format("there is no joint with the id {}", id.number));
    return *found;
}

int set_motor(lua_State* lua, Editor& editor) {
    auto [id, joint] = joint_argument(lua, editor);
    joint.options.motor = argument(lua, 3).given() ? std::optional(motor_of(argument(lua, 3))) : std::nullopt;
    must(lua, joint.check());
    editor.edit.set_joint(id, joint);
    return 0;
}

int remove_joint(lua_State* lua, Editor& editor) {
    editor.edit.set_joint(joint_argument(lua, editor).first, std::nullopt);
    return 0;
}

int list_joints(lua_State* lua, Editor& editor) {
    if (!editor.edit.empty()) commit_edit(lua, editor);
    lua_newtable(lua);
    lua_Integer count = 0;
    for (const auto& [id, joint] : editor.world.joints()) {
        lua_pushinteger(lua, id.number);
        lua_rawseti(lua, -2, ++count);
    }
    return 1;
}

/// Returns whether nothing changed in the last half second, as far as the script's copy of the world shows.
bool let_server_simulate(lua_State* lua, Editor& editor, double seconds) {
    constexpr double seconds_of_rest = 0.5;
    const auto stays_still = [&](double duration) {
        must(lua, editor.server->wait(duration));
        must(lua, editor.server->confirm());
        return editor.changes.read().empty();
    };
    if (seconds >= seconds_of_rest) {
        stays_still(seconds - seconds_of_rest);
        return stays_still(seconds_of_rest);
    }
    stays_still(seconds);
    return false;
}

int simulate(lua_State* lua, Editor& editor) {
    const double seconds = argument(lua, 2).number();
    if (std::isnan(seconds) || seconds < 0 || seconds > 1e6)
        argument(lua, 2).expected("a number of seconds from 0 to a million");
    // An empty commit would close the step of undo that the simulation is to join.
    if (!editor.edit.empty()) commit_edit(lua, editor);
    if (editor.server != nullptr) {
        lua_pushboolean(lua, let_server_simulate(lua, editor, seconds) ? 1 : 0);
        return 1;
    }
    const Result<bool> at_rest = run_simulation(editor.world, editor.liquids, editor.disturbance, seconds,
                                                [lua](double work) { spend(lua, work); });
    must(lua, at_rest);
    // What it has done itself needs no judging again.
    std::ignore = editor.changes.read();
    editor.disturbance = {};
    editor.disturbance.is_resumed = true;
    must(lua, editor.store());
    lua_pushboolean(lua, *at_rest ? 1 : 0);
    return 1;
}

int find_way(lua_State* lua, Editor& editor) {
    const glm::dvec3 from = argument(lua, 2).vector();
    const glm::dvec3 to = argument(lua, 3).vector();
    Agent agent;
    std::optional<int> limit;
    const auto cost_into = [&agent](double cost) {
        return [&agent, cost](const Value& value) {
            const auto add = [&](const Value& item) { agent.costs[item.material()] = cost; };
            value.is_table() ? value.read_items(add) : add(value);
        };
    };
    const auto read_costs = [&](const Value& list) {
        list.read_items([&](const Value& entry) {
            if (!entry.is_table() || !entry.has("material") || !entry.has("cost"))
                entry.expected("a table with a material and a cost");
            double cost = 1;
            entry.read_keys(
                {{"cost", into(cost)}, {"material", [&](const Value& value) { cost_into(cost)(value); }}});
        });
    };
    if (argument(lua, 4).given()) {
        argument(lua, 4).read_keys({{"width", into(agent.width)},
                                    {"height", into(agent.height)},
                                    {"step", into(agent.step)},
                                    {"jump", into(agent.jump)},
                                    {"drop", into(agent.drop)},
                                    {"moves", choice_into(agent.locomotion, {"walk", "swim", "fly"})},
                                    {"swims", into(agent.swims)},
                                    {"costs", read_costs},
                                    {"avoid", cost_into(Agent::forbidden)},
                                    {"limit", into(limit)}});
    }
    if (limit && *limit < 1) raise(lua, "the limit must be at least 1");
    if (!editor.edit.empty()) commit_edit(lua, editor);
    if (editor.server != nullptr) editor.ways = Ways::in_copy();
    double work = 0;
    const NavigationPath path = must(lua, editor.ways.find(editor.world, agent, from, to, limit, work));
    spend(lua, work);
    if (!path) {
        lua_pushnil(lua);
        if (path.status == PathStatus::no_way) return 1;
        lua_pushstring(lua, path.status == PathStatus::no_place ? "there is no room to stand at an end"
                                                                : "the search reached its limit");
        return 2;
    }
    lua_newtable(lua);
    lua_Integer count = 0;
    for (const Waypoint& waypoint : path.waypoints) {
        lua_newtable(lua);
        for (int axis = 0; axis < 3; ++axis) {
            lua_pushinteger(lua, waypoint.cell.vec()[axis]);
            lua_rawseti(lua, -2, axis + 1);
        }
        lua_rawseti(lua, -2, ++count);
    }
    return 1;
}

}  // namespace

void bind_simulation(lua_State* lua) {
    add_functions(lua, {{"liquid", method<get_liquid>},
                        {"liquid_material", method<get_liquid_material>},
                        {"set_liquid", method<set_liquid>},
                        {"set_body", method<set_body>},
                        {"add_joint", method<add_joint>},
                        {"set_motor", method<set_motor>},
                        {"remove_joint", method<remove_joint>},
                        {"joints", method<list_joints>},
                        {"simulate", method<simulate>},
                        {"path", method<find_way>}});
}

}  // namespace karst::script
