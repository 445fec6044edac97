// The entry to the CPU path tracer. It divides the picture into 8x8 tiles among the jobs. A `PathWave`
// follows each tile's paths, up to 32 samples a pixel at a time, and the sums are then developed and
// denoised. Random numbers depend only on the pixel, the sample and the seed, so the picture is the same with
// any number of threads.
#include "karst/render/path_tracer.h"

#include <atomic>
#include <mutex>

#include "core/fail.h"
#include "render/film/film.h"
#include "render/path/paths.h"

namespace karst {
namespace {

constexpr int max_samples = 1 << 20;
// Enough paths for full batches deep into them, and few enough to stay in the second-level cache.
constexpr int samples_per_wave = 32;
// Tiles in a job share their queues' memory.
constexpr int tiles_per_job = 8;

class Progress {
public:
    explicit Progress(const PathOptions& options)
        : report_(options.progress),
          total_(1.0 * options.samples * options.size.width * options.size.height) {}

    void add(int paths) {
        if (!report_) return;
        const std::lock_guard lock(mutex_);
        done_ += paths;
        if (!cancelled_ && !report_(static_cast<float>(done_ / total_))) cancelled_ = true;
    }
    [[nodiscard]] bool cancelled() const { return cancelled_; }

private:
    const std::function<bool(float)>& report_;
    double total_, done_ = 0;
    std::mutex mutex_;
    std::atomic<bool> cancelled_ = false;
};

std::vector<FilmPixel> expose_tile(PathWave& wave, const PixelTile& tile, const PathOptions& options,
                                   Progress& progress) {
    const std::array counts{options.samples - options.samples / 2, options.samples / 2};
    std::vector<std::array<PixelSums, 2>> halves(tile.pixels());
    std::vector<PixelSums> sums;
    for (int half = 0; half < 2; ++half) {
        for (int done = 0; done < counts[half] && !progress.cancelled(); done += samples_per_wave) {
            // Each wave has sums of its own, since floats lose small terms in a long sum.
            sums.assign(tile.pixels(), {});
            const int count = std::min(samples_per_wave, counts[half] - done);
            wave.run(tile, half * counts[0] + done, count, sums);
            for (int i = 0; i < tile.pixels(); ++i) accumulate(halves[i][half], sums[i]);
            progress.add(count * tile.pixels());
        }
    }
    std::vector<FilmPixel> pixels;
    pixels.reserve(halves.size());
    for (const auto& pixel : halves) pixels.push_back(resolve_pixel(pixel, counts, options.transparent));
    return pixels;
}

Result<> check(const Lighting& lighting, const Camera& camera, const PathOptions& options) {
    if (options.samples < 1 || options.samples > max_samples) {
        return fail("the number of samples is {}, but must be from 1 to {}", options.samples, max_samples);
    }
    return options.size.check().and_then([&] { return camera.check(); }).and_then([&] {
        return lighting.check();
    });
}

}  // namespace

Result<Image> path_trace(const Snapshot& voxels, const MaterialTable& materials, const Lighting& lighting,
                         const Camera& camera, const PathOptions& options) {
    if (const Result<> checked = check(lighting, camera, options); !checked) return pass_on(checked);
    const PathScene scene(voxels, materials, lighting, camera, options);
    const ImageSize size = options.size;
    Image image(size.width, size.height);
    std::vector<FilmPixel> film(options.denoise ? image.pixels().size() : 0);
    Progress progress(options);
    const int tiles = PixelTile::count(size);
    const int jobs = (tiles + tiles_per_job - 1) / tiles_per_job;
    parallel_for(options.jobs, jobs, [&](std::size_t job) {
        PathWave wave(scene);
        for (int t = static_cast<int>(job); t < tiles && !progress.cancelled(); t += jobs) {
            const PixelTile tile = PixelTile::number(t, size);
            const std::vector<FilmPixel> pixels = expose_tile(wave, tile, options, progress);
            for (int i = 0; i < tile.pixels(); ++i) {
                const glm::ivec2 p = tile.pixel(i);
                image.at(p.x, p.y) = pixels[i].color(options.transparent);
                if (options.denoise) film[p.y * size.width + p.x] = pixels[i];
            }
        }
    });
    if (progress.cancelled()) return fail(ErrorCode::cancelled, "the picture was cancelled");
    if (options.denoise) return denoise(film, options, scene.camera);
    return image;
}

}  // namespace karst
