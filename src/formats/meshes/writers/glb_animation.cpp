// Writes each track that changes as a channel with a STEP sampler. A player ends an animation at its last
// key, so every channel repeats its last value at the end of the last frame.
#include "formats/meshes/writers/glb_animation.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "formats/meshes/writers/writers.h"

namespace karst::meshes {
namespace {

using nlohmann::json;

class ChannelWriter {
public:
    ChannelWriter(const Assembly& assembly, std::size_t view, json& gltf)
        : assembly_(assembly), view_(view), gltf_(gltf) {}

    /// `in_file` gives the floats for a key's value.
    template <class Value, class InFile>
    void add(std::size_t node, const char* path, const std::vector<Keyframe<Value>>& keys, InFile in_file) {
        if (keys.size() < 2) return;
        std::string times;
        std::string values;
        for (const auto& [frame, value] : keys) {
            append(times, seconds_at(frame));
            append(values, in_file(value));
        }
        const float end = seconds_at(assembly_.frames);
        append(times, end);
        append(values, in_file(keys.back().value));

        const std::size_t count = keys.size() + 1;
        const std::size_t input = accessor_of(
            times,
            {{"type", "SCALAR"}, {"count", count}, {"min", json::array({0})}, {"max", json::array({end})}});
        const std::size_t output =
            accessor_of(values, {{"type", Value::length() == 4 ? "VEC4" : "VEC3"}, {"count", count}});
        json& samplers = animation["samplers"];
        animation["channels"].push_back(
            {{"sampler", samplers.size()}, {"target", {{"node", node}, {"path", path}}}});
        samplers.push_back({{"input", input}, {"output", output}, {"interpolation", "STEP"}});
    }

    json animation{{"name", "frames"}};
    std::string bytes;

private:
    /// It is rounded down, so that a player which asks for the very start of a frame gets that frame.
    [[nodiscard]] float seconds_at(int frame) const {
        const double exact = frame / assembly_.frames_per_second;
        const auto rounded = static_cast<float>(exact);
        return rounded > exact ? std::nextafter(rounded, 0.0f) : rounded;
    }

    /// Channels share equal lists, as the instances of one model mostly have.
    std::size_t accessor_of(const std::string& floats, json accessor) {
        constexpr int float_components = 5126;
        json& accessors = gltf_["accessors"];
        const auto [known, is_new] =
            shared_.try_emplace(accessor["type"].get<std::string>() + floats, accessors.size());
        if (is_new) {
            accessor.update(
                {{"bufferView", view_}, {"byteOffset", bytes.size()}, {"componentType", float_components}});
            accessors.push_back(std::move(accessor));
            bytes += floats;
        }
        return known->second;
    }

    const Assembly& assembly_;
    std::size_t view_;
    json& gltf_;
    std::unordered_map<std::string, std::size_t> shared_;
};

}  // namespace

std::string describe_animation(const Assembly& assembly, std::size_t view, json& gltf) {
    ChannelWriter channels(assembly, view, gltf);
    for (std::size_t i = 0; i < assembly.nodes.size(); ++i) {
        const Node& node = assembly.nodes[i];
        const glm::dvec3 origin = node.parent ? glm::dvec3(0) : assembly.origin;
        channels.add(i, "translation", node.tracks.translation,
                     [&](glm::dvec3 position) { return glm::vec3((position - origin) * assembly.scale); });
        channels.add(i, "rotation", node.tracks.rotation, std::identity());
        channels.add(i, "scale", node.tracks.scale, std::identity());
    }
    if (!channels.bytes.empty()) gltf["animations"].push_back(std::move(channels.animation));
    return std::move(channels.bytes);
}

}  // namespace karst::meshes
