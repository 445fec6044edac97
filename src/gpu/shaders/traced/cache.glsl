// The radiance cache: a hash table of the light on faces, as if they were white. Rays read it where they
// land, and never for what the camera sees.
//
// Faces share an entry if they point the same way and the air before them is joined inside one 4x4x4 brick.
// So it is sixteen times as dense as one with an entry for each face, and the sides of a wall still never
// mix.
//
// A ray that finds its entry missing or old claims it, and one claim wins. The winners are queued, light is
// traced from where they landed, and then it is stored. No step depends on the order of invocations.

const uint index_mask = (1u << 26) - 1;
/// An entry averages about this many samples, and is refreshed in every frame until it has `young_samples`.
const int most_samples = 24, young_samples = 8;

/// In place of the samples, for an entry in the shadow of a moving model. It holds for one frame.
const int transient_mark = 63;

struct Entry {
    ivec2 slot;   ///< Where it is, or should go.
    int samples;  ///< 0 if it is missing or void.
    int age;
    vec3 sun;  ///< As a share of `full_sunlight`.
    vec3 rest;
};

/// Where a bounce ray or a reflection landed.
struct Landing {
    uint key;  ///< 0 if it did not.
    vec3 weight;
    int medium;
    int model;
    bool claims;
};

uvec4 texel_of(Landing landing) {
    const vec3 weight = storable(landing.weight);
    return uvec4(landing.key, packHalf2x16(weight.rg), packHalf2x16(vec2(weight.b, 0)) | landing.medium << 16,
                 landing.model << 1 | int(landing.claims));
}

Landing landing_in(uvec4 texel) {
    return Landing(texel.x, vec3(unpackHalf2x16(texel.y), unpackHalf2x16(texel.z).x), int(texel.z >> 16),
                   int(texel.w >> 1), (texel.w & 1) != 0);
}

/// The most samples that an entry may average. It is lower while the light changes.
int sample_limit() {
    return min(most_samples, int(frame.history_limit) / 2 + 1);
}

ivec2 cache_texel(uint index) {
    return ivec2(index, index >> frame.cache_shift) & (1 << frame.cache_shift) - 1;
}

ivec2 first_slot(uint key) {
    return cache_texel(key >> 1);
}

ivec2 second_slot(uint key) {
    return cache_texel(key * 0x9E3779B9u >> 8);
}

/// Each key has two slots. A new entry takes the one that was refreshed longer ago.
Entry find_entry(uint key, vec3 point) {
    const ivec2 first = first_slot(key);
    const ivec2 second = second_slot(key);
    const uvec4 a = imageLoad(cache_tags, first);
    const uvec4 b = imageLoad(cache_tags, second);
    const ivec2 ages = ivec2(uint(frame.index) - (uvec2(a.y, b.y) >> 6) & index_mask);
    const bool takes_first = a.x == key || (b.x != key && ages.x >= ages.y);
    const uvec4 tag = takes_first ? a : b;
    Entry entry;
    entry.slot = takes_first ? first : second;
    entry.age = takes_first ? ages.x : ages.y;
    const bool transient = (tag.y & 63) == transient_mark;
    const bool holds =
        tag.x == key && entry.age <= min(transient ? 0 : cache_lifetime, frames_unchanged(point));
    entry.samples = holds ? (transient ? 1 : int(tag.y & 63)) : 0;
    entry.sun = holds ? vec3(unpackHalf2x16(tag.z), unpackHalf2x16(tag.w).x) : vec3(0);
    entry.rest = holds ? imageLoad(cache_light, entry.slot).rgb : vec3(0);
    return entry;
}

void store_entry(uint key, Entry entry) {
    imageStore(
        cache_tags, entry.slot,
        uvec4(key, frame.index << 6 | entry.samples, packHalf2x16(entry.sun.rg), packHalf2x16(entry.sun.bb)));
    imageStore(cache_light, entry.slot, vec4(entry.rest, 0));
}

/// Names a texel of the hit images, in an order that changes with each frame. Never 0.
uint claim_of(ivec2 texel) {
    return (uint(texel.y << 15 | texel.x) ^ uint(frame.sample_index) * 0x9E3779B9u) | 1u << 31;
}

bool is_far(vec3 point) {
    return length(point) > frame.far_distance;
}
