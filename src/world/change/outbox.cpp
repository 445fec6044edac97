#include "world/change/outbox.h"

#include "core/fail.h"

namespace karst {
namespace {

/// A host that never exports must not pay for it with memory that grows.
constexpr std::size_t max_outbox_bytes = 64 << 20;

}  // namespace

void Outbox::forget_taken() {
    if (!is_taken_) return;
    *this = {};
    was_ever_taken_ = true;
}

void Outbox::begin_step() {
    forget_taken();
    latest_ = {};
    has_overflowed_ = has_overflowed_ && was_ever_taken_;
    if (later_simulation_.has_any()) earlier_simulation_.add(later_simulation_.take());
}

void Outbox::add(const std::shared_ptr<const Change>& change, bool is_simulation) {
    forget_taken();
    if (has_overflowed_) return;
    if (latest_.has_any() || is_simulation) bytes_ += change->memory_bytes();
    latest_.add(change);
    if (is_simulation && was_ever_taken_) later_simulation_.add(change);
    if (bytes_ <= 2 * max_outbox_bytes) return;
    // Changes to the same things replace each other, so the sum is too high.
    bytes_ = latest_.get().memory_bytes() + earlier_simulation_.get().memory_bytes();
    if (bytes_ <= max_outbox_bytes) return;
    for (JoinedChange* const gathered : {&latest_, &earlier_simulation_, &later_simulation_}) *gathered = {};
    has_overflowed_ = true;
}

Change Outbox::take() {
    was_ever_taken_ = is_taken_ = true;
    if (has_overflowed_) {
        throw_error(ErrorCode::too_large,
                    "more than {} MiB of changes have gathered; export more often, or follow the world",
                    max_outbox_bytes >> 20);
    }
    Change change = latest_.get();
    if (!earlier_simulation_.has_any()) return change;
    Change all = earlier_simulation_.get();
    all.join(change);
    all.author = change.author;
    all.undoable = change.undoable;
    all.joins_last = change.joins_last;
    all.is_inverse = change.is_inverse;
    return all;
}

}  // namespace karst
