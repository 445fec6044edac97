// Materials and colours.
#include "bindings/binding.h"

namespace karst::python {
namespace {

template <class Value>
void bind_property(nb::class_<TexturedMaterial>& type, const char* name, Value Material::* member) {
    type.def_prop_rw(
        name, [member](const TexturedMaterial& self) { return self.material.*member; },
        [member](TexturedMaterial& self, Value value) { self.material.*member = value; });
}

}  // namespace

Scene scene_with(const std::vector<TexturedMaterial>& materials) {
    Scene scene;
    for (const auto& [material, textures] : materials) {
        must(scene.materials.add(material));
        scene.textures.insert(textures.begin(), textures.end());
    }
    return scene;
}

void bind_materials(nb::module_& module) {
    nb::enum_<Opacity>(module, "Opacity")
        .value("opaque", Opacity::opaque)
        .value("cut_out", Opacity::cut_out)
        .value("translucent", Opacity::translucent);
    nb::enum_<MatterState>(module, "MatterState")
        .value("solid", MatterState::solid)
        .value("liquid", MatterState::liquid)
        .value("passable", MatterState::passable);

    nb::class_<TexturedMaterial> type(module, "Material");
    type.def(nb::init<>())
        .def("copy", [](const TexturedMaterial& self) { return self; })
        .def("same_as", [](const TexturedMaterial& self,
                           const TexturedMaterial& other) { return self.material == other.material; })
        .def_prop_rw(
            "name", [](const TexturedMaterial& self) { return Text{self.material.name}; },
            [](TexturedMaterial& self, std::string name) { self.material.name = std::move(name); });
    bind_property(type, "color", &Material::color);
    bind_property(type, "emission", &Material::emission);
    bind_property(type, "metallic", &Material::metallic);
    bind_property(type, "roughness", &Material::roughness);
    bind_property(type, "opacity", &Material::opacity);
    bind_property(type, "transmission", &Material::transmission);
    bind_property(type, "ior", &Material::ior);
    bind_property(type, "tint_depth", &Material::tint_depth);
    bind_property(type, "cloudiness", &Material::cloudiness);
    bind_property(type, "variation", &Material::variation);
    bind_property(type, "state", &Material::state);
    bind_property(type, "density", &Material::density);

    module.def("parse_color", [](const std::string& text) { return to_linear(must(parse_srgb8(text))); });
    module.def("to_srgb8", [](glm::vec3 linear) {
        const Srgb8 color = to_srgb8(linear);
        return glm::ivec3(color.r, color.g, color.b);
    });
}

}  // namespace karst::python
