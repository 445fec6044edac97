// A look map of one's own: each voxel is a diamond. Usage: look-map IN.vox OUT.png
#include <karst/formats/image_file.h>
#include <karst/formats/voxel_file.h>
#include <karst/sprite/renderer.h>

#include <iostream>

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

int main(int argc, char** argv) try {
    if (argc != 3) throw std::runtime_error("usage: look-map IN.vox OUT.png");
    const karst::VoxelFile file = must(karst::read_voxel_file(argv[1]));
    const auto looks = std::make_shared<Diamonds>();
    looks->materials = file.content.materials;
    const auto voxels = karst::visible_voxels(must(file.content.flatten()), *looks);
    const std::array models{karst::SpriteModel{std::make_shared<karst::SpriteVoxels>(voxels), looks}};
    karst::SpriteView view = karst::SpriteView::isometric(45, 4);
    view.pivot = {200, 250};
    must(karst::write_image(argv[2], must(karst::draw_sprites(models, view, {400, 400}))));
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
