#include "karst/formats/text_file.h"

#include <gtest/gtest.h>

#include "support/scratch_folder.h"

namespace karst::test {
namespace {

Result<std::string> text_of_file_with(const std::string& bytes, std::size_t max_bytes = 100) {
    const ScratchFolder folder;
    folder.write("t", bytes);
    return read_text_file(folder / "t", max_bytes);
}

TEST(TextFile, MarksAndLineEndingsReadAlike) {
    for (const char* mark : {"", "\xEF\xBB\xBF"}) {
        for (const char* end : {"\n", "\r\n", "\r"}) {
            std::string bytes = mark;
            for (const char* line : {"höhle", "", "洞窟"}) bytes.append(line).append(end);
            EXPECT_EQ(text_of_file_with(bytes).value(), "höhle\n\n洞窟\n");
        }
        EXPECT_EQ(text_of_file_with(mark).value(), "");
    }
}

TEST(TextFile, Latin1BecomesUtf8) {
    EXPECT_EQ(text_of_file_with("# caf\xE9\nGr\xFCn Gr\xE4n\n").value(), "# café\nGrün Grän\n");
}

TEST(TextFile, NamesWhatItCannotRead) {
    for (const std::string& wide : {std::string{'\xFF', '\xFE', 'a', 0}, std::string{'\xFE', '\xFF', 0, 'a'},
                                    std::string{0, 0, '\xFE', '\xFF', 0, 0, 0, 'a'}}) {
        const Error error = text_of_file_with(wide).error();
        EXPECT_EQ(error.code, ErrorCode::unsupported);
        EXPECT_EQ(error.path.filename(), "t");
        EXPECT_TRUE(error.message.ends_with("it is UTF-16 or UTF-32 text; save it as UTF-8"));
    }
    EXPECT_EQ(text_of_file_with("abc", 3).value(), "abc");
    EXPECT_EQ(text_of_file_with("abc", 2).error().code, ErrorCode::too_large);
}

}  // namespace
}  // namespace karst::test
