// The renderer's ray queries. `trace` walks the terrain's tree, and then that of each model whose box the ray
// meets, and keeps the nearest hit. A ray in air stops at the first voxel, and one in glass or water where
// the material changes. `contact_of` gives the points from which the next ray may start.
#include "gpu/shaders/rays/traverse.glsl"
#include "gpu/shaders/common/parts.glsl"
#include "gpu/shaders/common/optics.glsl"
#include "gpu/shaders/common/face_records.glsl"
#include "gpu/shaders/rays/block_shapes.glsl"
#include "gpu/shaders/rays/shape_faces.glsl"
#include "gpu/shaders/rays/liquid_levels.glsl"
#include "trace/smooth/shell_crossing.h"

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
    int part;     ///< As `ShapeHit::part`, or a triangle as in "trace/smooth/shell_words.h".
    vec3 within;  ///< The voxel, unless it is a `whole_cube`.
};

/// Whether it is on one of its material's `faces`.
bool is_on_face(Hit hit) {
    return with_faces && hit.part < 0;
}

bool has_moved(Hit hit) {
    return with_models && hit.model != 0 && (part_words(hit.model, 4).w & 512) != 0;
}

/// Where a ray stops in a voxel whose material has a shape, if it does. What a shape leaves of its voxel is
/// `around`, which `material` then becomes. It `follows_same` if it comes from a voxel of that material.
ShapeHit stop_in_shape(Shape shape, Ray ray, VoxelRay voxel_ray, bool coarse, bool follows_same, int around,
                       inout int material) {
    const ShapeHit at_entry = ShapeHit(0.0, voxel_ray.entry, whole_cube, vec3(0));
    const bool in_medium = with_glass && ray.medium != 0;
    const bool bulky = (shape.flags & shape_is_bulky) != 0;
    ShapeHit met = ShapeHit(no_limit, no_face, whole_cube, vec3(0));
    if (in_medium && material == ray.medium) {
        material = around;
        return !coarse ? leave_shape(shape, voxel_ray) : bulky ? met : at_entry;
    }
    if (coarse && bulky) return at_entry;
    if (!coarse && shape.face_count == 0 && !(follows_same && (shape.flags & shape_hides_own_faces) != 0))
        met = enter_shape(shape, record_of(material, ray.model), voxel_ray);
    if (with_faces) {
        if (!coarse && shape.face_count > 0) met = enter_faces(shape, voxel_ray);
    }
    if ((with_glass ? ray.medium : 0) == around || met.distance == 0.0) return met;
    material = around;
    return at_entry;
}

Grid grid_of(Tree tree) {
    return Grid(tree.first_word, tree.grid_shift, tree.cell_shift);
}

VoxelRay voxel_ray_of(Tree tree, Ray ray, Walker walk) {
    vec3 mirrored = vec3(walk.start - walk.cell) + walk.fraction + walk.travelled * walk.speed;
    if (walk.axis != no_axis)
        mirrored = mix(clamp(mirrored, 1e-6, 1.0 - 1e-6), vec3(0), equal(ivec3(walk.axis), ivec3(0, 1, 2)));
    const ivec3 origin =
        with_models && ray.model != 0 ? origin_of_part(ray.model) : tree.origin + frame.anchor;
    return VoxelRay(origin + voxel_of(walk, grid_of(tree)), entry_face(walk),
                    mix(mirrored, 1.0 - mirrored, lessThan(ray.direction, vec3(0))), ray.direction);
}

/// Takes a walk through the cell of the shell that it has stopped in. The distance is in voxels.
ShellCrossing cross_shell(Ray ray, Walker walk, Cell cell, int entry, ivec3 voxel) {
    const float width = float(1 << cell.level);
    const ivec3 corner = walk.cell >> cell.level << cell.level;
    const vec3 entered = vec3(walk.start - corner) + walk.fraction + walk.travelled * walk.speed;
    const vec3 left = (vec3(last_alike(walk, cell) + 1 - corner) - entered) / walk.speed;
    const vec3 point = mix(entered, width - entered, lessThan(ray.direction, vec3(0))) / width;
    // Chunks of every level begin at a multiple of the smallest one's width.
    const ivec3 in_chunk =
        (walk.cell & (1 << chunk_shift) - 1) * ivec3(equal(ivec3(walk.axis), ivec3(0, 1, 2)));
    // In a model that is scaled, the direction is not of unit length.
    const float zoom = with_models && ray.model != 0 ? length(ray.direction) : 1.0;
    int medium = with_glass ? ray.medium : 0;
    if (with_joined) {
        const int open = shell_materials_of(cell.node, entry).open;
        if (seen_from(medium, open, ray.model) == medium) medium = open;
    }
    ShellCrossing crossing =
        cross_shell(cell.node, entry, voxel >> cell.level & 15,
                    ShellRay(point, ray.direction / zoom, max(-largest(-left), 0.0) * zoom / width), medium,
                    in_chunk != ivec3(0));
    crossing.entered = seen_from(ray.medium, crossing.entered, ray.model);
    if (!with_models || crossing.met.part != 0) crossing.met.distance *= width / zoom;
    if (with_shapes && shape_texel(crossing.beyond, ray.model) != 0) crossing.beyond = 0;
    return crossing;
}

