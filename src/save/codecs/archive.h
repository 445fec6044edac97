// Values to bytes and back, as docs/save-format.md gives them. A struct lists its fields once, for both
// directions, in an overload of `describe(archive, value)`; an enum names its last value in `last_of`.
// A struct that may grow lists them with `fields`, which tags each.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <glm/vec4.hpp>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/byte_reader.h"
#include "karst/core/coords.h"
#include "karst/core/image.h"
#include "save/error.h"

namespace karst::save {

using Bytes = std::vector<std::uint8_t>;

/// The format that is written. All earlier ones are read.
inline constexpr int format_version = 2;

/// The most memory that the lists, texts and pictures of one record may take. Compression lets a small record
/// claim any amount, so a reader refuses more; and so does a writer, so that all it writes can be read.
inline constexpr std::size_t max_record_memory = std::size_t{1280} << 20;

template <bool Reading>
class Archive {
public:
    static constexpr bool reading = Reading;

    /// Gives a reader its next bytes, which stay valid until the next call. None means the end.
    using Source = std::function<std::span<const std::uint8_t>()>;
    /// Takes a writer's bytes as they are made. The last of them come from `take`.
    using Sink = std::function<void(std::span<const std::uint8_t>)>;

    explicit Archive(std::span<const std::uint8_t> bytes = {}) : in_(bytes) {}
    explicit Archive(std::conditional_t<Reading, Source, Sink> stream) : stream_(std::move(stream)) {}

    /// A writer leaves its arguments as they are.
    template <class... T>
    void operator()(T&&... values) {
        (transfer(const_cast<std::remove_cvref_t<T>&>(values)), ...);
    }

    /// The fields of a struct that may grow. Each is tagged with its place in this list, from 1, so a new one
    /// goes at the end and none is ever taken out. One that the bytes lack keeps its default. One that the
    /// list lacks is from a newer Karst, and is refused, since to skip it would lose it at the next save.
    ///
    /// Format 1 had no tags, and held the first `in_format_1` of them.
    template <unsigned in_format_1 = 0, class... T>
    void fields(T&... values) {
        unsigned place = 0;
        if constexpr (!Reading) {
            ((*this)(++place, values), ...);
            (*this)(0U);
        } else if (format == 1) {
            ((++place <= in_format_1 ? (*this)(values) : void()), ...);
        } else {
            auto tag = read<unsigned>();
            ((++place == tag ? (*this)(values, tag) : void()), ...);
            if (tag > place) throw_error(ErrorCode::unsupported, "it has field {}, of a newer Karst", tag);
            if (tag != 0) damaged("its fields are out of order");
        }
    }

    template <class T>
    T read() {
        T value{};
        transfer(value);
        return value;
    }

    /// Reads or writes bytes as they are, with no length before them.
    void raw(std::span<std::uint8_t> bytes) {
        if constexpr (Reading) {
            while (!bytes.empty())
                bytes = bytes.subspan(std::ranges::copy(next_bytes(bytes.size()), bytes.begin()).out -
                                      bytes.begin());
        } else {
            out_.insert(out_.end(), bytes.begin(), bytes.end());
            drain();
        }
    }

    /// Counts `count` items of `size` bytes towards `max_record_memory`, before they are allocated.
    void count_memory(std::uint64_t count, std::size_t size) {
        if (count > (max_record_memory - memory_) / size) {
            throw_error(Reading ? ErrorCode::damaged : ErrorCode::too_large,
                        "its contents need more than the {} MiB of memory that a record may have",
                        max_record_memory >> 20);
        }
        memory_ += count * size;
        if (memory_ > memory_limit)
            throw_error(ErrorCode::too_large, "its contents need more than {} MiB", memory_limit >> 20);
    }

    [[nodiscard]] std::size_t counted_memory() const { return memory_; }

    /// For a reader, the version of the record that the bytes are from.
    int format = format_version;
    /// False makes a reader check pictures and leave them null, which spares their memory.
    bool keeps_pictures = true;
    /// A lower limit than any record has, for bytes from a stranger.
    std::size_t memory_limit = max_record_memory;

    [[nodiscard]] Bytes take() { return std::move(out_); }
    void expect_end() {
        if (has_more()) damaged("it is longer than its contents");
    }

    bool has_more() {
        if constexpr (Reading) {
            if (in_.empty() && stream_) in_ = stream_();
        }
        return !in_.empty();
    }

private:
    /// At least one byte, and at most `most`.
    std::span<const std::uint8_t> next_bytes(std::size_t most) {
        if (!has_more()) damaged("it is cut short");
        const auto taken = in_.first(std::min(most, in_.size()));
        in_ = in_.subspan(taken.size());
        return taken;
    }
    std::uint8_t next_byte() { return next_bytes(1)[0]; }

    /// Passes what has gathered on to the sink, if there is one.
    void drain() {
        if constexpr (!Reading) {
            if (!stream_ || out_.size() < std::size_t{1} << 16) return;
            stream_(out_);
            out_.clear();
        }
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
        if (Reading && !stream_ && size > in_.size()) damaged("it is cut short");
        count_memory(size, 1);
        if constexpr (Reading) {
            text.clear();
            while (text.size() < size) {
                const auto bytes = next_bytes(size - text.size());
                text.insert(text.end(), bytes.begin(), bytes.end());
            }
        } else {
            raw({reinterpret_cast<std::uint8_t*>(text.data()), text.size()});
        }
    }
    void transfer(std::string& text) { transfer_text(text); }
    void transfer(Bytes& bytes) { transfer_text(bytes); }

    template <class T>
    void transfer(std::vector<T>& items) {
        std::uint64_t count = items.size();
        transfer_varint(count);
        count_memory(count, sizeof(T));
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
    /// As a list of pairs.
    template <class K, class V>
    void transfer(std::map<K, V>& entries) {
        std::uint64_t count = entries.size();
        transfer_varint(count);
        count_memory(count, sizeof(K) + sizeof(V) + 4 * sizeof(void*));
        if constexpr (Reading) {
            for (entries.clear(); count > 0; --count) transfer(entries[read<K>()]);
        } else {
            for (auto& [key, value] : entries) (*this)(key, value);
        }
    }

    /// As an optional value.
    template <class T>
        requires(!std::is_same_v<T, Image>)
    void transfer(std::shared_ptr<const T>& pointer) {
        bool present = pointer != nullptr;
        transfer(present);
        if constexpr (Reading) {
            if (present) pointer = std::make_shared<T>(read<T>());
        } else if (present) {
            (*this)(*pointer);
        }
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

    std::span<const std::uint8_t> in_;
    Bytes out_;
    std::conditional_t<Reading, Source, Sink> stream_;  // Empty if all the bytes are in memory.
    std::size_t memory_ = 0;
};

using Writer = Archive<false>;
using Reader = Archive<true>;

template <class... T>
Bytes encode(const T&... values) {
    Writer writer;
    writer(values...);
    return writer.take();
}

/// A record's contents, unpacked.
struct Contents {
    Bytes bytes;
    int version = format_version;
    std::size_t memory_limit = max_record_memory;  ///< As a reader's.

    [[nodiscard]] Reader reader() const {
        Reader in(bytes);
        in.format = version;
        in.memory_limit = memory_limit;
        return in;
    }
};

template <class T>
T decode(const Contents& contents) {
    Reader reader = contents.reader();
    T value = reader.read<T>();
    reader.expect_end();
    return value;
}

}  // namespace karst::save
