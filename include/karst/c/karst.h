// Karst for C, and for any language that can call C. Link karst::c. docs/c.md is the guide.
//
// Space      It is right-handed with Y up, and its unit is one voxel. Colours are linear.
// Errors     A call returns KARST_OK, or else a code, and karst_last_error then has a message. A call that
//            fails changes nothing, and leaves a null handle or an empty list in its outputs.
// Handles    They are values. One that is zeroed or was destroyed gives KARST_BAD_HANDLE. No handle is ever
//            used twice.
// Options    Fill a struct that starts with `size` by its karst_default_* call, then set what you need.
//            Structs that go with a size may grow, and programs built earlier keep working. Others never do.
// Pointers   Those that you pass are borrowed for the call, and may be null only where that is said. What
//            Karst returns stays Karst's, for as long as the call says, and at most as long as its handle.
// Text       It is UTF-8 and ends with a zero byte. So do paths.
// Threads    Any thread may make any call. Calls on one world, or on its loaders, edits, feeds and
//            characters, take turns. Other worlds and all snapshots work at the same time.
#ifndef KARST_C_KARST_H
#define KARST_C_KARST_H
// NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(KARST_C_BUILDING)
#define KARST_API __declspec(dllexport)
#elif defined(_WIN32)
#define KARST_API __declspec(dllimport)
#elif defined(__GNUC__)
#define KARST_API __attribute__((visibility("default")))
#else
#define KARST_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// ---- Errors and plain values

typedef int32_t karst_result;
enum {
    KARST_OK = 0,
    KARST_INVALID_ARGUMENT = 1,  ///< A value is out of range, or the call makes no sense in this state.
    KARST_NOT_FOUND = 2,         ///< There is no such file, id or name.
    KARST_ALREADY_EXISTS = 3,    ///< A file or a name is taken.
    KARST_DENIED = 4,            ///< A file is read-only, or the user may not open it.
    KARST_BUSY = 5,              ///< Another world or program is using the file.
    KARST_IO = 6,                ///< The system could not read or write, as on a full disk.
    KARST_WRONG_FORMAT = 7,      ///< The input is not of a kind that this call reads.
    KARST_DAMAGED = 8,           ///< The input is of the right kind, but breaks its rules.
    KARST_UNSUPPORTED = 9,       ///< It needs a newer Karst, or a part that this build lacks.
    KARST_TOO_LARGE = 10,        ///< It passes one of Karst's stated limits.
    KARST_OUT_OF_MEMORY = 11,    ///< It needs more than the memory budget, or than the machine has.
    KARST_CONFLICT = 12,         ///< It was made for another state of things, such as another generator.
    KARST_CANCELLED = 13,        ///< Your generator said that it failed.
    KARST_SCRIPT = 14,           ///< A Lua script has an error.
    KARST_BAD_HANDLE = 15,       ///< A handle is null or stale.
    KARST_INTERNAL = 16          ///< Anything else, such as a thread that could not be started.
};

/// One line about the last call that failed on this thread, or "". Valid until the next one fails there.
KARST_API const char* karst_last_error(void);
/// The library's version, as "major.minor.patch". Valid for ever.
KARST_API const char* karst_version(void);

// clang-format off
typedef struct karst_world { uint64_t id; } karst_world;
typedef struct karst_loader { uint64_t id; } karst_loader;
typedef struct karst_edit { uint64_t id; } karst_edit;
typedef struct karst_feed { uint64_t id; } karst_feed;
typedef struct karst_snapshot { uint64_t id; } karst_snapshot;
typedef struct karst_character { uint64_t id; } karst_character;

typedef struct karst_vec3 { double x, y, z; } karst_vec3;
/// A voxel. It covers [x, x + 1) and so on. The world ends at +-2^30.
typedef struct karst_voxel { int32_t x, y, z; } karst_voxel;
/// The voxels from `min`, included, to `max`, excluded. Arrays over it have x fastest, then y, then z.
typedef struct karst_box { karst_voxel min, max; } karst_box;
// clang-format on

// ---- Materials. A voxel holds the 16-bit id of one. 0 is air.

enum { KARST_OPAQUE = 0, KARST_CUT_OUT = 1, KARST_TRANSLUCENT = 2 };
enum { KARST_SOLID = 0, KARST_LIQUID = 1, KARST_PASSABLE = 2 };

