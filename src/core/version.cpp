#include "karst/core/version.h"

namespace karst {

std::string_view version() {
    return KARST_VERSION;
}

}  // namespace karst
