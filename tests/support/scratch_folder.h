#pragma once

#include <filesystem>
#include <string>

namespace karst::test {

/// An empty folder that is removed with this object.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    [[nodiscard]] std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
    void write(const std::string& name, const std::string& bytes) const;
    [[nodiscard]] std::string read(const std::string& name) const;
    [[nodiscard]] long file_count() const;

private:
    std::filesystem::path path_;
};

/// Holds Karst's user folder while it lives, so that no test touches the real one.
class ScratchUserFolder : public ScratchFolder {
public:
    ScratchUserFolder();
};

}  // namespace karst::test