typedef struct karst_material {
    size_t size;
    const char* name;  ///< Unique in its world. Files know a material by it.
    float color[3];    ///< 0 to 1.
    float emission[3];
    float metallic, roughness;  ///< 0 to 1.
    int32_t opacity;            ///< KARST_OPAQUE by default.
    int32_t state;              ///< KARST_SOLID by default.
    float friction;             ///< 0.6 by default. Characters slide on less.
    int32_t texture_span;       ///< The voxels that a texture spans before it repeats.
    uint64_t tag;               ///< Yours. It is saved.
} karst_material;
KARST_API karst_result karst_default_material(karst_material* material, size_t size);

// These changes show at once, are saved and go on the feed, but are never undone.

KARST_API karst_result karst_material_add(karst_world world, const karst_material* material, uint16_t* id);
/// Keeps what the struct has no member for, such as textures and shapes.
KARST_API karst_result karst_material_set(karst_world world, uint16_t id, const karst_material* material);
/// `size` is that of your struct. The name is valid until the next such call on this world.
KARST_API karst_result karst_material_get(karst_world world, uint16_t id, karst_material* material,
                                          size_t size);
KARST_API karst_result karst_material_find(karst_world world, const char* name, uint16_t* id);

typedef struct karst_texture {
    int32_t width, height;  ///< 0 if there is no texture.
    const uint8_t* pixels;  ///< sRGB and alpha, four bytes each, from the top row down.
} karst_texture;
/// The picture that multiplies a material's colour. `face` is 0 to 5 for -X, +X, -Y, +Y, -Z and +Z, or 6 plus
/// a vertex's `shape_face`. The pixels are valid until the next such call on this world.
KARST_API karst_result karst_material_texture(karst_world world, uint16_t id, int32_t face,
                                              karst_texture* texture);

// ---- Worlds

enum { KARST_CHUNK_SIDE = 64 };

/// A chunk for your generator to fill: 64^3 cells, with x fastest, then y, then z.
typedef struct karst_chunk {
    karst_voxel origin;  ///< Its lowest voxel.
    int32_t cell_size;   ///< In voxels: 1, or a power of two for far terrain. Sample each cell at its middle.
    uint16_t* ids;       ///< All air at first. Id 1 is the first of the generator's materials.
    float* distances;  ///< Null unless the world is smooth: from each cell's middle to the surface, in cells.
} karst_chunk;
enum { KARST_CHUNK_FILLED = 0, KARST_CHUNK_UNIFORM = 1, KARST_CHUNK_FAILED = 2 };

/// Makes a chunk, the same each time. It returns KARST_CHUNK_FILLED; or KARST_CHUNK_UNIFORM if all is as
/// `ids[0]`, which is faster; or KARST_CHUNK_FAILED, which leaves a hole and a problem. Many threads call it
/// at once, until the world is destroyed. Calls from it on any world fail.
typedef int32_t (*karst_generate_fn)(void* user, const karst_chunk* chunk);

typedef struct karst_world_options {
    size_t size;
    int32_t threads;        ///< Counting the caller's. 0, the default, is one a core, and 1 starts none.
    uint32_t seed;          ///< For a scene.
    uint64_t memory_bytes;  ///< Beyond this, far terrain gets less detail. 0, the default, suits the machine.
    uint64_t undo_bytes;    ///< 128 MiB by default. 0 switches undo off.
    double voxel_size;      ///< In metres, for karst_world_create and for voxel files. 1 by default.
    bool smooth;            ///< Gives a new world or a scene a smooth surface.
    bool read_only;         ///< Shows a save as it was last saved, and never writes to it.
    bool discard_unsaved;   ///< Drops the work that an earlier run left unsaved. By default it is recovered.
    int32_t resolution;     ///< The voxels along the longest side of a mesh file. 128 by default.

    // Your own terrain, for karst_world_create. To open its save, give the same name and version again.
    karst_generate_fn generate;  ///< Null for none.
    void* user;                  ///< Given to `generate`. It must outlive the world.
    const char* generator_name;
    int32_t generator_version;        ///< Change it whenever the chunks change.
    uint32_t material_count;          ///< Of the next.
    const karst_material* materials;  ///< An array. They get the ids from 1 on.
} karst_world_options;
KARST_API karst_result karst_default_world_options(karst_world_options* options, size_t size);

// These three take null for the default options.

