// Reads NBT in one pass, for where it is too slow to scan a compound again each time that it is opened.
#pragma once

#include <algorithm>

#include "formats/minecraft/files/nbt.h"

namespace karst::nbt {

[[nodiscard]] inline std::uint64_t number_in(Bytes bytes, std::endian order) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i)
        value = value << 8 | bytes[order == std::endian::big ? i : bytes.size() - 1 - i];
    return value;
}

/// Each call takes what it reads off the front of the bytes, and throws on bad ones.
class Scanner {
public:
    explicit Scanner(Bytes bytes, std::endian order = std::endian::big) : rest_(bytes), order_(order) {}

    Type type() {
        const std::uint8_t code = take(1)[0];
        if (code > static_cast<int>(Type::int64s)) refuse_type(code);
        return static_cast<Type>(code);
    }

    std::string_view text() {
        const Bytes bytes = take(number_in(take(2), order_));
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }

    /// Reads the length of a list or an array. A negative length counts as 0.
    std::size_t count() { return std::max(static_cast<std::int32_t>(number_in(take(4), order_)), 0); }

    Tag value(Type type, std::string_view name) {
        const Bytes start = rest_;
        skip(type, 0);
        return {type, name, start.first(start.size() - rest_.size()), order_};
    }

    /// Reads a compound. `read(Type, std::string_view name)` must take each member's value.
    template <class Read>
    void members(const Read& read) {
        for (Type member = type(); member != Type::end; member = type()) read(member, text());
    }

private:
    Bytes take(std::size_t count) {
        if (count > rest_.size()) refuse_overrun();
        const Bytes taken = rest_.first(count);
        rest_ = rest_.subspan(count);
        return taken;
    }

    void skip(Type of, int depth);
    void skip_nested(Type of, int depth);
    [[noreturn]] static void refuse_type(int code);
    [[noreturn]] static void refuse_overrun();

    Bytes rest_;
    std::endian order_;
    std::size_t tags_ = 0;
};

}  // namespace karst::nbt
