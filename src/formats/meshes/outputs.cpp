#include "formats/meshes/writers/writers.h"

namespace karst::meshes {

Result<> Outputs::add(const std::string& name, std::span<const std::byte> bytes) {
    const std::filesystem::path& path = written_.side_files.emplace_back(path_.parent_path() / name);
    return rule_.check(path).and_then([&] { return files_.add(path, bytes); });
}

Result<WrittenMesh> Outputs::commit() {
    return files_.commit(std::bind_front(&OutputRule::check, &rule_)).map([&] { return written_; });
}

}  // namespace karst::meshes
