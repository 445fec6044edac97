// Karst keeps no particles: each frame is given a list. These follow formulas, and start again when they end.
#include "effects.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <random>

namespace {

using karst::Particle, karst::ParticleShape;

/// Gives the same numbers in every frame.
class Random {
public:
    float between(float low, float high) { return std::uniform_real_distribution(low, high)(engine_); }
    glm::vec3 in_ball() {
        for (;;) {
            const glm::vec3 point{between(-1, 1), between(-1, 1), between(-1, 1)};
            if (glm::length(point) < 1) return point;
        }
    }
    /// The seconds since a particle that lives so long last started.
    float age(float time, float life) {
        const float turns = time / life + between(0, 1);
        return life * (turns - std::floor(turns));
    }

private:
    std::mt19937 engine_;
};

Particle debris(Random& random, float time) {
    const glm::vec3 shaft(-13, -2, 12);
    const glm::vec3 gravity(0, -20, 0);
    const glm::vec3 thrown = glm::vec3(0, 18, 0) + glm::vec3(3, 5, 3) * random.in_ball();
    const float age = random.age(time, -2 * thrown.y / gravity.y);
    const glm::vec3 axis = glm::normalize(random.in_ball());
    const float half_turn = age * random.between(1, 4);
    const float gold = random.between(0, 1);
    return {.position = shaft + age * thrown + 0.5f * age * age * gravity,
            .size = 0.12f + 0.5f * std::pow(random.between(0, 1), 4.0f),
            .color = gold > 0.7f ? glm::vec3(0.8, 0.5, 0.06) : glm::vec3(0.06, 0.2, 0.3) * (0.5f + gold),
            .velocity = thrown + age * gravity,
            .rotation = {std::sin(half_turn) * axis, std::cos(half_turn)}};
}

constexpr glm::vec3 brazier(-26, 4.5, -6);

Particle smoke(Random& random, float time) {
    const float age = random.age(time, 6);
    const glm::vec3 drift(0.4f * age * age + std::sin(1.5f * age - time), 3.2f * age, 0);
    return {.position = brazier + drift + (0.6f + 0.7f * age) * random.in_ball(),
            .size = 1 + 0.5f * age,
            .shape = ParticleShape::puff,
            .color = glm::vec3(random.between(0.2f, 0.7f)),
            .opacity = 0.16f * std::min(age, 1.0f) * (1 - age / 6)};
}

Particle spark(Random& random, float time) {
    const float age = random.age(time, 1.5f);
    const glm::vec3 thrown = glm::vec3(0, 7, 0) + 5.0f * random.in_ball();
    return {.position = brazier + age * thrown + glm::vec3(1, -2, 0) * (age * age),
            .size = 0.2f,
            .shape = ParticleShape::puff,
            .color = glm::vec3(0),
            .emission = {40, 10, 1},
            .opacity = 1 - age / 1.5f};
}

}  // namespace

std::vector<Particle> effects_at(float time) {
    Random random;
    std::vector<Particle> particles;
    const auto add = [&](int count, auto make) {
        for (int i = 0; i < count; ++i) particles.push_back(make(random, time));
    };
    add(700, debris);
    add(2000, smoke);
    add(300, spark);
    return particles;
}
