// The feed of changes, and changes from other worlds.
#include "c/handles.h"

using namespace karst;
using namespace karst::c;

static_assert(KARST_REMOTE_AUTHOR == remote_author.number);

karst_result karst_feed_create(karst_world world, bool with_bytes, karst_feed* feed) {
    return answer([&] {
        karst_feed& result = output(feed, "feed");
        const Turn turn(world);
        result = turn.add(FeedPart{turn.world().follow(), with_bytes});
    });
}

karst_result karst_feed_read(karst_feed feed, const karst_change** changes, size_t* count) {
    return answer([&] {
        const ListOutput list(changes, count, "changes");
        const PartTurn<FeedPart> turn(feed);
        std::ranges::move(turn->cursor.read(), std::back_inserter(turn->unread));
        const std::size_t size = turn->unread.size();
        turn->changes.clear();
        turn->boxes.assign(size, {});
        turn->bytes.assign(size, {});
        for (std::size_t i = 0; i < size; ++i) {
            const Change& change = *turn->unread[i];
            std::vector<karst_box>& boxes = turn->boxes[i];
            std::vector<std::uint8_t>& bytes = turn->bytes[i];
            for (const Box& box : change.boxes()) boxes.push_back({to_c(box.min), to_c(box.max)});
            if (turn->with_bytes) bytes = must(change.encode());
            turn->changes.push_back({change.revision, change.author.number, change.is_inverse, boxes.data(),
                                     boxes.size(), bytes.data(), bytes.size()});
        }
        turn->unread.clear();
        list.set(turn->changes);
    });
}

karst_result karst_feed_destroy(karst_feed feed) {
    return answer([&] { PartTurn<FeedPart>(feed).destroy_part(); });
}

karst_result karst_world_apply(karst_world world, const void* bytes, size_t count) {
    return answer([&] {
        const Turn turn(world);
        must(turn.world().import_commit(array_of(static_cast<const std::uint8_t*>(bytes), count, "bytes")));
    });
}
