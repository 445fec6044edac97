#include "karst/scene/finish.h"

#include "core/ranges.h"

namespace karst {

Result<> Finish::check() const {
    Ranges ranges;
    ranges("the bloom", bloom, 0, 1);
    ranges("the vignette", vignette, 0, 1);
    ranges("the contrast", contrast, 0.25, 4);
    ranges("the tone curve", static_cast<int>(curve), 0, static_cast<int>(ToneCurve::linear));
    return ranges.result();
}

}  // namespace karst
