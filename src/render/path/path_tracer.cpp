// The entry to the CPU path tracer. A `SamplePlan` divides a picture into passes, and each pass is cut into
// jobs of whole tiles. Threads take the jobs in order, and a `PathWave` traces each. Neither the jobs nor the
// random numbers depend on the threads or on the clock, so the picture does not either.
#include "karst/render/path_tracer.h"

#include <mutex>

#include "core/fail.h"
#include "core/ranges.h"
#include "render/denoise/denoise.h"
#include "render/film/film.h"
#include "render/path/path_wave.h"
#include "render/path/sample_plan.h"
#include "render/path/trace_film.h"

namespace karst {
namespace {

constexpr int max_samples = 1 << 20;
// Enough that the last, thin batches are a small part of a job, and few enough for a step to end on time.
constexpr int paths_per_job = 8192;

Result<> check_window(const PictureWindow& window, ImageSize size) {
    // A pixel's seed has 16 bits for each of its coordinates.
    constexpr int max_side = 1 << 16;
    const auto fits = [](int first, int count, int whole) {
        return first >= 0 && std::int64_t{first} + count <= whole && whole <= max_side;
    };
    if (fits(window.corner.x, size.width, window.whole.width) &&
        fits(window.corner.y, size.height, window.whole.height))
        return {};
    return fail(
        "a window of {}x{} at {},{} must lie in the whole picture, which is {}x{} and may be up to {} on a "
        "side",
        size.width, size.height, window.corner.x, window.corner.y, window.whole.width, window.whole.height,
        max_side);
}

Result<> check(const Lighting& lighting, const Camera& camera, const PathOptions& options) {
    if (options.samples < 1 || options.samples > max_samples) {
        return fail("the number of samples is {}, but must be from 1 to {}", options.samples, max_samples);
    }
    for (int channel = 0; options.floor && channel < 3; ++channel) {
        if (Result<> checked = check_range("the floor's colour", options.floor->color[channel], 0, 1);
            !checked)
            return checked;
    }
    if (Result<> checked = check_range("the voxel size", options.voxel_size, 1e-300, 1e300); !checked)
        return checked;
    if (options.window) {
        if (Result<> checked = check_window(*options.window, options.size); !checked) return checked;
    }
    return options.size.check().and_then([&] { return camera.check(); }).and_then([&] {
        return lighting.check();
    });
}

class PictureTrace {
public:
    PictureTrace(const Snapshot& voxels, const MaterialTable& materials, const Lighting& lighting,
                 const Camera& camera, const PathOptions& options)
        : scene_(voxels, materials, lighting, camera, options),
          film_(options),
          plan_(options.size, options.samples, options.denoise),
          workers_(options.jobs != nullptr ? options.jobs->worker_count() + 1 : 1) {}

    void restart(const Camera& camera) {
        SamplePlan plan(size(), scene_.options.samples, scene_.options.denoise);
        film_ = Film(scene_.options);
        plan_ = std::move(plan);
        scene_.look_through(camera);
        pass_ = 0;
        first_tiles_.clear();
    }

    bool refine(std::chrono::microseconds time) {
        const auto start = std::chrono::steady_clock::now();
        const auto is_late = [&] {
            return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() -
                                                                         start) >= time;
        };
        stopping_ = false;
        while (!is_finished() && !stopping_) {
            // After an exception a job may have been lost. The film knows what each pixel is still owed.
            if (first_tiles_.empty() || jobs_done_ != next_job_) cut_pass();
            parallel_for(scene_.options.jobs, workers_.size(),
                         [&](std::size_t i) { work(workers_[i], is_late); });
            if (jobs_done_ < jobs()) continue;
            ++pass_;
            first_tiles_.clear();
        }
        return is_finished();
    }

    [[nodiscard]] float progress() const {
        if (first_tiles_.empty()) return is_finished() ? 1 : static_cast<float>(plan_.done_before(pass_));
        const double share = static_cast<double>(jobs_done_) / static_cast<double>(jobs());
        return static_cast<float>(std::lerp(plan_.done_before(pass_), plan_.done_before(pass_ + 1), share));
    }

    [[nodiscard]] Image picture() const {
        // A picture that is shown as it improves takes the quicker denoiser.
        if (scene_.options.denoise)
            return (is_finished() ? denoise_finished : filter_film)(film_, scene_.options, scene_.camera);
        Image image(size().width, size().height);
        const std::span<glm::vec4> pixels = image.pixels();
        for (std::size_t i = 0; i < pixels.size(); ++i)
            pixels[i] = film_[i].color(scene_.options.transparent);
        return image;
    }

    [[nodiscard]] Film take_film() && { return std::move(film_); }

private:
    /// One thread's memory.
    struct Worker {
        std::unique_ptr<PathWave> wave;
        std::vector<SampleRun> runs;
    };

    [[nodiscard]] ImageSize size() const { return scene_.options.size; }
    [[nodiscard]] bool is_finished() const { return pass_ == plan_.passes(); }
    [[nodiscard]] std::size_t jobs() const { return first_tiles_.size() - 1; }
    [[nodiscard]] std::size_t index_of(glm::ivec2 pixel) const {
        return static_cast<std::size_t>(pixel.y) * size().width + pixel.x;
    }

