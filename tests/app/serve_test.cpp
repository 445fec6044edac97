// `karst serve` and its clients, as real processes on loopback.
#include <fcntl.h>
#include <sys/stat.h>

#include <deque>
#include <nlohmann/json.hpp>
#include <random>

#include "app/process.h"
#include "app/program.h"
#include "karst/save/check.h"
#include "karst/world/world.h"

namespace karst::test {
namespace {

constexpr const char* flat_scene = R"(
    local stone = material{ name = 'stone' }
    material{ name = 'brick', color = '#aa4422' }
    material{ name = 'water', opacity = 'translucent', state = 'liquid' }
    return scene{ shape = plane(0):as(stone) })";

std::string first_line(const std::string& text) {
    return text.substr(0, text.find('\n'));
}

bool contains(const std::string& text, const std::string& words) {
    return text.find(words) != std::string::npos;
}

/// The parts of "karst://HOST:PORT/FINGERPRINT/SECRET".
struct InvitationParts {
    explicit InvitationParts(const std::string& text) {
        std::istringstream parts(text.substr(std::string_view("karst://").size()));
        std::getline(std::getline(std::getline(parts, address, '/'), fingerprint, '/'), secret);
    }

    [[nodiscard]] std::string text() const {
        return fmt::format("karst://{}/{}/{}", address, fingerprint, secret);
    }

    std::string address, fingerprint, secret;
};

class Serve : public ProgramTest {
protected:
    void SetUp() override {
        folder.write("flat.lua", flat_scene);
        ASSERT_EQ(run("convert flat.lua w.karst"), 0) << folder.read("err");
    }

    /// Each start after the first has the same port.
    void start(const std::string& options = "") {
        server = std::make_unique<Process>(
            folder, "server", fmt::format("serve w.karst --threads 2 --listen {} {}", address, options));
        if (!server->says("To look only: ")) throw std::runtime_error(server->err());
        invitation = first_line(server->out());
        address = InvitationParts(invitation).address;
    }

    void stop() {
        server->signal(SIGTERM);
        EXPECT_EQ(server->wait(), 0) << server->err();
    }

    int edit(const std::string& world, const std::string& script, const std::string& options = "") {
        folder.write("e.lua", script);
        return run(fmt::format("edit '{}' e.lua --threads 1 {}", world, options));
    }

    /// What a script that must succeed prints.
    std::string output_of(const std::string& world, const std::string& script) {
        EXPECT_EQ(edit(world, script), 0) << folder.read("err");
        return folder.read("out");
    }

    Process& client(const std::string& name, const std::string& script, const std::string& options = "") {
        folder.write(name + ".lua", script);
        return clients.emplace_back(
            folder, name,
            fmt::format("edit '{0}' {1}.lua --threads 1 --name {1} {2}", invitation, name, options));
    }

    nlohmann::json info(const std::string& world, const std::string& options = "") {
        EXPECT_EQ(run(fmt::format("info '{}' --json --threads 1 {}", world, options)), 0)
            << folder.read("err");
        return nlohmann::json::parse(folder.read("out"));
    }

    nlohmann::json voxels_in(const std::string& world, const std::string& region) {
        nlohmann::json facts = info(world, "--materials --region " + region);
        facts.erase("players");
        return facts;
    }

    /// The name of the material that the file has there.
    [[nodiscard]] std::string saved(VoxelPos p) const {
        World world = must(World::open(folder / "w.karst", {.read_only = true}));
        const MaterialId id = must(world.edit().get(p));
        return world.scene().materials[id].name;
    }

