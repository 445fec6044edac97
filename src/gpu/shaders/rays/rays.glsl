// The renderer's ray queries. `trace` walks the terrain's tree, and then that of each model whose box the ray
// meets, and keeps the nearest hit. A ray in air stops at the first voxel, and one in glass or water where
// the material changes. `contact_of` gives the points from which the next ray may start.
#include "gpu/shaders/rays/traverse.glsl"
#include "gpu/shaders/common/parts.glsl"
#include "gpu/shaders/common/optics.glsl"
#include "gpu/shaders/rays/block_shapes.glsl"

// Values of `Hit::material`. `blocked` is a chunk that is awaited, or a ray that ran out of steps.
const int missed = -1;
const int blocked = awaited_material;

/// As `karst::Ray`, with a direction of unit length.
struct Ray {
    vec3 origin;
    vec3 direction;
    int medium;
    int model;
};

struct Hit {
    float distance;
    ivec3 voxel;  ///< From the origin of its tree.
    int face;
    int material;
    int model;
    int level;
    bool in_chunk;  ///< False in a cell of one material that is a whole chunk or more.
    int steps;
    int part;     ///< As `ShapeHit::part`.
    vec3 within;  ///< The voxel, unless it is a `whole_cube`.
};

bool has_moved(Hit hit) {
    return with_models && hit.model != 0 && (part_words(hit.model, 4).w & 512) != 0;
}

/// Where a ray stops in a voxel whose material has a shape, if it does. What a shape leaves of its voxel is
/// air, which `material` then becomes. It `follows_same` if it comes from a voxel of that material.
ShapeHit stop_in_shape(Shape shape, Ray ray, VoxelRay voxel_ray, bool coarse, bool follows_same,
                       inout int material) {
    const ShapeHit at_entry = ShapeHit(0.0, voxel_ray.entry, whole_cube, vec3(0));
    const bool in_medium = with_glass && ray.medium != 0;
    const bool bulky = (shape.flags & shape_is_bulky) != 0;
    ShapeHit met = ShapeHit(no_limit, no_face, whole_cube, vec3(0));
    if (in_medium && material == ray.medium) {
        material = 0;
        return !coarse ? leave_shape(shape, voxel_ray) : bulky ? met : at_entry;
    }
    if (coarse && bulky) return at_entry;
    if (!coarse && !(follows_same && (shape.flags & shape_hides_own_faces) != 0))
        met = enter_shape(shape, optics_of(material, ray.model), voxel_ray);
    if (!in_medium || met.distance == 0.0) return met;
    material = 0;
    return at_entry;
}

/// `voxel` is the walk's, from the origin of its tree.
VoxelRay voxel_ray_of(Tree tree, Ray ray, Walker walk, ivec3 voxel) {
    vec3 mirrored = vec3(walk.start - walk.cell) + walk.fraction + walk.travelled * walk.speed;
    if (walk.axis != no_axis)
        mirrored = mix(clamp(mirrored, 1e-6, 1.0 - 1e-6), vec3(0), equal(ivec3(walk.axis), ivec3(0, 1, 2)));
    const ivec3 origin =
        with_models && ray.model != 0 ? origin_of_part(ray.model) : tree.origin + frame.anchor;
    return VoxelRay(origin + voxel, entry_face(walk),
                    mix(mirrored, 1.0 - mirrored, lessThan(ray.direction, vec3(0))), ray.direction);
}

