// `karst view`: reads the options for the window, and starts the sandbox.
#include "gpu_option.h"
#include "sandbox/launch.h"
#include "values.h"

namespace karst::app {

#if !KARST_HAS_SANDBOX
void sandbox::launch(const Launch& launch) {
    throw std::runtime_error(launch.without_a_window("this karst was built without the sandbox"));
}
#endif

namespace {

void check_sharing(const sandbox::Launch& launch) {
#if !KARST_HAS_NET
    if (launch.joins() || launch.host) throw std::runtime_error("this karst was built without multiplayer");
#endif
    if (launch.joins() && launch.host)
        throw UsageError("--host needs a world of your own, not an invitation");
    if (!launch.public_address.empty() && !launch.host) throw UsageError("--public-address needs --host");
    if (launch.name && launch.name->empty()) throw UsageError("--name: the name is empty");
    if (launch.host && !launch.host->empty() && launch.host->find(':') == std::string::npos)
        throw UsageError(
            "--host: expected ADDRESS:PORT, such as 127.0.0.1:27278; name the world before --host");
}

}  // namespace

Command view_command() {
    using Text = const std::string&;
    const auto o = std::make_shared<sandbox::Launch>();
    const OptionGroup own{
        "Options",
        {{"[INPUT]", "FILE", std::string(input_kinds) + ", or an invitation. Default: demo",
          [=](Text text) { o->input.path = text; }},
         {"--size", "WxH", "Of the window. Default: as it was last time",
          [=](Text text) { o->size = parse_size(text); }},
         {"--eye", "x,y,z", "Start here", [=](Text text) { o->eye = parse_point(text); }},
         {"--target", "x,y,z", "Start by looking at this point",
          [=](Text text) { o->target = parse_point(text); }},
         {"--fov", "ANGLE", "The vertical field of view, in degrees",
          [=](Text text) { o->fov_deg = parse_number(text, 5, 120); }},
         {"--renderer", "NAME", "traced (default), blocks or smooth",
          [=](Text text) {
              o->mesher = static_cast<Mesher>(parse_choice(text, "traced|blocks|smooth"));
              o->input.smooth = o->mesher == Mesher::smooth;
          }},
         gpu_option(o->gpu),
         memory_option(o->input),
         {"--validate", "", "Print the messages of Vulkan's validation layer, and fail if there are any",
          [=](Text) { o->validate = true; }}}};
    const OptionGroup sharing{
        "Multiplayer",
        {{"--host", "[ADDRESS:PORT]",
          "Share the world, and print an invitation. Default: 127.0.0.1:27278, for this machine alone",
          [=](Text text) { o->host = text; }},
         {"--public-address", "HOST:PORT", "What the invitation names, if not the address of --host",
          [=](Text text) { o->public_address = text; }},
         {"--name", "NAME", "What the other players call you", [=](Text text) { o->name = text; }}}};
    return {"view",
            "Explore, sculpt and draw in a window; F1 lists the keys",
            "Examples:\n  karst view\n  karst view empty\n  karst view castle.vox\n  karst view town.karst "
            "--host\n"
            "  karst view karst://... --name Ann",
            {own, sharing, common_options(o->input), reading_options(o->input)},
            [=] {
                check_sharing(*o);
                sandbox::launch(*o);
            }};
}

}  // namespace karst::app