    /// A loopback address of this test's own, so that no other takes its port while its server is down.
    std::string address =
        fmt::format("127.{}.{}.{}:0", 64 + (getpid() >> 16), (getpid() >> 8) & 255, getpid() & 255);
    std::string invitation;
    std::unique_ptr<Process> server;
    std::deque<Process> clients;
};

TEST_F(Serve, SavesOnEachSignalAndKeepsItsInvitation) {
    std::set<std::string> invitations;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        start();
        invitations.insert(invitation);
        ASSERT_EQ(edit(invitation, fmt::format("world:set({}, 0, 0, 'brick')", signal), "--name 'Zoë \"Z\"'"),
                  0)
            << folder.read("err");
        EXPECT_TRUE(server->says(R"("Zoë \"Z\"" joined from 127.)"));
        EXPECT_TRUE(server->says(R"("Zoë \"Z\"" left)"));
        server->signal(signal);
        EXPECT_EQ(server->wait(), 0) << server->err();
        EXPECT_FALSE(contains(server->err(), InvitationParts(invitation).secret));
        EXPECT_FALSE(must(has_unsaved_work(folder / "w.karst")));
        EXPECT_EQ(saved({signal, 0, 0}), "brick");
    }
    EXPECT_EQ(invitations.size(), 1u);
    EXPECT_TRUE(exists(folder / "w.karst-keys"));
}

TEST_F(Serve, RecoversTheWorkInTheJournal) {
    {
        World world = must(World::open(folder / "w.karst"));
        Edit edit = world.edit();
        must(edit.set({1, -1, 1}, air));
        must(world.commit(edit));
    }
    ASSERT_EQ(saved({1, -1, 1}), "stone");
    start();
    EXPECT_EQ(output_of(invitation, "print(world:get(1, -1, 1) == air)"), "true\n");
    EXPECT_TRUE(server->says("recovered"));
}

TEST_F(Serve, SaysWhatItCannotServe) {
    EXPECT_EQ(run("serve flat.lua"), 1);
    EXPECT_TRUE(said("'karst convert flat.lua world.karst' makes one"));
    EXPECT_EQ(run("serve none.karst"), 1);
    EXPECT_TRUE(said("'karst convert demo none.karst'"));
    EXPECT_EQ(run("serve w.karst --listen nonsense"), 2);
    EXPECT_EQ(run("invite w.karst"), 1);
    EXPECT_TRUE(said("until 'karst serve w.karst' has run"));
    ASSERT_EQ(shell("cp w.karst other.karst"), 0);
    start();
    EXPECT_EQ(run("serve other.karst --listen " + address), 1);
    EXPECT_TRUE(said("choose another port with --listen"));
    EXPECT_EQ(run("serve w.karst --listen 127.0.0.1:0"), 1);
    EXPECT_TRUE(said("w.karst"));
    EXPECT_EQ(folder.read("out"), "");
}

TEST_F(Serve, OtherCommandsRefuseAnInvitationAndKeepItsSecret) {
    start();
    for (const char* const form : {"render '{}' -o a.png", "convert '{}' a.vox", "convert demo '{}'",
                                   "check '{}'", "upgrade '{}' flat.lua", "serve '{}'", "invite '{}'"}) {
        EXPECT_EQ(run(fmt::format(fmt::runtime(form), invitation)), 2) << form;
        EXPECT_TRUE(said("not an invitation")) << form;
    }
    for (const char* const form :
         {"edit flat.lua '{}'", "info demo '{}'", "'{}'", "info '{}x'", "info demo --seed '{}'"}) {
        EXPECT_NE(run(fmt::format(fmt::runtime(form), invitation)), 0) << form;
        EXPECT_FALSE(said(InvitationParts(invitation).secret)) << form;
    }
    EXPECT_EQ(run("info " + invitation.substr(std::string_view("karst://").size())), 1);
    EXPECT_FALSE(said(InvitationParts(invitation).secret));
    EXPECT_EQ(edit(invitation, "world:set_data('server.x', '1')"), 1);
    EXPECT_TRUE(said("the server's own"));
    EXPECT_EQ(edit("w.karst", "world:set(0, 0, 0, air)"), 1);
    EXPECT_TRUE(said("invitation"));
}

TEST_F(Serve, GoesOnWhenNobodyTakesItsOutput) {
    start();
    stop();
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    const auto serves_with = [&](const std::string& streams, int x) {
        SCOPED_TRACE(streams);
        server = std::make_unique<Process>(folder, "server",
                                           fmt::format("serve w.karst --listen {} {}", address, streams));
        const std::string script = fmt::format("world:set({}, 0, 0, 'brick')", x);
        EXPECT_TRUE(eventually([&] { return server->has_ended() || edit(invitation, script) == 0; }));
        stop();
        EXPECT_EQ(saved({x, 0, 0}), "brick");
    };
    serves_with("<&- >&- 2>&-", 1);
    serves_with("3<>pipe >pipe 2>pipe 3<&-", 2);  // Its only reader is gone.
    const int full = open((folder / "pipe").c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    while (write(full, "12345678", 8) > 0) {
    }
    serves_with("2>pipe", 3);
    close(full);
    EXPECT_EQ(run("check w.karst"), 0) << folder.read("out");
}

TEST_F(Serve, AScriptReadsWhatItWouldInTheFile) {
    ASSERT_EQ(edit("w.karst", R"(
        local moss = material{ name = 'moss', color = '#228822' }
        world:add(box(2, 8, 150):translate(5000, 4, 0):as(moss))
        world:add(box(4, 4, 4):translate(1024, 2, 1024):as(moss))
        world:set_liquid(-3000, 0, 7, 'water', 0.5)
        world:set(0, -1, 9000, 'brick')
        world:set_data(0, -1, 9000, 'chest')
        world:set_data('rules', 'none')
        world:place_model{ model = model(sphere(2)), name = 'ball', position = {7000, 9, 7000} })"),
              0)
        << folder.read("err");
    const std::string reading = R"(
        local way = world:path({4990, 0, 0}, {5010, 0, 0})
        print(#way > 140, #way, world:get_data(0, -1, 9000), world:get_data('rules'), world:placed_models()[1].name)
        print(world:liquid(-3000, 0, 7), world:liquid_material(-3000, 0, 7), world:get(1023, 1, 1024)))";
    const std::string expected = output_of("w.karst", reading);
    ASSERT_TRUE(expected.starts_with("true")) << expected;
    const std::string region = "1000,-2,1000,1050,9,1050";
    const nlohmann::json voxels = voxels_in("w.karst", region);
    ASSERT_EQ(voxels["voxels"], 50 * 50 * 2 + 64);
    start();
    EXPECT_EQ(output_of(invitation, reading), expected);
    EXPECT_EQ(voxels_in(invitation, region), voxels);
    EXPECT_FALSE(info(invitation).contains("voxels"));
    EXPECT_TRUE(said("--region"));
    ASSERT_EQ(edit(invitation, "world:set_data(0, -1, 9000, nil)"), 0);
    EXPECT_EQ(output_of(invitation, "print(world:get_data(0, -1, 9000))"), "nil\n");
}

TEST_F(Serve, InfoCountsAWorldThatEndsAndListsThePlayers) {
    folder.write("ball.lua", "return scene{ shape = sphere(9) }");
    ASSERT_EQ(run("convert ball.lua w.karst --force"), 0);
    ASSERT_EQ(edit("w.karst", "world:add(box(2, 2, 2):translate(300, 0, 0))"), 0);
    nlohmann::json expected = info("w.karst");
    expected["players"] = {{{"name", "Ann"}, {"may_edit", true}, {"position", nullptr}}};
    start("--max-clients 2");
    ASSERT_TRUE(client("Ann", "print('here') world:simulate(1000)").says("here"));
    EXPECT_EQ(info(invitation), expected);
    ASSERT_TRUE(server->says("\"Info\" left"));
    ASSERT_TRUE(client("Bob", "print('here') world:simulate(1000)").says("here"));
    EXPECT_EQ(run(fmt::format("info '{}'", invitation)), 1);
    EXPECT_TRUE(said("full"));
}

TEST_F(Serve, AScriptMeetsAnothersMaterialsAndUndoesOnlyItsOwn) {
    start();
    Process& ann = client("Ann", R"(
        world:set(1, 0, 0, material{ name = 'amber' })
        world:commit()
        print('ready')
        while world:get(2, 0, 0) == air do world:simulate(0.02) end
        world:set(3, 0, 0, material{ name = 'ash' })
        world:set(4, 0, 0, 'birch')
        print(world:get(2, 0, 0), world:undo(), world:undo(), world:undo(), world:get(1, 0, 0) == air)
        world:redo()
        world:redo())");
    ASSERT_TRUE(ann.says("ready"));
    ASSERT_EQ(edit(invitation, "assert(not world:undo()) world:set(2, 0, 0, material{ name = 'birch' })"), 0)
        << folder.read("err");
    EXPECT_EQ(ann.wait(), 0) << ann.err();
    EXPECT_EQ(ann.out(), "ready\nbirch\ttrue\ttrue\tfalse\ttrue\n");
    // The server is still running, so this also shows that a commit is on the disk when it returns.
    int x = 0;
    for (const char* const name : {"amber", "birch", "ash", "birch"}) EXPECT_EQ(saved({++x, 0, 0}), name);
}

TEST_F(Serve, UndoingATrenchKeepsThePondsWater) {
    start();
    EXPECT_EQ(output_of(invitation, R"(
        local function water(last_z)
            local sum = 0
            for x = 0, 9 do for y = -4, -1 do for z = 0, last_z do sum = sum + world:liquid(x, y, z) end end end
            return sum
        end
        world:carve(box(10, 4, 10):translate(5, -2, 5))
        world:add(box(10, 4, 10):translate(5, -2, 5):as('water'))
        world:commit()
        world:carve(box(10, 4, 4):translate(5, -2, 12))
        repeat world:simulate(0.2) until water(9) < 300
        world:undo()
        world:simulate(0.2)
        local undone = water(9)
        world:redo()
        world:simulate(0.2)
        print(undone == 400, water(13) == 400))"),
              "true\ttrue\n");
}

TEST_F(Serve, SimulatesWhatAClientSetOffAfterItHasLeft) {
    ASSERT_EQ(edit("w.karst", "world:add(box(2, 12, 2):translate(920, 6, 0):as('brick'))"), 0);
    start();
    ASSERT_EQ(edit(invitation, R"(
        world:carve(box(1, 20, 1):translate(900.5, -10, 0.5))
        world:set_liquid(900, -1, 0, 'water')
        world:carve(box(4, 2, 4):translate(920, 1, 0))
        world:simulate(0))"),
              0);
    EXPECT_TRUE(eventually([&] {
        return output_of(invitation, "print(world:liquid(900, -20, 0), world:get(920, 11, 0) == air)") ==
               "1\ttrue\n";
    }));
    // It waits for far longer than its limit.
    EXPECT_EQ(edit(invitation, R"(
        world:carve(box(1, 10, 1):translate(900.5, -25, 0.5))
        for _ = 1, 100 do
            world:simulate(0.5)
            if world:liquid(900, -30, 0) == 1 then return end
        end
        error('the water stayed'))",
                   "--time-limit 0.05"),
              0)
        << folder.read("err");
}

TEST_F(Serve, WhatIsBuiltInTheAirStaysUnlessItsScriptSimulates) {
    start();
    ASSERT_EQ(edit(invitation, "world:set(3, 20, 3, 'brick')"), 0) << folder.read("err");
    EXPECT_EQ(edit(invitation, R"(
        world:set(9, 20, 3, 'brick')
        for _ = 1, 600 do
            world:simulate(0.1)
            if world:get(9, 20, 3) == air then return end
        end
        error('it hangs in the air'))"),
              0)
        << folder.read("err");
    stop();
    EXPECT_EQ(saved({3, 20, 3}), "brick");
}

TEST_F(Serve, WhatIsBuiltInTheAirFallsWhereNothingWasLoaded) {
    // The demo's chunks are slow to make, so they load over many ticks.
    ASSERT_EQ(run("convert demo w.karst --force"), 0);
    start();
    EXPECT_EQ(edit(invitation, R"(
        world:add(sphere(20):translate(0, 60, 0):as('stone'))
        world:add(sphere(3):translate(3000, 545, 0):as('stone'))
        for _ = 1, 600 do
            world:simulate(0.1)
            if world:get(0, 79, 0) == air and world:get(3000, 547, 0) == air then return end
        end
        error('one hangs in the air'))"),
              0)
        << folder.read("err");
}

/// Prints the materials of all the voxels that the next test's scripts reach.
constexpr const char* list_voxels = R"(
    for x = -12, 11 do for y = -12, -1 do
        local row = {}
        for z = -12, 11 do row[#row + 1] = tostring(world:get(x, y, z)) end
        print(table.concat(row, ' '))
    end end)";

TEST_F(Serve, ClientsThatEditAtOnceEndWithTheSavedVoxels) {
    constexpr int count = 4;
    start();
    for (int n = 1; n <= count; ++n) {
        client(fmt::format("c{}", n),
               fmt::format(R"(
            local function meet(step)
                world:set_data(step .. seed, 'x')
                world:commit()
                for n = 1, {} do while not world:get_data(step .. n) do world:simulate(0.02) end end
            end
            local own = material{{ name = 'paint ' .. seed }}
            meet('start')
            for i = 1, 15 do
                world:paint(sphere(4):translate(math.random(-8, 8), math.random(-8, 0), math.random(-8, 8)), own)
                if i % 4 == 0 then world:undo() else world:commit() end
            end
            meet('end') {})",
                           count, list_voxels),
               fmt::format("--seed {}", n));
    }
    for (Process& editor : clients) ASSERT_EQ(editor.wait(), 0) << editor.err();
    stop();
    const std::string expected = output_of("w.karst", list_voxels);
    for (int n = 1; n <= count; ++n) EXPECT_TRUE(contains(expected, fmt::format("paint {}", n)));
    for (const Process& editor : clients) EXPECT_TRUE(editor.out() == expected);
}

TEST_F(Serve, AKilledServerLosesNoConfirmedCommit) {
    start();
    // Client z lays a row of bricks, and prints how many are confirmed. At the end it counts the other's.
    for (const int z : {0, 1}) {
        client(fmt::format("c{}", z), R"(
            local x = 0
            while not world:get_data('stop') do
                world:set(x, -1, seed, 'brick')
                world:commit()
                x = x + 1
                print(x)
            end
            world:set_data('laid' .. seed, tostring(x))
            world:commit()
            while not world:get_data('laid' .. 1 - seed) do world:simulate(0.02) end
            for i = 0, tonumber(world:get_data('laid' .. 1 - seed)) - 1 do
                assert(tostring(world:get(i, -1, 1 - seed)) == 'brick')
            end)",
               fmt::format("--seed {} --timeout 120", z));
    }
    const auto confirmed = [&](int z) {
        return static_cast<int>(std::ranges::count(clients[z].out(), '\n'));
    };
    std::mt19937 random(27);
    for (int round = 0; round < 4; ++round) {
        for (const int z : {0, 1}) {
            const int before = confirmed(z);
            ASSERT_TRUE(eventually([&] { return confirmed(z) > before + 1 || clients[z].has_ended(); }));
            ASSERT_FALSE(clients[z].has_ended()) << clients[z].err();
        }
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 100'000));
        server->signal(SIGKILL);
        ASSERT_EQ(server->wait(), -1);
        // A copy is read, so that the next server meets all that this one left.
        ASSERT_EQ(shell("rm -rf copy && mkdir copy && cp w.karst* copy"), 0);
        World world = must(World::open(folder / "copy/w.karst", {.discard_unsaved = true}));
        Edit file = world.edit();
        for (const int z : {0, 1}) {
            for (int x = confirmed(z) - 1; x >= 0; --x)
                ASSERT_EQ(must(file.get({x, -1, z})), world.scene().materials.find("brick"))
                    << round << ": " << x;
        }
        start();
    }
    ASSERT_EQ(edit(invitation, "world:set_data('stop', 'x')"), 0) << folder.read("err");
    for (Process& editor : clients) EXPECT_EQ(editor.wait(), 0) << editor.err();
}