/// Replaces `best` if the tree has a nearer hit. The ray is in the tree's space, at any speed.
/// A ray that is `displaced`, by the glass of another model, ignores what it starts in.
void trace_tree(Tree tree, Ray ray, bool displaced, int max_steps, inout Hit best) {
    const ivec3 backward = ivec3(lessThan(ray.direction, vec3(0)));
    const vec3 speed = max(abs(ray.direction), 1e-20);
    const vec3 inverse_speed = 1.0 / speed;
    const ivec3 low = tree.origin + tree.low;
    const ivec3 high = tree.origin + tree.high;
    const vec3 to_low = (vec3(low) - ray.origin) * vec3(1 - 2 * backward) * inverse_speed;
    const vec3 to_high = (vec3(high) - ray.origin) * vec3(1 - 2 * backward) * inverse_speed;
    const vec3 entries = min(to_low, to_high);
    const float skipped = max(largest(entries), 0.0);
    const bool in_medium = with_glass && ray.medium != 0;

    const vec3 entry = ray.origin + skipped * ray.direction;
    const ivec3 voxel = clamp(ivec3(floor(entry)), low, high - 1);
    const vec3 fraction = clamp(entry - vec3(voxel), 0.0, 1.0);
    const int last_voxel = (1 << (tree.grid_shift + tree.cell_shift)) - 1;
    const ivec3 mirror = backward * last_voxel;
    const ivec3 start = (voxel - tree.origin) ^ mirror;
    const int entry_axis = entries.x < skipped ? (entries.y < skipped ? 2 : 1) : 0;
    Walker walk =
        Walker(start, abs(vec3(backward) - fraction), speed, backward.x | backward.y << 1 | backward.z << 2,
               start, skipped > 0.0 ? entry_axis : no_axis, 0.0);
    // Measured as the steps are, so that a walk in air never leaves the box.
    const ivec3 end = max(tree.low ^ mirror, (tree.high - 1) ^ mirror) + 1;
    const float exit = -largest((walk.fraction - vec3(end - start)) * inverse_speed);
    const bool meets_box = skipped < -largest(-max(to_low, to_high)) && low.x < high.x;
    // A model's glass ends a little late, so that the floor it stands on comes first.
    const float limit = in_medium   ? best.distance - 1e-3
                        : meets_box ? min(best.distance - skipped, exit)
                                    : 0.0;

    const Grid grid = Grid(tree.first_word, tree.grid_shift, tree.cell_shift);
    Cell cell = Cell(0, 0, 0, 0, 0);
    int steps = 0;
    const bool in_shape = with_shapes && in_medium && shape_texel(ray.medium, ray.model) != 0;
    ShapeHit met;
    int material;
    ivec4 passed = ivec4(0);  // The cell that followed the last shape, and that shape's material.
    do {
        for (; !in_medium && walk.travelled < limit && steps < max_steps; ++steps) {
            const ivec3 p = walk.cell ^ mirror;
            cell = find_cell(grid, p, with_deep_trees);
            ivec3 last;
            if (!find_empty_box(walk, cell, p, backward, last)) break;
            leave_box(walk, last, inverse_speed);
        }
        if (with_glass) {
            for (; in_medium && walk.travelled < limit && steps < max_steps; ++steps) {
                const ivec3 p = walk.cell ^ mirror;
                cell = find_cell(grid, p & last_voxel, with_deep_trees);
                if ((walk.cell.x | walk.cell.y | walk.cell.z) > last_voxel) cell.word = 0;
                if (in_shape || material_at(cell, p) != ray.medium) break;
                leave_box(walk, last_alike(walk, cell), inverse_speed);
            }
        }
        met = ShapeHit(0.0, entry_face(walk), whole_cube, vec3(0));
        material =
            walk.travelled < limit && steps < max_steps ? material_at(cell, walk.cell ^ mirror) : blocked;
        const int shape = with_shapes && material != blocked ? shape_texel(material, ray.model) : 0;
        if (shape == 0) break;
        const int shaped = material;
        const bool coarse = cell.level > 0 || cell.shift > chunk_shift;
        met = stop_in_shape(shape_at(shape), ray, voxel_ray_of(tree, ray, walk, walk.cell ^ mirror), coarse,
                            passed == ivec4(walk.cell, shaped), material);
        if (met.distance < no_limit) break;
        leave_box(walk, coarse ? last_alike(walk, cell) : walk.cell, inverse_speed);
        passed = ivec4(walk.cell, shaped);
        ++steps;
    } while (with_shapes);
    best.steps += steps;
    const float distance = skipped + walk.travelled + met.distance;
    if (!(walk.travelled < limit) || (displaced && met.face == no_face)) return;
    if (with_shapes && distance >= best.distance) return;
    best.distance = distance;
    best.voxel = walk.cell + backward * (last_voxel - 2 * walk.cell);
    best.face = met.face;
    best.material = material;
    best.part = met.part;
    best.within = met.within;
    best.model = ray.model;
    best.level = cell.level;
    best.in_chunk = cell.shift - cell.level < chunk_shift;
}

