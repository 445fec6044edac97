// One pass over the instructions, in which decorations come first, then types and variables, and then code.
// The numbers are those of the SPIR-V specification.
#include "gpu/vulkan/spirv.h"

#include <map>
#include <set>

namespace karst::gpu {
namespace {

enum Opcode : std::uint8_t {
    op_type_image = 25,
    op_type_sampled_image = 27,
    op_type_pointer = 32,
    op_variable = 59,
    op_image_texel_pointer = 60,
    op_load = 61,
    op_decorate = 71,
    op_member_decorate = 72,
    op_image_write = 99,
};

constexpr std::size_t spirv_header_words = 5;
constexpr std::uint32_t buffer_dimension = 5;
constexpr std::uint32_t restrict_decoration = 19, non_writable_decoration = 24, binding_decoration = 33;
constexpr std::uint32_t uniform_class = 2, storage_buffer_class = 12;

/// Maps are by the ids of results.
struct Reflection {
    std::map<std::uint32_t, int> slots;
    std::set<std::uint32_t> read_only;  // Blocks and variables.
    std::map<std::uint32_t, Binding> types, variables;
    std::map<std::uint32_t, std::uint32_t> loaded_from;

    void read_pointer(std::uint32_t id, std::uint32_t storage_class, std::uint32_t pointee) {
        if (storage_class == storage_buffer_class) {
            types[id] = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, !read_only.contains(pointee)};
        } else if (storage_class == uniform_class) {
            types[id] = {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, false};
        } else if (types.contains(pointee)) {
            types[id] = types.at(pointee);
        }
    }

    void read(std::uint32_t opcode, Spirv operands) {
        switch (opcode) {
            case op_decorate:
                if (operands[1] == binding_decoration) slots[operands[0]] = static_cast<int>(operands[2]);
                if (operands[1] == non_writable_decoration) read_only.insert(operands[0]);
                break;
            case op_member_decorate:
                if (operands[2] == non_writable_decoration) read_only.insert(operands[0]);
                break;
            case op_type_image:
                types[operands[0]].type = operands[2] == buffer_dimension
                                              ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
                                              : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
                break;
            case op_type_sampled_image:
                types[operands[0]] = types.at(operands[1]);
                if (types[operands[0]].type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)
                    types[operands[0]].type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
                break;
            case op_type_pointer: read_pointer(operands[0], operands[1], operands[2]); break;
            case op_variable:
                if (!slots.contains(operands[1])) break;
                variables[operands[1]] = types.at(operands[0]);
                variables[operands[1]].slot = slots.at(operands[1]);
                if (read_only.contains(operands[1])) variables[operands[1]].written = false;
                break;
            case op_load:
                if (variables.contains(operands[2])) loaded_from[operands[1]] = operands[2];
                break;
            case op_image_write: variables.at(loaded_from.at(operands[0])).written = true; break;
            case op_image_texel_pointer: variables.at(operands[2]).written = true; break;
            default: break;
        }
    }
};

Reflection reflect_on(Spirv code) {
    Reflection reflection;
    for (std::size_t at = spirv_header_words; at < code.size(); at += code[at] >> 16)
        reflection.read(code[at] & 0xFFFF, code.subspan(at + 1, (code[at] >> 16) - 1));
    return reflection;
}

}  // namespace

std::vector<std::uint32_t> without_uniform_buffers(Spirv code) {
    const Reflection reflection = reflect_on(code);
    std::vector<std::uint32_t> changed(code.begin(), code.begin() + spirv_header_words);
    for (std::size_t at = spirv_header_words; at < code.size(); at += code[at] >> 16) {
        const Spirv words = code.subspan(at, code[at] >> 16);
        const std::uint32_t opcode = words[0] & 0xFFFF;
        if (opcode == op_decorate && words[2] == binding_decoration &&
            reflection.variables.at(words[1]).type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER) {
            for (const std::uint32_t decoration : {restrict_decoration, non_writable_decoration})
                changed.insert(changed.end(), {3u << 16 | op_decorate, words[1], decoration});
        }
        const std::size_t storage_class = changed.size() + (opcode == op_variable ? 3 : 2);
        changed.insert(changed.end(), words.begin(), words.end());
        if ((opcode == op_variable || opcode == op_type_pointer) && changed[storage_class] == uniform_class)
            changed[storage_class] = storage_buffer_class;
    }
    return changed;
}

std::vector<Binding> bindings_of(Spirv code) {
    const Reflection reflection = reflect_on(code);
    std::vector<Binding> bindings;
    bindings.reserve(reflection.variables.size());
    for (const auto& [id, binding] : reflection.variables) bindings.push_back(binding);
    return bindings;
}

}  // namespace karst::gpu
