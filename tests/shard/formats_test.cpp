#include "tests/fixtures/corpora.h"

namespace qestrel {
namespace {

using testing::HasSubstr;

class Formats : public InFolder {};

std::string tmx(const std::string& units, const std::string& doctype = "") {
  return "<?xml version=\"1.0\"?>\n" + doctype + "<tmx version=\"1.4\"><header/><body>" + units +
         "</body></tmx>";
}

std::string unit(const std::string& english) {
  return "<tu><tuv xml:lang='en'><seg>" + english + "</seg></tuv><tuv xml:lang='de'><seg>da</seg></tuv></tu>";
}

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

TEST_F(Formats, SgmSegmentsAreMatchedByDocumentAndId) {
  const std::string sources = R"(<srcset setid="t">
<doc docid="a"><p><seg id="1"> R&D < 5 </seg>
<seg id="2">two
lines</seg></p></doc>
<DOC docid='b'><SEG id=1>other</SEG><seg id="2">alone</seg></DOC></srcset>)";
  write_file("t-src.en.sgm", sources);
  write_file("t-ref.de.sgm", R"(<refset><doc sysid="A" docid="b"><seg id="1">andere</seg></doc>
<doc sysid="A" docid="a"><seg id="2">zwei</seg><seg id="1">F&amp;E</seg></doc>
<doc sysid="B" docid="a"><seg id="1">zweite Referenz</seg></doc></refset>)");
  for (const char* path : {"t", "t-src.en.sgm", "t-ref.de.sgm"})
    EXPECT_EQ(pairs_of(path), (Texts{"R & D < 5|F & E", "two lines|zwei", "other|andere", "?alone|"}));
  EXPECT_EQ(pairs_of("t", {"de", "en"})[0], "andere|other");
  EXPECT_EQ(find_corpora({"t-src.en.sgm", "t-ref.de.sgm"}, {"en", "de"}, {}).size(), 1);

  const std::vector<std::pair<std::string, std::string>> faults = {
      {sources.substr(0, sources.find("<DOC")), "line 5: the file is cut short"},
      {"<seg id=1>a\n<seg id=2>b</seg>", "line 1: the segment does not close"},
      {"<seg id=1>a</seg>\n<seg id=1>b</seg>", "line 2: segment \"1\" of the document \"\" is there twice"},
      {"<tstset><seg id=1>a</seg></tstset>", "a system's output"},
      {std::string(33 << 20, ' '), "larger than the limit of 32 MiB"}};
  for (const auto& [content, message] : faults) {
    write_file("t-src.en.sgm", content);
    EXPECT_THAT(refusal_of("t"), HasSubstr(message));
  }
}

TEST_F(Formats, WmtXmlNeverGivesASystemsOutputAsTheReference) {
  write_file("test.xml", R"(<dataset><collection><doc id="a">
<src lang="en"><p><seg id="1">one</seg><seg id="2">two</seg></p></src>
<hyp lang="de" system="x"><p><seg id="1">falsch</seg><seg id="2">falsch</seg></p></hyp>
<ref lang="cs"><p><seg id="1">jedna</seg></p></ref>
<ref lang="de" translator="A"><p><seg id="2">zwei</seg><seg id="1">eins</seg></p></ref>
<ref lang="de" translator="B"><p><seg id="1">1</seg></p></ref></doc>
<doc id="b"><src lang="en"><seg id="1">three</seg></src><hyp lang="de"><seg id="1">falsch</seg></hyp></doc>
</collection></dataset>)");
  EXPECT_EQ(pairs_of("test.xml"), (Texts{"one|eins", "two|zwei", "?three|"}));
}

TEST_F(Formats, TmxGivesTheTextOfItsUnitsInAnyEncoding) {
  write_file("memory.tmx", tmx(R"(
<tu><note>no</note><tuv xml:lang="DE_de"><prop>no</prop><seg>Grün<ph>&lt;br/&gt;</ph>Tee</seg></tuv>
<tuv xml:lang="en-US"><seg><bpt i="1">&lt;b&gt;</bpt>G<ept i="1">&lt;/b&gt;</ept>reen <hi>&#116;ea</hi></seg></tuv></tu>
<tu><tuv lang="en-GB"><seg>colour</seg></tuv><tuv lang="en"><seg><![CDATA[a<b]]></seg></tuv><tuv lang="de"><seg>x</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>alone</seg></tuv><tuv xml:lang="del"><seg>other</seg></tuv></tu>)",
                               "<!DOCTYPE tmx SYSTEM \"tmx14.dtd\">"));
  const Texts expected = {"Green tea|Grün Tee", "a < b|x", "?alone|"};
  EXPECT_EQ(pairs_of("memory.tmx"), expected);
  succeed(
      "iconv -f utf8 -t utf16 memory.tmx | gzip >wide.TMX.gz; iconv -f utf8 -t latin1 memory.tmx >old.tmx");
  EXPECT_EQ(pairs_of("wide.TMX.gz"), expected);
  EXPECT_EQ(pairs_of("wide.TMX.gz", {"en", "de"}, read_options({"utf-16"})), expected);
  EXPECT_THAT(refusal_of("old.tmx"), HasSubstr("--encoding"));
  EXPECT_EQ(pairs_of("old.tmx", {"en", "de"}, read_options({"latin1"})), expected);
  succeed(R"(sed '1s/?>/ encoding="windows-1252"?>/' old.tmx >stated.tmx)");
  EXPECT_EQ(pairs_of("stated.tmx"), expected);
  EXPECT_EQ(pairs_of("memory.tmx", {"en-GB", "de"})[1], "colour|x");
  EXPECT_THAT(refusal_of("memory.tmx", {"en", "fr"}), HasSubstr("its languages are \"DE_de\""));
}

