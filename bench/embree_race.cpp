// Times Karst and each of Embree's calls in turns, on the same rays.
#include "embree_race.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace karst::bench {

void require_agreement(std::span<const Hit> hits, std::span<const float> distances,
                       std::size_t allowed_per_million) {
    std::size_t different = 0;
    for (std::size_t i = 0; i < hits.size(); ++i) {
        if (hits[i].distance != distances[i] && std::abs(hits[i].distance - distances[i]) > 0.01f)
            ++different;
    }
    require(different * 1'000'000 <= allowed_per_million * hits.size(),
            fmt::format("Karst and Embree disagree on {} of {} rays", different, hits.size()));
}

Row race_embree(EmbreeScene& embree, const std::vector<EmbreeCall>& calls, std::span<const Ray> rays,
                const std::function<void(std::span<Hit>)>& trace, std::size_t allowed_per_million) {
    embree.load(rays);
    std::vector<Hit> hits(rays.size());
    std::vector<std::function<void()>> contenders{[&] { trace(hits); }};
    for (const EmbreeCall& call : calls) contenders.emplace_back([&] { (embree.*call.trace)(); });
    const std::vector<Timing> times = race(contenders);
    const std::size_t best =
        std::ranges::min_element(times.begin() + 1, times.end(), {}, &Timing::seconds) - times.begin();
    contenders[best]();
    require_agreement(hits, embree.distances(), allowed_per_million);
    const double millions = static_cast<double>(rays.size()) / 1e6;
    return rate_row("Mrays/s", millions, times[0], fmt::format("Embree, {}", calls[best - 1].name),
                    times[best]);
}

}  // namespace karst::bench
