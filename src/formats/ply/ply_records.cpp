// Reads the values in the body of a PLY file. Every type becomes a double, which holds any coordinate, colour
// or index exactly.
#include <bit>
#include <cmath>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/numbers.h"
#include "formats/ply/ply_file.h"
#include "formats/text.h"

namespace karst::ply {
namespace {

/// A mesh may be one triangle strip, with a mark after each triangle.
constexpr double max_list_length = 4.0 * limits::triangles;

class BinaryValues {
public:
    explicit BinaryValues(const FileHeader& header)
        : in_(header.body), big_endian_(header.encoding == Encoding::big_endian) {}

    [[nodiscard]] bool start_record() const { return in_.remaining() > 0; }
    [[nodiscard]] std::size_t bytes_left() const { return in_.remaining(); }

    double next(NumberType type) {
        const std::span<const std::uint8_t> bytes = in_.bytes(type.bytes);
        if (bytes.empty()) refuse("the file is cut short");
        std::uint64_t bits = 0;
        for (int i = 0; i < type.bytes; ++i) bits = bits << 8 | bytes[big_endian_ ? i : type.bytes - 1 - i];
        if (type.kind == NumberType::Kind::unsigned_integer) return static_cast<double>(bits);
        if (type.kind == NumberType::Kind::real)
            return type.bytes == 8 ? std::bit_cast<double>(bits)
                                   : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
        const int unused = 64 - 8 * type.bytes;
        return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
    }

    [[nodiscard]] static Error located(Error error) { return error; }
    /// A line ending after the last value is harmless.
    [[nodiscard]] bool has_surplus() const { return in_.remaining() > 2; }

private:
    ByteReader in_;
    bool big_endian_;
};

/// Each record has a line to itself, as in Turk's own reader.
class TextValues {
public:
    explicit TextValues(const FileHeader& header)
        : text_(plain_text(header.body)), rest_(text_), number_(header.lines) {}

    [[nodiscard]] bool start_record() {
        skipped_values_ = skipped_values_ || !line_.empty();
        for (line_ = {}; line_.empty() && !rest_.empty(); ++number_) line_ = trimmed(take_until(rest_, '\n'));
        return !line_.empty();
    }
    [[nodiscard]] std::size_t bytes_left() const { return line_.size() + rest_.size(); }

    double next(NumberType /*type*/) {
        const std::string_view word = take_word(line_);
        if (word.empty()) refuse("{}", rest_.empty() ? "the file is cut short" : "a number is missing");
        const std::optional<double> value = parse_number<double>(word.substr(word.starts_with('+') ? 1 : 0));
        if (!value) refuse("'{}' is not a number", excerpt(word));
        return *value;
    }

    [[nodiscard]] Error located(Error error) const {
        error.line = static_cast<int>(number_);
        return in_context(fmt::format("line {}", number_), std::move(error));
    }
    [[nodiscard]] bool has_surplus() { return start_record() || skipped_values_; }

private:
    std::string text_;
    std::string_view rest_, line_;
    std::size_t number_;
    bool skipped_values_ = false;
};

template <class Values>
void read_record(Values& values, const Element& element, const ReadOptions& options, Record& record) {
    if (!values.start_record()) refuse("the file is cut short");
    for (std::size_t i = 0; i < record.size(); ++i) {
        const Property& property = element.properties[i];
        if (property.length_type) {
            const double length = values.next(*property.length_type);
            if (length < 0 || length != std::floor(length)) refuse("a list has the length {}", length);
            if (length > static_cast<double>(values.bytes_left()))
                refuse("the file is cut short inside a list of {}", length);
            if (length > max_list_length)
                throw_error(ErrorCode::too_large, "a list has more than {} values", max_list_length);
            const auto count = static_cast<std::size_t>(length);
            if (count > record[i].capacity()) limits::request_memory(options, count * sizeof(double));
            record[i].resize(count);
        }
        for (double& value : record[i]) value = values.next(property.type);
    }
}

/// Returns whether the body has more than the header declares.
template <class Values>
bool read_elements(const FileHeader& header, const ReadOptions& options,
                   const std::function<RecordVisitor(const Element&)>& visitor_for) {
    Values values(header);
    for (const Element& element : header.elements) {
        if (element.count == 0 || element.properties.empty()) continue;
        const RecordVisitor visit = visitor_for(element);
        Record record(element.properties.size(), std::vector<double>(1));
        std::uint64_t number = 1;
        const std::optional<Error> error = failure_of([&] {
            for (; number <= element.count; ++number) {
                read_record(values, element, options, record);
                visit(record);
            }
        });
        if (!error) continue;
        const std::string item = fmt::format("{} {} of {}", excerpt(element.name), number, element.count);
        throw Exception(values.located(in_context(item, *error)));
    }
    return values.has_surplus();
}

}  // namespace

void read_records(const FileHeader& header, const ReadOptions& options, std::vector<std::string>& warnings,
                  const std::function<RecordVisitor(const Element&)>& visitor_for) {
    const bool is_text = header.encoding == Encoding::text;
    if (is_text) limits::request_memory(options, header.body.size());
    if (is_text ? read_elements<TextValues>(header, options, visitor_for)
                : read_elements<BinaryValues>(header, options, visitor_for))
        warnings.emplace_back("it has more values than its header declares, and those are ignored");
}

}  // namespace karst::ply
