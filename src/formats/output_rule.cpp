// Decides whether an output may replace an existing file. Inputs are recognised by device and inode, so links
// do not hide them, and Karst's own renders by their mark.
#include "karst/formats/output_rule.h"

#include "core/fail.h"
#include "core/files/file_set.h"
#include "formats/images/render_mark.h"
#include "formats/text.h"

namespace karst {

namespace fs = std::filesystem;

void OutputRule::add_input(const fs::path& path) {
    if (const std::optional<FileId> id = file_id(path)) inputs_.emplace(id->device, id->number);
}

bool OutputRule::is_input(const fs::path& path) const {
    const std::optional<FileId> id = file_id(path);
    return id && inputs_.contains({id->device, id->number});
}

bool OutputRule::marks(const fs::path& path) const {
    return path != named_ || lower_case(path.extension().string()) != ".pfm";
}

Result<> OutputRule::check_folder(const fs::path& folder) const {
    for (fs::path above = real_path(folder); above.has_relative_path(); above = above.parent_path()) {
        std::error_code ignored;
        if (is_input(above) && is_directory(above, ignored))
            return fail(ErrorCode::denied, "nothing is written in the folder {}, since that is an input",
                        above.string());
    }
    return {};
}

Result<> OutputRule::check(const fs::path& path) const {
    if (is_input(path))
        return fail_on(path, ErrorCode::denied, "it is an input too, so it cannot be replaced");
    if (const Result<> allowed = check_folder(real_path(path).parent_path()); !allowed)
        return tl::unexpected(in_file(path, {allowed.error().message, allowed.error().code}));
    // This comes before looking at the file, since it may put back one that a killed run had moved aside.
    if (Result<> writable = check_writable(path); !writable) return writable;
    std::error_code ignored;
    if (replace_ == Replace::anything || !exists(path, ignored)) return {};
    if (replace_ == Replace::nothing)
        return fail_on(path, ErrorCode::already_exists, "it already exists{}", advice_);
    if (is_empty(path, ignored) || !marks(path) || read_mark(path) != Mark::none) return {};
    return fail_on(path, ErrorCode::already_exists,
                   "it already exists, and is not a render of Karst's or has been changed since{}", advice_);
}

}  // namespace karst