/// A world of your generator's terrain, or without one an empty world with the options' materials.
KARST_API karst_result karst_world_create(const karst_world_options* options, karst_world* world);
/// Opens a `.karst` save, a `.lua` scene, a built-in scene such as "demo" or a Minecraft world. A voxel file,
/// a mesh or a height map becomes the terrain of a new world. Only a save is ever written to. The generator
/// applies only to a save that one made.
KARST_API karst_result karst_world_open(const char* path, const karst_world_options* options,
                                        karst_world* world);
/// A world from the text of a Lua scene, which can read no files.
KARST_API karst_result karst_world_from_script(const char* lua, const karst_world_options* options,
                                               karst_world* world);
/// Also destroys its loaders, edits, feeds and characters. If it has a file, unsaved work stays in a journal
/// beside that, unless `discard_unsaved`. If the journal cannot be written this fails, but the world is gone
/// all the same. Destroy all worlds and snapshots before you exit or unload Karst.
KARST_API karst_result karst_world_destroy(karst_world world, bool discard_unsaved);

/// Call it in every frame. It takes in edits and finished chunks for about `seconds`, such as 0.004, and
/// keeps the journal. A world with no threads does all its loading here.
KARST_API karst_result karst_world_update(karst_world world, double seconds);
/// Works until a region is loaded, which the loaders must cover. With null, until all is loaded and meshed.
KARST_API karst_result karst_world_wait(karst_world world, const karst_box* region);

typedef struct karst_world_info {
    uint64_t revision;  ///< The number of commits in the world's life.
    uint64_t loaded_chunks, awaited_chunks;
    uint64_t memory_bytes;    ///< Of the loaded chunks, their meshes and the cache.
    double voxel_size;        ///< In metres.
    uint32_t material_count;  ///< With air.
    bool smooth, meshing, unsaved;
    bool saving;  ///< Whether a save in the background is still running.
} karst_world_info;
/// `size` is that of your struct.
KARST_API karst_result karst_world_get_info(karst_world world, karst_world_info* info, size_t size);

typedef struct karst_problem {
    karst_result code;  ///< KARST_OK for a mere warning, or a line that a scene printed.
    const char* message;
} karst_problem;
/// What has gone wrong without failing a call, since the last time: a damaged chunk, a save in the
/// background, or what a file could not hold. Valid until the next such call on this world.
KARST_API karst_result karst_world_take_problems(karst_world world, const karst_problem** problems,
                                                 size_t* count);

// These two read the terrain as of the last commit, loaded or not.

KARST_API karst_result karst_world_get(karst_world world, karst_voxel voxel, uint16_t* id);
/// `count` must be the number of voxels in the box.
KARST_API karst_result karst_world_read(karst_world world, karst_box box, uint16_t* ids, size_t count);
/// What karst_edit_set_data stored, or 0 bytes. Valid until the next such call on this world.
KARST_API karst_result karst_world_get_data(karst_world world, const char* key, const void** bytes,
                                            size_t* count);

// ---- Saves and files. A file appears whole or not at all.

/// Writes all commits to the world's file, which it has from being opened or from karst_world_save_as. In the
/// background it returns at once, and a failure is among the problems.
KARST_API karst_result karst_world_save(karst_world world, bool in_background);
/// Saves to another file, which becomes the world's. A file that exists is an error, unless `replace`.
KARST_API karst_result karst_world_save_as(karst_world world, const char* path, bool replace);
/// Writes a copy as .karst, .vox, .schem, .glb, .obj, .ply or .stl, by the extension. A null region is all of
/// the world, which only .karst can hold if it has no end.
KARST_API karst_result karst_world_export(karst_world world, const char* path, const karst_box* region,
                                          bool replace);

// ---- Loaders and meshes. A world is loaded around its loaders, in ever coarser levels.

enum { KARST_MESHER_AUTO = 0, KARST_MESHER_NONE = 1, KARST_MESHER_BLOCKS = 2, KARST_MESHER_SMOOTH = 3 };

typedef struct karst_loader_options {
    size_t size;
    karst_vec3 position;
    int32_t view_distance;  ///< Up to 2^22. 1,024 by default. Each doubling adds a level.
    int32_t chunks_across;  ///< Of each level: even, from 6 to 64, or from 2 with no mesher. 6 by default.
    int32_t mesher;         ///< By default the one that suits the world.
    bool smooth_rays;       ///< True by default. False saves memory in a smooth world, but rays meet blocks.
} karst_loader_options;
KARST_API karst_result karst_default_loader_options(karst_loader_options* options, size_t size);

/// The options may be null.
KARST_API karst_result karst_loader_create(karst_world world, const karst_loader_options* options,
                                           karst_loader* loader);
