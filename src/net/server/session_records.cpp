#include "net/server/session_records.h"

namespace karst::net {
namespace {

constexpr std::string_view session_key = "karst.session.";

}  // namespace

void store_session(Store& store, const SessionToken& token, const std::optional<SessionRecord>& record) {
    save::Writer out;
    if (record) out.fields(token, record->applied, record->refusals);
    const Bytes bytes = out.take();
    Change change;
    change.data[fmt::format("{}{:016x}{:016x}", session_key, token[0], token[1])].after = {bytes.begin(),
                                                                                           bytes.end()};
    store.commit(change, {});
}

std::map<SessionToken, SessionRecord> stored_sessions(Store& store) {
    std::map<SessionToken, SessionRecord> records;
    for (const save::Key& key : store.terrain()->records().keys(save::Key::named_data)) {
        if (!key.name.starts_with(session_key)) continue;
        std::ignore = failure_of([&] {
            const std::string text = store.terrain()->records().text(key);
            const Bytes bytes(text.begin(), text.end());
            SessionToken token{};
            SessionRecord record;
            save::Reader in(bytes);
            in.fields(token, record.applied, record.refusals);
            records[token] = std::move(record);
        });
    }
    return records;
}

}  // namespace karst::net
