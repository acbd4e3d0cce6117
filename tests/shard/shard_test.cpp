#include <csignal>

#include "tests/fixtures/corpora.h"

namespace qestrel {
namespace {

class Shard : public Sharding {};

TEST_F(Shard, H5pyReadsEveryPairAsSentencePieceEncodesIt) {
  make_shards();
  const Json seen = Json::parse(reference("shards.py", "shards corpus.en corpus.de"));
  EXPECT_EQ(seen["pairs"], 3000);
  EXPECT_EQ(seen["same_pairs"], true);
  EXPECT_EQ(seen["same_order"], false);
  EXPECT_EQ(seen["tokens"], Json::parse(succeed("qestrel inspect shards --json"))["tokens"]);
}

TEST_F(Shard, ThreadsAndTheWayAFileWasSavedDoNotChangeTheShards) {
  write_corpus("corpus", 30000);  // Several batches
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

TEST_F(Shard, ScriptsOfThreeBytesHaveNoExtremeRatio) {
  write_file("corpus.en",
             "The file could not be opened today\nThe file could not be opened because it is gone\n");
  write_file("corpus.de", "இன்று அந்தக் கோப்பினைத் திறக்க முடியாமல் போய்விட்டது மன்னிக்கவும்\n文件无法打开\n");
  EXPECT_EQ(shard("--corpus corpus", "shards")["pairs"], 2);
}

TEST_F(Shard, TheDroppedPairsAreListedAsTextWithTheirLines) {
  write_corpus("corpus", 300);
  write_file("corpus.en", read_file("corpus.en") + "=1+1\n\"a\tb\x1B\ngr\xFCn\n");
  write_file("corpus.de", read_file("corpus.de") + "=1+1\n\ngut\n");
  shard("--corpus corpus", "shards");
  EXPECT_EQ(read_file("shards/dropped.tsv"),
            "corpus\tline\treason\tsource\ttarget\n"
            "corpus\t301\tcopy\t'= 1 + 1\t'= 1 + 1\n"
            "corpus\t302\tempty\t'\" a b\t\n"
            "corpus\t303\tinvalid\tgr?n\tgut\n");
}

TEST_F(Shard, ALineOfManyMegabytesIsDroppedInBoundedMemory) {
  write_corpus("corpus", 300);
  succeed(
      "(cat corpus.en; head -c 600M /dev/zero | tr '\\0' x; echo) | zstd >long.en.zst; (cat corpus.de; echo "
      "x) >long.de");
  const Json facts =
      Json::parse(reference("peak_memory.py", std::string(kShard) + "--corpus long --out shards"));
  EXPECT_LT(facts["megabytes"], 400);
  const Json counts = Json::parse(succeed("qestrel inspect shards --json"))["corpora"][0];
  EXPECT_EQ(counts["too_long"], 1);
  EXPECT_EQ(counts["kept"], 300);
}

TEST_F(Shard, OtherEncodingsGiveTheSameShardsOnceTheyAreNamed) {
  write_corpus("corpus", 300);
  const Json expected = shard("--corpus corpus", "plain")["content_hash"];
  succeed(
      "for l in en de; do iconv -f utf8 -t utf16 corpus.$l >wide.$l; iconv -f utf8 -t latin1 corpus.$l "
      ">old.$l; done;"
      "cp corpus.en mixed.en; cp wide.de mixed.de");
  for (const char* corpus : {"wide", "old", "mixed"})
    expect_refused(fmt::format("{}--corpus {} --out shards", kShard, corpus), {", line 1", "--encoding"});
  EXPECT_EQ(shard("--corpus wide --encoding utf-16", "a")["content_hash"], expected);
  EXPECT_EQ(shard("--corpus corpus old --encoding old Latin-1", "b")["content_hash"], expected);
  EXPECT_EQ(shard("--corpus mixed --encoding mixed.de utf-16", "c")["content_hash"], expected);
  expect_refused(std::string(kShard) + "--corpus old --encoding odl latin1 --out d",
                 {"--encoding names odl"});
  expect_refused(std::string(kShard) + "--corpus corpus --encoding utf-16 --out d", {"byte-order mark"});
  expect_refused(std::string(kShard) + "--corpus old --encoding klingon --out d", {"klingon"});
}

TEST_F(Shard, NoSourceOfADevOrTestSetInAnyFormReachesTraining) {
  write_corpus("corpus", 300);
  write_file("corpus.en",
             read_file("corpus.en") + "Don't click É1.\nTwo\nThree\nFour\nFive\nSix\nSeven\nEight\n");
  write_file("corpus.de", read_file("corpus.de") + "eins\nzwei\ndrei\nvier\nfünf\nsechs\nsieben\nacht\n");
  write_file("qe.src", "don &apos;t click e\u03011 . \n");
  write_file("table.csv", "id,MT,Source\n7,x,\"two,\"\n");
  write_file("test-src.en.sgm", "<seg id=1>THREE</seg>");
  write_file("blind.xml", "<dataset><doc><src lang='en'><seg id='1'>six</seg></src></doc></dataset>");
  write_file("export.txt", "id\ten\tde\tsource\n1\tseven\t7\tweb\n");
  write_file("news.en", "eight\n");
  write_file("news.de", "8\n");
  write_file("dev.tsv", "four\tfour\nfive\t5\n");  // The first is itself dropped, as a copy
  const Json facts = shard(
      "--corpus corpus --dev dev.tsv --exclude qe table.csv test-src.en.sgm blind.xml export.txt news.de "
      "--columns 1 2",
      "shards");
  EXPECT_EQ(facts["corpora"][0]["excluded"], 8);
  EXPECT_EQ(facts["pairs"], 300);
}

TEST_F(Shard, AKilledRunLeavesNothingThatATrainerAccepts) {
  write_corpus("corpus", 30000);
  succeed("mkfifo slow.en; cp corpus.de slow.de");
  Background killed(std::string("exec ") + kShard + "--corpus slow --out shards");
  const Background writer("exec >slow.en; cat corpus.en; touch written; sleep 100");
  wait_until("test -f written");
  killed.signal(SIGKILL);
  killed.wait();
  expect_refused(std::string(kPretrain) + "--steps 1 --out run", {"holds no shards"});
  EXPECT_EQ(shard("--corpus corpus", "shards")["content_hash"],
            shard("--corpus corpus", "fresh")["content_hash"]);
  EXPECT_FALSE(fs::exists(".shards.partial"));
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
  succeed(
      "spm_train --input corpus.en --model_prefix spans --vocab_size 60 --model_type bpe "
      "--user_defined_symbols a▁b");
  expect_refused(command + "corpus --vocab spans.model", {"pieces that span words"});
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
      {R"(sed -i 's/"block_pairs": 2048/"block_pairs": 0/' shards/manifest.json)", "do not add up"},
      {R"(sed -i "s/: 2048/: $(printf '[%.0s' {1..99})$(printf ']%.0s' {1..99})/" shards/manifest.json)",
       "not valid JSON"},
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
