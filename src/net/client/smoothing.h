// Showing what moves on the server a little late, so that it can move evenly between updates.
#pragma once

#include <deque>

#include "net/protocol/messages.h"

namespace karst::net {

[[nodiscard]] inline Pose between(const Pose& a, const Pose& b, double t) {
    const glm::dvec4 from = glm::normalize(a.rotation);
    const glm::dvec4 to = glm::normalize(b.rotation);
    // A quaternion and its negative are the same rotation, and the nearer gives the shorter way.
    return {glm::mix(a.position, b.position, t),
            glm::normalize(glm::mix(from, glm::dot(from, to) < 0 ? -to : to, t)), b.scale};
}

[[nodiscard]] inline Presence between(const Presence& a, const Presence& b, double t) {
    const glm::vec3 look = glm::mix(a.look, b.look, static_cast<float>(t));
    return {glm::mix(a.position, b.position, t), glm::length(look) > 0.01F ? glm::normalize(look) : b.look,
            b.height};
}

/// The values that something had at times of the server's.
template <class Value>
class Track {
public:
    /// `shown` is what the client shows now, at `shown_time`. It is where a track that has run out starts
    /// from.
    void add(double time, const Value& value, double shown_time, const Value& shown) {
        if (samples_.empty() || samples_.back().first <= shown_time)
            samples_.assign(1, {std::max(shown_time, time - 2 * seconds_between_updates), shown});
        shown_ = shown;
        if (samples_.size() >= max_samples) samples_.pop_front();
        samples_.emplace_back(std::max(time, samples_.back().first), value);
    }

    /// Times must not go back. Once it has `ended`, that was exactly its last value.
    [[nodiscard]] Value at(double time) {
        while (samples_.size() > 1 && samples_[1].first <= time) samples_.pop_front();
        const auto& [start, from] = samples_.front();
        if (ended() || time <= start) return shown_ = from;
        return shown_ = between(from, samples_[1].second, (time - start) / (samples_[1].first - start));
    }
    [[nodiscard]] const Value& shown() const { return shown_; }
    [[nodiscard]] bool ended() const { return samples_.size() == 1; }

private:
    static constexpr std::size_t max_samples = 64;

    std::deque<std::pair<double, Value>> samples_;
    Value shown_{};
};

/// The time of the server's that a client shows. It runs with the client's clock, and is drawn gently towards
/// a fixed lag behind the updates.
class ShownTime {
public:
    void note_update(double time) { latest_ = time; }
    void advance(double seconds) {
        latest_ += seconds;
        shown_ += seconds;
        const double error = latest_ - lag - shown_;
        shown_ += std::abs(error) > largest_error ? error : error * std::min(1.0, seconds);
    }
    [[nodiscard]] double now() const { return shown_; }

private:
    static constexpr double lag = 2.5 * seconds_between_updates, largest_error = 0.5;

    double latest_ = 0, shown_ = -1;
};

}  // namespace karst::net
