#include "world/view/mesh_stage.h"

namespace karst {
namespace {

/// On each level, not counting chunks that are plainly empty or full. An edit may wait for a round to end.
constexpr std::size_t splits_a_round = 4;
constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

bool has_arrived(const MeshStage::Sources& sources, ChunkKey key) {
    return sources.clipmap.wants(key) && sources.residents.shown(key) != nullptr;
}

/// With all its neighbours on its own level, its children will touch nothing coarser than itself.
template <class Keys>
bool can_split(const MeshStage::Sources& sources, const Keys& nodes, ChunkKey key) {
    for (int eighth = 0; eighth < 8; ++eighth) {
        if (!has_arrived(sources, child_of(key, eighth))) return false;
    }
    bool surrounded = true;
    for_each_voxel(Box::cube({-1, -1, -1}, 3), [&](VoxelPos offset) {
        surrounded = surrounded && nodes.contains({key.position + offset.vec(), key.level});
    });
    return surrounded;
}

}  // namespace

void MeshStage::start_afresh() {
    if (round_) round_->allow(0, nullptr);
    round_.reset();
    remesher_.reset();
    roots_.clear();
    reselects_ = true;
}

void MeshStage::follow(Mesher mesher, const Clipmap& before, const Clipmap& clipmap) {
    if (std::exchange(mesher_, mesher) != mesher || before.top_level() != clipmap.top_level()) start_afresh();
    reselects_ = reselects_ || !before.wants_the_same_as(clipmap);
}

void MeshStage::note(const ChunkChange& change) {
    if (change.kind != ChunkChange::Kind::removed) replaced_.insert(change.key);
    reselects_ = reselects_ || change.kind != ChunkChange::Kind::replaced;
}

MeshStage::Keys MeshStage::choose_splits(const Sources& sources, const Keys& nodes, std::size_t quota) {
    Keys splits;
    std::vector<std::pair<float, ChunkKey>> costly;
    for (const ChunkKey key : nodes) {
        if (key.level == 0 || !can_split(sources, nodes, key)) continue;
        if (remesher_->leaves().is_split(key) || sources.residents.shown(key)->chunk.ids.uniform()) {
            splits.insert(key);
        } else {
            costly.emplace_back(sources.clipmap.rank(key), key);
        }
    }
    std::ranges::sort(costly);
    reselects_ = reselects_ || costly.size() > quota;
    for (const auto& [rank, key] : std::span(costly).first(std::min(costly.size(), quota)))
        splits.insert(key);
    return splits;
}

void MeshStage::select(const Sources& sources, std::size_t quota) {
    const int top_level = sources.clipmap.top_level();
    Keys nodes;
    for_each_voxel(sources.clipmap.chunks(top_level), [&](VoxelPos p) {
        const ChunkKey key{ChunkPos::from(p.vec()), top_level};
        if (has_arrived(sources, key)) nodes.insert(key);
    });
    for (const ChunkKey key : std::exchange(roots_, nodes)) {
        if (!nodes.contains(key)) remesher_->remove_root(key);
    }
    while (!nodes.empty()) {
        const Keys splits = choose_splits(sources, nodes, quota);
        for (const ChunkKey key : std::exchange(nodes, {})) {
            if (splits.contains(key)) {
                for (int eighth = 0; eighth < 8; ++eighth) nodes.insert(child_of(key, eighth));
            } else if (!remesher_->leaves().has(key)) {
                remesher_->put(key, sources.residents.shown(key)->chunk);
                replaced_.erase(key);
            }
        }
    }
}

void MeshStage::begin_round(const Sources& sources, std::size_t quota) {
    if (!remesher_)
        remesher_ =
            std::make_shared<Remesher>(MeshOptions{mesher_}, sources.types, sources.clipmap.top_level());
    if (std::exchange(new_types_, false)) remesher_->set_types(sources.types);
    if (std::exchange(reselects_, false)) select(sources, quota);
    urgent_ = false;
    for (const ChunkKey key : std::exchange(replaced_, {})) {
        const ChunkWork* const work = sources.residents.shown(key);
        if (work == nullptr || !remesher_->leaves().has(key)) continue;
        remesher_->put(key, work->chunk);
        urgent_ = urgent_ || key.level == 0;
    }
    round_ = std::make_shared<MeshRound>(remesher_);
}

void MeshStage::end_round() {
    try {
        meshes_ = std::exchange(round_, nullptr)->finish(sections_meshed_);
    } catch (...) {
        start_afresh();
        throw;
    }
}

void MeshStage::update(const Sources& sources, std::size_t sections, const std::function<bool()>& has_time) {
    if (round_ && round_->done()) end_round();
    if (!round_ && has_work()) begin_round(sources, splits_a_round);
    if (!round_) return;
    round_->allow(sections, sources.jobs);
    if (urgent_ || sources.jobs == nullptr || sources.jobs->worker_count() == 0) {
        while ((round_->run_one() || round_->wait_briefly()) && has_time()) {
        }
    }
    if (round_->done()) end_round();
}

void MeshStage::settle(const Sources& sources) {
    while (round_ || has_work()) {
        if (!round_) begin_round(sources, unlimited);
        round_->allow(unlimited, sources.jobs);
        while (round_->run_one() || round_->wait_briefly()) {
        }
        end_round();
    }
}

void MeshStage::report(WorldStats& stats) const {
    stats.meshing = stats.meshing || round_ || has_work();
    stats.sections_queued += round_ ? round_->sections_left() : 0;
    stats.sections_meshed += sections_meshed_;
}

}  // namespace karst