/// It is cheap enough for every frame.
KARST_API karst_result karst_loader_move(karst_loader loader, karst_vec3 position);
KARST_API karst_result karst_loader_destroy(karst_loader loader);

typedef struct karst_vertex {
    float position[3];  ///< It is at `origin + position * cell_size` in the world.
    float normal[3];
    float uv[2];     ///< Across and down a texture that repeats in every cell. Zero on a smooth surface.
    float light[4];  ///< The levels of sky, red, green and blue light, from 0 to 1.
    float shade;     ///< A factor for that light: the occlusion, and the shade of the face's direction.
    uint16_t material;
    int16_t shape_face;  ///< -1, unless it is on one of the faces of a block's own model.
} karst_vertex;

enum { KARST_MESH_ADDED = 0, KARST_MESH_REPLACED = 1, KARST_MESH_REMOVED = 2 };

/// The terrain of one chunk, as triangles that are anticlockwise from outside. A removed one has none.
typedef struct karst_mesh {
    int32_t event;
    uint32_t
        slot;  ///< Small, the same from added to removed, and then used again: an index for your objects.
    karst_voxel origin;
    int32_t cell_size;
    const karst_vertex* vertices;
    const uint32_t* indices;
    uint32_t vertex_count, index_count;
    uint32_t first_cut_out, first_translucent;  ///< Where those indices begin. The opaque ones come first.
} karst_mesh;
/// The meshes that were added, replaced and removed since the last call, as of the last update or wait. With
/// all of them applied, yours fit together with no crack. A `limit` other than 0 leaves the rest for later
/// calls, removals last. Valid until the next such call on this loader.
KARST_API karst_result karst_loader_take_meshes(karst_loader loader, size_t limit, const karst_mesh** meshes,
                                                size_t* count);

// ---- Rays. They meet all that is not air, liquids and plants too, as of the last update or wait.

/// One that is not finite, or has no direction, misses.
typedef struct karst_ray {
    karst_vec3 origin, direction;
    double max_distance;  ///< It must be above 0, and may be infinite.
} karst_ray;

/// All zero for a miss.
typedef struct karst_hit {
    karst_vec3 position;
    karst_vec3 normal;  ///< Zero if the ray starts inside something.
    double distance;
    karst_voxel voxel;
    uint32_t instance;  ///< 0 for the terrain. Otherwise `voxel` and `material` are those of a placed model.
    uint16_t material;
    bool hit;
} karst_hit;

/// The closest hit within a loader's range.
KARST_API karst_result karst_loader_raycast(karst_loader loader, const karst_ray* ray, karst_hit* hit);
/// What that loader's rays would meet now. It never changes, is cheap to take in every frame, and outlives
/// the world. It keeps its voxels in memory until you destroy it.
KARST_API karst_result karst_snapshot_create(karst_loader loader, karst_snapshot* snapshot);
/// One hit for each ray. A batch uses SIMD and the world's threads, and is far faster than single rays.
KARST_API karst_result karst_snapshot_raycast(karst_snapshot snapshot, const karst_ray* rays, karst_hit* hits,
                                              size_t count);
KARST_API karst_result karst_snapshot_destroy(karst_snapshot snapshot);

// ---- Edits. An edit gathers changes anywhere, loaded or not. Nothing sees them until it is committed.

enum { KARST_BRUSH_ADD = 0, KARST_BRUSH_CARVE = 1, KARST_BRUSH_PAINT = 2, KARST_BRUSH_SMOOTH = 3 };
enum { KARST_SHAPE_SPHERE = 0, KARST_SHAPE_BOX = 1, KARST_SHAPE_CYLINDER = 2 };

typedef struct karst_brush {
    size_t size;
    int32_t action;  ///< KARST_BRUSH_ADD by default.
    int32_t shape;   ///< KARST_SHAPE_SPHERE by default. A cylinder stands along Y.
    karst_vec3 center;
    karst_vec3 extent;        ///< Its full size along each axis. 1 by default.
    karst_vec3 rotation_deg;  ///< Anticlockwise about X, then Y, then Z.
    float strength;           ///< 0 to 1: how far a smooth surface moves, or the share of blocks that change.
    uint16_t material;        ///< To add or paint. 1 by default.
    const uint16_t* spared;   ///< Materials that it leaves alone, such as bedrock.
    size_t spared_count;
} karst_brush;
KARST_API karst_result karst_default_brush(karst_brush* brush, size_t size);

