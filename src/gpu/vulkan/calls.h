// Inside this module a failed Vulkan call throws, which keeps set-up code straight. `guarded` turns that
// into a `Result` at each public function.
#pragma once

#include <vulkan/vulkan.h>

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/fail.h"

namespace karst::gpu {

/// `action` completes "Vulkan could not ...".
void check(VkResult result, const char* action);

/// A handle, and how to destroy it.
template <class Handle>
class Owned {
public:
    Owned() = default;
    Owned(Handle handle, std::function<void(Handle)> destroy)
        : handle_(handle), destroy_(std::move(destroy)) {}
    Owned(Owned&& other) noexcept { swap(other); }
    Owned& operator=(Owned&& other) noexcept {
        swap(other);
        return *this;
    }
    ~Owned() {
        if (handle_ != VK_NULL_HANDLE) destroy_(handle_);
    }

    [[nodiscard]] const Handle& get() const { return handle_; }

private:
    void swap(Owned& other) noexcept {
        std::swap(handle_, other.handle_);
        destroy_.swap(other.destroy_);
    }

    Handle handle_ = VK_NULL_HANDLE;
    std::function<void(Handle)> destroy_;
};

/// Calls one of the vkCreate functions that share a signature. The parent must outlive the result.
template <class Parent, class Info, class Handle>
Owned<Handle> create(Parent parent,
                     VkResult (*make)(Parent, const Info*, const VkAllocationCallbacks*, Handle*),
                     void (*destroy)(Parent, Handle, const VkAllocationCallbacks*),
                     const std::type_identity_t<Info>& info, const char* action) {
    Handle handle = VK_NULL_HANDLE;
    check(make(parent, &info, nullptr, &handle), action);
    return {handle, [=](Handle made) { destroy(parent, made, nullptr); }};
}

inline std::vector<const char*> pointers_to(const std::vector<std::string>& names) {
    std::vector<const char*> pointers;
    pointers.reserve(names.size());
    for (const std::string& name : names) pointers.push_back(name.c_str());
    return pointers;
}

/// Calls a function that lists things twice: for their count, and for them.
template <class Item, class List, class... Parents>
std::vector<Item> list_of(List list, Parents... parents) {
    std::uint32_t count = 0;
    list(parents..., &count, nullptr);
    std::vector<Item> items(count);
    if (count > 0) list(parents..., &count, items.data());
    items.resize(count);
    return items;
}

inline bool has_extension(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
    return std::ranges::any_of(extensions, [&](const auto& one) { return one.extensionName == name; });
}

}  // namespace karst::gpu
