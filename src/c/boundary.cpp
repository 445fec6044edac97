#include "c/boundary.h"

#include <array>
#include <new>
#include <string_view>

namespace karst::c {
namespace {

// A plain array needs no memory when that has run out, and no destructor when the library is unloaded.
thread_local std::array<char, 4096> last_error{};

karst_result report(karst_result code, std::string_view message) noexcept {
    std::size_t length = std::min(message.size(), last_error.size() - 1);
    // A long message is cut between two characters of UTF-8.
    while (length > 0 && length < message.size() && (message[length] & 0xC0) == 0x80) --length;
    std::copy_n(message.begin(), length, last_error.begin());
    last_error[length] = 0;
    return code;
}

}  // namespace

karst_result result_of(ErrorCode code) {
    switch (code) {
        case ErrorCode::invalid_argument: return KARST_INVALID_ARGUMENT;
        case ErrorCode::not_found: return KARST_NOT_FOUND;
        case ErrorCode::already_exists: return KARST_ALREADY_EXISTS;
        case ErrorCode::denied: return KARST_DENIED;
        case ErrorCode::busy: return KARST_BUSY;
        case ErrorCode::io: return KARST_IO;
        case ErrorCode::wrong_format: return KARST_WRONG_FORMAT;
        case ErrorCode::damaged: return KARST_DAMAGED;
        case ErrorCode::unsupported: return KARST_UNSUPPORTED;
        case ErrorCode::too_large: return KARST_TOO_LARGE;
        case ErrorCode::out_of_memory: return KARST_OUT_OF_MEMORY;
        case ErrorCode::conflict: return KARST_CONFLICT;
        case ErrorCode::cancelled: return KARST_CANCELLED;
        case ErrorCode::script: return KARST_SCRIPT;
        case ErrorCode::device: break;
    }
    return KARST_INTERNAL;
}

karst_result report_exception() noexcept {
    try {
        throw;
    } catch (const Exception& failure) {
        return report(result_of(failure.error.code), failure.what());
    } catch (const BadHandle& failure) {
        return report(KARST_BAD_HANDLE, failure.what());
    } catch (const std::bad_alloc&) {
        return report(KARST_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception& failure) {
        return report(KARST_INTERNAL, failure.what());
    } catch (...) {
        return report(KARST_INTERNAL, "an unknown exception");
    }
}

void check_size(std::size_t size, const char* name) {
    // The upper limit catches most structs that were never filled.
    if (size < sizeof(std::size_t) || size > 4096 || size % alignof(std::size_t) != 0)
        throw_error(ErrorCode::invalid_argument,
                    "'{}' cannot have the size {}: give its sizeof, and fill options by karst_default_*",
                    name, size);
}

void check_choice(std::int32_t value, std::int32_t last, const char* name) {
    if (value < 0 || value > last)
        throw_error(ErrorCode::invalid_argument, "'{}' must be from 0 to {}, not {}", name, last, value);
}

void throw_lacking(const char* part) {
    throw_error(ErrorCode::unsupported, "this Karst was built without {}", part);
}

std::filesystem::path path_from(const char* utf8) {
    const std::string_view text = given(utf8, "path");
    require(!text.empty(), "the path is empty");
    return std::u8string(text.begin(), text.end());
}

Box box_from(const karst_box& box) {
    const Box result{from_c(box.min), from_c(box.max)};
    for (int axis = 0; axis < 3; ++axis) {
        const int low = result.min.vec()[axis];
        const int high = result.max.vec()[axis];
        require(low <= high, "the box's min is above its max");
        require(low >= -world_limit && high <= world_limit, "the box leaves the world, which ends at +-2^30");
    }
    return result;
}

Box box_from(const karst_box& box, std::size_t count) {
    const Box result = box_from(box);
    // In doubles, since the product may pass 64 bits.
    const glm::dvec3 size(result.size());
    const double voxels = size.x * size.y * size.z;
    if (voxels != static_cast<double>(count))
        throw_error(ErrorCode::invalid_argument, "the box has {} voxels, but the count is {}", voxels, count);
    return result;
}

}  // namespace karst::c

const char* karst_last_error() {
    return karst::c::last_error.data();
}

const char* karst_version() {
    return KARST_VERSION_TEXT;
}
