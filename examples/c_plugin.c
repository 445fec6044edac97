// What a plug-in for an engine such as Godot or Unity does, in plain C: it streams terrain from a function of
// its own, digs where the player looks, and keeps one of the engine's meshes for each of Karst's.
// Usage: c-plugin [WORLD.karst]
#include <karst/c/karst.h>
#include <stdio.h>
#include <stdlib.h>

// A plug-in would log the message and go on.
static void check(karst_result result) {
    if (result == KARST_OK) return;
    fprintf(stderr, "c-plugin: %s\n", karst_last_error());
    exit(1);
}

// ---- The terrain: ridges along Z, of soil under a layer of grass.

enum { SOIL = 1, GRASS = 2, RIDGE_HEIGHT = 16 };

static int32_t height_at(int32_t x) {
    return abs((x & 127) - 64) * RIDGE_HEIGHT / 64;
}

// Karst's threads call it, for near chunks and for far ones with larger cells.
static int32_t make_chunk(void* user, const karst_chunk* chunk) {
    const int32_t cell = chunk->cell_size;
    (void)user;
    if (chunk->origin.y >= RIDGE_HEIGHT) return KARST_CHUNK_UNIFORM;
    if (chunk->origin.y + KARST_CHUNK_SIDE * cell < 0) {
        chunk->ids[0] = SOIL;
        return KARST_CHUNK_UNIFORM;
    }
    uint16_t* id = chunk->ids;
    for (int z = 0; z < KARST_CHUNK_SIDE; ++z) {
        for (int y = 0; y < KARST_CHUNK_SIDE; ++y) {
            for (int x = 0; x < KARST_CHUNK_SIDE; ++x, ++id) {
                const int32_t depth = height_at(chunk->origin.x + x * cell + cell / 2) -
                                      (chunk->origin.y + y * cell + cell / 2);
                if (depth > 0) *id = depth <= cell ? GRASS : SOIL;
            }
        }
    }
    return KARST_CHUNK_FILLED;
}

static karst_material material_of(const char* name, float red, float green, float blue) {
    karst_material material;
    check(karst_default_material(&material, sizeof material));
    material.name = name;
    material.color[0] = red;
    material.color[1] = green;
    material.color[2] = blue;
    return material;
}

// ---- The engine. This one only counts what it would draw.

typedef struct engine {
    uint32_t* triangles;  // For each slot.
    size_t slots, triangle_count, events[3];
} engine;

static void engine_set_mesh(engine* self, const karst_mesh* mesh) {
    while (mesh->slot >= self->slots) {
        self->triangles = realloc(self->triangles, (self->slots + 1) * sizeof(uint32_t));
        if (self->triangles == NULL) abort();
        self->triangles[self->slots++] = 0;
    }
    // A real one copies `vertices` and `indices` here, and puts its object at `origin`, scaled by
    // `cell_size`. For KARST_MESH_REMOVED it destroys that object.
    self->triangle_count -= self->triangles[mesh->slot];
    self->triangles[mesh->slot] = mesh->index_count / 3;
    self->triangle_count += self->triangles[mesh->slot];
    ++self->events[mesh->event];
}

// ---- The plug-in

typedef struct plugin {
    karst_world world;
    karst_loader player;
    karst_edit edit;
    int64_t soil_dug;
} plugin;

static plugin plugin_start(karst_vec3 eye) {
    plugin self = {{0}, {0}, {0}, 0};
    const karst_material materials[] = {material_of("soil", 0.35f, 0.2f, 0.1f),
                                        material_of("grass", 0.1f, 0.3f, 0.05f)};
    karst_world_options options;
    check(karst_default_world_options(&options, sizeof options));
    options.generate = make_chunk;
    options.generator_name = "ridges";
    options.materials = materials;
    options.material_count = 2;
    check(karst_world_create(&options, &self.world));

    karst_loader_options loader;
    check(karst_default_loader_options(&loader, sizeof loader));
    loader.position = eye;
    loader.view_distance = 256;
    check(karst_loader_create(self.world, &loader, &self.player));
    check(karst_edit_create(self.world, &self.edit));
    return self;
}

static void plugin_dig(plugin* self, karst_vec3 eye, karst_vec3 forward) {
    const karst_ray gaze = {eye, forward, 100};
    karst_hit hit;
    check(karst_loader_raycast(self->player, &gaze, &hit));
    if (!hit.hit) return;

    karst_brush brush;
    check(karst_default_brush(&brush, sizeof brush));
    brush.action = KARST_BRUSH_CARVE;
    brush.center = hit.position;
    brush.extent = (karst_vec3){10, 10, 10};
    const karst_tally* tallies;
    size_t count;
    check(karst_edit_brush(self->edit, &brush, &tallies, &count));
    for (size_t i = 0; i < count; ++i) {
        if (tallies[i].material == SOIL) self->soil_dug += tallies[i].removed;
    }
    check(karst_edit_commit(self->edit, 0, false));
}

static void plugin_frame(plugin* self, karst_vec3 eye, engine* host) {
    check(karst_loader_move(self->player, eye));
    check(karst_world_update(self->world, 0.004));

    const karst_mesh* meshes;
    size_t count;
    check(karst_loader_take_meshes(self->player, 0, &meshes, &count));
    for (size_t i = 0; i < count; ++i) engine_set_mesh(host, &meshes[i]);

    const karst_problem* problems;
    check(karst_world_take_problems(self->world, &problems, &count));
    for (size_t i = 0; i < count; ++i) fprintf(stderr, "c-plugin: %s\n", problems[i].message);
}

int main(int argc, char** argv) {
    karst_vec3 eye = {0, 30, 0};
    engine host = {NULL, 0, 0, {0, 0, 0}};
    plugin self = plugin_start(eye);
    check(karst_world_wait(self.world, NULL));  // A game would show a loading screen.
    for (int frame = 0; frame < 40; ++frame) {
        plugin_frame(&self, eye, &host);
        if (frame % 4 == 0) plugin_dig(&self, eye, (karst_vec3){1, -2, 0});
        eye.x += 4;
    }
    check(karst_world_wait(self.world, NULL));
    plugin_frame(&self, eye, &host);

    const size_t* const events = host.events;
    printf("Dug up %lld voxels of soil. Meshes: %zu added, %zu replaced, %zu removed; now %zu triangles\n",
           (long long)self.soil_dug, events[KARST_MESH_ADDED], events[KARST_MESH_REPLACED],
           events[KARST_MESH_REMOVED], host.triangle_count);
    if (argc > 1) check(karst_world_save_as(self.world, argv[1], false));
    check(karst_world_destroy(self.world, false));
    free(host.triangles);
    return self.soil_dug > 0 && events[KARST_MESH_REPLACED] > 0 && events[KARST_MESH_REMOVED] > 0 ? 0 : 1;
}
