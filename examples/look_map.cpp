// A look map of one's own: each voxel is a diamond. Usage: look-map IN.vox OUT.png
#include <karst/formats/image_file.h>
#include <karst/formats/voxel_file.h>
#include <karst/sprite/renderer.h>

struct Diamonds : karst::LookMap {
    karst::MaterialTable materials;

    void draw(const karst::Splat& splat, karst::SpriteCanvas& canvas) const override {
        const glm::vec2 at = splat.center();
        const glm::vec2 across(splat.size().x / 2, 0);
        const glm::vec2 down(0, splat.size().y / 2);
        const glm::vec4 color(materials[splat.voxel().index].color * splat.light(), 1);
        canvas.polygon(std::array{at - down, at + across, at + down, at - across}, color);
    }
};

int main(int argc, char** argv) {
    const auto file = karst::read_voxel_file(argc == 3 ? argv[1] : "");
    if (!file) return 1;
    const auto looks = std::make_shared<Diamonds>();
    looks->materials = file->content.materials;
    const auto voxels = karst::visible_voxels(file->content.flatten().value_or(karst::Volume()), *looks);
    const std::array models{karst::SpriteModel{std::make_shared<karst::SpriteVoxels>(voxels), looks}};
    karst::SpriteView view = karst::SpriteView::isometric(45, 4);
    view.pivot = {200, 250};
    const auto image = karst::draw_sprites(models, view, {400, 400});
    return image && karst::write_image(argv[2], *image) ? 0 : 1;
}
