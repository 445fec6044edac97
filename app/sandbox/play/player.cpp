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
constexpr double reach = 5, arm_length = 0.8, block = 1, throwing_speed = 9, fuse = 3, blast_radius = 3,
                 blast_speed = 12;
/// A fall this fast has missed the world.
constexpr double lost_speed = 90;
constexpr std::size_t most_lights = 16;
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

}  // namespace

Player::Player(Document& document, Soundscape& sounds, const Camera& camera)
    : document_(document),
      sounds_(sounds),
      physics_(must(Physics::create(document.world()))),
      character_{spawn_point(document.voxels(), camera)},
      start_(character_.position),
      eye_y_(start_.y + voxels(1.6)) {
    for (const InstanceId id : physics_.bodies()) {
        if (document.scene().models.instances().at(id).name == light_name) lights_.push_back(id);
    }
    document.begin_play();
}

glm::dvec3 Player::eye() const {
    return {character_.position.x, eye_y_, character_.position.z};
}

void Player::tick(const Intent& intent, double seconds) {
    document_.play([&](bool /*joins*/) {
        must(physics_.move(character_, intent, seconds));
        sounds_.follow(must(physics_.update(seconds)));
    });
    sounds_.follow(character_, seconds);
    if (character_.velocity.y < -voxels(lost_speed)) character_ = {start_};
    const CharacterOptions& size = character_.options;
    const double level =
        character_.position.y + voxels(0.9 * (character_.crouching ? size.crouched_height : size.height));
    const double lag = (eye_y_ - level) * std::exp(-18 * seconds);
    // Any higher, and it could be in the roof.
    eye_y_ = level + std::clamp(lag, -voxels(0.6), voxels(character_.crouching ? 0.1 : 0.15));
    for (Charge& charge : charges_) charge.seconds_left -= seconds;
    while (!charges_.empty() && charges_.front().seconds_left <= 0) {
        const InstanceId id = charges_.front().id;
        charges_.pop_front();
        detonate(id);
    }
}

int Player::block_side() const {
    return static_cast<int>(std::clamp(std::round(voxels(block)), 1.0, 32.0));
}

std::optional<Player::Target> Player::target(glm::dvec3 aim) const {
    static_cast<void>(document_.world());
    const auto touch =
        must(physics_.sweep(Solid::sphere(0.01), {eye()}, aim * std::clamp(voxels(reach), 2.0, 1000.0)));
    return touch ? std::optional(Target{touch->point, touch->normal}) : std::nullopt;
}

void Player::dig(glm::dvec3 aim) {
    const std::optional<Target> hit = target(aim);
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
    const auto most =
        std::ranges::max_element(damage.carved, {}, [](const auto& entry) { return entry.second; });
    sounds_.play(SoundKind::dig, most == damage.carved.end() ? air : most->first, hit->point);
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
    const glm::dvec3 size(voxels(o.width), voxels(character_.crouching ? o.crouched_height : o.height),
                          voxels(o.width));
    return glm::all(
        glm::lessThan(glm::abs(character_.position + 0.5 * size.y * up - center), 0.5 * (size + side)));
}

const char* Player::place(glm::dvec3 aim) {
    const Hotbar::Stack stack = hotbar.in_hand();
    if (stack.count == 0) return "That slot is empty. Dig to collect.";
    const std::optional<Target> hit = target(aim);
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
    const double scale = std::clamp(voxels(prop_voxel_metres), 0.002, 100.0);
    const double side = thrown_prop_side * scale;
    document_.play([&](bool joins) {
        Edit edit = document_.world().edit();
        Models& models = edit.models();
        ModelSet model = model_of(prop);
        model.disposable = true;
        const glm::dvec3 hand = eye() - up * side;
        const auto wall = must(physics_.sweep(Solid::sphere(side), {hand}, aim * voxels(arm_length)));
        const Pose pose{.position = hand + aim * (wall ? wall->distance : voxels(arm_length)),
                        .scale = glm::dvec3(scale)};
        const InstanceId id = must(models.place({.model = must(models.add(std::move(model))),
                                                 .pose = pose,
                                                 .name = prop == Prop::light ? light_name : "charge"}));
        edit.set_body(id, Body{{.shape = Solid::box(side, side, side), .mass = 20, .bounce = 0.25},
                               {character_.velocity + (aim + 0.15 * up) * voxels(throwing_speed),
                                5.0 * glm::cross(up, aim)}});
        const bool one_too_many = prop == Prop::light && lights_.size() >= most_lights;
        if (one_too_many) must(models.remove(lights_.front()));
        must(document_.world().commit(edit, {.join_last = joins}));
        if (one_too_many) lights_.pop_front();
        if (prop == Prop::charge) charges_.push_back({id, fuse});
        if (prop == Prop::light) lights_.push_back(id);
    });
}

void Player::detonate(InstanceId charge) {
    const glm::dvec3 center = must(physics_.state(charge)).center_of_mass;
    const double radius = std::clamp(voxels(blast_radius), 1.0, 48.0);
    document_.play([&](bool joins) {
        must(document_.world().models().remove(charge));
        must(physics_.explode({center, radius, blast_speed, {.join_last = joins}}));
    });
    sounds_.play(SoundKind::blast, air, center);
    const glm::dvec3 away = eye() - center;
    const double distance = std::max(glm::length(away), 1e-6);
    character_.velocity += away / distance * voxels(blast_speed) * std::max(1 - distance / (2 * radius), 0.0);
}

void Player::store() {
    if (!document_.unsaved()) return;
    document_.play([&](bool /*joins*/) {
        for (const Charge& charge : std::exchange(charges_, {}))
            must(document_.world().models().remove(charge.id));
        must(physics_.store());
    });
}

}  // namespace karst::app::sandbox
