// A bounds-checked cursor over bytes, for parsers of binary files.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

namespace karst {

/// Reads little-endian values in order. Past the end it gives zeros and sets `overrun`, so that a parser
/// can check once for each record.
class ByteReader {
public:
    explicit ByteReader(std::span<const std::uint8_t> bytes) : rest_(bytes) {}

    [[nodiscard]] std::size_t remaining() const { return rest_.size(); }
    [[nodiscard]] bool overrun() const { return overrun_; }

    /// Empty if there are not that many.
    std::span<const std::uint8_t> bytes(std::size_t count) {
        if (!expect(count)) return {};
        const auto taken = rest_.first(count);
        rest_ = rest_.subspan(count);
        return taken;
    }

    std::string_view text(std::size_t length) {
        const auto taken = bytes(length);
        return {reinterpret_cast<const char*>(taken.data()), taken.size()};
    }

    /// Up to the next line feed, without it or a carriage return before it.
    std::string_view line() {
        std::string_view taken = text(std::ranges::find(rest_, '\n') - rest_.begin());
        bytes(1);
        if (taken.ends_with('\r')) taken.remove_suffix(1);
        return taken;
    }

    std::uint8_t u8() { return expect(1) ? bytes(1)[0] : 0; }
    std::uint32_t u32() {
        const auto b = bytes(4);
        return b.empty() ? 0 : b[0] | b[1] << 8 | b[2] << 16 | std::uint32_t{b[3]} << 24;
    }
    std::int32_t i32() { return static_cast<std::int32_t>(u32()); }
    float f32() { return std::bit_cast<float>(u32()); }

    /// A 32-bit count of items that each take at least `item_bytes`. Overruns if they cannot all be there.
    std::uint32_t count(std::size_t item_bytes) {
        const std::uint32_t items = u32();
        return expect(std::uint64_t{items} * item_bytes) ? items : 0;
    }

private:
    bool expect(std::uint64_t count) {
        if (count <= rest_.size()) return true;
        rest_ = {};
        overrun_ = true;
        return false;
    }

    std::span<const std::uint8_t> rest_;
    bool overrun_ = false;
};

}  // namespace karst
