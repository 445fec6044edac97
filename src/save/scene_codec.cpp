#include "save/scene_codec.h"

#include "save/material_codec.h"
#include "save/picture_codec.h"
#include "save/shape_codec.h"

namespace karst::save {

// The archive finds these by their namespace, so they cannot be in an unnamed one.
// NOLINTBEGIN(misc-use-internal-linkage)

constexpr Projection last_of(const auto& /*archive*/, Projection /*unused*/) {
    return Projection::orthographic;
}

void describe(auto& archive, Camera& c) {
    archive(c.eye, c.target, c.fov_deg, c.projection, c.aperture, c.focus_distance);
}

void describe(auto& archive, Lighting& lighting) {
    std::size_t kind = lighting.sky.index();
    archive(lighting.sun.direction, lighting.sun.irradiance, lighting.sun.radius_deg, lighting.fog.distance,
            lighting.fog.start, lighting.fog.height, lighting.fog.falloff, kind);
    if (kind > 2) damaged("its sky is of an unknown kind");
    if (archive.reading && kind == 1) lighting.sky = UniformSky();
    if (archive.reading && kind == 2) lighting.sky = EnvironmentSky();
    if (auto* const sky = std::get_if<DaylightSky>(&lighting.sky)) archive(sky->strength);
    if (auto* const sky = std::get_if<UniformSky>(&lighting.sky)) archive(sky->radiance);
    if (auto* const sky = std::get_if<EnvironmentSky>(&lighting.sky))
        archive(sky->radiance, sky->strength, sky->rotation_deg);
}

void describe(auto& archive, GeneratorLabel& label) {
    archive(label.name, label.version, label.stores_every_chunk);
}

void describe(auto& archive, Origin& origin) {
    Scene& s = origin.scene;
    std::vector<std::pair<std::string, std::shared_ptr<const Image>>> textures(s.textures.begin(),
                                                                               s.textures.end());
    archive(origin.generator, s.seed, s.smooth, s.voxel_size, s.exposure, s.camera, s.lighting, textures,
            s.materials, s.shape);
    if (archive.reading) s.textures = {textures.begin(), textures.end()};
}

// NOLINTEND(misc-use-internal-linkage)

Bytes encode_origin(const Origin& origin) {
    return encode(origin);
}

Origin decode_origin(std::span<const std::uint8_t> bytes) {
    return decode<Origin>(bytes);
}

Record seal_origin(Key key, const Origin& origin) {
    return seal_stream(std::move(key), [&](Writer& out) { out(origin); });
}

Origin unseal_origin(const Record& record) {
    Origin origin;
    unseal_stream(record, [&](Reader& in) { in(origin); });
    return origin;
}

void check_origin(const Record& record) {
    unseal_stream(record, [](Reader& in) {
        in.keeps_pictures = false;
        in.read<Origin>();
    });
}

}  // namespace karst::save
