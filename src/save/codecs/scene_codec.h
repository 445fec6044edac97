// The codecs of a world's origin, which is the scene or the generator that it was made from, and of the
// lighting and the shape in a scene.
#pragma once

#include "karst/field/shape.h"
#include "karst/scene/scene.h"
#include "save/codecs/archive.h"
#include "save/record.h"

namespace karst::save {

/// Identifies a generator of the host's own, whose code cannot be saved.
struct GeneratorLabel {
    std::string name;
    int version = 0;
    bool stores_every_chunk = false;
    std::string settings{};
};

/// The name of Karst's own generator for a Minecraft world, which `io::open` supplies.
inline constexpr const char* minecraft_generator = "karst.minecraft";

/// What a world was made from. Only an upgrade changes it. The scene's models are stored apart.
struct Origin {
    Scene scene;
    std::optional<GeneratorLabel> generator;  ///< In place of the scene's shape.
};

void describe(Writer& out, Lighting& lighting);
void describe(Reader& in, Lighting& lighting);
void describe(Writer& out, Camera& camera);
void describe(Reader& in, Camera& camera);
void describe(Writer& out, Finish& finish);
void describe(Reader& in, Finish& finish);

/// These three stream the record, so that its textures are never held twice.
[[nodiscard]] Record seal_origin(Key key, const Origin& origin);
[[nodiscard]] Origin unseal_origin(const Record& record);
/// Throws where `unseal_origin` would, but keeps no picture in memory.
void check_origin(const Record& record);

/// The record's contents whole, with no compression or checksum. A fuzzer reaches the codec through these.
[[nodiscard]] Bytes encode_origin(const Origin& origin);
[[nodiscard]] Origin decode_origin(const Contents& contents);

/// Stores a shape's expression graph, with the volumes of its stamps. The shape must not have an error.
void describe(Writer& out, field::Shape& shape);
void describe(Reader& in, field::Shape& shape);

}  // namespace karst::save
