#include "game.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <iostream>

#include "level.h"

using namespace karst;

namespace {

// In voxels.
constexpr double pick_radius = 5.5, pickup_distance = 5, camp_radius = 14, camera_distance = 15, stride = 7;
constexpr double seconds_a_blow = 0.45;

}  // namespace

Game::Game(AudioOutput output)
    : jobs_(make_thread_pool()),
      world_(must(World::create(level::scene(), {.jobs = jobs_.get(), .undo_bytes = 0}))),
      loader_(must(world_.add_loader({.position = level::camp, .view_distance = 1024, .chunks_across = 8}))),
      physics_(must(Physics::create(world_))),
      audio_(must(Audio::open({output, scene().voxel_size}))),
      miner_(world_.models(), scene().voxel_size),
      character_{level::camp} {
    world_.wait();
    place_crystals();
    audio_.play({SoundKind::wind}, {.volume = 0.3f, .loop = true, .outdoor = true});
    tick({}, 0);
}

void Game::place_crystals() {
    const MaterialId glass =
        must(world_.add_material({.name = "crystal", .color = {0.6f, 0.2f, 1}, .emission = {9, 1.5f, 16}}));
    Volume gem;
    for_each_voxel(Box::cube({-6, -6, -6}, 12), [&](VoxelPos p) {
        if (std::abs(p.x + 0.5) + 0.6 * std::abs(p.y + 0.5) + std::abs(p.z + 0.5) < 4.4) gem.set(p, glass);
    });
    const ModelId model = world_.models().add(std::move(gem));
    for (const glm::dvec3 position : level::crystals) {
        crystals_.push_back(
            must(world_.models().place({model, {.position = position, .scale = glm::dvec3(0.25)}})));
        // The pick spares a body that has a shape.
        must(physics_.add(crystals_.back(), {.shape = Solid::box(2, 3, 2), .mass = 10}));
    }
}

std::optional<glm::dvec3> Game::crystal(std::size_t index) const {
    const Result<BodyState> body = physics_.state(crystals_[index]);
    return body ? std::optional(body->center_of_mass) : std::nullopt;
}

void Game::sound(SoundKind kind, MaterialId material, glm::dvec3 where) {
    audio_.play({kind, substance_of(scene().materials[material])}, {.position = where});
}

void Game::walk(const Input& input, double seconds) {
    const glm::dvec3 back = Orbit{input.view.yaw_deg, 0}.direction();
    const glm::dvec2 way =
        input.walk.x * glm::dvec2(back.z, -back.x) - input.walk.y * glm::dvec2(back.x, back.z);
    const bool swam = character_.swimming;
    must(physics_.move(character_, {way, input.run, input.jump}, seconds));
    if (way != glm::dvec2(0) || input.dig) {
        const double wanted = input.dig ? input.view.yaw_deg + 180 : glm::degrees(std::atan2(way.x, way.y));
        heading_deg_ += std::remainder(wanted - heading_deg_, 360) * std::min(12 * seconds, 1.0);
    }
    if (character_.swimming && !swam) sound(SoundKind::splash, air, chest());
    if (character_.on_ground) since_step_ += glm::length(character_.velocity) * seconds;
    if (since_step_ > stride || character_.landing_speed > 8) {
        since_step_ = 0;
        sound(SoundKind::step, character_.ground, character_.position);
    }
}

void Game::swing_pick(bool wanted, double seconds) {
    if (wanted || swing_ > 0) swing_ += seconds / seconds_a_blow;
    if (swing_ < 1) return;
    swing_ = 0;
    const glm::dvec3 point =
        character_.position + glm::dvec3(0, pick_radius - 0.5, 0) + 4.0 * Orbit{heading_deg_, 0}.direction();
    const Damage damage = must(physics_.carve(Solid::sphere(pick_radius), {point}));
    if (!damage.carved.empty()) sound(SoundKind::dig, damage.carved.begin()->first, point);
}

void Game::collect() {
    for (std::size_t i = 0; i < crystals_.size(); ++i) {
        const std::optional<glm::dvec3> position = crystal(i);
        if (!position || glm::distance(*position, chest()) > pickup_distance) continue;
        must(world_.models().remove(std::exchange(crystals_[i], {})));
        audio_.play({SoundKind::impact, Substance::glass}, {.pitch = 1.5f});
    }
}

/// It keeps on this side of the rock.
void Game::follow_with_camera(Orbit view) {
    camera_.target = character_.position + glm::dvec3(0, 6, 0);
    const auto rock =
        must(physics_.sweep(Solid::sphere(1), {camera_.target}, view.direction() * camera_distance));
    camera_.eye = camera_.target + view.direction() * std::max(rock ? rock->distance : camera_distance, 0.1);
}

void Game::tick(const Input& input, double seconds) {
    const bool acts = state_ == State::playing;
    walk(acts ? input : Input{.view = input.view, .jump = state_ == State::won}, seconds);
    swing_pick(acts && input.dig, seconds);
    for (const ContactEvent& event : must(physics_.update(seconds))) {
        if (event.kind == ContactEvent::Kind::began && event.speed > 6)
            sound(SoundKind::impact, event.touch.material, event.touch.point);
    }
    collect();
    if (acts) lamp_seconds_ -= seconds;
    if (acts && lamp_seconds_ <= 0) state_ = State::lost;
    if (acts && std::ranges::count(crystals_, InstanceId()) == std::ssize(crystals_) &&
        glm::distance(character_.position, level::camp) < camp_radius)
        state_ = State::won;

    miner_.pose(character_, heading_deg_, swing_, seconds);
    follow_with_camera(input.view);
    must(world_.move_loader(loader_, character_.position));
    world_.update();
    // So that a run does not depend on how fast the machine is.
    must(world_.wait(Box::cube(VoxelPos::from(character_.position - 64.0), 128)));
    voxels_ = must(world_.snapshot(loader_));
    must(audio_.update(voxels_, scene().materials, {camera_.eye, camera_.axes().forward}, seconds));
    if (const auto notice = audio_.take_notice()) std::cerr << *notice << '\n';
}

std::string Game::status() const {
    const auto found = std::ranges::count(crystals_, InstanceId());
    const std::string lamp = std::to_string(static_cast<int>(lamp_seconds_)) + " s of lamp oil";
    if (state_ == State::lost) return "The lamp has burnt out";
    if (state_ == State::won) return "You won, with " + lamp + " to spare";
    if (found == std::ssize(crystals_)) return "Get back to the tent: " + lamp;
    return std::to_string(found) + " of " + std::to_string(crystals_.size()) + " crystals, " + lamp;
}
