// Characters. A build without physics has the same functions, which say so.
#include "c/handles.h"

using namespace karst;
using namespace karst::c;

#if KARST_HAS_PHYSICS

namespace {

karst_character_options default_character_options() {
    const CharacterOptions person;
    return {.size = sizeof(karst_character_options),
            .width = person.width,
            .height = person.height,
            .crouched_height = person.crouched_height,
            .walk_speed = person.walk_speed,
            .run_speed = person.run_speed,
            .crouch_speed = person.crouch_speed,
            .swim_speed = person.swim_speed,
            .jump_height = person.jump_height,
            .step_height = person.step_height,
            .steepest_deg = person.steepest_deg};
}

CharacterOptions character_options_from(const karst_character_options* options) {
    const karst_character_options from = read_sized(options, default_character_options(), "options");
    return {.width = from.width,
            .height = from.height,
            .crouched_height = from.crouched_height,
            .walk_speed = from.walk_speed,
            .run_speed = from.run_speed,
            .crouch_speed = from.crouch_speed,
            .swim_speed = from.swim_speed,
            .jump_height = from.jump_height,
            .step_height = from.step_height,
            .steepest_deg = from.steepest_deg};
}

Physics& physics_of(HostedWorld& host) {
    return host.physics ? *host.physics : host.physics.emplace(must(Physics::create(host.world)));
}

}  // namespace

karst_result karst_default_character_options(karst_character_options* options, size_t size) {
    return answer([&] { write_sized(default_character_options(), options, size, "options"); });
}

karst_result karst_character_create(karst_world world, karst_vec3 position,
                                    const karst_character_options* options, karst_character* character) {
    return answer([&] {
        karst_character& result = output(character, "character");
        const Turn turn(world);
        Character added{.position = from_c(position), .options = character_options_from(options)};
        must(physics_of(turn.host()).add_character(added));
        result = turn.add(CharacterPart{added});
    });
}

karst_result karst_character_move(karst_character character, const karst_intent* intent, double seconds,
                                  karst_character_state* state) {
    return answer([&] {
        const PartTurn<CharacterPart> turn(character);
        const karst_intent wish = intent != nullptr ? *intent : karst_intent{};
        Character& moved = turn->character;
        must(physics_of(turn.host())
                 .move(moved, {{wish.walk_x, wish.walk_z}, wish.run, wish.jump, wish.crouch}, seconds));
        if (state == nullptr) return;
        *state = {.position = to_c(moved.position),
                  .velocity = to_c(moved.velocity),
                  .landing_speed = moved.landing_speed,
                  .ground = moved.ground,
                  .on_ground = moved.on_ground,
                  .crouching = moved.crouching,
                  .swimming = moved.swimming,
                  .held = moved.held};
    });
}

karst_result karst_character_place(karst_character character, karst_vec3 position, karst_vec3 velocity) {
    return answer([&] {
        const PartTurn<CharacterPart> turn(character);
        Physics& physics = physics_of(turn.host());
        // Adding it anew checks the values, and leaves behind the ground that it stood on.
        Character placed{.position = from_c(position),
                         .velocity = from_c(velocity),
                         .options = turn->character.options,
                         .crouching = turn->character.crouching};
        must(physics.add_character(placed));
        must(physics.remove_character(std::exchange(turn->character, placed).id));
    });
}

karst_result karst_character_destroy(karst_character character) {
    return answer([&] {
        const PartTurn<CharacterPart> turn(character);
        must(physics_of(turn.host()).remove_character(turn->character.id));
        turn.destroy_part();
    });
}

#else

namespace {

karst_result lacks_physics() {
    return answer([] { throw_lacking("physics"); });
}

}  // namespace

karst_result karst_default_character_options(karst_character_options* /*options*/, size_t /*size*/) {
    return lacks_physics();
}

karst_result karst_character_create(karst_world /*world*/, karst_vec3 /*position*/,
                                    const karst_character_options* /*options*/, karst_character* character) {
    if (character != nullptr) *character = {};
    return lacks_physics();
}

karst_result karst_character_move(karst_character /*character*/, const karst_intent* /*intent*/,
                                  double /*seconds*/, karst_character_state* /*state*/) {
    return lacks_physics();
}

karst_result karst_character_place(karst_character /*character*/, karst_vec3 /*position*/,
                                   karst_vec3 /*velocity*/) {
    return lacks_physics();
}

karst_result karst_character_destroy(karst_character /*character*/) {
    return lacks_physics();
}

#endif
