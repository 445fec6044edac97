// The code, the file and the line of each kind of failure, from the readers, scripts and writers.
#include "karst/formats/image_file.h"
#include "karst/formats/palette_file.h"
#include "karst/io/export.h"
#include "support/file_builders.h"
#include "support/scratch_folder.h"
#include "support/vox_builder.h"
#include "support/worlds.h"

namespace karst::test {
namespace {

struct Expected {
    ErrorCode code;
    std::string file;
    int line = 0;
};

class ErrorCodes : public testing::Test {
protected:
    template <class T>
    void expect(const Result<T>& result, const Expected& expected) {
        ASSERT_FALSE(result) << expected.file;
        const Error& error = result.error();
        SCOPED_TRACE(error.message);
        EXPECT_EQ(static_cast<int>(error.code), static_cast<int>(expected.code));
        EXPECT_EQ(error.path.filename(), expected.file);
        EXPECT_EQ(error.line, expected.line);
        EXPECT_NE(error.message.find(expected.file), std::string::npos);
        EXPECT_EQ(error.message.find(" --"), std::string::npos);
    }

    ScratchFolder folder;
    const std::string dot = VoxBuilder().model({1, 1, 1}, {{0, 0, 0, 1}}).bytes();
};

TEST_F(ErrorCodes, OfInputs) {
    using enum ErrorCode;
    struct Case {
        std::string bytes;
        Expected expected;
    };
    const std::vector<Case> cases{
        {"", {wrong_format, "empty.vox"}},
        {"Dear diary", {wrong_format, "a.txt"}},
        {gzip("Dear diary"), {wrong_format, "a.gz"}},
        {R"({"name": 1})", {wrong_format, "a.json"}},
        {dot.substr(0, dot.size() - 2), {damaged, "cut.vox"}},
        {VoxBuilder().transform(0, 1).group(1, {0}).bytes(), {damaged, "cycle.vox"}},
        {VoxBuilder().chunk("TDCZ", "").bytes(), {damaged, "teardown.vox"}},
        {R"({"asset": {"version": "1.0"}})", {unsupported, "old.gltf"}},
        {qubicle({}, {{"wide", {1 << 21, 1, 1}, {}, {}}}), {too_large, "wide.qb"}},
        {png(2, 2, 8, {1, 2, 3, 4}).substr(0, 45), {damaged, "cut.png"}},
        {"v 0 0 0\nv 1 0 0\nv 0 x 0\n", {damaged, "a.obj", 3}},
        {"\nlocal = 1", {script, "syntax.lua", 2}},
        {"\n\nreturn 1 + {}", {script, "runtime.lua", 3}},
        {"\nsphear(1)", {script, "name.lua", 2}},
        {"\nmaterial{ metallic = 7 }", {script, "value.lua", 2}},
        {"return 1", {script, "result.lua"}},
        {"\nmodel(sphere(9000))", {too_large, "model.lua", 2}},
        {"local s = ('x'):rep(1 << 20) local t = {} for i = 1, 999 do t[i] = s .. i end",
         {too_large, "memory.lua"}},
        {"\nstamp('../secret.vox')", {denied, "outside.lua", 2}},
    };
    for (const auto& [bytes, expected] : cases) {
        folder.write(expected.file, bytes);
        expect(io::open(folder / expected.file), expected);
    }
    for (const char* const name : {"none.vox", "none.lua", "none.karst"})
        expect(io::open(folder / name), {not_found, name});
}

TEST_F(ErrorCodes, StayThroughWhatWrapsThem) {
    folder.write("a.obj", "v 0 0 0\nv x\n");
    folder.write("bad.lua", "\n\n\nstamp('a.obj')");
    expect(io::open(folder / "bad.lua"), {ErrorCode::damaged, "a.obj", 2});
    folder.write("missing.lua", "model('none.vox')");
    expect(io::open(folder / "missing.lua"), {ErrorCode::not_found, "none.vox"});

    folder.write("a.schem", sponge_schematic(2, {1, 1, 1}, {"stone"}));
    folder.write("blocks.txt", "stone #ffffff\n\nstone #12\n");
    expect(io::open(folder / "a.schem", {.reading = {.blocks = folder / "blocks.txt"}}),
           {ErrorCode::damaged, "blocks.txt", 3});
    folder.write("a.png", png(1, 1, 8, {9}));
    expect(io::open(folder / "a.png", {.reading = {.color_map = folder / "a.obj"}}),
           {ErrorCode::wrong_format, "a.obj"});
    expect(io::open(folder / "a.png", {.reading = {.height = -1}}), {ErrorCode::invalid_argument, "a.png"});
    const auto refusal = [](std::uint64_t) -> Result<> {
        return tl::unexpected(Error{"no", ErrorCode::out_of_memory});
    };
    expect(io::open(folder / "a.png", {.reading = {.on_allocate = refusal}}),
           {ErrorCode::out_of_memory, "a.png"});
}

TEST_F(ErrorCodes, OfPalettesAndPictures) {
    folder.write("p.hex", "ff0000\nred\n");
    expect(read_palette(folder / "p.hex"), {ErrorCode::damaged, "p.hex", 2});
    expect(read_png(folder / "p.hex"), {ErrorCode::wrong_format, "p.hex"});
    expect(read_hdr(folder / "p.hex"), {ErrorCode::wrong_format, "p.hex"});
    folder.write("cut.hdr", "#?RADIANCE\n\n-Y 2 +X 2\n");
    expect(read_hdr(folder / "cut.hdr"), {ErrorCode::damaged, "cut.hdr"});
    expect(write_image(folder / "a.bmp", Image(1, 1)), {ErrorCode::wrong_format, "a.bmp"});
}

TEST_F(ErrorCodes, OfOutputs) {
    using enum ErrorCode;
    World world = must(World::create(scene_of(field::plane(0).as(stone))));
    const Box near = Box::cube({-2, -2, -2}, 4);
    for (const char* const name : {"old.vox", "old.glb", "old.karst"}) folder.write(name, "old");
    const std::vector<std::pair<io::ExportOptions, Expected>> cases{
        {{}, {wrong_format, "a.txt"}},
        {{}, {too_large, "endless.vox"}},
        {{}, {too_large, "endless.glb"}},
        {{.region = near}, {already_exists, "old.vox"}},
        {{.region = near}, {already_exists, "old.glb"}},
        {{.region = near}, {already_exists, "old.karst"}},
        {{.region = Box::cube({1 << 24, -2, 0}, 4)}, {too_large, "far.stl"}},
        {{.region = Box::cube({0, 500, 0}, 4)}, {invalid_argument, "air.obj"}},
        {{.region = near, .mesh = {.scale = 0}}, {invalid_argument, "flat.ply"}},
        {{.region = near, .mesh = {.progress = [](float) { return false; }}}, {cancelled, "stopped.glb"}},
    };
    for (const auto& [options, expected] : cases)
        expect(io::write(folder / expected.file, world, options), expected);
    EXPECT_EQ(folder.file_count(), 3);

    World cramped = must(World::create(scene_of(field::sphere(300).as(stone)), {.memory_bytes = 1 << 16}));
    expect(io::write(folder / "ball.vox", cramped), {out_of_memory, "ball.vox"});
}

}  // namespace
}  // namespace karst::test
