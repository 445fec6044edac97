// One scan over the file checks that every tag is whole and within the limits. After that a `Tag` is a view
// of its bytes, and compounds and lists are scanned again when they are opened.
#include "formats/minecraft/files/nbt.h"

#include <algorithm>
#include <array>

#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/minecraft/files/gzip.h"
#include "formats/text.h"

namespace karst::nbt {
namespace {

constexpr std::size_t max_tags = 1 << 25, max_members = 1 << 20;

struct Layout {
    const char* description;
    std::size_t size;     ///< Of a number; otherwise 0.
    std::size_t element;  ///< Of an array; otherwise 0.
};

const Layout& layout_of(Type type) {
    static constexpr std::array<Layout, 13> layouts{{{"nothing", 0, 0},
                                                     {"a byte", 1, 0},
                                                     {"a short", 2, 0},
                                                     {"an int", 4, 0},
                                                     {"a long", 8, 0},
                                                     {"a float", 4, 0},
                                                     {"a double", 8, 0},
                                                     {"a byte array", 0, 1},
                                                     {"a string", 0, 0},
                                                     {"a list", 0, 0},
                                                     {"a compound", 0, 0},
                                                     {"an int array", 0, 4},
                                                     {"a long array", 0, 8}}};
    return layouts[static_cast<std::size_t>(type)];
}

std::uint64_t number_in(Bytes bytes, std::endian order) {
    if (order == std::endian::big) return big_endian(bytes);
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) value |= std::uint64_t{bytes[i]} << 8 * i;
    return value;
}

class Scanner {
public:
    Scanner(Bytes bytes, std::endian order) : rest_(bytes), order_(order) {}

    Type type() {
        const std::uint8_t code = take(1)[0];
        if (code > static_cast<int>(Type::int64s))
            refuse("its NBT is damaged: there is no tag of type {}", code);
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

private:
    Bytes take(std::size_t count) {
        if (count > rest_.size()) refuse("its NBT is cut short or damaged: a tag runs past the end");
        const Bytes taken = rest_.first(count);
        rest_ = rest_.subspan(count);
        return taken;
    }

    // NOLINTBEGIN(misc-no-recursion): the depth is limited.
    void skip(Type of, int depth) {
        if (depth > limits::nesting)
            throw_error(ErrorCode::too_large, "its NBT is nested more than {} deep", limits::nesting);
        if (++tags_ > max_tags)
            throw_error(ErrorCode::too_large, "it is too large: its NBT has more than {} tags", max_tags);
        const Layout& layout = layout_of(of);
        take(layout.element != 0 ? count() * layout.element : layout.size);
        if (of == Type::text) text();
        if (of == Type::list) skip_list(depth);
        if (of != Type::compound) return;
        for (Type member = type(); member != Type::end; member = type()) {
            text();
            skip(member, depth + 1);
        }
    }

    void skip_list(int depth) {
        const Type element = type();
        const std::size_t length = count();
        if (element == Type::end && length > 0) refuse("its NBT is damaged: a list's elements have no type");
        if (const std::size_t size = layout_of(element).size; size != 0) {
            take(length * size);
            return;
        }
        for (std::size_t i = 0; i < length; ++i) skip(element, depth + 1);
    }
    // NOLINTEND(misc-no-recursion)

    Bytes rest_;
    std::endian order_;
    std::size_t tags_ = 0;
};

void check_start(Bytes start) {
    if (start.empty() || start[0] != static_cast<int>(Type::compound))
        throw_error(ErrorCode::wrong_format,
                    "it is a gzip file, but what it holds is not Minecraft's NBT; unpack it first");
}

}  // namespace

std::uint64_t big_endian(Bytes bytes) {
    std::uint64_t value = 0;
    for (const std::uint8_t byte : bytes) value = value << 8 | byte;
    return value;
}

void Tag::expect(Type wanted) const {
    if (type != wanted) {
        refuse("the tag '{}' holds {} where {} should be", excerpt(name), layout_of(type).description,
               layout_of(wanted).description);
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
