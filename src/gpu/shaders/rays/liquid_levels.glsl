// Takes a ray through the liquid of a wet voxel. It is the GLSL twin of that part of "trace/cell_walk.cpp".

/// What a ray finds in the open part of a voxel, whatever shape is there.
struct Strata {
    int liquid;         ///< 0 unless the voxel is wet.
    int first, second;  ///< Before and after the liquid's level...
    float distance;     ///< ...which is this far on, or `no_limit` if the ray leaves the voxel first.
    float top;          ///< Of the liquid, from the voxel's floor.
};

const Strata dry = Strata(0, 0, 0, no_limit, 0.0);

/// As `karst::Optics::has_level`.
bool has_level(int material, int model) {
    return texelFetch(materials, record_of(material, model) + 6).w != 0;
}

/// A liquid that joins a ray's medium counts as more of that, so the ray goes on in the colour that it
/// entered. Any other palette entry is returned as it is.
int seen_from(int medium, int entry, int model) {
    if (!with_joined || medium == 0 || entry == medium || (entry & ~material_bits) != 0) return entry;
    const int own = texelFetch(materials, record_of(medium, model) + 6).w;
    return own > 1 && own == texelFetch(materials, record_of(entry, model) + 6).w ? medium : entry;
}

/// For the wet voxel that a walk has stopped in. In a sheet that does not stop it there, the walk moves on to
/// the voxel where it meets the level or leaves the sheet. The distance of a level from the walk's start is
/// the same number in every voxel, so rounding shows no side between two that are equally full.
Strata enter_strata(inout Walker walk, int medium, int liquid_word) {
    const int liquid = liquid_word & material_bits;
    const float top = float(liquid_word >> liquid_height_shift & liquid_height_bits) / float(full_height);
    const int descends = walk.octant >> 1 & 1;
    const vec3 inverse_speed = 1.0 / walk.speed;
    const float plane = float(walk.cell.y - walk.start.y) + abs(float(descends) - top);
    const float to_plane = (plane - walk.fraction.y) * inverse_speed.y;
    const float to_level = top < 1.0 && to_plane > walk.travelled ? to_plane : no_limit;
    const int second = top < 1.0 ? liquid * descends : liquid;
    const int first = to_level < no_limit ? liquid - second : second;

    const int inner = medium == first ? (1 << (liquid_word >> liquid_sheet_shift)) - 1 : 0;
    const ivec3 last = walk.cell | ivec3(inner, 0, inner);
    const float to_exit = -largest((walk.fraction - vec3(last + 1 - walk.start)) * inverse_speed);
    walk.cell =
        clamp(walk.start + ivec3(walk.fraction + min(to_level, to_exit) * walk.speed), walk.cell, last);
    return Strata(liquid, first, second, to_level <= to_exit ? to_level - walk.travelled : no_limit, top);
}

/// Corrects what else a ray has `met` in a wet voxel, which may be nothing, and the material that it enters.
void meet_level(Strata strata, int medium, Walker walk, inout ShapeHit met, inout int material) {
    // The top of a slab may be as high as the level, and then the two count as one surface.
    const float rounding = 2e-4;
    if (medium != strata.first) {
        // It may come out of a shape, or out of smooth glass.
        if (met.part != whole_cube && (material == 0 || material == strata.liquid))
            material = met.distance + rounding < strata.distance ? strata.first : strata.second;
    } else if (strata.distance < no_limit && strata.distance + rounding < met.distance) {
        const vec3 mirrored =
            vec3(walk.start - walk.cell) + walk.fraction + (walk.travelled + strata.distance) * walk.speed;
        const vec3 point = abs(vec3(backward_of(walk)) - clamp(mirrored, 1e-3, 1.0 - 1e-3));
        met =
            ShapeHit(strata.distance, 2 + backward_of(walk).y, box_part, vec3(point.x, strata.top, point.z));
        material = strata.second;
    }
}
