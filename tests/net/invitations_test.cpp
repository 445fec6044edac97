// The text of invitations, revoking them, and the file of keys.
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <iostream>
#include <set>

#include "net/loopback.h"
#include "net/transport/key_file.h"
#include "net/transport/socket.h"
#include "support/scratch_folder.h"

// NOLINTBEGIN(misc-const-correctness): clang-tidy 19 misses all changes to variables in some of these tests.
namespace karst::test {
namespace {

using net::Access;
namespace fs = std::filesystem;

TEST(Invitations, AreSafeInAShellAndNameThePublicAddress) {
    const std::vector<std::pair<std::string, std::string>> fronts{
        {"play.example:4000", "karst://play.example:4000"}, {"[2001:db8::1]:80", "karst://2001:db8::1:80"}};
    for (const auto& [address, front] : fronts) {
        const std::string text = must(must(net::Listener::open({.public_address = address})).invitation());
        EXPECT_EQ(InvitationParts(text).front, front);
        EXPECT_EQ(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789:/."), std::string::npos);
        EXPECT_EQ(to_text(must(net::transport::parse_invitation(text)).server), address);
    }
    net::Listener listener = must(net::Listener::open({.public_address = "localhost:0"}));
    EXPECT_EQ(join(listener, must(listener.invitation())).invitation, 1);
}

TEST(Invitations, NameTheMachineInPlaceOfAWildcard) {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    for (const char* const wildcard : {"0.0.0.0", "::"})
        EXPECT_EQ(to_text(must(net::transport::reachable_address({wildcard, 5}))),
                  std::string(name.data()) + ":5");
}

TEST(Invitations, LastInTheFileThatTheyAreSavedAs) {
    const ScratchFolder folder;
    must(net::Listener::open({.keys = folder / "second"}));  // Another server's.
    net::Listener listener = must(net::Listener::open());
    const std::string kept = must(listener.invite());
    const std::string revoked = must(listener.invite());
    Joined ends = join(listener, kept);
    must(listener.save_keys_as(folder / "first"));
    EXPECT_EQ(fs::status(folder / "first").permissions(), fs::perms::owner_read | fs::perms::owner_write);
    must(net::revoke_invitation(folder / "first", revoked));
    must(listener.save_keys_as(folder / "second"));

    folder.write("notes", "mine");
    EXPECT_TRUE(is_error(listener.save_keys_as(folder / "notes"), ErrorCode::wrong_format, "keys"));
    EXPECT_EQ(folder.read("notes"), "mine");
    must(listener.invite(Access::look));
    EXPECT_TRUE(carries_packets(ends));
    EXPECT_EQ(must(net::list_invitations(folder / "first")).size(), 1U);

    net::Listener next = must(net::Listener::open({.keys = folder / "second"}));
    const std::string front = InvitationParts(must(next.invitation())).front;
    const auto at_next = [&](const std::string& text) {
        InvitationParts parts(text);
        parts.front = front;
        return parts.text();
    };
    EXPECT_EQ(join(next, at_next(kept)).invitation, 1);
    EXPECT_EQ(refusal(next, at_next(revoked)).code, ErrorCode::denied);
    EXPECT_EQ(must(net::list_invitations(folder / "second")).size(), 2U);
}

TEST(Invitations, ReadTheSameWhenPastedWithSpaces) {
    net::Listener listener = must(net::Listener::open());
    const std::string pasted = " \t" + must(listener.invitation()) + " \r\n";
    EXPECT_TRUE(net::is_invitation(pasted));
    Joined ends = join(listener, pasted);
    EXPECT_TRUE(carries_packets(ends));
    EXPECT_TRUE(listener.revoke(pasted));
    for (const char* const file : {"", " ", "karst", "world.karst", "a/karst://b"})
        EXPECT_FALSE(net::is_invitation(file));
}

TEST(Invitations, ThatAreMalformedAreRefusedAndNotQuoted) {
    const std::string text = must(must(net::Listener::open()).invitation());
    const InvitationParts parts(text);
    const std::string end = "/" + parts.fingerprint + "/" + parts.secret;
    std::vector<std::string> all{text + "0", text + "/", text + " x", "x" + text,
                                 text.substr(0, text.size() - 2) + "-1"};
    for (const char* const server : {"", "a", ":1", "a:", "a:0", "a:65536", "a:-1", "a:+1", "a:b:1", "a b:1",
                                     "$(a):1", "[]:1", "\x1b:1"})
        all.push_back(std::string("karst://").append(server).append(end));
    for (std::size_t size = 0; size < text.size(); ++size) all.push_back(text.substr(0, size));
    for (const std::string& bad : all) {
        const Result<net::Connector> made = net::connector(bad);
        ASSERT_TRUE(is_error(made, ErrorCode::invalid_argument, "invitation")) << bad;
        EXPECT_EQ(made.error().message.find(parts.secret.substr(0, 8)), std::string::npos);
    }
}

TEST(Invitations, NeedAddressesThatAreWellFormed) {
    for (const char* const bad :
         {"", "4000", "127.0.0.1", "127.0.0.1:65536", "127.0.0.1:x", "[::1]", "karst://a:1/b/c"})
        EXPECT_TRUE(is_error(net::Listener::open({.address = bad}), ErrorCode::invalid_argument, "HOST:PORT"))
            << bad;
    EXPECT_TRUE(
        is_error(net::Listener::open({.address = "a.example:0"}), ErrorCode::invalid_argument, "IP address"));
    EXPECT_TRUE(is_error(net::Listener::open({.public_address = "a;b:1"}), ErrorCode::invalid_argument,
                         "public address"));
}

TEST(Invitations, HaveTheirOwnAccessAndAreRevokedAlone) {
    net::Listener listener = must(net::Listener::open());
    const std::string look = must(listener.invitation(Access::look));
    const std::string edit = must(listener.invitation());
    const std::string guest = must(listener.invite());
    EXPECT_EQ(must(listener.invitation()), edit);
    EXPECT_EQ((std::set{look, edit, guest}).size(), 3U);
    Joined looker = join(listener, look);
    Joined editor = join(listener, edit);
    std::array guests{join(listener, guest), join(listener, guest)};
    EXPECT_EQ(looker.access, Access::look);
    EXPECT_EQ(editor.access, Access::edit);
    ASSERT_TRUE(carries_packets(guests[0]));
    guests[0].client->send(net::Packet{1});

    ASSERT_TRUE(listener.revoke(guest));
    for (const Joined& ends : guests) {
        ends.link->send(net::Packet{2});
        EXPECT_TRUE(is_error(ends.link->receive(), ErrorCode::denied, "revoked"));
        const Ending ending = read_to_end(*ends.client);
        EXPECT_TRUE(ending.packets.empty());
        EXPECT_TRUE(is_error(ending.error, ErrorCode::denied, "revoked"));
    }
    EXPECT_TRUE(is_error(refusal(listener, guest), ErrorCode::denied, "revoked"));
    EXPECT_TRUE(carries_packets(looker) && carries_packets(editor));
    EXPECT_TRUE(is_error(listener.revoke(guest), ErrorCode::not_found, "revoked already"));
    EXPECT_TRUE(is_error(must(net::Listener::open()).revoke(edit), ErrorCode::not_found, "another server"));
}

class KeyFile : public testing::Test {
protected:
    [[nodiscard]] net::Listener open() const { return must(net::Listener::open({.keys = path})); }

    ScratchFolder folder;
    fs::path path = folder / "keys";
};

TEST_F(KeyFile, KeepsTheKeyTheInvitationsAndTheLastAddress) {
    EXPECT_TRUE(is_error(net::list_invitations(path), ErrorCode::not_found, path.string()));
    EXPECT_TRUE(is_error(net::add_invitation(path, Access::edit), ErrorCode::not_found, path.string()));
    const std::string first = must(open().invitation());
    const net::Invitation second = must(net::add_invitation(path, Access::look));
    EXPECT_EQ(InvitationParts(second.text).front, InvitationParts(first).front);

    net::Listener listener = open();
    const std::vector<net::Invitation> all = must(net::list_invitations(path));
    ASSERT_EQ(all.size(), 2U);
    EXPECT_EQ(all[0].text, must(listener.invitation()));
    EXPECT_EQ(all[0].text.substr(all[0].text.size() - 97), first.substr(first.size() - 97));
    EXPECT_EQ(join(listener, all[1].text).access, Access::look);

    EXPECT_TRUE(net::revoke_invitation(path, second.text));  // It has the old port.
    EXPECT_TRUE(is_error(net::revoke_invitation(path, "2"), ErrorCode::not_found, "number 2"));
    EXPECT_EQ(must(net::add_invitation(path, Access::look)).number, 3);
    EXPECT_EQ(folder.file_count(), 1);
}

// The key is the first of RFC 8032's examples. sha256sum gave the two hashes, the fingerprint from the RFC's
// public key.
TEST_F(KeyFile, OfVersion1IsRead) {
    folder.write("keys",
                 "karst keys 1\n"
                 "key 9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60\n"
                 "address [::1]:4000\n"
                 "next 8\n"
                 "invitation 7 look 000102030405060708090a0b0c0d0e0f\n"
                 "sha256 6b85c4c5f70dd7af391e6057d4d49f279a0a4eb7f52855f637c9d20b987bd301\n");
    const std::vector<net::Invitation> all = must(net::list_invitations(path));
    ASSERT_EQ(all.size(), 1U);
    EXPECT_EQ(all[0].number, 7);
    EXPECT_EQ(all[0].access, Access::look);
    EXPECT_EQ(all[0].text,
              "karst://::1:4000/06e3fd8fda29bb60ab59557de61edb0aecdb231134be30e75b455f8e1b792fa9/"
              "000102030405060708090a0b0c0d0e0f");
}

TEST_F(KeyFile, IsForItsOwnerAlone) {
    const mode_t mask = umask(0);
    const net::Listener listener = open();
    const fs::perms at_first = fs::status(path).permissions();
    fs::permissions(path, fs::perms::all);
    const bool given_away = chown(path.c_str(), 1234, 1234) == 0;
    EXPECT_TRUE(net::add_invitation(path, Access::edit));
    umask(mask);
    EXPECT_EQ(at_first, fs::perms{0600});
    EXPECT_EQ(fs::status(path).permissions(), fs::perms{0600});
    struct stat status{};
    stat(path.c_str(), &status);
    EXPECT_EQ(status.st_uid, given_away ? 1234 : geteuid());
}

TEST_F(KeyFile, ThatIsDamagedOrNewerIsLeftAlone) {
    const std::string secret = InvitationParts(must(open().invitation())).secret;
    const std::string good = folder.read("keys");
    std::string flipped = good;
    flipped[20] = flipped[20] == '0' ? '1' : '0';
    const std::vector<std::pair<std::string, ErrorCode>> cases{
        {flipped, ErrorCode::damaged},
        {good.substr(0, good.find("sha256")), ErrorCode::damaged},
        {"karst keys 2\n" + secret, ErrorCode::unsupported},
        {"", ErrorCode::wrong_format},
        {secret, ErrorCode::wrong_format}};
    for (const auto& [text, code] : cases) {
        folder.write("keys", text);
        const Result<net::Listener> opened = net::Listener::open({.keys = path});
        ASSERT_TRUE(is_error(opened, code, path.string()));
        EXPECT_EQ(opened.error().message.find(secret), std::string::npos);
        EXPECT_TRUE(is_error(net::add_invitation(path, Access::edit), code, path.string()));
        EXPECT_TRUE(is_error(net::revoke_invitation(path, "1"), code, path.string()));
        EXPECT_EQ(folder.read("keys"), text);
    }
    for (std::size_t size = 0; size < good.size(); ++size)
        EXPECT_FALSE(net::transport::decode_keys(good.substr(0, size)));
}

TEST_F(KeyFile, NeedsMoreThanAValidChecksum) {
    const auto decode = [](const std::string& rest) {
        return net::transport::decode_keys(net::transport::with_checksum(
            std::string("karst keys 1\nkey ").append(64, 'a').append("\naddress a:1\n").append(rest)));
    };
    const auto grant = [](const char* fields) {
        return std::string("invitation ").append(fields).append(" ").append(32, 'b').append("\n");
    };
    EXPECT_TRUE(decode("next 3\n" + grant("1 edit") + grant("2 look")));
    const std::vector<std::string> bad{"next 2\n" + grant("2 edit"),
                                       "next 3\n" + grant("1 edit") + grant("1 edit"),
                                       "next 3\n" + grant("1 all"),
                                       "next 3\n" + grant("0 edit"),
                                       grant("1 edit"),
                                       std::string("next 0\n"),
                                       std::string("next 1\nmore\n")};
    for (const std::string& rest : bad)
        EXPECT_TRUE(is_error(decode(rest), ErrorCode::damaged, "damaged")) << rest;
}

TEST_F(KeyFile, HoldsAsManyInvitationsAsItAllows) {
    net::transport::Keys keys = net::transport::Keys::generate({"a", 1});
    keys.next_number = 2'000'000'000;
    for (int i = 0; i < 9'999; ++i) keys.add(Access::edit);
    folder.write("keys", encode_keys(keys));
    EXPECT_TRUE(net::add_invitation(path, Access::edit));
    EXPECT_TRUE(is_error(net::add_invitation(path, Access::edit), ErrorCode::too_large, "10000"));
}

TEST_F(KeyFile, ChangesReachARunningListener) {
    net::Listener listener = open();
    Joined stays = join(listener, must(listener.invitation()));
    const net::Invitation added = must(net::add_invitation(path, Access::look));
    const Joined goes = join(listener, added.text);  // There is no moment in which it is refused.
    EXPECT_EQ(goes.invitation, added.number);

    ASSERT_TRUE(net::revoke_invitation(path, std::to_string(added.number)));
    const Ending ending = read_to_end(*goes.client, [&] {
        EXPECT_TRUE(listener.accept().empty());
        std::ignore = goes.link->receive();
    });
    EXPECT_TRUE(is_error(ending.error, ErrorCode::denied, "revoked"));
    EXPECT_TRUE(carries_packets(stays));

    const std::string brief = must(listener.invite());
    ASSERT_TRUE(net::revoke_invitation(path, brief));
    EXPECT_TRUE(is_error(refusal(listener, brief), ErrorCode::denied, "revoked"));
}

TEST_F(KeyFile, ThatIsSpoiltUnderAListenerChangesNothing) {
    net::Listener listener = open();
    const std::string invitation = must(listener.invitation());
    folder.write("keys", "karst keys 1\n");
    EXPECT_EQ(join(listener, invitation).invitation, 1);
    EXPECT_TRUE(is_error(listener.invite(), ErrorCode::damaged, "damaged"));

    fs::remove(path);
    InvitationParts foreign(invitation);
    foreign.secret = InvitationParts(must(open().invitation())).secret;
    EXPECT_EQ(refusal(listener, foreign.text()).code, ErrorCode::denied);
    EXPECT_EQ(join(listener, invitation).invitation, 1);
    EXPECT_TRUE(is_error(listener.invite(), ErrorCode::conflict, "another server's key"));
}

TEST_F(KeyFile, ReadsWholeWhileItIsBeingReplaced) {
    must(open().invitation());
    std::atomic<bool> done = false;
    const std::jthread writer([&] {
        for (int i = 0; i < 60; ++i) EXPECT_TRUE(net::add_invitation(path, Access::look));
        done = true;
    });
    while (!done) ASSERT_TRUE(net::transport::read_keys(path));
}

/// Adds four invitations and revokes the last, and records the others in a file of its own.
bool change_keys_as_child(const ScratchFolder& folder, int child) try {
    net::Listener listener = must(net::Listener::open({.keys = folder / "keys"}));
    std::string kept;
    for (int i = 0; i < 3; ++i) kept += must(listener.invite());
    must(listener.revoke(must(listener.invite())));
    folder.write(std::to_string(child), kept);
    return true;
} catch (const Exception& exception) {
    std::cerr << exception.what() << '\n';
    return false;
}

TEST_F(KeyFile, LosesNothingWhenProcessesMakeAndChangeItAtOnce) {
    std::array<pid_t, 5> children{};
    for (int child = 0; child < 5; ++child) {
        children[child] = fork();
        if (children[child] == 0) _exit(change_keys_as_child(folder, child) ? 0 : 1);
    }
    std::string kept;
    for (int child = 0; child < 5; ++child) {
        int status = -1;
        waitpid(children[child], &status, 0);
        EXPECT_EQ(status, 0);
        kept += folder.read(std::to_string(child));
    }
    const std::vector<net::Invitation> all = must(net::list_invitations(path));
    EXPECT_EQ(all.size(), 15U);
    for (const net::Invitation& each : all)
        EXPECT_NE(kept.find(each.text.substr(each.text.size() - 97)), std::string::npos);
}

}  // namespace
}  // namespace karst::test
// NOLINTEND(misc-const-correctness)
