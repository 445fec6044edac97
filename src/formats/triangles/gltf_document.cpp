// Splits a .glb container into its chunks, fetches buffers from data URIs or side files, and reads dense and
// sparse accessors with their bounds checked.
#include "formats/triangles/gltf_document.h"

#include <charconv>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/text.h"

namespace karst::triangles {
namespace {

constexpr std::size_t max_json_values = 1 << 24;
constexpr std::size_t int8 = 5120, uint8 = 5121, int16 = 5122, uint16 = 5123, uint32 = 5125, float32 = 5126;

std::size_t size_of(std::size_t type) {
    if (type == int8 || type == uint8) return 1;
    if (type == int16 || type == uint16) return 2;
    if (type != uint32 && type != float32) refuse("an accessor has the unknown component type {}", type);
    return 4;
}

double component(Bytes bytes, std::size_t type, bool normalized) {
    const std::size_t size = size_of(type);
    std::uint32_t word = 0;
    for (std::size_t i = 0; i < size; ++i) word |= std::uint32_t{bytes[i]} << 8 * i;
    if (type == float32) return std::bit_cast<float>(word);
    const auto range = static_cast<double>(std::uint64_t{1} << 8 * size);
    if (type != int8 && type != int16) return normalized ? word / (range - 1) : word;
    const double value = word >= range / 2 ? word - range : word;
    return normalized ? std::max(value / (range / 2 - 1), -1.0) : value;
}

std::size_t width_of(const std::string& type) {
    if (type == "SCALAR") return 1;
    if (type == "VEC2" || type == "VEC3" || type == "VEC4") return type[3] - '0';
    if (type != "MAT4") refuse("an accessor has the type '{}', which is of no use there", excerpt(type));
    return 16;
}

/// Limits the depth and the number of values before parsing, since each value takes far more memory than its
/// text.
void check_json_size(std::string_view text) {
    std::ptrdiff_t depth = 0;
    std::size_t values = 0;
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '\\') ++i;
        if (c == '"') quoted = !quoted;
        if (quoted) continue;
        const bool opens = c == '[' || c == '{';
        if (c == ']' || c == '}') --depth;
        if (opens && ++depth > limits::nesting)
            throw_error(ErrorCode::too_large, "its JSON is nested more than {} deep", limits::nesting);
        if ((opens || c == ',') && ++values > max_json_values)
            throw_error(ErrorCode::too_large, "it is too large: its JSON has more than {} values",
                        max_json_values);
    }
}

std::vector<std::uint8_t> from_base64(std::string_view text) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::vector<std::uint8_t> bytes;
    std::uint32_t pending = 0;
    int bits = 0;
    for (const char c : take_until(text, '=')) {
        const std::size_t digit = digits.find(c);
        if (digit == std::string_view::npos) refuse("a data URI is not base64");
        pending = pending << 6 | static_cast<std::uint32_t>(digit);
        bits += 6;
        if (bits < 8) continue;
        bits -= 8;
        bytes.push_back(static_cast<std::uint8_t>(pending >> bits));
    }
    return bytes;
}

std::string percent_decoded(std::string_view uri) {
    std::string name;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        std::uint8_t code = 0;
        const char* const digits = uri.data() + i + 1;
        const bool escaped = uri[i] == '%' && i + 2 < uri.size() &&
                             std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
        name += escaped ? static_cast<char>(code) : uri[i];
        i += escaped ? 2 : 0;
    }
    return name;
}

}  // namespace

const Json& member(const Json& object, const char* key) {
    static const Json none;
    const auto found = object.find(key);
    return found != object.end() ? *found : none;
}

double number(const Json& object, const char* key, double otherwise) {
    const Json& value = member(object, key);
    if (!value.is_null() && !value.is_number()) refuse("'{}' is not a number", key);
    return value.is_null() ? otherwise : value.get<double>();
}

std::size_t whole(const Json& object, const char* key) {
    const double value = number(object, key, 0);
    if (value < 0 || value > 0xFFFFFFFF) refuse("'{}' is {}, which is out of range", key, value);
    return static_cast<std::size_t>(value);
}

glm::dvec4 numbers(const Json& object, const char* key, glm::dvec4 otherwise) {
    const Json& list = member(object, key);
    for (int i = 0; i < 4 && i < std::ssize(list); ++i) otherwise[i] = list.at(i).get<double>();
    return otherwise;
}

