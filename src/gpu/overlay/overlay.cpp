// Each point's light goes on from that of a nearby point of the last frame, so neither points nor
// particles need names. Cubes are drawn first, then the host's things, and then the puffs from far to near.
#include "gpu/overlay/overlay.h"

#include <algorithm>
#include <glm/matrix.hpp>

#include "gpu/frame/passes.h"
#include "gpu/frame/targets.h"
#include "gpu/shaders/slots.h"
#include "karst/mesh/meshes.h"

namespace karst {

glm::vec3 PointLight::on(glm::vec3 normal) const {
    glm::vec3 light = sun * std::max(glm::dot(normal, sun_direction), 0.0f);
    for (int axis = 0; axis < 3; ++axis)
        light += normal[axis] * normal[axis] * faces.at(2 * axis + (normal[axis] > 0 ? 1 : 0));
    return light;
}

}  // namespace karst

namespace karst::gpu {
namespace {

/// An answer is some frames old, and so may come from within 16 voxels.
constexpr int answer_reach_shift = 4;

/// The frames of light that a point averages. One that a host moves averages fewer, so that its light lags by
/// about `tolerated_trail` voxels.
constexpr double fewest_point_frames = 3, most_point_frames = 16, tolerated_trail = 1.5;

struct SpotRecord {
    glm::vec3 position;
    int medium;
    int earlier;
    std::uint32_t flood;
    float most_frames;
    int unused = 0;
};
static_assert(sizeof(SpotRecord) == point_texels * sizeof(glm::vec4));

struct ParticleRecord {
    glm::vec4 position_and_size, color_and_opacity, emission_and_point, shift, rotation;
};
static_assert(sizeof(ParticleRecord) == particle_texels * sizeof(glm::vec4));

/// As `clip_position` in "gpu/shaders/common/lens.glsl", with no jitter, for points that count from `origin`.
glm::mat4 matrix_of(const Lens& lens, glm::vec3 origin, float far_plane) {
    const auto row = [&](glm::vec3 axis) { return glm::vec4(axis, glm::dot(axis, origin - lens.eye)); };
    const glm::vec4 one(0, 0, 0, 1);
    const bool parallel = lens.parallel_distance > 0;
    return glm::transpose(glm::mat4(
        row(lens.right / lens.half_width), row(-lens.up / lens.half_height),
        parallel ? lens.parallel_distance * (one - row(lens.forward / far_plane)) : near_plane * one,
        parallel ? lens.parallel_distance * one : row(lens.forward)));
}

VulkanCanvas canvas_of(const Commands& commands, const PassRunner& runner, const FrameData& data) {
    const auto image_in = [&](int slot) {
        return VulkanImage{runner.texture_in(slot).handle(), runner.texture_in(slot).view()};
    };
    const glm::uvec2 size(data.size);
    return {.commands = commands.handle(),
            .extent = {size.x, size.y},
            .color = image_in(color_slot),
            .motion = image_in(overlay_motion_slot),
            .depth = image_in(depth_slot),
            .exposure = image_in(exposure_slot),
            .origin = glm::dvec3(data.anchor) + glm::dvec3(data.lens.eye),
            .view_projection = matrix_of(data.lens, data.lens.eye, data.far_plane),
            .last_view_projection = matrix_of(data.old_lens, data.lens.eye, data.far_plane),
            .jitter = -2.0f * data.jitter / glm::vec2(data.size)};
}

}  // namespace

void Overlay::upload_points(Commands& commands, const Frame& frame, const LightPoints& points, bool meshed,
                            const FrameData& data) {
    const std::vector<Spot>& spots = points.spots;
    const std::vector<int> earlier = !meshed && data.sample_index > 0
                                         ? earlier_spots(points, last_points_, frame.voxels)
                                         : std::vector<int>(spots.size(), -1);
    std::vector<SpotRecord> records;
    records.reserve(spots.size());
    for (std::size_t i = 0; i < spots.size(); ++i) {
        const auto& [position, medium] = spots[i];
        // A particle's spot wanders about its cell, but stands for all of it.
        const bool follows = earlier[i] >= 0 && i < spots.size() - points.cells.size();
        const double step = follows ? glm::distance(position, last_points_.spots[earlier[i]].position) : 0;
        const double frames =
            std::clamp(1 + tolerated_trail / (step + 1e-9), fewest_point_frames, most_point_frames);
        records.push_back({position - glm::dvec3(data.anchor), medium, earlier[i],
                           meshed ? frame.meshes->light(VoxelPos::from(cell_of(position, 0))).bytes() : 0,
                           static_cast<float>(frames)});
    }
    commands.upload_table(points_, {std::as_bytes(std::span(records))}, "points");
    if (spots.empty()) return;

    const Context& context = commands.context();
    light_[0].swap(light_[1]);
    for (SharedBuffer& buffer : light_) {
        if (!buffer)
            buffer = make_buffer(context, most_light_points * sizeof(PointRecord), Buffer::Kind::storage);
    }
    const glm::ivec2 size = gathered_size(spots.size() * 6 * paths_a_face);
    for (SharedTexture& image : gathered_) {
        if (meshed || (image && image->shape().size.y >= size.y)) continue;
        image = std::make_shared<Texture>(context, Texture::Shape{VK_FORMAT_R16G16B16A16_SFLOAT, size});
        commands.clear(image);
    }
}

void Overlay::upload_particles(Commands& commands, const Frame& frame, const std::vector<int>& points,
                               const FrameData& data) {
    std::vector<ParticleRecord> records;
    records.reserve(frame.particles.size());
    const auto add = [&](int index) {
        const Particle& particle = frame.particles[index];
        records.push_back({{particle.position - glm::dvec3(data.anchor), particle.size},
                           {particle.color, particle.opacity},
                           {particle.emission, points[index]},
                           {particle.velocity * static_cast<float>(frame.seconds), 0},
                           glm::normalize(particle.rotation)});
    };
    std::vector<std::pair<float, int>> puffs;
    for (int i = 0; i < std::ssize(frame.particles); ++i) {
        const Particle& particle = frame.particles[i];
        if (particle.size == 0) continue;
        if (particle.shape == ParticleShape::cube) {
            add(i);
        } else {
            puffs.emplace_back(glm::dot(glm::vec3(frame.camera.eye - particle.position), data.lens.forward),
                               i);
        }
    }
    cube_count_ = static_cast<std::uint32_t>(records.size());
    puff_count_ = static_cast<std::uint32_t>(puffs.size());
    std::ranges::sort(puffs, {}, &std::pair<float, int>::first);
    for (const auto& [nearness, index] : puffs) add(index);
    if (!records.empty()) commands.upload_table(particles_, {std::as_bytes(std::span(records))}, "particles");
}

void Overlay::prepare(Commands& commands, const Frame& frame, std::span<const glm::dvec3> asked,
                      const RenderSettings& settings, FrameData& data) {
    const glm::vec3 to_sun = data.sun_radiance == glm::vec3(0) ? glm::vec3(0) : data.sun_direction;
    LightPoints points =
        place_light_points(frame, asked, preset_of(settings.quality).particle_points, to_sun);
    upload_points(commands, frame, points, settings.method == RenderMethod::meshes, data);
    upload_particles(commands, frame, points.of_particles, data);
    data.point_count = static_cast<int>(points.spots.size());
    voxels_ = frame.voxels;
    asked_.assign(points.spots.begin(), points.spots.begin() + std::ssize(asked));
    last_points_ = std::move(points);
    copied_[0].swap(copied_[1]);
    if (!asked.empty() && !copied_[0])
        copied_[0] =
            make_buffer(commands.context(), most_asked_points * sizeof(PointRecord), Buffer::Kind::staging);
}

void Overlay::bind(PassRunner& runner) const {
    runner.bind(points_slot, points_);
    runner.bind(particles_slot, particles_);
    runner.bind(point_light_slot, light_[0]);
    runner.bind(old_point_light_slot, light_[1]);
}

void Overlay::trace_light(PassRunner& runner, const FrameData& data) const {
    if (data.point_count == 0) return;
    runner.bind(fresh_light_slot, gathered_[0]);
    runner.bind(fresh_sun_slot, gathered_[1]);
    runner.run(passes().gather, in_a_row(data.point_count * 6 * paths_a_face), glm::ivec4(point_job),
               "points");
    runner.run(passes().point_light, in_a_row(data.point_count));
}

void Overlay::draw(Commands& commands, PassRunner& runner, const HostDrawing& host,
                   const FrameData& data) const {
    const auto draw_all = [&](const Pass& pass, PassRunner::Load load, std::uint32_t vertices,
                              std::uint32_t count, std::uint32_t first) {
        if (count == 0) return;
        runner.begin_drawing(pass, glm::ivec2(0), data.size, load);
        runner.use(pass);
        vkCmdDraw(commands.handle(), vertices, count, 0, first);
        runner.end_drawing(pass);
    };
    draw_all(passes().canvas, PassRunner::Load::clear, 3, 1, 0);
    draw_all(passes().cubes, PassRunner::Load::keep, 36, cube_count_, 0);
    if (host) {
        // The runner owes a barrier after its last draw, and that one follows the host's commands.
        commands.barrier();
        host(canvas_of(commands, runner, data));
        commands.lap("host");
    }
    draw_all(passes().puffs, PassRunner::Load::keep, 4, puff_count_, cube_count_);
}

void Overlay::read_back(Commands& commands, const FrameData& data) {
    if (!asked_.empty()) {
        commands.barrier();
        commands.copy(light_[0], copied_[0], asked_.size() * sizeof(PointRecord));
    }
    commands.when_done([this, spots = asked_, copied = copied_[0], sun_direction = data.sun_direction] {
        measured_spots_ = PointIndex(spots, answer_reach_shift);
        measured_.clear();
        for (std::size_t i = 0; i < spots.size(); ++i) {
            const PointRecord& record = copied->mapped<PointRecord>()[i];
            PointLight& light = measured_.emplace_back(PointLight{{}, record.sun, sun_direction});
            std::ranges::copy(record.faces, light.faces.begin());
        }
    });
}

std::optional<PointLight> Overlay::light_near(glm::dvec3 point) const {
    const std::optional<int> nearest = measured_spots_.nearest_in_sight(point, voxels_);
    return nearest ? std::optional(measured_.at(*nearest)) : std::nullopt;
}

}  // namespace karst::gpu
