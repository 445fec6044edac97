// The sandbox's real window as a guest and as a host, on loopback.
#include <atomic>
#include <mutex>
#include <thread>

#include "app/window.h"
#include "karst/net/client.h"
#include "karst/net/server.h"
#include "karst/net/transport.h"

namespace karst::test {
namespace {

/// The lawn, served on loopback by a thread of its own. Hold `mutex` to use it, or to stall it.
class LawnServer {
public:
    LawnServer() : world(must(World::create(scene()))), server(must(net::Server::create(world))) {}
    LawnServer(const LawnServer&) = delete;
    LawnServer& operator=(const LawnServer&) = delete;
    ~LawnServer() {
        done_ = true;
        thread_.join();
    }

    [[nodiscard]] std::string invitation(net::Access access) {
        const std::scoped_lock lock(mutex);
        return must(listener_.invitation(access));
    }
    [[nodiscard]] MaterialId at(VoxelPos p) {
        const std::scoped_lock lock(mutex);
        return must(world.edit().get(p));
    }

    static constexpr MaterialId red = 1, green = 2, blue = 3;
    std::mutex mutex;
    World world;
    net::Server server;
    std::string chat;

private:
    static Scene scene() {
        Scene scene;
        for (const glm::vec3 color : {glm::vec3(0.7, 0.02, 0.02), {0.02, 0.5, 0.02}, {0.02, 0.02, 0.6}})
            must(scene.materials.add({.name = std::to_string(scene.materials.size()), .color = color}));
        scene.shape = field::union_of({field::plane(0).as(green), field::plane(-2).as(blue)});
        scene.camera = Camera{.eye = {0, 40, 0.01}, .target = {0, 0, 0}, .fov_deg = 60};
        return scene;
    }

    void serve() {
        while (!done_) {
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
            const std::scoped_lock lock(mutex);
            for (net::Arrival& arrival : listener_.accept())
                server.add(std::move(arrival.link), arrival.access);
            for (const net::Event& event : server.update(0.02)) {
                if (event.kind == net::Event::Kind::chat) chat += event.text;
            }
            world.update();
        }
    }

    net::Listener listener_ = must(net::Listener::open());
    std::atomic<bool> done_ = false;
    std::thread thread_{[this] { serve(); }};
};

TEST_F(WindowOnTheGpu, JoinsEditsUndoesChatsAndWaitsForTheServerBeforeItQuits) {
    constexpr VoxelPos in_hole{0, -3, 0};
    LawnServer served;
    start(fmt::format("'{}' --name 'Ann##%s' --renderer blocks", served.invitation(net::Access::edit)));
    expect_hue(middle, Hue::green);
    send("key 2");
    click(middle);
    desktop->wait_until("the hole", [&] { return served.at(in_hole) == air; });
    {
        const std::scoped_lock lock(served.mutex);
        ASSERT_EQ(served.server.players().size(), 1u);
        EXPECT_EQ(served.server.players()[0].name, "Ann##%s");
        Edit edit = served.world.edit();
        must(edit.add(field::box_of({{6, 0, -3}, {12, 1, 3}}).as(LawnServer::red)));
        must(served.world.commit(edit));
    }
    expect_hue(beside, Hue::red);
    send("key ctrl+z");
    desktop->wait_until("the undo", [&] { return served.at(in_hole) == LawnServer::blue; });
    EXPECT_EQ(served.at({8, 0, 0}), LawnServer::red);

    // None of these keys may choose a tool or move the camera.
    constexpr glm::ivec2 in_chat_line{500, 503};
    send("key Return");
    expect_hue(in_chat_line, Hue::none);
    send("sleep 1 type '1 %n##wave'");
    send("key Return");
    desktop->wait_until("the chat", [&] {
        const std::scoped_lock lock(served.mutex);
        return served.chat == "1 %n##wave";
    });
    expect_hue(in_chat_line, Hue::green);
    {
        const std::scoped_lock stall(served.mutex);
        click(middle);
        desktop->wait_for_title("Shared world*");
        send("key ctrl+q");
        expect_dialog();
    }
    EXPECT_EQ(desktop->finish(), 0);
    EXPECT_EQ(folder.read("err"), "");
    EXPECT_EQ(served.at(in_hole), air);
    EXPECT_FALSE(std::filesystem::exists(folder / "karst/autosave"));
    const std::scoped_lock lock(served.mutex);
    EXPECT_EQ(must(served.world.data("karst.view")), "");
}

TEST_F(WindowOnTheGpu, HostsShowsAGuestAndKeepsTheirWorkThroughACrash) {
    start("lawn.lua --host 127.0.0.1:0 --renderer blocks");
    const std::string printed = folder.read("out");
    net::Client guest = must(net::Client::join(must(net::connector(printed.substr(0, printed.find('\n'))))));
    const auto wait_until = [&](const std::string& what, const std::function<bool()>& holds) {
        desktop->wait_until(what, [&] {
            must(guest.update(0.05));
            if (World* const world = guest.world()) world->update();
            return holds();
        });
    };
    wait_until("the world", [&] { return guest.world() != nullptr && guest.players().size() == 2; });
    World& world = *guest.world();
    must(world.add_loader({.view_distance = 64, .chunks_across = 2}));
    EXPECT_EQ(guest.players()[0].name, "Host");

    // The guest's camera hangs just under the host's, and shows it its lens.
    const glm::vec3 lawn_color = desktop->color_at(middle);
    must(guest.set_viewpoint({0, 38, 0}, {0, 1, 0}));
    wait_until("the figure", [&] {
        return guest.caught_up() && glm::distance(desktop->color_at(middle), lawn_color) > 60;
    });
    EXPECT_EQ(desktop->title(), "lawn.lua - Karst");

    Edit edit = world.edit();
    must(edit.carve(field::box_of({{6, -3, -3}, {12, 0, 3}})));
    must(world.commit(edit));
    wait_until("the confirmation", [&] { return guest.last_confirmed() == guest.last_request(); });
    expect_hue(beside, Hue::blue);
    desktop->wait_for_title("lawn.lua*");
    desktop->sandbox().stop(true);

    int autosaves = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder / "karst/autosave")) {
        if (entry.path().extension() != ".karst") continue;
        World kept = must(World::open(entry.path(), {.read_only = true}));
        EXPECT_EQ(name_at(kept, {8, -1, 0}), "air");
        EXPECT_TRUE(kept.scene().models.models().empty());
        ++autosaves;
    }
    EXPECT_EQ(autosaves, 1);
}

TEST_F(WindowOnTheGpu, InvitationsFollowAHostedWorldToEachNewFile) {
    start("lawn.lua --host 127.0.0.1:0 --renderer blocks");
    const std::string printed = folder.read("out");
    expect_hue(middle, Hue::green);
    for (const std::string name : {"first.karst", "second.karst"}) {
        answer_prompt("ctrl+shift+s", name);
        desktop->wait_for_title(name);
    }
    quit();
    for (const std::string name : {"first.karst", "second.karst"}) {
        EXPECT_EQ(must(net::list_invitations(folder / (name + "-keys"))).at(0).text,
                  printed.substr(0, printed.find('\n')));
    }
}

}  // namespace
}  // namespace karst::test
