#include "desktop.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace karst::bench {
namespace {

std::string contents_of(const std::filesystem::path& path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

std::string first_line(const std::string& text) {
    return text.substr(0, text.find('\n'));
}

/// Word `index` of the header of an X window dump.
std::size_t header_word(const std::string& dump, std::size_t index) {
    std::size_t word = 0;
    for (std::size_t i = 0; i < 4; ++i) word = word << 8 | static_cast<unsigned char>(dump.at(4 * index + i));
    return word;
}

}  // namespace

Process::Process(const std::string& command) {
    std::array<std::string, 3> words{"sh", "-c", command};
    std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
    if (posix_spawn(&id_, "/bin/sh", nullptr, nullptr, arguments.data(), environ) != 0)
        throw std::runtime_error("cannot run " + command);
}

std::optional<int> Process::status() {
    int status = 0;
    if (!status_ && waitpid(id_, &status, WNOHANG) == id_)
        status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return status_;
}

void Process::stop(bool abruptly) {
    constexpr int tries_before_force = 100;
    for (int i = 0; !status(); ++i) {
        if (i == 0 || i == tries_before_force) kill(id_, abruptly || i > 0 ? SIGKILL : SIGTERM);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

double Process::resident_megabytes() const {
    double pages = 0;
    std::ifstream(fmt::format("/proc/{}/statm", id_)) >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

bool Desktop::available() {
    return std::system("command -v Xvfb >/dev/null && command -v xdotool >/dev/null") == 0;
}

Desktop::Desktop(std::filesystem::path folder)
    : folder_(std::move(folder)),
      server_(fmt::format("cd '{}' && exec Xvfb -displayfd 3 -screen 0 {}x{}x24 -dpi 96 -fbdir . -nolisten "
                          "tcp -noreset 3>display 2>server.log",
                          folder_.string(), size.x, size.y)) {
    wait_until("the display", [&] { return contents_of(folder_ / "display").ends_with('\n'); });
    display_ = fmt::format(":{}", first_line(contents_of(folder_ / "display")));
}

std::string Desktop::run(const std::string& command) const {
    const std::string line = fmt::format("cd '{}' && export DISPLAY={} W={} && {} >answer 2>/dev/null",
                                         folder_.string(), display_, window_, command);
    return std::system(line.c_str()) == 0 ? first_line(contents_of(folder_ / "answer")) : "";
}

void Desktop::start(const std::string& program, const std::string& arguments) {
    open("", program, arguments);
    wait_until("the world", [&] { return title().find('(') == std::string::npos; });
}

void Desktop::open(const std::string& environment, const std::string& program, const std::string& arguments) {
    sandbox_ = std::make_unique<Process>(fmt::format(
        "cd '{}' && unset WAYLAND_DISPLAY GDK_SCALE && DISPLAY={} XDG_CONFIG_HOME=\"$PWD\" {} exec "
        "'{}' view --validate --size {}x{} {} >out 2>err",
        folder_.string(), display_, environment, program, size.x, size.y, arguments));
    wait_until("the window", [&] { return !(window_ = run("xdotool search --name ' - Karst$'")).empty(); });
    // With no window manager, the keys go where the pointer is.
    send(fmt::format("mousemove {} {} windowfocus $W", size.x / 2, size.y - 4));
}

int Desktop::finish() {
    const std::unique_ptr<Process> ending = std::move(sandbox_);
    wait_until("the end", [&] { return ending->status().has_value(); });
    return ending->status().value_or(-1);
}

void Desktop::send(const std::string& arguments) const {
    static_cast<void>(run("xdotool " + arguments));
}

void Desktop::drag(glm::ivec2 from, glm::ivec2 to, int button) const {
    send(fmt::format("mousemove {} {} mousedown {} mousemove {} {} mouseup {}", from.x, from.y, button, to.x,
                     to.y, button));
}

std::string Desktop::title() const {
    return run("xdotool getwindowname $W");
}

glm::vec3 Desktop::color_at(glm::ivec2 point, int reach) const {
    constexpr std::size_t header_size = 0;
    constexpr std::size_t row_bytes = 12;
    constexpr std::size_t color_count = 19;
    constexpr std::size_t bytes_a_color = 12;
    const std::string dump = contents_of(folder_ / "Xvfb_screen0");
    const std::size_t first = header_word(dump, header_size) + header_word(dump, color_count) * bytes_a_color;
    glm::vec3 sum(0);
    for (int y = point.y - reach; y <= point.y + reach; ++y) {
        for (int x = point.x - reach; x <= point.x + reach; ++x) {
            const std::size_t at = first + y * header_word(dump, row_bytes) + std::size_t{4} * x;
            for (int c = 0; c < 3; ++c) sum[c] += static_cast<unsigned char>(dump.at(at + 2 - c));
        }
    }
    return sum / static_cast<float>((2 * reach + 1) * (2 * reach + 1));
}

void Desktop::wait_until(const std::string& what, const std::function<bool()>& holds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!holds()) {
        if (std::chrono::steady_clock::now() > deadline || (sandbox_ && sandbox_->status()))
            throw std::runtime_error(fmt::format("waited in vain for {}. The sandbox said: {}", what,
                                                 contents_of(folder_ / "err")));
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
}

void Desktop::wait_for_title(const std::string& title) {
    wait_until("the title " + title, [&] { return this->title() == title + " - Karst"; });
}

}  // namespace karst::bench