typedef struct karst_tally {
    uint16_t material;
    int64_t added, removed;  ///< Voxels.
} karst_tally;

KARST_API karst_result karst_edit_create(karst_world world, karst_edit* edit);
/// Gives what it did to each material, valid until this edit's next brush. The last two may both be null.
KARST_API karst_result karst_edit_brush(karst_edit edit, const karst_brush* brush,
                                        const karst_tally** tallies, size_t* count);
KARST_API karst_result karst_edit_set(karst_edit edit, karst_voxel voxel, uint16_t id);
/// `count` must be the number of voxels in the box. Air overwrites too.
KARST_API karst_result karst_edit_write(karst_edit edit, karst_box box, const uint16_t* ids, size_t count);
/// Bytes of your own, saved with the world. A count of 0 removes the key. A commit that holds nothing else is
/// no step of undo.
KARST_API karst_result karst_edit_set_data(karst_edit edit, const char* key, const void* bytes, size_t count);
/// Applies all of it or none, and empties it for further use. That is one step of the author's undo, or with
/// `join_last` a part of their last. An author is any number of yours, such as 0 or a player's.
KARST_API karst_result karst_edit_commit(karst_edit edit, uint32_t author, bool join_last);
/// Drops what was not committed.
KARST_API karst_result karst_edit_destroy(karst_edit edit);

/// Takes back the author's last step. `done`, which may be null, says whether there was one.
KARST_API karst_result karst_world_undo(karst_world world, uint32_t author, bool* done);
KARST_API karst_result karst_world_redo(karst_world world, uint32_t author, bool* done);

// ---- The feed of changes. It keeps every commit, undo and redo since it was created, until you read it.

/// The author of a change that came from another world, where its author was 0.
#define KARST_REMOTE_AUTHOR 0xFFFFFFFFu

typedef struct karst_change {
    uint64_t revision;  ///< The world's, after it.
    uint32_t author;
    bool is_undo;
    const karst_box* boxes;  ///< For each chunk that changed, the tight box of the voxels that did.
    size_t box_count;
    const void* bytes;  ///< For karst_world_apply, on any machine. None unless the feed is `with_bytes`.
    size_t byte_count;
} karst_change;

KARST_API karst_result karst_feed_create(karst_world world, bool with_bytes, karst_feed* feed);
/// The changes since the last call, in order. Valid until the next such call on this feed.
KARST_API karst_result karst_feed_read(karst_feed feed, const karst_change** changes, size_t* count);
KARST_API karst_result karst_feed_destroy(karst_feed feed);
/// Commits a change of another world, matching materials by name. The bytes may come from a stranger.
KARST_API karst_result karst_world_apply(karst_world world, const void* bytes, size_t count);

// ---- Characters. Each is an upright box that walks, jumps and swims, and blocks the others. None is saved.

/// In metres and seconds, so that the same character suits any size of voxel. The default is a person.
typedef struct karst_character_options {
    size_t size;
    double width, height, crouched_height;
    double walk_speed, run_speed, crouch_speed, swim_speed;
    double jump_height, step_height;
    double steepest_deg;  ///< It slides down ground that is steeper.
} karst_character_options;
KARST_API karst_result karst_default_character_options(karst_character_options* options, size_t size);

typedef struct karst_intent {
    double walk_x, walk_z;   ///< Along the world's axes. A length of 1 or more is full speed.
    bool run, jump, crouch;  ///< In a liquid, it jumps to swim up and crouches to dive.
} karst_intent;

typedef struct karst_character_state {
    karst_vec3 position;   ///< The middle of its soles.
    karst_vec3 velocity;   ///< Voxels a second.
    double landing_speed;  ///< Likewise, if it landed in this move.
    uint16_t ground;       ///< The material that it stands on.
    bool on_ground, crouching, swimming;
    bool held;  ///< No loader has the ground around it yet, so it did not move.
} karst_character_state;

/// The options may be null.
KARST_API karst_result karst_character_create(karst_world world, karst_vec3 position,
                                              const karst_character_options* options,
                                              karst_character* character);
/// Advances it by 0 to 1 seconds. A null intent stands still. The state may be null.
KARST_API karst_result karst_character_move(karst_character character, const karst_intent* intent,
                                            double seconds, karst_character_state* state);
/// Teleports it, or throws it.
KARST_API karst_result karst_character_place(karst_character character, karst_vec3 position,
                                             karst_vec3 velocity);
KARST_API karst_result karst_character_destroy(karst_character character);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming)
#endif
