// Walking, digging, building and throwing, through the physics module. Sizes are given in metres and
// converted by the scene's voxel size.
#include "sandbox/play/player.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vector_relational.hpp>

#include "command.h"

namespace karst::app::sandbox {
namespace {

constexpr glm::dvec3 up(0, 1, 0);
// In metres and seconds.
constexpr double reach = 5, arm_length = 0.8, block = 1, throwing_speed = 9, fuse = 3;
/// A fall this fast has missed the world.
constexpr double lost_speed = 90;
constexpr std::size_t most_lights = 16;
constexpr const char* no_ground = "There is no ground there.";
constexpr const char* light_name = "light";

glm::dvec3 spawn_point(const Snapshot& voxels, const Camera& camera) {
    if (const Hit below = voxels.trace({camera.eye, -up})) return camera.eye - up * (below.distance - 0.01);
    const glm::dvec3 forward = camera.axes().forward;
    const Hit ahead = voxels.trace({camera.eye, forward});
    if (!ahead)
        throw std::runtime_error("There is nothing to stand on. Move over some ground, or look at it.");
    // Inside it, so that the character is lifted to its top.
    return camera.eye + forward * (ahead.distance + 0.5);
}

glm::dvec3 level_of(glm::dvec3 aim) {
    const glm::dvec3 level(aim.x, 0, aim.z);
    return glm::length(level) > 1e-6 ? glm::normalize(level) : glm::dvec3(0, 0, -1);
}

MaterialId commonest(const std::map<MaterialId, std::int64_t>& voxels) {
    const auto most = std::ranges::max_element(voxels, {}, [](const auto& entry) { return entry.second; });
    return most == voxels.end() ? air : most->first;
}

}  // namespace

Player::Player(Document& document, Session* session, Soundscape& sounds, const Camera& camera)
    : document_(document),
      sounds_(sounds),
      start_(spawn_point(document.voxels(), camera)),
      walker_(session != nullptr ? session->walk_from(start_)
                                 : walker_in(std::make_shared<Simulation>(document.world()), start_)),
      physics_(walker_->physics()),
      character_(walker_->character()),
      creatures_(document.world(), physics_, !document.shared()),
      eye_y_(start_.y + voxels(1.6)) {
    if (document.shared()) {
        // The lights that are there may be someone else's, so they are not this player's to put out.
        remote_effects_.emplace(document.world());
        return;
    }
    for (const InstanceId id : physics_.bodies()) {
        if (document.scene().models.instances().at(id).name == light_name) lights_.push_back(id);
    }
    document.begin_play();
}

glm::dvec3 Player::eye() const {
    return {character_.position.x, eye_y_, character_.position.z};
}

void Player::advance_world(double seconds, bool joins) {
    if (remote_effects_) remote_effects_->update(eye(), dust_, sounds_);
    Simulation* const simulation = walker_->simulation();
    if (simulation == nullptr) return;
    if (!document_.shared()) simulation->advance(seconds, {.join_last = joins, .undoable = true});
    sounds_.follow(simulation->contacts());
    for (const CollapseEvent& event : simulation->collapses()) {
        if (event.kind != CollapseEvent::Kind::snapped && event.kind != CollapseEvent::Kind::crushed)
            continue;
        const glm::dvec3 size(event.region.size());
        const glm::dvec3 center = glm::dvec3(event.region.min.vec()) + size / 2.0;
        dust_.burst(document_.scene(), center, glm::length(size) / 2, event.material, 3);
        sounds_.play(SoundKind::dig, event.material, center);
    }
}

void Player::tick(const Intent& intent, glm::dvec3 aim, double seconds) {
    document_.play([&](bool joins) {
        steer_cart(document_.world(), character_.platform, level_of(aim));
        walker_->move(intent, seconds);
        creatures_.follow(character_.position, seconds);
        advance_world(seconds, joins);
        dust_.tick(document_.world(), seconds);
    });
    sounds_.follow(character_, seconds);
    if (character_.velocity.y < -voxels(lost_speed)) walker_->restart_at(start_);
    const double level = character_.position.y + voxels(0.9 * character_.present_height());
    const double lag = (eye_y_ - level) * std::exp(-18 * seconds);
    // Any higher, and it could be in the roof.
    eye_y_ = level + std::clamp(lag, -voxels(0.6), voxels(character_.crouching ? 0.1 : 0.15));
    for (Charge& charge : charges_) charge.seconds_left -= seconds;
    while (!charges_.empty() && charges_.front().seconds_left <= 0) {
        const InstanceId id = charges_.front().id;
        charges_.pop_front();
        if (is_body(id)) detonate(id);
    }
}

int Player::block_side() const {
    return static_cast<int>(std::clamp(std::round(voxels(block)), 1.0, 32.0));
}

std::optional<Touch> Player::target(glm::dvec3 aim) const {
    static_cast<void>(document_.world());
    return must(physics_.sweep(Solid::sphere(0.01), {eye()}, aim * std::clamp(voxels(reach), 2.0, 1000.0),
                               {.characters = false}));
}

std::optional<glm::dvec3> Player::ground_ahead(glm::dvec3 aim) const {
    const std::optional<Touch> hit = target(aim);
    const glm::dvec3 above =
        hit ? hit->point + 0.05 * hit->normal : eye() + level_of(aim) * voxels(0.6 * reach);
    const auto depth = static_cast<float>(std::min(voxels(reach), 1000.0));
    const std::optional<Touch> ground =
        must(physics_.raycast({above, -up, depth}, {.bodies = false, .characters = false}));
    return ground ? std::optional(ground->point) : std::nullopt;
}

void Player::dig(glm::dvec3 aim) {
    const std::optional<Touch> hit = target(aim);
    if (!hit) return;
    const double side = block_side();
    const bool smooth = document_.scene().smooth;
    const glm::dvec3 corner = glm::round(hit->point - 0.5 * side * (hit->normal + 1.0));
    Damage damage;
    document_.play([&](bool joins) {
        damage = must(physics_.carve(smooth ? Solid::sphere(0.7 * side + 0.5) : Solid::box(side, side, side),
                                     {smooth ? hit->point - 0.25 * side * hit->normal : corner + 0.5 * side},
                                     {.join_last = joins}));
        for (const InstanceId piece : damage.pieces) topple(piece, hit->point, aim);
    });
    hotbar.collect(damage.carved);
    sounds_.play(SoundKind::dig, commonest(damage.carved), hit->point);
}

/// Tips a tall piece that has been cut loose away from the player. A tree would otherwise drop straight onto
/// its stump, and stand there.
void Player::topple(InstanceId piece, glm::dvec3 cut, glm::dvec3 aim) {
    constexpr double radians_a_second = 0.6;
    const BodyState state = must(physics_.state(piece));
    const glm::dvec3 arm = state.center_of_mass - cut;
    const glm::dvec3 axis = glm::cross(up, aim);
    if (arm.y < voxels(1.5) || glm::length(axis) < 0.01) return;
    const glm::dvec3 spin = radians_a_second * glm::normalize(axis);
    must(physics_.set_motion(piece, {glm::cross(spin, arm), spin}));
}

bool Player::is_in_the_way(glm::dvec3 center, double side) const {
    const CharacterOptions& o = character_.options;
    const glm::dvec3 size(voxels(o.width), voxels(character_.present_height()), voxels(o.width));
    return glm::all(
        glm::lessThan(glm::abs(character_.position + 0.5 * size.y * up - center), 0.5 * (size + side)));
}

const char* Player::place(glm::dvec3 aim) {
    const Hotbar::Stack stack = hotbar.in_hand();
    if (stack.count == 0) return "That slot is empty. Dig to collect.";
    const std::optional<Touch> hit = target(aim);
    if (!hit) return nullptr;
    const Scene& scene = document_.scene();
    Brush brush{.only = {air}};
    for (std::size_t id = 1; id < scene.materials.size(); ++id) {
        if (scene.materials[static_cast<MaterialId>(id)].state != MatterState::solid)
            brush.only.push_back(static_cast<MaterialId>(id));
    }
    // The largest block that there is room and stock for. Blocks keep to a grid, so that they line up.
    for (int size = block_side(); size > 0; --size) {
        const double side = size;
        const glm::dvec3 center = (glm::floor((hit->point + 0.5 * hit->normal) / side) + 0.5) * side;
        if (is_in_the_way(center, side)) continue;
        Edit edit = document_.world().edit();
        const field::Shape shape = field::box(side, side, side).translate(center);
        const std::int64_t cost = must(edit.add(shape.as(stack.material), brush)).added[stack.material];
        if (cost == 0 || cost > stack.count) continue;
        document_.play([&](bool joins) { must(document_.world().commit(edit, {joins})); });
        hotbar.spend(cost);
        sounds_.play(SoundKind::place, stack.material, hit->point);
        break;
    }
    return nullptr;
}

void Player::throw_prop(Prop prop, glm::dvec3 aim) {
    const double scale = prop_scale(document_.scene().voxel_size);
    const double side = thrown_prop_side * scale;
    document_.play([&](bool joins) {
        Edit edit = document_.world().edit();
        Models& models = edit.models();
        ModelSet model = model_of(prop);
        model.disposable = true;
        const glm::dvec3 hand = eye() - up * side;
        const auto wall = must(
            physics_.sweep(Solid::sphere(side), {hand}, aim * voxels(arm_length), {.characters = false}));
        const Pose pose{.position = hand + aim * (wall ? wall->distance : voxels(arm_length)),
                        .scale = glm::dvec3(scale)};
        const InstanceId id = must(models.place({.model = must(models.add(std::move(model))),
                                                 .pose = pose,
                                                 .name = prop == Prop::light ? light_name : charge_name}));
        edit.set_body(id, Body{{.shape = Solid::box(side, side, side), .mass = 20, .bounce = 0.25},
                               {character_.velocity + (aim + 0.15 * up) * voxels(throwing_speed),
                                5.0 * glm::cross(up, aim)}});
        std::erase_if(lights_, [&](InstanceId light) { return !is_body(light); });
        const bool one_too_many = prop == Prop::light && lights_.size() >= most_lights;
        if (one_too_many) must(models.remove(lights_.front()));
        // Where each action is a step of undo, that of a charge is its blast.
        const bool is_step = prop != Prop::charge || !document_.shared();
        must(document_.world().commit(edit, {.join_last = joins, .undoable = is_step}));
        if (one_too_many) lights_.pop_front();
        if (prop == Prop::charge) charges_.push_back({id, fuse});
        if (prop == Prop::light) lights_.push_back(id);
    });
}

const char* Player::build(Machine machine, glm::dvec3 aim) {
    const std::optional<glm::dvec3> ground = ground_ahead(aim);
    if (!ground) return no_ground;
    document_.play([&](bool joins) {
        Edit edit = document_.world().edit();
        build_machine(edit, machine, *ground, level_of(aim), document_.scene().voxel_size);
        must(document_.world().commit(edit, {.join_last = joins}));
    });
    sounds_.play(SoundKind::place, air, *ground);
    return nullptr;
}

const char* Player::use(glm::dvec3 aim) {
    const InstanceId aimed_at = target(aim).value_or(Touch()).body;
    bool used = false;
    document_.play([&](bool /*joins*/) {
        used =
            use_machine(document_.world(), aimed_at) || use_machine(document_.world(), character_.platform);
    });
    return used ? nullptr : "Look at a door or a cart, or stand on a cart.";
}

const char* Player::call_creature(glm::dvec3 aim) {
    const std::optional<glm::dvec3> ground = ground_ahead(aim);
    if (!ground) return no_ground;
    return creatures_.add(*ground) ? nullptr : "That is all the creatures that there are.";
}

void Player::detonate(InstanceId charge) {
    const glm::dvec3 center = must(physics_.state(charge)).center_of_mass;
    const double radius = blast_radius_in(document_.scene().voxel_size);
    document_.play([&](bool joins) {
        must(document_.world().models().remove(charge));
        const Damage damage = must(physics_.explode({center, radius, blast_speed, {.join_last = joins}}));
        dust_.burst(document_.scene(), center, radius, commonest(damage.carved), blast_speed);
    });
    sounds_.play(SoundKind::blast, air, center);
    const glm::dvec3 away = eye() - center;
    const double distance = std::max(glm::length(away), 1e-6);
    walker_->shove(away / distance * voxels(blast_speed) * std::max(1 - distance / (2 * radius), 0.0));
}

void Player::store() {
    const bool has_work = document_.shared() ? !charges_.empty() : document_.unsaved();
    if (!has_work || document_.locked()) return;
    document_.play([&](bool joins) {
        for (const Charge& charge : std::exchange(charges_, {})) {
            if (is_body(charge.id)) must(document_.world().models().remove(charge.id));
        }
        if (document_.shared()) return;
        advance_world(0, joins);  // So that the last dig is on record.
        must(physics_.store());
    });
}

}  // namespace karst::app::sandbox