TEST_F(Serve, AClientGivesUpOnAServerThatIsGoneOrSilent) {
    for (const auto& [signal, words] :
         {std::pair(SIGKILL, "been gone for 1 s"), std::pair(SIGSTOP, "for 1 s")}) {
        start();
        Process& editor = client(fmt::format("c{}", signal), R"(
            for x = 0, 1e6 do world:set(x, -1, 0, 'brick') world:commit() print('done') end)",
                                 "--timeout 1");
        // A busy machine may reach the timeout sooner.
        static_cast<void>(editor.says("done"));
        const bool was_running = !editor.has_ended();
        server->signal(signal);
        EXPECT_EQ(editor.wait(), 1);
        EXPECT_TRUE(editor.says(was_running ? words : "for 1 s"));
        server.reset();
    }
    EXPECT_EQ(run(fmt::format("info '{}'", invitation)), 1);
    EXPECT_TRUE(said("connect"));
}

TEST_F(Serve, RefusesAWrongSecretOrFingerprint) {
    start();
    for (const auto& [part, words] : {std::pair(&InvitationParts::secret, "invitation"),
                                      std::pair(&InvitationParts::fingerprint, "fingerprint")}) {
        InvitationParts wrong(invitation);
        char& letter = (wrong.*part)[3];
        letter = letter == 'a' ? 'b' : 'a';
        EXPECT_EQ(edit(wrong.text(), "print('in') world:set(0, 0, 0, 'brick')"), 1);
        EXPECT_TRUE(said(words));
        EXPECT_FALSE(said(wrong.secret));
        EXPECT_EQ(folder.read("out"), "");
    }
    stop();
    EXPECT_FALSE(contains(server->err(), "joined"));
}