    /// Calls `visit(pixel, first, end)` with the samples that this pass owes each pixel of a tile.
    template <class Visit>
    void for_each_pixel(int tile_number, Visit visit) const {
        const PixelTile tile = PixelTile::number(tile_number, size());
        for (int y = tile.y; y < tile.y + tile.height; ++y) {
            for (int x = tile.x; x < tile.x + tile.width; ++x) {
                const std::size_t pixel = index_of({x, y});
                visit(glm::ivec2(x, y), film_[pixel].samples, plan_.samples_after(pass_, pixel));
            }
        }
    }

    void cut_pass() {
        if (pass_ >= SamplePlan::pilot_passes && plan_.is_observing()) plan_.decide(scene_.options.jobs);
        std::vector<int> first_tiles{0};
        const int tiles = PixelTile::count(size());
        for (int tile = 0, paths = 0; tile < tiles; ++tile) {
            for_each_pixel(tile, [&](glm::ivec2, int first, int end) { paths += end - first; });
            if (paths < paths_per_job && tile + 1 < tiles) continue;
            first_tiles.push_back(tile + 1);
            paths = 0;
        }
        first_tiles_ = std::move(first_tiles);
        next_job_ = jobs_done_ = 0;
    }

    /// Does jobs of this pass until there are none, or until it is time to stop.
    void work(Worker& worker, const std::function<bool()>& is_late) try {
        std::unique_lock lock(mutex_);
        while (!stopping_ && next_job_ < jobs()) {
            const std::size_t job = next_job_++;
            lock.unlock();
            run_job(worker, job);
            lock.lock();
            ++jobs_done_;
            const auto& report = scene_.options.progress;
            if (!stopping_ && ((report && !report(progress())) || is_late())) stopping_ = true;
        }
    } catch (...) {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
        throw;
    }

    void run_job(Worker& worker, std::size_t job) {
        worker.runs.clear();
        const int length = plan_.run_length(pass_);
        for (int tile = first_tiles_[job]; tile < first_tiles_[job + 1]; ++tile) {
            for_each_pixel(tile, [&](glm::ivec2 pixel, int first, int end) {
                for (int count = 0; first < end; first += count) {
                    count = std::min(length - (first & (length - 1)), end - first);
                    worker.runs.push_back({pixel, first, count, plan_.importance(index_of(pixel))});
                }
            });
        }
        // A wave that an exception leaves half way is not used again.
        std::unique_ptr<PathWave> wave = worker.wave ? std::move(worker.wave) : std::make_unique<PathWave>();
        const std::span<const PixelSums> sums = wave->trace(scene_, worker.runs);
        for (std::size_t i = 0; i < sums.size(); ++i) {
            const std::size_t pixel = index_of(worker.runs[i].pixel);
            const int count = worker.runs[i].count;
            film_.add(pixel, sums[i], count);
            if (plan_.is_observing()) {
                plan_.observe(pixel, FilmPixel::of(sums[i], count).color(scene_.options.transparent), count,
                              sums[i].vertices);
            }
        }
        worker.wave = std::move(wave);
    }

    PathScene scene_;
    Film film_;
    SamplePlan plan_;
    int pass_ = 0;
    std::vector<int> first_tiles_;  // Of each job, and then the number of tiles. Empty until the pass is cut.
    std::vector<Worker> workers_;

    std::mutex mutex_;  // Guards what follows while workers run.
    std::size_t next_job_ = 0, jobs_done_ = 0;
    bool stopping_ = false;
};

}  // namespace

class PathTracer::State : public PictureTrace {
public:
    using PictureTrace::PictureTrace;
};

Result<Film> trace_film(const Snapshot& voxels, const MaterialTable& materials, const Lighting& lighting,
                        const Camera& camera, const PathOptions& options) {
    if (const Result<> checked = check(lighting, camera, options); !checked) return pass_on(checked);
    PictureTrace trace(voxels, materials, lighting, camera, options);
    trace.refine(std::chrono::microseconds::max());
    return std::move(trace).take_film();
}

Result<PathTracer> PathTracer::create(const Snapshot& voxels, const MaterialTable& materials,
                                      const Lighting& lighting, const Camera& camera,
                                      const PathOptions& options) {
    if (const Result<> checked = check(lighting, camera, options); !checked) return pass_on(checked);
    return PathTracer(std::make_unique<State>(voxels, materials, lighting, camera, options));
}

PathTracer::PathTracer(std::unique_ptr<State> state) : state_(std::move(state)) {}
PathTracer::PathTracer(PathTracer&&) noexcept = default;
PathTracer& PathTracer::operator=(PathTracer&&) noexcept = default;
PathTracer::~PathTracer() = default;

bool PathTracer::refine(std::chrono::microseconds time) {
    return state_->refine(time);
}

float PathTracer::progress() const {
    return state_->progress();
}

Image PathTracer::picture() const {
    return state_->picture();
}

Result<> PathTracer::restart(const Camera& camera) {
    if (const Result<> checked = camera.check(); !checked) return pass_on(checked);
    state_->restart(camera);
    return {};
}

Result<Image> path_trace(const Snapshot& voxels, const MaterialTable& materials, const Lighting& lighting,
                         const Camera& camera, const PathOptions& options) {
    bool cancelled = false;
    PathOptions watched = options;
    watched.progress = [&](float done) {
        cancelled = options.progress && !options.progress(done);
        return !cancelled;
    };
    Result<PathTracer> tracer = PathTracer::create(voxels, materials, lighting, camera, watched);
    if (!tracer) return pass_on(tracer);
    tracer->refine();
    if (cancelled) return fail(ErrorCode::cancelled, "the picture was cancelled");
    return tracer->picture();
}

}  // namespace karst
