// The sounds that Karst synthesises.
// Any number of threads may call these at once. Nothing keeps a reference to an argument.
#pragma once

#include <cstdint>

#include "karst/audio/sound.h"

namespace karst {

struct Material;

/// What a material sounds like.
enum class Substance : std::uint8_t {
    stone,
    gravel,
    sand,
    soil,
    grass,
    leaves,
    snow,
    wood,
    metal,
    glass,
    liquid
};

/// A liquid is `liquid`. Otherwise the last known word of the name decides, as in "oak_planks" or
/// "SnowyGravel". With no such word it goes by `metallic`, `opacity`, `state` and `foliage`, or is `stone`.
[[nodiscard]] Substance substance_of(const Material& material);

enum class SoundKind : std::uint8_t { step, dig, place, impact, splash, blast, wind, drip };

struct BuiltInSound {
    SoundKind kind = SoundKind::step;        ///< What happens.
    Substance substance = Substance::stone;  ///< Of a step, dig, place or impact. The others ignore it.
};

/// Each seed gives another take. Wind is a seamless stereo loop; the rest are mono, and start and end at
/// silence. It is empty for a value that its enum does not name.
[[nodiscard]] Sound synthesize(BuiltInSound sound, std::uint32_t seed = 0);

}  // namespace karst