/// Where a ray enters the box of a tree, or starts in it. `skipped` is the distance to there, or `no_limit`
/// if the ray misses the box.
Walker begin_walk(Tree tree, Ray ray, out float skipped) {
    const ivec3 backward = ivec3(lessThan(ray.direction, vec3(0)));
    const vec3 speed = max(abs(ray.direction), 1e-20);
    const ivec3 low = tree.origin + tree.low;
    const ivec3 high = tree.origin + tree.high;
    const vec3 to_low = (vec3(low) - ray.origin) * vec3(1 - 2 * backward) * (1.0 / speed);
    const vec3 to_high = (vec3(high) - ray.origin) * vec3(1 - 2 * backward) * (1.0 / speed);
    const vec3 entries = min(to_low, to_high);
    const float distance = max(largest(entries), 0.0);
    const bool meets_box = distance < -largest(-max(to_low, to_high)) && low.x < high.x;
    // A ray in glass ends where the glass does, which may be at once.
    skipped = meets_box || (with_glass && ray.medium != 0) ? distance : no_limit;

    const vec3 entry = ray.origin + distance * ray.direction;
    const ivec3 voxel = clamp(ivec3(floor(entry)), low, high - 1);
    const vec3 fraction = clamp(entry - vec3(voxel), 0.0, 1.0);
    const ivec3 start = (voxel - tree.origin) ^ (backward * last_voxel_of(grid_of(tree)));
    const int entry_axis = entries.x < distance ? (entries.y < distance ? 2 : 1) : 0;
    return Walker(start, abs(vec3(backward) - fraction), speed,
                  backward.x | backward.y << 1 | backward.z << 2, start,
                  distance > 0.0 ? entry_axis : no_axis, 0.0);
}

/// Walks on to the first voxel that is not of `medium`, and returns its material: `missed` after `limit` or
/// beyond `end`, the far corner of the tree's box; or `blocked` once `steps` have run out. Only the integers
/// keep the walk inside the tree, so no rounding can make it read outside.
int walk_on(inout Walker walk, Grid grid, ivec3 end, int medium, int model, bool stops_at_once, float limit,
            inout int steps, out Cell cell) {
    const bool in_medium = with_glass && medium != 0;
    const vec3 inverse_speed = 1.0 / walk.speed;
    cell = Cell(0, 0, 0, 0, 0);
    for (; walk.travelled < limit && all(lessThan(walk.cell, end)) && steps > 0; --steps) {
        const ivec3 p = voxel_of(walk, grid);
        cell = find_cell(grid, p, with_deep_trees);
        ivec3 last;
        bool passes = find_empty_box(walk, cell, p, backward_of(walk), last);
        if (in_medium) {
            last = last_alike(walk, cell);
            passes = !stops_at_once && seen_from(medium, material_at(cell, p), model) == medium;
        }
        if (!passes) break;
        leave_box(walk, last, inverse_speed);
    }
    const bool outside = any(greaterThanEqual(walk.cell, end));
    if (!(walk.travelled < limit) || (outside && !in_medium)) return missed;
    return outside ? 0 : steps > 0 ? material_at(cell, voxel_of(walk, grid)) : blocked;
}

