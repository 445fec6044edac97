// Values to bytes and back, as docs/save-format.md gives them. A struct lists its fields once, for both
// directions, in an overload of `describe(archive, value)`; an enum names its last value in `last_of`.
#pragma once

#include <glm/vec4.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/byte_reader.h"
#include "karst/core/coords.h"
#include "save/error.h"

namespace karst::save {

using Bytes = std::vector<std::uint8_t>;

template <bool Reading>
class Archive {
public:
    static constexpr bool reading = Reading;

    explicit Archive(std::span<const std::uint8_t> bytes = {}) : in_(bytes) {}

    /// A writer leaves its arguments as they are.
    template <class... T>
    void operator()(T&&... values) {
        (transfer(const_cast<std::remove_cvref_t<T>&>(values)), ...);
    }

    template <class T>
    T read() {
        T value{};
        transfer(value);
        return value;
    }

    [[nodiscard]] Bytes take() { return std::move(out_); }
    void expect_end() const {
        if (in_.remaining() != 0) damaged("it is longer than its contents");
    }

private:
    std::uint8_t next_byte() {
        if (in_.remaining() == 0) damaged("it is cut short");
        return in_.u8();
    }

    void transfer_varint(std::uint64_t& value) {
        if constexpr (Reading) {
            value = 0;
            for (int shift = 0, more = 1; more != 0; shift += 7) {
                if (shift > 63) damaged("a number in it is too long");
                const std::uint8_t byte = next_byte();
                value |= std::uint64_t{byte & 127u} << shift;
                more = byte & 128;
            }
        } else {
            std::uint64_t rest = value;
            for (; rest > 127; rest >>= 7) out_.push_back(static_cast<std::uint8_t>(rest | 128));
            out_.push_back(static_cast<std::uint8_t>(rest));
        }
    }

    template <std::integral T>
    void transfer(T& value) {
        auto code = static_cast<std::uint64_t>(+value);
        if constexpr (std::is_signed_v<T>) code = code << 1 ^ -(code >> 63);
        transfer_varint(code);
        if constexpr (Reading) {
            if constexpr (std::is_signed_v<T>) code = code >> 1 ^ -(code & 1);
            value = static_cast<T>(code);
            if (static_cast<std::uint64_t>(+value) != code) damaged("a number in it is out of range");
        }
    }

    template <std::floating_point T>
    void transfer(T& value) {
        using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        if constexpr (Reading) {
            Bits bits = 0;
            for (std::size_t shift = 0; shift < 8 * sizeof bits; shift += 8)
                bits |= Bits{next_byte()} << shift;
            value = std::bit_cast<T>(bits);
        } else {
            for (std::size_t shift = 0; shift < 8 * sizeof value; shift += 8)
                out_.push_back(static_cast<std::uint8_t>(std::bit_cast<Bits>(value) >> shift));
        }
    }

    template <class T>
        requires std::is_enum_v<T>
    void transfer(T& value) {
        auto code = static_cast<std::uint8_t>(value);
        transfer(code);
        if (code > static_cast<std::uint8_t>(last_of(*this, value))) damaged("a choice in it is unknown");
        if constexpr (Reading) value = static_cast<T>(code);
    }

    template <class Text>
    void transfer_text(Text& text) {
        std::uint64_t size = text.size();
        transfer_varint(size);
        if constexpr (Reading) {
            if (size > in_.remaining()) damaged("it is cut short");
            const auto bytes = in_.bytes(size);
            text.assign(bytes.begin(), bytes.end());
        } else {
            out_.insert(out_.end(), text.begin(), text.end());
        }
    }
    void transfer(std::string& text) { transfer_text(text); }
    void transfer(Bytes& bytes) { transfer_text(bytes); }

    template <class T>
    void transfer(std::vector<T>& items) {
        std::uint64_t count = items.size();
        transfer_varint(count);
        if constexpr (Reading) items.clear();
        // It grows as it is read, so that a false count allocates nothing.
        for (std::size_t i = 0; i < count; ++i) transfer(Reading ? items.emplace_back() : items[i]);
    }

    template <class T>
    void transfer(std::optional<T>& value) {
        bool present = value.has_value();
        transfer(present);
        if (Reading && present) value.emplace();
        if (value) transfer(*value);
    }

    template <class T, std::size_t count>
    void transfer(std::array<T, count>& items) {
        for (T& item : items) transfer(item);
    }
    template <glm::length_t count, class T>
    void transfer(glm::vec<count, T>& vector) {
        for (int i = 0; i < count; ++i) transfer(vector[i]);
    }
    template <class A, class B>
    void transfer(std::pair<A, B>& pair) {
        (*this)(pair.first, pair.second);
    }
    template <class Space>
    void transfer(GridPos<Space>& p) {
        (*this)(p.x, p.y, p.z);
    }
    template <class T>
        requires std::is_class_v<T>
    void transfer(T& value) {
        describe(*this, value);
    }

    ByteReader in_;
    Bytes out_;
};

using Writer = Archive<false>;
using Reader = Archive<true>;

template <class... T>
Bytes encode(const T&... values) {
    Writer writer;
    writer(values...);
    return writer.take();
}

template <class T>
T decode(std::span<const std::uint8_t> bytes) {
    Reader reader(bytes);
    T value = reader.read<T>();
    reader.expect_end();
    return value;
}

}  // namespace karst::save
