// Writes a PNG a row at a time, for pictures that do not fit in memory.
#pragma once

#include <memory>
#include <optional>

#include "core/files/file_set.h"
#include "formats/images/encoders.h"

struct spng_ctx;

namespace karst {

/// Each call throws an `Exception` that starts with the file's name. The file appears only with `commit`.
class PngStream {
public:
    /// The rule must outlive it.
    PngStream(std::filesystem::path path, int width, int height, bool has_alpha, const OutputRule& rule);
    PngStream(const PngStream&) = delete;
    PngStream& operator=(const PngStream&) = delete;

    /// The next rows, which are as wide as the picture.
    void add(const BytePicture& rows);
    /// Once all rows have been added.
    void commit();

private:
    void check(int status) const;

    std::filesystem::path path_;
    const OutputRule& rule_;
    int channels_, rows_left_;
    FileSet files_;
    StagedFile file_;
    FileBytes head_;     // The start of the file, which holds the mark and so is written again at the end.
    FileBytes pending_;  // Encoded, and not yet written.
    TailChecksum tail_;
    std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> encoder_;
};

}  // namespace karst