/// Replaces `best` if the tree has a nearer hit. The ray is in the tree's space, at any speed.
/// A ray that is `displaced`, by the glass of another model, ignores what it starts in.
void trace_tree(Tree tree, Ray ray, bool displaced, int max_steps, inout Hit best) {
    const Grid grid = grid_of(tree);
    float skipped;
    Walker walk = begin_walk(tree, ray, skipped);
    const ivec3 mirror = backward_of(walk) * last_voxel_of(grid);
    const ivec3 end = max(tree.low ^ mirror, (tree.high - 1) ^ mirror) + 1;
    const int medium = with_glass ? ray.medium : 0;
    const bool in_medium = medium != 0;
    // A model's glass ends a little late, so that the floor it stands on comes first.
    const float limit = best.distance - (in_medium ? 1e-3 : skipped);
    const bool in_shape = with_shapes && in_medium && shape_texel(ray.medium, ray.model) != 0;

    int steps = max_steps;
    int passed = 0;  // The material of the shape that the last step left, or 0.
    while (true) {
        Cell cell;
        const int steps_before = steps;
        int material = walk_on(walk, grid, end, ray.medium, ray.model, in_shape, limit, steps, cell);
        if (material == missed) break;
        ShapeHit met = ShapeHit(0.0, entry_face(walk), whole_cube, vec3(0));
        ShellCrossing crossing = ShellCrossing(0, 0, TriangleHit(no_limit, 0, 0));
        Strata strata = dry;
        if (with_wet && material != blocked && (material & wet_flag) != 0) {
            int liquid_word = liquid_word_at(cell, voxel_of(walk, grid));
            material = seen_from(medium, material ^ wet_flag, ray.model);
            if (with_joined)
                liquid_word =
                    liquid_word & ~material_bits | seen_from(medium, liquid_word & material_bits, ray.model);
            if (has_level(liquid_word & material_bits, ray.model)) {
                strata = enter_strata(walk, medium, liquid_word);
            } else if (material == medium) {
                met.distance = no_limit;
            }
        }
        if (with_smooth && material >= shell_flag) {
            crossing = cross_shell(ray, walk, cell, material, voxel_of(walk, grid));
            material = crossing.entered;
            if (material == medium) met.distance = no_limit;
        }
        int shape = with_shapes && material != blocked ? shape_texel(material, ray.model) : 0;
        if (with_wet && strata.liquid != 0 && material == strata.liquid) {
            shape = 0;
            material = strata.first;
            met.distance = material == medium ? no_limit : 0.0;
        }
        const bool coarse = cell.level > 0 || cell.shift > chunk_shift;
        if (shape != 0) {
            const bool follows_same = passed == material && steps == steps_before;
            passed = material;
            met = stop_in_shape(shape_at(shape), ray, voxel_ray_of(tree, ray, walk), coarse, follows_same,
                                strata.first, material);
        }
        if (with_smooth && crossing.met.distance < met.distance) {
            met = ShapeHit(crossing.met.distance, crossing.met.face, crossing.met.part, vec3(0));
            material = crossing.beyond;
        }
        if (with_wet && strata.liquid != 0) meet_level(strata, medium, walk, met, material);
        if ((with_smooth || with_wet || shape != 0) && met.distance >= no_limit) {
            if ((with_smooth || with_wet) && shape == 0) passed = 0;
            leave_box(walk, coarse ? last_alike(walk, cell) : walk.cell, 1.0 / walk.speed);
            --steps;
            continue;
        }
        const float distance = skipped + walk.travelled + met.distance;
        if (!(displaced && met.face == no_face) &&
            (!(with_shapes || with_smooth || with_wet) || distance < best.distance)) {
            const ivec3 voxel = walk.cell + backward_of(walk) * (last_voxel_of(grid) - 2 * walk.cell);
            best = Hit(distance, voxel, met.face, material, ray.model, cell.level,
                       cell.shift - cell.level < chunk_shift, best.steps, met.part, met.within);
        }
        break;
    }
    best.steps += max_steps - steps;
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

/// The walk stands in the code once, for the terrain and the models alike, since each copy costs compile
/// time.
Hit trace(Tree terrain, Ray ray, float limit, int max_steps) {
    Hit hit = Hit(limit, ivec3(0), no_face, missed, 0, 0, false, 0, whole_cube, vec3(0));
    const bool in_model = with_glass && with_models && ray.model != 0;
    int node = frame.first_part > 0 ? 0 : -1;
    int model = 0;
    do {
        const bool own = !with_models || model == ray.model;
        Tree tree = terrain;
        Ray local = Ray(ray.origin, ray.direction, own ? ray.medium : 0, with_models ? model : 0);
        if (with_models && model != 0) {
            const mat3x4 into = into_part(model);
            tree = tree_of_part(model);
            local.origin = vec4(ray.origin, 1) * into;
            local.direction = vec4(ray.direction, 0) * into;
        }
        trace_tree(tree, local, in_model && !own, max_steps, hit);
        if (with_models) model = next_model(node, ray, hit.distance);
    } while (with_models && model != 0);
    return hit;
}

ivec3 normal_of(int face) {
    return ivec3(equal(ivec3(face >> 1), ivec3(0, 1, 2))) * (2 * (face & 1) - 1);
}

#include "gpu/shaders/rays/contact.glsl"

/// Puts a ray in what it hit.
void enter(inout Ray ray, Hit hit) {
    ray.medium = hit.material;
    ray.model = hit.material == 0 ? 0 : hit.model;
}
