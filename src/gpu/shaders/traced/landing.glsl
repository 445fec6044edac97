// Connects a ray's hit to the radiance cache. `cache_key` hashes the face's direction, its brick and the
// pocket of air in front of it. `note_landing` stores the hit for later passes, and claims the entry if it is
// new or old.
#include "gpu/shaders/traced/cache.glsl"

/// The lowest voxel of a brick that is joined by air to voxel `index`, or nearly the lowest.
int air_pocket(uvec2 air, int index) {
    uvec2 reached = index < 32 ? uvec2(1u << index, 0) : uvec2(0, 1u << index - 32);
    [[unroll]] for (int i = 0; i < 3; ++i) {
        reached |= (reached << 1 & 0xEEEEEEEEu | reached >> 1 & 0x77777777u) & air;
        reached |= (reached << 4 & 0xFFF0FFF0u | reached >> 4 & 0x0FFF0FFFu) & air;
        reached |= (reached << 16 | reached >> 16 | uvec2(reached.y << 16, reached.x >> 16)) & air;
    }
    // A cell of the shell is not among the air, even if its centre is in the open. Nor is a wet one.
    if ((with_smooth || with_wet) && (reached & air) != uvec2(0)) reached &= air;
    return reached.x != 0 ? findLSB(reached.x) : 32 + findLSB(reached.y);
}

/// Whether a point is in the box of a model other than `own`.
bool among_models(vec3 point, int own) {
    const Ray nowhere = Ray(point, vec3(0, 1, 0), 0, 0);
    int node = frame.first_part > 0 ? 0 : -1;
    int model;
    do model = next_model(node, nowhere, 0.0);
    while (model != 0 && model == own);
    return model != 0;
}

/// A hash of the region of a shaped voxel that a point is in. Two points share it if no plane of a box lies
/// between them.
uint nook_of(Shape shape, vec3 point) {
    uint nook = 0;
    for (int i = 0; i < shape.box_count; ++i) {
        const Span span = span_in(shape.first_box + i, VoxelRay(ivec3(0), no_face, point, vec3(1)));
        nook = mix_bits(nook + uint(dot(step(span.low, point) + step(span.high, point), vec3(1, 3, 9))));
    }
    return nook;
}

/// The key of the cache entry for a hit. It is never 0.
uint cache_key(Hit hit, Surface surface) {
    const bool on_model = with_models && hit.model != 0;
    Tree tree = frame.light_tree;
    if (on_model) tree = tree_of_part(hit.model);
    const bool in_voxel =
        (with_shapes || with_wet) && hit.part != whole_cube && largest(abs(hit.within - 0.5)) < 0.5;
    ivec3 front = in_voxel ? hit.voxel : hit.voxel + normal_of(hit.face);
    const int last_voxel = last_voxel_of(grid_of(tree));
    const bool on_face = !in_voxel;
    if (with_smooth && on_face &&
        material_at(find_cell(grid_of(tree), front & last_voxel, with_deep_trees), front & last_voxel) >=
            shell_flag) {
        // The cell before the smooth surface is mostly in the shell, and would have an entry to itself.
        const ivec3 next = front + (normal_of(hit.face) << hit.level);
        if (material_at(find_cell(grid_of(tree), next & last_voxel, with_deep_trees), next & last_voxel) == 0)
            front = next;
    }
    Cell cell = find_cell(grid_of(tree), front & last_voxel, with_deep_trees);
    if (front != (front & last_voxel)) cell.word = 0;
    const int leaf = cell.node - min(cell.word, 0);
    const uvec2 air = ~uvec2(tree_word(leaf), tree_word(leaf + 1));
    int shift = cell.word < 0 ? cell.level + 2 : min(hit.level + 2, cell.shift);
    int pocket = cell.word < 0 ? air_pocket(air, child_index(front, cell.level)) : 0;
    uint nook = 0;
    const int own_bits = with_smooth || with_wet ? material_bits : ~0;
    const int shape = with_shapes ? shape_texel(material_at(cell, front) & own_bits, hit.model) : 0;
    if (shape != 0) {
        // The face looks into a shape, whose boxes may be walls.
        const Shape ahead = shape_at(shape);
        const bool airy = ahead.box_count == 0 || (ahead.flags & shape_is_cut) != 0 || hit.level > 0;
        const vec3 point =
            on_model ? vec4(surface.point, 1) * into_part(hit.model) : surface.point - vec3(tree.origin);
        if (!airy) nook = nook_of(ahead, point - vec3(front));
        shift = hit.level + int(airy);
        pocket = 66 + (in_voxel ? hit.part : 0);
        if (is_on_face(hit) && in_voxel) {
            // Faces that point one way share an entry.
            pocket = 66 + box_part;
            nook += pack_direction(surface.normal);
        }
    }
    if (with_glass && surface.medium != 0) {
        // The trees do not tell water from rock at a glance, so entries are too small to span a wall.
        shift = hit.level + 1;
        pocket = 64;
    }
    if (with_models && among_models(surface.point, hit.model)) {
        // The terrain's trees do not show the walls of a model either, so inside its box each voxel has its
        // own entries.
        shift = hit.level;
        pocket = 65;
    }
    ivec3 voxel = front + (on_model ? ivec3(0) : tree.origin + frame.anchor);
    if (with_glass && hit.face == no_face) voxel = ivec3(floor(surface.point)) + frame.anchor;
    const uint kind = uint(pocket | hit.face << 7 | shift << 10 | (on_model ? hit.model << 15 : 0));
    return mix_bits(hash_voxel(voxel >> shift) + kind + nook) | 1u;
}

/// Notes where a ray landed, and claims its entry if that needs light.
void note_landing(ivec2 texel, bool lands, Hit hit, Surface surface, vec3 weight) {
    Landing landing = Landing(0, weight, surface.medium, surface.model, false);
    if (lands && weight != vec3(0)) {
        landing.key = cache_key(hit, surface);
        const Entry entry = find_entry(landing.key, surface.point);
        const bool far = is_far(surface.point);
        landing.claims = entry.samples < (far ? 2 : young_samples) ||
                         entry.age >= (far                            ? 24
                                       : frame.validates_history != 0 ? 4
                                                                      : 6) ||
                         entry.samples > sample_limit();
        if (landing.claims) imageAtomicMax(claims, entry.slot, claim_of(texel));
    }
    imageStore(hit_positions, texel, texel_of(SurfacePoint(surface.point, pack_direction(surface.normal))));
    imageStore(hit_weights, texel, texel_of(landing));
}
