#pragma once

#include <filesystem>

#include "save/sqlite/layout.h"

namespace karst::save {

/// What playing one of SQLite's `-journal` files would put back in its database: the pages from before the
/// interrupted transaction, and the size. Nothing if there is no such file, or its transaction wrote nothing.
[[nodiscard]] std::optional<PageSet> read_rollback_journal(const std::filesystem::path& path);

}  // namespace karst::save