TEST_F(Formats, XliffOfBothVersionsGivesItsFinishedSegments) {
  write_file("one.xlf",
             R"(<xliff version="1.2"><file source-language="de-DE" target-language="en"><body><group>
<trans-unit><source>Ein <g id="1">Wort</g><x id="2"/>hier</source><target><mrk mtype="seg">A word</mrk></target>
<alt-trans><source>anders</source><target>other</target></alt-trans></trans-unit>
<trans-unit><source>offen</source><alt-trans><target>open</target></alt-trans></trans-unit>
<trans-unit><source>neu</source><target state="needs-translation">neu!</target></trans-unit>
</group></body></file></xliff>)");
  EXPECT_EQ(pairs_of("one.xlf"), (Texts{"A word|Ein Wort hier", "?|offen", "?neu !|neu"}));
  write_file("two.xliff", R"(<x:xliff xmlns:x="urn:x" version="2.0" srcLang="en" trgLang="de"><x:file><x:unit>
<x:segment><x:source>A <x:pc id="1">word</x:pc></x:source><x:target>Ein Wort</x:target></x:segment>
<x:ignorable><x:source> </x:source></x:ignorable></x:unit></x:file></x:xliff>)");
  EXPECT_EQ(pairs_of("two.xliff"), Texts{"A word|Ein Wort"});
  EXPECT_THAT(refusal_of("two.xliff", {"en", "fr"}), HasSubstr("translates \"en\" into \"de\""));
}

TEST_F(Formats, XmlThatNeedsOtherFilesOrIsPastALimitIsRefusedUnderAMemoryCap) {
  write_file("other.txt", "secret");
  std::string laughs = "<!DOCTYPE tmx [<!ENTITY e0 'ha'>";
  for (int i = 1; i < 12; ++i)
    laughs += fmt::format("<!ENTITY e{} '{}'>", i, repeated(fmt::format("&e{};", i - 1), 10));
  const std::vector<std::pair<std::string, std::string>> faults = {
      {tmx(unit("&x;"), "<!DOCTYPE tmx [<!ENTITY x SYSTEM 'other.txt'>]>"), "never loaded"},
      {tmx(unit("&x;"), "<!DOCTYPE tmx SYSTEM 'other.txt'>"), "the entity \"x\" is not defined"},
      {tmx(unit("&e11;"), laughs + "]>"), "amplification"},
      {tmx(unit(repeated("<hi>", 100'000))), "nested more than 256 deep"},
      {tmx(unit(repeated("<x/>", 1'000'000))), "one unit takes more than 64 MiB"},
      {tmx("<!--" + std::string(70 << 20, 'x')), "longer than 64 MiB"},
      {tmx(unit("a")).substr(0, 150), "line 2: the XML is cut short"},
      {"<html/>", "its root element is \"html\""}};
  for (const auto& [content, message] : faults) {
    write_file("bad.tmx", content);
    const Finished refused =
        shell("ulimit -d 1000000; qestrel shard --langs en de --corpus bad.tmx --threads 1 --out shards");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr(message));
  }
  write_file("long.tmx", tmx(unit(std::string(80 << 20, 'x')) + unit("here")));
  EXPECT_EQ(pairs_of("long.tmx"), (Texts{"(long)|da", "here|da"}));
}

TEST_F(Formats, ACatalogueGivesThePairsThatMsgfmtCompiles) {
  write_file("de.po", R"(# A comment
msgid ""
msgstr "Language: de_DE\n"
"Content-Type: text/plain; charset=UTF-8\nPlural-Forms: nplurals=2; plural=n != 1;\n"

#, c-format, fuzzy
#| msgid "older"
msgid "unsure"
msgstr "unsicher"
msgctxt "menu"
msgid "Open "
  "\"it\"\n"
msgstr "Öffne\t\145\x73 \\\n"

#, fuzzy
#~ msgid "gone"
#~ msgstr "weg"

msgid "one file"
msgid_plural "many files"
msgstr[0] "eine Datei"
msgstr[1] "viele Dateien"

msgid "untranslated"
msgstr ""
)");
  const Texts finished = {"Open \" it \"|Öffne es \\", "one file|eine Datei"};
  const Texts all = {"?unsure|unsicher", finished[0], finished[1], "?untranslated|"};
  succeed(
      "msgfmt -o little.mo de.po; msgfmt --endianness=big -o big.mo de.po; msgconv -t ISO-8859-1 de.po "
      ">old.po;"
      "msgfmt --no-convert -o old.mo old.po; sed 's/$/\\r/' de.po >windows.po");
  for (const char* path : {"de.po", "old.po", "windows.po"}) EXPECT_EQ(pairs_of(path), all) << path;
  for (const char* path : {"little.mo", "big.mo", "old.mo"}) EXPECT_EQ(pairs_of(path), finished) << path;
  EXPECT_EQ(pairs_of("big.mo", {"de", "en"})[1], "eine Datei|one file");
  EXPECT_THAT(refusal_of("de.po", {"en", "fr"}), HasSubstr("translates into \"de_DE\""));
  succeed("head -c -2 de.po >cut.po; head -n -1 de.po >short.po; head -c -9 big.mo >cut.mo");
  EXPECT_THAT(refusal_of("cut.po"), HasSubstr("cut.po, line 25: expected the line to end"));
  EXPECT_THAT(refusal_of("short.po"), HasSubstr("expected a msgstr"));
  EXPECT_THAT(refusal_of("cut.mo"), HasSubstr("cut short"));
}

}  // namespace
}  // namespace qestrel
