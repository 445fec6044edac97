// Races Karst's rays against Embree's, and checks that the two agree.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "embree_scene.h"
#include "measure.h"

namespace karst::bench {

struct EmbreeCall {
    const char* name;
    void (EmbreeScene::*trace)();
};

inline constexpr EmbreeCall singly{"single rays", &EmbreeScene::trace_singly};
inline constexpr EmbreeCall packets_of_8{"packets of 8", &EmbreeScene::trace_packets_of_8};
inline constexpr EmbreeCall packets_of_16{"packets of 16", &EmbreeScene::trace_packets_of_16};
inline constexpr EmbreeCall streams{"coherent streams of 64", &EmbreeScene::trace_coherent_streams};

/// Throws if too many of the distances differ by more than 0.01.
void require_agreement(std::span<const Hit> hits, std::span<const float> distances,
                       std::size_t allowed_per_million);

/// Races `trace` against each of the calls on a scene that is built, and reports the fastest of those.
Row race_embree(EmbreeScene& embree, const std::vector<EmbreeCall>& calls, std::span<const Ray> rays,
                const std::function<void(std::span<Hit>)>& trace, std::size_t allowed_per_million);

}  // namespace karst::bench
