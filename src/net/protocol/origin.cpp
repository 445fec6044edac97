#include "net/protocol/origin.h"

#include "world/store/sources.h"

namespace karst::net {

SharedScene share_scene(const save::Origin& origin) {
    save::Origin shared = origin;
    shared.scene.textures.clear();
    SharedScene scene{save::encode_origin(shared)};
    scene.hash = 0xCBF29CE484222325;  // FNV-1a.
    for (const std::uint8_t byte : scene.bytes) scene.hash = (scene.hash ^ byte) * 0x100000001B3;
    scene.hash |= 1;
    return scene;
}

World world_from(const save::Bytes& scene, const ClientOptions& options) {
    save::Origin origin = save::decode_origin({scene});
    if (!origin.generator) return must(World::create(std::move(origin.scene), options.world));
    must(guarded([&] {
             std::ignore = source_of(origin, options.generator, false);
         }).map_error([](Error error) {
        return in_context("the server's world cannot be generated here", std::move(error));
    }));
    CustomGenerator generator = options.generator.value_or(CustomGenerator());
    generator.store_every_chunk = false;
    return must(World::create(std::move(generator), std::move(origin.scene), options.world));
}

}  // namespace karst::net
