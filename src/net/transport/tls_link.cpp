// A link reads only the packet that it is asked for, so beyond that it holds no more input than OpenSSL's
// buffer for one record. Every call writes what it can, so output flows even while the owner is not reading.
#include "net/transport/tls_link.h"

#include <deque>

#include "core/fail.h"
#include "karst/net/transport.h"
#include "net/transport/joining.h"

namespace karst::net::transport {
namespace {

/// Packets on their way to a stream. Small ones that had to wait share a record.
class Outbox {
public:
    void add(std::span<const std::uint8_t> packet) {
        waiting_.emplace_back(packet.begin(), packet.end());
        waiting_bytes_ += packet.size();
    }
    /// It goes ahead of the packets that have not been begun.
    void add(Notice notice) { append(to_word(notice)); }

    Result<> flush(TlsStream& stream) {
        for (;;) {
            if (begun().empty()) begin_more();
            if (begun().empty()) return {};
            const Result<std::size_t> count = stream.write(begun());
            if (!count) return pass_on(count);
            if (*count == 0) return {};
            written_ += *count;
        }
    }

    /// What must still be written before the stream is between two packets.
    [[nodiscard]] std::span<const std::uint8_t> begun() const { return std::span(batch_).subspan(written_); }
    [[nodiscard]] std::size_t bytes() const {
        return waiting_bytes_ + std::min(begun().size(), batch_payload_);
    }

private:
    void append(std::span<const std::uint8_t> bytes) {
        const std::size_t end = batch_.size();
        batch_.resize(end + bytes.size());
        std::ranges::copy(bytes, &batch_[end]);
    }

    void begin_more() {
        constexpr std::size_t record_bytes = 16 << 10;
        batch_.clear();
        written_ = batch_payload_ = 0;
        for (; !waiting_.empty() && batch_.size() < record_bytes; waiting_.pop_front()) {
            append(to_word(waiting_.front().size()));
            append(waiting_.front());
            batch_payload_ += waiting_.front().size();
        }
        waiting_bytes_ -= batch_payload_;
    }

    std::deque<Packet> waiting_;
    std::vector<std::uint8_t> batch_;  // Whole packets with their lengths.
    std::size_t waiting_bytes_ = 0, batch_payload_ = 0, written_ = 0;
};

/// It is joining, then has a stream, then has an error.
class Connection {
public:
    Connection(std::unique_ptr<TlsStream> stream, std::shared_ptr<const bool> revoked)
        : stream_(std::move(stream)), revoked_(std::move(revoked)) {
        outbox_.add(Notice::welcome);
        advance();
    }
    Connection(const TlsContext& context, const Credentials& credentials)
        : server_(to_text(credentials.server)), joining_(std::make_unique<Joining>(context, credentials)) {
        advance();
    }
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() {
        if (stream_) stream_->close(outbox_.begun());
    }

    void send(std::span<const std::uint8_t> packet) {
        if (error_ || !check_length(packet.size(), "cannot send")) return;
        outbox_.add(packet);
        advance();
    }

    Result<std::optional<Packet>> receive() {
        Socket::tend_lingering();
        advance();
        std::optional<Packet> packet = stream_ ? read_packet() : std::nullopt;
        if (error_) return tl::unexpected(*error_);
        return packet;
    }

    std::size_t backlog() {
        advance();
        return outbox_.bytes();
    }

private:
    void advance() {
        if (joining_) {
            Result<std::unique_ptr<TlsStream>> joined = joining_->poll(Clock::now());
            if (!joined) lose(joined.error());
            if (joined) stream_ = std::move(*joined);
            if (stream_) joining_.reset();
        }
        if (stream_ && revoked_ && *revoked_) lose(revocation(), Notice::revoked);
        if (!stream_) return;
        if (const Result<> flushed = outbox_.flush(*stream_); !flushed) lose(flushed.error());
    }

    std::optional<Packet> read_packet() {
        stream_->allow_input(2 * max_packet_bytes);
        if (packet_.empty()) {
            if (!fill(length_)) return std::nullopt;
            const std::uint32_t length = ByteReader(length_).u32();
            if (take_notice(Notice{length}) || !check_length(length, "the other end sent"))
                return std::nullopt;
            packet_.resize(length);
        }
        if (!fill(packet_)) return std::nullopt;
        return std::exchange(packet_, {});
    }

    bool fill(std::span<std::uint8_t> bytes) {
        const Result<bool> full = stream_->fill(bytes, filled_);
        if (!full) lose(full.error());
        if (!full || !*full) return false;
        filled_ = 0;
        return true;
    }

    /// True if it is one, and so has ended the connection.
    bool take_notice(Notice notice) {
        if (notice == Notice::revoked && !server_.empty()) lose(revocation());
        if (notice == Notice::packet_empty)
            lose({"the other end refused an empty packet", ErrorCode::damaged});
        if (notice == Notice::packet_too_large)
            lose({fmt::format("the other end refused a packet of more than {} bytes", max_packet_bytes),
                  ErrorCode::too_large});
        return error_.has_value();
    }

    bool check_length(std::size_t bytes, std::string_view event) {
        if (bytes == 0)
            lose({fmt::format("{} an empty packet", event), ErrorCode::damaged}, Notice::packet_empty);
        if (bytes > max_packet_bytes)
            lose({fmt::format("{} a packet of {} bytes: the limit is {}", event, bytes, max_packet_bytes),
                  ErrorCode::too_large},
                 Notice::packet_too_large);
        return !error_;
    }

    static Error revocation() { return {"the invitation was revoked", ErrorCode::denied}; }

    /// Ends the connection, and tells the other end why if there is a notice.
    void lose(const Error& error, std::optional<Notice> notice = {}) {
        error_ = server_.empty() ? error : in_context(server_, error);
        if (notice) outbox_.add(*notice);
        if (stream_) stream_->close(outbox_.begun());
        stream_.reset();
        joining_.reset();
        outbox_ = {};
    }

    std::string server_;  // Its address for errors, at a client's end only.
    std::unique_ptr<Joining> joining_;
    std::unique_ptr<TlsStream> stream_;
    std::optional<Error> error_;
    std::shared_ptr<const bool> revoked_;
    Outbox outbox_;
    Word length_{};
    Packet packet_;           // Empty while the length is being read.
    std::size_t filled_ = 0;  // Of whichever of those two is being read.
};

class TlsLink final : public Link {
public:
    explicit TlsLink(std::unique_ptr<Connection> connection) : connection_(std::move(connection)) {}

    void send(std::span<const std::uint8_t> packet) override { connection_->send(packet); }
    Result<std::optional<Packet>> receive() override { return connection_->receive(); }
    [[nodiscard]] std::size_t backlog() const override { return connection_->backlog(); }

private:
    std::unique_ptr<Connection> connection_;  // Apart, since even `backlog` writes.
};

}  // namespace

std::unique_ptr<Link> accepted_link(std::unique_ptr<TlsStream> stream, std::shared_ptr<const bool> revoked) {
    return std::make_unique<TlsLink>(std::make_unique<Connection>(std::move(stream), std::move(revoked)));
}

}  // namespace karst::net::transport

namespace karst::net {

Result<Connector> connector(std::string_view invitation) {
    return guarded([&]() -> Connector {
        return [credentials = must(transport::parse_invitation(invitation)),
                context = transport::client_context()]() -> Result<std::unique_ptr<Link>> {
            return std::make_unique<transport::TlsLink>(
                std::make_unique<transport::Connection>(context, credentials));
        };
    });
}

}  // namespace karst::net
