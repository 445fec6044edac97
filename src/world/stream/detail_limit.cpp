#include "world/stream/detail_limit.h"

#include "world/stream/clipmap.h"

namespace karst {
namespace {

constexpr int narrowing_rungs = (Clipmap::most_across - Clipmap::least_across) / 2;
constexpr int last_rung = narrowing_rungs + Clipmap::max_view_log2;

}  // namespace

Loader DetailLimit::applied_to(Loader loader) const {
    const int least =
        loader.mesher == Mesher::none ? Clipmap::least_across : Clipmap::least_across_for_meshes;
    loader.chunks_across = std::min(loader.chunks_across, std::max(least, Clipmap::most_across - 2 * rung_));
    loader.view_distance = std::min({loader.view_distance, Clipmap::furthest_view(loader.chunks_across),
                                     1 << std::min(last_rung - rung_, Clipmap::max_view_log2)});
    return loader;
}

bool DetailLimit::differs(DetailLimit other, std::span<const Loader> loaders) const {
    return std::ranges::any_of(loaders, [&](const Loader& loader) {
        const Loader a = applied_to(loader);
        const Loader b = other.applied_to(loader);
        return a.chunks_across != b.chunks_across || a.view_distance != b.view_distance;
    });
}

std::optional<DetailLimit> DetailLimit::tighter(std::span<const Loader> loaders) const {
    for (DetailLimit next = *this; next.rung_ <= last_rung; ++next.rung_) {
        if (differs(next, loaders)) return next;
    }
    return std::nullopt;
}

DetailLimit DetailLimit::looser(std::span<const Loader> loaders) const {
    DetailLimit next = *this;
    while (next.rung_ > 0 && !differs(next, loaders)) --next.rung_;
    while (next.rung_ > 0 && !next.differs(DetailLimit(next.rung_ - 1), loaders)) --next.rung_;
    return next;
}

}  // namespace karst
