#pragma once

#include "karst/render/image_size.h"
#include "measure.h"
#include "volumes.h"

namespace karst::bench {

struct Input {
    const Terrain& terrain;
    bool avx2_only;
};

using Benchmarks = std::vector<std::pair<std::string, std::function<Row()>>>;

Row rays_bounce(const Input& input);
Row rays_primary(const Input& input);
Row rays_single(const Input& input);
Row rays_build(const Input& input);
void add_real_rays(Benchmarks& all, bool avx2_only);
Row store_memory(const Input& input);
Row store_memory_with_trees(const Input& input);
Row store_get(const Input& input);
Row store_carve(const Input& input);
Row store_carve_torus(const Input& input);
Row store_file(const Input& input);
Row save_open();
Row physics_step(const Input& input);
void add_physics_frames(Benchmarks& all);
Row liquid_still();
Row liquid_flow();
Row anvil_read();
Row anvil_memory();
Row anvil_again();
Row net_clients();
Row net_join();
Row net_join_bytes();
void add_collapses(Benchmarks& all);
Row mesh_smooth_ground(const Terrain& caves);

Row mesh_plain_blocks(const Input& input);
Row mesh_occluded_blocks(const Input& input);
Row mesh_lit_blocks(const Input& input);

Row sprite_recolor();
Row sprite_drawing(bool sorted);

Row noise_grid();
Row noise_points();
Row field_prune();
Row world_first();
Row world_threads();
Row world_distance();
Row world_flight();
Row frame_dig();
Row frame_flight();
Row frame_save();

Row gpu_primary(const Input& input);
Row gpu_frame(const Input& input);
Row gpu_models();
Benchmarks light_benchmarks();
Row editor_view();
Row sandbox_first_lamp();
Row sandbox_flight();

struct Job {
    std::function<void()> run;
    std::function<void()> reset = [] {};  ///< Between runs, and not timed.
    int small_jobs = 10;  ///< What the large one is compared with. 1 where only its world is larger.
};
/// Adds the rows NAME/1x and NAME/10x, for `make(1)` and `make(10)`.
void add_job(Benchmarks& all, const std::string& name, const std::function<Job(int)>& make);
/// With `size` times the pixels.
ImageSize size_for(int size, ImageSize small);
void add_whole_jobs(Benchmarks& all, const Terrain& terrain);
void add_frames(Benchmarks& all);
void add_scaling(Benchmarks& all);
void add_navigation(Benchmarks& all);
void add_cycles(Benchmarks& all);
void add_pictures(Benchmarks& all);

}  // namespace karst::bench
