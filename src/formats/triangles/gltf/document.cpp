// Splits a .glb container into its chunks, fetches buffers from data URIs or side files, unpacks compressed
// views, and finds the bytes of accessors with their bounds checked.
#include "formats/triangles/gltf/document.h"

#include <charconv>

#include "core/byte_reader.h"
#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/text.h"
#include "formats/triangles/gltf/meshopt.h"

namespace karst::triangles::gltf {
namespace {

std::size_t width_of(const std::string& type) {
    if (type == "SCALAR") return 1;
    if (type == "VEC2" || type == "VEC3" || type == "VEC4") return type[3] - '0';
    if (type != "MAT4") refuse("an accessor has the type '{}', which is of no use there", excerpt(type));
    return 16;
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

/// The content of "data:TYPE;base64,CONTENT" or of "data:TYPE,CONTENT", as RFC 2397 has them.
std::vector<std::uint8_t> from_data_uri(std::string_view uri) {
    const bool is_base64 = lower_case(take_until(uri, ',')).ends_with(";base64");
    const std::string content = percent_decoded(uri);
    return is_base64 ? from_base64(content) : std::vector<std::uint8_t>(content.begin(), content.end());
}

void check_asset_version(const Json& asset) {
    const Json& version = member(asset, "version");
    if (!version.is_string())
        throw_error(ErrorCode::wrong_format, "it is JSON, but not glTF: it has no asset version");
    if (!version.get<std::string>().starts_with('2'))
        throw_error(ErrorCode::unsupported, "it is glTF version {}, and Karst reads version 2",
                    excerpt(version.get<std::string>()));
    if (const Json& least = member(asset, "minVersion"); least.is_string() && least > "2.0")
        throw_error(ErrorCode::unsupported, "it needs a reader of glTF {}, and Karst reads version 2.0",
                    excerpt(least.get<std::string>()));
}

}  // namespace

Document::Document(Bytes file, SideFiles& side_files)
    : side_files_(side_files), budget_(side_files.options()) {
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
    root_ = parse_json(file);
    check_asset_version(member(root_, "asset"));
}

std::size_t Document::index(const char* list, const Json& reference) const {
    if (!reference.is_number()) refuse("a reference to one of its {} is missing, or not a number", list);
    const double place = reference.get<double>();
    const std::size_t count = member(root_, list).size();
    if (place < 0 || place >= static_cast<double>(count))
        refuse("it names number {} of its {}, but has {}", place, list, count);
    return static_cast<std::size_t>(place);
}

const Json& Document::item(const char* list, const Json& reference) const {
    return member(root_, list).at(index(list, reference));
}

Bytes Document::fetch(const Json& uri) {
    if (const auto known = fetched_.find(&uri); known != fetched_.end()) return known->second;
    const std::string_view text = uri.get_ref<const std::string&>();
    if (!text.starts_with("data:")) return fetched_[&uri] = side_files_.read(percent_decoded(text));
    return fetched_[&uri] = decoded_.emplace_back(from_data_uri(text));
}

Bytes Document::bytes_of(const Json& image) {
    return image.contains("uri") ? fetch(image["uri"]) : view(member(image, "bufferView"));
}

Bytes Document::slice(const Json& range) {
    const Json& buffer = item("buffers", member(range, "buffer"));
    const Bytes all = buffer.contains("uri") ? fetch(buffer["uri"]) : binary_chunk_;
    const std::size_t offset = whole(range, "byteOffset");
    const std::size_t length = whole(range, "byteLength");
    if (offset + length > all.size())
        refuse("a buffer is cut short: it has {} of {} bytes", all.size(), offset + length);
    return all.subspan(offset, length);
}

Bytes Document::view(const Json& reference) {
    const Json& source = item("bufferViews", reference);
    const Json& newer = extension(source, "KHR_meshopt_compression");
    const Json& packing = newer.is_null() ? extension(source, "EXT_meshopt_compression") : newer;
    if (packing.is_null()) return slice(source);
    if (const auto known = fetched_.find(&source); known != fetched_.end()) return known->second;
    std::vector<std::uint8_t> unpacked = decode_meshopt(slice(packing), packing, budget_);
    return fetched_[&source] = decoded_.emplace_back(std::move(unpacked));
}

Bytes Document::elements(const Json& holder, std::size_t count, std::size_t size, std::size_t stride) {
    if (count == 0) return {};
    const Bytes all = view(member(holder, "bufferView"));
    const std::size_t offset = whole(holder, "byteOffset");
    if (offset + (count - 1) * stride + size > all.size())
        refuse("an accessor runs past the end of its buffer view");
    return all.subspan(offset);
}

Accessor Document::accessor(const Json& reference) {
    const Json& source = item("accessors", reference);
    Accessor made{.count = whole(source, "count"),
                  .width = width_of(source.value("type", "")),
                  .type = component_type(whole(source, "componentType")),
                  .normalized = member(source, "normalized") == true};
    check_triangle_count(made.count / 3);
    const std::size_t size = made.width * size_of(made.type);
    if (source.contains("bufferView")) {
        made.stride = std::max(whole(item("bufferViews", source["bufferView"]), "byteStride"), size);
        made.dense = elements(source, made.count, size, made.stride);
    }
    if (const Json& sparse = member(source, "sparse"); !sparse.is_null()) {
        const std::size_t count = whole(sparse, "count");
        const ComponentType type = component_type(whole(member(sparse, "indices"), "componentType"));
        made.sparse = {.count = count,
                       .index_type = type,
                       .indices = elements(member(sparse, "indices"), count, size_of(type), size_of(type)),
                       .values = elements(member(sparse, "values"), count, size, size)};
    }
    return made;
}

std::optional<Accessor> Document::optional_accessor(const Json& reference) {
    return reference.is_null() ? std::nullopt : std::optional(accessor(reference));
}

const DracoMesh* Document::draco_mesh(const Json& primitive) {
    const Json& packing = extension(primitive, "KHR_draco_mesh_compression");
    if (packing.is_null()) return nullptr;
    const Json& reference = member(packing, "bufferView");
    const std::size_t place = index("bufferViews", reference);
    if (!draco_meshes_.contains(place)) draco_meshes_[place] = decode_draco(view(reference), budget_);
    return &draco_meshes_[place];
}

std::optional<Accessor> Document::attribute(const Json& primitive, const std::string& name) {
    const Json& reference = member(member(primitive, "attributes"), name.c_str());
    const Json& packed = member(extension(primitive, "KHR_draco_mesh_compression"), "attributes");
    if (!packed.contains(name)) return optional_accessor(reference);
    // The stream has the values, and the accessor says what they mean.
    Accessor made = draco_mesh(primitive)->attribute(whole(packed, name.c_str()));
    if (!reference.is_null()) made.normalized |= member(item("accessors", reference), "normalized") == true;
    return made;
}

std::optional<Accessor> Document::indices(const Json& primitive) {
    const DracoMesh* const packed = draco_mesh(primitive);
    return packed != nullptr ? packed->indices() : optional_accessor(member(primitive, "indices"));
}

}  // namespace karst::triangles::gltf
