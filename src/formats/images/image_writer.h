#pragma once

#include "formats/images/render_mark.h"
#include "karst/formats/image_file.h"

namespace karst {

/// The bytes of a picture in the format that `path` names. An error starts with that name.
[[nodiscard]] Result<FileBytes> encode_image(const std::filesystem::path& path, const Image& image,
                                             Mark mark);

}  // namespace karst
