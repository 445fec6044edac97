// The --gpu option, which several commands share.
#pragma once

#include <optional>

#include "command.h"
#include "values.h"

namespace karst::app {

/// It fills `index`, which must outlive it.
[[nodiscard]] inline Option gpu_option(std::optional<int>& index) {
    return {"--gpu", "N", "Use this device, by its number in 'karst gpu'. Default: the most capable",
            [&index](const std::string& text) { index = static_cast<int>(parse_integer(text, 0, 1000)); }};
}

}  // namespace karst::app
