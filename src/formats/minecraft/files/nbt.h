// Minecraft's Named Binary Tags, as views of the bytes. All of it throws on bad input.
// Parsed here so that a build of millions of blocks is read in place, and never copied into a tree of tags.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace karst::nbt {

using Bytes = std::span<const std::uint8_t>;

enum class Type : std::uint8_t {
    end,
    byte,
    int16,
    int32,
    int64,
    float32,
    float64,
    bytes,
    text,
    list,
    compound,
    int32s,
    int64s
};

[[nodiscard]] std::uint64_t big_endian(Bytes bytes);

/// A value whose bytes are known to be whole. Asking for another type than it has is refused.
struct Tag {
    Type type = Type::end;
    std::string_view name;  ///< An element has that of its list.
    Bytes payload;
    std::endian order = std::endian::big;  ///< Bedrock Edition's is little.

    [[nodiscard]] bool is_integer() const { return type >= Type::byte && type <= Type::int64; }
    /// The value of an integer tag of any width.
    [[nodiscard]] std::int64_t integer() const;
    [[nodiscard]] float float32() const;
    [[nodiscard]] double float64() const;
    [[nodiscard]] std::string_view text() const;
    /// The elements' bytes, of one of the three types of array.
    [[nodiscard]] Bytes array(Type wanted) const;

    /// The elements' bytes, of a list or an array of ints.
    [[nodiscard]] Bytes int32s() const;

    // Of a list.
    [[nodiscard]] std::size_t size() const;
    void for_each(const std::function<void(const Tag&)>& visit) const;

    void expect(Type wanted) const;
};

class Compound {
public:
    explicit Compound(const Tag& tag);

    /// Null if there is none of that name and type.
    [[nodiscard]] const Tag* find(std::string_view name, Type type) const;
    [[nodiscard]] const Tag* find(std::string_view name) const;
    /// Refuses if there is none.
    [[nodiscard]] const Tag& operator[](std::string_view name) const;
    [[nodiscard]] const std::vector<Tag>& members() const { return members_; }

private:
    std::vector<Tag> members_;
};

/// A checked file, with or without gzip. The bytes must outlive it.
class Document {
public:
    explicit Document(Bytes file, std::endian order = std::endian::big);
    [[nodiscard]] Compound root() const { return Compound(root_); }

private:
    std::shared_ptr<const void> unpacked_;
    Tag root_;
};

}  // namespace karst::nbt
