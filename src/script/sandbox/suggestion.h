#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace karst::script {

/// "; did you mean 'NAME'?", for the nearest of `known`.
[[nodiscard]] std::string suggestion(std::string_view unknown, const std::vector<std::string>& known);

}  // namespace karst::script
