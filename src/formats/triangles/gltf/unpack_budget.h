// Limits what the compressed streams of one glTF file may unpack to.
#pragma once

#include <cstdint>

#include "formats/bad_file.h"
#include "formats/limits.h"

namespace karst::triangles::gltf {

class UnpackBudget {
public:
    /// `options` must outlive it.
    explicit UnpackBudget(const ReadOptions& options) : options_(options) {}

    /// Call it before unpacking. `kept` counts against `limits::unpacked_bytes`, and `scratch` is what the
    /// decoder frees again. Throws if either is too much.
    void spend(std::uint64_t kept, std::uint64_t scratch = 0) {
        kept_ += kept;
        if (kept_ > limits::unpacked_bytes)
            throw_error(ErrorCode::too_large, "it is too large: its meshes unpack to more than {} MiB",
                        limits::unpacked_bytes >> 20);
        if (scratch > limits::file_bytes)
            throw_error(ErrorCode::too_large, "it is too large: a mesh takes more than {} MiB to unpack",
                        limits::file_bytes >> 20);
        limits::request_memory(options_, kept + scratch);
    }

private:
    const ReadOptions& options_;
    std::uint64_t kept_ = 0;
};

}  // namespace karst::triangles::gltf
