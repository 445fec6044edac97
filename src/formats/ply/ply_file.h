// The container of Greg Turk's Polygon File Format: a header that declares elements and their properties, and
// then their values, as text or in either byte order. All of it throws on bad input.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "karst/formats/voxel_file.h"

namespace karst::ply {

struct NumberType {
    enum class Kind : std::uint8_t { signed_integer, unsigned_integer, real };

    Kind kind;
    int bytes;
};

struct Property {
    std::string name;  ///< In lower case.
    NumberType type;
    std::optional<NumberType> length_type;  ///< Only a list has one.
};

struct Element {
    std::string name;  ///< In lower case.
    std::uint64_t count = 0;
    std::vector<Property> properties{};

    /// The index of the property that has the first of these names that there is, and is no list.
    [[nodiscard]] std::optional<std::size_t> scalar(std::initializer_list<std::string_view> names) const;
    /// The same for a list.
    [[nodiscard]] std::optional<std::size_t> list(std::initializer_list<std::string_view> names) const;
};

enum class Encoding : std::uint8_t { text, little_endian, big_endian };

struct FileHeader {
    Encoding encoding = Encoding::text;
    std::vector<Element> elements;
    std::vector<std::string> comments;
    std::size_t lines = 0;               ///< How many the header has.
    std::span<const std::uint8_t> body;  ///< The bytes after it.
};

/// Every element's count is one that the body has room for.
[[nodiscard]] FileHeader parse_header(std::span<const std::uint8_t> bytes);

/// One item of an element: the values of each of its properties. A scalar has exactly one.
using Record = std::vector<std::vector<double>>;
using RecordVisitor = std::function<void(const Record&)>;

/// Reads the whole body. For each element in turn, `visitor_for` gives what is called with its records.
void read_records(const FileHeader& header, const ReadOptions& options, std::vector<std::string>& warnings,
                  const std::function<RecordVisitor(const Element&)>& visitor_for);

}  // namespace karst::ply
