// `karst render` against the first release's, which `./dev released` builds: the time to the same error, on
// all cores, with loading included.
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <limits>

#include "benchmarks.h"
#include "equal_error.h"
#include "paths.h"
#include "support/scratch_folder.h"

namespace karst::bench {
namespace {

namespace fs = std::filesystem;

/// Both programs are given their light and view, which leaves out the studio's floor, so that a change of
/// defaults cannot change the job.
constexpr const char* same_sky = "--sky 0.45,0.55,0.72";

constexpr int default_samples = 64;
// For `require_same_light`.
constexpr double same_picture = 1.1;

Image read_pfm(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::string kind;
    glm::ivec2 size(0);
    float scale = 0;
    (file >> kind >> size.x >> size.y >> scale).get();
    Image image(size.x, size.y);
    for (glm::vec4& pixel : image.pixels()) {
        pixel.a = 1;
        file.read(reinterpret_cast<char*>(&pixel), sizeof(glm::vec3));
    }
    require(file.good(), path.string() + " is cut short");
    return image;
}

class PictureRace {
public:
    PictureRace() : released_(source_folder() / "build-released/karst") {
        if (!fs::exists(released_)) throw Skipped("the first release is not built; run ./dev released");
    }

    /// A save holds the released scene, whatever becomes of the built-in one, and no seed changes it.
    Row of_scene(const std::string& name, int samples) {
        run(released_, fmt::format("convert {} scene.karst", name));
        return race(fmt::format("scene.karst {}", same_sky), samples, same_picture);
    }

    /// From the released program's default view, with the sun where that has it.
    Row of_file(const fs::path& file, int sun_yaw, double most_apart) {
        run(released_, fmt::format("render '{}' -o view.pfm --samples 1 --device cpu --print-camera >view",
                                   file.string()));
        std::string view = folder_.read("view");
        std::erase(view, '\n');
        return race(
            fmt::format("'{}' {} --sun {},46 --sun-radius 1.5 {}", file.string(), view, sun_yaw, same_sky),
            default_samples, most_apart);
    }

private:
    void run(const fs::path& program, const std::string& arguments) const {
        const std::string command =
            fmt::format("cd '{}' && '{}' {} 2>log", (folder_ / "").string(), program.string(), arguments);
        if (std::system(command.c_str()) != 0) require(false, command + " failed: " + folder_.read("log"));
    }

    [[nodiscard]] PicturePair render(const fs::path& program, const std::string& job, int samples) const {
        return render_pair(
            [&](std::uint32_t seed) {
                fs::remove(folder_ / "out.pfm");
                run(program, fmt::format("render {} -o out.pfm --device cpu --samples {} --seed {}", job,
                                         samples, seed));
                return read_pfm(folder_ / "out.pfm");
            },
            0);
    }

    [[nodiscard]] Row race(const std::string& job, int samples, double most_apart) const {
        const PicturePair theirs = render(released_, job, samples);
        const EqualError ours = time_to_error(theirs.error(), samples,
                                              [&](int count) { return render(karst_program(), job, count); });
        require_same_light(ours.better, theirs, most_apart);
        return time_row(in_seconds, ours.time, fmt::format("Karst 0.1, {} samples", samples), theirs.time);
    }

    fs::path released_;
    test::ScratchFolder folder_;
};

}  // namespace

void add_pictures(Benchmarks& all) {
    const auto add_file = [&](const char* name, const std::string& file, int sun_yaw, double most_apart) {
        all.emplace_back(
            name, [=] { return PictureRace().of_file(shared_file("corpus/" + file), sun_yaw, most_apart); });
    };
    add_file("picture/study", "vox/bevy_study.vox", 153, same_picture);
    // Some of Minecraft's blocks have had their shapes and colours corrected, so only the means can agree.
    add_file("picture/house", "minecraft/prismarine_smallhouse1.schem", -27,
             std::numeric_limits<double>::infinity());
    all.emplace_back("picture/village", [] { return PictureRace().of_scene("village", 16); });
    add_file("picture/street", "vox/kluchek_street_scene.vox", -27, same_picture);
}

}  // namespace karst::bench
