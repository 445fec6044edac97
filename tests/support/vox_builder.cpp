#include "support/vox_builder.h"

namespace karst::test {
namespace {

template <class Items>
int count(const Items& items) {
    return static_cast<int>(items.size());
}

std::string encode(const VoxBuilder::Dictionary& dictionary) {
    std::string bytes = VoxBuilder::words({count(dictionary)});
    for (const auto& [key, value] : dictionary) {
        for (const std::string& text : {key, value}) bytes += VoxBuilder::words({count(text)}) + text;
    }
    return bytes;
}

}  // namespace

std::string VoxBuilder::words(const std::vector<int>& values) {
    std::string bytes;
    for (const int value : values) {
        for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
    }
    return bytes;
}

VoxBuilder& VoxBuilder::chunk(const std::string& id, const std::string& content) {
    chunks_ += id + words({count(content), 0}) + content;
    return *this;
}

VoxBuilder& VoxBuilder::model(std::array<int, 3> size, const std::vector<std::array<int, 4>>& voxels) {
    std::string content = words({count(voxels)});
    for (const auto& voxel : voxels) {
        for (const int byte : voxel) content += static_cast<char>(byte);
    }
    return chunk("SIZE", words({size[0], size[1], size[2]})).chunk("XYZI", content);
}

VoxBuilder& VoxBuilder::transform(int id, int child, const std::vector<Dictionary>& frames,
                                  const Dictionary& attributes, int layer) {
    std::string content = words({id}) + encode(attributes) + words({child, -1, layer, count(frames)});
    for (const Dictionary& frame : frames) content += encode(frame);
    return chunk("nTRN", content);
}

VoxBuilder& VoxBuilder::group(int id, const std::vector<int>& children) {
    return chunk("nGRP", words({id, 0, count(children)}) + words(children));
}

VoxBuilder& VoxBuilder::shape(int id, const std::map<int, int>& models) {
    std::string content = words({id, 0, count(models)});
    for (const auto& [frame, model] : models)
        content += words({model}) + encode({{"_f", std::to_string(frame)}});
    return chunk("nSHP", content);
}

VoxBuilder& VoxBuilder::settings(const std::string& chunk_id, int id, const Dictionary& values) {
    return chunk(chunk_id, words({id}) + encode(values));
}

std::string VoxBuilder::bytes(int version) const {
    return "VOX " + words({version}) + "MAIN" + words({0, count(chunks_)}) + chunks_;
}

}  // namespace karst::test