TEST_F(Serve, InvitationsCanOnlyLookOrBeRevokedWhileItRuns) {
    start();
    ASSERT_EQ(run("invite w.karst --new --look-only"), 0) << folder.read("err");
    const std::string looking = first_line(folder.read("out"));
    ASSERT_EQ(run("invite w.karst --new"), 0);
    const std::string owner = std::exchange(invitation, first_line(folder.read("out")));
    ASSERT_EQ(run("invite w.karst"), 0);
    EXPECT_TRUE(folder.read("out").starts_with(fmt::format("1 edit {}\n2 look ", owner)))
        << folder.read("out");
    EXPECT_TRUE(folder.read("out").ends_with(fmt::format("3 look {}\n4 edit {}\n", looking, invitation)));

    // A new invitation works at once.
    EXPECT_EQ(output_of(looking, "print(world:get(0, -1, 0))"), "stone\n");
    EXPECT_EQ(edit(looking, "world:set(0, -1, 0, 'brick')\nworld:commit()\nprint('saved')"), 1);
    EXPECT_TRUE(said("e.lua:2: the server refused: "));
    EXPECT_EQ(folder.read("out"), "");
    EXPECT_EQ(edit(looking, "world:set(0, -1, 0, 'brick')"), 1);

    Process& guest = client("Guest", "print('here') world:simulate(1000)");
    ASSERT_TRUE(guest.says("here"));
    ASSERT_EQ(run("invite w.karst --revoke 4"), 0) << folder.read("err");
    EXPECT_EQ(guest.wait(), 1);
    EXPECT_EQ(edit(invitation, "world:set(0, -1, 0, 'brick')"), 1);
    EXPECT_EQ(run(fmt::format("invite w.karst --revoke '{}'", invitation)), 1);
    EXPECT_EQ(output_of(owner, "print(world:get(0, -1, 0))"), "stone\n");
}

