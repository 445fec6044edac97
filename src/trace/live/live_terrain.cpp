// A snapshot has its own copy of the upper nodes, in the pool, and of the list of chunks. It takes both from
// a snapshot that is no longer held, if there is one, and rewrites what has changed since.
#include "trace/live/live_terrain.h"

#include <algorithm>
#include <utility>

#include "core/fail.h"

namespace karst {
namespace {

constexpr auto coarsest_first = [](ChunkKey a, ChunkKey b) {
    return a.level != b.level ? a.level > b.level : a.position < b.position;
};

}  // namespace

/// Owns an acceleration structure, and hands its parts back when the last snapshot that has it goes.
struct LiveTerrain::Published {
    Published() = default;
    Published(const Published&) = delete;
    Published& operator=(const Published&) = delete;
    ~Published() {
        copy.list = std::move(accel.chunks);
        if (const auto taker = spare.lock()) taker->hand_back(std::move(copy));
    }

    Accel accel;
    Copy copy;
    std::shared_ptr<const void> trees;
    std::weak_ptr<Spare<Copy>> spare;
};

void LiveTerrain::update_list() {
    const auto changed = table_.tree_changes().since(std::exchange(listed_version_, 0));
    std::vector<ChunkTree> added = changed ? std::vector<ChunkTree>() : table_.trees();
    bool any_removed = !changed;
    if (!changed) list_.clear();
    for (const ChunkKey key : changed.value_or(std::span<const ChunkKey>())) {
        const ChunkTree* const tree = table_.tree(key);
        const auto place = std::ranges::lower_bound(list_, key, coarsest_first, &ChunkTree::key);
        if (place != list_.end() && place->key == key) {
            *place = tree != nullptr ? *tree : ChunkTree{key};
            any_removed = any_removed || tree == nullptr;
            list_changes_.note(place - list_.begin(), list_.size());
        } else if (tree != nullptr) {
            added.push_back(*tree);
        }
    }
    if (any_removed) std::erase_if(list_, [](const ChunkTree& tree) { return tree.size == 0; });
    if (any_removed || !added.empty()) list_changes_.note_all();
    std::ranges::sort(added, coarsest_first, &ChunkTree::key);
    const auto first_added =
        list_.insert(list_.end(), added.begin(), std::ranges::unique(added, {}, &ChunkTree::key).begin());
    std::ranges::inplace_merge(list_, first_added, coarsest_first, &ChunkTree::key);
    listed_version_ = table_.tree_changes().version();
}

bool LiveTerrain::catch_up(Copy& copy, const UpperNodes& nodes) const {
    const std::span<const std::int32_t> words = nodes.words();
    const auto blocks = nodes.changed_blocks().since(copy.version);
    if (!copy.upper_words || std::cmp_less(copy.upper_words->size, words.size())) {
        copy.upper_words.reset();
        copy.upper_words = pool_->store(words, words.size() + words.size() / 8);
        if (!copy.upper_words) return false;
    } else if (blocks) {
        pool_->rewrite(*copy.upper_words, words, *blocks, UpperNodes::block_words);
    } else {
        const int first = 0;
        pool_->rewrite(*copy.upper_words, words, {&first, 1}, words.size());
    }
    copy.version = nodes.changed_blocks().version();

    if (const auto entries = list_changes_.since(copy.list_version)) {
        for (const std::size_t i : *entries) copy.list[i] = list_[i];
    } else {
        copy.list = list_;
    }
    copy.list_version = list_changes_.version();
    return true;
}

Result<std::shared_ptr<Accel>> LiveTerrain::publish(Variant& variant) {
    if (variant.nodes.words().empty()) return std::make_shared<Accel>();
    Copy copy = variant.spare->take();
    if (!catch_up(copy, variant.nodes) || !copy.upper_words)
        return fail(ErrorCode::out_of_memory,
                    "there is no room for another snapshot while the older ones are held");
    const auto made = std::make_shared<Published>();
    Accel& accel = made->accel = variant.nodes.layout();
    accel.grid = copy.upper_words->address;
    accel.upper_size = static_cast<int>(variant.nodes.words().size());
    accel.has_levels = true;
    accel.is_smooth = smooth_;
    accel.is_wet = table_.has_wet_trees();
    accel.chunks = std::move(copy.list);
    pool_->lend_words(accel);
    made->trees = table_.hold_trees();
    made->copy = std::move(copy);
    made->spare = variant.spare;
    return std::shared_ptr<Accel>(made, &accel);
}

Result<std::shared_ptr<Accel>> LiveTerrain::publish_for_light() {
    if (for_light_) {
        if (const Result<> done = for_light_->nodes.update(table_); !done) return pass_on(done);
        return publish(*for_light_);
    }
    Result<UpperNodes> nodes = for_eye_.nodes.copy_for_light(table_);
    if (!nodes) return pass_on(nodes);
    return publish(for_light_.emplace(Variant{std::move(*nodes)}));
}

Result<std::shared_ptr<const Accel>> LiveTerrain::accel() {
    if (latest_ && latest_version_ == table_.changes().version()) return latest_;
    drop_latest();  // Unless the host holds it too, its parts serve again at once.
    update_list();
    if (const Result<> done = for_eye_.nodes.update(table_); !done) return pass_on(done);
    const Result<std::shared_ptr<Accel>> made = publish(for_eye_);
    if (!made) return pass_on(made);
    if (table_.has_awaited()) {
        const Result<std::shared_ptr<Accel>> blocked = publish_for_light();
        if (!blocked) return pass_on(blocked);
        (*made)->with_gaps_blocked = *blocked;
    } else {
        for_light_.reset();
    }
    latest_version_ = table_.changes().version();
    return latest_ = *made;
}

}  // namespace karst
