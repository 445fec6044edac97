#pragma once

#include "karst/scene/scene.h"
#include "save/archive.h"

namespace karst::save {

/// A generator of the host's own.
struct GeneratorLabel {
    std::string name;
    int version = 0;
    bool stores_every_chunk = false;
};

/// What a world was made from. It never changes. The scene's models are stored apart.
struct Origin {
    Scene scene;
    std::optional<GeneratorLabel> generator;  ///< In place of the scene's shape.
};

[[nodiscard]] Bytes encode_origin(const Origin& origin);
[[nodiscard]] Origin decode_origin(std::span<const std::uint8_t> bytes);

}  // namespace karst::save
