// A virtual screen with the sandbox on it, driven by real key and mouse events. Failures throw.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace karst::bench {

/// A child process, which ends with this object.
class Process {
public:
    /// `command` is for the shell, and should start with "exec".
    explicit Process(const std::string& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() { stop(); }

    /// Its exit status, once it has ended.
    [[nodiscard]] std::optional<int> status();
    void stop(bool abruptly = false);
    [[nodiscard]] double resident_megabytes() const;

private:
    pid_t id_ = 0;
    std::optional<int> status_;
};

class Desktop {
public:
    static constexpr glm::ivec2 size{960, 600};

    /// Whether Xvfb and xdotool are installed.
    [[nodiscard]] static bool available();

    /// The sandbox works in `folder`, and keeps its settings and its output, "out" and "err", there.
    explicit Desktop(std::filesystem::path folder);

    /// Starts `program view`, with validation, filling the screen. Waits until its world has loaded.
    void start(const std::string& program, const std::string& arguments);
    /// The same, but waits only for the window. `environment` is words for the shell, such as "NAME=VALUE".
    void open(const std::string& environment, const std::string& program, const std::string& arguments);
    [[nodiscard]] Process& sandbox() { return *sandbox_; }
    /// Waits for it, and returns its exit status.
    int finish();

    /// Runs xdotool. In its arguments, $W is the window.
    void send(const std::string& arguments) const;
    void drag(glm::ivec2 from, glm::ivec2 to, int button = 1) const;

    [[nodiscard]] std::string title() const;
    /// The mean sRGB colour around a point of the screen, from 0 to 255.
    [[nodiscard]] glm::vec3 color_at(glm::ivec2 point, int reach = 4) const;
    /// Throws, naming `what`, if it does not come true within a minute.
    void wait_until(const std::string& what, const std::function<bool()>& holds);
    void wait_for_title(const std::string& title);

private:
    [[nodiscard]] std::string run(const std::string& command) const;

    std::filesystem::path folder_;
    Process server_;
    std::string display_, window_;
    std::unique_ptr<Process> sandbox_;
};

}  // namespace karst::bench