/// The next model whose box the ray meets, or 0. Each node has a link for each octant that skips its
/// children, so that near boxes come first without a stack.
int next_model(inout int node, Ray ray, float limit) {
    const ivec3 backward = ivec3(lessThan(ray.direction, vec3(0)));
    const int octant = backward.x | backward.y << 1 | backward.z << 2;
    const vec3 inverse = vec3(1 - 2 * backward) / max(abs(ray.direction), 1e-20);
    int model = 0;
    while (node >= 0 && model == 0) {
        const ivec4 low = texelFetch(parts, node * node_texels);
        const ivec4 high = texelFetch(parts, node * node_texels + 1);
        const ivec4 skips = texelFetch(parts, node * node_texels + 2 + backward.z);
        const vec3 to_low = (intBitsToFloat(low.xyz) - ray.origin) * inverse;
        const vec3 to_high = (intBitsToFloat(high.xyz) - ray.origin) * inverse;
        const bool meets =
            max(largest(min(to_low, to_high)), 0.0) <= min(-largest(-max(to_low, to_high)), limit);
        const ivec2 pair = backward.y == 0 ? skips.xy : skips.zw;
        if (meets && high.w < 0) model = low.w;
        const int first_child = (octant >> (high.w & 3) & 1) == 0 ? node + 1 : low.w;
        node = meets && high.w >= 0 ? first_child : backward.x == 0 ? pair.x : pair.y;
    }
    return model;
}

Hit trace(Tree terrain, Ray ray, float limit, int max_steps) {
    Hit hit = Hit(limit, ivec3(0), no_face, missed, 0, 0, false, 0, whole_cube, vec3(0));
    const bool in_model = with_glass && with_models && ray.model != 0;
    trace_tree(terrain, Ray(ray.origin, ray.direction, in_model ? 0 : ray.medium, 0), in_model, max_steps,
               hit);
    if (!with_models) return hit;
    int node = frame.first_part > 0 ? 0 : -1;
    while (true) {
        const int model = next_model(node, ray, hit.distance);
        if (model == 0) break;
        const mat3x4 into = into_part(model);
        const bool own = model == ray.model;
        const Ray local =
            Ray(vec4(ray.origin, 1) * into, vec4(ray.direction, 0) * into, own ? ray.medium : 0, model);
        trace_tree(tree_of_part(model), local, in_model && !own, max_steps, hit);
    }
    return hit;
}

ivec3 normal_of(int face) {
    return ivec3(equal(ivec3(face >> 1), ivec3(0, 1, 2))) * (2 * (face & 1) - 1);
}

/// The geometry of a hit on a face.
struct Contact {
    vec3 before, beyond;  ///< Points just to either side of the face, and within its edges.
    vec3 normal;
    ivec3 voxel;  ///< In the world, or in its model.
    vec3 within;  ///< That voxel.
};

Contact contact_of(Tree terrain, Ray ray, Hit hit) {
    vec3 point = ray.origin + hit.distance * ray.direction;
    // Several times the rounding of a position.
    float gap = max(1e-3, largest(abs(point)) * 5e-7);
    const vec3 outwards =
        with_shapes && hit.part >= first_diagonal ? diagonal_normal(hit.part) : vec3(normal_of(hit.face));
    Contact contact;
    contact.normal = outwards;
    contact.voxel = hit.voxel + terrain.origin + frame.anchor;
    vec3 corner = vec3(hit.voxel + terrain.origin);
    const bool on_model = with_models && hit.model != 0;
    if (on_model) {
        const mat3x4 into = into_part(hit.model);
        const vec3 stretched = (into * outwards).xyz;
        point = vec4(point, 1) * into;
        gap = min(2.0 * gap * max(length(stretched), 1.0), 0.25);
        corner = vec3(hit.voxel);
        contact.normal = normalize(stretched);
        contact.voxel = hit.voxel + origin_of_part(hit.model);
    }
    const float inset = min(gap, 0.5);
    contact.within = mix(clamp(point - corner, inset, 1.0 - inset), max(outwards, 0.0), abs(outwards));
    if (with_shapes && hit.part != whole_cube) contact.within = hit.within;
    contact.before = corner + (contact.within + gap * outwards);
    contact.beyond = corner + (contact.within - gap * outwards);
    if (on_model) {
        const mat3x4 out_of = out_of_part(hit.model);
        contact.before = vec4(contact.before, 1) * out_of;
        contact.beyond = vec4(contact.beyond, 1) * out_of;
    }
    return contact;
}

/// Puts a ray in what it hit.
void enter(inout Ray ray, Hit hit) {
    ray.medium = hit.material;
    ray.model = hit.material == 0 ? 0 : hit.model;
}
