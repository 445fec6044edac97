// One scan over the file checks that every tag is whole and within the limits. After that a `Tag` is a view
// of its bytes, and compounds and lists are scanned again when they are opened.
#include "formats/minecraft/files/nbt.h"

#include <algorithm>
#include <array>

#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/minecraft/files/gzip.h"
#include "formats/minecraft/files/nbt_scanner.h"
#include "formats/text.h"

namespace karst::nbt {
namespace {

constexpr std::size_t max_tags = 1 << 25, max_members = 1 << 20;
/// By type. It is 0 for all that is not a number.
constexpr std::array<std::size_t, 13> number_sizes{0, 1, 2, 4, 8, 4, 8};

const char* description_of(Type type) {
    constexpr std::array descriptions{"nothing",    "a byte",       "a short",      "an int",   "a long",
                                      "a float",    "a double",     "a byte array", "a string", "a list",
                                      "a compound", "an int array", "a long array"};
    return descriptions[static_cast<std::size_t>(type)];
}

void check_start(Bytes start) {
    if (start.empty() || start[0] != static_cast<int>(Type::compound))
        throw_error(ErrorCode::wrong_format,
                    "it is a gzip file, but what it holds is not Minecraft's NBT; unpack it first");
}

}  // namespace

std::uint64_t big_endian(Bytes bytes) {
    return number_in(bytes, std::endian::big);
}

void Scanner::refuse_type(int code) {
    refuse("its NBT is damaged: there is no tag of type {}", code);
}

void Scanner::refuse_overrun() {
    refuse("its NBT is cut short or damaged: a tag runs past the end");
}

// NOLINTBEGIN(misc-no-recursion): the depth is limited.
void Scanner::skip_nested(Type of, int depth) {
    if (depth > limits::nesting)
        throw_error(ErrorCode::too_large, "its NBT is nested more than {} deep", limits::nesting);
    if (of == Type::compound) {
        for (Type member = type(); member != Type::end; member = type()) {
            text();
            skip(member, depth + 1);
        }
        return;
    }
    const Type element = type();
    const std::size_t length = count();
    if (element == Type::end && length > 0) refuse("its NBT is damaged: a list's elements have no type");
    if (const std::size_t size = number_sizes[static_cast<std::size_t>(element)]; size != 0) {
        take(length * size);
        return;
    }
    for (std::size_t i = 0; i < length; ++i) skip(element, depth + 1);
}

void Scanner::skip(Type of, int depth) {
    if (++tags_ > max_tags)
        throw_error(ErrorCode::too_large, "it is too large: its NBT has more than {} tags", max_tags);
    switch (of) {
        case Type::text: text(); break;
        case Type::bytes: take(count()); break;
        case Type::int32s: take(4 * count()); break;
        case Type::int64s: take(8 * count()); break;
        case Type::list:
        case Type::compound: skip_nested(of, depth); break;
        default: take(number_sizes[static_cast<std::size_t>(of)]);
    }
}
// NOLINTEND(misc-no-recursion)

void Tag::expect(Type wanted) const {
    if (type != wanted) {
        refuse("the tag '{}' holds {} where {} should be", excerpt(name), description_of(type),
               description_of(wanted));
    }
}

std::int64_t Tag::integer() const {
    if (!is_integer()) expect(Type::int32);
    const std::size_t spare_bits = 64 - 8 * payload.size();
    return static_cast<std::int64_t>(number_in(payload, order) << spare_bits) >> spare_bits;
}

float Tag::float32() const {
    expect(Type::float32);
    return std::bit_cast<float>(static_cast<std::uint32_t>(number_in(payload, order)));
}

double Tag::float64() const {
    expect(Type::float64);
    return std::bit_cast<double>(number_in(payload, order));
}

std::string_view Tag::text() const {
    expect(Type::text);
    return Scanner(payload, order).text();
}

Bytes Tag::array(Type wanted) const {
    expect(wanted);
    return payload.subspan(4);
}

Bytes Tag::int32s() const {
    if (type != Type::list) return array(Type::int32s);
    if (size() > 0) Tag{static_cast<Type>(payload[0]), name, {}}.expect(Type::int32);
    return payload.subspan(5);
}

std::size_t Tag::size() const {
    expect(Type::list);
    return Scanner(payload.subspan(1), order).count();
}

void Tag::for_each(const std::function<void(const Tag&)>& visit) const {
    expect(Type::list);
    Scanner in(payload, order);
    const Type element = in.type();
    for (std::size_t left = in.count(); left > 0; --left) visit(in.value(element, name));
}

Compound::Compound(const Tag& tag) {
    tag.expect(Type::compound);
    Scanner in(tag.payload, tag.order);
    for (Type type = in.type(); type != Type::end; type = in.type()) {
        if (members_.size() == max_members)
            throw_error(ErrorCode::too_large, "the tag '{}' has more than {} members", excerpt(tag.name),
                        max_members);
        members_.push_back(in.value(type, in.text()));
    }
}

const Tag* Compound::find(std::string_view name) const {
    const auto found = std::ranges::find(members_, name, &Tag::name);
    return found != members_.end() ? &*found : nullptr;
}

const Tag* Compound::find(std::string_view name, Type type) const {
    const Tag* const found = find(name);
    return found != nullptr && found->type == type ? found : nullptr;
}

const Tag& Compound::operator[](std::string_view name) const {
    const Tag* const found = find(name);
    if (found == nullptr) refuse("the tag '{}' is missing", name);
    return *found;
}

Document::Document(Bytes file, std::endian order) {
    if (is_gzip(file)) {
        check_start(gunzip_start(file, 1).bytes);
        const Unpacked unpacked = gunzip(file);
        unpacked_ = unpacked.owner;
        file = unpacked.bytes;
    }
    Scanner in(file, order);
    const Type type = in.type();
    root_ = in.value(type, in.text());
}

}  // namespace karst::nbt
