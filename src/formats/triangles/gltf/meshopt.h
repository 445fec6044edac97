// Unpacks the buffer views of EXT_meshopt_compression and KHR_meshopt_compression.
#pragma once

#include <vector>

#include "formats/triangles/gltf/json.h"
#include "formats/triangles/gltf/unpack_budget.h"

namespace karst::triangles::gltf {

/// `packing` is the extension's object on the view. Throws.
[[nodiscard]] std::vector<std::uint8_t> decode_meshopt(Bytes stream, const Json& packing,
                                                       UnpackBudget& budget);

/// Fills `elements` from a stream of attributes in version 1, which only the KHR extension allows. `stride`
/// is a multiple of 4 up to 256. Returns false if the stream is damaged.
[[nodiscard]] bool decode_meshopt_attributes_v1(Bytes stream, std::size_t stride,
                                                std::span<std::uint8_t> elements);

}  // namespace karst::triangles::gltf
