#include "sandbox/play/dust.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace karst::app::sandbox {
namespace {

constexpr std::size_t most_particles = 2048;
constexpr double puff_seconds = 3, grit_seconds = 2;

}  // namespace

void Dust::burst(const Scene& scene, glm::dvec3 center, double radius, MaterialId material, double speed) {
    const double metre = 1 / scene.voxel_size;
    const glm::vec3 color = material != air ? scene.materials[material].color : glm::vec3(0.3f);
    std::uniform_real_distribution<double> spread(-1, 1);
    const int count = static_cast<int>(std::clamp(30 * radius / metre, 9.0, 150.0));
    for (int i = 0; i < count && particles_.size() < most_particles; ++i) {
        const glm::dvec3 offset{spread(random_), spread(random_), spread(random_)};
        const bool is_puff = i % 3 == 0;
        const double size = is_puff ? std::min(0.7 * radius, 3 * metre) : 0.08 * metre;
        particles_.push_back(
            {.position = center + 0.6 * radius * offset,
             .size = static_cast<float>(size * (1 + 0.4 * spread(random_))),
             .shape = is_puff ? ParticleShape::puff : ParticleShape::cube,
             .color = is_puff ? glm::mix(color, glm::vec3(0.5f, 0.46f, 0.4f), 0.7f) : color,
             .opacity = 0.5f,
             .velocity = (offset + glm::dvec3(0, 0.7, 0)) * (speed * metre * (is_puff ? 0.4 : 0.8))});
        seconds_left_.push_back((is_puff ? puff_seconds : grit_seconds) * (1 + 0.3 * spread(random_)));
    }
}

void Dust::tick(const World& world, double seconds) {
    const auto elapsed = static_cast<float>(seconds);
    const auto gravity = static_cast<float>(9.81 / world.scene().voxel_size);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < particles_.size(); ++i) {
        Particle particle = particles_[i];
        const double left = seconds_left_[i] - seconds;
        if (left <= 0) continue;
        if (particle.shape == ParticleShape::puff) {
            particle.velocity *= std::exp(-2 * elapsed);
            particle.size *= 1 + 0.25f * elapsed;
            particle.opacity = std::min(particle.opacity, static_cast<float>(0.25 * left));
        } else {
            particle.velocity.y -= gravity * elapsed;
        }
        const glm::dvec3 next = particle.position + glm::dvec3(particle.velocity) * seconds;
        const MaterialId there = world.get(VoxelPos::from(glm::floor(next))).value_or(air);
        if (world.scene().materials[there].state == MatterState::solid) {
            particle.velocity = glm::vec3(0);
        } else {
            particle.position = next;
        }
        particles_[kept] = particle;
        seconds_left_[kept++] = left;
    }
    particles_.resize(kept);
    seconds_left_.resize(kept);
}

}  // namespace karst::app::sandbox
