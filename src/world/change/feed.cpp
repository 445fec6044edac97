#include "world/change/feed.h"

namespace karst {

template <class Visit>
void Feed::for_each_queue(const Visit& visit) {
    std::erase_if(queues_, [](const auto& queue) { return queue.expired(); });
    for (const auto& weak : queues_) {
        if (const auto queue = weak.lock()) visit(*queue);
    }
}

Feed::~Feed() {
    for_each_queue([](ChangeCursor::Queue& queue) { queue.feed = nullptr; });
}

ChangeCursor Feed::follow(const FollowOptions& options) {
    settle_();
    auto queue =
        std::make_shared<ChangeCursor::Queue>(ChangeCursor::Queue{options, this, InstanceSet(models_)});
    queues_.push_back(queue);
    return ChangeCursor(std::move(queue));
}

void Feed::publish(const std::shared_ptr<const Change>& change) {
    for_each_queue([&](ChangeCursor::Queue& queue) {
        if (queue.options.joined) {
            queue.joined.add(change);
        } else {
            queue.changes.push_back(change);
        }
    });
}

void Feed::note_moved(std::span<const InstanceId> ids) {
    for_each_queue([&](ChangeCursor::Queue& queue) { queue.moved.add(ids); });
}

void Feed::note_reloaded(ChunkPos position) {
    for_each_queue([&](ChangeCursor::Queue& queue) {
        if (queue.options.loading) queue.reloaded.insert(position);
    });
}

std::vector<std::shared_ptr<const Change>> ChangeCursor::read() {
    Queue& queue = *queue_;
    if (queue.feed != nullptr) queue.feed->settle_();
    if (queue.feed != nullptr && (!queue.moved.empty() || !queue.reloaded.empty())) {
        const auto state = std::make_shared<Change>(queue.feed->state_of_(queue.moved.take()));
        state->reloaded.assign(queue.reloaded.begin(), queue.reloaded.end());
        queue.reloaded.clear();
        if (queue.options.joined) {
            queue.joined.add(state);
        } else if (!state->empty()) {
            queue.changes.push_back(state);
        }
    }
    if (queue.joined.has_any()) queue.changes.push_back(queue.joined.take());
    return std::exchange(queue.changes, {});
}

void ChangeCursor::skip_moves() {
    if (queue_->feed != nullptr) queue_->feed->settle_();
    queue_->moved.clear();
}

}  // namespace karst
