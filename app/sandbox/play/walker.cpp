#include "sandbox/play/walker.h"

namespace karst::app::sandbox {
namespace {

class LocalWalker final : public Walker {
public:
    LocalWalker(std::shared_ptr<Simulation> simulation, glm::dvec3 position)
        : simulation_(std::move(simulation)), character_{position} {
        must(simulation_->physics().add_character(character_));
    }
    LocalWalker(const LocalWalker&) = delete;
    LocalWalker& operator=(const LocalWalker&) = delete;
    ~LocalWalker() override { std::ignore = simulation_->physics().remove_character(character_.id); }

    [[nodiscard]] Physics& physics() override { return simulation_->physics(); }
    [[nodiscard]] Simulation* simulation() override { return simulation_.get(); }
    [[nodiscard]] const Character& character() const override { return character_; }

    void move(const Intent& intent, double seconds) override {
        must(physics().move(character_, intent, seconds));
    }
    void restart_at(glm::dvec3 position) override {
        character_ = {.position = position, .id = character_.id};
    }
    void shove(glm::dvec3 velocity) override { character_.velocity += velocity; }

private:
    std::shared_ptr<Simulation> simulation_;
    Character character_;
};

}  // namespace

std::unique_ptr<Walker> walker_in(std::shared_ptr<Simulation> simulation, glm::dvec3 position) {
    return std::make_unique<LocalWalker>(std::move(simulation), position);
}

}  // namespace karst::app::sandbox
