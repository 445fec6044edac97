#include "support/scratch_folder.h"

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

namespace karst::test {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder()
    : path_(fs::temp_directory_path() / ("karst-test-" + std::to_string(std::random_device()()))) {
    fs::create_directory(path_);
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

void ScratchFolder::write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
}

std::string ScratchFolder::read(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return bytes.str();
}

long ScratchFolder::file_count() const {
    return std::distance(fs::directory_iterator(path_), fs::directory_iterator());
}

ScratchUserFolder::ScratchUserFolder() {
    setenv("XDG_CONFIG_HOME", (*this / "").c_str(), 1);
}

}  // namespace karst::test
