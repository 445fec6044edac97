#include "net/client/request_queue.h"

#include "net/protocol/text.h"
#include "world/change/model_difference.h"

namespace karst::net {

void RequestQueue::add(RequestMessage request, std::optional<Change> change, AuthorId author) {
    request.number = ++last_;
    request.answered = applied_;
    // The server compares the whole of a model that pieces are broken off with its own.
    if (change && change->bodies.empty()) {
        for (auto& [id, sides] : change->models) sides = trimmed(sides, Grain::cells);
    }
    entries_.push_back({std::move(request), std::move(change), author});
}

RequestQueue::Entry* RequestQueue::find(std::uint64_t number) {
    return number > confirmed_ && number <= last_ ? &entries_[number - confirmed_ - 1] : nullptr;
}

void RequestQueue::resume(const Welcome& welcome) {
    if (welcome.applied > last_) save::damaged("the server answers a request that was not made");
    sent_ = std::max(welcome.applied, confirmed_);
    applied_ = std::min(applied_, sent_);
    request_bytes_ = welcome.request_bytes;
    edit_chunks_ = std::max(welcome.edit_chunks, 0);
}

Connection::Packed RequestQueue::pack(Entry& entry, const MaterialMap& materials) const {
    RequestMessage message = entry.request;
    // One that an earlier server has refused stays refused.
    if (entry.refused && !entry.change) message = {.number = message.number, .additions = message.additions};
    message.answered = std::min(entry.request.answered, applied_);
    if (message.kind != Request::Kind::edit) return Connection::pack(encode_message(std::move(message)));
    const Change none;
    const Change& change = entry.change ? *entry.change : none;
    if (change.voxels.size() > edit_chunks_) {
        entry.refusal =
            Error{fmt::format("the commit is too large: it changes {} chunks, and the server allows {}",
                              change.voxels.size(), edit_chunks_),
                  ErrorCode::too_large};
    } else if (!entry.refused) {
        if (Result<Bytes> bytes = change.encode()) {
            RequestMessage whole = message;
            whole.bytes = std::move(*bytes);
            whole.materials = materials.on_server(change);
            Connection::Packed packed{encode_message(std::move(whole))};  // A change is compressed already.
            if (packed.bytes.size() <= request_bytes_) return packed;
        }
        entry.refusal =
            Error{fmt::format("the commit is too large: the server allows {} KiB", request_bytes_ >> 10),
                  ErrorCode::too_large};
    }
    message.bytes = must(none.encode());
    return {encode_message(std::move(message))};
}

void RequestQueue::send(Connection& connection, const MaterialMap& materials) {
    while (sent_ < last_ && sent_ < applied_ + max_unanswered && !connection.congested())
        connection.send(pack(*find(++sent_), materials));
}

std::vector<RequestQueue::Refused> RequestQueue::answer(const Update& update) {
    if (update.applied > sent_ || update.confirmed > update.applied)
        save::damaged("the server answers a request that was not made");
    for (const Refusal& refusal : update.refusals) {
        Entry* const entry = refusal.request <= update.applied ? find(refusal.request) : nullptr;
        if (entry != nullptr && !entry->refusal)
            entry->refusal = Error{plain_text(refusal.reason, max_chat_bytes), refusal.code};
    }
    std::vector<Refused> refused;
    for (applied_ = std::max(applied_, confirmed_); applied_ < update.applied;) {
        Entry& entry = *find(++applied_);
        if (entry.refusal && !std::exchange(entry.refused, true))
            refused.push_back(
                {applied_, entry.request.kind, entry.author, entry.request.step, *entry.refusal});
    }
    for (; confirmed_ < update.confirmed; ++confirmed_) entries_.pop_front();
    return refused;
}

}  // namespace karst::net
