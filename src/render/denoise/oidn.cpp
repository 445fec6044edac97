// Hands a picture and its guides to Open Image Denoise's filter for ray tracing, on the CPU.
#include "render/denoise/oidn.h"

#ifdef KARST_HAS_OIDN
#include <OpenImageDenoise/oidn.hpp>
#include <glm/common.hpp>
#include <vector>

namespace karst {

bool has_oidn() {
    return true;
}

bool run_oidn(Image& picture, const Film& film, const PathOptions& options) {
    // Above this it works in tiles.
    constexpr int most_megabytes = 512;
    const std::span<glm::vec4> pixels = picture.pixels();
    std::vector<glm::vec3> albedo(pixels.size());
    std::vector<glm::vec3> normal(pixels.size());
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        // Lamps and the sky count as albedo, which keeps their edges.
        const glm::vec3 backdrop = options.transparent ? glm::vec3(0) : film[i].backdrop;
        albedo[i] = glm::min(film.layers(i).albedo + film.emission(i) + backdrop, 1.0f);
        normal[i] = film.layers(i).normal;
    }

    oidn::DeviceRef device = oidn::newDevice(oidn::DeviceType::CPU);
    if (!device) return false;
    device.set("numThreads", options.jobs != nullptr ? options.jobs->worker_count() + 1 : 1);
    device.set("setAffinity", false);
    device.commit();
    oidn::FilterRef filter = device.newFilter("RT");
    if (!filter) return false;
    const std::size_t width = picture.width();
    const std::size_t height = picture.height();
    for (const char* const name : {"color", "output"})
        filter.setImage(name, pixels.data(), oidn::Format::Float3, width, height, 0, sizeof(glm::vec4));
    filter.setImage("albedo", albedo.data(), oidn::Format::Float3, width, height);
    filter.setImage("normal", normal.data(), oidn::Format::Float3, width, height);
    filter.set("hdr", true);
    filter.set("maxMemoryMB", most_megabytes);
    filter.commit();
    filter.execute();
    return device.getError() == oidn::Error::None;
}

}  // namespace karst
#else
namespace karst {

bool has_oidn() {
    return false;
}

bool run_oidn(Image& /*picture*/, const Film& /*film*/, const PathOptions& /*options*/) {
    return false;
}

}  // namespace karst
#endif
