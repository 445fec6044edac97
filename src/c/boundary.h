// What crosses between C and C++: errors, structs of options, and plain values.
#pragma once

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <span>
#include <vector>

#include "core/fail.h"
#include "karst/c/karst.h"
#include "karst/core/box.h"

namespace karst::c {

/// The one failure that the C++ library has no code for.
struct BadHandle : std::runtime_error {
    using runtime_error::runtime_error;
};

[[nodiscard]] karst_result result_of(ErrorCode code);
/// Sets this thread's last error from the exception that is being handled, and gives its code.
[[nodiscard]] karst_result report_exception() noexcept;

/// Runs the body of an exported function, which fails by throwing.
template <class Body>
karst_result answer(const Body& body) noexcept {
    try {
        body();
        return KARST_OK;
    } catch (...) {
        return report_exception();
    }
}

/// Throws if the pointer is null. `name` is that of the argument.
template <class T>
T* given(T* pointer, const char* name) {
    if (pointer == nullptr) throw_error(ErrorCode::invalid_argument, "'{}' is null", name);
    return pointer;
}

/// An output, zeroed so that it is harmless if the call fails.
template <class T>
T& output(T* pointer, const char* name) {
    return *given(pointer, name) = T{};
}

/// The caller's array, which may be null if it is empty.
template <class T>
std::span<T> array_of(T* first, std::size_t count, const char* name) {
    return count == 0 ? std::span<T>() : std::span(given(first, name), count);
}

/// The two outputs of a call that returns a list. They start empty.
template <class T>
class ListOutput {
public:
    ListOutput(const T** items, std::size_t* count, const char* name)
        : items_(&output(items, name)), count_(&output(count, "count")) {}

    /// The list must last as long as the call promises.
    void set(const std::vector<T>& list) const {
        *items_ = list.data();
        *count_ = list.size();
    }

private:
    const T** items_;
    std::size_t* count_;
};

// A struct that grows is copied only as far as both sides know it, as Linux's extensible system calls do. So
// a new member must start at or after the old `sizeof`, and not in the old padding.

void check_size(std::size_t size, const char* name);

/// Fills the caller's struct, which may be of an older or a newer header. What Karst does not know is zeroed.
template <class T>
void write_sized(const T& value, T* out, std::size_t size, const char* name) {
    check_size(size, name);
    std::memset(given(out, name), 0, size);
    std::memcpy(out, &value, std::min(size, sizeof(T)));
    if constexpr (requires { out->size; }) out->size = size;
}

/// The caller's options over the defaults. Null gives the defaults.
template <class T>
T read_sized(const T* options, T defaults, const char* name) {
    if (options == nullptr) return defaults;
    check_size(options->size, name);
    const std::span bytes(reinterpret_cast<const unsigned char*>(options), options->size);
    const std::size_t known = std::min(bytes.size(), sizeof(T));
    if (std::ranges::any_of(bytes.subspan(known), [](unsigned char byte) { return byte != 0; }))
        throw_error(ErrorCode::unsupported, "'{}' sets a member that needs a newer Karst", name);
    std::memcpy(&defaults, options, known);
    return defaults;
}

/// Throws unless the value is one of an enum's, from 0 to `last`.
void check_choice(std::int32_t value, std::int32_t last, const char* name);
[[noreturn]] void throw_lacking(const char* part);

[[nodiscard]] std::filesystem::path path_from(const char* utf8);
/// Throws if it leaves the world, or is inside out.
[[nodiscard]] Box box_from(const karst_box& box);
/// Also throws unless it has `count` voxels.
[[nodiscard]] Box box_from(const karst_box& box, std::size_t count);

inline glm::dvec3 from_c(karst_vec3 v) {
    return {v.x, v.y, v.z};
}

inline VoxelPos from_c(karst_voxel v) {
    return {v.x, v.y, v.z};
}

inline karst_vec3 to_c(glm::dvec3 v) {
    return {v.x, v.y, v.z};
}

inline karst_voxel to_c(VoxelPos v) {
    return {v.x, v.y, v.z};
}

}  // namespace karst::c
