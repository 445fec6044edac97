// What the tests of builds ask of a file that was read.
#pragma once

#include "support/voxel_files.h"

namespace karst::test {

using BlockNames = std::vector<std::string>;

/// The names of the voxels' materials, in the order of their positions.
inline BlockNames block_names(const std::string& bytes) {
    BlockNames names;
    for (const auto& [p, name] : names_of(good(decode(bytes)).content)) names.push_back(name);
    return names;
}

inline void expect_every_cut_refused(const std::vector<std::string>& samples) {
    for (const std::string& sample : samples) {
        EXPECT_TRUE(decode(sample).has_value());
        for (std::size_t length = 0; length < sample.size(); ++length)
            EXPECT_FALSE(decode(sample.substr(0, length)).has_value()) << length << " of " << sample.size();
    }
}

}  // namespace karst::test
