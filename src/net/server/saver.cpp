#include "net/server/saver.h"

namespace karst::net {
namespace {

constexpr double least_between_saves = 0.1, most_between_saves = 5, wait_after_failed_save = 2;

}  // namespace

std::optional<Error> Saver::finish(double now) {
    if (!save_.valid() || save_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        return std::nullopt;
    const Result<> done = std::exchange(save_, {}).get();
    for (const auto& [session, request] : std::exchange(in_save_, {})) {
        if (done) {
            session->saved = request;
        } else {
            waiting_.insert(session);
        }
    }
    if (done) return std::nullopt;
    not_before_ = now + wait_after_failed_save;
    return done.error();
}

std::optional<Error> Saver::update(double now) {
    if (std::optional<Error> failure = finish(now)) return failure;
    if (save_.valid() || now < not_before_) return std::nullopt;
    if (!saves() || (!waiting_.empty() && !world_.unsaved())) {
        for (const auto& session : std::exchange(waiting_, {})) session->saved = session->applied;
        return std::nullopt;
    }
    if (waiting_.empty() && (now < last_start_ + most_between_saves || !world_.unsaved()))
        return std::nullopt;
    for (const auto& session : std::exchange(waiting_, {})) in_save_[session] = session->applied;
    save_ = world_.save_in_background();
    last_start_ = now;
    not_before_ = now + least_between_saves;
    return finish(now);
}

}  // namespace karst::net