TEST_F(Serve, AClientThatStopsReadingDoesNotGrowTheServer) {
    start();
    // Data by key goes to every client and is no step of undo, so nothing else makes the server grow.
    const auto write_noise = [&](int commits) {
        ASSERT_EQ(edit(invitation, fmt::format(R"(
            local words = {{}}
            for i = 1, 80000 do words[i] = string.pack('j', math.random(0)) end
            local noise = table.concat(words)
            for i = 1, {} do
                world:set_data('noise', noise:sub(i, i + 600000))
                world:set_data('count', tostring(i))
                world:commit()
            end)",
                                               commits)),
                  0)
            << folder.read("err");
    };
    for (const char* const name : {"Ann", "Bob", "Cy"}) {
        Process& reader =
            client(name, "print('here') repeat world:simulate(0.05) until world:get_data('count') == '30'",
                   "--timeout 600");
        ASSERT_TRUE(reader.says("here"));
    }
    write_noise(4);
    for (Process& reader : clients) reader.signal(SIGSTOP);
    [[maybe_unused]] const long before = server->resident_kib();
    write_noise(30);
#ifndef __SANITIZE_ADDRESS__  // It holds freed memory back.
    // Each of the three has missed 18 MB.
    EXPECT_LT(server->resident_kib() - before, 10'000);
#endif
    for (Process& reader : clients) reader.signal(SIGCONT);
    for (Process& reader : clients) EXPECT_EQ(reader.wait(), 0) << reader.err();
}

}  // namespace
}  // namespace karst::test