glm::dvec4 Accessor::at(std::size_t index, std::size_t first) const {
    if (index >= count_) refuse("element {} of an accessor is used, but it has {}", index, count_);
    const std::size_t size = size_of(type_);
    Bytes element = dense_.empty() ? dense_ : dense_.subspan(index * stride_);
    const auto sparse_index = [&](std::size_t i) {
        return component(sparse_indices_.subspan(i * size_of(sparse_index_type_)), sparse_index_type_, false);
    };
    std::size_t low = 0;
    for (std::size_t high = sparse_count_; low < high;) {
        const std::size_t middle = (low + high) / 2;
        if (sparse_index(middle) < static_cast<double>(index)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low < sparse_count_ && sparse_index(low) == static_cast<double>(index))
        element = sparse_values_.subspan(low * width_ * size);
    glm::dvec4 values(0);
    for (int i = 0; i < 4 && first + i < width_ && !element.empty(); ++i)
        values[i] = component(element.subspan((first + i) * size), type_, normalized_);
    return values;
}

GltfDocument::GltfDocument(Bytes file, SideFiles& side_files) : side_files_(side_files) {
    ByteReader in(file);
    if (in.text(4) == "glTF") {
        if (const std::uint32_t version = in.u32(); version != 2 && !in.overrun())
            throw_error(ErrorCode::unsupported, "it is glTF version {}, and Karst reads version 2", version);
        in.u32();  // The length.
        const auto chunk = [&](std::string_view wanted) {
            const std::uint32_t length = in.u32();
            const std::string_view type = in.text(4);
            const Bytes content = in.bytes(length);
            return type.starts_with(wanted) ? content : Bytes();
        };
        file = chunk("JSON");
        if (in.remaining() > 0) binary_chunk_ = chunk("BIN");
        if (in.overrun()) refuse("the file is cut short");
    }
    const std::string text = plain_text(file);
    check_json_size(text);
    root_ = Json::parse(text);
    const Json& version = member(member(root_, "asset"), "version");
    if (!version.is_string())
        throw_error(ErrorCode::wrong_format, "it is JSON, but not glTF: it has no asset version");
    if (!version.get<std::string>().starts_with('2'))
        throw_error(ErrorCode::unsupported, "it is glTF version {}, and Karst reads version 2",
                    excerpt(version.get<std::string>()));
}

std::size_t GltfDocument::index(const char* list, const Json& reference) const {
    if (!reference.is_number()) refuse("a reference to one of its {} is missing, or not a number", list);
    const double place = reference.get<double>();
    const std::size_t count = member(root_, list).size();
    if (place < 0 || place >= static_cast<double>(count))
        refuse("it names number {} of its {}, but has {}", place, list, count);
    return static_cast<std::size_t>(place);
}

const Json& GltfDocument::item(const char* list, const Json& reference) const {
    return member(root_, list).at(index(list, reference));
}

Bytes GltfDocument::fetch(const Json& uri) {
    if (const auto known = fetched_.find(&uri); known != fetched_.end()) return known->second;
    std::string_view text = uri.get_ref<const std::string&>();
    if (!text.starts_with("data:")) return fetched_[&uri] = side_files_.read(percent_decoded(text));
    take_until(text, ',');
    return fetched_[&uri] = decoded_.emplace_back(from_base64(text));
}

Bytes GltfDocument::bytes_of(const Json& holder) {
    return holder.contains("uri") ? fetch(holder["uri"]) : view(member(holder, "bufferView"));
}

Bytes GltfDocument::view(const Json& reference) {
    const Json& view = item("bufferViews", reference);
    const Json& buffer = item("buffers", member(view, "buffer"));
    const Bytes all = buffer.contains("uri") ? fetch(buffer["uri"]) : binary_chunk_;
    const std::size_t offset = whole(view, "byteOffset");
    const std::size_t length = whole(view, "byteLength");
    if (offset + length > all.size())
        refuse("a buffer is cut short: it has {} of {} bytes", all.size(), offset + length);
    return all.subspan(offset, length);
}

Bytes GltfDocument::elements(const Json& holder, std::size_t count, std::size_t size, std::size_t stride) {
    if (count == 0) return {};
    const Bytes all = view(member(holder, "bufferView"));
    const std::size_t offset = whole(holder, "byteOffset");
    if (offset + (count - 1) * stride + size > all.size())
        refuse("an accessor runs past the end of its buffer view");
    return all.subspan(offset);
}

Accessor GltfDocument::accessor(const Json& reference) {
    const Json& source = item("accessors", reference);
    Accessor made;
    made.count_ = whole(source, "count");
    check_triangle_count(made.count_ / 3);
    made.type_ = whole(source, "componentType");
    made.width_ = width_of(source.value("type", ""));
    made.normalized_ = member(source, "normalized") == true;
    const std::size_t size = made.width_ * size_of(made.type_);
    if (source.contains("bufferView")) {
        made.stride_ = std::max(whole(item("bufferViews", source["bufferView"]), "byteStride"), size);
        made.dense_ = elements(source, made.count_, size, made.stride_);
    }
    if (const Json& sparse = member(source, "sparse"); !sparse.is_null()) {
        made.sparse_count_ = whole(sparse, "count");
        made.sparse_index_type_ = whole(member(sparse, "indices"), "componentType");
        const std::size_t index_size = size_of(made.sparse_index_type_);
        made.sparse_indices_ =
            elements(member(sparse, "indices"), made.sparse_count_, index_size, index_size);
        made.sparse_values_ = elements(member(sparse, "values"), made.sparse_count_, size, size);
    }
    return made;
}

}  // namespace karst::triangles
