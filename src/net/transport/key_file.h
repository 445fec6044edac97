// The file of keys, which several processes may use at once.
#pragma once

#include <functional>

#include "net/transport/keys.h"

namespace karst::net::transport {

/// It needs no lock, since the file is only ever replaced whole.
[[nodiscard]] Result<Keys> read_keys(const std::filesystem::path& path);

/// Reads, changes and writes the file while no other process does, and returns what it then holds. If
/// `change` throws an `Exception` or changes nothing, nothing is written.
[[nodiscard]] Result<Keys> change_keys(const std::filesystem::path& path,
                                       const std::function<void(Keys&)>& change);

/// Makes the file, or replaces one that is a valid file of keys.
[[nodiscard]] Result<> replace_keys(const std::filesystem::path& path, const Keys& keys);

/// Does nothing if there is a file already.
[[nodiscard]] Result<> create_keys(const std::filesystem::path& path, const Endpoint& address);

}  // namespace karst::net::transport
