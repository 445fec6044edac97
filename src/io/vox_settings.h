// Reads the chunks of settings that a `.vox` file leaves in `ModelSet::foreign`. Each is a dictionary of
// texts.
#pragma once

#include <algorithm>
#include <cmath>
#include <glm/vec3.hpp>
#include <optional>
#include <string_view>

#include "formats/numbers.h"
#include "formats/vox/vox_dictionary.h"
#include "formats/vox/vox_frame.h"
#include "karst/voxel/model.h"

namespace karst::io {

/// The dictionary of a chunk with this id, or nothing for any other data and for a chunk that is cut short.
/// It points into `data`.
inline std::optional<VoxDictionary> vox_settings_in(const ForeignData& data, std::string_view id) {
    const std::string_view kind = data.kind;
    if (!kind.starts_with(vox_kind_prefix) || kind.substr(vox_kind_prefix.size()) != id) return std::nullopt;
    ByteReader reader({reinterpret_cast<const std::uint8_t*>(data.bytes.data()), data.bytes.size()});
    // The header has 12 bytes, and a camera's number follows it.
    reader.bytes(id == "rCAM" ? 16 : 12);
    const VoxDictionary values(reader);
    return reader.overrun() ? std::nullopt : std::optional(values);
}

/// `Count` finite numbers, and zeros after them. Nothing for any other text.
template <std::size_t Count>
std::optional<glm::dvec3> finite_numbers(std::string_view text) {
    const auto numbers = parse_numbers<double, Count>(text);
    if (!numbers || !std::ranges::all_of(*numbers, [](double n) { return std::isfinite(n); }))
        return std::nullopt;
    glm::dvec3 values(0);
    for (std::size_t i = 0; i < Count; ++i) values[static_cast<int>(i)] = (*numbers)[i];
    return values;
}

inline double finite_number_or(std::string_view text, double otherwise) {
    return finite_numbers<1>(text).value_or(glm::dvec3(otherwise)).x;
}

}  // namespace karst::io
