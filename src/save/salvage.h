#pragma once

#include <set>

#include "save/record_table.h"

namespace karst::save {

/// Finds rows of `records` that SQLite cannot reach, since a page above them is lost, by reading every page
/// of the file. Gives those with the wanted numbers whose checksums hold.
[[nodiscard]] std::map<std::int64_t, Record> salvage_rows(Database& file,
                                                          const std::set<std::int64_t>& wanted);

}  // namespace karst::save
