#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

class Shard : public Pipeline {
 protected:
  static constexpr const char* kShard = "qestrel shard --langs en de ";

  static Json shard(const std::string& arguments, const std::string& out) {
    succeed(fmt::format("{}{} --out {}", kShard, arguments, out));
    return Json::parse(succeed("qestrel inspect --json " + out));
  }
};

TEST_F(Shard, H5pyReadsEveryPairAsSentencePieceEncodesIt) {
  make_shards();
  const Json seen = Json::parse(reference("shards.py", "shards corpus.en corpus.de"));
  EXPECT_EQ(seen["pairs"], 3000);
  EXPECT_EQ(seen["same_pairs"], true);
  EXPECT_EQ(seen["same_order"], false);
  EXPECT_EQ(seen["tokens"], Json::parse(succeed("qestrel inspect shards --json"))["tokens"]);
}

TEST_F(Shard, ThreadsAndTheWayAFileWasSavedDoNotChangeTheShards) {
  write_corpus("corpus", 3000);
  shard("--corpus corpus --vocab-size 100 --threads 1", "plain");
  succeed(R"(printf '\xEF\xBB\xBF' | cat - corpus.en | sed 's/$/ \r/' | gzip >saved.en.gz
             sed 's/\.$/ ./; s/ü/u\xCC\x88/' corpus.de | head -c -1 >saved.de)");
  shard("--corpus saved --vocab-size 100 --threads 3", "saved");
  for (const char* name : {"/vocab.model", "/train-00000.h5"}) {
    EXPECT_TRUE(read_file(std::string("plain") + name) == read_file(std::string("saved") + name)) << name;
  }
}

TEST_F(Shard, EachBadPairIsDroppedWholeAndCountedByItsReason) {
  make_shards();
  write_file("extra.src", "Held OUT, sentence!\n");
  const std::string many(90, '.');
  write_file("bad.en", read_file("corpus.en") + "gr\xFCn\n\nsame\nno\n" + many + "\nheld out sentence\n");
  write_file("bad.de", read_file("corpus.de") + "x\nleer\nsame\n" + many + "\n!" + many + "\nein Satz\n");
  const Json facts = shard(
      "--corpus bad dev corpus --dev dev --exclude extra.src --max-pieces 80 --vocab shards/vocab.model",
      "cleaned");
  EXPECT_EQ(facts["content_hash"], Json::parse(succeed("qestrel inspect shards --json"))["content_hash"]);
  for (const char* reason : {"invalid", "empty", "copy", "ratio", "too_long", "excluded"}) {
    EXPECT_EQ(facts["corpora"][0][reason], 1) << reason;
  }
  EXPECT_EQ(facts["corpora"][1]["excluded"], 50);
  EXPECT_EQ(facts["corpora"][2]["duplicate"], 3000);
}

TEST_F(Shard, ReadsGettextCataloguesAsMsgfmtWritesThem) {
  write_file("de.po", R"(msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\nPlural-Forms: nplurals=2; plural=n != 1;\n"
msgctxt "menu"
msgid "Open it"
msgstr "Öffne es"
msgid "one file"
msgid_plural "many files"
msgstr[0] "eine Datei"
msgstr[1] "viele Dateien"
)");
  write_file("plain.en", "Open it\none file\n");
  write_file("plain.de", "Öffne es\neine Datei\n");
  const Json expected = shard("--corpus plain", "shards")["content_hash"];
  for (const char* order : {"little", "big"}) {
    succeed(fmt::format("msgfmt --endianness={} -o de.mo de.po", order));
    EXPECT_EQ(shard("--corpus de.mo", order)["content_hash"], expected);
  }
}

TEST_F(Shard, BadInputIsRefusedAndLeavesNothing) {
  write_corpus("corpus", 300);
  succeed(
      "cp corpus.en short.en; sed 7d corpus.de >short.de; cp corpus.en lone.en;"
      "cp corpus.en latin.en; sed 's/ü/\\xFC/' corpus.de >latin.de; touch empty.en empty.de");
  const std::string command = std::string(kShard) + "--out shards --corpus ";
  expect_refused(command + "corpus short", {"short.de has 299 lines but short.en has 300"});
  expect_refused(command + "lone", {"lone.de does not exist"});
  expect_refused(command + "latin", {"latin", "not UTF-8", "line 1"});
  expect_refused(command + "empty", {"no train pair is left"});
  expect_refused(command + "corpus --vocab corpus.en", {"corpus.en is not a SentencePiece model"});
  expect_refused(command + "corpus --vocab-size 8", {"--vocab-size"});
}

TEST_F(Shard, NeverReplacesOtherShardsOrTheUsersFiles) {
  make_shards();
  const std::string command = std::string(kShard) + "--corpus corpus --dev dev --vocab-size 150 --out ";
  EXPECT_THAT(shell(command + "shards").err, testing::HasSubstr("already"));
  write_file("notes/mine", "");
  expect_refused(command + "notes", {"notes exists"});
  write_corpus("corpus", 3000, 3);
  expect_refused(command + "shards", {"other settings or data", "--corpus"});
}

TEST_F(Shard, DamageIsFoundBeforeARunBegins) {
  make_shards();
  succeed(std::string(kShard) + "--corpus dev --out other");
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"printf x | dd of=shards/train-00000.h5 bs=1 seek=9000 conv=notrunc", "train-00000.h5 is damaged"},
      {"truncate -s 9000 shards/train-00000.h5", "train-00000.h5 is damaged"},
      {"rm shards/dev-00000.h5", "dev-00000.h5 is missing"},
      {"cp other/vocab.model shards", "vocab.model is not the vocabulary"},
      {"truncate -s 100 shards/manifest.json", "manifest.json is damaged"},
      {R"(sed -i 's/"format_version": 1/"format_version": 99/' shards/manifest.json)", "version 99"}};
  fs::rename("shards", "sound");
  for (const auto& [damage, message] : faults) {
    succeed("rm -rf shards; cp -r sound shards; " + damage);
    expect_refused(std::string(kPretrain) + "--steps 1 --out run", {message});
    expect_refused("qestrel inspect shards", {message});
  }
}

}  // namespace
}  // namespace qestrel
