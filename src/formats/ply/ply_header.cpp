// Parses the header of a PLY file. It is parsed here because a stranger's file must stay within `limits` and
// gets a line number in its error, which the packaged readers do not offer.
#include <algorithm>
#include <array>

#include "core/byte_reader.h"
#include "formats/ply/ply_file.h"
#include "formats/triangles/text_numbers.h"

namespace karst::ply {
namespace {

constexpr std::size_t max_header_bytes = 1 << 20;

NumberType number_type_named(std::string_view word) {
    using enum NumberType::Kind;
    struct Named {
        std::string_view name, sized_name;
        NumberType type;
    };
    constexpr std::array<Named, 10> types{{{"char", "int8", {signed_integer, 1}},
                                           {"uchar", "uint8", {unsigned_integer, 1}},
                                           {"short", "int16", {signed_integer, 2}},
                                           {"ushort", "uint16", {unsigned_integer, 2}},
                                           {"int", "int32", {signed_integer, 4}},
                                           {"uint", "uint32", {unsigned_integer, 4}},
                                           {"int64", "int64", {signed_integer, 8}},
                                           {"uint64", "uint64", {unsigned_integer, 8}},
                                           {"float", "float32", {real, 4}},
                                           {"double", "float64", {real, 8}}}};
    const std::string name = lower_case(word);
    for (const Named& known : types) {
        if (name == known.name || name == known.sized_name) return known.type;
    }
    refuse("'{}' is not a type of PLY", excerpt(word));
}

Encoding encoding_named(const std::string& name) {
    if (name == "ascii") return Encoding::text;
    if (name == "binary_little_endian") return Encoding::little_endian;
    if (name == "binary_big_endian") return Encoding::big_endian;
    throw_error(ErrorCode::unsupported, "'{}' is not an encoding of PLY", excerpt(name));
}

Element parse_element_line(std::string_view rest) {
    const std::string_view name = take_word(rest);
    const std::string_view word = take_word(rest);
    const std::optional<std::uint64_t> count = parse_number<std::uint64_t>(word);
    if (!count) refuse("'{}' is not a count of elements", excerpt(word));
    return {lower_case(name), *count};
}

Property parse_property_line(std::string_view rest) {
    std::string_view type = take_word(rest);
    std::optional<NumberType> length_type;
    if (lower_case(type) == "list") {
        length_type = number_type_named(take_word(rest));
        type = take_word(rest);
    }
    return {lower_case(take_word(rest)), number_type_named(type), length_type};
}

/// The length of the header with its last line ending. A binary body may start with any byte, so a line feed
/// after a carriage return belongs to the header only if the first line ends with one too.
std::size_t header_length(std::string_view raw) {
    constexpr std::string_view last_word = "end_header";
    const std::string start = lower_case(raw.substr(0, max_header_bytes));
    const std::size_t first_end = start.find_first_of("\r\n", start.find("ply"));
    const bool bare_returns = first_end != std::string::npos && start[first_end] == '\r' &&
                              start.compare(first_end, 2, "\r\n") != 0;
    for (std::size_t at = start.find(last_word, 1); at != std::string::npos;
         at = start.find(last_word, at + 1)) {
        const std::size_t before = start.find_last_not_of(" \t", at - 1);
        if (before == std::string::npos || (start[before] != '\n' && start[before] != '\r')) continue;
        const std::size_t end = start.find_first_of("\r\n", at);
        if (end == std::string::npos) break;
        return end + (!bare_returns && raw.substr(end, 2) == "\r\n" ? 2 : 1);
    }
    if (raw.size() > max_header_bytes) refuse("the PLY header has no 'end_header' in its first MiB");
    refuse("the file is cut short inside its PLY header");
}

/// In text each value takes a digit and a separator, but the very last needs no separator.
void check_element_counts(const FileHeader& header) {
    const bool is_text = header.encoding == Encoding::text;
    std::uint64_t left = header.body.size() + (is_text ? 1 : 0);
    for (const Element& element : header.elements) {
        std::uint64_t least = 0;
        for (const Property& property : element.properties)
            least += is_text ? 2 : property.length_type.value_or(property.type).bytes;
        if (least > 0 && element.count > left / least)
            refuse("the file is cut short: it has no room for {} of '{}'", element.count,
                   excerpt(element.name));
        left -= least * element.count;
    }
}

std::optional<std::size_t> find_property(const Element& element,
                                         std::initializer_list<std::string_view> names, bool is_list) {
    for (const std::string_view name : names) {
        const auto found = std::ranges::find(element.properties, name, &Property::name);
        if (found != element.properties.end() && found->length_type.has_value() == is_list)
            return found - element.properties.begin();
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::size_t> Element::scalar(std::initializer_list<std::string_view> names) const {
    return find_property(*this, names, false);
}

std::optional<std::size_t> Element::list(std::initializer_list<std::string_view> names) const {
    return find_property(*this, names, true);
}

FileHeader parse_header(std::span<const std::uint8_t> bytes) {
    const std::size_t length = header_length(ByteReader(bytes).text(bytes.size()));
    FileHeader header;
    header.body = bytes.subspan(length);
    bool has_format = false;
    // Lines with other keywords are skipped, since some programs write comments without the word.
    triangles::for_each_statement(
        plain_text(bytes.first(length)), [&](std::string_view word, std::string_view rest) {
            ++header.lines;
            const std::string keyword = lower_case(word);
            if (keyword == "format") {
                header.encoding = encoding_named(lower_case(take_word(rest)));
                has_format = true;
            } else if (keyword == "comment" || keyword == "obj_info") {
                header.comments.emplace_back(rest);
            } else if (keyword == "element") {
                header.elements.push_back(parse_element_line(rest));
            } else if (keyword == "property") {
                if (header.elements.empty()) refuse("a property comes before any element");
                header.elements.back().properties.push_back(parse_property_line(rest));
            } else if (keyword.find("element") != std::string::npos ||
                       keyword.find("property") != std::string::npos) {
                // Skipping a damaged declaration would shift every value after it.
                refuse("'{}' is not a keyword of PLY", excerpt(word));
            }
        });
    if (!has_format) refuse("the PLY header has no 'format' line");
    check_element_counts(header);
    return header;
}

}  // namespace karst::ply
