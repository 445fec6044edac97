// Lists the stored fields of a scene, its camera and its lighting. A field's position in its list is its tag
// in the file, so new fields go at the end.
#include "save/codecs/scene_codec.h"

#include "save/codecs/material_codec.h"

namespace karst::save {

// The archive finds these by their namespace, so they cannot be in an unnamed one.
// NOLINTBEGIN(misc-use-internal-linkage)

constexpr Projection last_of(const auto& /*archive*/, Projection /*unused*/) {
    return Projection::orthographic;
}

constexpr ToneCurve last_of(const auto& /*archive*/, ToneCurve /*unused*/) {
    return ToneCurve::linear;
}

void describe(auto& archive, DaylightSky& sky) {
    archive.template fields<1>(sky.strength);
}

void describe(auto& archive, NightSky& sky) {
    archive.fields(sky.strength);
}

void describe(auto& archive, Clouds& c) {
    archive.fields(c.cover, c.height, c.size, c.offset, c.wind);
}

void describe(auto& archive, UniformSky& sky) {
    archive.template fields<1>(sky.radiance);
}

void describe(auto& archive, EnvironmentSky& sky) {
    archive.template fields<3>(sky.radiance, sky.strength, sky.rotation_deg);
}

void describe(auto& archive, decltype(Lighting::sky)& sky) {
    std::size_t kind = sky.index();
    archive(kind);
    if (kind > 3) damaged("its sky is of an unknown kind");
    if (archive.reading && kind == 1) sky = UniformSky();
    if (archive.reading && kind == 2) sky = EnvironmentSky();
    if (archive.reading && kind == 3) sky = NightSky();
    std::visit(archive, sky);
}

void describe(auto& archive, GeneratorLabel& label) {
    archive.template fields<3>(label.name, label.version, label.stores_every_chunk, label.settings);
}

void describe(auto& archive, Origin& origin) {
    Scene& s = origin.scene;
    archive.template fields<10>(origin.generator, s.seed, s.smooth, s.voxel_size, s.exposure, s.camera,
                                s.lighting, s.textures, s.materials, s.shape, s.finish);
}

// NOLINTEND(misc-use-internal-linkage)

namespace {

void transfer_lighting(auto& archive, Lighting& l) {
    archive.template fields<8>(l.sun.direction, l.sun.irradiance, l.sun.radius_deg, l.fog.distance,
                               l.fog.start, l.fog.height, l.fog.falloff, l.sky, l.fog.blueness, l.clouds);
}

void transfer_camera(auto& archive, Camera& c) {
    archive.template fields<6>(c.eye, c.target, c.fov_deg, c.projection, c.aperture, c.focus_distance);
}

void transfer_finish(auto& archive, Finish& f) {
    archive.fields(f.bloom, f.vignette, f.contrast, f.curve);
}

}  // namespace

void describe(Writer& out, Camera& camera) {
    transfer_camera(out, camera);
}

void describe(Reader& in, Camera& camera) {
    transfer_camera(in, camera);
}

void describe(Writer& out, Finish& finish) {
    transfer_finish(out, finish);
}

void describe(Reader& in, Finish& finish) {
    transfer_finish(in, finish);
}

void describe(Writer& out, Lighting& lighting) {
    transfer_lighting(out, lighting);
}

void describe(Reader& in, Lighting& lighting) {
    transfer_lighting(in, lighting);
}

Bytes encode_origin(const Origin& origin) {
    return encode(origin);
}

Origin decode_origin(const Contents& contents) {
    return decode<Origin>(contents);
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
