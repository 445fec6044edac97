// Which files a job may replace. docs/commands.md gives the rule as the program applies it.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <utility>

#include "karst/core/result.h"

namespace karst {

/// The one rule for outputs. Writers that are given it ask it about every file that they write, derived names
/// included: before they start, and again just before each replacement. Pictures and atlases that are written
/// under a rule get a mark, which is a checksum of their own bytes, so that a later job knows them.
/// Any number of threads may use it while none changes it.
class OutputRule {
public:
    enum class Replace : std::uint8_t {
        nothing,
        renders,  ///< Empty files, and marked ones that nobody has changed since.
        anything,
    };

    /// A read-only file, and one that the job reads, is never replaced. `advice` is added to the refusals
    /// that `Replace::anything` would lift.
    explicit OutputRule(Replace replace, std::string advice = {})
        : replace_(replace), advice_(std::move(advice)) {}

    /// Notes a file that the job reads. It is known by any of its names. One that does not exist is ignored.
    /// A folder stands for all that is in it, or would be.
    void add_input(const std::filesystem::path& path);
    /// Notes the name that the user gave for the output. PFM has no room for a comment, so a `.pfm` file of
    /// this name counts as a render, and is written without a mark.
    void set_named_output(std::filesystem::path path) { named_ = std::move(path); }

    /// Fails, with the file's name and the cause, unless a file could be written there now.
    [[nodiscard]] Result<> check(const std::filesystem::path& path) const;
    /// Fails if that folder is an input, or lies in one. It need not exist.
    [[nodiscard]] Result<> check_folder(const std::filesystem::path& folder) const;
    /// Whether a file that exists can pass `check`.
    [[nodiscard]] bool may_replace() const { return replace_ != Replace::nothing; }
    /// Whether the job reads that file.
    [[nodiscard]] bool is_input(const std::filesystem::path& path) const;
    /// Whether a picture or an atlas of that name gets a mark.
    [[nodiscard]] bool marks(const std::filesystem::path& path) const;

private:
    Replace replace_;
    std::string advice_;
    std::filesystem::path named_;
    std::set<std::pair<std::uint64_t, std::uint64_t>> inputs_;  // By device and inode.
};

}  // namespace karst
