// The scene from which a client generates the terrain.
#pragma once

#include "karst/net/client.h"
#include "save/codecs/scene_codec.h"

namespace karst::net {

struct SharedScene {
    save::Bytes bytes;
    std::uint64_t hash = 0;  ///< Never 0.
};

/// Without its textures, which come with the world's other contents.
[[nodiscard]] SharedScene share_scene(const save::Origin& origin);
/// A world with no edits. Throws if the bytes are damaged, or the options lack its generator.
[[nodiscard]] World world_from(const save::Bytes& scene, const ClientOptions& options);

}  // namespace karst::net
