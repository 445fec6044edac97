// A packet's first byte has two flags. The rest is a piece of a message, which zstd may have compressed.
#include "net/protocol/connection.h"

#include <zstd.h>

#include "net/protocol/messages.h"

namespace karst::net {
namespace {

constexpr std::uint8_t more_follows = 1, is_compressed = 2;
constexpr std::size_t least_to_compress = 200;
constexpr std::size_t link_window = 2 * max_packet_bytes;

[[noreturn]] void refuse_size(std::size_t limit) {
    throw_error(ErrorCode::too_large, "a message is larger than the limit of {} KiB", limit >> 10);
}

/// The result grows as it is made, so that a false size allocates nothing.
Bytes decompressed(const Bytes& frame, std::size_t limit) {
    const unsigned long long size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size == ZSTD_CONTENTSIZE_UNKNOWN || size == ZSTD_CONTENTSIZE_ERROR)
        save::damaged("a message cannot be decompressed");
    if (size > limit) refuse_size(limit);
    const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context{ZSTD_createDCtx(), ZSTD_freeDCtx};
    if (!context) throw std::bad_alloc();
    Bytes message;
    ZSTD_inBuffer in{frame.data(), frame.size(), 0};
    for (std::size_t left = 1; left != 0;) {
        const std::size_t made = message.size();
        message.resize(std::min<std::size_t>(size, 2 * made + (1 << 20)));
        ZSTD_outBuffer out{message.data(), message.size(), made};
        left = ZSTD_decompressStream(context.get(), &out, &in);
        if (ZSTD_isError(left) != 0 || (left != 0 && out.pos == made))
            save::damaged("a message cannot be decompressed");
        message.resize(out.pos);
    }
    return message;
}

}  // namespace

Connection::Packed Connection::pack(Bytes message) {
    if (message.size() < least_to_compress) return {std::move(message)};
    Bytes packed(ZSTD_compressBound(message.size()));
    const std::size_t size = ZSTD_compress(packed.data(), packed.size(), message.data(), message.size(), 3);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    if (size >= message.size()) return {std::move(message)};
    return {{packed.data(), packed.data() + size}, true};
}

void Connection::send(Packed message) {
    assert(!message.bytes.empty());
    queue_.push_back(std::move(message));
    feed_link();
}

void Connection::drop_queue() {
    queue_.resize(sent_of_first_ > 0 ? 1 : 0);
}

void Connection::feed_link() {
    while (!queue_.empty() && link_->backlog() < link_window) {
        const std::span rest = std::span(queue_.front().bytes).subspan(sent_of_first_);
        const std::span piece = rest.first(std::min(rest.size(), max_packet_bytes - 1));
        const bool is_last = piece.size() == rest.size();
        Packet packet(piece.size() + 1);
        packet[0] = (is_last ? 0 : more_follows) | (queue_.front().compressed ? is_compressed : 0);
        std::ranges::copy(piece, packet.begin() + 1);
        link_->send(packet);
        traffic_->sent += packet.size();
        stuck_seconds_ = 0;
        sent_of_first_ = is_last ? 0 : sent_of_first_ + piece.size();
        if (is_last) queue_.pop_front();
    }
}

void Connection::advance(double seconds) {
    // One long frame, such as one that loads, is this end's silence and not the other's.
    seconds = std::min(seconds, 1.0);
    silent_seconds_ += seconds;
    stuck_seconds_ = congested() && link_->backlog() >= last_backlog_ ? stuck_seconds_ + seconds : 0;
    feed_link();
    last_backlog_ = link_->backlog();
}

std::optional<Bytes> Connection::receive(std::size_t most_packed, std::size_t most_unpacked) {
    while (const std::optional<Packet> packet = must(link_->receive())) {
        silent_seconds_ = 0;
        traffic_->received += packet->size();
        if (packet->size() < 2 || packet->front() > (more_follows | is_compressed))
            save::damaged("a packet is not of Karst's protocol");
        const bool is_last = (packet->front() & more_follows) == 0;
        if (!is_last && packet->size() != max_packet_bytes) save::damaged("a packet is cut short");
        if (arriving_.size() + packet->size() - 1 > most_packed) refuse_size(most_packed);
        arriving_.insert(arriving_.end(), packet->begin() + 1, packet->end());
        if (!is_last) continue;
        Bytes message = std::exchange(arriving_, {});
        if ((packet->front() & is_compressed) == 0) return message;
        return decompressed(message, most_unpacked);
    }
    return std::nullopt;
}

void Connection::check_alive() const {
    if (silent_seconds_ > seconds_of_silence)
        throw_error(ErrorCode::io, "nothing has arrived for {} seconds", seconds_of_silence);
    if (stuck_seconds_ > seconds_of_silence)
        throw_error(ErrorCode::io, "the other end has read nothing for {} seconds", seconds_of_silence);
}

bool Connection::congested() const {
    return !queue_.empty() || link_->backlog() >= link_window;
}

}  // namespace karst::net
