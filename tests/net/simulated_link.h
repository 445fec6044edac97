// A seeded network in memory, with delay, partitions and connections that are lost.
#pragma once

#include <deque>
#include <random>

#include "karst/net/link.h"

namespace karst::test {

/// The way between one client and the server.
class Route {
public:
    /// `now` is the time in seconds, and must outlive the links.
    Route(const double& now, unsigned seed) : now_(now), random_(seed) {}

    double delay = 0, jitter = 0;  ///< Seconds, each way.
    double partitioned_until = 0;  ///< Until then nothing arrives, and neither end is told.

    /// The client's end, and the server's.
    std::pair<std::unique_ptr<net::Link>, std::unique_ptr<net::Link>> connect() {
        wire_ = std::make_shared<Wire>();
        return {std::make_unique<End>(*this, wire_, 0), std::make_unique<End>(*this, wire_, 1)};
    }

    /// Loses the connection, with all that is on its way.
    void cut() {
        if (!wire_) return;
        wire_->queues = {};
        wire_->closed = true;
    }

    /// The bytes that are on their way to the client.
    [[nodiscard]] std::size_t bytes_to_client() const { return wire_->queues[0].bytes; }

private:
    struct Queue {
        std::deque<std::pair<double, net::Packet>> packets;  // With the time at which each arrives.
        std::size_t bytes = 0;
    };
    struct Wire {
        std::array<Queue, 2> queues;  // To each end.
        bool closed = false;
    };

    class End : public net::Link {
    public:
        End(Route& route, std::shared_ptr<Wire> wire, int side)
            : route_(route), wire_(std::move(wire)), side_(side) {}
        ~End() override { wire_->closed = true; }

        void send(std::span<const std::uint8_t> packet) override {
            if (packet.empty() || packet.size() > net::max_packet_bytes)
                throw std::logic_error("a packet's size is wrong");
            if (wire_->closed) return;
            Queue& queue = wire_->queues[1 - side_];
            const double share = static_cast<double>(route_.random_() % 1000) / 1000;
            queue.packets.emplace_back(route_.now_ + route_.delay + route_.jitter * share,
                                       net::Packet(packet.begin(), packet.end()));
            queue.bytes += packet.size();
        }

        Result<std::optional<net::Packet>> receive() override {
            Queue& queue = wire_->queues[side_];
            if (route_.now_ < route_.partitioned_until) return std::nullopt;
            if (queue.packets.empty() && wire_->closed)
                return tl::unexpected(Error{"the link is lost", ErrorCode::io});
            if (queue.packets.empty() || queue.packets.front().first > route_.now_) return std::nullopt;
            net::Packet packet = std::move(queue.packets.front().second);
            queue.packets.pop_front();
            queue.bytes -= packet.size();
            return packet;
        }

        [[nodiscard]] std::size_t backlog() const override { return wire_->queues[1 - side_].bytes; }

    private:
        Route& route_;
        std::shared_ptr<Wire> wire_;
        int side_;
    };

    const double& now_;
    std::mt19937 random_;
    std::shared_ptr<Wire> wire_;
};

}  // namespace karst::test
